#include "common/protocol/plan.h"

#include <cerrno>
#include <system_error>

#include <unistd.h>

#include "common/base/zero_bytes.h"

namespace davsim::protocol {
namespace {

/// Repeats a system call that may move only a part.
template <typename Move>
void move_all(uint64_t bytes, const char* name, const Move& move) {
    for (uint64_t done = 0; done < bytes;) {
        const ssize_t moved = move(done);
        if (moved == 0 || (moved < 0 && errno != EINTR)) {
            throw std::system_error(moved == 0 ? EIO : errno, std::generic_category(), name);
        }
        done += std::max<ssize_t>(moved, 0);
    }
}

} // namespace

void write_at(int file, uint64_t offset, std::string_view bytes) {
    move_all(bytes.size(), "pwrite", [&](uint64_t done) {
        return ::pwrite(file, bytes.data() + done, bytes.size() - done, static_cast<off_t>(offset + done));
    });
}

std::string read_at(int file, uint64_t offset, uint64_t size) {
    std::string bytes = zero_bytes(size);
    move_all(size, "pread", [&](uint64_t done) {
        return ::pread(file, &bytes[done], size - done, static_cast<off_t>(offset + done));
    });
    return bytes;
}

std::string read_all(int file) { return read_at(file, 0, ::lseek(file, 0, SEEK_END)); }

} // namespace davsim::protocol

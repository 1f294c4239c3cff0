#include "common/protocol/plan.h"

#include <cerrno>
#include <system_error>

#include <unistd.h>

#include "common/base/bytes.h"

namespace davsim::protocol {

static auto parts_of(MaybeConst<Described> auto& v) {
    return std::tie(v.form, v.name, v.type, v.offset, v.bytes, v.initial, v.children);
}
static auto parts_of(MaybeConst<Signature> auto& v) {
    return std::tie(v.kernel, v.parameters, v.workspace, v.structs, v.named_structs);
}
static auto parts_of(MaybeConst<PlannedBuffer> auto& v) {
    return std::tie(v.bytes, v.slot, v.line, v.uploads, v.zeroes, v.downloads, v.pointees, v.address);
}
static auto parts_of(MaybeConst<PlannedArgument> auto& v) { return std::tie(v.bytes, v.buffer); }
static auto parts_of(MaybeConst<LaunchPlan> auto& v) {
    return std::tie(v.launch_file, v.line, v.grid, v.questions, v.counted_cores, v.buffers, v.arguments, v.undefined);
}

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

template <typename T>
void store_whole(int file, const T& value) {
    std::string bytes;
    put_bytes(bytes, value);
    write_at(file, 0, bytes);
}

template <typename T>
void load_whole(int file, T& value) {
    const std::string bytes = read_at(file, 0, ::lseek(file, 0, SEEK_END));
    std::string_view rest = bytes;
    take_bytes(rest, value);
}

} // namespace

void write_at(int file, uint64_t offset, std::string_view bytes) {
    move_all(bytes.size(), "pwrite", [&](uint64_t done) {
        return ::pwrite(file, bytes.data() + done, bytes.size() - done, static_cast<off_t>(offset + done));
    });
}

std::string read_at(int file, uint64_t offset, uint64_t size) {
    std::string bytes(size, '\0');
    move_all(size, "pread", [&](uint64_t done) {
        return ::pread(file, &bytes[done], size - done, static_cast<off_t>(offset + done));
    });
    return bytes;
}

void store(int file, const Signature& signature) { store_whole(file, signature); }
void store(int file, const LaunchPlan& plan) { store_whole(file, plan); }
void store(int file, const std::vector<UndefinedBytes>& undefined) { store_whole(file, undefined); }
void load(int file, Signature& signature) { load_whole(file, signature); }
void load(int file, LaunchPlan& plan) { load_whole(file, plan); }
void load(int file, std::vector<UndefinedBytes>& undefined) { load_whole(file, undefined); }

} // namespace davsim::protocol

// Starts the runtime when the user's program loads it, and stands in for some functions of the C library. This file is
// only in the shared runtime, so that a test can link the rest and make a device of its own.
#undef _FORTIFY_SOURCE // It would define some of the functions below

#include <array>
#include <cerrno>
#include <cstdio>
#include <list>
#include <span>
#include <string_view>

#include <dlfcn.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

#include "common/base/environment.h"
#include "runtime/execute/process/host_traps.h"
#include "runtime/execute/process/program.h"

using davsim::execute::ByteUse;
using davsim::execute::SystemCallBuffer;

namespace {

[[gnu::constructor]] void start_runtime() { davsim::execute::connect_to_davsim(); }

std::list<SystemCallBuffer> buffers_of(const iovec* pieces, int count, ByteUse use) {
    std::list<SystemCallBuffer> buffers;
    for (const iovec& piece : std::span(pieces, pieces != nullptr ? std::max(count, 0) : 0)) {
        buffers.emplace_back(piece.iov_base, piece.iov_len, use);
    }
    return buffers;
}

std::list<SystemCallBuffer> buffers_of(const msghdr* message, ByteUse use) {
    return message != nullptr ? buffers_of(message->msg_iov, static_cast<int>(message->msg_iovlen), use)
                              : std::list<SystemCallBuffer>();
}

} // namespace

/// Takes the place of the C library's, to show a sweep which variables the program asks for: it looks up a path that is
/// named after each.
extern "C" [[gnu::visibility("default")]] char* getenv(const char* name) noexcept {
    const int error = errno;
    std::array<char, 256> path{};
    std::snprintf(path.data(), path.size(), "%s/%s", davsim::environment_path, name);
    [[maybe_unused]] const int failure = ::access(path.data(), F_OK);
    errno = error;
    for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
        if (const std::string_view text(*entry), wanted(name);
            text.starts_with(wanted) && text.substr(wanted.size()).starts_with('=')) {
            return *entry + wanted.size() + 1;
        }
    }
    return nullptr;
}

// The operating system raises no signal for a protected page, so these check their buffers before the C library's run.
#define DAVSIM_CHECKED_CALL(Result, name, parameters, arguments, buffers)                                              \
    extern "C" [[gnu::visibility("default")]] Result name parameters {                                                 \
        static const auto original = reinterpret_cast<Result(*) parameters>(dlsym(RTLD_NEXT, #name));                  \
        const auto checked = buffers;                                                                                  \
        return original arguments;                                                                                     \
    }

// clang-format off
DAVSIM_CHECKED_CALL(ssize_t, read, (int file, void* data, size_t bytes), (file, data, bytes), SystemCallBuffer(data, bytes, ByteUse::Write))
DAVSIM_CHECKED_CALL(ssize_t, pread, (int file, void* data, size_t bytes, off_t at), (file, data, bytes, at), SystemCallBuffer(data, bytes, ByteUse::Write))
DAVSIM_CHECKED_CALL(ssize_t, pread64, (int file, void* data, size_t bytes, off64_t at), (file, data, bytes, at), SystemCallBuffer(data, bytes, ByteUse::Write))
DAVSIM_CHECKED_CALL(ssize_t, readv, (int file, const iovec* pieces, int count), (file, pieces, count), buffers_of(pieces, count, ByteUse::Write))
DAVSIM_CHECKED_CALL(size_t, fread, (void* data, size_t size, size_t count, FILE* file), (data, size, count, file), SystemCallBuffer(data, size * count, ByteUse::Write))
DAVSIM_CHECKED_CALL(ssize_t, write, (int file, const void* data, size_t bytes), (file, data, bytes), SystemCallBuffer(data, bytes, ByteUse::Read))
DAVSIM_CHECKED_CALL(ssize_t, pwrite, (int file, const void* data, size_t bytes, off_t at), (file, data, bytes, at), SystemCallBuffer(data, bytes, ByteUse::Read))
DAVSIM_CHECKED_CALL(ssize_t, pwrite64, (int file, const void* data, size_t bytes, off64_t at), (file, data, bytes, at), SystemCallBuffer(data, bytes, ByteUse::Read))
DAVSIM_CHECKED_CALL(ssize_t, writev, (int file, const iovec* pieces, int count), (file, pieces, count), buffers_of(pieces, count, ByteUse::Read))
DAVSIM_CHECKED_CALL(size_t, fwrite, (const void* data, size_t size, size_t count, FILE* file), (data, size, count, file), SystemCallBuffer(data, size * count, ByteUse::Read))
DAVSIM_CHECKED_CALL(ssize_t, recv, (int file, void* data, size_t bytes, int flags), (file, data, bytes, flags), SystemCallBuffer(data, bytes, ByteUse::Write))
DAVSIM_CHECKED_CALL(ssize_t, recvfrom, (int file, void* data, size_t bytes, int flags, sockaddr* peer, socklen_t* size), (file, data, bytes, flags, peer, size), SystemCallBuffer(data, bytes, ByteUse::Write))
DAVSIM_CHECKED_CALL(ssize_t, recvmsg, (int file, msghdr* message, int flags), (file, message, flags), buffers_of(message, ByteUse::Write))
DAVSIM_CHECKED_CALL(ssize_t, send, (int file, const void* data, size_t bytes, int flags), (file, data, bytes, flags), SystemCallBuffer(data, bytes, ByteUse::Read))
DAVSIM_CHECKED_CALL(ssize_t, sendto, (int file, const void* data, size_t bytes, int flags, const sockaddr* peer, socklen_t size), (file, data, bytes, flags, peer, size), SystemCallBuffer(data, bytes, ByteUse::Read))
DAVSIM_CHECKED_CALL(ssize_t, sendmsg, (int file, const msghdr* message, int flags), (file, message, flags), buffers_of(message, ByteUse::Read))
// clang-format on

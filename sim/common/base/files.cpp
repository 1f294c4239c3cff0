// A file is written under a temporary name in its own directory, and then renamed, which replaces the old one in a
// single step.
#include "common/base/files.h"

#include <array>
#include <atomic>
#include <cerrno>
#include <cstring>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include "common/base/descriptor.h"
#include "common/base/error.h"
#include "common/base/file_ledger.h"

namespace davsim {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse_file(std::string_view action, const fs::path& path, int cause = errno) {
    throw InputError(fmt::format("cannot {} {}: {}", action, path.string(), std::strerror(cause)));
}

bool write_and_close(Descriptor file, std::initializer_list<std::string_view> parts) {
    for (std::string_view part : parts) {
        while (!part.empty()) {
            const ssize_t written = ::write(file.number(), part.data(), part.size());
            if (written < 0 && errno != EINTR) {
                return false;
            }
            part.remove_prefix(std::max<ssize_t>(written, 0));
        }
    }
    return file.close();
}

/// Where the file really is, so that a link to it stays a link.
fs::path followed(const fs::path& path) {
    std::error_code error;
    const fs::path real = fs::canonical(path, error);
    return error ? fs::absolute(path, error) : real;
}

/// The descriptor of the standard output or error, if that goes to this file; otherwise -1. Replacing such a file would
/// lose all else that davsim prints there.
int own_stream_to(const struct stat& file) {
    for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
        if (struct stat status{};
            ::fstat(stream, &status) == 0 && status.st_dev == file.st_dev && status.st_ino == file.st_ino) {
            return stream;
        }
    }
    return -1;
}

} // namespace

std::string read_file(const fs::path& path) {
    const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
    if (!file) {
        refuse_file("read", path);
    }
    note_input(path);
    std::string contents;
    std::array<char, 65536> buffer;
    while (const ssize_t got = ::read(file.number(), buffer.data(), buffer.size())) {
        if (got < 0 && errno != EINTR) {
            refuse_file("read", path);
        }
        contents.append(buffer.data(), std::max<ssize_t>(got, 0));
    }
    return contents;
}

void check_writable(const fs::path& path) {
    struct stat status{};
    if (::stat(path.c_str(), &status) == 0) {
        if (own_stream_to(status) >= 0) {
            return;
        }
        if (S_ISDIR(status.st_mode)) {
            refuse_file("write", path, EISDIR);
        }
        if (::access(path.c_str(), W_OK) != 0) {
            refuse_file("write", path);
        }
        if (!S_ISREG(status.st_mode)) {
            return;
        }
    } else if (errno != ENOENT) {
        refuse_file("write", path);
    }
    if (::access(followed(path).parent_path().c_str(), W_OK | X_OK) != 0) {
        refuse_file("write", path);
    }
}

void write_file(const fs::path& path, std::string_view contents, std::string_view more) {
    check_writable(path);
    struct stat status{};
    const bool exists = ::stat(path.c_str(), &status) == 0;
    if (const int own = exists ? own_stream_to(status) : -1; own >= 0 || (exists && !S_ISREG(status.st_mode))) {
        Descriptor stream(own >= 0 ? ::fcntl(own, F_DUPFD_CLOEXEC, 0) : ::open(path.c_str(), O_WRONLY | O_CLOEXEC));
        if (!stream || !write_and_close(std::move(stream), {contents, more})) {
            refuse_file("write", path);
        }
        return;
    }
    check_replaceable(path, contents);
    static std::atomic<unsigned> drafts = 0;
    const fs::path target = followed(path);
    const fs::path draft = target.parent_path() / fmt::format(".davsim-{}-{}", ::getpid(), drafts++);
    Descriptor file(::open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, exists ? status.st_mode : 0666));
    if (!file) {
        refuse_file("write", path);
    }
    if (exists) {
        // open() has taken the umask from the mode. This fails only on a file system that keeps no modes.
        ::fchmod(file.number(), status.st_mode & ACCESSPERMS);
    }
    if (!write_and_close(std::move(file), {contents, more}) || ::rename(draft.c_str(), target.c_str()) != 0) {
        const int cause = errno;
        ::unlink(draft.c_str());
        refuse_file("write", path, cause);
    }
}

} // namespace davsim

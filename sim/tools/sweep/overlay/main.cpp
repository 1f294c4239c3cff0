// Preloaded into a sweep's programs. It makes their directory private, and lists the files that they read.
//
// DAVSIM_OVERLAY/tree mirrors the file system from its root, and starts as links to the user's files. Before a call
// changes anything, each link on its way is replaced by a copy. An absolute path outside the caller's directory
// (DAVSIM_CALLER) is left alone. DAVSIM_OVERLAY/reads gets each file read, with a zero byte after it; a
// directory that was listed ends in "/.".
#undef _FORTIFY_SOURCE
#include <algorithm>
#include <cstdarg>
#include <cstdio>
#include <cstring>

#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/sweep/mirror.h"

namespace davsim::sweep {
namespace {

namespace fs = std::filesystem;

enum class Use { Read, List, Entry, Update, Replace };

bool is_within(const fs::path& path, const fs::path& directory) {
    return std::mismatch(directory.begin(), directory.end(), path.begin(), path.end()).first == directory.end();
}

class Overlay {
public:
    Overlay(const fs::path& root, fs::path caller)
        : tree_(root / "tree"), reads_(root / "reads"), caller_(std::move(caller)) {}

    /// The path to use instead; empty for the one given.
    fs::path redirect(int directory, const fs::path& given, Use use) const {
        std::error_code error;
        const fs::path start = given.is_absolute() ? "/"
                               : directory == AT_FDCWD
                                   ? fs::current_path(error)
                                   : fs::read_symlink("/proc/self/fd/" + std::to_string(directory), error);
        const fs::path full = (start / given).lexically_normal();
        const bool is_private = is_within(full, tree_);
        const fs::path own = is_private ? full : tree_ / full.relative_path();
        // A relative path leaves the tree where it follows a link to a directory.
        const bool is_users = !is_private && !is_system(full) && (given.is_relative() || is_within(full, caller_));
        if (use == Use::Read || use == Use::List) {
            const bool is_copied = is_users && fs::exists(own, error);
            note_read(is_copied ? own : full, use);
            return is_copied ? own : fs::path();
        }
        if (!is_private && !is_users) {
            return {};
        }
        make_private(own, use);
        return is_private ? fs::path() : own;
    }

private:
    static bool is_system(const fs::path& path) {
        return is_within(path, "/proc") || is_within(path, "/sys") || is_within(path, "/dev");
    }

    fs::path original_of(const fs::path& path) const {
        return is_within(path, tree_) ? ("/" / path.lexically_relative(tree_)).lexically_normal() : path;
    }

    void note_read(const fs::path& path, Use use) const {
        std::error_code error;
        const bool is_own_output = fs::is_regular_file(path, error) && is_within(fs::canonical(path, error), tree_);
        if (!is_own_output && !is_system(path)) {
            note(use == Use::List ? original_of(path) / "." : original_of(path));
        }
    }

    void note(const std::string& path) const {
        const int log = ::open(reads_.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
        [[maybe_unused]] const ssize_t written = ::write(log, path.c_str(), path.size() + 1);
        ::close(log);
    }

    void make_private(const fs::path& path, Use use) const {
        std::error_code error;
        fs::path walked = tree_;
        for (const fs::path& name : path.parent_path().lexically_relative(tree_)) {
            walked /= name;
            if (fs::is_symlink(walked, error) && fs::is_directory(walked, error)) {
                mirror_directory(fs::canonical(walked, error), walked);
            }
        }
        if (use == Use::Entry || !fs::is_symlink(path, error) || fs::is_other(path, error)) {
            return;
        }
        const fs::path target = fs::canonical(path, error);
        if (is_within(target, tree_) || fs::is_directory(target, error)) {
            return;
        }
        fs::remove(path, error);
        if (use == Use::Update) {
            note(original_of(path));
            fs::copy_file(target, path, error);
        } else if (!target.empty()) {
            ::close(::open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666));
        }
    }

    fs::path tree_;
    fs::path reads_;
    fs::path caller_;
};

/// A path for as long as one call needs it.
class Redirected {
public:
    Redirected(const char* given, Use use, int directory = AT_FDCWD) : given_(given) {
        static thread_local bool is_busy = false;
        if (is_busy || given == nullptr || *given == '\0') {
            return;
        }
        is_busy = true;
        const int error = errno;
        const char* root = std::getenv("DAVSIM_OVERLAY");
        const char* caller = std::getenv("DAVSIM_CALLER");
        if (root != nullptr && caller != nullptr) {
            other_ = Overlay(root, caller).redirect(directory, given, use);
        }
        errno = error;
        is_busy = false;
    }

    operator const char*() const { return other_.empty() ? given_ : other_.c_str(); }

private:
    const char* given_;
    fs::path other_;
};

Use use_of(int flags) {
    return (flags & O_TRUNC) != 0 ? Use::Replace : (flags & (O_ACCMODE | O_CREAT)) != 0 ? Use::Update : Use::Read;
}

Use use_of(const char* mode) {
    return mode[0] == 'w'                                        ? Use::Replace
           : mode[0] == 'a' || std::strchr(mode, '+') != nullptr ? Use::Update
                                                                 : Use::Read;
}

template <typename Result, typename... Parameters>
Result call_next(const char* name, Parameters... arguments) {
    return reinterpret_cast<Result (*)(Parameters...)>(::dlsym(RTLD_NEXT, name))(arguments...);
}

int open_at(int directory, const char* path, int flags, mode_t mode) {
    static const auto next = reinterpret_cast<decltype(&::openat)>(::dlsym(RTLD_NEXT, "openat"));
    return next(directory, static_cast<const char*>(Redirected(path, use_of(flags), directory)), flags, mode);
}

} // namespace

// Each takes the place of the C library's function. A label gives it that name without a clash with the headers.
#define INTERPOSE(Result, name, ...)                                                                                   \
    [[gnu::visibility("default")]] Result interposed_##name(__VA_ARGS__) __asm__(#name);                               \
    Result interposed_##name(__VA_ARGS__)
#define FORWARD(Result, name, parameters, ...)                                                                         \
    INTERPOSE(Result, name, UNWRAP parameters) { return call_next<Result>(#name, __VA_ARGS__); }
#define UNWRAP(...) __VA_ARGS__
#define PATH(...) static_cast<const char*>(Redirected(__VA_ARGS__))
#define OPEN(name, directory, ...)                                                                                     \
    INTERPOSE(int, name, __VA_ARGS__, int flags, ...) {                                                                \
        va_list rest;                                                                                                  \
        va_start(rest, flags);                                                                                         \
        const bool has_mode = (flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE;                              \
        const mode_t mode = has_mode ? va_arg(rest, mode_t) : 0;                                                       \
        va_end(rest);                                                                                                  \
        return open_at(directory, path, flags, mode);                                                                  \
    }

// clang-format off
OPEN(open, AT_FDCWD, const char* path)
OPEN(open64, AT_FDCWD, const char* path)
OPEN(openat, at, int at, const char* path)
OPEN(openat64, at, int at, const char* path)
INTERPOSE(int, __open_2, const char* path, int flags) { return open_at(AT_FDCWD, path, flags, 0); }
INTERPOSE(int, __open64_2, const char* path, int flags) { return open_at(AT_FDCWD, path, flags, 0); }
INTERPOSE(int, __openat_2, int at, const char* path, int flags) { return open_at(at, path, flags, 0); }
FORWARD(int, creat, (const char* path, mode_t mode), PATH(path, Use::Replace), mode)
FORWARD(int, creat64, (const char* path, mode_t mode), PATH(path, Use::Replace), mode)
FORWARD(FILE*, fopen, (const char* path, const char* mode), PATH(path, use_of(mode)), mode)
FORWARD(FILE*, fopen64, (const char* path, const char* mode), PATH(path, use_of(mode)), mode)
FORWARD(FILE*, freopen, (const char* path, const char* mode, FILE* file), PATH(path, use_of(mode)), mode, file)
FORWARD(FILE*, freopen64, (const char* path, const char* mode, FILE* file), PATH(path, use_of(mode)), mode, file)
FORWARD(DIR*, opendir, (const char* path), PATH(path, Use::List))
FORWARD(int, access, (const char* path, int mode), PATH(path, Use::Read), mode)
FORWARD(int, stat, (const char* path, void* status), PATH(path, Use::Read), status)
FORWARD(int, stat64, (const char* path, void* status), PATH(path, Use::Read), status)
FORWARD(int, truncate, (const char* path, off_t bytes), PATH(path, Use::Update), bytes)
FORWARD(int, truncate64, (const char* path, off_t bytes), PATH(path, Use::Update), bytes)
FORWARD(int, chmod, (const char* path, mode_t mode), PATH(path, Use::Update), mode)
FORWARD(int, fchmodat, (int at, const char* path, mode_t mode, int flags), at, PATH(path, Use::Update, at), mode, flags)
FORWARD(int, mkdir, (const char* path, mode_t mode), PATH(path, Use::Entry), mode)
FORWARD(int, mkdirat, (int at, const char* path, mode_t mode), at, PATH(path, Use::Entry, at), mode)
FORWARD(int, rmdir, (const char* path), PATH(path, Use::Entry))
FORWARD(int, remove, (const char* path), PATH(path, Use::Entry))
FORWARD(int, unlink, (const char* path), PATH(path, Use::Entry))
FORWARD(int, unlinkat, (int at, const char* path, int flags), at, PATH(path, Use::Entry, at), flags)
FORWARD(int, symlink, (const char* target, const char* path), target, PATH(path, Use::Entry))
FORWARD(int, symlinkat, (const char* target, int at, const char* path), target, at, PATH(path, Use::Entry, at))
FORWARD(int, link, (const char* from, const char* to), PATH(from, Use::Update), PATH(to, Use::Entry))
FORWARD(int, rename, (const char* from, const char* to), PATH(from, Use::Update), PATH(to, Use::Entry))
FORWARD(int, renameat, (int from_at, const char* from, int to_at, const char* to), from_at, PATH(from, Use::Update, from_at), to_at, PATH(to, Use::Entry, to_at))
FORWARD(int, renameat2, (int from_at, const char* from, int to_at, const char* to, unsigned flags), from_at, PATH(from, Use::Update, from_at), to_at, PATH(to, Use::Entry, to_at), flags)
// clang-format on

} // namespace davsim::sweep

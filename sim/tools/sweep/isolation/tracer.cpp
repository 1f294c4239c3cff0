#include "tools/sweep/isolation/tracer.h"

#include <algorithm>
#include <array>
#include <climits>
#include <csignal>
#include <cstring>

#include <elf.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/wait.h>

#include "common/base/descriptor.h"
#include "common/base/environment.h"
#include "tools/sweep/isolation/file_calls.h"

namespace davsim::sweep {
namespace {

namespace fs = std::filesystem;

/// Of a thread that is stopped in a call.
struct Registers : user_regs_struct {
#ifdef __x86_64__
    auto& argument(int index) { return *std::array{&rdi, &rsi, &rdx, &r10, &r8, &r9}.at(index); }
    auto& result() { return rax; }
    long call_number() const { return static_cast<long>(orig_rax); }
    uint64_t free_stack() const { return rsp - 128; }
    void repeat_call() {
        rip -= 2;
        rax = orig_rax;
    }
#else
    auto& argument(int index) { return regs[index]; }
    auto& result() { return regs[0]; }
    long call_number() const { return static_cast<long>(regs[8]); }
    uint64_t free_stack() const { return sp; }
    void repeat_call() { pc -= 4; }
#endif

    bool load(pid_t thread) { return transfer(PTRACE_GETREGSET, thread); }
    void store(pid_t thread) { transfer(PTRACE_SETREGSET, thread); }

    bool transfer(__ptrace_request request, pid_t thread) {
        iovec place{this, sizeof(user_regs_struct)};
        return ::ptrace(request, thread, NT_PRSTATUS, &place) == 0;
    }
};

/// Empty if it cannot be read, or is too long for a path.
std::optional<std::string> string_at(const Descriptor& memory, uint64_t address) {
    std::string text(PATH_MAX, '\0');
    text.resize(std::max<ssize_t>(::pread(memory.number(), text.data(), text.size(), static_cast<off_t>(address)), 0));
    const size_t end = text.find('\0');
    return end == std::string::npos ? std::nullopt : std::optional(text.substr(0, end));
}

fs::path path_of_descriptor(pid_t thread, int descriptor) {
    std::error_code closed;
    return fs::read_symlink(descriptor == AT_FDCWD ? fmt::format("/proc/{}/cwd", thread)
                                                   : fmt::format("/proc/{}/fd/{}", thread, descriptor),
                            closed);
}

FileArgument with_flags(FileArgument file, const FileCall& call, Registers& registers) {
    if (call.link_flags != no_argument && file.path == call.files.front().path) {
        file.follows_link ^= (registers.argument(call.link_flags) & (AT_SYMLINK_NOFOLLOW | AT_SYMLINK_FOLLOW)) != 0;
    }
    if (call.open_flags != no_argument) {
        const auto has = [flags = registers.argument(call.open_flags)](unsigned all) { return (flags & all) == all; };
        file.use = has(O_CREAT | O_EXCL)                          ? Use::Create
                   : has(O_TRUNC) && !has(O_PATH)                 ? Use::Replace
                   : has(O_WRONLY) || has(O_RDWR) || has(O_CREAT) ? Use::Update
                                                                  : Use::Read;
        file.follows_link = !has(O_NOFOLLOW) && file.use != Use::Create;
    }
    return file;
}

} // namespace

bool Tracer::attach(pid_t program) {
    constexpr long options = PTRACE_O_TRACESECCOMP | PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEEXEC | PTRACE_O_TRACEFORK |
                             PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE | PTRACE_O_EXITKILL;
    return ::ptrace(PTRACE_SEIZE, program, nullptr, options) == 0;
}

void Tracer::serve(pid_t program) {
    bool has_started = false;
    int status = 0;
    for (pid_t thread = 0; (thread = TEMP_FAILURE_RETRY(::waitpid(-1, &status, __WALL))) > 0;) {
        if (!WIFSTOPPED(status)) {
            changed_.erase(thread);
            if (thread == program) {
                return;
            }
            continue;
        }
        const int event = status >> 16;
        long signal = event == 0 ? WSTOPSIG(status) : 0;
        if (event == PTRACE_EVENT_SECCOMP) {
            on_call(thread);
        } else if (signal == (SIGTRAP | 0x80)) {
            on_return(thread);
            signal = 0;
        } else if (event == PTRACE_EVENT_EXEC) {
            changed_.erase(thread);
            // A tool gets the whole environment.
            if (std::exchange(has_started, true)) {
                note_environment_("");
            }
        }
        const bool is_paused = event == PTRACE_EVENT_STOP && WSTOPSIG(status) != SIGTRAP;
        ::ptrace(is_paused                   ? PTRACE_LISTEN
                 : changed_.contains(thread) ? PTRACE_SYSCALL
                                             : PTRACE_CONT,
                 thread, nullptr, signal);
    }
}

void Tracer::on_call(pid_t thread) {
    Registers registers{};
    const bool is_alive = registers.load(thread);
    const auto call = std::ranges::find(file_calls(), registers.call_number(), &FileCall::number);
    if (!is_alive || call == file_calls().end()) {
        return;
    }
    const Registers before = registers;
    const Descriptor memory(::open(fmt::format("/proc/{}/mem", thread).c_str(), O_RDWR | O_CLOEXEC));
    uint64_t stack = registers.free_stack();
    bool is_changed = false;
    bool grows_stack = false;
    const auto set = [&](int argument, uint64_t value) {
        registers.argument(argument) = value;
        is_changed = true;
    };
    for (const FileArgument& listed : call->files) {
        const FileArgument file = with_flags(listed, *call, registers);
        const int descriptor = file.descriptor == no_argument ? AT_FDCWD : int(registers.argument(file.descriptor));
        const uint64_t address = file.path == no_argument ? 0 : registers.argument(file.path);
        const std::optional<std::string> given = address == 0 ? "" : string_at(memory, address);
        if (!given) {
            set(file.path, UINT64_MAX); // The call fails, as it must where its path is not known.
        } else if (given->starts_with(environment_path)) {
            note_environment_(fs::path(given->substr(std::strlen(environment_path))).relative_path());
        } else if (given->empty() && file.use == Use::List) {
            tree_.redirect({.path = path_of_descriptor(thread, descriptor), .use = Use::List, .process = thread});
        } else if (given->empty()) {
            // A file that is open for reading is the user's own, and keeps its mode and times.
            if (file.use == Use::Update && descriptor != AT_FDCWD &&
                tree_.protects(path_of_descriptor(thread, descriptor))) {
                set(file.descriptor, UINT64_MAX);
            }
        } else {
            const bool is_relative = !given->starts_with('/');
            const fs::path path = is_relative ? path_of_descriptor(thread, descriptor) / *given : fs::path(*given);
            const PathUse request{path, file.use, file.follows_link, is_relative && descriptor == AT_FDCWD, thread};
            if (const auto other = path.is_absolute() ? tree_.redirect(request) : std::nullopt) {
                const auto bytes = static_cast<ssize_t>(other->native().size() + 1);
                stack -= bytes;
                grows_stack |= ::pwrite(memory.number(), other->c_str(), bytes, static_cast<off_t>(stack)) != bytes;
                set(file.path, stack);
            }
        }
    }
    // Only the thread itself can grow its stack. It finds an empty path on the new page, and then calls again.
    for (const FileArgument& file : call->files) {
        if (grows_stack) {
            set(file.path, stack);
        }
    }
    if (is_changed) {
        changed_[thread] = {before, grows_stack};
        registers.store(thread);
    }
}

void Tracer::on_return(pid_t thread) {
    const auto call = changed_.extract(thread);
    if (Registers now{}; call && now.load(thread)) {
        Registers before{call.mapped().registers};
        if (call.mapped().grows_stack && static_cast<long>(now.result()) != -EFAULT) {
            before.repeat_call();
        } else {
            before.result() = now.result();
        }
        before.store(thread);
    }
}

} // namespace davsim::sweep

// A seccomp filter that lists the system calls to allow. It is what keeps an answer from starting processes: the usual
// limit on those, RLIMIT_NPROC, does not bind root.
#include "tools/grade/call_filter.h"

#include <cerrno>
#include <initializer_list>

#include <fcntl.h>
#include <seccomp.h>
#include <sys/mman.h>
#include <unistd.h>

namespace davsim::grade {
namespace {

// clang-format off
constexpr const char* harmless_calls[] = {
    // Starting and ending
    "execve", "arch_prctl", "set_tid_address", "set_robust_list", "rseq", "exit", "exit_group",
    // Memory
    "brk", "mprotect", "mremap", "munmap", "madvise", "futex",
    // Files, and the link to davsim
    "close", "read", "readv", "pread64", "write", "writev", "pwrite64", "lseek", "dup",
    "dup2", "dup3", "access", "faccessat", "faccessat2", "stat", "lstat", "fstat", "newfstatat", "statx", "readlink",
    "readlinkat", "getdents64", "getcwd", "sendto", "recvfrom",
    // Its own signals
    "rt_sigaction", "rt_sigprocmask", "rt_sigreturn", "sigaltstack", "alarm", "setitimer", "restart_syscall",
    // Time, and questions
    "clock_gettime", "clock_getres", "gettimeofday", "time", "times", "getrusage", "nanosleep", "clock_nanosleep",
    "sched_yield", "sched_getaffinity", "getpid", "gettid", "getuid", "geteuid", "getgid", "getegid", "getrandom",
    "uname", "sysinfo"};
// clang-format on

} // namespace

bool restrict_system_calls() {
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(EPERM));
    int error = filter == nullptr ? -ENOMEM : 0;
    const auto allow = [&](const char* call, std::initializer_list<scmp_arg_cmp> conditions) {
        error = error != 0 ? error
                           : seccomp_rule_add_array(filter, SCMP_ACT_ALLOW, seccomp_syscall_resolve_name(call),
                                                    conditions.size(), conditions.begin());
    };
    for (const char* call : harmless_calls) {
        allow(call, {});
    }
    // Even empty files take memory, which no limit counts. O_TMPFILE makes one too.
    constexpr scmp_datum_t creating = O_CREAT | (O_TMPFILE & ~O_DIRECTORY);
    allow("open", {{1, SCMP_CMP_MASKED_EQ, creating, 0}});
    allow("openat", {{2, SCMP_CMP_MASKED_EQ, creating, 0}});
    // No locks or leases, which could hold up other processes.
    allow("fcntl", {{1, SCMP_CMP_LE, F_SETFL}});
    allow("tgkill", {{0, SCMP_CMP_EQ, static_cast<scmp_datum_t>(::getpid())}});
    allow("prlimit64", {{0, SCMP_CMP_EQ, 0}});
    // Shared pages can stay in use after they have left the process's count of its memory, and so escape the limit.
    // The runtime needs one such page, for a lock.
    allow("mmap", {{3, SCMP_CMP_MASKED_EQ, MAP_SHARED, 0}});
    allow("mmap", {{1, SCMP_CMP_LE, 4096}});
    error = error != 0 ? error : seccomp_load(filter);
    seccomp_release(filter);
    errno = -error;
    return error == 0;
}

} // namespace davsim::grade

// A filter is a classic BPF program, made from the table of calls. It first turns away another architecture's calls and
// those that the table cannot describe. It then compares the call's number with each row's, and jumps over that row's
// verdict unless they are equal. A call that matches no row is allowed.
#include "tools/sweep/isolation/file_calls.h"

#include <algorithm>
#include <cerrno>

#include <fcntl.h>
#include <linux/audit.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

namespace davsim::sweep {
namespace {

#ifdef __x86_64__
constexpr uint32_t own_architecture = AUDIT_ARCH_X86_64;
#else
constexpr uint32_t own_architecture = AUDIT_ARCH_AARCH64;
#endif

/// `verdict` adds instructions that return for this call. Calls that the table does not know of seem not to exist,
/// as on Linux 5.8, and libraries then use the older ones.
template <typename Verdict>
CallFilter filter_of(const Verdict& verdict) {
    constexpr sock_filter absent = BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | ENOSYS);
    CallFilter filter{BPF_STMT(BPF_LD | BPF_ABS, offsetof(seccomp_data, arch)),
                      BPF_JUMP(BPF_JMP | BPF_JEQ, own_architecture, 1, 0),
                      absent,
                      BPF_STMT(BPF_LD | BPF_ABS, offsetof(seccomp_data, nr)),
                      BPF_JUMP(BPF_JMP | BPF_JGT, SYS_faccessat2, 2, 0),
                      BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_openat2, 1, 0),
                      BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_io_uring_setup, 0, 1),
                      absent};
    for (const FileCall& call : file_calls()) {
        const CallFilter steps = verdict(call);
        filter.push_back(BPF_JUMP(BPF_JMP | BPF_JEQ, uint32_t(call.number), 0, uint8_t(steps.size())));
        filter.insert(filter.end(), steps.begin(), steps.end());
    }
    filter.push_back(BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW));
    return filter;
}

} // namespace

const std::vector<FileCall>& file_calls() {
    using enum Use;
    constexpr int none = no_argument;
    constexpr bool itself = false;
    static const std::vector<FileCall> calls{
        {SYS_openat, {{0, 1}}, none, 2},
        {SYS_newfstatat, {{0, 1}}, 3},
        {SYS_statx, {{0, 1}}, 2},
        {SYS_faccessat, {{0, 1}}},
        {SYS_faccessat2, {{0, 1}}, 3},
        {SYS_readlinkat, {{0, 1, Read, itself}}},
        {SYS_statfs, {{none, 0}}},
        {SYS_chdir, {{none, 0}}},
        {SYS_execve, {{none, 0, Run}}},
        {SYS_execveat, {{0, 1, Run}}, 4},
        {SYS_getdents64, {{0, none, List}}},
        {SYS_mkdirat, {{0, 1, Create, itself}}},
        {SYS_mknodat, {{0, 1, Create, itself}}},
        {SYS_symlinkat, {{1, 2, Create, itself}}},
        {SYS_linkat, {{0, 1, Update, itself}, {2, 3, Create, itself}}, 4},
        {SYS_unlinkat, {{0, 1, Remove, itself}}},
        {SYS_renameat, {{0, 1, Move, itself}, {2, 3, Move, itself}}},
        {SYS_renameat2, {{0, 1, Move, itself}, {2, 3, Move, itself}}},
        {SYS_truncate, {{none, 0, Update}}},
        {SYS_utimensat, {{0, 1, Update}}, 3},
        {SYS_fchmodat, {{0, 1, Update}}},
        {SYS_fchmod, {{0, none, Update}}},
        {SYS_fchownat, {{0, 1, Update}}, 4},
        {SYS_fchown, {{0, none, Update}}},
        {SYS_setxattr, {{none, 0, Update}}},
        {SYS_lsetxattr, {{none, 0, Update, itself}}},
        {SYS_fsetxattr, {{0, none, Update}}},
        {SYS_removexattr, {{none, 0, Update}}},
        {SYS_lremovexattr, {{none, 0, Update, itself}}},
        {SYS_fremovexattr, {{0, none, Update}}},
#ifdef __x86_64__
        {SYS_open, {{none, 0}}, none, 1},
        {SYS_creat, {{none, 0, Replace}}},
        {SYS_stat, {{none, 0}}},
        {SYS_lstat, {{none, 0, Read, itself}}},
        {SYS_access, {{none, 0}}},
        {SYS_readlink, {{none, 0, Read, itself}}},
        {SYS_getdents, {{0, none, List}}},
        {SYS_mkdir, {{none, 0, Create, itself}}},
        {SYS_mknod, {{none, 0, Create, itself}}},
        {SYS_symlink, {{none, 1, Create, itself}}},
        {SYS_link, {{none, 0, Update, itself}, {none, 1, Create, itself}}},
        {SYS_unlink, {{none, 0, Remove, itself}}},
        {SYS_rmdir, {{none, 0, Remove, itself}}},
        {SYS_rename, {{none, 0, Move, itself}, {none, 1, Move, itself}}},
        {SYS_utime, {{none, 0, Update}}},
        {SYS_utimes, {{none, 0, Update}}},
        {SYS_futimesat, {{0, 1, Update}}},
        {SYS_chmod, {{none, 0, Update}}},
        {SYS_chown, {{none, 0, Update}}},
        {SYS_lchown, {{none, 0, Update, itself}}},
#endif
    };
    return calls;
}

CallFilter tracing_filter() {
    return filter_of([](const FileCall&) { return CallFilter{BPF_STMT(BPF_RET, SECCOMP_RET_TRACE)}; });
}

CallFilter read_only_filter() {
    return filter_of([](const FileCall& call) -> CallFilter {
        constexpr sock_filter allow = BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW);
        constexpr sock_filter deny = BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | EROFS);
        if (call.open_flags != no_argument) {
            const uint32_t flags_offset = offsetof(seccomp_data, args) + call.open_flags * sizeof(uint64_t);
            return {BPF_STMT(BPF_LD | BPF_ABS, flags_offset),
                    BPF_JUMP(BPF_JMP | BPF_JSET, O_ACCMODE | O_CREAT | O_TRUNC, 0, 1), deny, allow};
        }
        const Use use = call.files.front().use;
        return {use == Use::Read || use == Use::Run || use == Use::List ? allow : deny};
    });
}

bool system_has_filters() { return ::prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, nullptr) != 0 && errno == EFAULT; }

bool install(const CallFilter& filter) {
    const sock_fprog program{static_cast<unsigned short>(filter.size()), const_cast<sock_filter*>(filter.data())};
    return ::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && ::prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
}

} // namespace davsim::sweep

// Sends the file calls of a program, and of all that it starts, to a private tree.
//
// A seccomp filter stops each such call for ptrace. The tracer writes the path that the tree gives below the caller's
// stack pointer, points the argument there, and puts the registers back when the call returns. That needs no
// privilege, namespace or mount.
#pragma once

#include <map>
#include <string>

#include <sys/types.h>
#include <sys/user.h>

#include "tools/sweep/isolation/private_tree.h"

namespace davsim::sweep {

/// It waits for any child, so it needs a process of its own. What it traces ends with that process.
class Tracer {
public:
    /// `note_environment` is told of a variable that was asked for; an empty name means that any may have been read.
    Tracer(PrivateTree& tree, std::function<void(const std::string&)> note_environment)
        : tree_(tree), note_environment_(std::move(note_environment)) {}

    /// False if the system forbids it.
    static bool attach(pid_t program);
    /// Until the program has ended.
    void serve(pid_t program);

private:
    void on_call(pid_t thread);
    void on_return(pid_t thread);

    struct ChangedCall {
        user_regs_struct registers;
        bool grows_stack = false; ///< It was only sent to touch the page that its paths need
    };

    PrivateTree& tree_;
    std::function<void(const std::string&)> note_environment_;
    std::map<pid_t, ChangedCall> changed_;
};

} // namespace davsim::sweep

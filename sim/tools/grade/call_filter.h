// The system calls that a graded program may make.
#pragma once

namespace davsim::grade {

/// From now on this process, and the program that it becomes, can only compute and use files that exist: it starts no
/// process or thread, opens no socket, and signals no other. Other system calls fail with EPERM. False, with `errno`,
/// if the system has no seccomp.
bool restrict_system_calls();

} // namespace davsim::grade

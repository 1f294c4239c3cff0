// The system calls that name files, and the seccomp filters that single them out.
#pragma once

#include <vector>

#include <linux/filter.h>

#include "tools/sweep/isolation/private_tree.h"

namespace davsim::sweep {

constexpr int no_argument = -1;

/// Which of a call's arguments name a file: a path, a path from a directory's descriptor, or a descriptor alone.
struct FileArgument {
    int descriptor = no_argument;
    int path = no_argument;
    Use use = Use::Read;
    bool follows_link = true;
};

struct FileCall {
    long number = 0;
    std::vector<FileArgument> files;
    int link_flags = no_argument; ///< AT_SYMLINK_*, for the first file
    int open_flags = no_argument; ///< They decide its use
};

const std::vector<FileCall>& file_calls();

using CallFilter = std::vector<sock_filter>;

/// Stops each of these calls for a tracer.
CallFilter tracing_filter();
/// Fails those that would change a file, as a read-only file system does.
CallFilter read_only_filter();

bool system_has_filters();
/// For this process and all that it starts. It allocates nothing.
bool install(const CallFilter& filter);

} // namespace davsim::sweep

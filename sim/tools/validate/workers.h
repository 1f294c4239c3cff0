// Tasks in processes of their own. SystemC is a global, so threads would not do.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace davsim::validate {

struct TaskResult {
    std::string text; ///< What the task returned, or why it failed
    bool failed = false;
    double cpu_seconds = 0;
    uint64_t peak_bytes = 0;
};

/// Calls `task` with each number below `count`, in that order, `jobs` at a time. The caller has no other threads or
/// children.
std::vector<TaskResult> run_forked(size_t count, unsigned jobs, const std::function<std::string(size_t)>& task,
                                   const std::function<void(size_t done)>& progress);

} // namespace davsim::validate

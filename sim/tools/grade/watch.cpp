// Polls 50 times a second. Each look walks the tree of processes in /proc, and sums their CPU time and resident memory.
// A look that finds no thread ready to run counts as time spent too, so that an answer cannot sleep for ever.
#include "tools/grade/watch.h"

#include <csignal>
#include <fstream>
#include <sstream>

#include <fmt/core.h>

namespace davsim::grade {
namespace {

namespace fs = std::filesystem;

struct Usage {
    std::vector<pid_t> processes;
    double cpu_seconds = 0;
    uint64_t memory_bytes = 0;
    bool is_runnable = false;
};

/// The fields of a task's `stat` after its name, which may hold spaces and brackets. Empty for a task that has gone.
std::istringstream stat_of(const fs::path& task) {
    std::string line;
    std::getline(std::ifstream(task / "stat"), line, '\0');
    return std::istringstream(line.substr(line.rfind(')') + 1));
}

void add_usage(pid_t process, Usage& usage) {
    usage.processes.push_back(process);
    const fs::path folder = fmt::format("/proc/{}", process);
    // As proc(5) numbers them. The times are its own and those of the children that it has waited for.
    constexpr int first_field = 3;
    constexpr int first_time_field = 14;
    constexpr int last_time_field = 17;
    std::istringstream fields = stat_of(folder);
    std::string word;
    for (int field = first_field; field <= last_time_field && fields >> word; ++field) {
        usage.cpu_seconds +=
            field >= first_time_field ? std::stod(word) / static_cast<double>(sysconf(_SC_CLK_TCK)) : 0;
    }
    std::ifstream status(folder / "status");
    for (std::string line; std::getline(status, line);) {
        if (line.starts_with("VmRSS:") || line.starts_with("VmSwap:") || line.starts_with("VmPTE:")) {
            usage.memory_bytes += std::stoull(line.substr(line.find(':') + 1)) * KiB;
        }
    }
    std::error_code error;
    for (fs::directory_iterator task(folder / "task", error); task != fs::end(task); task.increment(error)) {
        usage.is_runnable |= stat_of(task->path()) >> word && word == "R";
        std::ifstream children(task->path() / "children");
        for (pid_t child = 0; children >> child;) {
            add_usage(child, usage);
        }
    }
}

} // namespace

Breach watch(const Process& process, const Limits& limits) {
    constexpr std::chrono::duration<double> interval(0.02);
    for (double idle_seconds = 0; !process.ends_within(interval);) {
        Usage usage;
        add_usage(process.id(), usage);
        idle_seconds += usage.is_runnable ? 0 : interval.count();
        const bool is_late = usage.cpu_seconds + idle_seconds > limits.seconds;
        if (is_late || usage.memory_bytes > limits.memory_bytes) {
            for (const pid_t one : usage.processes) {
                ::kill(one, SIGKILL);
            }
            return is_late ? Breach::Time : Breach::Memory;
        }
    }
    return Breach::None;
}

} // namespace davsim::grade

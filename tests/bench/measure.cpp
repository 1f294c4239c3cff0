#include "bench/measure.h"

#include <algorithm>
#include <fstream>
#include <stdexcept>

#include <fmt/core.h>

#include "common/base/units.h"

namespace davsim::bench {
namespace {

uint64_t resident_bytes_of_family(pid_t id) {
    uint64_t kibibytes = 0;
    std::ifstream status(fmt::format("/proc/{}/status", id));
    for (std::string word; status >> word && word != "VmRSS:";) {
    }
    status >> kibibytes;
    uint64_t bytes = kibibytes * KiB;
    std::ifstream children(fmt::format("/proc/{0}/task/{0}/children", id));
    for (pid_t child = 0; children >> child;) {
        bytes += resident_bytes_of_family(child);
    }
    return bytes;
}

Cost measure_once(const Command& command) {
    const auto start = std::chrono::steady_clock::now();
    Process process(command);
    uint64_t peak_bytes = 0;
    while (!process.ends_within(std::chrono::milliseconds(4))) {
        peak_bytes = std::max(peak_bytes, resident_bytes_of_family(process.id()));
    }
    const std::chrono::duration<double> wall = std::chrono::steady_clock::now() - start;
    const Outcome outcome = process.wait();
    if (outcome.status != 0) {
        throw std::runtime_error(fmt::format("{} ended with status {}\n{}{}", command.arguments[0], outcome.status,
                                             outcome.output, outcome.errors));
    }
    return {wall.count(), outcome.cpu_seconds, std::max(peak_bytes, outcome.peak_bytes)};
}

} // namespace

Cost measure(const Command& command, unsigned repeats, const std::function<void()>& prepare) {
    Cost least{1e9, 1e9, UINT64_MAX};
    for (unsigned i = 0; i < repeats; ++i) {
        if (prepare) {
            prepare();
        }
        const Cost cost = measure_once(command);
        least = {std::min(least.wall_seconds, cost.wall_seconds), std::min(least.cpu_seconds, cost.cpu_seconds),
                 std::min(least.peak_bytes, cost.peak_bytes)};
    }
    return least;
}

} // namespace davsim::bench

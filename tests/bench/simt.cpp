#include "bench/workload.h"

namespace davsim::bench {

/// With the checks and the advice, as a user runs it.
Result million_threads() {
    const std::string source = fixture("million_threads.asc");
    measure(davsim({"build", source, "--hw", "ascend950pr"}), 1);
    const Cost cost = measure(davsim({"run", source, "--hw", "ascend950pr"}), repeats);
    const Cost data = measure(davsim({"run", source, "--hw", "ascend950pr", "--", "data-only"}), repeats);
    return {
        cost, "without the launch", data, {{"s", cost.wall_seconds, 1}, {"MB", double(cost.peak_bytes) / 1e6, 250}}};
}

} // namespace davsim::bench

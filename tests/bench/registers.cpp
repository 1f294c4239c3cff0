#include "bench/workload.h"

namespace davsim::bench {

/// With the checks and the advice, as a user runs it.
Result register_gelu() {
    constexpr double tensor_mib = 512;
    const std::string source = fixture("register_gelu.asc");
    measure(davsim({"build", source, "--hw", "ascend950pr"}), 1);
    const Cost cost = measure(davsim({"run", source, "--hw", "ascend950pr"}), repeats);
    const Cost native = measure(davsim({"run", source, "--hw", "ascend950pr", "--", "native"}), repeats);
    return {cost,
            "a native loop",
            native,
            {{"times the loop", cost.wall_seconds / native.wall_seconds, 4},
             {"MiB beyond the tensors", double(cost.peak_bytes) / MiB - tensor_mib, 256}}};
}

} // namespace davsim::bench

#include <algorithm>

#include <nlohmann/json.hpp>

#include "bench/workload.h"
#include "common/base/files.h"
#include "common/base/units.h"

namespace davsim::bench {

/// Once, and with an empty cache: it takes minutes.
Result whole_validation() {
    const Cost cost = measure(davsim({"validate", "--jobs", "2", "--json", "cases.json"}), 1);
    const nlohmann::json cases = nlohmann::json::parse(read_file("cases.json")).at("cases");
    Cost most;
    for (const nlohmann::json& one : cases) {
        most.cpu_seconds = std::max(most.cpu_seconds, one.at("run").at("cpu_seconds").get<double>());
        most.peak_bytes = std::max(most.peak_bytes, one.at("run").at("peak_bytes").get<uint64_t>());
    }
    return {cost,
            "the most of any case",
            most,
            {{"s", cost.wall_seconds, 300}, {"MiB in one process", double(most.peak_bytes) / MiB, 4096}}};
}

} // namespace davsim::bench

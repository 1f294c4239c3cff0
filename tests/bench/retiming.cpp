// A recorded vector add in tiles of 2 KiB, timed again from its file.
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "bench/workload.h"
#include "common/base/files.h"

namespace davsim::bench {
namespace {

constexpr unsigned recorded_tiles = 120'000;

/// Leaves the trace in add.dvt, and the report in report.json.
Cost retiming_cost(unsigned tiles) {
    run_cost({example("add.asc"), "-DBLOCKS=48", "-DTILE=1024", fmt::format("-DLENGTH={}", 1024 * tiles)},
             {"--no-check", "--no-advice", "--record", "add.dvt"}, 1);
    return measure(davsim({"run", "add.dvt", "--no-check", "--no-advice", "--json", "report.json"}), repeats);
}

} // namespace

Result retiming() {
    const Cost cost = retiming_cost(recorded_tiles);
    const auto instructions =
        nlohmann::json::parse(read_file("report.json")).at("launches").at(0).at("instructions").get<uint64_t>();
    const Cost events =
        measure({.arguments = {test::binary_dir() / "tests/bare_events", std::to_string(instructions)}}, repeats);
    const Cost whole = measure(davsim({"run", "add.dvt"}), repeats);
    return {
        cost,
        "as many SystemC events",
        events,
        {{"events an instruction", cost.wall_seconds / events.wall_seconds, 5}},
        {fmt::format("{:.1f} million instructions a second", double(instructions) / cost.wall_seconds / 1e6),
         fmt::format("{:.2f} events an instruction with checks and advice", whole.wall_seconds / events.wall_seconds)}};
}

Result retiming_growth() { return growth(retiming_cost(recorded_tiles), retiming_cost(10 * recorded_tiles)); }

} // namespace davsim::bench

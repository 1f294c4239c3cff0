// What the checks add to a run.
#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/core.h>

#include "bench/workload.h"

namespace davsim::bench {
namespace {

/// A run's cost with the checks, and without them.
std::pair<Cost, Cost> checked_and_unchecked(const std::vector<std::string>& program) {
    return {run_cost(program), run_cost(program, {"--no-check"})};
}

Result checking_of(const std::vector<std::string>& program) {
    const auto [checked, unchecked] = checked_and_unchecked(program);
    return {checked,
            "with --no-check",
            unchecked,
            {{"% more CPU time", 100 * (checked.cpu_seconds / unchecked.cpu_seconds - 1), 50}}};
}

/// Tiles of 256 B give the most instructions to check for the least other work.
std::vector<std::string> small_tiles(unsigned tiles) {
    return {example("add.asc"), "-DBLOCKS=48", "-DTILE=128", fmt::format("-DLENGTH={}", 128 * tiles)};
}

} // namespace

Result checking_add() { return checking_of(small_tiles(100'000)); }
Result checking_gemm() { return checking_of({fixture("large_gemm.asc")}); }

/// Linear growth is ten times; the rest is room for noise, which swamps a difference between smaller runs.
Result checking_growth() {
    const auto cost_of_checks = [](unsigned tiles) {
        const auto [checked, unchecked] = checked_and_unchecked(small_tiles(tiles));
        return Cost{checked.wall_seconds - unchecked.wall_seconds, checked.cpu_seconds - unchecked.cpu_seconds,
                    checked.peak_bytes - std::min(checked.peak_bytes, unchecked.peak_bytes)};
    };
    const Cost small = cost_of_checks(100'000);
    const Cost large = cost_of_checks(1'000'000);
    return {large,
            "a tenth of the tiles",
            small,
            {{"times the baseline's CPU time", large.cpu_seconds / std::abs(small.cpu_seconds), 15}}};
}

} // namespace davsim::bench

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "common/results/figures.h"
#include "common/results/finding.h"
#include "common/results/host.h"
#include "common/results/tiling.h"

namespace davsim::results {

/// One key of the resolved hardware configuration.
struct Setting {
    std::string key;                                        ///< Dotted: "l2.size"
    std::string text;                                       ///< As a hardware file would have it: "192 MiB"
    std::variant<bool, int64_t, double, std::string> value; ///< In bytes, hertz, bytes a second, cycles or seconds
};

/// As the user typed it.
struct Invocation {
    std::vector<std::string> inputs;
    std::vector<std::string> options; ///< "-D TILE=128"
};

struct Run {
    std::string chip;
    std::vector<Setting> hardware;
    /// Empty if the program did not end by itself.
    std::optional<int> program_status;
    /// Only times were computed, so the program's own verdict means nothing.
    bool values_skipped = false;
    double total_us = 0; ///< Host copies and launches, end to end
    HostFigures host;
    std::string bound;          ///< "host link", or what limits the kernel that takes longest. Empty without launches.
    std::string bound_reason{}; ///< One sentence on what takes most of `total_us`
    std::vector<Advice> advice; ///< About the program as a whole
    std::vector<LaunchFigures> launches;
    std::vector<Finding> findings;
    bool advice_sought = true; ///< Otherwise an empty list of advice says nothing
    Invocation invocation{};
    std::string compiler{};         ///< Of the device code; empty if none is known
    std::optional<Tiling> tiling{}; ///< Of an operator that its own host code tiled
    double energy_j = 0;            ///< Over `total_us`
    double static_power_w = 0;
    Area area{};
    double launches_us = 0; ///< From the first launch's start until all have ended
    double gaps_us = 0;     ///< The part of that in which none runs

    bool failed() const { return !program_status || (*program_status != 0 && !values_skipped) || has_error(findings); }
};

} // namespace davsim::results

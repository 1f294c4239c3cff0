// The values that a launch file allows its parameters, and the awkward ones among them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "common/results/run.h"
#include "tools/launch_file/node.h"

namespace davsim::search {

/// Whole numbers from `low` to `high` at a `step`; or else the `choices`.
struct Range {
    std::string name;
    int64_t low = 0;
    int64_t high = 0;
    int64_t step = 1;
    std::vector<std::string> choices;

    /// Its values are numbered from 0, the smallest first.
    uint64_t size() const { return choices.empty() ? (high - low) / step + 1 : choices.size(); }
    std::string text(uint64_t position) const;
};

/// Without the parameters that `fixed` gives, as NAME=VALUE. Throws InputError.
std::vector<Range> read_ranges(const launch_file::Node& root, const std::vector<std::string>& fixed);

/// The sizes at which a kernel is likely to take another path, from a run of it.
struct Boundaries {
    std::vector<int64_t> tiles; ///< In elements
    std::vector<int64_t> cores;
};
Boundaries boundaries_of(const launch_file::Node& root, const results::Run& run);

/// Positions in the range, each once: the likeliest to fail first.
std::vector<uint64_t> awkward_positions(const Range& range, const Boundaries& boundaries);

} // namespace davsim::search

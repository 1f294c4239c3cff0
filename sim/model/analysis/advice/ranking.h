// Which of the changes that were weighed become advice, and in what order.
#pragma once

#include <vector>

#include "common/results/explanation.h"

namespace davsim::analysis {

/// A smaller gain is not worth advice.
constexpr double least_speedup = 1.03;

/// Of two pieces of advice that pull the tile both ways, only the better is given.
enum class TileChange : uint8_t { None, Larger, Smaller };

struct Weighed {
    results::Advice advice;
    TileChange tiles = TileChange::None;
};

/// At most one of each rule, and no two that disagree or say the same. The likeliest gain comes first, for which a
/// bound counts half.
std::vector<results::Advice> ranked(std::vector<Weighed> all);

} // namespace davsim::analysis

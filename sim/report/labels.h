// What reports call pipes and paths.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "base/names.h"
#include "base/text.h"
#include "results/figures.h"

namespace davsim::report {

inline std::string_view label_of(Pipe pipe) {
    constexpr std::array labels{"Scalar", "Vector", "Cube", "MTE1", "MTE2", "MTE3", "FixPipe"};
    return labels.at(index_of(pipe));
}

inline std::string label_of(Memory memory) {
    return std::string(memory == Memory::Bias ? "Bias" : memory == Memory::FixBuffer ? "FixBuf" : name_of(memory));
}

/// "mte2"
inline std::string key_of(Pipe pipe) { return lower_case(label_of(pipe)); }

/// "gm_to_ub"
inline std::string key_of(const results::PathFigures& path) {
    return lower_case(label_of(path.from) + "_to_" + label_of(path.to));
}

} // namespace davsim::report

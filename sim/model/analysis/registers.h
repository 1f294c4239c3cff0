// What a launch's vector functions did on their registers, by source line.
#pragma once

#include <optional>

#include "common/results/registers.h"
#include "model/analysis/work.h"

namespace davsim::analysis {

/// Empty if it has none.
std::optional<results::RegisterFigures> register_figures(const config::Hardware& hardware, const isa::Launch& launch,
                                                         const Work& work);

} // namespace davsim::analysis

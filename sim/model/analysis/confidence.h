// How sure davsim is of a launch's time.
#pragma once

#include "common/config/hardware.h"
#include "common/results/figures.h"

namespace davsim::analysis {

/// The launch's kind, from its figures alone, and the range that the chip's file gives that kind.
results::Confidence confidence_of(const config::Hardware& hardware, const results::LaunchFigures& figures);

} // namespace davsim::analysis

#pragma once

#include "sweep/sweep.h"

namespace davsim::cli {

int sweep_command(sweep::SweepOptions options);

} // namespace davsim::cli

// Which results of a vector function find no free register.
#pragma once

#include <vector>

#include "common/config/hardware.h"
#include "common/isa/vector_function.h"

namespace davsim::timing {

/// By instruction.
std::vector<bool> spills_of(const config::Hardware::Registers& chip, const isa::VectorFunction& function);

} // namespace davsim::timing

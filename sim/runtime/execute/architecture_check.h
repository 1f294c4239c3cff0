// Holds instructions to the architecture's table.
#pragma once

#include "common/config/architecture.h"
#include "common/isa/instruction.h"

namespace davsim::execute {

const config::ArchitectureRow& architecture();

/// The pipe of a path. Stops the program if the chip has none.
Pipe pipe_between(Memory from, Memory to, std::string_view instruction);

/// Stops the program if the chip lacks the instruction's path or type.
void require_on_chip(const isa::Shape& shape);

} // namespace davsim::execute

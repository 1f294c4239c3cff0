// Checks what the race checker and the timing model take for granted, such as that every index is in range. A trace
// that comes straight from execution is right by construction, and one from a file must be checked.
#pragma once

#include <string_view>

#include "common/isa/trace.h"

namespace davsim::isa {

/// Throws an InputError whose message follows the name of the file.
[[noreturn]] void refuse_damaged(std::string_view cause);

void validate(const Launch& launch);
void validate(const HostEvent& event);

} // namespace davsim::isa

// What the checker and the timing model take for granted. Execution ensures it, and a file must prove it.
#pragma once

#include <string_view>

#include "common/isa/trace.h"

namespace davsim::isa {

/// Throws an InputError whose message follows the name of the file.
[[noreturn]] void refuse_damaged(std::string_view cause);

void validate(const Launch& launch);
void validate(const HostEvent& event);

} // namespace davsim::isa

// A variable declared `__ubuf__` in device code is one for the whole block, so it becomes a reference into UB.
#pragma once

#include <map>
#include <string>

#include "compile/unit.h"

namespace davsim::compile {

/// What replaces some tokens of the declaration around the `__ubuf__` at `marker`, by token. Empty if it declares no
/// such variable: a pointer, a parameter or a cast. Throws InputError at one that the chip does not allow.
std::map<size_t, std::string> shared_declaration(const Unit& unit, size_t marker, bool in_function);

} // namespace davsim::compile

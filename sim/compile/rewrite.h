// Turns preprocessed Ascend C into C++. Every token that stays keeps its file and line.
#pragma once

#include <optional>
#include <string>

#include "compile/unit.h"
#include "davsim/machine.h"

namespace davsim::compile {

/// Whether the source defines a kernel or an `__aicore__` function of the user's.
bool has_device_code(const Unit& unit);

/// Whether the source asks which kind of core it runs on.
bool asks_core_kind(const Unit& unit);

/// The source for one kind of core, or with none for the host, where each kernel becomes a stub that launches it.
/// Throws InputError at a malformed launch.
std::string rewrite(const Unit& unit, std::optional<CoreKind> core);

} // namespace davsim::compile

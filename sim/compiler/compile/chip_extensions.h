// Two things that the vendor's compiler takes in a device function and Clang does not: variables in a local memory,
// and the chip's assembly language.
#pragma once

#include <map>
#include <string>

#include "compiler/compile/translation_unit.h"

namespace davsim::compile {

/// What replaces some tokens, if one of these starts at `index`.
std::map<size_t, std::string> chip_extension_at(const TranslationUnit& unit, size_t index);

} // namespace davsim::compile

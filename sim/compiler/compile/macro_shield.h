// Keeps the user's macros out of davsim's headers, where `-D N=512` would also replace each variable called N.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "compiler/compile/translation_unit.h"

namespace davsim::compile {

/// If a macro of `defines` or of the user's files is also a word of davsim's headers, this writes into `dir`, for each
/// header that the user includes, one of its name that includes it with those macros put aside. The unit must then be
/// made again, and this gives true. Macros that the headers test, such as NDEBUG, get through.
bool shield_headers(const TranslationUnit& unit, const std::vector<std::string>& defines,
                    const std::filesystem::path& dir);

} // namespace davsim::compile

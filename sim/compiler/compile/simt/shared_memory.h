// A variable declared `__ubuf__` in device code is one for the whole block, so it becomes a reference into UB.
#pragma once

#include <map>
#include <string>

#include "compiler/compile/translation_unit.h"

namespace davsim::compile {

struct SharedDeclaration {
    std::map<size_t, std::string> edits; ///< What replaces some of its tokens
    /// Outside a function, by name: what each device function that uses the variable must begin with.
    std::map<std::string_view, std::string> references;
};

/// Of the declaration around the `__ubuf__` at `marker`. Empty if it declares no such variable: a pointer, a parameter
/// or a cast. Throws InputError at one that is not allowed.
SharedDeclaration shared_declaration(const TranslationUnit& unit, size_t marker, bool in_function);

} // namespace davsim::compile

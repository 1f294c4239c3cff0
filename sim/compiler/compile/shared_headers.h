// Cuts a preprocessed source at the user's first token. The headers before it are the same in many programs, so they
// can be precompiled.
#pragma once

#include <string>

#include "compiler/compile/translation_unit.h"

namespace davsim::compile {

struct SplitSource {
    std::string headers;
    std::string rest;
};

/// `text` is a rewriting of `unit`.
///
/// davsim's prelude always goes into the rest. For a core, the headers after it are still put aside. For the host, the
/// rest keeps every line marker as it is, so that errors still say what included a file.
SplitSource split_headers(const std::string& text, const TranslationUnit& unit, bool for_core);

} // namespace davsim::compile

// A kernel's source may also hold the code that binds it to PyTorch. davsim has neither that library nor a use for
// that code, so it leaves it out.
#pragma once

#include <string_view>
#include <vector>

#include "compiler/compile/syntax.h"

namespace davsim::compile {

/// What davsim's stand-in for one of those libraries' headers declares.
constexpr std::string_view binding_marker = "__davsim_binding";

bool is_binding_header(std::string_view path);

/// The host's declarations that use those libraries, or use one that does. Empty without such a header.
std::vector<TokenRange> binding_code(const TranslationUnit& unit);

} // namespace davsim::compile

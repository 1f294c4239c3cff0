// A preprocessor leaves the macros in `#pragma unroll` for the compiler, which in davsim's second pass no longer has
// them.
#pragma once

#include <functional>
#include <string>

namespace davsim::compile {

/// The preprocessed text with those macros replaced. `list_macros` gives what -dM prints, and is called only if needed.
std::string with_pragma_macros_expanded(std::string text, const std::function<std::string()>& list_macros);

} // namespace davsim::compile

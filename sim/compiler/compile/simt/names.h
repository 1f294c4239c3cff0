// What to tell the writer of SIMT code who uses a name of CUDA's, or the right name on the wrong chip.
#pragma once

#include <string>

namespace davsim::compile {

/// For a name that the compiler lacks. Empty if it is neither.
std::string explain_simt_name(const std::string& name);

} // namespace davsim::compile

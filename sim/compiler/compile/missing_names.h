// Says so when what a compiler cannot find is a part of the vendor's toolkit that davsim lacks.
#pragma once

#include <string>

namespace davsim::compile {

/// A compiler's error message in those terms, or unchanged if it is about something else.
std::string explain_missing_name(const std::string& message);

} // namespace davsim::compile

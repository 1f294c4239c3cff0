// A compiler's or linker's complaints, cut down to the user's own lines.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "common/base/source_location.h"

namespace davsim::compile {

/// "file:line: error: message", and that line of the file below it.
std::string error_at(const SourceLocation& location, std::string_view message);

/// One error for each line of the user's that has any. An error inside a header of davsim's or the system's moves to
/// the line that led there. `library_dirs` are the prefixes of those headers' paths.
std::string explain_compile_errors(std::string_view output, const std::vector<std::string>& library_dirs);

std::string explain_link_errors(std::string_view output);

} // namespace davsim::compile

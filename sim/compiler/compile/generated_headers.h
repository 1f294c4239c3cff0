// Headers that davsim writes when a source asks for them: the launch headers that the vendor's build generates, and
// the vendor's many names for parts of kernel_operator.h.
#pragma once

#include <filesystem>
#include <string_view>

namespace davsim::compile {

/// Writes into `dir` each such header that `text`, a source or a compiler's errors, names. False if it names none.
bool supply_headers(std::string_view text, const std::filesystem::path& dir);

/// Makes its folder too.
void write_header(const std::filesystem::path& file, std::string_view text);

} // namespace davsim::compile

// Small jobs on strings, for messages.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace davsim {

/// Without white space at either end.
std::string_view trim(std::string_view text);

/// Without the byte order mark with which some editors begin a file.
std::string_view without_bom(std::string_view text);

/// Of ASCII letters.
std::string lower_case(std::string_view text);
std::string upper_case(std::string_view text);

/// Every occurrence of `from`, which must not be empty, becomes `to`.
std::string replaced(std::string text, std::string_view from, std::string_view to);

std::string join(const std::vector<std::string>& parts, std::string_view separator);

/// The candidate that a mistyped word most likely meant. There must be at least one.
std::string nearest(std::string_view word, const std::vector<std::string>& candidates);

/// For a POSIX shell: quoted, unless it is plain.
std::string shell_word(const std::string& text);

} // namespace davsim

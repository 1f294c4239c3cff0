// A search of the user's text, for whether a program may depend on a macro or a variable.
#pragma once

#include <algorithm>
#include <cctype>
#include <string>
#include <vector>

#include "common/base/files.h"

namespace davsim::driver {

/// Whether any of the files, or the value of any of the defines, has this name as a whole word.
inline bool mentions(const std::vector<std::string>& files, const std::vector<std::string>& defines,
                     std::string_view name) {
    const auto has_name = [name](std::string_view text) {
        const auto is_letter = [&](size_t at) {
            return at < text.size() && (std::isalnum(static_cast<unsigned char>(text[at])) != 0 || text[at] == '_');
        };
        for (size_t at = text.find(name); at != std::string_view::npos; at = text.find(name, at + 1)) {
            if (!is_letter(at - 1) && !is_letter(at + name.size())) {
                return true;
            }
        }
        return false;
    };
    const auto in_file = [&](const std::string& file) {
        std::error_code error;
        return std::filesystem::is_regular_file(file, error) && has_name(read_file(file));
    };
    const auto in_value = [&](std::string_view define) {
        return has_name(define.substr(std::min(define.find('='), define.size())));
    };
    return std::ranges::any_of(files, in_file) || std::ranges::any_of(defines, in_value);
}

} // namespace davsim::driver

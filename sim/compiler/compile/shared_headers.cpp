#include "compiler/compile/shared_headers.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "common/base/text.h"

namespace davsim::compile {
namespace {

/// The number in "# 12 "file" 1 3" is the next line's, and the flags say that the file is entered or left, or is the
/// system's. Without the first two flags, the text can be cut anywhere.
std::string plain_line_marker(std::string_view marker) {
    const size_t flags = marker.rfind('"') + 1;
    return fmt::format("{}{}\n", marker.substr(0, flags), marker.find('3', flags) != std::string::npos ? " 3" : "");
}

} // namespace

SplitSource split_headers(const std::string& text, const TranslationUnit& unit, bool for_core) {
    std::set<std::string> shared;
    for (const SourceFile& file : unit.files()) {
        if (!file.is_users && !file.name.starts_with('<') && !file.name.ends_with("/davsim_prelude.h")) {
            shared.insert(file.name);
        }
    }
    SplitSource result;
    std::string* part = &result.rest;
    bool has_begun = false;
    bool is_prelude = false;
    for (size_t begin = 0, end = 0; begin < text.size(); begin = end) {
        end = std::min(text.find('\n', begin), text.size() - 1) + 1;
        const std::string_view line(&text[begin], end - begin);
        if (const std::optional<std::string> file = file_of_line_marker(line)) {
            part = !has_begun && shared.contains(*file) ? &result.headers : &result.rest;
            is_prelude = for_core && file->ends_with("/davsim_prelude.h");
            part->append(for_core || part == &result.headers ? plain_line_marker(line) : "");
            result.rest.append(for_core ? "" : line);
        } else {
            has_begun |= part == &result.rest && !is_prelude && !trim(line).empty();
            part->append(line);
        }
    }
    return result;
}

} // namespace davsim::compile

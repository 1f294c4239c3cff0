#include "compiler/compile/macro_shield.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "common/base/files.h"
#include "common/base/text.h"
#include "compiler/compile/generated_headers.h"
#include "compiler/compile/toolchain.h"

namespace davsim::compile {
namespace {

namespace fs = std::filesystem;
using Names = std::set<std::string, std::less<>>;

/// Calls `visit(directive, word, position)` for each word of the file. The directive is empty outside one, and its
/// first argument has position 1.
void for_each_word(const std::string& path, const auto& visit) {
    std::error_code error;
    const std::string text = fs::is_regular_file(path, error) ? read_file(path) : "";
    for (size_t begin = 0; begin < text.size();) {
        const std::string_view line = trim(std::string_view(text).substr(begin, text.find('\n', begin) - begin));
        begin = std::min(text.find('\n', begin), text.size()) + 1;
        std::string_view directive;
        for (size_t at = 0, position = 0; at < line.size() && !line.substr(at).starts_with("//"); ++at) {
            const size_t end = std::find_if_not(&line[at], line.end(), is_word_character) - line.begin();
            if (end > at) {
                directive = position == 0 && line.starts_with('#') ? line.substr(at, end - at) : directive;
                visit(directive, line.substr(at, end - at), position++);
            }
            at = end;
        }
    }
}

Names clashing_macros(const TranslationUnit& unit, const std::vector<std::string>& defines) {
    Names macros;
    for (const std::string& define : defines) {
        macros.insert(macro_of(define));
    }
    for (const SourceFile& file : unit.files()) {
        for_each_word(file.is_users ? file.name : "", [&](std::string_view directive, auto word, size_t position) {
            if (directive == "define" && position == 1) {
                macros.emplace(word);
            }
        });
    }
    Names clashing;
    Names meant;
    for (const SourceFile& file : unit.files()) {
        for_each_word(file.is_davsims && !macros.empty() ? file.name : "", [&](std::string_view directive, auto word,
                                                                               size_t position) {
            if (macros.contains(word)) {
                const bool is_meant = directive.starts_with("if") || directive == "elif" ||
                                      word.starts_with("DAVSIM_") || (directive == "define" && position == 1);
                (is_meant ? meant : clashing).emplace(word);
            }
        });
    }
    std::erase_if(clashing, [&](const std::string& name) { return meant.contains(name); });
    return clashing;
}

} // namespace

bool shield_headers(const TranslationUnit& unit, const std::vector<std::string>& defines, const fs::path& dir) {
    std::string before;
    std::string after;
    for (const std::string& name : clashing_macros(unit, defines)) {
        before += fmt::format("#pragma push_macro(\"{0}\")\n#undef {0}\n", name);
        after += fmt::format("#pragma pop_macro(\"{}\")\n", name);
    }
    Names headers{"davsim/language.h", "davsim/builtins.h"};
    for (const Include& include : unit.includes()) {
        if (!unit.files()[include.from_file].is_davsims && !include.name.starts_with('/') &&
            !include.name.starts_with('.')) {
            headers.emplace(include.name);
        }
    }
    for (const std::string& name : before.empty() ? Names() : headers) {
        if (std::error_code error; fs::is_regular_file(header_dir() / name, error)) {
            write_header(dir / name,
                         fmt::format("{}#include \"{}\"\n{}", before, (header_dir() / name).string(), after));
        }
    }
    return !before.empty();
}

} // namespace davsim::compile

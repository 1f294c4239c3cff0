#include "compiler/project/source_text.h"

#include <algorithm>
#include <sstream>

#include "common/base/files.h"
#include "common/base/text.h"
#include "compiler/compile/program.h"

namespace davsim::project {
namespace {

/// Continued lines are joined too.
std::string without_comments(std::string_view text) {
    std::string result;
    char quote = 0;
    text = without_bom(text);
    for (size_t i = 0; i < text.size(); ++i) {
        const std::string_view rest = text.substr(i);
        if (rest.starts_with("\\\n") || rest.starts_with("\\\r\n")) {
            i = text.find('\n', i);
        } else if (quote != 0) {
            result += rest.substr(0, rest[0] == '\\' ? 2 : 1);
            i += rest[0] == '\\' ? 1 : 0;
            quote = rest[0] == quote || rest[0] == '\n' ? '\0' : quote;
        } else if (rest.starts_with("//")) {
            i = std::min(text.find('\n', i), text.size()) - 1;
        } else if (rest.starts_with("/*")) {
            i = std::min(text.find("*/", i + 2), text.size()) + 1;
            result += ' ';
        } else {
            quote = rest[0] == '"' || rest[0] == '\'' ? rest[0] : '\0';
            result += rest[0];
        }
    }
    return result;
}

} // namespace

SourceText::SourceText(std::filesystem::path path) : path_(std::move(path)) {
    compile::check_source_file(path_);
    std::istringstream lines(without_comments(read_file(path_)));
    std::string text;
    for (std::string line; std::getline(lines, line);) {
        if (!trim(line).starts_with('#')) {
            text += line + '\n';
        } else if (const std::string_view directive = trim(trim(line).substr(1)); directive.starts_with("include")) {
            text.append("#").append(directive).append("\n");
        } else {
            read_directive(directive);
        }
    }
    code_.emplace(std::move(text), "");
    for (const compile::Token& token : code_->tokens()) {
        if (compile::is_word(token.text) && !words_.contains(token.text)) {
            words_.emplace(token.text);
        }
    }
}

void SourceText::read_directive(std::string_view directive) {
    std::string text(directive);
    std::ranges::replace(text, '#', ' ');
    const compile::TranslationUnit unit(text, "");
    for (size_t i = 1; i < unit.tokens().size(); ++i) {
        words_.emplace(unit[i]);
        if (compile::is_one_of(unit[0], {"if", "ifdef", "ifndef", "elif"})) {
            tested_.emplace(unit[i]);
        }
    }
    if (unit[0] == "define" && !unit[1].empty()) {
        const std::string_view body(unit[1].end(), std::string_view(unit.text()).end());
        if (!body.starts_with('(')) {
            macros_.emplace(unit[1], trim(body));
        }
    }
}

std::vector<MacroUse> SourceText::uses(std::string_view macro) const {
    std::vector<MacroUse> all;
    for (size_t i = 0; words_.contains(macro) && i < code_->tokens().size(); ++i) {
        if (auto use = code()[i] == macro ? macro_use_at(code(), i) : std::nullopt) {
            all.push_back(std::move(*use));
        }
    }
    return all;
}

std::optional<MacroUse> macro_use_at(const compile::TranslationUnit& unit, size_t index) {
    const size_t close = unit[index + 1] == "(" ? unit.partner(index + 1) : compile::TranslationUnit::none;
    if (close == compile::TranslationUnit::none) {
        return std::nullopt;
    }
    MacroUse use{.end = close + 1, .arguments = {""}};
    for (size_t i = index + 2, inner_end = 0; i < close; ++i) {
        inner_end = unit[i] == "(" ? std::max(inner_end, unit.partner(i)) : inner_end;
        if (std::string& argument = use.arguments.back(); unit[i] == "," && i > inner_end) {
            use.arguments.emplace_back();
        } else {
            argument.append(argument.empty() || unit[i - 1].end() == unit[i].begin() ? "" : " ").append(unit[i]);
        }
    }
    return use;
}

bool any_has_word(const SourceTexts& files, std::string_view word) {
    return std::ranges::any_of(files, [&](const SourceText* file) { return file->words().contains(word); });
}

} // namespace davsim::project

// Splits the symbol into its scopes and its name, and looks for a file that has them all as words. There, the name must
// be followed by what follows a definition: a body after a function's parameters, or a variable's initialiser.
#include "compiler/project/definitions.h"

#include <algorithm>

namespace davsim::project {

DefinedName::DefinedName(std::string_view symbol) {
    const size_t label = symbol.find(" for ");
    is_class_ = label != std::string_view::npos;
    is_function_ = !is_class_ && symbol.find('(') != std::string_view::npos;
    const compile::TranslationUnit unit(std::string(symbol.substr(is_class_ ? label + 5 : 0)), "");
    for (size_t i = 0; i < unit.tokens().size() && unit[i] != "(" && unit[i - 1] != "operator";
         i = compile::skip_brackets(unit, i) + 1) {
        if (compile::is_word(unit[i])) {
            // A template's symbol starts with the type that it returns.
            parts_.resize(unit[i - 1] == "::" || unit[i - 1] == "~" ? parts_.size() : 0);
            parts_.emplace_back(unit[i]);
        }
    }
}

bool DefinedName::may_be_in(std::string_view text) const {
    return !parts_.empty() && text.find(parts_.back()) != std::string_view::npos;
}

bool DefinedName::is_named_in(const SourceText& file) const {
    const auto is_there = [&](const std::string& part) { return file.words().contains(part); };
    return !parts_.empty() && std::ranges::all_of(parts_, is_there);
}

bool DefinedName::is_defined_in(const SourceText& file) const {
    if (!is_named_in(file)) {
        return false;
    }
    const compile::TranslationUnit& code = file.code();
    for (size_t i = 0; i < code.tokens().size(); ++i) {
        size_t name = i;
        if (code[i] != parts_.back() || code[i - 1] == "." || code[i - 1] == "->") {
            continue;
        }
        if (is_class_) {
            name += code[i + 2] == "~" ? 3 : 2;
        }
        if (!is_class_ && !is_function_) {
            if (compile::is_one_of(code[i + 1], {"=", "{", "(", "[", ";"}) && code[i - 1] != "return" &&
                (compile::is_word(code[i - 1]) || compile::is_one_of(code[i - 1], {">", "*", "::"}))) {
                return true;
            }
            continue;
        }
        size_t open = code[name + 1] == "<" ? compile::skip_brackets(code, name + 1) + 1 : name + 1;
        if (code[name] == "operator") {
            for (open = name + 2; open < code.tokens().size() && code[open] != "(";) {
                ++open;
            }
        }
        const size_t close = code[open] == "(" ? code.partner(open) : compile::TranslationUnit::none;
        if (close != compile::TranslationUnit::none && (!is_class_ || code[i + 1] == "::") &&
            (compile::is_one_of(code[close + 1], {"{", "const", "noexcept"}) ||
             (code[close + 1] == ":" && code[name - 1] == "::") || code[close + 2] == "default")) {
            return true;
        }
    }
    return false;
}

} // namespace davsim::project

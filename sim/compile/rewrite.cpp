#include "compile/rewrite.h"

#include <algorithm>
#include <map>

#include <dlfcn.h>
#include <fmt/core.h>

#include "base/error.h"
#include "compile/diagnostics.h"

namespace davsim::compile {
namespace {

// What davsim/language.h turns the keywords into.
constexpr std::string_view global_marker = "__davsim_global";
constexpr std::string_view aicore_marker = "__davsim_aicore";
constexpr std::string_view space_marker = "__davsim_space";
constexpr std::string_view kind_marker = "__davsim_kind";
constexpr std::string_view core_type_marker = "__davsim_core_type";
constexpr std::string_view condition_marker = "__davsim_condition";

/// A kernel and its stub each stay one function with their own name and signature, called or not.
constexpr std::string_view kernel_attributes = "__attribute__((used, retain, noinline, noipa))";

bool is_one_of(std::string_view token, std::initializer_list<std::string_view> choices) {
    return std::ranges::find(choices, token) != choices.end();
}

/// Half-open, in tokens.
struct Span {
    size_t begin = 0;
    size_t end = 0;
};

size_t declaration_begin(const Unit& unit, size_t index) {
    while (!is_one_of(unit[index - 1], {";", "{", "}", ":", ""})) {
        --index;
    }
    return index;
}

/// The `{` or `;` that ends the declaration around `index`.
size_t declaration_end(const Unit& unit, size_t index) {
    while (!is_one_of(unit[index], {"{", ";", ""})) {
        index = unit[index] == "(" ? unit.partner(index) : index;
        index += index != Unit::none ? 1 : 0;
    }
    return index;
}

class Rewriter {
public:
    Rewriter(const Unit& unit, std::optional<CoreKind> core) : unit_(unit), core_(core) {}

    std::string run() {
        for (size_t i = 0; i < unit_.tokens().size(); ++i) {
            const std::string_view token = unit_[i];
            if (token == space_marker || (i >= dropped_.begin && i < dropped_.end)) {
                edit(i) = "";
            } else if (token == global_marker) {
                rewrite_kernel(i);
            } else if (token == "<<<" && unit_[i - 1] != "operator") {
                rewrite_launch(i);
            } else if (token == "\"C\"" && unit_[i - 1] == "extern" && unit_[i + 1] == "{") {
                c_linkage_end_ = std::max(c_linkage_end_, partner(i + 1));
            } else if (token == kind_marker) {
                erase({i, partner(i + 1) + 1});
            } else if (token == aicore_marker) {
                edit(i) = "";
                drop_if_overloaded_by_space(i);
            } else if (token == "{") {
                scopes_.push_back(i);
            } else if (token == "}" && scopes_.size() > 1) {
                scopes_.pop_back();
            } else if (token == core_type_marker) {
                edit(i) = core_ == CoreKind::Cube ? "::AscendC::AIC" : "::AscendC::AIV";
            } else if (token == condition_marker) {
                // So that a template need not compile the other core's branch.
                edit(i) = unit_[i - 1] == "if" ? "constexpr" : "";
            } else if (core_ && token == "main" && is_one_of(unit_[i - 1], {"int", "int32_t", "auto"})) {
                // Under another name nothing keeps the host's code in a module.
                edit(i) = unit_[i + 1] == "(" ? "davsim_host_main" : "main";
            }
        }
        for (const Include& include : unit_.includes()) {
            edits_[include.directive.data()] = {include.directive.size(), ""};
        }
        std::string result;
        const char* copied = unit_.text().data();
        for (const auto& [start, change] : edits_) {
            result.append(copied, start).append(change.text);
            result.append(std::count(start, start + change.length, '\n'), '\n');
            copied = start + change.length;
        }
        return result.append(copied, unit_.text().data() + unit_.text().size());
    }

private:
    struct Edit {
        size_t length = 0;
        std::string text;
    };

    /// What will stand in a token's place.
    std::string& edit(size_t index) {
        const std::string_view token = unit_[index];
        return edits_.try_emplace(token.data(), Edit{token.size(), std::string(token)}).first->second.text;
    }

    void erase(Span span) {
        for (size_t i = span.begin; i < span.end; ++i) {
            edit(i).clear();
        }
    }

    /// On one line.
    std::string spelling(Span span) const {
        std::string text;
        for (size_t i = span.begin; i < span.end; ++i) {
            text += unit_[i] == space_marker ? "" : unit_[i];
            text += unit_[i].end() == unit_[i + 1].begin() ? "" : " ";
        }
        return text;
    }

    [[noreturn]] void refuse(size_t index, std::string_view message) const {
        throw InputError(error_at(unit_.location(index), message));
    }

    size_t partner(size_t index) const {
        const size_t found = unit_.partner(index);
        if (found == Unit::none) {
            refuse(index, fmt::format("this '{}' has no partner", unit_[index]));
        }
        return found;
    }

    /// The first token of the name, with its scopes and template arguments, or other expression that ends at `last`.
    size_t callee_begin(size_t last) const {
        for (size_t i = last;; --i) {
            while (is_one_of(unit_[i], {">", "]"})) {
                i = partner(i) - 1;
            }
            if (unit_[i] == ")") {
                return partner(i);
            }
            if (!is_word(unit_[i])) {
                refuse(last + 1, "expected a kernel's name before '<<<'");
            }
            i -= unit_[i - 1] == "template" ? 1 : 0;
            if (!is_one_of(unit_[i - 1], {"::", ".", "->"})) {
                return i;
            }
            const std::string_view scope = unit_[--i - 1];
            if (!(is_word(scope) || is_one_of(scope, {">", "]"})) || is_one_of(scope, {"else", "do", "return"})) {
                return i;
            }
        }
    }

    /// `k<<<configuration>>>(arguments)` becomes `(configure(configuration), k(arguments))`.
    void rewrite_launch(size_t open) {
        size_t close = open + 1;
        while (unit_[close] != ">" || unit_[close + 1] != ">" || unit_[close + 2] != ">" || unit_[close + 3] != "(") {
            if (is_one_of(unit_[close], {";", ")", "}", ""})) {
                refuse(open, "a launch is written kernel<<<blocks, nullptr, stream>>>(arguments)");
            }
            close = (is_one_of(unit_[close], {"(", "{"}) ? partner(close) : close) + 1;
        }
        const Span callee{callee_begin(open - 1), open};
        edit(close) = "), " + spelling(callee);
        erase(callee);
        edit(open) = "(::davsim::language::configure(";
        erase({close + 1, close + 3});
        edit(partner(close + 3)) += ")";
    }

    void rewrite_kernel(size_t marker) {
        const size_t begin = declaration_begin(unit_, marker);
        const size_t body = declaration_end(unit_, marker);
        size_t parameters = Unit::none;
        Span kind;
        for (size_t i = begin; i < body && !unit_[i].empty(); ++i) {
            if (unit_[i] != "(") {
                continue;
            }
            if (unit_[i - 1] == kind_marker) {
                kind = {i, partner(i) + 1};
            } else if (i > marker && !is_one_of(unit_[i - 1], {"__attribute__", "noexcept", "decltype"})) {
                parameters = i;
            }
            i = partner(i);
        }
        if (parameters == Unit::none) {
            refuse(marker, "__global__ belongs on a function");
        }
        const std::string_view name = unit_[(unit_[parameters - 1] == ">" ? partner(parameters - 1) : parameters) - 1];
        if (kind.begin != kind.end) {
            kinds_[name] = spelling(kind);
        }
        edit(marker) = kernel_attributes;
        avoid_library_name(begin, name);
        if (unit_[body] != "{") {
            return;
        }
        if (core_) {
            edit(body) += "::davsim::language::declare<::davsim::language::" +
                          (kinds_.contains(name) ? "Qualifier, " + kinds_[name] : "Entry") + ">();";
        } else {
            make_stub(parameters, body);
        }
    }

    /// Overloads that differ only in address space are one function here. If they do the same, the first serves all.
    void drop_if_overloaded_by_space(size_t marker) {
        const size_t body = declaration_end(unit_, marker);
        const bool on_lambda = unit_[marker - 1] == "]" || body == marker + 1 || unit_[marker + 1] == "->";
        if (unit_[body] != "{" || on_lambda) {
            return;
        }
        const Span definition{declaration_begin(unit_, marker), partner(body) + 1};
        std::vector<std::string_view> tokens;
        for (size_t i = definition.begin; i < definition.end; ++i) {
            tokens.push_back(unit_[i]);
        }
        const bool has_space = std::erase(tokens, space_marker) > 0;
        const auto [first, is_new] = definitions_.try_emplace({scopes_.back(), tokens}, has_space);
        if (!is_new && (has_space || first->second)) {
            erase({definition.begin, marker});
            dropped_ = {marker, definition.end};
        }
    }

    /// With C linkage, a kernel called `exp` or `div` would clash with the C library's function, or replace it.
    void avoid_library_name(size_t begin, std::string_view name) {
        if (::dlsym(RTLD_DEFAULT, std::string(name).c_str()) == nullptr) {
            return;
        }
        if (unit_[begin] == "extern" && unit_[begin + 1] == "\"C\"") {
            edit(begin + 1) = "\"C++\"";
        } else if (begin < c_linkage_end_ && unit_[begin] != "static") {
            edit(begin).insert(0, "extern \"C++\" ");
        }
    }

    /// A parameter's name as an argument. One with no name gets one.
    std::string argument_for(Span parameter, size_t position) {
        size_t name = Unit::none;
        size_t last = parameter.begin;
        bool typed = false;
        bool pack = false;
        for (size_t i = parameter.begin; i < parameter.end && unit_[i] != "="; ++i) {
            const std::string_view token = unit_[i];
            if (token == "__attribute__" || token == "[") {
                i = partner(token == "[" ? i : i + 1);
                continue;
            }
            if (token == "<" || (token == "(" && unit_[i - 1] == "decltype")) {
                i = partner(i);
            } else if (is_one_of(token, {"int", "long", "short", "char", "signed", "unsigned", "double", "__int128"})) {
                typed = true;
            } else if (is_word(token) && !is_one_of(token, {"const", "volatile", "struct", "class", "enum", "typename",
                                                            "template", "__restrict", "__restrict__", space_marker})) {
                name = typed && unit_[i - 1] != "::" ? i : Unit::none;
                typed = true;
            }
            pack = pack || token == "...";
            last = i;
        }
        std::string argument(name != Unit::none ? unit_[name] : "");
        if (argument.empty()) {
            argument = fmt::format("davsim_unnamed_{}", position);
            edit(last) += " " + argument;
        }
        return pack ? argument + "..." : argument;
    }

    void make_stub(size_t parameters, size_t body) {
        const size_t close = partner(parameters);
        const bool none = close == parameters + 1 || (close == parameters + 2 && unit_[parameters + 1] == "void");
        std::string arguments;
        for (size_t begin = parameters + 1, i = begin; !none && i <= close; ++i) {
            if (unit_[i] == "," || i == close) {
                arguments += (arguments.empty() ? "" : ", ") + argument_for({begin, i}, begin - parameters);
                begin = i + 1;
            } else if (is_one_of(unit_[i], {"(", "{", "<"}) && unit_.partner(i) < close) {
                i = partner(i);
            }
        }
        edit(body) += "::davsim::language::launch(" + arguments + ");";
        dropped_ = {body + 1, partner(body)};
    }

    const Unit& unit_;
    std::optional<CoreKind> core_;
    std::map<const char*, Edit> edits_;
    /// A kernel's definition need not repeat the kind that its declaration gave.
    std::map<std::string_view, std::string> kinds_;
    Span dropped_;                  ///< The latest body or definition that goes
    std::vector<size_t> scopes_{0}; ///< The braces that are open
    /// Device functions by scope and tokens, and whether each names an address space.
    std::map<std::pair<size_t, std::vector<std::string_view>>, bool> definitions_;
    size_t c_linkage_end_ = 0; ///< The end of the latest `extern "C"` block
};

} // namespace

bool has_device_code(const Unit& unit) {
    const std::vector<Token>& tokens = unit.tokens();
    for (size_t i = 0; i < tokens.size(); ++i) {
        const bool marked =
            unit[i] == global_marker || (unit[i] == aicore_marker && unit.files()[tokens[i].file].is_users);
        if (marked && unit[declaration_end(unit, i)] == "{") {
            return true;
        }
    }
    return false;
}

bool asks_core_kind(const Unit& unit) {
    return std::ranges::find(unit.tokens(), core_type_marker, &Token::text) != unit.tokens().end();
}

std::string rewrite(const Unit& unit, std::optional<CoreKind> core) { return Rewriter(unit, core).run(); }

} // namespace davsim::compile

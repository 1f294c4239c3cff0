#include "compiler/compile/rewrite.h"

#include <algorithm>
#include <map>
#include <utility>

#include <fmt/core.h>

#include "compiler/compile/bindings.h"
#include "compiler/compile/entry.h"
#include "compiler/compile/name_clashes.h"
#include "compiler/compile/simt/shared_memory.h"
#include "compiler/compile/syntax.h"

namespace davsim::compile {
namespace {

/// A kernel and its stub each stay one function with their own name and signature, called or not.
constexpr std::string_view kernel_attributes = "__attribute__((used, retain, noinline, noipa))";

class Rewriter {
public:
    Rewriter(const TranslationUnit& unit, std::optional<CoreKind> core, const Project& project)
        : unit_(unit), core_(core), project_(project) {}

    std::string run() {
        const std::vector<TokenRange> bindings = binding_code(unit_);
        auto binding = bindings.begin();
        for (size_t i = 0; i < unit_.tokens().size(); ++i) {
            const std::string_view token = unit_[i];
            if (binding != bindings.end() && binding->begin == i) {
                dropped_ = *binding++;
            }
            if (token == space_marker || token == host_marker || token == workspace_marker ||
                (i >= dropped_.begin && i < dropped_.end)) {
                edit(i) = "";
                if (unit_[i] == "for" || unit_[i] == "while" || unit_[i] == "do") {
                    erase_pragmas_before(i);
                } else if (token == space_marker && unit_[i + 1] == space_marker && i >= dropped_.end) {
                    place_in_shared_memory(i);
                }
            } else if (token == entry_marker) {
                dropped_ = entry_span(unit_, i);
                edit(i) = entry_code(unit_, i, !core_, project_.workspace_from_end);
            } else if (token == bound_marker) {
                declare_bound(i);
            } else if (token == launcher_marker) {
                declare_launcher(i);
            } else if (token.starts_with(launcher_prefix) &&
                       absent_kernels_.contains(token.substr(launcher_prefix.size()))) {
                refuse(unit_, i,
                       fmt::format("no source defines the kernel {}, or it is a template: give davsim its file too",
                                   token.substr(launcher_prefix.size())));
            } else if (token == global_marker) {
                enter_device_function(i);
                rewrite_kernel(i);
            } else if (token == "<<<" && unit_[i - 1] != "operator") {
                rewrite_launch(i);
            } else if (token == "\"C\"" && unit_[i - 1] == "extern" && unit_[i + 1] == "{") {
                c_linkage_end_ = std::max(c_linkage_end_, partner(i + 1));
            } else if (token == kind_marker) {
                erase({i, partner(i + 1) + 1});
            } else if (token == aicore_marker) {
                edit(i) = "";
                if (enter_device_function(i)) {
                    drop_if_overloaded_by_space(i);
                    hide_body_from_host(i);
                }
            } else if (token == "{") {
                scopes_.push_back(i);
            } else if (token == "}" && scopes_.size() > 1) {
                scopes_.pop_back();
            } else if (token == core_type_marker) {
                edit(i) = core_ == CoreKind::Cube ? "::AscendC::AIC" : "::AscendC::AIV";
            } else if (token == condition_marker) {
                // So that a template need not compile the other core's branch.
                edit(i) = unit_[i - 1] == "if" ? "constexpr" : "";
            } else if ((core_ || project_.has_entry) && token == "main" &&
                       is_one_of(unit_[i - 1], {"int", "int32_t", "auto"})) {
                // Under another name nothing keeps the host's code in a module.
                edit(i) = unit_[i + 1] == "(" ? "davsim_host_main" : "main";
            }
        }
        for (const size_t name : names_that_give_way(unit_)) {
            edit(name) += "OfLibrary";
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

    void erase(TokenRange span) {
        for (size_t i = span.begin; i < span.end; ++i) {
            edit(i).clear();
        }
    }

    /// Pragmas are not tokens, and one that has lost its loop is an error.
    void erase_pragmas_before(size_t index) {
        const std::string_view gap(unit_[index - 1].end(), unit_[index].begin());
        for (size_t at = gap.find("#pragma"); at != std::string_view::npos; at = gap.find("#pragma", at + 1)) {
            edits_[gap.data() + at] = {gap.find('\n', at) - at, ""};
        }
    }

    /// On one line.
    std::string spelling(TokenRange span) const {
        std::string text;
        for (size_t i = span.begin; i < span.end; ++i) {
            text += unit_[i] == space_marker ? "" : unit_[i];
            text += unit_[i].end() == unit_[i + 1].begin() ? "" : " ";
        }
        return text;
    }

    size_t partner(size_t index) const { return partner_of(unit_, index); }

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
                refuse(unit_, last + 1, "expected a kernel's name before '<<<'");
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
        if (open < device_function_end_) {
            refuse(unit_, open, "a kernel cannot launch another on this chip: only the host launches kernels");
        }
        size_t close = open + 1;
        while (unit_[close] != ">" || unit_[close + 1] != ">" || unit_[close + 2] != ">" || unit_[close + 3] != "(") {
            if (is_one_of(unit_[close], {";", ")", "}", ""})) {
                refuse(unit_, open, "a launch is written kernel<<<blocks, nullptr, stream>>>(arguments)");
            }
            close = (is_one_of(unit_[close], {"(", "{"}) ? partner(close) : close) + 1;
        }
        const TokenRange callee{callee_begin(open - 1), open};
        edit(close) = "), " + spelling(callee);
        erase(callee);
        edit(open) = "(::davsim::language::configure(";
        erase({close + 1, close + 3});
        edit(partner(close + 3)) += ")";
    }

    /// False if an earlier qualifier of the same function has done so.
    bool enter_device_function(size_t marker) {
        const size_t body = declaration_end(unit_, marker);
        if (unit_[body] == "{" && body > device_function_end_) {
            device_function_end_ = partner(body);
            if (core_ || unit_[marker] != global_marker) {
                refer_to_shared_memory(marker, body);
            }
        }
        return std::exchange(last_device_body_, body) != body;
    }

    /// On a chip with SIMT, `__ubuf__` is two markers.
    void place_in_shared_memory(size_t marker) {
        SharedDeclaration declaration = shared_declaration(unit_, marker, marker < device_function_end_);
        for (auto& [index, text] : declaration.edits) {
            edit(index) = std::move(text);
        }
        shared_references_.merge(declaration.references);
    }

    /// The first mention of each name decides: a parameter or a variable of the function's own hides the shared one.
    void refer_to_shared_memory(size_t marker, size_t body) {
        for (const auto& [name, reference] : shared_references_) {
            size_t first = marker;
            while (first < device_function_end_ && unit_[first] != name) {
                ++first;
            }
            const bool is_declared =
                is_word(unit_[first - 1]) && !is_one_of(unit_[first - 1], {"return", "else", "do"});
            if (first > body && first < device_function_end_ && !is_declared) {
                edit(body) += reference;
            }
        }
    }

    void declare_bound(size_t marker) {
        const TokenRange threads{marker + 1, partner(marker + 1) + 1};
        if (const size_t body = declaration_end(unit_, marker); core_ && unit_[body] == "{") {
            edit(body) += "::davsim::simt::declare_bound" + spelling(threads) + ";";
        }
        erase({marker, threads.end});
    }

    void declare_launcher(size_t marker) {
        edit(marker) = project_.launchers.declaration(unit_[marker + 1]);
        edit(marker + 1) = "";
        if (edit(marker).empty()) {
            absent_kernels_.insert(unit_[marker + 1]);
        }
    }

    void rewrite_kernel(size_t marker) {
        const KernelDeclaration kernel = parse_kernel(unit_, marker);
        if (kernel.kind.begin != kernel.kind.end) {
            kinds_[kernel.name] = spelling(kernel.kind);
        }
        edit(marker) = kernel_attributes;
        avoid_library_name(kernel.begin, kernel.name);
        if (unit_[kernel.body] != "{") {
            return;
        }
        if (core_) {
            edit(kernel.body) += "::davsim::language::declare<::davsim::language::" +
                                 (kinds_.contains(kernel.name) ? "Qualifier, " + kinds_[kernel.name] : "Entry") +
                                 ">();";
            set_up_workspace(kernel);
        } else {
            make_stub(kernel);
        }
    }

    /// The vendor's build wraps a kernel in code that keeps the start of its workspace for the system.
    void set_up_workspace(const KernelDeclaration& kernel) {
        if (const Workspace workspace = workspace_of(unit_, kernel, project_.workspace_from_end); workspace.position) {
            edit(kernel.body) += (workspace.is_split ? "::davsim::language::split_workspace("
                                                     : "::davsim::ascendc::set_system_workspace((uint8_t*)") +
                                 argument_for(kernel.parameters[*workspace.position]) + ");";
        }
    }

    /// Overloads that differ only in address space are one function here. If they do the same, the first serves all.
    void drop_if_overloaded_by_space(size_t marker) {
        const size_t body = declaration_end(unit_, marker);
        const bool on_lambda = unit_[marker - 1] == "]" || body == marker + 1 || unit_[marker + 1] == "->";
        if (unit_[body] != "{" || on_lambda) {
            return;
        }
        const TokenRange definition{declaration_begin(unit_, marker), partner(body) + 1};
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

    /// Device code need not compile without the cores' macros, and the host cannot call it. It can still need a
    /// constant or a deduced type from it.
    void hide_body_from_host(size_t marker) {
        if (!project_.without_device_macros.contains(&unit_) || marker < dropped_.end) {
            return;
        }
        const size_t body = declaration_end(unit_, marker);
        const bool on_lambda = unit_[marker - 1] == "]" || body == marker + 1 || unit_[marker + 1] == "->";
        if (on_lambda || unit_[body] != "{" || !is_one_of(unit_[body - 1], {")", "const"})) {
            return;
        }
        for (size_t i = declaration_begin(unit_, marker); i < body; ++i) {
            if (is_one_of(unit_[i], {host_marker, global_marker, "constexpr", "auto"})) {
                return;
            }
        }
        dropped_ = {body + 1, partner(body)};
        edit(body) += "__builtin_trap();";
    }

    /// With C linkage, a kernel called `exp` or `div` would clash with the C library's function, or replace it.
    void avoid_library_name(size_t begin, std::string_view name) {
        if (!is_library_name(name)) {
            return;
        }
        if (unit_[begin] == "extern" && unit_[begin + 1] == "\"C\"") {
            edit(begin + 1) = "\"C++\"";
        } else if (begin < c_linkage_end_ && unit_[begin] != "static") {
            edit(begin).insert(0, "extern \"C++\" ");
        }
    }

    /// A parameter's name as an argument. One with no name gets one.
    std::string argument_for(const Parameter& parameter) {
        std::string argument(unit_[parameter.name]);
        if (argument.empty()) {
            argument = fmt::format("davsim_unnamed_{}", parameter.begin);
            edit(parameter.last) += " " + argument;
        }
        return parameter.is_pack ? argument + "..." : argument;
    }

    void make_stub(const KernelDeclaration& kernel) {
        std::string arguments;
        for (const Parameter& parameter : kernel.parameters) {
            const std::string argument = argument_for(parameter);
            arguments += (arguments.empty() ? "" : ", ") + argument;
            if (!parameter.is_pack && !unit_[parameter.name].empty()) {
                edit(kernel.body) += fmt::format("::davsim::language::name_argument(\"{0}\", {0});", argument);
            }
        }
        edit(kernel.body) += "::davsim::language::launch(" + arguments + ");";
        dropped_ = {kernel.body + 1, partner(kernel.body)};
        edit(dropped_.end) += project_.launchers.definitions(kernel);
    }

    const TranslationUnit& unit_;
    std::optional<CoreKind> core_;
    const Project& project_;
    std::set<std::string_view> absent_kernels_; ///< Their launch headers are included, but no source defines them
    std::map<const char*, Edit> edits_;
    /// A kernel's definition need not repeat the kind that its declaration gave.
    std::map<std::string_view, std::string> kinds_;
    TokenRange dropped_;            ///< The latest body or definition that goes
    std::vector<size_t> scopes_{0}; ///< The braces that are open
    /// Device functions by scope and tokens, and whether each names an address space.
    std::map<std::pair<size_t, std::vector<std::string_view>>, bool> definitions_;
    size_t device_function_end_ = 0; ///< Of the outermost that has begun
    size_t last_device_body_ = 0;
    std::map<std::string_view, std::string> shared_references_;
    size_t c_linkage_end_ = 0; ///< The end of the latest `extern "C"` block
};

} // namespace

bool has_device_code(const TranslationUnit& unit) {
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

bool asks_core_kind(const TranslationUnit& unit) {
    return std::ranges::find(unit.tokens(), core_type_marker, &Token::text) != unit.tokens().end();
}

std::string rewrite(const TranslationUnit& unit, std::optional<CoreKind> core, const Project& project) {
    return Rewriter(unit, core, project).run();
}

} // namespace davsim::compile

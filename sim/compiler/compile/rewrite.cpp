// The preprocessor has turned Ascend C's keywords into markers (syntax.h). One pass over the tokens notes an edit for
// each marker, each `<<<` and each token that goes, and the edits are then spliced into the text. An edit keeps the
// line breaks that it replaces, so errors and debug information give the user's lines.
//
// The host's build loses the bodies of device functions, and a kernel's body becomes a launch. A core's build keeps the
// host's functions, since they instantiate kernel templates, and marks them so that the pass refuses calls to them.
#include "compiler/compile/rewrite.h"

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <utility>

#include <fmt/core.h>

#include "common/base/text.h"
#include "common/config/architecture.h"
#include "compiler/compile/bindings.h"
#include "compiler/compile/chip_extensions.h"
#include "compiler/compile/entry.h"
#include "compiler/compile/functions.h"
#include "compiler/compile/simt/shared_memory.h"
#include "compiler/compile/syntax.h"

namespace davsim::compile {
namespace {

/// A kernel and its stub each stay one function, called or not.
constexpr std::string_view kernel_attributes = "__attribute__((used, noinline))";
/// This makes a function another overload than the host's of the same signature, and the one that a call prefers.
constexpr std::string_view device_overload = "__attribute__((enable_if(true, \"\")))";
constexpr std::string_view vector_function_marker = "__davsim_vector_function";

class Rewriter {
public:
    Rewriter(const TranslationUnit& unit, std::optional<CoreKind> core, const BuildFacts& build, size_t source_index)
        : unit_(unit), core_(core), build_(build), source_index_(source_index), functions_(functions_in(unit)) {
        for (const Function& function : functions_) {
            if (function.for_host && !function.for_device && !file_at(function.begin).is_davsims) {
                host_functions_.emplace(function.scope, function.name);
                note_calls_if_constexpr(function);
            }
        }
    }

    std::string run() {
        const std::vector<TokenRange> bindings = binding_code(unit_);
        auto binding = bindings.begin();
        auto function = functions_.begin();
        for (size_t i = 0; i < unit_.tokens().size(); ++i) {
            const std::string_view token = unit_[i];
            if (binding != bindings.end() && binding->begin == i) {
                dropped_ = *binding++;
            }
            if (function != functions_.end() && function->begin == i) {
                enter(*function++, i >= dropped_.end);
            }
            if (i >= dropped_.begin && i < dropped_.end) {
                edit(i) = "";
                if (is_one_of(token, {"for", "while", "do"})) {
                    erase_pragmas_before(i);
                }
            } else if (token.starts_with("__davsim_")) {
                replace_marker(i);
            } else if (token.starts_with(launcher_prefix) &&
                       absent_kernels_.contains(token.substr(launcher_prefix.size()))) {
                refuse(unit_, i,
                       fmt::format("no source defines the kernel {}, or it is a template: give davsim its file too",
                                   token.substr(launcher_prefix.size())));
            } else if (token == "<<<" && unit_[i - 1] != "operator") {
                rewrite_launch(i);
            } else if (token == "\"C\"" && unit_[i - 1] == "extern" && unit_[i + 1] == "{") {
                c_linkage_end_ = std::max(c_linkage_end_, partner(i + 1));
            } else {
                apply_chip_extension(i);
            }
        }
        rename_what_gives_way();
        erase_includes();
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

    const SourceFile& file_at(size_t index) const { return unit_.files()[unit_.tokens()[index].file]; }

    /// The vendor's compiler lets device code reach an unmarked function through an unmarked constexpr one.
    void note_calls_if_constexpr(const Function& function) {
        if (!function.is_constexpr || !file_at(function.begin).is_users) {
            return;
        }
        for (size_t i = function.body; i < function.last; ++i) {
            if (unit_[i + 1] == "(") {
                called_by_constexpr_.insert(unit_[i]);
            }
        }
    }

    void replace_marker(size_t i) {
        const std::string_view marker = unit_[i];
        if (marker == entry_marker) {
            dropped_ = entry_span(unit_, i);
            edit(i) = entry_code(unit_, i, !core_, build_.workspace_from_end);
        } else if (marker == launcher_marker) {
            declare_launcher(i);
        } else if (marker == global_marker) {
            rewrite_kernel(i);
        } else if (marker == core_type_marker) {
            edit(i) = config::has(build_.architecture, Feature::OneBuild) ? "::AscendC::MIX"
                      : core_ == CoreKind::Cube                           ? "::AscendC::AIC"
                                                                          : "::AscendC::AIV";
        } else if (marker == condition_marker) {
            // So that a template need not compile the other core's branch.
            edit(i) = unit_[i - 1] == "if" ? "constexpr" : "";
        } else if (marker == vector_function_marker) {
            edit(i) = "";
            if (const size_t body = declaration_end(unit_, i); core_ && unit_[body] == "{") {
                edit(body) += "const ::davsim::ascendc::FunctionScope davsim_scope; if (!davsim_scope) return;";
            }
        } else if (marker == aicore_marker && core_ && i < overloads_host_until_) {
            edit(i) = device_overload;
        } else if (marker == aicore_marker && i > device_function_end_ && i < host_function_end_) {
            edit(i) = "";
            enter_device_lambda(i);
        } else if (marker != binding_marker) {
            edit(i) = "";
            if (marker == space_marker && unit_[i + 1] == space_marker) {
                place_in_shared_memory(i);
            } else if (is_space_marker(marker)) {
                apply_chip_extension(i);
            } else if (marker == gives_way_marker) {
                giving_way_.insert(unit_[i + 1]);
            }
        }
    }

    /// Decides, at a function's first token, what this build keeps of it and adds to it.
    void enter(const Function& function, bool is_kept) {
        const bool has_body = unit_[function.body] == "{";
        if (!is_kept || file_at(function.begin).is_davsims) {
            return;
        }
        if (unit_[function.begin + 3] == "language" && unit_[function.begin + 5] == "declare") {
            // KERNEL_TASK_TYPE_DEFAULT and its like may stand outside any function, for the kernels after them.
            dropped_ = {function.begin, function.last + 1};
            kinds_of_file_ += spelling(dropped_);
            return;
        }
        if (!function.for_device && !function.is_kernel) {
            host_function_end_ = function.last;
            const std::span tokens = std::span(unit_.tokens()).subspan(function.body, function.last - function.body);
            if (build_.drops_launchers && !function.is_deduced && std::ranges::count(tokens, "<<<", &Token::text) > 0) {
                dropped_ = {function.body + 1, function.last};
            }
            // The vendor's compiler lets device code use an unmarked constructor whose body is empty.
            const bool only_initialises = function.name == function.scope && function.last == function.body + 1;
            if (has_body && core_ && !function.is_constexpr && !called_by_constexpr_.contains(function.name) &&
                !only_initialises && file_at(function.body).is_users) {
                edit(function.body) += "::davsim::language::declare_host_function();";
            } else if (build_.has_entry && function.name == "main" && function.scope.empty()) {
                edit(function.parameters - 1) = "davsim_unused_main";
            }
            return;
        }
        device_function_end_ = function.last;
        const bool overloads_host = !function.for_host && !function.is_kernel && function.name != "operator" &&
                                    host_functions_.contains({function.scope, function.name});
        overloads_host_until_ = overloads_host ? function.parameters : 0;
        if (is_overloaded_by_space(function) || (!core_ && overloads_host && has_twin(function))) {
            dropped_ = {function.begin, function.last + 1};
        } else if (!core_ && has_body && !function.is_kernel && !function.for_host && !function.is_constexpr &&
                   !function.is_deduced) {
            // Device code need not compile without the cores' macros, or with the host's compiler.
            dropped_ = {function.body + 1, function.last};
            edit(function.body) += "::davsim::language::called_on_host();";
        } else if (has_body && (core_ || !function.is_kernel)) {
            refer_to_shared_memory(function.begin, function.body);
        }
    }

    /// An `__aicore__` lambda in a host function. Its line and its number on that line name it in both builds.
    void enter_device_lambda(size_t marker) {
        size_t captures = marker - 1;
        while (is_one_of(unit_[captures], {")", "mutable", "constexpr", host_marker})) {
            captures = (unit_[captures] == ")" ? partner(captures) : captures) - 1;
        }
        const size_t body = declaration_end(unit_, marker);
        if (unit_[body] != "{") {
            return;
        }
        device_function_end_ = partner(body);
        refer_to_shared_memory(marker, body);
        if (unit_[captures] == "]") {
            const uint32_t line = unit_.tokens()[marker].line;
            edit(partner(captures))
                .insert(0, fmt::format("::davsim::language::placed<{}, {}>(", line, count_by_line_[{"", line}]++));
            edit(device_function_end_) += ")";
        }
    }

    /// Whether the host has a function that may have this one's signature.
    bool has_twin(const Function& function) const {
        const auto parameter_count = [&](const Function& one) {
            size_t count = unit_[one.parameters + 1] == ")" ? 0 : 1;
            for (size_t i = one.parameters + 1; unit_[i] != ")" && !unit_[i].empty(); i = skip_brackets(unit_, i) + 1) {
                count += unit_[i] == "," ? 1 : 0;
            }
            return count;
        };
        return std::ranges::any_of(functions_, [&](const Function& other) {
            return other.name == function.name && other.scope == function.scope && !other.for_device &&
                   parameter_count(other) == parameter_count(function);
        });
    }

    /// Some of the library's names are marked to give way. It renames each that the user also gives to a type or a
    /// constant, unless the user writes it with `AscendC::` too.
    void rename_what_gives_way() {
        std::set<std::string_view> taken;
        std::set<std::string_view> asked_for;
        for (size_t i = 0; i < unit_.tokens().size(); ++i) {
            if (!file_at(i).is_users || !giving_way_.contains(unit_[i])) {
                continue;
            }
            if (is_one_of(unit_[i - 1], {"class", "struct"})
                    ? is_one_of(unit_[i + 1], {"{", ":", "final"})
                    : is_word(unit_[i - 1]) && unit_[i + 1] == "=" && unit_[i + 2] != "=") {
                // A name that a function declares for itself clashes with nothing.
                const auto holds = [&](const Function& function) { return function.body < i && i < function.last; };
                if (std::ranges::none_of(functions_, holds)) {
                    taken.insert(unit_[i]);
                }
            } else if (unit_[i - 1] == "::" && unit_[i - 2] == "AscendC") {
                asked_for.insert(unit_[i]);
            }
        }
        std::erase_if(taken, [&](std::string_view name) { return asked_for.contains(name); });
        for (size_t i = 0; !taken.empty() && i < unit_.tokens().size(); ++i) {
            if (taken.contains(unit_[i]) && file_at(i).is_davsims) {
                edit(i) += "OfLibrary";
            }
        }
    }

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

    /// The preprocessor was asked to leave these lines in, for the list of dependencies.
    void erase_includes() {
        const std::string& text = unit_.text();
        for (const Include& include : unit_.includes()) {
            const size_t begin = text.rfind('\n', include.name.data() - text.data()) + 1;
            edits_[text.data() + begin] = {std::min(text.find('\n', begin), text.size()) - begin, ""};
        }
    }

    /// Pragmas are not tokens, and one that has lost its loop is an error.
    void erase_pragmas_before(size_t index) {
        const std::string_view gap(unit_[index - 1].end(), unit_[index].begin());
        for (size_t at = gap.find("#pragma"); at != std::string_view::npos; at = gap.find("#pragma", at + 1)) {
            edits_[gap.data() + at] = {gap.find('\n', at) - at, ""};
        }
    }

    /// The tokens as text, on one line and without address spaces.
    std::string spelling(TokenRange span) const {
        std::string text;
        for (size_t i = span.begin; i < span.end; ++i) {
            text += is_space_marker(unit_[i]) ? "" : unit_[i];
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

    void apply_chip_extension(size_t token) {
        if (token >= device_function_end_) {
            return;
        }
        for (auto& [index, text] : chip_extension_at(unit_, token)) {
            edit(index) = std::move(text);
        }
    }

    /// On a chip with SIMT, `__ubuf__` is two markers, of which this is the first.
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

    void declare_launcher(size_t marker) {
        edit(marker) = build_.launchers.declaration(unit_[marker + 1]);
        edit(marker + 1) = "";
        if (edit(marker).empty()) {
            absent_kernels_.insert(unit_[marker + 1]);
        }
    }

    void rewrite_kernel(size_t marker) {
        const KernelDeclaration kernel = parse_kernel(unit_, marker);
        edit(marker) = kernel_attributes;
        avoid_library_name(kernel.begin, kernel.name);
        if (unit_[kernel.body] != "{") {
            return;
        }
        const uint32_t line = unit_.tokens()[marker].line;
        const std::string place =
            fmt::format("\"{}.{} {}\"", line, count_by_line_[{kernel.name, line}]++, source_index_);
        if (!core_) {
            make_stub(kernel, place);
            return;
        }
        std::vector<std::string> types;
        types.reserve(kernel.parameters.size());
        for (const Parameter& parameter : kernel.parameters) {
            types.push_back(fmt::format("decltype({}){}", name_for(parameter), parameter.is_pack ? "..." : ""));
        }
        edit(kernel.body) += fmt::format("::davsim::language::declare_kernel({}, ::davsim::language::invoke<{}>);",
                                         place, join(types, ", "));
        edit(kernel.body) += kinds_of_file_;
        set_up_workspace(kernel);
    }

    /// The vendor's build wraps a kernel in code that keeps the start of its workspace for the system.
    void set_up_workspace(const KernelDeclaration& kernel) {
        if (const Workspace workspace = workspace_of(unit_, kernel, build_.workspace_from_end); workspace.position) {
            edit(kernel.body) += (workspace.is_split ? "::davsim::language::split_workspace("
                                                     : "::davsim::ascendc::set_system_workspace((uint8_t*)") +
                                 name_for(kernel.parameters[*workspace.position]) + ");";
        }
    }

    /// Where the spaces are taken away, overloads that differ only in them are one function. If they do the same, the
    /// first serves all.
    bool is_overloaded_by_space(const Function& function) {
        std::vector<std::string_view> tokens{function.scope};
        for (size_t i = function.begin; unit_[function.body] == "{" && i <= function.last; ++i) {
            tokens.push_back(unit_[i]);
        }
        const bool has_space = std::erase_if(tokens, is_space_marker) > 0;
        const auto [first, is_new] = definitions_.try_emplace({function.class_body, std::move(tokens)}, has_space);
        return !is_new && (has_space || first->second);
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

    /// A parameter with no name gets one.
    std::string name_for(const Parameter& parameter) {
        if (parameter.name != TranslationUnit::none) {
            return std::string(unit_[parameter.name]);
        }
        const std::string name = fmt::format("davsim_unnamed_{}", parameter.begin);
        edit(parameter.last) = fmt::format("{} {}", unit_[parameter.last], name);
        return name;
    }

    void make_stub(const KernelDeclaration& kernel, const std::string& place) {
        std::string arguments = place;
        std::string sizes; // For the script of a program that is graded
        for (const Parameter& parameter : kernel.parameters) {
            const std::string name = name_for(parameter);
            arguments += ", " + name + (parameter.is_pack ? "..." : "");
            sizes += "sizeof(" + name + (parameter.is_pack ? ")..., " : "), ");
            if (!parameter.is_pack && !unit_[parameter.name].empty()) {
                edit(kernel.body) += fmt::format("::davsim::language::name_argument(\"{0}\", {0});", name);
            }
        }
        edit(kernel.body) += "struct davsim_local {}; const unsigned long davsim_sizes[] = {" + sizes +
                             "0}; ::davsim::language::launch<davsim_local>(" + arguments + ", davsim_sizes);";
        dropped_ = {kernel.body + 1, partner(kernel.body)};
        edit(dropped_.end) += build_.launchers.definitions(kernel);
    }

    const TranslationUnit& unit_;
    std::optional<CoreKind> core_;
    const BuildFacts& build_;
    size_t source_index_;
    std::vector<Function> functions_;
    std::set<std::pair<std::string_view, std::string_view>> host_functions_; ///< By scope and name
    std::set<std::string_view> called_by_constexpr_;
    std::set<std::string_view> absent_kernels_; ///< Their launch headers are included, but no source defines them
    std::set<std::string_view> giving_way_;
    std::map<const char*, Edit> edits_;
    std::map<std::pair<std::string_view, uint32_t>, int> count_by_line_; ///< Of kernels by name, and of lambdas
    TokenRange dropped_;                                                 ///< The latest body or definition that goes
    /// Device functions by their scope and tokens, and whether each names an address space.
    std::map<std::pair<size_t, std::vector<std::string_view>>, bool> definitions_;
    size_t device_function_end_ = 0; ///< Of the latest that has begun
    size_t host_function_end_ = 0;
    size_t overloads_host_until_ = 0; ///< The `(` of the latest device function, if the host has one of its name
    std::map<std::string_view, std::string> shared_references_;
    std::string kinds_of_file_; ///< The KERNEL_TASK_TYPE statements so far that stand outside any function
    size_t c_linkage_end_ = 0;  ///< The end of the latest `extern "C"` block
};

} // namespace

std::string without_bracket_qualifiers(const TranslationUnit& unit) {
    std::string text;
    const char* copied = unit.text().data();
    for (size_t i = 0; i < unit.tokens().size(); ++i) {
        size_t close = i;
        std::string markers;
        while (unit[close] == (close == i ? "[" : ",") && is_one_of(unit[close + 1], {"host", "aicore"})) {
            markers += fmt::format(" {} ", unit[close + 1] == "host" ? host_marker : aicore_marker);
            close += 2;
        }
        // What follows tells it from an index.
        if (close != i && unit[close] == "]" &&
            (is_word(unit[close + 1]) || is_one_of(unit[close + 1], {"~", "::"}) ||
             (unit[i - 1] == "]" && unit[close + 1] == "("))) {
            text.append(copied, unit[i].begin()).append(markers);
            copied = unit[close].data() + 1;
        }
    }
    return text.empty() ? text : text.append(copied, unit.text().data() + unit.text().size());
}

bool has_device_code(const TranslationUnit& unit) {
    for (size_t i = 0; i < unit.tokens().size(); ++i) {
        if ((unit[i] == global_marker || unit[i] == aicore_marker) && unit[declaration_end(unit, i)] == "{") {
            return true;
        }
    }
    return false;
}

bool asks_core_kind(const TranslationUnit& unit) {
    return std::ranges::find(unit.tokens(), core_type_marker, &Token::text) != unit.tokens().end();
}

SplitSource rewrite(const TranslationUnit& unit, std::optional<CoreKind> core, const BuildFacts& build,
                    size_t source_index) {
    return split_headers(Rewriter(unit, core, build, source_index).run(), unit, core.has_value());
}

} // namespace davsim::compile

// A scan of declarations that knows no types. It descends into namespaces and classes, and skips all other brackets.
// The first `(` of a declaration makes it a function, unless an `=` came before or the bracket declares a pointer.
#include "compiler/compile/functions.h"

#include <algorithm>
#include <span>

namespace davsim::compile {
namespace {

class FunctionScanner {
public:
    explicit FunctionScanner(const TranslationUnit& unit) : unit_(unit) { scan({0, unit.tokens().size()}, "", false); }

    std::vector<Function> functions;

private:
    void scan(TokenRange range, std::string_view scope, bool is_class) {
        const size_t first = functions.size();
        for (size_t begin = range.begin; begin < range.end;) {
            begin = scan_declaration({begin, range.end}, scope) + 1;
        }
        // The vendor's compiler lets a class's device functions call its static ones that name no side.
        const auto members = std::span(functions).subspan(first);
        const bool has_device_members = std::ranges::any_of(members, &Function::for_device);
        for (Function& member : is_class ? members : members.first(0)) {
            member.for_device |= has_device_members && member.is_static;
            member.class_body = member.class_body == 0 ? range.begin : member.class_body;
        }
    }

    /// Gives its last token.
    size_t scan_declaration(TokenRange range, std::string_view scope) {
        Function function{.begin = range.begin, .scope = scope};
        std::optional<std::string_view> inner_scope; // If a brace would open one
        bool is_class = false;
        bool is_value = false;
        bool initialises_members = false;
        for (size_t i = range.begin; i < range.end; i = skip_brackets(unit_, i) + 1) {
            const std::string_view token = unit_[i];
            const bool is_function = function.parameters != 0;
            if (token == ";" || (token == ":" && is_one_of(unit_[i - 1], {"public", "protected", "private"}))) {
                return is_function ? add(function, i) : i;
            }
            if (is_value) {
                continue;
            }
            if (token == "{" && is_function && (!initialises_members || is_one_of(unit_[i - 1], {")", "}", "..."}))) {
                return add(function, i);
            }
            if (token == "{" && !is_function && inner_scope) {
                const size_t close = std::min(skip_brackets(unit_, i), range.end);
                scan({i + 1, close}, inner_scope->empty() ? scope : *inner_scope, is_class);
                return close;
            }
            is_value = token == "=";
            initialises_members |= token == ":" && is_function;
            function.is_kernel |= token == global_marker;
            function.for_device |= token == aicore_marker;
            function.for_host |= token == host_marker;
            function.is_static |= token == "static";
            function.is_constexpr |= token == "constexpr";
            function.is_deduced |= token == "auto" || (token == "decltype" && unit_[i + 2] == "auto");
            if (is_one_of(token, {"namespace", "struct", "class", "union"}) && unit_[i - 1] != "enum") {
                inner_scope = is_word(unit_[i + 1]) ? unit_[i + 1] : "";
                is_class = token != "namespace";
            } else if (token == "extern" && unit_[i + 2] == "{") {
                inner_scope = "";
            } else if (is_one_of(token, {"__attribute__", "alignas", "decltype", "static_assert"})) {
                ++i;
            } else if (token == "operator" && !is_function) {
                for (i += 2; i < range.end && unit_[i] != "("; ++i) {
                }
                function.parameters = i;
                function.name = token;
            } else if (token == "(" && !is_function && declares_pointer(i)) {
                is_value = true;
            } else if (token == "(" && !is_function) {
                name(function, i);
            }
        }
        return range.end;
    }

    /// As in `void (*call)(int)` and `int (C::*member)()`, but not a function that gives one: `void (*find(int))(int)`.
    bool declares_pointer(size_t open) const {
        size_t i = open + 1;
        while (unit_[i + 1] == "::") {
            i += 2;
        }
        const bool is_pointer = is_one_of(unit_[i], {"*", "&"});
        while (is_pointer && !is_one_of(unit_[i], {"(", ")", ""})) {
            ++i;
        }
        return is_pointer && unit_[i] == ")";
    }

    void name(Function& function, size_t parameters) const {
        const auto word_before = [&](size_t next) {
            return (unit_[next - 1] == ">" ? unit_.partner(next - 1) : next) - 1;
        };
        const size_t word = word_before(parameters);
        function.parameters = parameters;
        function.name = unit_[word];
        function.scope = unit_[word - 1] == "::" ? unit_[word_before(word - 1)] : function.scope;
    }

    size_t add(Function function, size_t body) {
        function.body = body;
        function.last = skip_brackets(unit_, body);
        function.for_host |= !function.for_device && !function.is_kernel;
        functions.push_back(function);
        return function.last;
    }

    const TranslationUnit& unit_;
};

} // namespace

std::vector<Function> functions_in(const TranslationUnit& unit) { return FunctionScanner(unit).functions; }

} // namespace davsim::compile

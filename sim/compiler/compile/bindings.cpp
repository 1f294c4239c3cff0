// Goes through the user's declarations in order. One is left out if it names a binding library, or a function that was
// left out before it.
#include "compiler/compile/bindings.h"

#include <algorithm>
#include <set>

namespace davsim::compile {
namespace {

/// The user's next declaration from `begin` on, in any namespace. The range is empty if none is left.
TokenRange next_declaration(const TranslationUnit& unit, size_t begin) {
    const size_t count = unit.tokens().size();
    for (size_t i = begin; i < count; ++i) {
        const bool opens_scope = unit[i] == "{" && (unit[begin] == "namespace" || unit[i - 2] == "extern");
        if (opens_scope || unit[i] == "}" || !unit.files()[unit.tokens()[begin].file].is_users) {
            begin = i + 1;
        } else if (unit[i] == "(" || unit[i] == "{") {
            i = std::min(unit.partner(i), count - 1);
            if (unit[i] == "}" && unit[i + 1] != ";") {
                return {begin, i + 1};
            }
        } else if (unit[i] == ";") {
            return {begin, i + 1};
        }
    }
    return {count, count};
}

bool names_binding_library(const TranslationUnit& unit, size_t index) {
    const std::string_view word = unit[index];
    return word.starts_with("PYBIND11_") || word.starts_with("TORCH_") ||
           (is_one_of(word, {"at", "at_npu", "c10", "c10_npu", "py", "pybind11", "torch", "torch_npu"}) &&
            (unit[index + 1] == "::" || unit[index - 1] == "namespace" || unit[index - 3] == "namespace"));
}

} // namespace

bool is_binding_header(std::string_view path) {
    return is_one_of(path.substr(0, path.find('/')), {"ATen", "c10", "pybind11", "torch", "torch_npu"});
}

std::vector<TokenRange> binding_code(const TranslationUnit& unit) {
    std::vector<TokenRange> spans;
    if (std::ranges::find(unit.tokens(), binding_marker, &Token::text) == unit.tokens().end()) {
        return spans;
    }
    std::set<std::string_view> functions;
    for (TokenRange span = next_declaration(unit, 0); span.begin < span.end; span = next_declaration(unit, span.end)) {
        bool binds = false;
        bool is_for_device = false;
        std::string_view function;
        for (size_t i = span.begin; i < span.end; ++i) {
            binds |= names_binding_library(unit, i) || functions.contains(unit[i]);
            is_for_device |= unit[i] == global_marker || unit[i] == aicore_marker;
            function = function.empty() && unit[i + 1] == "(" ? unit[i] : function;
        }
        if (binds && !is_for_device) {
            spans.push_back(span);
            if (is_word(function) && function != "__attribute__") {
                functions.insert(function);
            }
        }
    }
    return spans;
}

} // namespace davsim::compile

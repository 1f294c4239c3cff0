// The functions that a source declares in its namespaces and classes, and which side each is for.
#pragma once

#include <string_view>
#include <vector>

#include "compiler/compile/syntax.h"

namespace davsim::compile {

struct Function {
    size_t begin = 0;
    size_t parameters = 0; ///< Their `(`
    size_t body = 0;       ///< Its `{`, or the `;` if it has none
    size_t last = 0;
    std::string_view name;
    std::string_view scope; ///< The name of the innermost class or namespace
    size_t class_body = 0;  ///< The first token inside the class that declares it, if one does
    bool is_kernel = false;
    bool for_device = false; ///< Marked `__aicore__`
    bool for_host = false;   ///< Marked `__host__`, or not marked at all
    bool is_static = false;
    /// It is `constexpr`, or its type is deduced, so either side may need its body without calling it.
    bool is_constexpr = false;
    bool is_deduced = false;
};

std::vector<Function> functions_in(const TranslationUnit& unit);

} // namespace davsim::compile

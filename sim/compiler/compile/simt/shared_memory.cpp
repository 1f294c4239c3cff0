#include "compiler/compile/simt/shared_memory.h"

#include <fmt/core.h>

#include "compiler/compile/syntax.h"

namespace davsim::compile {
namespace {

/// The start of the statement, if only specifiers are before the marker.
size_t statement_begin(const TranslationUnit& unit, size_t marker) {
    size_t begin = marker;
    for (;;) {
        if (is_one_of(unit[begin - 1], {"extern", "static", "volatile"})) {
            --begin;
        } else if (const size_t open = unit[begin - 1] == ")" ? unit.partner(begin - 1) : TranslationUnit::none;
                   open != TranslationUnit::none && is_one_of(unit[open - 1], {"__attribute__", "alignas"})) {
            begin = open - 1;
        } else {
            return is_one_of(unit[begin - 1], {";", "{", "}"}) ? begin : TranslationUnit::none;
        }
    }
}

} // namespace

// `__ubuf__ float tile[32];` becomes `typedef float davsim_tile[32]; auto& tile = shared<davsim_tile>(...);`.
SharedDeclaration shared_declaration(const TranslationUnit& unit, size_t marker, bool in_function) {
    const size_t begin = statement_begin(unit, marker);
    std::map<size_t, std::string> edits;
    std::vector<size_t> names;
    std::string alignment = "1";
    bool is_dynamic = false;
    size_t name = TranslationUnit::none;
    size_t i = begin;
    for (; begin != TranslationUnit::none && unit[i] != ";"; ++i) {
        const std::string_view token = unit[i];
        if (is_one_of(token, {"__attribute__", "alignas"})) {
            const size_t close = partner_of(unit, i + 1);
            const size_t value = token == "alignas" ? i + 1 : unit[i + 3] == "aligned" ? i + 4 : TranslationUnit::none;
            if (unit[value] == "(") {
                alignment.assign(unit[value].begin(), unit[partner_of(unit, value)].end());
            }
            for (; i <= close; ++i) {
                edits[i] = "";
            }
            --i;
        } else if (is_one_of(token, {"extern", "static"})) {
            is_dynamic |= token == "extern";
            edits[i] = "";
        } else if (token == "[" || token == "<") {
            i = partner_of(unit, i);
        } else if (token == ",") {
            names.push_back(name);
        } else if (token == "=" || token == "{") {
            refuse(unit, i,
                   "shared memory cannot have an initialiser: let threads write it, then call asc_syncthreads");
        } else if (is_word(token) && token != "auto") {
            name = i;
        } else if (token != "::") {
            return {};
        }
    }
    if (begin == TranslationUnit::none) {
        return {};
    }
    if (!in_function && !is_dynamic) {
        refuse(unit, marker,
               "a __ubuf__ variable of a fixed size outside a function is not supported by davsim: declare it in the "
               "kernel");
    }
    names.push_back(name);
    edits[marker] = "typedef";
    edits[i] = ";";
    std::map<std::string_view, std::string> references;
    for (const size_t one : names) {
        edits[one] = fmt::format("davsim_type_of_{}", unit[one]);
        (in_function ? edits[i] : references[unit[one]]) +=
            is_dynamic ? fmt::format(" auto& {0} = ::davsim::simt::dynamic_shared<davsim_type_of_{0}>();", unit[one])
                       : fmt::format(" static const char davsim_name_of_{0}[] = \"{0}\"; auto& {0} = "
                                     "::davsim::simt::shared<davsim_type_of_{0}>(davsim_name_of_{0}, {1});",
                                     unit[one], alignment);
    }
    return {std::move(edits), std::move(references)};
}

} // namespace davsim::compile

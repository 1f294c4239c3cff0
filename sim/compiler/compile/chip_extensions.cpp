#include "compiler/compile/chip_extensions.h"

#include <vector>

#include <fmt/core.h>

#include "common/base/text.h"
#include "compiler/compile/syntax.h"

namespace davsim::compile {
namespace {

using Edits = std::map<size_t, std::string>;

/// `__ubuf__ float tile[32];` becomes `typedef __ubuf__ float T[32]; T& tile = *(T*)place_variable(...);`.
/// `space` is what `__ubuf__` and its like expand to: an attribute or a marker.
Edits local_variables(const TranslationUnit& unit, size_t space, std::string_view memory) {
    const bool is_attribute = !is_space_marker(unit[space]);
    Edits edits;
    size_t begin = space;
    for (; is_one_of(unit[begin - 1], {"static", "volatile"}); --begin) {
        edits[begin - 1] = unit[begin - 1] == "static" ? "" : unit[begin - 1];
    }
    if (!is_one_of(unit[begin - 1], {";", "{", "}"})) {
        return {};
    }
    size_t end = (is_attribute ? partner_of(unit, space + 1) : space) + 1;
    std::vector<size_t> names(1);
    for (; unit[end] != ";"; ++end) {
        const std::string_view token = unit[end];
        if (token == "[" || token == "<") {
            end = partner_of(unit, end);
        } else if (is_one_of(token, {"__attribute__", "decltype"})) {
            end = partner_of(unit, end + 1);
        } else if (token == "{" && unit[end + 1] == "}") {
            edits[end] = "";
            edits[++end] = "";
        } else if (token == ",") {
            names.emplace_back();
        } else if (is_word(token)) {
            names.back() = end;
        } else if (token != "::") {
            return {};
        }
    }
    edits[space] = is_attribute ? "typedef __attribute__" : "typedef";
    edits[end] = ";";
    for (const size_t name : names) {
        edits[name] = fmt::format("davsim_type_of_{}", unit[name]);
        edits[end] += fmt::format(" static const char davsim_name_of_{0}[] = \"{0}\"; {1}& {0} = *({1}*)"
                                  "::davsim::ascendc::place_variable(::davsim::Memory::{2}, davsim_name_of_{0}, "
                                  "sizeof({1}), alignof({1}));",
                                  unit[name], edits[name], memory);
    }
    return edits;
}

/// `asm volatile("MOV %0, PC" : "+l"(x))` becomes `move_from_program_counter(x)`.
Edits register_move(const TranslationUnit& unit, size_t keyword) {
    constexpr std::pair<std::string_view, std::string_view> moves[] = {{"\"MOV %0, SYS_CNT", "system_counter"},
                                                                       {"\"MOV %0, PC", "program_counter"}};
    const size_t open = keyword + (unit[keyword + 1] == "(" ? 1 : 2);
    for (const auto& [text, source] : moves) {
        if (unit[open + 1].starts_with(text) && unit[open + 2] == ":" && unit[open + 4] == "(") {
            Edits edits{{keyword, fmt::format("::davsim::ascendc::move_from_{}", source)}};
            for (size_t i = keyword + 1; i <= partner_of(unit, open); ++i) {
                if (i == open + 4) {
                    i = partner_of(unit, i);
                } else {
                    edits[i] = "";
                }
            }
            return edits;
        }
    }
    return {};
}

/// The variable of the `for` whose body opens at `brace`, if it counts from 0 in steps of 1. Otherwise empty.
std::string_view counter_of_loop(const TranslationUnit& unit, size_t brace) {
    const size_t close = brace - 1;
    size_t end = partner_of(unit, close);
    while (end < close && unit[end] != ";") {
        ++end;
    }
    const std::string_view name = unit[end - 3];
    const std::string step =
        fmt::format("{}{}{}{}", unit[close - 4], unit[close - 3], unit[close - 2], unit[close - 1]);
    const bool steps_by_one = step == fmt::format(";++{}", name) || step == fmt::format(";{}++", name);
    return steps_by_one && unit[end - 2] == "=" && is_one_of(unit[end - 1], {"0", "0u", "0U"}) ? name : "";
}

/// An address register follows the hardware's loop counters. So the call at `name` is given the variables of the loops
/// around it, innermost first.
Edits address_in_loops(const TranslationUnit& unit, size_t name) {
    std::vector<std::string> counters;
    for (size_t i = name; i-- > 0;) {
        if (unit[i] == "}") {
            i = partner_of(unit, i);
        } else if (unit[i] == "{" && unit[i - 1] == ")") {
            const bool is_loop = unit[partner_of(unit, i - 1) - 1] == "for";
            const std::string_view counter = is_loop ? counter_of_loop(unit, i) : "";
            if (counter.empty()) {
                break;
            }
            counters.emplace_back(counter);
        }
    }
    return {{name + 1, fmt::format("(::davsim::ascendc::loop_counters({}), ", join(counters, ", "))}};
}

} // namespace

Edits chip_extension_at(const TranslationUnit& unit, size_t index) {
    if (unit[index] == "__attribute__" && unit[index + 3] == "address_space") {
        size_t last_word = partner_of(unit, index + 1);
        while (unit[last_word] == ")") {
            --last_word;
        }
        return local_variables(unit, index, unit[last_word]);
    }
    if (is_space_marker(unit[index]) && unit[index] != space_marker) {
        return local_variables(unit, index, unit[index].substr(space_marker.size() + 1));
    }
    if ((unit[index].starts_with("asc_update_addr_reg_b") || unit[index].starts_with("asc_create_iter_reg_b")) &&
        unit[index + 1] == "(") {
        return address_in_loops(unit, index);
    }
    return is_one_of(unit[index], {"asm", "__asm__"}) ? register_move(unit, index) : Edits{};
}

} // namespace davsim::compile

#include "compiler/compile/syntax.h"

#include <algorithm>

#include <dlfcn.h>
#include <fmt/core.h>

#include "common/base/error.h"
#include "common/base/text.h"
#include "compiler/compile/diagnostics.h"

namespace davsim::compile {
namespace {

Parameter parse_parameter(const TranslationUnit& unit, TokenRange span) {
    Parameter parameter{.begin = span.begin, .last = span.begin};
    bool typed = false;
    for (size_t i = span.begin; i < span.end && unit[i] != "="; ++i) {
        const std::string_view token = unit[i];
        parameter.is_pointer |= token == "*" || (token == "[" && unit[i + 1] != "[");
        parameter.is_pack |= token == "...";
        parameter.is_marked_workspace |= token == workspace_marker;
        if (token == "__attribute__" || token == "[") {
            i = partner_of(unit, token == "[" ? i : i + 1);
            continue;
        }
        if (token == "<" || (token == "(" && unit[i - 1] == "decltype")) {
            i = partner_of(unit, i);
        } else if (is_one_of(token, {"int", "long", "short", "char", "signed", "unsigned", "double", "__int128"})) {
            typed = true;
        } else if (is_word(token) && !is_space_marker(token) &&
                   !is_one_of(token, {"const", "volatile", "struct", "class", "enum", "typename", "template",
                                      "__restrict", "__restrict__", workspace_marker})) {
            parameter.name = typed && unit[i - 1] != "::" ? i : TranslationUnit::none;
            typed = true;
        }
        parameter.last = i;
    }
    return parameter;
}

std::vector<Parameter> parse_parameters(const TranslationUnit& unit, size_t open) {
    const size_t close = partner_of(unit, open);
    const bool none = close == open + 1 || (close == open + 2 && unit[open + 1] == "void");
    std::vector<Parameter> parameters;
    for (size_t begin = open + 1, i = begin; !none && i <= close; ++i) {
        if (unit[i] == "," || i == close) {
            parameters.push_back(parse_parameter(unit, {begin, i}));
            begin = i + 1;
        } else if (is_one_of(unit[i], {"(", "{", "<"}) && unit.partner(i) < close) {
            i = unit.partner(i);
        }
    }
    return parameters;
}

size_t declaration_begin(const TranslationUnit& unit, size_t index) {
    while (!is_one_of(unit[index - 1], {";", "{", "}", ":", ""})) {
        --index;
    }
    return index;
}

} // namespace

bool is_one_of(std::string_view token, std::initializer_list<std::string_view> choices) {
    return std::ranges::find(choices, token) != choices.end();
}

void refuse(const TranslationUnit& unit, size_t index, std::string_view message) {
    throw InputError(error_at(unit.location(index), message));
}

size_t partner_of(const TranslationUnit& unit, size_t index) {
    const size_t found = unit.partner(index);
    if (found == TranslationUnit::none) {
        refuse(unit, index, fmt::format("this '{}' has no partner", unit[index]));
    }
    return found;
}

size_t skip_brackets(const TranslationUnit& unit, size_t index) {
    const bool opens = is_one_of(unit[index], {"(", "[", "{"}) ||
                       (unit[index] == "<" && is_word(unit[index - 1]) && unit[index - 1] != "operator");
    const size_t close = opens ? unit.partner(index) : TranslationUnit::none;
    return close == TranslationUnit::none ? index : close;
}

size_t declaration_end(const TranslationUnit& unit, size_t index) {
    while (!is_one_of(unit[index], {"{", ";", ""})) {
        index = unit[index] == "(" ? unit.partner(index) : index;
        index += index != TranslationUnit::none ? 1 : 0;
    }
    return index;
}

KernelDeclaration parse_kernel(const TranslationUnit& unit, size_t marker) {
    KernelDeclaration kernel{.begin = declaration_begin(unit, marker), .body = declaration_end(unit, marker)};
    size_t open = TranslationUnit::none;
    for (size_t i = kernel.begin; i < kernel.body && !unit[i].empty(); ++i) {
        kernel.is_template |= unit[i] == "template";
        if (unit[i] != "(") {
            continue;
        }
        if (i > marker && !is_one_of(unit[i - 1], {"__attribute__", "noexcept", "decltype"})) {
            open = i;
        }
        i = partner_of(unit, i);
    }
    if (open == TranslationUnit::none) {
        refuse(unit, marker, "__global__ belongs on a function");
    }
    kernel.name = unit[(unit[open - 1] == ">" ? partner_of(unit, open - 1) : open) - 1];
    kernel.parameters = parse_parameters(unit, open);
    return kernel;
}

Workspace workspace_of(const TranslationUnit& unit, const KernelDeclaration& kernel, size_t from_end) {
    const std::vector<Parameter>& all = kernel.parameters;
    for (size_t i = all.size(); i-- > 0;) {
        if (all[i].is_marked_workspace) {
            return {i, true};
        }
    }
    if (from_end > 0 && from_end <= all.size()) {
        return {all.size() - from_end, true};
    }
    // HAVE_WORKSPACE is in build files that davsim does not read, and kernels return early if the base is null.
    for (size_t i = all.size(); i-- > 0;) {
        if (all[i].is_pointer && !all[i].is_pack &&
            lower_case(unit[all[i].name]).find("workspace") != std::string::npos) {
            return {i, false};
        }
    }
    return {};
}

bool is_library_name(std::string_view name) { return ::dlsym(RTLD_DEFAULT, std::string(name).c_str()) != nullptr; }

} // namespace davsim::compile

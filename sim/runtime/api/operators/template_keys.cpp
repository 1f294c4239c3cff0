// Tiling keys that stand for a kernel's template arguments (GET_TPL_TILING_KEY).
//
// A key has a bit field for each declared parameter, with the first in the lowest bits. The field of a parameter that
// lists its values holds the value's place in that list, and any other field holds the value itself. A key is valid
// only if one of the kernel's selections (ASCENDC_TPL_ARGS_SEL) allows all its values. Each key that is made is
// remembered with its arguments. One that the tiling function made by hand is decoded, and then made again to check it.
#include "davsim/template_keys.h"

#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "ascendc/host_api/tiling/template_argument.h"
#include "common/base/error.h"
#include "common/base/operator_types.h"
#include "common/base/text.h"
#include "davsim/host_log.h"
#include "runtime/api/operators/host_state.h"

namespace davsim::operators {
namespace {

struct Span {
    uint64_t first;
    uint64_t last;
};

/// The values that the parameter allows, in the order in which it gives them.
std::vector<Span> spans_of(const TemplateParameter& parameter) {
    const std::vector<uint64_t>& values = parameter.values;
    std::vector<Span> spans;
    size_t next = parameter.kind == TemplateParameter::Listed ? 1 : 0;
    if (next == 1 && values.size() > 1 && values[0] != ASCENDC_TPL_UI_LIST) {
        // The number of ranges, and then both ends of each.
        for (next = 2; next + 1 < values.size() && next < 2 + 2 * values[1]; next += 2) {
            spans.push_back({values[next], values[next + 1]});
        }
    }
    for (; next < values.size(); ++next) {
        spans.push_back({values[next], values[next]});
    }
    return spans;
}

std::optional<uint64_t> place_of(uint64_t value, const TemplateParameter& parameter) {
    uint64_t place = 0;
    for (const auto [first, last] : spans_of(parameter)) {
        if (first == any_template_value || (value >= first && value <= last)) {
            return first == any_template_value ? place : place + value - first;
        }
        place += last - first + 1;
    }
    return std::nullopt;
}

/// The reverse of `place_of`. Past the end it gives `any_template_value`, which no list of numbers allows.
uint64_t value_at(uint64_t place, const TemplateParameter& parameter) {
    for (const auto [first, last] : spans_of(parameter)) {
        if (place <= last - first) {
            return first + place;
        }
        place -= last - first + 1;
    }
    return any_template_value;
}

std::vector<uint64_t> arguments_in(uint64_t key, const TemplateParameters& declared) {
    std::vector<uint64_t> arguments;
    for (const TemplateParameter& parameter : declared) {
        const uint64_t rest = parameter.bits < 64 ? key >> parameter.bits : 0;
        const uint64_t field = rest == 0 ? key : key - (rest << parameter.bits);
        arguments.push_back(parameter.kind == TemplateParameter::Listed ? value_at(field, parameter) : field);
        key = rest;
    }
    return arguments;
}

std::vector<uint64_t> first_arguments(const TemplateParameters& declared, const TemplateParameters& selection) {
    std::vector<uint64_t> arguments;
    for (const TemplateParameter& parameter : declared) {
        const auto selected = std::ranges::find(selection, parameter.name, &TemplateParameter::name);
        arguments.push_back(value_at(0, selected != selection.end() ? *selected : parameter));
    }
    return arguments;
}

} // namespace

uint64_t template_key(const TemplateParameters& declared, const std::vector<TemplateParameters>& selections,
                      const std::vector<uint64_t>& arguments) {
    const auto refuse = [](const std::string& cause) {
        write_log(DLOG_ERROR, "GET_TPL_TILING_KEY: %s", cause.c_str());
        return invalid_template_key;
    };
    if (arguments.size() != declared.size()) {
        return refuse(fmt::format("it has {} arguments for {} parameters", arguments.size(), declared.size()));
    }
    TemplateChoice choice;
    std::map<std::string, uint64_t> by_name;
    std::vector<std::string> described;
    uint64_t key = 0;
    for (unsigned i = 0, shift = 0; i < declared.size(); shift += declared[i++].bits) {
        const TemplateParameter& parameter = declared[i];
        const std::optional<uint64_t> place = place_of(arguments[i], parameter);
        const ElementType* type = row_with(element_types, &ElementType::number, arguments[i]);
        if (!place || (parameter.kind == TemplateParameter::Type && type == nullptr)) {
            return refuse(fmt::format("{} is not declared with the value {}", parameter.name, arguments[i]));
        }
        if (shift + parameter.bits > 64) {
            return refuse("the parameters need more than 64 bits");
        }
        key |= (parameter.kind == TemplateParameter::Listed ? *place : arguments[i]) << shift;
        choice.arguments.push_back(parameter.kind == TemplateParameter::Type ? std::string(type->in_kernel)
                                                                             : std::to_string(arguments[i]));
        choice.kernel_type = parameter.kind == TemplateParameter::KernelType ? arguments[i] : choice.kernel_type;
        by_name[parameter.name] = arguments[i];
        described.push_back(fmt::format("{} = {}", parameter.name, arguments[i]));
    }
    const auto selected = std::ranges::find_if(selections, [&](const TemplateParameters& selection) {
        return std::ranges::all_of(selection, [&](const TemplateParameter& one) {
            return !by_name.contains(one.name) || place_of(by_name[one.name], one);
        });
    });
    if (selected == selections.end()) {
        return refuse("no ASCENDC_TPL_ARGS_SEL allows " + join(described, ", "));
    }
    for (const TemplateParameter& one : *selected) {
        if (one.kind == TemplateParameter::KernelType && one.name.empty()) {
            choice.kernel_type = one.values.front();
        }
    }
    host_state().template_choices[key] = std::move(choice);
    return key;
}

TemplateParameters note_parameters(const TemplateParameters& declared) {
    return host_state().template_parameters = declared;
}

std::vector<TemplateParameters> note_selections(const std::vector<TemplateParameters>& selections) {
    return host_state().template_selections = selections;
}

TemplateChoice template_choice_of(uint64_t key) {
    const TemplateParameters& declared = host_state().template_parameters;
    const std::vector<TemplateParameters>& selections = host_state().template_selections;
    uint64_t found = template_key(declared, selections, arguments_in(key, declared));
    // A tiling function that sets no key leaves it 0.
    if (key == 0 && found != key && !selections.empty()) {
        found = template_key(declared, selections, first_arguments(declared, selections.front()));
    }
    if (found == invalid_template_key || (key != 0 && found != key)) {
        throw InputError(fmt::format("the tiling function sets the key {}, which stands for no ASCENDC_TPL_ARGS_SEL of "
                                     "the kernel. Make it with GET_TPL_TILING_KEY",
                                     key));
    }
    return host_state().template_choices.at(found);
}

} // namespace davsim::operators

#include "davsim/template_keys.h"

#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "ascendc/host_api/tiling/template_argument.h"
#include "common/base/operator_types.h"
#include "common/base/text.h"
#include "davsim/host_log.h"
#include "runtime/api/operators/host_state.h"

namespace davsim::operators {
namespace {

/// Among the values that the parameter allows, in the order in which it gives them.
std::optional<uint64_t> place_of(uint64_t value, const TemplateParameter& parameter) {
    const std::vector<uint64_t>& values = parameter.values;
    size_t next = parameter.kind == TemplateParameter::Listed ? 1 : 0;
    uint64_t place = 0;
    if (next == 1 && values.size() > 1 && values[0] != ASCENDC_TPL_UI_LIST) {
        // The number of ranges, and then both ends of each.
        for (next = 2; next + 1 < values.size() && next < 2 + 2 * values[1]; next += 2) {
            if (value >= values[next] && value <= values[next + 1]) {
                return place + value - values[next];
            }
            place += values[next + 1] - values[next] + 1;
        }
    }
    for (; next < values.size(); ++next, ++place) {
        if (values[next] == value || values[next] == any_template_value) {
            return place;
        }
    }
    return std::nullopt;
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

} // namespace davsim::operators

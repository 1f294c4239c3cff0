// Reads an OpDef into a Signature. Ports that the OpDef configures for the current chip replace the general ones.
#include "runtime/api/operators/signature.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "common/base/error.h"
#include "common/base/operator_types.h"
#include "davsim/architecture.h"
#include "runtime/api/operators/host_state.h"

namespace davsim::operators {
namespace {

constexpr size_t combination_limit = 1 << 16;

const Registered& registered_as(const std::string& name) {
    std::vector<const Registered*> defined;
    for (const auto& [plain, one] : host_state().operators) {
        if (one.define != nullptr && plain == plain_name(name)) {
            return one;
        }
        if (one.define != nullptr) {
            defined.push_back(&one);
        }
    }
    if (defined.size() != 1) {
        throw InputError(fmt::format("the host code has no OP_ADD({})", name));
    }
    return *defined.front();
}

std::vector<PortSpec> ports_of(const std::list<ops::OpParamDef>& general, const std::list<ops::OpParamDef>& on_chip) {
    std::vector<PortSpec> ports;
    for (const ops::OpParamDef& port : general.empty() ? on_chip : general) {
        const auto own = std::ranges::find(on_chip, port.spec.name, [](const auto& one) { return one.spec.name; });
        ports.push_back(own != on_chip.end() ? own->spec : port.spec);
    }
    return ports;
}

/// Expands the types and formats of the ports into one table, with a row for each combination that the operator takes.
/// A port gives either a list, with a value for each row, or a set, any of whose values goes with any row. The lists
/// make the first rows. Each set then repeats all the rows so far, once for each of its values.
class Combinations {
public:
    explicit Combinations(Signature& signature) : signature_(signature) {
        for_each([&](auto& choices) { rows_ = choices.is_set ? rows_ : std::max(rows_, choices.values.size()); });
        signature_.combinations = rows_;
        for_each([&](auto& choices) {
            signature_.combinations *= choices.is_set ? std::max<size_t>(choices.values.size(), 1) : 1;
            if (signature_.combinations > combination_limit) {
                throw InputError(
                    fmt::format("{} has over {} combinations of types", signature_.name, combination_limit));
            }
        });
    }

    void write_out() {
        size_t period = rows_;
        for_each([&](auto& choices) {
            const auto given = std::exchange(choices.values, {});
            for (size_t i = 0; i < signature_.combinations && !given.empty(); ++i) {
                choices.values.push_back(
                    given[choices.is_set ? i / period % given.size() : std::min(i % rows_, given.size() - 1)]);
            }
            period *= choices.is_set ? std::max<size_t>(given.size(), 1) : 1;
        });
        for (auto* ports : {&signature_.inputs, &signature_.outputs}) {
            for (PortSpec& port : *ports) {
                follow(port, &PortSpec::types);
                follow(port, &PortSpec::formats);
                port.formats.values.resize(signature_.combinations, ge::FORMAT_ND);
                if (port.types.values.empty()) {
                    throw InputError(fmt::format("the OpDef of {} gives {} no DataType", signature_.name, port.name));
                }
            }
        }
    }

private:
    void for_each(const auto& visit) {
        for (auto* ports : {&signature_.inputs, &signature_.outputs}) {
            for (PortSpec& port : *ports) {
                visit(port.types);
                visit(port.formats);
            }
        }
    }

    template <typename T>
    void follow(PortSpec& port, Choices<T> PortSpec::* choices) {
        const auto source = std::ranges::find(signature_.inputs, (port.*choices).follows, &PortSpec::name);
        if (source != signature_.inputs.end()) {
            (port.*choices).values = ((*source).*choices).values;
        }
    }

    Signature& signature_;
    size_t rows_ = 1;
};

Attribute attribute_of(const AttributeSpec& spec) {
    Attribute attribute{.name = spec.name, .type = spec.type, .required = spec.required};
    for (const int64_t value : spec.integers) {
        attribute.values.push_back(spec.type.ends_with("bool") ? fmt::format("{}", value != 0) : std::to_string(value));
    }
    for (const double value : spec.numbers) {
        attribute.values.push_back(fmt::format("{}", static_cast<float>(value)));
    }
    for (const std::vector<int64_t>& list : spec.lists) {
        attribute.values.push_back(fmt::format("{}", fmt::join(list, ", ")));
    }
    if (spec.type == "string") {
        attribute.values = {spec.text};
    }
    return attribute;
}

Port port_of(const PortSpec& spec) {
    Port port{.name = spec.name,
              .presence = spec.option == ops::DYNAMIC    ? Presence::List
                          : spec.option == ops::REQUIRED ? Presence::Required
                                                         : Presence::Optional,
              .needs_values = spec.needs_values,
              .is_scalar = spec.is_scalar,
              .shape_is_computed = spec.shape_is_computed};
    std::ranges::transform(spec.types.values, std::back_inserter(port.types), type_name);
    std::ranges::transform(spec.formats.values, std::back_inserter(port.formats), ge::TypeUtils::FormatToSerialString);
    return port;
}

} // namespace

std::string type_name(ge::DataType type) {
    const ElementType* row = row_with(element_types, &ElementType::number, type);
    return row != nullptr ? std::string(row->name) : fmt::format("ge::DataType({})", static_cast<int>(type));
}

Signature signature_of(const std::string& name) {
    const Registered& registered = registered_as(name);
    const ops::OpDef def = registered.define(registered.name.c_str());
    // Atlas A3 has the same cores as A2, and the Ascend 950 had another name once.
    static const std::map<std::string, std::string> stand_ins{
        {"ascend910b", "ascend910_93"}, {"ascend910_93", "ascend910b"}, {"ascend950", "ascend910_95"}};
    ops::OpAICoreConfig config;
    const std::string unit = chip_compute_unit();
    for (const std::string& soc : {stand_ins.contains(unit) ? stand_ins.at(unit) : unit, unit}) {
        if (const auto own = def.davsim_core.davsim_configs.find(soc); own != def.davsim_core.davsim_configs.end()) {
            config = own->second;
        }
        config = registered.configs.contains(soc) ? registered.configs.at(soc)() : config;
    }
    Signature signature{.name = registered.name,
                        .inputs = ports_of(def.davsim_ports.davsim_inputs, config.davsim_inputs),
                        .outputs = ports_of(def.davsim_ports.davsim_outputs, config.davsim_outputs),
                        .functions = registered.functions};
    Combinations(signature).write_out();
    for (const ops::OpAttrDef& attribute : def.davsim_attributes) {
        signature.attributes.push_back(attribute_of(attribute.spec));
    }
    const auto take = [&](auto Functions::* function) {
        const auto own = def.davsim_core.davsim_functions.*function;
        signature.functions.*function = own != nullptr ? own : signature.functions.*function;
    };
    take(&Functions::tile);
    take(&Functions::infer_shapes);
    take(&Functions::infer_types);
    for (const size_t input : signature.functions.inputs_with_values) {
        if (input < signature.inputs.size()) {
            signature.inputs[input].needs_values = true;
        }
    }
    return signature;
}

Definition definition_of(const Signature& signature) {
    Definition definition{.name = signature.name, .attributes = signature.attributes};
    std::ranges::transform(signature.inputs, std::back_inserter(definition.inputs), port_of);
    std::ranges::transform(signature.outputs, std::back_inserter(definition.outputs), port_of);
    definition.infers_shapes = signature.functions.infer_shapes != nullptr ||
                               std::ranges::none_of(signature.outputs, &std::string::empty, &PortSpec::shape_follows);
    return definition;
}

} // namespace davsim::operators

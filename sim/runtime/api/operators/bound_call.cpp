// Binds a call to its operator's signature, as the vendor's framework does before it runs the tiling function.
//
// 1. The call's tensors are sorted by port, and its attributes are parsed into the bytes that host code reads.
// 2. Outputs that the call leaves out are added, as yet with no shape.
// 3. The signature's combinations of types and formats are narrowed to those that fit every tensor. If several are
//    left, the operator's own InferDataType chooses.
// 4. The missing shapes come from the operator's InferShape, or from the input that the output follows.
#include "runtime/api/operators/bound_call.h"

#include <algorithm>
#include <charconv>
#include <numeric>
#include <ranges>
#include <utility>

#include <fmt/core.h>

#include "common/base/error.h"
#include "common/base/text.h"
#include "runtime/api/operators/host_state.h"

namespace davsim::operators {
namespace {

template <typename Named>
std::string names_of(const std::vector<Named>& all) {
    std::vector<std::string> names;
    std::ranges::transform(all, std::back_inserter(names), &Named::name);
    return names.empty() ? "it has none" : "it has " + join(names, ", ");
}

template <typename Number>
bool append_number(std::string& bytes, std::string_view text) {
    Number value{};
    text.remove_prefix(text.starts_with('+') ? 1 : 0);
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    bytes.append(reinterpret_cast<const char*>(&value), sizeof(value));
    return error == std::errc() && end == text.data() + text.size();
}

bool append_value(std::string& bytes, const std::string& type, const std::string& text) {
    if (type.ends_with("bool")) {
        const std::string word = lower_case(text);
        bytes += static_cast<char>(word == "true" || word == "1");
        return bytes.back() != 0 || word == "false" || word == "0";
    }
    if (type.ends_with("string")) {
        bytes += text;
        return true;
    }
    return type.ends_with("int") ? append_number<int64_t>(bytes, text) : append_number<float>(bytes, text);
}

/// These only name the axes of a plain array, so a port for ND takes them too.
bool is_plain_format(const std::string& format) {
    return format == "NCHW" || format == "NHWC" || format == "NCDHW" || format == "NDHWC" || format == "NCL";
}

bool fits(const Tensor& tensor, const PortSpec& port, size_t combination) {
    const std::string format = ge::TypeUtils::FormatToSerialString(port.formats.values[combination]);
    return (tensor.type.empty() || tensor.type == type_name(port.types.values[combination])) &&
           (tensor.format.empty() || tensor.format == format || (format == "ND" && is_plain_format(tensor.format)));
}

/// A matrix in FRACTAL_NZ is [..., N1, M1, M0, N0].
gert::Shape origin_of(const gert::Shape& stored, ge::Format format) {
    const size_t rank = stored.GetDimNum();
    gert::Shape origin = stored;
    if (format == ge::FORMAT_FRACTAL_NZ && rank >= 4) {
        origin.SetDimNum(rank - 4);
        origin.AppendDim(stored[rank - 3] * stored[rank - 2]).AppendDim(stored[rank - 4] * stored[rank - 1]);
    }
    return origin;
}

Tensors tensors_of(const std::vector<PortSpec>& ports, std::vector<std::vector<Tensor>>& given, size_t combination) {
    Tensors tensors;
    for (size_t port = 0; port < ports.size(); ++port) {
        tensors.ports.emplace_back(tensors.present.size(), given[port].size());
        for (Tensor& one : given[port]) {
            const ge::Format format = one.format.empty() ? ports[port].formats.values[combination]
                                                         : ge::TypeUtils::SerialStringToFormat(one.format);
            gert::Tensor& tensor = tensors.present.emplace_back();
            tensor.SetDataType(ports[port].types.values[combination]);
            tensor.SetStorageFormat(format);
            tensor.SetOriginFormat(format == ge::FORMAT_FRACTAL_NZ ? ge::FORMAT_ND : format);
            for (const int64_t extent : one.shape) {
                tensor.MutableStorageShape().AppendDim(extent);
            }
            tensor.MutableOriginShape() = origin_of(tensor.GetStorageShape(), format);
            tensor.SetData(gert::TensorData(one.bytes.empty() ? nullptr : one.bytes.data()));
        }
    }
    return tensors;
}

} // namespace

void check_status(ge::graphStatus status, const Signature& signature, std::string_view function) {
    const std::vector<std::string> errors = std::exchange(host_state().errors, {});
    if (status != ge::GRAPH_SUCCESS) {
        throw InputError(fmt::format("the {} of {} refuses this call{}{}", function, signature.name,
                                     errors.empty() ? "" : ":\n  ", join(errors, "\n  ")));
    }
}

BoundCall::BoundCall(const Signature& signature, const Call& call)
    : signature_(signature), inputs_(by_port(signature.inputs, call.inputs, "input")),
      outputs_(by_port(signature.outputs, call.outputs, "output")), node_{.type = signature.name} {
    for (size_t port = 0; port < inputs_.size(); ++port) {
        const PortSpec& spec = signature.inputs[port];
        if (inputs_[port].empty() && spec.option == ops::REQUIRED) {
            throw InputError(fmt::format("{} needs the input {}", signature.name, spec.name));
        }
        for (const Tensor& tensor : inputs_[port]) {
            if (spec.needs_values && tensor.bytes.empty() && std::ranges::count(tensor.shape, 0) == 0) {
                throw InputError(
                    fmt::format("the tiling of {} reads the values of {}, and has none", signature.name, spec.name));
            }
        }
    }
    bind_attributes(call.attributes);
    add_missing_outputs();
    infer_types(fitting_combinations());
    infer_shapes();
}

BoundCall::Given BoundCall::by_port(const std::vector<PortSpec>& ports, const std::vector<Tensor>& tensors,
                                    const char* side) const {
    Given given(ports.size());
    for (const Tensor& tensor : tensors) {
        const auto port = std::ranges::find(ports, tensor.name, &PortSpec::name);
        if (port == ports.end()) {
            throw InputError(fmt::format("{} has no {} '{}': {}", signature_.name, side, tensor.name, names_of(ports)));
        }
        if (tensor.shape.size() > gert::Shape::kMaxDimNum) {
            throw InputError(fmt::format("{} has over {} dimensions", tensor.name, gert::Shape::kMaxDimNum));
        }
        std::vector<Tensor>& list = given[port - ports.begin()];
        if (!list.empty() && port->option != ops::DYNAMIC) {
            throw InputError(
                fmt::format("the {} {} of {} is one tensor, not a list", side, tensor.name, signature_.name));
        }
        list.push_back(tensor);
    }
    return given;
}

void BoundCall::bind_attributes(const std::vector<Attribute>& given) {
    for (const Attribute& one : given) {
        if (std::ranges::count(signature_.attributes, one.name, &Attribute::name) == 0) {
            throw InputError(fmt::format("{} has no attribute '{}': {}", signature_.name, one.name,
                                         names_of(signature_.attributes)));
        }
    }
    std::vector<const void*> values;
    for (Attribute attribute : signature_.attributes) {
        if (const auto own = std::ranges::find(given, attribute.name, &Attribute::name); own != given.end()) {
            attribute.values = own->values;
        } else if (attribute.required) {
            throw InputError(
                fmt::format("{} needs the attribute {} ({})", signature_.name, attribute.name, attribute.type));
        }
        values.push_back(stored(attribute));
    }
    node_.attributes = gert::RuntimeAttrs(std::move(values));
}

/// Parses the attribute's values into memory that lives as long as the call, and points to them as RuntimeAttrs
/// expects.
const void* BoundCall::stored(const Attribute& attribute) {
    if (attribute.type == list_of_lists_type) {
        std::vector<const gert::ContinuousVector*> lists;
        for (const std::string& list : attribute.values) {
            Attribute inner{.name = attribute.name, .type = "list of int"};
            for (const auto number : std::views::split(list, ',')) {
                inner.values.emplace_back(trim({number.begin(), number.end()}));
            }
            lists.push_back(static_cast<const gert::ContinuousVector*>(stored(inner)));
        }
        return &attribute_tables_.emplace_back(std::move(lists));
    }
    const bool is_list = attribute.type.starts_with("list");
    std::string& bytes = attribute_bytes_.emplace_back();
    const auto append = [&](const std::string& text) { return append_value(bytes, attribute.type, text); };
    if (!std::ranges::all_of(attribute.values, append) || (!is_list && attribute.values.size() != 1)) {
        throw InputError(fmt::format("the attribute {} of {} has the type {}, so it cannot be '{}'", attribute.name,
                                     signature_.name, attribute.type, join(attribute.values, ", ")));
    }
    // The zeros end a string, and let tiling code read a bool as a wider type, as some does. They also make the string
    // too long for its inline buffer, so its bytes are on the heap, and aligned.
    bytes.append(2 * sizeof(std::string), '\0');
    return is_list ? static_cast<const void*>(&attribute_lists_.emplace_back(bytes.data(), attribute.values.size()))
                   : bytes.data();
}

void BoundCall::add_missing_outputs() {
    const auto first_list = std::ranges::find(signature_.inputs, ops::DYNAMIC, &PortSpec::option);
    for (size_t port = 0; port < outputs_.size(); ++port) {
        const PortSpec& spec = signature_.outputs[port];
        is_unasked_.push_back(outputs_[port].empty() && spec.option != ops::REQUIRED && spec.option != ops::DYNAMIC);
        const auto twin = std::ranges::find(signature_.inputs, spec.name, &PortSpec::name);
        if (twin != signature_.inputs.end()) {
            // It is updated in place.
            outputs_[port] = inputs_[twin - signature_.inputs.begin()];
            is_unasked_.back() = false;
        } else if (outputs_[port].empty()) {
            const bool is_list = spec.option == ops::DYNAMIC && first_list != signature_.inputs.end();
            outputs_[port].resize(is_list ? inputs_[first_list - signature_.inputs.begin()].size() : 1,
                                  {.name = spec.name, .has_shape = false});
        }
    }
}

std::vector<size_t> BoundCall::fitting_combinations() const {
    std::vector<size_t> fitting(signature_.combinations);
    std::iota(fitting.begin(), fitting.end(), 0);
    std::vector<std::string> earlier;
    const auto narrow = [&](const PortSpec& port, const Tensor& tensor) {
        std::vector<std::string> choices;
        for (const size_t i : fitting) {
            const std::string format = ge::TypeUtils::FormatToSerialString(port.formats.values[i]);
            const std::string choice = type_name(port.types.values[i]) + (tensor.format.empty() ? "" : " in " + format);
            if (std::ranges::count(choices, choice) == 0) {
                choices.push_back(choice);
            }
        }
        const size_t dropped = std::erase_if(fitting, [&](size_t i) { return !fits(tensor, port, i); });
        const std::string given = tensor.type + (tensor.format.empty() ? "" : " in " + tensor.format);
        if (fitting.empty()) {
            throw InputError(fmt::format("{}{} takes {} as {}, not as {}",
                                         earlier.empty() ? "" : "with " + join(earlier, " and ") + ", ",
                                         signature_.name, port.name, join(choices, " or "), given));
        }
        if (dropped > 0) {
            earlier.push_back(port.name + " as " + given);
        }
    };
    for (const auto& [ports, given] : {std::pair(&signature_.inputs, &inputs_), {&signature_.outputs, &outputs_}}) {
        for (size_t port = 0; port < ports->size(); ++port) {
            std::ranges::for_each((*given)[port], [&](const Tensor& tensor) { narrow((*ports)[port], tensor); });
        }
    }
    // A tensor with no format named is a plain array, so the combinations with the most inputs in ND come first.
    std::ranges::stable_sort(fitting, {}, [&](size_t i) {
        return std::ranges::count_if(signature_.inputs,
                                     [&](const PortSpec& port) { return port.formats.values[i] != ge::FORMAT_ND; });
    });
    return fitting;
}

void BoundCall::use_combination(size_t combination) {
    combination_ = combination;
    node_.inputs = tensors_of(signature_.inputs, inputs_, combination);
    node_.outputs = tensors_of(signature_.outputs, outputs_, combination);
}

void BoundCall::infer_types(const std::vector<size_t>& fitting) {
    use_combination(fitting.front());
    gert::InferDataTypeContext context(node_);
    if (fitting.size() == 1 || signature_.functions.infer_types == nullptr ||
        signature_.functions.infer_types(&context) != ge::GRAPH_SUCCESS) {
        use_combination(fitting.front());
        return;
    }
    const auto inferred = std::ranges::find_if(fitting, [&](size_t i) {
        bool same = true;
        for (size_t port = 0; port < outputs_.size(); ++port) {
            const gert::Tensor* tensor = node_.outputs.at(port, 0);
            same &= tensor == nullptr || tensor->GetDataType() == signature_.outputs[port].types.values[i];
        }
        return same;
    });
    use_combination(inferred != fitting.end() ? *inferred : fitting.front());
}

void BoundCall::infer_shapes() {
    const auto infer = signature_.functions.infer_shapes;
    bool has_inferred = false;
    for (size_t port = 0; port < outputs_.size(); ++port) {
        const PortSpec& spec = signature_.outputs[port];
        const size_t followed =
            std::ranges::find(signature_.inputs, spec.shape_follows, &PortSpec::name) - signature_.inputs.begin();
        for (size_t element = 0; element < outputs_[port].size(); ++element) {
            Tensor& output = outputs_[port][element];
            if (output.has_shape) {
                continue;
            }
            if (infer != nullptr && !std::exchange(has_inferred, true)) {
                gert::InferShapeContext context(node_);
                check_status(infer(&context), signature_, "InferShape");
            }
            const gert::Tensor* source =
                infer != nullptr ? node_.outputs.at(port, element) : node_.inputs.at(followed, element);
            for (size_t axis = 0; source != nullptr && axis < source->GetOriginShape().GetDimNum(); ++axis) {
                output.shape.push_back(source->GetOriginShape().GetDim(axis));
            }
            const bool is_known =
                source != nullptr && std::ranges::none_of(output.shape, [](int64_t n) { return n < 0; });
            if (is_unasked_[port] && (!is_known || output.shape.empty())) {
                outputs_[port].clear();
            } else if (!is_known) {
                throw InputError(fmt::format("{} does not infer the shape of its output {}: give it one",
                                             signature_.name, spec.name));
            }
        }
    }
    use_combination(combination_);
}

} // namespace davsim::operators

// Works in two passes, around the operator's host program. The constructor turns the file into a call: an input with no
// type takes it from the first of the OpDef's combinations that agrees with the types that are given. The host program
// answers with a plan, which has the outputs' shapes, the tiling and the order of the arguments. `bind` then makes a
// buffer for each of those arguments.
#include "tools/launch_file/operator_form.h"

#include <algorithm>

#include <fmt/core.h>

#include "common/base/text.h"
#include "tools/launch_file/kernel_form.h"

namespace davsim::launch_file {
namespace {

std::string packed_copy(const ArrayView& values) {
    std::string room;
    return std::string(values.packed(room));
}

using operators::Argument;
using operators::Port;
using operators::Presence;

template <typename Named>
const Named& declared_as(const std::vector<Named>& all, const Node& node, const std::string& name,
                         std::string_view owner) {
    const auto found = std::ranges::find(all, name, &Named::name);
    if (found == all.end()) {
        std::vector<std::string> names;
        std::ranges::transform(all, std::back_inserter(names), &Named::name);
        node.refuse(fmt::format("{} '{}'{}", owner, name, suggestion(name, names)));
    }
    return *found;
}

std::string layout_format_of(const Node& node) { return node.find("format") != nullptr ? node["format"].text() : ""; }

} // namespace

OperatorForm::OperatorForm(const LaunchFile& file, const operators::Definition& definition)
    : file_(file), definition_(definition), input_nodes_(read_ports("inputs", definition.inputs)),
      output_nodes_(read_ports("outputs", definition.outputs)) {
    read_inputs();
    read_outputs();
    read_attributes();
}

OperatorForm::Ports OperatorForm::read_ports(const char* key, const std::vector<Port>& ports) const {
    std::vector<std::string> keys = tensor_keys();
    keys.insert(keys.end(), {"format", "list"});
    const std::vector<Node>& items = file_.root()[key].items();
    std::ranges::for_each(items, [&](const Node& item) { item.allow(keys, "a tensor"); });
    const std::vector<std::string> names = names_of(items);
    // "input" or "output"
    const std::string_view noun = std::string_view(key).substr(0, std::string_view(key).size() - 1);
    Ports nodes;
    for (size_t i = 0; i < items.size(); ++i) {
        const Port& port = declared_as(ports, items[i], names[i], fmt::format("{} has no {}", definition_.name, noun));
        const Node* list = items[i].find("list");
        if (list == nullptr) {
            nodes[port.name] = {&items[i]};
            continue;
        }
        if (port.presence != Presence::List) {
            list->refuse(fmt::format("the {} {} of {} is one tensor, not a list", noun, port.name, definition_.name));
        }
        items[i].allow({"name", "list"}, "a list of tensors");
        std::vector<const Node*>& listed = nodes[port.name];
        for (const Node& item : list->items()) {
            item.allow({keys.begin() + 1, keys.end() - 1}, "a tensor in a list");
            listed.push_back(&item);
        }
    }
    return nodes;
}

/// The first of the definition's combinations that has the types that the file gives.
size_t OperatorForm::likely_combination() const {
    std::vector<std::pair<const Port*, std::string_view>> given;
    for (const auto& [ports, nodes] :
         {std::pair{&definition_.inputs, &input_nodes_}, std::pair{&definition_.outputs, &output_nodes_}}) {
        for (const Port& port : *ports) {
            if (const auto found = nodes->find(port.name); found != nodes->end() && !found->second.empty()) {
                if (const ElementType* type = stated_layout(file_, *found->second[0]).type) {
                    given.emplace_back(&port, type->name);
                }
            }
        }
    }
    for (size_t index = 0; !given.empty() && index < given[0].first->types.size(); ++index) {
        if (std::ranges::all_of(given, [&](const auto& one) {
                return index < one.first->types.size() && one.first->types[index] == one.second;
            })) {
            return index;
        }
    }
    return 0;
}

void OperatorForm::read_inputs() {
    const size_t combination = likely_combination();
    for (const Port& port : definition_.inputs) {
        if (!input_nodes_.contains(port.name)) {
            if (const Node* inputs = file_.root().find("inputs"); port.presence == Presence::Required) {
                (inputs != nullptr ? *inputs : file_.root())
                    .refuse(fmt::format("{} needs the input {}", definition_.name, port.name));
            }
            continue;
        }
        std::vector<Tensor>& tensors = inputs_[port.name];
        for (const Node* node : input_nodes_[port.name]) {
            const TensorHints hints{.type =
                                        combination < port.types.size() ? find_type(port.types[combination]) : nullptr,
                                    .seed = call_.inputs.size(),
                                    .is_input = true};
            const std::string name =
                port.presence == Presence::List ? list_item_name(port.name, tensors.size()) : port.name;
            const Tensor& tensor = tensors.emplace_back(read_tensor(file_, *node, name, hints));
            if (port.needs_values && tensor.borrowed()) {
                (*node)["from"].refuse(
                    fmt::format("the tiling of {} reads the values of {}, so they must be given here", definition_.name,
                                port.name));
            }
            const bool is_read = port.needs_values ||
                                 (!tensor.borrowed() && tensor.layout.packed_bytes() <= operators::value_limit_bytes);
            call_.inputs.push_back(
                {port.name, std::string(tensor.layout.type->name), tensor.layout.shape, true, layout_format_of(*node),
                 is_read ? packed_copy(node->blame([&] { return tensor.make(tensor.initial); })) : ""});
        }
    }
}

bool OperatorForm::shape_is_computed(const std::string& output) const {
    return std::ranges::find(definition_.outputs, output, &Port::name)->shape_is_computed;
}

void OperatorForm::read_outputs() {
    for (const auto& [name, nodes] : output_nodes_) {
        for (const Node* node : nodes) {
            TensorHints known = stated_layout(file_, *node);
            // As a framework's caller does, a file that knows the output's shape does not have it inferred.
            if (!known.shape && !(definition_.infers_shapes && shape_is_computed(name))) {
                known.shape = expected_layout(file_, *node, known.type).shape;
            }
            call_.outputs.push_back({name, known.type != nullptr ? std::string(known.type->name) : "",
                                     known.shape.value_or(TensorShape()), known.shape.has_value(),
                                     layout_format_of(*node)});
        }
    }
}

void OperatorForm::read_attributes() {
    for (const Node& node : file_.root()["attrs"].entries()) {
        const std::string& type =
            declared_as(definition_.attributes, node, node.key, definition_.name + " has no attribute").type;
        operators::Attribute& attribute = call_.attributes.emplace_back(operators::Attribute{node.key});
        const auto text_of = [&](const Node& value) -> std::string {
            return type.ends_with("string") ? value.text()
                   : type.ends_with("bool") ? (file_.number(value, *find_type("bool")) != 0 ? "true" : "false")
                   : type.ends_with("int")  ? number_text(file_.number(value, *find_type("int64")))
                                            : number_text(file_.number(value));
        };
        for (const Node& value : type.starts_with("list") ? node.items() : std::vector{node}) {
            std::vector<std::string> parts;
            std::ranges::transform(type == operators::list_of_lists_type ? value.items() : std::vector{value},
                                   std::back_inserter(parts), text_of);
            attribute.values.push_back(join(parts, ", "));
        }
    }
}

std::vector<Tensor> OperatorForm::outputs_of(const Argument& argument, const operators::Plan& plan) const {
    const Node unmentioned{.place = file_.root()["operator"].place};
    const auto nodes = output_nodes_.find(argument.name);
    std::vector<Tensor> tensors;
    for (const uint32_t index : argument.tensors) {
        const operators::Tensor& planned = plan.outputs[index];
        const bool is_mentioned = nodes != output_nodes_.end() && tensors.size() < nodes->second.size();
        const Node& node = is_mentioned ? *nodes->second[tensors.size()] : unmentioned;
        const std::string name = argument.is_list ? list_item_name(argument.name, tensors.size()) : argument.name;
        Tensor& tensor = tensors.emplace_back(read_tensor(file_, node, name,
                                                          {.type = find_type(planned.type),
                                                           .shape = planned.shape,
                                                           .shape_is_computed = shape_is_computed(argument.name)}));
        tensor.is_output = true;
        if (!tensor.has_initial() && !argument.initial.empty() && !argument.in_place) {
            tensor.initial = std::vector{tensor.layout.type->load(argument.initial.data())};
        }
    }
    return tensors;
}

Job OperatorForm::bind(const operators::Plan& plan) const {
    Job job(file_);
    job.plan.grid.blocks[0] = plan.blocks;
    job.plan.questions = plan.questions;
    const uint32_t line = job.plan.line;
    std::map<std::string, int32_t> input_buffers;
    std::vector<int32_t> shaped_outputs;
    const auto add = [&](const Argument& argument, std::vector<Tensor> tensors) {
        return argument.is_list  ? job.add_list(std::move(tensors), line)
               : tensors.empty() ? -1
                                 : job.add_tensor(std::move(tensors[0]));
    };
    for (const Argument& argument : plan.arguments) {
        int32_t buffer = -1;
        switch (argument.kind) {
        case Argument::Kind::Input:
            buffer = add(argument, inputs_.contains(argument.name) ? inputs_.at(argument.name) : std::vector<Tensor>());
            input_buffers[argument.name] = buffer;
            break;
        case Argument::Kind::Output:
            if (std::vector<Tensor> tensors = outputs_of(argument, plan); !argument.in_place) {
                buffer = add(argument, std::move(tensors));
            } else if (input_buffers.at(argument.name) >= 0) {
                buffer = input_buffers.at(argument.name);
                const std::vector<uint32_t>& listed = job.plan.buffers[buffer].pointees;
                for (size_t i = 0; i < tensors.size(); ++i) {
                    job.add_in_place(std::move(tensors[i]),
                                     argument.is_list ? static_cast<int32_t>(listed.at(i)) : buffer);
                }
            }
            if (shape_is_computed(argument.name)) {
                shaped_outputs.push_back(buffer);
            }
            break;
        case Argument::Kind::OutputShapes:
            buffer = job.add_shapes(shaped_outputs, plan.output_shapes_bytes, line);
            break;
        case Argument::Kind::Workspace:
            // Some kernels ask for none, and yet return at once if the system's part is null.
            buffer = job.add_scratch(std::max(plan.workspace_bytes, system_workspace_bytes), false, line);
            break;
        case Argument::Kind::Tiling: buffer = job.add_bytes(plan.tiling, line); break;
        }
        job.plan.arguments.push_back({.buffer = buffer});
    }
    return job;
}

} // namespace davsim::launch_file

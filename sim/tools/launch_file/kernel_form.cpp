#include "tools/launch_file/kernel_form.h"

#include <algorithm>

#include <fmt/core.h>

#include "common/base/text.h"
#include "common/base/units.h"
#include "tools/launch_file/tiling.h"

namespace davsim::launch_file {
namespace {

using protocol::Described;

enum class ArgumentKind { Tensor, Scalar, Scratch, Tiling, List, Absent };

struct ArgumentForm {
    ArgumentKind kind;
    const char* description;
    std::vector<std::string> keys; ///< The second tells the kind
};

const ArgumentForm& form_of(const Node& argument) {
    static const std::vector<ArgumentForm> forms{
        {ArgumentKind::Scalar, "a scalar", {"name", "value", "dtype"}},
        {ArgumentKind::Scratch, "a workspace", {"name", "bytes", "fill"}},
        {ArgumentKind::Tiling, "a tiling", {"name", "tiling", "struct"}},
        {ArgumentKind::List, "a list of tensors", {"name", "list"}},
        {ArgumentKind::Absent, "a null pointer", {"name", "absent"}},
        {ArgumentKind::Tensor, "a tensor", tensor_keys()},
    };
    std::vector<std::string> all_keys;
    for (const ArgumentForm& form : forms) {
        std::ranges::copy_if(form.keys, std::back_inserter(all_keys),
                             [&](const std::string& key) { return std::ranges::count(all_keys, key) == 0; });
    }
    argument.allow(all_keys, "an argument");
    const ArgumentForm& form = *std::find_if(forms.begin(), forms.end() - 1,
                                             [&](const ArgumentForm& one) { return argument.find(one.keys[1]); });
    argument.allow(form.keys, form.description);
    return form;
}

/// Of a tensor or a list. Each has a seed of its own, so two random inputs differ.
std::vector<Tensor> tensors_of(const LaunchFile& file, const Node& argument, uint64_t position) {
    const std::string& name = argument["name"].text();
    if (argument.find("list") == nullptr) {
        return {read_tensor(file, argument, name, {.seed = position})};
    }
    std::vector<Tensor> tensors;
    for (const Node& item : argument["list"].items()) {
        item.allow({tensor_keys().begin() + 1, tensor_keys().end()}, "a tensor in a list");
        tensors.push_back(read_tensor(file, item, list_item_name(name, tensors.size()),
                                      {.seed = position + (uint64_t{tensors.size()} << 32U)}));
    }
    return tensors;
}

/// A pointer to bytes or to nothing says nothing of the elements.
bool is_untyped(const Described& pointee) { return pointee.form == Described::Form::Other || pointee.type == "uint8"; }

std::string type_text(const Described& part) {
    if (part.form == Described::Form::Pointer) {
        return is_untyped(part.children[0]) ? "GM_ADDR" : type_text(part.children[0]) + '*';
    }
    return part.form == Described::Form::Number ? std::string(find_type(part.type)->cpp_name)
           : part.type.empty()                  ? "struct"
                                                : part.type;
}

class Binder {
public:
    Binder(const LaunchFile& file, const protocol::Signature& signature)
        : file_(file), signature_(signature), job_(file) {}

    Job bind() {
        const std::vector<Node>& arguments = file_.root()["args"].items();
        check_order(arguments);
        for (position_ = 0; position_ < arguments.size(); ++position_) {
            job_.plan.arguments.push_back(bind(arguments[position_], signature_.parameters[position_]));
        }
        return std::move(job_);
    }

private:
    [[noreturn]] void refuse(const Node& node, std::string_view cause) const {
        node.refuse(fmt::format("{}\n  the entry is {}", cause, signature_text(signature_)));
    }

    /// An argument may have any name but another parameter's.
    void check_order(const std::vector<Node>& arguments) const {
        const std::vector<Described>& parameters = signature_.parameters;
        if (arguments.size() != parameters.size()) {
            const Node* list = file_.root().find("args");
            refuse(list != nullptr ? *list : file_.root(),
                   fmt::format("{} takes {} argument{}, but args has {}", signature_.kernel, parameters.size(),
                               parameters.size() == 1 ? "" : "s", arguments.size()));
        }
        for (size_t i = 0; i < arguments.size(); ++i) {
            const std::string& name = arguments[i]["name"].text();
            const size_t own = std::ranges::find(parameters, name, &Described::name) - parameters.begin();
            if (own != i && own < parameters.size()) {
                refuse(arguments[i], fmt::format("{} is argument {} here, but parameter {} of the entry. The arguments "
                                                 "go in the entry's order",
                                                 name, i + 1, own + 1));
            }
        }
    }

    [[noreturn]] void refuse_kind(const Node& argument, std::string_view given) const {
        const Described& parameter = signature_.parameters[position_];
        refuse(argument, fmt::format("{} is {}, but parameter {} is {} {}", argument["name"].text(), given,
                                     position_ + 1, type_text(parameter), parameter.name));
    }

    protocol::PlannedArgument bind(const Node& argument, const Described& parameter) {
        const ArgumentForm& form = form_of(argument);
        if (form.kind == ArgumentKind::Scalar && parameter.form == Described::Form::Number) {
            return {scalar(argument, *find_type(parameter.type))};
        }
        if (form.kind == ArgumentKind::Tiling && parameter.form == Described::Form::Struct) {
            return {tiling(argument, parameter)};
        }
        if (parameter.form != Described::Form::Pointer) {
            refuse_kind(argument, form.description);
        }
        const Described& pointee = parameter.children[0];
        const uint32_t line = argument.place.line;
        switch (form.kind) {
        case ArgumentKind::Tensor: return {.buffer = tensor(argument, pointee)};
        case ArgumentKind::List: return {.buffer = job_.add_list(tensors_of(file_, argument, position_), line)};
        case ArgumentKind::Scratch: return {.buffer = scratch(argument)};
        case ArgumentKind::Tiling: {
            const bool is_typed = pointee.form == Described::Form::Struct;
            std::string bytes = tiling(argument, is_typed ? pointee : choose_struct(signature_, argument));
            // Kernels copy a tiling in whole blocks.
            bytes.resize(round_up<size_t>(bytes.size(), block_bytes));
            return {.buffer = job_.add_bytes(std::move(bytes), line)};
        }
        case ArgumentKind::Absent:
            if (file_.number(argument["absent"]) != 1) {
                argument["absent"].refuse("'absent' can only be true. Give the tensor in its place");
            }
            return {};
        case ArgumentKind::Scalar: break;
        }
        refuse_kind(argument, form.description);
    }

    std::string scalar(const Node& argument, const ElementType& type) const {
        if (const Node* stated = argument.find("dtype"); stated != nullptr && &file_.type(*stated) != &type) {
            refuse_kind(argument, file_.type(*stated).name);
        }
        return array_of({&type}, {file_.number(argument["value"], type)}).bytes;
    }

    int32_t tensor(const Node& argument, const Described& pointee) {
        Tensor tensor = std::move(tensors_of(file_, argument, position_)[0]);
        const ElementType& type = *tensor.layout.type;
        if (pointee.form == Described::Form::Number && !is_untyped(pointee) && type.parts == 1 &&
            pointee.type != type.name) {
            refuse_kind(argument, fmt::format("a tensor of {}", type.name));
        }
        return job_.add_tensor(std::move(tensor));
    }

    int32_t scratch(const Node& argument) {
        const Node* fill = argument.find("fill");
        if (fill != nullptr && file_.number(*fill) != 0) {
            fill->refuse("a workspace can be filled only with 0. For other values make it a tensor");
        }
        const bool is_workspace = static_cast<int32_t>(position_) == signature_.workspace;
        return job_.add_scratch(file_.integer(argument["bytes"], 0, most_elements) +
                                    (is_workspace ? system_workspace_bytes : 0),
                                fill != nullptr, argument.place.line);
    }

    std::string tiling(const Node& argument, const Described& layout) {
        const Node& fields = argument["tiling"];
        std::string bytes = struct_bytes(file_, layout, fields);
        if (const std::vector<std::string> unset = zero_members(layout, fields); !unset.empty()) {
            job_.suspicions.push_back(fmt::format("{}:{}: note: these fields of {} are left at 0: {}",
                                                  fields.place.file, fields.place.line, type_text(layout),
                                                  join(unset, ", ")));
        }
        return bytes;
    }

    const LaunchFile& file_;
    const protocol::Signature& signature_;
    Job job_;
    size_t position_ = 0;
};

} // namespace

std::string list_item_name(const std::string& name, size_t index) { return fmt::format("{}.{}", name, index); }

std::string signature_text(const protocol::Signature& signature) {
    std::vector<std::string> parameters;
    parameters.reserve(signature.parameters.size());
    for (const Described& parameter : signature.parameters) {
        parameters.emplace_back(trim(type_text(parameter) + ' ' + parameter.name));
    }
    return fmt::format("{}({})", signature.kernel, join(parameters, ", "));
}

std::map<size_t, Tensor> survey_arguments(const LaunchFile& file) {
    const std::vector<Node>& arguments = file.root()["args"].items();
    std::ranges::for_each(arguments, form_of);
    const std::vector<std::string> names = names_of(arguments);
    std::map<size_t, Tensor> surveyed;
    for (size_t i = 0; i < arguments.size(); ++i) {
        if (const ArgumentKind kind = form_of(arguments[i]).kind;
            kind == ArgumentKind::Tensor || kind == ArgumentKind::List) {
            if (std::vector<Tensor> tensors = tensors_of(file, arguments[i], i); !tensors.empty()) {
                surveyed.emplace(i, std::move(tensors[0])).first->second.name = names[i];
            }
        }
    }
    return surveyed;
}

Job bind_arguments(const LaunchFile& file, const protocol::Signature& signature) {
    return Binder(file, signature).bind();
}

} // namespace davsim::launch_file

// Guesses by the words in names. A pointer called "tiling" gets the fields of a struct. Tensors called "out", "dst" or
// "result" are the outputs, or else the last tensor is. A number such as "tileLength" or "tailSize" gets its share of
// the parameter `length`, as if the work divided evenly among blocks and tiles.
#include "tools/launch_file/draft.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "common/base/text.h"
#include "tools/launch_file/expression.h"
#include "tools/launch_file/kernel_form.h"

namespace davsim::launch_file {
namespace {

using protocol::Described;

constexpr std::string_view draft_head =
    "# Run this with `davsim run FILE`. Paths are relative to this file, and docs/launch-files.md has every key.\n";

constexpr std::string_view draft_tail = R"(
# A tensor's values come from one of:   file: x.npy    file: x.bin    values: [1, 2, 3]    fill: 0
#                                       fill: {low: -1, high: 1, seed: 7}    file: all.safetensors, key: x
# An output can be checked and kept:    expect: y.npy, rtol: 1e-3, atol: 1e-5    save: out.npy
)";

bool mentions(const std::string& name, std::initializer_list<std::string_view> parts) {
    return std::ranges::any_of(parts, [&](auto part) { return lower_case(name).find(part) != std::string::npos; });
}

std::string settings_text(const DraftSettings& settings) {
    std::vector<std::string> defines;
    for (const std::string& define : settings.defines) {
        const size_t equals = define.find('=');
        defines.push_back(yaml_text(define.substr(0, equals)) + ": " +
                          (equals == std::string::npos ? "1" : yaml_text(define.substr(equals + 1))));
    }
    std::vector<std::string> dirs;
    std::ranges::transform(settings.include_dirs, std::back_inserter(dirs), yaml_text);
    return (defines.empty() ? "" : fmt::format("defines: {{{}}}\n", join(defines, ", "))) +
           (dirs.empty() ? "" : fmt::format("include: [{}]\n", join(dirs, ", ")));
}

std::string fields_text(const Described& layout, size_t indent) {
    std::string text;
    for (const Described& member : layout.children) {
        const std::string start = std::string(indent, ' ') + member.name + ':';
        if (member.form == Described::Form::Number) {
            text += fmt::format("{} {}  # {}\n", start, member.type == "bool" ? "false" : guess_for(member.name),
                                member.type);
        } else if (member.form == Described::Form::Struct) {
            text += fmt::format("{}  # {}\n{}", start, member.type, fields_text(member, indent + 2));
        } else if (member.form == Described::Form::Array) {
            const Described& element = member.children[0];
            text += fmt::format("{} []  # up to {} of {}\n", start, member.bytes / element.bytes,
                                element.type.empty() ? "its rows" : element.type);
        }
    }
    return text;
}

/// The struct that a parameter is or points to, if any.
const Described* tiling_of(const Described& parameter, const protocol::Signature& signature) {
    const Described& target = parameter.form == Described::Form::Pointer ? parameter.children[0] : parameter;
    if (target.form == Described::Form::Struct) {
        return &target;
    }
    if (parameter.form != Described::Form::Pointer || !mentions(parameter.name, {"tiling"}) ||
        signature.structs.empty()) {
        return nullptr;
    }
    const auto named =
        std::ranges::find_if(signature.structs, [](auto& one) { return mentions(one.name, {"tiling"}); });
    return named != signature.structs.end() ? &*named : signature.structs.data();
}

std::string tensor_text(const std::string& name, const Described& pointee, const KernelDraft& kernel, bool is_output) {
    const auto cast = kernel.element_types.find(kernel.element_types.contains(name) ? name : "");
    const ElementType* type = find_type(pointee.type.empty() || pointee.type == "uint8" ? cast->second : pointee.type);
    return fmt::format("  - {{name: {}, dtype: {}, shape: [length]{}}}{}\n", name,
                       type != nullptr ? type->name : "float16", is_output ? "" : ", fill: random",
                       is_output ? "  # no values: an output" : "");
}

std::string port_text(const operators::Port& port, bool is_input, bool infers_shapes) {
    std::string keys;
    if (is_input || !infers_shapes) {
        keys = fmt::format("dtype: {}, shape: {}", port.types.empty() ? "float16" : port.types[0],
                           port.is_scalar ? "[1]" : "[rows, columns]");
    }
    if (port.presence == operators::Presence::List) {
        keys = fmt::format("list: [{{{}}}]", keys);
    }
    const std::set<std::string> types(port.types.begin(), port.types.end());
    const bool is_optional = port.presence == operators::Presence::Optional;
    return fmt::format("  {}- {{name: {}{}{}}}  # {}{}{}\n", is_optional ? "# " : "", yaml_text(port.name),
                       keys.empty() ? "" : ", ", keys, is_optional ? "optional; " : "",
                       join({types.begin(), types.end()}, ", "),
                       port.needs_values ? "; the tiling reads its values" : "");
}

std::string attribute_text(const operators::Attribute& attribute) {
    std::vector<std::string> values;
    std::ranges::transform(attribute.values, std::back_inserter(values), [&](const std::string& one) {
        return attribute.type == operators::list_of_lists_type ? '[' + one + ']' : yaml_text(one);
    });
    const std::string value = attribute.type.starts_with("list") ? '[' + join(values, ", ") + ']'
                              : !values.empty()                  ? values[0]
                              : attribute.type == "string"       ? "\"\""
                              : attribute.type == "bool"         ? "false"
                                                                 : "1";
    return fmt::format("  {}: {}  # {}, {}\n", yaml_text(attribute.name), value, attribute.type,
                       attribute.required ? "required" : "optional");
}

} // namespace

std::string yaml_text(std::string_view text) {
    const auto is_plain = [](char c) { return is_identifier(std::string{'_', c}) || c == '.' || c == '/' || c == '-'; };
    if (!text.empty() && text != "-" && lower_case(text) != "null" && std::ranges::all_of(text, is_plain)) {
        return std::string(text);
    }
    std::string quoted = "\"";
    for (const char c : text) {
        const bool is_special = c == '"' || c == '\\' || static_cast<unsigned char>(c) < ' ';
        quoted += is_special ? fmt::format("\\x{:02x}", c) : std::string(1, c);
    }
    return quoted + '"';
}

std::string guess_for(const std::string& name) {
    if (mentions(name, {"tail", "last", "remain", "offset"})) {
        return "0";
    }
    if (!mentions(name, {"len", "size", "count", "total", "elem"}) && name != "n") {
        return mentions(name, {"core", "block"}) ? "blocks" : mentions(name, {"tile"}) ? "8" : "1";
    }
    return mentions(name, {"tile"}) ? "128" : mentions(name, {"core", "block"}) ? "length / blocks" : "length";
}

std::string kernel_draft(const DraftSettings& settings, const KernelDraft& kernel) {
    const protocol::Signature& signature = kernel.signature;
    std::string text = fmt::format("{}# The entry is {}.\n"
                                   "# Its types are from the source. The sizes, the values and which tensor is an "
                                   "output are guesses: check them.\n"
                                   "kernel: {}\nentry: {}\n{}",
                                   draft_head, signature_text(signature), yaml_text(settings.path),
                                   yaml_text(signature.kernel), settings_text(settings));
    if (!kernel.template_arguments.empty()) {
        text += fmt::format("template: [{}]\n", join(kernel.template_arguments, ", "));
    }
    if (!kernel.tiling_key.empty()) {
        text += fmt::format("tiling_key: {}  # which TILING_KEY_IS is true\n", kernel.tiling_key);
    }
    text += "params: {length: 16384}  # usable, with arithmetic, wherever a number goes; change one with --param\n";
    text += kernel.has_threads ? "threads: 256  # of each block, or [x, y, z]. SIMT needs --hw ascend950pr\n"
                                 "blocks: ceil_div(length, threads)  # or: all, or [x, y, z]\n"
                                 "dynamic_shared_bytes: 0  # for extern __ubuf__ arrays\n"
                               : "blocks: 8  # or: all\n";
    text += "args:  # in the entry's order\n";

    const std::vector<Described>& parameters = signature.parameters;
    const auto is_tensor = [&](const Described& one) {
        return one.form == Described::Form::Pointer && tiling_of(one, signature) == nullptr &&
               &one - parameters.data() != signature.workspace;
    };
    const auto is_named_output = [](const Described& one) { return mentions(one.name, {"out", "dst", "result"}); };
    const auto last_tensor = std::find_if(parameters.rbegin(), parameters.rend(), is_tensor);
    for (const Described& parameter : parameters) {
        const std::string name =
            parameter.name.empty() ? fmt::format("argument{}", &parameter - parameters.data() + 1) : parameter.name;
        if (const Described* tiling = tiling_of(parameter, signature)) {
            text += fmt::format("  - name: {}\n    tiling:  # the fields of {}\n{}", name, tiling->type,
                                fields_text(*tiling, 6));
        } else if (is_tensor(parameter)) {
            const bool is_output = std::ranges::any_of(parameters, is_named_output) ? is_named_output(parameter)
                                                                                    : &parameter == &*last_tensor;
            text += tensor_text(name, parameter.children[0], kernel, is_output);
        } else if (parameter.form == Described::Form::Pointer) {
            text +=
                fmt::format("  - {{name: {}, bytes: 0}}  # the kernel's own part; davsim adds the system's\n", name);
        } else {
            text += fmt::format("  - {{name: {}, value: {}}}  # {}\n", name,
                                parameter.type == "bool" ? "false" : guess_for(name), parameter.type);
        }
    }
    return text.append(draft_tail);
}

std::string operator_draft(const DraftSettings& settings, const operators::Definition& definition) {
    std::string text =
        fmt::format("{}# The operator's own tiling function chooses the blocks, the workspace and the tiling. The "
                    "shapes are guesses.\n"
                    "operator: {}\nop: {}\n{}"
                    "params: {{rows: 8, columns: 2048}}  # usable, with arithmetic, wherever a number goes; change one "
                    "with --param\n"
                    "inputs:  # random unless you give values\n",
                    draft_head, yaml_text(settings.path), yaml_text(definition.name), settings_text(settings));
    for (const operators::Port& port : definition.inputs) {
        text += port_text(port, true, definition.infers_shapes);
    }
    text += definition.infers_shapes ? "outputs:  # the operator infers a dtype or shape that you leave out\n"
                                     : "outputs:\n";
    for (const operators::Port& port : definition.outputs) {
        text += port_text(port, false, definition.infers_shapes);
    }
    text += definition.attributes.empty() ? "" : "attrs:\n";
    for (const operators::Attribute& attribute : definition.attributes) {
        text += attribute_text(attribute);
    }
    return text.append(draft_tail);
}

} // namespace davsim::launch_file

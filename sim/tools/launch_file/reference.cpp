#include "tools/launch_file/reference.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "common/base/paths.h"
#include "common/base/process.h"
#include "common/base/text.h"
#include "tools/launch_file/expression.h"
#include "tools/launch_file/job.h"

namespace davsim::launch_file {
namespace {

using nlohmann::json;

std::string dumped(const json& value) { return value.dump(-1, ' ', false, json::error_handler_t::replace); }

/// A number, a type's name, other text, or a list of those.
std::string python_text(const LaunchFile& file, const Node& node) {
    if (node.kind == Node::Kind::List) {
        std::vector<std::string> items;
        for (const Node& item : node.items()) {
            items.push_back(python_text(file, item));
        }
        return "[" + join(items, ", ") + "]";
    }
    if (const ElementType* type = file.type_named(node.scalar)) {
        return dumped(type->name);
    }
    try {
        const Number value = file.number(node);
        return std::isnan(value)   ? "NaN"
               : std::isinf(value) ? (value < 0 ? "-Infinity" : "Infinity")
                                   : number_text(value);
    } catch (const InputError&) {
        return dumped(node.scalar);
    }
}

/// One that NumPy has, and that holds all values of `type`.
const ElementType* answer_type(const ElementType& type) {
    if (type.is_floating) {
        return find_type(type.parts == 2 ? "complex64" : type.bytes == 8 ? "float64" : "float32");
    }
    return find_type(type.name == "uint64" ? "uint64" : "int64");
}

} // namespace

Reference::Reference(const LaunchFile& file) : node_(file.root()["reference"]) {
    Node path = node_;
    if (const size_t colon = path.text().rfind(':');
        colon != std::string::npos && is_identifier(path.scalar.substr(colon + 1))) {
        function_ = path.scalar.substr(colon + 1);
        path.scalar.resize(colon);
    }
    path_ = file.path(path);
    if (std::error_code error; !is_regular_file(path_, error)) {
        node_.refuse(fmt::format("cannot find {}. Paths are relative to the launch file", path_.string()));
    }
    for (const Node& parameter : file.root()["params"].entries()) {
        values_[parameter.key] = python_text(file, {.kind = Node::Kind::Scalar, .scalar = parameter.key});
    }
    for (const Node& attribute : file.root()["attrs"].entries()) {
        values_[attribute.key] = python_text(file, attribute);
    }
    for (const Node& argument : file.root()["args"].items()) {
        if (const Node* value = argument.find("value")) {
            values_[argument["name"].scalar] = python_text(file, *value);
        }
    }
}

std::vector<std::optional<Array>> Reference::call(int inputs_file, const std::vector<Operand>& inputs,
                                                  const std::vector<Operand>& outputs) const {
    const Descriptor answer = shared_file();
    json request{{"file", path_.string()},     {"function", function_},          {"values", values_},
                 {"inputs_file", inputs_file}, {"answer_file", answer.number()}, {"inputs", json::array()},
                 {"outputs", json::array()}};
    for (const auto& [name, layout, offset, is_optional] : inputs) {
        request["inputs"].push_back({{"name", name},
                                     {"dtype", layout.type->name},
                                     {"shape", layout.shape},
                                     {"offset", offset},
                                     {"bytes", layout.packed_bytes()}});
    }
    for (const Operand& output : outputs) {
        request["outputs"].push_back({{"name", output.name},
                                      {"dtype", answer_type(*output.layout.type)->name},
                                      {"shape", output.layout.shape},
                                      {"optional", output.is_optional}});
    }
    const char* python = std::getenv("DAVSIM_PYTHON");
    const Outcome outcome = node_.blame([&] {
        try {
            return run_process(
                {.arguments = {python != nullptr ? python : "python3", "-B", data_dir() / "python/call_reference.py"},
                 .input = dumped(request)});
        } catch (const InputError& error) {
            throw InputError(fmt::format("{}. Set DAVSIM_PYTHON to a Python that has NumPy", error.what()));
        }
    });
    if (outcome.status != 0) {
        node_.refuse(fmt::format("the reference {} fails: {}", path_.string(), trim(outcome.errors)));
    }
    fmt::print(stderr, "{}{}", outcome.output, outcome.errors);

    const std::string is_given = protocol::read_at(answer.number(), 0, outputs.size());
    std::vector<std::optional<Array>> values(outputs.size());
    uint64_t offset = outputs.size();
    for (size_t index = 0; index < outputs.size(); ++index) {
        if (is_given[index] != 0) {
            const Layout layout{answer_type(*outputs[index].layout.type), outputs[index].layout.shape};
            values[index] = {layout, protocol::read_at(answer.number(), offset, layout.packed_bytes())};
            offset += layout.packed_bytes();
        }
    }
    return values;
}

} // namespace davsim::launch_file

#include "tools/launch_file/launch_file.h"

#include <algorithm>
#include <ranges>

#include <fmt/core.h>

#include "common/base/text.h"
#include "tools/launch_file/expression.h"

namespace davsim::launch_file {

bool is_launch_file(const std::filesystem::path& path) {
    const std::string extension = lower_case(path.extension().string());
    return extension == ".yaml" || extension == ".yml";
}

LaunchFile::LaunchFile(Node root, const std::vector<std::string>& parameters, const OfferedTensors* offered)
    : root_(std::move(root)), dir_(std::filesystem::path(root_.place.file).parent_path()), offered_(offered) {
    const std::vector<std::string> kernel_keys{
        "kernel",     "entry", "template", "blocks",  "threads", "dynamic_shared_bytes",
        "tiling_key", "args",  "params",   "defines", "include", "save",
        "reference",  "ranges"};
    const std::vector<std::string> operator_keys{"operator", "op",      "inputs", "outputs",   "attrs", "params",
                                                 "defines",  "include", "save",   "reference", "ranges"};
    if (root_.find("kernel") == nullptr && !is_operator()) {
        if (root_.find("extends") != nullptr) {
            root_.refuse("this is a hardware file, which goes after --hw");
        }
        std::vector<std::string> keys = kernel_keys;
        keys.insert(keys.end(), operator_keys.begin(), std::ranges::find(operator_keys, "params"));
        keys.emplace_back("steps");
        root_.allow(keys, "a launch file");
        root_.refuse(
            "a launch file starts with 'kernel: FILE' or 'operator: DIRECTORY'. `davsim init PATH` writes one");
    }
    root_.allow(is_operator() ? operator_keys : kernel_keys,
                fmt::format("{} {}", is_operator() ? "an operator's" : "a kernel's", offered ? "step" : "launch file"));
    read_parameters(parameters);
}

void LaunchFile::read_parameters(const std::vector<std::string>& overrides) {
    std::vector<Node> parameters = root_["params"].entries();
    std::vector<std::string> names;
    std::ranges::transform(parameters, std::back_inserter(names), &Node::key);
    for (const std::string& text : overrides) {
        const size_t equals = text.find('=');
        if (equals == std::string::npos) {
            throw InputError(fmt::format("--param takes NAME=VALUE, not '{}'", text));
        }
        const std::string name(trim(text.substr(0, equals)));
        const auto found = std::ranges::find(parameters, name, &Node::key);
        if (found == parameters.end()) {
            throw InputError(
                fmt::format("{} has no parameter '{}'{}", root_.place.file, name, suggestion(name, names)));
        }
        *found = {Node::Kind::Scalar, name, std::string(trim(text.substr(equals + 1))), {}, {"--param " + text}};
    }
    for (const Node& parameter : parameters) {
        if (!is_identifier(parameter.key)) {
            parameter.refuse(
                fmt::format("a parameter's name has letters, digits and '_' only, unlike '{}'", parameter.key));
        }
        if (const ElementType* named = type_named(parameter.text())) {
            types_[parameter.key] = named;
        } else {
            numbers_[parameter.key] = number(parameter);
        }
    }
}

Number LaunchFile::number(const Node& node) const {
    const std::string& text = node.text();
    const auto look_up = [&](const std::string& name) {
        if (const auto found = numbers_.find(name); found != numbers_.end()) {
            return found->second;
        }
        if (types_.contains(name)) {
            throw InputError(fmt::format("the parameter '{}' is a type, not a number", name));
        }
        if (root_["params"].find(name) != nullptr) {
            throw InputError(fmt::format("a parameter may use only those before it, and '{}' is not", name));
        }
        std::vector<std::string> names;
        std::ranges::transform(numbers_, std::back_inserter(names), [](const auto& one) { return one.first; });
        throw InputError(fmt::format("the file has no parameter '{}'{}", name, suggestion(name, names)));
    };
    try {
        return evaluate(text, look_up);
    } catch (const InputError& error) {
        node.refuse(fmt::format("{}: '{}' is not a number: {}", node.key, text.substr(0, 100), error.what()));
    }
}

Number LaunchFile::number(const Node& node, const ElementType& type) const {
    const Number value = number(node);
    if (const std::string cause = type.misfit(value); !cause.empty()) {
        const bool divides = !type.is_floating && !is_whole(value) && node.scalar.find('/') != std::string::npos;
        node.refuse(fmt::format("{}: {}{}", node.key, cause, divides ? ". Round with // or ceil_div(a, b)" : ""));
    }
    return value;
}

int64_t LaunchFile::integer(const Node& node, int64_t lowest, int64_t highest) const {
    const auto value = static_cast<int64_t>(number(node, *find_type("int64")));
    if (value < lowest || value > highest) {
        node.refuse(fmt::format("{}: {} is not from {} to {}", node.key, value, lowest, highest));
    }
    return value;
}

const ElementType* LaunchFile::type_named(const std::string& name) const {
    const auto parameter = types_.find(name);
    return parameter != types_.end() ? parameter->second : find_type(name);
}

const ElementType& LaunchFile::type(const Node& node) const {
    const ElementType* named = type_named(node.text());
    if (named == nullptr) {
        node.refuse(fmt::format("davsim has no type '{}'{}", node.scalar, suggestion(node.scalar, type_names())));
    }
    return *named;
}

TensorShape LaunchFile::shape(const Node& node) const {
    if (node.kind == Node::Kind::Null || node.scalar.find(',') != std::string::npos ||
        (node.scalar.starts_with('(') && node.scalar.find(')') == std::string::npos)) {
        node.refuse("a shape is written in square brackets: [8, 2048], or [] for a single value");
    }
    TensorShape extents;
    for (const Node& extent : node.kind == Node::Kind::Scalar ? std::vector{node} : node.items()) {
        extents.push_back(integer(extent, 0, most_elements));
    }
    node.blame([&] { element_count(extents); });
    return extents;
}

const Offered& LaunchFile::earlier_tensor(const Node& node) const {
    if (offered_ == nullptr) {
        node.refuse("'from' names a tensor of an earlier step, and this launch file has no 'steps'");
    }
    const auto found = offered_->find(node.text());
    if (found == offered_->end()) {
        std::vector<std::string> names;
        std::ranges::copy(std::views::keys(*offered_), std::back_inserter(names));
        node.refuse(
            fmt::format("from: no earlier step has '{}', as STEP.NAME{}", node.scalar, suggestion(node.scalar, names)));
    }
    if (found->second.shape_is_computed) {
        node.refuse(fmt::format("from: the shape of {} is known only once its kernel has run. Save it, and start "
                                "another launch file there",
                                node.scalar));
    }
    return found->second;
}

std::filesystem::path LaunchFile::path(const Node& node) const {
    if (node.text().empty()) {
        node.refuse(fmt::format("{}: the path is empty", node.key));
    }
    return dir_ / node.scalar;
}

std::string LaunchFile::cpp_text(const Node& node) const {
    if (const ElementType* named = type_named(node.text())) {
        return std::string(named->cpp_name);
    }
    if (node.scalar.find('\n') != std::string::npos) {
        node.refuse(fmt::format("{}: the value must be on one line", node.key));
    }
    const bool computes = std::ranges::any_of(
        names_in(node.scalar), [&](const std::string& name) { return root_["params"].find(name) != nullptr; });
    return computes ? number_text(number(node)) : node.scalar;
}

std::vector<std::string> LaunchFile::defines() const {
    std::vector<std::string> all;
    for (const Node& entry : root_["defines"].entries()) {
        if (!is_identifier(entry.key)) {
            entry.refuse(fmt::format("'{}' is not a macro's name. Write defines: {{NAME: VALUE}}", entry.key));
        }
        all.push_back(entry.kind == Node::Kind::Null ? entry.key : entry.key + '=' + cpp_text(entry));
    }
    return all;
}

std::vector<std::string> LaunchFile::paths(std::string_view key) const {
    const Node& node = root_[key];
    std::vector<std::string> all;
    for (const Node& one : node.kind == Node::Kind::Scalar ? std::vector{node} : node.items()) {
        all.push_back(path(one));
        if (std::error_code error; !std::filesystem::exists(all.back(), error)) {
            one.refuse(fmt::format("cannot find {}. Paths are relative to the launch file", all.back()));
        }
    }
    return all;
}

} // namespace davsim::launch_file

#include "tools/launch_file/steps.h"

#include <algorithm>

#include <fmt/core.h>

#include "common/base/text.h"
#include "tools/launch_file/tensor.h"

namespace davsim::launch_file {
namespace {

std::vector<Node> as_list(const Node& node) {
    return node.kind == Node::Kind::Scalar ? std::vector{node} : node.items();
}

/// Where two have one name, the first define counts, and the last parameter.
Node root_of(const Node& step, const Node& common) {
    Node root = step;
    std::erase_if(root.children, [](const Node& entry) {
        return entry.key == "name" || entry.key == "stream" || entry.key == "params" || entry.key == "defines" ||
               entry.key == "include";
    });
    const auto add = [&](const char* key, Node::Kind kind, std::vector<Node> first, const std::vector<Node>& second) {
        first.insert(first.end(), second.begin(), second.end());
        root.children.push_back({kind, key, "", std::move(first), step.place});
    };
    add("params", Node::Kind::Map, common["params"].entries(), step["params"].entries());
    add("defines", Node::Kind::Map, step["defines"].entries(), common["defines"].entries());
    add("include", Node::Kind::List, as_list(step["include"]), as_list(common["include"]));
    if (const Node* save = common.find("save"); save != nullptr && step.find("save") == nullptr) {
        root.children.push_back(*save);
        root.children.back().scalar = std::filesystem::path(save->text()) / step["name"].scalar;
    }
    return root;
}

} // namespace

std::vector<StepFile> split_steps(const Node& root, const std::vector<std::string>& parameters) {
    root.allow({"steps", "params", "defines", "include", "save", "ranges"}, "a launch file with steps");
    const std::vector<Node>& items = root["steps"].items();
    if (items.empty() || items.size() > most_steps) {
        root["steps"].refuse(fmt::format("steps: give from 1 to {} kernels or operators", most_steps));
    }
    const std::vector<std::string> names = names_of(items);
    std::vector<StepFile> steps;
    std::vector<std::string> known;
    for (size_t index = 0; index < items.size(); ++index) {
        if (items[index].find("kernel") == nullptr && items[index].find("operator") == nullptr) {
            items[index].refuse(fmt::format("the step {} needs 'kernel: FILE' or 'operator: DIRECTORY'", names[index]));
        }
        steps.push_back({names[index], items[index]["stream"], root_of(items[index], root)});
        for (const Node& parameter : steps.back().root["params"].entries()) {
            if (std::ranges::count(known, parameter.key) == 0) {
                known.push_back(parameter.key);
            }
        }
    }
    for (const std::string& text : parameters) {
        const std::string name(trim(text.substr(0, text.find('='))));
        if (std::ranges::count(known, name) == 0) {
            throw InputError(fmt::format("{} has no parameter '{}'{}", root.place.file, name, suggestion(name, known)));
        }
        for (StepFile& step : steps) {
            if (step.root["params"].find(name) != nullptr) {
                step.parameters.push_back(text);
            }
        }
    }
    return steps;
}

} // namespace davsim::launch_file

#include "tools/launch_file/node.h"

#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "common/base/text.h"
#include "common/base/units.h"
#include "common/config/yaml_file.h"

namespace davsim::launch_file {
namespace {

constexpr size_t largest_launch_file_bytes = 1 * MiB;
/// An alias repeats a part of the tree, so the file's size does not limit these.
constexpr size_t most_nodes = 200'000;
constexpr size_t most_text_bytes = 16 * MiB;
constexpr unsigned most_levels = 40;
constexpr size_t most_names_listed = 24;

class TreeCopier {
public:
    explicit TreeCopier(std::string_view kind) : kind_(kind) {}

    Node copy(const YAML::Node& from, const std::string& key, const SourceLocation& place, unsigned level) {
        Node node{.key = key, .scalar = from.IsScalar() ? from.Scalar() : "", .place = place};
        text_bytes_ += key.size() + node.scalar.size();
        if (++nodes_ > most_nodes || text_bytes_ > most_text_bytes || level > most_levels) {
            node.refuse(fmt::format("{} is limited to {} values, {} of text and {} levels, aliases included. "
                                    "Put many values in a .npy file",
                                    kind_, format_count(most_nodes), format_bytes(most_text_bytes), most_levels));
        }
        const auto place_of = [&](const YAML::Node& one) { return SourceLocation{place.file, one.Mark().line + 1U}; };
        if (from.IsScalar()) {
            node.kind = Node::Kind::Scalar;
        } else if (from.IsSequence()) {
            node.kind = Node::Kind::List;
            for (const YAML::Node& item : from) {
                node.children.push_back(copy(item, key, item.IsNull() ? place : place_of(item), level + 1));
            }
        } else if (from.IsMap()) {
            node.kind = Node::Kind::Map;
            std::map<std::string, uint32_t> lines;
            for (const auto& entry : from) {
                const std::string& name = entry.first.Scalar();
                const Node& child =
                    node.children.emplace_back(copy(entry.second, name, place_of(entry.first), level + 1));
                if (const auto [first, is_new] = lines.emplace(name, child.place.line); !is_new) {
                    child.refuse(fmt::format("{} is given twice; first on line {}", name, first->second));
                }
            }
        }
        return node;
    }

private:
    std::string_view kind_;
    size_t nodes_ = 0;
    size_t text_bytes_ = 0;
};

} // namespace

PlacedError::PlacedError(const SourceLocation& place, std::string_view cause)
    : InputError(place.line == 0 ? fmt::format("{}: {}", place.file, cause)
                                 : fmt::format("{}:{}: {}", place.file, place.line, cause)) {}

void Node::refuse(std::string_view cause) const { throw PlacedError(place, cause); }

const std::string& Node::text() const {
    if (kind != Kind::Scalar) {
        refuse(fmt::format("{}: {}", key, kind == Kind::Null ? "the value is missing" : "expected a single value"));
    }
    return scalar;
}

const std::vector<Node>& Node::items() const {
    if (kind != Kind::List && kind != Kind::Null) {
        refuse(fmt::format("{}: expected a list, as in [a, b] or lines that start with '-'", key));
    }
    return children;
}

const std::vector<Node>& Node::entries() const {
    if (kind != Kind::Map && kind != Kind::Null) {
        refuse(fmt::format("{}{}expected keys with values, as in {{key: value}}", key, key.empty() ? "" : ": "));
    }
    return children;
}

const Node* Node::find(std::string_view name) const {
    const auto found = std::ranges::find(entries(), name, &Node::key);
    return found == children.end() ? nullptr : &*found;
}

const Node& Node::need(std::string_view name, std::string_view purpose) const {
    const Node* found = find(name);
    if (found == nullptr) {
        refuse(fmt::format("'{}' is missing: {}", name, purpose));
    }
    return *found;
}

const Node& Node::operator[](std::string_view name) const {
    static const Node nothing;
    const Node* found = find(name);
    return found != nullptr ? *found : nothing;
}

void Node::allow(const std::vector<std::string>& keys, std::string_view owner) const {
    for (const Node& entry : entries()) {
        if (std::ranges::find(keys, entry.key) != keys.end()) {
            continue;
        }
        // Inside {} YAML reads `name:x` as one key.
        entry.refuse(entry.key.find(':') != std::string::npos
                         ? fmt::format("'{}' needs a plain space after its colon", entry.key)
                         : fmt::format("{} has no key '{}'{}", owner, entry.key, suggestion(entry.key, keys)));
    }
}

std::string suggestion(std::string_view name, const std::vector<std::string>& known) {
    if (known.empty()) {
        return ". It has none";
    }
    const bool lists = known.size() > 1 && known.size() <= most_names_listed;
    return fmt::format("; did you mean '{}'?{}", nearest(name, known), lists ? " It has " + join(known, ", ") : "");
}

Node read_tree(const std::filesystem::path& path, std::string_view kind) {
    const YAML::Node root = config::load_yaml(path, kind, largest_launch_file_bytes);
    return TreeCopier(kind).copy(root, "", {path.string(), root.IsNull() ? 1 : root.Mark().line + 1U}, 0);
}

} // namespace davsim::launch_file

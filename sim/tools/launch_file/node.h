// A launch file's YAML as a tree that knows its lines. Whatever does not fit is refused at its line.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/error.h"
#include "common/base/source_location.h"

namespace davsim::launch_file {

/// An InputError that starts with its file and line already.
class PlacedError : public InputError {
public:
    PlacedError(const SourceLocation& place, std::string_view cause);
    explicit PlacedError(const std::string& whole) : InputError(whole) {}
};

struct Node {
    enum class Kind { Null, Scalar, List, Map };

    Kind kind = Kind::Null;
    std::string key; ///< Its own, or that of the list that it is in
    std::string scalar;
    std::vector<Node> children;
    SourceLocation place;

    [[noreturn]] void refuse(std::string_view cause) const;

    const std::string& text() const;
    /// Those of a list. Nothing counts as an empty one.
    const std::vector<Node>& items() const;
    /// Those of a map. Nothing counts as an empty one.
    const std::vector<Node>& entries() const;

    const Node* find(std::string_view name) const;
    /// `purpose` follows the complaint that it is missing.
    const Node& need(std::string_view name, std::string_view purpose) const;
    /// The entry, or nothing.
    const Node& operator[](std::string_view name) const;
    /// Refuses any other key. `owner` is what has them: "a tensor".
    void allow(const std::vector<std::string>& keys, std::string_view owner) const;

    /// Calls `work`, and puts this node's line to any InputError that has none.
    template <typename Work>
    auto blame(const Work& work) const {
        try {
            return work();
        } catch (const PlacedError&) {
            throw;
        } catch (const InputError& error) {
            refuse(error.what());
        }
    }
};

/// `Node::blame`, where only the place of the node has been kept.
template <typename Work>
auto at_place(const SourceLocation& place, const Work& work) {
    return Node{.place = place}.blame(work);
}

/// "; did you mean 'x'? It has x, y, z", to follow a complaint about a name.
std::string suggestion(std::string_view name, const std::vector<std::string>& known);

Node read_tree(const std::filesystem::path& path, std::string_view kind = "a launch file");

} // namespace davsim::launch_file

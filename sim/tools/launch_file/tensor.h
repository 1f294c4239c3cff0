// One tensor of a launch file: where its values come from, and what becomes of them.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <variant>

#include "tools/launch_file/compare.h"
#include "tools/launch_file/data_file.h"
#include "tools/launch_file/launch_file.h"

namespace davsim::launch_file {

/// Nothing, a file, one number for all elements or one for each, random numbers, an earlier step's tensor, or what a
/// reference gave.
using Values =
    std::variant<std::monostate, DataFile, std::vector<Number>, RandomFill, Borrowed, std::shared_ptr<const Array>>;

struct Tensor {
    std::string name;
    SourceLocation place;
    Layout layout;
    Values initial;
    Values expected;
    Tolerance tolerance;
    std::filesystem::path save;
    std::optional<TensorShape> expected_shape; ///< Empty if one number serves all elements
    bool is_output = false;                    ///< It is copied back to the host

    bool has_initial() const { return initial.index() != 0; }
    bool has_expected() const { return expected.index() != 0; }
    const Borrowed* borrowed() const { return std::get_if<Borrowed>(&initial); }
    /// Of values that are not borrowed.
    ArrayView make(const Values& values) const;
    /// Hands `work` what `make` gives. If a file cannot be read meanwhile, that is an error at the tensor's place.
    void use(const Values& values, const std::function<void(const ArrayView&)>& work) const;
};

/// What is known of a tensor beside what the file says, which comes first.
struct TensorHints {
    const ElementType* type = nullptr;
    std::optional<TensorShape> shape;
    uint64_t seed = 0;
    bool is_input = false;          ///< It has random values unless it is given others
    bool shape_is_computed = false; ///< The kernel says how much of it is the result
};

const std::vector<std::string>& tensor_keys();

/// As much of the type and shape as the keys and the initial values give.
TensorHints stated_layout(const LaunchFile& file, const Node& node);
/// As much of them as the expected values give.
TensorHints expected_layout(const LaunchFile& file, const Node& node, const ElementType* type);

Tensor read_tensor(const LaunchFile& file, const Node& node, const std::string& name, const TensorHints& hints);

/// The `name` of each item, which must differ.
std::vector<std::string> names_of(const std::vector<Node>& items);

} // namespace davsim::launch_file

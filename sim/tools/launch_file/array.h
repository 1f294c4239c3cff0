// A tensor's values in davsim's own memory.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tools/launch_file/element_type.h"

namespace davsim::launch_file {

using TensorShape = std::vector<int64_t>;

constexpr size_t most_axes = 25;
constexpr uint64_t most_elements = uint64_t{1} << 40U;
/// For `load_all` and `store_all`: few enough to stay in the processor's cache.
constexpr size_t parts_in_batch = 1024;

/// Throws InputError past `most_axes` or `most_elements`.
uint64_t element_count(const TensorShape& shape);
/// "[8, 2048]"
std::string shape_text(const TensorShape& shape);
/// Whether they order the same elements in the same way: one is flat, or they differ only in axes of length 1.
bool same_elements(const TensorShape& a, const TensorShape& b);

struct Layout {
    const ElementType* type = nullptr;
    TensorShape shape;

    uint64_t count() const { return element_count(shape); }
    /// On the device and in a .bin file, where two int4 share a byte.
    uint64_t packed_bytes() const { return type->is_nibble() ? (count() + 1) / 2 : count() * type->bytes; }
    /// "float16 [8, 2048]"
    std::string text() const;
};

struct Array {
    Layout layout;
    std::string bytes; ///< In C order, with a whole byte for each int4
};

/// `values` has one number for each element, or one for all. The type must hold them.
Array array_of(const Layout& layout, const std::vector<Number>& values);

/// Uniform from `low` to `high`, both included.
struct RandomFill {
    Number low = 0;
    Number high = 0;
    uint64_t seed = 0;
};

/// A seed gives the same values on every platform.
Array random_array(const Layout& layout, const RandomFill& fill);

} // namespace davsim::launch_file

// A tensor's values, for reading only. Those that lie in a file as they would in memory are mapped from there: for a
// large tensor, fresh memory for a copy costs more than all that is then done with it.
#pragma once

#include <memory>
#include <string_view>

#include "tools/launch_file/array.h"

namespace davsim::launch_file {

struct ArrayView {
    ArrayView(Array array) : ArrayView(std::make_shared<const Array>(std::move(array))) {}
    explicit ArrayView(const std::shared_ptr<const Array>& array)
        : layout(array->layout), bytes(array->bytes), owner(array) {}
    /// From an open file that holds them at `offset`, packed as on the device. Throws std::system_error.
    ArrayView(const Layout& layout, int file, uint64_t offset);

    /// Part `index` of all elements' parts.
    Number at(uint64_t index) const { return layout.type->load(bytes.data() + index * layout.type->part_bytes()); }
    /// As on the device. They are the view's own bytes, unless two elements share a byte: then they are put in `room`.
    std::string_view packed(std::string& room) const;

    Layout layout;
    std::string_view bytes; ///< As in Array
    std::shared_ptr<const void> owner;
};

} // namespace davsim::launch_file

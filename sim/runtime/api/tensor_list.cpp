// Reads a list of tensors with the scalar unit's loads. ascendc/tensor_list.h gives the list's layout.
#include "ascendc/tensor_list.h"

#include <algorithm>

#include "davsim/intrinsics.h"

namespace davsim::ascendc {
namespace {

constexpr unsigned list_word_bytes = sizeof(uint64_t);

uint64_t list_word(const void* list, uint64_t index) {
    return load(gm(list) + static_cast<int64_t>(index * list_word_bytes), list_word_bytes);
}

/// A scalar's entry still has one word for its shape.
uint64_t entry_words(uint64_t head) { return 1 + std::max<uint64_t>(static_cast<uint32_t>(head), 1); }

} // namespace

uint32_t listed_tensor_count(const void* list) {
    const LibraryCall call(LibraryCost::Call);
    const uint64_t pointers = list_word(list, 0) / list_word_bytes;
    uint32_t count = 0;
    for (uint64_t entry = 1; entry < pointers; entry += entry_words(list_word(list, entry))) {
        ++count;
    }
    return count;
}

void* listed_tensor_data(const void* list, uint32_t index) {
    const LibraryCall call(LibraryCost::Call);
    return reinterpret_cast<void*>(list_word(list, list_word(list, 0) / list_word_bytes + index));
}

ListedTensor listed_tensor(const void* list, uint32_t index, uint64_t* shape) {
    const LibraryCall call(LibraryCost::Call);
    uint64_t entry = 1;
    for (uint32_t passed = 0; passed < index; ++passed) {
        entry += entry_words(list_word(list, entry));
    }
    const uint64_t head = list_word(list, entry);
    const ListedTensor tensor{static_cast<uint32_t>(head), head >> 32, listed_tensor_data(list, index)};
    for (uint64_t axis = 0; shape && axis < tensor.rank; ++axis) {
        shape[axis] = list_word(list, entry + 1 + axis);
    }
    return tensor;
}

} // namespace davsim::ascendc

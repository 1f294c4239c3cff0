// What tensors keep outside themselves: shapes and tags. To stay small, a tensor holds only the number of its shape in
// the core's list. Number 0 is the empty shape.
#include "ascendc/tensor.h"

#include <algorithm>
#include <limits>
#include <map>
#include <vector>

namespace davsim::ascendc {
namespace {

struct TensorNotes {
    std::vector<AscendC::ShapeInfo> shapes{1};
    std::map<uint64_t, AscendC::TTagType> tags;
};

bool same_shape(const AscendC::ShapeInfo& a, const AscendC::ShapeInfo& b) {
    return a.shapeDim == b.shapeDim && a.originalShapeDim == b.originalShapeDim && a.dataFormat == b.dataFormat &&
           std::ranges::equal(a.shape, b.shape) && std::ranges::equal(a.originalShape, b.originalShape);
}

/// A queue's buffer is known by its number, and any other tensor by its address.
uint64_t tag_key(LocalView view) {
    return view.buffer != 0 ? view.buffer : (static_cast<uint64_t>(view.memory) << 32U) + view.offset_bytes;
}

} // namespace

uint64_t peek_bits(Address address, unsigned bytes) {
    uint64_t bits = 0;
    peek(address, &bits, bytes);
    return bits;
}

void note_l2_hint(Address tensor) {
    const LibraryCall call;
    if (tensor.bypass_l2) {
        note_decision(Decision::L2Bypass, pointer_to(tensor));
    }
}

uint16_t keep_shape(const AscendC::ShapeInfo& shape) {
    const LibraryCall call;
    std::vector<AscendC::ShapeInfo>& shapes = core_state<TensorNotes>().shapes;
    const auto known = std::ranges::find_if(shapes, [&](const auto& other) { return same_shape(shape, other); });
    if (known != shapes.end()) {
        return known - shapes.begin();
    }
    if (shapes.size() > std::numeric_limits<uint16_t>::max()) {
        unsupported("SetShapeInfo with more than 65535 different shapes in one block");
    }
    shapes.push_back(shape);
    return shapes.size() - 1;
}

AscendC::ShapeInfo kept_shape(uint16_t number) { return core_state<TensorNotes>().shapes.at(number); }

void set_user_tag(LocalView view, AscendC::TTagType tag) { core_state<TensorNotes>().tags[tag_key(view)] = tag; }

AscendC::TTagType user_tag(LocalView view) { return core_state<TensorNotes>().tags[tag_key(view)]; }

} // namespace davsim::ascendc

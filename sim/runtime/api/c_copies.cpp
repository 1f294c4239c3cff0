// The copies of the Ascend 950's C API, which keeps in registers what the C++ API passes as structs.
#include "c_api/ascend950.h"
#include "davsim/rules.h"
#include "runtime/api/strided_copies.h"

namespace davsim::ascendc {
namespace {

using AscendC::DataCopyMVType;

struct AxisRegisters {
    AscendC::LoopModeParams inwards{1, 1};
    AscendC::LoopModeParams outwards{1, 1};
    CopyAxis axes[StridedCopy::most_axes]; ///< Their strides are in elements
    uint64_t pad_bits = 0;
};

/// The C API has no switch for loop mode. It is on whenever a loop has other than one round.
template <typename Change>
void change_loops(DataCopyMVType direction, Change change) {
    auto& registers = core_state<AxisRegisters>();
    AscendC::LoopModeParams& loops = direction == DataCopyMVType::OUT_TO_UB ? registers.inwards : registers.outwards;
    change(loops);
    set_copy_loops(loops.loop1Size == 1 && loops.loop2Size == 1 ? nullptr : &loops, direction);
}

} // namespace

void copy_rows(Address destination, Address source, const Bursts& bursts, const Padding& padding,
               bool pads_with_constant) {
    const LibraryCall call;
    const bool loads = destination.memory == Memory::Ub;
    const unsigned margin_bytes = padding.left_bytes + padding.right_bytes;
    if (margin_bytes != 0 && !pads_with_constant) {
        unsupported("asc_copy_gm2ub_align with margins of the first element", "pad with a constant");
    }
    const uint64_t stride_bytes = loads ? bursts.destination_stride_bytes : bursts.source_stride_bytes;
    const bool is_compact = bursts.count > 1 && stride_bytes % block_bytes != 0;
    if (is_compact && (stride_bytes != bursts.bytes || margin_bytes != 0)) {
        stop({.kind = Fault::Misaligned,
              .message = "the rows of this copy in UB are neither side by side nor a multiple of 32 B apart",
              .fix = "pad each row to 32 B"});
    }
    checked(Rule::PadMargin, std::max(padding.left_bytes, padding.right_bytes));
    Padding filled = padding;
    filled.bits = pads_with_constant ? pad_value() : unset_padding;
    const bool ends_in_constant = pads_with_constant && margin_bytes == 0 && bursts.bytes % block_bytes != 0;
    if (is_compact || ends_in_constant || is_in_loop_mode(destination, source)) {
        copy_in_loops(destination, source, bursts, filled, is_compact);
    } else {
        copy_padded(destination, source, bursts, margin_bytes != 0 ? filled : padding, atomic_mode());
    }
}

void set_loop_sizes(DataCopyMVType direction, uint32_t inner, uint32_t outer) {
    const LibraryCall call;
    change_loops(direction, [&](AscendC::LoopModeParams& loops) {
        loops.loop1Size = inner;
        loops.loop2Size = outer;
    });
}

void set_loop_strides(DataCopyMVType direction, unsigned loop, uint64_t source_bytes, uint64_t destination_bytes) {
    const LibraryCall call;
    change_loops(direction, [&](AscendC::LoopModeParams& loops) {
        (loop == 1 ? loops.loop1SrcStride : loops.loop2SrcStride) = source_bytes;
        (loop == 1 ? loops.loop1DstStride : loops.loop2DstStride) = destination_bytes;
    });
}

void set_axis_strides(unsigned axis, uint64_t destination, uint64_t source) {
    const LibraryCall call;
    CopyAxis& changed = core_state<AxisRegisters>().axes[axis];
    changed.source_stride_bytes = source;
    changed.destination_stride_bytes = destination;
}

/// `counts` has 16 bits for each axis but the innermost: a byte for the elements before, and one for those after.
void set_axis_padding(uint64_t counts) {
    const LibraryCall call;
    for (unsigned axis = 1; axis < StridedCopy::most_axes; ++axis, counts >>= 16) {
        CopyAxis& changed = core_state<AxisRegisters>().axes[axis];
        changed.before = counts & 0xff;
        changed.after = counts >> 8 & 0xff;
    }
}

void set_axis_pad_value(uint64_t bits) {
    const LibraryCall call;
    core_state<AxisRegisters>().pad_bits = bits;
}

void copy_under_axis_registers(Address destination, Address source, StridedCopy copy) {
    const LibraryCall call;
    const auto& registers = core_state<AxisRegisters>();
    for (unsigned i = 0; i < StridedCopy::most_axes; ++i) {
        const CopyAxis& held = registers.axes[i];
        const CopyAxis& padded = i == 0 ? copy.axes[0] : held;
        copy.axes[i] = {held.source_stride_bytes * copy.element_bytes,
                        held.destination_stride_bytes * copy.element_bytes, copy.axes[i].count, padded.before,
                        padded.after};
    }
    copy.pad_bits = registers.pad_bits;
    copy_through_cache(destination, source, copy);
}

} // namespace davsim::ascendc

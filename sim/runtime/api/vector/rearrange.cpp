// Ascend C's Brcb, Gather, transpositions and BilinearInterpolation, as intrinsics.
#include <string>

#include "ascendc/vector_rearrange.h"
#include "common/base/names.h"
#include "common/base/units.h"
#include "davsim/checks.h"
#include "davsim/intrinsics/sync.h"
#include "runtime/api/vector/state.h"

namespace davsim::ascendc {
namespace {

using AscendC::NCHW_CONV_ADDR_LIST_SIZE;
using AscendC::TransposeType;

/// With a single repeat, the chip adds the stride to the addresses before that repeat, and not after it.
BlockList block_list(const uint64_t* addresses, uint8_t repeats, uint16_t repeat_stride, bool upper_half) {
    BlockList list{.repeat_stride = repeat_stride, .upper_half = upper_half};
    for (unsigned i = 0; i < NCHW_CONV_ADDR_LIST_SIZE; ++i) {
        list.offsets_bytes[i] = static_cast<uint32_t>(addresses[i]) + (repeats == 1 ? repeat_stride * block_bytes : 0);
    }
    return list;
}

} // namespace

void brcb_call(DataType type, uint8_t repeats, const Strided& d, Address a) {
    const LibraryCall call;
    checked(Rule::DestinationBlockStride, d.strides.block);
    if (!a.is_raw) {
        set_mask_words(~uint64_t{0}, ~uint64_t{0});
    }
    broadcast_to_blocks(type, repeats, {d.address, {std::max<uint16_t>(d.strides.block, 1), d.strides.repeat}}, a);
}

void gather_call(DataType type, const LaneRequest& request, const Strided& d, Address a, Address offsets) {
    const LibraryCall call;
    gather(type, lanes_for(request, bits_of(type)), d, a, offsets);
}

void transpose_call(DataType type, Address d, Address a, Address scratch, const AscendC::TransposeParamsExt& params) {
    const LibraryCall call;
    const uint32_t channels = params.cSize;
    const uint32_t plane = uint32_t{params.hSize} * params.wSize;
    const uint32_t tile_bytes = (bits_of(type) == 8 ? 32 : 16) * block_bytes;
    switch (params.transposeType) {
    case TransposeType::TRANSPOSE_TYPE_NONE: return;
    case TransposeType::TRANSPOSE_ND2ND_B16: transpose(type, d, a); return;
    case TransposeType::TRANSPOSE_NCHW2NHWC:
        transpose_matrices(type, params.nSize, channels, plane, d, a, scratch, (channels + 2) * tile_bytes);
        break;
    case TransposeType::TRANSPOSE_NHWC2NCHW:
        transpose_matrices(type, params.nSize, plane, channels, d, a, scratch, (2 * channels + 1) * tile_bytes);
        break;
    default:
        unsupported("Transpose with this transposeType",
                    "Use TRANSPOSE_ND2ND_B16, TRANSPOSE_NCHW2NHWC or TRANSPOSE_NHWC2NCHW");
    }
    const uint64_t plane_bytes = uint64_t{plane} * bits_of(type) / 8;
    checked(Rule::TransposeChannels, channels);
    checked(Rule::TransposePlane, plane);
    checked(Rule::TransposePlaneBytes, plane_bytes);
    const uint64_t bytes = plane_bytes * channels * params.nSize;
    // One tile is read whole before any of it is written.
    if (plane_bytes > block_bytes) {
        check_overlap("Transpose between NCHW and NHWC", type, {d.value, bytes}, {{a.value, bytes}},
                      {scratch.value, tile_bytes});
    }
}

void transpose_lists(DataType type, const uint64_t* d, const uint64_t* a, const AscendC::TransDataTo5HDParams& params) {
    const LibraryCall call;
    transpose_blocks(type, params.repeatTimes,
                     block_list(d, params.repeatTimes, params.dstRepStride, params.dstHighHalf),
                     block_list(a, params.repeatTimes, params.srcRepStride, params.srcHighHalf));
}

void transpose_lists_in_ub(DataType type, Address d, Address a, const AscendC::TransDataTo5HDParams& params) {
    const LibraryCall call;
    uint64_t lists[2][NCHW_CONV_ADDR_LIST_SIZE] = {};
    // The Vector unit loads these itself, at no cost to the scalar unit.
    if (this_core().has(CoreKind::Vector) &&
        !(peek(d, lists[0], sizeof lists[0]) && peek(a, lists[1], sizeof lists[1]))) {
        stop({Fault::OutOfBounds, Severity::Error, "TransDataTo5HD has a list of addresses that is not in UB",
              "Give it two tensors of 16 uint64_t each"});
    }
    if (this_core().has(CoreKind::Vector)) {
        require_values(d, sizeof lists[0]);
        require_values(a, sizeof lists[1]);
    }
    transpose_lists(type, lists[0], lists[1], params);
}

/// Gathers the blocks, multiplies them by their weights, and adds up each `terms` repeats in a row into one.
void interpolate(DataType type, Mask mask, const Interpolation& call) {
    const LibraryCall library_call;
    if (call.sums > 1) {
        checked(Rule::InterpolationStride, call.sum_stride_elements);
    }
    const uint32_t repeats = uint32_t{call.terms} * call.sums;
    const Address products = call.scratch;
    const Address weights = products + int64_t{repeats} * repeat_bytes;
    gather_blocks(repeats, products, call.blocks, call.offsets);
    broadcast_to_blocks(type, call.weight_per_block ? repeats : ceil_div<uint32_t>(repeats, blocks_per_repeat), weights,
                        call.weights);
    barrier(Pipe::Vector);
    vector_call({VectorOp::Mul, type}, {mask, repeats, false, true}, products, products,
                {weights, call.weight_per_block ? Strides{} : Strides{0, 1}});
    for (int64_t term = 0; term < call.terms; ++term) {
        barrier(Pipe::Vector);
        const Strided sums{call.d,
                           {call.block_stride, static_cast<uint16_t>(call.sum_stride_elements * 2 / block_bytes)}};
        const Strided terms{products + term * repeat_bytes, {1, static_cast<uint16_t>(call.terms * blocks_per_repeat)}};
        vector_call({term == 0 ? VectorOp::Copy : VectorOp::Add, type}, masked(mask, call.sums), sums, terms, sums);
    }
}

} // namespace davsim::ascendc

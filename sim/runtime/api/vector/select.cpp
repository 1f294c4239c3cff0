// Ascend C's Compare, Select and GatherMask, as intrinsics.
#include <algorithm>
#include <string>

#include <fmt/core.h>

#include "ascendc/ascend950/vector.h"
#include "ascendc/vector_select.h"
#include "common/base/names.h"
#include "davsim/architecture.h"
#include "davsim/intrinsics/scalar_in_ub.h"
#include "davsim/intrinsics/sync.h"
#include "runtime/api/vector/state.h"

namespace davsim::ascendc {
namespace {

using AscendC::SELMODE;

/// The two enums list their modes in the same order.
Comparison comparison_of(AscendC::CMPMODE mode) { return static_cast<Comparison>(mode); }

unsigned lanes_in_repeat(DataType type) { return 8 * repeat_bytes / std::max(16U, bits_of(type)); }

/// On the Ascend 950, types other than half and float go through a LaneMap.
bool needs_lane_map(DataType type) {
    return type != DataType::F16 && type != DataType::F32 && chip_has(Feature::RegisterVectors);
}

LaneOperand second_source(const TensorOrScalar& b, DataType type) {
    return b.is_scalar ? in_all_lanes(b.scalar, type) : in_lanes(b.tensor, type);
}

void require_selectable(DataType type) {
    if (type != DataType::F16 && type != DataType::F32) {
        unsupported(
            ("Select on " + std::string(name_of(type))).c_str(),
            (whose_limit() + std::string("Select takes half or float: ReinterpretCast the tensors to one of those"))
                .c_str());
    }
}

void pack(DataType type, uint8_t pattern, uint32_t row_elements, Address d, Address a, const Address* bits,
          const AscendC::GatherMaskParams& params) {
    if (!bits && (pattern == 0 || pattern > index_of(Keep::All))) {
        unsupported(("GatherMask with pattern " + std::to_string(pattern)).c_str(),
                    "Use a pattern from 1 to 7, or a tensor of bits");
    }
    gather_mask(type, static_cast<Keep>(pattern), row_elements, params.repeatTimes, d,
                {a, {params.src0BlockStride, params.src0RepeatStride}},
                {bits ? *bits : Address{}, {1, params.src1RepeatStride}});
}

} // namespace

void compare_call(AscendC::CMPMODE mode, DataType type, const LaneRequest& request, Address bits, const Strided& a,
                  const TensorOrScalar& b) {
    const LibraryCall call;
    if (needs_lane_map(type)) {
        LaneMap map = comparison(mode);
        map.name = b.is_scalar ? "Compares" : "Compare";
        const LaneRequest whole_repeats = masked(lanes_in_repeat(type), request.repeats);
        return lane_call(map, request.is_count ? request : whole_repeats, in_bits(bits),
                         {in_lanes(a, type), second_source(b, type)});
    }
    // The chip compares whole repeats whatever the mask, which a call with one sets all the same.
    if (!request.is_count && request.sets_mask) {
        lanes_for(request, bits_of(type));
    }
    const unsigned per_repeat = lanes_in_repeat(type);
    if (request.is_count && request.mask.count % per_repeat != 0) {
        const std::string message =
            fmt::format("Compare works on whole repeats of {} elements, so the last {} of these {} get no bits",
                        per_repeat, request.mask.count % per_repeat, request.mask.count);
        report({Fault::Truncated, Severity::Warning, message.c_str(), "Round the count up to a multiple of 256 bytes"});
    }
    const Lanes lanes =
        Lanes::leading(per_repeat, request.is_count ? request.mask.count / per_repeat : request.repeats);
    if (b.is_scalar) {
        compare_scalar(comparison_of(mode), type, lanes, bits, a, b.scalar);
    } else {
        compare(comparison_of(mode), type, lanes, bits, a, b.tensor);
    }
}

void compare_to_register_call(AscendC::CMPMODE mode, DataType type, const LaneRequest& request, const Strided& a,
                              const Strided& b) {
    const LibraryCall call;
    compare_to_register(comparison_of(mode), type, lanes_for(request, bits_of(type)), a, b);
}

void select_call(SELMODE mode, DataType type, const LaneRequest& request, const Strided& d, Address bits,
                 const Strided& a, const TensorOrScalar& b) {
    const LibraryCall call;
    const bool has_element =
        mode == SELMODE::VSEL_TENSOR_SCALAR_MODE && !b.is_scalar && chip_has(Feature::RegisterVectors);
    if (has_element || (needs_lane_map(type) && mode != SELMODE::VSEL_CMPMASK_SPR)) {
        const LaneOperand second = has_element ? in_one_element(b.tensor.address, type) : second_source(b, type);
        return lane_call({"Select", LaneOp::Choose}, request, in_lanes(d, type),
                         {in_lanes(a, type), second, in_bits(bits)});
    }
    require_selectable(type);
    const Lanes lanes = lanes_for(request, bits_of(type));
    if (b.is_scalar) {
        set_compare_register(b.scalar);
        select_scalar(type, lanes, d, bits, a, b.scalar);
    } else if (mode == SELMODE::VSEL_TENSOR_TENSOR_MODE) {
        set_compare_register(bits.value);
        select(type, lanes, d, bits, a, b.tensor);
    } else if (mode == SELMODE::VSEL_CMPMASK_SPR) {
        load_compare_register(bits);
        barrier(Pipe::Vector);
        select_by_register(type, lanes, d, a, b.tensor);
    } else {
        unsupported("Select between two tensors with VSEL_TENSOR_SCALAR_MODE",
                    "Use VSEL_TENSOR_TENSOR_MODE, or pass a scalar");
    }
}

void select_by_register_call(SELMODE mode, DataType type, const LaneRequest& request, const Strided& d,
                             const Strided& a, const Strided& b) {
    const LibraryCall call;
    require_selectable(type);
    const Lanes lanes = lanes_for(request, bits_of(type));
    if (mode == SELMODE::VSEL_CMPMASK_SPR) {
        select_by_register(type, lanes, d, a, b);
    } else if (mode == SELMODE::VSEL_TENSOR_SCALAR_MODE) {
        select_register_scalar(type, lanes, d, b.address, a);
    } else {
        select(type, lanes, d, ub(static_cast<uint32_t>(compare_register())), a, b);
    }
}

void pack_under_mask(DataType type, uint8_t pattern, Address d, Address a, Address bits,
                     const AscendC::GatherMaskParams& params) {
    const LibraryCall call;
    const auto& state = core_state<VectorState>();
    pack(type, pattern, state.mode == AscendC::MaskMode::COUNTER ? state.mask_low : lanes_in_repeat(type), d, a,
         pattern == 0 ? &bits : nullptr, params);
}

uint64_t gather_mask_call(DataType type, Address d, Address a, uint8_t pattern, const Address* bits, bool counts,
                          uint32_t count, const AscendC::GatherMaskParams& params) {
    const LibraryCall call;
    pack(type, pattern, counts ? count : lanes_in_repeat(type), d, a, bits, params);
    set_mask_words(0, count);
    core_state<VectorState>().mode = AscendC::MaskMode::NORMAL;
    return read_kept_register();
}

} // namespace davsim::ascendc

// Ascend C's element-wise calls and casts, as intrinsics. A call gets its lanes from the core's mask, and its
// saturation and its dequantisation scale from the core's other registers.
#include <algorithm>

#include "ascendc/ascend950/lane_call.h"
#include "common/base/names.h"
#include "davsim/architecture.h"
#include "runtime/api/vector/lane_calls.h"
#include "runtime/api/vector/state.h"

namespace davsim::ascendc {
namespace {

using AscendC::RoundMode;

bool scales_to_half(DataType to, DataType from) { return to == DataType::F16 && from == DataType::I32; }

uint64_t deq_scale_or(const VectorState& state, uint64_t unit_scale) {
    if (!state.deq_scale) {
        report({Fault::Uninitialized, Severity::Warning,
                "This conversion multiplies by a scale that the kernel has not set; here it is taken as 1",
                "Call SetDeqScale with a scale first"});
    }
    return state.deq_scale.value_or(unit_scale);
}

Address deq_table_of(const VectorState& state) {
    if (!state.deq_table) {
        stop({Fault::Uninitialized, Severity::Error,
              "With isVecDeq = true, the default, this call reads a table of scales that the kernel has not set",
              "Call SetDeqScale(tensor, VdeqInfo) first, or pass isVecDeq = false"});
    }
    return *state.deq_table;
}

/// The round modes that the chip has for a pair of types.
struct RoundModes {
    bool none;
    bool rint_to_trunc;
    bool odd;

    bool has(RoundMode mode) const {
        return mode == RoundMode::CAST_NONE ? none : mode == RoundMode::CAST_ODD ? odd : rint_to_trunc;
    }
};

RoundModes round_modes_of(DataType to, DataType from) {
    using enum DataType;
    const bool from_float = from == F16 || from == Bf16 || from == F32;
    if (to == F16 && (from == F32 || from == I32)) {
        return {true, true, true};
    }
    if ((to == F16 && from == I16) || (to == F32 && from == I32) || (from == F16 && bits_of(to) <= 8)) {
        return {true, true, false};
    }
    const bool rounds = from == F32 || (from_float ? to != F32 : from == I64 && to == F32);
    return {!rounds, rounds, false};
}

void check_round_mode(DataType to, DataType from, RoundMode mode) {
    const RoundModes modes = round_modes_of(to, from);
    if (modes.has(mode)) {
        return;
    }
    constexpr std::string_view names[] = {"NONE", "RINT", "FLOOR", "CEIL", "ROUND", "TRUNC", "ODD"};
    report_breach(modes.rint_to_trunc ? Rule::CastThatRounds : Rule::CastThatIsExact,
                  {name_of(from), name_of(to), names[std::min(index_of(mode), std::size(names) - 1)]});
}

Strided with_copy_stride(Strided operand) {
    if (operand.strides.repeat != Strides::packed) {
        operand.strides.repeat = checked(Rule::CopyRepeatStride, operand.strides.repeat);
    }
    return operand;
}

} // namespace

Rounding rounding_of(RoundMode mode) {
    switch (mode) {
    case RoundMode::CAST_FLOOR: return Rounding::Floor;
    case RoundMode::CAST_CEIL: return Rounding::Ceil;
    case RoundMode::CAST_ROUND: return Rounding::NearestAway;
    case RoundMode::CAST_TRUNC: return Rounding::Trunc;
    case RoundMode::CAST_ODD: return Rounding::Odd;
    case RoundMode::CAST_NONE:
    case RoundMode::CAST_RINT: return Rounding::NearestEven;
    default: unsupported("CAST_HYBRID in this call", "only a Cast to hifloat8_t has it: use CAST_ROUND");
    }
}

void vector_call(Arithmetic arithmetic, const LaneRequest& request, const Strided& d, const Strided& a,
                 const Strided& b, uint64_t scalar) {
    const LibraryCall call;
    const auto& state = core_state<VectorState>();
    const VectorOp op = arithmetic.op;
    arithmetic = under_saturation_flags(arithmetic);

    Lanes lanes = lanes_for(request, std::max(bits_of(arithmetic.type), bits_of(arithmetic.source_type)));
    if (op == VectorOp::Copy && lanes.kind == Lanes::Kind::Counted) {
        lanes = Lanes::rows(lanes.low, request.repeats);
    }
    const auto run = chip_has(Feature::RegisterVectors) ? elementwise_in_registers
                                                        : static_cast<decltype(&elementwise_in_registers)>(elementwise);
    if (op == VectorOp::Copy && request.repeats > 1) {
        run(arithmetic, lanes, with_copy_stride(d), with_copy_stride(a), {}, 0);
        return;
    }
    if ((op == VectorOp::ShiftLeft || op == VectorOp::ShiftRight || op == VectorOp::ShiftRightRound) &&
        has_elementwise(arithmetic)) {
        checked(bits_of(arithmetic.type) == 16 ? Rule::ShiftOf16Bits : Rule::ShiftOf32Bits, scalar);
    }
    if (scales_to_half(arithmetic.type, arithmetic.source_type)) {
        scalar = deq_scale_or(state, float_to_half_bits(1));
    } else if (op == VectorOp::CastDeq) {
        scalar = deq_scale_or(state, dequantizer(1, 0, arithmetic.type == DataType::I8));
    }
    run(arithmetic, lanes, d, a, op == VectorOp::CastDeqVector ? deq_table_of(state) : b, scalar);
}

void cast_call(DataType to, DataType from, RoundMode mode, const LaneRequest& request, const Strided& d,
               const Strided& a) {
    const LibraryCall call;
    if (to == DataType::HiF8 && mode == RoundMode::CAST_HYBRID) {
        return lane_call({"Cast", LaneOp::HybridCast, Rounding::NearestAway}, request, in_lanes(d, to),
                         {in_lanes(a, from)});
    }
    if (is_small_float(to) && bits_of(to) == 8 &&
        mode != (to == DataType::HiF8 ? RoundMode::CAST_ROUND : RoundMode::CAST_RINT)) {
        rounding_of(mode); // Stops with a message of its own for CAST_HYBRID
        unsupported("This RoundMode in a Cast to 8-bit floats",
                    "use CAST_ROUND for hifloat8_t, and otherwise CAST_RINT");
    }
    vector_call({VectorOp::Cast, to, from, rounding_of(mode)}, request, d, a);
    check_round_mode(to, from, mode);
}

uint64_t cast_scalar(DataType to, DataType from, RoundMode mode, uint64_t bits) {
    const LibraryCall call;
    const bool to_integer = to == DataType::I32 && mode >= RoundMode::CAST_RINT && mode <= RoundMode::CAST_ROUND;
    const bool exists = from == DataType::F32 && (to_integer || (to == DataType::F16 && mode == RoundMode::CAST_ODD));
    check_rule(Rule::ScalarCastMode, exists);
    return exists ? convert_scalar(to, from, bits, rounding_of(mode)) : 0;
}

void set_deq_scale(uint64_t bits) {
    const LibraryCall call;
    auto& state = core_state<VectorState>();
    state.deq_scale = bits;
    state.deq_table.reset();
}

void set_deq_table(Address table, const AscendC::VdeqInfo& info) {
    const LibraryCall call;
    for (unsigned lane = 0; lane < AscendC::VdeqInfo::lanes; ++lane) {
        store(table + lane * sizeof(uint64_t), sizeof(uint64_t),
              dequantizer(info.vdeqScale[lane], info.vdeqOffset[lane], info.vdeqSignMode[lane]));
    }
    auto& state = core_state<VectorState>();
    state.deq_table = table;
    state.deq_scale.reset();
}

} // namespace davsim::ascendc

// The Vector calls of the Ascend 950, whose unit has more types and operations than Atlas A2's. What A2 has too runs as
// the same intrinsic. The rest becomes a LaneMap, which applies one operation to each lane of any type.
#include "runtime/api/vector/lane_calls.h"

#include <algorithm>

#include "ascendc/ascend950/math.h"
#include "ascendc/ascend950/vector.h"
#include "davsim/intrinsics/strided_copy.h"
#include "runtime/api/math/toolkit.h"
#include "runtime/api/vector/state.h"

namespace davsim::ascendc {
namespace {

/// Where each source of a LaneOp comes from: 'a', 'b', the scalar 's', or the destination 'd'.
struct LaneRow {
    VectorOp op;
    LaneOp lane_op;
    const char* name;
    std::string_view sources;
};

#define DAVSIM_ROW(op, lane_op, sources) {VectorOp::op, LaneOp::lane_op, #op, sources}
// clang-format off
constexpr LaneRow lane_rows[] = {
    DAVSIM_ROW(Add, Add, "ab"), DAVSIM_ROW(Sub, Sub, "ab"), DAVSIM_ROW(Mul, Mul, "ab"), DAVSIM_ROW(Div, Div, "ab"),
    DAVSIM_ROW(Max, Max, "ab"), DAVSIM_ROW(Min, Min, "ab"), DAVSIM_ROW(Adds, Add, "as"), DAVSIM_ROW(Muls, Mul, "as"),
    DAVSIM_ROW(Maxs, Max, "as"), DAVSIM_ROW(Mins, Min, "as"), DAVSIM_ROW(Abs, Abs, "a"), DAVSIM_ROW(Relu, Relu, "a"),
    DAVSIM_ROW(Reciprocal, Reciprocal, "a"), DAVSIM_ROW(And, And, "ab"), DAVSIM_ROW(Or, Or, "ab"),
    DAVSIM_ROW(Not, Not, "a"), DAVSIM_ROW(ShiftLeft, ShiftLeft, "as"), DAVSIM_ROW(ShiftRight, ShiftRight, "as"),
    DAVSIM_ROW(Axpy, MulAdd, "asd"), DAVSIM_ROW(MulAddDst, MulAdd, "abd"), DAVSIM_ROW(FusedMulAdd, MulAdd, "adb"),
    DAVSIM_ROW(MulAddRelu, MulAddRelu, "adb"), DAVSIM_ROW(AddRelu, AddRelu, "ab"), DAVSIM_ROW(SubRelu, SubRelu, "ab"),
    DAVSIM_ROW(Duplicate, Copy, "s"), DAVSIM_ROW(Copy, Copy, "a"), DAVSIM_ROW(Arange, Ramp, ""), DAVSIM_ROW(Cast, Cast, "a")};
// clang-format on
#undef DAVSIM_ROW

bool flushes_subnormals(VectorOp op) {
    using enum VectorOp;
    return op == Div || op == Exp || op == Ln || op == Sqrt || op == Rsqrt || op == Reciprocal;
}

} // namespace

void elementwise_in_registers(const Arithmetic& arithmetic, const Lanes& lanes, const Strided& d, const Strided& a,
                              const Strided& b, uint64_t scalar) {
    const bool has_loop = has_elementwise(arithmetic);
    if (has_loop && flushes_subnormals(arithmetic.op)) {
        return elementwise_flushing(arithmetic, lanes, d, a, b);
    }
    const auto* row = std::ranges::find(lane_rows, arithmetic.op, &LaneRow::op);
    if (has_loop || row == std::end(lane_rows)) {
        return elementwise(arithmetic, lanes, d, a, b, scalar);
    }
    // The operation Not flips the bits of a float, so it takes it as an unsigned integer.
    const auto as_computed = [&](DataType type) {
        const bool is_pattern = arithmetic.op == VectorOp::Not && type >= DataType::F16;
        return !is_pattern ? type : bits_of(type) == 16 ? DataType::U16 : DataType::U32;
    };
    const DataType type = as_computed(arithmetic.source_type);
    const LaneOperand result = in_lanes(d, as_computed(arithmetic.type));
    const auto source = [&](size_t index) {
        const char from = index < row->sources.size() ? row->sources[index] : '\0';
        return from == '\0'  ? LaneOperand{}
               : from == 's' ? in_all_lanes(scalar, type)
               : from == 'd' ? result
                             : in_lanes(from == 'a' ? a : b, type);
    };
    LaneSources sources{source(0), source(1), source(2)};
    if (arithmetic.op == VectorOp::Arange) {
        sources = {in_all_lanes(scalar & UINT32_MAX, DataType::I32), in_all_lanes(scalar >> 32, DataType::I32)};
    }
    run_lane_map({row->name, row->lane_op, arithmetic.rounding, arithmetic.saturate_floats, arithmetic.wrap_casts},
                 lanes, result, sources);
}

void subnormal_call(Arithmetic arithmetic, const LaneRequest& request, const Strided& d, const Strided& a,
                    const Strided& b) {
    const LibraryCall call;
    if (has_elementwise(arithmetic)) {
        elementwise(under_saturation_flags(arithmetic), lanes_for(request, bits_of(arithmetic.type)), d, a, b);
    } else {
        vector_call(arithmetic, request, d, a, b);
    }
}

void lane_call(LaneMap map, const LaneRequest& request, const LaneOperand& d, const LaneSources& sources) {
    const LibraryCall call;
    const Arithmetic flags = under_saturation_flags({});
    map.saturate_floats = flags.saturate_floats;
    map.wrap_casts = flags.wrap_casts;
    const unsigned widest_bits = std::max({bits_of(d.type), bits_of(sources.a.type), bits_of(sources.b.type)});
    run_lane_map(map, lanes_for(request, widest_bits), d, sources);
}

void function_call(const LaneMap& map, uint32_t count, const LaneOperand& d, const LaneSources& sources) {
    const HighLevelCall call;
    lane_call(map, counted(count), d, sources);
    vector_barrier();
}

/// A strided copy, in which a repeated axis has a source stride of 0. Neighbouring axes that are both repeated, or both
/// kept, are merged into one.
void broadcast_call(DataType type, Address d, Address a, uint32_t rank, const uint32_t* d_shape,
                    const uint32_t* a_shape) {
    const HighLevelCall call(SetupCost::Broadcast);
    StridedCopy copy{.axes = {}, .element_bytes = static_cast<uint16_t>(bits_of(type) / 8)};
    uint64_t source_bytes = copy.element_bytes;
    uint64_t destination_bytes = copy.element_bytes;
    unsigned axes = 0;
    for (uint32_t i = rank; i-- > 0; source_bytes *= a_shape[i], destination_bytes *= d_shape[i]) {
        const bool repeats = a_shape[i] != d_shape[i];
        if (repeats && a_shape[i] != 1) {
            unsupported("Broadcast along an axis whose length is not 1");
        }
        if (d_shape[i] == 1) {
            continue;
        }
        if (axes > 0 && repeats == (copy.axes[axes - 1].source_stride_bytes == 0)) {
            copy.axes[axes - 1].count *= d_shape[i];
        } else if (axes < StridedCopy::most_axes) {
            copy.axes[axes++] = {repeats ? 0 : source_bytes, destination_bytes, d_shape[i]};
        } else {
            unsupported("Broadcast that changes more than four times between kept and repeated axes",
                        "do it in two steps");
        }
    }
    copy_strided(d, a, copy);
    vector_barrier();
}

void scatter_call(DataType type, const LaneRequest& request, Address d, const Strided& a, Address byte_offsets) {
    const LibraryCall call;
    scatter(type, lanes_for(request, bits_of(type)), d, a, byte_offsets);
}

} // namespace davsim::ascendc

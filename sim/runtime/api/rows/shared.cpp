#include "runtime/api/rows/shared.h"

#include "ascendc/pipe.h"
#include "davsim/intrinsics/rearrange.h"
#include "davsim/intrinsics/scalar_in_ub.h"
#include "davsim/intrinsics/sync.h"
#include "runtime/api/vector/state.h"

namespace davsim::ascendc::rowwise {

using enum DataType;

void refuse(const char* function, const std::string& rule, const char* fix) {
    const std::string message = std::string(function) + " " + rule;
    stop({Fault::Unsupported, Severity::Error, message.c_str(), fix});
}

void require_float(const char* function, const Operand& operand) {
    if (operand.type != F16 && operand.type != F32) {
        refuse(function, "takes half or float on Atlas A2", "Cast the tensor first");
    }
}

Extent checked_extent(const char* function, const Operand& src, Extent extent) {
    if (extent.pitch == 0) {
        const AscendC::ShapeInfo shape = kept_shape(src.view.shape);
        if (shape.shapeDim == 0) {
            refuse(function, "was given no shape", "Fill its shape argument, or call SetShapeInfo on the source");
        }
        extent.pitch = shape.shape[shape.shapeDim - 1];
        extent.columns = shape.originalShapeDim == 0 ? 0 : shape.originalShape[shape.originalShapeDim - 1];
        extent.rows = extent.pitch == 0 ? 0 : AscendC::GetShapeSize(shape) / extent.pitch;
    }
    if (extent.columns == 0) {
        extent.columns = extent.pitch;
    }
    const uint64_t row_bytes = uint64_t{extent.pitch} * element_size(src.type);
    const std::string rows = "was given rows of " + std::to_string(extent.pitch) + " elements";
    if (row_bytes % block_bytes != 0) {
        refuse(function, rows + ", which are not whole blocks", "Pad each row to a multiple of 32 bytes");
    }
    if (extent.columns > extent.pitch) {
        refuse(function, rows + ", but " + std::to_string(extent.columns) + " to compute in each");
    }
    if (row_bytes * extent.rows > memory_bytes(Memory::Ub)) {
        refuse(function, rows + ", and " + std::to_string(extent.rows) + " of them exceed UB");
    }
    return extent;
}

bool check_tiling(const char* function, bool is_filled) {
    if (!is_filled) {
        const std::string message = std::string(function) + " was given an empty tiling, so it writes nothing";
        report({Fault::Unsupported, Severity::Error, message.c_str(),
                "Fill the tiling with the function's host call, and pass it to the kernel"});
    }
    return is_filled;
}

Scratch scratch_in(const char* function, const Operand& tmp) { return {function, tmp ? &tmp.view : nullptr}; }

Strided rows_from(const Operand& operand, uint64_t first, uint64_t pitch) {
    return part(matrix(operand.address(), operand.type, pitch), operand.type, first);
}

Strided weights_of(const Operand& weights, uint64_t pitch, Address room) {
    const Address floats = weights.type == F32 ? weights.address() : room;
    Steps(F32, pitch).cast_from(weights.type, floats, weights.address());
    return one_row(floats);
}

void wait_for_vector() {
    const int event = fetch_event_id(AscendC::HardEvent::V_S);
    set_flag(Pipe::Vector, Pipe::Scalar, event);
    wait_flag(Pipe::Vector, Pipe::Scalar, event);
}

void with_fetched_scalar(const Arithmetic& arithmetic, uint64_t count, Address d, Address a, Address element) {
    constexpr uint32_t calls_as_long_as_a_load = 3;
    charge(LibraryCost::Call, calls_as_long_as_a_load);
    elementwise_with_scalar_at(arithmetic, count, d, a, element);
}

void spread(DataType type, Address blocks, Address elements, uint64_t count) {
    broadcast_to_blocks(type, ceil_div<uint64_t>(count, 8), blocks, elements);
    vector_barrier();
}

void reduce_repeats(Reduction op, DataType type, const Lanes& lanes, Address dst, const Strided& src) {
    reduce({op, ReduceSpan::Repeat, type}, lanes, dst, src);
    vector_barrier();
}

void reduce_by_blocks(Reduction op, Address dst, const Strided& src, uint64_t repeats, Address work) {
    reduce({op, ReduceSpan::Block, F32}, Lanes::leading(repeat_floats, repeats), work, src);
    vector_barrier();
    reduce({op, ReduceSpan::Block, F32}, repeats * block_floats, dst, work);
    vector_barrier();
}

uint64_t reduce_row(Reduction op, DataType type, Address dst, Address row, uint64_t columns, Address work) {
    const Reducer reducer{op, ReduceSpan::Repeat, type, ReduceOutput::Value, core_state<VectorState>().saturate_floats};
    const bool has_levels = columns > lanes_of(type);
    for (; columns > lanes_of(type); columns = ceil_div<uint64_t>(columns, lanes_of(type)), row = work) {
        reduce(reducer, columns, work, row);
        vector_barrier();
    }
    reduce(reducer, columns, dst, row);
    if (has_levels) {
        vector_barrier();
    }
    return columns;
}

void accumulate_rows(VectorOp op, DataType type, Address total, const Strided& src, uint64_t rows, uint64_t columns) {
    if (rows == 0) {
        return;
    }
    for (const Chunk strip : Chunks(columns, lanes_of(type))) {
        const Strided running = one_row(element_at(total, type, strip.first));
        elementwise({op, type}, Lanes::leading(strip.count, rows), running, part(src, type, 0, strip.first), running);
    }
    vector_barrier();
}

} // namespace davsim::ascendc::rowwise

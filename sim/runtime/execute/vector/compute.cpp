// Sends each operation to its loop, or through the several that make it up.
#include <algorithm>

#include "common/base/names.h"
#include "runtime/execute/saturation.h"
#include "runtime/execute/vector/table.h"

namespace davsim::execute {
namespace {

float float_in(DataType type, uint64_t bits) {
    return type == DataType::F16 ? half_bits_to_float(static_cast<uint16_t>(bits))
                                 : bits_to_float(static_cast<uint32_t>(bits));
}

void compute_floats(const Arithmetic& arithmetic, FloatOp op, Batch batch) {
    const SimdLoops& loops = simd_loops();
    const float scalar = float_in(arithmetic.source_type, batch.scalar);
    if (arithmetic.type == DataType::F16) {
        return loops.on_half[index_of(op)](batch, scalar);
    }
    BatchBuffer<float> a;
    BatchBuffer<float> b;
    if (arithmetic.source_type == DataType::F16) {
        loops.from_half(batch.a, a.data(), batch.lanes);
        batch.a = a.data();
        if (batch.b) {
            loops.from_half(batch.b, b.data(), batch.lanes);
            batch.b = b.data();
        }
    }
    loops.on_float[index_of(op)](batch, scalar);
}

void duplicate(DataType type, const Batch& batch) {
    const auto word = static_cast<uint32_t>(bits_of(type) == 16 ? (batch.scalar & 0xffff) * 0x10001 : batch.scalar);
    std::array<uint32_t, block_bytes / sizeof(word)> block{};
    block.fill(word);
    for (size_t offset = 0; offset < batch.lanes * bits_of(type) / 8; offset += block_bytes) {
        std::memcpy(static_cast<std::byte*>(batch.d) + offset, block.data(), block_bytes);
    }
}

void arange(DataType type, const Batch& batch) {
    const auto first = static_cast<uint32_t>(batch.scalar);
    const auto step = static_cast<uint32_t>(batch.scalar >> 32);
    const double real_first = float_in(type, first);
    const double real_step = float_in(type, step);
    for (size_t lane = 0; lane < batch.lanes; ++lane) {
        const auto index = static_cast<uint32_t>(batch.first_lane + lane);
        const double real = real_first + real_step * index;
        const uint32_t bits = type == DataType::F32   ? float_to_bits(static_cast<float>(real))
                              : type == DataType::F16 ? float_to_half_bits(float_rounded_to_odd(real))
                                                      : first + step * index;
        if (bits_of(type) == 16) {
            static_cast<uint16_t*>(batch.d)[lane] = static_cast<uint16_t>(bits);
        } else {
            static_cast<uint32_t*>(batch.d)[lane] = bits;
        }
    }
}

/// `first` in the type of the sources, then a Cast.
void compute_and_cast(VectorOp first, const Arithmetic& arithmetic, const Batch& batch) {
    BatchBuffer<uint32_t> between;
    compute({first, arithmetic.source_type}, {between.data(), batch.a, batch.b, batch.lanes});
    compute_cast(arithmetic, {batch.d, between.data(), nullptr, batch.lanes, batch.scalar});
}

void saturate_results(uint16_t infinity_bits, const Batch& batch) {
    const auto saturate = [=](uint16_t bits) { return saturated_bits(bits, infinity_bits); };
    map_lanes<uint16_t, uint16_t>(batch.lanes, saturate, batch.d, batch.d);
}

void compute_unsaturated(const Arithmetic& arithmetic, const Batch& batch) {
    switch (arithmetic.op) {
    case VectorOp::Duplicate: return duplicate(arithmetic.type, batch);
    case VectorOp::Copy: std::memmove(batch.d, batch.a, batch.lanes * bits_of(arithmetic.type) / 8); return;
    case VectorOp::Arange: return arange(arithmetic.type, batch);
    case VectorOp::Cast: return compute_cast(arithmetic, batch);
    case VectorOp::AddReluCast: return compute_and_cast(VectorOp::AddRelu, arithmetic, batch);
    case VectorOp::SubReluCast: return compute_and_cast(VectorOp::SubRelu, arithmetic, batch);
    case VectorOp::MulCast: return compute_and_cast(VectorOp::Mul, arithmetic, batch);
    case VectorOp::AddDeqRelu:
        compute_and_cast(VectorOp::Add, arithmetic, batch);
        return compute({VectorOp::Relu, arithmetic.type}, {batch.d, batch.d, nullptr, batch.lanes});
    case VectorOp::CastDeq:
    case VectorOp::CastDeqVector: return compute_dequantize(arithmetic, batch);
    default: break;
    }
    if (arithmetic.type == DataType::F16 || arithmetic.type == DataType::F32) {
        compute_floats(arithmetic, *info_of(arithmetic.op).on_floats, batch);
    } else {
        compute_integers(arithmetic, batch);
    }
}

} // namespace

void compute(const Arithmetic& arithmetic, const Batch& batch, bool is_estimate) {
    (is_estimate ? compute_estimate : compute_unsaturated)(arithmetic, batch);
    const bool moves_bits = arithmetic.op == VectorOp::Duplicate || arithmetic.op == VectorOp::Copy;
    if (arithmetic.saturate_floats && !moves_bits) {
        if (arithmetic.type == DataType::F16) {
            saturate_results(half_infinity_bits, batch);
        } else if (arithmetic.type == DataType::Bf16) {
            saturate_results(bfloat16_infinity_bits, batch);
        }
    }
}

} // namespace davsim::execute

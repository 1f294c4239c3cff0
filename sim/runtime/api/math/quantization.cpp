// AscendQuant, AscendDequant and AscendAntiQuant, which convert between floats and small integers with a scale and an
// offset. There is one scale for the whole tensor, one for each column, or one for each group of rows or piece of a
// row. The steps, and the types that they round to, are those of the vendor's manual.
#include "ascendc/quantization.h"

#include <string>

#include <fmt/core.h>

#include "davsim/intrinsics/rearrange.h"
#include "runtime/api/math/matrices.h"
#include "runtime/api/math/operands.h"

namespace davsim::ascendc {
namespace quantization {
namespace {

using enum DataType;

Rows rows_of(const MathOperand& tensor, uint64_t pitch_elements, uint64_t first_element = 0) {
    return {element_at(tensor.view.address(), tensor.type, first_element), tensor.type, pitch_elements};
}

uint64_t size_of(const MathOperand& tensor) { return uint64_t{tensor.view.bytes} * 8 / bits_of(tensor.type); }

/// x plus or times an operand that is a scalar, the tensor `rows`, or absent.
Value combined(Value x, bool multiplies, const MathOperand& operand, const Rows& rows) {
    switch (operand.kind) {
    case MathOperand::Kind::Absent: return x;
    case MathOperand::Kind::Scalar: return x.apply(multiplies ? VectorOp::Muls : VectorOp::Adds, value_of(operand));
    default: return x.apply(multiplies ? VectorOp::Mul : VectorOp::Add, x.formula->input(rows).to(x.type()));
    }
}
Value times(Value x, const MathOperand& operand, const Rows& rows) { return combined(x, true, operand, rows); }
Value plus(Value x, const MathOperand& operand, const Rows& rows) { return combined(x, false, operand, rows); }

void require_multiple(const char* function, const char* whole_name, uint64_t whole, const char* part_name,
                      uint64_t part) {
    if (part == 0 || whole % part != 0) {
        const std::string what =
            fmt::format("{} where {} ({}) is no multiple of {} ({})", function, whole_name, whole, part_name, part);
        unsupported(what.c_str(), "Check the counts, and the sizes and shapes of the tensors");
    }
}

/// `rows` rows of `width` elements, from element `first` on.
void antiquantize(const Quantization& q, const Scratch& scratch, uint64_t first, uint64_t width, uint64_t rows,
                  const Rows& scale, const Rows& offset) {
    Formula formula;
    const Value x = formula.input(rows_of(q.src, width, first)).to(F16).to(q.dst.type == F16 ? F16 : F32);
    formula.output(rows_of(q.dst, width, first), times(plus(x, q.offset, offset), q.scale, scale));
    formula.run(scratch, width, rows);
}

/// Each group is a piece of a row and has one scale, which is spread over a block first.
void antiquantize_pieces(const Quantization& q, Scratch scratch, uint64_t pieces, uint64_t width) {
    const uint64_t per_block = elements_per_block(q.dst.type);
    const uint64_t formula_bytes = q.dst.type == F16 ? 0 : 3 * sizeof(float);
    const uint64_t spread_bytes = 2 * block_bytes;
    const bool whole_pieces_fit = scratch.bytes_left() >= per_block * (spread_bytes + width * formula_bytes);
    const uint64_t size =
        whole_pieces_fit ? scratch.fit(pieces, spread_bytes + width * formula_bytes, per_block) : per_block;
    const Address scales = scratch.take(size * block_bytes);
    const Address offsets = scratch.take(size * block_bytes);
    for (const Chunk chunk : Chunks(pieces, size)) {
        const auto spread = [&](const MathOperand& operand, Address blocks) {
            if (operand.tensor()) {
                broadcast_to_blocks(operand.type, ceil_div<uint64_t>(chunk.count, blocks_per_repeat), blocks,
                                    rows_of(operand, 0, chunk.first).start);
            }
            return Rows{blocks, q.dst.type, per_block, true};
        };
        const Rows scale = spread(q.scale, scales);
        const Rows offset = spread(q.offset, offsets);
        vector_barrier();
        antiquantize(q, scratch, chunk.first * width, width, chunk.count, scale, offset);
    }
}

/// The scales of some columns as floats. A uint64_t scale has a float in its low word.
void load_scales(Address floats, const MathOperand& scale, Chunk columns) {
    const Address first = rows_of(scale, 0, columns.first).start;
    if (scale.type == U64) {
        gather_mask(F32, Keep::Even, 2 * columns.count, 1, floats, first);
        vector_barrier();
    } else {
        Steps(F32, columns.count).cast_from(scale.type, floats, first);
    }
}

} // namespace
} // namespace quantization

void quant_call(const Quantization& q, const AscendC::AscendQuantConfig& config, uint32_t channels, uint32_t count) {
    using namespace quantization;
    const HighLevelCall call;
    const bool per_channel = q.scale.tensor() != nullptr;
    if (config.calcCount != 0 && config.workLocalSize != 0 && (!per_channel || config.scaleCount != 0)) {
        count = config.calcCount;
        channels = config.scaleCount;
    }
    if (count == 0) {
        return;
    }
    const uint64_t width = per_channel ? channels : count;
    if (per_channel) {
        require_multiple("AscendQuant", "calCount", count, "scaleCount", channels);
        require_whole_blocks("AscendQuant", "scaleCount", channels, I8);
    }
    Formula formula;
    const Value scaled = times(formula.input(rows_of(q.src, width)).to(F16), q.scale, rows_of(q.scale, 0));
    formula.output(rows_of(q.dst, width), plus(scaled, q.offset, rows_of(q.offset, 0)));
    formula.run(Scratch("AscendQuant", q.tmp.tensor()), width, count / width, {2, chunk_granule, per_channel});
}

void dequant_call(const Quantization& q, AscendC::DequantParams params, AscendC::DeQuantMode mode) {
    using namespace quantization;
    const HighLevelCall call;
    const uint64_t elements = uint64_t{params.m} * params.n;
    check_overlap("AscendDequant", q.src.type, covered_by(q.dst, elements), {covered_by(q.src, elements)},
                  covered_by(q.tmp, 1));
    require_whole_blocks("AscendDequant", "n", params.n, I32);
    const uint64_t per_block = elements_per_block(q.dst.type);
    if (mode == AscendC::DeQuantMode::DEQUANT_WITH_SINGLE_ROW && params.m == 1 && params.calCount != 0 &&
        params.calCount % per_block == 0 && params.n % params.calCount == 0) {
        params = {params.n / params.calCount, params.calCount, params.calCount};
    }
    const uint64_t dst_pitch = round_up<uint64_t>(params.n, per_block);

    Scratch scratch("AscendDequant", q.tmp.tensor());
    const bool per_channel = q.scale.tensor() != nullptr;
    if (!per_channel) {
        require_type("AscendDequant", q.scale.type, {Bf16, F32});
    }
    const uint64_t width = scratch.fit(params.calCount, (per_channel ? 2 : 1) * sizeof(float), per_block);
    const Address scales = scratch.take(per_channel ? width * sizeof(float) : 0);
    const uint64_t height = scratch.fit(params.m, width * sizeof(float));
    const Strided work = matrix(scratch.take(height * width * sizeof(float)), F32, width);
    for (const Chunk across : Chunks(params.calCount, width)) {
        if (per_channel) {
            load_scales(scales, q.scale, across);
        }
        for (const Chunk down : Chunks(params.m, height)) {
            const auto part_of = [&](const MathOperand& tensor, uint64_t pitch) {
                return matrix(rows_of(tensor, 0, down.first * pitch + across.first).start, tensor.type, pitch);
            };
            const Steps v(F32, Lanes::rows(across.count, down.count));
            v.cast_from(I32, work, part_of(q.src, params.n));
            if (per_channel) {
                combine(VectorOp::Mul, F32, work, work, one_row(scales), down.count, across.count, Walking::ByStrip);
            } else {
                v.muls(work, work, value_of(q.scale));
            }
            v.cast_to(q.dst.type, part_of(q.dst, dst_pitch), work);
        }
    }
}

void antiquant_call(const Quantization& q, bool transposed, uint32_t k, const AscendC::AntiQuantShapeInfo& shapes) {
    using namespace quantization;
    const HighLevelCall call;
    constexpr const char* name = "AscendAntiQuant";
    const Scratch scratch(name, q.tmp.tensor());
    const uint64_t count = size_of(q.src);
    check_overlap(name, q.src.type, covered_by(q.dst, count), {covered_by(q.src, count)}, covered_by(q.tmp, 1));
    if (!q.scale.tensor()) {
        return antiquantize(q, scratch, 0, count, 1, {}, {});
    }

    require_multiple(name, "the size of src", count, "k", k);
    const uint64_t n = count / k;
    const AscendC::ShapeInfo own = kept_shape(q.scale.view.shape);
    const AscendC::ShapeInfo shape = own.shapeDim == 2 ? own : kept_shape(q.offset.view.shape);
    uint64_t groups = transposed ? shapes.scaleWidth : shapes.scaleHeight;
    if (groups == 0) {
        groups = shape.shapeDim == 2 ? shape.shape[transposed ? 1 : 0] : size_of(q.scale) / std::max<uint64_t>(n, 1);
    }
    require_multiple(name, "k", k, "the scale's number of groups", groups);
    const uint64_t group_size = k / groups;
    require_whole_blocks(name, "k", transposed ? group_size : n, q.src.type);
    if (transposed) {
        return antiquantize_pieces(q, scratch, n * groups, group_size);
    }
    for (uint64_t group = 0; group < groups; ++group) {
        antiquantize(q, scratch, group * group_size * n, n, group_size, rows_of(q.scale, 0, group * n),
                     rows_of(q.offset, 0, group * n));
    }
}

} // namespace davsim::ascendc

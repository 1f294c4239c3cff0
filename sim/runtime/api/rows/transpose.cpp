// The high-level Transpose and TransData.
//
// A matrix is transposed 16 rows at a time, by the instruction that takes a list of 16 blocks on either side. The forms
// for attention heads only reorder strips of 16 elements, so they are strided copies. TransData transposes 16 channels
// at a time into a block for each pixel, and copies those blocks to their places; or it does the reverse.
#include "ascendc/rows/reshape.h"
#include "ascendc/vector_rearrange.h"
#include "runtime/api/rows/needs.h"

namespace davsim::ascendc::rowwise {
namespace {

using enum DataType;

/// 16 rows that are `step_bytes` apart. Only the first `present` exist, and `filler` stands in for the others.
BlockList sixteen_rows(Address first, uint64_t step_bytes, uint64_t repeat_stride, uint64_t present = fractal_side,
                       Address filler = {}) {
    BlockList list;
    for (uint64_t row = 0; row < fractal_side; ++row) {
        list.offsets_bytes[row] = row < present ? first.value + row * step_bytes : filler.value;
    }
    list.repeat_stride = repeat_stride;
    return list;
}

void transpose_matrix(const Operand& dst, const Operand& src, uint64_t height, uint64_t width) {
    if (height % fractal_side != 0 || width % fractal_side != 0) {
        refuse("Transpose", "needs a height and a width that are multiples of 16");
    }
    const uint64_t size = element_size(src.type), per_block = elements_per_block(src.type);
    for (uint64_t row = 0; row < height; row += fractal_side) {
        // A column of 16 elements of 32 bits takes two blocks.
        BlockList to = {.repeat_stride = static_cast<uint16_t>(height)};
        for (uint64_t i = 0; i < fractal_side; ++i) {
            const uint64_t element = size == 2 ? i * height + row : i / 2 * height + row + i % 2 * per_block;
            to.offsets_bytes[i] = element_at(dst.address(), dst.type, element).value;
        }
        transpose_blocks(src.type, width / per_block, to,
                         sixteen_rows(element_at(src.address(), src.type, row * width), width * size, 1));
    }
    vector_barrier();
}

/// The elements between neighbours along each axis of attention heads [B, N, S, D], with D in strips of 16.
struct HeadSteps {
    uint64_t batch, head, position, strip;
};

} // namespace

void transpose_axes(Operand dst, Operand src, Operand /*tmp*/, AscendC::TransposeType type,
                    const ConfusionTransposeTiling& tiling) {
    const HighLevelCall call;
    const auto scene = static_cast<unsigned>(type);
    if (type < AscendC::TransposeType::TRANSPOSE_NZ2ND_0213 || type > AscendC::TransposeType::TRANSPOSE_ND2ND_ONLY) {
        refuse("Transpose",
               "with a tiling has only the types TRANSPOSE_NZ2ND_0213 to TRANSPOSE_ND2ND_ONLY on Atlas A2");
    }
    if (tiling.param0 == 0 || tiling.param17 != scene) {
        refuse("Transpose", "needs the tiling that GetTransposeTilingInfo gives for the same type");
    }
    if (type == AscendC::TransposeType::TRANSPOSE_ND2ND_ONLY) {
        transpose_matrix(dst, src, tiling.param0, tiling.param1);
        return;
    }
    const uint64_t batches = tiling.param0, n = tiling.param1, s = tiling.param2, d = tiling.param3;
    if (d % fractal_side != 0) {
        unsupported("Transpose of heads whose size H/N is no multiple of 16");
    }
    // With whole strips, splitting H into heads and joining them again moves nothing in NZ.
    const uint64_t s16 = round_up<uint64_t>(s, fractal_side), n16 = round_up<uint64_t>(n, fractal_side);
    const HeadSteps nz = {n * d * s16, d * s16, fractal_side, s16 * fractal_side};
    const HeadSteps nd_by_position = {s * n * d, d, n * d, fractal_side};
    const HeadSteps nd_by_head = {n * s * d, s * d, d, fractal_side};
    const HeadSteps nz_by_position = {s * d * n16, fractal_side, d * n16, n16 * fractal_side};
    const HeadSteps layouts[] = {nd_by_position, nz_by_position, nz, nd_by_head, nd_by_position, nz};
    for (uint64_t index = 0; index < batches * n * d / fractal_side; ++index) {
        const uint64_t strips = d / fractal_side;
        const auto strip_in = [&](const Operand& operand, const HeadSteps& steps) {
            const uint64_t first =
                index / strips / n * steps.batch + index / strips % n * steps.head + index % strips * steps.strip;
            return matrix(element_at(operand.address(), operand.type, first), operand.type, steps.position);
        };
        elementwise({VectorOp::Copy, src.type}, Lanes::rows(fractal_side, s), strip_in(dst, layouts[scene - 1]),
                    strip_in(src, nz));
    }
    vector_barrier();
}

void trans_data(Operand dst, Operand src, Operand tmp, AscendC::TransDataConfig config, const Volume& volume) {
    using AscendC::DataFormat;
    const HighLevelCall call;
    const bool to_fractals = config.srcFormat == DataFormat::NCDHW;
    const DataFormat other = to_fractals ? config.dstFormat : config.srcFormat;
    const bool is_z = other == DataFormat::FRACTAL_Z_3D;
    if (bits_of(src.type) != 16 || (!to_fractals && config.dstFormat != DataFormat::NCDHW) ||
        (!is_z && other != DataFormat::NDC1HWC0)) {
        refuse("TransData", "converts elements of 16 bits between NCDHW and NDC1HWC0 or FRACTAL_Z_3D");
    }
    const Address plain = (to_fractals ? src : dst).address(), fractals = (to_fractals ? dst : src).address();
    const uint64_t pixels = uint64_t{volume.h} * volume.w, pitch = round_up<uint64_t>(pixels, fractal_side);
    const uint64_t c1 = ceil_div<uint64_t>(volume.c, fractal_side), n16 = round_up<uint64_t>(volume.n, fractal_side);
    const uint64_t plain_elements = uint64_t{volume.n} * volume.c * volume.d * pitch;
    const uint64_t fractal_elements = (is_z ? n16 : volume.n) * volume.d * c1 * pixels * fractal_side;
    check_overlap("TransData", src.type, covered_by(dst, to_fractals ? fractal_elements : plain_elements),
                  {covered_by(src, to_fractals ? plain_elements : fractal_elements)}, covered_by(tmp, 1));
    Scratch scratch = scratch_in("TransData", tmp);
    // Channels past the last are read from a row of zeros, and written to it.
    const Address filler = scratch.take(pitch * 2);
    const Address staged = scratch.take(pitch * block_bytes);
    Steps(U16, pitch).fill(filler, 0);
    if (!to_fractals) {
        Steps(U16, pitch * fractal_side).fill(staged, 0);
    } else if (is_z && n16 != volume.n) {
        Steps(U16, volume.d * c1 * pixels * n16 * fractal_side).fill(fractals, 0);
    }

    const BlockList by_pixel = sixteen_rows(staged, block_bytes, fractal_side);
    const Steps blocks(U16, Lanes::rows(fractal_side, pixels));
    for (uint64_t index = 0; index < uint64_t{volume.n} * volume.d * c1; ++index) {
        const uint64_t n = index / c1 / volume.d, d = index / c1 % volume.d, c = index % c1 * fractal_side;
        const Address channels = element_at(plain, U16, ((n * volume.c + c) * volume.d + d) * pitch);
        const BlockList by_channel = sixteen_rows(channels, volume.d * pitch * 2, 1, volume.c - c, filler);
        const uint64_t first_block = is_z ? index % (volume.d * c1) * pixels * n16 + n : index * pixels;
        const Strided placed =
            matrix(element_at(fractals, U16, first_block * fractal_side), U16, (is_z ? n16 : 1) * fractal_side);
        if (to_fractals) {
            transpose_blocks(U16, pitch / fractal_side, by_pixel, by_channel);
            vector_barrier();
            blocks.copy(placed, {staged, {1, 1}});
        } else {
            blocks.copy({staged, {1, 1}}, placed);
            transpose_blocks(U16, pitch / fractal_side, by_channel, by_pixel);
            vector_barrier();
        }
    }
}

} // namespace davsim::ascendc::rowwise

// Transposes matrices of floats, in UB and in global memory.
#pragma once

#include "kernel_operator.h"

// `rows` is a multiple of 16 and `columns` of 8. A pitch is the distance from one row to the next.
// One repeat of TransDataTo5HD turns 16 rows of 8 floats into 8 rows of 16, and is told where each block of them is.
__aicore__ inline void transpose_tile(const AscendC::LocalTensor<float>& to, uint32_t toPitch,
                                      const AscendC::LocalTensor<float>& from, uint32_t fromPitch, uint32_t rows,
                                      uint32_t columns) {
    const uint32_t repeats = rows / 16;
    // With a single repeat, the chip applies the strides before it starts.
    const AscendC::TransDataTo5HDParams downwards(false, false, repeats, repeats > 1 ? 2 : 0,
                                                  repeats > 1 ? 2 * fromPitch : 0);
    const uint64_t source = (uint64_t)from.GetPhyAddr(), target = (uint64_t)to.GetPhyAddr();
    for (uint32_t column = 0; column < columns; column += 8) {
        uint64_t sources[16], targets[16];
        for (uint32_t i = 0; i < 16; ++i) {
            sources[i] = source + (i * fromPitch + column) * sizeof(float);
            targets[i] = target + ((column + i / 2) * toPitch + i % 2 * 8) * sizeof(float);
        }
        AscendC::TransDataTo5HD<float>(targets, sources, downwards);
    }
}

constexpr uint32_t TRANSPOSE_TILE = 64;

__host__ __aicore__ constexpr uint32_t transpose_tiles(uint32_t length) {
    return (length + TRANSPOSE_TILE - 1) / TRANSPOSE_TILE;
}

// Transposes each of `planes` matrices, whose sides are multiples of 16. The cores take turns at the tiles.
__global__ __vector__ void transpose(__gm__ float* input, __gm__ float* output, uint32_t planes, uint32_t rows,
                                     uint32_t columns) {
    using namespace AscendC;
    constexpr uint32_t TILE = TRANSPOSE_TILE;
    constexpr uint32_t PITCH = TILE + 8; // One block more, so that a column of a tile is spread over the banks of UB
    GlobalTensor<float> inGm, outGm;
    inGm.SetGlobalBuffer(input);
    outGm.SetGlobalBuffer(output);
    TPipe pipe;
    TQue<TPosition::VECIN, 1> in;
    TQue<TPosition::VECOUT, 1> out;
    pipe.InitBuffer(in, 2, TILE * PITCH * sizeof(float));
    pipe.InitBuffer(out, 2, TILE * PITCH * sizeof(float));

    const uint32_t down = transpose_tiles(rows), across = transpose_tiles(columns);
    for (uint32_t tile = GetBlockIdx(); tile < planes * down * across; tile += GetBlockNum()) {
        const uint32_t plane = tile / (down * across) * rows * columns;
        const uint32_t row = tile / across % down * TILE, column = tile % across * TILE;
        const uint32_t height = rows - row < TILE ? rows - row : TILE;
        const uint32_t width = columns - column < TILE ? columns - column : TILE;

        LocalTensor<float> x = in.AllocTensor<float>();
        DataCopyPad(
            x, inGm[plane + row * columns + column],
            DataCopyExtParams(height, width * sizeof(float), (columns - width) * sizeof(float), (PITCH - width) / 8, 0),
            {});
        in.EnQue(x);

        x = in.DeQue<float>();
        LocalTensor<float> y = out.AllocTensor<float>();
        transpose_tile(y, PITCH, x, PITCH, height, width);
        out.EnQue(y);
        in.FreeTensor(x);

        y = out.DeQue<float>();
        DataCopyPad(
            outGm[plane + column * rows + row], y,
            DataCopyExtParams(width, height * sizeof(float), (PITCH - height) / 8, (rows - height) * sizeof(float), 0));
        out.FreeTensor(y);
    }
}

// Transforms the columns of a square complex matrix in global memory, a strip of 8 columns at a time.
// A row of a strip is one block, so no stage needs Gather.
#pragma once

#include "stockham.h"

constexpr uint32_t STRIP = 8;

// The imaginary plane follows the real one, so a strip of both is 2 * side rows.
__aicore__ inline void load_strip(const Floats& strip, __gm__ float* corner, uint32_t side) {
    AscendC::DataCopy(strip, global(corner), AscendC::DataCopyParams(2 * side, 1, side / STRIP - 1, 0));
}

__global__ __vector__ void transform_strips(__gm__ float* input, __gm__ float* output, uint32_t side, Plan plan) {
    using namespace AscendC;
    TPipe pipe;
    TQue<TPosition::VECIN, 1> in;
    TQue<TPosition::VECOUT, 1> out;
    pipe.InitBuffer(in, 2, 2 * plan.count * sizeof(float));
    pipe.InitBuffer(out, 2, 2 * plan.count * sizeof(float));
    const Stockham fft(pipe, plan);

    for (uint32_t column = GetBlockIdx() * STRIP; column < side; column += GetBlockNum() * STRIP) {
        Floats x = in.AllocTensor<float>();
        load_strip(x, input + column, side);
        in.EnQue(x);

        x = in.DeQue<float>();
        Floats y = out.AllocTensor<float>();
        fft.transform(y, x);
        out.EnQue(y);
        in.FreeTensor(x);

        y = out.DeQue<float>();
        DataCopy(global(output + column), y, DataCopyParams(2 * side, 1, 0, side / STRIP - 1));
        out.FreeTensor(y);
    }
}

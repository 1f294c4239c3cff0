// The loop that every version shares: double-buffered copies around compute(y, x, work), on one core.
// It is the same on Atlas A2 and on the Ascend 950.
#pragma once

#include "kernel_operator.h"
#include "problem.h"

using Tile = AscendC::LocalTensor<float>;
using Floats = __ubuf__ float*;

constexpr uint32_t LANES = 64; // The floats in a register of 256 B

// `compute` fills y, and may overwrite x and work.
template <typename Compute>
__aicore__ void each_tile(__gm__ float* input, __gm__ float* output, uint32_t length, uint32_t tile, Compute compute) {
    AscendC::GlobalTensor<float> xGm, yGm;
    xGm.SetGlobalBuffer(input, length);
    yGm.SetGlobalBuffer(output, length);
    AscendC::TPipe pipe;
    AscendC::TQue<AscendC::TPosition::VECIN, 1> in;
    AscendC::TQue<AscendC::TPosition::VECOUT, 1> out;
    AscendC::TBuf<AscendC::TPosition::VECCALC> work;
    pipe.InitBuffer(in, 2, tile * sizeof(float));
    pipe.InitBuffer(out, 2, tile * sizeof(float));
    pipe.InitBuffer(work, tile * sizeof(float));

    for (uint32_t at = 0; at < length; at += tile) {
        Tile x = in.AllocTensor<float>();
        AscendC::DataCopy(x, xGm[at], tile);
        in.EnQue(x);

        x = in.DeQue<float>();
        Tile y = out.AllocTensor<float>();
        compute(y, x, work.Get<float>());
        out.EnQue(y);
        in.FreeTensor(x);

        y = out.DeQue<float>();
        AscendC::DataCopy(yGm[at], y, tile);
        out.FreeTensor(y);
    }
}

// The loop that every version shares: double-buffered copies around compute(y, x, work), on one core.
#pragma once

#include "kernel_operator.h"
#include "problem.h"

using Tile = AscendC::LocalTensor<half>;

// `compute` fills y, and may overwrite x and work. `work` has room for two tiles of halves, or one of 32-bit numbers.
template <typename Compute>
__aicore__ void each_tile(AscendC::TPipe& pipe, __gm__ half* input, __gm__ half* output, uint32_t length,
                          Compute compute) {
    AscendC::GlobalTensor<half> xGm, yGm;
    xGm.SetGlobalBuffer(input, length);
    yGm.SetGlobalBuffer(output, length);
    AscendC::TQue<AscendC::TPosition::VECIN, 1> in;
    AscendC::TQue<AscendC::TPosition::VECOUT, 1> out;
    AscendC::TBuf<AscendC::TPosition::VECCALC> work;
    pipe.InitBuffer(in, 2, TILE * sizeof(half));
    pipe.InitBuffer(out, 2, TILE * sizeof(half));
    pipe.InitBuffer(work, 2 * TILE * sizeof(half));

    for (uint32_t at = 0; at < length; at += TILE) {
        Tile x = in.AllocTensor<half>();
        AscendC::DataCopy(x, xGm[at], TILE);
        in.EnQue(x);

        x = in.DeQue<half>();
        Tile y = out.AllocTensor<half>();
        compute(y, x, work.Get<half>());
        out.EnQue(y);
        in.FreeTensor(x);

        y = out.DeQue<half>();
        AscendC::DataCopy(yGm[at], y, TILE);
        out.FreeTensor(y);
    }
}

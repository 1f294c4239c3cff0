// Two rows of 512 B into UB and one out again, through queues whose buffers lie side by side.
#pragma once

#include "twin.h"

constexpr int32_t SHORT_ROW = 256; // Halves

/// Calls `compute(z, x, y)` in between.
template <typename Compute>
__aicore__ inline void on_short_rows(const GlobalTensor<half>& zGm, const GlobalTensor<half>& xGm,
                                     const GlobalTensor<half>& yGm, Compute compute) {
    AscendC::TPipe pipe;
    AscendC::TQue<TPosition::VECIN, 1> xQueue, yQueue;
    AscendC::TQue<TPosition::VECOUT, 1> zQueue;
    pipe.InitBuffer(xQueue, 1, SHORT_ROW * sizeof(half));
    pipe.InitBuffer(yQueue, 1, SHORT_ROW * sizeof(half));
    pipe.InitBuffer(zQueue, 1, SHORT_ROW * sizeof(half));

    LocalTensor<half> x = xQueue.AllocTensor<half>(), y = yQueue.AllocTensor<half>();
    AscendC::DataCopy(x, xGm, SHORT_ROW);
    AscendC::DataCopy(y, yGm, SHORT_ROW);
    xQueue.EnQue(x);
    yQueue.EnQue(y);

    x = xQueue.DeQue<half>();
    y = yQueue.DeQue<half>();
    LocalTensor<half> z = zQueue.AllocTensor<half>();
    compute(z, x, y);
    zQueue.EnQue(z);
    xQueue.FreeTensor(x);
    yQueue.FreeTensor(y);

    z = zQueue.DeQue<half>();
    AscendC::DataCopy(zGm, z, SHORT_ROW);
    zQueue.FreeTensor(z);
}

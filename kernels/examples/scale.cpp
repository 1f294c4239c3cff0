// y = alpha * x. There is no `main`: a launch file gives the tensors, the scalar and the tiling.
#include "kernel_operator.h"

struct ScaleTiling {
    uint32_t totalLength; // Elements
    uint32_t tileLength;  // Elements in each step: a whole number of 32 B blocks
};

// The launch file's tensor x gives DTYPE_X.
extern "C" __global__ __aicore__ void scale(GM_ADDR x, GM_ADDR y, float alpha, GM_ADDR tiling) {
    REGISTER_TILING_DEFAULT(ScaleTiling);
    GET_TILING_DATA(plan, tiling);

    AscendC::GlobalTensor<DTYPE_X> xGm;
    AscendC::GlobalTensor<DTYPE_X> yGm;
    xGm.SetGlobalBuffer((__gm__ DTYPE_X*)x, plan.totalLength);
    yGm.SetGlobalBuffer((__gm__ DTYPE_X*)y, plan.totalLength);

    AscendC::TPipe pipe;
    AscendC::TQue<AscendC::TPosition::VECIN, 1> inQueue;
    AscendC::TQue<AscendC::TPosition::VECOUT, 1> outQueue;
    pipe.InitBuffer(inQueue, 2, plan.tileLength * sizeof(DTYPE_X));
    pipe.InitBuffer(outQueue, 2, plan.tileLength * sizeof(DTYPE_X));

    // The cores take the tiles in turn, and the last tile may be short.
    const uint32_t stride = AscendC::GetBlockNum() * plan.tileLength;
    for (uint32_t start = AscendC::GetBlockIdx() * plan.tileLength; start < plan.totalLength; start += stride) {
        const uint32_t left = plan.totalLength - start;
        const uint32_t count = left < plan.tileLength ? left : plan.tileLength;
        const AscendC::DataCopyExtParams copy{1, count * (uint32_t)sizeof(DTYPE_X), 0, 0, 0};

        AscendC::LocalTensor<DTYPE_X> in = inQueue.AllocTensor<DTYPE_X>();
        AscendC::DataCopyPad(in, xGm[start], copy, {});
        inQueue.EnQue(in);

        in = inQueue.DeQue<DTYPE_X>();
        AscendC::LocalTensor<DTYPE_X> out = outQueue.AllocTensor<DTYPE_X>();
        AscendC::Muls(out, in, (DTYPE_X)alpha, count);
        outQueue.EnQue(out);
        inQueue.FreeTensor(in);

        out = outQueue.DeQue<DTYPE_X>();
        AscendC::DataCopyPad(yGm[start], out, copy);
        outQueue.FreeTensor(out);
    }
}

// y = min(max(x, low), high). The build gives it DTYPE_X from the tensor, and its tiling struct from op_host/.
#include "kernel_operator.h"

extern "C" __global__ __aicore__ void clamp(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    GET_TILING_DATA(plan, tiling);
    const uint32_t begin = AscendC::GetBlockIdx() * plan.coreLength;
    const uint32_t end = begin + plan.coreLength < plan.totalLength ? begin + plan.coreLength : plan.totalLength;

    AscendC::GlobalTensor<DTYPE_X> xGm;
    AscendC::GlobalTensor<DTYPE_X> yGm;
    xGm.SetGlobalBuffer((__gm__ DTYPE_X*)x, plan.totalLength);
    yGm.SetGlobalBuffer((__gm__ DTYPE_X*)y, plan.totalLength);

    AscendC::TPipe pipe;
    AscendC::TQue<AscendC::TPosition::VECIN, 1> inQueue;
    AscendC::TQue<AscendC::TPosition::VECOUT, 1> outQueue;
    pipe.InitBuffer(inQueue, 2, plan.tileLength * sizeof(DTYPE_X));
    pipe.InitBuffer(outQueue, 2, plan.tileLength * sizeof(DTYPE_X));

    for (uint32_t start = begin; start < end; start += plan.tileLength) {
        const uint32_t count = end - start < plan.tileLength ? end - start : plan.tileLength;
        const AscendC::DataCopyExtParams copy{1, count * (uint32_t)sizeof(DTYPE_X), 0, 0, 0};

        AscendC::LocalTensor<DTYPE_X> in = inQueue.AllocTensor<DTYPE_X>();
        AscendC::DataCopyPad(in, xGm[start], copy, {});
        inQueue.EnQue(in);

        in = inQueue.DeQue<DTYPE_X>();
        AscendC::LocalTensor<DTYPE_X> out = outQueue.AllocTensor<DTYPE_X>();
        AscendC::Maxs(out, in, (DTYPE_X)plan.low, count);
        AscendC::PipeBarrier<PIPE_V>();
        AscendC::Mins(out, out, (DTYPE_X)plan.high, count);
        outQueue.EnQue(out);
        inQueue.FreeTensor(in);

        out = outQueue.DeQue<DTYPE_X>();
        AscendC::DataCopyPad(yGm[start], out, copy);
        outQueue.FreeTensor(out);
    }
}

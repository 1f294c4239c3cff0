// The kernel, which is the same in every version: the distance from each cell of a small grid to the nearest point.
// A cloud is all its x, then all its y, then all its z.
#pragma once

#include "kernel_operator.h"

constexpr uint32_t SIDE = 4, CELLS = SIDE * SIDE;
// Each block takes a share of the points, and gives a squared distance for each cell. The host keeps the least.
constexpr uint32_t BLOCKS = 32;
constexpr size_t RESULT_BYTES = BLOCKS * CELLS * sizeof(float);

// The grid is flat, and moves on a little with each frame.
__host__ __aicore__ inline float centre(uint32_t cell, uint32_t axis, uint32_t frame) {
    const int32_t step = axis == 0 ? cell % SIDE : axis == 1 ? cell / SIDE : 0;
    return float(step) * 0.4F - 0.7F + 0.02F * float(int32_t(frame));
}

__global__ __vector__ void nearest(__gm__ float* cloud, __gm__ float* result, uint32_t points, uint32_t frame) {
    using namespace AscendC;
    const uint32_t block = GetBlockIdx();
    const uint32_t first = points / 8 * block / BLOCKS * 8, count = points / 8 * (block + 1) / BLOCKS * 8 - first;
    GlobalTensor<float> cloudGm, resultGm;
    cloudGm.SetGlobalBuffer(cloud, 3 * points);
    resultGm.SetGlobalBuffer(result, BLOCKS * CELLS);
    TPipe pipe;
    TBuf<TPosition::VECCALC> buffer;
    pipe.InitBuffer(buffer, (5 * count + CELLS) * sizeof(float));
    LocalTensor<float> xyz = buffer.Get<float>(), apart = xyz[3 * count], squared = xyz[4 * count];
    LocalTensor<float> least = xyz[5 * count];

    for (uint32_t axis = 0; axis < 3; ++axis) {
        DataCopy(xyz[axis * count], cloudGm[axis * points + first], count);
    }
    PipeBarrier<PIPE_ALL>();
    for (uint32_t cell = 0; cell < CELLS; ++cell) {
        Adds(apart, xyz, -centre(cell, 0, frame), count);
        Mul(squared, apart, apart, count);
        for (uint32_t axis = 1; axis < 3; ++axis) {
            Adds(apart, xyz[axis * count], -centre(cell, axis, frame), count);
            MulAddDst(squared, apart, apart, count);
        }
        ReduceMin(least[cell], squared, apart, count);
    }
    PipeBarrier<PIPE_ALL>();
    DataCopy(resultGm[block * CELLS], least, CELLS);
}

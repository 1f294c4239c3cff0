// Transforms each row of the image with the fft lesson's Stockham. The cores take turns at the rows.
#pragma once

#include "../fft/stockham.h"

__global__ __vector__ void transform_rows(__gm__ float* input, __gm__ float* output, Plan plan) {
    using namespace AscendC;
    const uint32_t side = plan.count;
    TPipe pipe;
    TQue<TPosition::VECIN, 1> in;
    TQue<TPosition::VECOUT, 1> out;
    pipe.InitBuffer(in, 2, 2 * side * sizeof(float));
    pipe.InitBuffer(out, 2, 2 * side * sizeof(float));
    const Stockham fft(pipe, plan);

    for (uint32_t row = GetBlockIdx(); row < side; row += GetBlockNum()) {
        const uint32_t re = row * side, im = (side + row) * side;
        Floats x = in.AllocTensor<float>();
        DataCopy(x, global(input + re), side);
        DataCopy(x[side], global(input + im), side);
        in.EnQue(x);

        x = in.DeQue<float>();
        Floats y = out.AllocTensor<float>();
        fft.transform(y, x);
        out.EnQue(y);
        in.FreeTensor(x);

        y = out.DeQue<float>();
        DataCopy(global(output + re), y, side);
        DataCopy(global(output + im), y[side], side);
        out.FreeTensor(y);
    }
}

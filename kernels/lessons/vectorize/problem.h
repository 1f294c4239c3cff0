// What the versions share: a row of pixels is stretched by cubic interpolation, each channel alike.
// A pixel's channels lie side by side.
#pragma once

#include "davsim/lesson.h"
#include "kernel_operator.h"

constexpr uint32_t IN_PIXELS = 48, OUT_PIXELS = 120;

// An output pixel is a weighted sum of four input pixels, from `first` on.
struct Taps {
    uint32_t first;
    float weight[4];
};

__host__ __aicore__ inline float cubic(float distance) {
    const float d = distance < 0 ? -distance : distance;
    if (d <= 1) {
        return (1.5F * d - 2.5F) * d * d + 1;
    }
    return d < 2 ? ((-0.5F * d + 2.5F) * d - 4) * d + 2 : 0;
}

__host__ __aicore__ inline Taps taps_of(uint32_t pixel) {
    const float position = 1 + pixel * float(IN_PIXELS - 3) / OUT_PIXELS;
    const int32_t first = int32_t(position) - 1;
    Taps taps{uint32_t(first)};
    for (int32_t k = 0; k < 4; ++k) {
        taps.weight[k] = cubic(position - float(first + k));
    }
    return taps;
}

// Both rows in UB, where each pixel starts on a block of 32 bytes: `pitch` floats after the one before.
struct Rows {
    __aicore__ Rows(__gm__ float* input, uint32_t channels) : channels(channels), pitch((channels + 7) / 8 * 8) {
        pipe.InitBuffer(xBuffer, IN_PIXELS * pitch * sizeof(float));
        pipe.InitBuffer(yBuffer, OUT_PIXELS * pitch * sizeof(float));
        x = xBuffer.Get<float>();
        y = yBuffer.Get<float>();
        AscendC::GlobalTensor<float> xGm;
        xGm.SetGlobalBuffer(input, IN_PIXELS * channels);
        AscendC::DataCopyPad(x, xGm, AscendC::DataCopyExtParams{IN_PIXELS, channels * 4, 0, 0, 0}, {});
        AscendC::PipeBarrier<PIPE_ALL>();
    }

    __aicore__ void Store(__gm__ float* output) {
        AscendC::GlobalTensor<float> yGm;
        yGm.SetGlobalBuffer(output, OUT_PIXELS * channels);
        AscendC::PipeBarrier<PIPE_ALL>();
        AscendC::DataCopyPad(yGm, y, AscendC::DataCopyExtParams{OUT_PIXELS, channels * 4, 0, 0, 0});
    }

    uint32_t channels, pitch;
    AscendC::TPipe pipe;
    AscendC::TBuf<AscendC::TPosition::VECCALC> xBuffer, yBuffer;
    AscendC::LocalTensor<float> x, y;
};

struct Problem {
    Problem(int argc, char** argv) : arguments(argc, argv, {{"channels", 256}}) {}

    int check() const {
        std::vector<double> expected(y.size());
        for (uint32_t pixel = 0; pixel < OUT_PIXELS; ++pixel) {
            const Taps taps = taps_of(pixel);
            for (uint32_t i = 0; i < 4 * channels; ++i) {
                expected[pixel * channels + i % channels] +=
                    taps.weight[i / channels] * input[taps.first * channels + i];
            }
        }
        return davsim::host::compare("stretch", y.read(), expected, {1e-5, 1e-5}) ? 0 : 1;
    }

    davsim::lesson::Arguments arguments;
    uint32_t channels = arguments["channels"];
    std::vector<float> input = davsim::host::random<float>(size_t{IN_PIXELS} * channels, 1);
    davsim::host::Device device;
    davsim::host::Buffer<float> x{input}, y{size_t{OUT_PIXELS} * channels};
};

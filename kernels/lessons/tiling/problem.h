// What the versions share. Each pixel of an image holds a growth rate r, and its population y goes through many steps
// of y = r * (y - y * y). That is a lot of arithmetic for each byte.
#pragma once

#include "davsim/lesson.h"
#include "kernel_operator.h"
#include "tiling/platform/platform_ascendc.h"

constexpr uint32_t STEPS = 64;

class Grower {
public:
    // No piece has more than `most` pixels.
    __aicore__ Grower(__gm__ float* input, __gm__ float* output, uint32_t width, uint32_t most) : width(width) {
        rGm.SetGlobalBuffer(input);
        yGm.SetGlobalBuffer(output);
        pipe.InitBuffer(in, 2, most * sizeof(float));
        pipe.InitBuffer(out, 2, most * sizeof(float));
        pipe.InitBuffer(work, most * sizeof(float));
    }

    // Loads, computes and stores one rectangle of the image.
    __aicore__ void Piece(uint32_t top, uint32_t left, uint16_t rows, uint32_t columns, uint32_t steps = STEPS) {
        using namespace AscendC;
        const uint32_t count = rows * columns, gap = (width - columns) * 4;
        LocalTensor<float> r = in.AllocTensor<float>();
        DataCopyPad(r, rGm[top * width + left], DataCopyExtParams{rows, columns * 4, gap, 0, 0}, {});
        in.EnQue(r);

        r = in.DeQue<float>();
        LocalTensor<float> y = out.AllocTensor<float>(), square = work.Get<float>();
        Duplicate(y, 0.5F, count);
        for (uint32_t step = 0; step < steps; ++step) {
            Mul(square, y, y, count);
            Sub(y, y, square, count);
            Mul(y, y, r, count);
        }
        out.EnQue(y);
        in.FreeTensor(r);

        y = out.DeQue<float>();
        DataCopyPad(yGm[top * width + left], y, DataCopyExtParams{rows, columns * 4, 0, gap, 0});
        out.FreeTensor(y);
    }

private:
    uint32_t width;
    AscendC::GlobalTensor<float> rGm, yGm;
    AscendC::TPipe pipe;
    AscendC::TQue<AscendC::TPosition::VECIN, 1> in;
    AscendC::TQue<AscendC::TPosition::VECOUT, 1> out;
    AscendC::TBuf<AscendC::TPosition::VECCALC> work;
};

__aicore__ inline uint32_t smaller(uint32_t a, uint32_t b) { return a < b ? a : b; }

// In the exercise, row n takes n + 1 steps.
enum class Work { Even, RisesWithRow };

struct Problem {
    Problem(int argc, char** argv, Work work = Work::Even)
        : work(work), arguments(argc, argv, {{"height", 500}, {"width", 512}, {"tile", 64}}) {
        davsim::lesson::require(width % 8 == 0 && tile % 8 == 0, "width and tile are multiples of 8");
    }

    int check() const {
        std::vector<float> expected(rates.size(), 0.5F);
        for (size_t row = 0; row < height; ++row) {
            for (size_t step = 0; step < (work == Work::Even ? STEPS : row + 1); ++step) {
                for (size_t i = row * width; i < (row + 1) * width; ++i) {
                    expected[i] = (expected[i] - expected[i] * expected[i]) * rates[i];
                }
            }
        }
        return davsim::host::compare("grow", y.read(), expected, {1e-4, 0}) ? 0 : 1;
    }

    Work work;
    davsim::lesson::Arguments arguments;
    uint32_t height = arguments["height"];
    uint32_t width = arguments["width"];
    uint32_t tile = arguments["tile"];
    std::vector<float> rates = davsim::host::random<float>(size_t{height} * width, 1, 2.8, 3.4);
    davsim::host::Device device;
    davsim::host::Buffer<float> r{rates}, y{rates.size()};
    uint32_t cores = platform_ascendc::PlatformAscendCManager::GetInstance()->GetCoreNumAiv();
};

// What the versions share: many springs, each with its own stiffness, swing for some steps. One step is
//
//     force = stiffness * x;   v -= force;   x += v
//
// The data is loaded once and stays in UB, so only the instructions count.
#pragma once

#include "davsim/lesson.h"
#include "kernel_operator.h"

constexpr uint32_t STEPS = 32;

struct Springs {
    // The four arrays follow one another in UB, with `gap` bytes between them.
    __aicore__ Springs(__gm__ float* input, uint32_t count, uint32_t gap = 0) : count(count) {
        const uint32_t pitch = count + gap / sizeof(float);
        pipe.InitBuffer(buffer, 4 * pitch * sizeof(float));
        stiffness = buffer.Get<float>();
        x = stiffness[pitch];
        v = stiffness[2 * pitch];
        force = stiffness[3 * pitch];
        AscendC::GlobalTensor<float> gm;
        gm.SetGlobalBuffer(input, 3 * count);
        AscendC::DataCopy(stiffness, gm, count);
        AscendC::DataCopy(x, gm[count], count);
        AscendC::DataCopy(v, gm[2 * count], count);
        AscendC::PipeBarrier<PIPE_ALL>();
    }

    __aicore__ void Store(__gm__ float* output) {
        AscendC::GlobalTensor<float> gm;
        gm.SetGlobalBuffer(output, count);
        AscendC::PipeBarrier<PIPE_ALL>();
        AscendC::DataCopy(gm, x, count);
    }

    uint32_t count;
    AscendC::TPipe pipe;
    AscendC::TBuf<AscendC::TPosition::VECCALC> buffer;
    AscendC::LocalTensor<float> stiffness, x, v, force;
};

struct Problem {
    Problem(int argc, char** argv) : arguments(argc, argv, {{"count", 8192}, {"chunk", 64}, {"gap", 256}}) {
        davsim::lesson::require(chunk % 8 == 0 && count % (4 * chunk) == 0,
                                "chunk is a multiple of 8, and count of four chunks");
        davsim::lesson::require(gap % 32 == 0, "gap is a multiple of 32");
    }

    int check() const {
        std::vector<double> expected;
        for (uint32_t i = 0; i < count; ++i) {
            double x = start[count + i], v = start[2 * count + i];
            for (uint32_t step = 0; step < STEPS; ++step) {
                v -= start[i] * x;
                x += v;
            }
            expected.push_back(x);
        }
        return davsim::host::compare("swing", output.read(), expected, {1e-4, 1e-4}) ? 0 : 1;
    }

    davsim::lesson::Arguments arguments;
    uint32_t count = arguments["count"];
    uint32_t chunk = arguments["chunk"];                                                  // Springs in one short call
    uint32_t gap = arguments["gap"];                                                      // For the last version
    std::vector<float> start = davsim::host::random<float>(size_t{3} * count, 1, 0.1, 1); // Stiffness, x and v
    davsim::host::Device device;
    davsim::host::Buffer<float> input{start}, output{count};
};

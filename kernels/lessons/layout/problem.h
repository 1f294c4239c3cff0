// The host's side of every version: one value for each pixel, from its 64 channels.
// The image is NCHW: all the pixels of channel 0, then all those of channel 1.
#pragma once

#include "../common/cores.h"
#include "davsim/lesson.h"
#include "kernel_operator.h"

constexpr uint32_t CHANNELS = 64; // As floats, one repeat of the Vector unit

struct Problem {
    Problem(int argc, char** argv) : arguments(argc, argv, {{"pixels", 4096}}) {
        davsim::lesson::require(pixels % run == 0, "pixels is a multiple of 16, and from 1024 a multiple of 64");
    }

    int check_energy() const {
        return check([](double sum, double value) { return sum + value * value; });
    }

    int check_largest() const {
        return check([](double largest, double value) { return value > largest ? value : largest; });
    }

    template <typename Combine>
    int check(Combine combine) const {
        std::vector<double> expected(pixels);
        for (size_t i = 0; i < input.size(); ++i) {
            expected[i % pixels] = combine(expected[i % pixels], input[i]);
        }
        return davsim::host::compare("pixels", result.read(), expected, {1e-5, 0}) ? 0 : 1;
    }

    davsim::lesson::Arguments arguments;
    uint32_t pixels = arguments["pixels"];
    uint32_t run = pixels < 1024 ? 16 : 64; // The pixels that a core takes at a time
    std::vector<float> input = davsim::host::random<float>(size_t{CHANNELS} * pixels, 1, 0, 1);
    davsim::host::Device device;
    uint32_t cores = vector_cores_for(pixels / run);
    davsim::host::Buffer<float> image{input}, result{pixels};
};

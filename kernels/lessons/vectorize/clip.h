// The host's side of the exercise: y = x * gain, held between 0 and LIMIT. Each channel has a gain of its own.
#pragma once

#include "davsim/lesson.h"

constexpr float LIMIT = 6;

struct Problem {
    Problem(int argc, char** argv) : arguments(argc, argv, {{"pixels", 64}, {"channels", 256}}) {
        davsim::lesson::require(channels % 8 == 0, "channels is a multiple of 8");
    }

    int check() const {
        std::vector<float> expected;
        for (size_t i = 0; i < input.size(); ++i) {
            const float value = input[i] * gains[i % channels];
            expected.push_back(value < 0 ? 0 : value > LIMIT ? LIMIT : value);
        }
        return davsim::host::compare("clip", y.read(), expected, {1e-6, 0}) ? 0 : 1;
    }

    davsim::lesson::Arguments arguments;
    uint32_t pixels = arguments["pixels"];
    uint32_t channels = arguments["channels"];
    std::vector<float> input = davsim::host::random<float>(size_t{pixels} * channels, 1, -4, 8);
    std::vector<float> gains = davsim::host::random<float>(channels, 2, 0.5, 2);
    davsim::host::Device device;
    davsim::host::Buffer<float> x{input}, gain{gains}, y{input.size()};
};

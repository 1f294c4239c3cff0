// The host's side of the exercise: y = max(x + bias, 0), for rows of 64 floats that all take the same bias.
#pragma once

#include "davsim/lesson.h"

constexpr uint32_t WIDTH = 64;

struct Problem {
    Problem(int argc, char** argv) : arguments(argc, argv, {{"rows", 600}}) {}

    int check() const {
        std::vector<float> expected;
        for (size_t i = 0; i < input.size(); ++i) {
            const float sum = input[i] + bias_row[i % WIDTH];
            expected.push_back(sum > 0 ? sum : 0);
        }
        return davsim::host::compare("add_bias", y.read(), expected) ? 0 : 1;
    }

    davsim::lesson::Arguments arguments;
    uint32_t rows = arguments["rows"];
    std::vector<float> input = davsim::host::random<float>(size_t{rows} * WIDTH, 1);
    std::vector<float> bias_row = davsim::host::random<float>(WIDTH, 2);
    davsim::host::Device device;
    davsim::host::Buffer<float> x{input}, bias{bias_row}, y{input.size()};
};

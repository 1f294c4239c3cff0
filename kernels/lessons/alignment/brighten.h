// The host's side of the exercise: multiply each value of an image by GAIN. The rows are packed, and must stay so.
#pragma once

#include "davsim/lesson.h"

constexpr float GAIN = 1.5F;

struct Problem {
    Problem(int argc, char** argv) : arguments(argc, argv, {{"rows", 128}, {"width", 4001}}) {}

    int check() const {
        std::vector<half> expected;
        for (const half value : input) {
            expected.push_back(value * half(GAIN));
        }
        return davsim::host::compare("brighten", y.read(), expected) ? 0 : 1;
    }

    davsim::lesson::Arguments arguments;
    uint32_t rows = arguments["rows"];
    uint32_t width = arguments["width"];
    std::vector<half> input = davsim::host::random<half>(size_t{rows} * width, 1);
    davsim::host::Device device;
    davsim::host::Buffer<half> x{input}, y{input.size()};
};

// The host's side of the exercise: divide each row of a matrix by its largest value.
#pragma once

#include "davsim/lesson.h"

struct Problem {
    Problem(int argc, char** argv) : arguments(argc, argv, {{"rows", 64}, {"width", 4096}}) {
        davsim::lesson::require(width % 8 == 0, "width is a multiple of 8");
    }

    int check() const {
        std::vector<float> expected;
        for (size_t row = 0; row < input.size(); row += width) {
            float largest = 0;
            for (size_t i = row; i < row + width; ++i) {
                largest = input[i] > largest ? input[i] : largest;
            }
            for (size_t i = row; i < row + width; ++i) {
                expected.push_back(input[i] / largest);
            }
        }
        return davsim::host::compare("normalise", y.read(), expected, {1e-6, 0}) ? 0 : 1;
    }

    davsim::lesson::Arguments arguments;
    uint32_t rows = arguments["rows"];
    uint32_t width = arguments["width"];
    std::vector<float> input = davsim::host::random<float>(size_t{rows} * width, 1, 1, 100);
    davsim::host::Device device;
    davsim::host::Buffer<float> x{input}, y{input.size()};
};

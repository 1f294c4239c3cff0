// The host's side of every version: take a background row away from each row of an image, in half precision.
#pragma once

#include "davsim/lesson.h"

enum class Rows { Packed, Padded };

struct Problem {
    Problem(int argc, char** argv, Rows layout)
        : arguments(argc, argv, {{"rows", 256}, {"width", 2001}, {"align", 32}}),
          pitch(layout == Rows::Packed ? width : (width * 2 + align - 1) / align * align / 2) {
        davsim::lesson::require(rows % 8 == 0 && align % 32 == 0, "rows is a multiple of 8, and align of 32");
    }

    int check() const {
        const std::vector<half> output = y.read();
        std::vector<half> actual, expected;
        for (size_t row = 0; row < output.size(); row += pitch) {
            for (size_t i = 0; i < width; ++i) {
                actual.push_back(output[row + i]);
                expected.push_back(input[row + i] - background_row[i]);
            }
        }
        davsim::lesson::figure("padding", double(pitch - width) / width);
        return davsim::host::compare("subtract", actual, expected) ? 0 : 1;
    }

    davsim::lesson::Arguments arguments;
    uint32_t rows = arguments["rows"];
    uint32_t width = arguments["width"];
    uint32_t align = arguments["align"]; // Bytes
    uint32_t pitch;                      // From one row's start to the next, in elements
    std::vector<half> input = davsim::host::random<half>(size_t{rows} * pitch, 1);
    std::vector<half> background_row = davsim::host::random<half>(pitch, 2);
    davsim::host::Device device;
    davsim::host::Buffer<half> x{input}, background{background_row}, y{input.size()};
};

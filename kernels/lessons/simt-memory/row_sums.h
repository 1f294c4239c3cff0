// The host's side of the exercise: the sum of each row of a matrix.
#pragma once

#include "davsim/lesson.h"
#include "simt_api/asc_simt.h"

struct Problem {
    Problem(int argc, char** argv) : arguments(argc, argv, {{"rows", 2048}, {"width", 256}}) {}

    int check() const {
        std::vector<double> expected(rows);
        for (size_t i = 0; i < input.size(); ++i) {
            expected[i / width] += input[i];
        }
        return davsim::host::compare("sums", sums.read(), expected, {1e-5, 0}) ? 0 : 1;
    }

    davsim::lesson::Arguments arguments;
    uint32_t rows = arguments["rows"], width = arguments["width"];
    std::vector<float> input = davsim::host::random<float>(size_t{rows} * width, 1, 0, 1);
    davsim::host::Device device;
    davsim::host::Buffer<float> matrix{input}, sums{rows};
};

// The host's side of the exercise: the sum of each column of a matrix that is stored row by row.
#pragma once

#include "davsim/lesson.h"

struct Problem {
    Problem(int argc, char** argv) : arguments(argc, argv, {{"rows", 256}, {"columns", 512}}) {
        davsim::lesson::require(columns % 8 == 0 && rows <= 2048, "columns is a multiple of 8, and rows at most 2048");
    }

    int check() const {
        std::vector<double> expected(columns);
        for (size_t i = 0; i < input.size(); ++i) {
            expected[i % columns] += input[i];
        }
        return davsim::host::compare("column_sums", y.read(), expected, {1e-4, 1e-4}) ? 0 : 1;
    }

    davsim::lesson::Arguments arguments;
    uint32_t rows = arguments["rows"];
    uint32_t columns = arguments["columns"];
    std::vector<float> input = davsim::host::random<float>(size_t{rows} * columns, 1);
    davsim::host::Device device;
    davsim::host::Buffer<float> x{input}, y{columns};
};

// The host's side of the exercise: running sums down the columns of x, as the product y = L x.
// L has ones on and below its diagonal, and zeros above.
#pragma once

#include "../common/tile_product.h"
#include "davsim/lesson.h"

constexpr uint32_t TILE = 64; // Rows of y at a time
constexpr uint32_t COLUMNS = 128;

struct Problem {
    Problem(int argc, char** argv) : arguments(argc, argv, {{"rows", 1024}}) {
        davsim::lesson::require(rows % SIDE == 0, "rows is a multiple of 16");
    }

    std::vector<half> triangle() const {
        std::vector<half> ones(size_t{rows} * rows);
        for (size_t i = 0; i < ones.size(); ++i) {
            ones[i] = half(i % rows <= i / rows ? 1 : 0);
        }
        return ones;
    }

    int check() const {
        std::vector<double> expected(input.begin(), input.end());
        for (size_t i = COLUMNS; i < expected.size(); ++i) {
            expected[i] += expected[i - COLUMNS];
        }
        return davsim::host::compare("running sums", yBuffer.read(), expected) ? 0 : 1;
    }

    davsim::lesson::Arguments arguments;
    uint32_t rows = arguments["rows"];
    std::vector<int8_t> input = davsim::host::random<int8_t>(size_t{rows} * COLUMNS, 1, -1, 1); // Sums are exact
    davsim::host::Device device;
    davsim::host::Buffer<half> lBuffer{triangle()}, xBuffer{std::vector<half>(input.begin(), input.end())};
    davsim::host::Buffer<half> yBuffer{input.size()};
    Matrix l{lBuffer.data(), rows}, x{xBuffer.data(), COLUMNS}, y{yBuffer.data(), COLUMNS};
};

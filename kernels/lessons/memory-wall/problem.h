// The host's side of every version: a layer of a network, y = x W. Each of the `batch` rows of x is one input.
#pragma once

#include "../common/product_problem.h"
#include "../common/tile_product.h"

constexpr uint32_t INPUTS = 1024, OUTPUTS = 2048; // The weights W take 4 MiB
constexpr uint32_t STRIP = 64;                    // The columns of W that a core takes at a time

struct Problem : ProductProblem {
    Problem(int argc, char** argv)
        : ProductProblem(davsim::lesson::Arguments(argc, argv, {{"batch", 32}})["batch"], OUTPUTS, INPUTS) {}

    uint32_t batch = m;
    Matrix x{a.data(), INPUTS}, w{b.data(), OUTPUTS}, y{c.data(), OUTPUTS};
};

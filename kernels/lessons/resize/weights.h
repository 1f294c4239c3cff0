// Resizing as matrices: out = down (to x from) x image (from x from) x across (from x to).
// Row i of `down` holds the two weights of output row i among zeros, and `across` is its transpose.
#pragma once

#include "../common/cores.h"
#include "../common/tile_product.h"
#include "problem.h"

// c (rows x columns) = a (rows x depth) b (depth x columns)
struct Product {
    Matrix c, a, b;
    uint32_t rows, columns, depth;
};

struct Weights {
    explicit Weights(const Problem& p) : p(p) {}

    std::vector<half> matrix(size_t outputStride, size_t inputStride) const {
        std::vector<half> weights(size_t{p.toPitch} * p.fromPitch, half(0));
        for (uint32_t pixel = 0; pixel < p.to; ++pixel) {
            const Neighbours n = p.around(pixel);
            const float second = n.first == n.second ? 0 : n.weight;
            weights[pixel * outputStride + n.second * inputStride] = half(second);
            weights[pixel * outputStride + n.first * inputStride] = half(1 - second);
        }
        return weights;
    }

    const Problem& p;
    davsim::host::Buffer<half> down{matrix(p.fromPitch, 1)}, across{matrix(1, p.toPitch)};
    davsim::host::Buffer<half> between{size_t{p.fromPitch} * p.toPitch};
    Matrix image{p.in.data(), p.fromPitch}, wide{between.data(), p.toPitch}, result{p.out.data(), p.toPitch};
    Product horizontal{wide, image, {across.data(), p.toPitch}, p.fromPitch, p.toPitch, p.fromPitch};
    Product vertical{result, {down.data(), p.fromPitch}, wide, p.toPitch, p.toPitch, p.fromPitch};
};

// The host's side of every version: C (m x n) = A (m x k) B (k x n), in square tiles of C.
#pragma once

#include "../common/product_problem.h"
#include "../common/tile_product.h"

constexpr uint32_t TILE = 64;

struct Operands {
    Matrix a, b, c;
    uint32_t down, across; // Tiles of C
    uint32_t k;
};

// Loads a band of A and a band of B, each TILE x k, and stores one tile of C.
__aicore__ inline void compute_tile(TileProduct& product, const Operands& o, uint32_t row, uint32_t column) {
    product.multiply(o.c.from(row * TILE, column * TILE), o.a.from(row * TILE, 0), o.b.from(0, column * TILE), TILE,
                     TILE, o.k);
}

struct Problem : ProductProblem {
    explicit Problem(const davsim::lesson::Arguments& sizes) : ProductProblem(sizes["m"], sizes["n"], sizes["k"]) {
        davsim::lesson::require(m % TILE == 0 && n % TILE == 0 && k % SIDE == 0,
                                "m and n are multiples of 64, and k of 16");
    }

    Operands operands{{a.data(), k}, {b.data(), n}, {c.data(), n}, m / TILE, n / TILE, k};
};

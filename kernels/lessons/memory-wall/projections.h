// The host's side of the exercise: queries, keys and values for each token, as the attention of a transformer needs.
// The three weight matrices lie side by side in W, and the three results side by side in y.
#pragma once

#include "../common/product_problem.h"
#include "../common/tile_product.h"

constexpr uint32_t TOKENS = 4096, FEATURES = 512; // x takes 4 MiB
constexpr uint32_t HEAD = 32;                     // The columns of one projection
constexpr uint32_t ROWS = 64;                     // The tokens that a core takes at a time

struct Problem : ProductProblem {
    Problem() : ProductProblem(TOKENS, 3 * HEAD, FEATURES) {}

    Matrix x{a.data(), FEATURES}, w{b.data(), 3 * HEAD}, y{c.data(), 3 * HEAD};
};

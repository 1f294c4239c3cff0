// The host's side of every version: the transpose of a square matrix of floats.
#pragma once

#include "davsim/lesson.h"
#include "simt_api/asc_simt.h"

constexpr uint32_t TILE = 32; // A tile is as wide as a warp

struct Problem {
    Problem(int argc, char** argv) : arguments(argc, argv, {{"side", 512}, {"threads", 1024}, {"tiles", 4}}) {
        davsim::lesson::require(side % (TILE * tiles) == 0, "side is a multiple of 32 x tiles");
        davsim::lesson::require(arguments["threads"] % TILE == 0, "threads is a multiple of 32");
    }

    int check() const {
        std::vector<float> expected(input.size());
        for (size_t i = 0; i < input.size(); ++i) {
            expected[i % side * side + i / side] = input[i];
        }
        return davsim::host::compare("transpose", to.read(), expected) ? 0 : 1;
    }

    davsim::lesson::Arguments arguments;
    uint32_t side = arguments["side"];
    uint32_t tiles = arguments["tiles"]; // For each block
    dim3 grid{side / TILE, side / TILE / tiles}, block{TILE, arguments["threads"] / TILE};
    std::vector<float> input = davsim::host::random<float>(size_t{side} * side, 1);
    davsim::host::Device device;
    davsim::host::Buffer<float> from{input}, to{input.size()};
};

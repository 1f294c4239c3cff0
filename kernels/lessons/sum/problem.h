// The host's side of every version: the sum of an array of halves, as a float.
#pragma once

#include "davsim/lesson.h"

constexpr uint32_t TILE = 8192;

__aicore__ inline uint32_t tile_at(uint32_t at, uint32_t length) { return length - at < TILE ? length - at : TILE; }

struct Problem {
    Problem(int argc, char** argv) : arguments(argc, argv, {{"length", 262144}}) {
        davsim::lesson::require(length % 16 == 0, "length is a multiple of 16");
    }

    // Of the values, or of their squares.
    int check(bool squares = false) const {
        double expected = 0;
        for (const float value : input) {
            expected += squares ? double{value} * value : value;
        }
        const std::vector<float> actual = sum.read();
        const double error = (actual[0] - expected) / expected;
        davsim::lesson::figure("error", error < 0 ? -error : error);
        return davsim::host::compare("sum", actual, std::vector<double>{expected}, {1e-4, 0}) ? 0 : 1;
    }

    davsim::lesson::Arguments arguments;
    uint32_t length = arguments["length"];
    std::vector<half> input = davsim::host::random<half>(length, 1, 0, 1);
    davsim::host::Device device;
    davsim::host::Buffer<half> x{input};
    davsim::host::Buffer<float> sum{1};
};

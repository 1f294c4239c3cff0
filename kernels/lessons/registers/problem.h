// The host's side of every version: a function of each of an array of floats, from -6 to 6.
#pragma once

#include <cmath>

#include "davsim/lesson.h"

constexpr uint32_t LARGEST_TILE = 8192;

inline double exact_gelu(double x) { return x * std::erfc(-x / std::sqrt(2.0)) / 2; }
inline double quick_gelu(double x) { return x / (1 + std::exp(-1.5957691 * (x + 0.044715 * x * x * x))); }

struct Problem {
    Problem(int argc, char** argv) : arguments(argc, argv, {{"length", 262144}, {"tile", LARGEST_TILE}}) {
        davsim::lesson::require(tile % 8 == 0 && tile <= LARGEST_TILE, "tile is a multiple of 8, up to 8192");
        davsim::lesson::require(length % tile == 0, "length is a multiple of tile");
    }

    int check(double (*exact)(double)) const {
        std::vector<double> expected;
        for (const float value : input) {
            expected.push_back(exact(value));
        }
        return davsim::host::compare("values", y.read(), expected, {1e-5, 1e-5}) ? 0 : 1;
    }

    davsim::lesson::Arguments arguments;
    uint32_t length = arguments["length"], tile = arguments["tile"];
    std::vector<float> input = davsim::host::random<float>(length, 1, -6, 6);
    davsim::host::Device device;
    davsim::host::Buffer<float> x{input}, y{length};
};

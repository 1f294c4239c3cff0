// The host's side of every version: a tone curve, y = ((A x + B) x + C) x + D, over one array of floats.
#pragma once

#include "davsim/lesson.h"

constexpr float A = -2.0F, B = 3.0F, C = 0.25F, D = 0.125F;

struct Problem {
    Problem(int argc, char** argv) : arguments(argc, argv, {{"length", 393216}, {"tile", 4096}}) {
        davsim::lesson::require(tile % 8 == 0 && length % tile == 0, "tile is a multiple of 8 that divides length");
    }

    int check() const {
        std::vector<float> expected;
        for (const float value : input) {
            expected.push_back(((A * value + B) * value + C) * value + D);
        }
        return davsim::host::compare("curve", y.read(), expected, {1e-5, 1e-6}) ? 0 : 1;
    }

    davsim::lesson::Arguments arguments;
    uint32_t length = arguments["length"];
    uint32_t tile = arguments["tile"];
    std::vector<float> input = davsim::host::random<float>(length, 1);
    davsim::host::Device device;
    davsim::host::Buffer<float> x{input}, y{length};
};

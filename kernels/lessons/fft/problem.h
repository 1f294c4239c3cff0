// The host's side of every version: the Fourier transform of n complex numbers.
#pragma once

#include "roots.h"

struct Problem {
    Problem(int argc, char** argv) : arguments(argc, argv, {{"n", 1024}, {"cores", 1}}) {
        davsim::lesson::require(n >= 16 && is_power_of_two(n), "n is a power of two, from 16");
    }

    std::vector<float> roots() const {
        std::vector<float> planes;
        append_planes(planes, n, [&](uint32_t k) { return root(k, n); });
        return planes;
    }

    int check() const {
        std::vector<double> expected(input.begin(), input.end());
        Reference(n).transform(&expected[0], &expected[n], 1);
        return check_spectrum(y.read(), expected, n);
    }

    davsim::lesson::Arguments arguments;
    uint32_t n = arguments["n"];
    std::vector<float> input = davsim::host::random<float>(2 * size_t{n}, 1);
    davsim::host::Device device;
    davsim::host::Buffer<float> x{input}, y{input.size()};
};

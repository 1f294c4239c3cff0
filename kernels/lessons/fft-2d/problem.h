// The host's side of every version: the Fourier transform of a square complex image, along its rows and its columns.
#pragma once

#include "../common/cores.h"
#include "../fft/roots.h"

struct Problem {
    Problem(int argc, char** argv) : arguments(argc, argv, {{"side", 256}, {"transpositions", 2}}) {
        davsim::lesson::require(side >= 16 && is_power_of_two(side), "side is a power of two, from 16");
    }

    int check(const davsim::host::Buffer<float>& result, bool isTransposed = false) const {
        std::vector<double> expected(input.begin(), input.end());
        double *re = expected.data(), *im = re + size_t{side} * side;
        Reference reference(side);
        for (size_t row = 0; row < side; ++row) {
            reference.transform(re + row * side, im + row * side, 1);
        }
        for (size_t column = 0; column < side; ++column) {
            reference.transform(re + column, im + column, side);
        }
        std::vector<double> arranged = expected;
        for (size_t i = 0; isTransposed && i < arranged.size(); ++i) {
            const size_t plane = i / side / side, row = i / side % side, column = i % side;
            arranged[i] = expected[(plane * side + column) * side + row];
        }
        return check_spectrum(result.read(), arranged, side * side);
    }

    davsim::lesson::Arguments arguments;
    uint32_t side = arguments["side"];
    std::vector<float> input = davsim::host::random<float>(2 * size_t{side} * side, 1);
    davsim::host::Device device;
    uint32_t cores = vector_cores_for(side);
    davsim::host::Buffer<float> x{input}, between{input.size()}, y{input.size()};
};

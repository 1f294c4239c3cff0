// The host's side of every version: a function of each of an array of halves, from -`range` to `range`.
#pragma once

#include <cmath>

#include "davsim/lesson.h"

inline double exact_sigmoid(double x) { return 1 / (1 + std::exp(-x)); }
inline double exact_tanh(double x) { return std::tanh(x); }

constexpr uint32_t TILE = 4096;
constexpr float REACH = 16; // A table covers -REACH to REACH. Beyond that, a sigmoid in half is as good as 0 or 1

struct Problem {
    Problem(int argc, char** argv, double (*exact)(double))
        : exact(exact), arguments(argc, argv, {{"length", 262144}, {"range", 12}, {"entries", 1024}}) {
        davsim::lesson::require(length % TILE == 0, "length is a multiple of 4096");
        davsim::lesson::require(entries >= 16 && (entries & (entries - 1)) == 0 && entries <= 32768,
                                "entries is a power of two from 16 to 32768");
    }

    double step() const { return 2 * REACH / entries; }

    // Entry i is the function at (i - entries / 2) * step.
    std::vector<half> table() const {
        std::vector<half> values;
        for (uint32_t i = 0; i < entries; ++i) {
            values.push_back(half(exact((i - entries / 2.0) * step())));
        }
        return values;
    }

    // Each version states the tolerance that its method should keep.
    int check(davsim::host::Tolerance tolerance) const {
        const std::vector<half> actual = y.read();
        std::vector<double> expected;
        double absolute = 0, relative = 0;
        for (size_t i = 0; i < length; ++i) {
            expected.push_back(exact(static_cast<float>(input[i])));
            const double error = std::abs(static_cast<float>(actual[i]) - expected[i]);
            absolute = std::fmax(absolute, error);
            relative = std::fmax(relative, error / std::abs(expected[i]));
        }
        davsim::lesson::figure("absolute_error", absolute);
        davsim::lesson::figure("relative_error", relative);
        return davsim::host::compare("values", actual, expected, tolerance) ? 0 : 1;
    }

    double (*exact)(double);
    davsim::lesson::Arguments arguments;
    uint32_t length = arguments["length"], entries = arguments["entries"];
    double range = arguments["range"];
    std::vector<half> input = davsim::host::random<half>(length, 1, -range, range);
    davsim::host::Device device;
    davsim::host::Buffer<half> x{input}, y{length};
};

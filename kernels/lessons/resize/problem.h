// The host's side of every version: a square image of halves, enlarged from `from` to `to` pixels a side.
#pragma once

#include "davsim/lesson.h"
#include "kernel_operator.h"

// An output pixel lies between two input pixels on each axis. `weight` is the share of the second.
struct Neighbours {
    uint32_t first, second;
    float weight;
};

// Pixel centres are at 0.5, 1.5 and so on, and the edges repeat. `step` is from / to.
__host__ __aicore__ inline Neighbours neighbours(int32_t pixel, float step, uint32_t from) {
    const float centre = (static_cast<float>(pixel) + 0.5F) * step - 0.5F;
    const float position = centre < 0 ? 0 : centre;
    const int32_t first = static_cast<int32_t>(position);
    const uint32_t next = first + 1;
    return {next - 1, next < from ? next : from - 1, position - static_cast<float>(first)};
}

struct Sizes {
    uint32_t from, to;
    uint32_t fromPitch, toPitch; // From one row to the next
    float step;
};

// Rows and columns are padded with zeros to a multiple of 16, which the Cube needs and the copies like.
struct Problem {
    Problem(int argc, char** argv) : Problem({argc, argv, {{"size", 256}, {"scale", 2}}}) {}

    explicit Problem(const davsim::lesson::Arguments& arguments)
        : from(arguments["size"]), to(from * arguments["scale"]) {
        const std::vector<half> pixels = davsim::host::random<half>(size_t{from} * from, 1, 0, 1);
        for (size_t i = 0; i < pixels.size(); ++i) {
            image[i / from * fromPitch + i % from] = pixels[i];
        }
        in.write(image);
        out.write(std::vector<half>(size_t{toPitch} * toPitch));
    }

    Neighbours around(uint32_t pixel) const { return neighbours(static_cast<int32_t>(pixel), step, from); }

    // Half has 11 bits, and a version may round to it a few times.
    int check() const {
        const std::vector<half> padded = out.read();
        std::vector<half> actual;
        std::vector<double> expected;
        for (uint32_t row = 0; row < to; ++row) {
            const Neighbours y = around(row);
            for (uint32_t column = 0; column < to; ++column) {
                const Neighbours x = around(column);
                actual.push_back(padded[size_t{row} * toPitch + column]);
                expected.push_back(along(y.first, x) * (1.0 - y.weight) + along(y.second, x) * y.weight);
            }
        }
        return davsim::host::compare("resize", actual, expected, {0, 2e-3}) ? 0 : 1;
    }

    double along(size_t row, Neighbours x) const {
        const half* pixels = &image[row * fromPitch];
        return static_cast<float>(pixels[x.first]) * (1.0 - x.weight) +
               static_cast<float>(pixels[x.second]) * double{x.weight};
    }

    uint32_t from, to;
    uint32_t fromPitch = (from + 15) / 16 * 16, toPitch = (to + 15) / 16 * 16;
    float step = static_cast<float>(from) / static_cast<float>(to);
    Sizes sizes{from, to, fromPitch, toPitch, step};
    std::vector<half> image = std::vector<half>(size_t{fromPitch} * fromPitch, half(0));
    davsim::host::Device device;
    davsim::host::Buffer<half> in{image.size()}, out{size_t{toPitch} * toPitch};
};

// The host's side of every version: each record holds `stride` floats, and the kernel scales the first of each.
#pragma once

#include "davsim/lesson.h"

constexpr float SCALE = 1.8F;

enum class Storage { Records, ArrayForEachField };

struct Problem {
    Problem(int argc, char** argv, Storage storage)
        : arguments(argc, argv, {{"count", 16384}, {"stride", 64}}), step(storage == Storage::Records ? stride : 1) {
        davsim::lesson::require(count % 2048 == 0, "count is a multiple of 2048");
        davsim::lesson::require(stride <= 256 && (stride & (stride - 1)) == 0, "stride is a power of 2, up to 256");
    }

    int check() const {
        std::vector<float> expected;
        for (size_t i = 0; i < count; ++i) {
            expected.push_back(input[i * step] * SCALE);
        }
        return davsim::host::compare("scale", y.read(), expected) ? 0 : 1;
    }

    davsim::lesson::Arguments arguments;
    uint32_t count = arguments["count"];
    uint32_t stride = arguments["stride"];
    uint32_t step; // From one wanted float to the next
    std::vector<float> input = davsim::host::random<float>(size_t{count} * stride, 1);
    davsim::host::Device device;
    davsim::host::Buffer<float> x{input}, y{count};
};

// The host's side of every version: a filter that smooths many channels over time.
// y[t, c] is the sum over j of weight(j) x[t + j, c].
#pragma once

#include "../common/cores.h"
#include "../common/tile_product.h"
#include "davsim/lesson.h"

constexpr uint32_t STEPS = 512, MOST_TAPS = 64; // y has STEPS rows
constexpr uint32_t SAMPLES = STEPS + MOST_TAPS; // The rows of x
constexpr uint32_t STRIP = 256;                 // Channels in a tile

// A trapezium: 1, 2, 3, ..., 16, ..., 16, ..., 3, 2, 1.
__host__ __aicore__ inline int32_t weight(uint32_t tap, uint32_t taps) {
    return at_most(at_most(tap + 1, taps - tap), 16);
}

struct Problem {
    Problem(int argc, char** argv) : arguments(argc, argv, {{"taps", 48}, {"channels", 6144}, {"cores", 1024}}) {
        davsim::lesson::require(taps <= MOST_TAPS && channels % STRIP == 0,
                                "taps is at most 64, and channels a multiple of 256");
    }

    // The filter as a matrix of STEPS x SAMPLES: row t has the weights from column t on, and zeros elsewhere.
    std::vector<half> band() const {
        std::vector<half> matrix(STEPS * SAMPLES, half(0));
        for (uint32_t t = 0; t < STEPS; ++t) {
            for (uint32_t tap = 0; tap < taps; ++tap) {
                matrix[t * SAMPLES + t + tap] = half(weight(tap, taps));
            }
        }
        return matrix;
    }

    int check() const {
        std::vector<int16_t> sums(STEPS * SIGNALS);
        for (uint32_t tap = 0; tap < taps; ++tap) {
            for (size_t i = 0; i < sums.size(); ++i) {
                sums[i] += weight(tap, taps) * signals[i + tap * SIGNALS];
            }
        }
        return davsim::host::compare("filter", yBuffer.read(), on_all_channels(sums)) ? 0 : 1;
    }

    // The channels take a few signals in turn, which keeps the reference short.
    static constexpr uint32_t SIGNALS = 61;
    template <typename T>
    std::vector<half> on_all_channels(const std::vector<T>& few) const {
        const std::vector<half> narrow(few.begin(), few.end());
        std::vector<half> all;
        all.reserve(few.size() / SIGNALS * channels);
        for (auto row = narrow.begin(); row != narrow.end(); row += SIGNALS) {
            for (uint32_t channel = 0; channel < channels; channel += SIGNALS) {
                all.insert(all.end(), row, row + at_most(channels - channel, SIGNALS));
            }
        }
        return all;
    }

    davsim::lesson::Arguments arguments;
    uint32_t taps = arguments["taps"], channels = arguments["channels"];
    uint32_t cores = arguments["cores"];                                              // The most Vector cores to use
    std::vector<int8_t> signals = davsim::host::random<int8_t>(SAMPLES * SIGNALS, 1); // -1, 0 or 1, so sums are exact
    davsim::host::Device device;
    davsim::host::Buffer<half> xBuffer{on_all_channels(signals)}, yBuffer{size_t{STEPS} * channels};
    Matrix x{xBuffer.data(), channels}, y{yBuffer.data(), channels};
};

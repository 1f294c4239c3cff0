// Runs a function on rows between a copy in and a copy out, with values as doubles on both sides.
#pragma once

#include <cmath>
#include <numeric>
#include <random>

#include "support/catch.h"
#include "support/test_device.h"

#include "kernel_operator.h"
#include "tiling/tiling_api.h"

namespace davsim::test::rows {

using Doubles = std::vector<double>;

/// Multiples of 1/64, which half holds exactly.
inline Doubles draw(std::mt19937& random, size_t count, int low = -4, int high = 4) {
    Doubles values(count);
    for (double& value : values) {
        value = low + static_cast<double>(random() % (64 * (high - low) + 1)) / 64;
    }
    return values;
}

template <typename T>
constexpr uint32_t padded(uint32_t count) {
    constexpr uint32_t per_block = 32 / sizeof(T);
    return (count + per_block - 1) / per_block * per_block;
}

template <typename T>
constexpr double tolerance_of = sizeof(T) == 2 ? 2e-3 : 2e-5;

class Bench {
public:
    /// Inside `run`: a tensor in UB with these values.
    template <typename T>
    AscendC::LocalTensor<T> tensor(const Doubles& values) {
        std::vector<T> typed(padded<T>(values.size()));
        for (size_t i = 0; i < values.size(); ++i) {
            typed[i] = static_cast<T>(static_cast<float>(values[i]));
        }
        const AscendC::LocalTensor<T> local(AscendC::TPosition::VECCALC, used_bytes_, typed.size());
        std::memcpy(&staging_[used_bytes_], typed.data(), typed.size() * sizeof(T));
        copy(local.davsim_address(), gm(&staging_[used_bytes_]), typed.size() * sizeof(T));
        barrier_all();
        used_bytes_ += typed.size() * sizeof(T);
        return local;
    }
    template <typename T>
    AscendC::LocalTensor<T> output(size_t count) {
        return tensor<T>(Doubles(count, 77));
    }
    AscendC::LocalTensor<uint8_t> tmp(uint32_t bytes) { return output<uint8_t>(bytes); }

    template <typename T>
    Doubles read(const AscendC::LocalTensor<T>& local) {
        barrier_all();
        std::vector<T> typed(local.GetSize());
        peek(local.davsim_address(), typed.data(), typed.size() * sizeof(T));
        Doubles values;
        for (const T value : typed) {
            values.push_back(static_cast<float>(value));
        }
        return values;
    }

    /// The kinds of the findings.
    std::string run(const std::function<void()>& kernel) {
        device.run(kernel);
        return device.summary();
    }

    TestDevice device;

private:
    std::span<uint8_t> staging_ = device.upload(std::vector<uint8_t>(192 * 1024));
    uint32_t used_bytes_ = 0;
};

/// The largest error, absolute for small values and relative for large ones. NaN counts as infinite.
class Errors {
public:
    void add(double actual, double expected) {
        const double error = std::abs(actual - expected) / std::max(1.0, std::abs(expected));
        worst = std::isnan(error) ? INFINITY : std::max(worst, error);
    }

    double worst = 0;
};

inline Doubles slice(const Doubles& values, size_t first, size_t count, size_t step = 1) {
    Doubles result(count);
    for (size_t i = 0; i < count; ++i) {
        result[i] = values.at(first + i * step);
    }
    return result;
}
inline double total(const Doubles& values) { return std::accumulate(values.begin(), values.end(), 0.0); }
inline double average(const Doubles& values) { return total(values) / static_cast<double>(values.size()); }
inline double largest(const Doubles& values) { return *std::max_element(values.begin(), values.end()); }
inline double variance_of(const Doubles& values) {
    const double mean = average(values);
    return std::inner_product(values.begin(), values.end(), values.begin(), 0.0) / static_cast<double>(values.size()) -
           mean * mean;
}

/// A seeded shape, and a temporary size anywhere in the range that the host reports.
struct Case {
    std::mt19937 random;
    uint32_t rows;
    uint32_t columns;

    explicit Case(unsigned seed)
        : random(seed), rows(1 + random() % 19), columns(1 + random() % (seed % 2 == 0 ? 70 : 400)) {}

    uint32_t between(uint32_t least, uint32_t most) {
        return random() % 3 == 0 ? least : least + random() % (most - least + 1);
    }
};

} // namespace davsim::test::rows

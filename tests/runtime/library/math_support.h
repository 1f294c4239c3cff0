// Runs a high-level function on tensors in UB, and gives back what it wrote.
#pragma once

#include <cmath>
#include <random>

#include "ascendc/math.h"
#include "support/catch.h"
#include "support/test_device.h"

namespace davsim::test::math {

using Numbers = std::vector<double>;
using Bytes = AscendC::LocalTensor<uint8_t>;

constexpr uint32_t slot_bytes = 16 * 1024;

template <typename T>
AscendC::LocalTensor<T> blank(uint32_t slot, size_t count) {
    return {AscendC::TPosition::VECCALC, slot * slot_bytes, static_cast<uint32_t>(count)};
}
inline Bytes temporary(uint32_t bytes) { return blank<uint8_t>(4, bytes); }

template <typename T>
AscendC::LocalTensor<T> filled(uint32_t slot, const Numbers& values) {
    const auto tensor = blank<T>(slot, values.size());
    for (uint32_t i = 0; i < values.size(); ++i) {
        tensor.SetValue(i, static_cast<T>(values[i]));
    }
    return tensor;
}

template <typename T>
Numbers contents(const AscendC::LocalTensor<T>& tensor) {
    Numbers values;
    for (uint32_t i = 0; i < tensor.GetSize(); ++i) {
        values.push_back(static_cast<double>(tensor.GetValue(i)));
    }
    return values;
}

template <typename T>
double stored(double value) {
    return static_cast<double>(static_cast<T>(value));
}

/// Values of T. Every other one is scaled down by up to 2^-`octaves`, where that stays in the range.
template <typename T>
Numbers drawn(size_t count, double low, double high, uint32_t seed = 1, int octaves = 0) {
    std::mt19937 random(seed);
    Numbers values;
    for (size_t i = 0; i < count; ++i) {
        const double value = low + (high - low) * std::ldexp(random(), -32);
        const double smaller = std::ldexp(value, -static_cast<int>(random() % (octaves + 1)));
        values.push_back(stored<T>(i % 2 == 1 && smaller >= low && smaller <= high ? smaller : value));
    }
    return values;
}

/// What a kernel returns. It must end with no finding.
inline Numbers result_of(const std::function<Numbers()>& kernel) {
    TestDevice device;
    Numbers result;
    const bool completed = device.run([&] { result = kernel(); }).completed;
    INFO((device.findings.empty() ? "" : device.findings.front().message));
    REQUIRE(device.summary().empty());
    REQUIRE(completed);
    return result;
}

/// "kind: message" of the finding that stops a kernel.
inline std::string refusal_of(const std::function<void()>& kernel) {
    TestDevice device;
    REQUIRE_FALSE(device.run(kernel).completed);
    return device.summary() + ": " + device.findings.back().message;
}

} // namespace davsim::test::math

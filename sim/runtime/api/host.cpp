// Random data and the comparison of results, for davsim/host.h. The numbers come from SplitMix64 and not from <random>,
// whose distributions differ between libraries. Results are compared as doubles, a batch at a time, and a batch with
// the same bytes on both sides is skipped.
#include "davsim/host.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <limits>

#include "davsim/checks.h"
#include "davsim/script.h"
#include "runtime/api/values.h"

namespace davsim::host {
namespace {

/// SplitMix64.
uint64_t next_random(uint64_t& state) {
    uint64_t bits = state += 0x9E3779B97F4A7C15;
    bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EB;
    return bits ^ (bits >> 31U);
}

[[noreturn]] void end_program(const char* call, const char* cause) {
    std::fprintf(stderr, "%s failed: %s\n", call, cause);
    std::exit(1);
}

template <typename T>
void fill_uniform(std::byte* data, size_t count, uint64_t state, double low, double high) {
    if constexpr (std::is_integral_v<T>) {
        low = std::ceil(low);
        high = std::floor(high);
        if (low < static_cast<double>(std::numeric_limits<T>::min()) ||
            high >= std::ldexp(1.0, std::numeric_limits<T>::digits)) {
            end_program("davsim::host::random", "the range does not fit the element type");
        }
    }
    if (!(low <= high)) {
        end_program("davsim::host::random", "the range is empty");
    }
    const auto at = [&](double fraction) {
        return static_cast<T>(std::is_integral_v<T> ? std::min(high, low + std::floor(fraction * (high - low + 1)))
                                                    : low + fraction * (high - low));
    };
    if constexpr (sizeof(T) == 2 && !std::is_integral_v<T>) {
        // Rounding to 16 bits is slow, so it is done once for each of 65536 steps, and a draw gives four values.
        std::vector<T> steps(size_t{1} << 16U);
        for (size_t i = 0; i < steps.size(); ++i) {
            steps[i] = at(static_cast<double>(i) / UINT16_MAX);
        }
        uint64_t bits = 0;
        for (size_t i = 0; i < count; ++i, bits >>= 16U) {
            bits = i % 4 == 0 ? next_random(state) : bits;
            std::memcpy(data + i * sizeof(T), &steps[bits & UINT16_MAX], sizeof(T));
        }
    } else {
        for (size_t i = 0; i < count; ++i) {
            const T value = at(static_cast<double>(static_cast<int64_t>(next_random(state) >> 11U)) * 0x1p-53);
            std::memcpy(data + i * sizeof(T), &value, sizeof(T));
        }
    }
}

size_t element_size(Values values) { return values.type == DataType::None ? sizeof(double) : bits_of(values.type) / 8; }

const std::byte* element_at(Values values, size_t index) {
    return static_cast<const std::byte*>(values.data) + index * element_size(values);
}

struct Difference {
    size_t index = 0;
    double actual = 0;
    double expected = 0;
    double error = -1;
};

bool is_close(double actual, double expected, Tolerance tolerance) {
    if (!std::isfinite(expected)) {
        return actual == expected || (std::isnan(actual) && std::isnan(expected));
    }
    return std::abs(actual - expected) <= tolerance.absolute + tolerance.relative * std::abs(expected);
}

} // namespace

void require(aclError status, const char* call) {
    if (status != ACL_SUCCESS) {
        const char* cause = aclGetRecentErrMsg();
        end_program(call, cause != nullptr ? cause : "the cause is unknown");
    }
}

void fill_random(DataType type, void* data, size_t count, uint64_t seed, double low, double high) {
    if (skips_copy_of(count * element_size({type, data, count}))) {
        return;
    }
    seed ^= seed_of_run();
    visit_type(type, [&](auto value) {
        fill_uniform<decltype(value)>(static_cast<std::byte*>(data), count, next_random(seed), low, high);
    });
    note_random_values(data, count * element_size({type, data, count}));
}

bool compare_values(const char* name, Values actual, Values expected, Tolerance tolerance) {
    note_comparison();
    if (actual.count != expected.count) {
        std::printf("FAIL %s: %zu values, but %zu are expected\n", name, actual.count, expected.count);
        return false;
    }
    if (skips_values()) {
        std::printf("SKIP %s: --timing-only neither makes nor compares its values\n", name);
        return true;
    }
    const bool same_type = actual.type == expected.type;
    // A double cannot tell all 64-bit integers apart.
    const bool by_bits = same_type && !is_floating(actual.type) && tolerance.absolute == 0 && tolerance.relative == 0;
    const auto same_bits = [&](size_t first, size_t count) {
        return std::memcmp(element_at(actual, first), element_at(expected, first), count * element_size(actual)) == 0;
    };
    size_t wrong = 0;
    Difference first;
    Difference worst;
    std::array<double, 1024> got{};
    std::array<double, 1024> want{};
    for (size_t start = 0; start < actual.count; start += got.size()) {
        const size_t count = std::min(got.size(), actual.count - start);
        if (same_type && same_bits(start, count)) {
            continue;
        }
        widen_values(actual.type, element_at(actual, start), count, got.data());
        widen_values(expected.type, element_at(expected, start), count, want.data());
        for (size_t i = 0; i < count; ++i) {
            if (by_bits ? same_bits(start + i, 1) : is_close(got[i], want[i], tolerance)) {
                continue;
            }
            const double error = std::abs(got[i] - want[i]);
            const Difference difference{start + i, got[i], want[i], std::isnan(error) ? HUGE_VAL : error};
            first = wrong++ == 0 ? difference : first;
            worst = difference.error > worst.error ? difference : worst;
        }
    }
    if (wrong == 0) {
        std::printf("PASS %s: %zu values\n", name, actual.count);
        return true;
    }
    std::printf("FAIL %s: %zu of %zu values differ\n", name, wrong, actual.count);
    std::printf("  first: [%zu] is %.9g, expected %.9g\n", first.index, first.actual, first.expected);
    std::printf("  worst: [%zu] is %.9g, expected %.9g\n", worst.index, worst.actual, worst.expected);
    return false;
}

} // namespace davsim::host

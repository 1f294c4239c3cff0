// The arithmetic of the Vector unit, on elements that lie side by side. Nothing here knows of masks or strides.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

// Declared here because davsim/numbers.h and the NEON headers both define bfloat16_t.
namespace davsim {
struct Arithmetic;
}

namespace davsim::execute {

/// Loops work on whole granules of lanes, so that they need no code for a tail.
constexpr size_t granule_lanes = 16;
/// Small enough for steps in between to stay on the stack and in the host's cache.
constexpr size_t max_batch_lanes = 2048;

/// `d` may be the very same bytes as a source. Otherwise it overlaps neither.
struct Batch {
    void* d = nullptr;
    const void* a = nullptr;
    const void* b = nullptr;
    size_t lanes = 0; ///< Whole granules, and at most `max_batch_lanes`
    uint64_t scalar = 0;
    size_t first_lane = 0; ///< Counted from the start of the instruction
};

/// Room for the values of a batch between two steps.
template <typename T>
struct alignas(64) BatchBuffer : std::array<T, max_batch_lanes> {};

/// to[i] = function(from[i]...), a granule at a time, in a form that compilers turn into vector code.
template <typename To, typename From, typename Function, typename... Pointers>
void map_lanes(size_t lanes, Function function, void* to, const Pointers*... from) {
    const auto granule_at = [](const void* source, size_t lane) {
        std::array<From, granule_lanes> values;
        std::memcpy(values.data(), static_cast<const From*>(source) + lane, sizeof(values));
        return values;
    };
    const auto map_granule = [&](size_t lane, const auto&... sources) {
        std::array<To, granule_lanes> results;
        for (size_t i = 0; i < granule_lanes; ++i) {
            results[i] = static_cast<To>(function(sources[i]...));
        }
        std::memcpy(static_cast<To*>(to) + lane, results.data(), sizeof(results));
    };
    for (size_t lane = 0; lane < lanes; lane += granule_lanes) {
        map_granule(lane, granule_at(from, lane)...);
    }
}

/// Any operation, on types that the table allows for it. `is_estimate` is for Reciprocal and Rsqrt.
void compute(const Arithmetic& arithmetic, const Batch& batch, bool is_estimate = false);

void compute_cast(const Arithmetic& arithmetic, const Batch& batch);
void compute_dequantize(const Arithmetic& arithmetic, const Batch& batch);
void compute_estimate(const Arithmetic& arithmetic, const Batch& batch);
void compute_integers(const Arithmetic& arithmetic, const Batch& batch);

} // namespace davsim::execute

// The arithmetic of the Vector unit, on elements that lie side by side. Nothing here knows of masks or strides.
#pragma once

#include <cstddef>
#include <cstdint>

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

/// Any operation, on types that the table allows for it.
void compute(const Arithmetic& arithmetic, const Batch& batch);

void compute_cast(const Arithmetic& arithmetic, const Batch& batch);
void compute_dequantize(const Arithmetic& arithmetic, const Batch& batch);
void compute_integers(const Arithmetic& arithmetic, const Batch& batch);

} // namespace davsim::execute

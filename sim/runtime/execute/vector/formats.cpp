#include "runtime/execute/vector/formats.h"

#include <cstring>

#include "davsim/float_bits.h"
#include "runtime/execute/vector/simd.h"

namespace davsim::execute {
namespace {

void narrow_all(SimdLoops::Round loop, uint16_t (*narrow_one)(float), const float* from, void* to, size_t count) {
    const size_t bulk = count - count % granule_lanes;
    loop(from, to, bulk, Direction::NearestEven);
    for (size_t i = bulk; i < count; ++i) {
        const uint16_t bits = narrow_one(from[i]);
        std::memcpy(static_cast<std::byte*>(to) + i * sizeof(bits), &bits, sizeof(bits));
    }
}

} // namespace

void half_to_float(const void* halves, float* floats, size_t count) {
    const size_t bulk = count - count % granule_lanes;
    simd_loops().from_half(halves, floats, bulk);
    for (size_t i = bulk; i < count; ++i) {
        uint16_t bits = 0;
        std::memcpy(&bits, static_cast<const std::byte*>(halves) + i * sizeof(bits), sizeof(bits));
        floats[i] = half_bits_to_float(bits);
    }
}

void float_to_half(const float* floats, void* halves, size_t count) {
    narrow_all(simd_loops().to_half, float_to_half_bits, floats, halves, count);
}

void float_to_bfloat16(const float* floats, void* bfloats, size_t count) {
    narrow_all(simd_loops().to_bfloat16, float_to_bfloat16_bits, floats, bfloats, count);
}

} // namespace davsim::execute

// Bulk conversions between float and the 16-bit formats, for any count. They give the same bits as
// davsim/float_bits.h.
#pragma once

#include <cstddef>

namespace davsim::execute {

void half_to_float(const void* halves, float* floats, size_t count);
void float_to_half(const float* floats, void* halves, size_t count);
void float_to_bfloat16(const float* floats, void* bfloats, size_t count);

} // namespace davsim::execute

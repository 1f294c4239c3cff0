#pragma once

#include "davsim/intrinsics/library.h"

namespace davsim::ascendc {

/// For a field that is narrower in the instruction than in the vendor's struct. It reports what is lost.
inline uint32_t wrap_to_field(uint32_t value, unsigned bits, const char* field) {
    if (value >> bits != 0) {
        check_field(value, bits, field);
    }
    return value & ((1U << bits) - 1);
}

} // namespace davsim::ascendc

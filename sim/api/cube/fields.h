// The instruction fields that Mmad and Fixpipe have in common.
#pragma once

#include "ascendc/vector_mask.h"
#include "davsim/intrinsics/cube.h"
#include "davsim/intrinsics/library.h"

namespace davsim::ascendc {

/// A matrix's side has 12 bits in the instruction, and more in the structs.
inline uint16_t side_field(uint16_t value, const char* field) {
    constexpr unsigned bits = 12;
    if (value >> bits != 0) {
        check_field(value, bits, field);
    }
    return value & ((1U << bits) - 1);
}

inline cube::UnitFlag unit_flag_field(uint8_t value) {
    switch (value) {
    case 0: return cube::UnitFlag::Off;
    case 2: return cube::UnitFlag::More;
    case 3: return cube::UnitFlag::Last;
    default: unsupported("a unitFlag other than 0, 2 or 3");
    }
}

inline bool saturates_floats() { return saturation(AscendC::SaturationMode::FLOAT); }

} // namespace davsim::ascendc

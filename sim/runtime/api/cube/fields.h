// The instruction fields that Mmad and Fixpipe have in common.
#pragma once

#include "ascendc/vector_mask.h"
#include "davsim/intrinsics/cube.h"
#include "runtime/api/fields.h"

namespace davsim::ascendc {

struct ProductRegisters {
    bool hf32 = false;
    bool ties_to_zero = false;
};

/// A matrix's side has 12 bits in the instruction, and more in the structs.
inline uint16_t side_field(uint16_t value, const char* field) { return wrap_to_field(value, 12, field); }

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

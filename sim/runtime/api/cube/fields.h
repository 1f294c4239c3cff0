// The instruction fields that Mmad and Fixpipe have in common.
#pragma once

#include "ascendc/vector_mask.h"
#include "davsim/intrinsics/cube.h"
#include "davsim/rules.h"

namespace davsim::ascendc {

struct ProductRegisters {
    bool hf32 = false;
    bool ties_to_zero = false;

    cube::Hf32 hf32_mode() const {
        return !hf32 ? cube::Hf32::Off : ties_to_zero ? cube::Hf32::TiesToZero : cube::Hf32::TiesToEven;
    }
};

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

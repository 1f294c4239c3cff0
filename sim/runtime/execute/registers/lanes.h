// Registers taken apart into lanes, for the operations that need not be the quickest.
#pragma once

#include <array>
#include <cstring>

#include "runtime/execute/element_bits.h"
#include "runtime/execute/registers/byte_set.h"

namespace davsim::reg {

using execute::has_sign;
using execute::is_integer;
using execute::real_of;

inline unsigned bytes_of(DataType type) { return (bits_of(type) + 7) / 8; }
/// What a lane takes of one register, and of a mask.
inline unsigned lane_bytes_of(Form form) { return form.is_pair ? 4 : bytes_of(form.type); }
inline unsigned lanes_of(Form form) { return register_bytes / lane_bytes_of(form); }
inline unsigned registers_of(Form form) { return form.is_pair ? 2 : 1; }
inline bool is_real(DataType type) { return type >= DataType::F16 && type <= DataType::F32; }

struct Lane {
    uint64_t bits; ///< Those of a signed integer are extended
    bool is_undefined;
};
using LaneArray = std::array<Lane, register_bytes>;

/// Without a register, every lane is the scalar.
void split(Form form, const Register* from, LaneArray& lanes, uint64_t scalar = 0);
void join(Form form, const LaneArray& lanes, Register* to);

/// Whether the mask selects a lane of `form`, as 1 or 0, and whether that is undefined.
inline Lane activity(const Mask* mask, Form form, unsigned lane) {
    const unsigned bit = lane * lane_bytes_of(form);
    return mask ? Lane{has(mask->bits, bit), has(mask->undefined, bit)} : Lane{1, false};
}

/// Writes the active lanes of `result` to `d`. `result` may be `d` only if they are all active.
void write_active(Register& d, const Register& result, const Mask* mask, unsigned lane_bytes, bool merges);

/// Rounds to nearest.
uint64_t bits_of_real(DataType type, double value);

/// Copies `count` elements of 1, 2, 4, 8 or 32 bytes. On each side they lie its `step` bytes apart.
void copy_elements(uint8_t* to, size_t to_step, const uint8_t* from, size_t from_step, size_t element_bytes,
                   size_t count);

} // namespace davsim::reg

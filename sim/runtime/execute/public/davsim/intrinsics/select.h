// Comparisons that give a bit for each lane, and the instructions that choose lanes by such bits. Bits are packed,
// least significant first, and each repeat has 16 bytes of them, or 8 for a 32-bit type.
//
//     compare_scalar(Comparison::Greater, DataType::F32, 1000, bits, x, bits_of_value(0.0F));
//     select(DataType::F32, 1000, z, bits, x, y);
#pragma once

#include "davsim/intrinsics/vector.h"

namespace davsim {

/// For half and float, where only NotEqual holds of a NaN. int32_t has Equal.
enum class Comparison : uint8_t { Less, Greater, Equal, LessEqual, GreaterEqual, NotEqual };

/// Writes all the bits of each repeat: 0 for a lane that does not run.
DAVSIM_EXPORT_AS(Vector)
void compare(Comparison comparison, DataType type, const Lanes& lanes, Address bits, const Strided& a,
             const Strided& b);
DAVSIM_EXPORT_AS(Vector)
void compare_scalar(Comparison comparison, DataType type, const Lanes& lanes, Address bits, const Strided& a,
                    uint64_t scalar);

/// d = bit ? a : b, for any type of 16 or 32 bits.
DAVSIM_EXPORT_AS(Vector)
void select(DataType type, const Lanes& lanes, const Strided& d, Address bits, const Strided& a, const Strided& b);
DAVSIM_EXPORT_AS(Vector)
void select_scalar(DataType type, const Lanes& lanes, const Strided& d, Address bits, const Strided& a,
                   uint64_t scalar);

/// The compare register has the bits of one repeat. In UB they are 16 bytes on a boundary of 16.
DAVSIM_EXPORT_AS(Vector)
void compare_to_register(Comparison comparison, DataType type, const Lanes& lanes, const Strided& a, const Strided& b);
DAVSIM_EXPORT_AS(Vector) void load_compare_register(Address bits);
DAVSIM_EXPORT_AS(Vector) void store_compare_register(Address bits);
/// The register is loaded only from UB, so the value goes through the first block of UB's last 8 KiB. The vendor's
/// library keeps those for itself, and they do not count as used.
DAVSIM_EXPORT_AS(Vector) void set_compare_register(uint32_t word);
/// The low word, once the Vector unit has set it. An instruction that takes an operand from there does not wait.
DAVSIM_EXPORT_AS(Vector) uint64_t compare_register();
/// Every repeat chooses by the register's bits.
DAVSIM_EXPORT_AS(Vector)
void select_by_register(DataType type, const Lanes& lanes, const Strided& d, const Strided& a, const Strided& b);

/// The lanes that `gather_mask` keeps: those of a fixed pattern, or those whose bit is set.
enum class Keep : uint8_t { Bits, Even, Odd, FirstOfFour, SecondOfFour, ThirdOfFour, FourthOfFour, All };

/// Packs the kept lanes of `rows` rows of `row_elements` elements of 16 or 32 bits into `d`. The repeat strides of `a`
/// and `bits` step from row to row.
DAVSIM_EXPORT_AS(Vector)
void gather_mask(DataType type, Keep keep, uint32_t row_elements, uint32_t rows, Address d, const Strided& a,
                 const Strided& bits = {});
/// How many elements the last `gather_mask` kept. The scalar unit waits for the Vector unit.
DAVSIM_EXPORT_AS(Vector) uint64_t read_kept_register();

} // namespace davsim

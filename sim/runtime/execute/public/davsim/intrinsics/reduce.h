// Reductions on the Vector unit, of half or float in UB.
//
//     reduce({Reduction::Max, ReduceSpan::Repeat, DataType::F32}, Lanes::leading(48, rows), maxima, {x, {1, 6}});
//     reduce({Reduction::Sum, ReduceSpan::All, DataType::F32}, 4096, total, x);
#pragma once

#include "davsim/intrinsics/vector.h"

namespace davsim {

/// A sum is a binary tree of neighbours, rounded at each level. A NaN wins Max and Min, and of equals the first does.
enum class Reduction : uint8_t { Sum, Max, Min };

/// The lanes that give one result. If none of them runs, that result is not written.
enum class ReduceSpan : uint8_t {
    Pair, ///< Sum only
    Block,
    Repeat,
    All, ///< Sum only: the sums of the repeats are added up in order
};

/// What Max and Min give for a repeat. The lane's index is an integer as wide as the value, or of 32 bits if alone.
enum class ReduceOutput : uint8_t { Value, ValueIndex, IndexValue, Index };

struct Reducer {
    Reduction op = Reduction::Sum;
    ReduceSpan span = ReduceSpan::Repeat;
    DataType type = DataType::None;
    ReduceOutput output = ReduceOutput::Value;
    bool saturate_floats = false; ///< As in Arithmetic
};

/// The results of a repeat lie side by side. Their size is the unit of `d_stride`, the step from repeat to repeat,
/// and the boundary that `d` starts on, up to a block.
DAVSIM_EXPORT_AS(Vector)
void reduce(const Reducer& reducer, const Lanes& lanes, Address d, const Strided& a, uint16_t d_stride = 1);

/// The bits of the last sum over ReduceSpan::All. The scalar unit waits for the Vector unit.
DAVSIM_EXPORT_AS(Vector) uint64_t read_sum_register();

struct Extremum {
    uint32_t bits = 0;
    uint32_t index = 0; ///< Counts lanes from the first repeat's first
};
/// The winner of all repeats of the last Max or Min over ReduceSpan::Repeat. The scalar unit waits likewise.
DAVSIM_EXPORT_AS(Vector) Extremum read_extremum_register();

} // namespace davsim

// What the functions on rows share: checks of their arguments, and short sequences of Vector instructions.
#pragma once

#include <string>

#include "ascendc/rows/operand.h"
#include "davsim/intrinsics/cube.h"
#include "davsim/intrinsics/reduce.h"
#include "runtime/api/math/matrices.h"

namespace davsim::ascendc::rowwise {

constexpr uint32_t block_floats = block_bytes / sizeof(float);
constexpr uint32_t repeat_floats = repeat_bytes / sizeof(float);

/// A statistic as an operand in which each row's block stands for the whole row.
constexpr Strided along_rows(Address statistic) { return {statistic, {0, 1}}; }

/// Stops: the arguments break a rule of the function.
[[noreturn]] void refuse(const char* function, const std::string& rule, const char* fix = "");
void require_float(const char* function, const Operand& operand);
/// The rows must be whole blocks. An empty `extent` is taken from the ShapeInfo of `src`.
Extent checked_extent(const char* function, const Operand& src, Extent extent);
/// Gives back `is_filled`. If the tiling was never filled, it reports that: the vendor's function would write nothing.
bool check_tiling(const char* function, bool is_filled);
Scratch scratch_in(const char* function, const Operand& tmp);

/// The rows of a tensor from `first` on.
Strided rows_from(const Operand& operand, uint64_t first, uint64_t pitch);
/// One row of weights as floats, to be applied to every row. Weights of another type are first cast into `room`.
Strided weights_of(const Operand& weights, uint64_t pitch, Address room);

/// The scalar unit waits until it may read what the Vector unit sees.
void wait_for_vector();
/// The scalar unit fetches an element from UB, and issues an instruction with it as the scalar.
void with_fetched_scalar(const Arithmetic& arithmetic, uint64_t count, Address d, Address a, Address element);
/// Each of the first `count` elements fills a block. Whole groups of 8 are written.
void spread(DataType type, Address blocks, Address elements, uint64_t count);
/// Reduces each repeat to one element. The results lie side by side.
void reduce_repeats(Reduction op, DataType type, const Lanes& lanes, Address dst, const Strided& src);
/// The same for whole repeats of floats, in two faster steps. `work` takes a block for each, and may be `src` or `dst`.
void reduce_by_blocks(Reduction op, Address dst, const Strided& src, uint64_t repeats, Address work);
/// One row to one element by a tree: each level reduces repeats into `work`, which may be the row. Gives the number of
/// elements in the last level. A row of one repeat gets no barrier.
uint64_t reduce_row(Reduction op, DataType type, Address dst, Address row, uint64_t columns, Address work);
/// Combines every row of `src` into the row at `total`.
void accumulate_rows(VectorOp op, DataType type, Address total, const Strided& src, uint64_t rows, uint64_t columns);

} // namespace davsim::ascendc::rowwise

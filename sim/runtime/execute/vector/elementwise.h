// The instruction behind `elementwise` and `convert`.
#pragma once

#include "davsim/intrinsics/vector.h"
#include "runtime/execute/operation.h"

namespace davsim::execute {

struct Elementwise {
    Lanes lanes;
    std::array<Strides, 3> strides; ///< Of the destination and the sources
    Arithmetic arithmetic;
    bool is_estimate = false;     ///< A Reciprocal or Rsqrt on a chip that only estimates them
    bool scalar_is_in_ub = false; ///< As the third operand
    bool flushes_subnormals = false;
    std::array<uint8_t, 2> unused{};

    Alignment alignment() const { return {0, 0, scalar_is_in_ub ? bits_of(arithmetic.source_type) / 8 : 0}; }
    isa::Shape describe() const;
    void apply(const Operands& at, uint64_t scalar = 0) const;
};
static_assert(Operation<Elementwise>);

} // namespace davsim::execute

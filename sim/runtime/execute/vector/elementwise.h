// The instruction behind `elementwise` and `convert`.
#pragma once

#include "davsim/intrinsics/vector.h"
#include "runtime/execute/operation.h"

namespace davsim::execute {

struct Elementwise {
    Lanes lanes;
    std::array<Strides, 3> strides; ///< Of the destination and the sources
    Arithmetic arithmetic;
    std::array<uint8_t, 5> unused{};

    isa::Shape describe() const;
    void apply(const Operands& at, uint64_t scalar = 0) const;
};
static_assert(Operation<Elementwise>);

} // namespace davsim::execute

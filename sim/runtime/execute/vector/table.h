// What the Vector unit's element-wise operations read, what they cost, and the types that Atlas A2 has them for.
#pragma once

#include <optional>
#include <string_view>

#include "common/isa/instruction.h"
#include "davsim/intrinsics/vector.h"
#include "runtime/execute/vector/simd.h"

namespace davsim::execute {

struct VectorOpInfo {
    VectorOp op;
    std::string_view name;
    isa::VectorCost cost;
    uint8_t flops_per_element;
    uint8_t sources;                  ///< Those that walk with the lanes
    uint32_t types;                   ///< A bit for each DataType that source and destination may share
    std::optional<FloatOp> on_floats; ///< The loop that computes it

    bool reads_destination() const {
        return on_floats == FloatOp::MulAddDst || on_floats == FloatOp::FusedMulAdd || on_floats == FloatOp::MulAddRelu;
    }
};

const VectorOpInfo& info_of(VectorOp op);

/// Stops the program, naming the types that would do, unless the chip has the operation for these.
void require_supported(const Arithmetic& arithmetic);

} // namespace davsim::execute

// What each operation on registers costs, and the types that it takes.
#pragma once

#include <optional>
#include <string_view>

#include "runtime/execute/registers/function.h"
#include "runtime/execute/vector/simd.h"

namespace davsim::reg {

struct OpInfo {
    Op op;
    std::string_view name;
    uint32_t types; ///< A bit for each DataType of the source
    isa::RegisterCost on_reals;
    isa::RegisterCost on_integers = on_reals;
    bool is_arithmetic = false;             ///< It counts towards the launch's operations
    std::optional<execute::FloatOp> loop{}; ///< That of the calls on UB
};

/// Stops the program unless the chip has the operation for these types.
const OpInfo& checked_info(const Call& call, Site caller);

/// Gives the maker of the result.
uint32_t record(Function& function, Site caller, const Call& call, const OpInfo& info, const Register* d,
                const std::array<uint32_t, 4>& needs);

/// The operations from Op::Select on, which apply the mask themselves.
void compute_across(Function& function, const Call& call, Register* d, const Register* a, const Register* b,
                    const Mask* mask, uint64_t scalar);

} // namespace davsim::reg

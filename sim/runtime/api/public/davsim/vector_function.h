// What the language has on a chip with register vectors, with no header: the ways to declare and start a vector
// function.
#pragma once

#include <type_traits>

#include "davsim/intrinsics/core.h"

#ifdef DAVSIM_COMPILING
// The rewriter opens the function's body with a FunctionScope.
#define __simd_vf__ __aicore__ __davsim_vector_function
#else
#define __simd_vf__
#endif
#define __simd_callee__ __aicore__
#define __local_mem__ __ubuf__
#define __VEC_SCOPE__ if (const ::davsim::ascendc::FunctionScope davsim_scope{})

namespace davsim::ascendc {

/// False on a core that has no Vector unit.
DAVSIM_EXPORT_AS(Vector) bool enter_vector_function(const void* frame);
DAVSIM_EXPORT_AS(Vector) void leave_vector_function();

/// A vector function lasts as long as this object. It is false on a core that must skip the body.
class FunctionScope {
public:
    DAVSIM_INLINE FunctionScope() : runs_(enter_vector_function(this)) {}
    DAVSIM_INLINE ~FunctionScope() {
        if (runs_) {
            leave_vector_function();
        }
    }
    FunctionScope(const FunctionScope&) = delete;
    FunctionScope& operator=(const FunctionScope&) = delete;

    DAVSIM_INLINE explicit operator bool() const { return runs_; }

private:
    bool runs_;
};

} // namespace davsim::ascendc

/// Runs a vector function. The form for threads, in davsim/simt.h, takes their number as one more argument.
template <auto Function, typename... Arguments,
          std::enable_if_t<std::is_invocable_v<decltype(Function), Arguments&...>, int> = 0>
DAVSIM_INLINE void asc_vf_call(Arguments&&... arguments) {
    __VEC_SCOPE__ { Function(arguments...); }
}

namespace AscendC {

using ::asc_vf_call;

template <auto Function, typename... Arguments>
DAVSIM_INLINE void VF_CALL(Arguments&&... arguments) {
    __VEC_SCOPE__ { Function(arguments...); }
}

} // namespace AscendC

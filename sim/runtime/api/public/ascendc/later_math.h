// High-level functions of later chips. A call compiles, so that a kernel may hold one that it never runs on Atlas A2.
#pragma once

#include "ascendc/later_configs.h"
#include "ascendc/math.h"

#if DAVSIM_ARCH != 3510
namespace davsim::ascendc {

/// Takes any argument. The conversion is a worse match than any other, so a kernel's own function of the same name
/// wins.
struct Anything {
    Anything() = default;
    template <typename T>
    DAVSIM_INLINE Anything(const T& /*argument*/) {}
};

} // namespace davsim::ascendc

#define DAVSIM_LATER_FORM(Name, ...)                                                                                   \
    template <__VA_ARGS__, typename T>                                                                                 \
    DAVSIM_INLINE void DAVSIM_GIVES_WAY Name(const LocalTensor<T>&, davsim::ascendc::Anything,                         \
                                             davsim::ascendc::Anything, davsim::ascendc::Anything = {},                \
                                             davsim::ascendc::Anything = {}, davsim::ascendc::Anything = {}) {         \
        davsim::ascendc::not_on_a2(#Name);                                                                             \
    }
#define DAVSIM_LATER(Name)                                                                                             \
    DAVSIM_LATER_FORM(Name, typename... Named)                                                                         \
    DAVSIM_LATER_FORM(Name, const auto& config, typename... Named)

namespace AscendC {

// clang-format off
DAVSIM_LATER(IsFinite) DAVSIM_LATER(Where) DAVSIM_LATER(Hypot) DAVSIM_LATER_FORM(Hypot, typename Named, bool isReuseSource)
DAVSIM_LATER(BitwiseAnd) DAVSIM_LATER(BitwiseOr) DAVSIM_LATER(BitwiseXor)
DAVSIM_LATER(BitwiseNot) DAVSIM_LATER(LogicalAnd) DAVSIM_LATER(LogicalAnds)
DAVSIM_LATER(LogicalOr) DAVSIM_LATER(LogicalOrs) DAVSIM_LATER(LogicalXor)
DAVSIM_LATER(LogicalNot) DAVSIM_LATER(Clamp) DAVSIM_LATER(Fma)
DAVSIM_LATER(IsInf) DAVSIM_LATER(IsNan) DAVSIM_LATER(Rint)
DAVSIM_LATER(SinCos)
DAVSIM_LATER(Quantize) DAVSIM_LATER(Dequantize) DAVSIM_LATER(AntiQuantize)
// clang-format on

} // namespace AscendC

#undef DAVSIM_LATER_FORM
#undef DAVSIM_LATER
#endif

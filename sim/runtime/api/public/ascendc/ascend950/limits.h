// The extreme values of each element type. Those of a float are put together from two bit patterns: its least normal
// number, which is the lowest bit of the exponent, and its infinity, which is all the exponent's bits.
#pragma once

#include "ascendc/vector_arithmetic.h"

// Defines a limit, and the overload that fills a tensor with it. `of_float` is its bits for a float, and the last
// argument is the statement that returns it for an integer.
#define DAVSIM_LIMIT(Name, of_float, ...)                                                                              \
    static DAVSIM_INLINE constexpr T Name() {                                                                          \
        if constexpr (std::is_integral_v<T>) {                                                                         \
            __VA_ARGS__;                                                                                               \
        } else {                                                                                                       \
            return davsim::value_of_bits<T>(of_float);                                                                 \
        }                                                                                                              \
    }                                                                                                                  \
    static DAVSIM_INLINE void Name(const LocalTensor<T>& dstLocal, uint32_t count) {                                   \
        Duplicate(dstLocal, Name(), count);                                                                            \
    }
#define DAVSIM_FLOAT_LIMIT(Name, bits) DAVSIM_LIMIT(Name, bits, static_assert(sizeof(T) == 0, #Name " is for floats"))

namespace AscendC {

template <typename T>
class NumericLimits {
    static constexpr uint64_t top_bit = uint64_t{1} << (8 * sizeof(T) - 1);
    static constexpr uint64_t least_normal = 1U << (sizeof(T) == 4 ? 23 : std::is_same_v<T, half> ? 10 : 7);
    static constexpr uint64_t infinity = top_bit - least_normal;

public:
    DAVSIM_LIMIT(Max, infinity - 1, return static_cast<T>(std::is_signed_v<T> ? top_bit - 1 : ~uint64_t{0}))
    DAVSIM_LIMIT(Lowest, top_bit + infinity - 1, return static_cast<T>(std::is_signed_v<T> ? top_bit : 0))
    DAVSIM_LIMIT(Min, least_normal, return Lowest())
    DAVSIM_FLOAT_LIMIT(Infinity, infinity)
    DAVSIM_FLOAT_LIMIT(NegativeInfinity, top_bit + infinity)
    DAVSIM_FLOAT_LIMIT(QuietNaN, infinity + least_normal / 2)
    DAVSIM_FLOAT_LIMIT(SignalingNaN, infinity + least_normal / 4)
    DAVSIM_FLOAT_LIMIT(DeNormMin, 1)
};

} // namespace AscendC

#undef DAVSIM_LIMIT
#undef DAVSIM_FLOAT_LIMIT

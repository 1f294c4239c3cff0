// The calls on tensors of complex numbers and of doubles. Each takes a count.
#pragma once

#include "ascendc/ascend950/vector.h"

using complex32 = davsim::Complex32;
using complex64 = davsim::Complex64;

namespace davsim::ascendc {

template <typename D, typename... Sources>
DAVSIM_INLINE void counted_call(const LaneMap& map, uint32_t count, const AscendC::LocalTensor<D>& dst,
                                const Sources&... sources) {
    lane_call(map, counted(count), lanes_of(dst), {sources...});
}

} // namespace davsim::ascendc

#define DAVSIM_TENSOR(T) const LocalTensor<T>&
#define DAVSIM_IN(T, given) davsim::ascendc::source_of<T>(given)

#define DAVSIM_COMPLEX_BINARY(Name, T)                                                                                 \
    template <>                                                                                                        \
    DAVSIM_INLINE void Name<T>(DAVSIM_TENSOR(T) dst, DAVSIM_TENSOR(T) src0, DAVSIM_TENSOR(T) src1,                     \
                               const int32_t& count) {                                                                 \
        davsim::ascendc::counted_call(DAVSIM_MAP(Name, Complex##Name), count, dst, DAVSIM_IN(T, src0),                 \
                                      DAVSIM_IN(T, src1));                                                             \
    }
#define DAVSIM_COMPLEX_WITH_SCALAR(Name, T)                                                                            \
    template <>                                                                                                        \
    DAVSIM_INLINE void Name##s<T, true>(DAVSIM_TENSOR(T) dst, DAVSIM_TENSOR(T) src, const T& scalar,                   \
                                        const int32_t& count) {                                                        \
        davsim::ascendc::counted_call(DAVSIM_MAP(Name##s, Complex##Name), count, dst, DAVSIM_IN(T, src),               \
                                      DAVSIM_IN(T, scalar));                                                           \
    }
#define DAVSIM_COMPLEX_CALLS(T)                                                                                        \
    DAVSIM_COMPLEX_BINARY(Add, T)                                                                                      \
    DAVSIM_COMPLEX_BINARY(Sub, T)                                                                                      \
    DAVSIM_COMPLEX_BINARY(Mul, T)                                                                                      \
    DAVSIM_COMPLEX_BINARY(Div, T)                                                                                      \
    DAVSIM_COMPLEX_WITH_SCALAR(Add, T)                                                                                 \
    DAVSIM_COMPLEX_WITH_SCALAR(Mul, T)                                                                                 \
    template <>                                                                                                        \
    DAVSIM_INLINE void Duplicate<T>(DAVSIM_TENSOR(T) dst, const T& scalar, const int32_t& count) {                     \
        davsim::ascendc::counted_call(DAVSIM_MAP(Duplicate, Copy), count, dst, DAVSIM_IN(T, scalar));                  \
    }
#define DAVSIM_COMPLEX_CAST(To, From)                                                                                  \
    template <>                                                                                                        \
    DAVSIM_INLINE void Cast(DAVSIM_TENSOR(To) dst, DAVSIM_TENSOR(From) src, RoundMode roundMode, uint32_t count) {     \
        Cast(dst.ReinterpretCast<To::EleType>(), src.ReinterpretCast<From::EleType>(), roundMode, 2 * count);          \
    }
#define DAVSIM_DOUBLE_CAST(To, From, op)                                                                               \
    template <>                                                                                                        \
    DAVSIM_INLINE void Cast(DAVSIM_TENSOR(To) dst, DAVSIM_TENSOR(From) src, RoundMode roundMode, uint32_t count) {     \
        davsim::ascendc::counted_call({"Cast", davsim::LaneOp::op, davsim::ascendc::rounding_of(roundMode)}, count,    \
                                      dst, DAVSIM_IN(From, src));                                                      \
    }
#define DAVSIM_DOUBLE_COMPARISON(Name, Second)                                                                         \
    template <>                                                                                                        \
    DAVSIM_INLINE void Name(DAVSIM_TENSOR(uint8_t) dst, DAVSIM_TENSOR(double) src0, Second src1, CMPMODE cmpMode,      \
                            uint32_t count) {                                                                          \
        if (cmpMode != CMPMODE::EQ) {                                                                                  \
            davsim::unsupported(#Name " of doubles in another mode than EQ", "the chip has only that one");            \
        }                                                                                                              \
        davsim::ascendc::lane_call(DAVSIM_MAP(Name, EqualDoubles), davsim::ascendc::counted(count),                    \
                                   davsim::in_bits(dst.davsim_address()),                                              \
                                   {DAVSIM_IN(double, src0), DAVSIM_IN(double, src1)});                                \
    }

namespace AscendC {

// clang-format off
DAVSIM_COMPLEX_CALLS(complex32) DAVSIM_COMPLEX_CALLS(complex64)
DAVSIM_COMPLEX_CAST(complex64, complex32) DAVSIM_COMPLEX_CAST(complex32, complex64) DAVSIM_COMPLEX_CAST(complex64, complex64)
DAVSIM_DOUBLE_CAST(double, int64_t, ToDouble) DAVSIM_DOUBLE_CAST(int32_t, double, FromDouble)
DAVSIM_DOUBLE_CAST(int64_t, double, FromDouble) DAVSIM_DOUBLE_CAST(float, double, FromDouble)
DAVSIM_DOUBLE_CAST(bfloat16_t, double, FromDouble)
DAVSIM_DOUBLE_COMPARISON(Compare, DAVSIM_TENSOR(double)) DAVSIM_DOUBLE_COMPARISON(Compares, double)
DAVSIM_DOUBLE_COMPARISON(CompareScalar, double)

template <typename T, typename U, std::enable_if_t<std::is_same_v<U, Complex<T>>, int> = 0>
DAVSIM_INLINE void Abs(const LocalTensor<T>& dst, const LocalTensor<U>& src, const int32_t& count) {
    // clang-format on
    davsim::ascendc::counted_call(DAVSIM_MAP(Abs, ComplexAbs), count, dst, DAVSIM_IN(U, src));
}

} // namespace AscendC

#undef DAVSIM_TENSOR
#undef DAVSIM_IN
#undef DAVSIM_COMPLEX_BINARY
#undef DAVSIM_COMPLEX_WITH_SCALAR
#undef DAVSIM_COMPLEX_CALLS
#undef DAVSIM_COMPLEX_CAST
#undef DAVSIM_DOUBLE_CAST
#undef DAVSIM_DOUBLE_COMPARISON

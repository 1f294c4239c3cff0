// The element types of complex tensors. Atlas A2 has no arithmetic on them, so its kernels only move their bytes.
#pragma once

#include "davsim/intrinsics/core.h"
#include "davsim/numbers.h"

#if DAVSIM_ARCH == 3510
namespace AscendC {

template <typename T>
struct Complex {
    using EleType = T;

    Complex() = default;
    template <typename Real, typename Imaginary = T,
              std::enable_if_t<std::is_constructible_v<T, Real> && std::is_constructible_v<T, Imaginary>, int> = 0>
    DAVSIM_INLINE constexpr Complex(Real real, Imaginary imag = {}) : real(T(real)), imag(T(imag)) {}

    T real;
    T imag;
};

} // namespace AscendC
#endif

namespace davsim {

#if DAVSIM_ARCH == 3510
using Complex32 = AscendC::Complex<half>;
using Complex64 = AscendC::Complex<float>;
#else
using Complex32 = uint32_t;
using Complex64 = uint64_t;
#endif

template <typename T>
constexpr bool is_complex = std::is_class_v<T> && (std::is_same_v<T, Complex32> || std::is_same_v<T, Complex64>);
/// The chip emulates these, and a lane holds their bits as an unsigned integer.
template <typename T>
constexpr bool is_held_as_bits = is_complex<T> || std::is_same_v<T, double>;
template <typename T>
constexpr DataType lane_type_of = type_of<std::conditional_t<is_held_as_bits<T>, numbers::BitsOf<T>, T>>;

} // namespace davsim

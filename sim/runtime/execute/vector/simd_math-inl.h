// exp and ln, by reducing the argument to a small range and summing a series there. They work in double, and are so
// close that rounding to float is all their error. They use no fused multiply-add, which not every instruction set has.
// Part of simd.cpp.

constexpr double ln_2 = 0.6931471805599453;

/// The sum of coefficients[i] * x^i, by Horner's rule on the even and the odd terms side by side.
template <typename D, size_t Terms>
HWY_INLINE hn::Vec<D> polynomial(D d, hn::Vec<D> x, const double (&coefficients)[Terms]) {
    static_assert(Terms % 2 == 0);
    const auto square = hn::Mul(x, x);
    auto even = hn::Set(d, coefficients[Terms - 2]);
    auto odd = hn::Set(d, coefficients[Terms - 1]);
    HWY_UNROLL(8)
    for (size_t i = Terms - 2; i > 0; i -= 2) {
        even = hn::Add(hn::Mul(even, square), hn::Set(d, coefficients[i - 2]));
        odd = hn::Add(hn::Mul(odd, square), hn::Set(d, coefficients[i - 1]));
    }
    return hn::Add(even, hn::Mul(odd, x));
}

/// exp(x) = 2^n * exp(r), with a whole n and |r| <= ln(2) / 2.
template <typename D>
HWY_INLINE hn::Vec<D> exp_of(D d, hn::Vec<D> x) {
    static constexpr double taylor[] = {1.0,         1.0,          1.0 / 2,       1.0 / 6,
                                        1.0 / 24,    1.0 / 120,    1.0 / 720,     1.0 / 5040,
                                        1.0 / 40320, 1.0 / 362880, 1.0 / 3628800, 1.0 / 39916800};
    // Beyond these a float is 0 or infinite anyway.
    const auto bounded = hn::Min(hn::Max(x, hn::Set(d, -200.0)), hn::Set(d, 200.0));
    // The sum has no fraction, and its low bits are the exponent field of 2^n.
    const auto shift = hn::Set(d, 0x1p52 + 1023);
    const auto shifted = hn::Add(hn::Mul(bounded, hn::Set(d, 1 / ln_2)), shift);
    const auto r = hn::Sub(bounded, hn::Mul(hn::Sub(shifted, shift), hn::Set(d, ln_2)));
    const auto power = hn::BitCast(d, hn::ShiftLeft<52>(hn::BitCast(hn::RebindToUnsigned<D>(), shifted)));
    return hn::IfThenElse(is_nan(x), x, hn::Mul(polynomial(d, r, taylor), power));
}

/// ln(2^n * m) = n * ln(2) + 2 * atanh((m - 1) / (m + 1)), with m between sqrt(1/2) and sqrt(2).
template <typename D>
HWY_INLINE hn::Vec<D> ln_of(D d, hn::Vec<D> x) {
    static constexpr double atanh_series[] = {2.0, 2.0 / 3, 2.0 / 5, 2.0 / 7, 2.0 / 9, 2.0 / 11, 2.0 / 13, 2.0 / 15};
    const hn::RebindToUnsigned<D> du;
    const auto infinity = hn::Set(d, HUGE_VAL);
    const auto power = hn::And(hn::Mul(x, hn::Set(d, 1.4142135623730951)), infinity);
    const auto shifted = hn::Or(hn::BitCast(d, hn::ShiftRight<52>(hn::BitCast(du, power))), hn::Set(d, 0x1p52));
    const auto n = hn::Sub(shifted, hn::Set(d, 0x1p52 + 1023));
    const auto s = hn::Div(hn::Sub(x, power), hn::Add(x, power));
    auto result = hn::Add(hn::Mul(n, hn::Set(d, ln_2)), hn::Mul(s, polynomial(d, hn::Mul(s, s), atanh_series)));
    result = hn::IfThenElse(hn::Lt(x, infinity), result, x);
    result = hn::IfThenElse(hn::Lt(x, hn::Zero(d)), hn::Set(d, NAN), result);
    return hn::IfThenElse(hn::Eq(x, hn::Zero(d)), hn::Neg(infinity), result);
}

/// Cuts a double to the digits of a float and sets the last one, so that going on to half rounds only once.
template <typename D>
HWY_INLINE hn::Vec<D> with_sticky_bit(D d, hn::Vec<D> x) {
    const hn::RebindToUnsigned<D> du;
    constexpr uint64_t last_float_bit = uint64_t{1} << 29;
    const auto cut = hn::AndNot(hn::Set(du, last_float_bit - 1), hn::BitCast(du, x));
    return hn::IfThenElse(hn::Lt(hn::Abs(x), hn::Set(d, HUGE_VAL)),
                          hn::BitCast(d, hn::Or(cut, hn::Set(du, last_float_bit))), x);
}

/// Overflows to infinity, where Highway's portable conversion gives the largest float.
template <typename D, typename V>
HWY_INLINE hn::Vec<D> float_of_double(D d, V x) {
    const hn::DFromV<V> dd;
    const auto overflows = hn::Ge(hn::Abs(x), hn::Set(dd, 0x1.ffffffp127));
    const auto factor = hn::IfThenElse(overflows, hn::Set(dd, 2.0), hn::Set(dd, 1.0));
    return hn::Mul(hn::DemoteTo(d, x), hn::DemoteTo(d, factor));
}

// Loads, stores and rounding. Part of simd.cpp and gemm.cpp, which are compiled once for each instruction set.
// Highway's own half conversions are exact only where the CPU has them, and its bfloat16 conversion truncates.

constexpr bool cpu_converts_half =
    (HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2) || (HWY_ARCH_ARM_A64 && HWY_TARGET == HWY_NEON);

template <typename V>
HWY_INLINE auto bits_in(V floats) {
    return hn::BitCast(hn::RebindToSigned<hn::DFromV<V>>(), floats);
}

template <typename V>
HWY_INLINE auto is_nan(V floats) {
    return hn::Not(hn::Eq(floats, floats));
}

template <typename D>
HWY_INLINE auto load_16_bits(D, const void* from, size_t lane) {
    return hn::PromoteTo(hn::RebindToSigned<D>(),
                         hn::LoadU(hn::Rebind<uint16_t, D>(), static_cast<const uint16_t*>(from) + lane));
}

template <typename D, typename V>
HWY_INLINE void store_16_bits(D, V bits, void* to, size_t lane) {
    const hn::Rebind<uint16_t, D> narrow;
    hn::StoreU(hn::DemoteTo(narrow, hn::And(bits, hn::Set(hn::RebindToSigned<D>(), 0xffff))), narrow,
               static_cast<uint16_t*>(to) + lane);
}

/// The steps of half_bits_to_float.
template <typename D, typename V>
HWY_INLINE hn::Vec<D> float_of_half_bits(D d, V bits) {
    const hn::RebindToSigned<D> di;
    const V magnitude = hn::And(bits, hn::Set(di, 0x7fff));
    const V shifted = hn::ShiftLeft<13>(magnitude);
    V wide = hn::Add(shifted, hn::Set(di, 0x38000000));
    wide = hn::IfThenElse(hn::Lt(magnitude, hn::Set(di, 0x0400)),
                          bits_in(hn::Mul(hn::ConvertTo(d, magnitude), hn::Set(d, 0x1p-24F))), wide);
    wide = hn::IfThenElse(hn::Eq(magnitude, hn::Set(di, 0x7c00)), hn::Set(di, 0x7f800000), wide);
    wide = hn::IfThenElse(hn::Gt(magnitude, hn::Set(di, 0x7c00)), hn::Or(shifted, hn::Set(di, 0x7fc00000)), wide);
    return hn::BitCast(d, hn::Or(wide, hn::ShiftLeft<16>(hn::Xor(bits, magnitude))));
}

/// The steps of float_to_half_bits.
template <typename D>
HWY_INLINE auto half_bits_of_float(D d, hn::Vec<D> value) {
    const hn::RebindToSigned<D> di;
    const auto magnitude = hn::And(bits_in(value), hn::Set(di, 0x7fffffff));
    const auto kept = hn::ShiftRight<13>(magnitude);
    const auto one_half = hn::Set(d, 0.5F);
    auto narrow = hn::ShiftRight<13>(
        hn::Add(hn::Sub(magnitude, hn::Set(di, 0x38000000 - 0x0fff)), hn::And(kept, hn::Set(di, 1))));
    narrow = hn::IfThenElse(hn::Lt(magnitude, hn::Set(di, 0x38800000)),
                            hn::Sub(bits_in(hn::Add(hn::BitCast(d, magnitude), one_half)), bits_in(one_half)),
                            hn::Min(narrow, hn::Set(di, 0x7c00)));
    narrow = hn::IfThenElse(hn::RebindMask(di, is_nan(value)),
                            hn::Or(hn::And(kept, hn::Set(di, 0x03ff)), hn::Set(di, 0x7e00)), narrow);
    return hn::Or(narrow, hn::And(hn::ShiftRight<16>(bits_in(value)), hn::Set(di, 0x8000)));
}

/// A format is how the lanes of an operand, which are computed as floats, lie in memory.
struct FloatFormat {
    template <typename D>
    static HWY_INLINE hn::Vec<D> load(D d, const void* from, size_t lane) {
        return hn::LoadU(d, static_cast<const float*>(from) + lane);
    }
    template <typename D>
    static HWY_INLINE void store(D d, hn::Vec<D> value, void* to, size_t lane) {
        hn::StoreU(value, d, static_cast<float*>(to) + lane);
    }
    template <typename D>
    static HWY_INLINE hn::Vec<D> rounded(D, hn::Vec<D> value) {
        return value;
    }
};

/// A float has over twice the digits of a half, so +, -, *, / and sqrt round right although they round twice.
struct HalfFormat {
    template <typename D>
    static HWY_INLINE hn::Vec<D> load(D d, const void* from, size_t lane) {
        if constexpr (cpu_converts_half) {
            const auto bits = hn::LoadU(hn::Rebind<uint16_t, D>(), static_cast<const uint16_t*>(from) + lane);
            return hn::PromoteTo(d, hn::BitCast(hn::Rebind<hwy::float16_t, D>(), bits));
        } else {
            return float_of_half_bits(d, load_16_bits(d, from, lane));
        }
    }
    template <typename D>
    static HWY_INLINE void store(D d, hn::Vec<D> value, void* to, size_t lane) {
        if constexpr (cpu_converts_half) {
            const hn::Rebind<uint16_t, D> narrow;
            hn::StoreU(hn::BitCast(narrow, hn::DemoteTo(hn::Rebind<hwy::float16_t, D>(), value)), narrow,
                       static_cast<uint16_t*>(to) + lane);
        } else {
            store_16_bits(d, half_bits_of_float(d, value), to, lane);
        }
    }
    template <typename D>
    static HWY_INLINE hn::Vec<D> rounded(D d, hn::Vec<D> value) {
        if constexpr (cpu_converts_half) {
            return hn::PromoteTo(d, hn::DemoteTo(hn::Rebind<hwy::float16_t, D>(), value));
        } else {
            return float_of_half_bits(d, half_bits_of_float(d, value));
        }
    }
};

/// Rounds to a whole number, and keeps the sign of zero.
template <typename D>
HWY_INLINE hn::Vec<D> whole(D d, hn::Vec<D> value, Direction direction) {
    const auto zero = hn::Zero(d);
    const auto one = hn::Set(d, 1.0F);
    // From 2^23 on a float has no fraction, so adding that much rounds to nearest, ties to even.
    const auto limit = hn::Set(d, 0x1p23F);
    const auto magnitude = hn::Abs(value);
    const auto nearest = hn::IfThenElse(hn::Lt(magnitude, limit), hn::Sub(hn::Add(magnitude, limit), limit), magnitude);
    if (direction == Direction::NearestEven) {
        return hn::CopySign(nearest, value);
    }
    const auto truncated = hn::Sub(nearest, hn::IfThenElseZero(hn::Gt(nearest, magnitude), one));
    auto step = hn::IfThenElseZero(hn::Gt(magnitude, truncated), one);
    switch (direction) {
    case Direction::Floor: step = hn::IfThenElseZero(hn::Lt(value, zero), step); break;
    case Direction::Ceil: step = hn::IfThenElseZero(hn::Gt(value, zero), step); break;
    case Direction::NearestAway:
        step = hn::IfThenZeroElse(hn::Lt(hn::Sub(magnitude, truncated), hn::Set(d, 0.5F)), step);
        break;
    case Direction::Odd: {
        const auto last_bit = hn::And(bits_in(hn::Add(truncated, limit)), bits_in(hn::Set(d, 0x1p-149F)));
        step = hn::IfThenElseZero(hn::RebindMask(d, hn::Eq(last_bit, bits_in(zero))), step);
        break;
    }
    default: step = zero;
    }
    return hn::CopySign(hn::Add(truncated, step), value);
}

/// Rounds to a value that a half holds, or past the largest one if the result is infinite.
template <typename D>
HWY_INLINE hn::Vec<D> rounded_for_half(D d, hn::Vec<D> value, Direction direction) {
    // 65535 lies beyond the last tie, so it stands for every larger finite value.
    const auto magnitude = hn::Min(hn::Abs(value), hn::Set(d, 65535.0F));
    const auto power = hn::And(hn::Max(magnitude, hn::Set(d, 0x1p-14F)), hn::Set(d, HUGE_VALF));
    const auto last_place = hn::Mul(power, hn::Set(d, 0x1p-10F));
    const auto places = whole(d, hn::Div(hn::CopySign(magnitude, value), last_place), direction);
    return hn::IfThenElse(hn::Lt(hn::Abs(value), hn::Set(d, HUGE_VALF)), hn::Mul(places, last_place), value);
}

/// The upper 16 bits, after adding what carries into them just when the value is to round away from zero.
template <typename D>
HWY_INLINE auto bfloat16_bits_of_float(D, hn::Vec<D> value, Direction direction) {
    const hn::RebindToSigned<D> di;
    const auto bits = bits_in(value);
    const auto upper = hn::ShiftRight<16>(bits);
    const auto last_bit = hn::And(upper, hn::Set(di, 1));
    const auto any_rest = hn::Set(di, 0xffff);
    auto carry = hn::Zero(di);
    switch (direction) {
    case Direction::NearestEven: carry = hn::Add(hn::Set(di, 0x7fff), last_bit); break;
    case Direction::Floor: carry = hn::And(hn::ShiftRight<31>(bits), any_rest); break;
    case Direction::Ceil: carry = hn::AndNot(hn::ShiftRight<31>(bits), any_rest); break;
    case Direction::NearestAway: carry = hn::Set(di, 0x8000); break;
    case Direction::Odd: carry = hn::IfThenElseZero(hn::Eq(last_bit, carry), any_rest); break;
    case Direction::Trunc: break;
    }
    return hn::IfThenElse(hn::RebindMask(di, is_nan(value)), hn::Or(upper, hn::Set(di, 0x0040)),
                          hn::ShiftRight<16>(hn::Add(bits, carry)));
}

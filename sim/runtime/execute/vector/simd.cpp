// The floating-point loops, on the Highway library. Halves are computed as floats and then rounded. The file
// includes itself once for each instruction set, and the best one for the CPU is chosen at run time.
#include "runtime/execute/vector/simd.h"

#include <cmath>
#include <type_traits>
#include <utility>

#include "runtime/execute/vector/highway_setup.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "runtime/execute/vector/simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace davsim::execute::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::CappedTag<float, granule_lanes>;
using Doubles = hn::CappedTag<double, granule_lanes / 2>;

#include "runtime/execute/vector/simd_formats-inl.h"
#include "runtime/execute/vector/simd_math-inl.h"

/// CPUs disagree on the sign and payload of a NaN that they make. The chip's has every bit of its payload set.
template <typename D>
HWY_INLINE hn::Vec<D> with_one_nan(D d, hn::Vec<D> value) {
    return hn::IfThenElse(is_nan(value), hn::BitCast(d, hn::Set(hn::RebindToSigned<D>(), 0x7fffffff)), value);
}

/// A NaN wins, and +0 is above -0. The CPUs' own max and min differ in both.
template <bool Larger, typename V>
HWY_INLINE V extreme(V a, V b) {
    const V chosen = hn::IfThenElse(hn::Or(Larger ? hn::Gt(a, b) : hn::Lt(a, b), is_nan(a)), a, b);
    return hn::IfThenElse(hn::Eq(a, b), Larger ? hn::And(a, b) : hn::Or(a, b), chosen);
}

template <typename D>
HWY_INLINE hn::Vec<D> relu(D d, hn::Vec<D> value) {
    return hn::IfThenZeroElse(hn::Le(value, hn::Zero(d)), value);
}

/// The portable loops of Highway 1.2 give 0 for a division by 0.
template <typename D, typename V>
HWY_INLINE V quotient(D d, V a, V b) {
    return hn::IfThenElse(hn::Eq(b, hn::Zero(d)), hn::Mul(a, hn::CopySign(hn::Set(d, INFINITY), b)), hn::Div(a, b));
}

template <FloatOp Op, typename Format, typename D, typename V>
HWY_INLINE V result_of(D d, V a, V b, V old) {
    using enum FloatOp;
    if constexpr (Op == Exp || Op == Ln || Op == Rsqrt) {
        const Doubles dd;
        const auto x = hn::PromoteTo(dd, a);
        const auto y = Op == Exp  ? exp_of(dd, x)
                       : Op == Ln ? ln_of(dd, x)
                                  : quotient(dd, hn::Set(dd, 1.0), hn::Sqrt(x));
        return float_of_double(d, std::is_same_v<Format, HalfFormat> ? with_sticky_bit(dd, y) : y);
    } else {
        switch (Op) {
        case Add: return hn::Add(a, b);
        case Sub: return hn::Sub(a, b);
        case Mul: return hn::Mul(a, b);
        case Div: return quotient(d, a, b);
        case Max: return extreme<true>(a, b);
        case Min: return extreme<false>(a, b);
        case Abs: return hn::Abs(a);
        case Sqrt: return hn::Sqrt(a);
        case Reciprocal: return quotient(d, hn::Set(d, 1.0F), a);
        case Relu: return relu(d, a);
        case LeakyRelu: return hn::IfThenElse(hn::Gt(a, hn::Zero(d)), a, hn::Mul(a, b));
        case MulAddDst: return hn::Add(Format::rounded(d, hn::Mul(a, b)), old);
        case FusedMulAdd: return hn::Add(Format::rounded(d, hn::Mul(a, old)), b);
        case MulAddRelu: return relu(d, hn::Add(Format::rounded(d, hn::Mul(a, old)), b));
        case AddRelu: return relu(d, hn::Add(a, b));
        default: return relu(d, hn::Sub(a, b));
        }
    }
}

template <FloatOp Op, typename Format>
void elementwise_loop(const Batch& batch, float scalar) {
    using enum FloatOp;
    constexpr bool in_double = Op == Exp || Op == Ln || Op == Rsqrt;
    constexpr bool reads_destination = Op == MulAddDst || Op == FusedMulAdd || Op == MulAddRelu;
    const std::conditional_t<in_double, hn::Rebind<float, Doubles>, Floats> d;
    const Batch at = batch; // A copy, which the stores cannot alias
    for (size_t lane = 0; lane < at.lanes; lane += hn::Lanes(d)) {
        const auto a = Format::load(d, at.a, lane);
        const auto b = at.b ? Format::load(d, at.b, lane) : hn::Set(d, scalar);
        const auto old = reads_destination ? Format::load(d, at.d, lane) : a;
        Format::store(d, with_one_nan(d, result_of<Op, Format>(d, a, b, old)), at.d, lane);
    }
}

void from_half(const void* from, float* to, size_t lanes) {
    const Floats d;
    for (size_t lane = 0; lane < lanes; lane += hn::Lanes(d)) {
        hn::StoreU(HalfFormat::load(d, from, lane), d, to + lane);
    }
}

void from_bfloat16(const void* from, float* to, size_t lanes) {
    const Floats d;
    for (size_t lane = 0; lane < lanes; lane += hn::Lanes(d)) {
        hn::StoreU(hn::BitCast(d, hn::ShiftLeft<16>(load_16_bits(d, from, lane))), d, to + lane);
    }
}

void to_half(const float* from, void* to, size_t lanes, Direction direction) {
    const Floats d;
    for (size_t lane = 0; lane < lanes; lane += hn::Lanes(d)) {
        const auto value = hn::LoadU(d, from + lane);
        HalfFormat::store(d, direction == Direction::NearestEven ? value : rounded_for_half(d, value, direction), to,
                          lane);
    }
}

void to_bfloat16(const float* from, void* to, size_t lanes, Direction direction) {
    const Floats d;
    for (size_t lane = 0; lane < lanes; lane += hn::Lanes(d)) {
        store_16_bits(d, bfloat16_bits_of_float(d, hn::LoadU(d, from + lane), direction), to, lane);
    }
}

void to_whole_float(const float* from, void* to, size_t lanes, Direction direction) {
    const Floats d;
    for (size_t lane = 0; lane < lanes; lane += hn::Lanes(d)) {
        FloatFormat::store(d, with_one_nan(d, whole(d, hn::LoadU(d, from + lane), direction)), to, lane);
    }
}

template <typename Format, size_t... Ops>
constexpr std::array<SimdLoops::Elementwise, float_op_count> loops_on(std::index_sequence<Ops...>) {
    return {elementwise_loop<static_cast<FloatOp>(Ops), Format>...};
}

const SimdLoops* loops_of_target() {
    static constexpr SimdLoops loops{HWY_TARGET,
                                     loops_on<HalfFormat>(std::make_index_sequence<float_op_count>()),
                                     loops_on<FloatFormat>(std::make_index_sequence<float_op_count>()),
                                     from_half,
                                     from_bfloat16,
                                     to_half,
                                     to_bfloat16,
                                     to_whole_float};
    return &loops;
}

} // namespace
} // namespace davsim::execute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace davsim::execute {

HWY_EXPORT(loops_of_target);

const SimdLoops& simd_loops() { return *HWY_DYNAMIC_DISPATCH(loops_of_target)(); }

} // namespace davsim::execute
#endif

// Arithmetic on registers, lane by lane. Floats go through the same SIMD loops as the calls on tensors, so the two
// agree to the bit. Integers, and floats for which there is no such loop, are computed one lane at a time. Every lane
// is computed, and the mask then chooses which are written.
#include <cmath>
#include <limits>

#include "common/base/names.h"
#include "runtime/execute/registers/operations.h"
#include "runtime/execute/saturation.h"
#include "runtime/execute/vector/lane_values.h"

namespace davsim::reg {
namespace {

using execute::FloatOp;

/// Subnormal numbers become 0 of their sign.
template <typename Word, Word Exponent>
void flush_words(const uint8_t* from, uint8_t* to) {
    using Words [[gnu::vector_size(16)]] = Word;
    constexpr auto magnitude = static_cast<Word>(std::numeric_limits<Word>::max() / 2);
#pragma GCC unroll 16
    for (size_t at = 0; at < register_bytes; at += sizeof(Words)) {
        Words words;
        std::memcpy(&words, from + at, sizeof words);
        words &= ~(reinterpret_cast<Words>((words & Exponent) == 0) & magnitude);
        std::memcpy(to + at, &words, sizeof words);
    }
}

void flush(DataType type, const uint8_t* from, uint8_t* to) {
    (type == DataType::F32 ? flush_words<uint32_t, 0x7f800000> : flush_words<uint16_t, 0x7c00>)(from, to);
}

void saturate_halves(uint8_t* bytes) {
    const auto saturate = [](uint16_t bits) { return execute::saturated_bits(bits, execute::half_infinity_bits); };
    execute::map_lanes<uint16_t, uint16_t>(register_bytes / sizeof(uint16_t), saturate, bytes, bytes);
}

void run_loop(FloatOp op, DataType type, uint8_t* d, const uint8_t* a, const uint8_t* b, float scalar) {
    static const execute::SimdLoops& loops = execute::simd_loops();
    constexpr size_t narrow_lanes = register_bytes / 2;
    if (type == DataType::F32) {
        loops.on_float[index_of(op)]({d, a, b, register_bytes / 4}, scalar);
    } else if (type == DataType::F16) {
        loops.on_half[index_of(op)]({d, a, b, narrow_lanes}, scalar);
    } else {
        std::array<float, narrow_lanes> first;
        std::array<float, narrow_lanes> second;
        loops.from_bfloat16(a, first.data(), narrow_lanes);
        if (b) {
            loops.from_bfloat16(b, second.data(), narrow_lanes);
        }
        loops.on_float[index_of(op)]({first.data(), first.data(), b ? second.data() : nullptr, narrow_lanes}, scalar);
        loops.to_bfloat16(first.data(), d, narrow_lanes, execute::Direction::NearestEven);
    }
}

void compute_in_loop(const Call& call, const OpInfo& info, uint8_t* d, const uint8_t* a, const uint8_t* b,
                     uint64_t scalar) {
    const DataType type = call.form.type;
    const bool flushes = info.on_reals == isa::RegisterCost::Iterative && !call.subnormals;
    std::array<uint8_t, register_bytes> flushed;
    if (flushes && call.op != Op::Exp && call.op != Op::ExpSub) {
        if (b) {
            flush(type, b, flushed.data());
            b = flushed.data();
        }
        flush(type, a, d);
        a = d;
    }
    run_loop(*info.loop, type, d, a, b, b ? 0 : static_cast<float>(real_of(type, scalar)));
    if (call.op == Op::ExpSub || call.op == Op::AbsSub) {
        run_loop(call.op == Op::ExpSub ? FloatOp::Exp : FloatOp::Abs, type, d, d, nullptr, 0);
    }
    if (flushes) {
        flush(type, d, d);
    }
}

uint64_t real_result(const Call& call, uint64_t a_bits, uint64_t b_bits, uint64_t d_bits) {
    const DataType type = call.form.type;
    const double a = real_of(type, a_bits);
    const auto fused = [&](double x, double y, double z) {
        // A double holds the product exactly, and for 16 bits the sum as far as it matters.
        return type == DataType::F32 ? std::fma(static_cast<float>(x), static_cast<float>(y), static_cast<float>(z))
                                     : x * y + z;
    };
    const double least_normal = call.subnormals ? 0 : type == DataType::F32 ? 0x1p-126 : 0x1p-14;
    switch (call.op) {
    case Op::Neg: return bits_of_real(type, -a);
    case Op::Log2: return bits_of_real(type, std::log2(std::abs(a) < least_normal ? 0 : a));
    case Op::Log10: return bits_of_real(type, std::log10(std::abs(a) < least_normal ? 0 : a));
    case Op::MulAddDst: return bits_of_real(type, fused(a, real_of(type, b_bits), real_of(type, d_bits)));
    default: return bits_of_real(type, fused(real_of(type, d_bits), a, real_of(type, b_bits)));
    }
}

/// The operands are extended to 64 bits, and the result is cut down again. So it wraps.
uint64_t integer_result(Op op, bool is_signed, unsigned width, uint64_t a, uint64_t b, uint64_t d) {
    const auto is_less = [=](uint64_t x, uint64_t y) {
        return is_signed ? static_cast<int64_t>(x) < static_cast<int64_t>(y) : x < y;
    };
    switch (op) {
    case Op::Add: return a + b;
    case Op::Sub: return a - b;
    case Op::Mul: return a * b;
    case Op::Div:
        if (b == 0 || !is_signed) {
            return b == 0 ? UINT64_MAX : a / b;
        }
        return b == UINT64_MAX ? -a : static_cast<int64_t>(a) / static_cast<int64_t>(b);
    case Op::Max: return is_less(a, b) ? b : a;
    case Op::Min: return is_less(a, b) ? a : b;
    case Op::Abs: return is_less(a, 0) ? -a : a;
    case Op::Relu: return is_less(a, 0) ? 0 : a;
    case Op::Neg: return -a;
    case Op::AbsSub: return is_less(a, b) ? b - a : a - b;
    case Op::MulAddDst: return a * b + d;
    case Op::ComplexAdd:
    case Op::ComplexSub:
    case Op::ComplexMul:
    case Op::ComplexDiv:
        return execute::complex_result(
            static_cast<LaneOp>(index_of(LaneOp::ComplexAdd) + index_of(op) - index_of(Op::ComplexAdd)),
            width == 64 ? DataType::U64 : DataType::U32, a, b);
    case Op::ShiftLeft: return b >= width ? 0 : a << b;
    case Op::ShiftRight:
        return is_signed ? static_cast<int64_t>(a) >> std::min<uint64_t>(b, 63) : b >= width ? 0 : a >> b;
    default: return b;
    }
}

bool reads_destination(Op op) { return op == Op::MulAddDst || op == Op::MulDstAdd; }

void compute_by_lane(const Call& call, Register* result, const Register* d, const Register* a, const Register* b,
                     uint64_t scalar) {
    LaneArray first;
    LaneArray second;
    LaneArray old;
    split(call.form, a, first);
    split(call.form, b, second, scalar);
    split(call.form, reads_destination(call.op) ? d : nullptr, old);
    const DataType type = call.form.type;
    const bool on_reals = is_real(type) && call.op != Op::Fill;
    const bool is_signed = has_sign(type);
    const unsigned width = bits_of(type);
    for (unsigned lane = 0, lanes = lanes_of(call.form); lane < lanes; ++lane) {
        first[lane].bits =
            on_reals ? real_result(call, first[lane].bits, second[lane].bits, old[lane].bits)
                     : integer_result(call.op, is_signed, width, first[lane].bits, second[lane].bits, old[lane].bits);
        first[lane].is_undefined |= second[lane].is_undefined || old[lane].is_undefined;
    }
    join(call.form, first, result);
}

void compute_bits(Op op, Register& result, const Register& a, const Register& b) {
    const auto combine = [&](auto function) {
        execute::map_lanes<uint32_t, uint32_t>(register_bytes / 4, function, result.bytes, a.bytes, b.bytes);
    };
    result.undefined = a.undefined | b.undefined;
    switch (op) {
    case Op::And: return combine(std::bit_and());
    case Op::Or: return combine(std::bit_or());
    case Op::Xor: return combine(std::bit_xor());
    case Op::Not: return combine([](uint32_t bits, uint32_t) { return ~bits; });
    default: std::memmove(result.bytes, a.bytes, register_bytes);
    }
}

/// `result` may be `d`.
void compute_lanes(const Function& function, const Call& call, const OpInfo& info, Register* result, const Register* d,
                   const Register* a, const Register* b, uint64_t scalar) {
    const DataType type = call.form.type;
    if ((call.op >= Op::And && call.op <= Op::Not) || call.op == Op::Move) {
        for (unsigned half = 0; half < registers_of(call.form); ++half) {
            compute_bits(call.op, result[half], a[half], b ? b[half] : a[half]);
        }
        return;
    }
    if (!is_real(type) || !info.loop) {
        compute_by_lane(call, result, d, a, b, scalar);
    } else {
        const ByteSet& other = (b ? b : a)->undefined;
        if (is_empty(a->undefined) && is_empty(other)) {
            result->undefined = {};
        } else {
            result->undefined = lanes_touched(a->undefined | other, bytes_of(type));
        }
        if (!function.skips_values || !is_full(result->undefined)) {
            compute_in_loop(call, info, result->bytes, a->bytes, b ? b->bytes : nullptr, scalar);
        }
    }
    if (type == DataType::F16 && function.modes.saturates_floats && call.op != Op::Fill) {
        saturate_halves(result->bytes);
    }
}

void compute_masked(const Function& function, const Call& call, const OpInfo& info, Register* d, const Register* a,
                    const Register* b, const Mask* mask, uint64_t scalar) {
    const unsigned lane_bytes = lane_bytes_of(call.form);
    if (!mask || is_empty((~mask->bits | mask->undefined) & lane_starts(lane_bytes))) {
        return compute_lanes(function, call, info, d, d, a, b, scalar);
    }
    std::array<Register, 2> result;
    compute_lanes(function, call, info, result.data(), d, a, b, scalar);
    for (unsigned half = 0; half < registers_of(call.form); ++half) {
        write_active(d[half], result[half], mask, lane_bytes, call.merges);
    }
}

template <typename Number>
bool holds(Relation relation, Number a, Number b) {
    switch (relation) {
    case Relation::Less: return a < b;
    case Relation::Greater: return a > b;
    case Relation::Equal: return a == b;
    case Relation::LessOrEqual: return a <= b;
    case Relation::GreaterOrEqual: return a >= b;
    default: return a != b;
    }
}

/// Sets the bit of an active lane.
void set_lane(Mask& d, Form form, unsigned lane, Lane value, Lane active) {
    const unsigned bit = lane * lane_bytes_of(form);
    add(d.bits, bit, value.bits & active.bits);
    add(d.undefined, bit, active.is_undefined || (active.bits != 0 && value.is_undefined) ? 1 : 0);
}

} // namespace

void compute(Call call, Register* d, const Register* a, const Register* b, const Mask* mask, uint64_t scalar) {
    const Site caller = __builtin_return_address(0);
    Function& function = running_function(caller);
    const OpInfo& info = checked_info(call, caller);
    const bool needs_old = call.merges || reads_destination(call.op) || call.op >= Op::Histogram;
    std::array<uint32_t, 4> needs{maker_of(a), maker_of(b), maker_of(mask), needs_old ? d->maker : 0};
    // tails.cpp takes a mask to limit the operands before it, so one that is read where the mask is off goes after it.
    if (call.op == Op::Select || call.op == Op::SpreadFirst || call.op == Op::SpreadLast) {
        std::swap(needs[call.op == Op::Select ? 1 : 0], needs[2]);
    }
    const uint32_t maker = record(function, caller, call, info, d, needs);
    if (info.is_arithmetic) {
        function.count_arithmetic(call.source, mask);
    }
    if (call.op < Op::Select) {
        compute_masked(function, call, info, d, a, b, mask, scalar);
    } else {
        compute_across(function, call, d, a, b, mask, scalar);
    }
    d->maker = d[registers_of(call.form) - 1].maker = maker;
}

void exp_of_difference(unsigned place, Register* d, const Register* a, const Register* b, const Mask* mask) {
    const Site caller = __builtin_return_address(0);
    Function& function = running_function(caller);
    const Call call{Op::ExpSub, {DataType::F32}};
    const OpInfo& info = checked_info(call, caller);
    const uint32_t maker = record(function, caller, call, info, d, {a->maker, b->maker, mask->maker});
    function.count_arithmetic(call.form, mask);
    std::array<Register, 2> wide;
    Mask chosen{{}, {}};
    for (const unsigned side : {0, 1}) {
        LaneArray lanes;
        split({DataType::F16}, side == 0 ? a : b, lanes);
        for (unsigned lane = 0; lane < lanes_of(call.form); ++lane) {
            const Lane narrow = lanes[2 * lane + place];
            lanes[lane] = {bits_of_real(DataType::F32, real_of(DataType::F16, narrow.bits)), narrow.is_undefined};
            set_lane(chosen, call.form, lane, {1, false}, activity(mask, {DataType::F16}, 2 * lane + place));
        }
        join(call.form, lanes, &wide[side]);
    }
    compute_masked(function, call, info, d, &wide[0], &wide[1], &chosen, 0);
    d->maker = maker;
}

void add_with_carry(Call call, Mask* carry, Register* d, const Register* a, const Register* b, const Mask* carry_in,
                    const Mask* mask) {
    const Site caller = __builtin_return_address(0);
    Function& function = running_function(caller);
    const uint32_t maker = record(function, caller, call, checked_info(call, caller), d,
                                  {a->maker, b->maker, maker_of(carry_in), mask->maker});
    function.count_arithmetic(call.form, mask);
    constexpr Form form{DataType::U32};
    LaneArray first;
    LaneArray second;
    split(form, a, first);
    split(form, b, second);
    Mask out{{}, {}, maker};
    for (unsigned lane = 0; lane < lanes_of(form); ++lane) {
        const Lane in = carry_in ? activity(carry_in, form, lane) : Lane{call.op == Op::Sub, false};
        Lane& sum = first[lane];
        sum.bits += (call.op == Op::Sub ? second[lane].bits ^ UINT32_MAX : second[lane].bits) + in.bits;
        sum.is_undefined |= second[lane].is_undefined || in.is_undefined;
        set_lane(out, form, lane, {sum.bits >> 32, sum.is_undefined}, activity(mask, form, lane));
    }
    Register result;
    join(form, first, &result);
    write_active(*d, result, mask, lane_bytes_of(form), false);
    d->maker = maker;
    *carry = out;
}

void compare(Relation relation, Form form, Mask* d, const Register* a, const Register* b, const Mask* mask,
             uint64_t scalar) {
    const Site caller = __builtin_return_address(0);
    Function& function = running_function(caller);
    const Place& place = function.record(caller, d, {.masks = 1, .needs = {a->maker, maker_of(b), mask->maker}});
    if (is_small_float(form.type) || bits_of(form.type) < 8) {
        refuse("Compare on registers of a type of 4 or 8 bits that is no integer", "convert them with Cast first");
    }
    LaneArray first;
    LaneArray second;
    split(form, a, first);
    split(form, b, second, scalar);
    Mask out{{}, {}, place.value};
    for (unsigned lane = 0, lanes = lanes_of(form); lane < lanes; ++lane) {
        const uint64_t x = first[lane].bits;
        const uint64_t y = second[lane].bits;
        const bool is_true = is_real(form.type)    ? holds(relation, real_of(form.type, x), real_of(form.type, y))
                             : has_sign(form.type) ? holds(relation, static_cast<int64_t>(x), static_cast<int64_t>(y))
                                                   : holds(relation, x, y);
        set_lane(out, form, lane, {is_true, first[lane].is_undefined || second[lane].is_undefined},
                 activity(mask, form, lane));
    }
    *d = out;
}

} // namespace davsim::reg

// Conversions of registers. There are as many lanes as the wider type has, and a narrow element lies at some place
// within its lane. Integers are clamped or wrapped directly. Every other conversion widens to float, and narrows from
// there.
#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "common/base/names.h"
#include "davsim/small_floats.h"
#include "runtime/execute/registers/operations.h"
#include "runtime/execute/saturation.h"
#include "runtime/execute/vector/lane_values.h"

namespace davsim::reg {
namespace {

bool has_conversion(DataType to, DataType from) {
    using enum DataType;
    const auto is_one_of = [=](auto... types) { return ((to == types) || ...); };
    switch (from) {
    case I4: return is_one_of(I16, F16, Bf16);
    case I8: return is_one_of(I16, F16, I32);
    case U8: return is_one_of(U16, F16, U32);
    case I16: return is_one_of(I4, U8, F16, I32, U32, F32);
    case U16: return is_one_of(U8, U32);
    case I32: return is_one_of(U8, I16, U16, F32, I64);
    case U32: return is_one_of(U8, I16, U16);
    case I64: return is_one_of(I32, F32);
    case F16: return is_one_of(I4, I8, U8, HiF8, I16, F16, Bf16, I32, F32);
    case Bf16: return is_one_of(F4E2M1, F4E1M2, F8E8M0, F16, Bf16, I32, F32);
    case F32: return is_one_of(HiF8, F8E5M2, F8E4M3, I16, F16, Bf16, I32, I64, F32);
    case HiF8: return is_one_of(F16, F32);
    case F8E4M3:
    case F8E5M2: return to == F32;
    case F4E2M1:
    case F4E1M2:
    case F8E8M0: return to == Bf16;
    default: return false;
    }
}

uint64_t limited(DataType type, int64_t value) {
    const bool is_signed = has_sign(type);
    const auto highest = static_cast<int64_t>(UINT64_MAX >> (64 - bits_of(type) + (is_signed ? 1 : 0)));
    return std::clamp(value, is_signed ? -highest - 1 : 0, highest);
}

uint64_t integer_bits_of(DataType type, float whole, bool saturates) {
    if (std::isnan(whole)) {
        return 0;
    }
    if (std::abs(whole) >= 0x1p63F) {
        const auto low = std::isinf(whole) ? 0 : static_cast<uint64_t>(std::fmod(std::abs(whole), 0x1p64F));
        return saturates || std::isinf(whole) ? limited(type, whole < 0 ? INT64_MIN : INT64_MAX)
               : whole < 0                    ? -low
                                              : low;
    }
    return saturates ? limited(type, static_cast<int64_t>(whole)) : static_cast<int64_t>(whole);
}

using Floats = std::array<float, register_bytes / 2>;

void widen(const Conversion& how, const LaneArray& lanes, unsigned count, Floats& floats) {
    const DataType from = how.from.type;
    if (is_small_float(from) || from == DataType::I4) {
        for (unsigned lane = 0; lane < count; ++lane) {
            floats[lane] = from == DataType::I4 ? static_cast<float>(static_cast<int64_t>(lanes[lane].bits))
                                                : small_float_value(from, static_cast<uint8_t>(lanes[lane].bits));
        }
        return;
    }
    std::array<uint8_t, 2 * register_bytes> packed;
    copy_elements(packed.data(), bytes_of(from), reinterpret_cast<const uint8_t*>(lanes.data()), sizeof(Lane),
                  bytes_of(from), count);
    if (from == DataType::F32) {
        std::memcpy(floats.data(), packed.data(), register_bytes);
    } else {
        execute::compute_cast({VectorOp::Cast, DataType::F32, from, how.rounding},
                              {floats.data(), packed.data(), nullptr, count});
    }
}

void narrow(const Conversion& how, Floats& floats, unsigned count, LaneArray& lanes) {
    static const execute::SimdLoops& loops = execute::simd_loops();
    const DataType to = how.to.type;
    const auto direction = static_cast<execute::Direction>(how.rounding);
    if (is_integer(to) || to == how.from.type) {
        loops.to_whole_float(floats.data(), floats.data(), count, direction);
    }
    if (to == DataType::F16 || to == DataType::Bf16) {
        std::array<uint16_t, register_bytes / 2> halves;
        (to == DataType::F16 ? loops.to_half : loops.to_bfloat16)(floats.data(), halves.data(), count, direction);
        const uint16_t infinity = to == DataType::F16 ? execute::half_infinity_bits : execute::bfloat16_infinity_bits;
        for (unsigned lane = 0; lane < count; ++lane) {
            lanes[lane].bits = how.saturates ? execute::saturated_bits(halves[lane], infinity) : halves[lane];
        }
        return;
    }
    const bool is_scale = to == DataType::F8E8M0;
    const bool drops_nan = how.saturates && !is_scale;
    for (unsigned lane = 0; lane < count; ++lane) {
        const float value = how.is_hybrid ? execute::rounded_hybrid(floats[lane], how.from.type) : floats[lane];
        lanes[lane].bits = to == DataType::F32 ? float_to_bits(value)
                           : is_integer(to)    ? integer_bits_of(to, value, how.saturates)
                           : drops_nan && std::isnan(value)
                               ? 0
                               : small_float_bits(to, value, how.rounding, how.saturates || is_scale);
    }
}

/// Where the element of a lane lies among those of its register. Elements of 4 bits go in pairs, a byte to each.
struct Position {
    Form form;
    unsigned lanes;
    unsigned place;

    bool is_nibble() const { return bits_of(form.type) == 4; }
    unsigned of(unsigned lane) const {
        const unsigned spread = lanes_of(form) / lanes;
        return is_nibble() ? lane / 2 * 4 + place % 4 : lane * spread + (place & (spread - 1));
    }
};

void convert_lanes(const Conversion& how, Register* d, const Register* a, const Mask* mask) {
    const unsigned count = std::min(lanes_of(how.to), lanes_of(how.from));
    const Position source{how.from, count, how.place};
    const Position target{how.to, count, how.place};
    LaneArray all;
    LaneArray lanes;
    split(how.from, a, all);
    for (unsigned lane = 0; lane < count; ++lane) {
        lanes[lane] = all[source.of(lane)];
        if (source.is_nibble()) {
            const uint64_t nibble = lanes[lane].bits >> lane % 2 * 4 & 0xf;
            lanes[lane].bits = how.from.type == DataType::I4 ? (nibble ^ 8) - 8 : nibble;
        }
    }
    if (is_integer(how.to.type) && is_integer(how.from.type)) {
        const bool limits = how.saturates || bits_of(how.to.type) > bits_of(how.from.type);
        for (unsigned lane = 0; limits && lane < count; ++lane) {
            lanes[lane].bits = limited(how.to.type, static_cast<int64_t>(lanes[lane].bits));
        }
    } else {
        Floats floats;
        widen(how, lanes, count, floats);
        narrow(how, floats, count, lanes);
    }
    split(how.to, how.merges ? d : nullptr, all);
    for (unsigned lane = 0; lane < count; ++lane) {
        const bool is_second = target.is_nibble() && lane % 2 != 0;
        const Lane active = activity(mask, how.from, source.of(is_second ? lane - 1 : lane));
        Lane& result = all[target.of(lane)];
        if (active.bits != 0) {
            result = is_second ? Lane{(result.bits & 0xf) | lanes[lane].bits << 4,
                                      result.is_undefined || lanes[lane].is_undefined}
                               : lanes[lane];
        }
        result.is_undefined |= active.is_undefined;
    }
    join(how.to, all, d);
}

} // namespace

void convert(Conversion conversion, Register* d, const Register* a, const Mask* mask) {
    const Site caller = __builtin_return_address(0);
    Function& function = running_function(caller);
    const DataType to = conversion.to.type;
    const DataType from = conversion.from.type;
    const bool is_quick = is_real(to) && is_real(from) && bits_of(to) != bits_of(from);
    const uint32_t maker = function
                               .record(caller, d,
                                       {.cost = is_quick ? isa::RegisterCost::Simple : isa::RegisterCost::TwoPass,
                                        .vectors = static_cast<uint8_t>(registers_of(conversion.to)),
                                        .needs = {a->maker, mask->maker, conversion.merges ? d->maker : 0}})
                               .value;
    if (!has_conversion(to, from)) {
        refuse(fmt::format("Cast on registers from {} to {}", name_of(from), name_of(to)),
               "the chip lacks it: go by way of another type");
    }
    if (const Modes& modes = function.modes; !modes.casts_choose) {
        conversion.saturates = is_integer(to) ? modes.saturates_integers : modes.saturates_floats;
    }
    convert_lanes(conversion, d, a, mask);
    d->maker = d[registers_of(conversion.to) - 1].maker = maker;
}

void scale_to_half(unsigned place, Register* d, const Register* a, float scale, const Mask* mask) {
    const Site caller = __builtin_return_address(0);
    Function& function = running_function(caller);
    const uint32_t maker = function.record(caller, d, {.vectors = 1, .needs = {a->maker, mask->maker}}).value;
    function.count_arithmetic({DataType::F32}, mask);
    Register product = *a;
    execute::compute({VectorOp::Muls, DataType::F32},
                     {product.bytes, a->bytes, nullptr, register_bytes / 4, float_to_bits(scale)});
    convert_lanes({{DataType::F16},
                   {DataType::F32},
                   Rounding::NearestAway,
                   static_cast<uint8_t>(place),
                   function.modes.saturates_floats},
                  d, &product, mask);
    d->maker = maker;
}

} // namespace davsim::reg

// Operations whose lanes come from other lanes: selections, shuffles and reductions. Each splits its registers into
// arrays of lanes, works on those, and joins the result. A lane carries its mark of being undefined along.
#include <cmath>
#include <span>

#include "runtime/execute/registers/operations.h"

namespace davsim::reg {
namespace {

/// Pairwise summation: neighbours are added, then those sums, and so on. Each sum is rounded to the type.
Lane sum_of(DataType type, std::span<Lane> lanes) {
    for (size_t step = 1; step < lanes.size(); step *= 2) {
        for (size_t lane = 0; lane < lanes.size(); lane += 2 * step) {
            Lane& left = lanes[lane];
            const Lane& right = lanes[lane + step];
            left.bits = is_real(type) ? bits_of_real(type, real_of(type, left.bits) + real_of(type, right.bits))
                                      : left.bits + right.bits;
            left.is_undefined |= right.is_undefined;
        }
    }
    return lanes[0];
}

/// The first NaN wins, and +0 is above -0.
bool beats(DataType type, bool larger, uint64_t challenger, uint64_t best) {
    if (is_real(type)) {
        const double x = real_of(type, challenger);
        const double y = real_of(type, best);
        if (std::isnan(x) || std::isnan(y)) {
            return !std::isnan(y);
        }
        return x == y ? std::signbit(x) != std::signbit(y) && std::signbit(y) == larger : (x > y) == larger;
    }
    const bool is_above =
        has_sign(type) ? static_cast<int64_t>(challenger) > static_cast<int64_t>(best) : challenger > best;
    return challenger != best && is_above == larger;
}

/// What a lane that is masked off counts as in a search for the largest or the least.
uint64_t worst_of(DataType type, bool larger) {
    if (is_real(type)) {
        return bits_of_real(type, larger ? -INFINITY : INFINITY);
    }
    const uint64_t highest = UINT64_MAX >> (64 - bits_of(type) + (has_sign(type) ? 1 : 0));
    return !larger ? highest : has_sign(type) ? ~highest : 0;
}

void reduce(const Call& call, LaneArray& from, const Mask* mask, LaneArray& to) {
    const DataType type = call.source.type;
    const bool sums = call.op == Op::Sum || call.op == Op::BlockSum || call.op == Op::PairSum;
    const bool larger = call.op == Op::Largest || call.op == Op::BlockLargest;
    const unsigned lanes = lanes_of(call.source);
    const unsigned group = call.op <= Op::Least ? lanes : call.op == Op::PairSum ? 2 : lanes / blocks_per_repeat;
    const uint64_t neutral = sums ? 0 : worst_of(type, larger);
    for (unsigned lane = 0; lane < lanes; ++lane) {
        const Lane active = activity(mask, call.source, lane);
        from[lane] = active.bits != 0 ? from[lane] : Lane{neutral, false};
        from[lane].is_undefined |= active.is_undefined;
    }
    for (unsigned first = 0; first < lanes; first += group) {
        const std::span members(&from[first], group);
        if (sums) {
            to[first / group] = sum_of(type, members);
            continue;
        }
        const auto best = std::ranges::min_element(
            members, [&](const Lane& x, const Lane& y) { return beats(type, larger, x.bits, y.bits); });
        const bool is_undefined = std::ranges::any_of(members, &Lane::is_undefined);
        to[first / group] = {best->bits, is_undefined};
        if (group == lanes) {
            to[1] = {static_cast<uint64_t>(best - members.begin()), is_undefined};
        }
    }
}

void count_values(const Call& call, const LaneArray& from, const Mask* mask, uint64_t first_value, LaneArray& to) {
    std::array<uint64_t, 256> counts{};
    bool is_undefined = false;
    for (unsigned lane = 0; lane < register_bytes; ++lane) {
        const Lane active = activity(mask, call.source, lane);
        counts[from[lane].bits] += active.bits;
        is_undefined |= active.is_undefined || (active.bits != 0 && from[lane].is_undefined);
    }
    for (size_t value = 1; call.op == Op::CumulativeHistogram && value < counts.size(); ++value) {
        counts[value] += counts[value - 1];
    }
    for (unsigned lane = 0; lane < register_bytes / 2; ++lane) {
        to[lane] = {to[lane].bits + counts[first_value + lane], to[lane].is_undefined || is_undefined};
    }
}

/// Squeeze packs the active lanes together, and Unsqueeze counts those before each lane. After a lane whose mask is
/// undefined, the places of all later ones are undefined too.
void squeeze(Function& function, const Call& call, const LaneArray& from, const Mask* mask, LaneArray& to) {
    const unsigned lanes = lanes_of(call.form);
    unsigned kept = 0;
    bool is_lost = false;
    for (unsigned lane = 0; lane < lanes; ++lane) {
        const Lane active = activity(mask, call.form, lane);
        if (call.op == Op::Unsqueeze) {
            to[lane] = {kept, is_lost};
        } else if (active.is_undefined && !is_lost) {
            std::fill(to.begin() + kept, to.begin() + lanes, Lane{0, true});
        }
        is_lost |= active.is_undefined;
        if (active.bits != 0 && call.op != Op::Unsqueeze) {
            to[kept] = {from[lane].bits, from[lane].is_undefined || is_lost};
        }
        kept += active.bits;
    }
    if (call.op == Op::SqueezeCounted) {
        function.squeezed_bytes = kept * bytes_of(call.form.type);
        function.is_squeeze_undefined = is_lost;
    }
}

void select(Form form, Register* d, const Register* a, const Register* b, const Mask* mask) {
    for (unsigned half = 0; half < registers_of(form); ++half) {
        Register result = b[half];
        write_active(result, a[half], mask, lane_bytes_of(form), true);
        d[half] = result;
    }
}

} // namespace

void compute_across(Function& function, const Call& call, Register* d, const Register* a, const Register* b,
                    const Mask* mask, uint64_t scalar) {
    if (call.op == Op::Select) {
        return select(call.form, d, a, b, mask);
    }
    const DataType type = call.form.type;
    const unsigned lanes = lanes_of(call.form);
    const unsigned source_lanes = lanes_of(call.source);
    LaneArray from;
    LaneArray to;
    split(call.source, a, from, scalar);
    split(call.form, call.op >= Op::Histogram ? d : call.op == Op::Permute ? b : nullptr, to);
    switch (call.op) {
    case Op::SpreadFirst:
    case Op::SpreadLast: {
        std::array<Register, 2> result;
        std::fill_n(to.begin(), lanes, from[call.op == Op::SpreadFirst ? 0 : lanes - 1]);
        join(call.form, to, result.data());
        for (unsigned half = 0; half < registers_of(call.form); ++half) {
            write_active(d[half], result[half], mask, lane_bytes_of(call.form), call.merges);
        }
        return;
    }
    case Op::CountUp:
    case Op::CountDown:
        for (unsigned lane = 0; lane < lanes; ++lane) {
            const unsigned steps = call.op == Op::CountUp ? lane : lanes - 1 - lane;
            to[lane].bits = is_real(type) ? bits_of_real(type, real_of(type, scalar) + steps) : scalar + steps;
        }
        break;
    case Op::Permute:
        for (Lane& lane : std::span(to.data(), lanes)) {
            const Lane chosen = from[lane.bits % lanes];
            lane = {chosen.bits, chosen.is_undefined || lane.is_undefined};
        }
        break;
    case Op::Squeeze:
    case Op::SqueezeCounted:
    case Op::Unsqueeze: squeeze(function, call, from, mask, to); break;
    case Op::PackLow: std::copy_n(from.begin(), source_lanes, to.begin()); break;
    case Op::PackHigh: std::copy_n(from.begin(), source_lanes, to.begin() + lanes - source_lanes); break;
    case Op::UnpackLow: std::copy_n(from.begin(), lanes, to.begin()); break;
    case Op::UnpackHigh: std::copy_n(from.begin() + source_lanes - lanes, lanes, to.begin()); break;
    case Op::Histogram:
    case Op::CumulativeHistogram: count_values(call, from, mask, scalar, to); break;
    default: reduce(call, from, mask, to);
    }
    join(call.form, to, d);
}

void compute_two(Call call, Register* first, Register* second, const Register* a, const Register* b, const Mask* mask) {
    const Site caller = __builtin_return_address(0);
    Function& function = running_function(caller);
    const uint32_t maker =
        record(function, caller, call, checked_info(call, caller), first, {a->maker, b->maker, maker_of(mask)});
    const unsigned lanes = lanes_of(call.form);
    std::array<LaneArray, 2> from;
    std::array<LaneArray, 2> to;
    split(call.form, a, from[0]);
    split(call.form, b, from[1]);
    for (unsigned side = 0; side < 2; ++side) {
        for (unsigned lane = 0; lane < lanes; ++lane) {
            const unsigned mixed = 2 * lane + side;
            if (call.op == Op::Interleave) {
                to[mixed / lanes][mixed % lanes] = from[side][lane];
            } else if (call.op == Op::Deinterleave) {
                to[side][lane] = from[mixed / lanes][mixed % lanes];
            } else {
                const Lane active = activity(mask, call.form, lane);
                to[side][lane] = {active.bits * from[0][lane].bits * from[1][lane].bits >> 32 * side,
                                  active.is_undefined ||
                                      (active.bits != 0 && (from[0][lane].is_undefined || from[1][lane].is_undefined))};
            }
        }
    }
    for (Register* d : {first, second}) {
        join(call.form, to[d == first ? 0 : 1], d);
        d->maker = d[registers_of(call.form) - 1].maker = maker;
    }
}

} // namespace davsim::reg

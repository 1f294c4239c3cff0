// Makes and combines mask registers.
#include "runtime/execute/registers/function.h"

namespace davsim::reg {
namespace {

uint32_t record_mask(Site caller, const Mask* d, isa::RegisterCost cost, const std::array<uint32_t, 4>& needs = {},
                     uint8_t results = 1) {
    return running_function(caller).record(caller, d, {.cost = cost, .masks = results, .needs = needs}).value;
}

void copy_bit(Mask& to, unsigned bit, const Mask& from, unsigned source) {
    add(to.bits, bit, has(from.bits, source) ? 1 : 0);
    add(to.undefined, bit, has(from.undefined, source) ? 1 : 0);
}

Mask repacked(Op op, const Mask& a) {
    constexpr unsigned half = register_bytes / 2;
    const unsigned start = op == Op::PackHigh || op == Op::UnpackHigh ? half : 0;
    Mask result{{}, {}};
    for (unsigned bit = 0; bit < half; ++bit) {
        op <= Op::PackHigh ? copy_bit(result, start + bit, a, 2 * bit) : copy_bit(result, 2 * bit, a, start + bit);
    }
    return result;
}

Mask combined(Op op, const Mask& a, const Mask& b, const Mask& mask) {
    if (op == Op::Select) {
        return {(a.bits & mask.bits) | (b.bits & ~mask.bits),
                (a.undefined & mask.bits) | (b.undefined & ~mask.bits) | mask.undefined};
    }
    // One defined bit can settle the result.
    const auto known = [](const Mask& one, bool value) { return (value ? one.bits : ~one.bits) & ~one.undefined; };
    const ByteSet settled = op == Op::And  ? known(a, false) | known(b, false)
                            : op == Op::Or ? known(a, true) | known(b, true)
                                           : ByteSet{};
    const ByteSet bits = op == Op::And   ? a.bits & b.bits
                         : op == Op::Or  ? a.bits | b.bits
                         : op == Op::Xor ? (a.bits | b.bits) & ~(a.bits & b.bits)
                         : op == Op::Not ? ~a.bits
                                         : a.bits;
    return {bits & mask.bits, ((a.undefined | b.undefined) & ~settled & mask.bits) | mask.undefined};
}

} // namespace

void make_mask(Mask* d, unsigned lane_bytes, uint32_t count, unsigned step) {
    const uint32_t bytes = std::min(count, register_bytes / lane_bytes) * lane_bytes;
    *d = {step == 1 ? first_bytes(bytes) & lane_starts(lane_bytes) : ByteSet{},
          {},
          record_mask(__builtin_return_address(0), d, isa::RegisterCost::Mask),
          bytes};
    execute::running.function->note_mask(*d);
    for (unsigned bit = 0; step != 1 && bit < bytes; bit += step * lane_bytes) {
        add(d->bits, bit, 1);
    }
}

void spread_mask(Mask* d, unsigned lane_bytes, uint64_t low, uint64_t high) {
    *d = {{}, {}, record_mask(__builtin_return_address(0), d, isa::RegisterCost::Mask)};
    for (unsigned bit = 0; bit < register_bytes; ++bit) {
        add(d->bits, bit, has({{low, high}}, bit / lane_bytes) ? 1 : 0);
    }
}

void extract_mask(Mask* d, unsigned lane_bytes, const Register* a, unsigned part) {
    *d = {{}, {}, record_mask(__builtin_return_address(0), d, isa::RegisterCost::Permute, {a->maker})};
    for (unsigned bit = 0; bit < register_bytes; ++bit) {
        const unsigned source = (part * register_bytes + bit) / lane_bytes % (8 * register_bytes);
        add(d->bits, bit, a->bytes[source / 8] >> source % 8 & 1);
        add(d->undefined, bit, has(a->undefined, source / 8) ? 1 : 0);
    }
}

void combine_masks(Op op, Mask* d, const Mask* a, const Mask* b, const Mask* mask) {
    const bool repacks = op >= Op::PackLow;
    const uint32_t maker =
        record_mask(__builtin_return_address(0), d, repacks ? isa::RegisterCost::Shuffle : isa::RegisterCost::Mask,
                    {a->maker, maker_of(b), maker_of(mask)});
    *d = repacks ? repacked(op, *a) : combined(op, *a, b ? *b : *a, mask ? *mask : Mask{~ByteSet{}, {}});
    d->maker = maker;
}

void shuffle_masks(Op op, unsigned lane_bytes, Mask* first, Mask* second, const Mask* a, const Mask* b) {
    const uint32_t maker =
        record_mask(__builtin_return_address(0), first, isa::RegisterCost::Shuffle, {a->maker, b->maker}, 2);
    const std::array from{*a, *b};
    std::array to{Mask{{}, {}, maker}, Mask{{}, {}, maker}};
    for (unsigned side = 0; side < 2; ++side) {
        for (unsigned bit = 0; bit < register_bytes; ++bit) {
            const unsigned mixed = (bit / lane_bytes * 2 + side) * lane_bytes + bit % lane_bytes;
            op == Op::Interleave ? copy_bit(to[mixed / register_bytes], mixed % register_bytes, from[side], bit)
                                 : copy_bit(to[side], bit, from[mixed / register_bytes], mixed % register_bytes);
        }
    }
    *first = to[0];
    *second = to[1];
}

} // namespace davsim::reg

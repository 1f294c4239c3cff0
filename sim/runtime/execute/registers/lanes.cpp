#include "runtime/execute/registers/lanes.h"

#include <cmath>

namespace davsim::reg {
namespace {

template <typename Word>
void split_words(const Register& from, LaneArray& lanes) {
    for (unsigned lane = 0; lane < register_bytes / sizeof(Word); ++lane) {
        Word word;
        std::memcpy(&word, from.bytes + lane * sizeof word, sizeof word);
        lanes[lane] = {static_cast<uint64_t>(word), false};
    }
}

template <size_t Bytes>
void copy_each(uint8_t* to, size_t to_step, const uint8_t* from, size_t from_step, size_t count) {
    for (size_t element = 0; element < count; ++element) {
        std::memcpy(to + element * to_step, from + element * from_step, Bytes);
    }
}

} // namespace

void copy_elements(uint8_t* to, size_t to_step, const uint8_t* from, size_t from_step, size_t element_bytes,
                   size_t count) {
    switch (element_bytes) {
    case 1: return copy_each<1>(to, to_step, from, from_step, count);
    case 2: return copy_each<2>(to, to_step, from, from_step, count);
    case 4: return copy_each<4>(to, to_step, from, from_step, count);
    case 8: return copy_each<8>(to, to_step, from, from_step, count);
    default: return copy_each<block_bytes>(to, to_step, from, from_step, count);
    }
}

void split(Form form, const Register* from, LaneArray& lanes, uint64_t scalar) {
    const unsigned count = lanes_of(form);
    const unsigned lane_bytes = lane_bytes_of(form);
    // A lane of int4 holds two.
    const bool extends = has_sign(form.type) && !form.is_pair && form.type != DataType::I4;
    if (!from) {
        const unsigned spare = 64 - 8 * bytes_of(form.type);
        const uint64_t bits = extends ? static_cast<int64_t>(scalar << spare) >> spare : scalar;
        std::fill_n(lanes.begin(), count, Lane{bits, false});
        return;
    }
    switch (lane_bytes) {
    case 1: extends ? split_words<int8_t>(*from, lanes) : split_words<uint8_t>(*from, lanes); break;
    case 2: extends ? split_words<int16_t>(*from, lanes) : split_words<uint16_t>(*from, lanes); break;
    case 4: extends ? split_words<int32_t>(*from, lanes) : split_words<uint32_t>(*from, lanes); break;
    default: split_words<uint64_t>(*from, lanes);
    }
    if (form.is_pair) {
        copy_elements(reinterpret_cast<uint8_t*>(lanes.data()) + 4, sizeof(Lane), from[1].bytes, 4, 4, count);
    }
    const ByteSet undefined = lanes_touched(from->undefined | from[registers_of(form) - 1].undefined, lane_bytes);
    for (unsigned lane = 0; !is_empty(undefined) && lane < count; ++lane) {
        lanes[lane].is_undefined = has(undefined, lane * lane_bytes);
    }
}

void join(Form form, const LaneArray& lanes, Register* to) {
    const unsigned count = lanes_of(form);
    const unsigned lane_bytes = lane_bytes_of(form);
    ByteSet undefined{};
    for (unsigned lane = 0; lane < count; ++lane) {
        if (lanes[lane].is_undefined) {
            add(undefined, lane * lane_bytes, 1);
        }
    }
    for (size_t half = 0; half < registers_of(form); ++half) {
        copy_elements(to[half].bytes, lane_bytes, reinterpret_cast<const uint8_t*>(lanes.data()) + 4 * half,
                      sizeof(Lane), lane_bytes, count);
        to[half].undefined = lanes_from_starts(undefined, lane_bytes);
    }
}

void write_active(Register& d, const Register& result, const Mask* mask, unsigned lane_bytes, bool merges) {
    const ByteSet active = mask ? lanes_from_starts(mask->bits, lane_bytes) : ~ByteSet{};
    if (!is_full(active) && !merges) {
        std::memset(d.bytes, 0, register_bytes);
    }
    if (&d != &result) {
        for_each_stretch_of(active, [&](unsigned begin, unsigned end) {
            std::memcpy(d.bytes + begin, result.bytes + begin, end - begin);
        });
    }
    d.undefined = (result.undefined & active) | (merges ? d.undefined & ~active : ByteSet{}) |
                  (mask ? lanes_from_starts(mask->undefined, lane_bytes) : ByteSet{});
}

uint64_t bits_of_real(DataType type, double value) {
    if (std::isnan(value)) {
        return type == DataType::F32 ? 0x7fffffff : 0x7fff;
    }
    return type == DataType::F32   ? float_to_bits(static_cast<float>(value))
           : type == DataType::F16 ? float_to_half_bits(float_rounded_to_odd(value))
                                   : float_to_bfloat16_bits(float_rounded_to_odd(value));
}

} // namespace davsim::reg

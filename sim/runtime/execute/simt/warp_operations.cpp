// The values of a warp's shuffles, votes, reductions and atomics.
#include <cmath>
#include <cstring>

#include <fmt/core.h>

#include "davsim/numbers.h"
#include "runtime/execute/device.h"
#include "runtime/execute/launch.h"
#include "runtime/execute/simt/warp.h"

namespace davsim::execute::simt {
namespace {

using davsim::simt::AtomicOperation;
using davsim::simt::Exchange;

template <typename T>
uint64_t combine_as(AtomicOperation operation, uint64_t old_bits, uint64_t bits) {
    using enum AtomicOperation;
    const T old = value_of_bits<T>(old_bits);
    const T value = value_of_bits<T>(bits);
    if constexpr (std::is_integral_v<T>) {
        switch (operation) {
        case Add: return old_bits + bits;
        case Subtract: return old_bits - bits;
        case Max: return old < value ? bits : old_bits;
        case Min: return value < old ? bits : old_bits;
        case Increment: return old >= value ? 0 : old_bits + 1;
        case Decrement: return old == 0 || old > value ? bits : old_bits - 1;
        case And: return old_bits & bits;
        case Or: return old_bits | bits;
        default: return old_bits ^ bits;
        }
    } else {
        const auto a = static_cast<float>(old);
        const auto b = static_cast<float>(value);
        return bits_of_value(static_cast<T>(operation == Add        ? a + b
                                            : operation == Subtract ? a - b
                                            : operation == Max      ? std::fmax(a, b)
                                                                    : std::fmin(a, b)));
    }
}

/// Only the type's own bits of the result have a meaning.
uint64_t combine(AtomicOperation operation, DataType type, uint64_t old_bits, uint64_t bits) {
    switch (type) {
    case DataType::I32: return combine_as<int32_t>(operation, old_bits, bits);
    case DataType::U32: return combine_as<uint32_t>(operation, old_bits, bits);
    case DataType::I64: return combine_as<int64_t>(operation, old_bits, bits);
    case DataType::F32: return combine_as<float>(operation, old_bits, bits);
    case DataType::F16: return combine_as<numbers::Float16<DataType::F16>>(operation, old_bits, bits);
    case DataType::Bf16: return combine_as<bfloat16_t>(operation, old_bits, bits);
    default: return combine_as<uint64_t>(operation, old_bits, bits);
    }
}

/// A lane whose source is outside its group of `width` keeps its own value.
unsigned source_of(Exchange shuffle, unsigned lane, uint32_t operand, uint32_t width) {
    const unsigned first = lane & ~(width - 1);
    switch (shuffle) {
    case Exchange::Shuffle: return first + (operand & (width - 1));
    case Exchange::ShuffleUp: return operand <= lane - first ? lane - operand : lane;
    case Exchange::ShuffleDown: return operand < first + width - lane ? lane + operand : lane;
    default: return (lane ^ operand) < first + width ? lane ^ operand : lane;
    }
}

} // namespace

void Warp::exchange() {
    Lanes& lanes = *lanes_;
    const uint32_t active = current_.lanes;
    const auto operation = static_cast<Exchange>(current_.intent.operation);
    std::array<uint64_t, isa::warp_lanes> values{};
    uint64_t result = 0;
    for_each_lane(active, [&](unsigned number) {
        values[number] = lanes[number].value;
        result |= uint64_t{values[number] != 0} << number;
    });
    if (operation < Exchange::Ballot) {
        for_each_lane(active, [&](unsigned number) {
            const auto width = static_cast<uint32_t>(lanes[number].second >> 32);
            if (width > isa::warp_lanes || !std::has_single_bit(width)) {
                device().stop({Fault::OutOfBounds,
                               Severity::Error,
                               fmt::format("{} shuffles with a width of {}", name_of_lane(number), width),
                               "give a power of two, of at most 32",
                               {{running.site}}});
            }
            // An inactive lane gives whatever its register holds. Here that is all ones, a NaN, so that it shows.
            const unsigned source = source_of(operation, number, lanes[number].second, width);
            lanes[number].value = (active >> source & 1) != 0 ? values[source] : UINT64_MAX;
        });
        return;
    }
    if (operation != Exchange::Ballot) {
        // The chip reduces neighbours in pairs, then the pairs, and so on.
        const AtomicOperation step = operation == Exchange::Sum   ? AtomicOperation::Add
                                     : operation == Exchange::Max ? AtomicOperation::Max
                                                                  : AtomicOperation::Min;
        uint32_t present = active;
        for (unsigned distance = 1; distance < isa::warp_lanes; distance *= 2) {
            for (unsigned left = 0; left < isa::warp_lanes; left += 2 * distance) {
                if (const unsigned right = left + distance; (present >> right & 1) != 0) {
                    const bool has_left = (present >> left & 1) != 0;
                    values[left] =
                        has_left ? combine(step, current_.intent.type, values[left], values[right]) : values[right];
                    present |= 1U << left;
                }
            }
        }
        result = values[0];
    }
    for_each_lane(active, [&](unsigned number) { lanes[number].value = result; });
}

void Warp::apply_atomics(uint32_t lanes) {
    const Intent intent = current_.intent;
    const auto operation = static_cast<AtomicOperation>(intent.operation);
    const unsigned element_bits = bits_of(intent.type);
    for_each_lane(lanes, [&](unsigned number) {
        Lane& lane = (*lanes_)[number];
        if (intent.bytes == sizeof(uint64_t) && !device().memory().in_arena(lane.pointer)) {
            device().stop({Fault::Unsupported,
                           Severity::Error,
                           "the chip has no 64-bit atomics in UB",
                           "use a 32-bit type, or global memory",
                           {{running.site}}});
        }
        uint64_t old = 0;
        std::memcpy(&old, lane.pointer, intent.bytes);
        uint64_t updated = 0;
        if (operation == AtomicOperation::Swap || operation == AtomicOperation::CompareAndSwap) {
            updated = operation == AtomicOperation::Swap || old == lane.second ? lane.value : old;
        } else {
            for (unsigned shift = 0; shift < 8 * intent.bytes; shift += element_bits) {
                const uint64_t element = combine(operation, intent.type, old >> shift, lane.value >> shift);
                updated |= (element & UINT64_MAX >> (64 - element_bits)) << shift;
            }
        }
        std::memcpy(lane.pointer, &updated, intent.bytes);
        lane.value = old;
        lane.result_is_used = &current_.point->result_is_used;
        if (updated != old) {
            core_.launch.note_progress();
        }
    });
}

} // namespace davsim::execute::simt

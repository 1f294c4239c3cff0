// A warp's loads, stores and atomics. The lanes are sorted by their memory, and each memory's share is recorded as its
// lowest address and a pattern of offsets. The checks look at the span of all lanes first, and at single lanes only if
// that fails.
#include <algorithm>
#include <bitset>
#include <cstring>

#include <fmt/core.h>

#include "common/base/hash.h"
#include "runtime/execute/bounds.h"
#include "runtime/execute/device.h"
#include "runtime/execute/launch.h"
#include "runtime/execute/simt/warp.h"

namespace davsim::execute::simt {
namespace {

constexpr uint32_t widest_access_bytes = 8;

uint64_t number_of(const void* pointer) { return reinterpret_cast<uint64_t>(pointer); }

/// What a lane moves in one instruction. The compiler splits a struct by its alignment, and the hook only says
/// whether that is less than its size.
uint32_t piece_bytes(Intent intent, uint64_t address_bits) {
    if (intent.manner != Intent::Unaligned) {
        return std::min(intent.bytes, widest_access_bytes);
    }
    const uint32_t most =
        intent.bytes % 16 == 0 ? widest_access_bytes : std::clamp(std::bit_floor(intent.bytes / 2), 1U, 4U);
    return 1U << std::countr_zero(address_bits | intent.bytes | most);
}

std::string_view verb_of(Stop stop) { return stop == Stop::Load ? "reads" : "writes"; }

bool has_repeats(std::span<const uint64_t> offsets) {
    if (std::ranges::adjacent_find(offsets, std::greater_equal()) == offsets.end()) {
        return false;
    }
    // A Bloom filter with one hash spares most lanes of a scattered store the search.
    std::bitset<512> seen;
    for (auto next = offsets.begin(); next != offsets.end(); ++next) {
        const size_t hash = spread(*next) >> 55;
        if (seen[hash] && std::find(offsets.begin(), next, *next) != next) {
            return true;
        }
        seen[hash] = true;
    }
    return false;
}

} // namespace

void Warp::access() {
    const uint64_t ub = number_of(core_.resources.memory[index_of(Memory::Ub)]);
    const uint64_t arena = number_of(device().address_space().arena());
    uint32_t global = 0;
    uint32_t shared = 0;
    for_each_lane(current_.intent.bytes == 0 ? 0 : current_.lanes, [&](unsigned number) {
        const std::byte* pointer = (*lanes_)[number].pointer;
        if (number_of(pointer) - arena < AddressSpace::arena_bytes) {
            global |= 1U << number;
        } else if (number_of(pointer) - ub + AddressSpace::window_bytes / 2 < AddressSpace::window_bytes) {
            shared |= 1U << number;
        } else if (current_.intent.stop == Stop::Atomic ||
                   !(lanes_->holds(pointer) || is_built_in_variable(pointer) || device().memory().nearest(pointer))) {
            device().stop({Fault::OutOfBounds,
                           Severity::Error,
                           fmt::format("{} {} through {}", name_of_lane(number), verb_of(current_.intent.stop),
                                       number_of(pointer) < GiB ? "a null pointer"
                                                                : "a pointer that is in neither global memory nor UB"),
                           "check the index, and pass the threads memory from aclrtMalloc or a __ubuf__ array",
                           {{running.site}}});
        }
    });
    if (global != 0) {
        access_memory(Memory::Global, global);
    }
    if (shared != 0) {
        access_memory(Memory::Ub, shared);
    }
    if ((global | shared) == 0) {
        record_arithmetic();
    }
}

void Warp::access_memory(Memory memory, uint32_t lanes) {
    const Intent intent = current_.intent;
    Point& point = *current_.point;
    const bool is_global = memory == Memory::Global;
    const std::byte* base = is_global ? device().address_space().arena() : core_.resources.memory[index_of(memory)];
    std::array<uint64_t, isa::warp_lanes> storage; // NOLINT(cppcoreguidelines-pro-type-member-init): filled at once
    size_t count = 0;
    isa::ByteRange span{INT64_MAX, INT64_MIN};
    uint64_t address_bits = 0;
    for_each_lane(lanes, [&](unsigned number) {
        const int64_t address = (*lanes_)[number].pointer - base;
        storage[count++] = address;
        span = {std::min(span.begin, address), std::max(span.end, address + intent.bytes)};
        address_bits |= address;
    });
    const std::span offsets(storage.data(), count);
    bool is_dense = true;
    for (size_t i = 0; i < count; ++i) {
        offsets[i] -= span.begin;
        is_dense &= offsets[i] == i * intent.bytes;
    }

    const uint32_t lane_bytes = piece_bytes(intent, address_bits);
    const auto holds_span = [&](const Allocation* allocation) {
        return allocation && static_cast<uint64_t>(span.begin) >= allocation->address &&
               static_cast<uint64_t>(span.end) <= allocation->address + allocation->bytes;
    };
    if (is_global && !holds_span(point.allocation)) {
        point.allocation = device().memory().nearest(base + span.begin);
        if (point.allocation) {
            core_.launch.note_use(*point.allocation);
        }
    }
    if (!is_global) {
        check_shared(lanes, span);
    }
    const bool is_plain = (!is_global || holds_span(point.allocation)) && address_bits % lane_bytes == 0;
    if (is_plain) {
        track_values(is_global ? point.allocation : nullptr, memory, lanes, span, is_dense);
    }
    for_each_lane(is_plain ? 0 : lanes, [&](unsigned number) {
        const int64_t at = (*lanes_)[number].pointer - base;
        const OperandUse use{true,       intent.stop != Stop::Store, intent.stop != Stop::Load, memory,
                             lane_bytes, {0, intent.bytes}};
        const Located located = locate(core_, is_global ? gm(base + at) : ub(at), use, name_of_lane(number));
        track_values(located.allocation, memory, 1U << number, {at, at + intent.bytes}, true);
    });

    if (intent.stop == Stop::Store && !is_dense && device().checks_values() && has_repeats(offsets)) {
        colliding_ |= lanes;
    }

    steps_without_access_ = 0;
    if (intent.stop != Stop::Store && (intent.stop == Stop::Atomic || intent.manner >= Intent::Volatile)) {
        note_poll((*lanes_)[std::countr_zero(lanes)]);
        watches_ub_ = !is_global && intent.stop == Stop::Load;
    }
    if (intent.stop == Stop::Atomic) {
        apply_atomics(lanes);
    } else if (intent.stop == Stop::Store ||
               (intent.manner < Intent::Volatile && std::exchange(point.address, span.begin) != span.begin)) {
        core_.launch.note_progress();
    }
    const bool is_addition = intent.operation == index_of(davsim::simt::AtomicOperation::Add) &&
                             (intent.type == DataType::I32 || intent.type == DataType::U32);
    isa::WarpShape shape{.opcode = intent.stop == Stop::Load    ? isa::WarpOpcode::Load
                                   : intent.stop == Stop::Store ? isa::WarpOpcode::Store
                                                                : isa::WarpOpcode::Atomic,
                         .memory = memory,
                         .lane_bytes = static_cast<uint8_t>(lane_bytes),
                         .bypass_cache = intent.manner >= Intent::Volatile,
                         .is_volatile = intent.manner == Intent::Volatile,
                         .waits =
                             intent.stop != Stop::Load || point.code.needs_load || intent.manner >= Intent::Volatile,
                         .posted = intent.stop == Stop::Atomic && is_addition};
    const uint32_t pattern = launch_.offsets_index(point, offsets);
    for (uint32_t done = 0; done < intent.bytes; done += lane_bytes) {
        record(shape, lanes, span.begin + done, pattern);
    }
}

void Warp::check_shared(uint32_t lanes, isa::ByteRange span) {
    const std::vector<SharedVariable>& variables = launch_.variables;
    const auto is_allowed = [&](isa::ByteRange bytes) {
        const auto holds = [&](const SharedVariable& one) {
            return bytes.begin >= one.bytes.begin && bytes.end <= one.bytes.end;
        };
        // Scalar code may have laid out the rest of UB by other means.
        const bool is_free =
            !launch_.request.block && bytes.begin >= 0 &&
            static_cast<uint64_t>(bytes.end) <= device().bytes_of(Memory::Ub) &&
            (variables.back().bytes.end == 0 || bytes.begin >= variables.back().bytes.end + LaunchState::gap_bytes);
        return is_free || std::ranges::any_of(variables, holds);
    };
    for_each_lane(is_allowed(span) ? 0 : lanes, [&](unsigned number) {
        const int64_t at = (*lanes_)[number].pointer - core_.resources.memory[index_of(Memory::Ub)];
        if (is_allowed({at, at + current_.intent.bytes})) {
            return;
        }
        const SharedVariable& nearest = *std::ranges::min_element(variables, {}, [&](const SharedVariable& one) {
            const bool is_empty = one.bytes.end == one.bytes.begin && variables.size() > 1;
            return is_empty ? INT64_MAX : std::max(one.bytes.begin - at, at - one.bytes.end);
        });
        device().stop({Fault::OutOfBounds,
                       Severity::Error,
                       fmt::format("{} {} {} B at offset {} of {}, which has {} B", name_of_lane(number),
                                   verb_of(current_.intent.stop), current_.intent.bytes, at - nearest.bytes.begin,
                                   nearest.name ? fmt::format("the shared variable {}", nearest.name)
                                                : "the dynamic shared memory",
                                   nearest.bytes.end - nearest.bytes.begin),
                       nearest.name
                           ? "check the index against the array's length"
                           : "check the index, and give the launch the size of the extern __ubuf__ array in bytes",
                       {{running.site}}});
    });
    core_.launch.note_use(Memory::Ub, span.end);
}

void Warp::track_values(const Allocation* allocation, Memory memory, uint32_t lanes, isa::ByteRange span,
                        bool is_dense) {
    if (!device().tracks_values()) {
        return;
    }
    const Intent intent = current_.intent;
    const Storage storage = storage_of(core_, memory, allocation);
    const int64_t start = allocation ? static_cast<int64_t>(allocation->address) : 0;
    span = {span.begin - start, span.end - start};
    // A look at the whole span saves one at each lane, unless they are far apart.
    const bool is_compact = span.end - span.begin <= static_cast<int64_t>(16 * KiB) || is_dense;
    if ((storage.defined->is_uniformly(true) || (is_compact && storage.defined->all(span))) &&
        !(intent.stop == Stop::Store && storage.defined->has_mixed(span))) {
        return;
    }
    if (is_dense && intent.stop == Stop::Store) {
        storage.defined->set(span, true);
        return;
    }
    for_each_lane(lanes, [&](unsigned number) {
        const int64_t at = (*lanes_)[number].pointer - storage.data;
        const isa::ByteRange bytes{at, at + intent.bytes};
        if (intent.stop != Stop::Store && device().options().timing_only) {
            ValueSkipping::require(storage, bytes, "a thread");
        } else if (intent.stop != Stop::Store && storage.defined->none(bytes)) {
            // Nothing follows the value through the thread's code, so it may come to no harm.
            device().report({Fault::Uninitialized,
                             Severity::Warning,
                             fmt::format("{} reads {} that nothing has written", name_of_lane(number),
                                         allocation ? "global memory" : "shared memory"),
                             allocation ? "copy data there first, or clear it with aclrtMemset"
                                        : "write it first, and call asc_syncthreads before other warps read it",
                             {{running.site}}});
        }
        // A load marks them too, so that the same bytes are reported only once.
        storage.defined->set(bytes, true);
    });
}

void Warp::store_in_turn(uint32_t lanes, uint32_t compared) {
    std::array<const std::byte*, isa::warp_lanes> addresses{};
    std::array<size_t, isa::warp_lanes> digests{};
    std::optional<std::pair<unsigned, unsigned>> rivals;
    for_each_lane(lanes, [&](unsigned number) {
        const std::byte* const address = (*lanes_)[number].pointer;
        lanes_->advance(1U << number);
        if (rivals || (compared >> number & 1) == 0) {
            return;
        }
        addresses[number] = address;
        digests[number] =
            std::hash<std::string_view>{}({reinterpret_cast<const char*>(address), current_.intent.bytes});
        if (const unsigned first = std::ranges::find(addresses, address) - addresses.begin();
            digests[first] != digests[number]) {
            rivals = {first, number};
        }
    });
    // A scatter with repeated indices, or a search for any match, does this on purpose.
    if (rivals) {
        device().report({Fault::Race,
                         Severity::Warning,
                         fmt::format("{} and {} store different values to one address in one instruction, which is "
                                     "safe only if any of them will do: the chip need not keep the last",
                                     name_of_lane(rivals->first), name_of_lane(rivals->second)),
                         "let one thread write it, give each its own element, or use an atomic",
                         {{current_.point->site}}});
    }
}

void Warp::note_poll(const Lane& lane) {
    Reading reading{current_.point, lane.pointer};
    std::memcpy(&reading.bits, lane.pointer, std::min(current_.intent.bytes, widest_access_bytes));
    Reading& last = readings_[current_.point->code.rank % readings_.size()];
    if (last.point == reading.point && last.address == reading.address && last.bits == reading.bits) {
        state_ = State::Polling;
    }
    last = reading;
}

} // namespace davsim::execute::simt

// Finds races among a vector function's own loads and stores, which the chip may reorder. Shadow memory keeps, for each
// block of UB, its last store and the last load that began in it. Two accesses to the same bytes are in order if a
// barrier for their kinds lies between them, if they use the same register, or if the later one stores something that
// was computed from a load which is itself in order.
//
// A load reads on past the bytes that it is meant for, so only its first byte is known to matter. If other bytes of it
// may be stale, they become undefined, and are reported only if they reach a result.
#include <algorithm>

#include <fmt/core.h>

#include "runtime/execute/device.h"
#include "runtime/execute/registers/function.h"

namespace davsim::reg {
namespace {

/// An access has surely ended after this many more instructions, which is twice what the chip's queue holds.
constexpr uint64_t overtaking_instructions = 128;

enum AccessKind : uint8_t { VectorLoad, VectorStore, ScalarLoad, ScalarStore };
constexpr std::array memory_type_names{"VEC_LOAD", "VEC_STORE", "SCALAR_LOAD", "SCALAR_STORE"};

AccessKind kind_of(bool is_scalar, bool stores) { return static_cast<AccessKind>(2 * int{is_scalar} + int{stores}); }

/// Calls `visit(block, bits)`, with a bit for each of the block's bytes in the range.
template <typename Visit>
void for_each_block(isa::ByteRange range, Visit&& visit) {
    for (int64_t block = range.begin / block_bytes; block * block_bytes < range.end; ++block) {
        const int64_t begin = std::max<int64_t>(range.begin - block * block_bytes, 0);
        const int64_t end = std::min<int64_t>(range.end - block * block_bytes, block_bytes);
        visit(block, static_cast<uint32_t>((uint64_t{1} << end) - (uint64_t{1} << begin)));
    }
}

std::string barrier_between(AccessKind before, AccessKind after) {
    return fmt::format("put LocalMemBar<MemType::{}, MemType::{}>() between them", memory_type_names[before],
                       memory_type_names[after]);
}

void report_early_load(const Place& load, const Place& store, bool is_near) {
    execute::device().report(
        {Fault::Race,
         is_near ? Severity::Error : Severity::Warning,
         fmt::format("{} reads bytes of UB that this vector function has stored, with no barrier between{}", load.name,
                     is_near ? ", so it may get the old ones" : "; only the distance between them keeps it right"),
         barrier_between(kind_of(store.is_scalar, true), kind_of(load.is_scalar, false)) +
             ", or keep the value in its register",
         {{load.site}, {store.site, "they were stored here"}}});
}

/// The manual asks for a barrier between two stores, but the vendor's own samples go without it.
void report_early_store(const Place& store, const Place& earlier, bool earlier_stores) {
    execute::device().report(
        {Fault::Race,
         earlier_stores ? Severity::Warning : Severity::Error,
         fmt::format("{} overwrites bytes of UB that this vector function has {}, with no barrier between, so {}",
                     store.name, earlier_stores ? "stored" : "loaded",
                     earlier_stores ? "the older ones may land last" : "that load may get the new ones"),
         barrier_between(kind_of(earlier.is_scalar, earlier_stores), kind_of(store.is_scalar, true)),
         {{store.site}, {earlier.site, earlier_stores ? "they were stored here" : "they were loaded here"}}});
}

} // namespace

void Function::start_in_order() {
    stored_.resize(checks_ ? ub_bytes_ / block_bytes + 1 : 0);
    loaded_.resize(stored_.size());
    for (auto& row : ordered_until_) {
        row.fill(clock_);
    }
    ordered_until_[ScalarStore][ScalarLoad] = ordered_until_[ScalarStore][ScalarStore] = UINT64_MAX;
}

void Function::order(Accesses before, Accesses after) {
    for (const bool earlier_stores : {false, true}) {
        for (const bool later_stores : {false, true}) {
            if ((earlier_stores ? before.stores : before.loads) && (later_stores ? after.stores : after.loads)) {
                uint64_t& until =
                    ordered_until_[kind_of(before.is_scalar, earlier_stores)][kind_of(after.is_scalar, later_stores)];
                until = std::max(until, clock_);
            }
        }
    }
}

/// Follows the operands of the latest instruction back, as far as `clock`, to a load that is `wanted`.
template <typename Wanted>
bool Function::needs_load_since(uint64_t clock, Wanted&& wanted) const {
    if (clock_ - clock >= sequence_.size()) {
        return true; // Those instructions have been folded away
    }
    static std::vector<uint32_t> needed;
    needed.assign(1, instructions_[sequence_.back()].value);
    for (uint64_t back = 0; back <= clock_ - clock && !needed.empty(); ++back) {
        const isa::RegisterInstruction& one = instructions_[sequence_[sequence_.size() - 1 - back]];
        if (std::erase(needed, one.value) == 0) {
            continue;
        }
        if (one.cost >= isa::RegisterCost::Load && one.cost <= isa::RegisterCost::ScatteredLoad &&
            wanted(places_[one.value - 1])) {
            return true;
        }
        std::ranges::copy_if(one.needs, std::back_inserter(needed), [](uint32_t need) { return need != 0; });
    }
    return false;
}

bool Function::may_overtake(const Place& store, const LastAccess& earlier, bool earlier_stores) const {
    if (earlier.clock == clock_ || clock_ - earlier.clock > overtaking_instructions) {
        return false;
    }
    const Place& other = *earlier.place;
    const auto& ordered_until = ordered_until_[kind_of(other.is_scalar, earlier_stores)];
    const int64_t variable = earlier_stores ? other.stored_variable : other.variable;
    if (earlier.clock <= ordered_until[kind_of(store.is_scalar, true)] ||
        (!store.is_scalar && !other.is_scalar && variable == store.stored_variable)) {
        return false;
    }
    return !needs_load_since(earlier.clock, [&](const Place& load) {
        return load.variable == variable || earlier.clock <= ordered_until[VectorLoad];
    });
}

void Function::check_store(const Place& place, isa::ByteRange bytes) {
    const uint64_t ordered_until = ordered_until_[kind_of(place.is_scalar, true)][VectorLoad];
    uint64_t checked_clock = 0;
    for_each_block(bytes, [&](int64_t block, uint32_t bits) {
        if (const LastAccess& loaded = loaded_[block];
            (loaded.own_bytes & bits) != 0 && may_overtake(place, loaded, false)) {
            report_early_store(place, *loaded.place, false);
        }
        LastAccess& stored = stored_[block];
        if ((stored.own_bytes & bits) != 0 && std::exchange(checked_clock, stored.clock) != stored.clock &&
            may_overtake(place, stored, true)) {
            report_early_store(place, *stored.place, true);
        }
        stored = {clock_, &place, bits, bits | (stored.clock > ordered_until ? stored.bytes : 0)};
    });
}

void Function::check_load(const Place& place, isa::ByteRange bytes, Staged& staged, unsigned position) {
    const AccessKind kind = kind_of(place.is_scalar, false);
    // What the function's scalar code does with a value is not followed, so its loads order nothing.
    if (!place.is_scalar) {
        loaded_[bytes.begin / block_bytes] = {clock_, &place, 1U << bytes.begin % block_bytes};
    }
    const uint64_t all_ordered_until = std::min(ordered_until_[VectorStore][kind], ordered_until_[ScalarStore][kind]);
    for_each_block(bytes, [&](int64_t block, uint32_t bits) {
        const LastAccess& stored = stored_[block];
        if (stored.clock <= all_ordered_until) {
            return;
        }
        const Place& store = *stored.place;
        const uint64_t ordered_until = ordered_until_[kind_of(store.is_scalar, true)][kind];
        // The chip keeps the order of instructions on one register.
        const bool shares_register = !place.is_scalar && !store.is_scalar && store.stored_variable == place.variable;
        uint32_t stale = stored.bytes & bits;
        if (stale == 0 || stored.clock <= ordered_until || shares_register) {
            return;
        }
        const bool is_near = clock_ - stored.clock <= overtaking_instructions;
        if (block == bytes.begin / block_bytes && (stale >> bytes.begin % block_bytes & 1) != 0) {
            report_early_load(place, store, is_near);
        } else if (const LastAccess& first = stored_[bytes.begin / block_bytes];
                   is_near && (first.place != &store || (first.bytes >> bytes.begin % block_bytes & 1) == 0 ||
                               first.clock <= ordered_until)) {
            staged.use_marks();
            for (; stale != 0; stale &= stale - 1) {
                staged.marks[position + block * block_bytes + std::countr_zero(stale) - bytes.begin] = 1;
            }
            blame(place, "read bytes of UB here that were stored with no LocalMemBar between");
        }
    });
}

} // namespace davsim::reg

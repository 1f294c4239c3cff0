// The scalar unit's loads, stores and atomics. Each goes through `scalar_access`, which checks its bounds, waits for
// the pipes that it depends on, sees whether it is a poll, follows undefined bytes, and records it.
#include "runtime/execute/scalar_access.h"

#include <cstring>

#include "davsim/intrinsics/atomic.h"
#include "davsim/intrinsics/tensor_access.h"
#include "runtime/execute/bounds.h"
#include "runtime/execute/byte_ranges.h"
#include "runtime/execute/copy/atomic.h"
#include "runtime/execute/device.h"
#include "runtime/execute/launch.h"
#include "runtime/execute/vector/lane_values.h"
#include "runtime/execute/vector/operands.h"

namespace davsim::execute {
namespace {

void track_values(Core& core, Memory memory, const Located& located, unsigned bytes, isa::Access access, bool in_struct,
                  uint64_t lead_bytes) {
    const Storage storage = storage_of(core, memory, located.allocation);
    const int64_t offset = located.data - storage.data;
    const isa::ByteRange range{offset, offset + bytes};
    const bool reads = access != isa::Access::Write;
    if (device().checks_values()) {
        core.overruns.before_scalar(storage, offset - static_cast<int64_t>(lead_bytes), range, !reads);
        if (reads) {
            core.undefined.before_scalar_read(storage, range, in_struct);
        }
    } else if (reads) {
        ValueSkipping::require(storage, range, "the scalar unit");
    }
    if (access != isa::Access::Read) {
        storage.defined->set(range, true);
    }
}

/// Each common width has its own load: copying into part of a word stalls the host's processor when the word is read.
uint64_t bits_at(const std::byte* data, unsigned bytes) {
    switch (bytes) {
    case 1: return value_at<uint8_t>(data);
    case 2: return value_at<uint16_t>(data);
    case 4: return value_at<uint32_t>(data);
    default:
        uint64_t bits = 0;
        std::memcpy(&bits, data, std::min<size_t>(bytes, sizeof bits));
        return bits;
    }
}

} // namespace

std::byte* scalar_access(Core& core, Address address, unsigned bytes, isa::Access access, isa::ScalarShape how,
                         bool in_struct, uint64_t lead_bytes) {
    const bool is_global = address.memory == Memory::Global;
    // In a mixed kernel, this is code for the other kind of core. It gets stand-in memory, and leaves no record.
    if (!core_has(core.info, address.memory)) {
        return static_cast<std::byte*>(pointer_to(address));
    }
    if (auto* data = reinterpret_cast<std::byte*>(address.value); is_global && core.resources.fiber.holds(data)) {
        return data; // The chip keeps a core's stack in global memory.
    }

    const bool reads = access != isa::Access::Write;
    const bool writes = access != isa::Access::Read;
    const OperandUse use{true, reads, writes, address.memory, 1, {0, bytes}};
    const Located located = locate(core, address, use, "the scalar unit");
    const isa::ByteRange range = range_at(located.address, bytes);

    // The vendor's library has flags of its own around what it reads and writes in UB, however the kernel is built.
    how.ordered &= device().options().auto_sync || (running.call_depth > 1 && !is_global);
    how.in_code = running.call_depth <= 1;
    if (how.ordered) {
        core.auto_sync.before_access(address.memory, range, writes);
    }
    if (reads && is_global) {
        core.polling.before_scalar_read(range, located.data, !how.bypass_cache && !how.atomic);
    } else if (reads) {
        core.polling.before_local_read(range);
    }
    if (writes && is_global) {
        core.polling.note_progress();
        core.launch.note_progress();
        if (located.address > core.highest_store) {
            core.highest_store = located.address;
            core.idle_slices = 0;
        }
    }
    core.launch.backlog.before_access(address.memory, located.data, bytes, writes);
    if (device().tracks_values()) {
        track_values(core, address.memory, located, bytes, access, in_struct, is_global ? 0 : lead_bytes);
    }
    core.recorder.record_access({.opcode = isa::Opcode::ScalarAccess,
                                 .memory = address.memory,
                                 .access = access,
                                 .bytes = static_cast<uint8_t>(bytes),
                                 .scalar = how},
                                located.address);
    return located.data;
}

void raw_access(Core& core, const void* pointer, size_t bytes, isa::Access access) {
    Address address = gm(pointer);
    if (!device().memory().in_arena(pointer)) {
        // A negative index lands at the top of the window before, so the offset is signed.
        const auto offset = static_cast<int32_t>(address.value);
        const auto* window = static_cast<const std::byte*>(pointer) - offset;
        const auto memory = std::ranges::find(core.resources.memory, window);
        if (memory != core.resources.memory.end()) {
            address = {static_cast<uint64_t>(offset), static_cast<Memory>(memory - core.resources.memory.begin())};
        }
    }
    // The scalar unit moves at most a word at a time.
    for (size_t done = 0; done < bytes; done += sizeof(uint64_t)) {
        scalar_access(core, address + done, std::min(bytes - done, sizeof(uint64_t)), access, {},
                      bytes > sizeof(uint64_t));
    }
}

} // namespace davsim::execute

namespace davsim {

using execute::running_core;

uint64_t load(Address address, unsigned bytes, bool bypass_cache) {
    const execute::InlineLibraryCall entry(__builtin_return_address(0));
    const std::byte* data = scalar_access(running_core(), address, bytes, isa::Access::Read,
                                          {.ordered = true, .bypass_cache = bypass_cache});
    return execute::bits_at(data, bytes);
}

void store(Address address, unsigned bytes, uint64_t bits, bool bypass_cache) {
    const execute::InlineLibraryCall entry(__builtin_return_address(0));
    std::byte* data = scalar_access(running_core(), address, bytes, isa::Access::Write,
                                    {.ordered = true, .bypass_cache = bypass_cache});
    std::memcpy(data, &bits, std::min<size_t>(bytes, sizeof bits));
}

uint64_t load_in_tensor(Address address, unsigned bytes, uint32_t tensor_offset_bytes) {
    const execute::InlineLibraryCall entry(__builtin_return_address(0));
    const std::byte* data = scalar_access(running_core(), address, bytes, isa::Access::Read, {.ordered = true}, false,
                                          address.value - tensor_offset_bytes);
    return execute::bits_at(data, bytes);
}

void store_in_tensor(Address address, unsigned bytes, uint64_t bits, uint32_t tensor_offset_bytes) {
    const execute::InlineLibraryCall entry(__builtin_return_address(0));
    std::byte* data = scalar_access(running_core(), address, bytes, isa::Access::Write, {.ordered = true}, false,
                                    address.value - tensor_offset_bytes);
    std::memcpy(data, &bits, std::min<size_t>(bytes, sizeof bits));
}

void add_atomically(Address address, DataType type, uint64_t bits) {
    const execute::InlineLibraryCall entry(__builtin_return_address(0));
    const AtomicMode mode{Atomic::Add, type};
    execute::require_supported(mode);
    const unsigned bytes = bits_of(type) / 8;
    std::byte* data = scalar_access(running_core(), address, bytes, isa::Access::ReadWrite,
                                    {.ordered = true, .bypass_cache = true, .atomic = true});
    execute::write_combined(data, reinterpret_cast<const std::byte*>(&bits), bytes, mode);
}

uint64_t update_atomically(Address address, DataType type, AtomicUpdate update, uint64_t bits, uint64_t expected) {
    const execute::InlineLibraryCall entry(__builtin_return_address(0));
    const unsigned bytes = bits_of(type) / 8;
    std::byte* data = scalar_access(running_core(), address, bytes, isa::Access::ReadWrite,
                                    {.ordered = true, .bypass_cache = true, .atomic = true});
    uint64_t old = 0;
    std::memcpy(&old, data, bytes);
    if (update <= AtomicUpdate::Min) {
        constexpr LaneOp operations[] = {LaneOp::Add, LaneOp::Max, LaneOp::Min};
        execute::LaneWork work{.types = {type, type, type}, .bits = {{{}, {old}, {bits}}}, .lanes = 1};
        execute::compute_lanes({.op = operations[index_of(update)]}, work);
        bits = work.bits[0][0];
    }
    if (update != AtomicUpdate::SwapIfEqual || old == expected) {
        std::memcpy(data, &bits, bytes);
    }
    return old;
}

int64_t physical_core() { return running_core().resources.number; }

Carried pick_up(Address address, unsigned bytes) {
    const execute::InlineLibraryCall entry(__builtin_return_address(0));
    execute::Core& core = running_core();
    const isa::ByteRange range = execute::range_at(address.value, bytes);
    execute::DefinedBytes& defined = core.resources.defined[index_of(Memory::Ub)];
    core.auto_sync.before_access(Memory::Ub, range, false);
    if (!execute::device().tracks_values() || defined.all(range)) {
        return {load(address, bytes)};
    }
    // The bytes are only being moved, so they count as defined for this one load, and their marks travel with the
    // value.
    const execute::UndefinedSource* origin = defined.origin_at(range.begin);
    defined.set(range, true);
    const uint64_t bits = load(address, bytes);
    defined.undefine(range, origin);
    return {bits, false, origin};
}

void put_down(Address address, unsigned bytes, const Carried& value) {
    const execute::InlineLibraryCall entry(__builtin_return_address(0));
    store(address, bytes, value.bits);
    if (const auto at = static_cast<int64_t>(address.value); !value.is_defined) {
        running_core().resources.defined[index_of(Memory::Ub)].undefine(
            {at, at + bytes}, static_cast<const execute::UndefinedSource*>(value.origin));
    }
}

void flush_data_cache(Address address, bool whole_cache) {
    const execute::InlineLibraryCall entry(__builtin_return_address(0));
    execute::Core& core = running_core();
    const auto* data = reinterpret_cast<const std::byte*>(address.value);
    const bool is_cached = address.memory == Memory::Global && execute::device().memory().in_arena(data);
    if (is_cached || whole_cache) {
        const uint64_t line = is_cached ? data - execute::device().address_space().arena() : 0;
        core.recorder.record({.opcode = isa::Opcode::CacheFlush, .scalar = {.whole_cache = whole_cache}}, {line});
    }
}

void* pointer_to(Address address) {
    if (address.memory == Memory::Global) {
        return reinterpret_cast<void*>(address.value);
    }
    const execute::InlineLibraryCall entry(__builtin_return_address(0));
    execute::Core& core = running_core();
    if (address.memory == Memory::Ub) {
        core.launch.backlog.expose_ub();
    }
    return core.resources.memory[index_of(address.memory)] + static_cast<int32_t>(address.value);
}

} // namespace davsim

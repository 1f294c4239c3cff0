// Checks an operand's whole span against its local memory, or against the nearest allocation in global memory. An
// access outside a local memory, or far from any allocation, stops the program. One that only runs off its allocation
// is reported and carried out, since unused addresses lie around each.
#include "runtime/execute/bounds.h"

#include <fmt/core.h>

#include "runtime/execute/byte_ranges.h"
#include "runtime/execute/device.h"
#include "runtime/execute/launch.h"

namespace davsim::execute {
namespace {

/// The chip's allocator rounds a size up to a block and adds one more, so a write there harms nothing.
int64_t allocator_padding_bytes(uint64_t bytes) { return round_up<uint64_t>(bytes, block_bytes) + block_bytes - bytes; }
/// Allocations lie in large pages, so a read a little past one cannot fault: by the rest of a 512 B request, or by the
/// rows that complete the last fractal of a matrix.
int64_t harmless_over_read_bytes(const OperandUse& use) {
    return std::clamp<int64_t>((use.span.end - use.span.begin) / 4, small_over_read_bytes, 4 * KiB);
}

std::string_view verb(const OperandUse& use) { return use.writes ? "writes" : "reads"; }

[[gnu::cold, noreturn]] void stop_outside_local(Address address, const OperandUse& use, std::string_view instruction) {
    const isa::ByteRange bytes = shifted(use.span, address.value);
    const std::string access =
        fmt::format("{} {} bytes {} to {} of {}", instruction, verb(use), bytes.begin, bytes.end, name_of(use.memory));
    if (std::optional<Problem> cause = running.core->buffers.take_excess(use.memory, bytes)) {
        cause->lines.insert(cause->lines.begin() + 1, {running.site, access + " here"});
        device().stop(std::move(*cause));
    }
    device().stop({Fault::OutOfBounds,
                   Severity::Error,
                   fmt::format("{}, which has {} bytes", access, device().bytes_of(use.memory)),
                   "check the offset, the count and the strides against the buffer",
                   {{running.site}}});
}

[[gnu::cold]] void report_misaligned(uint64_t address, const OperandUse& use, std::string_view instruction) {
    const uint64_t past_bytes = address % use.alignment_bytes;
    device().report(
        {Fault::Misaligned,
         Severity::Error,
         fmt::format("{} {} {} at an address that is {} B past a {} B boundary, which the chip faults on", instruction,
                     verb(use), name_of(use.memory), past_bytes, use.alignment_bytes),
         fmt::format("start the operand on a multiple of {} B: pad each row or tile to that size", use.alignment_bytes),
         {{running.site}}});
}

[[gnu::cold]] void report_overrun(const Allocation& allocation, isa::ByteRange bytes, const OperandUse& use,
                                  std::string_view instruction) {
    const int64_t over_bytes = bytes.end - static_cast<int64_t>(allocation.bytes);
    const bool is_before = bytes.begin < 0;
    const bool is_copy = use.span.end - use.span.begin >= block_bytes;
    const bool harmless =
        !is_before && is_copy &&
        over_bytes <= (use.writes ? allocator_padding_bytes(allocation.bytes) : harmless_over_read_bytes(use));
    Problem problem{Fault::OutOfBounds,
                    harmless ? Severity::Warning : Severity::Error,
                    fmt::format("{} {} {} B {} an allocation of {} B{}", instruction, verb(use),
                                is_before ? -bytes.begin : over_bytes,
                                is_before ? "before the start of" : "past the end of", allocation.bytes,
                                harmless ? ", which the chip's padding hides" : ""),
                    is_copy ? "copy only what is left in the last tile (DataCopyPad takes any length), or allocate more"
                            : "check the index against the tensor's length",
                    {{running.site}, {allocation.site, "it was allocated here"}}};
    if (is_before || is_copy || use.writes || allocation.is_image || over_bytes > small_over_read_bytes) {
        device().report(std::move(problem));
        return;
    }
    // A scalar read just past the end is an error only if its value matters, which a trial finds out.
    problem.severity = Severity::Warning;
    const int64_t first = std::max<int64_t>(bytes.begin, allocation.bytes);
    running.core->launch.over_reads.before_read({allocation.data + first, allocation.data + bytes.end},
                                                std::move(problem));
}

[[gnu::cold, noreturn]] void stop_outside_global(const void* pointer, const OperandUse& use,
                                                 std::string_view instruction) {
    const bool on_device = device().memory().in_arena(pointer);
    const bool is_null = reinterpret_cast<uint64_t>(pointer) < GiB;
    device().stop({Fault::OutOfBounds,
                   Severity::Error,
                   fmt::format("{} {} global memory {}", instruction, verb(use),
                               on_device ? "that is not allocated, or has been freed"
                               : is_null ? "through a null pointer"
                                         : "through a pointer that is not in device memory"),
                   on_device ? "check the offset, and that aclrtFree comes after the launch"
                   : is_null ? "call SetGlobalBuffer first, with a pointer from aclrtMalloc"
                             : "check the offset, and pass the kernel memory from aclrtMalloc, not the host's own",
                   {{running.site}}});
}

/// An offset that passed 2^31 in an int32_t leads 2^32 elements before the place that was meant.
[[gnu::cold]] void stop_if_wrapped(const std::byte* pointer, const OperandUse& use, std::string_view instruction) {
    for (const int64_t element_bytes : {1, 2, 4, 8}) {
        const std::byte* meant = pointer + (element_bytes << 32);
        const Allocation* allocation = device().memory().nearest(meant);
        const int64_t offset = allocation != nullptr ? meant - allocation->data : 0;
        if (offset >= element_bytes << 31 && offset < element_bytes << 32 &&
            offset < static_cast<int64_t>(allocation->bytes)) {
            device().stop(
                {Fault::OutOfBounds,
                 Severity::Error,
                 fmt::format("{} {} global memory at an offset of {}, which is {} wrapped at 2^31", instruction,
                             verb(use), offset / element_bytes - (int64_t{1} << 32), offset / element_bytes),
                 "compute and keep the offset in int64_t",
                 {{running.site},
                  {allocation->site, "the tensor of " + format_bytes(allocation->bytes) + " was allocated here"}}});
        }
    }
}

Located locate_global(Address address, const OperandUse& use, std::string_view instruction) {
    auto* data = reinterpret_cast<std::byte*>(address.value);
    const GlobalMemory& memory = device().memory();
    const auto* first = reinterpret_cast<const std::byte*>(address.value + use.span.begin);
    const Allocation* allocation = memory.nearest(first);
    if (!allocation) {
        stop_if_wrapped(first, use, instruction);
        stop_outside_global(first, use, instruction);
    }
    running.core->launch.note_use(*allocation);
    const int64_t offset = data - allocation->data;
    const isa::ByteRange bytes = shifted(use.span, offset);
    if (bytes.begin < 0 || bytes.end > static_cast<int64_t>(allocation->bytes)) {
        stop_if_wrapped(first, use, instruction);
        report_overrun(*allocation, bytes, use, instruction);
        if (!memory.in_arena(reinterpret_cast<const void*>(address.value + use.span.end))) {
            running.core->launch.abandon();
        }
    }
    return {data, allocation->address + offset, allocation};
}

} // namespace

Located locate(Core& core, Address address, const OperandUse& use, std::string_view instruction) {
    if (address.memory != use.memory) {
        device().stop({Fault::OutOfBounds,
                       Severity::Error,
                       fmt::format("{} {} {}, but this operand is in {}", instruction, verb(use), name_of(use.memory),
                                   name_of(address.memory)),
                       "give it a tensor at a position in that memory",
                       {{running.site}}});
    }
    Located located;
    if (use.memory == Memory::Global) {
        located = locate_global(address, use, instruction);
    } else {
        const uint64_t size_bytes = device().bytes_of(use.memory);
        const auto at = static_cast<int64_t>(address.value);
        if (address.value > size_bytes || at + use.span.begin < 0 ||
            at + use.span.end > static_cast<int64_t>(size_bytes)) {
            stop_outside_local(address, use, instruction);
        }
        core.buffers.note_access(use.memory);
        core.launch.note_use(use.memory, at + use.span.end);
        const CoreResources& holder = use.elsewhere ? core.resources_at(use.elsewhere->first) : core.resources;
        located = {holder.memory[index_of(use.memory)] + at, address.value};
    }
    if ((located.address & (use.alignment_bytes - 1)) != 0) {
        report_misaligned(located.address, use, instruction);
    }
    return located;
}

} // namespace davsim::execute

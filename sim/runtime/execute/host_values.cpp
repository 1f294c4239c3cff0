// Moves the values of the host's copies and fills, together with the marks of which bytes are defined. A run for timing
// alone leaves out the large ones. The calls of davsim/checks.h are here too.
#include "runtime/execute/host_values.h"

#include <cstring>

#include <sys/mman.h>
#include <unistd.h>

#include <fmt/core.h>

#include "davsim/checks.h"
#include "davsim/host_order.h"
#include "runtime/execute/byte_ranges.h"
#include "runtime/execute/core.h"
#include "runtime/execute/device.h"

namespace davsim::execute {
namespace {

/// Some bytes and their marks. `defined` is null for the host's own memory, since davsim does not see it written.
struct MarkedBytes {
    DefinedBytes* defined = nullptr;
    isa::ByteRange range;
    const Allocation* allocation = nullptr;
};

MarkedBytes marks_of(const void* pointer, uint64_t bytes) {
    const Allocation* allocation = device().memory().nearest(pointer);
    if (!allocation || allocation->is_image || allocation->placement != Placement::Device) {
        return {};
    }
    const int64_t offset = static_cast<const std::byte*>(pointer) - allocation->data;
    return {allocation->defined.get(), {offset, offset + static_cast<int64_t>(bytes)}, allocation};
}

/// Pages that are given back read as zeros, and take no memory.
void zero_without_touching(std::byte* data, uint64_t bytes) {
    const auto page_bytes = static_cast<uint64_t>(getpagesize());
    const auto address = reinterpret_cast<uint64_t>(data);
    const uint64_t head_bytes = std::min(bytes, round_up(address, page_bytes) - address);
    const uint64_t paged_bytes = (bytes - head_bytes) / page_bytes * page_bytes;
    std::memset(data, 0, head_bytes);
    madvise(data + head_bytes, paged_bytes, MADV_DONTNEED);
    std::memset(data + head_bytes + paged_bytes, 0, bytes - head_bytes - paged_bytes);
}

} // namespace

void copy_host_values(void* destination, const void* source, uint64_t bytes) {
    const MarkedBytes to = marks_of(destination, bytes);
    const MarkedBytes from = marks_of(source, bytes);
    if (skips_copy_of(bytes) && (to.defined || from.defined)) {
        if (to.defined) {
            to.defined->set(to.range, false);
        }
        return;
    }
    std::memmove(destination, source, bytes);
    if (!device().tracks_values()) {
        return;
    }
    std::vector<std::pair<isa::ByteRange, const UndefinedSource*>> gaps;
    if (from.defined && to.defined) {
        from.defined->for_each_stretch(
            from.range, false, [&](isa::ByteRange gap) { gaps.emplace_back(gap, from.defined->origin_at(gap.begin)); });
    } else if (from.defined && skips_values() && !from.defined->all(from.range)) {
        device().host_read_of_skipped = running.site;
    }
    if (to.defined) {
        to.defined->set(to.range, true);
        to.allocation->uploaded_end = std::max(to.allocation->uploaded_end, to.range.end);
        const int64_t shift = to.range.begin - from.range.begin;
        for (const auto& [gap, origin] : gaps) {
            to.defined->undefine(shifted(gap, shift), origin);
        }
    }
}

void set_host_values(void* destination, uint8_t byte, uint64_t bytes) {
    const MarkedBytes to = marks_of(destination, bytes);
    const bool is_bulk = to.defined && skips_copy_of(bytes);
    if (!is_bulk) {
        std::memset(destination, byte, bytes);
    } else if (byte == 0) {
        zero_without_touching(static_cast<std::byte*>(destination), bytes);
    }
    if (to.defined && device().tracks_values()) {
        to.defined->set(to.range, !is_bulk || byte == 0);
    }
}

} // namespace davsim::execute

namespace davsim {

using execute::device;

bool is_checking() { return device().options().check; }

void check_download(const void* source, uint64_t bytes) {
    // Kernels leave shorter gaps on purpose, to give each core a cache line of its own.
    constexpr int64_t least_gap_bytes = 64;
    const auto lock = device().lock();
    const execute::MarkedBytes from = execute::marks_of(source, bytes);
    if (!from.defined || !device().checks_values()) {
        return;
    }
    int64_t first = 0;
    int64_t unwritten_bytes = 0;
    from.defined->for_each_stretch(from.range, false, [&](isa::ByteRange gap) {
        // Undefined bytes that a kernel has stored have a finding at that store.
        if (gap.end - gap.begin >= least_gap_bytes && !from.defined->origin_at(gap.begin)) {
            first = unwritten_bytes == 0 ? gap.begin : first;
            unwritten_bytes += gap.end - gap.begin;
        }
    });
    if (unwritten_bytes > 0) {
        device().report({Fault::Uninitialized,
                         Severity::Warning,
                         fmt::format("the host copies {} B that nothing has written, from byte {} of an allocation of "
                                     "{} B: they are zeros here, and may be anything on the chip",
                                     unwritten_bytes, first, from.allocation->bytes),
                         "this is harmless if they are padding; otherwise check the kernel's last tile, or clear the "
                         "output with aclrtMemset",
                         {{execute::running.site}, {from.allocation->site, "it was allocated here"}}});
    }
}

void disown_allocations() {
    if (!execute::the_device) {
        return;
    }
    const auto lock = device().lock();
    device().memory().disown_all();
}

// `davsim/host.h` makes and compares values without a device too.
bool skips_values() { return execute::the_device && device().options().timing_only; }

bool skips_copy_of(uint64_t bytes) { return skips_values() && bytes > execute::ValueSkipping::most_real_bytes; }

void require_values(Address start, uint64_t bytes) {
    if (skips_values()) {
        const execute::InlineLibraryCall entry(__builtin_return_address(0));
        execute::ValueSkipping::require(storage_of(execute::running_core(), start.memory),
                                        execute::range_at(start.value, bytes),
                                        "an instruction whose extent depends on values");
    }
}

} // namespace davsim

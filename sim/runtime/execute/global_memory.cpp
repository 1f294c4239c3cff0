// A next-fit allocator over an arena that is far larger than any chip's memory. Each allocation starts on a huge page
// and has a margin of unused addresses on each side, so a stray pointer can be traced to the allocation that it ran
// off.
#include "runtime/execute/global_memory.h"

#include <sys/mman.h>

#include "runtime/execute/address_space.h"
#include "runtime/execute/byte_ranges.h"

namespace davsim::execute {
namespace {

/// The chip's allocator hands out huge pages.
constexpr uint64_t page_bytes = 2 * MiB;
/// Unused addresses on each side of an allocation, so that an overrun does not pass for an access to the next one.
constexpr uint64_t margin_bytes = 2 * MiB;

uint64_t end_of_margin(const Allocation& allocation) {
    return round_up(allocation.address + allocation.bytes, page_bytes) + margin_bytes;
}

std::shared_ptr<DefinedBytes> marks_for(uint64_t bytes, bool defined) {
    constexpr uint32_t origin_grain_bytes = 4 * KiB;
    auto marks = std::make_shared<DefinedBytes>(bytes, origin_grain_bytes);
    marks->set(marks->whole(), defined);
    return marks;
}

} // namespace

isa::ByteRange territory_of(const Allocation& allocation) {
    return {static_cast<int64_t>(allocation.address - margin_bytes), static_cast<int64_t>(end_of_margin(allocation))};
}

// Addresses are not used again until the arena is spent, so that a pointer to freed memory stays a fault.
Allocation* GlobalMemory::place(uint64_t bytes) {
    for (uint64_t start : {next_address_, uint64_t{0}}) {
        Allocation wanted{.address = start + margin_bytes, .bytes = bytes};
        for (auto next = allocations_.lower_bound(start);
             next != allocations_.end() && end_of_margin(wanted) + margin_bytes > next->first; ++next) {
            wanted.address = end_of_margin(next->second) + margin_bytes;
        }
        if (end_of_margin(wanted) <= AddressSpace::arena_bytes) {
            next_address_ = end_of_margin(wanted);
            return &allocations_.emplace(wanted.address, wanted).first->second;
        }
    }
    return nullptr;
}

const Allocation* GlobalMemory::allocate(uint64_t bytes, Placement placement, Site site) {
    const bool on_device = placement == Placement::Device;
    const uint64_t room_bytes = on_device ? capacity_bytes_ - used_bytes_ : AddressSpace::arena_bytes;
    Allocation* allocation = bytes <= room_bytes ? place(bytes) : nullptr;
    if (!allocation) {
        return nullptr;
    }
    used_bytes_ += on_device ? bytes : 0;
    allocation->data = arena_ + allocation->address;
    allocation->placement = placement;
    allocation->site = site;
    allocation->may_leak = on_device;
    allocation->defined = marks_for(bytes, !on_device);
    if (bytes >= page_bytes) {
        madvise(allocation->data, bytes / page_bytes * page_bytes, MADV_HUGEPAGE);
    }
    return allocation;
}

void GlobalMemory::continue_at(uint64_t address) { next_address_ = address - margin_bytes; }

void GlobalMemory::release(const Allocation& allocation) {
    used_bytes_ -= allocation.placement == Placement::Device ? allocation.bytes : 0;
    madvise(allocation.data, round_up(allocation.bytes, page_bytes), MADV_DONTNEED);
    allocations_.erase(uint64_t{allocation.address});
}

void GlobalMemory::disown_all() {
    for (auto& [address, allocation] : allocations_) {
        allocation.may_leak = false;
    }
}

void GlobalMemory::add_image(std::byte* data, uint64_t bytes) {
    // At the top of the arena, so that the addresses of tensors do not depend on the size of the code.
    const uint64_t address = AddressSpace::arena_bytes - (images_.size() + 1) * 4 * GiB;
    const Allocation image{
        .address = address, .bytes = bytes, .data = data, .is_image = true, .defined = marks_for(bytes, true)};
    images_.push_back(&allocations_.emplace(address, image).first->second);
}

bool GlobalMemory::in_arena(const void* pointer) const { return lies_in(pointer, arena_, AddressSpace::arena_bytes); }

const Allocation* GlobalMemory::nearest(const void* pointer) const {
    if (!in_arena(pointer)) {
        for (const Allocation* image : images_) {
            if (lies_in(pointer, image->data, image->bytes)) {
                return image;
            }
        }
        return nullptr;
    }
    const uint64_t address = static_cast<const std::byte*>(pointer) - arena_;
    const auto after = allocations_.upper_bound(address + margin_bytes);
    if (after == allocations_.begin()) {
        return nullptr;
    }
    const Allocation& before = std::prev(after)->second;
    return address < end_of_margin(before) && !before.is_image ? &before : nullptr;
}

} // namespace davsim::execute

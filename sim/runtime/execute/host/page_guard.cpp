#include "runtime/execute/host/page_guard.h"

#include <algorithm>
#include <utility>

#include <sys/mman.h>
#include <unistd.h>

#include "runtime/execute/address_space.h"
#include "runtime/execute/device.h"

namespace davsim::execute {
namespace {

constexpr int full_access = PROT_READ | PROT_WRITE;

isa::ByteRange widened(isa::ByteRange range, int64_t unit_bytes) {
    return {range.begin / unit_bytes * unit_bytes, round_up(range.end, unit_bytes)};
}

/// Protecting a part of a huge page would split it.
isa::ByteRange huge_pages_of(isa::ByteRange range) { return widened(range, 2 * MiB); }

} // namespace

isa::ByteRange PageGuard::pages_of(isa::ByteRange range) { return widened(range, getpagesize()); }

void PageGuard::stop() {
    if (std::exchange(is_on_, false)) {
        mprotect(arena_, AddressSpace::arena_bytes, full_access);
    }
}

void PageGuard::protect(isa::ByteRange pages, int protection) {
    if (is_on_ && mprotect(arena_ + pages.begin, pages.end - pages.begin, protection) != 0) {
        stop();
        device().report({Fault::Unsupported, Severity::Warning,
                         "the system allows no more mappings, so the host's own loads and stores go unchecked from now",
                         "keep fewer allocations live, or raise vm.max_map_count"});
    }
}

void PageGuard::add(const Allocation& allocation) {
    protect(territory_of(allocation), full_access);
    if (is_on_ && allocation.placement == Placement::PinnedHost) {
        pinned_[allocation.address].end = pages_of(range_of(allocation)).end;
    }
}

// With its margins, so that neighbours make one mapping.
void PageGuard::hide(const Allocation& allocation) {
    hidden_.insert(allocation.address);
    protect(territory_of(allocation), PROT_NONE);
}

bool PageGuard::remove(const Allocation& allocation) {
    if (hidden_.erase(allocation.address) + pinned_.erase(allocation.address) == 0) {
        return false;
    }
    protect(territory_of(allocation), PROT_NONE);
    return true;
}

PageGuard::PinnedByAddress::iterator PageGuard::pinned_at(int64_t address) {
    const auto next = pinned_.upper_bound(address);
    return next != pinned_.begin() && address < std::prev(next)->second.end ? std::prev(next) : pinned_.end();
}

void PageGuard::claim(isa::ByteRange range, Claim claim, int change) {
    const auto found = pinned_at(range.begin);
    if (found == pinned_.end()) {
        return;
    }
    auto& [start, pinned] = *found;
    const int64_t page_bytes = getpagesize();
    const isa::ByteRange pages = pages_of({range.begin, std::min(range.end, pinned.end)});
    pinned.pages.resize((pinned.end - start) / page_bytes);
    pinned.claims += change;
    bool has_changed = false;
    for (int64_t page = pages.begin; page < pages.end; page += page_bytes) {
        uint32_t& count = pinned.pages[(page - start) / page_bytes][static_cast<size_t>(claim)];
        has_changed |= count == 0 || count + change == 0;
        count += change;
    }
    if (has_changed) {
        protect_by_claims(found, pages);
    }
}

/// One call of the system for each run of pages that need the same protection.
void PageGuard::protect_by_claims(PinnedByAddress::iterator pinned, isa::ByteRange pages) {
    const int64_t page_bytes = getpagesize();
    const auto protection_of = [&](int64_t page) {
        const auto [reads, writes, system_calls] = pinned->second.pages[(page - pinned->first) / page_bytes];
        return system_calls != 0 ? full_access : writes != 0 ? PROT_NONE : reads != 0 ? PROT_READ : full_access;
    };
    for (int64_t begin = pages.begin, end = begin; begin < pages.end; begin = end) {
        const int protection = protection_of(begin);
        while (end < pages.end && protection_of(end) == protection) {
            end += page_bytes;
        }
        protect({begin, end}, protection);
    }
}

void PageGuard::open(const Allocation& allocation, isa::ByteRange range) {
    if (hides(allocation)) {
        protect(open_hidden_.emplace_back(huge_pages_of(range)), full_access);
    } else if (const auto found = pinned_at(allocation.address); found != pinned_.end() && found->second.claims != 0) {
        const isa::ByteRange pages{std::max(range.begin, found->first), std::min(range.end, found->second.end)};
        if (pages.begin < pages.end) {
            protect(open_pinned_.emplace_back(pages_of(pages)), full_access);
        }
    }
}

void PageGuard::close() {
    for (const isa::ByteRange& pages : std::exchange(open_hidden_, {})) {
        protect(pages, PROT_NONE);
    }
    for (const isa::ByteRange& pages : std::exchange(open_pinned_, {})) {
        protect_by_claims(pinned_at(pages.begin), pages);
    }
}

void PageGuard::open_for_good(int64_t address) { protect(huge_pages_of({address, address + 1}), full_access); }

} // namespace davsim::execute

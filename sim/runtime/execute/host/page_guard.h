// The host's loads and stores are not instrumented, so the pages that it must leave alone are protected: device memory,
// freed memory, and pinned memory that queued work may still use. Ranges are addresses in the arena.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "runtime/execute/global_memory.h"

namespace davsim::execute {

class PageGuard {
public:
    /// Why a pinned page has its protection.
    enum class Claim : uint8_t {
        DeviceReads,
        DeviceWrites,
        SystemCall, ///< It would fail on a protected page, and raise no signal
    };

    explicit PageGuard(std::byte* arena) : arena_(arena) {}

    /// Until then it protects nothing, since only a process that handles the faults can have them.
    void start() { is_on_ = true; }
    /// Opens all pages for good. It does so itself if the system has no room for more mappings.
    void stop();
    bool is_on() const { return is_on_; }

    void add(const Allocation& allocation);
    /// From now on the host cannot follow pointers into it.
    void hide(const Allocation& allocation);
    bool hides(const Allocation& allocation) const { return hidden_.contains(allocation.address); }
    /// True if its pages stay protected.
    bool remove(const Allocation& allocation);

    /// Adds 1 or -1 to the claims on the pages of `range`, if they are in a live pinned allocation.
    void claim(isa::ByteRange range, Claim claim, int change);

    /// Lifts the protection of the pages of `range` until `close`.
    void open(const Allocation& allocation, isa::ByteRange range);
    void close();
    /// For a kernel's stray access, far from any allocation.
    void open_for_good(int64_t address);

    static isa::ByteRange pages_of(isa::ByteRange range);

private:
    using Claims = std::array<uint32_t, 3>;
    struct Pinned {
        int64_t end = 0;
        int64_t claims = 0;
        std::vector<Claims> pages; ///< Empty until one is claimed
    };
    using PinnedByAddress = std::map<int64_t, Pinned>;

    PinnedByAddress::iterator pinned_at(int64_t address);
    void protect(isa::ByteRange pages, int protection);
    void protect_by_claims(PinnedByAddress::iterator pinned, isa::ByteRange pages);

    std::byte* arena_;
    bool is_on_ = false;
    std::set<uint64_t> hidden_;
    PinnedByAddress pinned_;
    std::vector<isa::ByteRange> open_hidden_;
    std::vector<isa::ByteRange> open_pinned_;
};

} // namespace davsim::execute

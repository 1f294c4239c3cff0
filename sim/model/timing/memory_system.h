// L2, DRAM and the link to the host's memory, as the cores of one launch see them. The queues belong to the
// chip and keep its time; the counts of traffic belong to the launch.
//
// L2 and each channel of DRAM is a first-come, first-served queue with a fixed rate, so all its state is the time when
// it is next free. A request is booked in L2 and, if it misses, in a channel, and its reply comes a latency after both
// have served it. Cores that ask for the same block also take turns, which a table of recent blocks arranges.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "common/base/hash.h"
#include "common/config/hardware.h"
#include "common/isa/trace.h"
#include "model/timing/allocation_map.h"
#include "model/timing/cache.h"
#include "model/timing/launch_timing.h"
#include "model/timing/time_profile.h"

namespace davsim::timing {

/// No request crosses a boundary of this size, and requests within one such block are served in turn.
constexpr uint32_t request_block_bytes = 512;

struct Request {
    uint64_t address = 0;
    uint32_t bytes = 0;
    uint32_t core = 0;
    bool write = false;
    bool atomic = false;
    bool bypass_l2 = false;
    uint32_t allocation = 0;  ///< Whose traffic it counts as
    bool whole_line = true;   ///< A miss brings in the rest of its line
    bool takes_slot = false;  ///< A copy engine's, unless it follows the one before within a line
    bool opens_row = false;   ///< It does not carry on from the request before it
    uint32_t least_bytes = 0; ///< That it takes of DRAM's bandwidth, if it bypasses L2
};

/// Bytes over time.
struct BandwidthProfiles {
    TimeProfile l2;
    TimeProfile dram;
};

/// The bytes of the sectors that a request touches.
constexpr uint32_t sector_span_bytes(const Request& request) {
    return (request.address % sector_bytes + request.bytes + sector_bytes - 1) / sector_bytes * sector_bytes;
}

/// What a request takes on a bus: 128, 256 or 512 B.
constexpr uint32_t bus_bytes(const Request& request) {
    const uint32_t bytes = sector_span_bytes(request);
    return bytes > 2 * sector_bytes ? request_block_bytes : bytes;
}

class MemorySystem {
public:
    struct Reply {
        Tick admitted = 0; ///< It has reached the front of the queues of L2 and DRAM
        Tick done = 0;     ///< The core has the data, or knows that they are written
        bool used_dram = false;
    };

    struct Server {
        Rate rate;
        Tick free_at = 0;
        Tick busy = 0;
        bool was_reading = false; ///< Of a channel

        TickRange serve(uint32_t bytes, Tick now) {
            const Tick ticks = rate.ticks_for(bytes);
            busy += ticks;
            free_at = std::max(free_at, now) + ticks;
            return {free_at - ticks, free_at};
        }
    };

    struct alignas(32) RecentBlock {
        uint64_t number = UINT64_MAX;
        uint32_t core = 0;
        Tick started = 0;
        Tick filled = 0; ///< When its last miss arrives: a hit before then waits for it
    };

    /// What launches that run side by side contend for.
    struct Queues {
        Queues(const config::Hardware& hardware, uint32_t cores);

        /// The mean over its channels.
        Tick dram_busy() const;

        Server l2;
        std::vector<Server> channels;    ///< Of DRAM
        std::array<Server, 2> host_link; ///< Reads, then writes
        /// Hashed, with room for several times the requests that are usually in flight. A collision forgets a block.
        std::vector<RecentBlock> recent;
        uint32_t cores_numbered = 0;
    };

    /// The launch's times count from the chip's time `origin`.
    MemorySystem(const config::Hardware& hardware, Cache& l2, Queues& queues, Tick origin, uint32_t cores,
                 std::span<const isa::Allocation> allocations);

    /// Queues are first come, first served, so calls must come in the order of `now`. A pipe may book its next few
    /// requests together: `sent` is when this one leaves it.
    [[gnu::always_inline]] Reply serve(const Request& request, Tick now, Tick sent) {
        const bool only_hits = !request.write && !request.bypass_l2 && host_ranges_.empty() &&
                               tags_.is_newest(request.address, request.bytes);
        last_only_hit_ = only_hits;
        const Reply reply = only_hits ? serve_hit(request, origin_ + now, origin_ + sent)
                                      : serve_on_chip(request, origin_ + now, origin_ + sent);
        return {reply.admitted - origin_, reply.done - origin_, reply.used_dram};
    }
    /// A hint that a request for this address comes soon. It changes no time.
    void expect(uint64_t address) {
        __builtin_prefetch(&recent(address / request_block_bytes));
        if (!last_only_hit_) {
            tags_.prefetch_tags(address);
        }
    }

    const AllocationMap& allocations() const { return allocations_; }
    /// Null for none.
    void record_into(BandwidthProfiles* profiles);

    MemoryTraffic traffic() const;
    const CacheOutcomes& outcomes_of(uint32_t core) const { return outcomes_[core]; }
    std::vector<MemoryTraffic> traffic_by_allocation() const { return {traffic_.begin(), traffic_.end() - 1}; }

private:
    // These take and give the chip's time.
    Reply serve_on_chip(const Request& request, Tick now, Tick sent);
    Reply serve_hit(const Request& request, Tick now, Tick sent);
    TickRange use_l2(const Request& request, uint32_t hit_bytes, uint32_t miss_bytes, Tick now);
    RecentBlock& recent(uint64_t block_number) { return queues_.recent[spread(block_number) >> recent_shift_]; }
    /// Takes the request's place in the line for its block.
    RecentBlock& enter_block(const Request& request, Tick sent);
    TickRange use_channel(uint64_t address, uint32_t read_bytes, uint32_t written_bytes, Tick now);
    Server& channel_of(uint64_t address);
    Tick miss_latency(const Request& request) const { return dram_latency_ + (request.opens_row ? row_miss_ : 0); }
    Reply serve_uncached(const Request& request, Tick now, Tick sent, Tick start);
    bool is_on_host(uint64_t address) const;
    Reply serve_from_host(const Request& request, Tick now, Tick sent);

    Cache& tags_;
    Queues& queues_;
    Tick origin_;
    uint32_t first_core_; ///< Tells its cores from those of other launches
    Tick l2_busy_before_;
    Tick dram_busy_before_;
    Tick l2_latency_;
    Tick dram_latency_;
    Tick row_miss_;
    double turnaround_;
    Tick l2_same_address_;
    Tick l2_same_address_write_;
    Tick dram_same_address_;
    uint32_t l2_request_bytes_;
    uint32_t bypass_request_bytes_;
    unsigned recent_shift_;
    Tick host_latency_;
    bool host_shares_dram_;
    std::map<uint64_t, uint64_t> host_ranges_; ///< Each one's start, by its end
    AllocationMap allocations_;
    std::vector<MemoryTraffic> traffic_;  ///< By allocation, and then for what lies in none
    std::vector<CacheOutcomes> outcomes_; ///< By core
    BandwidthProfiles* profiles_ = nullptr;
    bool last_only_hit_ = false; ///< Then the next few requests will likely need no tags either
};

// What every request goes through is here, so that the copy engines' loop can inline it.

[[gnu::always_inline]] inline MemorySystem::RecentBlock& MemorySystem::enter_block(const Request& request, Tick sent) {
    const uint64_t number = request.address / request_block_bytes;
    const uint32_t core = first_core_ + request.core;
    RecentBlock& block = recent(number);
    if (block.number != number) {
        block = {.number = number, .core = core, .started = sent};
        return block;
    }
    // One core's plain requests follow each other without a gap.
    const bool contends = block.core != core || request.atomic;
    const Tick gap = request.bypass_l2 ? dram_same_address_ : request.write ? l2_same_address_write_ : l2_same_address_;
    block.started = std::max(sent, block.started + (contends ? gap : 0));
    block.core = core;
    return block;
}

[[gnu::always_inline]] inline TickRange MemorySystem::use_l2(const Request& request, uint32_t hit_bytes,
                                                             uint32_t miss_bytes, Tick now) {
    MemoryTraffic& traffic = traffic_[request.allocation];
    CacheOutcomes& outcomes = outcomes_[request.core];
    (request.write ? traffic.write_hit_bytes : traffic.read_hit_bytes) += hit_bytes;
    outcomes.hit_bytes[request.write ? 1 : 0] += hit_bytes;
    if (miss_bytes != 0) {
        (request.write ? traffic.write_miss_bytes : traffic.read_miss_bytes) += miss_bytes;
        outcomes.miss_bytes[request.write ? 1 : 0] += miss_bytes;
    }
    const TickRange served =
        queues_.l2.serve(std::max(bus_bytes(request), request.takes_slot ? l2_request_bytes_ : 0), now);
    if (profiles_) {
        profiles_->l2.add(served, hit_bytes + miss_bytes);
    }
    return served;
}

[[gnu::always_inline]] inline MemorySystem::Reply MemorySystem::serve_hit(const Request& request, Tick now, Tick sent) {
    traffic_[request.allocation].read_bytes += request.bytes;
    const RecentBlock& block = enter_block(request, sent);
    const TickRange served = use_l2(request, tags_.touched_bytes(request.address, request.bytes), 0, now);
    return {served.begin, std::max({served.end, block.started, block.filled}) + l2_latency_};
}

} // namespace davsim::timing

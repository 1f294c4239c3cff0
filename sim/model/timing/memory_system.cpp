#include "model/timing/memory_system.h"

#include <algorithm>
#include <bit>

#include "common/base/hash.h"

namespace davsim::timing {

MemorySystem::Queues::Queues(const config::Hardware& hardware, uint32_t cores)
    : l2{Rate(hardware.l2.bytes_per_second / hardware.clock_hz)},
      channels(hardware.dram.channels, {Rate(hardware.dram.bytes_per_second * hardware.dram.efficiency /
                                             hardware.dram.channels / hardware.clock_hz)}),
      recent(std::bit_ceil(std::max(cores, 4U) * 256)) {
    host_link.fill({Rate(hardware.host.bytes_per_second / hardware.clock_hz)});
}

Tick MemorySystem::Queues::dram_busy() const {
    Tick busy = 0;
    for (const Server& channel : channels) {
        busy += channel.busy;
    }
    return busy / channels.size();
}

MemorySystem::MemorySystem(const config::Hardware& hardware, Cache& l2, Queues& queues, Tick origin, uint32_t cores,
                           std::span<const isa::Allocation> allocations)
    : tags_(l2), queues_(queues), origin_(origin), first_core_(queues.cores_numbered), l2_busy_before_(queues.l2.busy),
      dram_busy_before_(queues.dram_busy()),
      l2_latency_(ticks_of_seconds(hardware.l2.latency_seconds, hardware.clock_hz)),
      dram_latency_(ticks_of_seconds(hardware.dram.latency_seconds, hardware.clock_hz)),
      row_miss_(ticks_of_seconds(hardware.dram.row_miss_seconds, hardware.clock_hz)),
      turnaround_(hardware.dram.turnaround),
      l2_same_address_(ticks_of_seconds(hardware.l2.same_address_seconds, hardware.clock_hz)),
      l2_same_address_write_(ticks_of_seconds(hardware.l2.same_address_write_seconds, hardware.clock_hz)),
      dram_same_address_(ticks_of_seconds(hardware.dram.same_address_seconds, hardware.clock_hz)),
      l2_request_bytes_(hardware.l2.request_bytes), bypass_request_bytes_(hardware.dram.bypass_request_bytes),
      recent_shift_(64 - std::countr_zero(queues.recent.size())),
      host_latency_(ticks_of_seconds(hardware.host.latency_seconds, hardware.clock_hz)),
      host_shares_dram_(hardware.host.shares_memory), allocations_(allocations), traffic_(allocations.size() + 1),
      outcomes_(cores) {
    queues.cores_numbered += cores;
    l2.start_launch();
    for (const isa::Allocation& allocation : allocations) {
        if (allocation.on_host) {
            host_ranges_.emplace(allocation.address + allocation.bytes, allocation.address);
        }
    }
}

void MemorySystem::record_into(BandwidthProfiles* profiles) {
    profiles_ = profiles;
    if (profiles) {
        *profiles = {TimeProfile(origin_), TimeProfile(origin_)};
    }
}

/// Consecutive blocks go round the channels. Each round starts at a scrambled one, so that no stride favours a few.
MemorySystem::Server& MemorySystem::channel_of(uint64_t address) {
    const uint64_t block = address / request_block_bytes;
    const uint64_t first = scrambled(block / queues_.channels.size());
    return queues_.channels[(first + block) % queues_.channels.size()];
}

TickRange MemorySystem::use_channel(uint64_t address, uint32_t read_bytes, uint32_t written_bytes, Tick now) {
    Server& channel = channel_of(address);
    const bool turns = written_bytes != 0 && channel.was_reading;
    channel.was_reading = read_bytes != 0;
    return channel.serve(read_bytes + written_bytes + static_cast<uint32_t>(turns ? turnaround_ * written_bytes : 0),
                         now);
}

MemorySystem::Reply MemorySystem::serve_uncached(const Request& request, Tick now, Tick sent, Tick start) {
    MemoryTraffic& traffic = traffic_[request.allocation];
    const uint32_t bytes = sector_span_bytes(request);
    if (request.write) {
        tags_.invalidate(request.address, request.bytes);
    }
    traffic.dram_write_bytes += request.write ? bytes : 0;
    traffic.owed_write_bytes += request.write ? bytes : 0;
    traffic.dram_read_bytes += !request.write || request.atomic ? bytes : 0;
    // One that finds its block in use is turned away, and takes the channel again.
    const uint32_t taken = std::max({bytes, bypass_request_bytes_, request.least_bytes}) * (start > sent ? 2 : 1);
    const TickRange served =
        use_channel(request.address, !request.write || request.atomic ? taken : 0, request.write ? taken : 0, now);
    if (profiles_) {
        profiles_->dram.add(served, request.atomic ? 2 * bytes : bytes);
    }
    return {served.begin, std::max(served.end, start) + l2_latency_ + miss_latency(request), true};
}

bool MemorySystem::is_on_host(uint64_t address) const {
    const auto range = host_ranges_.upper_bound(address);
    return range != host_ranges_.end() && range->second <= address;
}

/// L2 does not hold the host's memory, which the host may change at any time.
MemorySystem::Reply MemorySystem::serve_from_host(const Request& request, Tick now, Tick sent) {
    MemoryTraffic& traffic = traffic_[request.allocation];
    const uint32_t bytes = sector_span_bytes(request);
    (request.write ? traffic.host_write_bytes : traffic.host_read_bytes) += bytes;
    const TickRange served = queues_.host_link[request.write ? 1 : 0].serve(bytes, now);
    return {served.begin, std::max(served.end, sent) + host_latency_, true};
}

MemorySystem::Reply MemorySystem::serve_on_chip(const Request& request, Tick now, Tick sent) {
    MemoryTraffic& traffic = traffic_[request.allocation];
    (request.write ? traffic.write_bytes : traffic.read_bytes) += request.bytes;
    if (!host_ranges_.empty() && is_on_host(request.address)) {
        return host_shares_dram_ ? serve_uncached(request, now, sent, sent) : serve_from_host(request, now, sent);
    }
    RecentBlock& block = enter_block(request, sent);
    if (request.bypass_l2) {
        return serve_uncached(request, now, sent, block.started);
    }
    const Cache::Outcome outcome = tags_.access(request.address, request.bytes, request.write, request.whole_line);
    TickRange served = use_l2(request, outcome.hit_bytes, outcome.miss_bytes, now);

    // A plain write allocates without a fetch. Any request waits until the line that it evicts is written back.
    const uint32_t fetched_bytes = request.atomic ? outcome.miss_bytes : outcome.fetched_bytes;
    traffic.dram_read_bytes += fetched_bytes;
    traffic.dram_write_bytes += outcome.written_back_bytes;
    traffic.owed_write_bytes += outcome.dirtied_bytes;
    const uint32_t dram_bytes = fetched_bytes + outcome.written_back_bytes;
    if (dram_bytes != 0) {
        const TickRange dram = use_channel(request.address, fetched_bytes, outcome.written_back_bytes, now);
        if (profiles_) {
            profiles_->dram.add(dram, dram_bytes);
        }
        served = {std::max(served.begin, dram.begin), std::max(served.end, dram.end)};
    }
    const Tick start = std::max(served.end, block.started);
    if (fetched_bytes != 0) {
        block.filled = start + miss_latency(request);
    }
    return {served.begin, std::max(start, block.filled) + l2_latency_, dram_bytes != 0};
}

MemoryTraffic MemorySystem::traffic() const {
    using T = MemoryTraffic;
    MemoryTraffic traffic;
    for (const MemoryTraffic& part : traffic_) {
        for (const auto bytes : {&T::read_bytes, &T::write_bytes, &T::read_hit_bytes, &T::read_miss_bytes,
                                 &T::write_hit_bytes, &T::write_miss_bytes, &T::dram_read_bytes, &T::dram_write_bytes,
                                 &T::owed_write_bytes, &T::host_read_bytes, &T::host_write_bytes}) {
            traffic.*bytes += part.*bytes;
        }
    }
    traffic.l2_busy = queues_.l2.busy - l2_busy_before_;
    traffic.dram_busy = queues_.dram_busy() - dram_busy_before_;
    return traffic;
}

} // namespace davsim::timing

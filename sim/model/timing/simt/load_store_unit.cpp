// An access to UB holds the unit for as many words as its busiest bank must serve, or for each lane if it is atomic. An
// access to global memory becomes one request for each sector that its lanes touch. A load looks in the data cache
// first, and a store writes through it. Requests leave through one port, a fixed gap apart and with a limited number in
// flight. Atomics then take turns at their sector in L2, with those of all cores.
#include "model/timing/simt/load_store_unit.h"

#include <algorithm>

#include "common/base/hash.h"

namespace davsim::timing {
namespace {

constexpr unsigned fill_table_bits = 10;

} // namespace

SimtChip::SimtChip(const config::Hardware& hardware, const isa::Launch& launch)
    : hardware(hardware), trace(launch.simt), start(ticks_of_cycles(hardware.simt.start_cycles)),
      exchange(ticks_of_cycles(hardware.simt.exchange_cycles)), barrier(ticks_of_cycles(hardware.simt.barrier_cycles)),
      request(ticks_of_cycles(hardware.simt.request_cycles)), load(ticks_of_cycles(hardware.simt.load_cycles)),
      store(ticks_of_cycles(hardware.simt.store_cycles)),
      cache_latency(ticks_of_cycles(hardware.simt.cache_latency_cycles)),
      shared_way(ticks_of_cycles(hardware.simt.shared_way_cycles)),
      shared_latency(ticks_of_cycles(hardware.simt.shared_latency_cycles)),
      shared_atomic(ticks_of_cycles(hardware.simt.shared_atomic_cycles)),
      atomic_fetch(ticks_of_seconds(hardware.simt.atomic_fetch_seconds, hardware.clock_hz)),
      atomic_line(ticks_of_seconds(hardware.simt.atomic_line_seconds, hardware.clock_hz)),
      atomic_add(ticks_of_seconds(hardware.simt.atomic_add_seconds, hardware.clock_hz)),
      atomic_replay(ticks_of_seconds(hardware.simt.atomic_replay_seconds, hardware.clock_hz)) {
    const config::Hardware::Simt& simt = hardware.simt;
    for (const isa::WarpShape& shape : trace.shapes) {
        const unsigned issued = shape.operations + (shape.opcode == isa::WarpOpcode::Compute ? 0 : 1);
        arithmetic.push_back(ticks_of_cycles(issued * simt.issue_cycles + shape.divisions * simt.divide_cycles +
                                             shape.routines * simt.routine_cycles));
    }
    timing.warp_time.resize(trace.shapes.size());
}

LoadStoreUnit::LoadStoreUnit(SimtChip& chip, MemorySystem& memory, uint32_t core)
    : chip_(chip), memory_(memory), core_(core),
      cache_(data_cache_bytes(chip.hardware, chip.trace), sector_bytes, chip.hardware.simt.cache_ways),
      fills_(size_t{1} << fill_table_bits), in_flight_(chip.hardware.simt.requests) {}

Tick LoadStoreUnit::access(const isa::WarpShape& shape, const isa::WarpInstruction& instruction, Tick now) {
    const std::span<const uint64_t> offsets = chip_.trace.offsets_of(instruction);
    if (shape.memory == Memory::Ub) {
        return access_shared(shape, instruction.address(), offsets, now);
    }
    const Coalesced coalesced(instruction.address(), offsets);
    // Lanes that add to one address cannot travel together.
    const uint32_t rounds = shape.posted ? most_lanes_on_one_address(offsets) : 1;
    Request request{.core = core_,
                    .write = shape.opcode != isa::WarpOpcode::Load,
                    .atomic = shape.opcode == isa::WarpOpcode::Atomic,
                    .allocation = memory_.allocations().find(instruction.address()),
                    .whole_line = false};
    Tick done = now;
    Tick sent_requests = 0;
    free_at_ = now;
    for (const SectorUse& sector : coalesced.sectors()) {
        request.address = sector.address;
        request.bytes = std::min(sector.lanes * shape.lane_bytes, sector_bytes);
        free_at_ += chip_.request;
        const Tick port = port_free_at_;
        if (!request.write) {
            done = std::max(done, load(request, shape.bypass_cache, now));
        } else {
            done = std::max(done, send(request, chip_.store, now));
        }
        if (request.atomic) {
            const uint32_t holds = shape.posted ? std::min(rounds, sector.lanes) : sector.lanes;
            done = std::max(done, finish_atomic(sector.address, holds, shape.posted, free_at_));
        }
        if (request.write && (request.atomic || shape.bypass_cache)) {
            cache_.invalidate(sector.address, sector_bytes);
        } else if (request.write) {
            cache_.access(sector.address, sector_bytes, true);
        }
        sent_requests += port_free_at_ == port ? 0 : request.write ? chip_.store : chip_.load;
    }
    chip_.timing.global_requests += std::max(coalesced.sectors().size() * chip_.request, sent_requests);
    free_at_ += (rounds - 1) * chip_.atomic_replay;
    return std::max(done, free_at_);
}

Tick LoadStoreUnit::access_shared(const isa::WarpShape& shape, uint64_t address, std::span<const uint64_t> offsets,
                                  Tick now) {
    const Tick busy = shape.opcode == isa::WarpOpcode::Atomic
                          ? offsets.size() * chip_.shared_atomic
                          : conflict_ways(address, offsets, chip_.hardware.simt.shared_banks) * chip_.shared_way;
    chip_.timing.shared_accesses += busy;
    free_at_ = now + busy;
    return free_at_ + chip_.shared_latency;
}

Tick LoadStoreUnit::load(const Request& request, bool bypass_cache, Tick now) {
    if (bypass_cache) {
        return send(request, chip_.load, now);
    }
    Fill& fill = fills_[spread(request.address / sector_bytes) >> (64 - fill_table_bits)];
    if (cache_.access(request.address, sector_bytes, false).miss_bytes == 0) {
        ++chip_.timing.cache_hits;
        return std::max(free_at_ + chip_.cache_latency, fill.sector == request.address ? fill.arrives : 0);
    }
    ++chip_.timing.cache_misses;
    fill = {request.address, send(request, chip_.load, now)};
    return fill.arrives;
}

Tick LoadStoreUnit::finish_atomic(uint64_t sector, uint32_t holds, bool posted, Tick sent) {
    Tick& sector_free_at = chip_.sector_free_at[sector];
    sector_free_at = std::max(sector_free_at, sent) + holds * (posted ? chip_.atomic_add : chip_.atomic_fetch);
    if (posted) {
        return sector_free_at;
    }
    Tick& line_free_at = chip_.line_free_at[sector / request_block_bytes];
    line_free_at = std::max(line_free_at, sent) + holds * chip_.atomic_line;
    return std::max(sector_free_at, line_free_at);
}

// The unit stalls until the port takes the request.
Tick LoadStoreUnit::send(const Request& request, Tick gap, Tick now) {
    free_at_ = std::max({free_at_, port_free_at_, in_flight_.room_at()});
    port_free_at_ = free_at_ + gap;
    ++(request.write ? chip_.timing.sent_stores : chip_.timing.sent_loads);
    const Tick done = memory_.serve(request, now, free_at_).done;
    in_flight_.add(done);
    return done;
}

} // namespace davsim::timing

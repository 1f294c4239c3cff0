// The way from a core's warps to memory: UB's banks, and for global memory the data cache and one port to L2.
#pragma once

#include <unordered_map>
#include <vector>

#include "model/timing/in_flight.h"
#include "model/timing/memory_system.h"
#include "model/timing/simt/access.h"

namespace davsim::timing {

/// What the SIMT units of a launch's cores have in common.
struct SimtChip {
    SimtChip(const config::Hardware& hardware, const isa::Launch& launch);

    const config::Hardware& hardware;
    const isa::SimtTrace& trace;
    std::vector<Tick> arithmetic; ///< By shape, with the issue of the instruction itself
    Tick start, exchange, barrier, request, load, store, cache_latency, shared_way, shared_latency, shared_atomic;
    Tick atomic_fetch, atomic_line, atomic_add, atomic_replay;

    /// When L2 has done the atomics that it has been given, for each sector and for each 512 B.
    std::unordered_map<uint64_t, Tick> sector_free_at;
    std::unordered_map<uint64_t, Tick> line_free_at;
    SimtTiming timing;
};

/// It takes one warp's access at a time.
class LoadStoreUnit {
public:
    LoadStoreUnit(SimtChip& chip, MemorySystem& memory, uint32_t core);

    Tick free_at() const { return free_at_; }

    /// Gives when the warp has its data, or knows that they are written. `now` is not before `free_at`.
    Tick access(const isa::WarpShape& shape, const isa::WarpInstruction& instruction, Tick now);

    void drop_cache() { cache_.clear(); }

private:
    struct Fill {
        uint64_t sector = UINT64_MAX;
        Tick arrives = 0;
    };

    Tick access_shared(const isa::WarpShape& shape, uint64_t address, std::span<const uint64_t> offsets, Tick now);
    Tick load(const Request& request, bool bypass_cache, Tick now);
    /// `holds` atomics take their turns at the sector.
    Tick finish_atomic(uint64_t sector, uint32_t holds, bool posted, Tick sent);
    Tick send(const Request& request, Tick gap, Tick now);

    SimtChip& chip_;
    MemorySystem& memory_;
    uint32_t core_;
    Cache cache_;
    std::vector<Fill> fills_; ///< Hashed. A collision forgets one, whose readers then need not wait.
    Tick free_at_ = 0;
    Tick port_free_at_ = 0;
    InFlight in_flight_;
};

} // namespace davsim::timing

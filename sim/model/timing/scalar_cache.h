// The scalar unit's way to global memory: a write-back data cache whose misses stall it.
#pragma once

#include <cstdint>

#include "model/timing/cache.h"
#include "model/timing/costs.h"
#include "model/timing/memory_system.h"

namespace davsim::timing {

class ScalarCache {
public:
    ScalarCache(const config::Hardware& hardware, uint32_t core, MemorySystem& memory);

    /// Carries on with a ScalarAccess or CacheFlush, advancing `time`. False if it must use L2 at `time`, and that is
    /// not before `horizon`: call again then.
    bool run(const Cost& cost, const isa::Instruction& instruction, Tick& time, Tick horizon);

private:
    bool access(const Cost& cost, const isa::Instruction& instruction, Tick& time, Tick horizon);
    Tick access_line(const isa::Shape& shape, uint64_t line, Tick time);
    Tick flush(const isa::Shape& shape, uint64_t address, Tick time);
    Tick write_back(uint64_t line, Tick time);
    Tick ask_l2(Request request, Tick time);

    MemorySystem& memory_;
    Cache tags_;
    uint32_t line_bytes_;
    uint32_t core_;
    /// How far the current instruction has come.
    uint64_t elements_done_ = 0;
    uint64_t lines_done_ = 0;
};

} // namespace davsim::timing

// Goes through an access element by element and line by line. A hit needs nothing outside the core, so it may run ahead
// of simulated time. A miss is a request to L2, which must come in the order of time, so the walk stops there if it is
// past the horizon, and later goes on from the same place.
#include "model/timing/scalar_cache.h"

#include <algorithm>

namespace davsim::timing {
namespace {

bool skips_cache(const isa::Shape& shape) { return shape.scalar.bypass_cache || shape.scalar.atomic; }

} // namespace

ScalarCache::ScalarCache(const config::Hardware& hardware, uint32_t core, MemorySystem& memory)
    : memory_(memory), tags_(hardware.scalar.cache_bytes, hardware.scalar.cache_line_bytes, hardware.scalar.cache_ways),
      line_bytes_(hardware.scalar.cache_line_bytes), core_(core) {}

bool ScalarCache::run(const Cost& cost, const isa::Instruction& instruction, Tick& time, Tick horizon) {
    if (cost.opcode == isa::Opcode::ScalarAccess) {
        return access(cost, instruction, time, horizon);
    }
    if (time >= horizon) {
        return false;
    }
    time = flush(*cost.shape, instruction.addresses[0], time) + cost.occupancy;
    return true;
}

bool ScalarCache::access(const Cost& cost, const isa::Instruction& instruction, Tick& time, Tick horizon) {
    const isa::Shape& shape = *cost.shape;
    const isa::Region& region = shape.regions.front();
    const auto [first, count, stride] = instruction.addresses;
    uint64_t latest_line = UINT64_MAX;
    for (; elements_done_ < count; ++elements_done_) {
        const uint64_t address = first + region.offset_bytes + elements_done_ * stride;
        uint64_t line = (address & ~uint64_t{line_bytes_ - 1}) + lines_done_ * line_bytes_;
        for (; line < address + region.run_bytes; line += line_bytes_, ++lines_done_) {
            if (line == latest_line && !skips_cache(shape)) {
                continue;
            }
            if (time >= horizon && (skips_cache(shape) || !tags_.contains(line))) {
                return false;
            }
            time = access_line(shape, line, time);
            latest_line = line;
        }
        lines_done_ = 0;
        time += cost.occupancy;
    }
    elements_done_ = 0;
    return true;
}

Tick ScalarCache::access_line(const isa::Shape& shape, uint64_t line, Tick time) {
    const bool write = shape.regions.front().writes();
    Request request{.address = line, .bytes = line_bytes_, .core = core_};
    if (skips_cache(shape)) {
        request.write = write;
        request.atomic = shape.scalar.atomic;
        return ask_l2(request, time);
    }
    const Cache::Outcome outcome = tags_.access(line, line_bytes_, write);
    if (outcome.written_back_bytes != 0) {
        write_back(outcome.written_back_line, time);
    }
    return outcome.miss_bytes == 0 ? time : ask_l2(request, time);
}

Tick ScalarCache::flush(const isa::Shape& shape, uint64_t address, Tick time) {
    if (!shape.scalar.whole_cache) {
        const uint64_t line = address & ~uint64_t{line_bytes_ - 1};
        return tags_.invalidate(line, line_bytes_) ? write_back(line, time) : time;
    }
    Tick done = time;
    for (const uint64_t line : tags_.dirty_lines()) {
        done = std::max(done, write_back(line, time));
    }
    tags_.clear();
    return done;
}

Tick ScalarCache::write_back(uint64_t line, Tick time) {
    return ask_l2({.address = line, .bytes = line_bytes_, .core = core_, .write = true}, time);
}

Tick ScalarCache::ask_l2(Request request, Tick time) {
    request.allocation = memory_.allocations().find(request.address);
    return memory_.serve(request, time, time).done;
}

} // namespace davsim::timing

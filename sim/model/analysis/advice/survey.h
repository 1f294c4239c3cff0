// What one walk through a trace shows about how each shape is used.
#pragma once

#include <cstdint>
#include <vector>

#include "common/isa/trace.h"
#include "model/timing/costs.h"

namespace davsim::analysis {

struct ShapeUse {
    /// How often it runs in the stream that has most of it. Scalar accesses count each element.
    uint64_t most_in_stream = 0;

    /// A step is the distance from one instruction's address to the next one's of the same shape and stream, or from
    /// one scalar element to the next. The address is the one in global memory. For a Vector instruction it is the sum
    /// of its operands' addresses, and steps of 0 do not count.
    int64_t usual_step = 0;
    uint64_t steps = 0;
    uint64_t even_steps = 0;     ///< As long as the one before
    uint64_t unsynced_steps = 0; ///< Even, and with no flag or barrier between the two

    // The rest is for shapes that reach global memory.
    const isa::Region* global = nullptr;
    std::vector<uint32_t> allocations;
    /// The requests to L2 of each transfer's first few bursts: as they are, and moved down to `alignment_for`.
    uint64_t requests = 0;
    uint64_t aligned_requests = 0;
    bool starts_within_block = false;
    /// The most streams in a row whose first access of this shape is to the same 512 B.
    uint32_t streams_in_one_block = 0;

    bool steps_evenly() const { return usual_step != 0 && 2 * even_steps >= steps; }
};

struct Survey {
    std::vector<ShapeUse> shapes;
    std::vector<timing::Tick> stream_costs; ///< What each stream's instructions take with nothing in their way
    /// By site: one call there issues instructions of several kinds, which the user cannot rearrange.
    std::vector<bool> library_sites;
};

Survey survey_of(const isa::Launch& launch, const timing::Costs& costs);

/// The largest boundary, up to a request's, that bursts of this length can be padded to without much waste.
uint32_t alignment_for(uint64_t burst_bytes);

/// From the first byte to the last that the instruction touches of one region of its shape.
isa::ByteRange touched_span(const isa::Shape& shape, const isa::Region& region, const isa::Instruction& instruction);

/// Null if it has none.
const isa::Region* global_region(const isa::Shape& shape);

/// It runs on a pipe of its own, and neither sets nor waits.
bool is_work(isa::Opcode opcode);

} // namespace davsim::analysis

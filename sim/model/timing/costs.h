// What an instruction costs when nothing is in its way. Worked out once for each shape of a launch.
#pragma once

#include <vector>

#include "common/config/hardware.h"
#include "common/isa/trace.h"
#include "model/timing/ticks.h"
#include "model/timing/what_if.h"

namespace davsim::timing {

constexpr unsigned fractal_side = fractal_bytes / block_bytes;

struct Cost {
    const isa::Shape* shape = nullptr;
    isa::Opcode opcode = isa::Opcode::ScalarWork;
    Pipe pipe = Pipe::Scalar;
    isa::UnitFlag unit_flag = isa::UnitFlag::Off;
    bool uses_global_memory = false;
    bool bypass_l2 = false;
    bool meets_bank_conflicts = false;
    bool reads_ub = false; ///< On the scalar unit
    uint32_t burst_alignment = 1;
    uint16_t flag = 0; ///< Numbers the flags of a core

    Tick issue = 0; ///< The scalar unit's time for it
    Tick setup = 0; ///< Before the instruction starts; the pipe does not count as busy
    /// Until the pipe can start the next one. For scalar work and accesses, of each. With global memory, a lower bound.
    Tick occupancy = 0;
    Tick startup = 0; ///< The part of a Vector instruction's or Mmad's occupancy that does not grow with its size
    Tick latency = 0; ///< From then until it has ended
    Tick slack = 0;   ///< The bank conflicts that a Vector instruction's own slowness hides
    Rate port;        ///< Of a transfer to or from global memory
    /// What a load from L1 loses if its bank is being written, and what that write loses.
    Tick l1_read_loss = 0;
    Tick l1_write_loss = 0;
    bool runs_alone = false; ///< It starts only when the pipe's earlier work has ended
};

/// The width of one core's path.
double path_bytes_per_cycle(const config::Hardware& hardware, Memory from, Memory to);

/// What a Vector instruction or an Mmad would hold its pipe for with no start-up, and no lane or fractal part empty.
double useful_cycles(const config::Hardware& hardware, const isa::Shape& shape);

Cost cost_of(const config::Hardware& hardware, const isa::Shape& shape);

/// The costs of a launch's shapes, and those that belong to no shape.
struct Costs {
    Costs(const config::Hardware& hardware, const isa::Launch& launch, const WhatIf& what_if = {});

    Tick of(const isa::Preamble& preamble) const {
        return paths[preamble.path].ticks + preamble.calls * call + preamble.queue_calls * queue_call;
    }

    struct Path {
        Tick ticks = 0;
        bool is_long = false;
    };

    std::vector<Cost> by_shape;
    std::vector<Path> paths;            ///< Of the launch's scalar code
    size_t flag_count;                  ///< Of a core
    std::vector<uint16_t> raised_flags; ///< When a block starts
    Tick basic_block;
    Tick call;
    Tick queue_call;
    Tick bank_conflict; ///< Each cycle that `conflict_cycles` counts
    Tick flag;
    Tick cross_core_flag;
    Tick poll; ///< From another core's write to the read that sees it
    Tick block_start;
};

} // namespace davsim::timing

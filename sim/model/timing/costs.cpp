// Prices an instruction from its shape and the hardware's keys. Most hold their pipe for a fixed start-up plus their
// size over a rate, and end a fixed latency after that. What depends on other instructions, such as queues, caches and
// bank conflicts, is added as the launch runs.
#include "model/timing/costs.h"

#include <algorithm>
#include <bit>

#include "common/base/error.h"
#include "common/base/names.h"
#include "common/base/units.h"
#include "common/config/architecture.h"
#include "model/timing/registers/function_timing.h"
#include "model/timing/scalar_pipeline.h"

namespace davsim::timing {
namespace {

using config::Hardware;
using isa::VectorCost;

double startup_cycles(const Hardware::Vector::StartupCycles& startup, VectorCost cost) {
    switch (cost) {
    case VectorCost::Multiply:
    case VectorCost::MultiplyAccumulate: return startup.multiply;
    case VectorCost::Compare: return startup.compare;
    case VectorCost::Logic:
    case VectorCost::Move: return startup.logic;
    case VectorCost::Exp:
    case VectorCost::Sqrt:
    case VectorCost::Divide: return startup.iterative;
    case VectorCost::Ln: return startup.logarithm;
    default: return startup.basic;
    }
}

/// On a unit that does one simple repeat in a cycle.
double streaming_cycles(const Hardware::Vector& vector, const isa::VectorShape& shape) {
    const bool wide = bits_of(shape.type) >= 32;
    const double repeats = shape.repeats;
    switch (shape.cost) {
    case VectorCost::Exp:
    case VectorCost::Ln:
    case VectorCost::Sqrt:
    case VectorCost::Divide: return repeats * (wide ? vector.repeat.iterative_32bit : vector.repeat.iterative_16bit);
    case VectorCost::MultiplyAccumulate:
    case VectorCost::GatherMask: return repeats * vector.repeat.two_pass;
    case VectorCost::ReduceRepeat: return repeats * vector.repeat.reduce;
    case VectorCost::ReduceBlock: return repeats * (wide ? 1 : vector.repeat.reduce);
    case VectorCost::Transpose: return repeats * vector.repeat.transpose;
    case VectorCost::Gather: return static_cast<double>(shape.elements) / vector.gather_elements_per_cycle;
    case VectorCost::Sort: return static_cast<double>(shape.elements) / vector.sort_elements_per_cycle;
    default: return repeats;
    }
}

void price_vector(const Hardware& hardware, const isa::VectorShape& shape, Cost& cost) {
    const Hardware::Vector& vector = hardware.vector;
    double streaming = streaming_cycles(vector, shape);
    if (config::has(hardware.architecture, Feature::RegisterVectors)) {
        // The call is a loop on registers, whose loads and stores run beside its arithmetic.
        const auto accesses = static_cast<double>(
            std::ranges::count_if(shape.operands, [](const isa::VectorOperand& one) { return one.block_mask != 0; }));
        streaming = std::max(streaming, accesses * shape.repeats / hardware.registers.ports);
        cost.slack = ticks_of_cycles(std::max(0.0, streaming - shape.repeats) * repeat_bytes / vector.bytes_per_cycle);
    }
    cost.setup = ticks_of_cycles(shape.counted ? vector.count_mode_cycles : 0);
    // On the chip, a loop of Vector instructions pays the start-up of each.
    const double startup =
        startup_cycles(vector.startup, shape.cost) + (shape.partial_tail ? vector.partial_tail_cycles : 0);
    cost.startup = ticks_of_cycles(startup);
    cost.occupancy = ticks_of_cycles(startup + streaming * repeat_bytes / vector.bytes_per_cycle);
    cost.meets_bank_conflicts = true;
}

/// The elements along k that the Cube takes in one step: a block of them, or two blocks if B is sparse.
unsigned fractal_depth(const isa::MmadShape& shape) {
    return (shape.sparse ? 2 : 1) * 8 * block_bytes / std::max(4U, bits_of(shape.type));
}

double cube_cycles(const Hardware::Cube& cube, const isa::MmadShape& shape, double fractal_products) {
    const double passes = shape.type == DataType::F32 && !shape.hf32 ? cube.float_passes : 1;
    return fractal_products * passes * fractal_side * fractal_side * fractal_side / cube.macs_per_cycle;
}

void price_mmad(const Hardware::Cube& cube, const isa::MmadShape& shape, Cost& cost) {
    const double fractal_products = static_cast<double>(ceil_div<unsigned>(shape.m, fractal_side)) *
                                    ceil_div<unsigned>(shape.n, fractal_side) *
                                    ceil_div<unsigned>(shape.k, fractal_depth(shape));
    cost.startup = ticks_of_cycles(cube.issue_cycles);
    cost.occupancy = ticks_of_cycles(cube.issue_cycles + cube_cycles(cube, shape, fractal_products));
    cost.latency = ticks_of_cycles(cube.latency_cycles);
    cost.unit_flag = shape.unit_flag;
}

/// Of the bytes delivered.
double transfer_bytes_per_cycle(const Hardware& hardware, const isa::Shape& shape) {
    const isa::TransferShape& transfer = shape.transfer;
    const Memory from = transfer.reformat == isa::Reformat::Fill ? transfer.to : transfer.from;
    double rate = path_bytes_per_cycle(hardware, from, transfer.to);
    if (transfer.reformat == isa::Reformat::NdToNz || transfer.reformat == isa::Reformat::NzToNd) {
        rate = std::min(rate, hardware.paths.reformat);
    }
    if (transfer.reformat == isa::Reformat::Im2Col) {
        // Strides other than 1, 2, 4 and 8 are as slow as the slowest of those.
        constexpr unsigned slowest = 8;
        const unsigned stride = transfer.window_stride;
        const unsigned steps = std::has_single_bit(stride) ? std::min(stride, slowest) : slowest;
        rate = fractal_bytes / (fractal_bytes / rate + (steps - 1) * hardware.transfer.window_step_cycles);
    }
    uint64_t accumulator_bytes = 0;
    for (const isa::Region& region : shape.regions) {
        accumulator_bytes += region.memory == Memory::L0C && region.reads() ? region.bytes() : 0;
    }
    if (accumulator_bytes != 0 && transfer.bytes != 0) {
        // A conversion to a narrow type is held back by the wide values that it reads.
        rate = std::min(rate, hardware.paths.l0c_read * static_cast<double>(transfer.bytes) /
                                  static_cast<double>(accumulator_bytes));
    }
    return rate;
}

void price_transfer(const Hardware& hardware, const isa::Shape& shape, Cost& cost) {
    const Hardware::Transfer& transfer = hardware.transfer;
    const double rate = transfer_bytes_per_cycle(hardware, shape);
    const double issue_cycles = cost.uses_global_memory ? transfer.issue_cycles : transfer.local_issue_cycles;
    cost.occupancy = ticks_of_cycles(issue_cycles + static_cast<double>(shape.transfer.bytes) / rate);
    cost.latency = cost.uses_global_memory ? 0 : ticks_of_cycles(transfer.local_latency_cycles);
    cost.port = Rate(rate);
    if (shape.transfer.atomic != Atomic::None) {
        cost.port = Rate(rate / transfer.atomic_slowdown);
        cost.latency =
            ticks_of_seconds((transfer.atomic_slowdown - 1) * hardware.l2.latency_seconds, hardware.clock_hz);
    }
    cost.bypass_l2 = shape.transfer.bypass_l2;
    if (shape.transfer.reformat == isa::Reformat::Im2Col) {
        cost.occupancy += ticks_of_cycles(transfer.window_setup_cycles);
    }
    if (shape.pipe == Pipe::Mte1 && shape.transfer.from == Memory::L1 &&
        shape.transfer.reformat != isa::Reformat::Fill) {
        const double in_bank_cycles = static_cast<double>(shape.transfer.bytes) / hardware.l1_banks.bytes_per_cycle;
        cost.l1_read_loss = ticks_of_cycles(in_bank_cycles * hardware.l1_banks.read_share);
        cost.l1_write_loss = ticks_of_cycles(in_bank_cycles) - cost.l1_read_loss;
    }
    // On the chip, each of a run of these takes as long as one on its own.
    cost.runs_alone = shape.transfer.reformat == isa::Reformat::NzToNd;
    cost.unit_flag = shape.transfer.unit_flag;
}

void price_scalar_access(const Hardware::Scalar& scalar, const isa::Shape& shape, Cost& cost) {
    const bool reads = shape.regions.front().reads();
    const double latency_cycles = cost.uses_global_memory ? scalar.latency.load : scalar.latency.ub_load;
    cost.occupancy = ticks_of_cycles(reads && !shape.scalar.in_code ? latency_cycles : access_cycles(scalar, !reads));
    cost.reads_ub = reads && !cost.uses_global_memory;
}

uint16_t number_of(const isa::FlagShape& flag) {
    if (flag.id >= event_id_count) {
        throw InputError("the trace uses flag " + std::to_string(flag.id) + ", which the chip does not have");
    }
    return flag.index();
}

Tick library_ticks(const Hardware& hardware, LibraryCost cost) {
    return ticks_of_cycles(hardware.scalar.library_cycles[index_of(cost)]);
}

void apply(const WhatIf::Change& change, Cost& cost) {

    cost.bypass_l2 = change.bypass_l2.value_or(cost.bypass_l2);
    cost.burst_alignment = change.burst_alignment;
    if (change.vector_cycles) {
        cost.occupancy = ticks_of_cycles(*change.vector_cycles);
        cost.startup = 0;
        cost.meets_bank_conflicts = false;
    }
    if (change.extra_flag) {
        cost.flag = isa::flags_per_core + *change.extra_flag;
    }
}

} // namespace

double path_bytes_per_cycle(const Hardware& hardware, Memory from, Memory to) {
    const Hardware::Paths& paths = hardware.paths;
    if (from == Memory::L0C) {
        return to == Memory::Ub ? paths.l0c_to_ub : paths.fixpipe_write;
    }
    switch (to) {
    case Memory::Global: return from == Memory::L1 ? paths.l1_to_gm : paths.ub_to_gm;
    case Memory::Ub: return from == Memory::Ub ? paths.ub_to_ub : from == Memory::L1 ? paths.l1_to_ub : paths.gm_to_ub;
    case Memory::L1: return from == Memory::Ub ? paths.ub_to_l1 : paths.gm_to_l1;
    case Memory::L0A: return paths.l1_to_l0a;
    case Memory::L0B: return paths.l1_to_l0b;
    default: return paths.l1_to_tables;
    }
}

double useful_cycles(const Hardware& hardware, const isa::Shape& shape) {
    if (shape.opcode == isa::Opcode::Mmad) {
        const isa::MmadShape& mmad = shape.mmad;
        const double products = static_cast<double>(mmad.m) * mmad.n * mmad.k;
        return cube_cycles(hardware.cube, mmad, products / (fractal_side * fractal_side * fractal_depth(mmad)));
    }
    const isa::VectorShape& vector = shape.vector;
    if (shape.opcode != isa::Opcode::Vector || vector.repeats == 0) {
        return 0;
    }
    if (!shape.function.empty()) {
        return vector.repeats * function_timing(hardware, shape.function).arithmetic_cycles;
    }
    const double bytes = static_cast<double>(vector.elements) * bits_of(vector.type) / 8;
    // Folding does a reduction's work in one pass, so no more of its time is needed.
    const bool reduces = vector.cost == VectorCost::ReduceRepeat || vector.cost == VectorCost::ReduceBlock;
    return (reduces ? vector.repeats : streaming_cycles(hardware.vector, vector)) *
           std::min<double>(repeat_bytes, bytes / vector.repeats) / hardware.vector.bytes_per_cycle;
}

Cost cost_of(const Hardware& hardware, const isa::Shape& shape) {
    using enum isa::Opcode;
    Cost cost{.shape = &shape, .opcode = shape.opcode, .pipe = shape.pipe};
    cost.uses_global_memory =
        std::ranges::any_of(shape.regions, [](const isa::Region& region) { return region.memory == Memory::Global; });
    if (shape.opcode != ScalarWork && shape.opcode != ScalarAccess && shape.opcode != Depend) {
        const bool has_count = shape.opcode == Vector && shape.vector.counted;
        cost.issue =
            ticks_of_cycles(hardware.scalar.issue_cycles + (has_count ? hardware.scalar.count_call_cycles : 0));
    }
    switch (shape.opcode) {
    case ScalarWork: cost.occupancy = library_ticks(hardware, shape.cost); break;
    case ScalarAccess: price_scalar_access(hardware.scalar, shape, cost); break;
    case CacheFlush: cost.occupancy = ticks_of_cycles(hardware.scalar.access_cycles); break;
    case Transfer: price_transfer(hardware, shape, cost); break;
    case Vector:
        if (shape.function.empty()) {
            price_vector(hardware, shape.vector, cost);
        } else {
            cost.occupancy = ticks_of_cycles(shape.vector.repeats * function_timing(hardware, shape.function).cycles);
        }
        break;
    case Mmad: price_mmad(hardware.cube, shape.mmad, cost); break;
    case SetFlag:
    case WaitFlag: cost.flag = number_of(shape.flag); break;
    case Barrier:
    case Arrive:
    case Await:
    case Depend:
    case Simt: break;
    }
    return cost;
}

Costs::Costs(const Hardware& hardware, const isa::Launch& launch, const WhatIf& what_if)
    : flag_count(isa::flags_per_core + what_if.extra_flags.size()),
      basic_block(ticks_of_cycles(hardware.scalar.basic_block_cycles)),
      call(library_ticks(hardware, LibraryCost::Call)), queue_call(library_ticks(hardware, LibraryCost::QueueCall)),
      bank_conflict(ticks_of_cycles(repeat_bytes / hardware.vector.bytes_per_cycle)),
      flag(ticks_of_cycles(hardware.sync.flag_cycles)),
      cross_core_flag(ticks_of_seconds(hardware.sync.cross_core_seconds, hardware.clock_hz)),
      poll(ticks_of_seconds(hardware.l2.latency_seconds, hardware.clock_hz)),
      block_start(ticks_of_seconds(hardware.launch.block_start_seconds, hardware.clock_hz)) {
    std::vector<Tick> segments;
    segments.reserve(launch.code.segments.size());
    for (const isa::CodeSegment& segment : launch.code.segments) {
        segments.push_back(ticks_of_cycles(segment_cycles(hardware.scalar, segment)));
    }
    for (const isa::CodePath& path : launch.code.paths) {
        Path cost{.is_long = launch.code.is_long(paths.size())};
        for (const isa::SegmentRuns& runs : path) {
            cost.ticks += runs.count * segments[runs.segment];
        }
        paths.push_back(cost);
    }
    by_shape.reserve(launch.shapes.size());
    for (const isa::Shape& shape : launch.shapes) {
        by_shape.push_back(cost_of(hardware, shape));
    }
    for (size_t shape = 0; shape < what_if.by_shape.size(); ++shape) {
        apply(what_if.by_shape[shape], by_shape.at(shape));
    }
    for (size_t extra = 0; extra < what_if.extra_flags.size(); ++extra) {
        if (what_if.extra_flags[extra]) {
            raised_flags.push_back(isa::flags_per_core + extra);
        }
    }
}

} // namespace davsim::timing

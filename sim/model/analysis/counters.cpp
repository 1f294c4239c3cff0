// The counters of each block on each core, as the chip's profiler gives them. Times are the differences between the
// core's running totals after this block and after the one before. Bytes and instructions are counted from the trace.
#include "model/analysis/counters.h"

#include "common/base/names.h"
#include "model/timing/cache.h"
#include "model/timing/costs.h"

namespace davsim::analysis {
namespace {

using results::UnitCounters;

results::Arithmetic class_of(DataType type) {
    using enum DataType;
    using enum results::Arithmetic;
    switch (type) {
    case F32: return Float32;
    case F16:
    case Bf16: return Float16;
    case I32:
    case U32: return Int32;
    case I16:
    case U16: return Int16;
    case I8:
    case U8: return Int8;
    default: return Other;
    }
}

void count_bytes(const isa::Region& region, results::ReadsAndWrites& bytes) {
    bytes.read += region.reads() ? region.bytes() : 0;
    bytes.written += region.writes() ? region.bytes() : 0;
}

void count_arithmetic(const timing::Cost& cost, UnitCounters& unit) {
    const isa::Shape& shape = *cost.shape;
    const bool only_moves = shape.opcode == isa::Opcode::Vector && shape.vector.flops_per_element == 0;
    const DataType type = shape.opcode == isa::Opcode::Mmad ? shape.mmad.type : shape.vector.type;
    results::ComputeCounters& computed = shape.opcode == isa::Opcode::Mmad ? unit.cube : unit.vector;
    results::ArithmeticCounters& counters = computed.by_type[index_of(class_of(only_moves ? DataType::None : type))];
    counters.cycles += timing::cycles_of(cost.occupancy);
    ++counters.instructions;
    computed.flops += flops_of(shape);
    for (const isa::Region& region : shape.regions) {
        count_bytes(region, unit.operand_bytes[index_of(region.memory)]);
    }
}

void count_instruction(const timing::Cost& cost, const isa::Instruction& instruction, UnitCounters& unit) {
    using enum isa::Opcode;
    const isa::Shape& shape = *cost.shape;
    results::PipeCounters& pipe = unit.pipes[index_of(shape.pipe)];
    if (shape.opcode == Transfer) {
        ++pipe.instructions;
        pipe.bytes += shape.transfer.bytes;
        unit.path_bytes[index_of(shape.transfer.from)][index_of(shape.transfer.to)] +=
            shape.transfer.reformat == isa::Reformat::Fill ? 0 : shape.transfer.bytes;
    } else if (shape.opcode == Vector || shape.opcode == Mmad) {
        ++pipe.instructions;
        count_arithmetic(cost, unit);
    } else if (shape.opcode == ScalarAccess && shape.regions.front().memory == Memory::Ub) {
        count_bytes(isa::region_of(shape, instruction), unit.scalar_ub_bytes);
    }
}

void count_time(const timing::CoreTotals& before, const timing::CoreTotals& after, UnitCounters& unit) {
    using timing::cycles_of;
    unit.cycles = cycles_of(after.running - before.running);
    unit.bank_conflict_cycles = cycles_of(after.bank_conflicts - before.bank_conflicts);
    for (size_t pipe = 0; pipe < pipe_count; ++pipe) {
        unit.pipes[pipe] = {cycles_of(after.busy[pipe] - before.busy[pipe]),
                            cycles_of(after.waiting[pipe] - before.waiting[pipe]),
                            cycles_of(after.queue_full[pipe] - before.queue_full[pipe])};
    }
    const auto requests = [](const std::array<uint64_t, 2>& first, const std::array<uint64_t, 2>& last) {
        return results::ReadsAndWrites{(last[0] - first[0]) / timing::sector_bytes,
                                       (last[1] - first[1]) / timing::sector_bytes};
    };
    unit.l2_hits = requests(before.l2.hit_bytes, after.l2.hit_bytes);
    unit.l2_misses = requests(before.l2.miss_bytes, after.l2.miss_bytes);
}

} // namespace

results::Counters counters_of(const TimedLaunch& timed) {
    results::Counters counters{.clock_hz = timed.hardware.clock_hz, .is_unified = timed.timing.is_unified};
    for (const results::PathFigures& path : timed.figures.paths) {
        counters.path_bytes_per_cycle[index_of(path.from)][index_of(path.to)] =
            timing::path_bytes_per_cycle(timed.hardware, path.from, path.to);
    }
    std::vector<timing::Cost> costs;
    costs.reserve(timed.launch.shapes.size());
    for (const isa::Shape& shape : timed.launch.shapes) {
        costs.push_back(timing::cost_of(timed.hardware, shape));
    }
    // A core runs its blocks in the order of their indices.
    std::vector<timing::CoreTotals> so_far(timed.timing.cores.size());
    for (size_t index = 0; index < timed.timing.after_streams.size(); ++index) {
        const isa::Stream& stream = timed.launch.streams[index];
        const timing::CoreTotals& totals = timed.timing.after_streams[index];
        UnitCounters& unit = counters.units.emplace_back(UnitCounters{stream.block, stream.core, stream.sub_block});
        count_time(so_far[totals.core], totals, unit);
        so_far[totals.core] = totals;
        for (const isa::Instruction& instruction : stream.instructions) {
            count_instruction(costs[instruction.shape], instruction, unit);
        }
    }
    return counters;
}

} // namespace davsim::analysis

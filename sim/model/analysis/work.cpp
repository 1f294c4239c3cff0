// Counts how often each shape runs on each kind of core, and multiplies by what one instruction of that shape does.
#include "model/analysis/work.h"

#include <vector>

#include "common/base/names.h"
#include "model/timing/costs.h"

namespace davsim::analysis {
namespace {

void add_arithmetic(const config::Hardware& hardware, const isa::Shape& shape, double useful, uint64_t count,
                    Arithmetic& arithmetic) {
    const double at_peak = shape.opcode == isa::Opcode::Mmad
                               ? useful
                               : static_cast<double>(shape.vector.elements) * bits_of(shape.vector.type) / 8 /
                                     hardware.vector.bytes_per_cycle;
    arithmetic.flops += count * flops_of(shape);
    arithmetic.cycles_at_peak += flops_of(shape) != 0 ? static_cast<double>(count) * at_peak : 0;
    arithmetic.useful_cycles += static_cast<double>(count) * useful;
}

void add_transfers(const config::Hardware& hardware, const isa::Shape& shape, uint64_t count, CoreWork& work) {
    const isa::TransferShape& transfer = shape.transfer;
    const uint64_t bytes = count * transfer.bytes;
    const bool is_fill = transfer.reformat == isa::Reformat::Fill;
    PipeWork& pipe = work.pipes[index_of(shape.pipe)];
    pipe.transfers += count;
    pipe.bytes += bytes;
    pipe.cycles_at_peak += static_cast<double>(bytes) /
                           timing::path_bytes_per_cycle(hardware, is_fill ? transfer.to : transfer.from, transfer.to);
    if (!is_fill) {
        work.path_bytes[index_of(transfer.from)][index_of(transfer.to)] += bytes;
    }
}

} // namespace

uint64_t flops_of(const isa::Shape& shape) {
    switch (shape.opcode) {
    case isa::Opcode::Vector: return shape.vector.elements * shape.vector.flops_per_element;
    case isa::Opcode::Mmad: return uint64_t{2} * shape.mmad.m * shape.mmad.n * shape.mmad.k;
    default: return 0;
    }
}

Work work_of(const config::Hardware& hardware, const isa::Launch& launch) {
    Work work;
    std::vector<std::array<uint64_t, 2>> counts(launch.shapes.size());
    for (const isa::Stream& stream : launch.streams) {
        work.instructions += stream.instructions.size();
        for (const isa::Instruction& instruction : stream.instructions) {
            ++counts[instruction.shape][index_of(stream.core)];
        }
    }
    for (const isa::ThreadBlock& block : launch.simt.blocks) {
        work.instructions += block.instructions.size();
    }
    for (size_t index = 0; index < counts.size(); ++index) {
        const isa::Shape& shape = launch.shapes[index];
        work.shape_counts.push_back(counts[index][0] + counts[index][1]);
        const double useful = work.shape_useful_cycles.emplace_back(timing::useful_cycles(hardware, shape));
        for (size_t kind = 0; kind < work.cores.size(); ++kind) {
            work.flops += counts[index][kind] * flops_of(shape);
            // By unit, since a unified core has both.
            const size_t unit = shape.opcode == isa::Opcode::Vector ? index_of(CoreKind::Vector) : kind;
            add_arithmetic(hardware, shape, useful, counts[index][kind], work.arithmetic[unit]);
            if (shape.opcode == isa::Opcode::Transfer) {
                add_transfers(hardware, shape, counts[index][kind], work.cores[kind]);
            }
        }
    }
    return work;
}

} // namespace davsim::analysis

// Rewrites a trace as if the kernel had fewer and larger transfers. Instructions are joined only where one larger
// instruction touches exactly their bytes of global memory: those at uneven steps, as in a look-up, stay apart.
//
// `merge_runs` joins transfers of one shape that have no flag between them. `merge_rounds` finds a loop as the
// stretches from one small transfer to the next of its shape, if they do the same work. It writes fewer rounds, in
// which each instruction does the work of its counterparts in several of the old ones.
#include "model/analysis/advice/merge_trial.h"

#include <algorithm>
#include <map>
#include <span>
#include <tuple>
#include <utility>

#include "common/base/hash.h"
#include "common/base/units.h"
#include "model/analysis/advice/trace_editor.h"

namespace davsim::analysis {
namespace {

using Instructions = std::span<const isa::Instruction>;

/// What a DataCopy's `blockCount` can hold.
constexpr uint64_t most_bursts = 4095;

/// The joined pieces are adjacent, so they need no stride. In local memory they are taken to be.
bool only_grows_longer(const isa::Region& region, int64_t step) {
    return region.memory != Memory::Global || step == static_cast<int64_t>(region.run_bytes);
}

/// Whether one transfer can stand for several of this shape that lie `step` apart in global memory.
bool can_repeat(const isa::Shape& shape, int64_t step) {
    return shape.opcode == isa::Opcode::Transfer && std::ranges::all_of(shape.regions, [&](const isa::Region& region) {
               return only_grows_longer(region, step) ||
                      std::ranges::count(region.dimensions, 1U, &isa::Dimension::count) != 0;
           });
}

void enlarge_transfer(isa::Shape& shape, uint64_t times, int64_t step) {
    shape.transfer.bytes *= times;
    for (isa::Region& region : shape.regions) {
        if (only_grows_longer(region, step)) {
            region.run_bytes *= times;
        } else {
            *std::ranges::find(region.dimensions, 1U, &isa::Dimension::count) = {times, step};
        }
    }
}

void enlarge_vector(isa::VectorShape& vector, uint64_t times) {
    vector.elements *= times;
    vector.repeats *= times;
    if (vector.counted && vector.partial_tail) {
        const uint64_t bits = vector.elements * bits_of(vector.type);
        vector.repeats = ceil_div<uint64_t>(bits, 8 * repeat_bytes);
        vector.partial_tail = bits % (8 * repeat_bytes) != 0;
    }
}

class Merger {
public:
    Merger(const isa::Launch& launch, const Shapes& transfers, bool keeps_rows = false)
        : launch_(launch), editor_(launch), is_small_(launch.shapes.size()), keeps_rows_(keeps_rows) {
        for (const uint32_t shape : transfers) {
            is_small_[shape] = true;
        }
    }

    void merge_runs(Instructions instructions);
    void merge_rounds(Instructions instructions, uint32_t factor);

    std::optional<Trial> finish() {
        return enlarged_.empty() ? std::nullopt : std::optional(Trial{.launch = editor_.finish()});
    }

private:
    /// From one transfer to the next of its shape.
    struct Round {
        size_t begin = 0;
        uint64_t flags_up = 0; ///< A hash of those set and not yet waited for, since the loop began
    };

    const isa::Shape& shape_of(const isa::Instruction& instruction) const { return launch_.shapes[instruction.shape]; }
    uint64_t global_address(const isa::Instruction& instruction) const {
        return instruction.addresses[global_region(shape_of(instruction))->operand];
    }
    bool handles_data(const isa::Instruction& instruction) const { return !shape_of(instruction).regions.empty(); }

    uint32_t enlarged(uint32_t shape, uint64_t times, int64_t step);
    std::vector<Round> loop_at(Instructions instructions, size_t first, const std::vector<uint32_t>& next_alike) const;
    std::optional<int64_t> even_step(Instructions alike) const;
    void emit_data(size_t index, isa::Instruction instruction, Instructions alike, uint32_t factor);
    void emit_round(Instructions instructions, const Round* round, std::span<const Round> joined, uint32_t factor);

    const isa::Launch& launch_;
    TraceEditor editor_;
    std::vector<bool> is_small_;
    bool keeps_rows_;
    std::map<std::tuple<uint32_t, uint64_t, int64_t>, uint32_t> enlarged_;
};

uint32_t Merger::enlarged(uint32_t shape, uint64_t times, int64_t step) {
    const auto [known, is_new] = enlarged_.try_emplace({shape, times, step});
    if (is_new) {
        isa::Shape larger = launch_.shapes[shape];
        if (larger.opcode == isa::Opcode::Vector) {
            enlarge_vector(larger.vector, times);
        } else {
            enlarge_transfer(larger, times, step);
        }
        known->second = editor_.add_shape(std::move(larger));
    }
    return known->second;
}

void Merger::merge_runs(Instructions instructions) {
    struct Run {
        size_t first = 0;
        uint64_t count = 1;
        int64_t step = 0;
    };
    std::vector<uint32_t> shapes(instructions.size()); // After merging; `no_shape` for one that is dropped
    std::map<uint32_t, Run> open;
    const auto close = [&](uint32_t shape, const Run& run) {
        shapes[run.first] = run.count == 1 ? shape : enlarged(shape, run.count, run.step);
    };
    const auto close_all = [&] {
        for (const auto& [shape, run] : open) {
            close(shape, run);
        }
        open.clear();
    };
    for (size_t index = 0; index < instructions.size(); ++index) {
        const uint32_t shape = shapes[index] = instructions[index].shape;
        const isa::Opcode opcode = launch_.shapes[shape].opcode;
        if (!is_work(opcode) && opcode != isa::Opcode::ScalarWork) {
            close_all();
        }
        if (!is_small_[shape]) {
            continue;
        }
        Run& run = open.try_emplace(shape, Run{index}).first->second;
        const auto offset =
            static_cast<int64_t>(global_address(instructions[index]) - global_address(instructions[run.first]));
        if (offset > 0 && run.count < most_bursts &&
            (run.count == 1 ? can_repeat(launch_.shapes[shape], offset)
                            : offset == run.step * static_cast<int64_t>(run.count))) {
            run.step = offset / static_cast<int64_t>(run.count++);
            shapes[index] = timing::no_shape;
        } else {
            close(shape, std::exchange(run, Run{index}));
        }
    }
    close_all();
    editor_.begin_stream();
    for (size_t index = 0; index < instructions.size(); ++index) {
        if (shapes[index] != timing::no_shape) {
            editor_.replace(index, {shapes[index], instructions[index].preamble, instructions[index].addresses});
        }
    }
}

/// The rounds from `first` on that do the same work, and one more entry for where the last ends.
std::vector<Merger::Round> Merger::loop_at(Instructions instructions, size_t first,
                                           const std::vector<uint32_t>& next_alike) const {
    std::vector<Round> loop{{first}};
    uint64_t first_work = 0;
    while (next_alike[loop.back().begin] != 0) {
        Round next{next_alike[loop.back().begin], loop.back().flags_up};
        uint64_t work = 0;
        for (size_t index = loop.back().begin; index < next.begin; ++index) {
            const isa::Shape& shape = shape_of(instructions[index]);
            using enum isa::Opcode;
            if (shape.opcode == Mmad || shape.opcode == Simt || shape.opcode == Arrive || shape.opcode == Await) {
                return loop;
            }
            const uint64_t flag = spread(scrambled(shape.flag.index() + 1));
            next.flags_up += shape.opcode == SetFlag ? flag : shape.opcode == WaitFlag ? -flag : 0;
            work = shape.regions.empty() ? work : spread(work + instructions[index].shape + 1);
        }
        if (loop.size() > 1 && work != first_work) {
            break;
        }
        first_work = work;
        loop.push_back(next);
    }
    return loop;
}

/// From each one's address in global memory to the next's, if that is always the same.
std::optional<int64_t> Merger::even_step(Instructions alike) const {
    const uint64_t step = alike.size() > 1 ? global_address(alike[1]) - global_address(alike[0]) : 0;
    const auto uneven = std::ranges::adjacent_find(
        alike, [&](const auto& one, const auto& next) { return global_address(next) - global_address(one) != step; });
    return uneven == alike.end() ? std::optional<int64_t>(step) : std::nullopt;
}

/// In place of `instruction`, the work of `alike`: its counterparts in the rounds that are joined.
void Merger::emit_data(size_t index, isa::Instruction instruction, Instructions alike, uint32_t factor) {
    const isa::Shape& shape = shape_of(instruction);
    const isa::Region* global = global_region(shape);
    const bool reduces_row =
        keeps_rows_ && shape.opcode == isa::Opcode::Vector && shape.vector.cost == isa::VectorCost::ReduceRepeat;
    if (!global && shape.opcode != isa::Opcode::ScalarAccess && !reduces_row) {
        instruction.shape = enlarged(instruction.shape, alike.size(), 0);
        // Larger buffers lie further apart, which decides their bank conflicts.
        for (uint64_t& address : instruction.addresses) {
            address *= shape.opcode == isa::Opcode::Vector ? factor : 1;
        }
        editor_.replace(index, instruction);
        return;
    }
    instruction.addresses = alike.front().addresses;
    const bool is_transfer = shape.opcode == isa::Opcode::Transfer;
    if (const std::optional<int64_t> step = is_transfer ? even_step(alike) : std::nullopt;
        step && (*step == 0 || can_repeat(shape, *step))) {
        // What every round takes from the same place, a larger one takes once.
        instruction.shape = *step == 0 ? instruction.shape : enlarged(instruction.shape, alike.size(), *step);
        editor_.replace(index, instruction);
        return;
    }
    for (const isa::Instruction& one : alike.first(alike.size() - 1)) {
        editor_.insert(
            {one.shape, std::exchange(instruction.preamble, {.calls = is_transfer || reduces_row}), one.addresses});
    }
    editor_.replace(index, {instruction.shape, instruction.preamble, alike.back().addresses});
}

/// With the flags of `round`, which ends where the next begins, and the data of the `joined` rounds.
void Merger::emit_round(Instructions instructions, const Round* round, std::span<const Round> joined, uint32_t factor) {
    const size_t times = joined.size();
    std::vector<size_t> next(times);
    std::ranges::transform(joined, next.begin(), &Round::begin);
    std::vector<isa::Instruction> alike(times);
    for (size_t index = round[0].begin; index < round[1].begin; ++index) {
        isa::Instruction instruction = instructions[index];
        // A loop before an instruction is work on the tile's elements, which grows with the tile.
        if (times > 1 && launch_.code.is_long(instruction.preamble.path)) {
            editor_.insert(editor_.scalar_work({.path = instruction.preamble.path}, times - 2));
        }
        if (handles_data(instruction)) {
            for (size_t i = 0; i < times; ++i) {
                do {
                    alike[i] = instructions[next[i]++];
                } while (!handles_data(alike[i]));
            }
            emit_data(index, instruction, alike, factor);
            continue;
        }
        if (shape_of(instruction).opcode == isa::Opcode::ScalarWork) {
            instruction.addresses[0] *= times;
            instruction.addresses[1] *= times;
        }
        editor_.replace(index, instruction);
    }
}

/// A loop keeps its first rounds, up to one after which the same flags are up as after its last. So every wait still
/// meets its set, and the buffers take turns as before.
void Merger::merge_rounds(Instructions instructions, uint32_t factor) {
    std::vector<uint32_t> next_alike(instructions.size()); // Of a small transfer: the next of its shape, or 0
    std::map<uint32_t, uint32_t> later;
    for (size_t index = instructions.size(); index-- != 0;) {
        if (is_small_[instructions[index].shape]) {
            next_alike[index] = std::exchange(later[instructions[index].shape], index);
        }
    }
    editor_.begin_stream();
    for (size_t index = 0; index < instructions.size(); ++index) {
        if (next_alike[index] != 0) {
            const std::vector<Round> loop = loop_at(instructions, index, next_alike);
            const size_t rounds = loop.size() - 1;
            // The round that the loop ends with is not among these, and stays as it is.
            size_t kept = std::max<size_t>(1, rounds / factor);
            while (kept < rounds && loop[kept].flags_up != loop.back().flags_up) {
                ++kept;
            }
            for (size_t round = 0; kept < rounds && round < kept; ++round) {
                const size_t from = round * rounds / kept;
                const size_t times = (round + 1) * rounds / kept - from;
                emit_round(instructions, &loop[round], std::span(loop).subspan(from, times), factor);
                index = loop.back().begin;
            }
        }
        editor_.replace(index, instructions[index]);
    }
}

} // namespace

std::optional<Trial> with_merged_runs(const isa::Launch& launch, const Shapes& transfers) {
    Merger merger(launch, transfers);
    for (const isa::Stream& stream : launch.streams) {
        merger.merge_runs(stream.instructions);
    }
    return merger.finish();
}

std::optional<Trial> with_larger_tiles(const isa::Launch& launch, const Shapes& transfers, uint32_t factor,
                                       bool keeps_rows) {
    Merger merger(launch, transfers, keeps_rows);
    for (const isa::Stream& stream : launch.streams) {
        merger.merge_rounds(stream.instructions, factor);
    }
    return merger.finish();
}

} // namespace davsim::analysis

// Coordinate descent. The buffers keep their order, and each in turn gets the padding before it that leaves the fewest
// conflicts among the heaviest Vector instructions of one core: none, a repeat, or up to the start of the next banks.
#include "model/analysis/advice/buffer_layout.h"

#include <algorithm>
#include <map>

#include "common/base/names.h"
#include "common/base/units.h"
#include "model/analysis/advice/trace_editor.h"
#include "model/timing/ub_banks.h"

namespace davsim::analysis {
namespace {

constexpr size_t most_samples = 48;
constexpr size_t most_buffers = 40;
/// Conflicts repeat with the banks, so this many repeats stand for a longer instruction.
constexpr uint32_t sampled_repeats = 32;
constexpr unsigned most_sweeps = 3;

struct Sample {
    isa::VectorShape shape;
    isa::Addresses addresses{};
    double weight = 0;
};

std::vector<Sample> samples_of(const Evidence& evidence) {
    const isa::Stream* busiest = nullptr;
    for (const isa::Stream& stream : evidence.launch.streams) {
        if (stream.core == CoreKind::Vector &&
            (!busiest || stream.instructions.size() > busiest->instructions.size())) {
            busiest = &stream;
        }
    }
    std::map<std::pair<uint32_t, isa::Addresses>, double> counts;
    for (const isa::Instruction& instruction : busiest->instructions) {
        if (evidence.costs.by_shape[instruction.shape].meets_bank_conflicts) {
            ++counts[{instruction.shape, instruction.addresses}];
        }
    }
    std::vector<Sample> samples;
    for (const auto& [instruction, count] : counts) {
        Sample& sample = samples.emplace_back(Sample{evidence.shape(instruction.first).vector, instruction.second});
        sample.weight = count * std::max<double>(1, static_cast<double>(sample.shape.repeats) / sampled_repeats);
        sample.shape.repeats = std::min(sample.shape.repeats, sampled_repeats);
    }
    std::ranges::stable_sort(samples, std::greater{}, [](const Sample& one) { return one.weight * one.shape.repeats; });
    samples.resize(std::min(samples.size(), most_samples));
    return samples;
}

/// Empty if buffers share their bytes, since those cannot be padded one by one.
BufferLayout layout_of(const isa::Launch& launch) {
    std::vector<const isa::Buffer*> pieces;
    for (const isa::Buffer& buffer : launch.buffers) {
        if (buffer.memory == Memory::Ub && !buffer.only_in_smaller_blocks) {
            pieces.push_back(&buffer);
        }
    }
    std::ranges::sort(pieces, {}, &isa::Buffer::offset_bytes);
    BufferLayout layout;
    for (size_t index = 0; index < pieces.size(); ++index) {
        if (index != 0 && pieces[index - 1]->offset_bytes + pieces[index - 1]->bytes > pieces[index]->offset_bytes) {
            return {};
        }
        if (index == 0 || pieces[index]->queue == 0 || pieces[index]->queue != pieces[index - 1]->queue) {
            layout.push_back({pieces[index]});
        }
    }
    return layout;
}

uint64_t moved(const BufferLayout& layout, uint64_t address) {
    uint64_t shift = 0;
    for (const auto& [first, padding_bytes] : layout) {
        shift += first->offset_bytes <= address ? padding_bytes : 0;
    }
    return address + shift;
}

isa::Addresses moved(const BufferLayout& layout, isa::Addresses addresses) {
    std::ranges::transform(addresses, addresses.begin(), [&](uint64_t address) { return moved(layout, address); });
    return addresses;
}

} // namespace

std::optional<BufferLayout> better_layout(const Evidence& evidence) {
    BufferLayout layout = layout_of(evidence.launch);
    if (layout.size() < 2 || layout.size() > most_buffers) {
        return std::nullopt;
    }
    const config::Hardware::UbBanks& banks = evidence.hardware.ub_banks;
    const uint64_t layer_bytes = uint64_t{banks.groups} * banks.rows * block_bytes;
    const std::vector<Sample> samples = samples_of(evidence);
    const auto cost_of = [&](const BufferLayout& tried) {
        double cycles = 0;
        for (const Sample& sample : samples) {
            cycles += sample.weight * timing::conflict_cycles(banks, sample.shape, moved(tried, sample.addresses));
        }
        return cycles;
    };
    const double first_cost = cost_of(layout);
    double cost = first_cost;
    for (unsigned sweep = 0; sweep < most_sweeps; ++sweep) {
        const double before = cost;
        for (size_t index = 1; index < layout.size(); ++index) {
            const uint64_t start = moved(layout, layout[index].first->offset_bytes) - layout[index].padding_bytes;
            const uint64_t to_next_layer = round_up(start, layer_bytes) - start;
            for (const uint64_t bytes :
                 {uint64_t{0}, uint64_t{repeat_bytes}, to_next_layer, to_next_layer + repeat_bytes}) {
                BufferLayout tried = layout;
                tried[index].padding_bytes = bytes;
                const bool fits = moved(tried, evidence.launch.high_water_bytes[index_of(Memory::Ub)]) <=
                                  evidence.hardware.memory_bytes[index_of(Memory::Ub)];
                // Each piece of padding is a line for the user to write.
                if (const double tried_cost = fits ? cost_of(tried) : cost; tried_cost < cost - first_cost / 50) {
                    cost = tried_cost;
                    layout = std::move(tried);
                }
            }
        }
        if (cost == before) {
            break;
        }
    }
    return first_cost > 0 && 2 * cost <= first_cost ? std::optional(layout) : std::nullopt;
}

Trial with_layout(const isa::Launch& launch, const BufferLayout& layout) {
    TraceEditor editor(launch);
    editor.rewrite([&](size_t index, isa::Instruction instruction) {
        if (launch.shapes[instruction.shape].opcode == isa::Opcode::Vector) {
            instruction.addresses = moved(layout, instruction.addresses);
        }
        editor.replace(index, instruction);
    });
    return {.launch = editor.finish()};
}

} // namespace davsim::analysis

// Searches for gaps in UB by steepest descent. The buffers keep their order, and a layout is scored by the bank
// conflicts of the heaviest Vector instructions of one core.
//
// Each step tries four sizes for each gap: nothing, one repeat, up to the next layer of banks, and a repeat past that.
// It tries each with the next gap changed by a repeat too, which puts the later buffers back in their old bank groups.
// The best of these is kept. Gaps go between buffers first. If half the conflicts remain, they may also go between the
// parts of a buffer that no instruction reaches across.
#include "model/analysis/advice/buffer_layout.h"

#include <algorithm>
#include <map>
#include <set>

#include "common/base/names.h"
#include "common/base/units.h"
#include "model/analysis/advice/trace_editor.h"
#include "model/timing/ub_banks.h"

namespace davsim::analysis {
namespace {

constexpr size_t most_samples = 48;
constexpr size_t most_places = 24;
constexpr unsigned most_steps = 6;
/// Conflicts repeat with the banks, so a few repeats from the start, middle and end stand for a longer instruction.
constexpr uint32_t sampled_repeats = 16;
constexpr uint32_t samples_per_instruction = 3;
/// As a share of the conflicts that the kernel has now. Each gap is a line for the user to write.
constexpr double cost_of_gap = 0.02;
/// The last buffer may lose 1/32 of its bytes to the gaps, since a tile that is so much smaller takes the same time.
constexpr uint64_t spare_fraction = 32;

using Gaps = std::vector<Gap>;

struct Sample {
    uint32_t shape = 0;
    isa::Addresses addresses{};
    double weight = 0;
};

std::vector<Sample> samples_of(const Evidence& evidence) {
    std::map<std::pair<uint32_t, isa::Addresses>, double> weights;
    for (const isa::Instruction& instruction : evidence.longest_vector_stream().instructions) {
        if (evidence.costs.by_shape[instruction.shape].meets_bank_conflicts) {
            weights[{instruction.shape, instruction.addresses}] += evidence.shape(instruction.shape).vector.repeats;
        }
    }
    std::map<uint32_t, std::vector<Sample>> by_shape;
    for (const auto& [instruction, weight] : weights) {
        by_shape[instruction.first].push_back({instruction.first, instruction.second, weight});
    }
    // A few places stand for a call that walks through many.
    constexpr size_t most_of_shape = 6;
    std::vector<Sample> samples;
    for (const auto& [shape, all] : by_shape) {
        const size_t together = ceil_div(all.size(), most_of_shape);
        for (size_t index = 0; index < all.size(); ++index) {
            if (index % together == 0) {
                samples.push_back(all[index]);
            } else {
                samples.back().weight += all[index].weight;
            }
        }
    }
    std::ranges::stable_sort(samples, std::greater{}, &Sample::weight);
    samples.resize(std::min(samples.size(), most_samples));
    return samples;
}

/// What the instructions of one core touch of UB.
std::set<std::pair<uint64_t, uint64_t>> spans_of(const Evidence& evidence) {
    std::set<std::pair<uint64_t, uint64_t>> spans;
    for (const isa::Instruction& instruction : evidence.longest_vector_stream().instructions) {
        const isa::Shape& shape = evidence.shape(instruction.shape);
        for (const isa::Region& region : shape.regions) {
            if (region.memory == Memory::Ub) {
                const isa::ByteRange span = touched_span(shape, region, instruction);
                spans.emplace(span.begin, span.end);
            }
        }
    }
    return spans;
}

uint64_t moved(const Gaps& gaps, uint64_t address) {
    uint64_t shift = 0;
    for (const Gap& gap : gaps) {
        shift += gap.offset_bytes <= address ? gap.bytes : 0;
    }
    return address + shift;
}

isa::Addresses moved(const Gaps& gaps, isa::Addresses addresses) {
    std::ranges::transform(addresses, addresses.begin(), [&](uint64_t address) { return moved(gaps, address); });
    return addresses;
}

class LayoutSearch {
public:
    explicit LayoutSearch(const Evidence& evidence)
        : evidence_(evidence), samples_(samples_of(evidence)), spans_(spans_of(evidence)),
          first_conflicts_(conflicts_with({})) {
        for (const isa::Buffer& buffer : evidence.launch.buffers) {
            if (buffer.memory == Memory::Ub && !buffer.only_in_smaller_blocks) {
                buffers_.push_back(&buffer);
            }
        }
        std::ranges::stable_sort(buffers_, {}, &isa::Buffer::offset_bytes);
        for (const auto& [begin, end] : spans_) {
            used_bytes_ = std::max(used_bytes_, end);
        }
    }

    std::optional<BufferLayout> run() {
        if (first_conflicts_ == 0) {
            return std::nullopt;
        }
        Gaps gaps = descend(places(false));
        if (const Gaps all = places(true); cost_of(gaps) > 0.5 && all.size() > gaps.size()) {
            const Gaps finer = descend(all);
            gaps = cost_of(finer) < cost_of(gaps) - 0.1 ? finer : gaps;
        }
        std::erase_if(gaps, [](const Gap& gap) { return gap.bytes == 0; });
        if (gaps.empty()) {
            return std::nullopt;
        }
        return BufferLayout{gaps, buffers_.empty() ? nullptr : buffers_.back(),
                            excess_of(gaps, evidence_.launch.high_water_bytes[index_of(Memory::Ub)]),
                            excess_of(gaps, used_bytes_) != 0};
    }

private:
    /// By how much the gaps push `top_bytes` past the end of UB.
    uint64_t excess_of(const Gaps& gaps, uint64_t top_bytes) const {
        const uint64_t ub_bytes = evidence_.hardware.memory_bytes[index_of(Memory::Ub)];
        return std::max(moved(gaps, top_bytes), ub_bytes) - ub_bytes;
    }

    const isa::Buffer* holder_of(uint64_t address) const {
        const auto holder = std::ranges::find_if(
            buffers_, [&](const isa::Buffer* buffer) { return address - buffer->offset_bytes < buffer->bytes; });
        return holder == buffers_.end() ? nullptr : *holder;
    }

    /// Where a gap may go, by offset. One between two places that no sample lies between would change nothing.
    Gaps places(bool within_buffers) const {
        std::map<uint64_t, Gap> places;
        for (const Sample& sample : samples_) {
            for (size_t operand = 0; operand < sample.addresses.size() && places.size() < most_places; ++operand) {
                if (evidence_.shape(sample.shape).vector.operands[operand].block_mask == 0) {
                    continue;
                }
                const uint64_t address = sample.addresses[operand];
                const isa::Buffer* holder = holder_of(address);
                const bool in_queue = holder != nullptr && holder->queue != 0;
                if (holder != nullptr) {
                    const isa::Buffer* first =
                        in_queue ? *std::ranges::find(buffers_, holder->queue, &isa::Buffer::queue) : holder;
                    places.try_emplace(first->offset_bytes, Gap{first->offset_bytes, first});
                }
                // The rows that a loop steps through cannot be moved one by one.
                if (within_buffers && !in_queue && !evidence_.is_library(sample.shape) &&
                    !evidence_.use(sample.shape).steps_evenly()) {
                    places.try_emplace(address, Gap{address, holder, sample.shape});
                }
            }
        }
        Gaps gaps;
        for (const auto& [offset, gap] : places) {
            const auto crosses = [at = offset](const auto& span) { return span.first < at && at < span.second; };
            if (offset != 0 && std::ranges::none_of(spans_, crosses)) {
                gaps.push_back(gap);
            }
        }
        return gaps;
    }

    /// In cycles for each repeat.
    double conflicts_of(uint32_t shape, const isa::Addresses& addresses) {
        const auto [known, is_new] = conflicts_.try_emplace({shape, addresses});
        if (is_new) {
            isa::VectorShape part = evidence_.shape(shape).vector;
            const uint32_t repeats = part.repeats;
            const uint32_t parts = repeats > samples_per_instruction * sampled_repeats ? samples_per_instruction : 1;
            part.repeats = parts == 1 ? repeats : sampled_repeats;
            for (uint32_t index = 0; index < parts; ++index) {
                const uint64_t first = (repeats - part.repeats) * (2 * index + 1) / (2 * parts);
                isa::Addresses starts = addresses;
                for (size_t operand = 0; operand < starts.size(); ++operand) {
                    starts[operand] += first * part.operands[operand].repeat_stride * block_bytes;
                }
                known->second += timing::conflict_cycles(evidence_.hardware.ub_banks, part, starts);
            }
            known->second /= std::max(1U, parts * part.repeats);
        }
        return known->second;
    }

    double conflicts_with(const Gaps& gaps) {
        double cycles = 0;
        for (const Sample& sample : samples_) {
            cycles += sample.weight * conflicts_of(sample.shape, moved(gaps, sample.addresses));
        }
        return cycles;
    }

    /// 1 for the kernel as it is, less with fewer conflicts, and 2 for gaps that do not fit.
    double cost_of(const Gaps& gaps) {
        const uint64_t last_bytes = buffers_.empty() ? 0 : buffers_.back()->bytes;
        if (excess_of(gaps, used_bytes_) > last_bytes / spare_fraction ||
            excess_of(gaps, evidence_.launch.high_water_bytes[index_of(Memory::Ub)]) > last_bytes / 2) {
            return 2;
        }
        const auto lines = std::ranges::count_if(gaps, [](const Gap& gap) { return gap.bytes != 0; }) +
                           (excess_of(gaps, used_bytes_) != 0 ? 2 : 0);
        return conflicts_with(gaps) / first_conflicts_ + cost_of_gap * static_cast<double>(lines);
    }

    Gaps descend(Gaps from) {
        const config::Hardware::UbBanks& banks = evidence_.hardware.ub_banks;
        const uint64_t layer_bytes = uint64_t{banks.groups} * banks.rows * block_bytes;
        Gaps best = from;
        double best_cost = cost_of(best);
        const auto consider = [&](const Gaps& tried) {
            if (const double cost = cost_of(tried); cost < best_cost) {
                best_cost = cost;
                best = tried;
            }
        };
        for (unsigned step = 0; step < most_steps; ++step) {
            const double cost_before = best_cost;
            for (size_t index = 0; index < from.size(); ++index) {
                const uint64_t start = moved(from, from[index].offset_bytes) - from[index].bytes;
                const uint64_t to_next_layer = round_up(start, layer_bytes) - start;
                for (const uint64_t bytes :
                     {uint64_t{0}, uint64_t{repeat_bytes}, to_next_layer, to_next_layer + repeat_bytes}) {
                    Gaps tried = from;
                    tried[index].bytes = bytes;
                    consider(tried);
                    if (index + 1 < from.size()) {
                        tried[index + 1].bytes ^= repeat_bytes;
                        consider(tried);
                    }
                }
            }
            if (best_cost == cost_before) {
                break;
            }
            from = best;
        }
        return best;
    }

    const Evidence& evidence_;
    std::vector<Sample> samples_;
    std::set<std::pair<uint64_t, uint64_t>> spans_;
    std::map<std::pair<uint32_t, isa::Addresses>, double> conflicts_;
    double first_conflicts_;
    std::vector<const isa::Buffer*> buffers_; ///< By offset
    uint64_t used_bytes_ = 0;
};

} // namespace

std::optional<BufferLayout> better_layout(const Evidence& evidence) { return LayoutSearch(evidence).run(); }

Trial with_layout(const isa::Launch& launch, const BufferLayout& layout) {
    TraceEditor editor(launch);
    editor.rewrite([&](size_t index, isa::Instruction instruction) {
        if (launch.shapes[instruction.shape].opcode == isa::Opcode::Vector) {
            instruction.addresses = moved(layout.gaps, instruction.addresses);
        }
        editor.replace(index, instruction);
    });
    return {.launch = editor.finish()};
}

} // namespace davsim::analysis

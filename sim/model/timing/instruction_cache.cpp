#include "model/timing/instruction_cache.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "common/base/units.h"

namespace davsim::timing {
namespace {

constexpr uint64_t line_bytes = 2 * KiB;
/// The bits of `CodeLines`, less `not_placed`. Longer code wraps round, and still does not fit the largest cache.
constexpr uint64_t most_lines = 63;
constexpr CodeLines all_lines = ~CodeLines{0};

} // namespace

CodeLayout::CodeLayout(const config::Hardware& hardware, const isa::Launch& launch, const Costs& costs)
    : launch_(launch), costs_(costs), operation_bytes_(hardware.instruction_cache.operation_bytes),
      by_shape_(launch.shapes.size(), not_placed), by_path_(launch.code.paths.size(), not_placed),
      by_segment_(launch.code.segments.size()) {}

CodeLines CodeLayout::take(double operations) {
    const uint64_t first = bytes_ / line_bytes;
    bytes_ += static_cast<uint64_t>(operations * operation_bytes_);
    CodeLines lines = 0;
    for (uint64_t line = first; line <= std::min(bytes_ / line_bytes, first + most_lines); ++line) {
        lines |= CodeLines{1} << line % most_lines;
    }
    return lines;
}

void CodeLayout::place(const isa::Instruction& instruction) {
    const isa::Preamble& preamble = instruction.preamble;
    if (CodeLines& path = by_path_[preamble.path]; path == not_placed) {
        path = 0;
        for (const isa::SegmentRuns& runs : launch_.code.paths[preamble.path]) {
            CodeLines& segment = by_segment_[runs.segment];
            segment = segment != 0 ? segment : take(launch_.code.segments[runs.segment].operations.size());
            path |= segment;
        }
    }
    if (CodeLines& lines = by_shape_[instruction.shape]; lines == not_placed) {
        const Cost& cost = costs_.by_shape[instruction.shape];
        CodeLines& call = by_call_[{cost.shape->site, cost.opcode, cost.pipe}];
        const Tick library = cost.issue + preamble.calls * costs_.call + preamble.queue_calls * costs_.queue_call +
                             (cost.opcode == isa::Opcode::ScalarWork ? cost.occupancy : 0);
        lines = call = call != 0 ? call : take(cycles_of(library));
    }
}

CodePlace CodeHistory::place_of(const std::string& kernel, uint64_t cache_bytes) const {
    uint64_t bytes_since = 0;
    for (const auto& [name, bytes] : kernels_) {
        bytes_since += round_up(bytes, line_bytes);
        if (name == kernel) {
            return bytes_since <= cache_bytes ? CodePlace::Cores : CodePlace::L2;
        }
    }
    return CodePlace::Dram;
}

void CodeHistory::ran(const std::string& kernel, uint64_t bytes) {
    auto known = std::ranges::find(kernels_, kernel, &decltype(kernels_)::value_type::first);
    if (known == kernels_.end()) {
        known = kernels_.emplace(known, kernel, 0);
    }
    known->second = std::max(known->second, bytes);
    std::rotate(kernels_.begin(), known, known + 1);
}

InstructionCache::InstructionCache(const config::Hardware& hardware, CodeLayout& layout, CodePlace place,
                                   Tick& queue_free_at)
    : layout_(layout), queue_free_at_(queue_free_at),
      capacity_lines_(hardware.instruction_cache.size_bytes / line_bytes),
      fill_gap_(ticks_of_seconds(hardware.instruction_cache.cold_gap_seconds, hardware.clock_hz)),
      miss_(ticks_of_seconds(hardware.instruction_cache.miss_seconds, hardware.clock_hz)),
      cold_miss_(ticks_of_seconds(hardware.instruction_cache.cold_miss_seconds, hardware.clock_hz)),
      held_(place == CodePlace::Cores ? all_lines : 0), in_l2_(place == CodePlace::Dram ? 0 : all_lines) {}

/// Where the code is cold, so are the arguments and the stack, and each of them costs one miss.
Tick InstructionCache::first_touches() {
    cold_ticks_ = in_l2_ == 0 ? 2 * cold_miss_ : 0;
    return cold_ticks_;
}

CodeLines InstructionCache::misses(const isa::Instruction& instruction) {
    layout_.place(instruction);
    return layout_.lines_of(instruction) & ~held_;
}

Tick InstructionCache::fill(CodeLines lines, Tick time) {
    const CodeLines line = CodeLines{1} << std::countr_zero(lines);
    held_ |= line;
    oldest_first_.push_back(line);
    if (oldest_first_.size() > capacity_lines_) {
        held_ &= ~oldest_first_.front();
        oldest_first_.pop_front();
    }
    if ((std::exchange(in_l2_, in_l2_ | line) & line) != 0) {
        return time + miss_;
    }
    const Tick start = std::max(time, queue_free_at_);
    queue_free_at_ = start + fill_gap_;
    ++cold_fills_;
    cold_ticks_ += start + cold_miss_ - time;
    return start + cold_miss_;
}

} // namespace davsim::timing

#include "model/check/flag_counters.h"

#include <fmt/core.h>

#include "common/base/names.h"
#include "common/isa/cross_core_flag.h"

namespace davsim::check {
namespace {

const SourceLocation& site_of_set(const isa::Launch& launch, const isa::Instruction& wait) {
    for (const isa::Stream& stream : launch.streams) {
        for (const isa::Instruction& instruction : stream.instructions) {
            const isa::Shape& shape = launch.shapes[instruction.shape];
            if (shape.opcode == isa::Opcode::Arrive && instruction.addresses[0] == wait.addresses[0]) {
                return launch.sites[shape.site];
            }
        }
    }
    return launch.sites[launch.shapes[wait.shape].site];
}

} // namespace

void FlagCounters::awaited(const Step& wait, const OtherStreams& senders) {
    const std::optional<uint32_t> flag = isa::awaited_flag(wait.instruction);
    if (!flag) {
        return;
    }
    std::deque<Wait>& waits = waits_[{wait.stream, *flag}];
    if (waits.size() == isa::most_pending_signals) {
        if (Clock{.others = senders}.ended_elsewhere(wait.stream, index_of(waits.front().pipe)) <=
            waits.front().index) {
            unsafe_waits_.try_emplace(wait.shape.site, isa::InstructionId{wait.stream, wait.index});
        }
        waits.pop_front();
    }
    waits.push_back({wait.index, wait.shape.pipe});
}

std::vector<results::Finding> FlagCounters::findings() const {
    std::vector<results::Finding> findings;
    for (const auto& [site, wait] : unsafe_waits_) {
        results::merge(findings, flag_overflow(launch_, wait, Severity::Warning));
    }
    return findings;
}

results::Finding flag_overflow(const isa::Launch& launch, isa::InstructionId wait, Severity severity) {
    const isa::Instruction& instruction = launch.streams[wait.stream].instructions[wait.index];
    const uint32_t flag = *isa::awaited_flag(instruction);
    return {.kind = Fault::FlagMisuse,
            .severity = severity,
            .message = fmt::format(
                "the chip hangs or faults if cross-core flag {} gets more than {} sets ahead of its waits, {}", flag,
                isa::most_pending_signals,
                severity == Severity::Error ? "as it does here" : "and only timing keeps it from that here"),
            .fix = fmt::format("after every {} sets, wait for a flag that the other core sets in return",
                               isa::most_pending_signals),
            .locations = {{site_of_set(launch, instruction)},
                          {launch.sites[launch.shapes[instruction.shape].site], "it is waited for here"}}};
}

} // namespace davsim::check

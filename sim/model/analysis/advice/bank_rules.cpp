// The rule about operands of the Vector unit that meet in UB's banks.
#include <algorithm>

#include <fmt/core.h>

#include "common/base/text.h"
#include "common/base/units.h"
#include "model/analysis/advice/buffer_layout.h"
#include "model/timing/ub_banks.h"

namespace davsim::analysis {
namespace {

using timing::Cause;

struct Remedy {
    std::string fix;
    std::vector<uint64_t> moved_addresses{}; ///< Of the operands that it moves in UB
};

/// A change of layout that takes away most of an instruction's conflicts; no fix if none is found.
Remedy conflict_remedy(const Evidence& evidence, uint32_t index) {
    const config::Hardware::UbBanks& banks = evidence.hardware.ub_banks;
    const isa::Shape& shape = evidence.shape(index);
    const isa::Addresses& addresses = evidence.seen(index).conflicting;
    const uint32_t lost = timing::conflict_cycles(banks, shape.vector, addresses);
    const auto cures = [&](const isa::VectorShape& vector, uint64_t destination, uint64_t source) {
        return 4 * timing::conflict_cycles(banks, vector,
                                           {addresses[0] + destination, addresses[1], addresses[2] + source}) <=
               lost;
    };
    const auto shift = [&](const char* operands) {
        return fmt::format("start {} of {} {} B further on, for example by giving the buffer before it {} B more in "
                           "InitBuffer",
                           operands, shape.name, repeat_bytes, repeat_bytes);
    };
    // An operand that is also another cannot move alone.
    const bool has_second = shape.vector.operands[2].block_mask != 0;
    const bool own_destination = addresses[0] != addresses[1] && (!has_second || addresses[0] != addresses[2]);
    const auto cures_apart = [&](uint64_t bytes) {
        return cures(shape.vector, addresses[0] == addresses[2] ? bytes : 0, bytes);
    };
    const uint64_t bank_bytes = uint64_t{banks.groups} * banks.rows * block_bytes;
    if (has_second && addresses[1] != addresses[2] && cures_apart(repeat_bytes)) {
        return {shift("the second source"), {addresses[2]}};
    }
    if (own_destination && cures(shape.vector, repeat_bytes, 0)) {
        return {shift("the destination"), {addresses[0]}};
    }
    if (own_destination && has_second && cures(shape.vector, repeat_bytes, repeat_bytes)) {
        return {shift("both the second source and the destination"), {addresses[2], addresses[0]}};
    }
    if (own_destination && (cures(shape.vector, bank_bytes, 0) || cures(shape.vector, bank_bytes, repeat_bytes))) {
        return {fmt::format("put the destination of {} in another {} of UB than its sources{}", shape.name,
                            format_bytes(bank_bytes),
                            has_second ? fmt::format(", and those an odd multiple of {} B apart", repeat_bytes) : ""),
                {addresses[0]}};
    }
    if (has_second && !own_destination && addresses[1] != addresses[2] &&
        (cures_apart(bank_bytes) || cures_apart(bank_bytes + repeat_bytes))) {
        return {
            fmt::format(
                "{} works in place, so put its two sources in different {} of UB, and an odd multiple of {} B apart",
                shape.name, format_bytes(bank_bytes), repeat_bytes),
            {addresses[1], addresses[2]}};
    }
    isa::VectorShape padded = shape.vector;
    uint16_t stride = 0;
    for (isa::VectorOperand& operand : padded.operands) {
        if (operand.block_mask != 0 && operand.block_stride != 0 && operand.block_stride % 2 == 0) {
            stride = std::max(stride, operand.block_stride++);
        }
    }
    if (stride != 0 && 2 * timing::conflict_cycles(banks, padded, addresses) <= lost) {
        return {fmt::format("pad each row in UB by {} B, so that the block stride of {} is {} and not {}, which keeps "
                            "returning to the same banks",
                            block_bytes, shape.name, stride + 1, stride)};
    }
    return {};
}

/// Where the buffers that hold these addresses of UB are set aside.
std::vector<SourceLocation> buffer_lines(const Evidence& evidence, const std::vector<uint64_t>& addresses) {
    std::vector<SourceLocation> lines;
    for (const uint64_t address : addresses) {
        const auto holder = std::ranges::find_if(evidence.launch.buffers, [&](const isa::Buffer& buffer) {
            return buffer.memory == Memory::Ub && !buffer.only_in_smaller_blocks &&
                   address - buffer.offset_bytes < buffer.bytes;
        });
        if (holder != evidence.launch.buffers.end()) {
            lines.push_back(evidence.source_at(holder->site));
        }
    }
    return lines;
}

/// For operands that padding between buffers does not part: those within one buffer, or in none.
std::optional<Proposal> proposal_for_one_call(const Evidence& evidence) {
    const Shapes curable = evidence.shapes_where([&](uint32_t shape) {
        return evidence.seen(shape).bank_conflicts != 0 && !evidence.is_library(shape) &&
               !conflict_remedy(evidence, shape).fix.empty();
    });
    const auto lost_in = [&](uint32_t shape) { return evidence.critical_us(shape, {Cause::BankConflict}); };
    const double lost_us = evidence.critical_us(curable, {Cause::BankConflict});
    if (lost_us == 0) {
        return std::nullopt;
    }
    const uint32_t worst = *std::ranges::max_element(curable, {}, lost_in);
    const Remedy remedy = conflict_remedy(evidence, worst);
    const bool has_others = lost_in(worst) < 0.9 * lost_us;
    return Proposal{.message = fmt::format(
                        "the operands of {}{} meet in the same banks of UB, which takes {} of the time",
                        evidence.shape(worst).name, has_others ? " and other calls" : "", evidence.share(lost_us)),
                    .fix = remedy.fix + (has_others ? "; then see to the others" : ""),
                    .locations = in_turn({buffer_lines(evidence, remedy.moved_addresses), evidence.lines_of({worst}),
                                          evidence.lines_of(curable)}),
                    .least_us = std::max(evidence.figures.time_us - lost_us, evidence.memory_floor_us()),
                    .trial = [curable] {
                        Trial trial;
                        for (const uint32_t shape : curable) {
                            trial.what_if.of(shape).no_bank_conflicts = true;
                        }
                        return std::optional(std::move(trial));
                    }};
}

} // namespace

std::optional<Proposal> bank_conflicts(const Evidence& evidence) {
    const Shapes conflicting =
        evidence.shapes_where([&](uint32_t shape) { return evidence.seen(shape).bank_conflicts != 0; });
    const double lost_us = evidence.critical_us(conflicting, {Cause::BankConflict});
    // Searching costs more than a short run does.
    if (lost_us < (1 - 1 / least_speedup) * evidence.figures.time_us) {
        return std::nullopt;
    }
    const std::optional<BufferLayout> layout = better_layout(evidence);
    if (!layout) {
        return proposal_for_one_call(evidence);
    }
    std::vector<std::string> gaps;
    std::vector<SourceLocation> lines;
    for (const auto& [first, padding_bytes] : *layout) {
        if (padding_bytes != 0) {
            lines.push_back(evidence.source_at(first->site));
            gaps.push_back(fmt::format("{} B free before {}", padding_bytes,
                                       first->name.empty() ? fmt::format("the buffer at offset {}", first->offset_bytes)
                                                           : first->name));
        }
    }
    return Proposal{
        .message = fmt::format(
            "the operands of Vector calls such as {} meet in the same banks of UB, which takes {} of the time",
            evidence.shape(evidence.most_critical(conflicting)).name, evidence.share(lost_us)),
        .fix = fmt::format("leave {}, for example with InitBuffer of a TBuf that is not used", join(gaps, ", and ")),
        .locations = in_turn({lines, evidence.lines_of(conflicting)}),
        .least_us = std::max(evidence.figures.time_us - lost_us, evidence.memory_floor_us()),
        .trial = [&evidence, layout = *layout] { return std::optional(with_layout(evidence.launch, layout)); },
        .copies_trace = true};
}

} // namespace davsim::analysis

// Rules about operands of the Vector unit that meet in UB's banks. Each trial makes just the change that is named.
#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "common/base/text.h"
#include "common/base/units.h"
#include "model/analysis/advice/buffer_layout.h"
#include "model/analysis/advice/trace_editor.h"
#include "model/timing/ub_banks.h"

namespace davsim::analysis {
namespace {

using timing::Cause;

std::string name_of(const isa::Buffer& buffer) {
    return buffer.name.empty() ? fmt::format("the buffer at offset {}", buffer.offset_bytes) : buffer.name;
}

std::string place_of(const Evidence& evidence, const Gap& gap) {
    if (gap.shape == timing::no_shape) {
        return name_of(*gap.buffer);
    }
    return fmt::format("the operand of {} that starts at byte {} of {}", evidence.shape(gap.shape).name,
                       gap.offset_bytes - (gap.buffer ? gap.buffer->offset_bytes : 0),
                       gap.buffer ? name_of(*gap.buffer) : "UB");
}

std::string fix_for(const Evidence& evidence, const BufferLayout& layout) {
    std::vector<std::string> gaps;
    bool between_buffers = true;
    for (const Gap& gap : layout.gaps) {
        gaps.push_back(fmt::format("{} B free before {}", gap.bytes, place_of(evidence, gap)));
        between_buffers = between_buffers && gap.shape == timing::no_shape;
    }
    std::string fix = fmt::format("leave {}, {}", join(gaps, ", and "),
                                  between_buffers ? "for example with InitBuffer of a TBuf that is not used"
                                                  : "and move up all that follows");
    if (layout.excess_bytes != 0) {
        fix += fmt::format("; for that to fit, make {} {} B smaller, {}", name_of(*layout.last), layout.excess_bytes,
                           layout.shrinks_tile ? "and the tile with it, but no other buffer" : "whose end is not used");
    }
    return fix;
}

/// With a block more in each row.
isa::VectorShape with_odd_strides(isa::VectorShape vector) {
    for (isa::VectorOperand& operand : vector.operands) {
        operand.block_stride += operand.block_mask != 0 && operand.block_stride != 0 && operand.block_stride % 2 == 0;
    }
    return vector;
}

} // namespace

std::optional<Proposal> conflicting_buffers(const Evidence& evidence) {
    const Shapes conflicting =
        evidence.shapes_where([&](uint32_t shape) { return evidence.seen(shape).bank_conflicts != 0; });
    const double lost_us = evidence.critical_us(conflicting, {Cause::BankConflict});
    // Searching costs more than a short run does.
    if (lost_us < (1 - 1 / least_speedup) * evidence.figures.time_us) {
        return std::nullopt;
    }
    const std::optional<BufferLayout> layout = better_layout(evidence);
    if (!layout) {
        return std::nullopt;
    }
    std::vector<SourceLocation> lines;
    for (const Gap& gap : layout->gaps) {
        lines.push_back(gap.buffer ? evidence.source_at(gap.buffer->site) : evidence.source_of(gap.shape));
    }
    const uint32_t worst = *std::ranges::max_element(
        conflicting, {}, [&](uint32_t shape) { return evidence.critical_us(shape, {Cause::BankConflict}); });
    return Proposal{
        .message = fmt::format(
            "the operands of Vector calls such as {} meet in the same banks of UB, which takes {} of the time",
            evidence.shape(worst).name, evidence.share(lost_us)),
        .fix = fix_for(evidence, *layout),
        .locations = in_turn({lines, evidence.lines_of(conflicting)}),
        .least_us = std::max(evidence.figures.time_us - lost_us, evidence.memory_floor_us()),
        .trial = [&evidence, layout = *layout] { return std::optional(with_layout(evidence.launch, layout)); },
        .copies_trace = true};
}

std::optional<Proposal> conflicting_strides(const Evidence& evidence) {
    const config::Hardware::UbBanks& banks = evidence.hardware.ub_banks;
    const Shapes strided = evidence.shapes_where([&](uint32_t index) {
        const isa::VectorShape& vector = evidence.shape(index).vector;
        const isa::Addresses& addresses = evidence.seen(index).conflicting;
        return evidence.seen(index).bank_conflicts != 0 && !evidence.is_library(index) &&
               2 * timing::conflict_cycles(banks, with_odd_strides(vector), addresses) <=
                   timing::conflict_cycles(banks, vector, addresses);
    });
    const double lost_us = evidence.critical_us(strided, {Cause::BankConflict});
    if (lost_us == 0) {
        return std::nullopt;
    }
    const isa::Shape& worst = evidence.shape(evidence.most_critical(strided));
    const uint16_t stride =
        std::ranges::max(worst.vector.operands, {}, [](const isa::VectorOperand& operand) {
            return operand.block_mask != 0 && operand.block_stride % 2 == 0 ? operand.block_stride : 0;
        }).block_stride;
    return Proposal{
        .message = fmt::format("the blocks of an operand of {} lie in the same banks of UB, which takes {} of the time",
                               worst.name, evidence.share(lost_us)),
        .fix = fmt::format("pad each row in UB by {} B, so that the block stride of {} is {} and not {}{}", block_bytes,
                           worst.name, stride + 1, stride,
                           evidence.lines_of(strided).size() > 1 ? ", and odd on the other lines too" : ""),
        .locations = evidence.lines_of(strided),
        .least_us = std::max(evidence.figures.time_us - lost_us, evidence.memory_floor_us()),
        .trial =
            [&launch = evidence.launch, strided] {
                TraceEditor editor(launch);
                std::map<uint32_t, uint32_t> padded;
                for (const uint32_t index : strided) {
                    isa::Shape shape = launch.shapes[index];
                    shape.vector = with_odd_strides(shape.vector);
                    padded[index] = editor.add_shape(std::move(shape));
                }
                editor.rewrite([&](size_t index, isa::Instruction instruction) {
                    const auto found = padded.find(instruction.shape);
                    instruction.shape = found == padded.end() ? instruction.shape : found->second;
                    editor.replace(index, instruction);
                });
                return std::optional(Trial{.launch = editor.finish()});
            },
        .copies_trace = true};
}

} // namespace davsim::analysis

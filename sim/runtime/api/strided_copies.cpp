// The Ascend 950's loop mode, in which the copy engine repeats each copy in two nested loops. Such a copy becomes one
// StridedCopy with four axes: the elements of a burst, the bursts, and the two loops.
#include "runtime/api/strided_copies.h"

#include <optional>

#include "common/base/units.h"
#include "davsim/checks.h"
#include "davsim/rules.h"

namespace davsim::ascendc {
namespace {

using AscendC::DataCopyMVType;
using AscendC::LoopModeParams;

struct LoopRegisters {
    std::optional<LoopModeParams> inwards;
    std::optional<LoopModeParams> outwards;
    Site site = nullptr; ///< The line that last switched loops on

    /// Runs when the block ends, and warns of a mode that is left on.
    ~LoopRegisters() {
        if ((inwards || outwards) && is_checking()) {
            report({.kind = Fault::FlagMisuse,
                    .severity = Severity::Warning,
                    .message = "loop mode is still on when the kernel ends, so the next kernel's copies would loop too",
                    .fix = "call ResetLoopModePara after the last copy that loops",
                    .site = site});
        }
    }
};

std::optional<LoopModeParams> loops_between(Address destination, Address source) {
    const auto& registers = core_state<LoopRegisters>();
    if (source.memory == Memory::Global && destination.memory == Memory::Ub) {
        return registers.inwards;
    }
    return source.memory == Memory::Ub && destination.memory == Memory::Global ? registers.outwards : std::nullopt;
}

} // namespace

void set_copy_loops(const LoopModeParams* loops, DataCopyMVType direction) {
    const LibraryCall call(LibraryCost::Call);
    auto& registers = core_state<LoopRegisters>();
    const bool is_inwards = direction == DataCopyMVType::OUT_TO_UB;
    (is_inwards ? registers.inwards : registers.outwards) = loops != nullptr ? std::optional(*loops) : std::nullopt;
    if (loops == nullptr) {
        return;
    }
    registers.site = current_site();
    const auto is_off_block = [&](uint32_t rounds, uint64_t source_stride, uint64_t destination_stride) {
        return rounds > 1 && (is_inwards ? destination_stride : source_stride) % block_bytes != 0;
    };
    if (is_off_block(loops->loop1Size, loops->loop1SrcStride, loops->loop1DstStride) ||
        is_off_block(loops->loop2Size, loops->loop2SrcStride, loops->loop2DstStride)) {
        report({.kind = Fault::Misaligned, .message = "a loop's stride in UB is not a multiple of 32 B"});
    }
}

bool is_in_loop_mode(Address destination, Address source) { return loops_between(destination, source).has_value(); }

void copy_in_loops(Address destination, Address source, const Bursts& bursts, const Padding& padding, bool is_compact) {
    const uint16_t size = padding.element_bytes;
    StridedCopy copy{.axes = {{size, size, bursts.bytes / size},
                              {bursts.source_stride_bytes, bursts.destination_stride_bytes, bursts.count}},
                     .pad_bits = padding.bits,
                     .element_bytes = size,
                     .pad = padding.bits == unset_padding ? StridedCopy::Pad::Undefined : StridedCopy::Pad::Constant};
    const auto to_block_end = [&](uint64_t bytes) { return (round_up<uint64_t>(bytes, block_bytes) - bytes) / size; };
    if (destination.memory == Memory::Global) {
        copy.atomic = atomic_mode();
    } else if (is_compact) {
        copy.tail_elements = to_block_end(uint64_t{bursts.bytes} * bursts.count);
    } else {
        copy.axes[0].before = padding.left_bytes / size;
        copy.axes[0].after =
            padding.right_bytes / size + to_block_end(padding.left_bytes + bursts.bytes + padding.right_bytes);
    }
    if (const std::optional<LoopModeParams> loops = loops_between(destination, source)) {
        copy.axes[2] = {loops->loop1SrcStride, loops->loop1DstStride, loops->loop1Size};
        copy.axes[3] = {loops->loop2SrcStride, loops->loop2DstStride, loops->loop2Size};
    }
    copy_strided(destination, source, copy);
}

} // namespace davsim::ascendc

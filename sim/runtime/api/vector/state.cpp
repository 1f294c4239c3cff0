// The Vector unit's mask. In normal mode its two words have a bit for each lane of a repeat, and in counter mode the
// low word is a count of elements. It outlives a call: one that is given a mask leaves it set, and one that is given a
// count leaves a full mask in normal mode.
#include "runtime/api/vector/state.h"

#include <fmt/core.h>

#include "davsim/checks.h"

namespace davsim::ascendc {
namespace {

using AscendC::MaskMode;
using AscendC::SaturationMode;

void set_length(VectorState& state, uint64_t length, MaskMode mode) {
    const Lanes lanes = mode == MaskMode::COUNTER ? length : Lanes::leading(length, 1);
    state.mask_is_length = mode == MaskMode::NORMAL && length > 1;
    state.mask_low = lanes.low;
    state.mask_high = lanes.high;
}

/// In counter mode the chip reads the low word as a count, even if it was meant as a bit for each lane.
void check_count(const VectorState& state) {
    constexpr uint64_t more_than_any_ub_holds = 1 << 22;
    const bool runs_away = state.mask_low >= more_than_any_ub_holds;
    if (!runs_away && !state.mask_is_length) {
        return;
    }
    const std::string message =
        fmt::format("the mask is still in counter mode, so the chip reads its bits {:#x} as a count of {} elements{}",
                    state.mask_low, state.mask_low, runs_away ? " and runs off the end of UB" : "");
    const RelatedLine cause{state.counter_mode_from, "counter mode is switched on here"};
    const Complaint complaint{.kind = runs_away ? Fault::OutOfBounds : Fault::FlagMisuse,
                              .severity = runs_away ? Severity::Error : Severity::Warning,
                              .message = message.c_str(),
                              .fix = "call SetMaskNorm first, or give a count with SetVectorMask<T, MaskMode::COUNTER>",
                              .related = &cause,
                              .related_count = 1};
    runs_away ? stop(complaint) : report(complaint);
}

void reset_mask(VectorState& state) {
    state.mask_is_length = false;
    state.mode = MaskMode::NORMAL;
    state.mask_low = state.mask_high = ~uint64_t{0};
}

bool& saturation_flag(SaturationMode mode) {
    auto& state = core_state<VectorState>();
    return mode == SaturationMode::FLOAT ? state.saturate_floats : state.saturate_casts;
}

} // namespace

VectorState::~VectorState() {
    if (mode == MaskMode::COUNTER && is_checking()) {
        report({.kind = Fault::FlagMisuse,
                .severity = Severity::Warning,
                .message = "the mask is still in counter mode when the kernel ends, so the next kernel could read its "
                           "masks as counts",
                .fix = "call SetMaskNorm after the last call in counter mode",
                .site = counter_mode_from});
    }
}

Lanes lanes_for(const LaneRequest& request, unsigned widest_bits) {
    auto& state = core_state<VectorState>();
    if (request.sets_mask && !request.is_count && state.mode == MaskMode::NORMAL) {
        checked(widest_bits <= 16 ? Rule::MaskOf16Bits : Rule::MaskOf32Bits, request.mask.count);
    }
    if (request.sets_mask && request.is_count) {
        reset_mask(state);
        return request.mask.count;
    }
    if (request.sets_mask && request.mask.words) {
        // Kernels pass an array of one word where a repeat has no more than 64 lanes.
        state.mask_is_length = false;
        state.mask_low = request.mask.words[0];
        state.mask_high = widest_bits <= 16 && state.mode == MaskMode::NORMAL ? request.mask.words[1] : 0;
    } else if (request.sets_mask) {
        set_length(state, request.mask.count, MaskMode::NORMAL);
    }
    if (state.mode == MaskMode::COUNTER && this_core().has(CoreKind::Vector)) {
        check_count(state);
    }
    return state.mode == MaskMode::COUNTER ? state.mask_low
                                           : Lanes::masked(state.mask_low, state.mask_high, request.repeats);
}

Arithmetic under_saturation_flags(Arithmetic arithmetic) {
    const auto& state = core_state<VectorState>();
    arithmetic.saturate_floats = state.saturate_floats;
    arithmetic.wrap_casts = !state.saturate_casts;
    return arithmetic;
}

void reset_vector_state() { reset_mask(core_state<VectorState>()); }

void set_mask_mode(MaskMode mode) {
    const LibraryCall call;
    auto& state = core_state<VectorState>();
    state.mode = mode;
    state.counter_mode_from = current_site();
}

void set_mask_words(uint64_t high, uint64_t low) {
    const LibraryCall call;
    auto& state = core_state<VectorState>();
    state.mask_is_length = false;
    state.mask_high = high;
    state.mask_low = low;
}

void set_mask_length(uint32_t length, MaskMode mode) {
    const LibraryCall call;
    set_length(core_state<VectorState>(), length, mode);
}

void set_saturation(SaturationMode mode, bool saturates) {
    const LibraryCall call;
    saturation_flag(mode) = saturates;
}

bool saturation(SaturationMode mode) {
    const LibraryCall call;
    return saturation_flag(mode);
}

} // namespace davsim::ascendc

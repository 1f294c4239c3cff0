// Entering and leaving a vector function, which is given the core's modes and mask.
#include "ascendc/control_register.h"
#include "ascendc/reg/types.h"
#include "runtime/api/vector/state.h"

namespace davsim::ascendc {

bool enter_vector_function(const void* frame) {
    const LibraryCall call;
    const auto& state = core_state<VectorState>();
    return reg::enter({.saturates_floats = state.saturate_floats,
                       .saturates_integers = state.saturate_casts,
                       .casts_choose = (control_register() >> global_saturation_bit & 1) == 0},
                      frame);
}

void leave_vector_function() { reg::leave(); }

uint64_t vector_mask_word(bool high) {
    const auto& state = core_state<VectorState>();
    return high ? state.mask_high : state.mask_low;
}

} // namespace davsim::ascendc

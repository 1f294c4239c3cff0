// Gives a vector function the core's registers that it depends on.
#include "ascendc/control_register.h"
#include "ascendc/reg/types.h"
#include "runtime/api/vector/state.h"

namespace davsim::ascendc {

bool enter_vector_function(const void* frame) {
    const LibraryCall call;
    const auto has = [bits = control_register()](unsigned bit) { return (bits >> bit & 1) != 0; };
    return reg::enter({.saturates_floats = !has(no_saturation_bit),
                       .saturates_integers = !has(59),
                       .keeps_small_nan = has(50),
                       .casts_choose = !has(60)},
                      frame);
}

void leave_vector_function() { reg::leave(); }

uint64_t vector_mask_word(bool high) {
    const auto& state = core_state<VectorState>();
    return high ? state.mask_high : state.mask_low;
}

} // namespace davsim::ascendc

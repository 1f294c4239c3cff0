// A backward liveness analysis of lanes. A load takes a whole register, so the last one of a row reads on into bytes
// that a copy may be writing. That is no race if masks leave those lanes unused.
//
// A pass backwards through the function's last instructions finds how many leading bytes of each result are used, where
// a mask limits the operands that come before it in `needs`. The rest is taken off what each load counts as having
// read.
#include <algorithm>
#include <ranges>

#include "common/base/units.h"
#include "runtime/execute/registers/function.h"

namespace davsim::reg {
namespace {

constexpr size_t most_scanned = 256;

void trim(Place::Touched& touched, uint32_t used_bytes) {
    const int64_t used_end = round_up<int64_t>(touched.last_start + used_bytes, used_bytes == 0 ? 1 : block_bytes);
    touched.open.end = std::min(touched.open.end, used_end);
}

} // namespace

void Function::trim_unused_tails() {
    if (!std::exchange(has_short_mask_, false)) {
        return;
    }
    const auto noted = [&](uint32_t value) -> Place& {
        Place& place = places_[value - 1];
        if (place.later.function_clock != clock_) {
            place.later = {clock_};
        }
        return place;
    };
    for (const uint32_t number : sequence_ | std::views::reverse | std::views::take(most_scanned)) {
        const isa::RegisterInstruction& instruction = instructions_[number];
        Place& place = noted(instruction.value);
        if (!std::exchange(place.later.runs, true) && place.loads_lanes_in_order && place.later.used_bytes) {
            trim(place.touched, *place.later.used_bytes);
        }
        uint32_t active_bytes = register_bytes;
        for (const uint32_t need : instruction.needs | std::views::reverse) {
            if (need != 0 && need <= places_.size()) {
                Place& maker = noted(need);
                maker.later.used_bytes = std::max(maker.later.used_bytes.value_or(0), active_bytes);
                // A mask that is made again has lost the length that it had here.
                active_bytes = maker.later.runs ? active_bytes : std::min(active_bytes, maker.leading_bytes);
            }
        }
    }
}

} // namespace davsim::reg

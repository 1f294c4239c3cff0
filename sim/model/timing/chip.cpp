#include "model/timing/chip.h"

#include <utility>

#include "model/timing/dispatcher.h"

namespace davsim::timing {

Chip::Chip(config::Hardware hardware)
    : hardware_(std::move(hardware)),
      l2_(hardware_.l2.size_bytes, hardware_.l2.line_bytes, hardware_.l2.ways, hardware_.l2.replacement) {}

LaunchTiming Chip::run(const isa::Launch& launch, const Progress& progress, const Pass& pass) {
    LaunchTiming timing = dispatch(hardware_, l2_, launch, progress, pass);
    const double cores = static_cast<double>(timing.cores.size());
    timing.overhead = ticks_of_seconds(hardware_.launch.overhead_seconds + cores * hardware_.launch.per_core_seconds,
                                       hardware_.clock_hz);
    return timing;
}

void Chip::observe(const isa::HostEvent& event) {
    using enum isa::HostOpcode;
    if (event.opcode == CopyToDevice || event.opcode == CopyOnDevice || event.opcode == Set) {
        l2_.invalidate(event.address, event.bytes);
    }
}

} // namespace davsim::timing

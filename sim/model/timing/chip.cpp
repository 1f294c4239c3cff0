#include "model/timing/chip.h"

#include <utility>

#include "model/timing/dispatcher.h"

namespace davsim::timing {

Chip::Chip(config::Hardware hardware)
    : hardware_(std::move(hardware)),
      l2_(hardware_.l2.size_bytes, hardware_.l2.line_bytes, hardware_.l2.ways, hardware_.l2.replacement) {}

LaunchTiming Chip::run(const isa::Launch& launch, const Progress& progress, const Pass& pass) {
    const Seating seating(hardware_, launch);
    Dispatcher dispatcher(*this, seating.resident_blocks() * seating.width(), progress);
    dispatcher.add(0, launch, pass, 0);
    return dispatcher.run_until(never).value().timing;
}

void Chip::observe(const isa::HostEvent& event) {
    using enum isa::HostOpcode;
    if (event.opcode == CopyToDevice || event.opcode == CopyOnDevice || event.opcode == Set) {
        l2_.invalidate(event.address, event.bytes);
    }
}

} // namespace davsim::timing

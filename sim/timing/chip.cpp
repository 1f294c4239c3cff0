#include "timing/chip.h"

#include <algorithm>
#include <utility>

#include "timing/dispatcher.h"

namespace davsim::timing {

Chip::Chip(config::Hardware hardware)
    : hardware_(std::move(hardware)), l2_(hardware_.l2.size_bytes, hardware_.l2.line_bytes, hardware_.l2.ways) {}

LaunchTiming Chip::run(const isa::Launch& launch, const Progress& progress) {
    LaunchTiming timing = dispatch(hardware_, l2_, launch, progress);
    const double cores = static_cast<double>(timing.cores.size());
    timing.overhead = ticks_of_seconds(hardware_.launch.overhead_seconds + cores * hardware_.launch.per_core_seconds,
                                       hardware_.clock_hz);
    return timing;
}

double Chip::run(const isa::HostEvent& event) {
    using enum isa::HostOpcode;
    if (event.opcode == CopyToDevice || event.opcode == CopyOnDevice || event.opcode == Set) {
        l2_.invalidate(event.address, event.bytes);
    }
    const auto bytes = static_cast<double>(event.bytes);
    const double dram_seconds = bytes / (hardware_.dram.bytes_per_second * hardware_.dram.efficiency);
    switch (event.opcode) {
    case CopyToDevice:
    case CopyToHost: return std::max(bytes / hardware_.host.bytes_per_second, dram_seconds);
    case CopyOnDevice: return 2 * dram_seconds;
    case Set: return dram_seconds;
    default: return 0;
    }
}

} // namespace davsim::timing

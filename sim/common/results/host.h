// The host's timeline. Times count from the program's first call to the runtime; its own code takes none.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "common/results/explanation.h"

namespace davsim::results {

enum class HostLane : uint8_t { Allocation, ToDevice, ToHost, Device };

struct HostSpan {
    HostLane lane = HostLane::Device;
    std::string name; ///< "pinned copy", or a kernel's
    uint32_t stream = 0;
    uint64_t bytes = 0;
    double begin_us = 0;
    double end_us = 0;
    SourceLocation source;
};

/// The four times add up to the run's `total_us`. Where several things run at once, the first of them counts.
struct HostFigures {
    double kernels_us = 0; ///< With copies and fills within the device
    double transfers_us = 0;
    double allocation_us = 0;
    double other_us = 0; ///< Calls and waits with nothing under way
    uint64_t to_device_bytes = 0;
    uint64_t to_host_bytes = 0;
    std::vector<CauseTime> parts{}; ///< Those of the four that take any time, in that order
    std::vector<HostSpan> spans;    ///< Only in a run that keeps schedules
};

} // namespace davsim::results

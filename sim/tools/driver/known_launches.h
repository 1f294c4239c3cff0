// A host's loop makes the very same launch again and again. Such launches share one trace, and so are checked once,
// and timed only until the chip's caches stop changing.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "common/isa/trace.h"
#include "common/results/finding.h"

namespace davsim::driver {

struct KnownLaunch {
    isa::Launch trace;
    std::optional<std::vector<results::Finding>> races; ///< Once they have been looked for
};

class KnownLaunches {
public:
    /// A recent small launch that equals this one, or else this one.
    std::shared_ptr<KnownLaunch> recognise(isa::Launch trace);

private:
    std::unordered_map<std::string, std::shared_ptr<KnownLaunch>> by_bytes_;
    uint64_t held_bytes_ = 0;
};

} // namespace davsim::driver

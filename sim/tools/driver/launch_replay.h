// One launch of a trace, held decoded, to be timed on many chips.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "common/config/hardware.h"
#include "common/isa/trace_file.h"
#include "tools/driver/run.h"

namespace davsim::driver {

class LaunchReplay {
public:
    /// `launch` counts from 1. Throws InputError if the file is bad, or has no such launch.
    LaunchReplay(const std::filesystem::path& trace, size_t launch, bool cold, uint32_t warmup);

    /// Why the program would have run differently on this chip; empty if it would not. That it read the time is no
    /// objection: a benchmark does so only to print it.
    std::string objection_to(const config::Hardware& hardware) const;

    /// Heeds no objection. Throws InputError if the launch cannot be timed there.
    results::LaunchFigures time(const config::Hardware& hardware) const;

private:
    isa::RunSettings settings_;
    std::vector<isa::Record> records_; ///< They end with the launch
    size_t launches_ = 0;              ///< Among them
    RunOptions options_{.check = false, .advice = false};
};

/// Whether a program that asks for its chip's cores and sizes would get other answers from the two.
bool differ_in_shape(const config::Hardware& one, const config::Hardware& other);

} // namespace davsim::driver

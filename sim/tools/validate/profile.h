// Measurements in the CSV files of the vendor's profiler.
#pragma once

#include "tools/validate/cases.h"

namespace davsim::validate {

struct Profile {
    Figures figures;
    std::optional<double> clock_mhz; ///< During the run
};

/// `path` is an op_summary of `msprof`, OpBasicInfo or PipeUtilization of `msprof op`, or a folder with them below it.
/// `op` chooses among operators by a part of the name. `launch` matters only where davsim wrote the folder.
/// Throws InputError.
Profile read_profile(const std::filesystem::path& path, unsigned launch, const std::string& op);

} // namespace davsim::validate

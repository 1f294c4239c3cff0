// A calibration as a hardware file, as text and as JSON. docs/calibrate.md describes them.
#pragma once

#include <filesystem>
#include <string>

#include "tools/calibrate/calibration.h"
#include "tools/report/style.h"

namespace davsim::calibrate {

/// `path` is where it will be, since it names its base from there.
std::string hardware_file_text(const Calibration& calibration, const std::filesystem::path& path);
std::string calibration_text(const Calibration& calibration, report::Style style);
std::string calibration_json(const Calibration& calibration);

} // namespace davsim::calibrate

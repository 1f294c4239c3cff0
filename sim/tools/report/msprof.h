// The CSV files of the vendor's profiler, as `msprof op` writes them for Atlas A2.
#pragma once

#include <string>
#include <vector>

#include "common/results/figures.h"

namespace davsim::report {

struct CsvFile {
    std::string name;
    std::string text;
};

/// The files with their headers and no rows.
std::vector<CsvFile> msprof_files();

/// The launch must have its counters.
std::vector<CsvFile> msprof_files(const results::LaunchFigures& launch);

} // namespace davsim::report

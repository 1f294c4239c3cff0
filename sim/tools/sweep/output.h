// A sweep's results for a spreadsheet, a terminal and a browser.
#pragma once

#include <filesystem>

#include "tools/report/style.h"
#include "tools/sweep/summary.h"

namespace davsim::sweep {

/// Writes `draft` a row at a time, and renames it.
void write_csv(const Plan& plan, const ResultIndex& results, const Summary& summary, const std::filesystem::path& draft,
               const std::filesystem::path& file);

std::string summary_text(const Plan& plan, const Summary& summary, const std::filesystem::path& directory,
                         const report::Style& style);

std::string summary_page(const Plan& plan, const Summary& summary);

} // namespace davsim::sweep

// The files that a sweep puts beside the user's own in its directory. It knows its own by how they begin, since the
// working state may have been deleted.
#pragma once

#include <filesystem>
#include <string_view>

#include "tools/sweep/store.h"

namespace davsim::sweep {

constexpr std::string_view table_name = "results.csv";
constexpr std::string_view page_name = "report.html";

constexpr std::string_view table_header_end =
    ",status,launch,kernel,time_us,total_us,l2_hit_rate,dram_utilization,overlap\n";
constexpr std::string_view page_title_start = "Sweep of ";

/// Throws InputError if one cannot be written, or would replace a file that no sweep wrote.
void check_outputs(const std::filesystem::path& directory);

/// Those of a sweep whose results no longer hold.
void remove_outputs(const std::filesystem::path& directory, const Store& store);

} // namespace davsim::sweep

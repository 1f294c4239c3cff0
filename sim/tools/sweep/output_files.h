// The files that a sweep puts beside the user's own in its directory. It knows its own by how they begin, since the
// working state may have been deleted.
#pragma once

#include <filesystem>
#include <string_view>

#include "tools/sweep/store.h"

namespace davsim::sweep {

constexpr std::string_view table_name = "results.csv";
constexpr std::string_view page_name = "report.html";

/// The table's columns after the varied keys. The first release wrote only the first part.
constexpr std::string_view timing_columns =
    ",status,launch,kernel,time_us,total_us,l2_hit_rate,dram_utilization,overlap";
constexpr std::string_view cost_columns = ",energy_j,power_w,area_mm2,pareto,best";
constexpr std::string_view group_columns = ",speedup,overall_speedup,overall_pareto,overall_best";
constexpr std::string_view page_title_start = "Sweep of ";

/// Throws InputError if one cannot be written, or would replace a file that no sweep wrote.
void check_outputs(const std::filesystem::path& directory);

/// Moves the table and page of a sweep whose results no longer hold, so that they neither pass for new ones nor are
/// lost if the new sweep never ends, and removes its logs. False if it had neither.
bool set_outputs_aside(const std::filesystem::path& directory, const Store& store, const std::filesystem::path& aside);

} // namespace davsim::sweep

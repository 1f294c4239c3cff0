// Several JSON reports as versions of one program, and what accounts for their differences.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace davsim::report {

struct NamedReport {
    std::string name;
    std::string json; ///< From `json_text`, of this or any other version of davsim
};

/// A mean over the launches that have the figure.
struct WeightedMean {
    double sum = 0;
    double weight = 0;

    std::optional<double> value() const { return weight > 0 ? std::optional(sum / weight) : std::nullopt; }
};

/// A line of the user's, over all launches.
struct VersionLine {
    std::string file;
    uint32_t line = 0;
    std::string pipes; ///< Those that it keeps busy
    uint64_t instructions = 0;
    double critical_us = 0;
};

/// A line or a cause on the critical path, in the baseline and in a later version.
struct Change {
    std::string what; ///< "add.asc:57", "add.asc:60 (was 57)", "MTE2 transfer"
    double before_us = 0;
    double after_us = 0;
};

/// Its launches count as one.
struct Version {
    std::string name;
    std::string chip;
    std::string failure; ///< Empty if the run was fine
    size_t launches = 0;
    double time_us = 0;
    double running_us = 0; ///< Without the launches' overhead
    double total_us = 0;
    double flops = 0;
    double global_bytes = 0;
    double energy_j = 0; ///< 0 if the report has none
    WeightedMean compute, dram, hit_rate, overlap;
    std::map<std::string, double> cause_us; ///< Empty if the report has no critical path
    std::map<std::string, double> busy_us;  ///< By "aiv.mte2" and the like
    std::vector<VersionLine> lines;         ///< By file and line
    std::vector<std::string> advice;        ///< The fixes for its longest launch

    // Against the baseline
    std::optional<double> speedup;
    std::vector<Change> line_changes; ///< The largest first
    std::vector<Change> cause_changes;
    std::string breach; ///< Why it does not pass the gate; empty if it does

    bool counts() const { return failure.empty() && time_us > 0; }
};

struct Comparison {
    std::vector<Version> versions;
    std::optional<size_t> baseline; ///< The first version that did not fail
    std::optional<double> max_slowdown_percent;

    bool passes() const;
};

/// Throws InputError, with the name, for a text that is not a report, and for a gate whose first report has no time.
Comparison compare(const std::vector<NamedReport>& reports, std::optional<double> max_slowdown_percent = {});

} // namespace davsim::report

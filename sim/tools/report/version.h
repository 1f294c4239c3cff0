// One version of a program, as a comparison sees its JSON report.
#pragma once

#include <cstdint>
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

/// The figures are over all its launches.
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
    std::string breach; ///< Why it does not pass --max-slowdown; empty if it does

    /// Whether its time means anything.
    bool counts() const { return failure.empty() && time_us > 0; }
};

/// All but the figures against the baseline. Throws InputError, with the name, for a text that is not a report.
Version version_of(const NamedReport& named);

} // namespace davsim::report

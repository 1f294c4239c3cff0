// Times the cases. Each program is a `davsim run` of its own, because a process can hold only one SystemC simulation.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "tools/validate/cases.h"

namespace davsim::validate {

struct PredictOptions {
    std::vector<std::string> overrides; ///< KEY=VALUE, for every chip
    unsigned jobs = 0;                  ///< 0 for one on each processor
    std::function<void(std::string_view activity)> progress = [](std::string_view) {};
    std::filesystem::path trace_dir{}; ///< Where programs leave their traces; empty for nowhere
};

struct Prediction {
    Case of;
    Figures figures;
    std::string failure; ///< Why there are no figures
    double cpu_seconds = 0;
    uint64_t peak_bytes = 0;       ///< Of the largest process
    std::filesystem::path trace{}; ///< In `trace_dir`
};

/// The case's own, and then those for every chip.
std::vector<std::string> overrides_of(const Case& one, const PredictOptions& options);

/// In the order of `cases`. Those with the same command share a run. Throws InputError at once if a chip refuses the
/// overrides.
std::vector<Prediction> predict(const std::vector<Case>& cases, const PredictOptions& options);

} // namespace davsim::validate

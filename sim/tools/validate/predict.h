// Times the twins. Each is a `davsim run` of its own, because a process can hold only one SystemC simulation at a time.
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
    std::function<void(std::string_view activity)> progress;
};

struct Prediction {
    Case of;
    Figures figures;
    std::string failure; ///< Why there are no figures
    double cpu_seconds = 0;
    uint64_t peak_bytes = 0; ///< Of the largest process
};

/// In the order of `cases`. Throws InputError at once if a chip refuses the overrides.
std::vector<Prediction> predict(const std::vector<Case>& cases, const PredictOptions& options);

} // namespace davsim::validate

// `davsim calibrate`: from measured cases to a chip's values, and to how well those predict.
#pragma once

#include <string>
#include <vector>

#include "tools/calibrate/fit_keys.h"
#include "tools/calibrate/ranges.h"
#include "tools/validate/predict.h"

namespace davsim::calibrate {

struct CalibrateOptions {
    validate::PredictOptions run;
    std::string base; ///< The chip to extend. If empty, that of most cases.
    std::string keys; ///< A regular expression
    unsigned rounds = 0;
};

struct KeyOutcome {
    FitKey key;
    double position = 0;
    size_t cases = 0;  ///< That depend on it
    std::string doubt; ///< Why it was left alone; empty if it was fitted
};

struct CaseOutcome {
    validate::Prediction fitted;
    std::string kind;
    double start_us = 0;
    double left_out_us = 0;
};

/// Of the sizes of errors in the task's time.
struct ErrorSummary {
    double mean = 0;
    double worst = 0;
};

struct FamilyOutcome {
    std::string family;
    size_t cases = 0;
    ErrorSummary start, fitted, left_out;
};

struct Calibration {
    std::string base;
    std::vector<config::Setting> base_changes; ///< That all of its cases have
    unsigned rounds = 0;
    std::vector<KeyOutcome> keys;
    std::vector<CaseOutcome> cases;
    std::vector<FamilyOutcome> families; ///< That have a task's time
    FamilyOutcome all;
    std::vector<KindRange> ranges;
    std::vector<std::string> skipped;           ///< Ids: without measurements, or of another architecture
    std::vector<validate::Prediction> failures; ///< They took no part
};

/// Throws InputError if no case is left to fit to.
Calibration calibrate(const std::vector<validate::Case>& cases, const CalibrateOptions& options);

} // namespace davsim::calibrate

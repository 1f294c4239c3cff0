// How far the predictions are from the measurements.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tools/validate/predict.h"

namespace davsim::validate {

/// One figure, from davsim and from the chip.
struct Pair {
    std::optional<double> predicted;
    std::optional<double> measured;

    /// Signed, as a fraction of the measured figure.
    std::optional<double> error() const;
    /// For rates, which may be zero.
    std::optional<double> difference() const;
};

struct PipePair {
    std::string core;
    std::string pipe;
    Pair us;
    bool busiest = false; ///< On the chip
    /// Busy on the chip for a hundredth of the task or more. The error of a shorter time says little.
    bool significant = false;
};

/// One for each predicted time.
std::vector<PipePair> pipe_pairs(const Figures& predicted, const Figures& measured);

struct Comparison {
    Prediction prediction;
    Pair time_us;
    std::vector<PipePair> pipes;
    Pair l2_read_hit_rate;

    bool over_limit() const;
};

/// Of the sizes of some errors.
struct Summary {
    std::string figure;
    size_t count = 0;
    double mean = 0;
    double worst = 0;
    std::string worst_case;
};

/// Two cases of a family that differ by over 5 % on the chip (25 % in SIMT), and that davsim does not put in that
/// order.
struct Inversion {
    std::string faster; ///< On the chip
    std::string slower;
};

struct Accuracy {
    std::vector<Comparison> cases;
    /// "time", "blind_time", "busiest_pipe", "l2_read_hit_rate", "simt_time", "simt_blind_time" and each pipe, such as
    /// "aiv.mte2": those with a case. A group has its own, such as "950_time".
    std::vector<Summary> summaries;
    std::vector<Inversion> inversions;
};

Accuracy accuracy_of(const std::vector<Prediction>& predictions);

} // namespace davsim::validate

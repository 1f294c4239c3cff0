// A case in a fit: its errors at a point, and how they answer to each key.
#pragma once

#include <filesystem>
#include <vector>

#include "tools/calibrate/fit_keys.h"
#include "tools/validate/retime.h"

namespace davsim::calibrate {

/// By key, then by row.
using Slopes = std::vector<std::vector<double>>;

class Specimen {
public:
    /// `hardware` is the case's own chip. It keeps any value that is not the key's starting one.
    Specimen(validate::Case of, std::filesystem::path trace, config::Hardware hardware,
             const std::vector<FitKey>& keys);

    const validate::Case& of() const { return of_; }
    const config::Hardware& hardware() const { return hardware_; }
    bool shares(size_t key) const { return shares_[key]; }

    validate::Retimer retimer() const { return {of_, trace_}; }
    config::Hardware hardware_at(const Point& point) const;

    /// One for each measurement that davsim has a figure for, without slopes.
    std::vector<ErrorRow> rows_of(const validate::Figures& predicted) const;

    /// By finite differences from `point`, where it has `figures`. Keys beyond the `candidates` get none, nor do those
    /// whose `step` moves no error by `least_change`.
    Slopes slopes_at(const Point& point, const validate::Figures& figures, const std::vector<size_t>& candidates,
                     double step, double least_change) const;

private:
    validate::Case of_;
    std::filesystem::path trace_;
    config::Hardware hardware_;
    const std::vector<FitKey>* keys_;
    std::vector<bool> shares_;
};

} // namespace davsim::calibrate

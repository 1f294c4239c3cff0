// The hardware keys that a fit may move.
#pragma once

#include <string>
#include <vector>

#include "common/config/key.h"
#include "tools/calibrate/least_squares.h"

namespace davsim::calibrate {

/// A position is the logarithm of a value over the starting one.
struct FitKey {
    std::string name;
    std::string source; ///< Of the starting value
    config::Unit unit = config::Unit::None;
    double start = 0;
    bool is_whole = false;
    bool is_cost = false;
    Bounds bounds;

    /// As it will be written: a whole number, or three digits.
    double value_at(double position) const;
    std::string text_at(double position) const { return config::format_quantity(value_at(position), unit); }
    /// The position of that value.
    double snapped(double position) const;
    /// About `step` away: the way that slows kernels, where a hidden limit shows, unless the bounds forbid it.
    double probe_from(double position, double step) const;
};

/// Those that match `pattern` and can be fitted; without one, those that are continuous, and fitted or assumed in the
/// file `base`. `start` is that chip with any overrides. Throws InputError if there is none.
std::vector<FitKey> fit_keys(const std::string& base, config::Hardware start, const std::string& pattern);

} // namespace davsim::calibrate

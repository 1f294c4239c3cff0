// The fit of a linear model of the errors, and which of its unknowns the data determine.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

namespace davsim::calibrate {

/// For each key, the logarithm of its value over its starting value.
using Point = std::vector<double>;

/// One measurement, near a point.
struct ErrorRow {
    double error = 0;           ///< The logarithm of predicted over measured
    double weight = 1;          ///< Of its loss
    std::vector<double> slopes; ///< Of the error, by key
};

/// A key is held if the two are equal.
struct Bounds {
    double low = 0;
    double high = 0;
};

/// How hard to pull keys back to their starting values: the harder, the less the model explains these errors.
double prior_weight_for(const std::vector<ErrorRow>& rows);

/// Of the rows' errors as they stand, with the prior's pull on `point`.
double loss_of(const std::vector<ErrorRow>& rows, const Point& point, double prior_weight);

/// The rows as their slopes predict them at `to`.
std::vector<ErrorRow> moved(std::vector<ErrorRow> rows, const Point& from, const Point& to);

/// The point of least loss, if the errors were linear around `from`. `damping` holds it near there.
Point best_point(const std::vector<ErrorRow>& rows, const Point& from, std::vector<Bounds> bounds, double damping);

struct Determination {
    bool is_determined = false;
    /// Otherwise: the determined key whose effect is most like this one's. Empty if it has next to no effect.
    std::optional<size_t> confounded_with;
};

/// By key.
std::vector<Determination> determinations(const std::vector<ErrorRow>& rows, size_t keys);

} // namespace davsim::calibrate

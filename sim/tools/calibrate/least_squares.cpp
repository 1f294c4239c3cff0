// Robust least squares, by MINPACK's Levenberg-Marquardt. Each error passes through the root of the pseudo-Huber loss,
// so that small errors count by their square and large ones by their size. A row for each key adds the prior, and
// another the damping. A key that ends outside its bounds is held there, and the rest are solved again.
//
// Which keys are determined comes from QR with column pivoting: it takes the key with the most effect that those
// already taken cannot imitate, until what is left is too little to measure.
#include "tools/calibrate/least_squares.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <cminpack.h>

namespace davsim::calibrate {
namespace {

/// Where the loss turns from square to linear.
constexpr double usual_error = 0.05;
/// The prior's standard deviation of a position: starting values are taken to be right within a factor of 1.6.
constexpr double prior_spread = 0.5;
/// Errors of the model count as noise, between these sizes.
constexpr double least_noise = 0.005;
constexpr double most_noise = 0.05;
/// A key whose own effect is below this, as the root of the summed squares of its slopes, is lost in measuring.
constexpr double least_effect = 0.04;
/// Slopes are no more exact than this share of their size.
constexpr double least_own_share = 0.05;

struct Softened {
    double value = 0;
    double slope = 0;
};

Softened softened(const ErrorRow& row, double error) {
    const double root = std::hypot(1, error / usual_error);
    const double ratio = std::sqrt(2 / (1 + root));
    return {std::sqrt(row.weight) * ratio * error, std::sqrt(row.weight) / (ratio * root)};
}

double error_at(const ErrorRow& row, const Point& from, const Point& to) {
    double error = row.error;
    for (size_t key = 0; key < to.size(); ++key) {
        error += row.slopes[key] * (to[key] - from[key]);
    }
    return error;
}

struct LinearProblem {
    const std::vector<ErrorRow>& rows;
    const Point& from;
    double prior_weight = 0;
    double damping = 0;
    Point point;
    std::vector<size_t> free_keys;

    void take(const double* values) {
        for (size_t column = 0; column < free_keys.size(); ++column) {
            point[free_keys[column]] = values[column];
        }
    }

    void fill_residuals(double* residuals) const {
        for (const ErrorRow& row : rows) {
            *residuals++ = softened(row, error_at(row, from, point)).value;
        }
        for (const size_t key : free_keys) {
            *residuals++ = prior_weight * point[key];
            *residuals++ = damping * (point[key] - from[key]);
        }
    }

    /// Column by column.
    void fill_jacobian(double* cells, size_t height) const {
        std::fill_n(cells, height * free_keys.size(), 0);
        for (size_t index = 0; index < rows.size(); ++index) {
            const double slope = softened(rows[index], error_at(rows[index], from, point)).slope;
            for (size_t column = 0; column < free_keys.size(); ++column) {
                cells[column * height + index] = slope * rows[index].slopes[free_keys[column]];
            }
        }
        for (size_t column = 0; column < free_keys.size(); ++column) {
            cells[column * height + rows.size() + 2 * column] = prior_weight;
            cells[column * height + rows.size() + 2 * column + 1] = damping;
        }
    }

    void solve() {
        constexpr double tolerance = 1e-7;
        const int width = static_cast<int>(free_keys.size());
        const int height = static_cast<int>(rows.size()) + 2 * width;
        std::vector<double> values(width);
        std::ranges::transform(free_keys, values.begin(), [&](size_t key) { return point[key]; });
        std::vector<double> residuals(height);
        std::vector<double> jacobian(residuals.size() * width);
        std::vector<double> work(5 * width + height);
        std::vector<int> pivots(width);
        const auto evaluate = [](void* self, int, int, const double* at, double* out, double* cells, int stride,
                                 int wanted) {
            auto& problem = *static_cast<LinearProblem*>(self);
            problem.take(at);
            wanted == 2 ? problem.fill_jacobian(cells, stride) : problem.fill_residuals(out);
            return 0;
        };
        // Whatever stops it, it leaves the best values that it found.
        ::lmder1(evaluate, this, height, width, values.data(), residuals.data(), jacobian.data(), height, tolerance,
                 pivots.data(), work.data(), static_cast<int>(work.size()));
        take(values.data());
    }
};

} // namespace

double prior_weight_for(const std::vector<ErrorRow>& rows) {
    double weights = 0;
    for (const ErrorRow& row : rows) {
        weights += row.weight;
    }
    const double noise = weights > 0 ? std::sqrt(loss_of(rows, {}, 0) / weights) : most_noise;
    return std::clamp(noise, least_noise, most_noise) / prior_spread;
}

double loss_of(const std::vector<ErrorRow>& rows, const Point& point, double prior_weight) {
    double loss = prior_weight * prior_weight * std::inner_product(point.begin(), point.end(), point.begin(), 0.0);
    for (const ErrorRow& row : rows) {
        loss += std::pow(softened(row, row.error).value, 2);
    }
    return loss;
}

std::vector<ErrorRow> moved(std::vector<ErrorRow> rows, const Point& from, const Point& to) {
    for (ErrorRow& row : rows) {
        row.error = error_at(row, from, to);
    }
    return rows;
}

Point best_point(const std::vector<ErrorRow>& rows, const Point& from, std::vector<Bounds> bounds, double damping) {
    LinearProblem problem{rows, from, prior_weight_for(rows), damping, from};
    for (bool is_inside = false; !is_inside;) {
        problem.free_keys.clear();
        for (size_t key = 0; key < from.size(); ++key) {
            if (bounds[key].low < bounds[key].high) {
                problem.free_keys.push_back(key);
            } else {
                problem.point[key] = bounds[key].low;
            }
        }
        if (!problem.free_keys.empty()) {
            problem.solve();
        }
        is_inside = true;
        for (const size_t key : problem.free_keys) {
            if (const double inside = std::clamp(problem.point[key], bounds[key].low, bounds[key].high);
                inside != problem.point[key]) {
                bounds[key] = {inside, inside};
                is_inside = false;
            }
        }
    }
    return problem.point;
}

std::vector<Determination> determinations(const std::vector<ErrorRow>& rows, size_t keys) {
    // Rows of zeros keep the matrix from being wider than it is high.
    const size_t height = rows.size() + keys;
    std::vector<double> effects(height * keys);
    for (size_t index = 0; index < rows.size(); ++index) {
        for (size_t key = 0; key < keys; ++key) {
            effects[key * height + index] = std::sqrt(rows[index].weight) * rows[index].slopes[key];
        }
    }
    std::vector<double> factored = effects;
    std::vector<int> order(keys);
    std::vector<double> own(keys);
    std::vector<double> whole(keys);
    std::vector<double> work(keys);
    const int width = static_cast<int>(keys);
    ::qrfac(static_cast<int>(height), width, factored.data(), static_cast<int>(height), 1, order.data(), width,
            own.data(), whole.data(), work.data());

    std::vector<Determination> result(keys);
    for (size_t place = 0; place < keys; ++place) {
        const size_t key = order[place] - 1;
        result[key].is_determined = std::abs(own[place]) >= std::max(least_effect, least_own_share * whole[key]);
        if (result[key].is_determined || whole[key] < least_effect) {
            continue;
        }
        double likest = 0;
        for (size_t other = 0; other < keys; ++other) {
            const double* column = &effects[key * height];
            const double overlap = std::abs(std::inner_product(column, column + height, &effects[other * height], 0.0));
            if (result[other].is_determined && overlap / whole[other] > likest) {
                likest = overlap / whole[other];
                result[key].confounded_with = other;
            }
        }
    }
    return result;
}

} // namespace davsim::calibrate

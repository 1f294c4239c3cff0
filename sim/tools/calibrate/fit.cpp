// Damped Gauss-Newton on the logarithms of keys and errors, built so that traces are re-timed seldom.
//
// Slopes are measured once at the start. Each round then finds the best point of the linear model, re-times every case
// there, and keeps the point if the loss fell; otherwise the damping rises. What a round saw corrects each case's
// slopes by Broyden's update. Only cases that are quick to time have theirs measured again, once their keys have moved.
//
// Leaving a family out solves the last linear model without its rows, and then re-times the family at that point.
#include "tools/calibrate/fit.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "common/base/error.h"
#include "tools/validate/workers.h"

namespace davsim::calibrate {
namespace {

/// Steps are large, since the model counts whole cycles and cores fall in and out of step.
constexpr double first_step = 0.22;
constexpr double later_step = 0.12;
/// About a tenth of a second.
constexpr double most_quick_effort = 2e6;
/// In an error, by a step of a key that the case is taken to depend on.
constexpr double least_quick_change = 0.001;
constexpr double least_slow_change = 0.008;
/// How far the linear model is trusted in one round: a factor of 2.7.
constexpr double longest_move = 1;
constexpr double first_damping = 0.03;
constexpr double least_gain = 0.01;

bool is_quick(const Subject& subject) { return subject.timed.effort <= most_quick_effort; }

/// Broyden's update, shared among the keys by the size of their slopes, so that those of 0 stay 0.
void correct_slopes(ErrorRow& row, double new_error, const Point& from, const Point& to) {
    constexpr double noise_guard = 1e-3;
    double surprise = new_error - row.error;
    double norm = noise_guard;
    for (size_t key = 0; key < from.size(); ++key) {
        surprise -= row.slopes[key] * (to[key] - from[key]);
        norm += std::abs(row.slopes[key]) * std::pow(to[key] - from[key], 2);
    }
    for (size_t key = 0; key < from.size(); ++key) {
        row.slopes[key] += surprise * std::abs(row.slopes[key]) * (to[key] - from[key]) / norm;
    }
}

/// Of the keys that are free, those that these rows do not determine go back to their starting values.
std::vector<Bounds> holding_undetermined(std::vector<Bounds> bounds, std::vector<ErrorRow> rows) {
    for (ErrorRow& row : rows) {
        std::ranges::transform(row.slopes, bounds, row.slopes.begin(),
                               [](double slope, const Bounds& free) { return free.low < free.high ? slope : 0; });
    }
    std::ranges::transform(
        bounds, determinations(rows, bounds.size()), bounds.begin(),
        [](const Bounds& free, const Determination& key) { return key.is_determined ? free : Bounds{}; });
    return bounds;
}

} // namespace

bool Subject::depends_on(size_t key) const {
    return std::ranges::any_of(rows, [&](const ErrorRow& row) { return row.slopes[key] != 0; });
}

Fit::Fit(const std::vector<FitKey>& keys, std::vector<Subject> subjects, const validate::PredictOptions& options)
    : keys_(keys), subjects_(std::move(subjects)), options_(options), point_(keys.size()) {
    for (Subject& subject : subjects_) {
        subject.rows = subject.specimen.rows_of(subject.timed.figures);
        for (ErrorRow& row : subject.rows) {
            row.slopes.resize(keys.size());
        }
    }
    measure_slopes("finding what each case depends on");
    determined_ = determinations(rows_without(), keys.size());
    for (size_t key = 0; key < keys.size(); ++key) {
        bounds_.push_back(determined_[key].is_determined ? keys[key].bounds : Bounds{});
    }
}

std::vector<ErrorRow> Fit::rows_without(const std::string* family) const {
    std::vector<ErrorRow> rows;
    for (const Subject& subject : subjects_) {
        if (const validate::Case& one = subject.specimen.of();
            !one.blind && (family == nullptr || one.family != *family)) {
            rows.insert(rows.end(), subject.rows.begin(), subject.rows.end());
        }
    }
    return rows;
}

Point Fit::snapped(Point point) const {
    std::ranges::transform(keys_, point, point.begin(), &FitKey::snapped);
    return point;
}

/// By subject; empty for those not chosen.
std::vector<std::string> Fit::for_each(std::string_view activity, std::vector<size_t> chosen,
                                       const std::function<std::string(const Subject&)>& task) const {
    std::ranges::stable_sort(chosen, std::greater{}, [&](size_t index) { return subjects_[index].timed.effort; });
    std::vector<validate::TaskResult> results = validate::run_forked(
        chosen.size(), options_.jobs, [&](size_t place) { return task(subjects_[chosen[place]]); },
        [&](size_t done) { options_.progress(fmt::format("{}: {} of {} cases", activity, done, chosen.size())); });
    std::vector<std::string> answers(subjects_.size());
    for (size_t place = 0; place < chosen.size(); ++place) {
        if (results[place].failed) {
            throw InputError(fmt::format("{} cannot be timed with changed keys: {}",
                                         subjects_[chosen[place]].specimen.of().id, results[place].text));
        }
        answers[chosen[place]] = std::move(results[place].text);
    }
    return answers;
}

std::vector<validate::Timed> Fit::times_at(std::string_view activity,
                                           const std::function<const Point&(const Subject&)>& point_of) const {
    std::vector<size_t> all(subjects_.size());
    std::iota(all.begin(), all.end(), 0);
    std::vector<validate::Timed> times;
    for (const std::string& answer : for_each(activity, all, [&](const Subject& subject) {
             return nlohmann::json(subject.specimen.retimer().time(subject.specimen.hardware_at(point_of(subject))))
                 .dump();
         })) {
        times.push_back(nlohmann::json::parse(answer).get<validate::Timed>());
    }
    return times;
}

void Fit::measure_slopes(std::string_view activity) {
    const bool is_first = determined_.empty();
    const auto candidates_of = [&](const Subject& subject) {
        std::vector<size_t> candidates;
        for (size_t key = 0; key < keys_.size(); ++key) {
            if (subject.specimen.shares(key) && (is_first || determined_[key].is_determined)) {
                candidates.push_back(key);
            }
        }
        return candidates;
    };
    const auto is_stale = [&](const Subject& subject) {
        return is_quick(subject) && std::ranges::any_of(candidates_of(subject), [&](size_t key) {
                   return subject.depends_on(key) && std::abs(point_[key] - subject.probed_at[key]) > 2 * later_step;
               });
    };
    std::vector<size_t> chosen;
    for (size_t index = 0; index < subjects_.size(); ++index) {
        if (!subjects_[index].specimen.of().blind && (is_first || is_stale(subjects_[index]))) {
            chosen.push_back(index);
        }
    }
    const std::vector<std::string> answers = for_each(activity, chosen, [&](const Subject& subject) {
        return nlohmann::json(subject.specimen.slopes_at(point_, subject.timed.figures, candidates_of(subject),
                                                         is_first ? first_step : later_step,
                                                         is_quick(subject) ? least_quick_change : least_slow_change))
            .dump();
    });
    for (const size_t index : chosen) {
        Subject& subject = subjects_[index];
        const auto slopes = nlohmann::json::parse(answers[index]).get<Slopes>();
        for (size_t row = 0; row < subject.rows.size(); ++row) {
            std::ranges::transform(slopes, subject.rows[row].slopes.begin(),
                                   [&](const std::vector<double>& by_row) { return by_row.empty() ? 0 : by_row[row]; });
        }
        subject.probed_at = point_;
    }
}

bool Fit::try_point(std::string_view activity, const Point& trial) {
    const double prior_weight = prior_weight_for(rows_without());
    const double loss = loss_of(rows_without(), point_, prior_weight);
    // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): it does not outlive this call
    const auto at_trial = [&](const Subject&) -> const Point& { return trial; };
    const std::vector<validate::Timed> times = times_at(activity, at_trial);
    std::vector<Subject> tried = subjects_;
    for (size_t index = 0; index < tried.size(); ++index) {
        const std::vector<ErrorRow> seen = tried[index].specimen.rows_of(times[index].figures);
        tried[index].timed = times[index];
        for (size_t row = 0; row < seen.size(); ++row) {
            ErrorRow& known = subjects_[index].rows[row];
            correct_slopes(known, seen[row].error, point_, trial);
            tried[index].rows[row] = {seen[row].error, known.weight, known.slopes};
        }
    }
    subjects_.swap(tried);
    if (loss_of(rows_without(), trial, prior_weight) >= loss) {
        subjects_.swap(tried);
        return false;
    }
    point_ = trial;
    return true;
}

unsigned Fit::improve(unsigned most_rounds) {
    double damping = first_damping;
    unsigned rounds = 0;
    while (rounds < most_rounds) {
        std::vector<Bounds> trusted = bounds_;
        for (size_t key = 0; key < keys_.size(); ++key) {
            trusted[key] = {std::max(trusted[key].low, point_[key] - longest_move),
                            std::min(trusted[key].high, point_[key] + longest_move)};
        }
        const std::vector<ErrorRow> rows = rows_without();
        const Point trial = snapped(best_point(rows, point_, trusted, damping));
        const double prior_weight = prior_weight_for(rows);
        const double loss = loss_of(rows, point_, prior_weight);
        if (loss_of(moved(rows, point_, trial), trial, prior_weight) >= (1 - least_gain) * loss) {
            break;
        }
        const std::string activity = fmt::format("round {}, from a loss of {:.4g}", ++rounds, loss);
        if (try_point(activity, trial)) {
            damping /= 2;
            measure_slopes(activity + ", slopes");
        } else {
            damping = std::max(4 * damping, 4 * first_damping);
        }
    }
    return rounds;
}

std::vector<validate::Timed> Fit::left_out() const {
    std::map<std::string, Point> points;
    for (const Subject& subject : subjects_) {
        if (const validate::Case& one = subject.specimen.of(); !one.blind && !points.contains(one.family)) {
            const std::vector<ErrorRow> rows = rows_without(&one.family);
            points[one.family] = snapped(best_point(rows, point_, holding_undetermined(bounds_, rows), 0));
        }
    }
    return times_at("leaving each family out", [&](const Subject& subject) -> const Point& {
        const auto found = points.find(subject.specimen.of().family);
        return found != points.end() ? found->second : point_;
    });
}

} // namespace davsim::calibrate

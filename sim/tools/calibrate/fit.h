// Moves hardware keys until the cases' times match the chip's.
#pragma once

#include <map>

#include "tools/calibrate/specimen.h"
#include "tools/validate/predict.h"

namespace davsim::calibrate {

struct Subject {
    Specimen specimen;
    validate::Timed timed;      ///< At the fit's point
    std::vector<ErrorRow> rows; ///< Likewise
    Point probed_at;            ///< Where the slopes were last measured

    bool depends_on(size_t key) const;
};

class Fit {
public:
    /// Each specimen comes with its figures at the start. Measures the slopes there.
    Fit(const std::vector<FitKey>& keys, std::vector<Subject> subjects, const validate::PredictOptions& options);

    /// Each round re-times every case once. Gives the number that it took.
    unsigned improve(unsigned most_rounds);

    /// For each subject, its figures under a fit that did not see its family.
    std::vector<validate::Timed> left_out() const;

    const Point& point() const { return point_; }
    const std::vector<Subject>& subjects() const { return subjects_; }
    const std::vector<Determination>& determined() const { return determined_; }

private:
    /// Of the subjects that are not blind, and not of this family.
    std::vector<ErrorRow> rows_without(const std::string* family = nullptr) const;
    Point snapped(Point point) const;
    std::vector<std::string> for_each(std::string_view activity, std::vector<size_t> chosen,
                                      const std::function<std::string(const Subject&)>& task) const;
    std::vector<validate::Timed> times_at(std::string_view activity,
                                          const std::function<const Point&(const Subject&)>& point_of) const;
    void measure_slopes(std::string_view activity);
    bool try_point(std::string_view activity, const Point& trial);

    const std::vector<FitKey>& keys_;
    std::vector<Subject> subjects_;
    const validate::PredictOptions& options_;
    Point point_;
    std::vector<Determination> determined_;
    std::vector<Bounds> bounds_;
};

} // namespace davsim::calibrate

// What "best" means. It is applied to finished points, so changing it repeats none.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "common/config/quantity.h"
#include "tools/sweep/point_figures.h"

namespace davsim::sweep {

/// A column of results.csv that can be minimised or limited.
struct Column {
    std::string_view name;
    std::string_view title; ///< For people
    double PointFigures::* figure;
    config::Unit unit;
    std::string_view example;

    std::string text(double value) const;
};

/// Throws InputError if there is none.
const Column& column_named(std::string_view name);

struct Limit {
    const Column* column = nullptr;
    double most = 0;
};

struct Objective {
    const Column* minimized = &column_named("time_us");
    std::vector<Limit> limits;

    /// `most` has a unit, or is in the column's own. It replaces an earlier limit on the column. Throws InputError.
    void add_limit(std::string_view column, std::string_view most);

    /// The largest of the point's figures over their limits: more than 1 if it is over any.
    double load_of(const PointFigures& point) const;
    /// Ties go to time, energy and area in turn.
    bool prefers(const PointFigures& one, const PointFigures& other) const;
    /// "the least energy, with power at most 8 W"
    std::string text() const;
};

std::string area_text(double mm2);

} // namespace davsim::sweep

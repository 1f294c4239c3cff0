// A lesson's results as tables of text, which the terminal, the web page and the course's pages all show.
#pragma once

#include "tools/lesson/runs.h"

namespace davsim::lesson {

/// The first row holds the titles, and the first column the rows' names.
using Table = std::vector<std::vector<std::string>>;

/// The first version's headline over this run's. Empty unless both were right.
std::optional<double> speedup_of(const Results& results, const Run& run);

/// A column for each version, and a row for each figure.
Table versions_table(const Results& results);

/// A row for each value, and a column for each version.
Table sweep_table(const Results& results, const Sweep& sweep, const Figure& figure);

} // namespace davsim::lesson

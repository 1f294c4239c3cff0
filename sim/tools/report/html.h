// A run's web page.
#pragma once

#include <string>

#include "common/results/run.h"

namespace davsim::report {

/// The page of a run, with the source files that it can still read. It keeps its size by leaving detail out of a
/// large run, and says where.
std::string html_text(const results::Run& run);

} // namespace davsim::report

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "common/base/source_location.h"
#include "davsim/machine.h"

namespace davsim::results {

struct FindingLocation {
    SourceLocation source;
    std::string note; ///< What happens at this line, where a finding has several. May be empty.
};

struct Finding {
    Fault kind = Fault::Crash;
    Severity severity = Severity::Error;
    std::string message; ///< The cause in one sentence. Further lines hold a table or map.
    std::string fix;     ///< May be empty
    std::vector<FindingLocation> locations;
    uint64_t count = 1; ///< How often it happened, over all cores and launches
};

/// Adds a finding to the list, or counts it if the list has the same kind at the same lines.
void merge(std::vector<Finding>& findings, Finding finding);

bool has_error(const std::vector<Finding>& findings);

} // namespace davsim::results

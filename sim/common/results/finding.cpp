#include "common/results/finding.h"

#include <algorithm>

namespace davsim::results {

void merge(std::vector<Finding>& findings, Finding finding) {
    const auto same = std::ranges::find_if(findings, [&](const Finding& known) {
        const auto line = &FindingLocation::source;
        return known.kind == finding.kind && known.severity == finding.severity &&
               std::ranges::equal(known.locations, finding.locations, {}, line, line) &&
               (!known.locations.empty() || known.message == finding.message);
    });
    if (same == findings.end()) {
        findings.push_back(std::move(finding));
    } else {
        same->count += finding.count;
    }
}

bool has_error(const std::vector<Finding>& findings) {
    return std::ranges::any_of(findings, [](const Finding& finding) { return finding.severity == Severity::Error; });
}

} // namespace davsim::results

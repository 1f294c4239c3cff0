#include "common/results/finding.h"

#include <algorithm>

namespace davsim::results {
namespace {

/// A library may have several ways from one line of the user's to one of its own.
bool same_ends(const FindingLocation& one, const FindingLocation& other) {
    return one.source.line == other.source.line && one.source.file == other.source.file &&
           one.source.innermost() == other.source.innermost();
}

} // namespace

void merge(std::vector<Finding>& findings, Finding finding) {
    const auto same = std::ranges::find_if(findings, [&](const Finding& known) {
        return known.kind == finding.kind && known.severity == finding.severity &&
               std::ranges::equal(known.locations, finding.locations, same_ends) &&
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

#include "runtime/execute/finding_log.h"

#include <algorithm>
#include <utility>

namespace davsim::execute {

size_t FindingLog::add(Problem problem) {
    std::vector<Site> sites;
    sites.reserve(problem.lines.size());
    for (const Line& line : problem.lines) {
        sites.push_back(line.site);
    }
    const auto [entry, is_new] = known_.try_emplace({problem.kind, problem.severity, sites}, findings_.size());
    if (!is_new) {
        ++findings_[entry->second].finding.count;
        return entry->second;
    }
    protocol::FindingMessage& message = findings_.emplace_back();
    message.finding = {problem.kind, problem.severity, std::move(problem.message), std::move(problem.fix)};
    for (Line& line : problem.lines) {
        message.finding.locations.push_back({{}, std::move(line.note)});
        message.code.push_back(code_site(line.site));
    }
    return entry->second;
}

void FindingLog::make_error(size_t place, std::string_view reason) {
    results::Finding& finding = findings_.at(place).finding;
    finding.severity = Severity::Error;
    finding.message += reason;
}

bool FindingLog::has_error() const {
    return std::ranges::any_of(findings_, [](const auto& sent) { return sent.finding.severity == Severity::Error; });
}

std::vector<protocol::FindingMessage> FindingLog::take() {
    known_.clear();
    return std::exchange(findings_, {});
}

} // namespace davsim::execute

#include "runtime/execute/finding_log.h"

#include <algorithm>
#include <filesystem>
#include <utility>

#include <dlfcn.h>
#include <link.h>

#include "common/protocol/plan.h"

namespace davsim::execute {

namespace {

std::string& launch_file_name() {
    static auto& name = *new std::string();
    return name;
}

} // namespace

void set_launch_file(const std::string& name) { launch_file_name() = name; }

protocol::CodeSite code_site(Site site) {
    if (const auto bits = reinterpret_cast<uint64_t>(site); bits >> 32U == protocol::launch_line_bit >> 32U) {
        return {{launch_file_name(), bits}};
    }
    Dl_info symbol;
    link_map* file = nullptr;
    if (!site || dladdr1(site, &symbol, reinterpret_cast<void**>(&file), RTLD_DL_LINKMAP) == 0) {
        return {};
    }
    // Never destroyed: leaks are reported after the static destructors.
    static const std::string& executable = *new std::string(std::filesystem::read_symlink("/proc/self/exe"));
    // One byte back from a return address is inside the call.
    return {{*file->l_name ? file->l_name : executable, reinterpret_cast<uint64_t>(site) - 1 - file->l_addr}};
}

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

#include "tools/report/comparison.h"

#include <algorithm>
#include <filesystem>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "common/base/error.h"
#include "common/base/units.h"
#include "common/results/coverage.h"
#include "tools/report/line_changes.h"

namespace davsim::report {
namespace {

using nlohmann::json;

void add_to(WeightedMean& mean, const json& figure, double weight) {
    if (!figure.is_null()) {
        mean.sum += figure.get<double>() * weight;
        mean.weight += weight;
    }
}

std::string failure_of(const json& report) {
    for (const json& finding : report.at("findings")) {
        if (finding.at("severity") == "error") {
            return finding.at("kind").get<std::string>();
        }
    }
    const json& status = report.at("program_status");
    if (status.is_null()) {
        return "the program did not end";
    }
    return status == 0 || report.value("values_skipped", false) ? "" : fmt::format("status {}", status.get<int>());
}

/// The share of the launch in which the chip's Cube units or its Vector units work, whichever is larger.
double compute_use_of(const json& launch) {
    double most = 0;
    for (const auto& [kind, unit] : {std::pair("aic", "cube"), {"aiv", "vector"}}) {
        if (const json& cores = launch.at("cores").at(kind); !cores.is_null()) {
            const double busy_us = launch.at("pipes").at(kind).value(unit, json::object()).value("busy_us", 0.0);
            const double share_of_cores = cores.at("used").get<double>() / cores.at("available").get<double>();
            most = std::max(most, share_of_cores * busy_us / launch.at("time_us").get<double>());
        }
    }
    return most;
}

void add_critical_path(const json& path, Version& version) {
    for (const json& cause : path.at("causes")) {
        version.cause_us[cause.at("cause")] += cause.at("time_us").get<double>();
    }
    for (const json& item : path.at("lines")) {
        const VersionLine wanted{std::filesystem::path(item.at("file").get<std::string>()).filename(), item.at("line")};
        if (wanted.file.empty()) {
            continue;
        }
        const auto place = [](const VersionLine& line) { return std::tie(line.file, line.line); };
        auto line = std::ranges::lower_bound(version.lines, place(wanted), {}, place);
        if (line == version.lines.end() || place(*line) != place(wanted)) {
            line = version.lines.insert(line, wanted);
        }
        line->critical_us += item.at("time_us").get<double>();
        line->instructions += item.at("instructions").get<uint64_t>();
        for (const auto& [pipe, busy_us] : item.at("busy_us").items()) {
            line->pipes += line->pipes.find(pipe) == std::string::npos ? pipe : "";
        }
    }
}

void add_launch(const json& launch, Version& version) {
    const double time_us = launch.at("time_us");
    ++version.launches;
    version.flops += launch.at("flops").get<double>();
    for (const auto& [name, path] : launch.at("paths").items()) {
        version.global_bytes += name.starts_with("gm_") || name.ends_with("_gm") ? path.at("bytes").get<double>() : 0;
    }
    for (const char* way : {"/simt/loads/bytes", "/simt/stores/bytes"}) {
        const json::json_pointer field(way);
        version.global_bytes += launch.contains(field) ? launch.at(field).get<double>() : 0;
    }
    if (launch.contains("energy")) {
        version.energy_j +=
            launch.at("energy").at("total_j").get<double>() - launch.at("energy").at("static_j").get<double>();
    }
    add_to(version.compute, compute_use_of(launch), time_us);
    add_to(version.dram, launch.at("dram").at("utilization"), time_us);
    add_to(version.hit_rate, launch.at("l2").at("hit_rate"), launch.at("l2").at("bytes"));
    add_to(version.overlap, launch.at("overlap"), time_us);
    for (const auto& [kind, pipes] : launch.at("pipes").items()) {
        for (const auto& [pipe, figures] : pipes.items()) {
            version.busy_us[fmt::format("{}.{}", kind, pipe)] += figures.is_null() ? 0 : figures.value("busy_us", 0.0);
        }
    }
    if (const json path = launch.value("critical_path", json()); !path.is_null()) {
        add_critical_path(path, version);
    }
}

Version version_of(const NamedReport& named) try {
    const json report = json::parse(named.json);
    if (!report.contains("format") || !report.contains("launches") || !report.at("launches").is_array()) {
        throw InputError(
            fmt::format("{} is not a report from `davsim run --json`: it lacks `format` or `launches`", named.name));
    }
    Version version{.name = named.name,
                    .chip = report.at("hardware").value("name", ""),
                    .failure = failure_of(report),
                    .total_us = report.at("total_us")};
    // Launches that ran side by side count once for the time that they share.
    results::Coverage whole;
    results::Coverage running;
    for (const json& launch : report.at("launches")) {
        add_launch(launch, version);
        const double time_us = launch.at("time_us");
        const double overhead_us = launch.value("overhead_us", 0.0);
        if (launch.value("beside", json::array()).empty()) {
            version.time_us += time_us;
            version.running_us += time_us - overhead_us;
        } else {
            const double start_us = launch.at("start_us");
            whole.add(start_us, start_us + time_us);
            running.add(start_us + overhead_us, start_us + time_us);
        }
    }
    const json& launches = report.at("launches");
    const auto is_shorter = [](const json& a, const json& b) { return a.at("time_us") < b.at("time_us"); };
    if (const auto longest = std::max_element(launches.begin(), launches.end(), is_shorter);
        longest != launches.end()) {
        for (const json& advice : longest->value("advice", json::array())) {
            version.advice.push_back(advice.value("fix", ""));
        }
    }
    version.time_us += whole.time_us();
    version.running_us += running.time_us();
    version.energy_j += report.value("static_power_w", 0.0) * version.time_us / 1e6;
    return version;
} catch (const json::exception& error) {
    const std::string_view what = error.what();
    // Without the library's code before it, and the file's own text after it.
    const std::string_view cause = what.substr(0, what.find("; last read")).substr(what.find(' ') + 1);
    throw InputError(fmt::format("{} is not a report from `davsim run --json`: {}", named.name, cause));
}

/// Without those that are under a hundredth of the largest.
std::vector<Change> ranked(std::vector<Change> changes) {
    constexpr double least_us = 1e-3;
    const auto size_of = [](const Change& change) { return std::abs(change.after_us - change.before_us); };
    std::ranges::stable_sort(changes, std::greater{}, size_of);
    const double least = changes.empty() ? 0 : std::max(least_us, size_of(changes.front()) / 100);
    std::erase_if(changes, [&](const Change& change) { return size_of(change) < least; });
    return changes;
}

std::vector<Change> cause_changes(const Version& before, const Version& after) {
    std::map<std::string, Change> by_cause;
    for (const auto& [cause, us] : before.cause_us) {
        by_cause[cause].before_us = us;
    }
    for (const auto& [cause, us] : after.cause_us) {
        by_cause[cause].after_us = us;
    }
    std::vector<Change> changes;
    changes.reserve(by_cause.size());
    for (const auto& [cause, change] : by_cause) {
        changes.push_back({cause, change.before_us, change.after_us});
    }
    return changes;
}

/// A version that failed or launched nothing must not pass for a fast one.
std::string breach_of(const Version& version, const Version& baseline, double max_slowdown_percent) {
    if (!version.counts()) {
        return version.failure.empty() ? "it launches no kernel" : "it failed: " + version.failure;
    }
    const double percent = 100 * (version.time_us / baseline.time_us - 1);
    constexpr double rounding_percent = 1e-9;
    return percent <= max_slowdown_percent + rounding_percent
               ? ""
               : fmt::format("it takes {} and not {}, which is {:.1f} % slower; the limit is {:g} %",
                             format_time(version.time_us), format_time(baseline.time_us), percent,
                             max_slowdown_percent);
}

} // namespace

bool Comparison::passes() const { return std::ranges::all_of(versions, &std::string::empty, &Version::breach); }

Comparison compare(const std::vector<NamedReport>& reports, std::optional<double> max_slowdown_percent) {
    Comparison comparison{.max_slowdown_percent = max_slowdown_percent};
    std::vector<Version>& versions = comparison.versions;
    std::ranges::transform(reports, std::back_inserter(versions), version_of);
    if (max_slowdown_percent && (versions.size() < 2 || !versions.front().counts())) {
        throw InputError(versions.size() < 2 ? "--max-slowdown needs a baseline's report, and at least one more"
                                             : fmt::format("{} is no baseline: {}", versions.front().name,
                                                           breach_of(versions.front(), versions.front(), 0)));
    }
    const auto baseline = std::ranges::find_if(versions, &Version::counts);
    if (baseline == versions.end()) {
        return comparison;
    }
    comparison.baseline = baseline - versions.begin();
    for (Version& version : versions) {
        if (max_slowdown_percent) {
            version.breach = breach_of(version, *baseline, *max_slowdown_percent);
        }
        if (version.counts()) {
            version.speedup = baseline->time_us / version.time_us;
        }
        if (version.counts() && !version.cause_us.empty() && !baseline->cause_us.empty()) {
            version.line_changes = ranked(line_changes(baseline->lines, version.lines));
            version.cause_changes = ranked(cause_changes(*baseline, version));
        }
    }
    return comparison;
}

} // namespace davsim::report

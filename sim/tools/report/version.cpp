// Sums a report's launches into one version. A field that the first release did not write is read with a default, and
// one that is missing otherwise means that the file is no report.
#include "tools/report/version.h"

#include <algorithm>
#include <filesystem>

#include <fmt/core.h>

#include "common/base/error.h"
#include "common/results/coverage.h"
#include "tools/report/stored_report.h"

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

/// A line is known by its file's name alone, since two versions often lie in different folders.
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
    // The static energy is added once for all launches, which may overlap.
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

} // namespace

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
    if (const json* longest = longest_launch(report)) {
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

} // namespace davsim::report

#include "tools/report/compare.h"

#include <algorithm>
#include <optional>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "common/base/error.h"
#include "common/base/text.h"
#include "common/base/units.h"
#include "common/results/coverage.h"

namespace davsim::report {
namespace {

using nlohmann::json;

/// A mean over the launches that have the figure.
struct WeightedMean {
    double sum = 0;
    double weight = 0;

    void add(const json& figure, double its_weight) {
        if (!figure.is_null()) {
            sum += figure.get<double>() * its_weight;
            weight += its_weight;
        }
    }
    std::optional<double> value() const { return weight > 0 ? std::optional(sum / weight) : std::nullopt; }
};

struct Version {
    std::string name;
    std::string chip;
    std::string failure; ///< Empty if the run was fine
    size_t launches = 0;
    double time_us = 0;
    double running_us = 0; ///< Without the launches' overhead
    double total_us = 0;
    double flops = 0;
    double global_bytes = 0;
    double energy_j = 0; ///< 0 if the report has none
    WeightedMean compute, dram, hit_rate, overlap;

    bool counts() const { return failure.empty() && time_us > 0; }
};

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
    version.compute.add(compute_use_of(launch), time_us);
    version.dram.add(launch.at("dram").at("utilization"), time_us);
    version.hit_rate.add(launch.at("l2").at("hit_rate"), launch.at("l2").at("bytes"));
    version.overlap.add(launch.at("overlap"), time_us);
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

Cells cells_of(const Version& version, const Version* base, bool in_flops) {
    if (version.time_us <= 0) {
        return {printable(version.name), "-", "-", "-", "-", "-", "-", "-", "-", format_time(version.total_us)};
    }
    const double work = in_flops ? version.flops : version.global_bytes;
    return {printable(version.name),
            format_time(version.time_us),
            version.counts() ? speedup_text(base->time_us / version.time_us) : "-",
            work > 0 ? format_si(work / version.running_us * 1e6, in_flops ? "FLOPS" : "B/s") : "-",
            percent_or_dash(version.compute.value()),
            percent_or_dash(version.dram.value()),
            percent_or_dash(version.hit_rate.value()),
            percent_or_dash(version.overlap.value()),
            version.energy_j > 0 ? format_si(version.energy_j, "J") : "-",
            format_time(version.total_us)};
}

std::string remarks_on(const Version& version, bool chips_differ, Style style) {
    std::vector<std::string> remarks;
    if (!version.failure.empty()) {
        remarks.push_back(style(Ink::Red, "failed: " + printable(version.failure)));
    }
    if (version.launches != 1) {
        remarks.push_back(version.launches == 0 ? "no launch" : format_count(version.launches) + " launches");
    }
    if (chips_differ) {
        remarks.push_back(printable(version.chip));
    }
    return remarks.empty() ? "" : "  " + join(remarks, ", ");
}

} // namespace

std::string comparison_text(const std::vector<NamedReport>& reports, Style style) {
    std::vector<Version> versions(reports.size());
    std::ranges::transform(reports, versions.begin(), version_of);
    const auto first = std::ranges::find_if(versions, &Version::counts);
    const Version* base = first == versions.end() ? nullptr : &*first;
    const bool in_flops = std::ranges::any_of(versions, [](const Version& one) { return one.flops > 0; });
    const bool chips_differ =
        std::ranges::any_of(versions, [&](const Version& one) { return one.chip != versions[0].chip; });

    std::vector<Cells> rows{{"Version", "Time", "Speed-up", "Throughput", "Compute use", "DRAM use", "L2 hits",
                             "Overlap", "Energy", "End to end"}};
    for (const Version& version : versions) {
        rows.push_back(cells_of(version, base, in_flops));
    }
    const std::vector<std::string> lines = aligned(rows, 1);
    std::string text = style(Ink::Bold, lines[0]) + "\n";
    for (size_t i = 0; i < versions.size(); ++i) {
        text += lines[i + 1] + remarks_on(versions[i], chips_differ, style) + "\n";
    }
    return text;
}

} // namespace davsim::report

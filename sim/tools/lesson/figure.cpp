// A figure is a field of the JSON report, so a lesson can define its own without code. Figures that the report only
// implies are first added to it, under `derived`. A field is looked for in the whole program's report. If it is not
// there, the launches' values are combined as the figure says: by their sum, their mean or the largest.
#include "tools/lesson/figure.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include <fmt/core.h>

#include "common/base/units.h"
#include "tools/report/stored_report.h"

namespace davsim::lesson {
namespace {

using Report = nlohmann::json;

std::optional<double> number_at(const Report& object, std::string field) {
    std::ranges::replace(field, '.', '/');
    const Report::json_pointer pointer("/" + field);
    return object.contains(pointer) && object.at(pointer).is_number() ? std::optional(object.at(pointer).get<double>())
                                                                      : std::nullopt;
}

/// An empty optional is less than any number.
std::optional<double> largest_at(const Report& object, const std::vector<std::string>& fields) {
    std::optional<double> largest;
    for (const std::string& field : fields) {
        largest = std::max(largest, number_at(object, field));
    }
    return largest;
}

/// Adds the fields that a report implies, under `derived`.
void derive_fields(Report& report) {
    double running_us = 0;
    double flops = 0;
    double dram_bytes = 0;
    for (Report& launch : report.at("launches")) {
        const auto at = [&](const std::string& field) { return number_at(launch, field).value_or(0); };
        double balance = 1;
        for (const std::string cores : {"cores.aiv.", "cores.aic."}) {
            if (at(cores + "longest_us") > 0) {
                balance = std::min(balance, at(cores + "mean_us") / at(cores + "longest_us"));
            }
        }
        running_us += at("time_us") - at("overhead_us");
        flops += at("flops");
        dram_bytes += at("dram.read_bytes") + at("dram.write_bytes");
        launch["derived"] = {{"chip_use", report::compute_use_of(launch)},
                             {"balance", balance},
                             {"dynamic_j", at("energy.total_j") - at("energy.static_j")}};
    }
    report["derived"] = {{"launches", report.at("launches").size()},
                         {"throughput", flops / running_us * 1e6},
                         {"intensity", flops / dram_bytes}};
}

std::optional<double> reported(const Report& report, const Figure& figure) {
    if (const std::optional<double> of_program = largest_at(report, figure.fields)) {
        return of_program;
    }
    std::optional<double> most;
    double sum = 0;
    double weighted_sum = 0;
    double weights = 0;
    for (const Report& launch : report.at("launches")) {
        if (const std::optional<double> value = largest_at(launch, figure.fields)) {
            const auto time_us = launch.at("time_us").get<double>();
            most = std::max(most, value);
            sum += *value;
            weighted_sum += *value * time_us;
            weights += time_us;
        }
    }
    if (!most || figure.over_launches == OverLaunches::Most) {
        return most;
    }
    return figure.over_launches == OverLaunches::Sum ? sum : weighted_sum / weights;
}

/// From the first line of the output that reads "NAME = NUMBER".
std::optional<double> printed(const std::string& output, const std::string& name) {
    const std::string opening = "\n" + name + " = ";
    const size_t line = ("\n" + output).find(opening);
    return line == std::string::npos ? std::nullopt
                                     : std::optional(std::strtod(&output[line + opening.size() - 1], nullptr));
}

std::optional<TopAdvice> first_advice(const Report& owner) {
    if (owner.at("advice").empty()) {
        return std::nullopt;
    }
    const Report& first = owner.at("advice").front();
    return TopAdvice{first.at("rule"), first.at("message"), first.value("fix", ""), first.at("speedup")};
}

Figure pipe_use(const char* pipe, const char* title) {
    return {pipe,
            title,
            Format::Percent,
            {fmt::format("pipes.aiv.{}.utilization", pipe), fmt::format("pipes.aic.{}.utilization", pipe)},
            OverLaunches::Mean};
}

} // namespace

const std::vector<Figure>& common_figures() {
    using enum Format;
    using enum OverLaunches;
    static const std::vector<Figure> figures{
        {"time", "Kernel time", Time, {"time_us"}},
        {"total", "End to end", Time, {"total_us"}},
        {"transfers", "Waiting for copies", Time, {"host.transfers_us"}},
        {"allocation", "Allocating", Time, {"host.allocation_us"}},
        {"launches", "Launches", Count, {"derived.launches"}},
        {"instructions", "Instructions", Count, {"instructions"}},
        {"flops", "Operations", Count, {"flops"}},
        {"dram_read", "Read from DRAM", Bytes, {"dram.read_bytes"}},
        {"dram_write", "Written to DRAM", Bytes, {"dram.write_bytes"}},
        {"l2_bytes", "Through L2", Bytes, {"l2.bytes"}},
        pipe_use("scalar", "Scalar busy"),
        pipe_use("vector", "Vector busy"),
        pipe_use("mte2", "MTE2 busy"),
        pipe_use("mte3", "MTE3 busy"),
        pipe_use("cube", "Cube busy"),
        {"overlap", "Overlap", Percent, {"overlap"}, Mean},
        {"l2_hits", "L2 read hits", Percent, {"l2.read_hit_rate"}, Mean},
        {"dram_use", "DRAM bandwidth used", Percent, {"dram.utilization"}, Mean},
        {"balance", "Balance", Percent, {"derived.balance"}, Mean},
        {"chip_use", "Chip's compute used", Percent, {"derived.chip_use"}, Mean},
        {"throughput", "Throughput", Flops, {"derived.throughput"}},
        {"intensity", "Operations a DRAM byte", Number, {"derived.intensity"}},
        {"energy", "Energy", Energy, {"energy.total_j"}},
        {"dynamic", "Energy beyond idling", Energy, {"derived.dynamic_j"}},
        {"power", "Power", Power, {"power_w"}, Mean},
        {"cores", "Cores", Count, {"cores_used"}, Most},
        {"ub", "UB used", Bytes, {"buffers.ub.used_bytes"}, Most},
        {"fits", "Fits", Count, {"derived.fits"}},
        {"bound", "Bound by", Word, {"bound"}},
    };
    return figures;
}

Reading read_figures(const std::vector<Figure>& figures, const std::string& headline, const std::string& report_text,
                     const std::string& output) {
    Report report = Report::parse(report_text);
    derive_fields(report);
    Reading reading;
    for (const Report& finding : report.at("findings")) {
        reading.finding_kinds.push_back(finding.at("kind"));
    }
    // A program whose buffers do not fit has stopped early, so it has no other figure.
    if (std::ranges::count(reading.finding_kinds, "capacity") != 0) {
        reading.values["fits"] = 0;
        return reading;
    }
    report["derived"]["fits"] = 1;
    for (const Figure& figure : figures) {
        const auto value = figure.fields.empty() ? printed(output, figure.name) : reported(report, figure);
        if (value && std::isfinite(*value)) {
            reading.values[figure.name] = *value;
        }
    }
    if (const Report* longest = report::longest_launch(report)) {
        reading.bound = longest->at("bound");
        reading.advice = first_advice(headline == "total" ? report : *longest);
    }
    return reading;
}

std::optional<double> Reading::value(const std::string& figure) const {
    const auto found = values.find(figure);
    return found == values.end() ? std::nullopt : std::optional(found->second);
}

std::string Reading::text(const Figure& figure) const {
    if (figure.format == Format::Word && !bound.empty()) {
        return bound;
    }
    const std::optional<double> number = value(figure.name);
    return number ? format_value(figure.format, *number) : "-";
}

std::string format_value(Format format, double value) {
    const auto whole = static_cast<uint64_t>(std::llround(std::max(value, 0.0)));
    switch (format) {
    case Format::Count: return format_count(whole);
    case Format::Bytes: return format_bytes(whole);
    case Format::Percent: return format_percent(value);
    case Format::Time: return format_time(value);
    case Format::Flops: return format_si(value, "FLOPS");
    case Format::Energy: return format_si(value, "J");
    case Format::Power: return format_si(value, "W");
    case Format::Number:
    case Format::Word: break;
    }
    return value >= 999.5 && value < 1e9 ? format_count(whole) : fmt::format("{:.3g}", value);
}

} // namespace davsim::lesson

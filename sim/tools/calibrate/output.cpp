#include "tools/calibrate/output.h"

#include <algorithm>
#include <map>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "common/base/text.h"
#include "common/base/units.h"
#include "tools/validate/output.h"

namespace davsim::calibrate {
namespace {

using Json = nlohmann::ordered_json;
using report::Cells;
using report::counted;

/// JSON's strings are YAML's too.
std::string yaml_string(const std::string& text) {
    return Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string base_as_seen_from(const std::string& base, const std::filesystem::path& file) {
    std::error_code error;
    if (!std::filesystem::is_regular_file(base, error)) {
        return base;
    }
    return std::filesystem::proximate(base, std::filesystem::absolute(file).parent_path());
}

std::string fitted_source(const Calibration& calibration, const KeyOutcome& outcome) {
    std::string source = fmt::format("fitted: to {}, from {}", counted(outcome.cases, "case"), outcome.key.text_at(0));
    for (const KeyOutcome& other : calibration.keys) {
        source += other.doubt.ends_with(" " + outcome.key.name) ? "; it also stands for " + other.key.name : "";
    }
    return source;
}

std::string range_source(const KindRange& range) {
    return fmt::format("{} of {} inside{}", range.inside, counted(range.cases, "left-out case"),
                       range.is_pooled ? "; pooled" : "");
}

std::string percent_text(double fraction) { return fmt::format("{:.1f} %", 100 * fraction); }

std::string titled_table(const std::vector<Cells>& rows, size_t left_columns, report::Style style) {
    std::vector<std::string> lines = report::aligned(rows, left_columns);
    lines.front() = style(report::Ink::Bold, lines.front());
    return rows.size() > 1 ? "\n" + join(lines, "\n") + "\n" : "";
}

std::string case_table(const Calibration& calibration, report::Style style) {
    std::vector<Cells> rows{{"Error in task duration", "Kind", "Measured", "Start", "Fitted", "Left out"}};
    for (const CaseOutcome& one : calibration.cases) {
        if (const std::optional<double> measured_us = one.fitted.of.measured.time_us) {
            const auto error = [&](double us) { return fmt::format("{:+.1f} %", 100 * (us / *measured_us - 1)); };
            rows.push_back({report::printable(one.fitted.of.id), one.kind, format_time(*measured_us),
                            error(one.start_us), error(*one.fitted.figures.time_us), error(one.left_out_us)});
        }
    }
    return titled_table(rows, 2, style);
}

std::string key_tables(const Calibration& calibration, report::Style style) {
    std::vector<Cells> rows{{"Fitted key", "Start", "Fitted", "Cases"}};
    std::map<std::string, std::vector<std::string>> doubted;
    for (const auto& [key, position, cases, doubt] : calibration.keys) {
        if (doubt.empty()) {
            rows.push_back({key.name, key.text_at(0), key.text_at(position), std::to_string(cases)});
        } else {
            doubted[doubt].push_back(key.name);
        }
    }
    std::string text = titled_table(rows, 1, style);
    text +=
        doubted.empty() ? "" : "\n" + style(report::Ink::Bold, "Not determined by these cases, and left alone") + "\n";
    for (const auto& [doubt, names] : doubted) {
        text += "  " + report::wrapped(doubt + ": " + join(names, ", "), 4, 100) + "\n";
    }
    return text;
}

std::string family_table(const Calibration& calibration, report::Style style) {
    std::vector<Cells> rows{{"Mean error by family", "Cases", "Start", "Fitted", "Worst", "Left out", "Worst"}};
    const auto add = [&](const std::string& name, const FamilyOutcome& family) {
        rows.push_back({report::printable(name), std::to_string(family.cases), percent_text(family.start.mean),
                        percent_text(family.fitted.mean), percent_text(family.fitted.worst),
                        percent_text(family.left_out.mean), percent_text(family.left_out.worst)});
    };
    for (const FamilyOutcome& family : calibration.families) {
        add(family.family, family);
    }
    if (calibration.families.size() > 1) {
        add("all", calibration.all);
    }
    return titled_table(rows, 1, style);
}

std::string range_table(const Calibration& calibration, report::Style style) {
    std::vector<Cells> rows{{"Kind", "Left out", "Chip's time over davsim's"}};
    for (const KindRange& range : calibration.ranges) {
        rows.push_back({range.kind, range_source(range), fmt::format("{:.2f} to {:.2f}", range.low, range.high)});
    }
    return rows.size() > 1 ? titled_table(rows, 2, style) : "\nThere are too few task durations to give ranges.\n";
}

Json family_json(const FamilyOutcome& family) {
    const auto errors = [&](const ErrorSummary& summary) {
        return family.cases == 0 ? Json() : Json{{"mean", summary.mean}, {"worst", summary.worst}};
    };
    return {{"cases", family.cases},
            {"start", errors(family.start)},
            {"fitted", errors(family.fitted)},
            {"left_out", errors(family.left_out)}};
}

} // namespace

std::string hardware_file_text(const Calibration& calibration, const std::filesystem::path& path) {
    std::string text = fmt::format("# Fitted by `davsim calibrate` to {}.", counted(calibration.cases.size(), "case"));
    if (calibration.all.cases != 0) {
        text += fmt::format(" The mean error in time is {}, and {} with each family left out.",
                            percent_text(calibration.all.fitted.mean), percent_text(calibration.all.left_out.mean));
    }
    text += fmt::format("\nextends: {}\n", yaml_string(base_as_seen_from(calibration.base, path)));
    for (const config::Setting& setting : calibration.base_changes) {
        if (std::ranges::none_of(calibration.keys, [&](const KeyOutcome& one) {
                return one.key.name == setting.key && one.doubt.empty();
            })) {
            text += fmt::format("{}: {} # given\n", setting.key,
                                std::holds_alternative<std::string>(setting.value) ? yaml_string(setting.text)
                                                                                   : setting.text);
        }
    }
    std::string fitted;
    std::string doubted;
    for (const KeyOutcome& outcome : calibration.keys) {
        const std::string line = outcome.key.name + ": " + outcome.key.text_at(outcome.position);
        if (outcome.doubt.empty()) {
            fitted += fmt::format("{} # {}\n", line, fitted_source(calibration, outcome));
        } else {
            doubted += fmt::format("#   {} ({}): {}\n", line,
                                   outcome.key.source.empty() ? "given" : report::printable(outcome.key.source),
                                   outcome.doubt);
        }
    }
    text += "\n" + fitted + (doubted.empty() ? "" : "\n# Not determined, and left alone:\n" + doubted);
    text += calibration.ranges.empty() ? "" : "\ntime_range:\n";
    for (const KindRange& range : calibration.ranges) {
        text += fmt::format("  {}: {{low: {}, high: {}}} # fitted: {}\n", range.kind, range.low, range.high,
                            range_source(range));
    }
    return text;
}

std::string calibration_text(const Calibration& calibration, report::Style style) {
    return case_table(calibration, style) + key_tables(calibration, style) + family_table(calibration, style) +
           range_table(calibration, style) +
           fmt::format("\nFitted {} to {} in {}.", report::printable(calibration.base),
                       counted(calibration.cases.size(), "case"), counted(calibration.rounds, "round")) +
           (calibration.skipped.empty() ? ""
                                        : fmt::format(" Skipped {} without measurements or of another architecture.",
                                                      calibration.skipped.size())) +
           "\n";
}

std::string calibration_json(const Calibration& calibration) {
    Json json{{"format", 1}, {"base", calibration.base}, {"rounds", calibration.rounds}, {"keys", Json::object()}};
    for (const auto& [key, position, cases, doubt] : calibration.keys) {
        json["keys"][key.name] = {{"start", key.start},
                                  {"value", key.value_at(position)},
                                  {"text", key.text_at(position)},
                                  {"cases", cases},
                                  {"undetermined", doubt.empty() ? Json() : Json(doubt)}};
    }
    json["time"] = family_json(calibration.all);
    json["families"] = json["time_range"] = Json::object();
    for (const FamilyOutcome& family : calibration.families) {
        json["families"][family.family] = family_json(family);
    }
    for (const KindRange& range : calibration.ranges) {
        json["time_range"][range.kind] = {{"low", range.low},
                                          {"high", range.high},
                                          {"cases", range.cases},
                                          {"inside", range.inside},
                                          {"pooled", range.is_pooled}};
    }
    std::vector<validate::Prediction> predictions;
    std::ranges::transform(calibration.cases, std::back_inserter(predictions), &CaseOutcome::fitted);
    predictions.insert(predictions.end(), calibration.failures.begin(), calibration.failures.end());
    const Json accuracy = Json::parse(validate::accuracy_json(validate::accuracy_of(predictions), {}));
    for (const char* part : {"cases", "errors", "wrong_order"}) {
        json[part] = accuracy[part];
    }
    for (size_t index = 0; index < calibration.cases.size(); ++index) {
        const CaseOutcome& one = calibration.cases[index];
        json["cases"][index].erase("run");
        json["cases"][index].update(
            Json{{"kind", one.kind}, {"start_us", one.start_us}, {"left_out_us", one.left_out_us}});
    }
    json["skipped"] = calibration.skipped;
    return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

} // namespace davsim::calibrate

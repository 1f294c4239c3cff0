#include "tools/report/comparison_output.h"

#include <algorithm>
#include <ranges>

#include <fmt/core.h>

#include "common/base/text.h"
#include "common/base/units.h"
#include "tools/report/json_value.h"
#include "tools/report/page.h"

namespace davsim::report {
namespace {

constexpr size_t most_changes = 3;
constexpr size_t screen_columns = 100;

Cells cells_of(const Version& version, bool in_flops) {
    if (version.time_us <= 0) {
        return {printable(version.name), "-", "-", "-", "-", "-", "-", "-", "-", format_time(version.total_us)};
    }
    const double work = in_flops ? version.flops : version.global_bytes;
    return {printable(version.name),
            format_time(version.time_us),
            version.speedup ? speedup_text(*version.speedup) : "-",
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

/// "  Lines   add.asc:57 +3.2 us, add.asc:61 -800 ns"
std::string changes_row(std::string_view title, const std::vector<Change>& changes) {
    std::vector<std::string> parts;
    for (const auto& [what, before_us, after_us] : changes | std::views::take(most_changes)) {
        parts.push_back(fmt::format("{} {}{}", printable(what), after_us > before_us ? '+' : '-',
                                    format_time(std::abs(after_us - before_us))));
    }
    return parts.empty() ? "" : fmt::format("  {:<8}{}\n", title, wrapped(join(parts, ", "), 10, screen_columns));
}

Json changes_json(const std::vector<Change>& changes, const char* key) {
    Json list = Json::array();
    for (const auto& [what, before_us, after_us] : changes) {
        list.push_back({{key, what}, {"baseline_us", before_us}, {"time_us", after_us}});
    }
    return list;
}

Json version_json(const Version& version) {
    return {{"name", version.name},
            {"chip", version.chip},
            {"failure", text_or_null(version.failure)},
            {"launches", version.launches},
            {"time_us", version.time_us},
            {"total_us", version.total_us},
            {"speedup", or_null(version.speedup)},
            {"breach", text_or_null(version.breach)},
            {"energy_j", version.energy_j > 0 ? Json(version.energy_j) : Json()},
            {"compute_use", or_null(version.compute.value())},
            {"dram_utilization", or_null(version.dram.value())},
            {"l2_hit_rate", or_null(version.hit_rate.value())},
            {"overlap", or_null(version.overlap.value())},
            {"critical_us", version.cause_us},
            {"busy_us", version.busy_us},
            {"advice", version.advice},
            {"line_changes", changes_json(version.line_changes, "line")},
            {"cause_changes", changes_json(version.cause_changes, "cause")}};
}

} // namespace

std::string comparison_text(const Comparison& comparison, Style style) {
    const std::vector<Version>& versions = comparison.versions;
    const bool in_flops = std::ranges::any_of(versions, [](const Version& one) { return one.flops > 0; });
    const bool chips_differ =
        std::ranges::any_of(versions, [&](const Version& one) { return one.chip != versions[0].chip; });

    std::vector<Cells> rows{{"Version", "Time", "Speed-up", "Throughput", "Compute use", "DRAM use", "L2 hits",
                             "Overlap", "Energy", "End to end"}};
    for (const Version& version : versions) {
        rows.push_back(cells_of(version, in_flops));
    }
    const std::vector<std::string> lines = aligned(rows, 1);
    std::string text = style(Ink::Bold, lines[0]) + "\n";
    for (size_t i = 0; i < versions.size(); ++i) {
        text += lines[i + 1] + remarks_on(versions[i], chips_differ, style) + "\n";
    }
    for (const Version& version : versions) {
        if (!version.cause_changes.empty()) {
            text +=
                fmt::format("\n{} against {}, on the critical path\n{}{}", style(Ink::Bold, printable(version.name)),
                            printable(versions[comparison.baseline.value_or(0)].name),
                            changes_row("Lines", version.line_changes), changes_row("Causes", version.cause_changes));
        }
    }
    for (const Version& version : versions) {
        if (!version.breach.empty()) {
            text += fmt::format("\n{} {}\n", style(Ink::Red, printable(version.name) + " does not pass:"),
                                printable(version.breach));
        }
    }
    return text;
}

std::string comparison_json(const Comparison& comparison) {
    Json versions = Json::array();
    std::ranges::transform(comparison.versions, std::back_inserter(versions), version_json);
    const Json whole{{"format", 1},
                     {"passes", comparison.passes()},
                     {"max_slowdown_percent", or_null(comparison.max_slowdown_percent)},
                     {"baseline", or_null(comparison.baseline)},
                     {"versions", versions}};
    return dumped(whole, 2) + "\n";
}

std::string comparison_page(const Comparison& comparison, const std::vector<NamedPage>& pages) {
    return page_text("Comparison: davsim", "compare", with_playbacks(comparison_json(comparison), pages));
}

} // namespace davsim::report

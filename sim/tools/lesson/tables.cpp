#include "tools/lesson/tables.h"

#include <algorithm>
#include <span>

#include <fmt/core.h>

#include "tools/report/style.h"

namespace davsim::lesson {
namespace {

std::string cell_of(const Run& run, const Figure& figure) {
    return run.has_no_room() ? "no room" : !run.fault.empty() ? "failed" : run.reading.text(figure);
}

std::optional<double> ratio_of(const Run& before, const Run& after, const std::string& figure) {
    const std::optional<double> first = before.reading.value(figure);
    const std::optional<double> second = after.reading.value(figure);
    const bool known = before.fault.empty() && after.fault.empty() && first && second && *second > 0;
    return known ? std::optional(*first / *second) : std::nullopt;
}

std::string speedup_cell(std::optional<double> speedup) { return speedup ? report::speedup_text(*speedup) : "-"; }

} // namespace

std::optional<double> speedup_of(const Results& results, const Run& run) {
    return ratio_of(results.runs.front(), run, results.lesson.headline);
}

Table versions_table(const Results& results) {
    const Lesson& lesson = results.lesson;
    Table table;
    const auto add_row = [&](const std::string& title, const auto& cell) {
        std::vector<std::string>& row = table.emplace_back(1, title);
        std::ranges::transform(std::span(results.runs).first(lesson.versions.size()), std::back_inserter(row), cell);
    };
    const auto add_figure = [&](const Figure& figure) {
        add_row(figure.title, [&](const Run& run) { return cell_of(run, figure); });
    };
    add_row("", [](const Run& run) { return run.name.version; });
    add_figure(lesson.figure(lesson.headline));
    add_row("Speed-up", [&](const Run& run) { return speedup_cell(speedup_of(results, run)); });
    for (const std::string& name : lesson.columns) {
        if (name != lesson.headline) {
            add_figure(lesson.figure(name));
        }
    }
    add_row("Top advice", [](const Run& run) { return run.reading.advice ? run.reading.advice->rule : "-"; });
    return table;
}

Table sweep_table(const Results& results, const Sweep& sweep, const Figure& figure) {
    const bool with_speedup = sweep.versions.size() > 1 && figure.name == results.lesson.headline;
    Table table{{sweep.title}};
    table[0].insert(table[0].end(), sweep.versions.begin(), sweep.versions.end());
    if (with_speedup) {
        table[0].push_back(fmt::format("{} / {}", sweep.versions.front(), sweep.versions.back()));
    }
    for (const std::string& value : sweep.values) {
        const auto point = [&](const std::string& version) {
            return find_run(results.runs, {version, sweep.name, value});
        };
        std::vector<std::string>& row = table.emplace_back(1, value);
        for (const std::string& version : sweep.versions) {
            row.push_back(cell_of(*point(version), figure));
        }
        if (with_speedup) {
            row.push_back(
                speedup_cell(ratio_of(*point(sweep.versions.front()), *point(sweep.versions.back()), figure.name)));
        }
    }
    return table;
}

} // namespace davsim::lesson

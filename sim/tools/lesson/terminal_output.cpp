#include <algorithm>

#include <fmt/core.h>

#include "common/base/text.h"
#include "tools/lesson/output.h"
#include "tools/lesson/tables.h"

namespace davsim::lesson {
namespace {

using report::Ink;
using report::printable;
using report::Style;

constexpr size_t screen_width = 110;
constexpr int time_bar_width = 20;

template <typename T>
size_t widest_name(const std::vector<T>& items) {
    size_t width = 0;
    for (const T& item : items) {
        width = std::max(width, item.name.size());
    }
    return std::min(width, screen_width / 2);
}

std::string table_text(Table table, Style style) {
    for (report::Cells& row : table) {
        for (std::string& cell : row) {
            cell = " " + printable(cell); // So that columns are three spaces apart
        }
    }
    std::string text;
    for (const std::string& line : report::aligned(table, 1)) {
        text += (text.empty() ? style(Ink::Faint, " " + line) : " " + line) + "\n";
    }
    return text;
}

std::string heading_text(std::string_view title, Style style) {
    return "\n" + style(Ink::Bold, printable(title)) + "\n";
}

/// A line for each version: a bar for its headline figure, and what it changes.
std::string steps_text(const Results& results, Style style) {
    const Lesson& lesson = results.lesson;
    const auto headline = [&](size_t i) {
        return results.runs[i].fault.empty() ? results.runs[i].reading.value(lesson.headline).value_or(0) : 0;
    };
    double longest = 0;
    for (size_t i = 0; i < lesson.versions.size(); ++i) {
        longest = std::max(longest, headline(i));
    }
    std::string text;
    for (size_t i = 0; i < lesson.versions.size(); ++i) {
        const Version& version = lesson.versions[i];
        text += fmt::format("  {:<{}}  {}  {} {}\n", printable(version.name), widest_name(lesson.versions),
                            style.bar(Ink::Blue, longest > 0 ? headline(i) / longest : 0, time_bar_width),
                            printable(version.change),
                            style(Ink::Faint, "(" + printable(version.file.filename().string()) + ")"));
    }
    return text;
}

std::string advice_line(const TopAdvice& advice, size_t indent) {
    return report::wrapped(
        printable(fmt::format("[{}] {}", advice.rule, advice.fix.empty() ? advice.message : advice.fix)), indent,
        screen_width);
}

std::string advice_text(const Results& results, Style style) {
    const size_t width = widest_name(results.lesson.versions);
    std::string text;
    for (const Run& run : results.runs) {
        if (run.name.sweep.empty() && run.reading.advice) {
            text += fmt::format("  {:<{}}  {}\n", printable(run.label()), width,
                                advice_line(*run.reading.advice, width + 4));
        }
    }
    return text.empty() ? "" : heading_text("What `davsim run` advises first", style) + text;
}

std::string verdict_line(const Verdict& verdict, Style style) {
    return fmt::format("  {}  {}{}\n", verdict.holds ? style(Ink::Green, "yes") : style(Ink::Red, "no "),
                       printable(verdict.says),
                       style(Ink::Faint, verdict.measured.empty() ? "" : ": " + verdict.measured));
}

} // namespace

std::string list_text(const std::vector<Lesson>& lessons, Style style) {
    std::string text;
    for (const Lesson& lesson : lessons) {
        text += fmt::format("{}  {}\n", style(Ink::Bold, fmt::format("{:<{}}", lesson.name, widest_name(lessons))),
                            lesson.summary);
    }
    return text;
}

std::string results_text(const Results& results, Style style) {
    const Lesson& lesson = results.lesson;
    std::string text = fmt::format("{} on {}, each version from a cold L2\n\n",
                                   style(Ink::Bold, printable(lesson.title)), printable(results.chip));
    text += steps_text(results, style) + "\n" + table_text(versions_table(results), style);
    text += advice_text(results, style);
    for (const Sweep& sweep : lesson.sweeps) {
        for (const std::string& name : sweep.figures) {
            const Figure& figure = lesson.figure(name);
            text += heading_text(
                fmt::format("{}, by {}", figure.title, sweep.hardware_key.empty() ? sweep.name : sweep.hardware_key),
                style);
            text += table_text(sweep_table(results, sweep, figure), style);
        }
    }
    text += results.verdicts.empty() ? "" : heading_text("Does the lesson hold on this chip?", style);
    for (const Verdict& verdict : results.verdicts) {
        text += verdict_line(verdict, style);
    }
    return text + printable(fmt::format("\nWhy       {}\nExercise  davsim lesson {} --copy DIR\n",
                                        (lesson.folder / "README.md").string(), shell_word(lesson.address())));
}

std::string grading_text(const Grading& grading, Style style) {
    std::string text =
        verdict_line({.says = "The right result, with no findings", .holds = grading.fault.empty()}, style);
    for (const Verdict& goal : grading.goals) {
        text += verdict_line({.says = goal.says, .holds = goal.holds}, style);
        text += fmt::format("       {}\n", report::wrapped(printable(goal.explanation), 7, screen_width));
    }
    for (const std::string& note : grading.notes) {
        text += "\nNote: " + report::wrapped(printable(note), 6, screen_width) + "\n";
    }
    if (grading.passed()) {
        return text + "\n" + style(Ink::Green, "PASS") + " on " + printable(grading.chip) + "\n";
    }
    if (!grading.fault.empty()) {
        text += "\n" + printable(grading.fault) + "\n";
    } else if (grading.advice) {
        text += "\nHint: " + advice_line(*grading.advice, 6) + "\n";
    }
    return text + "\n" + style(Ink::Red, "FAIL") + " on " + printable(grading.chip) + "\n";
}

} // namespace davsim::lesson

// The screen is 100 columns wide. Each section is a function, which gives a title in the first 14 columns, its text
// beside that, and perhaps rows below. docs/running.md explains the screen to users.
#include "tools/report/terminal.h"

#include <algorithm>
#include <ranges>

#include <fmt/core.h>

#include "common/base/units.h"
#include "tools/report/labels.h"
#include "tools/report/line_tables.h"

namespace davsim::report {
namespace {

using results::LaunchFigures;

constexpr size_t screen_columns = 100;
constexpr int bar_columns = 20;
constexpr size_t most_table_rows = 24;
constexpr size_t critical_rows = 3;
constexpr size_t most_assumptions = 3;
constexpr size_t most_energy_parts = 4;
constexpr size_t most_advice = 3;
constexpr size_t most_advice_lines = 3;

Ink ink_of(Pipe pipe) {
    constexpr std::array inks{Ink::Yellow, Ink::Green, Ink::Green, Ink::Cyan, Ink::Blue, Ink::Magenta, Ink::Magenta};
    return inks.at(index_of(pipe));
}

std::string_view job_of(Pipe pipe, CoreKind core, bool is_unified) {
    constexpr std::array jobs{"runs the C++, issues the rest",
                              "computes in UB",
                              "multiplies matrices",
                              "loads L0 from L1",
                              "loads UB from GM",
                              "stores UB to GM",
                              "stores L0C"};
    if (is_unified && pipe == Pipe::Mte2) {
        return "loads L1 and UB from GM";
    }
    if (core == CoreKind::Cube && !is_unified && (pipe == Pipe::Mte2 || pipe == Pipe::Mte3)) {
        return pipe == Pipe::Mte2 ? "loads L1 from GM" : "stores L1 to GM";
    }
    return jobs.at(index_of(pipe));
}

std::string heading(std::string_view title, std::string_view rest, Style style) {
    return fmt::format("{}{}\n", style(Ink::Bold, fmt::format("{:<14}", title)), wrapped(rest, 14, screen_columns));
}

std::string grades_row(const std::vector<results::Grade>& grades, Style style) {
    std::vector<std::string> parts;
    for (const auto& [figure, value, grade] : grades) {
        const Ink ink = grade == "excellent" ? Ink::Green : grade == "fair" ? Ink::Yellow : Ink::Red;
        parts.push_back(fmt::format("{} {} ({})", figure, format_percent(value), style(ink, grade)));
    }
    return parts.empty() ? "" : heading(parts.size() == 1 ? "Grade" : "Grades", join(parts, ", "), style);
}

/// For a launch that overlapped others.
std::string beside_row(const LaunchFigures& launch, Style style) {
    constexpr size_t most_named = 6;
    if (!launch.alone_us) {
        return "";
    }
    std::vector<std::string> numbers;
    for (size_t i = 0; i < std::min(launch.beside.size(), most_named); ++i) {
        numbers.push_back(std::to_string(launch.beside[i] + 1));
    }
    const size_t others = launch.beside.size() - numbers.size();
    return heading("Beside",
                   fmt::format("{} {}{}. Alone it takes {}, and its advice is for that case.",
                               launch.beside.size() == 1 ? "launch" : "launches", join(numbers, ", "),
                               others == 0 ? "" : fmt::format(" and {} more", format_count(others)),
                               format_time(*launch.alone_us)),
                   style);
}

std::string summary_section(const LaunchFigures& launch, Style style) {
    std::string time = fmt::format("{}: {} cycles and {} to launch", style(Ink::Bold, format_time(launch.time_us)),
                                   format_count(launch.cycles), format_time(launch.overhead_us));
    if (launch.flops > 0) {
        time += ", " + format_si(launch.flops_per_second, "FLOPS") + " while the cores run";
    }
    const std::string overlap = launch.overlap
                                    ? fmt::format("{} (0: the pipes take turns; 100: all hide behind the busiest)",
                                                  format_percent(*launch.overlap))
                                    : "none to gain: at most one pipe works";
    return heading("Time", time, style) + beside_row(launch, style) +
           heading("Bound by", launch.bound + ": " + launch.bound_reason, style) +
           grades_row(launch.explanation.grades, style) + heading("Overlap", overlap, style);
}

std::string cores_section(CoreKind kind, const results::CoreFigures& cores, Style style) {
    const std::string balance =
        cores.used == 1 ? fmt::format("running for {}", format_time(cores.mean_us))
                        : fmt::format("each running for {} to {} (balance {})", format_time(cores.shortest_us),
                                      format_time(cores.longest_us), format_percent(cores.balance));
    const bool is_unified =
        kind == CoreKind::Cube && std::ranges::count(cores.pipes, Pipe::Vector, &results::PipeFigures::pipe) != 0;
    std::string text = "\n" + heading(is_unified ? "AI Cores" : fmt::format("{} cores", name_of(kind)),
                                      fmt::format("{} of {} in use, {}", cores.used, cores.available, balance), style);
    for (const results::PipeFigures& pipe : cores.pipes) {
        if (pipe.busy_us > 0 || kind == CoreKind::Vector) {
            text += fmt::format("  {:<12}{} {:>6} {:>10}  {}\n", label_of(pipe.pipe),
                                style.bar(ink_of(pipe.pipe), pipe.utilization, bar_columns),
                                format_percent(pipe.utilization), format_time(pipe.busy_us),
                                style(Ink::Faint, job_of(pipe.pipe, kind, is_unified)));
        }
    }
    return text;
}

/// A character's height is how busy the pipe is in that slice. A mixed kernel has two cores, so it shows no idle pipe.
std::string timeline_rows(const results::Timeline& timeline, bool is_mixed, Style style) {
    std::string text;
    for (const results::TimelineRow& row : timeline.rows) {
        if (is_mixed && std::ranges::count(row.busy, 0.0F) == std::ssize(row.busy)) {
            continue;
        }
        std::string cells;
        for (const float busy : row.busy) {
            cells += busy > 0.75F ? "█" : busy > 0.25F ? "▄" : busy > 0 ? "▁" : " ";
        }
        const std::string_view core = !is_mixed ? "" : timeline.kind == CoreKind::Cube ? "AIC " : "AIV ";
        text += fmt::format("  {:<11}|{}|\n", fmt::format("{}{}", core, label_of(row.pipe)),
                            style(ink_of(row.pipe), cells));
    }
    return text;
}

/// Cores that share their window share a heading.
std::string timeline_section(const std::vector<results::Timeline>& timelines, Style style) {
    const bool is_mixed = timelines.size() > 1;
    std::string text;
    for (auto timeline = timelines.begin(); timeline != timelines.end();) {
        const results::Timeline& first = *timeline;
        std::vector<std::string> cores;
        std::string rows;
        for (; timeline != timelines.end() && timeline->begin_us == first.begin_us && timeline->end_us == first.end_us;
             ++timeline) {
            cores.push_back(is_mixed ? core_label(timeline->kind, timeline->core)
                                     : fmt::format("the busiest core ({})", timeline->core));
            rows += timeline_rows(*timeline, is_mixed, style);
        }
        const std::string window = fmt::format("{}, from {} to {}", join(cores, " and "), format_time(first.begin_us),
                                               format_time(first.end_us));
        text += (text.empty() ? "\n" + heading("Timeline", window, style) : heading("", window, style)) + rows;
    }
    return text;
}

std::string traffic_row(std::string_view name, const results::Traffic& traffic, std::string_view note, Style style) {
    return fmt::format("  {:<12}{} {:>6} {:>10}  {:>9} of {}{}\n", name,
                       style.bar(Ink::Blue, traffic.utilization, bar_columns), format_percent(traffic.utilization),
                       format_bytes(traffic.bytes), format_si(traffic.bytes_per_second, "B/s"),
                       format_si(traffic.peak_bytes_per_second, "B/s"), note);
}

std::string memory_section(const LaunchFigures& launch, Style style) {
    std::string text = "\n" + heading("Bandwidth", "bytes moved, and their rate against the peak", style);
    const std::string written =
        launch.dram.write_bytes > 0 ? fmt::format(" ({} written)", format_bytes(launch.dram.write_bytes)) : "";
    text += traffic_row("DRAM", launch.dram.traffic, written, style) + traffic_row("L2", launch.l2.traffic, "", style);
    text += launch.host_link ? traffic_row("Host link", *launch.host_link, "", style) : "";
    for (const results::PathFigures& path : launch.paths) {
        text += traffic_row(label_of(path.from) + " to " + label_of(path.to), path.traffic, "", style);
    }
    if (launch.simt) {
        text += traffic_row("Warp loads", launch.simt->loads, "", style) +
                traffic_row("Warp stores", launch.simt->stores, "", style);
    }

    std::vector<std::string> hits;
    for (const auto& [rate, what] :
         {std::pair(launch.l2.read_hit_rate, "reads"), {launch.l2.write_hit_rate, "writes"}}) {
        if (rate) {
            hits.push_back(fmt::format("{} of {}", format_percent(*rate), what));
        }
    }
    text += heading("L2 hits", hits.empty() ? "no request went through L2" : join(hits, ", "), style);

    constexpr size_t buffers_on_a_line = 3;
    std::string buffers;
    for (size_t i = 0; i < launch.buffers.size(); ++i) {
        const results::BufferUse& use = launch.buffers[i];
        buffers += i == 0 ? "" : i % buffers_on_a_line == 0 ? ",\n" : ", ";
        buffers += fmt::format("{} {} of {}", label_of(use.memory), format_bytes(use.used_bytes),
                               format_bytes(use.size_bytes));
    }
    return text + heading("Buffers", buffers.empty() ? "none" : buffers, style);
}

/// "in gemm.h:120 > copy.h:57"
std::string chain_of(const SourceLocation& source) {
    std::string text;
    for (const auto& [file, line] : source.calls) {
        text += (text.empty() ? "in " : " > ") + short_place(file, line);
    }
    return text;
}

/// "add.asc:57: MTE2 transfer, memory latency"
std::string line_and_causes(const results::LineTime& line) {
    constexpr size_t figure_columns = 54; // The bar, the share and the time before it
    constexpr size_t room = screen_columns - figure_columns;
    std::string text =
        (line.source.file.empty() ? "" : short_place(line.source.file, line.source.line) + ": ") + line.causes[0].cause;
    if (line.causes.size() == 1 || line.causes[0].time_us > 0.9 * line.critical_us) {
        return text;
    }
    const std::string longer = text + ", " + line.causes[1].cause;
    return columns_of(longer) <= room ? longer : text + ", ...";
}

/// The largest lines, each with its largest causes; or the largest causes, where no line is known.
std::string critical_section(const LaunchFigures& launch, Style style) {
    const results::CriticalPath& path = launch.explanation.critical_path;
    std::vector<std::string> rows;
    const auto row = [&](const std::string& what, double time_us, double share) {
        return fmt::format("{:14}{} {:>6} {:>10}  {}\n", "", style.bar(Ink::Red, share, bar_columns),
                           format_percent(share), format_time(time_us), what);
    };
    if (std::ranges::all_of(path.lines, [](const results::LineTime& line) { return line.source.file.empty(); })) {
        for (const auto& [cause, time_us, share] : path.causes | std::views::take(critical_rows)) {
            rows.push_back(row(cause, time_us, share));
        }
    } else {
        for (const results::LineTime& line : path.lines) {
            if (!line.causes.empty() && rows.size() < critical_rows) {
                rows.push_back(row(line_and_causes(line), line.critical_us, line.share) +
                               (line.source.calls.empty() ? "" : heading("", chain_of(line.source), style)));
            }
        }
    }
    return rows.empty() ? "" : "\n" + heading("Critical path", "the largest parts of the time", style) + join(rows, "");
}

/// "42 uJ at 310 W: static 30 %, DRAM 28 %", and the line and the tensor that take most.
std::string energy_section(const LaunchFigures& launch, Style style) {
    const results::Energy& energy = launch.energy;
    std::vector<std::string> parts;
    for (const results::EnergyPart& part : energy.parts | std::views::take(most_energy_parts)) {
        parts.push_back(fmt::format("{} {}", part.name, format_percent(part.share)));
    }
    std::vector<std::string> largest;
    const auto has_file = [](const results::LineEnergy& line) { return !line.source.file.empty(); };
    if (const auto line = std::ranges::find_if(energy.lines, has_file); line != energy.lines.end()) {
        largest.push_back(fmt::format("line {} ({})", short_place(line->source.file, line->source.line),
                                      format_si(line->energy_j, "J")));
    }
    const std::vector<results::TensorFigures>& tensors = launch.explanation.tensors;
    if (!tensors.empty()) {
        const auto tensor = std::ranges::max_element(tensors, {}, &results::TensorFigures::energy_j);
        largest.push_back(fmt::format("tensor {} ({})", printable(tensor->name), format_si(tensor->energy_j, "J")));
    }
    std::string text =
        heading("Energy",
                fmt::format("about {} at {}: {}{}", format_si(energy.total_j, "J"), format_si(energy.power_w, "W"),
                            join(parts, ", "), largest.empty() ? "" : "\nmost for " + join(largest, " and ")),
                style);
    if (const std::optional<results::Throttling>& cap = energy.throttling) {
        const std::string outcome = cap->clock_hz == 0
                                        ? "at any clock"
                                        : fmt::format("so run back to back it takes about {}, at {:.0f} MHz",
                                                      format_time(cap->time_us), cap->clock_hz / 1e6);
        text += heading("Power cap", fmt::format("over the chip's {}, {}", format_si(cap->cap_w, "W"), outcome), style);
    }
    return text;
}

std::string advice_text(const results::Advice& advice, Style style) {
    std::vector<std::string> places;
    std::string chains;
    for (const SourceLocation& source : advice.locations | std::views::take(most_advice_lines)) {
        const std::string place = fmt::format("{}:{}", printable(source.file), source.line);
        if (!source.file.empty() && std::ranges::count(places, place) == 0) {
            places.push_back(place);
        }
        chains +=
            source.calls.empty() ? "" : fmt::format("\n{} {}", short_place(source.file, source.line), chain_of(source));
    }
    const std::string gain =
        fmt::format("{}{} faster", advice.is_upper_bound ? "up to " : "", speedup_text(advice.speedup));
    return fmt::format("{} [{}]{}{}{}\n{}\n{} {}", style(Ink::Bold, gain), advice.rule, places.empty() ? "" : " at ",
                       join(places, ", "), chains, printable(advice.message), style(Ink::Green, "fix:"),
                       printable(advice.fix));
}

/// What a launch is told if it is at no limit and still has no advice.
std::string what_is_left(const results::Explanation& explanation) {
    std::vector<std::string> causes;
    for (const results::CauseTime& cause : explanation.critical_path.causes | std::views::take(2)) {
        causes.push_back(fmt::format("{} ({})", cause.cause, format_percent(cause.share)));
    }
    return fmt::format("Most of the time goes to {}{}.", join(causes, " and "),
                       explanation.roofline ? fmt::format(", and it reaches {} of its roofline",
                                                          format_percent(explanation.roofline->share))
                                            : "");
}

/// Advice on the whole program needs several launches: a program with one is usually a test, whose copies nobody wants
/// to speed up.
std::string advice_section(const results::Run& run, const LaunchFigures& launch, Style style) {
    const results::Explanation& explanation = launch.explanation;
    std::string text = explanation.at_limit.empty() ? "" : "\n" + heading("Advice", explanation.at_limit, style);
    for (size_t i = 0; i < std::min(explanation.advice.size(), most_advice); ++i) {
        const std::string title = explanation.advice.size() == 1 ? "Advice" : fmt::format("Advice {}", i + 1);
        text += "\n" + heading(title, advice_text(explanation.advice[i], style), style);
    }
    if (explanation.advice.size() > most_advice) {
        text += heading(
            "", fmt::format("and {} more: --html and --json have them all", explanation.advice.size() - most_advice),
            style);
    }
    if (text.empty() && run.advice_sought && !explanation.critical_path.causes.empty()) {
        text =
            "\n" + heading("Advice", "none: no rule finds a gain of 3 % or more. " + what_is_left(explanation), style);
    }
    for (size_t i = 0; run.launches.size() > 1 && i < std::min(run.advice.size(), most_advice); ++i) {
        text += "\n" + heading("Whole program", advice_text(run.advice[i], style), style);
    }
    return text;
}

std::string end_to_end_row(const results::Run& run, Style style) {
    std::vector<std::string> shares;
    shares.reserve(run.host.parts.size());
    for (const results::CauseTime& part : run.host.parts) {
        shares.push_back(fmt::format("{} {}", part.cause, format_percent(part.share)));
    }
    return heading("End to end", format_time(run.total_us) + (shares.empty() ? "" : ": ") + join(shares, ", "), style) +
           (run.compiler.empty() ? "" : heading("Compiler", printable(run.compiler), style));
}

std::string chip_label(const results::Run& run, const LaunchFigures& launch) {
    const std::optional<results::TimeRange>& range = launch.confidence.time_range;
    return run.chip + (range
                           ? fmt::format(" (likely {} to {})", format_time(range->low_us), format_time(range->high_us))
                           : " (not calibrated)");
}

std::string assumptions_row(const std::vector<results::Assumption>& assumptions, Style style) {
    std::vector<std::string> keys;
    for (const auto& [key, share] : assumptions | std::views::take(most_assumptions)) {
        keys.push_back(fmt::format("{} ({})", key, format_percent(share)));
    }
    return keys.empty() ? "" : heading("Assumed", "the time leans on " + join(keys, ", "), style);
}

std::string launch_screen(const LaunchFigures& launch, std::string_view chip, Style style) {
    const std::string title =
        fmt::format("{} on {}: {}, {}", style(Ink::Bold, abridged(printable(launch.kernel), 100)), printable(chip),
                    counted(launch.blocks, "block"), counted(launch.instructions, "instruction"));
    std::string text = "\n" + wrapped(title, 0, screen_columns) + "\n\n";
    text += summary_section(launch, style) + assumptions_row(launch.confidence.assumptions, style);
    text += launch.cube_cores ? cores_section(CoreKind::Cube, *launch.cube_cores, style) : "";
    text += launch.vector_cores ? cores_section(CoreKind::Vector, *launch.vector_cores, style) : "";
    text += launch.simt
                ? "\n" + heading("Threads", threads_summary(*launch.simt), style) + warp_table(*launch.simt, style)
                : "";
    text += launch.registers ? "\n" + heading("Registers", functions_summary(*launch.registers), style) +
                                   register_table(*launch.registers, style)
                             : "";
    text += timeline_section(launch.timelines, style);
    return text + memory_section(launch, style) + energy_section(launch, style);
}

std::string launch_table(const results::Run& run, Style style) {
    constexpr size_t name_columns = 26;
    const std::vector<LaunchFigures>& launches = run.launches;
    const auto row = [](const auto&... cells) {
        return fmt::format("{:>4}  {:<26.26} {:>6} {:>9} {:>6} {:>9}  {:<9} {:>7} {:>7} {:>6}", cells...);
    };
    std::string text = "\n" +
                       style(Ink::Bold, row("#", launches[0].step.empty() ? "Kernel" : "Step", "Blocks", "Time",
                                            "Share", "Gap", "Bound by", "Overlap", "L2 hits", "DRAM")) +
                       "\n";
    for (size_t i = 0; i < std::min(launches.size(), most_table_rows); ++i) {
        const LaunchFigures& launch = launches[i];
        text += row(i + 1, abridged(printable(launch.step.empty() ? launch.kernel : launch.step), name_columns),
                    launch.blocks, format_time(launch.time_us), format_percent(launch.share),
                    launch.gap_us > 0 ? format_time(launch.gap_us) : "-", launch.bound, percent_or_dash(launch.overlap),
                    percent_or_dash(launch.l2.hit_rate), format_percent(launch.dram.traffic.utilization));
        text += "\n";
    }
    if (launches.size() > most_table_rows) {
        text += fmt::format("      and {} more: --json has them all\n", launches.size() - most_table_rows);
    }
    return text + fmt::format("      From the first to the last: {}{}\n",
                              style(Ink::Bold, format_time(run.launches_us)),
                              run.gaps_us > 0 ? fmt::format(", with {} of gaps", format_time(run.gaps_us)) : "");
}

} // namespace

std::string terminal_text(const results::Run& run, Style style) {
    if (run.launches.empty()) {
        return run.program_status ? "\nThe program launched no kernel.\n" : "";
    }
    const auto longest = std::ranges::max_element(run.launches, {}, &LaunchFigures::time_us);
    std::string text;
    if (run.launches.size() > 1) {
        text =
            launch_table(run, style) + fmt::format("\nThe longest is launch {}:", longest - run.launches.begin() + 1);
    }
    text += launch_screen(*longest, chip_label(run, *longest), style);
    if (run.values_skipped) {
        text += heading("Values", "skipped: the program's results and output files mean nothing", style);
    }
    return text + end_to_end_row(run, style) + critical_section(*longest, style) + advice_section(run, *longest, style);
}

} // namespace davsim::report

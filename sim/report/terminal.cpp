#include "report/terminal.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/units.h"
#include "report/labels.h"

namespace davsim::report {
namespace {

using results::LaunchFigures;

constexpr size_t screen_columns = 100;
constexpr int bar_columns = 20;
constexpr size_t most_table_rows = 24;

Ink ink_of(Pipe pipe) {
    constexpr std::array inks{Ink::Yellow, Ink::Green, Ink::Green, Ink::Cyan, Ink::Blue, Ink::Magenta, Ink::Magenta};
    return inks.at(index_of(pipe));
}

std::string_view job_of(Pipe pipe, CoreKind core) {
    constexpr std::array jobs{"runs the C++, issues the rest",
                              "computes in UB",
                              "multiplies matrices",
                              "loads L0 from L1",
                              "loads UB from GM",
                              "stores UB to GM",
                              "stores L0C"};
    if (core == CoreKind::Cube && (pipe == Pipe::Mte2 || pipe == Pipe::Mte3)) {
        return pipe == Pipe::Mte2 ? "loads L1 from GM" : "stores L1 to GM";
    }
    return jobs.at(index_of(pipe));
}

std::string percent_or_dash(const std::optional<double>& fraction) {
    return fraction ? format_percent(*fraction) : "-";
}

std::string plural(uint64_t count, std::string_view noun) {
    return fmt::format("{} {}{}", format_count(count), noun, count == 1 ? "" : "s");
}

std::string heading(std::string_view title, std::string_view rest, Style style) {
    return fmt::format("{}{}\n", style(Ink::Bold, fmt::format("{:<14}", title)), wrapped(rest, 14, screen_columns));
}

std::string summary_section(const LaunchFigures& launch, Style style) {
    std::string time = fmt::format("{}: {} cycles and {} to launch", style(Ink::Bold, format_time(launch.time_us)),
                                   format_count(launch.cycles), format_time(launch.overhead_us));
    if (launch.flops > 0) {
        time += ", " + format_si(static_cast<double>(launch.flops) / launch.time_us * 1e6, "FLOPS");
    }
    const std::string overlap = launch.overlap
                                    ? fmt::format("{} (0: the pipes take turns; 100: all hide behind the busiest)",
                                                  format_percent(*launch.overlap))
                                    : "none to gain: at most one pipe works";
    return heading("Time", time, style) + heading("Bound by", launch.bound + ": " + launch.bound_reason, style) +
           heading("Overlap", overlap, style);
}

std::string cores_section(CoreKind kind, const results::CoreFigures& cores, Style style) {
    const std::string balance =
        cores.used == 1 ? fmt::format("running for {}", format_time(cores.mean_us))
                        : fmt::format("each running for {} to {} (balance {})", format_time(cores.shortest_us),
                                      format_time(cores.longest_us), format_percent(cores.mean_us / cores.longest_us));
    std::string text = "\n" + heading(fmt::format("{} cores", name_of(kind)),
                                      fmt::format("{} of {} in use, {}", cores.used, cores.available, balance), style);
    for (const results::PipeFigures& pipe : cores.pipes) {
        if (pipe.busy_us > 0 || kind == CoreKind::Vector) {
            text += fmt::format("  {:<12}{} {:>6} {:>10}  {}\n", label_of(pipe.pipe),
                                style.bar(ink_of(pipe.pipe), pipe.utilization, bar_columns),
                                format_percent(pipe.utilization), format_time(pipe.busy_us),
                                style(Ink::Faint, job_of(pipe.pipe, kind)));
        }
    }
    return text;
}

std::string timeline_section(const results::Timeline& timeline, bool is_mixed, Style style) {
    std::string text;
    for (const results::TimelineRow& row : timeline.rows) {
        std::string cells;
        for (const float busy : row.busy) {
            cells += busy > 0.75F ? "█" : busy > 0.25F ? "▄" : busy > 0 ? "▁" : " ";
        }
        const std::string_view core = !is_mixed ? "" : row.core == CoreKind::Cube ? "AIC " : "AIV ";
        text += fmt::format("  {:<11}|{}|\n", fmt::format("{}{}", core, label_of(row.pipe)),
                            style(ink_of(row.pipe), cells));
    }
    const std::string window = fmt::format("the busiest core ({}), from {} to {}", timeline.core,
                                           format_time(timeline.begin_us), format_time(timeline.end_us));
    return text.empty() ? text : "\n" + heading("Timeline", window, style) + text;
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
    for (const results::PathFigures& path : launch.paths) {
        text += traffic_row(label_of(path.from) + " to " + label_of(path.to), path.traffic, "", style);
    }

    std::vector<std::string> hits;
    for (const auto& [rate, what] :
         {std::pair(launch.l2.read_hit_rate, "reads"), {launch.l2.write_hit_rate, "writes"}}) {
        if (rate) {
            hits.push_back(fmt::format("{} of {}", format_percent(*rate), what));
        }
    }
    text += heading("L2 hits", hits.empty() ? "no request went through L2" : join(hits, ", "), style);

    std::vector<std::string> buffers;
    buffers.reserve(launch.buffers.size());
    for (const results::BufferUse& use : launch.buffers) {
        buffers.push_back(fmt::format("{} {} of {}", label_of(use.memory), format_bytes(use.used_bytes),
                                      format_bytes(use.size_bytes)));
    }
    return text + heading("Buffers", buffers.empty() ? "none" : join(buffers, ", "), style);
}

std::string chip_label(const results::Run& run) {
    const auto calibrated = std::ranges::find(run.hardware, "calibrated", &results::Setting::key);
    if (calibrated == run.hardware.end()) {
        return run.chip;
    }
    return run.chip + (std::get<bool>(calibrated->value) ? " (calibrated)" : " (not calibrated)");
}

std::string launch_screen(const LaunchFigures& launch, std::string_view chip, Style style) {
    std::string text =
        fmt::format("\n{} on {}: {}, {}\n\n", style(Ink::Bold, printable(launch.kernel)), printable(chip),
                    plural(launch.blocks, "block"), plural(launch.instructions, "instruction"));
    text += summary_section(launch, style);
    text += launch.cube_cores ? cores_section(CoreKind::Cube, *launch.cube_cores, style) : "";
    text += launch.vector_cores ? cores_section(CoreKind::Vector, *launch.vector_cores, style) : "";
    text += timeline_section(launch.timeline, launch.cube_cores && launch.vector_cores, style);
    return text + memory_section(launch, style);
}

std::string launch_table(const std::vector<LaunchFigures>& launches, Style style) {
    const auto row = [](const auto&... cells) {
        return fmt::format("{:>4}  {:<32.32} {:>6} {:>10}  {:<8} {:>7} {:>7} {:>7}", cells...);
    };
    std::string text =
        "\n" + style(Ink::Bold, row("#", "Kernel", "Blocks", "Time", "Bound by", "Overlap", "L2 hits", "DRAM")) + "\n";
    for (size_t i = 0; i < std::min(launches.size(), most_table_rows); ++i) {
        const LaunchFigures& launch = launches[i];
        text += row(i + 1, printable(launch.kernel), launch.blocks, format_time(launch.time_us), launch.bound,
                    percent_or_dash(launch.overlap), percent_or_dash(launch.l2.hit_rate),
                    format_percent(launch.dram.traffic.utilization));
        text += "\n";
    }
    if (launches.size() > most_table_rows) {
        text += fmt::format("      and {} more: --json has them all\n", launches.size() - most_table_rows);
    }
    return text;
}

} // namespace

std::string terminal_text(const results::Run& run, Style style) {
    if (run.launches.empty()) {
        return run.program_status ? "\nThe program launched no kernel.\n" : "";
    }
    const auto longest = std::ranges::max_element(run.launches, {}, &LaunchFigures::time_us);
    std::string text;
    if (run.launches.size() > 1) {
        text = launch_table(run.launches, style) +
               fmt::format("\nThe longest is launch {}:", longest - run.launches.begin() + 1);
    }
    text += launch_screen(*longest, chip_label(run), style);
    if (run.values_skipped) {
        text += heading("Values", "skipped: the program's results and output files mean nothing", style);
    }
    return text + heading("End to end", format_time(run.total_us) + " with the host's copies", style);
}

} // namespace davsim::report

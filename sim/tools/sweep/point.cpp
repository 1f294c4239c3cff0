#include "tools/sweep/point.h"

#include <algorithm>
#include <charconv>
#include <set>
#include <sstream>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "common/base/names.h"
#include "common/base/text.h"
#include "common/config/die.h"
#include "common/results/coverage.h"

template <>
struct nlohmann::adl_serializer<std::optional<double>> {
    static void to_json(json& out, const std::optional<double>& value) { out = value ? json(*value) : json(); }
    static void from_json(const json& in, std::optional<double>& value) {
        value = in.is_null() ? std::nullopt : std::optional(in.get<double>());
    }
};

namespace davsim::sweep {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LaunchRow, number, kernel, time_us, energy_j, l2_hit_rate, dram_utilization, overlap,
                                   start_us)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Signs, blocks, uses_cube, uses_vector, queues_blocks, read_hit_rate, l2_utilization,
                                   dram_utilization, dram_read_bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DramUse, read_bytes, written_bytes, held_bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ChipCosts, area_mm2, static_w, cap_w)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PointResult, point, failure, total_us, launches, chip, costs, signs, dram, blocks,
                                   buffer_bytes, path_us, executed, defines_used)

namespace {

constexpr size_t longest_cause = 400;

std::string failure_of(const results::Run& run) {
    const auto error = std::ranges::find(run.findings, Severity::Error, &results::Finding::severity);
    if (error == run.findings.end()) {
        return fmt::format("failed: the program ended with status {}", run.program_status.value_or(-1));
    }
    const SourceLocation source = error->locations.empty() ? SourceLocation{} : error->locations.front().source;
    return fmt::format("{}: {}{}", name_of(error->kind),
                       source.file.empty() ? "" : fmt::format("{}:{}: ", source.file, source.line),
                       error->message.substr(0, std::min(error->message.find('\n'), longest_cause)));
}

Signs signs_of(const results::LaunchFigures& launch) {
    const std::optional<results::CoreFigures>& cores = launch.cube_cores ? launch.cube_cores : launch.vector_cores;
    return {launch.blocks,
            launch.cube_cores.has_value(),
            launch.vector_cores.has_value(),
            cores && launch.blocks > cores->used,
            launch.l2.read_hit_rate.value_or(0),
            launch.l2.traffic.utilization,
            launch.dram.traffic.utilization,
            launch.dram.read_bytes};
}

ChipCosts costs_of(const config::Hardware& hardware) {
    const config::Die die = config::die_of(hardware);
    return {die.total_mm2, config::static_power_w(hardware, die, hardware.clock_hz), hardware.power.cap_w};
}

void add_launch(PointResult& result, uint32_t number, const results::LaunchFigures& launch) {
    result.launches.push_back({number, launch.kernel, launch.time_us, launch.energy.total_j, launch.l2.hit_rate,
                               launch.dram.traffic.utilization, launch.overlap,
                               launch.beside.empty() ? std::nullopt : std::optional(launch.start_us)});
    result.signs.include(signs_of(launch));
    result.dram.read_bytes += static_cast<double>(launch.dram.read_bytes);
    result.dram.written_bytes += static_cast<double>(launch.dram.write_bytes);
    result.dram.held_bytes += static_cast<double>(launch.dram.held_write_bytes);
    result.blocks += launch.blocks;
    for (const results::BufferUse& buffer : launch.buffers) {
        result.buffer_bytes += static_cast<double>(buffer.used_bytes);
    }
    for (const results::CauseTime& part : launch.explanation.critical_path.causes) {
        result.path_us[part.cause] += part.time_us;
    }
}

/// By how much the launches' times add up to more than the time in which any runs.
double shared_us(const std::vector<LaunchRow>& launches) {
    results::Coverage side_by_side;
    double sum_us = 0;
    for (const LaunchRow& launch : launches) {
        if (launch.start_us) {
            side_by_side.add(*launch.start_us, *launch.start_us + launch.time_us);
            sum_us += launch.time_us;
        }
    }
    return sum_us - side_by_side.time_us();
}

template <typename Rate>
std::optional<double> mean_by_time(const std::vector<LaunchRow>& launches, Rate LaunchRow::* rate) {
    double sum = 0;
    double time_us = 0;
    for (const LaunchRow& launch : launches) {
        if (const std::optional<double> value = launch.*rate) {
            sum += *value * launch.time_us;
            time_us += launch.time_us;
        }
    }
    return time_us > 0 ? std::optional(sum / time_us) : std::nullopt;
}

} // namespace

void Signs::include(const Signs& other) {
    blocks = std::max(blocks, other.blocks);
    uses_cube = uses_cube || other.uses_cube;
    uses_vector = uses_vector || other.uses_vector;
    queues_blocks = queues_blocks || other.queues_blocks;
    read_hit_rate = std::max(read_hit_rate, other.read_hit_rate);
    l2_utilization = std::max(l2_utilization, other.l2_utilization);
    dram_utilization = std::max(dram_utilization, other.dram_utilization);
    dram_read_bytes = std::max(dram_read_bytes, other.dram_read_bytes);
}

PointResult result_of(const results::Run& run, const config::Hardware& hardware, const std::string& kernel) {
    if (run.failed()) {
        return {.failure = failure_of(run)};
    }
    PointResult result{.total_us = run.total_us, .chip = hardware.name, .costs = costs_of(hardware)};
    std::set<std::string> others;
    for (uint32_t number = 0; number < run.launches.size(); ++number) {
        const results::LaunchFigures& launch = run.launches[number];
        if (!kernel.empty() && launch.kernel != kernel && !launch.kernel.starts_with(kernel + "<")) {
            others.insert(launch.kernel);
            continue;
        }
        add_launch(result, number, launch);
    }
    if (!result.path_us.empty()) {
        result.path_us["overlap of launches"] = -shared_us(result.launches);
    }
    if (run.launches.empty()) {
        result.failure = "no-launch: the program launches no kernel";
    } else if (result.launches.empty()) {
        result.failure = fmt::format("no-launch: the program does not launch {}, only {}", kernel,
                                     join({others.begin(), others.end()}, ", "));
    }
    return result;
}

PointResult repriced(PointResult result, const config::Repricing& repricing, size_t chip) {
    result.executed = false;
    result.costs = costs_of(repricing.chips[chip]);
    for (LaunchRow& launch : result.launches) {
        launch.energy_j = repricing.launch_j.at(launch.number)[chip];
    }
    return result;
}

PointFigures figures_of(const PointResult& result) {
    if (!result.failure.empty()) {
        return {};
    }
    const double twice_us = shared_us(result.launches);
    PointFigures figures{.time_us = -twice_us,
                         .total_us = result.total_us,
                         .energy_j = -result.costs.static_w * twice_us / 1e6,
                         .area_mm2 = result.costs.area_mm2,
                         .dram_utilization = mean_by_time(result.launches, &LaunchRow::dram_utilization).value_or(0),
                         .l2_hit_rate = mean_by_time(result.launches, &LaunchRow::l2_hit_rate),
                         .overlap = mean_by_time(result.launches, &LaunchRow::overlap),
                         .blocks = result.blocks,
                         .buffer_bytes = result.buffer_bytes};
    for (const LaunchRow& launch : result.launches) {
        figures.time_us += launch.time_us;
        figures.energy_j += launch.energy_j;
        figures.is_over_cap = figures.is_over_cap || (result.costs.cap_w > 0 && launch.power_w() > result.costs.cap_w);
    }
    figures.power_w = figures.time_us > 0 ? figures.energy_j / (figures.time_us / 1e6) : 0;
    return figures;
}

PointResult refused_result(const std::string& message) {
    std::string cause = message.substr(0, message.find('\n'));
    std::istringstream lines(message);
    for (std::string line; std::getline(lines, line);) {
        if (line.find("error: ") != std::string::npos) {
            cause = line;
            break;
        }
    }
    return {.failure = "refused: " + cause.substr(0, longest_cause), .is_final = false};
}

std::string encoded(const PointResult& result) {
    return nlohmann::json(result).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

std::optional<PointResult> decoded_result(std::string_view line) {
    try {
        return nlohmann::json::parse(line).get<PointResult>();
    } catch (const nlohmann::json::exception&) {
        return std::nullopt;
    }
}

std::optional<uint32_t> point_in(std::string_view line) {
    constexpr std::string_view key = "\"point\":"; // Within a string, its quotes would be escaped
    const size_t place = line.find(key);
    if (place == std::string_view::npos || !line.ends_with('}') || line.find('\0') != std::string_view::npos) {
        return std::nullopt;
    }
    uint32_t point = 0;
    std::from_chars(line.data() + place + key.size(), line.data() + line.size(), point);
    return point;
}

} // namespace davsim::sweep

#include "tools/sweep/point.h"

#include <algorithm>
#include <set>
#include <sstream>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "common/base/names.h"
#include "common/base/text.h"

template <>
struct nlohmann::adl_serializer<std::optional<double>> {
    static void to_json(json& out, const std::optional<double>& value) { out = value ? json(*value) : json(); }
    static void from_json(const json& in, std::optional<double>& value) {
        value = in.is_null() ? std::nullopt : std::optional(in.get<double>());
    }
};

namespace davsim::sweep {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LaunchRow, number, kernel, time_us, l2_hit_rate, dram_utilization, overlap, start_us)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Signs, blocks, uses_cube, uses_vector, queues_blocks, read_hit_rate, l2_utilization,
                                   dram_utilization, dram_read_bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PointResult, point, failure, total_us, launches, signs, executed, defines_used)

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

PointResult result_of(const results::Run& run, const std::string& kernel) {
    if (run.failed()) {
        return {.failure = failure_of(run)};
    }
    PointResult result{.total_us = run.total_us};
    std::set<std::string> others;
    for (uint32_t number = 0; number < run.launches.size(); ++number) {
        const results::LaunchFigures& launch = run.launches[number];
        if (!kernel.empty() && launch.kernel != kernel && !launch.kernel.starts_with(kernel + "<")) {
            others.insert(launch.kernel);
            continue;
        }
        result.launches.push_back({number, launch.kernel, launch.time_us, launch.l2.hit_rate,
                                   launch.dram.traffic.utilization, launch.overlap,
                                   launch.beside.empty() ? std::nullopt : std::optional(launch.start_us)});
        result.signs.include(signs_of(launch));
    }
    if (run.launches.empty()) {
        result.failure = "no-launch: the program launches no kernel";
    } else if (result.launches.empty()) {
        result.failure = fmt::format("no-launch: the program does not launch {}, only {}", kernel,
                                     join({others.begin(), others.end()}, ", "));
    }
    return result;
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

} // namespace davsim::sweep

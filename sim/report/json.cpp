#include "report/json.h"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "report/labels.h"

namespace davsim::report {
namespace {

using Json = nlohmann::ordered_json;

constexpr int json_format = 1;

template <typename T>
Json or_null(const std::optional<T>& value) {
    return value ? Json(*value) : Json();
}

Json hardware_json(const std::vector<results::Setting>& settings) {
    Json hardware = Json::object();
    for (const results::Setting& setting : settings) {
        std::string pointer = "/" + setting.key;
        std::ranges::replace(pointer, '.', '/');
        hardware[Json::json_pointer(pointer)] =
            std::visit([](const auto& value) { return Json(value); }, setting.value);
    }
    return hardware;
}

Json pipes_json(const std::optional<results::CoreFigures>& cores) {
    Json pipes;
    for (const results::PipeFigures& pipe : cores ? cores->pipes : std::vector<results::PipeFigures>{}) {
        pipes[key_of(pipe.pipe)] = {{"busy_us", pipe.busy_us}, {"utilization", pipe.utilization}};
    }
    return pipes;
}

Json cores_json(const std::optional<results::CoreFigures>& cores) {
    if (!cores) {
        return {};
    }
    return {{"used", cores->used},
            {"available", cores->available},
            {"shortest_us", cores->shortest_us},
            {"mean_us", cores->mean_us},
            {"longest_us", cores->longest_us}};
}

Json launch_json(const results::LaunchFigures& launch) {
    Json paths = Json::object();
    for (const results::PathFigures& path : launch.paths) {
        paths[key_of(path)] = {{"bytes", path.traffic.bytes}, {"utilization", path.traffic.utilization}};
    }
    Json buffers = Json::object();
    for (const results::BufferUse& buffer : launch.buffers) {
        buffers[lower_case(label_of(buffer.memory))] = {{"used_bytes", buffer.used_bytes},
                                                        {"size_bytes", buffer.size_bytes}};
    }
    return {{"kernel", launch.kernel},
            {"blocks", launch.blocks},
            {"cores_used", launch.cores_used},
            {"instructions", launch.instructions},
            {"flops", launch.flops},
            {"bound", launch.bound},
            {"bound_reason", launch.bound_reason},
            {"time_us", launch.time_us},
            {"cycles", launch.cycles},
            {"cores", {{"aiv", cores_json(launch.vector_cores)}, {"aic", cores_json(launch.cube_cores)}}},
            {"pipes", {{"aiv", pipes_json(launch.vector_cores)}, {"aic", pipes_json(launch.cube_cores)}}},
            {"overlap", or_null(launch.overlap)},
            {"l2",
             {{"read_hit_rate", or_null(launch.l2.read_hit_rate)},
              {"write_hit_rate", or_null(launch.l2.write_hit_rate)},
              {"hit_rate", or_null(launch.l2.hit_rate)},
              {"bytes", launch.l2.traffic.bytes},
              {"utilization", launch.l2.traffic.utilization}}},
            {"dram",
             {{"read_bytes", launch.dram.read_bytes},
              {"write_bytes", launch.dram.write_bytes},
              {"utilization", launch.dram.traffic.utilization}}},
            {"paths", paths},
            {"buffers", buffers},
            {"advice", Json::array()}};
}

Json finding_json(const results::Finding& finding) {
    Json locations = Json::array();
    for (const auto& [source, note] : finding.locations) {
        locations.push_back({{"file", source.file}, {"line", source.line}, {"note", note}});
    }
    return {{"kind", name_of(finding.kind)}, {"severity", finding.severity == Severity::Error ? "error" : "warning"},
            {"message", finding.message},    {"fix", finding.fix},
            {"count", finding.count},        {"locations", locations}};
}

template <typename T>
Json array_of(const std::vector<T>& items, Json (*convert)(const T&)) {
    Json array = Json::array();
    std::ranges::transform(items, std::back_inserter(array), convert);
    return array;
}

} // namespace

std::string json_text(const results::Run& run) {
    const Json report{{"format", json_format},
                      {"hardware", hardware_json(run.hardware)},
                      {"program_status", or_null(run.program_status)},
                      {"values_skipped", run.values_skipped},
                      {"total_us", run.total_us},
                      {"launches", array_of(run.launches, launch_json)},
                      {"advice", Json::array()},
                      {"findings", array_of(run.findings, finding_json)}};
    return report.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

} // namespace davsim::report

// The JSON report. Each function turns one struct of common/results into an object. Scripts rely on the fields' names,
// so a field may be added, but never renamed or removed.
#include "tools/report/json.h"

#include <algorithm>

#include "common/base/text.h"
#include "common/base/units.h"
#include "tools/report/json_value.h"
#include "tools/report/labels.h"

namespace davsim::report {
namespace {

constexpr int json_format = 1;

template <typename T>
Json array_of(const std::vector<T>& items, Json (*convert)(const T&)) {
    Json array = Json::array();
    std::ranges::transform(items, std::back_inserter(array), convert);
    return array;
}

/// The members of `first`, then those of `rest`.
Json joined(Json first, const Json& rest) {
    first.update(rest);
    return first;
}

Json call_json(const LibraryLine& call) { return {{"file", call.file}, {"line", call.line}}; }

Json location_json(const SourceLocation& source) {
    Json location{{"file", source.file}, {"line", source.line}};
    if (!source.calls.empty()) {
        location["calls"] = array_of(source.calls, call_json);
    }
    return location;
}

Json traffic_json(const results::Traffic& traffic) {
    return {{"bytes", traffic.bytes},
            {"utilization", traffic.utilization},
            {"bytes_per_second", traffic.bytes_per_second},
            {"peak_bytes_per_second", traffic.peak_bytes_per_second}};
}

Json warp_json(const results::WarpFigures& warps) {
    return {{"instructions", warps.instructions},
            {"time_share", warps.time_share},
            {"active_lanes", warps.active_lanes},
            {"requests_per_access", or_null(warps.requests)},
            {"fewest_requests", or_null(warps.fewest_requests)},
            {"conflict_ways", or_null(warps.conflict_ways)}};
}

Json warp_line_json(const results::WarpFigures& line) { return joined(location_json(line.source), warp_json(line)); }

Json register_stalls_json(const results::RegisterLine& line) {
    return {{"instructions", line.instructions},
            {"spills", line.spills},
            {"operand_stall", line.operand_stall},
            {"unit_stall", line.unit_stall},
            {"barrier_stall", line.barrier_stall}};
}

Json register_line_json(const results::RegisterLine& line) {
    return joined(location_json(line.source), register_stalls_json(line));
}

Json registers_json(const results::RegisterFigures& registers) {
    return joined(register_stalls_json(registers.total), {{"calls", registers.calls},
                                                          {"cycles", registers.cycles},
                                                          {"instructions_per_cycle", registers.instructions_per_cycle},
                                                          {"lines", array_of(registers.lines, register_line_json)}});
}

Json simt_json(const results::SimtFigures& simt) {
    return joined(warp_json(simt.total), {{"thread_blocks", simt.thread_blocks},
                                          {"block_threads", simt.block_threads},
                                          {"shared_bytes", simt.shared_bytes},
                                          {"cache_bytes", simt.cache_bytes},
                                          {"cache_hit_rate", or_null(simt.cache_hit_rate)},
                                          {"loads", traffic_json(simt.loads)},
                                          {"stores", traffic_json(simt.stores)},
                                          {"lines", array_of(simt.lines, warp_line_json)}});
}

/// The key "l2.size" becomes the member "size" of an object "l2".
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
    Json each = Json::array();
    for (const results::CoreTime& core : cores->each) {
        Json busy = Json::object();
        for (const results::PipeFigures& pipe : cores->pipes) {
            busy[key_of(pipe.pipe)] = core.busy_us[index_of(pipe.pipe)];
        }
        each.push_back({{"core", core.index}, {"running_us", core.running_us}, {"busy_us", busy}});
    }
    return {{"used", cores->used},
            {"available", cores->available},
            {"shortest_us", cores->shortest_us},
            {"mean_us", cores->mean_us},
            {"longest_us", cores->longest_us},
            {"balance", cores->balance},
            {"each", each}};
}

Json piece_json(const results::BufferPiece& piece) {
    return joined({{"offset_bytes", piece.offset_bytes},
                   {"bytes", piece.bytes},
                   {"queue", piece.queue == 0 ? Json() : Json(piece.queue)},
                   {"variable", or_null(piece.variable)}},
                  location_json(piece.source));
}

Json variable_json(const results::BufferVariable& variable) {
    return joined({{"name", text_or_null(variable.name)},
                   {"queue", variable.queue == 0 ? Json() : Json(variable.queue)},
                   {"pieces", variable.pieces},
                   {"bytes", variable.bytes}},
                  location_json(variable.source));
}

Json advice_json(const results::Advice& advice) {
    return {{"rule", advice.rule},
            {"message", advice.message},
            {"fix", advice.fix},
            {"speedup", advice.speedup},
            {"upper_bound", advice.is_upper_bound},
            {"locations", array_of(advice.locations, location_json)}};
}

Json cause_json(const results::CauseTime& cause) {
    return {{"cause", cause.cause}, {"time_us", cause.time_us}, {"share", cause.share}};
}

Json line_json(const results::LineTime& line) {
    Json busy = Json::object();
    for (size_t pipe = 0; pipe < pipe_count; ++pipe) {
        if (line.busy_us[pipe] > 0) {
            busy[key_of(static_cast<Pipe>(pipe))] = line.busy_us[pipe];
        }
    }
    return joined(location_json(line.source), {{"time_us", line.critical_us},
                                               {"share", line.share},
                                               {"causes", array_of(line.causes, cause_json)},
                                               {"instructions", line.instructions},
                                               {"busy_us", busy}});
}

Json critical_path_json(const results::CriticalPath& path) {
    if (path.causes.empty()) {
        return {};
    }
    return {{"causes", array_of(path.causes, cause_json)}, {"lines", array_of(path.lines, line_json)}};
}

Json stalls_json(const std::vector<results::PipeStalls>& stalls) {
    Json cores{{"aiv", nullptr}, {"aic", nullptr}};
    for (const auto& [core, pipe, reasons] : stalls) {
        cores[key_of(core)][key_of(pipe)] = array_of(reasons, cause_json);
    }
    return cores;
}

Json roof_json(const results::Roof& roof) {
    return {{"name", roof.name},
            {"bytes_per_second", roof.bytes_per_second},
            {"flops_per_byte", or_null(roof.flops_per_byte)},
            {"share", or_null(roof.share)}};
}

Json roofline_json(const std::optional<results::Roofline>& roofline) {
    if (!roofline) {
        return {};
    }
    Json roofs = Json::array({roof_json(roofline->dram), roof_json(roofline->l2)});
    if (roofline->host_link) {
        roofs.push_back(roof_json(*roofline->host_link));
    }
    return {{"unit", key_of(roofline->unit)},
            {"flops_per_second", roofline->flops_per_second},
            {"peak_flops_per_second", roofline->peak_flops_per_second},
            {"flops_per_dram_byte", or_null(roofline->dram.flops_per_byte)},
            {"flops_per_l2_byte", or_null(roofline->l2.flops_per_byte)},
            {"roofs", roofs},
            {"share", roofline->share}};
}

Json tensor_json(const results::TensorFigures& tensor) {
    return {{"name", tensor.name},
            {"size_bytes", tensor.size_bytes},
            {"read_bytes", tensor.read_bytes},
            {"write_bytes", tensor.write_bytes},
            {"dram_read_bytes", tensor.dram_read_bytes},
            {"read_hit_rate", or_null(tensor.read_hit_rate)},
            {"write_hit_rate", or_null(tensor.write_hit_rate)},
            {"energy_j", tensor.energy_j}};
}

Json line_energy_json(const results::LineEnergy& line) {
    return joined(location_json(line.source), {{"energy_j", line.energy_j}, {"share", line.share}});
}

Json energy_json(const results::Energy& energy) {
    Json parts = Json::object();
    for (const results::EnergyPart& part : energy.parts) {
        parts[key_of(part.name)] = part.energy_j;
    }
    return {{"total_j", energy.total_j},
            {"static_j", energy.static_j},
            {"parts", parts},
            {"lines", array_of(energy.lines, line_energy_json)}};
}

Json throttling_json(const results::Throttling& throttling) {
    const bool fits = throttling.clock_hz > 0;
    return {{"cap_w", throttling.cap_w},
            {"clock_hz", fits ? Json(throttling.clock_hz) : Json()},
            {"time_us", fits ? Json(throttling.time_us) : Json()}};
}

Json area_parts_json(const results::Area& area) {
    Json parts = Json::object();
    for (const results::AreaPart& part : area.parts) {
        parts[key_of(part.name)] = part.area_mm2;
    }
    return parts;
}

Json grade_json(const results::Grade& grade) {
    return {{"figure", grade.figure}, {"value", grade.value}, {"grade", grade.grade}};
}

Json assumption_json(const results::Assumption& assumption) {
    return {{"key", assumption.key}, {"share", assumption.share}};
}

Json launch_json(const results::LaunchFigures& launch) {
    Json paths = Json::object();
    for (const results::PathFigures& path : launch.paths) {
        paths[key_of(path)] = traffic_json(path.traffic);
    }
    Json buffers = Json::object();
    for (const results::BufferUse& buffer : launch.buffers) {
        buffers[lower_case(label_of(buffer.memory))] = {{"used_bytes", buffer.used_bytes},
                                                        {"size_bytes", buffer.size_bytes},
                                                        {"utilization", buffer.utilization},
                                                        {"variables", array_of(buffer.variables, variable_json)},
                                                        {"pieces", array_of(buffer.pieces, piece_json)}};
    }
    const results::Explanation& explanation = launch.explanation;
    const std::optional<results::TimeRange>& range = launch.confidence.time_range;
    return {{"kernel", launch.kernel},
            {"blocks", launch.blocks},
            {"cores_used", launch.cores_used},
            {"instructions", launch.instructions},
            {"flops", launch.flops},
            {"flops_per_second", launch.flops_per_second},
            {"bound", launch.bound},
            {"bound_reason", launch.bound_reason},
            {"time_us", launch.time_us},
            {"time_range_us", range ? Json{range->low_us, range->high_us} : Json()},
            {"kind", launch.confidence.kind},
            {"assumed_keys", array_of(launch.confidence.assumptions, assumption_json)},
            {"cycles", launch.cycles},
            {"overhead_us", launch.overhead_us},
            {"start_us", launch.start_us},
            {"step", text_or_null(launch.step)},
            {"share", launch.share},
            {"gap_us", launch.gap_us},
            {"stream", launch.stream},
            {"beside", launch.beside},
            {"alone_us", or_null(launch.alone_us)},
            {"energy", energy_json(launch.energy)},
            {"power_w", launch.energy.power_w},
            {"over_power_cap", launch.energy.throttling ? throttling_json(*launch.energy.throttling) : Json()},
            {"cores", {{"aiv", cores_json(launch.vector_cores)}, {"aic", cores_json(launch.cube_cores)}}},
            {"pipes", {{"aiv", pipes_json(launch.vector_cores)}, {"aic", pipes_json(launch.cube_cores)}}},
            {"overlap", or_null(launch.overlap)},
            {"l2", joined({{"read_hit_rate", or_null(launch.l2.read_hit_rate)},
                           {"write_hit_rate", or_null(launch.l2.write_hit_rate)},
                           {"hit_rate", or_null(launch.l2.hit_rate)}},
                          traffic_json(launch.l2.traffic))},
            {"dram", joined({{"read_bytes", launch.dram.read_bytes},
                             {"write_bytes", launch.dram.write_bytes},
                             {"held_write_bytes", launch.dram.held_write_bytes}},
                            traffic_json(launch.dram.traffic))},
            {"host_link", launch.host_link ? traffic_json(*launch.host_link) : Json()},
            {"paths", paths},
            {"buffers", buffers},
            {"simt", launch.simt ? simt_json(*launch.simt) : Json()},
            {"registers", launch.registers ? registers_json(*launch.registers) : Json()},
            {"tensors", array_of(explanation.tensors, tensor_json)},
            {"roofline", roofline_json(explanation.roofline)},
            {"stalls", stalls_json(explanation.stalls)},
            {"critical_path", critical_path_json(explanation.critical_path)},
            {"grades", array_of(explanation.grades, grade_json)},
            {"at_limit", text_or_null(explanation.at_limit)},
            {"advice", array_of(explanation.advice, advice_json)}};
}

Json finding_json(const results::Finding& finding) {
    Json locations = Json::array();
    for (const auto& [source, note] : finding.locations) {
        locations.push_back(joined(location_json(source), {{"note", note}}));
    }
    return {{"kind", name_of(finding.kind)}, {"severity", finding.severity == Severity::Error ? "error" : "warning"},
            {"message", finding.message},    {"fix", finding.fix},
            {"count", finding.count},        {"locations", locations}};
}

Json host_json(const results::HostFigures& host) {
    return {{"kernels_us", host.kernels_us},
            {"transfers_us", host.transfers_us},
            {"allocation_us", host.allocation_us},
            {"other_us", host.other_us},
            {"to_device_bytes", host.to_device_bytes},
            {"to_host_bytes", host.to_host_bytes},
            {"parts", array_of(host.parts, cause_json)}};
}

Json tiling_json(const results::Tiling& tiling) {
    Json fields = Json::object();
    for (const results::TilingField& field : tiling.fields) {
        const Json values = array_of(
            field.values, +[](const results::TilingField::Value& value) {
                return std::visit([](auto number) { return Json(number); }, value);
            });
        fields[field.name] = field.is_array ? values : values.front();
    }
    return {{"key", tiling.key},
            {"template_arguments", tiling.template_arguments},
            {"blocks", tiling.blocks},
            {"workspace_bytes", tiling.workspace_bytes},
            {"size_bytes", tiling.size_bytes},
            {"struct", text_or_null(tiling.struct_name)},
            {"fields", fields}};
}

Json run_json(const results::Run& run, const Json& launches) {
    return {{"format", json_format},
            {"hardware", hardware_json(run.hardware)},
            {"compiler", text_or_null(run.compiler)},
            {"program_status", or_null(run.program_status)},
            {"values_skipped", run.values_skipped},
            {"total_us", run.total_us},
            {"launches_us", run.launches_us},
            {"gaps_us", run.gaps_us},
            {"energy_j", run.energy_j},
            {"static_power_w", run.static_power_w},
            {"area_mm2", run.area.total_mm2},
            {"area_parts_mm2", area_parts_json(run.area)},
            {"host", host_json(run.host)},
            {"bound", text_or_null(run.bound)},
            {"bound_reason", text_or_null(run.bound_reason)},
            {"tiling", run.tiling ? tiling_json(*run.tiling) : Json()},
            {"launches", launches},
            {"advice", array_of(run.advice, advice_json)},
            {"findings", array_of(run.findings, finding_json)}};
}

} // namespace

// A tree of all launches would take five times the memory of their text. So the report is written with an empty list of
// launches, and each launch is then written by itself, indented, and put into that list.
std::string json_text(const results::Run& run) {
    const std::string frame = dumped(run_json(run, Json::array()), 2) + "\n";
    const size_t list_end = frame.find(']', frame.find("\n  \"launches\": ["));
    std::string text = frame.substr(0, list_end);
    // A string that grows is held twice while it moves. Spare room is free, since it is never written.
    text.reserve(frame.size() + run.launches.size() * 32 * KiB);
    for (const results::LaunchFigures& launch : run.launches) {
        text += replaced("\n" + dumped(launch_json(launch), 2), "\n", "\n    ");
        text += &launch == &run.launches.back() ? "\n  " : ",";
    }
    text.append(frame, list_end);
    return text;
}

std::string compact_json_text(const results::Run& run) {
    return dumped(run_json(run, array_of(run.launches, launch_json)));
}

std::string location_members(const SourceLocation& source) {
    const std::string object = dumped(location_json(source));
    return object.substr(1, object.size() - 2);
}

std::string json_string(std::string_view text) { return dumped(std::string(text)); }

} // namespace davsim::report

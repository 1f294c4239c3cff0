#include "tools/validate/retime.h"

#include <nlohmann/json.hpp>

#include "common/base/error.h"
#include "tools/report/labels.h"

namespace davsim::validate {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PipeTime, core, pipe, us, cores)

void to_json(nlohmann::json& json, const Timed& timed) {
    const Figures& figures = timed.figures;
    json = {timed.kind, timed.effort, *figures.time_us, figures.pipes};
    if (figures.l2_read_hit_rate) {
        json.push_back(*figures.l2_read_hit_rate);
    }
}

void from_json(const nlohmann::json& json, Timed& timed) {
    timed = {{json[2].get<double>(), json[3].get<std::vector<PipeTime>>()}, json[0], json[1]};
    if (json.size() > 4) {
        timed.figures.l2_read_hit_rate = json[4].get<double>();
    }
}

Retimer::Retimer(const Case& one, const std::filesystem::path& trace)
    : replay_(trace, one.launch, one.runs_cold(), one.warmup()),
      passes_((1 + one.warmup()) * (one.runs_cold() ? 1 : one.launch)) {}

void Retimer::check(const config::Hardware& hardware) const {
    if (const std::string objection = replay_.objection_to(hardware); !objection.empty()) {
        throw InputError("its trace does not suit its chip: " + objection);
    }
}

Timed Retimer::time(const config::Hardware& hardware) const {
    const results::LaunchFigures launch = replay_.time(hardware);
    const uint64_t lines = (launch.l2.traffic.bytes + launch.dram.traffic.bytes) / hardware.l2.line_bytes;
    const uint64_t instructions = launch.instructions + (launch.simt ? launch.simt->total.instructions : 0);
    Timed timed{{.time_us = launch.time_us, .l2_read_hit_rate = launch.l2.read_hit_rate},
                launch.confidence.kind,
                static_cast<double>(passes_ * (instructions + lines))};
    for (const CoreKind kind : {CoreKind::Cube, CoreKind::Vector}) {
        const auto& cores = kind == CoreKind::Cube ? launch.cube_cores : launch.vector_cores;
        if (!cores) {
            continue;
        }
        timed.figures.pipes.push_back({report::key_of(kind), whole_core, cores->mean_us, false, cores->used});
        for (const results::PipeFigures& use : cores->pipes) {
            timed.figures.pipes.push_back(
                {report::key_of(kind), report::key_of(use.pipe), use.busy_us, false, cores->used});
        }
    }
    return timed;
}

} // namespace davsim::validate

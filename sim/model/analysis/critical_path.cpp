// Turns the observer's critical path, which is by shape and cause, into times by source line and by named cause. The
// Vector unit's work is split into start-up and the rest, a thread block's time is shared among the lines of its
// threads, and the launch's overhead is added, so that the parts add up to the launch's time.
#include "model/analysis/critical_path.h"

#include <algorithm>
#include <map>

#include "common/base/names.h"
#include "model/analysis/simt/warps.h"
#include "model/timing/costs.h"

namespace davsim::analysis {
namespace {

using timing::Cause;

std::string work_name(const timing::Cost& cost) {
    switch (cost.pipe) {
    case Pipe::Vector: return "Vector work";
    case Pipe::Cube: return "Cube work";
    case Pipe::Fixpipe: return "FixPipe transfer";
    default: return std::string(name_of(cost.pipe)) + " transfer";
    }
}

std::string cause_name(Cause cause, const timing::Cost& cost) {
    switch (cause) {
    case Cause::BlockStart: return "block start";
    case Cause::OtherLaunch: return "cores in other use";
    case Cause::Issue: return "instruction issue";
    case Cause::ScalarCode: return "scalar code";
    case Cause::ScalarAccess: return cost.uses_global_memory ? "scalar access to GM" : "scalar access";
    case Cause::LibraryCode: return "library code";
    case Cause::SharedScalar: return "shared scalar unit";
    case Cause::Fetch: return "instruction fetch";
    case Cause::MaskSetup: return "Vector start-up";
    case Cause::Work: return work_name(cost);
    case Cause::BankConflict: return "bank conflicts";
    case Cause::Latency: return cost.uses_global_memory ? "memory latency" : "pipe latency";
    case Cause::Flag: return "flag latency";
    case Cause::OtherCore: return "cross-core latency";
    case Cause::Dependency: return "scalar wait";
    case Cause::Barrier: return "barrier";
    }
    return {};
}

void add_time(std::vector<results::CauseTime>& causes, const std::string& cause, double us) {
    auto entry = std::ranges::find(causes, cause, &results::CauseTime::cause);
    (entry == causes.end() ? causes.emplace_back(results::CauseTime{cause}) : *entry).time_us += us;
}

struct LineAccount {
    results::LineTime time;
    std::array<std::array<timing::Tick, 2>, pipe_count> busy{}; ///< By pipe, then by `CoreKind`
};

double mean_busy_us(const TimedLaunch& timed, const std::array<timing::Tick, 2>& busy) {
    uint32_t cores = 0;
    for (const CoreKind kind : {CoreKind::Vector, CoreKind::Cube}) {
        cores += busy[index_of(kind)] != 0 ? timed.cores(kind)->used : 0;
    }
    return cores == 0 ? 0 : timed.us(busy[0] + busy[1]) / cores;
}

} // namespace

std::vector<results::CauseTime> ranked(std::vector<results::CauseTime> causes, double whole_us) {
    std::erase_if(causes, [](const results::CauseTime& cause) { return cause.time_us <= 0; });
    std::ranges::stable_sort(causes, std::greater{}, &results::CauseTime::time_us);
    for (results::CauseTime& cause : causes) {
        cause.share = cause.time_us / whole_us;
    }
    return causes;
}

results::CriticalPath critical_path_of(const TimedLaunch& timed) {
    const timing::Observation& seen = *timed.timing.observation;
    std::map<SourceLocation, LineAccount> lines;
    for (uint32_t shape = 0; shape < seen.shapes.size(); ++shape) {
        if (timed.work.shape_counts[shape] == 0) {
            continue;
        }
        LineAccount& line = lines[timed.source_of(shape)];
        line.time.instructions += timed.work.shape_counts[shape];
        for (size_t kind = 0; kind < 2; ++kind) {
            line.busy[index_of(Pipe::Scalar)][kind] += seen.shapes[shape].scalar_busy[kind];
            line.busy[index_of(timed.launch.shapes[shape].pipe)][kind] += seen.shapes[shape].pipe_busy[kind];
        }
    }

    results::CriticalPath path;
    const auto charge_line = [&](const SourceLocation& source, const std::string& cause, double us) {
        results::LineTime& line = lines[source].time;
        line.critical_us += us;
        add_time(line.causes, cause, us);
        add_time(path.causes, cause, us);
    };
    const auto charge = [&](uint32_t shape, const std::string& cause, double us) {
        charge_line(timed.source_of(shape), cause, us);
    };
    // A thread block's time goes to the lines that its warps spent theirs on.
    const std::vector<double> warp_shares = warp_time_shares(timed.timing.simt);
    const auto charge_warps = [&](double us) {
        double charged_us = 0;
        for (size_t index = 0; index < warp_shares.size(); ++index) {
            const isa::WarpShape& shape = timed.launch.simt.shapes[index];
            charge_line(timed.launch.sites[shape.site], warp_cause(shape), us * warp_shares[index]);
            charged_us += us * warp_shares[index];
        }
        return charged_us;
    };
    for (const results::WarpFigures& line :
         timed.figures.simt ? timed.figures.simt->lines : std::vector<results::WarpFigures>{}) {
        lines[line.source].time.instructions += line.instructions;
    }
    for (const auto& [shape, cause, ticks] : seen.critical_path) {
        const timing::Cost cost =
            shape == timing::no_shape ? timing::Cost{} : timing::cost_of(timed.hardware, timed.launch.shapes[shape]);
        double us = timed.us(ticks);
        if (cause == Cause::Work && cost.pipe == Pipe::Vector && cost.occupancy != 0) {
            const double startup_us = us * static_cast<double>(cost.startup) / static_cast<double>(cost.occupancy);
            charge(shape, cause_name(Cause::MaskSetup, cost), startup_us);
            us -= startup_us;
        }
        if (cause == Cause::Work && cost.opcode == isa::Opcode::Simt && charge_warps(us) > 0) {
            continue;
        }
        charge(shape, cause_name(cause, cost), us);
    }
    // With the rest of the last cycle.
    charge(timing::no_shape, "launch overhead", timed.figures.time_us - timed.us(timed.timing.duration));

    path.causes = ranked(std::move(path.causes), timed.figures.time_us);
    for (auto& [source, line] : lines) {
        line.time.source = source;
        line.time.causes = ranked(std::move(line.time.causes), timed.figures.time_us);
        line.time.share = line.time.critical_us > 0 ? line.time.critical_us / timed.figures.time_us : 0;
        for (size_t pipe = 0; pipe < pipe_count; ++pipe) {
            line.time.busy_us[pipe] = mean_busy_us(timed, line.busy[pipe]);
        }
        path.lines.push_back(std::move(line.time));
    }
    std::ranges::stable_sort(path.lines, std::greater{}, &results::LineTime::critical_us);
    return path;
}

} // namespace davsim::analysis

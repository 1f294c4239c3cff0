// Converts the schedule that the observer recorded to the form that pages and trace viewers show: ticks become
// microseconds, and shapes become a table of operations with names and source lines.
#include "model/analysis/schedule.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "common/base/names.h"
#include "model/analysis/explanation.h"
#include "model/analysis/figures.h"
#include "model/analysis/footprints.h"

namespace davsim::analysis {
namespace {

constexpr uint64_t spans_of_a_program = 4'000'000;
constexpr timing::ScheduleLimits detailed_schedule{.spans = 2'000'000, .slices = 256};
constexpr timing::ScheduleLimits outlined_schedule{.spans = 2'000, .slices = 32};

/// Numbers the operations that a schedule uses: one for each shape, and one for the scalar code at each line.
class OperationTable {
public:
    OperationTable(const TimedLaunch& timed, std::vector<results::Operation>& operations)
        : timed_(timed), operations_(operations), numbers_(2 * timed.launch.shapes.size(), unused) {}

    std::optional<uint32_t> number_if_any(uint32_t shape) {
        return shape == timing::no_shape ? std::nullopt : std::optional(number_of(shape, false));
    }

    uint32_t number_of(uint32_t index, bool is_scalar_code) {
        uint32_t& number = numbers_[2 * index + (is_scalar_code ? 1 : 0)];
        if (number != unused) {
            return number;
        }
        const isa::Shape& shape = timed_.launch.shapes[index];
        results::Operation operation{is_scalar_code ? "scalar code" : shape.name, timed_.source_of(index)};
        operation.bytes = !is_scalar_code && shape.opcode == isa::Opcode::Transfer ? shape.transfer.bytes : 0;
        const auto [entry, is_new] =
            known_.try_emplace({operation.name, operation.source, operation.bytes}, operations_.size());
        if (is_new) {
            operations_.push_back(std::move(operation));
        }
        return number = entry->second;
    }

private:
    static constexpr uint32_t unused = UINT32_MAX;

    const TimedLaunch& timed_;
    std::vector<results::Operation>& operations_;
    std::vector<uint32_t> numbers_;
    std::map<std::tuple<std::string, SourceLocation, uint64_t>, uint32_t> known_;
};

/// Gives each operation that runs thread blocks the source lines that its threads ran.
void add_thread_lines(const TimedLaunch& timed, OperationTable& numbers, std::vector<results::Operation>& operations) {
    const isa::Launch& launch = timed.launch;
    std::map<uint32_t, std::vector<bool>> warp_shapes_by_operation;
    for (const isa::Stream& stream : launch.streams) {
        for (const isa::Instruction& instruction : stream.instructions) {
            if (launch.shapes[instruction.shape].opcode == isa::Opcode::Simt) {
                std::vector<bool>& runs = warp_shapes_by_operation[numbers.number_of(instruction.shape, false)];
                runs.resize(launch.simt.shapes.size());
                for (const isa::WarpInstruction& step : launch.simt.blocks[instruction.addresses[0]].instructions) {
                    runs[step.shape] = true;
                }
            }
        }
    }
    for (const auto& [operation, runs] : warp_shapes_by_operation) {
        std::set<SourceLocation> lines;
        for (size_t shape = 0; shape < runs.size(); ++shape) {
            if (runs[shape]) {
                lines.insert(timed.source_at(launch.simt.shapes[shape].site));
            }
        }
        operations[operation].thread_lines.assign(lines.begin(), lines.end());
    }
}

void add_stalls(const TimedLaunch& timed, std::span<const uint32_t> tracks, OperationTable& operations,
                results::Schedule& schedule) {
    std::map<std::tuple<timing::Stall, uint32_t, uint32_t, uint32_t>, uint32_t> numbers;
    for (const auto& [time, track, waiter, signal, work, reason] : timed.timing.observation->schedule.waits) {
        const auto [entry, is_new] = numbers.try_emplace({reason, waiter, signal, work}, numbers.size());
        if (is_new) {
            const isa::Shape held = waiter == timing::no_shape ? isa::Shape{} : timed.launch.shapes[waiter];
            schedule.stall_causes.push_back({stall_name(reason, held.flag.from), operations.number_if_any(waiter),
                                             operations.number_if_any(signal), operations.number_if_any(work),
                                             held.pipe, held.flag.queue, held.flag.releases_buffer});
        }
        schedule.tracks[tracks[track]].stalls.push_back({timed.us(time.begin), timed.us(time.end), entry->second});
    }
}

std::vector<float> scaled(std::vector<float> amounts, double slice, double most) {
    for (float& amount : amounts) {
        amount = slice > 0 ? static_cast<float>(std::min(most, amount / slice)) : 0;
    }
    return amounts;
}

} // namespace

results::Schedule schedule_of(const TimedLaunch& timed) {
    const timing::RecordedSchedule& recorded = timed.timing.observation->schedule;
    results::Schedule schedule{.duration_us = timed.us(timed.timing.duration), .left_out = recorded.left_out};
    const auto slices = static_cast<double>(recorded.dram_bytes.size());

    std::vector<uint32_t> tracks(timed.timing.cores.size() * pipe_count);
    for (uint32_t id = 0; id < timed.timing.cores.size(); ++id) {
        const timing::CoreTiming& core = timed.timing.cores[id];
        const std::span<const Pipe> usual = pipes_of(core.kind, timed.timing);
        std::vector<Pipe> pipes(usual.begin(), usual.end());
        for (unsigned pipe = 0; pipe < pipe_count; ++pipe) {
            // A pipe that the core lacks has no work, but a trace may say otherwise.
            if (core.pipes[pipe].busy != 0 && std::ranges::count(usual, static_cast<Pipe>(pipe)) == 0) {
                pipes.push_back(static_cast<Pipe>(pipe));
            }
        }
        for (const Pipe pipe : pipes) {
            tracks[timing::track_of(id, pipe)] = schedule.tracks.size();
            schedule.tracks.push_back({.core_kind = core.kind,
                                       .core = core.index,
                                       .pipe = pipe,
                                       .busy = scaled(recorded.busy_ticks[timing::track_of(id, pipe)],
                                                      static_cast<double>(timed.timing.duration) / slices, 1)});
        }
    }

    OperationTable operations(timed, schedule.operations);
    const std::vector<std::optional<uint32_t>> footprints = add_footprints(timed, schedule);
    for (size_t index = 0; index < recorded.work.size(); ++index) {
        const auto& work = recorded.work[index];
        schedule.tracks[tracks[work.track]].work.push_back({timed.us(work.time.begin), timed.us(work.time.end),
                                                            operations.number_of(work.shape, work.is_scalar_code),
                                                            work.critical, footprints[index]});
    }
    add_stalls(timed, tracks, operations, schedule);
    if (!timed.launch.simt.blocks.empty()) {
        add_thread_lines(timed, operations, schedule.operations);
    }
    for (const auto& handover : recorded.handovers) {
        schedule.dependencies.push_back({{tracks[handover.from_track], timed.us(handover.time.begin)},
                                         {tracks[handover.to_track], timed.us(handover.time.end)},
                                         handover.critical});
    }
    for (const auto& stretch : recorded.critical_path) {
        schedule.critical_path.push_back(
            {tracks[stretch.track], timed.us(stretch.time.begin), timed.us(stretch.time.end)});
    }
    const auto add_bandwidth = [&](const char* name, double peak, const std::vector<float>& bytes) {
        schedule.bandwidth.push_back({name, peak, scaled(bytes, schedule.duration_us / 1e6 / slices, peak)});
    };
    add_bandwidth("DRAM", timed.hardware.dram.bytes_per_second, recorded.dram_bytes);
    add_bandwidth("L2", timed.hardware.l2.bytes_per_second, recorded.l2_bytes);
    return schedule;
}

timing::ScheduleLimits ScheduleBudget::limits() const {
    if (spent_ + outlined_schedule.spans >= spans_of_a_program) {
        return outlined_schedule;
    }
    return {std::min(detailed_schedule.spans, spans_of_a_program - spent_), detailed_schedule.slices};
}

void ScheduleBudget::spend(const results::Schedule& schedule) {
    for (const results::Track& track : schedule.tracks) {
        spent_ += track.work.size() + track.busy.size() * sizeof(float) / sizeof(results::ScheduledWork);
    }
}

} // namespace davsim::analysis

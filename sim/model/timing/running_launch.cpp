// Each time that the scheduler wakes a core, the core runs as far as it can, and asks to be woken when its next request
// to L2 is due. If it has reached a milestone on the way, the cores that wait for that are woken too. When all cores of
// a seat have ended their block, the seat takes the next one.
#include "model/timing/running_launch.h"

#include <algorithm>
#include <utility>

#include "model/timing/registers/fusion.h"

namespace davsim::timing {

RunningLaunch::RunningLaunch(Chip& chip, MemorySystem::Queues& queues, Scheduler& scheduler, const isa::Launch& launch,
                             const Seating& seating, const Pass& pass, uint64_t first_cycle)
    : code_history_(chip.code()), scheduler_(scheduler), seating_(seating), origin_(first_cycle * ticks_per_cycle),
      shared_{chip.hardware(),
              launch,
              Costs(chip.hardware(), launch,
                    chip.hardware().vector.fuses_calls ? with_fused_calls(chip.hardware(), launch, pass.what_if)
                                                       : pass.what_if),
              ConflictMemo(chip.hardware().ub_banks),
              MemorySystem(chip.hardware(), chip.l2(), queues, origin_, seating.resident_blocks() * seating.width(),
                           launch.allocations),
              Milestones(launch),
              chip.code().place_of(launch.kernel, chip.hardware().instruction_cache.size_bytes)},
      released_(size_t{seating.resident_blocks()} * seating.width()) {
    if (pass.observed) {
        observer_.emplace(launch, shared_.costs, shared_.milestones, released_.size(), pass.schedule);
        shared_.observer = &*observer_;
        shared_.memory.record_into(observer_->bandwidth());
    }
    if (chip.hardware().cores.layout == config::CoreLayout::Unified && seating.width() > 1) {
        unified_.resize(seating.resident_blocks());
    }
    shared_.after_streams.resize(pass.counts_blocks ? launch.streams.size() : 0);
    cores_.reserve(released_.size());
    for (const isa::Stream& stream : launch.streams) {
        instructions_ += stream.instructions.size();
    }
}

void RunningLaunch::take_seat(uint32_t seat, std::span<const uint32_t> alarms, uint64_t cycle) {
    const uint32_t first = cores_.size();
    for (uint32_t place = 0; place < seating_.width(); ++place) {
        const bool is_cube = place == 0 && shared_.launch.kind != KernelKind::VectorOnly;
        const uint32_t index = place == 0 ? seat : seat * shared_.hardware.cores.vectors_per_cube + place - 1;
        cores_.emplace_back(shared_, first + place, is_cube ? CoreKind::Cube : CoreKind::Vector, index,
                            unified_.empty() ? nullptr : &unified_[seats_.size()]);
        alarms_.push_back(alarms[place]);
    }
    seats_.push_back(seat);
    place_next_block(first, cycle * ticks_per_cycle - origin_);
}

bool RunningLaunch::activate(uint32_t id, uint64_t cycle) {
    const Tick horizon = (cycle + 1) * ticks_per_cycle - origin_;
    Core& core = cores_[id];
    if (core.running()) {
        const Tick due = core.advance(horizon, std::exchange(released_[id], 0) != 0);
        if (due != never) {
            wake(id, due);
        }
        for (const uint32_t other : shared_.milestones.released()) {
            if (other != id) {
                release(other);
            }
        }
        shared_.milestones.released().clear();
    }
    return !core.running() && refill_seat(id - id % seating_.width(), horizon);
}

/// A core knows its end ahead of time, but seats must take blocks in the order that they come free.
bool RunningLaunch::refill_seat(uint32_t first, Tick horizon) {
    Tick free_at = 0;
    for (const Core& core : std::span(cores_).subspan(first, seating_.width())) {
        if (core.running()) {
            return false;
        }
        free_at = std::max(free_at, core.block_end());
    }
    if (free_at >= horizon) {
        wake(first, free_at);
    } else if (has_blocks_left()) {
        place_next_block(first, free_at);
    } else {
        ++seats_vacated_;
        return true;
    }
    return false;
}

/// Each dispatcher starts its seats in turn.
Tick RunningLaunch::dispatched_at(uint32_t core) const {
    const config::Hardware& hardware = shared_.hardware;
    const uint32_t seats_before = core / seating_.width() % hardware.launch.dispatch_blocks;
    return seats_before * ticks_of_seconds(hardware.launch.per_core_seconds, hardware.clock_hz);
}

void RunningLaunch::place_next_block(uint32_t first, Tick free_at) {
    const Tick time = std::max(free_at, dispatched_at(first));
    if (observer_) {
        observer_->block_placed(first, free_at, time);
    }
    for (uint32_t place = 0; place < seating_.width(); ++place) {
        cores_[first + place].start_block(next_block_ * seating_.width() + place, time);
        release(first + place);
    }
    ++next_block_;
}

void RunningLaunch::release(uint32_t core) {
    released_[core] = 1;
    wake(core, 0);
}

LaunchTiming RunningLaunch::finish() {
    LaunchTiming timing{.overhead = seating_.overhead(),
                        .memory = shared_.memory.traffic(),
                        .allocations = shared_.memory.traffic_by_allocation(),
                        .is_unified = shared_.launch.kind == KernelKind::Unified};
    for (Core& core : cores_) {
        if (core.running()) {
            refuse_launch(shared_.launch, "it hangs, because " + core.describe_wait());
        }
        timing.duration = std::max(timing.duration, core.block_end());
        timing.startup += dispatched_at(timing.cores.size());
        timing.cold_fetching += core.instruction_cache().cold_ticks();
        timing.cold_fills += core.instruction_cache().cold_fills();
        timing.cores.push_back(core.finish());
    }
    timing.cold_fetching /= cores_.size();
    timing.startup = timing.startup / cores_.size() + shared_.costs.block_start + timing.cold_fetching;
    code_history_.ran(shared_.launch.kernel, std::max(shared_.code[0].bytes(), shared_.code[1].bytes()));
    timing.after_streams = std::move(shared_.after_streams);
    timing.flag_overflow = shared_.flag_overflow;
    timing.simt = std::move(shared_.simt.timing);
    if (observer_) {
        timing.observation = observer_->finish();
    }
    return timing;
}

} // namespace davsim::timing

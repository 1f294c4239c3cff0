#include "model/timing/observer.h"

#include <algorithm>
#include <map>
#include <span>
#include <utility>

#include "common/base/names.h"

namespace davsim::timing {
namespace {

/// More than the queues of the Cube and FixPipe hold: an older pass has ended before its follower is issued.
constexpr uint32_t unit_passes_kept = 128;

bool waits_for_milestone(isa::Opcode opcode) { return opcode == isa::Opcode::Await || opcode == isa::Opcode::Depend; }

} // namespace

Observer::Observer(const isa::Launch& launch, const Costs& costs, const Milestones& milestones, uint32_t cores,
                   ScheduleLimits limits)
    : launch_(launch), costs_(costs), milestones_(milestones), limits_(limits), tree_(launch.shapes.size()),
      cores_(cores), waits_left_(milestones.size()) {
    seen_.shapes.resize(launch.shapes.size());
    for (uint32_t core = 0; core < cores; ++core) {
        cores_[core].kind = launch.streams[core].core;
        cores_[core].flags.resize(costs.flag_count);
    }
    if (!waits_left_.empty()) {
        count_milestone_waits();
    }
    if (limits.slices != 0) {
        busy_.resize(size_t{cores} * pipe_count);
        share_schedule_room();
    }
}

void Observer::count_milestone_waits() {
    for (const isa::Stream& stream : launch_.streams) {
        for (const isa::Instruction& instruction : stream.instructions) {
            if (waits_for_milestone(costs_.by_shape.at(instruction.shape).opcode)) {
                ++waits_left_[awaited_by(instruction)];
            }
        }
    }
}

/// Cores run ahead of one another, so each gets room of its own, in proportion to its first round of blocks. What is
/// kept is then about the same first part of the launch on all of them.
void Observer::share_schedule_room() {
    double instructions = 0;
    for (size_t core = 0; core < cores_.size(); ++core) {
        instructions += static_cast<double>(launch_.streams[core].instructions.size());
    }
    const double even = 1.0 / static_cast<double>(cores_.size());
    for (size_t core = 0; core < cores_.size(); ++core) {
        const double own = static_cast<double>(launch_.streams[core].instructions.size()) / std::max(1.0, instructions);
        cores_[core].schedule_room = static_cast<double>(limits_.spans) * (0.75 * own + 0.25 * even);
    }
}

uint32_t Observer::awaited_by(const isa::Instruction& instruction) const {
    const isa::Addresses& addresses = instruction.addresses;
    return costs_.by_shape[instruction.shape].opcode == isa::Opcode::Await
               ? milestones_.of_rendezvous(addresses[0])
               : milestones_.of_instruction(addresses[0], addresses[1]);
}

Observer::Moment Observer::extend(const Moment& from, Tick until, uint32_t track, uint32_t shape, Cause cause,
                                  uint32_t entry) {
    const bool scheduled = limits_.slices != 0 && cores_[track / pipe_count].schedule_room != 0;
    const bool is_work = cause == Cause::ScalarAccess || (cause >= Cause::Work && cause <= Cause::Latency);
    return {until, tree_.add({until - from.time, from.step, shape, entry, track, scheduled, cause}), track,
            is_work ? shape : no_shape};
}

void Observer::block_placed(uint32_t first_core, Tick free_at, Tick dispatched_at) {
    const std::span seat = std::span(cores_).subspan(first_core, isa::streams_per_block(launch_.kind));
    const auto end_of = [](const CoreMoments& core) { return core.pipes[index_of(Pipe::Scalar)].free; };
    Moment start = end_of(*std::ranges::max_element(seat, {}, [&](const auto& core) { return end_of(core).time; }));
    for (const auto& [time, cause] : {std::pair(free_at, Cause::OtherLaunch), {dispatched_at, Cause::BlockStart}}) {
        if (time > start.time) {
            start = extend(start, time, track_of(first_core, Pipe::Scalar), no_shape, cause);
        }
    }
    for (uint32_t place = 0; place < seat.size(); ++place) {
        CoreMoments& core = seat[place];
        for (unsigned pipe = 0; pipe < pipe_count; ++pipe) {
            start.track = track_of(first_core + place, static_cast<Pipe>(pipe));
            core.pipes[pipe].free = core.pipes[pipe].drained = core.pipes[pipe].last_end = start;
        }
        for (Fifo<Moment>& flag : core.flags) {
            flag.clear();
        }
        for (const uint16_t flag : costs_.raised_flags) {
            core.flags[flag].push(start);
        }
        core.unit_passes.clear();
    }
}

void Observer::scalar_worked(uint32_t core, uint32_t shape, Cause cause, Tick until) {
    if (tree_.needs_pruning()) {
        prune();
    }
    Moment& free = cores_[core].pipes[index_of(Pipe::Scalar)].free;
    if (until == free.time) {
        return;
    }
    const uint32_t track = track_of(core, Pipe::Scalar);
    seen_.shapes[shape].scalar_busy[index_of(cores_[core].kind)] += until - free.time;
    uint32_t entry = PathTree::none;
    if (limits_.slices != 0) {
        busy_[track].add({free.time, until}, static_cast<double>(until - free.time));
        entry = schedule_work(core, Pipe::Scalar, shape, {free.time, until}, cause != Cause::ScalarAccess);
    }
    free = extend(free, until, track, shape, cause, entry);
}

void Observer::waited(const Subject& subject, Stall reason, Tick until) {
    CoreMoments& core = cores_[subject.core];
    PipeMoments& pipe = core.pipes[index_of(subject.pipe)];
    const uint32_t track = track_of(subject.core, subject.pipe);
    const uint32_t shape = subject.instruction ? subject.instruction->shape : no_shape;
    const auto step_from = [&](const Moment& from, Cause cause, uint32_t entry = PathTree::none) {
        if (shape != no_shape && cause >= Cause::Flag) {
            seen_.shapes[shape].waited += until - pipe.free.time;
        }
        schedule_wait(subject, reason, cause >= Cause::Flag ? from : Moment{}, until);
        pipe.free = extend(from, until, track, shape, cause, entry);
    };
    const auto hand_over = [&](const Moment& from, Cause cause) {
        step_from(from, cause, schedule_handover(from, track, until));
    };
    const auto jump_to = [&](const Moment& moment) {
        schedule_wait(subject, reason, moment, until);
        pipe.free = {moment.time, moment.step, track};
    };

    switch (reason) {
    case Stall::BlockStart:
        schedule_wait({subject.core, subject.pipe}, reason, {}, until);
        pipe.free = extend(pipe.free, until, track, no_shape, Cause::BlockStart);
        break;
    case Stall::MaskSetup: step_from(pipe.free, Cause::MaskSetup); break;
    case Stall::SharedScalar: step_from(pipe.free, Cause::SharedScalar); break;
    case Stall::Fetch: step_from(pipe.free, Cause::Fetch); break;
    case Stall::UbInUse: step_from(core.pipes[index_of(Pipe::Vector)].drained, Cause::Dependency); break;
    case Stall::NotIssued: jump_to(pipe.issued.front()); break;
    case Stall::QueueFull: jump_to(core.pipes[index_of(costs_.by_shape[shape].pipe)].freed_slots.front()); break;
    case Stall::Flag: hand_over(core.flags[costs_.by_shape[shape].flag].front(), Cause::Flag); break;
    case Stall::OtherCore: hand_over(reached_[awaited_by(*subject.instruction)], Cause::OtherCore); break;
    case Stall::Dependency: hand_over(reached_[awaited_by(*subject.instruction)], Cause::Dependency); break;
    case Stall::UnitFlag: follow_unit_pass(subject, until); break;
    case Stall::Barrier: {
        const auto idle_at = [](const PipeMoments& other) { return other.idle().time; };
        const PipeMoments& last =
            subject.pipe == Pipe::Scalar ? *std::ranges::max_element(core.pipes, {}, idle_at) : pipe;
        step_from(last.idle(), Cause::Barrier);
        break;
    }
    }
}

/// The follower starts while the leader is still at work, so the path leaves the leader part of the way through.
void Observer::follow_unit_pass(const Subject& subject, Tick until) {
    CoreMoments& core = cores_[subject.core];
    Moment& free = core.pipes[index_of(subject.pipe)].free;
    const uint32_t track = track_of(subject.core, subject.pipe);
    const UnitPass& leader = core.unit_passes[subject.ticket.follows % unit_passes_kept];
    const bool is_known = leader.number == subject.ticket.follows;
    schedule_wait(subject, Stall::UnitFlag, {.work = is_known ? leader.shape : no_shape}, until);
    if (is_known) {
        free = extend(leader.start, until, leader.start.track, leader.shape, Cause::Work, leader.entry);
        free.track = track;
    } else {
        free = extend(free, until, track, subject.instruction->shape, Cause::Latency);
    }
}

void Observer::worked(const Subject& subject, Tick conflicts, Tick until, Tick end) {
    CoreMoments& core = cores_[subject.core];
    PipeMoments& pipe = core.pipes[index_of(subject.pipe)];
    const uint32_t track = track_of(subject.core, subject.pipe);
    const uint32_t shape = subject.instruction->shape;
    const TickRange busy{std::min(end, pipe.idle().time), end};
    seen_.shapes[shape].pipe_busy[index_of(core.kind)] += busy.end - busy.begin;
    seen_.shapes[shape].bank_conflicts += conflicts;
    uint32_t entry = PathTree::none;
    if (limits_.slices != 0) {
        busy_[track].add(busy, static_cast<double>(busy.end - busy.begin));
        entry = schedule_work(subject.core, subject.pipe, shape, {pipe.free.time, end}, false);
        if (entry != PathTree::none) {
            seen_.schedule.accesses.push_back({entry, subject.instruction, std::exchange(pipe.l2, {})});
        }
    }
    if (const uint32_t own = subject.ticket.own; own != UnitFlags::none) {
        core.unit_passes.resize(unit_passes_kept);
        core.unit_passes[own % unit_passes_kept] = {own, shape, entry, pipe.free};
    }
    pipe.free = extend(pipe.free, until - conflicts, track, shape, Cause::Work, entry);
    if (conflicts != 0) {
        seen_.shapes[shape].conflicting = subject.instruction->addresses;
        pipe.free = extend(pipe.free, until, track, shape, Cause::BankConflict, entry);
    }
    pipe.last_end = end == until ? pipe.free : extend(pipe.free, end, track, shape, Cause::Latency, entry);
    if (end > pipe.drained.time) {
        pipe.drained = pipe.last_end;
    }
}

void Observer::requested(uint32_t core, Pipe pipe, const CacheOutcomes& before, const CacheOutcomes& after) {
    CacheOutcomes& own = cores_[core].pipes[index_of(pipe)].l2;
    for (size_t way = 0; way < own.hit_bytes.size(); ++way) {
        own.hit_bytes[way] += after.hit_bytes[way] - before.hit_bytes[way];
        own.miss_bytes[way] += after.miss_bytes[way] - before.miss_bytes[way];
    }
}

void Observer::enqueued(uint32_t core, Pipe pipe, bool into_freed_slot) {
    std::array<PipeMoments, pipe_count>& pipes = cores_[core].pipes;
    if (into_freed_slot) {
        pipes[index_of(pipe)].freed_slots.pop();
    }
    pipes[index_of(pipe)].issued.push(pipes[index_of(Pipe::Scalar)].free);
}

void Observer::slot_freed(uint32_t core, Pipe pipe) {
    PipeMoments& moments = cores_[core].pipes[index_of(pipe)];
    moments.freed_slots.push(moments.free);
}

void Observer::retired(const Subject& subject, uint32_t milestone, Tick end) {
    CoreMoments& core = cores_[subject.core];
    PipeMoments& pipe = core.pipes[index_of(subject.pipe)];
    const Cost& cost = costs_.by_shape[subject.instruction->shape];
    if (cost.opcode == isa::Opcode::SetFlag) {
        core.flags[cost.flag].push(pipe.idle().signalled_by(subject.instruction->shape));
    } else if (cost.opcode == isa::Opcode::WaitFlag) {
        core.flags[cost.flag].pop();
    } else if (cost.opcode == isa::Opcode::Arrive) {
        reach(milestones_.of_rendezvous(subject.instruction->addresses[0]),
              pipe.idle().signalled_by(subject.instruction->shape));
    } else if (waits_for_milestone(cost.opcode)) {
        if (const uint32_t awaited = awaited_by(*subject.instruction); --waits_left_[awaited] == 0) {
            reached_.erase(awaited);
        }
    } else if (cost.opcode == isa::Opcode::ScalarAccess && !cost.uses_global_memory && core.schedule_room != 0 &&
               pipe.last_entry != PathTree::none) {
        seen_.schedule.accesses.push_back({pipe.last_entry, subject.instruction, {}});
    }
    if (milestone != Milestones::none) {
        reach(milestone, end == pipe.free.time ? pipe.free : end == pipe.last_end.time ? pipe.last_end : pipe.drained);
    }
    if (subject.pipe != Pipe::Scalar) {
        pipe.issued.pop();
    }
}

void Observer::reach(uint32_t milestone, const Moment& moment) {
    if (waits_left_[milestone] != 0) {
        Moment& latest = reached_[milestone];
        latest = moment.time >= latest.time ? moment : latest;
    }
}

uint32_t Observer::schedule_work(uint32_t core, Pipe pipe, uint32_t shape, TickRange time, bool is_scalar_code) {
    std::vector<RecordedSchedule::Work>& work = seen_.schedule.work;
    uint32_t& last = cores_[core].pipes[index_of(pipe)].last_entry;
    uint64_t& room = cores_[core].schedule_room;
    if (room == 0) {
        seen_.schedule.left_out += is_scalar_code ? 0 : 1;
        return PathTree::none;
    }
    --room;
    if (is_scalar_code && last != PathTree::none && work[last].is_scalar_code && work[last].time.end == time.begin &&
        launch_.shapes[work[last].shape].site == launch_.shapes[shape].site) {
        work[last].time.end = time.end;
        return last;
    }
    last = work.size();
    work.push_back({time, track_of(core, pipe), shape, is_scalar_code});
    return last;
}

uint32_t Observer::schedule_handover(const Moment& from, uint32_t track, Tick until) {
    if (cores_[track / pipe_count].schedule_room == 0) {
        return PathTree::none;
    }
    seen_.schedule.handovers.push_back({{from.time, until}, from.track, track});
    return seen_.schedule.handovers.size() - 1;
}

void Observer::schedule_wait(const Subject& subject, Stall reason, const Moment& awaited, Tick until) {
    const CoreMoments& core = cores_[subject.core];
    const PipeMoments& pipe = core.pipes[index_of(subject.pipe)];
    // A wait that the pipe's own work hides is of interest only as the end of an arrow.
    const bool has_arrow = reason == Stall::Flag || reason == Stall::OtherCore || reason == Stall::Dependency;
    if (core.schedule_room != 0 && reason != Stall::NotIssued && (has_arrow || until > pipe.idle().time)) {
        seen_.schedule.waits.push_back({{pipe.free.time, until},
                                        track_of(subject.core, subject.pipe),
                                        subject.instruction ? subject.instruction->shape : no_shape,
                                        awaited.signal,
                                        awaited.work,
                                        reason});
    }
}

void Observer::prune() {
    std::vector<uint32_t*> tips;
    const auto keep = [&](Moment& moment) { tips.push_back(&moment.step); };
    for (CoreMoments& core : cores_) {
        for (PipeMoments& pipe : core.pipes) {
            for (Moment* moment : {&pipe.free, &pipe.drained, &pipe.last_end}) {
                keep(*moment);
            }
            pipe.issued.for_each(keep);
            pipe.freed_slots.for_each(keep);
        }
        for (Fifo<Moment>& flag : core.flags) {
            flag.for_each(keep);
        }
        for (UnitPass& pass : core.unit_passes) {
            keep(pass.start);
        }
    }
    for (auto& [milestone, moment] : reached_) {
        keep(moment);
    }
    tree_.prune(tips);
}

void Observer::mark_critical(const PathTree::Step& step, TickRange time) {
    RecordedSchedule& schedule = seen_.schedule;
    if (step.entry != PathTree::none) {
        (step.cause >= Cause::Flag ? schedule.handovers[step.entry].critical : schedule.work[step.entry].critical) =
            true;
    }
    if (!step.scheduled || step.ticks == 0) {
        return;
    }
    std::vector<RecordedSchedule::Stretch>& path = schedule.critical_path;
    if (!path.empty() && path.back().track == step.track && path.back().time.end == time.begin) {
        path.back().time.end = time.end;
    } else {
        path.push_back({time, step.track});
    }
}

Observation Observer::finish() {
    Moment end;
    for (const CoreMoments& core : cores_) {
        const Moment& free = core.pipes[index_of(Pipe::Scalar)].free;
        end = free.time > end.time ? free : end;
    }
    if (limits_.slices == 0) {
        tree_.prune(std::array{&end.step});
    }
    std::map<std::pair<uint32_t, Cause>, Tick> shares;
    Tick time = 0;
    for (const PathTree::Step& step : tree_.chain_to(end.step)) {
        shares[{step.shape, step.cause}] += step.ticks;
        mark_critical(step, {time, time + step.ticks});
        time += step.ticks;
    }
    for (const auto& [key, ticks] : shares) {
        seen_.critical_path.push_back({key.first, key.second, ticks});
    }
    RecordedSchedule& schedule = seen_.schedule;
    for (const TimeProfile& profile : busy_) {
        schedule.busy_ticks.push_back(profile.slices(end.time, limits_.slices));
    }
    schedule.l2_bytes = bandwidth_.l2.slices(end.time, limits_.slices);
    schedule.dram_bytes = bandwidth_.dram.slices(end.time, limits_.slices);
    return std::move(seen_);
}

} // namespace davsim::timing

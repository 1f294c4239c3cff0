// The observer mirrors the model: for each clock, flag and queued instruction of a core it has a `Moment`, which is
// that time with the last step of the chain that led to it. Work extends its pipe's chain. A wait drops that chain, and
// takes over the chain of whatever ended the wait. So the chain of the launch's last moment is its critical path.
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
    : launch_(launch), costs_(costs), milestones_(milestones), schedule_(launch, cores, limits),
      tree_(launch.shapes.size()), cores_(cores), waits_left_(milestones.size()) {
    seen_.shapes.resize(launch.shapes.size());
    for (uint32_t core = 0; core < cores; ++core) {
        cores_[core].kind = launch.streams[core].core;
        cores_[core].flags.resize(costs.flag_count);
    }
    if (!waits_left_.empty()) {
        count_milestone_waits();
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

uint32_t Observer::awaited_by(const isa::Instruction& instruction) const {
    const isa::Addresses& addresses = instruction.addresses;
    return costs_.by_shape[instruction.shape].opcode == isa::Opcode::Await
               ? milestones_.of_rendezvous(addresses[0])
               : milestones_.of_instruction(addresses[0], addresses[1]);
}

Observer::Moment Observer::extend(const Moment& from, Tick until, uint32_t track, uint32_t shape, Cause cause,
                                  uint32_t entry) {
    const bool scheduled = schedule_.has_room(track);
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
    const TickRange time{free.time, until};
    const uint32_t entry = schedule_.is_on()
                               ? schedule_.add_work({time, track, shape, cause != Cause::ScalarAccess}, time)
                               : PathTree::none;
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
        step_from(from, cause, schedule_.add_handover({{from.time, until}, from.track, track}));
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
    if (schedule_.is_on()) {
        entry = schedule_.add_work({{pipe.free.time, end}, track, shape}, busy);
        schedule_.add_access(track, subject.instruction, std::exchange(pipe.l2, {}));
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
    } else if (const uint32_t track = track_of(subject.core, subject.pipe);
               cost.opcode == isa::Opcode::ScalarAccess && !cost.uses_global_memory && schedule_.has_room(track)) {
        schedule_.add_access(track, subject.instruction, {});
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

void Observer::schedule_wait(const Subject& subject, Stall reason, const Moment& awaited, Tick until) {
    const PipeMoments& pipe = cores_[subject.core].pipes[index_of(subject.pipe)];
    const uint32_t track = track_of(subject.core, subject.pipe);
    // A wait that the pipe's own work hides is of interest only as the end of an arrow.
    const bool has_arrow = reason == Stall::Flag || reason == Stall::OtherCore || reason == Stall::Dependency;
    if (schedule_.has_room(track) && reason != Stall::NotIssued && (has_arrow || until > pipe.idle().time)) {
        schedule_.add_wait({{pipe.free.time, until},
                            track,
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

Observation Observer::finish() {
    Moment end;
    for (const CoreMoments& core : cores_) {
        const Moment& free = core.pipes[index_of(Pipe::Scalar)].free;
        end = free.time > end.time ? free : end;
    }
    if (!schedule_.is_on()) {
        tree_.prune(std::array{&end.step});
    }
    std::map<std::pair<uint32_t, Cause>, Tick> shares;
    Tick time = 0;
    for (const PathTree::Step& step : tree_.chain_to(end.step)) {
        shares[{step.shape, step.cause}] += step.ticks;
        schedule_.mark_critical(step, {time, time + step.ticks});
        time += step.ticks;
    }
    for (const auto& [key, ticks] : shares) {
        seen_.critical_path.push_back({key.first, key.second, ticks});
    }
    seen_.schedule = schedule_.finish(end.time);
    return std::move(seen_);
}

} // namespace davsim::timing

// The pipes of a core. Each takes instructions from its queue in order, and moves its own clock on. Work on the core
// has a known cost. A transfer to or from global memory goes to the pipe's engine, and a wait ends when its flag or
// milestone has a time. Where that is not known yet, the pipe stops, and tries the same instruction again when woken.
//
// Every wait passes through `wait_until` and every instruction through `retire`.
#include <algorithm>

#include "common/base/error.h"
#include "common/isa/cross_core_flag.h"
#include "model/timing/core.h"

namespace davsim::timing {

void Core::run_pipe(Pipe pipe) {
    using enum isa::Opcode;
    PipeState& state = state_of(pipe);
    while (!state.queue.empty()) {
        const Issued& issued = state.queue.front();
        const Cost& cost = shared_.costs.by_shape[issued.shape];
        if (issued.time > state.free_at) {
            wait_until(pipe, issued.time, Stall::NotIssued);
        }
        if (cost.opcode == Transfer || cost.opcode == Vector || cost.opcode == Mmad || cost.opcode == Simt) {
            if (!(cost.opcode == Simt ? run_threads(cost, issued) : run_work(pipe, cost, issued))) {
                return;
            }
        } else if (run_sync(pipe, cost, issued)) {
            free_slot(pipe);
        } else {
            return;
        }
        state.queue.pop();
        if (scalar_waits_for_ == pipe) {
            scalar_waits_for_ = Pipe::Scalar;
            wake(Pipe::Scalar);
        }
    }
}

bool Core::run_work(Pipe pipe, const Cost& cost, const Issued& issued) {
    PipeState& state = state_of(pipe);
    if (!state.sending && !start_work(pipe, cost, issued)) {
        return false;
    }
    if (state.sending && !send_requests(pipe)) {
        return false;
    }
    const Tick start = state.free_at;
    Tick end = 0;
    Tick conflicts = 0;
    if (state.sending) {
        state.sending = false;
        state.free_at = state.engine->free_at();
        end = state.engine->done_at() + cost.latency;
    } else {
        if (cost.meets_bank_conflicts) {
            conflicts = shared_.conflicts.cycles(cost.shape->vector, *issued.instruction) * shared_.costs.bank_conflict;
            conflicts -= std::min(conflicts, cost.slack);
            activity_.bank_conflicts(conflicts);
        }
        state.free_at += cost.occupancy + conflicts;
        if (cost.l1_read_loss + cost.l1_write_loss != 0) {
            share_l1(cost, issued.instruction->addresses[1], start);
        }
        end = state.free_at + cost.latency;
    }
    if (issued.ticket.own != UnitFlags::none) {
        unit_flags_.record(issued.ticket, {start + cost.latency, state.free_at + cost.latency});
        wake(Pipe::Cube);
        wake(Pipe::Fixpipe);
    }
    state.drained_at = std::max(state.drained_at, end);
    activity_.work(pipe, {start, end});
    if (observer_) {
        observer_->worked(subject_of(pipe), conflicts, state.free_at, end);
    }
    retire(pipe, issued, end);
    return true;
}

/// MTE1 reads L1 at `address`, where MTE2 may be writing.
void Core::share_l1(const Cost& cost, uint64_t address, Tick start) {
    PipeState& reader = state_of(Pipe::Mte1);
    PipeState& writer = state_of(Pipe::Mte2);
    if (writer.sending && writer.free_at <= start && writer.engine->writes_l1_bank_of(address)) {
        reader.free_at += cost.l1_read_loss;
    }
    if (writer.engine) {
        writer.engine->yield_to({start, reader.free_at}, address, cost.l1_write_loss);
    }
}

bool Core::start_work(Pipe pipe, const Cost& cost, const Issued& issued) {
    PipeState& state = state_of(pipe);
    if (cost.unit_flag != isa::UnitFlag::Off &&
        !wait_until(pipe, unit_flags_.earliest_start(issued.ticket, cost.occupancy), Stall::UnitFlag)) {
        return false;
    }
    if (cost.runs_alone) {
        wait_until(pipe, state.drained_at, Stall::Barrier);
    }
    if (pipe == Pipe::Vector && state.free_at > state.drained_at) {
        vector_run_start_ = state.free_at;
    }
    free_slot(pipe);
    wait_until(pipe, state.free_at + cost.setup, Stall::MaskSetup);
    if (cost.uses_global_memory) {
        if (!state.engine) {
            state.engine.emplace(shared_.hardware, kind_, id_, shared_.memory,
                                 unified_ && pipe == Pipe::Mte2 ? &unified_->load_port : nullptr,
                                 kind_ == CoreKind::Vector ? &ub_port_ : nullptr);
        }
        state.engine->start(cost, *issued.instruction, state.free_at);
        state.sending = true;
        // The scalar unit can fill the freed slot while the transfer is still under way.
        if (scalar_waits_for_ == pipe) {
            wake(Pipe::Scalar);
        }
    }
    return true;
}

bool Core::run_threads(const Cost& cost, const Issued& issued) {
    PipeState& state = state_of(Pipe::Vector);
    WarpEngine& warps = warps_ ? *warps_ : warps_.emplace(shared_.simt, shared_.memory, id_);
    if (!warps.running()) {
        start_work(Pipe::Vector, cost, issued);
        warps.start(shared_.launch.simt.blocks.at(issued.instruction->addresses[0]), state.free_at);
    }
    const CacheOutcomes before = shared_.memory.outcomes_of(id_);
    needs_memory_at(Pipe::Vector) = warps.advance(horizon_);
    if (observer_) {
        observer_->requested(id_, Pipe::Vector, before, shared_.memory.outcomes_of(id_));
    }
    if (warps.running()) {
        return false;
    }
    activity_.work(Pipe::Vector, {state.free_at, warps.end()});
    state.free_at = state.drained_at = warps.end();
    if (observer_) {
        observer_->worked(subject_of(Pipe::Vector), 0, state.free_at, state.free_at);
    }
    retire(Pipe::Vector, issued, state.free_at);
    return true;
}

bool Core::send_requests(Pipe pipe) {
    TransferEngine& engine = *state_of(pipe).engine;
    const CacheOutcomes before = observer_ ? shared_.memory.outcomes_of(id_) : CacheOutcomes{};
    while (engine.sending()) {
        if (const Tick due = engine.next_request_at(); due >= horizon_) {
            needs_memory_at(pipe) = due;
            break;
        }
        engine.send();
    }
    if (observer_) {
        observer_->requested(id_, pipe, before, shared_.memory.outcomes_of(id_));
    }
    return !engine.sending();
}

bool Core::run_sync(Pipe pipe, const Cost& cost, const Issued& issued) {
    using enum isa::Opcode;
    const PipeState& state = state_of(pipe);
    const isa::Addresses& addresses = issued.instruction->addresses;
    const Costs& costs = shared_.costs;
    Milestones& milestones = shared_.milestones;
    const Tick drained = std::max(state.free_at, state.drained_at);
    const auto await = [&](uint32_t milestone, Tick delay, Stall reason) {
        const Tick reached = milestones.reached_at(milestone, id_);
        return reached != never && wait_until(pipe, reached + delay, reason);
    };

    bool passed = true;
    switch (cost.opcode) {
    case SetFlag:
        flags_[cost.flag].push(drained + costs.flag);
        wake(cost.shape->flag.to);
        break;
    case WaitFlag:
        passed =
            !flags_[cost.flag].empty() && wait_until(pipe, flags_[cost.flag].pop(), Stall::Flag, cost.shape->flag.from);
        break;
    case Barrier: wait_until(pipe, drained, Stall::Barrier); break;
    case Arrive:
        milestones.arrive(milestones.of_rendezvous(addresses[0]), drained);
        wake_all();
        break;
    case Await:
        passed = await(milestones.of_rendezvous(addresses[0]), costs.cross_core_flag, Stall::OtherCore);
        if (passed) {
            count_signal(pipe, *issued.instruction);
        }
        break;
    case Depend:
        passed = await(milestones.of_instruction(addresses[0], addresses[1]),
                       addresses[0] == stream_ ? costs.flag : costs.poll, Stall::Dependency);
        break;
    default: throw InputError("the trace has " + cost.shape->name + " on a pipe that cannot run it");
    }
    if (passed) {
        retire(pipe, issued, cost.opcode == SetFlag || cost.opcode == Arrive ? drained : state.free_at);
    }
    return passed;
}

/// A set overflows its counter if it lands before the wait for the fifteenth set before it has passed.
void Core::count_signal(Pipe pipe, const isa::Instruction& wait) {
    const std::optional<uint32_t> flag = isa::awaited_flag(wait);
    if (!flag || shared_.flag_overflow) {
        return;
    }
    std::deque<Tick>& taken = signals_taken_[*flag];
    if (taken.size() == isa::most_pending_signals) {
        Milestones& milestones = shared_.milestones;
        const Tick set_at = milestones.reached_at(milestones.of_rendezvous(wait.addresses[0]), id_);
        if (set_at + shared_.costs.cross_core_flag < taken.front()) {
            const isa::Instruction* first = shared_.launch.streams[stream_].instructions.data();
            shared_.flag_overflow = {stream_, static_cast<uint32_t>(&wait - first)};
        }
        taken.pop_front();
    }
    taken.push_back(state_of(pipe).free_at);
}

bool Core::wait_until(Pipe pipe, Tick time, Stall reason, Pipe flag_setter) {
    if (time == never) {
        return false;
    }
    if (Tick& free_at = state_of(pipe).free_at; time > free_at) {
        activity_.stall(pipe, reason, {free_at, time}, flag_setter, counts_as_busy(pipe, reason));
        free_at = time;
        if (observer_) {
            observer_->waited(subject_of(pipe), reason, time);
        }
    }
    return true;
}

/// The chip counts a unit as busy while an instruction is in it, even one that is only waiting.
bool Core::counts_as_busy(Pipe pipe, Stall reason) const {
    switch (reason) {
    case Stall::BlockStart:
    case Stall::UbInUse: return true;
    case Stall::UnitFlag: return pipe == Pipe::Fixpipe;
    case Stall::OtherCore: return pipe == Pipe::Scalar && shared_.launch.shapes[next_->shape].cost != LibraryCost::None;
    default: return false;
    }
}

void Core::free_slot(Pipe pipe) {
    PipeState& state = state_of(pipe);
    state.freed_slots.push(state.free_at);
    if (observer_) {
        observer_->slot_freed(id_, pipe);
    }
}

Observer::Subject Core::subject_of(Pipe pipe) const {
    if (pipe == Pipe::Scalar) {
        return {id_, pipe, next_ == end_ ? nullptr : next_};
    }
    const Issued& issued = pipes_[index_of(pipe)].queue.front();
    return {id_, pipe, issued.instruction, issued.ticket};
}

void Core::retire(Pipe pipe, const Issued& issued, Tick end) {
    if (observer_) {
        observer_->retired(subject_of(pipe), issued.milestone, end);
    }
    if (issued.milestone != Milestones::none) {
        shared_.milestones.arrive(issued.milestone, end);
        wake_all();
    }
}

} // namespace davsim::timing

// A core's blocks and its scalar unit.
//
// For each instruction the scalar unit fetches the code, spends the time of the C++ before it, and then either runs it
// or puts it in its pipe's queue. It stalls while that queue is full. `advance` runs the pipes that may be able to go
// on, in turn, until all of them wait. Any step may have to stop halfway, so its progress is kept in members.
#include "model/timing/core.h"

#include <algorithm>
#include <bit>
#include <utility>

#include <fmt/core.h>

namespace davsim::timing {
namespace {

/// A longer stream is sampled from its middle, where the pipeline is in its steady state.
constexpr size_t longest_stream_sampled_whole = 512;

} // namespace

Core::Core(Shared& shared, uint32_t id, CoreKind kind, uint32_t index, UnifiedUnits* unified)
    : shared_(shared), id_(id), kind_(kind), unified_(unified), observer_(shared.observer),
      flags_(shared.costs.flag_count), scalar_cache_(shared.hardware, id, shared.memory),
      instruction_cache_(
          shared.hardware, shared.code[index_of(kind)], shared.code_place,
          shared.fill_queues[id / isa::streams_per_block(shared.launch.kind) / shared.hardware.launch.dispatch_blocks]),
      activity_(kind, index) {
    needs_memory_at_.fill(never);
    for (PipeState& state : pipes_) {
        state.unused_slots = shared.hardware.sync.queue_depth;
    }
}

void Core::start_block(uint32_t stream, Tick time) {
    const std::vector<isa::Instruction>& instructions = shared_.launch.streams[stream].instructions;
    stream_ = stream;
    next_ = instructions.data();
    end_ = next_ + instructions.size();
    watched_passed_ = 0;
    signals_taken_.clear();
    find_watched();
    block_start_ = time;
    running_ = true;
    for (PipeState& state : pipes_) {
        state.free_at = state.drained_at = time;
    }
    for (Fifo<Tick>& flag : flags_) {
        flag.clear();
    }
    for (const uint16_t flag : shared_.costs.raised_flags) {
        flags_[flag].push(time);
    }
    unit_flags_.clear();

    sample_from_ = nullptr;
    if (!has_run_ && instructions.size() > longest_stream_sampled_whole) {
        sample_from_ = next_ + instructions.size() / 2;
    } else if (!has_run_) {
        activity_.start_sample(time);
    }
    const Tick first_touches = std::exchange(has_run_, true) ? 0 : instruction_cache_.first_touches();
    wait_until(Pipe::Scalar, time + shared_.costs.block_start + first_touches, Stall::BlockStart);
}

void Core::find_watched() {
    const std::vector<uint64_t>& watched = shared_.milestones.watched_in(stream_).instructions;
    const isa::Instruction* first = shared_.launch.streams[stream_].instructions.data();
    next_watched_ = watched_passed_ < watched.size() ? first + watched[watched_passed_] : nullptr;
}

Tick Core::advance(Tick horizon, bool released) {
    if (unified_) {
        unified_->scalar.forget_before(horizon_);
        unified_->load_port.forget_before(horizon_);
    }
    horizon_ = horizon;
    if (released) {
        wake_all();
    }
    for (unsigned pipe = 0; pipe < pipe_count; ++pipe) {
        awake_ |= (needs_memory_at_[pipe] < horizon ? 1U : 0U) << pipe;
    }
    while (awake_ != 0 && running_) {
        // The scalar unit goes last, so that it finds room for many instructions at once.
        const auto pipe = static_cast<Pipe>(std::bit_width(awake_) - 1);
        awake_ &= ~(1U << index_of(pipe));
        needs_memory_at(pipe) = never;
        if (pipe == Pipe::Scalar) {
            run_scalar();
        } else {
            run_pipe(pipe);
        }
        if (activity_.needs_settling()) {
            settle_activity();
        }
    }
    return std::ranges::min(needs_memory_at_);
}

void Core::run_scalar() {
    const Costs& costs = shared_.costs;
    for (; next_ != end_; ++next_, ++shared_.instructions_issued) {
        const Cost& cost = costs.by_shape.at(next_->shape);
        if (!preamble_spent_) {
            if ((cost.reads_ub && !wait_for_ub()) || (!instruction_cache_.holds(*next_) && !fetch_code())) {
                return;
            }
            begin_instruction(cost);
        }
        Issued issued{.instruction = next_, .shape = next_->shape};
        if (next_ == next_watched_) {
            issued.milestone = shared_.milestones.watched_in(stream_).first + watched_passed_;
        }
        if (!(cost.pipe == Pipe::Scalar ? run_on_scalar(cost, issued) : enqueue(cost, issued))) {
            return;
        }
        preamble_spent_ = false;
        if (next_ == next_watched_) {
            ++watched_passed_;
            find_watched();
        }
    }
    if (drain_pipes()) {
        running_ = false;
        activity_.block_ran({block_start_, block_end()});
        if (!shared_.after_streams.empty()) {
            shared_.after_streams[stream_] = activity_.totals(id_, shared_.memory.outcomes_of(id_));
        }
    }
}

bool Core::fetch_code() {
    PipeState& scalar = state_of(Pipe::Scalar);
    if (lines_to_fetch_ == 0) {
        lines_to_fetch_ = instruction_cache_.misses(*next_);
    }
    for (; lines_to_fetch_ != 0; lines_to_fetch_ &= lines_to_fetch_ - 1) {
        if (scalar.free_at >= horizon_) {
            needs_memory_at(Pipe::Scalar) = scalar.free_at;
            return false;
        }
        wait_until(Pipe::Scalar, instruction_cache_.fill(lines_to_fetch_, scalar.free_at), Stall::Fetch);
    }
    return true;
}

/// The Vector unit comes first at UB, so a scalar load gets through only once that has a break.
bool Core::wait_for_ub() {
    PipeState& scalar = state_of(Pipe::Scalar);
    const PipeState& vector = state_of(Pipe::Vector);
    if (!vector.queue.empty() && (awake_ & 1U << index_of(Pipe::Vector)) != 0) {
        wake(Pipe::Scalar);
        return false;
    }
    // Whether the Vector unit's flag will be up by then is not known yet.
    if (!vector.queue.empty() && scalar.free_at >= horizon_) {
        needs_memory_at(Pipe::Scalar) = scalar.free_at;
        return false;
    }
    return vector_run_start_ > scalar.free_at || wait_until(Pipe::Scalar, vector.drained_at, Stall::UbInUse);
}

void Core::begin_instruction(const Cost& cost) {
    if (next_ == sample_from_) {
        const Tick drained = std::ranges::max_element(pipes_, {}, &PipeState::drained_at)->drained_at;
        activity_.start_sample(std::max(drained, state_of(Pipe::Scalar).free_at));
    }
    using enum isa::Opcode;
    const bool is_issued = cost.opcode != ScalarWork && cost.opcode != ScalarAccess && cost.opcode != Depend;
    spend(shared_.costs.of(next_->preamble) + cost.issue,
          is_issued && !shared_.costs.paths[next_->preamble.path].is_long ? Cause::Issue : Cause::ScalarCode);
    preamble_spent_ = true;
}

bool Core::run_on_scalar(const Cost& cost, const Issued& issued) {
    using enum isa::Opcode;
    PipeState& scalar = state_of(Pipe::Scalar);
    const isa::Addresses& addresses = issued.instruction->addresses;
    if (cost.opcode == ScalarWork) {
        spend(addresses[0] * shared_.costs.paths[addresses[2]].ticks + addresses[1] * cost.occupancy,
              addresses[1] == 0 ? Cause::ScalarCode : Cause::LibraryCode);
    } else if (cost.opcode == ScalarAccess && !cost.uses_global_memory) {
        spend(addresses[1] * cost.occupancy, Cause::ScalarAccess);
    } else if (cost.opcode == ScalarAccess || cost.opcode == CacheFlush) {
        Tick time = scalar.free_at;
        const bool done = scalar_cache_.run(cost, *issued.instruction, time, horizon_);
        spend(time - scalar.free_at, Cause::ScalarAccess);
        if (!done) {
            needs_memory_at(Pipe::Scalar) = time;
            return false;
        }
    } else if (cost.opcode == Barrier) {
        if (!drain_pipes()) {
            return false;
        }
    } else {
        return run_sync(Pipe::Scalar, cost, issued);
    }
    retire(Pipe::Scalar, issued, scalar.free_at);
    return true;
}

bool Core::enqueue(const Cost& cost, Issued issued) {
    PipeState& target = state_of(cost.pipe);
    const bool into_freed_slot = target.unused_slots == 0;
    if (!into_freed_slot) {
        --target.unused_slots;
    } else if (target.freed_slots.empty()) {
        scalar_waits_for_ = cost.pipe;
        return false;
    } else {
        const Tick ready = state_of(Pipe::Scalar).free_at;
        wait_until(Pipe::Scalar, target.freed_slots.pop(), Stall::QueueFull);
        activity_.queue_full(cost.pipe, state_of(Pipe::Scalar).free_at - ready);
    }
    issued.time = state_of(Pipe::Scalar).free_at;
    if (cost.unit_flag != isa::UnitFlag::Off) {
        issued.ticket = unit_flags_.issue(cost, *issued.instruction);
    }
    if (target.queue.empty()) {
        wake(cost.pipe);
    }
    target.queue.push(issued);
    if (observer_) {
        observer_->enqueued(id_, cost.pipe, into_freed_slot);
    }
    return true;
}

bool Core::drain_pipes() {
    Tick drained = 0;
    for (unsigned pipe = 0; pipe < pipe_count; ++pipe) {
        const PipeState& state = pipes_[pipe];
        if (!state.queue.empty()) {
            scalar_waits_for_ = static_cast<Pipe>(pipe);
            return false;
        }
        drained = std::max({drained, state.free_at, state.drained_at});
    }
    return wait_until(Pipe::Scalar, drained, Stall::Barrier);
}

void Core::spend(Tick ticks, Cause cause) {
    Tick& time = state_of(Pipe::Scalar).free_at;
    if (unified_) {
        wait_until(Pipe::Scalar, unified_->scalar.reserve(time, ticks), Stall::SharedScalar);
    }
    activity_.scalar_work({time, time + ticks});
    time += ticks;
    if (observer_) {
        observer_->scalar_worked(id_, next_->shape, cause, time);
    }
}

void Core::settle_activity() {
    Tick earliest = state_of(Pipe::Scalar).free_at;
    for (const PipeState& state : pipes_) {
        if (!state.queue.empty()) {
            earliest = std::min(earliest, std::max(state.free_at, state.queue.front().time));
        }
    }
    activity_.settle(earliest);
}

std::string Core::describe_wait() const {
    const isa::Launch& launch = shared_.launch;
    const auto waiting = std::ranges::find_if(pipes_, [](const PipeState& state) { return !state.queue.empty(); });
    const isa::Shape& shape =
        launch.shapes[(waiting == pipes_.end() ? next_ : waiting->queue.front().instruction)->shape];
    const char* cause = shape.opcode == isa::Opcode::WaitFlag ? "a flag that nothing sets"
                        : shape.opcode == isa::Opcode::Await  ? "a core that never arrives"
                                                              : "an instruction that never runs";
    std::string text = fmt::format("pipe {} of the {} core of block {} waits for {}", name_of(shape.pipe),
                                   name_of(kind_), launch.streams[stream_].block, cause);
    if (shape.site < launch.sites.size() && !launch.sites[shape.site].file.empty()) {
        text += fmt::format(" at {}:{}", launch.sites[shape.site].file, launch.sites[shape.site].line);
    }
    return text;
}

} // namespace davsim::timing

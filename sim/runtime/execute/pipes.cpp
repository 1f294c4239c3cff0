// Each pipe is a queue, which is empty unless a wait at its head is unmet. An instruction for an empty pipe runs at
// once, and any other joins the queue. Whatever may release a wait (a flag, a unit flag or another core's signal) makes
// all queues run on until none can. A flag is two counters, and its wait is met while it has had more sets than waits.
#include "runtime/execute/pipes.h"

#include <algorithm>

#include "runtime/execute/core.h"
#include "runtime/execute/device.h"
#include "runtime/execute/launch.h"

namespace davsim::execute {
namespace {

bool starts_with_await(const std::deque<Issued>& queue) {
    return !queue.empty() && queue.front().shape->shape.opcode == isa::Opcode::Await;
}

} // namespace

bool Pipes::is_blocked(const Issued& instruction) const {
    const isa::Shape& shape = instruction.shape->shape;
    switch (shape.opcode) {
    case isa::Opcode::WaitFlag: return flags_[shape.flag.index()].sets == flags_[shape.flag.index()].waits;
    case isa::Opcode::Await: return inbox_of(instruction).empty();
    case isa::Opcode::Depend: {
        const std::deque<Issued>& owner = waiting_[instruction.immediate];
        return !owner.empty() && owner.front().index <= addresses_of(instruction)[1];
    }
    default: return UnitFlags::used_by(shape) && awaits_unit_flags(instruction);
    }
}

std::deque<uint32_t>& Pipes::inbox_of(const Issued& await) const {
    return core_.launch.signals.inbox(core_.stream, static_cast<int>(await.immediate));
}

const Issued* Pipes::awaited_signal() const {
    const auto held = std::ranges::find_if(waiting_, starts_with_await);
    return held == waiting_.end() ? nullptr : &held->front();
}

bool Pipes::has_signal() const {
    return waiting_count_ > 0 && std::ranges::any_of(waiting_, [&](const std::deque<Issued>& queue) {
               return starts_with_await(queue) && !is_blocked(queue.front());
           });
}

bool Pipes::take_signals() {
    const bool has_come = has_signal();
    if (has_come) {
        run_released();
    }
    return has_come;
}

template <typename Condition>
bool Pipes::wait_for_signals_until(Condition is_met) {
    while (!is_met()) {
        const Issued* await = awaited_signal();
        if (await == nullptr) {
            return false;
        }
        const auto describe = [this, id = static_cast<int>(await->immediate)] {
            return core_.launch.signals.describe_wait(core_.stream, id);
        };
        const auto is_over = [&, before = waiting_count_] { return waiting_count_ != before || is_met(); };
        core_.wait({is_over, describe, await->shape->site});
    }
    return true;
}

const InternedShape& Pipes::hindrance_of(Pipe pipe) const {
    const Issued* first = &waiting_[index_of(pipe)].front();
    while (first->shape->shape.opcode == isa::Opcode::Depend) {
        first = &waiting_[first->immediate].front();
    }
    return *first->shape;
}

const isa::Addresses& Pipes::addresses_of(const Issued& instruction) const {
    return core_.recorder.instructions()[instruction.index].addresses;
}

bool Pipes::awaits_unit_flags(const Issued& instruction) const {
    const isa::Shape& shape = instruction.shape->shape;
    const auto reads_it_first = [&](const Issued& transfer) {
        return UnitFlags::used_by(transfer.shape->shape) &&
               unit_flags_.has_yet_to_read(transfer.shape->shape, addresses_of(transfer), shape,
                                           addresses_of(instruction));
    };
    return unit_flags_.holds_back(shape, addresses_of(instruction)) ||
           (shape.opcode == isa::Opcode::Mmad &&
            std::ranges::any_of(waiting_[index_of(Pipe::Fixpipe)], reads_it_first));
}

void Pipes::clear_unit_flags() {
    require_done(Pipe::Fixpipe);
    unit_flags_.clear();
    run_released();
}

void Pipes::submit(const Issued& instruction) {
    const isa::Shape& shape = instruction.shape->shape;
    last_[index_of(shape.pipe)] = instruction;
    std::deque<Issued>& queue = waiting_[index_of(shape.pipe)];
    if (queue.empty() && !is_blocked(instruction)) {
        run(instruction);
        if (waiting_count_ > 0 && (shape.opcode == isa::Opcode::SetFlag || UnitFlags::used_by(shape))) {
            run_released();
        }
        return;
    }
    queue.push_back(instruction);
    ++waiting_count_;
    require_done(Pipe::Scalar);
    const uint32_t depth = device().machine().queue_depth;
    if (depth != 0 && !wait_for_signals_until([&] { return queue.size() <= depth; })) {
        stop_at_full_queue(hindrance_of(shape.pipe));
    }
}

void Pipes::run(const Issued& instruction) {
    const isa::Shape& shape = instruction.shape->shape;
    switch (shape.opcode) {
    case isa::Opcode::SetFlag: raise(*instruction.shape); break;
    case isa::Opcode::WaitFlag: ++flags_[shape.flag.index()].waits; break;
    case isa::Opcode::Arrive: core_.launch.signals.arrive(addresses_of(instruction)[0], instruction.shape->site); break;
    case isa::Opcode::Await: {
        std::deque<uint32_t>& inbox = inbox_of(instruction);
        // Only now is it known which rendezvous ends this wait.
        core_.recorder.instructions()[instruction.index].addresses[0] = inbox.front();
        inbox.pop_front();
        break;
    }
    case isa::Opcode::Depend: break;
    default: core_.apply(instruction);
    }
    if (UnitFlags::used_by(shape)) {
        unit_flags_.pass(shape, addresses_of(instruction));
    }
}

void Pipes::raise(const InternedShape& set) {
    Flag& flag = flags_[set.shape.flag.index()];
    if (flag.sets > flag.waits) {
        report_second_set(set, flag);
        has_flag_set_twice_ = true;
    }
    ++flag.sets;
    flag.last_set = &set;
}

void Pipes::run_released() {
    for (size_t before = 0; before != waiting_count_;) {
        before = waiting_count_;
        for (std::deque<Issued>& queue : waiting_) {
            for (; !queue.empty() && !is_blocked(queue.front()); queue.pop_front(), --waiting_count_) {
                run(queue.front());
                if (first_skipped_ && first_skipped_->after_index == queue.front().index) {
                    stop_at_skipped_function(first_skipped_->site);
                }
            }
        }
    }
}

bool Pipes::admits_function() {
    function_is_waiting_ = true;
    wait_for_signals_until([&] { return !is_held_up(Pipe::Vector) || !function_is_waiting_; });
    function_is_waiting_ = false;
    if (is_held_up(Pipe::Vector) && !first_skipped_) {
        first_skipped_ = {last(Pipe::Vector).index, running.site};
    }
    return !is_held_up(Pipe::Vector);
}

void Pipes::require_done(Pipe pipe, uint32_t index) {
    const std::deque<Issued>& queue = waiting_[index_of(pipe)];
    if (!wait_for_signals_until([&] { return queue.empty() || queue.front().index > index; })) {
        stop_at_wait(hindrance_of(pipe));
    }
}

void Pipes::require_all_done() {
    if (wait_for_signals_until([&] { return waiting_count_ == 0; })) {
        return;
    }
    const auto oldest = std::ranges::min_element(
        waiting_, {}, [](const std::deque<Issued>& queue) { return queue.empty() ? UINT32_MAX : queue.front().index; });
    stop_at_wait(*oldest->front().shape);
}

void Pipes::pass_full_barrier() {
    require_all_done();
    if (!std::exchange(has_flag_set_twice_, false)) {
        return;
    }
    const auto twice = std::ranges::find_if(flags_, [](const Flag& flag) { return flag.sets > flag.waits + 1; });
    if (twice != flags_.end()) {
        stop_at_second_set(*twice);
    }
}

} // namespace davsim::execute

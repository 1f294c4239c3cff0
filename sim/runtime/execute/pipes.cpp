#include "runtime/execute/pipes.h"

#include <algorithm>

#include <fmt/core.h>

#include "runtime/execute/core.h"
#include "runtime/execute/device.h"
#include "runtime/execute/launch.h"
#include "runtime/execute/running.h"

namespace davsim::execute {
namespace {

std::string flag_name(const isa::FlagShape& flag) {
    return fmt::format("{}_{} {}", name_of(flag.from), name_of(flag.to), flag.id);
}

std::string times(uint32_t count) { return count == 1 ? "once" : fmt::format("{} times", count); }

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
        core_.wait(
            {[this, before = waiting_count_] { return waiting_count_ != before; }, describe, await->shape->site});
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
    case isa::Opcode::Arrive:
        core_.launch.signals.arrive(core_.recorder.instructions()[instruction.index].addresses[0],
                                    instruction.shape->site);
        break;
    case isa::Opcode::Await: {
        std::deque<uint32_t>& inbox = inbox_of(instruction);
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
        device().report({Fault::FlagMisuse,
                         Severity::Warning,
                         fmt::format("flag {} is set again before a wait has cleared it, which the chip leaves "
                                     "undefined and can hang on",
                                     flag_name(set.shape.flag)),
                         "wait for the flag between the two sets, or give each its own event id",
                         {{set.site}, {flag.last_set->site, "it was set here before"}}});
    }
    has_flag_set_twice_ |= flag.sets > flag.waits;
    ++flag.sets;
    flag.last_set = &set;
}

void Pipes::run_released() {
    for (size_t before = 0; before != waiting_count_;) {
        before = waiting_count_;
        for (std::deque<Issued>& queue : waiting_) {
            for (; !queue.empty() && !is_blocked(queue.front()); queue.pop_front(), --waiting_count_) {
                run(queue.front());
            }
        }
    }
}

bool Pipes::drains(Pipe pipe, uint32_t index) {
    const std::deque<Issued>& queue = waiting_[index_of(pipe)];
    return wait_for_signals_until([&] { return queue.empty() || queue.front().index > index; });
}

void Pipes::require_done(Pipe pipe, uint32_t index) {
    if (!drains(pipe, index)) {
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
        device().stop({Fault::Deadlock,
                       Severity::Error,
                       fmt::format("flag {} is set twice with no wait between, so the chip hangs at the next barrier "
                                   "on all pipes",
                                   flag_name(twice->last_set->shape.flag)),
                       "wait for the flag between the two sets, or give each its own event id",
                       {{twice->last_set->site}, {running.site, "all pipes must drain here"}}});
    }
}

void Pipes::stop_at_full_queue(const InternedShape& wait) const {
    if (UnitFlags::used_by(wait.shape)) {
        stop_at_unit_flags(wait);
    }
    const Flag& flag = flags_[wait.shape.flag.index()];
    Problem problem{Fault::Deadlock,
                    Severity::Error,
                    fmt::format("the {} pipe of {} waits for flag {}, and its queue of {} instructions fills before "
                                "anything sets it: it was set {} and is waited for {}",
                                name_of(wait.shape.pipe), core_.name(), flag_name(wait.shape.flag),
                                device().machine().queue_depth, times(flag.sets), times(flag.waits + 1)),
                    "pair each WaitFlag with an earlier SetFlag of the same event and id, on every path",
                    {{wait.site}, {running.site, "the scalar unit waits here for room, so nothing later is issued"}}};
    if (flag.last_set) {
        problem.lines.push_back({flag.last_set->site, "the flag was last set here"});
    }
    device().stop(std::move(problem));
}

void Pipes::stop_at_unit_flags(const InternedShape& held) const {
    const bool is_product = held.shape.opcode == isa::Opcode::Mmad;
    device().stop(
        {Fault::Deadlock,
         Severity::Error,
         fmt::format("{} on {} has a unit flag, and waits for a part of L0C that no {} with unitFlag 3 hands over",
                     held.shape.name, core_.name(), is_product ? "Fixpipe" : "Mmad"),
         "give unitFlag 3 to the last Mmad into a tile and to the last Fixpipe out of it, and 2 to the others",
         {{held.site}}});
}

void Pipes::stop_at_wait(const InternedShape& wait) const {
    // The cause is the last wait of the chain: the one whose set is not merely stuck behind another wait.
    std::vector<const InternedShape*> chain{&wait};
    bool in_circle = false;
    for (;;) {
        if (UnitFlags::used_by(chain.back()->shape)) {
            stop_at_unit_flags(*chain.back());
        }
        const isa::FlagShape& wanted = chain.back()->shape.flag;
        const std::deque<Issued>& setter = waiting_[index_of(wanted.from)];
        const bool set_is_stuck = std::ranges::any_of(setter, [&](const Issued& queued) {
            return queued.shape->shape.opcode == isa::Opcode::SetFlag &&
                   queued.shape->shape.flag.index() == wanted.index();
        });
        in_circle = set_is_stuck && std::ranges::count(chain, &hindrance_of(wanted.from)) > 0;
        if (in_circle) {
            // A circle has no last wait. The one issued first is where a set is missing.
            const std::ranges::subrange circle(std::ranges::find(chain, &hindrance_of(wanted.from)), chain.end());
            const auto issued_at = [&](const InternedShape* one) {
                return waiting_[index_of(one->shape.pipe)].front().index;
            };
            std::ranges::rotate(circle, std::ranges::min_element(circle, {}, issued_at) + 1);
        }
        if (!set_is_stuck || in_circle) {
            break;
        }
        chain.push_back(&hindrance_of(wanted.from));
    }

    const InternedShape& cause = *chain.back();
    const Flag& flag = flags_[cause.shape.flag.index()];
    Problem problem{Fault::Deadlock, Severity::Error};
    problem.message = fmt::format("the {} pipe of {} waits for flag {}, {}: it was set {} and is waited for {}",
                                  name_of(cause.shape.pipe), core_.name(), flag_name(cause.shape.flag),
                                  in_circle ? "whose set is behind a wait for this pipe" : "which nothing will set",
                                  times(flag.sets), times(flag.waits + 1));
    problem.fix = in_circle ? "set one of the flags before its pipe waits, as before the first round of a loop"
                            : "pair each WaitFlag with an earlier SetFlag of the same event and id, on every path";
    problem.lines.push_back({cause.site});
    chain.pop_back();
    for (const InternedShape* held : chain) {
        problem.lines.push_back({held->site, fmt::format("{} waits here for flag {}, whose set is held up",
                                                         name_of(held->shape.pipe), flag_name(held->shape.flag))});
    }
    if (flag.last_set) {
        problem.lines.push_back({flag.last_set->site, "the flag was last set here"});
    }
    if (running.call_depth > 0 && running.site != wait.site) {
        problem.lines.push_back({running.site, "the scalar unit waits here, so nothing later is issued"});
    }
    device().stop(std::move(problem));
}

void Pipes::report_flags_left_set() const {
    for (const Flag& flag : flags_) {
        // A queue's own flags are its to clear.
        if (flag.sets > flag.waits && flag.last_set->shape.flag.queue == 0) {
            device().report({Fault::FlagMisuse,
                             Severity::Warning,
                             fmt::format("flag {} is still set when the kernel ends, so a wait in the next kernel "
                                         "would pass too early: it was set {} and waited for {}",
                                         flag_name(flag.last_set->shape.flag), times(flag.sets), times(flag.waits)),
                             "wait for it before the kernel ends, or skip the last set",
                             {{flag.last_set->site}}});
        }
    }
}

} // namespace davsim::execute

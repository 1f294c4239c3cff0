// The findings about a core's own flags: those that are set twice or left set, and waits that never end.
//
// To name the cause of a deadlock, `stop_at_wait` follows the wait-for graph. It goes from a wait to the pipe in which
// that wait's set is queued, and on to the wait that holds up that pipe. It stops at a wait that has no set, or when it
// comes round in a circle.
#include <algorithm>

#include <fmt/core.h>

#include "runtime/execute/core.h"
#include "runtime/execute/device.h"
#include "runtime/execute/pipes.h"
#include "runtime/execute/running.h"

namespace davsim::execute {
namespace {

std::string flag_name(const isa::FlagShape& flag) {
    return fmt::format("{}_{} {}", name_of(flag.from), name_of(flag.to), flag.id);
}

std::string times(uint32_t count) { return count == 1 ? "once" : fmt::format("{} times", count); }

} // namespace

void Pipes::report_second_set(const InternedShape& set, const Flag& flag) {
    device().report({Fault::FlagMisuse,
                     Severity::Warning,
                     fmt::format("flag {} is set again before a wait has cleared it, which the chip leaves "
                                 "undefined and can hang on",
                                 flag_name(set.shape.flag)),
                     "wait for the flag between the two sets, or give each its own event id",
                     {{set.site}, {flag.last_set->site, "it was set here before"}}});
}

void Pipes::stop_at_second_set(const Flag& flag) {
    device().stop({Fault::Deadlock,
                   Severity::Error,
                   fmt::format("flag {} is set twice with no wait between, so the chip hangs at the next barrier "
                               "on all pipes",
                               flag_name(flag.last_set->shape.flag)),
                   "wait for the flag between the two sets, or give each its own event id",
                   {{flag.last_set->site}, {running.site, "all pipes must drain here"}}});
}

void Pipes::stop_at_skipped_function(Site site) {
    device().stop({Fault::Unsupported,
                   Severity::Error,
                   "a vector function is behind a wait that only the core's later code ends: the chip can run that, "
                   "but davsim runs a function where it is called",
                   "move the SetFlag or CrossCoreSetFlag that the wait depends on to before the function",
                   {{site}}});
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

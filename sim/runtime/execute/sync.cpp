// The intrinsics of davsim/intrinsics/sync.h and meeting.h.
#include "davsim/intrinsics/sync.h"

#include <algorithm>

#include <fmt/core.h>

#include "davsim/architecture.h"
#include "davsim/intrinsics/mutex.h"
#include "davsim/rules.h"
#include "runtime/execute/device.h"
#include "runtime/execute/launch.h"

namespace davsim {
namespace {

using execute::Control;
using execute::Core;
using execute::InlineLibraryCall;
using execute::running;
using execute::running_core;

void require_id(int id, unsigned count, std::string_view what) {
    if (static_cast<unsigned>(id) >= count) {
        execute::device().stop({Fault::FlagMisuse,
                                Severity::Error,
                                fmt::format("there is no {} {}: they run from 0 to {}", what, id, count - 1),
                                "use an id again once its wait has been issued",
                                {{running.site}}});
    }
}

/// A Cube core that can signal to one Vector core has a set of ids for each.
unsigned signal_ids_of(const Core& core) {
    return (core.info.core == CoreKind::Cube && chip_has(Feature::PipeAwaitsFlag) ? 2 : 1) * signal_id_count;
}

void submit_control(Core& core, const Control& control, const isa::Addresses& addresses = {}) {
    const execute::InternedShape& interned = core.launch.shapes.intern(running.site, control);
    if (interned.runs_on[index_of(core.info.core)]) {
        core.pipes.submit({&interned, core.recorder.record(interned, addresses)});
    }
}

void submit_flag(isa::Opcode opcode, Pipe from, Pipe to, int id, FlagOwner owner) {
    require_id(id, event_id_count, "event id");
    submit_control(running_core(), {.opcode = opcode,
                                    .pipe = opcode == isa::Opcode::SetFlag ? from : to,
                                    .flag = {from, to, static_cast<uint8_t>(id), owner.releases_buffer, owner.queue}});
}

void submit_arrival(Core& core, Pipe pipe, uint32_t rendezvous) {
    // A pipe that the core lacks has nothing to drain.
    const Pipe sender = execute::core_has(core.info, pipe) ? pipe : Pipe::Scalar;
    submit_control(core, {.opcode = isa::Opcode::Arrive, .pipe = sender}, {rendezvous});
    core.polling.note_progress();
    core.launch.note_progress();
}

/// Finds a cross-core flag that is used in two modes at once. A core has one counter for each flag, whatever the mode
/// in which signals reach it, so a wait for one mode could take the signal of the other.
class FlagModes {
public:
    void set(Core& core, SignalScope scope, int id, uint32_t rendezvous) {
        Flag& flag = flags_[id];
        if (!flag.awaited.empty() && flag.scope != scope) {
            report_two_modes(id, flag.scope, scope);
        } else if (flag.sent && scope != SignalScope::OtherKind && is_pending_in_block(core, id, *flag.sent)) {
            report_breach(Rule::SignalModeReceived, {std::to_string(id), std::to_string(index_of(scope))});
        }
        if (scope == SignalScope::OtherKind) {
            flag.sent = rendezvous;
        } else {
            flag.scope = scope;
            flag.awaited.push_back(rendezvous);
        }
    }

    void receive(int id, uint32_t rendezvous) {
        Flag& flag = flags_[id];
        if (std::erase(flag.awaited, rendezvous) == 0 && !flag.awaited.empty()) {
            report_two_modes(id, flag.scope, SignalScope::OtherKind);
        }
    }

    /// For a wait that is queued, and so does not know its rendezvous yet.
    void receive_next(int id) {
        if (std::vector<uint32_t>& awaited = flags_[id].awaited; !awaited.empty()) {
            awaited.erase(awaited.begin());
        }
    }

private:
    struct Flag {
        SignalScope scope = SignalScope::SameKind;
        std::vector<uint32_t> awaited; ///< The core's sets in `scope`, which come back to it
        std::optional<uint32_t> sent;  ///< Its last set for the other kind of core
    };

    static void report_two_modes(int id, SignalScope one, SignalScope other) {
        report_breach(Rule::SignalModeInTurn,
                      {std::to_string(id), std::to_string(index_of(one)), std::to_string(index_of(other))});
    }

    static bool is_pending_in_block(Core& core, int id, uint32_t rendezvous) {
        execute::Signals& signals = core.launch.signals;
        const uint32_t streams = isa::streams_per_block(core.info.kernel);
        bool is_pending = !signals.is_complete(rendezvous);
        for (uint32_t place = 0; place < streams; ++place) {
            is_pending |= std::ranges::count(signals.inbox(core.info.block * streams + place, id), rendezvous) != 0;
        }
        return is_pending;
    }

    std::array<Flag, 2 * signal_id_count> flags_;
};

} // namespace

void set_flag(Pipe from, Pipe to, int id, FlagOwner owner) {
    const InlineLibraryCall entry(__builtin_return_address(0));
    submit_flag(isa::Opcode::SetFlag, from, to, id, owner);
}

void wait_flag(Pipe from, Pipe to, int id, FlagOwner owner) {
    const InlineLibraryCall entry(__builtin_return_address(0));
    submit_flag(isa::Opcode::WaitFlag, from, to, id, owner);
}

void barrier(Pipe pipe) {
    const InlineLibraryCall entry(__builtin_return_address(0));
    check_rule(Rule::BarrierPipe, pipe != Pipe::Scalar);
    if (pipe != Pipe::Scalar) {
        submit_control(running_core(), {.opcode = isa::Opcode::Barrier, .pipe = pipe});
    }
}

void barrier_all() {
    const InlineLibraryCall entry(__builtin_return_address(0));
    Core& core = running_core();
    core.pipes.pass_full_barrier();
    core.recorder.record({.opcode = isa::Opcode::Barrier});
    core.auto_sync.forget_all();
}

void barrier_for_ub() {
    const InlineLibraryCall entry(__builtin_return_address(0));
    if (!chip_has(Feature::LoneUbBarrier)) {
        return barrier_all();
    }
    Core& core = running_core();
    const uint64_t mark = core.recorder.record({.opcode = isa::Opcode::ScalarWork});
    core.recorder.record({.opcode = isa::Opcode::Depend}, {core.stream, mark});
}

void signal_cores(SignalScope scope, Pipe pipe, int id) {
    const InlineLibraryCall entry(__builtin_return_address(0));
    Core& core = running_core();
    require_feature(Feature::CoreSignals, "CrossCoreSetFlag", "order the pipes of its one core with SetFlag");
    require_id(id, scope == SignalScope::OneCore ? signal_ids_of(core) : signal_id_count, "cross-core flag");
    check_rule(Rule::SignalKernelType, core.launch.request().passes_flags);
    const uint32_t rendezvous = core.launch.signals.next_rendezvous(core.stream, scope, id);
    if (scope != SignalScope::OneCore) {
        core_state<FlagModes>().set(core, scope, id, rendezvous);
    }
    submit_arrival(core, pipe, rendezvous);
}

void wait_for_signal(int id) {
    const InlineLibraryCall entry(__builtin_return_address(0));
    wait_for_signal_on(Pipe::Scalar, id);
}

void wait_for_signal_on(Pipe pipe, int id) {
    const InlineLibraryCall entry(__builtin_return_address(0));
    Core& core = running_core();
    require_feature(Feature::CoreSignals, "CrossCoreWaitFlag", "order the pipes of its one core with WaitFlag");
    require_id(id, signal_ids_of(core), "cross-core flag");
    execute::Signals& signals = core.launch.signals;
    const Pipe waiter = execute::core_has(core.info, pipe) ? pipe : Pipe::Scalar;
    const std::deque<uint32_t>& inbox = signals.inbox(core.stream, id);
    core.pipes.take_signals();
    // The C++ pauses here for as long as other cores can run, since a vector function cannot queue.
    if (inbox.empty() && !core.pipes.is_held_up(waiter)) {
        core.wait({.is_over = [&] { return !inbox.empty(); },
                   .describe = [&] { return signals.describe_wait(core.stream, id); },
                   .site = running.site,
                   .holds_one_pipe = waiter != Pipe::Scalar});
    }
    const bool is_met = !inbox.empty() && !core.pipes.is_held_up(waiter);
    if (is_met) {
        core_state<FlagModes>().receive(id, inbox.front());
    } else {
        core_state<FlagModes>().receive_next(id);
    }
    // A wait that has to queue is recorded with a rendezvous that never completes. Its pipe puts the true one in its
    // place when the signal comes.
    const uint32_t rendezvous = is_met ? inbox.front() : signals.new_rendezvous(1);
    const execute::InternedShape& await =
        core.launch.shapes.intern(running.site, Control{.opcode = isa::Opcode::Await, .pipe = waiter});
    const auto flag = static_cast<uint64_t>(id);
    core.pipes.submit(
        {.shape = &await, .index = core.recorder.record(await, {rendezvous, flag + 1}), .immediate = flag});
    core.polling.note_progress();
}

void arrive_at(const Meeting& meeting, Pipe pipe) {
    const InlineLibraryCall entry(__builtin_return_address(0));
    Core& core = running_core();
    submit_arrival(core, pipe, core.launch.signals.next_round(core.stream, meeting, false));
}

void wait_at(const Meeting& meeting, const char* what) {
    const InlineLibraryCall entry(__builtin_return_address(0));
    Core& core = running_core();
    execute::Signals& signals = core.launch.signals;
    const uint32_t rendezvous = signals.next_round(core.stream, meeting, true);
    if (!signals.is_complete(rendezvous)) {
        const auto describe = [&] {
            return fmt::format("waits in {}: {} of the {} cores that it needs have signalled", what,
                               meeting.senders - signals.missing_from(rendezvous), meeting.senders);
        };
        core.wait({[&] { return signals.is_complete(rendezvous); }, describe, running.site});
    }
    core.recorder.record({.opcode = isa::Opcode::Await}, {rendezvous});
    core.polling.note_progress();
}

} // namespace davsim

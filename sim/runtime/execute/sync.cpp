// The intrinsics of davsim/intrinsics/sync.h and meeting.h.
#include "davsim/intrinsics/sync.h"

#include <fmt/core.h>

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
    const Pipe sender = execute::core_has(core.info.core, pipe) ? pipe : Pipe::Scalar;
    submit_control(core, {.opcode = isa::Opcode::Arrive, .pipe = sender}, {rendezvous});
    core.polling.note_progress();
    core.launch.note_progress();
}

void record_wait(Core& core, uint32_t rendezvous, std::optional<uint32_t> flag = {}) {
    core.recorder.record({.opcode = isa::Opcode::Await}, {rendezvous, flag ? *flag + 1 : 0});
    core.polling.note_progress();
}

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

void signal_cores(SignalScope scope, Pipe pipe, int id) {
    const InlineLibraryCall entry(__builtin_return_address(0));
    Core& core = running_core();
    require_id(id, signal_id_count, "cross-core flag");
    submit_arrival(core, pipe, core.launch.signals.next_rendezvous(core.stream, scope, id));
}

void wait_for_signal(int id) {
    const InlineLibraryCall entry(__builtin_return_address(0));
    Core& core = running_core();
    require_id(id, signal_id_count, "cross-core flag");
    execute::Signals& signals = core.launch.signals;
    std::deque<uint32_t>& inbox = signals.inbox(core.stream, id);
    if (inbox.empty()) {
        const auto describe = [&] {
            return fmt::format("waits for cross-core flag {}: {}", id, signals.explain_wait(core.stream, id));
        };
        core.wait({[&] { return !inbox.empty(); }, describe, running.site});
    }
    record_wait(core, inbox.front(), id);
    inbox.pop_front();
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
    record_wait(core, rendezvous);
}

} // namespace davsim

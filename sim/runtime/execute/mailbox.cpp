// The intrinsics of davsim/intrinsics/mailbox.h, with which the cores of a block pass requests to one another. A notice
// is a rendezvous (see signals.h) with one sender.
#include "davsim/intrinsics/mailbox.h"

#include <fmt/core.h>

#include "common/base/units.h"
#include "runtime/execute/device.h"
#include "runtime/execute/launch.h"

namespace davsim {

using execute::Core;
using execute::device;
using execute::InlineLibraryCall;
using execute::running;
using execute::running_core;

void* block_state_in(unsigned slot, void* (*create)(), void (*destroy)(void*)) {
    const Core& core = running_core();
    std::shared_ptr<void>& state = core.launch.block_states[{core.info.block, slot}];
    if (!state) {
        state.reset(create(), destroy);
    }
    return state.get();
}

Address launch_scratch(uint64_t bytes) {
    const InlineLibraryCall entry(__builtin_return_address(0));
    execute::Launch& launch = running_core().launch;
    const execute::Allocation* allocation = device().memory().allocate(bytes, Placement::Device, running.site);
    if (!allocation) {
        device().stop({Fault::Capacity,
                       Severity::Error,
                       fmt::format("global memory has no room for {} of system workspace", format_bytes(bytes)),
                       "free some device memory before the launch",
                       {{running.site}}});
    }
    launch.scratch.emplace_back(allocation, [](const execute::Allocation* done) { device().memory().release(*done); });
    return gm(allocation->data);
}

Notice new_notice() { return Notice{running_core().launch.signals.new_rendezvous(1)}; }

void send_notice(Notice notice, Pipe pipe) {
    const InlineLibraryCall entry(__builtin_return_address(0));
    Core& core = running_core();
    const execute::InternedShape& arrive =
        core.launch.shapes.intern(running.site, execute::Control{.opcode = isa::Opcode::Arrive, .pipe = pipe});
    core.pipes.submit({&arrive, core.recorder.record(arrive, {static_cast<uint32_t>(notice)})});
    core.polling.note_progress();
    core.launch.note_progress();
}

bool has_fired(Notice notice) { return running_core().launch.signals.is_complete(static_cast<uint32_t>(notice)); }

void await_notice(Notice notice, const char* what) {
    const InlineLibraryCall entry(__builtin_return_address(0));
    Core& core = running_core();
    const auto rendezvous = static_cast<uint32_t>(notice);
    const auto is_over = [&] { return core.launch.signals.is_complete(rendezvous); };
    if (!is_over()) {
        core.wait({is_over, [&] { return fmt::format("waits for {}", what); }, running.site});
    }
    // A Cube core learns of a message by polling, and a Vector core of its answer by a flag.
    const LibraryCost polling = core.info.core == CoreKind::Cube ? LibraryCost::MatmulMessage : LibraryCost::None;
    core.recorder.record({.opcode = isa::Opcode::Await, .cost = polling}, {rendezvous});
    core.polling.note_progress();
}

void give_way_until(bool (*is_over)(const void*), const void* context, const char* what) {
    const InlineLibraryCall entry(__builtin_return_address(0));
    Core& core = running_core();
    // The scheduler asks from outside any core, and the condition may use this core's intrinsics.
    const auto ask = [&] {
        Core* const asker = std::exchange(running.core, &core);
        const bool over = is_over(context);
        running.core = asker;
        return over;
    };
    core.wait({ask, [&] { return fmt::format("waits for {}", what); }, running.site});
}

} // namespace davsim

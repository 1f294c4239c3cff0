#include "runtime/execute/replay/replay.h"

#include "common/base/files.h"
#include "davsim/checks.h"
#include "runtime/execute/device.h"
#include "runtime/execute/host/script_tap.h"
#include "runtime/execute/process/program.h"

namespace davsim::execute {
namespace {

/// A run gives its allocations the same addresses as the last, so those in the script hold as they are.
void repeat_call(protocol::ScriptStep& step) {
    const isa::HostEvent& event = step.event;
    std::byte* const arena = device().address_space().arena();
    void* const on_host = event.pinned ? static_cast<void*>(arena + step.pinned_address) : step.data.data();
    const Placement placement = event.pinned ? Placement::PinnedHost : Placement::Device;
    const HostQueue queue{event.stream, event.asynchronous};
    double seconds = 0;
    switch (event.opcode) {
        using enum isa::HostOpcode;
    case Allocate: allocate(event.bytes, placement); break;
    case Free: release(arena + event.address, placement); break;
    case CopyToDevice:
        script_tap().next_upload = step.data;
        host_copy(arena + event.address, on_host, step.data.size(), queue);
        break;
    case CopyToHost: host_copy(on_host, arena + event.address, step.data.size(), queue); break;
    case CopyOnDevice: host_copy(arena + event.address, arena + event.source, event.bytes, queue); break;
    case Set: host_set(arena + event.address, step.data[0], event.bytes, queue); break;
    case ReadElapsed:
        event.asynchronous ? has_happened(event.event) : elapsed_seconds(event.source, event.event, seconds);
        break;
    case Synchronize:
    case SynchronizeAll:
    case RecordEvent:
    case WaitForEvent:
    case SynchronizeEvent:
        device().record({.opcode = event.opcode, .stream = event.stream, .event = event.event});
        break;
    case Query: break;
    }
}

} // namespace

void replay_script(const char* file) {
    for (protocol::ScriptStep& step : protocol::read_script(read_file(file))) {
        if (step.kind == protocol::ScriptStep::Kind::Call) {
            repeat_call(step);
        } else if (step.kind == protocol::ScriptStep::Kind::Launch) {
            script_tap().note(step);
            repeat_launch(step.launch);
        } else if (step.kind == protocol::ScriptStep::Kind::Comparison) {
            script_tap().note(step);
        }
    }
    disown_allocations();
}

} // namespace davsim::execute

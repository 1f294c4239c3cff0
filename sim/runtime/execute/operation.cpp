// The way of every instruction that has operands: intern its shape, check its operands' bounds, record it in the trace,
// and submit it to its pipe.
#include "runtime/execute/operation.h"

#include <fmt/core.h>

#include "common/isa/raw_sites.h"
#include "runtime/execute/bounds.h"
#include "runtime/execute/byte_ranges.h"
#include "runtime/execute/device.h"
#include "runtime/execute/launch.h"

namespace davsim::execute {
namespace {

/// A core gives way this often, in case it is waiting for another in a way that does not look like a poll.
constexpr uint32_t instructions_per_slice = 1 << 14;

// Both kinds of core run the source of a mixed kernel and skip each other's instructions, so only other kernels warn.
void note_wrong_core(const Core& core, const InternedShape& interned) {
    if (isa::streams_per_block(core.info.kernel) == 1) {
        device().report({Fault::Unsupported,
                         Severity::Warning,
                         fmt::format("{} does nothing here: this kernel runs on {} cores only, which lack its unit or "
                                     "its memory",
                                     interned.shape.name, name_of(core.info.core)),
                         "declare the kernel __mix__(1, 2) to run it on both kinds of core",
                         {{running.site}}});
    }
}

/// A small copy from global memory to UB may be how the kernel reads a flag.
void note_if_poll(Core& core, const InternedShape& interned, const Issued& issued, const isa::Addresses& at) {
    const auto& [destination, source, unused] = interned.operands;
    if (source.used && source.memory == Memory::Global && destination.memory == Memory::Ub &&
        source.span.end - source.span.begin <= Polling::most_polled_bytes) {
        core.polling.before_small_copy(shifted(source.span, at[1]), issued.operands[1] + source.span.begin,
                                       shifted(destination.span, at[0]));
    }
}

} // namespace

void issue(const OperationType& type, const void* operation, const std::array<Address, 3>& addresses,
           uint64_t immediate) {
    Core& core = running_core();
    if (running.function) {
        unsupported("a copy or a call on tensors inside a vector function", "make it before or after the function");
    }
    const InternedShape& interned = core.launch.shapes.intern(running.site, type, operation);
    if (!interned.runs_on[index_of(core.info.core)]) {
        note_wrong_core(core, interned);
        return;
    }
    core.recorder.charge(LibraryCost::Call, 1);
    if (interned.shape.regions.empty()) {
        return;
    }

    Issued issued{.shape = &interned, .immediate = immediate};
    isa::Addresses recorded{};
    for (size_t i = 0; i < addresses.size(); ++i) {
        if (interned.operands[i].used) {
            const Located located = locate(core, addresses[i], interned.operands[i], interned.shape.name);
            issued.operands[i] = located.data;
            recorded[i] = located.address;
        }
    }
    if (std::ranges::any_of(addresses, &Address::is_raw)) {
        isa::mark_raw(core.launch.trace, interned.shape);
    }
    note_if_poll(core, interned, issued, recorded);
    if (interned.operands[0].used && interned.operands[0].memory == Memory::Global) {
        core.polling.note_progress();
    }
    issued.index = core.recorder.record(interned, recorded);
    core.idle_slices = 0;
    core.pipes.submit(issued);
    if (++core.issued_in_slice == instructions_per_slice) {
        core.issued_in_slice = 0;
        core.yield();
    }
}

void wait_for_pipe(Pipe pipe) {
    Core& core = running_core();
    if (const Issued& last = core.pipes.last(pipe); last.shape) {
        core.auto_sync.wait_for(pipe, last.index);
    }
}

void settle(Pipe pipe) { running_core().pipes.require_done(pipe); }

} // namespace davsim::execute

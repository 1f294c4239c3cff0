// The Ascend 950's mutexes between pipes. Locks are issued in program order, so no pipe ever contends for one: a lock
// is a dependency on the last instruction that the previous holder had been given when it unlocked.
#include "davsim/intrinsics/mutex.h"

#include <fmt/core.h>

#include "runtime/execute/device.h"
#include "runtime/execute/launch.h"

namespace davsim {
namespace {

struct PipeMutex {
    bool is_locked = false;
    Pipe holder = Pipe::Scalar;
    std::optional<uint32_t> released_by; ///< The instruction whose end unlocks it
};

PipeMutex& mutex_for(Pipe pipe, unsigned id, bool locks) {
    auto& mutexes = core_state<std::array<PipeMutex, mutex_count>>();
    if (id >= mutex_count || mutexes[id].is_locked == locks || (!locks && mutexes[id].holder != pipe)) {
        execute::device().stop(
            {Fault::FlagMisuse,
             Severity::Error,
             fmt::format("mutex {} {}", id,
                         id >= mutex_count ? "does not exist"
                         : locks           ? "is locked again before it is unlocked"
                                           : "is unlocked by a pipe that does not hold it"),
             fmt::format("follow each lock by an unlock of the same pipe and id, from 0 to {}", mutex_count - 1),
             {{execute::running.site}}});
    }
    mutexes[id].is_locked = locks;
    return mutexes[id];
}

} // namespace

void lock_mutex(Pipe pipe, unsigned id) {
    const execute::InlineLibraryCall entry(__builtin_return_address(0));
    execute::Core& core = execute::running_core();
    PipeMutex& mutex = mutex_for(pipe, id, true);
    if (mutex.released_by && mutex.holder != pipe && execute::core_has(core.info, pipe)) {
        const execute::InternedShape& depend = core.launch.shapes.intern(
            execute::running.site, execute::Control{.opcode = isa::Opcode::Depend, .pipe = pipe});
        core.pipes.submit({.shape = &depend,
                           .index = core.recorder.record(depend, {core.stream, *mutex.released_by}),
                           .immediate = index_of(mutex.holder)});
    }
    mutex.holder = pipe;
}

void unlock_mutex(Pipe pipe, unsigned id) {
    const execute::InlineLibraryCall entry(__builtin_return_address(0));
    const execute::Issued& last = execute::running_core().pipes.last(pipe);
    mutex_for(pipe, id, false).released_by = last.shape ? std::optional(last.index) : std::nullopt;
}

} // namespace davsim

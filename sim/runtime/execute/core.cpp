// Runs a block's C++ on a core's fiber, and takes each instruction that its pipe has reached through the checks to its
// arithmetic. `compute` chooses among the three kinds of run: with checks, for timing alone, and with neither.
#include "runtime/execute/core.h"

#include <fmt/core.h>

#include "runtime/execute/device.h"
#include "runtime/execute/launch.h"
#include "runtime/execute/simt/request.h"

namespace davsim::execute {
namespace {

CoreInfo core_info_of(const isa::Launch& trace, uint32_t index) {
    const isa::Stream& stream = trace.streams[index];
    return {stream.core, trace.kind, stream.block, trace.blocks, stream.sub_block};
}

} // namespace

Core::Core(Launch& launch, uint32_t stream, CoreResources& resources)
    : launch(launch), resources(resources), stream(stream), info(core_info_of(launch.trace, stream)),
      vector_registers(launch.vector_registers.emplace_back()),
      recorder(*this, launch.trace.streams[stream].instructions) {
    for (DefinedBytes& defined : resources.defined) {
        defined.set(defined.whole(), false);
    }
    suspended_.caller = device().options().follows_calls ? launch.site : nullptr;
    resources.fiber.start([this] { run_block(); });
}

std::string Core::name() const { return core_name(info.kernel, info.core, info.block, info.sub_block); }

void Core::run_block() {
    try {
        launch.kernel(info.core);
    } catch (const std::exception& exception) {
        if (running.in_own_work) {
            throw;
        }
        device().stop({Fault::Crash,
                       Severity::Error,
                       fmt::format("{} threw an exception: {}", name(), exception.what()),
                       "a kernel cannot throw on the chip; if yours does not, the fault is davsim's",
                       {{running.site}}});
    }
    for (size_t slot = states_.size(); slot-- > 0;) {
        if (const LibraryState kept = states_[slot]; kept.state) {
            kept.destroy(kept.state);
            states_[slot] = {};
        }
    }
    recorder.finish();
    pipes.require_all_done();
    pipes.report_flags_left_set();
    finish_checks();
}

void Core::finish_checks() {
    undefined.finish();
    overruns.finish();
    buffers.finish();
}

void Core::resume() {
    std::swap(running, suspended_);
    resources.fiber.resume();
    std::swap(running, suspended_);
}

void Core::wait(const Wait& reason) {
    if (reason.is_poll) {
        undefined.note_poll();
    }
    // The pipes go on while the scalar unit waits.
    do {
        wait_ = &reason;
        yield();
        wait_ = nullptr;
    } while (pipes.take_signals() && !reason.is_over());
}

void Core::yield() {
    recorder.publish_stores();
    resources.fiber.suspend();
}

CoreResources& Core::resources_at(uint32_t place) const {
    const uint32_t vector_cores = isa::streams_per_block(info.kernel) - 1;
    if (vector_cores < std::max(1U, place)) {
        device().stop({Fault::Unsupported,
                       Severity::Error,
                       fmt::format("this transfer goes to {}, which the kernel's blocks do not have",
                                   place == 0 ? "a Cube core" : fmt::format("Vector core {}", place - 1)),
                       "declare the kernel __mix__(1, 2)",
                       {{running.site}}});
    }
    // The place of the whole block on the chip. Vector cores are numbered after all the Cube cores.
    const uint32_t group = info.core == CoreKind::Cube
                               ? resources.number
                               : (resources.number - device().machine().cube_cores) / vector_cores;
    return place == 0 ? device().core(CoreKind::Cube, group)
                      : device().core(CoreKind::Vector, group * vector_cores + place - 1);
}

void Core::compute(const Issued& instruction) {
    const InternedShape& interned = *instruction.shape;
    if (device().checks_values()) {
        footprint_.place(*this, instruction);
        overruns.before(interned, footprint_);
        if (interned.shape.opcode == isa::Opcode::Vector) {
            launch.overlaps.before(instruction, launch.backlog);
        }
        undefined.apply(instruction, footprint_);
        undefined.mark_garbage(instruction);
    } else if (device().options().timing_only) {
        footprint_.place(*this, instruction);
        skipping.apply(instruction, footprint_);
    } else {
        launch.backlog.compute(instruction, vector_registers);
    }
}

void Core::check_sources(std::function<void()> check) {
    if (pipes.is_held_up(Pipe::Vector)) {
        queued_checks_.push_back({recorder.instructions().size(), running.site, std::move(check)});
    } else {
        check();
    }
}

void Core::run_checks_before(const Issued& instruction) {
    for (; !queued_checks_.empty() && queued_checks_.front().index <= instruction.index; queued_checks_.pop_front()) {
        const QueuedCheck& check = queued_checks_.front();
        // A finding belongs to the line that queued the check, and the kernel has gone on since.
        const Running later_call = std::exchange(running, {.core = this, .site = check.site, .call_depth = 1});
        check.run();
        running = later_call;
    }
}

void Core::apply(const Issued& instruction) {
    if (instruction.shape->shape.pipe == Pipe::Vector) {
        run_checks_before(instruction);
    }
    if (instruction.shape->shape.opcode == isa::Opcode::Simt) {
        launch.backlog.catch_up();
        simt::run_thread_block(*this, instruction);
    } else if (instruction.shape->shape.function.empty()) { // A vector function has computed as it ran
        as_own_work([&] { compute_and_share(instruction); });
    }
}

/// Both Vector cores run the same source, so they often write the same bytes to the Cube core's L1. A write that
/// changes nothing is noted as a repeat of the other core's, so that it does not count as a harmful race.
void Core::compute_into_l1(const Issued& instruction) {
    const isa::ByteRange span = instruction.shape->operands[0].span;
    const std::span written(instruction.operands[0] + span.begin, instruction.operands[0] + span.end);
    launch.backlog.catch_up();
    const std::vector before(written.begin(), written.end());
    compute(instruction);
    launch.backlog.catch_up();
    launch.last_l1_writes[stream] = instruction.index;
    const auto other = launch.last_l1_writes.find(info.sub_block == 0 ? stream + 1 : stream - 1);
    if (other != launch.last_l1_writes.end() && std::ranges::equal(before, written)) {
        launch.trace.repeated_writes.push_back(
            {.stream = stream, .index = instruction.index, .original = {other->first, other->second}});
    }
}

/// For a write to global memory it also notes whether it repeats another core's values, and whether a poll could see
/// it.
void Core::compute_and_share(const Issued& instruction) {
    const OperandUse& destination = instruction.shape->operands[0];
    if (destination.elsewhere && destination.memory == Memory::L1 && device().checks_values()) {
        compute_into_l1(instruction);
        return;
    }
    if (!destination.writes || destination.memory != Memory::Global) {
        compute(instruction);
        return;
    }
    const isa::Shape& shape = instruction.shape->shape;
    const uint64_t address = recorder.instructions()[instruction.index].addresses[0];
    const bool is_atomic = shape.transfer.atomic != Atomic::None;
    // A Cube core that serves two Vector cores' requests may repeat for one what it did for the other.
    const bool serves_two =
        launch.trace.kind == KernelKind::Mixed1To2 && shape.pipe == Pipe::Fixpipe && !launch.block_states.empty();
    const RepeatedWrites::Write write{{stream, instruction.index}, shape, address, instruction.operands[0], serves_two};
    if (device().checks_values() && launch.repeated_writes.meets_another(write)) {
        launch.backlog.catch_up();
        launch.repeated_writes.keep_old_values(write);
        compute(instruction);
        launch.backlog.catch_up();
        launch.repeated_writes.note_repeats(write, launch.trace.repeated_writes);
    } else {
        compute(instruction);
    }

    launch.note_progress();
    for (const isa::Region& region : shape.regions) {
        if (region.operand == 0 && shape.transfer.bytes <= SharedWrites::most_flag_bytes) {
            launch.add_shared_write({stream, instruction.index}, region, address, is_atomic);
        }
    }
}

void* Core::state_in(unsigned slot, void* (*create)(), void (*destroy)(void*)) {
    if (slot >= states_.size() || !states_[slot].state) {
        void* state = create();
        states_.resize(std::max<size_t>(states_.size(), slot + 1));
        states_[slot] = {state, destroy};
    }
    return states_[slot].state;
}

} // namespace davsim::execute

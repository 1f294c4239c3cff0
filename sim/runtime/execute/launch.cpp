// A cooperative round-robin scheduler. The chip has a number of places for blocks, and when all the cores of a block
// have ended, the next block takes its place. Each pass resumes every core that is ready, until it waits or ends.
//
// If none is ready, one that has only a single pipe waiting goes on, since its scalar unit would on the chip. Failing
// that, a core that polls goes on, since it may only be reading a constant. Last, one that waits to run a vector
// function goes on without it. If there is none of those either, the cores that are left are in a deadlock.
#include "runtime/execute/launch.h"

#include <fmt/core.h>

#include "runtime/execute/device.h"
#include "runtime/execute/host/host_check.h"

namespace davsim::execute {
namespace {

/// This many reads of unchanged memory, while no core writes or signals, count as a deadlock.
constexpr uint64_t most_fruitless_polls = uint64_t{1} << 25;
constexpr size_t most_traced_buffers = 1024;
/// An estimate of the memory that a shape takes, with its regions and its key in the table.
constexpr uint64_t bytes_per_shape = 2 * sizeof(InternedShape);

uint32_t blocks_that_fit(const protocol::Machine& machine, KernelKind kind) {
    switch (kind) {
    case KernelKind::VectorOnly: return machine.vector_cores;
    case KernelKind::Unified:
    case KernelKind::CubeOnly: return machine.cube_cores;
    case KernelKind::Mixed1To1: return std::min(machine.cube_cores, machine.vector_cores);
    default: return std::min(machine.cube_cores, machine.vector_cores / 2);
    }
}

} // namespace

Launch::Launch(const LaunchRequest& request)
    : shapes(request.kind), backlog(device().options().debugged ? 0 : device().options().memory_limit.backlog_bytes()),
      request_(request), cores_per_block_(isa::streams_per_block(request.kind)),
      resident_blocks_(std::min(request.blocks, blocks_that_fit(device().machine(), request.kind))),
      cores_(size_t{resident_blocks_} * cores_per_block_) {
    trace.kernel = request.kernel;
    trace.kind = request.kind;
    trace.blocks = request.blocks;
    trace.host_stream = request.host_stream;
    for (uint32_t block = 0; block < request.blocks; ++block) {
        if (request.kind != KernelKind::VectorOnly) {
            trace.streams.push_back({CoreKind::Cube, 0, block});
        }
        for (uint8_t sub_block = 0; trace.streams.size() < size_t{block + 1} * cores_per_block_; ++sub_block) {
            trace.streams.push_back({CoreKind::Vector, sub_block, block});
        }
    }
    for (const TensorName& tensor : request.tensor_names) {
        if (const Allocation* allocation = device().memory().nearest(tensor.pointer)) {
            note_use(*allocation);
        }
    }
}

void Launch::add_allocation(const Allocation& allocation) {
    if (!allocation.is_image) {
        device().host_check().guard().open(allocation, territory_of(allocation));
        allocation.is_used = true;
        used_allocations_.push_back(&allocation);
    }
}

void Launch::list_allocations() {
    std::ranges::sort(used_allocations_, {}, &Allocation::address);
    std::map<const Allocation*, std::string> names;
    for (const TensorName& tensor : request_.tensor_names) {
        std::string& name = names[device().memory().nearest(tensor.pointer)];
        name += (name.empty() ? "" : ", ") + tensor.name;
    }
    for (const Allocation* used : used_allocations_) {
        used->is_used = false;
        trace.allocations.push_back(
            {used->address, used->bytes, used->placement == Placement::PinnedHost, names[used]});
    }
}

protocol::LaunchMessage Launch::run() {
    for (size_t place = 0; place < resident_blocks_; ++place) {
        start_block(place);
    }
    while (trace.completed && (run_ready_cores() || run_past_a_wait() || run_a_poller() || give_up_a_function())) {
    }
    for (const std::unique_ptr<Core>& core : cores_) {
        if (core) {
            core->finish_checks();
        }
        if (core && trace.completed) {
            report_deadlock(*core, core->waiting()->describe());
        }
        if (core && request_.globals[index_of(core->info.core)]) {
            request_.globals[index_of(core->info.core)]->take_from(core->globals);
        }
    }
    cores_.clear();
    if (trace.completed) {
        signals.report_left_set();
    }
    if (over_reads.is_open() && trace.completed) {
        backlog.catch_up();
        over_reads.judge(instructions_, used_allocations_);
    }

    // If the launch ran with fewer places than blocks, its blocks evidently need not all be on the chip at once.
    trace.needs_all_resident &= resident_blocks_ == trace.blocks;
    trace.shapes = shapes.shapes();
    list_allocations();
    add_decision(Decision::Blocks, site, isa::DecisionSite::no_allocation);
    trace.decisions.assign(decisions_.begin(), decisions_.end());
    for (uint32_t index = 0; index < trace.buffers.size(); ++index) {
        isa::Buffer& buffer = trace.buffers[index];
        buffer.only_in_smaller_blocks = !fullest_layouts_[index_of(buffer.memory)].buffers.contains(index);
    }
    protocol::LaunchMessage message{std::move(trace), {}};
    for (const Site used : shapes.sites()) {
        message.code.push_back(code_site(used));
    }
    return message;
}

void Launch::start_block(size_t place) {
    const uint32_t first_stream = next_block_++ * cores_per_block_;
    const uint32_t vectors_per_block = request_.kind == KernelKind::Mixed1To2 ? 2 : 1;
    for (uint32_t i = 0; i < cores_per_block_; ++i) {
        const isa::Stream& stream = trace.streams[first_stream + i];
        const size_t number = stream.core == CoreKind::Cube ? place : place * vectors_per_block + stream.sub_block;
        cores_[place * cores_per_block_ + i] =
            std::make_unique<Core>(*this, first_stream + i, device().core(stream.core, number));
    }
}

void Launch::resume(size_t core_index) {
    Core& core = *cores_[core_index];
    ModuleGlobals* globals = request_.globals[index_of(core.info.core)];
    if (globals) {
        globals->hand_to(core.globals);
    }
    std::vector<isa::Instruction>& instructions = core.recorder.instructions();
    size_t& last_length = last_stream_lengths_[index_of(core.info.core)];
    if (instructions.empty()) {
        instructions.reserve(last_length);
    }
    core.resume();
    if (!core.finished()) {
        return;
    }
    if (globals) {
        globals->take_from(core.globals);
    }
    last_length = instructions.size();
    instructions.shrink_to_fit();
    keep_fullest_layouts(core);
    cores_[core_index].reset();
    note_progress();
    const size_t place = core_index / cores_per_block_;
    const auto block = std::span(cores_).subspan(place * cores_per_block_, cores_per_block_);
    if (next_block_ < trace.blocks && std::ranges::all_of(block, [](const auto& other) { return !other; })) {
        start_block(place);
    }
}

bool Launch::run_ready_cores() {
    bool ran = false;
    for (size_t i = 0; i < cores_.size() && trace.completed; ++i) {
        if (cores_[i] && cores_[i]->is_ready()) {
            resume(i);
            ran = true;
        }
    }
    return ran;
}

bool Launch::run_past_a_wait() {
    const auto found =
        std::ranges::find_if(cores_, [](const auto& core) { return core && core->waiting()->holds_one_pipe; });
    if (found != cores_.end()) {
        resume(found - cores_.begin());
    }
    return found != cores_.end();
}

bool Launch::run_a_poller() {
    for (size_t tried = 0; tried < cores_.size(); ++tried) {
        const size_t i = next_poller_++ % cores_.size();
        if (cores_[i] && cores_[i]->waiting()->is_poll) {
            resume(i);
            return true;
        }
    }
    return false;
}

bool Launch::give_up_a_function() {
    note_progress();
    return std::ranges::any_of(cores_, [](const auto& core) { return core && core->pipes.give_up_function(); });
}

void Launch::abandon() {
    trace.completed = false;
    for (;;) {
        running.core->resources.fiber.suspend();
    }
}

bool Launch::is_out_of_polls(uint64_t weight) {
    return (fruitless_polls_ += weight) > most_fruitless_polls && !give_up_a_function();
}

void Launch::count_fruitless_poll(uint64_t weight) {
    if (is_out_of_polls(weight)) {
        report_deadlock(*running.core, "spins on global memory that no core will change");
        abandon();
    }
}

void Launch::report_deadlock(const Core& first, std::string what) {
    Problem problem{Fault::Deadlock, Severity::Error, fmt::format("{} {}", first.name(), what)};
    problem.lines.push_back({first.waiting() ? first.waiting()->site : running.site});
    size_t finished = size_t{next_block_} * cores_per_block_;
    for (const std::unique_ptr<Core>& core : cores_) {
        finished -= core ? 1 : 0;
        const Wait* wait = core ? core->waiting() : nullptr;
        if (wait && std::ranges::find(problem.lines, wait->site, &Line::site) == problem.lines.end()) {
            problem.lines.push_back(
                {wait->site, fmt::format("{} {}", core->name(), wait->is_poll ? "spins here" : wait->describe())});
        }
    }
    if (finished > 0) {
        problem.message += fmt::format("; {} of the {} cores have already ended", finished, trace.streams.size());
    }
    problem.fix = next_block_ < trace.blocks
                      ? fmt::format("only {} of the {} blocks fit on the chip at once, and the rest cannot start until "
                                    "one ends: launch at most {} blocks where they wait for one another",
                                    resident_blocks_, trace.blocks, resident_blocks_)
                      : "make every core that takes part reach its set or barrier, the same number of times";
    device().report(std::move(problem));
    trace.completed = false;
}

void Launch::add_shared_write(InstructionId writer, const isa::Region& region, uint64_t address, bool atomic) {
    const isa::Region runs = isa::simplified(region);
    shared_runs_ += runs.runs();
    keep_memory_limit();
    shared_writes.add(writer, runs, address, atomic);
}

void Launch::keep_memory_limit() {
    const MemoryLimit limit = device().options().memory_limit;
    if (instructions_ * sizeof(isa::Instruction) + shared_runs_ * SharedWrites::bytes_per_run() +
            shapes.size() * bytes_per_shape <=
        limit.trace_bytes()) {
        return;
    }
    for (isa::Stream& stream : trace.streams) {
        stream.instructions = std::vector<isa::Instruction>();
    }
    trace.simt = {};
    device().stop({Fault::Timeout,
                   Severity::Error,
                   fmt::format("after {} instructions the launch fills its share of the memory limit of {}, and {} is "
                               "still running",
                               format_count(instructions_), format_bytes(limit.bytes), running.core->name()),
                   "check that the loop around this line ends; if it does, raise --memory-limit or simulate a smaller "
                   "problem",
                   {{running.site}}});
}

std::optional<uint32_t> Launch::add_buffer(const DeclaredBuffer& buffer) {
    const std::tuple place(buffer.memory, buffer.offset_bytes, buffer.bytes);
    if (known_buffers_.size() < most_traced_buffers && known_buffers_.try_emplace(place, trace.buffers.size()).second) {
        trace.buffers.push_back({buffer.memory, buffer.queue, shapes.site_index(buffer.site),
                                 static_cast<uint32_t>(buffer.offset_bytes), static_cast<uint32_t>(buffer.bytes)});
    }
    const auto known = known_buffers_.find(place);
    return known != known_buffers_.end() ? std::optional(known->second) : std::nullopt;
}

void Launch::keep_fullest_layouts(const Core& finished) {
    for (const uint32_t index : finished.buffers.traced()) {
        const isa::Buffer& buffer = trace.buffers[index];
        Layout& fullest = fullest_layouts_[index_of(buffer.memory)];
        if (const uint64_t end_bytes = uint64_t{buffer.offset_bytes} + buffer.bytes; end_bytes > fullest.end_bytes) {
            fullest = {end_bytes, finished.buffers.traced()};
        }
    }
}

void Launch::note_dependency(uint32_t reader_stream, uint32_t writer_stream) {
    trace.needs_all_resident |= trace.streams[writer_stream].block > trace.streams[reader_stream].block;
}

} // namespace davsim::execute

// Schedules the warps of one block, round robin. Each runs until it ends, reaches a barrier, polls or has had its turn.
// A barrier opens when no warp can run any more, and is a deadlock unless every thread has reached it. While a warp
// polls, the block gives way to the other cores after each round.
#include <algorithm>
#include <cstring>

#include <fmt/core.h>

#include "runtime/execute/device.h"
#include "runtime/execute/launch.h"
#include "runtime/execute/simt/warp.h"

namespace davsim::execute::simt {
namespace {

constexpr uint32_t usual_launch_bound = 1024;
/// What one warp's poll counts towards the launch's limit on fruitless polls.
constexpr uint64_t warp_poll_weight = 64;

struct ThreadBlockCall {
    uint8_t unused = 0;

    static isa::Shape describe() {
        isa::Shape shape;
        shape.opcode = isa::Opcode::Simt;
        shape.pipe = Pipe::Vector;
        shape.name = "SIMT threads";
        return shape;
    }
    void apply(const Operands& /*operands*/) const {}
};

class ThreadBlock {
public:
    ThreadBlock(Core& core, LaunchState& launch, const ThreadCall& call)
        : core_(core), launch_(launch), call_(call), threads_(call.block.x * call.block.y * call.block.z) {
        warps_.reserve(ceil_div(threads_, isa::warp_lanes));
        for (uint32_t first = 0; first < threads_; first += isa::warp_lanes) {
            warps_.emplace_back(core, launch, call, first, std::min(threads_ - first, isa::warp_lanes));
        }
    }

    isa::ThreadBlock run() {
        take_core();
        warps_.front().run();
        check_bound();
        while (count(Warp::State::Ended) < warps_.size()) {
            for (Warp& warp : warps_) {
                if (warp.state() <= Warp::State::Polling) {
                    warp.run();
                }
            }
            if (const size_t polling = count(Warp::State::Polling); polling > 0) {
                give_way(polling);
            } else if (count(Warp::State::Ready) == 0 && count(Warp::State::AtBarrier) > 0) {
                open_barrier();
            }
        }
        isa::ThreadBlock trace{.threads = threads_};
        size_t instructions = 0;
        for (Warp& warp : warps_) {
            trace.warp_ends.push_back(instructions += warp.trace().size());
        }
        trace.instructions.reserve(instructions);
        for (Warp& warp : warps_) {
            const std::vector<isa::WarpInstruction> own = std::move(warp.trace());
            trace.instructions.insert(trace.instructions.end(), own.begin(), own.end());
        }
        return trace;
    }

private:
    size_t count(Warp::State state) const { return std::ranges::count(warps_, state, &Warp::state); }

    /// Sets the built-in variables for this block, since the threads of other cores may have changed them.
    void take_core() {
        const Extent& grid = launch_.request.grid;
        const uint32_t block = core_.info.block;
        show_block({block % grid.x, block / grid.x % grid.y, block / grid.x / grid.y}, call_.block, grid);
        launch_.bound = &bound_;
    }

    void check_bound() const {
        if (threads_ > bound_) {
            device().stop(
                {Fault::Capacity,
                 Severity::Error,
                 fmt::format("a block has {} threads, and its code is compiled for at most {}", threads_, bound_),
                 fmt::format("declare the function with __launch_bounds__({}), or start fewer threads", threads_),
                 {{call_.site}}});
        }
    }

    void give_way(size_t polling) {
        const Warp& poller = *std::ranges::find(warps_, Warp::State::Polling, &Warp::state);
        running.site = poller.current().point->site;
        const bool has_scalar_code = !launch_.request.block;
        if (const auto watcher = std::ranges::find_if(warps_, &Warp::waits_for_store_to_ub);
            has_scalar_code && watcher != warps_.end()) {
            launch_.spins_on_ub[core_.stream] = watcher->current().point->site;
        }
        if (count(Warp::State::Ready) > 0) {
            core_.launch.note_progress();
        } else if (core_.launch.is_out_of_polls(polling * warp_poll_weight)) {
            stop_at_spin(poller);
        }
        core_.yield();
        launch_.spins_on_ub.erase(core_.stream);
        core_.launch.backlog.catch_up(); // The threads may be polling what another core has just copied
        take_core();
    }

    [[noreturn]] void stop_at_spin(const Warp& poller) const {
        // Such a spin in any block may be what all the others wait for.
        if (!launch_.spins_on_ub.empty()) {
            device().stop({Fault::Unsupported,
                           Severity::Error,
                           "a warp spins on UB that no thread will change, and davsim runs its core's later scalar "
                           "code and copies only once its threads have ended",
                           "if those are to change it, end the threads here and start them again with another "
                           "asc_vf_call. Otherwise the chip hangs too",
                           {{launch_.spins_on_ub.begin()->second}}});
        }
        Problem problem{Fault::Deadlock,
                        Severity::Error,
                        fmt::format("a warp of {} spins on memory that no thread will change", core_.name()),
                        "a thread must not wait for a lane of its own warp, for its core's scalar code, or for a "
                        "block that may not have started",
                        {{running.site}}};
        if (const Site others = poller.other_lanes_site()) {
            problem.lines.push_back({others, "other lanes of its warp wait here until it leaves the loop"});
        }
        device().stop(std::move(problem));
    }

    void open_barrier() {
        const Site barrier = std::ranges::find(warps_, Warp::State::AtBarrier, &Warp::state)->current().point->site;
        uint32_t arrived = 0;
        Site others = nullptr;
        for (const Warp& warp : warps_) {
            arrived += warp.state() == Warp::State::AtBarrier ? std::popcount(warp.current().lanes) : 0;
            others = others ? others : warp.other_lanes_site();
        }
        if (arrived < threads_) {
            Problem problem{Fault::Deadlock,
                            Severity::Error,
                            fmt::format("only {} of the {} threads of {} reach this barrier, so it never opens: the "
                                        "others {}",
                                        arrived, threads_, core_.name(),
                                        others ? "take another path" : "have returned"),
                            "call asc_syncthreads outside any branch or loop that threads take differently, and before "
                            "any of them returns",
                            {{barrier}}};
            if (others) {
                problem.lines.push_back({others, "some of the others are here"});
            }
            device().stop(std::move(problem));
        }
        // Each runs on at once, so that its lanes' stacks are still in the host's cache.
        for (Warp& warp : warps_) {
            warp.pass_barrier();
            warp.run();
        }
    }

    Core& core_;
    LaunchState& launch_;
    const ThreadCall& call_;
    uint32_t threads_;
    uint32_t bound_ = usual_launch_bound;
    std::vector<Warp> warps_;
};

void queue_threads(ThreadCall call) {
    Core& core = running_core();
    LaunchState& launch = LaunchState::current();
    std::vector<isa::ThreadBlock>& blocks = core.launch.trace.simt.blocks;
    const uint64_t threads = uint64_t{std::min(call.block.x, 1U << 20)} * std::min(call.block.y, 1U << 20) *
                             std::min(call.block.z, 1U << 20);
    if (threads == 0 || threads > isa::most_block_threads) {
        device().stop({Fault::OutOfBounds,
                       Severity::Error,
                       fmt::format("a block is given {} x {} x {} threads", call.block.x, call.block.y, call.block.z),
                       fmt::format("give it from 1 to {} in all", isa::most_block_threads),
                       {{call.site}}});
    }
    const ThreadBlockCall operation;
    Issued issued{.shape = &core.launch.shapes.intern(call.site, operation_type<ThreadBlockCall>, &operation),
                  .immediate = blocks.size()};
    issued.index = core.recorder.record(*issued.shape, {blocks.size()});
    launch.calls.emplace(blocks.size(), std::move(call));
    blocks.emplace_back();
    core.idle_slices = 0;
    core.pipes.submit(issued);
}

} // namespace

void run_kernel_threads(void (*invoke)(void* kernel, const void* arguments), void* kernel, const void* arguments) {
    const Request& request = *running_core().launch.request().simt;
    running.site = request.site;
    queue_threads(
        {.block = request.block.value_or(Extent{}), .body = {invoke, kernel, arguments}, .site = request.site});
}

void run_thread_block(Core& core, const Issued& instruction) {
    LaunchState& launch = LaunchState::current();
    const auto call = launch.calls.extract(instruction.immediate);
    // The pipe may reach it inside a call of the scalar code's, and the threads' own calls are not part of that.
    const Running scalar_code = std::exchange(running, {.core = &core, .site = call.mapped().site});
    isa::ThreadBlock trace = ThreadBlock(core, launch, call.mapped()).run();
    running = scalar_code;
    core.launch.trace.simt.blocks[instruction.immediate] = std::move(trace);
    launch.update_posted_atomics();
}

void stop_at_scalar_call() {
    device().stop({Fault::Unsupported,
                   Severity::Error,
                   "a thread calls a function that only a core's scalar code can call",
                   "copy, compute on tensors and synchronise pipes in a __vector__ kernel, and start its threads with "
                   "asc_vf_call",
                   {{running.site}}});
}

} // namespace davsim::execute::simt

namespace davsim::simt {

void call_threads(Extent block, void (*invoke)(void* function, const void* arguments), void* function,
                  const void* arguments, uint64_t argument_bytes) {
    const LibraryCall library(LibraryCost::Call);
    execute::simt::ThreadCall call{.block = block, .site = execute::running.site};
    call.arguments.resize(argument_bytes / sizeof(std::max_align_t) + 1);
    std::memcpy(call.arguments.data(), arguments, argument_bytes);
    call.body = {invoke, function, call.arguments.data()};
    execute::simt::queue_threads(std::move(call));
}

} // namespace davsim::simt

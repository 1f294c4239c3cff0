// Discrete-event simulation of one thread block, with a priority queue of the warps that are ready.
//
// A warp does not wait for a load when it issues it. It runs on, and notes as debts when its loads and stores will end
// and how much arithmetic it has passed. At an instruction that needs its loads, it pays these in turn: it waits for
// the loads, then takes its scheduler for the arithmetic, and at a barrier, a fence or its end also waits for its
// stores. Each wait is charged to the shape that caused it, which gives the time of each source line.
#include "model/timing/simt/warp_engine.h"

#include <algorithm>
#include <utility>

#include "common/base/error.h"

namespace davsim::timing {

void WarpEngine::start(const isa::ThreadBlock& block, Tick time) {
    running_ = true;
    begin_ = time;
    end_ = time + chip_.start;
    scheduler_free_at_.assign(chip_.hardware.simt.schedulers, end_);
    warps_.clear();
    for (uint32_t index = 0; index < block.warp_ends.size(); ++index) {
        const std::span<const isa::WarpInstruction> own = block.warp(index);
        warps_.push_back({.next = own.data(), .end = own.data() + own.size(), .time = end_});
        ready_.emplace(end_, index);
    }
}

Tick WarpEngine::advance(Tick horizon) {
    while (!ready_.empty() || !accessing_.empty()) {
        const Tick due = accessing_.empty() ? never : std::max(unit_.free_at(), warps_[accessing_.front()].time);
        if (!ready_.empty() && ready_.top().first < due) {
            const uint32_t index = ready_.top().second;
            ready_.pop();
            run_warp(index);
        } else if (due >= horizon &&
                   chip_.trace.shapes[warps_[accessing_.front()].next->shape].memory == Memory::Global) {
            return due;
        } else {
            run_access(accessing_.pop(), due);
        }
    }
    if (!at_barrier_.empty()) {
        throw InputError("the trace has a barrier that only some warps of a block reach");
    }
    running_ = false;
    chip_.timing.running += end_ - begin_;
    return never;
}

void WarpEngine::run_warp(uint32_t index) {
    using enum isa::WarpOpcode;
    Warp& warp = warps_[index];
    while (warp.next != warp.end) {
        const uint16_t number = warp.next->shape;
        const isa::WarpShape& shape = chip_.trace.shapes[number];
        if (shape.waits && !settle(index, shape.opcode == Barrier || shape.opcode == Fence)) {
            return;
        }
        if (isa::is_access(shape.opcode)) {
            accessing_.push(index);
            return;
        }
        if (shape.opcode == Barrier) {
            arrive_at_barrier(index);
            return;
        }
        if (shape.opcode == Exchange) {
            warp.loaded_at.raise(warp.time + chip_.exchange, number);
        } else if (shape.opcode == DropCache) {
            unit_.drop_cache();
        }
        pass(warp);
    }
    if (settle(index, true)) {
        end_ = std::max(end_, warp.time);
    }
}

bool WarpEngine::settle(uint32_t index, bool with_stores) {
    Warp& warp = warps_[index];
    if (warp.loaded_at.ticks > warp.time) {
        wait(index, warp.loaded_at);
    } else if (warp.arithmetic != 0) {
        Tick& free_at = scheduler_free_at_[index % scheduler_free_at_.size()];
        free_at = std::max(free_at, warp.time) + warp.arithmetic;
        chip_.timing.issuing += std::exchange(warp.arithmetic, 0) / scheduler_free_at_.size();
        wait(index, {free_at, std::exchange(warp.longest_arithmetic, {}).shape});
    } else if (with_stores && warp.stored_at.ticks > warp.time) {
        wait(index, warp.stored_at);
    } else {
        return true;
    }
    return false;
}

void WarpEngine::run_access(uint32_t index, Tick now) {
    Warp& warp = warps_[index];
    const uint16_t number = warp.next->shape;
    const isa::WarpShape& shape = chip_.trace.shapes[number];
    const Tick done = unit_.access(shape, *warp.next, now);
    (shape.opcode == isa::WarpOpcode::Store || shape.posted ? warp.stored_at : warp.loaded_at).raise(done, number);
    pass(warp);
    wait(index, {unit_.free_at(), number});
}

void WarpEngine::arrive_at_barrier(uint32_t index) {
    at_barrier_.push_back(index);
    if (at_barrier_.size() < warps_.size()) {
        return;
    }
    const Tick opens = warps_[index].time + chip_.barrier;
    for (const uint32_t waiting : at_barrier_) {
        wait(waiting, {opens, warps_[waiting].next->shape});
        pass(warps_[waiting]);
    }
    at_barrier_.clear();
}

void WarpEngine::wait(uint32_t index, Debt until) {
    Warp& warp = warps_[index];
    const Tick ticks = (until.ticks - std::exchange(warp.time, until.ticks)) / warps_.size();
    chip_.timing.warp_time[until.shape] += ticks;
    chip_.timing.atomics += chip_.trace.shapes[until.shape].opcode == isa::WarpOpcode::Atomic ? ticks : 0;
    ready_.emplace(until.ticks, index);
}

void WarpEngine::pass(Warp& warp) const {
    const uint16_t shape = warp.next++->shape;
    warp.arithmetic += chip_.arithmetic[shape];
    warp.longest_arithmetic.raise(chip_.arithmetic[shape], shape);
}

} // namespace davsim::timing

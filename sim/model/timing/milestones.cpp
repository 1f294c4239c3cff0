#include "model/timing/milestones.h"

#include <algorithm>

#include "common/base/error.h"

namespace davsim::timing {

Milestones::Milestones(const isa::Launch& launch)
    : rendezvous_count_(launch.rendezvous_arrivals.size()), watched_(launch.streams.size()) {
    for (const uint32_t arrivals : launch.rendezvous_arrivals) {
        milestones_.push_back({.missing = arrivals});
    }
    if (std::ranges::count(launch.shapes, isa::Opcode::Depend, &isa::Shape::opcode) != 0) {
        watch_dependencies(launch);
    }
}

void Milestones::watch_dependencies(const isa::Launch& launch) {
    for (const isa::Stream& stream : launch.streams) {
        for (const isa::Instruction& instruction : stream.instructions) {
            if (launch.shapes.at(instruction.shape).opcode != isa::Opcode::Depend) {
                continue;
            }
            const uint64_t target = instruction.addresses[0];
            const uint64_t index = instruction.addresses[1];
            if (target >= watched_.size() || index >= launch.streams[target].instructions.size()) {
                throw InputError("the trace depends on an instruction that it does not hold");
            }
            watched_[target].instructions.push_back(index);
        }
    }
    for (Watched& watched : watched_) {
        std::vector<uint64_t>& instructions = watched.instructions;
        std::ranges::sort(instructions);
        instructions.erase(std::unique(instructions.begin(), instructions.end()), instructions.end());
        watched.first = milestones_.size();
        milestones_.resize(milestones_.size() + instructions.size(), {.missing = 1});
    }
}

uint32_t Milestones::of_rendezvous(uint64_t rendezvous) const {
    if (rendezvous >= rendezvous_count_) {
        throw InputError("the trace uses a rendezvous that it does not list");
    }
    return rendezvous;
}

uint32_t Milestones::of_instruction(uint64_t stream, uint64_t instruction) const {
    const Watched& watched = watched_[stream];
    return watched.first + (std::ranges::lower_bound(watched.instructions, instruction) - watched.instructions.begin());
}

void Milestones::arrive(uint32_t milestone, Tick time) {
    Milestone& state = milestones_[milestone];
    if (state.missing == 0) {
        throw InputError("the trace has more arrivals at a rendezvous than it lists");
    }
    state.time = std::max(state.time, time);
    if (--state.missing == 0) {
        std::erase_if(waiters_, [&](const Waiter& waiter) {
            if (waiter.milestone == milestone) {
                released_.push_back(waiter.core);
            }
            return waiter.milestone == milestone;
        });
    }
}

Tick Milestones::reached_at(uint32_t milestone, uint32_t core) {
    const Milestone& state = milestones_[milestone];
    if (state.missing == 0) {
        return state.time;
    }
    if (const Waiter waiter{milestone, core}; std::ranges::find(waiters_, waiter) == waiters_.end()) {
        waiters_.push_back(waiter);
    }
    return never;
}

} // namespace davsim::timing

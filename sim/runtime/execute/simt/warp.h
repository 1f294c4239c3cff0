// 32 threads in lockstep. Where they diverge, the paths run in turn, and join again as the code's ranks say.
#pragma once

#include <array>
#include <memory>
#include <string>
#include <vector>

#include "runtime/execute/simt/launch_state.h"

namespace davsim::execute::simt {

class Warp {
public:
    enum class State : uint8_t {
        Ready,
        Polling, ///< It has read the same value again, which only another warp can change
        AtBarrier,
        Ended
    };

    /// Lanes that have stopped at the same point with the same intent.
    struct Group {
        uint64_t order = 0; ///< The lowest runs first
        Point* point = nullptr;
        Intent intent;
        uint32_t lanes = 0;
    };

    Warp(Core& core, LaunchState& launch, const ThreadCall& call, uint32_t first_thread, uint32_t threads);

    /// Until it has ended, has to wait, or has had its turn.
    void run();
    void pass_barrier();

    State state() const { return state_; }
    bool waits_for_store_to_ub() const { return state_ == State::Polling && watches_ub_; }
    /// The instruction that it has run last, or the barrier that it waits at.
    const Group& current() const { return current_; }
    /// Where the lanes that are not in `current` stand; null if they have ended.
    Site other_lanes_site() const { return groups_.empty() ? nullptr : groups_.back().point->site; }

    std::vector<isa::WarpInstruction>& trace() { return trace_; }

private:
    /// A call of the user's own function. Its lanes all return before any goes on.
    struct Frame {
        size_t first_group = 0;
        uint32_t caller_rank = 0;
        uint32_t returned = 0;
    };

    /// What the last read at some point found.
    struct Reading {
        const Point* point = nullptr;
        const std::byte* address = nullptr;
        uint64_t bits = 0;
    };

    // Control flow, in warp.cpp.
    void start();
    void advance(uint32_t lanes, uint32_t from_rank);
    void wait_at(uint32_t lanes, const Lane& leader, uint32_t from_rank);
    void perform();
    void record(isa::WarpShape shape, uint32_t lanes, uint64_t address = 0, uint32_t offsets = 0);
    void record_arithmetic();
    /// "thread 37 of block 2"
    std::string name_of_lane(unsigned lane) const;

    // Memory, in warp_access.cpp.
    void access();
    void access_memory(Memory memory, uint32_t lanes);
    void check_shared(uint32_t lanes, isa::ByteRange span);
    void track_values(const Allocation* allocation, Memory memory, uint32_t lanes, isa::ByteRange span, bool is_dense);
    void note_poll(const Lane& lane);
    /// Runs the lanes one by one, and looks at what each of `compared` has stored.
    void store_in_turn(uint32_t lanes, uint32_t compared);

    // In warp_operations.cpp.
    void exchange();
    void apply_atomics(uint32_t lanes);

    Core& core_;
    LaunchState& launch_;
    const ThreadCall& call_;
    uint32_t first_thread_;
    uint32_t all_;
    State state_ = State::Ready;
    std::unique_ptr<Lanes> lanes_; ///< From its start to its end
    std::vector<Group> groups_;    ///< Of every frame
    std::vector<Frame> frames_;
    Group current_;
    uint32_t colliding_ = 0; ///< The lanes of a store that is about to happen, if some have one address
    uint64_t steps_without_access_ = 0;
    uint32_t bare_branches_ = 0; ///< In a row
    bool watches_ub_ = false;    ///< Its last poll was a load from UB
    std::array<Reading, 4> readings_{};
    std::vector<isa::WarpInstruction> trace_;
};

} // namespace davsim::execute::simt

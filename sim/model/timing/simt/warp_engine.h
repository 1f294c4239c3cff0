// The Vector unit in SIMT mode: one block's warps share its schedulers and its load-store unit, and while one waits
// the others run.
#pragma once

#include <functional>
#include <queue>
#include <vector>

#include "model/timing/fifo.h"
#include "model/timing/simt/load_store_unit.h"

namespace davsim::timing {

class WarpEngine {
public:
    WarpEngine(SimtChip& chip, MemorySystem& memory, uint32_t core) : chip_(chip), unit_(chip, memory, core) {}

    void start(const isa::ThreadBlock& block, Tick time);

    /// Runs as far as it can with the requests to L2 that are due before `horizon`. Returns when the next is due, or
    /// `never` once the block has ended.
    Tick advance(Tick horizon);

    bool running() const { return running_; }
    Tick end() const { return end_; }

private:
    /// Something that a warp will have to wait for.
    struct Debt {
        Tick ticks = 0;
        uint16_t shape = 0; ///< The one that it mostly comes from

        void raise(Tick to, uint16_t by) { *this = to > ticks ? Debt{to, by} : *this; }
    };

    struct Warp {
        const isa::WarpInstruction* next = nullptr;
        const isa::WarpInstruction* end = nullptr;
        Debt loaded_at;
        Debt stored_at;
        /// The arithmetic since it last waited. It runs once the loads before it have arrived.
        Tick arithmetic = 0;
        Debt longest_arithmetic;
        Tick time = 0;
    };

    using Alarm = std::pair<Tick, uint32_t>;

    void run_warp(uint32_t index);
    /// Pays the warp's next debt. Returns true if none was left, and otherwise the warp runs again later.
    bool settle(uint32_t index, bool with_stores);
    void run_access(uint32_t index, Tick now);
    void arrive_at_barrier(uint32_t index);
    /// Moves the warp's clock on, at the expense of a shape.
    void wait(uint32_t index, Debt until);
    /// Steps past the warp's next instruction, and adds that one's arithmetic to its debts.
    void pass(Warp& warp) const;

    SimtChip& chip_;
    LoadStoreUnit unit_;
    std::vector<Warp> warps_;
    std::vector<Tick> scheduler_free_at_;
    std::priority_queue<Alarm, std::vector<Alarm>, std::greater<>> ready_;
    Fifo<uint32_t> accessing_; ///< In line for the load-store unit
    std::vector<uint32_t> at_barrier_;
    bool running_ = false;
    Tick begin_ = 0;
    Tick end_ = 0;
};

} // namespace davsim::timing

// One Cube or Vector core: a scalar unit that issues in order into bounded queues, and the pipes behind them.
//
// Each pipe keeps its own clock and runs ahead of simulated time through everything that only this core can affect.
// It stops at a request to L2, which must wait for its moment, and at a wait whose end is not known yet.
#pragma once

#include <array>
#include <deque>
#include <map>
#include <optional>
#include <string>

#include "model/timing/activity.h"
#include "model/timing/fifo.h"
#include "model/timing/instruction_cache.h"
#include "model/timing/milestones.h"
#include "model/timing/observer.h"
#include "model/timing/scalar_cache.h"
#include "model/timing/simt/warp_engine.h"
#include "model/timing/transfer_engine.h"
#include "model/timing/ub_banks.h"
#include "model/timing/unit_flags.h"

namespace davsim::timing {

/// What the cores of a launch have in common.
struct Shared {
    const config::Hardware& hardware;
    const isa::Launch& launch;
    Costs costs;
    ConflictMemo conflicts;
    MemorySystem memory;
    Milestones milestones;
    CodePlace code_place;
    std::array<CodeLayout, 2> code{CodeLayout(hardware, launch, costs),
                                   CodeLayout(hardware, launch, costs)}; ///< By `CoreKind`
    std::map<uint32_t, Tick> fill_queues{};                              ///< By dispatcher
    uint64_t instructions_issued = 0;
    Observer* observer = nullptr;
    std::vector<CoreTotals> after_streams{}; ///< Empty unless the pass counts blocks
    SimtChip simt{hardware, launch};
    std::optional<isa::InstructionId> flag_overflow{};
};

/// What the Cube and Vector code of a mixed block take turns at, on a chip with unified cores.
struct UnifiedUnits {
    Calendar<Tick> scalar;
    Calendar<Tick> load_port;
};

class Core {
public:
    /// `id` is unique in the launch, `index` among the cores of a kind. `unified` is null if it shares no units.
    Core(Shared& shared, uint32_t id, CoreKind kind, uint32_t index, UnifiedUnits* unified);

    void start_block(uint32_t stream, Tick time);

    /// Runs as far as it can with the requests to L2 that are due before `horizon`. Returns when the next is due.
    /// `released`: something outside has changed, a block has started or a milestone is known.
    Tick advance(Tick horizon, bool released);

    bool running() const { return running_; }
    Tick block_end() const { return pipes_[index_of(Pipe::Scalar)].free_at; }
    /// For a core that cannot go on: who waits for what, and at which line.
    std::string describe_wait() const;

    const InstructionCache& instruction_cache() const { return instruction_cache_; }
    CoreTiming finish() { return activity_.finish(); }

private:
    struct Issued {
        const isa::Instruction* instruction = nullptr;
        Tick time = 0;
        UnitFlags::Ticket ticket;
        uint32_t milestone = Milestones::none;
        uint32_t shape = 0; ///< The instruction's, which may have left the host's cache when its pipe reaches it
    };

    struct PipeState {
        Tick free_at = 0;    ///< It can start another instruction
        Tick drained_at = 0; ///< All that it started has ended
        Fifo<Issued> queue;
        uint32_t unused_slots = 0;
        Fifo<Tick> freed_slots;
        bool sending = false; ///< The first of the queue is a transfer that is under way, since `free_at`
        std::optional<TransferEngine> engine;
    };

    // The scalar unit, in core.cpp. Functions that return false must be called again later.
    void run_scalar();
    bool run_on_scalar(const Cost& cost, const Issued& issued);
    bool enqueue(const Cost& cost, Issued issued);
    bool drain_pipes();
    void spend(Tick ticks, Cause cause);
    bool fetch_code();
    bool wait_for_ub();
    void begin_instruction(const Cost& cost);
    void find_watched();
    void settle_activity();

    // The pipes, in core_pipes.cpp.
    void run_pipe(Pipe pipe);
    bool run_work(Pipe pipe, const Cost& cost, const Issued& issued);
    bool start_work(Pipe pipe, const Cost& cost, const Issued& issued);
    void share_l1(const Cost& cost, uint64_t address, Tick start);
    bool run_threads(const Cost& cost, const Issued& issued);
    bool send_requests(Pipe pipe);
    bool run_sync(Pipe pipe, const Cost& cost, const Issued& issued);
    void count_signal(Pipe pipe, const isa::Instruction& wait);
    bool wait_until(Pipe pipe, Tick time, Stall reason, Pipe flag_setter = Pipe::Scalar);
    bool counts_as_busy(Pipe pipe, Stall reason) const;
    void free_slot(Pipe pipe);
    void retire(Pipe pipe, const Issued& issued, Tick end);
    Observer::Subject subject_of(Pipe pipe) const;

    PipeState& state_of(Pipe pipe) { return pipes_[index_of(pipe)]; }
    Tick& needs_memory_at(Pipe pipe) { return needs_memory_at_[index_of(pipe)]; }
    void wake(Pipe pipe) { awake_ |= 1U << index_of(pipe); }
    void wake_all() { awake_ = (1U << pipe_count) - 1; }

    Shared& shared_;
    uint32_t id_;
    CoreKind kind_;
    UnifiedUnits* unified_;
    Observer* observer_;
    std::array<PipeState, pipe_count> pipes_;
    std::array<Tick, pipe_count> needs_memory_at_; ///< When each pipe's next request to L2 is due
    std::vector<Fifo<Tick>> flags_;
    ScalarCache scalar_cache_;
    InstructionCache instruction_cache_;
    UbPort ub_port_{};
    UnitFlags unit_flags_;
    std::optional<WarpEngine> warps_;
    Activity activity_;

    unsigned awake_ = 0; ///< A bit for each pipe that may be able to go on
    Tick horizon_ = 0;
    Pipe scalar_waits_for_ = Pipe::Scalar; ///< For room in its queue, or for it to empty

    Tick vector_run_start_ = 0; ///< The Vector unit has worked without a break since then

    bool running_ = false;
    uint32_t stream_ = 0;
    std::map<uint32_t, std::deque<Tick>> signals_taken_; ///< By cross-core flag: when its last waits passed
    Tick block_start_ = 0;
    const isa::Instruction* next_ = nullptr;
    const isa::Instruction* end_ = nullptr;
    const isa::Instruction* sample_from_ = nullptr;
    const isa::Instruction* next_watched_ = nullptr;
    uint32_t watched_passed_ = 0;
    CodeLines lines_to_fetch_ = 0;
    bool preamble_spent_ = false;
    bool has_run_ = false;
};

} // namespace davsim::timing

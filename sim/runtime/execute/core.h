// One core for as long as it runs one block.
#pragma once

#include <array>
#include <cstddef>
#include <deque>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "runtime/execute/auto_sync.h"
#include "runtime/execute/buffer_map.h"
#include "runtime/execute/fiber.h"
#include "runtime/execute/overrun_check.h"
#include "runtime/execute/pipes.h"
#include "runtime/execute/polling.h"
#include "runtime/execute/recorder.h"
#include "runtime/execute/running.h"
#include "runtime/execute/undefined_check.h"
#include "runtime/execute/value_skipping.h"

namespace davsim::execute {

class Launch;
struct VectorRegisters;

/// What a core keeps from one block to the next.
struct CoreResources {
    Fiber fiber;
    uint32_t number = 0; ///< On the chip
    std::array<std::byte*, memory_count> memory{};
    std::array<DefinedBytes, memory_count> defined;
};

/// Why a core has given way to the others.
struct Wait {
    std::function<bool()> is_over;
    /// For a deadlock: "waits for ...".
    std::function<std::string()> describe;
    Site site = nullptr;
    /// The core may only be reading a constant again, so it is resumed once no other core can run.
    bool is_poll = false;
    /// On the chip only one pipe would stall, so this core too is resumed once no other can run.
    bool holds_one_pipe = false;
};

class Core {
public:
    Core(Launch& launch, uint32_t stream, CoreResources& resources);
    Core(const Core&) = delete;
    Core& operator=(const Core&) = delete;

    /// "block 3", or "the Cube core of block 3".
    std::string name() const;

    /// From the scheduler: runs the kernel until it waits or ends.
    void resume();
    bool finished() const { return resources.fiber.finished(); }
    const Wait* waiting() const { return wait_; }
    bool is_ready() const { return wait_ == nullptr || wait_->is_over() || pipes.has_signal(); }

    /// From the kernel: lets the other cores run.
    void wait(const Wait& reason);
    void yield();

    /// Those of another core of this block: place 0 is its Cube core, and 1 and 2 are its Vector cores. They stay valid
    /// until the whole block has ended.
    CoreResources& resources_at(uint32_t place) const;

    /// Computes an instruction's values.
    void apply(const Issued& instruction);

    /// Runs a check of the running call's sources once they have their values: now, unless the Vector unit is behind a
    /// wait, and otherwise just before the call's first Vector instruction.
    void check_sources(std::function<void()> check);

    /// Reports what the checks have held back in case it was harmless.
    void finish_checks();

    /// What the library keeps for each core: see `core_state`. It is made at its first use, and destroyed with the
    /// block.
    void* state_in(unsigned slot, void* (*create)(), void (*destroy)(void*));

    Launch& launch;
    CoreResources& resources;
    const uint32_t stream;
    const CoreInfo info;
    VectorRegisters& vector_registers;
    Recorder recorder;
    Pipes pipes{*this};
    AutoSync auto_sync{*this};
    Polling polling{*this};
    BufferMap buffers{*this};
    UndefinedCheck undefined{*this};
    OverrunCheck overruns{*this};
    ValueSkipping skipping;
    /// The kernel's global variables, while another core has the module.
    std::vector<std::byte> globals;
    /// To find endless loops: the time slices of scalar code since the core last issued an instruction, or stored to a
    /// higher address in global memory than ever before.
    uint32_t idle_slices = 0;
    uint64_t highest_store = 0;
    uint32_t issued_in_slice = 0;

private:
    struct LibraryState {
        void* state = nullptr;
        void (*destroy)(void*) = nullptr;
    };

    struct QueuedCheck {
        size_t index = 0; ///< Of the next instruction in the stream
        Site site = nullptr;
        std::function<void()> run;
    };

    void run_block();
    void run_checks_before(const Issued& instruction);
    void compute(const Issued& instruction);
    void compute_and_share(const Issued& instruction);
    void compute_into_l1(const Issued& instruction);

    Running suspended_{.core = this};
    const Wait* wait_ = nullptr;
    std::vector<LibraryState> states_;
    std::deque<QueuedCheck> queued_checks_;
    Footprint footprint_; ///< Of the instruction that is being applied
};

} // namespace davsim::execute

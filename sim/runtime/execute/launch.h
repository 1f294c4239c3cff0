// Runs the blocks of one launch, as many at a time as the chip holds, each core until it waits or ends.
#pragma once

#include <algorithm>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "common/protocol/messages.h"
#include "runtime/execute/backlog.h"
#include "runtime/execute/core.h"
#include "runtime/execute/global_memory.h"
#include "runtime/execute/module_globals.h"
#include "runtime/execute/over_read_trial.h"
#include "runtime/execute/repeated_writes.h"
#include "runtime/execute/rules/overlap_check.h"
#include "runtime/execute/shape_table.h"
#include "runtime/execute/shared_writes.h"
#include "runtime/execute/signals.h"
#include "runtime/execute/vector/registers.h"

namespace davsim::execute {

namespace simt {
struct LaunchState;
struct Request;
} // namespace simt

/// A kernel's parameter, and what it points to.
struct TensorName {
    std::string name;
    const void* pointer = nullptr;
};

struct LaunchRequest {
    std::string kernel;
    KernelKind kind = KernelKind::VectorOnly;
    uint32_t blocks = 1;
    uint32_t host_stream = 0;
    std::function<void(CoreKind)> body;
    std::array<ModuleGlobals*, 2> globals{}; ///< By CoreKind; may be null
    const simt::Request* simt = nullptr;     ///< Null on a chip without SIMT
    std::vector<TensorName> tensor_names;
    bool passes_flags = true; ///< As in protocol::KernelEntry
};

class Launch {
public:
    explicit Launch(const LaunchRequest& request);

    /// The values are whole only once `backlog` has caught up.
    protocol::LaunchMessage run();
    /// From a core: ends the launch where it is.
    [[noreturn]] void abandon();

    void kernel(CoreKind core) const { request_.body(core); }
    const LaunchRequest& request() const { return request_; }

    /// Now and then it stops a launch that has outgrown its limits.
    void count_instruction() {
        if (++instructions_ % instructions_between_checks == 0) {
            over_reads.keep_length(instructions_);
            keep_memory_limit();
        }
    }
    void add_shared_write(InstructionId writer, const isa::Region& region, uint64_t address, bool atomic);
    uint64_t instructions() const { return instructions_; }

    /// Raises the memory's high-water mark.
    void note_use(Memory memory, uint64_t end_bytes) {
        uint64_t& mark = trace.high_water_bytes[index_of(memory)];
        mark = std::max(mark, end_bytes);
    }
    /// Lists the allocation in the trace. Those that the launch never uses cost it nothing.
    void note_use(const Allocation& allocation) {
        if (!allocation.is_used) {
            add_allocation(allocation);
        }
    }
    /// Gives its index in the trace, unless the trace has too many.
    std::optional<uint32_t> add_buffer(const DeclaredBuffer& buffer);
    void add_decision(Decision decision, Site made_at, uint64_t allocation_address) {
        decisions_.insert({decision, shapes.site_index(made_at), allocation_address});
    }
    /// A block that waits for a later block needs all blocks to be on the chip at once.
    void note_dependency(uint32_t reader_stream, uint32_t writer_stream);

    /// Something happened that could end a poll.
    void note_progress() { fruitless_polls_ = 0; }
    /// Ends the launch with a deadlock if there have been too many since the last progress.
    void count_fruitless_poll(uint64_t weight);
    /// Counts a fruitless poll too, but leaves the finding to the caller.
    bool is_out_of_polls(uint64_t weight);

    const Site site = running.site; ///< The host's line that made it
    isa::Launch trace;
    ShapeTable shapes;
    CodeTable code{trace.code};
    Backlog backlog;
    std::deque<VectorRegisters> vector_registers; ///< Of each core. The backlog needs them after it has ended
    SharedWrites shared_writes;
    RepeatedWrites repeated_writes;
    std::map<uint32_t, uint32_t> last_l1_writes; ///< By the stream of a Vector core: an instruction's index
    OverReadTrial over_reads;
    OverlapCheck overlaps;
    Signals signals{trace};
    /// What davsim/intrinsics/mailbox.h keeps until the launch ends. The states are by block and slot.
    std::map<std::pair<uint32_t, unsigned>, std::shared_ptr<void>> block_states;
    std::vector<std::shared_ptr<const void>> scratch;
    std::shared_ptr<simt::LaunchState> simt; ///< Made at its first use
    std::shared_ptr<reg::Function> function; ///< Likewise

private:
    static constexpr uint64_t instructions_between_checks = 1024;

    void add_allocation(const Allocation& allocation);
    void list_allocations();
    void keep_memory_limit();
    void start_block(size_t place);
    void resume(size_t core_index);
    void keep_fullest_layouts(const Core& finished);
    bool run_ready_cores();
    bool run_past_a_wait();
    bool run_a_poller();
    bool give_up_a_function();
    void report_deadlock(const Core& first, std::string what);

    const LaunchRequest& request_;
    const uint32_t cores_per_block_;
    uint32_t resident_blocks_;
    uint32_t next_block_ = 0;
    /// By place on the chip, then as the streams of a block. Null once a core has finished.
    std::vector<std::unique_ptr<Core>> cores_;
    size_t next_poller_ = 0;
    /// By CoreKind. Blocks mostly do the same work, so the next stream gets this much room and need not grow.
    std::array<size_t, 2> last_stream_lengths_{};
    uint64_t instructions_ = 0;
    uint64_t shared_runs_ = 0;
    uint64_t fruitless_polls_ = 0;
    std::vector<const Allocation*> used_allocations_;
    std::map<std::tuple<Memory, uint64_t, uint64_t>, uint32_t> known_buffers_;
    /// The buffers of the block that has reached furthest into a memory.
    struct Layout {
        uint64_t end_bytes = 0;
        std::set<uint32_t> buffers;
    };
    std::array<Layout, memory_count> fullest_layouts_;
    std::set<isa::DecisionSite> decisions_;
};

} // namespace davsim::execute

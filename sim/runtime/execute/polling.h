// Finds cores that spin on global memory, and turns the spinning into a dependency.
//
// A small hash table watches the reads of global memory. If a line reads the same address again, and the core has done
// nothing in between that another could see, the read is a poll, and the core gives way until those bytes change. How
// often a poll fails depends on davsim's order of execution and not on the chip. So the failed ones are erased from the
// trace, which keeps a dependency on the write that was seen in the end.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "davsim/intrinsics/library.h"
#include "runtime/execute/shared_writes.h"

namespace davsim::execute {

class Core;

class Polling {
public:
    /// Enough for one block from every core, which is what a barrier in software reads.
    static constexpr int64_t most_polled_bytes = 4096;

    explicit Polling(Core& core) : core_(core) {}

    void before_scalar_read(isa::ByteRange bytes, const std::byte* data, bool is_cached);
    /// A copy is a poll only if the scalar unit goes on to read its destination.
    void before_small_copy(isa::ByteRange bytes, const std::byte* data, isa::ByteRange destination);
    void before_local_read(isa::ByteRange bytes) {
        if (!unconfirmed_.writers.empty() && bytes.overlaps(unconfirmed_.destination)) {
            confirm();
        }
    }

    /// The core has done something that another could see, so its next read of any address is no repeat.
    void note_progress() { ++progress_; }

private:
    /// A line that reads an address. `first_index` is where its polls begin in the core's stream.
    struct Watch {
        Site site = nullptr;
        int64_t address = 0;
        uint64_t progress = 0;
        uint32_t first_index = 0;
        uint64_t repeats = 0;
    };
    /// A copy that has fetched other cores' writes. The trace has a placeholder for each writer, which `confirm` turns
    /// into a dependency if the scalar unit reads the destination.
    struct SmallCopy {
        isa::ByteRange destination;
        uint32_t first_placeholder = 0;
        std::vector<InstructionId> writers;
    };

    Watch& watch_read(isa::ByteRange bytes, const std::byte* data, uint64_t weight);
    std::vector<InstructionId> unseen_writers(isa::ByteRange bytes);
    void depend_on(const std::vector<InstructionId>& writers, Watch& watch);
    bool has_flushed(const Watch& watch) const;
    void note_seen(InstructionId writer);
    void drop_failed_polls(const Watch& watch);
    void confirm();

    Core& core_;
    std::array<Watch, 128> watches_;
    uint64_t progress_ = 0;
    SmallCopy unconfirmed_;
    std::unordered_map<uint32_t, uint32_t> last_seen_; ///< By stream
};

} // namespace davsim::execute

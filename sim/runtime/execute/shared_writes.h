// The small writes to global memory in one launch, through which a core may signal to another. A poll asks here which
// instructions wrote the bytes that it reads.
//
// The index is lazy. A write is only appended to its page's list, and the list is sorted into lines of 512 B when
// something reads that page. A write then replaces the older ones that it covers.
#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "common/isa/trace.h"

namespace davsim::execute {

using isa::InstructionId;

class SharedWrites {
public:
    /// A copy longer than this moves data and is not a flag.
    static constexpr uint64_t most_flag_bytes = 512;

    /// The memory that each run of a region takes here.
    static constexpr uint64_t bytes_per_run() { return sizeof(Write); }

    void add(InstructionId writer, const isa::Region& region, uint64_t address, bool atomic);
    /// The instructions whose values are now in these bytes: the last of each stream.
    std::vector<InstructionId> writers_of(isa::ByteRange bytes);

private:
    struct Write {
        isa::ByteRange bytes;
        InstructionId writer;
        bool atomic;
    };
    struct Page {
        std::vector<Write> unsorted;
        std::unordered_map<int64_t, std::vector<Write>> by_line;
    };

    std::unordered_map<int64_t, Page> pages_;
};

} // namespace davsim::execute

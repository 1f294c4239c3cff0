// The bytes that one instruction touches. Its shape gives regions relative to its operands, and a Footprint places each
// in the local memory or allocation where it lies, so that the checks can read and set the marks of those bytes.
#pragma once

#include <cstddef>
#include <vector>

#include "runtime/execute/byte_ranges.h"
#include "runtime/execute/defined_bytes.h"
#include "runtime/execute/global_memory.h"
#include "runtime/execute/pipes.h"

namespace davsim::execute {

/// A local memory or an allocation.
struct Storage {
    Memory memory = Memory::Ub;
    std::byte* data = nullptr;
    DefinedBytes* defined = nullptr;
    const Allocation* allocation = nullptr; ///< Null in local memory
};

Storage storage_of(Core& core, Memory memory, const Allocation* allocation = nullptr);

struct PlacedRegion {
    const isa::Region* region = nullptr;
    Storage storage;
    int64_t offset = 0; ///< Of the region's operand in the storage

    isa::ByteRange span() const { return isa::span_of(*region, offset); }

    /// Calls `visit(range)` for each run, less what is outside the storage.
    template <typename Visit>
    void for_each_range(Visit&& visit) const {
        isa::for_each_run(*region, offset, [&](uint64_t begin, uint64_t bytes) {
            visit(storage.defined->clipped(range_at(begin, bytes)));
        });
    }

    /// Calls `visit(range)` for each stretch of undefined bytes.
    template <typename Visit>
    void for_each_gap(Visit&& visit) const {
        for_each_range([&](isa::ByteRange range) { storage.defined->for_each_stretch(range, false, visit); });
    }

    /// Calls `visit(offset, byte)` for each MixedByte.
    template <typename Visit>
    void for_each_mixed(Visit&& visit) const {
        if (storage.defined->has_mixed(span())) {
            for_each_range([&](isa::ByteRange range) {
                for (const auto& [at, byte] : storage.defined->mixed_in(range)) {
                    visit(at, byte);
                }
            });
        }
    }

    /// Whether every bit of it is.
    bool is_defined() const;
};

struct Footprint {
    std::vector<PlacedRegion> regions;

    void place(Core& core, const Issued& instruction);
    bool reads_are_defined() const;
    void mark_written(bool defined) const;

private:
    void add_sparse_indices();

    isa::Region sparse_indices_;
};

} // namespace davsim::execute

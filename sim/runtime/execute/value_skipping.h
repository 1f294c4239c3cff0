// A run for timing alone. Bulk data is neither moved nor computed on, and its bytes are marked as undefined.
// What may steer the program (tiling data, flags, indices) is small, and stays real.
#pragma once

#include "common/base/units.h"
#include "runtime/execute/footprint.h"

namespace davsim::execute {

class ValueSkipping {
public:
    /// A host copy or an allocation of up to this size is not bulk data.
    static constexpr uint64_t most_real_bytes = 64 * KiB;

    void apply(const Issued& instruction, const Footprint& footprint);

    /// The trace is about to depend on these bytes. If they were skipped, it stops for a run with values.
    static void require(const Storage& storage, isa::ByteRange bytes, std::string_view reader);
    /// Likewise for the Vector unit's registers.
    void require_registers() const;
    void note_register_use() { used_registers_ = true; }

private:
    bool registers_skipped_ = false;
    bool used_registers_ = false;
};

/// An `uninitialized` finding, which in such a run has no other cause, tells davsim to start again.
[[noreturn]] void stop_for_values(std::string_view reader, Site site);

} // namespace davsim::execute

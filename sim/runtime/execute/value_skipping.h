// A run for timing alone. Bulk data is neither moved nor computed on. Its bytes are marked as undefined, and so is
// whatever is computed from them. What may steer the program (tiling data, flags, indices) is small, and keeps its
// values. If the program turns out to depend on a skipped byte, it stops, and davsim runs it again with values.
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

/// Stops with an `uninitialized` finding. A run for timing alone has no other cause for one, so davsim takes it as the
/// sign to start again.
[[noreturn]] void stop_for_values(std::string_view reader, Site site);

} // namespace davsim::execute

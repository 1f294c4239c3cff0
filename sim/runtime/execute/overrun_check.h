// Finds operands that start in one buffer of a local memory and end past it. The chip does not notice, so that alone is
// a warning. If the overrun overwrites defined bytes of another buffer, those are remembered as a spill. It becomes an
// error if the other buffer's next access to them is a read.
#pragma once

#include <vector>

#include "runtime/execute/buffer_map.h"
#include "runtime/execute/finding_log.h"
#include "runtime/execute/footprint.h"

namespace davsim::execute {

class OverrunCheck {
public:
    explicit OverrunCheck(Core& core) : core_(core) {}

    void before(const InternedShape& instruction, const Footprint& footprint);
    /// `start` is where the tensor begins, or else the access.
    void before_scalar(const Storage& storage, int64_t start, isa::ByteRange bytes, bool writes);
    /// Reports the overruns that have done no harm.
    void finish();

private:
    /// Defined bytes of `victim` that an overrun has overwritten.
    struct Spill {
        DeclaredBuffer victim;
        isa::ByteRange bytes;
        Problem problem;
    };

    void note_overrun(std::string_view name, Site site, const PlacedRegion& placed, const DeclaredBuffer& buffer);
    /// False if there is no room for it.
    bool add_spill(const DeclaredBuffer& victim, isa::ByteRange bytes, const Problem& problem);
    /// `start` is where the operand begins, which tells whose data it means.
    void note_access(Memory memory, int64_t start, isa::ByteRange bytes, bool reads, Site site);

    Core& core_;
    std::vector<Spill> spills_;
};

} // namespace davsim::execute

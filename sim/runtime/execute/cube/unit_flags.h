// Unit flags let the Cube and the FixPipe hand over L0C piece by piece. Each unit of 512 B has a flag that says whether
// it is full. An Mmad that uses them waits for empty units and a transfer for full ones, and the last of each kind on a
// tile turns the flags over.
#pragma once

#include <vector>

#include "common/isa/instruction.h"

namespace davsim::execute {

class UnitFlags {
public:
    static bool used_by(const isa::Shape& shape) {
        return shape.mmad.unit_flag != isa::UnitFlag::Off || shape.transfer.unit_flag != isa::UnitFlag::Off;
    }

    /// Whether the instruction has to wait. This and the next two take only instructions that use the flags.
    bool holds_back(const isa::Shape& shape, const isa::Addresses& at) const;
    /// The instruction has run.
    void pass(const isa::Shape& shape, const isa::Addresses& at);
    /// Whether the transfer reads a unit that is set now, and that the product would write.
    bool has_yet_to_read(const isa::Shape& transfer, const isa::Addresses& transfer_at, const isa::Shape& mmad,
                         const isa::Addresses& mmad_at) const;

    void clear() { full_.clear(); }

private:
    bool is_full(size_t unit) const { return unit < full_.size() && full_[unit]; }

    std::vector<bool> full_;
};

} // namespace davsim::execute

// L0C has a flag for each 512 B. An Mmad that uses them waits for clear ones, and a FixPipe transfer for set ones.
#pragma once

#include <vector>

#include "common/isa/instruction.h"

namespace davsim::execute {

class UnitFlags {
public:
    static bool used_by(const isa::Shape& shape) {
        return shape.mmad.unit_flag != isa::UnitFlag::Off || shape.transfer.unit_flag != isa::UnitFlag::Off;
    }

    /// These take only instructions that use the flags.
    bool holds_back(const isa::Shape& shape, const isa::Addresses& at) const;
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

// Bank conflicts in the Unified Buffer.
#pragma once

#include <cstdint>
#include <vector>

#include "common/config/hardware.h"
#include "common/isa/instruction.h"

namespace davsim::timing {

/// The cycles that a Vector instruction loses, beyond one for each repeat. In a cycle, a bank group writes one block
/// and reads one or two, but a bank serves only one, and there the write goes first. A repeat's write comes a fixed
/// delay after its last read.
uint32_t conflict_cycles(const config::Hardware::UbBanks& banks, const isa::VectorShape& shape,
                         const isa::Addresses& addresses);

/// Remembers recent answers: a kernel uses the same few buffers over and over, on every core.
class ConflictMemo {
public:
    explicit ConflictMemo(const config::Hardware::UbBanks& banks) : banks_(banks) {}

    uint32_t cycles(const isa::VectorShape& shape, const isa::Instruction& instruction);

private:
    struct Memo {
        isa::Addresses addresses{};
        uint32_t shape = UINT32_MAX;
        uint32_t cycles = 0;
    };

    config::Hardware::UbBanks banks_;
    std::vector<Memo> memos_;
};

} // namespace davsim::timing

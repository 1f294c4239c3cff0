// Tells whether warps that store to the same bytes all end with the same store of the source.
//
// However their stores interleave, the one that stays is some warp's last. So where each thread writes a default and
// then the result, the defaults do not matter. This goes through the warps one by one, and keeps for each cell the site
// of the last store that the earlier warps made to it.
#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "common/isa/trace.h"

namespace davsim::check {

class LastStores {
public:
    /// Of the memory from `address` on. No store is narrower than a cell.
    LastStores(const isa::SimtTrace& trace, uint64_t address, uint64_t bytes, uint32_t cell_bytes);

    /// Takes all the stores of one warp, in their order, before those of the next. False once two warps differ.
    bool add(uint32_t warp, const isa::WarpInstruction& store);
    /// After the last `add`.
    bool agree();

private:
    static constexpr uint32_t no_site = UINT32_MAX;

    void end_warp();

    const isa::SimtTrace& trace_;
    uint64_t address_;
    uint32_t cell_bytes_;
    uint64_t cell_count_;
    uint32_t warp_ = 0;
    bool agree_ = true;
    // The sites of the last stores, by cell.
    std::unordered_map<uint64_t, uint32_t> of_warp_;
    std::vector<uint32_t> of_earlier_warps_;
};

} // namespace davsim::check

#include "model/check/last_stores.h"

#include <algorithm>
#include <utility>

namespace davsim::check {

LastStores::LastStores(const isa::SimtTrace& trace, uint64_t address, uint64_t bytes, uint32_t cell_bytes)
    : trace_(trace), address_(address), cell_bytes_(cell_bytes), cell_count_(bytes / cell_bytes) {}

bool LastStores::add(uint32_t warp, const isa::WarpInstruction& store) {
    if (std::exchange(warp_, warp) != warp) {
        end_warp();
    }
    const isa::WarpShape& shape = trace_.shapes[store.shape];
    for (const uint64_t offset : trace_.offsets_of(store)) {
        const uint64_t first = (store.address() + offset - address_) / cell_bytes_;
        for (uint64_t cell = first; cell < std::min(first + shape.lane_bytes / cell_bytes_, cell_count_); ++cell) {
            of_warp_[cell] = shape.site;
        }
    }
    return agree_;
}

bool LastStores::agree() {
    end_warp();
    return agree_;
}

void LastStores::end_warp() {
    for (const auto& [cell, site] : std::exchange(of_warp_, {})) {
        of_earlier_warps_.resize(std::max(of_earlier_warps_.size(), cell + 1), no_site);
        const uint32_t earlier = std::exchange(of_earlier_warps_[cell], site);
        agree_ &= earlier == no_site || earlier == site;
    }
}

} // namespace davsim::check

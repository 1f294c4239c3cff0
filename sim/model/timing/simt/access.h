// What the addresses of a warp's lanes ask of the memories.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "common/config/hardware.h"
#include "common/isa/simt.h"

namespace davsim::timing {

/// The lanes of one access that fall into one sector.
struct SectorUse {
    uint64_t address = 0;
    uint32_t lanes = 0;
};

/// Lanes in the same 128 B sector share a request.
class Coalesced {
public:
    Coalesced(uint64_t address, std::span<const uint64_t> offsets);

    /// By address.
    std::span<const SectorUse> sectors() const { return {sectors_.data(), count_}; }

private:
    std::array<SectorUse, isa::warp_lanes> sectors_;
    size_t count_ = 0;
};

/// The most different words that one bank of UB has to serve. Lanes in the same word share it.
uint32_t conflict_ways(uint64_t address, std::span<const uint64_t> offsets, uint32_t banks);

uint32_t different_addresses(std::span<const uint64_t> offsets);
uint32_t most_lanes_on_one_address(std::span<const uint64_t> offsets);

/// What shared memory leaves of UB, up to the hardware's limit.
uint64_t data_cache_bytes(const config::Hardware& hardware, const isa::SimtTrace& trace);

} // namespace davsim::timing

#include "model/timing/simt/access.h"

#include <algorithm>

#include "common/base/names.h"
#include "model/timing/cache.h"

namespace davsim::timing {
namespace {

constexpr uint64_t bank_word_bytes = 8;

/// Calls `visit(unit, lanes)` for each unit of memory that lanes fall into, in rising order.
template <uint64_t UnitBytes, typename Visit>
void for_each_unit(uint64_t address, std::span<const uint64_t> offsets, Visit&& visit) {
    std::array<uint64_t, isa::warp_lanes> sorted; // NOLINT(cppcoreguidelines-pro-type-member-init): mostly unused
    if (!std::ranges::is_sorted(offsets)) {
        std::sort(sorted.begin(), std::ranges::copy(offsets, sorted.begin()).out);
        offsets = {sorted.data(), offsets.size()};
    }
    for (size_t first = 0, next = 0; first < offsets.size(); first = next) {
        const uint64_t unit = (address + offsets[first]) / UnitBytes;
        while (++next < offsets.size() && (address + offsets[next]) / UnitBytes == unit) {
        }
        visit(unit, static_cast<uint32_t>(next - first));
    }
}

} // namespace

Coalesced::Coalesced(uint64_t address, std::span<const uint64_t> offsets) {
    for_each_unit<sector_bytes>(address, offsets, [&](uint64_t sector, uint32_t lanes) {
        sectors_[count_++] = {sector * sector_bytes, lanes};
    });
}

uint32_t conflict_ways(uint64_t address, std::span<const uint64_t> offsets, uint32_t banks) {
    std::array<uint8_t, 64> words{};
    uint8_t most = 0;
    for_each_unit<bank_word_bytes>(
        address, offsets, [&](uint64_t word, uint32_t) { most = std::max(most, ++words[word & (banks - 1)]); });
    return most;
}

uint32_t different_addresses(std::span<const uint64_t> offsets) {
    uint32_t count = 0;
    for_each_unit<1>(0, offsets, [&](uint64_t, uint32_t) { ++count; });
    return count;
}

uint32_t most_lanes_on_one_address(std::span<const uint64_t> offsets) {
    uint32_t most = 0;
    for_each_unit<1>(0, offsets, [&](uint64_t, uint32_t lanes) { most = std::max(most, lanes); });
    return most;
}

uint64_t data_cache_bytes(const config::Hardware& hardware, const isa::SimtTrace& trace) {
    const uint64_t ub_bytes = hardware.memory_bytes[index_of(Memory::Ub)];
    return std::min(ub_bytes - std::min(ub_bytes, trace.shared_bytes), hardware.simt.cache_bytes);
}

} // namespace davsim::timing

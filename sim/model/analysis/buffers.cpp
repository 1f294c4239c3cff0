// Lists each memory's buffers by address, and groups them into variables: those with the same name, line and queue.
#include "model/analysis/buffers.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "common/base/names.h"

namespace davsim::analysis {
namespace {

void add_pieces(const isa::Launch& launch, results::BufferUse& use) {
    std::vector<isa::Buffer> buffers = launch.buffers;
    std::erase_if(buffers, [&](const isa::Buffer& buffer) { return buffer.memory != use.memory; });
    std::ranges::stable_sort(buffers, {}, &isa::Buffer::offset_bytes);

    std::map<std::tuple<std::string, SourceLocation, uint16_t>, uint32_t> numbers;
    std::vector<uint64_t> counted_to_bytes; // By variable, so that bytes which it takes again count once
    for (const isa::Buffer& buffer : buffers) {
        const SourceLocation source = buffer.site < launch.sites.size() ? launch.sites[buffer.site] : SourceLocation{};
        use.pieces.push_back({buffer.offset_bytes, buffer.bytes, buffer.queue, source});
        if (buffer.only_in_smaller_blocks) {
            continue;
        }
        const auto [entry, is_new] = numbers.try_emplace({buffer.name, source, buffer.queue}, numbers.size());
        if (is_new) {
            use.variables.push_back({buffer.name, source, buffer.queue});
            counted_to_bytes.push_back(0);
        }
        const uint32_t number = entry->second;
        const uint64_t begin = std::max<uint64_t>(counted_to_bytes[number], buffer.offset_bytes);
        counted_to_bytes[number] = std::max(begin, uint64_t{buffer.offset_bytes} + buffer.bytes);
        use.variables[number].bytes += counted_to_bytes[number] - begin;
        ++use.variables[number].pieces;
        use.pieces.back().variable = number;
    }
}

} // namespace

std::vector<results::BufferUse> buffer_figures(const config::Hardware& hardware, const isa::Launch& launch) {
    std::vector<results::BufferUse> uses;
    for (size_t memory = index_of(Memory::Ub); memory < memory_count; ++memory) {
        if (const uint64_t used = launch.high_water_bytes[memory]; used != 0) {
            const uint64_t size = hardware.memory_bytes[memory];
            uses.push_back({.memory = static_cast<Memory>(memory),
                            .used_bytes = used,
                            .size_bytes = size,
                            .utilization = static_cast<double>(used) / static_cast<double>(size)});
            add_pieces(launch, uses.back());
        }
    }
    return uses;
}

} // namespace davsim::analysis

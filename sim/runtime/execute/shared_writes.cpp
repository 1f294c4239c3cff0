#include "runtime/execute/shared_writes.h"

#include <algorithm>

#include "common/base/units.h"

namespace davsim::execute {
namespace {

constexpr int64_t index_page_bytes = 2 * MiB;
constexpr int64_t index_line_bytes = 512;

/// Calls `visit(number, part)` for the part of `bytes` in each aligned unit.
void for_each_unit(isa::ByteRange bytes, int64_t unit_bytes, const auto& visit) {
    for (int64_t unit = bytes.begin / unit_bytes; unit * unit_bytes < bytes.end; ++unit) {
        visit(unit,
              isa::ByteRange{std::max(bytes.begin, unit * unit_bytes), std::min(bytes.end, (unit + 1) * unit_bytes)});
    }
}

} // namespace

void SharedWrites::add(InstructionId writer, const isa::Region& region, uint64_t address, bool atomic) {
    isa::for_each_run(region, address, [&](int64_t begin, int64_t bytes) {
        for_each_unit({begin, begin + bytes}, index_page_bytes, [&](int64_t page, isa::ByteRange part) {
            pages_[page].unsorted.push_back({part, writer, atomic});
        });
    });
}

std::vector<InstructionId> SharedWrites::writers_of(isa::ByteRange bytes) {
    std::vector<InstructionId> writers;
    const auto found = pages_.find(bytes.begin / index_page_bytes);
    if (found == pages_.end()) {
        return writers;
    }
    Page& page = found->second;
    for (const Write& write : page.unsorted) {
        for_each_unit(write.bytes, index_line_bytes, [&](int64_t line, isa::ByteRange part) {
            std::vector<Write>& writes = page.by_line[line];
            // An atomic keeps what the other cores have put in.
            std::erase_if(writes, [&](const Write& older) {
                return older.bytes.begin >= part.begin && older.bytes.end <= part.end &&
                       (!write.atomic || older.writer.stream == write.writer.stream);
            });
            writes.push_back({part, write.writer, write.atomic});
        });
    }
    page.unsorted.clear();

    for_each_unit(bytes, index_line_bytes, [&](int64_t line, isa::ByteRange part) {
        if (const auto writes = page.by_line.find(line); writes != page.by_line.end()) {
            for (const Write& write : writes->second) {
                if (write.bytes.overlaps(part)) {
                    writers.push_back(write.writer);
                }
            }
        }
    });
    std::ranges::sort(writers, std::greater{});
    const auto earlier = std::ranges::unique(writers, {}, &InstructionId::stream);
    writers.erase(earlier.begin(), earlier.end());
    return writers;
}

} // namespace davsim::execute

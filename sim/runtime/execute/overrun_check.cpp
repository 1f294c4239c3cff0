#include "runtime/execute/overrun_check.h"

#include <ranges>

#include <fmt/core.h>

#include "runtime/execute/bounds.h"
#include "runtime/execute/core.h"
#include "runtime/execute/device.h"

namespace davsim::execute {
namespace {

/// Each is compared with every later access, and a few are enough to find the fault.
constexpr size_t most_spills = 64;

} // namespace

void OverrunCheck::before(const InternedShape& instruction, const Footprint& footprint) {
    // An instruction reads before it writes.
    for (const bool reads : {true, false}) {
        for (const PlacedRegion& placed : footprint.regions) {
            if (placed.region->reads() != reads || placed.storage.allocation) {
                continue;
            }
            const Memory memory = placed.storage.memory;
            const isa::ByteRange span = placed.span();
            if (!spills_.empty()) {
                placed.for_each_range(
                    [&](isa::ByteRange range) { note_access(memory, span.begin, range, reads, instruction.site); });
            }
            if (const DeclaredBuffer* buffer = core_.buffers.overrun_by(memory, span)) {
                note_overrun(instruction.shape.name, instruction.site, placed, *buffer);
            }
        }
    }
}

void OverrunCheck::before_scalar(const Storage& storage, int64_t start, isa::ByteRange bytes, bool writes) {
    if (!spills_.empty()) {
        note_access(storage.memory, start, bytes, !writes, running.site);
    }
    const DeclaredBuffer* buffer =
        start < bytes.begin ? core_.buffers.overrun_by(storage.memory, {start, bytes.end}) : nullptr;
    if (!buffer) {
        return;
    }
    // The check for undefined bytes reports such a read, and tries whether its value matters.
    const bool is_small_over_read =
        !writes && storage.defined->none(bytes) && bytes.end <= buffer->range().end + small_over_read_bytes &&
        core_.buffers.last_before({static_cast<uint64_t>(bytes.begin), storage.memory}) == buffer;
    if (!is_small_over_read) {
        const isa::Region element{storage.memory, writes ? isa::Access::Write : isa::Access::Read, 0, 0,
                                  static_cast<uint64_t>(bytes.end - bytes.begin)};
        note_overrun("the scalar unit", running.site, {&element, storage, bytes.begin}, *buffer);
    }
}

void OverrunCheck::note_overrun(std::string_view name, Site site, const PlacedRegion& placed,
                                const DeclaredBuffer& buffer) {
    const int64_t end = buffer.range().end;
    Problem problem{Fault::OutOfBounds,
                    Severity::Warning,
                    fmt::format("{} {} {} B past the end of a buffer of {} B in {}", name,
                                placed.region->writes() ? "writes" : "reads", placed.span().end - end, buffer.bytes,
                                name_of(buffer.memory)),
                    "check the index, or the count and the strides, or make the buffer larger: InitBuffer counts bytes",
                    {{site}, {buffer.site, "the buffer was set aside here"}}};
    bool is_pending = false;
    for (const DeclaredBuffer& victim : core_.buffers.outermost(buffer.memory) | std::views::values) {
        // A buffer that shares bytes with this one aliases it on purpose.
        if (!placed.region->writes() || victim.range().begin < end || !victim.range().overlaps(placed.span())) {
            continue;
        }
        placed.for_each_range([&](isa::ByteRange range) {
            const isa::ByteRange hit{std::max(range.begin, victim.range().begin),
                                     std::min(range.end, victim.range().end)};
            placed.storage.defined->for_each_stretch(
                hit, true, [&](isa::ByteRange data) { is_pending |= add_spill(victim, data, problem); });
        });
    }
    if (!is_pending) {
        device().report(std::move(problem));
    }
}

bool OverrunCheck::add_spill(const DeclaredBuffer& victim, isa::ByteRange bytes, const Problem& problem) {
    for (Spill& spill : spills_) {
        if (spill.victim != victim) {
            continue;
        }
        // A loop over elements makes one spill.
        if (spill.bytes.end == bytes.begin && spill.problem.lines[0].site == problem.lines[0].site) {
            spill.bytes.end = bytes.end;
        }
        if (spill.bytes.overlaps(bytes)) {
            return true;
        }
    }
    if (spills_.size() == most_spills) {
        return false;
    }
    spills_.push_back({victim, bytes, problem});
    return true;
}

void OverrunCheck::note_access(Memory memory, int64_t start, isa::ByteRange bytes, bool reads, Site site) {
    std::erase_if(spills_, [&](Spill& spill) {
        if (spill.victim.memory != memory || !spill.victim.range().overlaps({start, start + 1}) ||
            !spill.bytes.overlaps(bytes)) {
            return false;
        }
        if (reads) {
            spill.problem.severity = Severity::Error;
            spill.problem.message += ", over data that another buffer still needs";
            spill.problem.lines.push_back({spill.victim.site, "it overwrites this buffer"});
            spill.problem.lines.push_back({site, "which is read here"});
        }
        device().report(std::move(spill.problem));
        return true;
    });
}

void OverrunCheck::finish() {
    for (Spill& spill : std::exchange(spills_, {})) {
        device().report(std::move(spill.problem));
    }
}

} // namespace davsim::execute

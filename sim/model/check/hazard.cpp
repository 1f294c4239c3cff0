// Sorts the conflicts that the shadows find. Some are left to another check, and some are only warnings, as when two
// cores write the same values. The rest are counted by their pair of source lines, so that a loop gives one finding.
#include "model/check/hazard.h"

#include <algorithm>

#include "common/isa/raw_sites.h"

namespace davsim::check {
namespace {

std::pair<uint32_t, uint32_t> write_of(const isa::RepeatedWrite& repeat) { return {repeat.stream, repeat.index}; }

} // namespace

HazardLog::HazardLog(const isa::Launch& launch, uint64_t cache_line_bytes)
    : launch_(launch), cache_line_bytes_(cache_line_bytes), repeats_(launch.repeated_writes) {
    std::ranges::sort(repeats_, {},
                      [](const isa::RepeatedWrite& one) { return std::tuple(one.stream, one.index, one.bytes.begin); });
}

bool HazardLog::repeats(const Party& write, const Hazard& where, const Party* of) const {
    auto covered_to = static_cast<int64_t>(where.address);
    for (const isa::RepeatedWrite& one :
         std::ranges::equal_range(repeats_, std::pair(write.stream, write.index), {}, write_of)) {
        if (one.bytes.begin <= covered_to &&
            (of == nullptr || (one.original.stream == of->stream && one.original.index >= of->index))) {
            covered_to = std::max(covered_to, one.bytes.end);
        }
    }
    return covered_to >= static_cast<int64_t>(where.end);
}

bool HazardLog::has_same_values(const Hazard& hazard) const {
    if (!hazard.earlier.writes || !hazard.later.writes) {
        return repeats(hazard.later.writes ? hazard.later : hazard.earlier, hazard);
    }
    // What an atomic adds is lost if a plain write lands after it, whatever that writes.
    return shape_of(launch_, hazard.earlier).transfer.atomic == Atomic::None &&
           (repeats(hazard.later, hazard) || repeats(hazard.earlier, hazard, &hazard.later));
}

// Tuned kernels on raw intrinsics leave out barriers between long instructions, and are right on the chip.
bool HazardLog::is_far_apart(const Hazard& hazard) const {
    const isa::Shape& first = shape_of(launch_, hazard.earlier);
    const isa::Shape& second = shape_of(launch_, hazard.later);
    if (first.opcode != isa::Opcode::Vector || second.opcode != isa::Opcode::Vector ||
        !(isa::is_raw(launch_, first) || isa::is_raw(launch_, second))) {
        return false;
    }
    const std::vector<isa::Instruction>& instructions = launch_.streams[hazard.later.stream].instructions;
    const bool reads_result =
        hazard.earlier.writes && std::ranges::any_of(second.regions, [&](const isa::Region& region) {
            return region.reads() &&
                   isa::span_of(region, instructions[hazard.later.index].addresses[region.operand])
                       .overlaps({static_cast<int64_t>(hazard.address), static_cast<int64_t>(hazard.end)});
        });
    uint64_t repeats = 0;
    for (uint32_t i = hazard.earlier.index; reads_result && i < hazard.later.index && repeats < vector_depth_repeats;
         ++i) {
        const isa::Shape& between = launch_.shapes[instructions[i].shape];
        repeats += between.opcode == isa::Opcode::Vector ? std::max(between.vector.repeats, 1U) : 0;
    }
    return !reads_result || repeats >= vector_depth_repeats;
}

bool HazardLog::is_left_out(const Hazard& hazard) const {
    const auto is_threads = [&](const Party& party) { return shape_of(launch_, party).opcode == isa::Opcode::Simt; };
    if (hazard.memory != Memory::Global || !(is_threads(hazard.earlier) || is_threads(hazard.later))) {
        return false;
    }
    const bool one_core = hazard.earlier.stream == hazard.later.stream;
    // The threads of one core see each other's stores.
    return self_order_ >= (one_core ? SelfOrder::OwnCoreToo : SelfOrder::OtherCores) ||
           (is_threads(hazard.earlier) && is_threads(hazard.later) &&
            (one_core || hazard.kind != HazardKind::StaleRead));
}

bool HazardLog::add(Hazard hazard) {
    if (is_left_out(hazard)) {
        return true;
    }
    if (hazard.kind == HazardKind::Unordered && is_far_apart(hazard)) {
        hazard.kind = HazardKind::FarApart;
    }
    if (hazard.kind == HazardKind::StaleRead && has_same_values(hazard)) {
        return false;
    }
    if (hazard.kind == HazardKind::AtomicTail) {
        // It may be the plain write whose padding reaches into what the atomic adds.
        const Party& atomic =
            shape_of(launch_, hazard.later).transfer.atomic != Atomic::None ? hazard.later : hazard.earlier;
        const bool was_compared =
            std::ranges::binary_search(repeats_, std::pair(atomic.stream, atomic.index), {}, write_of);
        hazard.kind = was_compared && !repeats(atomic, hazard) ? HazardKind::Unordered : hazard.kind;
    } else if (hazard.kind == HazardKind::Unordered && has_same_values(hazard)) {
        hazard.kind = HazardKind::SameValues;
    }
    const uint32_t one = shape_of(launch_, hazard.earlier).site;
    const uint32_t other = shape_of(launch_, hazard.later).site;
    const auto [entry, is_new] =
        by_sites_.try_emplace({hazard.kind, std::min(one, other), std::max(one, other)}, tallies_.size());
    if (is_new) {
        tallies_.push_back({hazard, hazard.later, 1});
    }
    Tally& tally = tallies_[entry->second];
    if (tally.last_counted.stream != hazard.later.stream || tally.last_counted.index != hazard.later.index) {
        tally.last_counted = hazard.later;
        ++tally.count;
    }
    return hazard.kind != HazardKind::SameValues;
}

// A hazard within one pipe is often only the echo of a missing flag: a pipe that does not wait for the reader of its
// buffer does not wait for its own last write either. The missing flag is then the one to report.
bool HazardLog::is_echo(const Hazard& hazard) const {
    const auto on_one_pipe = [&](const Hazard& one) {
        return one.earlier.stream == one.later.stream &&
               shape_of(launch_, one.earlier).pipe == shape_of(launch_, one.later).pipe;
    };
    return on_one_pipe(hazard) && std::ranges::any_of(tallies_, [&](const Tally& other) {
               return !on_one_pipe(other.first) && other.first.kind == HazardKind::Unordered &&
                      other.first.memory == hazard.memory &&
                      shape_of(launch_, other.first.later).site == shape_of(launch_, hazard.later).site;
           });
}

std::vector<results::Finding> HazardLog::findings() const {
    std::vector<results::Finding> findings;
    for (const Tally& tally : tallies_) {
        if (is_echo(tally.first)) {
            continue;
        }
        results::Finding finding = finding_of_hazard(launch_, tally.first, cache_line_bytes_);
        finding.count = tally.count;
        results::merge(findings, std::move(finding));
    }
    return findings;
}

} // namespace davsim::check

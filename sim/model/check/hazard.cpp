#include "model/check/hazard.h"

#include <algorithm>

#include <fmt/core.h>

#include "common/base/names.h"
#include "common/base/units.h"
#include "common/isa/raw_sites.h"

namespace davsim::check {
namespace {

/// The Vector unit starts repeats in order, and has about this many under way.
constexpr uint64_t vector_depth_repeats = 16;

const isa::Shape& shape_of(const isa::Launch& launch, const Party& party) {
    return launch.shapes[launch.streams[party.stream].instructions[party.index].shape];
}

std::pair<uint32_t, uint32_t> write_of(const isa::RepeatedWrite& repeat) { return {repeat.stream, repeat.index}; }

std::string_view verb_of(const Party& party) { return party.writes ? "writes" : "reads"; }

class Wording {
public:
    Wording(const isa::Launch& launch, Hazard hazard, uint64_t cache_line_bytes)
        : launch_(launch), hazard_(hazard), cache_line_bytes_(cache_line_bytes) {
        // Within a core, the user thinks in the order of the source.
        if (one_core() && hazard_.earlier.index > hazard_.later.index) {
            std::swap(hazard_.earlier, hazard_.later);
        }
    }

    results::Finding finding() const {
        results::Finding finding = cause();
        finding.locations = {
            {line_of(hazard_.later)},
            {line_of(hazard_.earlier), fmt::format("{} {} it here", actor(hazard_.earlier), verb_of(hazard_.earlier))}};
        if (hazard_.kind == HazardKind::StaleRead) {
            finding.locations.push_back(
                {line_of({hazard_.later.stream, hazard_.filled_by}), "this brings the line into the data cache"});
        }
        if (const isa::Buffer* buffer = buffer_hit()) {
            finding.locations.push_back({launch_.sites[buffer->site],
                                         fmt::format("the buffer: {} at offset {} of {}", format_bytes(buffer->bytes),
                                                     buffer->offset_bytes, name_of(buffer->memory))});
        }
        return finding;
    }

private:
    bool one_core() const { return hazard_.earlier.stream == hazard_.later.stream; }
    const isa::Shape& shape(const Party& party) const { return shape_of(launch_, party); }
    bool is_scalar(const Party& party) const { return shape(party).pipe == Pipe::Scalar; }
    SourceLocation line_of(const Party& party) const { return launch_.sites[shape(party).site]; }

    std::string actor(const Party& party) const {
        const std::string what = is_scalar(party)
                                     ? "the scalar unit"
                                     : fmt::format("{} ({})", shape(party).name, name_of(shape(party).pipe));
        const isa::Stream& stream = launch_.streams[party.stream];
        return one_core() ? what
                          : fmt::format("{} in {}", what,
                                        core_name(launch_.kind, stream.core, stream.block, stream.sub_block));
    }

    std::string place() const {
        if (hazard_.memory != Memory::Global) {
            return fmt::format("{} at offset {}", name_of(hazard_.memory), hazard_.address);
        }
        const auto after =
            std::ranges::upper_bound(launch_.allocations, hazard_.address, {}, &isa::Allocation::address);
        if (after == launch_.allocations.begin()) {
            return "global memory";
        }
        return fmt::format("byte {} of a {} allocation", hazard_.address - std::prev(after)->address,
                           format_bytes(std::prev(after)->bytes));
    }

    const isa::Buffer* buffer_hit() const {
        const auto found = std::ranges::find_if(launch_.buffers, [&](const isa::Buffer& buffer) {
            return buffer.memory == hazard_.memory && hazard_.address - buffer.offset_bytes < buffer.bytes;
        });
        return found == launch_.buffers.end() ? nullptr : &*found;
    }

    std::string missing_order() const {
        if (!one_core() && hazard_.memory != Memory::Global) {
            return "put CrossCoreSetFlag, on its pipe, after the one that must come first, and CrossCoreWaitFlag "
                   "before the other";
        }
        if (!one_core()) {
            return hazard_.earlier.writes && hazard_.later.writes
                       ? "give each core its own bytes (DataCopy writes whole blocks; DataCopyPad does not), or use "
                         "SetAtomicAdd, or order the cores with SyncAll"
                       : "put SyncAll between the two, or CrossCoreSetFlag after the one that must come first and "
                         "CrossCoreWaitFlag before the other";
        }
        const std::string_view from = name_of(shape(hazard_.earlier).pipe);
        const std::string_view to = name_of(shape(hazard_.later).pipe);
        if (from == to) {
            return fmt::format("put PipeBarrier<PIPE_{}>() between the two: work on one pipe can overlap", from);
        }
        const isa::Buffer* buffer = buffer_hit();
        const std::string_view by_queue =
            !buffer || buffer->queue == 0 ? ""
                                          : "; a queue orders only its own two pipes, through EnQue and DeQue one way "
                                            "and FreeTensor and AllocTensor the other";
        return fmt::format("put SetFlag<HardEvent::{0}_{1}> and WaitFlag<HardEvent::{0}_{1}> between the two{2}", from,
                           to, by_queue);
    }

    /// The manual asks for a barrier here, but the vendor's own samples leave it out and give right values.
    bool is_on_one_cube_pipe() const {
        const bool is_vector_side = launch_.kind == KernelKind::Unified && hazard_.memory == Memory::Ub;
        return one_core() && launch_.streams[hazard_.later.stream].core == CoreKind::Cube && !is_vector_side &&
               hazard_.memory != Memory::Global && shape(hazard_.earlier).pipe == shape(hazard_.later).pipe;
    }

    results::Finding unordered() const {
        return {Fault::Race, is_on_one_cube_pipe() ? Severity::Warning : Severity::Error,
                fmt::format("{} {} {}, which {} {}{}, and nothing orders the two", actor(hazard_.later),
                            verb_of(hazard_.later), place(), actor(hazard_.earlier), verb_of(hazard_.earlier),
                            hazard_.earlier.writes && hazard_.later.writes ? " too" : ""),
                missing_order()};
    }

    results::Finding harmless(std::string_view condition, std::string fix) const {
        return {Fault::Race, Severity::Warning,
                fmt::format("{}; that is harmless only while {}", unordered().message, condition), std::move(fix)};
    }

    results::Finding cause() const {
        switch (hazard_.kind) {
        case HazardKind::Unordered: return unordered();
        case HazardKind::SameValues:
            return harmless("both cores write the same values, as they do here",
                            "let one core write it, or give each core its own bytes");
        case HazardKind::AtomicTail:
            return harmless("the atomic copy's padding leaves those few bytes as they are",
                            "write exactly the bytes that you mean with DataCopyPad");
        case HazardKind::FarApart:
            return harmless("the second does not read a result within " + std::to_string(vector_depth_repeats) +
                                " repeats of its making",
                            "put pipe_barrier(PIPE_V) between the two, as the manual asks");
        case HazardKind::Unflushed: return unflushed();
        case HazardKind::StaleRead: return stale_read();
        default: return shared_line();
        }
    }

    results::Finding unflushed() const {
        const bool both_store = is_scalar(hazard_.later) && hazard_.later.writes;
        return {is_scalar(hazard_.later) && !both_store ? Fault::Race : Fault::FalseSharing, Severity::Error,
                fmt::format("{} {} {}, but what {} stored there may still be in that core's data cache",
                            actor(hazard_.later), verb_of(hazard_.later), place(), actor(hazard_.earlier)),
                "call DataCacheCleanAndInvalid after the store, or write the value with DataCopyPad"};
    }

    results::Finding stale_read() const {
        return {Fault::StaleRead, Severity::Error,
                fmt::format("{} reads {} from its data cache, where the line may have been since before {} wrote it",
                            actor(hazard_.later), place(), actor(hazard_.earlier)),
                is_scalar(hazard_.later)
                    ? "call DataCacheCleanAndInvalid before this read, or fetch the value with DataCopy"
                    : "call asc_dcci_entire before the threads read it, or read it with asc_ldcg"};
    }

    results::Finding shared_line() const {
        return {Fault::FalseSharing, Severity::Error,
                fmt::format("{} writes {}, in a {} B line that {} writes too, and the data cache writes lines back "
                            "whole, so one of the writes can be lost",
                            actor(hazard_.later), place(), cache_line_bytes_, actor(hazard_.earlier)),
                fmt::format("give each scalar result a {} B line of its own, or write them all with DataCopyPad",
                            cache_line_bytes_)};
    }

    const isa::Launch& launch_;
    Hazard hazard_;
    uint64_t cache_line_bytes_;
};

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

// A pipe that does not wait for the reader of its buffer does not wait for its own last write either.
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
        results::Finding finding = Wording(launch_, tally.first, cache_line_bytes_).finding();
        finding.count = tally.count;
        results::merge(findings, std::move(finding));
    }
    return findings;
}

} // namespace davsim::check

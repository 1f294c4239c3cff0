// Puts a hazard into words: what the two sides do, where they meet, and what would order them.
#include <algorithm>

#include <fmt/core.h>

#include "common/base/names.h"
#include "common/base/units.h"
#include "model/check/hazard.h"

namespace davsim::check {
namespace {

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

results::Finding finding_of_hazard(const isa::Launch& launch, const Hazard& hazard, uint64_t cache_line_bytes) {
    return Wording(launch, hazard, cache_line_bytes).finding();
}

} // namespace davsim::check

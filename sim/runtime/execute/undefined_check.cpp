#include "runtime/execute/undefined_check.h"

#include <fmt/core.h>

#include "runtime/execute/bounds.h"
#include "runtime/execute/byte_ranges.h"
#include "runtime/execute/core.h"
#include "runtime/execute/device.h"
#include "runtime/execute/launch.h"
#include "runtime/execute/propagation.h"

namespace davsim::execute {
namespace {

/// How much of what an instruction writes to global memory is undefined.
struct Share {
    uint64_t bytes = 0;
    uint64_t undefined_bytes = 0;
    uint64_t mixed_bytes = 0;
    uint64_t runs = 0;

    /// A copy moves whole blocks, so one result, or the end of a row, takes the rest of its block along.
    bool is_rounding() const { return undefined_bytes < bytes && undefined_bytes < runs * block_bytes; }
    /// A reduction gives one number, and kernels store it at the head of a short vector.
    bool is_one_result() const {
        return runs == 1 && bytes <= repeat_bytes && undefined_bytes < bytes &&
               bytes - undefined_bytes <= sizeof(float);
    }
    bool is_most() const { return !is_rounding() && !is_one_result() && 2 * undefined_bytes > bytes; }
};

Share undefined_share(const isa::Shape& shape, const Footprint& footprint) {
    Share share;
    for (const PlacedRegion& placed : footprint.regions) {
        if (placed.region->writes()) {
            placed.for_each_range([&](isa::ByteRange range) { share.bytes += range.end - range.begin; });
            placed.for_each_gap([&](isa::ByteRange gap) { share.undefined_bytes += gap.end - gap.begin; });
            placed.for_each_mixed([&](int64_t, MixedByte) { ++share.mixed_bytes; });
        }
    }
    share.runs = shape.transfer.bursts;
    return share;
}

Problem undefined_problem(Severity severity, std::string message, std::string fix, Site site,
                          const UndefinedSource& origin) {
    Problem problem{Fault::Uninitialized, severity, std::move(message), std::move(fix), {{site}}};
    if (origin.destroyed) {
        problem.message += ", because a call has since used them as its scratch";
        problem.fix = "leave the last 8 KiB of UB free, or keep nothing there across such a call";
    }
    if (origin.site != site) {
        problem.lines.push_back({origin.site, origin.note});
    }
    if (origin.owner) {
        problem.lines.push_back({origin.owner, "that memory was set aside here"});
    }
    return problem;
}

void report_store(const InternedShape& store, const Share& share, const UndefinedSource& origin) {
    const bool is_error = share.is_most() || (origin.destroyed && !share.is_rounding());
    device().report(undefined_problem(
        is_error ? Severity::Error : Severity::Warning,
        fmt::format("{} stores {} B to global memory, of which {} are undefined", store.shape.name, share.bytes,
                    share.undefined_bytes == share.bytes ? "all"
                    : share.undefined_bytes == 0         ? fmt::format("some bits of {} B", share.mixed_bytes)
                                                         : fmt::format("{} B", share.undefined_bytes)),
        is_error ? "write the data before it is read, and check the counts and offsets on its way here"
                 : "this is harmless if they are padding; DataCopyPad stores an exact length",
        store.site, origin));
}

void report_atomic(const InternedShape& store, const Share& share, const Allocation& allocation) {
    device().report({Fault::Uninitialized,
                     share.is_most() ? Severity::Error : Severity::Warning,
                     fmt::format("an atomic {} combines with {} B of global memory, of which {} B are undefined",
                                 store.shape.name, share.bytes, share.undefined_bytes),
                     "fill it first: with aclrtMemset on the host, or in the kernel before a SyncAll",
                     {{store.site}, {allocation.site, "it was allocated here, and a new allocation is not zeroed"}}});
}

Problem past_buffer(const DeclaredBuffer& buffer, int64_t over_bytes) {
    return {Fault::OutOfBounds,
            Severity::Warning,
            fmt::format("the scalar unit reads {} B past the end of a buffer of {} B in {}", over_bytes, buffer.bytes,
                        name_of(buffer.memory)),
            "check the index against the tensor's length",
            {{running.site}, {buffer.site, "the buffer was set aside here"}}};
}

Problem past_upload(const Allocation& allocation, int64_t over_bytes) {
    return {Fault::Uninitialized,
            Severity::Warning,
            fmt::format("the scalar unit reads {} B past the {} B that the host has copied in", over_bytes,
                        allocation.uploaded_end),
            "copy all that the kernel reads, and check the index",
            {{running.site}, {allocation.site, "it was allocated here, and a new allocation is not zeroed"}}};
}

} // namespace

const UndefinedSource* UndefinedCheck::origin_of(const Storage& storage, int64_t offset, Site reader,
                                                 std::string_view name) const {
    if (const UndefinedSource* known = storage.defined->origin_at(offset)) {
        return known;
    }
    const DeclaredBuffer* buffer = core_.buffers.holding({static_cast<uint64_t>(offset), storage.memory});
    const Site buffer_site = buffer ? buffer->site : nullptr;
    return device().keep(
        {reader, fmt::format("{} read bytes of {} here that nothing had written", name, name_of(storage.memory)),
         storage.allocation ? storage.allocation->site : buffer_site});
}

// The widest gap is the likeliest fault: the others may be padding.
const UndefinedSource* UndefinedCheck::origin_of_reads(const InternedShape& reader, const Footprint& footprint) const {
    const Storage* storage = &footprint.regions.front().storage;
    isa::ByteRange widest;
    const UndefinedSource* of_mixed = nullptr;
    for (const PlacedRegion& placed : footprint.regions) {
        if (placed.region->reads()) {
            placed.for_each_gap([&](isa::ByteRange gap) {
                if (gap.end - gap.begin > widest.end - widest.begin) {
                    storage = &placed.storage;
                    widest = gap;
                }
            });
            placed.for_each_mixed([&](int64_t, MixedByte byte) { of_mixed = byte.origin; });
        }
    }
    return of_mixed && widest.end == widest.begin ? of_mixed
                                                  : origin_of(*storage, widest.begin, reader.site, reader.shape.name);
}

void UndefinedCheck::apply(const Issued& instruction, const Footprint& footprint) {
    const InternedShape& interned = *instruction.shape;
    const isa::Shape& shape = interned.shape;
    const bool reads_are_defined = footprint.reads_are_defined();
    if (reads_are_defined &&
        !(undefined_compare_ && (writes_compare_register(shape) || may_read_compare_register(shape)))) {
        core_.launch.backlog.compute(instruction, core_.vector_registers);
        footprint.mark_written(true);
        return;
    }
    core_.launch.backlog.catch_up();
    const auto stored = std::ranges::find_if(footprint.regions, [](const PlacedRegion& placed) {
        return placed.region->writes() && placed.storage.allocation;
    });
    const bool stores = stored != footprint.regions.end();
    const Share before = stores && stored->region->reads() ? undefined_share(shape, footprint) : Share{};

    const UndefinedSource* origin = reads_are_defined ? undefined_compare_ : origin_of_reads(interned, footprint);
    if (apply_to_undefined(instruction, footprint, origin, undefined_compare_lanes_)) {
        undefined_reduction_index_ = instruction.index;
        undefined_reduction_ = origin;
    }
    if (writes_compare_register(shape)) {
        undefined_compare_ = undefined_compare_lanes_ != CompareBits{} ? origin : nullptr;
    }
    if (!stores) {
        return;
    }
    const Allocation& allocation = *stored->storage.allocation;
    if (before.undefined_bytes > 0) {
        report_atomic(interned, before, allocation);
    } else if (const Share after = undefined_share(shape, footprint); after.undefined_bytes + after.mixed_bytes > 0) {
        report_store(interned, after, *origin);
    }
    // davsim does not see the host write its own memory, so that always counts as defined.
    if (allocation.placement == Placement::PinnedHost || allocation.is_image) {
        allocation.defined->set(allocation.defined->whole(), true);
    }
}

void UndefinedCheck::mark_garbage(const Issued& instruction) {
    const InternedShape& interned = *instruction.shape;
    for (const isa::Region& region : interned.garbage) {
        const UndefinedSource* origin =
            device().keep({interned.site, fmt::format("{} leaves garbage in them here", interned.shape.name)});
        const uint64_t address = core_.recorder.instructions()[instruction.index].addresses[region.operand];
        isa::for_each_run(region, address, [&](uint64_t begin, uint64_t bytes) {
            core_.resources.defined[index_of(Memory::Ub)].undefine(range_at(begin, bytes), origin);
        });
    }
}

bool UndefinedCheck::try_over_read(const Storage& storage, isa::ByteRange bytes) {
    const DeclaredBuffer* buffer = core_.buffers.last_before({static_cast<uint64_t>(bytes.begin), storage.memory});
    const int64_t end = buffer ? buffer->range().end : storage.allocation ? storage.allocation->uploaded_end : 0;
    if (end == 0 || bytes.begin < end || bytes.end > end + small_over_read_bytes) {
        return false;
    }
    core_.launch.over_reads.before_read({storage.data + bytes.begin, storage.data + bytes.end},
                                        buffer ? past_buffer(*buffer, bytes.end - end)
                                               : past_upload(*storage.allocation, bytes.end - end));
    return true;
}

void UndefinedCheck::judge_scalar_read(const Storage& storage, isa::ByteRange bytes, bool in_struct) {
    const std::byte* data = storage.data + bytes.begin;
    const auto suspect =
        std::ranges::find(reads_, running.site, [](const SuspectRead& read) { return read.problem.lines[0].site; });
    if (storage.defined->all(bytes) && !storage.defined->has_mixed(bytes)) {
        if (suspect != reads_.end() && suspect->data == data && suspect->gave_way) {
            suspect->problem.severity = Severity::Warning;
            suspect->problem.message = "this polls a flag that nothing has initialised, so it could pass too early";
            suspect->problem.fix = "zero it first, with aclrtMemset on the host";
        }
        return;
    }
    if (storage.defined->none(bytes) && try_over_read(storage, bytes)) {
        return;
    }
    const bool is_error = !in_struct && storage.defined->none(bytes);
    if (suspect != reads_.end() && (!is_error || suspect->data)) {
        return;
    }
    const auto mixed = storage.defined->mixed_in(bytes);
    const UndefinedSource* origin = mixed.empty() ? nullptr : mixed.front().second.origin;
    storage.defined->for_each_stretch(bytes, false, [&](isa::ByteRange gap) {
        origin = origin_of(storage, gap.begin, running.site, "the scalar unit");
    });
    reads_.insert(reads_.begin(),
                  {is_error ? data : nullptr,
                   undefined_problem(is_error ? Severity::Error : Severity::Warning,
                                     fmt::format("the scalar unit reads {} B of {} at offset {}, which are {}undefined",
                                                 bytes.end - bytes.begin, name_of(storage.memory), bytes.begin,
                                                 storage.defined->none(bytes) ? "" : "partly "),
                                     is_error ? "write the value before it is read, and check the index"
                                              : "this is harmless if they are padding",
                                     running.site, *origin)});
}

void UndefinedCheck::before_register_read() {
    if (undefined_reduction_ && core_.pipes.last(Pipe::Vector).index == undefined_reduction_index_) {
        device().report(
            undefined_problem(Severity::Error, "the scalar unit reads a reduction of bytes that are undefined",
                              "reduce only the elements that were written", running.site, *undefined_reduction_));
    }
}

void UndefinedCheck::before_compare_address_read() const {
    if (static_cast<uint32_t>(undefined_compare_lanes_[0]) != 0) {
        device().report(undefined_problem(
            Severity::Error, "Select takes the address of its bits from the compare register, where it is undefined",
            "write the address to the tensor that SetCmpMask is given", running.site, *undefined_compare_));
    }
}

void UndefinedCheck::destroy(isa::ByteRange bytes, std::string note) {
    DefinedBytes& defined = core_.resources.defined[index_of(Memory::Ub)];
    if (!defined.none(bytes)) {
        const UndefinedSource* origin =
            device().keep({.site = running.site, .note = std::move(note), .destroyed = true});
        defined.for_each_stretch(bytes, true, [&](isa::ByteRange data) { defined.undefine(data, origin); });
    }
}

void UndefinedCheck::note_poll() {
    for (SuspectRead& read : reads_) {
        read.gave_way = true;
    }
}

void UndefinedCheck::finish() {
    for (; !reads_.empty(); reads_.pop_back()) {
        device().report(std::move(reads_.back().problem));
    }
}

} // namespace davsim::execute

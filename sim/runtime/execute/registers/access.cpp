// A vector function's reads and writes of UB: bounds, undefined bytes, and the footprint that other pipes must keep
// clear of.
//
// A load always takes a whole register, so the last one of a row reads on into whatever follows. Those bytes count for
// nothing here unless they reach a result.
#include <algorithm>

#include <fmt/core.h>

#include "common/isa/fold.h"
#include "runtime/execute/bounds.h"
#include "runtime/execute/byte_ranges.h"
#include "runtime/execute/device.h"
#include "runtime/execute/launch.h"
#include "runtime/execute/registers/function.h"

namespace davsim::reg {
namespace {

using execute::device;
using execute::merge_ranges;

/// A place that touches more separate pieces counts as touching all between them.
constexpr size_t most_place_regions = 64;

execute::OperandUse use_of(isa::Access access, int64_t bytes, unsigned alignment_bytes = 1) {
    return {true, access == isa::Access::Read, access != isa::Access::Read, Memory::Ub, alignment_bytes, {0, bytes}};
}

} // namespace

int64_t Function::offset_of(const Place& place, Pointer pointer, unsigned alignment_bytes, isa::Access access) const {
    // A pointer into UB is the host's, or a bare offset.
    const auto bits = reinterpret_cast<uint64_t>(pointer);
    const auto offset = static_cast<int64_t>(static_cast<int32_t>(bits));
    if (bits - offset != reinterpret_cast<uint64_t>(ub_) && bits != static_cast<uint64_t>(offset)) {
        device().stop({Fault::OutOfBounds,
                       Severity::Error,
                       fmt::format("{} is given a pointer that is not into UB", place.name),
                       "copy the data to UB first, and pass the function that tensor's GetPhyAddr()",
                       {{place.site}}});
    }
    if ((offset & (alignment_bytes - 1)) != 0) {
        execute::locate(*core_, {static_cast<uint64_t>(offset)}, use_of(access, 0, alignment_bytes), place.name);
    }
    return offset;
}

void Function::check_bounds(const Place& place, isa::ByteRange bytes, isa::Access access) const {
    // UB goes on past what kernels may use, so a read need only start inside.
    if (bytes.begin < 0 || (access == isa::Access::Read ? bytes.begin >= ub_bytes_ : bytes.end > ub_bytes_)) {
        execute::locate(*core_, {static_cast<uint64_t>(bytes.begin)}, use_of(access, bytes.end - bytes.begin),
                        place.name);
    }
}

void Function::close_run(Place::Touched& touched) const {
    isa::ByteRange run = touched.open;
    if (touched.access == isa::Access::Read) {
        // What the last load reads past the end of its buffer does not count.
        const execute::DeclaredBuffer* buffer = core_->buffers.holding({static_cast<uint64_t>(touched.last_start)});
        run.end = buffer && core_->buffers.overrun_by(Memory::Ub, {touched.last_start, run.end})
                      ? std::min(run.end, buffer->range().end)
                      : run.end;
    }
    touched.closed.push_back(run);
    if (touched.closed.size() >= touched.most_closed) {
        merge_ranges(touched.closed);
        touched.most_closed = std::max(touched.most_closed, 2 * touched.closed.size());
    }
}

/// A place's accesses mostly follow one another, so they grow one open run, which is closed at a jump.
void Function::touch(Place& place, isa::ByteRange bytes, isa::Access access) {
    Place::Touched& touched = place.touched;
    if (touched.open.end == 0) {
        touching_.push_back(&place);
    } else if (bytes.begin >= touched.open.begin && bytes.begin <= touched.open.end) {
        touched.last_start = std::max(touched.last_start, bytes.begin);
        touched.open.end = std::max(touched.open.end, bytes.end);
        return;
    } else {
        close_run(touched);
    }
    touched.open = bytes;
    touched.last_start = bytes.begin;
    touched.access = access;
}

std::vector<isa::Region> Function::take_regions() {
    std::vector<isa::Region> all;
    for (Place* place : touching_) {
        Place::Touched& touched = place->touched;
        if (touched.open.end > touched.open.begin) {
            close_run(touched);
        }
        touched.open = {};
        if (touched.closed.empty()) {
            continue;
        }
        merge_ranges(touched.closed);
        const auto region_of = [&](int64_t begin, int64_t end) {
            return isa::Region{Memory::Ub, touched.access, 0, begin, static_cast<uint64_t>(end - begin)};
        };
        std::vector<isa::Region> regions;
        regions.reserve(touched.closed.size());
        for (const isa::ByteRange range : touched.closed) {
            regions.push_back(region_of(range.begin, range.end));
        }
        regions = isa::folded(regions, 0);
        if (regions.size() > most_place_regions) {
            regions = {region_of(touched.closed.front().begin, touched.closed.back().end)};
        }
        all.insert(all.end(), regions.begin(), regions.end());
        core_->launch.note_use(Memory::Ub, touched.closed.back().end);
        core_->buffers.note_access(Memory::Ub);
        touched.closed.clear();
    }
    touching_.clear();
    return all;
}

void Function::read(Place& place, int64_t offset, unsigned bytes, Staged& staged, unsigned position) {
    check_bounds(place, {offset, offset + bytes}, isa::Access::Read);
    const isa::ByteRange inside{offset, std::min(offset + bytes, ub_bytes_)};
    const auto mark = [&](isa::ByteRange gap) {
        staged.use_marks();
        std::memset(&staged.marks[position + gap.begin - offset], 1, gap.end - gap.begin);
        cause_ = {&place, "read bytes of UB here that nothing had written",
                  defined_ && gap.begin < ub_bytes_ ? defined_->origin_at(gap.begin) : nullptr};
    };
    touch(place, inside, isa::Access::Read);
    std::memcpy(&staged.bytes[position], ub_ + offset, inside.end - offset);
    if (inside.end < offset + bytes) {
        std::memset(&staged.bytes[position + inside.end - offset], 0, offset + bytes - inside.end);
        mark({inside.end, offset + bytes});
    }
    if (defined_) {
        defined_->for_each_stretch(inside, false, mark);
    }
    if (checks_) {
        check_load(place, inside, staged, position);
    }
}

const execute::UndefinedSource* Function::origin() {
    if (!cause_.origin) {
        cause_.origin = device().keep(
            cause_.place
                ? execute::UndefinedSource{cause_.place->site, fmt::format("{} {}", cause_.place->name, cause_.reason)}
                : execute::UndefinedSource{site_, "this vector function used a register that nothing had written"});
    }
    return cause_.origin;
}

void Function::write(Place& place, int64_t offset, unsigned bytes, const Staged& staged, unsigned position) {
    const isa::ByteRange range{offset, offset + bytes};
    check_bounds(place, range, isa::Access::Write);
    touch(place, range, isa::Access::Write);
    std::memcpy(ub_ + offset, &staged.bytes[position], bytes);
    if (checks_) {
        check_store(place, range);
    }
    if (!defined_) {
        return;
    }
    defined_->set(range, true);
    const uint8_t* marks = &staged.marks[position];
    for (const uint8_t* gap = marks;
         staged.has_undefined && (gap = std::find(gap, marks + bytes, 1)) != marks + bytes;) {
        const uint8_t* end = std::find(gap, marks + bytes, 0);
        defined_->undefine({offset + (gap - marks), offset + (end - marks)}, checks_ ? origin() : nullptr);
        gap = end;
    }
}

/// A load or store by the function's scalar code. This only checks and records it, and the kernel's code then makes it.
void Function::scalar_access(Site caller, const void* pointer, size_t bytes, isa::Access access) {
    const auto* data = static_cast<const std::byte*>(pointer);
    if (core_->resources.fiber.holds(data)) {
        return;
    }
    const bool reads = access == isa::Access::Read;
    if (device().memory().in_arena(pointer)) {
        // The chip's compiler reads it before the function starts.
        execute::OperandUse use = use_of(access, static_cast<int64_t>(bytes));
        use.memory = Memory::Global;
        execute::locate(*core_, gm(pointer), use, "a vector function");
        if (!reads) {
            unsupported("a store to global memory in a vector function", "store to UB, and copy from there");
        }
        core_->launch.backlog.before_access(Memory::Global, data, bytes, false);
        return;
    }
    Place& place = record(caller, nullptr, {.cost = reads ? isa::RegisterCost::Load : isa::RegisterCost::Store});
    place.name = reads ? "a scalar load" : "a scalar store";
    place.is_scalar = true;
    const int64_t offset = offset_of(place, pointer, 1, access);
    const isa::ByteRange range{offset, offset + static_cast<int64_t>(bytes)};
    execute::locate(*core_, {static_cast<uint64_t>(offset)}, use_of(access, range.end - offset), place.name);
    touch(place, range, access);
    const execute::Storage storage = execute::storage_of(*core_, Memory::Ub);
    if (reads && checks_) {
        Staged unused;
        check_load(place, {offset, offset + 1}, unused, 0);
        core_->undefined.before_scalar_read(storage, range, bytes > sizeof(uint64_t));
    } else if (reads && skips_values) {
        execute::ValueSkipping::require(storage, range, "a vector function's scalar code");
    } else if (!reads && defined_) {
        defined_->set(range, true);
    }
    if (!reads && checks_) {
        check_store(place, range);
    }
}

} // namespace davsim::reg

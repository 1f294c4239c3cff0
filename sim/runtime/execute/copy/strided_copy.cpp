// A copy along several axes, each with its own strides and padding: the instruction behind ND-DMA, DataCopy's loop mode
// and Broadcast. The values move in a recursion over the axes. The regions are sorted by stride instead, because the
// engine has a cache, and so reads global memory once and in the order of its addresses.
#include "davsim/intrinsics/strided_copy.h"

#include <algorithm>
#include <cstring>
#include <span>
#include <utility>
#include <vector>

#include "common/base/units.h"
#include "davsim/intrinsics/library.h"
#include "runtime/execute/architecture_check.h"
#include "runtime/execute/copy/atomic.h"
#include "runtime/execute/operation.h"

namespace davsim::execute {
namespace {

/// Few regions that hold `run`, repeated along all the axes. A region has only three dimensions, so the steps of any
/// further axis each get regions of their own.
std::vector<isa::Region> regions_along(isa::Region run, std::vector<isa::Dimension> axes) {
    if (std::ranges::count(axes, 0U, &isa::Dimension::count) != 0) {
        return {};
    }
    std::erase_if(axes, [](const isa::Dimension& axis) { return axis.count == 1 || axis.stride_bytes == 0; });
    std::ranges::sort(axes, {}, &isa::Dimension::stride_bytes);
    std::vector<isa::Region> regions{run};
    size_t used = 0;
    for (const isa::Dimension& axis : axes) {
        if (used == 0 && static_cast<uint64_t>(axis.stride_bytes) <= regions[0].run_bytes) {
            regions[0].run_bytes += (axis.count - 1) * axis.stride_bytes;
        } else if (used < run.dimensions.size()) {
            regions[0].dimensions[used++] = axis;
        } else {
            for (size_t i = 0, inner = regions.size(); i < inner * (axis.count - 1); ++i) {
                regions.push_back(isa::Region(regions[i]));
                regions.back().offset_bytes += axis.stride_bytes;
            }
        }
    }
    return regions;
}

uint64_t padded_count(const CopyAxis& axis) { return uint64_t{axis.before} + axis.count + axis.after; }

struct CopyAlongAxes {
    StridedCopy copy;
    Memory from;
    Memory to;
    std::array<uint8_t, 6> unused{};

    /// What is written, if the first axis had only `count` steps from `first` on.
    std::vector<isa::Region> written(uint64_t first, uint64_t count) const {
        std::vector<isa::Dimension> axes;
        for (const CopyAxis& axis : copy.axes) {
            axes.push_back({axes.empty() ? count : padded_count(axis), int64_t(axis.destination_stride_bytes)});
        }
        return regions_along({to, access_of(copy.atomic), 0, int64_t(first) * axes[0].stride_bytes, copy.element_bytes},
                             axes);
    }

    uint64_t tail_offset_bytes() const {
        return uint64_t{copy.axes[0].count} * copy.axes[1].count * copy.element_bytes;
    }

    std::vector<isa::Region> tails() const {
        std::vector<isa::Dimension> axes{{copy.tail_elements, copy.element_bytes}};
        for (const CopyAxis& axis : std::span(copy.axes).subspan(2)) {
            axes.push_back({axis.count, int64_t(axis.destination_stride_bytes)});
        }
        return regions_along({to, isa::Access::Write, 0, int64_t(tail_offset_bytes()), copy.element_bytes}, axes);
    }

    isa::Shape describe() const {
        require_supported(copy.atomic);
        isa::Shape shape;
        shape.name = "DataCopy";
        shape.opcode = isa::Opcode::Transfer;
        shape.pipe = pipe_between(from, to, shape.name);
        shape.transfer = {.from = from, .to = to, .atomic = copy.atomic.operation, .bypass_l2 = copy.bypass_l2};
        std::vector<isa::Dimension> axes;
        double elements = 1;
        for (const CopyAxis& axis : copy.axes) {
            axes.push_back({axis.count, int64_t(axis.source_stride_bytes)});
            elements *= static_cast<double>(padded_count(axis));
        }
        if (constexpr double more_than_any_ub = 1 << 24; elements > more_than_any_ub) {
            stop({Fault::OutOfBounds, Severity::Error, "DataCopy's loops move more elements than UB holds"});
        }
        // The source comes first, so that propagation.cpp does not take this for a plain copy of run to run.
        shape.regions = regions_along({from, isa::Access::Read, 1, 0, copy.element_bytes}, axes);
        if (shape.regions.empty()) {
            return shape;
        }
        shape.transfer.bursts = shape.regions.size() * shape.regions[0].runs();
        shape.transfer.bytes = static_cast<uint64_t>(elements) * copy.element_bytes;
        if (shape.pipe == Pipe::Vector) {
            const uint64_t bytes = std::exchange(shape.transfer, {}).bytes;
            shape.name = "Broadcast";
            shape.opcode = isa::Opcode::Vector;
            shape.vector = {.cost = isa::VectorCost::Move,
                            .type = DataType::U8,
                            .repeats = static_cast<uint32_t>(ceil_div<uint64_t>(bytes, repeat_bytes)),
                            .elements = bytes};
        }
        std::ranges::copy(written(0, padded_count(copy.axes[0])), std::back_inserter(shape.regions));
        std::ranges::copy(tails(), std::back_inserter(shape.regions));
        return shape;
    }

    std::vector<isa::Region> garbage() const {
        if (copy.pad != StridedCopy::Pad::Undefined) {
            return {};
        }
        const CopyAxis& row = copy.axes[0];
        std::vector<isa::Region> regions = tails();
        std::ranges::copy(written(0, row.before), std::back_inserter(regions));
        std::ranges::copy(written(row.before + row.count, row.after), std::back_inserter(regions));
        return regions;
    }

    /// Moves the axes from `level` down, and one element at -1. With a null source it writes padding.
    void move(int level, std::byte* destination, const std::byte* source) const {
        const size_t bytes = copy.element_bytes;
        if (level < 0) {
            write_combined(destination, source ? source : reinterpret_cast<const std::byte*>(&copy.pad_bits), bytes,
                           copy.atomic);
            return;
        }
        const CopyAxis& axis = copy.axes[level];
        const bool is_run =
            level == 0 && source && axis.source_stride_bytes == bytes && axis.destination_stride_bytes == bytes;
        for (uint64_t step = 0; step < padded_count(axis); ++step) {
            std::byte* target = destination + step * axis.destination_stride_bytes;
            if (is_run && step == axis.before) {
                write_combined(target, source, axis.count * bytes, copy.atomic);
                step += axis.count - 1;
                continue;
            }
            const uint64_t nearest = std::clamp<uint64_t>(step, axis.before, axis.before + axis.count - 1);
            const bool reads = source && (nearest == step || copy.pad == StridedCopy::Pad::Nearest);
            move(level - 1, target, reads ? source + (nearest - axis.before) * axis.source_stride_bytes : nullptr);
        }
        for (size_t i = 0; level == 1 && i < copy.tail_elements; ++i) {
            move(-1, destination + tail_offset_bytes() + i * bytes, nullptr);
        }
    }

    void apply(const Operands& at) const { move(StridedCopy::most_axes - 1, at[0], at[1]); }
};

} // namespace
} // namespace davsim::execute

namespace davsim {

void copy_strided(Address destination, Address source, StridedCopy copy) {
    const LibraryCall call;
    copy.bypass_l2 = destination.bypass_l2 || source.bypass_l2;
    execute::issue(execute::CopyAlongAxes{copy, source.memory, destination.memory}, destination, source);
}

} // namespace davsim

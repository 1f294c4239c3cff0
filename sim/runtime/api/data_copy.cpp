// DataCopy, DataCopyPad and Fill, and the core's atomic mode and pad value, which they depend on.
//
// Each call becomes Bursts: so many runs of bytes, with a stride on either side. Ascend C's parameters give the gap
// between runs, in blocks of 32 B for DataCopy and for local memory, and in bytes for DataCopyPad's side in global
// memory. Bursts give the distance from start to start, always in bytes.
#include "ascendc/data_copy.h"

#include <algorithm>
#include <string>
#include <vector>

#include <fmt/core.h>

#include "ascendc/data_copy_layout.h"
#include "ascendc/pipe.h"
#include "common/base/names.h"
#include "common/base/units.h"
#include "davsim/architecture.h"
#include "davsim/checks.h"
#include "davsim/intrinsics/vector.h"
#include "davsim/rules.h"
#include "runtime/api/matmul/tscm.h"
#include "runtime/api/strided_copies.h"

namespace davsim::ascendc {
namespace {

struct CopyRegisters {
    AtomicMode atomic;
    Atomic last_operation = Atomic::Add; ///< What applies when only a type is set
    uint64_t pad_bits = unset_padding;
    Site atomic_site = nullptr; ///< The line that last set the mode

    /// Runs when the block ends, and warns of a mode that is left on.
    ~CopyRegisters() {
        if (atomic.operation != Atomic::None && is_checking()) {
            report({.kind = Fault::FlagMisuse,
                    .severity = Severity::Warning,
                    .message = "the atomic mode is still on when the kernel ends, so the next kernel's stores could "
                               "be atomic too",
                    .fix = "call SetAtomicNone after the last atomic store",
                    .site = atomic_site});
        }
    }
};

uint32_t burst_count(uint16_t blockCount) { return checked(Rule::BurstCount, blockCount); }

/// On the Ascend 950 a gap may be as low as minus the burst's length, so that bursts overlap. A negative gap arrives as
/// a 32-bit number that has wrapped around.
uint64_t global_stride(uint32_t bytes, uint64_t gap) {
    const bool is_negative = bytes + gap > UINT32_MAX && chip_has(Feature::RegisterVectors);
    return is_negative ? static_cast<uint32_t>(bytes + gap) : bytes + gap;
}

/// Reports an atomic store of another type than the mode's. Kernels often move any data as bytes or unsigned words, so
/// only a tensor of a type that is itself used for atomics counts as a mistake.
void check_atomic_type(Address destination, DataType type) {
    using enum DataType;
    const AtomicMode mode = destination.memory == Memory::Global ? atomic_mode() : AtomicMode{};
    if (mode.operation != Atomic::None && mode.type != type &&
        (type == F16 || type == Bf16 || type == F32 || type == I16 || type == I32)) {
        report_breach(Rule::AtomicType, {name_of(type), name_of(mode.type)});
    }
}

void copy_blocks(Address destination, Address source, const Bursts& bursts) {
    if (mm::is_tscm_copy(destination) && bursts.count != 0) {
        mm::copy_to_tscm(source, (bursts.count - 1) * bursts.source_stride_bytes + bursts.bytes,
                         [=](Address from) { copy(destination, from, bursts); });
        return;
    }
    if (is_in_loop_mode(destination, source)) {
        return copy_in_loops(destination, source, bursts, {});
    }
    copy(destination, source, bursts, destination.memory == Memory::Global ? atomic_mode() : AtomicMode{});
}

/// The positions along one dimension at which a slice's bursts start.
struct SliceWalk {
    uint64_t first_bytes;
    uint64_t step_bytes;
    uint64_t count;
};

std::vector<SliceWalk> walks_of(Slice slice, uint32_t dimensions, uint32_t element_bytes) {
    const AscendC::ShapeInfo shape = kept_shape(slice.shape);
    std::vector<SliceWalk> walks;
    uint64_t unit_bytes = element_bytes;
    for (uint32_t i = 0; i < dimensions; ++i) {
        const AscendC::SliceInfo& info = slice.dimensions[i];
        const uint64_t length = i == 0 ? uint64_t{info.burstLen} * block_bytes / element_bytes : 1;
        const uint64_t extent = info.shapeValue != 0 ? info.shapeValue : shape.shape[i];
        if (length == 0 || info.endIndex < info.startIndex || (i > 0 && info.burstLen != 1) ||
            (extent == 0 && i + 1 < dimensions)) {
            unsupported("a SliceInfo that is empty, has no shapeValue, or has a burstLen other than 1 in an outer "
                        "dimension");
        }
        const uint64_t step = length + info.stride;
        const uint64_t covered = uint64_t{info.endIndex} - info.startIndex + 1 + info.stride;
        check_rule(Rule::SliceOfWholeBursts, covered % step == 0);
        walks.push_back({info.startIndex * unit_bytes, step * unit_bytes, covered / step});
        unit_bytes *= extent;
    }
    return walks;
}

/// Where row `row` of a slice starts. A row is all the bursts of the innermost dimension.
uint64_t slice_row_offset(const std::vector<SliceWalk>& walks, uint64_t row) {
    uint64_t offset = walks.front().first_bytes;
    for (size_t i = 1; i < walks.size(); ++i) {
        offset += walks[i].first_bytes + row % walks[i].count * walks[i].step_bytes;
        row /= walks[i].count;
    }
    return offset;
}

} // namespace

AtomicMode atomic_mode() { return core_state<CopyRegisters>().atomic; }

void set_atomic_mode(AtomicMode mode) {
    const LibraryCall call;
    auto& registers = core_state<CopyRegisters>();
    registers.atomic = mode;
    registers.atomic_site = current_site();
    if (mode.operation != Atomic::None) {
        registers.last_operation = mode.operation;
    }
}

void set_atomic_type(DataType type) {
    const LibraryCall call;
    set_atomic_mode({type == DataType::None ? Atomic::None : core_state<CopyRegisters>().last_operation, type});
}

void set_atomic_operation(Atomic operation) {
    const LibraryCall call;
    core_state<CopyRegisters>().last_operation = operation;
    set_atomic_type(atomic_mode().type);
}

uint64_t pad_value() { return core_state<CopyRegisters>().pad_bits; }

void set_pad_value(uint64_t bits) { core_state<CopyRegisters>().pad_bits = bits; }

void data_copy(Address destination, Address source, uint64_t bytes, DataType type) {
    const LibraryCall call;
    check_atomic_type(destination, type);
    const uint64_t tail_bytes = bytes % block_bytes;
    if (tail_bytes != 0) {
        const std::string message = fmt::format(
            "DataCopy moves whole blocks of 32 B, so it drops the last {} B of these {} B", tail_bytes, bytes);
        report({.kind = Fault::Truncated,
                .severity = Severity::Warning,
                .message = message.c_str(),
                .fix = "use DataCopyPad, or round the count up to a whole block"});
    }
    const auto blocks = narrow<uint16_t>(static_cast<int64_t>(bytes / block_bytes), "DataCopy's length in blocks");
    copy_blocks(destination, source, {.bytes = blocks * block_bytes});
}

void data_copy(Address destination, Address source, AscendC::DataCopyParams params, DataType type) {
    const LibraryCall call;
    check_atomic_type(destination, type);
    if (destination.memory == Memory::Bias || destination.memory == Memory::FixBuffer) {
        data_copy_to_table(destination, source, params);
        return;
    }
    const uint32_t bytes = params.blockLen * block_bytes;
    copy_blocks(destination, source,
                {.count = burst_count(params.blockCount),
                 .bytes = bytes,
                 .destination_stride_bytes = bytes + params.dstStride * block_bytes,
                 .source_stride_bytes = bytes + params.srcStride * block_bytes});
}

void data_copy_pad(Address destination, Address source, const AscendC::DataCopyExtParams& params, PadRequest pad,
                   DataType type) {
    const LibraryCall call;
    check_atomic_type(destination, type);
    auto& registers = core_state<CopyRegisters>();
    if (pad.has_value) {
        registers.pad_bits = pad.bits;
    }
    const uint32_t left_bytes = pad.left_elements * pad.element_bytes;
    const uint32_t right_bytes = pad.right_elements * pad.element_bytes;
    checked(Rule::PadMargin, std::max(left_bytes, right_bytes));
    const uint32_t bytes = checked(Rule::PaddedLength, params.blockLen);
    check_rule(Rule::PaddedWholeElements, bytes % pad.element_bytes == 0);
    if (pad.element_bytes == sizeof(uint64_t) && left_bytes + right_bytes != 0) {
        check_rule(Rule::WidePadValue, registers.pad_bits >> 32U == (registers.pad_bits & UINT32_MAX));
    }
    const auto stride = [&](Address side, uint64_t gap) {
        return side.memory == Memory::Global
                   ? global_stride(bytes, gap)
                   : round_up(left_bytes + bytes + right_bytes, block_bytes) + gap * block_bytes;
    };
    const Bursts bursts{burst_count(params.blockCount), bytes, stride(destination, params.dstStride),
                        stride(source, params.srcStride)};
    const Padding padding{pad.element_bytes, static_cast<uint8_t>(left_bytes), static_cast<uint8_t>(right_bytes),
                          registers.pad_bits};
    if (is_in_loop_mode(destination, source)) {
        return copy_in_loops(destination, source, bursts, padding);
    }
    copy_padded(destination, source, bursts, padding, registers.atomic);
}

void data_copy_compact(Address destination, Address source, const AscendC::DataCopyExtParams& params, PadRequest pad) {
    const LibraryCall call;
    auto& registers = core_state<CopyRegisters>();
    if (pad.has_value) {
        registers.pad_bits = pad.bits;
    }
    const uint32_t bytes = checked(Rule::PaddedLength, params.blockLen);
    check_rule(Rule::PaddedWholeElements, bytes % pad.element_bytes == 0);
    const auto stride = [&](Address side, uint32_t gap) {
        return side.memory == Memory::Global ? global_stride(bytes, gap) : bytes;
    };
    copy_in_loops(destination, source,
                  {burst_count(params.blockCount), bytes, stride(destination, params.dstStride),
                   stride(source, params.srcStride)},
                  {.element_bytes = pad.element_bytes, .bits = registers.pad_bits}, true);
}

void data_copy_slice(Address destination, Address source, Slice to, Slice from, uint32_t dimensions,
                     uint32_t element_bytes) {
    const LibraryCall call;
    if (dimensions == 0 || dimensions > AscendC::ShapeInfo::most_dimensions) {
        unsupported("a slice with no dimensions, or more than 8,");
    }
    const std::vector<SliceWalk> written = walks_of(to, dimensions, element_bytes);
    const std::vector<SliceWalk> read = walks_of(from, dimensions, element_bytes);
    uint64_t rows = 1;
    for (uint32_t i = 0; i < dimensions; ++i) {
        if (written[i].count != read[i].count || to.dimensions[i].burstLen != from.dimensions[i].burstLen) {
            unsupported("a copy between slices of different shapes", "give both the same number and length of bursts");
        }
        rows *= i == 0 ? 1 : read[i].count;
    }
    const Bursts row_bursts{static_cast<uint32_t>(read[0].count), from.dimensions[0].burstLen * block_bytes,
                            written[0].step_bytes, read[0].step_bytes};
    for (uint64_t row = 0; row < rows; ++row) {
        copy_blocks(destination + static_cast<int64_t>(slice_row_offset(written, row)),
                    source + static_cast<int64_t>(slice_row_offset(read, row)), row_bursts);
    }
}

/// Fills the spare UB with the value, and copies that out as often as it takes.
void fill_global(Address destination, uint64_t elements, uint32_t element_bytes, uint64_t bits) {
    const LibraryCall call;
    if (element_bytes == sizeof(uint64_t) && bits >> 32U != (bits & UINT32_MAX)) {
        unsupported("Fill with a 64-bit value whose halves differ");
    }
    for (uint32_t width = element_bytes; width < sizeof(uint32_t); width *= 2) {
        bits |= bits << (8 * width);
    }
    const uint64_t bytes = elements * element_bytes;
    if (bytes == 0 || !this_core().has(CoreKind::Vector)) {
        return;
    }
    const LocalView spare = spare_view(AscendC::TPosition::VECCALC);
    if (spare.bytes == 0) {
        stop({.kind = Fault::Capacity,
              .message = "Fill needs spare UB, and none is left",
              .fix = "call it before InitBuffer"});
    }
    const auto piece_bytes = static_cast<uint32_t>(std::min<uint64_t>({bytes, spare.bytes, 255 * repeat_bytes}));
    const auto hand_over = [](AscendC::HardEvent event) {
        const int id = fetch_event_id(event);
        set_flag(sender_of(event), receiver_of(event), id);
        wait_flag(sender_of(event), receiver_of(event), id);
    };
    elementwise<uint32_t>(VectorOp::Duplicate, ceil_div(piece_bytes, 4U), spare.address(), static_cast<uint32_t>(bits));
    hand_over(AscendC::HardEvent::V_MTE3);
    for (uint64_t done = 0; done < bytes; done += piece_bytes) {
        const auto length = static_cast<uint32_t>(std::min<uint64_t>(piece_bytes, bytes - done));
        copy_padded(destination + static_cast<int64_t>(done), spare.address(), {.bytes = length}, {}, atomic_mode());
    }
    hand_over(AscendC::HardEvent::MTE3_S);
}

} // namespace davsim::ascendc

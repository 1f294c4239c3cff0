// Fixpipe, and DataCopy out of L0C. Both move a product from L0C, and may scale it, convert it and change its layout on
// the way.
//
// L0C holds a matrix as strips of 16 columns. `drain_of` turns the parameters of either chip into one cube::Drain,
// whose strides are in bytes. The two calls differ in where the scales and the number of matrices come from: Fixpipe
// has them as parameters and sets the core's registers, while DataCopy reads what was set there before.
#include <algorithm>
#include <cmath>
#include <optional>

#include "ascendc/ascend950/fixpipe.h"
#include "ascendc/data_copy.h"
#include "common/base/units.h"
#include "davsim/architecture.h"
#include "davsim/intrinsics/fractal.h"
#include "davsim/intrinsics/sync.h"
#include "runtime/api/cube/fields.h"

namespace davsim::ascendc {
namespace {

using AscendC::CO2Layout;
using cube::DrainedMatrices;
using cube::Layout;
using cube::Receiver;
using cube::Scaling;

constexpr uint32_t strip_columns = fractal_side;
constexpr uint32_t l0c_row_bytes = strip_columns * sizeof(float);
constexpr uint32_t l0c_fractal_bytes = strip_columns * l0c_row_bytes;

/// On the chip each holds garbage until something sets it, so using an empty one stops the program.
struct FixpipeRegisters {
    std::optional<DrainedMatrices> matrices;
    std::optional<uint64_t> uniform_scale;
    std::optional<Address> column_scales;
};

template <typename T>
T required(const std::optional<T>& value, const char* message, const char* fix) {
    if (!value) {
        stop({.kind = Fault::Uninitialized, .message = message, .fix = fix});
    }
    return *value;
}

struct QuantMode {
    DataType from; ///< None: any type stays as it is
    DataType to;   ///< I8: a byte of either sign
    Scaling scaling;
};

/// Indexed by QuantMode_t.
constexpr QuantMode quant_modes[] = {
    {DataType::None, DataType::None, Scaling::None},       {DataType::F32, DataType::F16, Scaling::None},
    {DataType::F32, DataType::Bf16, Scaling::None},        {DataType::I32, DataType::F16, Scaling::Uniform},
    {DataType::I32, DataType::F16, Scaling::PerColumn},    {DataType::F32, DataType::I8, Scaling::Uniform},
    {DataType::F32, DataType::I8, Scaling::PerColumn},     {DataType::I32, DataType::I8, Scaling::Uniform},
    {DataType::I32, DataType::I8, Scaling::PerColumn},     {DataType::I32, DataType::I16, Scaling::Uniform},
    {DataType::I32, DataType::I16, Scaling::PerColumn},    {DataType::F32, DataType::F16, Scaling::Uniform},
    {DataType::F32, DataType::F16, Scaling::PerColumn},    {DataType::F32, DataType::Bf16, Scaling::Uniform},
    {DataType::F32, DataType::Bf16, Scaling::PerColumn},   {DataType::F32, DataType::F32, Scaling::Uniform},
    {DataType::F32, DataType::F32, Scaling::PerColumn},    {DataType::I32, DataType::Bf16, Scaling::Uniform},
    {DataType::I32, DataType::Bf16, Scaling::PerColumn},   {DataType::F32, DataType::F8E4M3, Scaling::Uniform},
    {DataType::F32, DataType::F8E4M3, Scaling::PerColumn}, {DataType::F32, DataType::HiF8, Scaling::Uniform},
    {DataType::F32, DataType::HiF8, Scaling::PerColumn},
};

Scaling scaling_of(QuantMode_t number, const cube::DrainEnds& ends) {
    if (number >= std::size(quant_modes)) {
        unsupported(number <= VQF322HIF8_PRE_HYBRID ? "HiF8's hybrid rounding" : "this value of quantPre");
    }
    if (number >= QF322F16_PRE) {
        require_feature(Feature::WideFixpipe, "this value of quantPre", "convert on the Vector unit");
    }
    const QuantMode& mode = quant_modes[number];
    const DataType to = ends.to_type == DataType::U8 ? DataType::I8 : ends.to_type;
    if (number == NoQuant ? ends.from_type != ends.to_type : ends.from_type != mode.from || to != mode.to) {
        unsupported("a quantPre that does not match the tensors' element types",
                    "the chip infers no conversion: from float use F322F16, F322BF16 or QF322B8_PRE, from int32_t "
                    "DEQF16 or REQ8, and between like types NoQuant");
    }
    return mode.scaling;
}

void check_scale(const cube::Drain& drain) {
    const float scale = bits_to_float(static_cast<uint32_t>(drain.scale));
    // For int16_t the field is a shift.
    check_rule(Rule::FixpipeScale, drain.to == DataType::I16 || scale == 0 || std::isnormal(scale));
}

/// Which of the two Vector cores gets a result that goes straight to UB, or how they share it.
Receiver ub_receiver_of(const cube::DrainFields& fields, CO2Layout layout, uint64_t element_bytes) {
    if (fields.dualDstCtl > 2 || fields.subBlockId > 1) {
        unsupported("a dualDstCtl above 2, or a subBlockId above 1,");
    }
    if (layout != CO2Layout::NZ) {
        checked(Rule::UbRowBytes, (layout == CO2Layout::ROW_MAJOR ? fields.nSize : fields.mSize) * element_bytes);
    }
    if (fields.dualDstCtl == 0) {
        return static_cast<Receiver>(fields.subBlockId);
    }
    check_rule(Rule::SplitIsPlain, fields.quantPre == NoQuant && !fields.reluEn);
    const bool by_rows = fields.dualDstCtl == 1;
    checked(by_rows ? Rule::SplitRows : Rule::SplitColumns, by_rows ? fields.mSize : fields.nSize);
    return by_rows ? Receiver::SplitRows : Receiver::SplitColumns;
}

/// The parameters of Atlas A2 count strips of Nz in blocks, and those of the 950 in elements.
enum class StripUnit : uint8_t { Blocks, Elements };

cube::Drain drain_of(const cube::DrainEnds& ends, const cube::DrainFields& fields, DrainedMatrices matrices,
                     CO2Layout layout, StripUnit unit) {
    const bool is_wide = chip_has(Feature::WideFixpipe);
    if (ends.to.memory == Memory::L1 && !is_wide && bits_of(ends.to_type) == 32) {
        unsupported("a 32-bit result on its way from L0C to L1",
                    "convert it with quantPre, or go through global memory");
    }
    const bool is_nz = layout == CO2Layout::NZ;
    const bool is_split = fields.isChannelSplit && ends.to.memory != Memory::Ub;
    if (!is_nz && is_split) {
        unsupported("a channel split of row-major output", "use CFG_NZ");
    }
    if (is_nz) {
        checked(is_split ? Rule::FixpipeSplitColumns : Rule::FixpipeNzColumns, fields.nSize);
        check_rule(Rule::SplitWithoutUnitFlag, !is_split || fields.unitFlag == 0);
    }
    if (matrices.row_step == 0) {
        unsupported("a column-major Fixpipe with a srcNzC0Stride of 0", "set it to 1 to take every row");
    }
    check_rule(Rule::RowStepWithoutUnitFlag, matrices.row_step == 1 || fields.unitFlag == 0);
    const uint64_t element_bytes = bits_of(ends.to_type) / 8;
    const uint32_t count = is_nz ? std::min<uint32_t>(matrices.count, 1) : matrices.count;
    return {.from = ends.from_type,
            .to = ends.to_type,
            .rows = fields.mSize,
            .columns = static_cast<uint16_t>(checked(Rule::FixpipeColumns, fields.nSize)),
            .from_strip_rows = fields.srcStride,
            .to_stride_bytes = fields.dstStride * (is_nz && unit == StripUnit::Blocks ? block_bytes : element_bytes),
            .layout = layout == CO2Layout::ROW_MAJOR ? Layout::RowMajor
                      : !is_nz                       ? Layout::ColumnMajor
                      : is_split                     ? Layout::NzSplit
                                                     : Layout::Nz,
            .relu = fields.reluEn,
            .unit_flag = unit_flag_field(fields.unitFlag),
            .scaling = scaling_of(fields.quantPre, ends),
            .scale = fields.deqScalar,
            .matrices = count,
            .from_matrix_stride_bytes =
                count > 1 ? matrices.source_stride * (is_wide ? l0c_row_bytes : l0c_fractal_bytes) : 0,
            .to_matrix_stride_bytes = count > 1 ? matrices.destination_stride * element_bytes : 0,
            .atomic = atomic_mode(),
            .saturate = saturates_floats(),
            .from_row_step = matrices.row_step,
            .receiver = ends.to.memory == Memory::Ub ? ub_receiver_of(fields, layout, element_bytes) : Receiver::First};
}

/// Loads the scales from L1 and drains their columns, as many at a time as the FixPipe's buffer has room for. That is a
/// multiple of 32, because a result of bytes merges two strips into one.
void drain_with_scales(const cube::DrainEnds& ends, Address scales, const cube::Drain& whole) {
    constexpr uint32_t merged_columns = 2 * strip_columns;
    const Address table{0, Memory::FixBuffer};
    const uint32_t step =
        std::max<uint32_t>(1, memory_bytes(table.memory) / sizeof(uint64_t) / merged_columns) * merged_columns;
    const int64_t element_bytes = bits_of(whole.to) / 8;
    for (int64_t first = 0; first < whole.columns; first += step) {
        cube::Drain part = whole;
        part.columns = std::min<int64_t>(step, whole.columns - first);
        const uint32_t scale_bytes = round_up(part.columns, strip_columns) * sizeof(uint64_t);
        cube::load_table(table, scales + first * int64_t{sizeof(uint64_t)}, {.bytes = scale_bytes});
        barrier(Pipe::Fixpipe);
        const int64_t done_bytes = first * element_bytes;
        const auto to_stride_bytes = static_cast<int64_t>(whole.to_stride_bytes);
        const bool has_wide_strips = whole.layout == Layout::Nz && element_bytes == sizeof(float);
        const int64_t strides =
            whole.layout == Layout::ColumnMajor ? first : done_bytes / (has_wide_strips ? l0c_row_bytes : block_bytes);
        cube::fixpipe(ends.to + (whole.layout == Layout::RowMajor ? done_bytes : strides * to_stride_bytes),
                      ends.from + first / strip_columns * whole.from_strip_rows * l0c_row_bytes, part, table);
        barrier(Pipe::Fixpipe);
    }
    core_state<FixpipeRegisters>().column_scales = table;
}

/// Fixpipe sets for itself the registers that DataCopy only reads.
void drain_and_set_registers(const cube::DrainEnds& ends, const Address* scales, const cube::Drain& drain,
                             DrainedMatrices matrices) {
    auto& registers = core_state<FixpipeRegisters>();
    if (drain.layout == Layout::RowMajor) {
        registers.matrices = matrices;
    }
    if (drain.scaling == Scaling::Uniform) {
        registers.uniform_scale = drain.scale;
        check_scale(drain);
    }
    if (drain.scaling != Scaling::PerColumn) {
        fixpipe(ends.to, ends.from, drain);
    } else if (scales) {
        drain_with_scales(ends, *scales, drain);
    } else {
        fixpipe(ends.to, ends.from, drain,
                required(registers.column_scales, "Fixpipe's quantPre needs scales, but nothing has set them",
                         "pass the scales, in L1, before the parameters, or call SetFixPipeConfig first"));
    }
}

void drain_by_registers(const cube::DrainEnds& ends, const cube::DrainFields& fields, bool to_rows, StripUnit unit) {
    const auto& registers = core_state<FixpipeRegisters>();
    const DrainedMatrices matrices =
        to_rows ? required(registers.matrices, "DataCopy has nz2ndEn, but nothing has set the number of matrices",
                           "call SetFixpipeNz2ndFlag first")
                : DrainedMatrices{};
    cube::Drain drain = drain_of(ends, fields, matrices, to_rows ? CO2Layout::ROW_MAJOR : CO2Layout::NZ, unit);
    Address scales;
    if (drain.scaling == Scaling::Uniform) {
        drain.scale = required(registers.uniform_scale, "DataCopy's quantPre needs a scale, but nothing has set one",
                               "call SetFixpipePreQuantFlag first");
        check_scale(drain);
    } else if (drain.scaling == Scaling::PerColumn) {
        scales = required(registers.column_scales, "DataCopy's quantPre needs scales, but nothing has set them",
                          "call SetFixPipeConfig first");
    }
    fixpipe(ends.to, ends.from, drain, scales);
}

} // namespace

QuantMode_t quant_mode_for(DataType from, DataType to, Scaling scaling) {
    if (from == to && scaling == Scaling::None) {
        return NoQuant;
    }
    const auto* mode = std::ranges::find_if(quant_modes, [&](const QuantMode& one) {
        return one.from == from && one.to == (to == DataType::U8 ? DataType::I8 : to) && one.scaling == scaling;
    });
    if (mode == std::end(quant_modes)) {
        unsupported("This conversion on the way out of L0C",
                    "without a scale, only float to half or bfloat16_t exists");
    }
    return static_cast<QuantMode_t>(mode - quant_modes);
}

void set_drained_matrices(uint16_t matrices, uint16_t source_stride, uint32_t destination_stride) {
    const LibraryCall call(LibraryCost::Call);
    core_state<FixpipeRegisters>().matrices = {matrices, source_stride, destination_stride};
}

void set_uniform_scale(uint64_t word) {
    const LibraryCall call(LibraryCost::Call);
    core_state<FixpipeRegisters>().uniform_scale = word;
}

void set_column_scales(Address scales, bool clears_unit_flags) {
    const LibraryCall call(LibraryCost::Call);
    core_state<FixpipeRegisters>().column_scales = scales;
    if (clears_unit_flags) {
        cube::clear_unit_flags();
    }
}

} // namespace davsim::ascendc

namespace davsim::cube {

void ascendc_fixpipe(const DrainEnds& ends, const Address* scales, const AscendC::FixpipeConfig& config,
                     const AscendC::FixpipeParamsV220& params) {
    const LibraryCall call;
    const DrainFields fields{params.nSize,
                             params.mSize,
                             params.srcStride,
                             params.dstStride,
                             params.quantPre,
                             params.deqScalar,
                             params.reluEn,
                             params.unitFlag,
                             0,
                             0,
                             params.isChannelSplit};
    const DrainedMatrices matrices{params.ndNum, params.srcNdStride, params.dstNdStride};
    // With these parameters the path to L1 makes no rows, and ignores the request.
    const auto layout = ends.to.memory == Memory::L1 ? AscendC::CO2Layout::NZ : config.format;
    ascendc::drain_and_set_registers(
        ends, scales, ascendc::drain_of(ends, fields, matrices, layout, ascendc::StripUnit::Blocks), matrices);
}

void ascendc_fixpipe(const DrainEnds& ends, const Address* scales, const AscendC::FixpipeConfig& config,
                     const DrainFields& fields, DrainedMatrices matrices) {
    const LibraryCall call;
    if (config.isToUB != (ends.to.memory == Memory::Ub)) {
        unsupported("a Fixpipe whose config has an isToUB that does not match its destination",
                    "for UB, pass a FixpipeConfig{layout, true}, and for other memories CFG_ROW_MAJOR or its like");
    }
    ascendc::drain_and_set_registers(
        ends, scales, ascendc::drain_of(ends, fields, matrices, config.format, ascendc::StripUnit::Elements), matrices);
}

void ascendc_copy_out(const DrainEnds& ends, const AscendC::DataCopyCO12DstParams& params) {
    const LibraryCall call;
    if (params.clipReluPre != 0 || params.eltWiseOp != 0 || params.reluPre > 1) {
        unsupported("DataCopy with clipReluPre, eltWiseOp or a reluPre above 1", "Atlas A2 has only the plain ReLU");
    }
    ascendc::drain_by_registers(ends,
                                {params.nSize, params.mSize, params.srcStride, params.dstStride, params.quantPre, 0,
                                 params.reluPre != 0, params.unitFlag, 0, 0, params.channelSplit},
                                params.nz2ndEn && ends.to.memory != Memory::L1, ascendc::StripUnit::Blocks);
}

void ascendc_copy_out(const DrainEnds& ends, const DrainFields& fields, bool to_rows) {
    const LibraryCall call;
    ascendc::drain_by_registers(ends, fields, to_rows, ascendc::StripUnit::Elements);
}

} // namespace davsim::cube

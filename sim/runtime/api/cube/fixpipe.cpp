#include "ascendc/fixpipe.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "ascendc/data_copy.h"
#include "common/base/units.h"
#include "davsim/intrinsics/fractal.h"
#include "davsim/intrinsics/sync.h"
#include "runtime/api/cube/fields.h"

namespace davsim::ascendc {
namespace {

using cube::Layout;
using cube::Scaling;

constexpr uint32_t strip_columns = 16;
constexpr uint32_t l0c_row_bytes = strip_columns * sizeof(float);
constexpr uint32_t l0c_fractal_bytes = strip_columns * l0c_row_bytes;

struct DrainedMatrices {
    uint16_t count = 1;
    uint16_t source_stride = 0;
    uint16_t destination_stride = 0;
};

/// Each is garbage until something sets it.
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

/// By QuantMode_t.
constexpr QuantMode quant_modes[] = {
    {DataType::None, DataType::None, Scaling::None},    {DataType::F32, DataType::F16, Scaling::None},
    {DataType::F32, DataType::Bf16, Scaling::None},     {DataType::I32, DataType::F16, Scaling::Uniform},
    {DataType::I32, DataType::F16, Scaling::PerColumn}, {DataType::F32, DataType::I8, Scaling::Uniform},
    {DataType::F32, DataType::I8, Scaling::PerColumn},  {DataType::I32, DataType::I8, Scaling::Uniform},
    {DataType::I32, DataType::I8, Scaling::PerColumn},  {DataType::I32, DataType::I16, Scaling::Uniform},
    {DataType::I32, DataType::I16, Scaling::PerColumn},
};

Scaling scaling_of(QuantMode_t number, const cube::DrainEnds& ends) {
    if (number >= std::size(quant_modes)) {
        unsupported("this value of quantPre");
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

cube::Drain drain_of(const cube::DrainEnds& ends, const AscendC::FixpipeParamsV220& params, bool to_rows) {
    if (ends.to.memory == Memory::L1 && bits_of(ends.to_type) == 32) {
        unsupported("a 32-bit result on its way from L0C to L1",
                    "convert it with quantPre, or go through global memory");
    }
    // The path to L1 cannot make rows, and ignores the request.
    const bool row_major = to_rows && ends.to.memory != Memory::L1;
    if (row_major && params.isChannelSplit) {
        unsupported("a channel split of row-major output", "use CFG_NZ");
    }
    if (!row_major) {
        checked(params.isChannelSplit ? Rule::FixpipeSplitColumns : Rule::FixpipeNzColumns, params.nSize);
        check_rule(Rule::SplitWithoutUnitFlag, !params.isChannelSplit || params.unitFlag == 0);
    }
    const uint64_t element_bytes = bits_of(ends.to_type) / 8;
    const uint32_t matrices = row_major ? params.ndNum : std::min<uint32_t>(params.ndNum, 1);
    return {.from = ends.from_type,
            .to = ends.to_type,
            .rows = params.mSize,
            .columns = static_cast<uint16_t>(checked(Rule::FixpipeColumns, params.nSize)),
            .from_strip_rows = params.srcStride,
            .to_stride_bytes = params.dstStride * (row_major ? element_bytes : block_bytes),
            .layout = row_major               ? Layout::RowMajor
                      : params.isChannelSplit ? Layout::NzSplit
                                              : Layout::Nz,
            .relu = params.reluEn,
            .unit_flag = unit_flag_field(params.unitFlag),
            .scaling = scaling_of(params.quantPre, ends),
            .scale = params.deqScalar,
            .matrices = matrices,
            .from_matrix_stride_bytes = matrices > 1 ? params.srcNdStride * l0c_fractal_bytes : 0,
            .to_matrix_stride_bytes = matrices > 1 ? params.dstNdStride * element_bytes : 0,
            .atomic = atomic_mode(),
            .saturate = saturates_floats()};
}

/// As many columns at a time as the FixPipe's buffer has scales for.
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
        cube::fixpipe(ends.to +
                          (whole.layout == Layout::RowMajor ? done_bytes : done_bytes / block_bytes * to_stride_bytes),
                      ends.from + first / strip_columns * whole.from_strip_rows * l0c_row_bytes, part, table);
        barrier(Pipe::Fixpipe);
    }
    core_state<FixpipeRegisters>().column_scales = table;
}

} // namespace

void set_drained_matrices(uint16_t matrices, uint16_t source_stride, uint16_t destination_stride) {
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
    const Drain drain = ascendc::drain_of(ends, params, config.format == AscendC::CO2Layout::ROW_MAJOR);
    auto& registers = core_state<ascendc::FixpipeRegisters>();
    if (drain.layout == Layout::RowMajor) {
        registers.matrices = {params.ndNum, params.srcNdStride, params.dstNdStride};
    }
    if (drain.scaling == Scaling::Uniform) {
        registers.uniform_scale = params.deqScalar;
        ascendc::check_scale(drain);
    }
    if (drain.scaling != Scaling::PerColumn) {
        fixpipe(ends.to, ends.from, drain);
    } else if (scales) {
        ascendc::drain_with_scales(ends, *scales, drain);
    } else {
        fixpipe(ends.to, ends.from, drain,
                ascendc::required(registers.column_scales, "Fixpipe's quantPre needs scales, but nothing has set them",
                                  "pass the scales, in L1, before the parameters, or call SetFixPipeConfig first"));
    }
}

void ascendc_copy_out(const DrainEnds& ends, const AscendC::DataCopyCO12DstParams& params) {
    using ascendc::required;
    const LibraryCall call;
    if (params.clipReluPre != 0 || params.eltWiseOp != 0 || params.reluPre > 1) {
        unsupported("DataCopy with clipReluPre, eltWiseOp or a reluPre above 1", "Atlas A2 has only the plain ReLU");
    }
    const auto& registers = core_state<ascendc::FixpipeRegisters>();
    const ascendc::DrainedMatrices matrices =
        params.nz2ndEn && ends.to.memory == Memory::Global
            ? required(registers.matrices, "DataCopy has nz2ndEn, but nothing has set the number of matrices",
                       "call SetFixpipeNz2ndFlag first")
            : ascendc::DrainedMatrices{};
    Drain drain = ascendc::drain_of(ends,
                                    {params.nSize, params.mSize, params.srcStride, params.dstStride,
                                     params.reluPre != 0, params.quantPre, 0, matrices.count, matrices.source_stride,
                                     matrices.destination_stride, params.unitFlag, params.channelSplit},
                                    params.nz2ndEn);
    Address scales;
    if (drain.scaling == Scaling::Uniform) {
        drain.scale = required(registers.uniform_scale, "DataCopy's quantPre needs a scale, but nothing has set one",
                               "call SetFixpipePreQuantFlag first");
        ascendc::check_scale(drain);
    } else if (drain.scaling == Scaling::PerColumn) {
        scales = required(registers.column_scales, "DataCopy's quantPre needs scales, but nothing has set them",
                          "call SetFixPipeConfig first");
    }
    fixpipe(ends.to, ends.from, drain, scales);
}

} // namespace davsim::cube

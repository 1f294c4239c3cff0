// The tensor API's Copy, as intrinsics. The memories at its two ends and their layouts choose the instruction.
//
// A matrix stored by columns is its transpose stored by rows, and a matrix in Zn is its transpose in Nz. So a copy into
// columns or Zn first transposes the descriptions of both ends, which moves no data, and only rows and Nz need code.
#include <algorithm>
#include <utility>

#include "common/base/units.h"
#include "runtime/api/fractal/rows.h"
#include "tensor_api/matrices.h"

namespace davsim::te {
namespace {

constexpr int64_t operand_bytes_per_scale_byte = 16;

int64_t bytes_of(const Matrices& matrices, int64_t elements) { return elements * matrices.element_bits / 8; }

Address start_of(const Matrices& matrices, int64_t index) {
    return matrices.at + bytes_of(matrices, index * matrices.matrix_stride);
}

bool is_fractal(const Matrices& matrices) { return matrices.order == Order::Nz || matrices.order == Order::Zn; }

void require(bool is_met, const char* what, const char* fix) {
    if (!is_met) {
        unsupported(what, fix);
    }
}

void require_path(bool exists) {
    require(exists, "A Copy between these two layouts on this path",
            "the manual's page for each path lists its layouts");
}

void require_same_type(const Matrices& to, const Matrices& from) {
    require(to.type == from.type && to.element_bits == from.element_bits, "A Copy between different types on this path",
            "give both tensors the same type");
}

void require_strip(const Matrices& matrices, int64_t columns) {
    require(!is_fractal(matrices) || matrices.strip == columns, "A fractal layout whose C0 does not suit its elements",
            "pass their type to MakeFrameLayout, but for L0C and 32-bit results leave it out");
}

void require_block_strips(const Matrices& matrices) {
    require_strip(matrices, 8 * block_bytes / matrices.element_bits);
}

Matrices transposed(Matrices matrices) {
    constexpr Order turned[] = {Order::Columns, Order::Rows, Order::Zn, Order::Nz};
    matrices.order = turned[static_cast<size_t>(matrices.order)];
    std::swap(matrices.rows, matrices.columns);
    return matrices;
}

/// Whether it is a slice of an image that leaves out a part of each line.
bool has_gaps(const Matrices& image) {
    const int64_t pixel_stride = image.order == Order::Rows ? image.stride : image.strip;
    return image.rows > image.width && image.width != 0 && image.line_stride != image.width * pixel_stride;
}

/// The lines of one image, each as a matrix.
Matrices lines_of(Matrices image, int64_t index) {
    image.at = start_of(image, index);
    image.count = image.rows / image.width;
    image.matrix_stride = image.line_stride;
    image.rows = image.width;
    return image;
}

/// `count` runs of `length` elements, as one burst if they have no gaps.
Bursts bursts_of(const Matrices& to, const Matrices& from, int64_t count, int64_t length) {
    if (to.stride == length && from.stride == length) {
        length *= std::exchange(count, 1);
    }
    const auto stride_bytes = [&](const Matrices& end) -> uint64_t {
        return count > 1 ? bytes_of(end, end.stride) : 0;
    };
    return {static_cast<uint32_t>(count), static_cast<uint32_t>(bytes_of(from, length)), stride_bytes(to),
            stride_bytes(from)};
}

/// The size of the copy is the source's.
void load_l1(const Matrices& to, const Matrices& from) {
    if (to.order == from.order) {
        Bursts bursts = to.order == Order::Rows
                            ? bursts_of(to, from, from.rows, from.columns)
                            : bursts_of(to, from, ceil_div(from.columns, from.strip), from.rows * from.strip);
        bursts.bytes -= bursts.count == 1 ? bursts.bytes % block_bytes : 0;
        for (int64_t i = 0; i < from.count; ++i) {
            copy(start_of(to, i), start_of(from, i), bursts);
        }
        return;
    }
    require_path(to.order == Order::Nz && !is_fractal(from) && (from.order == Order::Rows || from.element_bits >= 8));
    const NdToNz layout{.rows = static_cast<uint32_t>(from.rows),
                        .row_bytes = static_cast<uint32_t>(ceil_div<int64_t>(from.columns * from.element_bits, 8)),
                        .nd_row_stride_bytes = static_cast<uint64_t>(bytes_of(from, from.stride)),
                        .nz_strip_stride_bytes = static_cast<uint64_t>(bytes_of(to, to.stride)),
                        .matrices = static_cast<uint32_t>(from.count),
                        .nd_matrix_stride_bytes = static_cast<uint64_t>(bytes_of(from, from.matrix_stride)),
                        .nz_matrix_stride_bytes = static_cast<uint64_t>(bytes_of(to, to.matrix_stride))};
    if (from.order == Order::Rows) {
        copy_nd_to_nz(to.at, from.at, layout);
    } else {
        copy_dn_to_nz(to.at, from.at, layout, from.element_bits / 8);
    }
}

int32_t fractals_between_strips(const Matrices& matrices) {
    return static_cast<int32_t>(bytes_of(matrices, matrices.stride) / fractal_bytes);
}

void load_l0(const Matrices& to, const Matrices& from) {
    require_path(to.order == Order::Nz && is_fractal(from));
    const int64_t rows = std::min(to.rows, from.rows);
    const int64_t columns = std::min(to.columns, from.columns);
    cube::BlockLoad load{static_cast<uint32_t>(ceil_div(rows, fractal_rows)),
                         static_cast<uint32_t>(ceil_div(columns, to.strip)), fractals_between_strips(from),
                         fractals_between_strips(to)};
    if (from.order == Order::Zn) {
        const int64_t side = std::max(fractal_rows, to.strip);
        load.down = round_up(columns, side) / fractal_rows;
        load.across = round_up(rows, side) / to.strip;
        load.transposed_bits = to.element_bits;
        if (round_up(rows, side) > load.to_strip_stride * fractal_rows) {
            stop({.kind = Fault::Misaligned,
                  .message = "this Copy transposes whole squares, and the strips of its destination overlap",
                  .fix = "make M or N a multiple of 32 for bytes, and of 64 for 4-bit elements"});
        }
    }
    for (int64_t i = 0; i < std::min(to.count, from.count); ++i) {
        cube::load_block(start_of(to, i), start_of(from, i), load);
    }
}

void load_table(const Matrices& to, const Matrices& from) {
    const bool widens = to.type == DataType::F32 && (from.type == DataType::F16 || from.type == DataType::Bf16);
    if (!widens) {
        require_same_type(to, from);
    }
    require_path(to.order == Order::Rows && from.order == Order::Rows && from.rows == 1);
    const int64_t bytes = round_up<int64_t>(bytes_of(to, from.columns), cube::table_entry_bytes(to.at.memory));
    cube::load_table(to.at, from.at,
                     {static_cast<uint32_t>(from.count), static_cast<uint32_t>(widens ? bytes / 2 : bytes),
                      static_cast<uint32_t>(bytes_of(to, to.matrix_stride)),
                      static_cast<uint32_t>(bytes_of(from, from.matrix_stride))},
                     widens ? from.type : DataType::None);
}

} // namespace

void copy_for_cube(const Matrices& to, const Matrices& from) {
    const LibraryCall call;
    const Memory memory = to.at.memory;
    if (memory == Memory::Bias || memory == Memory::FixBuffer) {
        return load_table(to, from);
    }
    require_same_type(to, from);
    require_block_strips(to);
    require_block_strips(from);
    if (memory != Memory::L1) {
        return memory == Memory::L0A ? load_l0(to, from) : load_l0(transposed(to), transposed(from));
    }
    if (to.order == Order::Zn || to.order == Order::Columns) {
        return load_l1(transposed(to), transposed(from));
    }
    if (!has_gaps(to) && !has_gaps(from)) {
        return load_l1(to, from);
    }
    require_path(to.width != 0 && from.width != 0);
    for (int64_t i = 0; i < from.count; ++i) {
        load_l1(lines_of(to, i), lines_of(from, i));
    }
}

void copy_for_vector(const Matrices& to, const Matrices& from) {
    const LibraryCall call;
    require_same_type(to, from);
    require_path(to.order == from.order && !is_fractal(to) && to.width == 0 && from.width == 0);
    const int64_t rows = std::min(to.rows, from.rows);
    const int64_t columns = std::min(to.columns, from.columns);
    const Bursts bursts =
        to.order == Order::Rows ? bursts_of(to, from, rows, columns) : bursts_of(to, from, columns, rows);
    for (int64_t i = 0; i < std::min(to.count, from.count); ++i) {
        copy_padded(start_of(to, i), start_of(from, i), bursts, {},
                    to.at.memory == Memory::Global ? ascendc::atomic_mode() : AtomicMode{});
    }
}

void copy_scales(const Matrices& to, const Matrices& from) {
    const LibraryCall call;
    require_same_type(to, from);
    require_path(to.type == DataType::F8E8M0 && to.order == Order::Nz && from.order == Order::Nz);
    const cube::Runs runs{static_cast<uint32_t>(std::min(to.columns, from.columns) / to.strip),
                          static_cast<uint32_t>(std::min(to.rows, from.rows) * block_bytes),
                          static_cast<uint32_t>(bytes_of(to, to.stride)),
                          static_cast<uint32_t>(bytes_of(from, from.stride))};
    require(to.count == 1, "A batch of MX scales on their way into L0", "copy each matrix's own");
    Address operand = to.at;
    operand.value *= operand_bytes_per_scale_byte;
    cube::load_scales(operand, from.at, runs);
}

void copy_windows(const Matrices& to, const Matrices& image, ascendc::Load3dFields window, uint32_t padding) {
    const LibraryCall call;
    require_same_type(to, image);
    require_block_strips(to);
    require_block_strips(image);
    require_path(to.order == Order::Nz && image.order == Order::Nz && image.width != 0 && image.count == 1 &&
                 !has_gaps(image) && image.stride == image.rows * image.strip);
    window.l1H = image.rows / image.width;
    window.l1W = image.width;
    window.channelSize = image.columns;
    cube::set_image_repeat(0, 1, 0, fractals_between_strips(to));
    cube::load_data(to.at, image.at, window, to.element_bits, {true, true}, padding);
}

void copy_out(const Matrices& to, const Matrices& from, const Drain& drain, const Matrices& scales) {
    using AscendC::CO2Layout;
    const LibraryCall call;
    require_path(from.order == Order::Nz && to.order != Order::Zn && !has_gaps(to));
    require_strip(from, fractal_rows);
    require_strip(to, drain.fields.isChannelSplit ? fractal_rows / 2
                      : to.element_bits == 8      ? block_bytes
                                                  : fractal_rows);
    require(!drain.is_hybrid, "HiF8's hybrid rounding", "use RoundMode::DEFAULT");
    cube::DrainFields fields = drain.fields;
    fields.mSize = narrow<uint16_t>(std::min(to.rows, from.rows), "mSize");
    fields.nSize = narrow<uint16_t>(std::min(to.columns, from.columns), "nSize");
    fields.srcStride = narrow<uint16_t>(from.stride / fractal_rows, "srcStride");
    fields.dstStride = narrow<uint32_t>(to.stride, "dstStride");
    fields.quantPre = ascendc::quant_mode_for(from.type, to.type, drain.scaling);
    const CO2Layout layout = to.order == Order::Rows      ? CO2Layout::ROW_MAJOR
                             : to.order == Order::Columns ? CO2Layout::COLUMN_MAJOR
                                                          : CO2Layout::NZ;
    // One instruction takes several matrices, but not into Nz, and only with the same scales.
    const int64_t count = std::min(to.count, from.count);
    const int64_t at_once = layout == CO2Layout::NZ || scales.count > 1 ? 1 : count;
    for (int64_t i = 0; i < count; i += at_once) {
        const Address words = start_of(scales, scales.count > 1 ? i : 0);
        cube::ascendc_fixpipe({start_of(to, i), start_of(from, i), to.type, from.type},
                              drain.scaling == cube::Scaling::PerColumn ? &words : nullptr,
                              {layout, to.at.memory == Memory::Ub}, fields,
                              {static_cast<uint16_t>(at_once), static_cast<uint16_t>(from.matrix_stride / fractal_rows),
                               static_cast<uint32_t>(to.matrix_stride)});
    }
}

} // namespace davsim::te

// The transfer out of L0C. A product lies there in strips of 16 columns. One row at a time is gathered from the strips,
// converted, and written in the layout of the destination.
#include <algorithm>
#include <array>
#include <cstring>

#include "common/base/units.h"
#include "davsim/architecture.h"
#include "davsim/intrinsics/library.h"
#include "runtime/execute/copy/atomic.h"
#include "runtime/execute/core.h"
#include "runtime/execute/cube/fixpipe_convert.h"
#include "runtime/execute/cube/gemm.h"
#include "runtime/execute/operation.h"

namespace davsim::execute {
namespace {

constexpr uint32_t most_drained_columns = 4096;

/// Its immediate is the scale word of Scaling::Uniform, or with a split the distance from the first UB to the second.
struct Fixpipe {
    int64_t to_stride_bytes;
    int64_t to_matrix_stride_bytes;
    uint32_t rows;    ///< With a split, these two are those of a half
    uint32_t columns; ///< With Nz, whole strips
    uint32_t from_row_step;
    uint32_t from_strip_rows;
    uint32_t matrices;
    uint32_t from_matrix_stride_bytes;
    Conversion conversion;
    AtomicMode atomic;
    cube::Layout layout;
    cube::Scaling scaling;
    cube::UnitFlag unit_flag;
    Memory to;
    bool bypass_l2;
    cube::Receiver receiver;
    uint8_t unused[3];

    bool is_row_major() const { return layout == cube::Layout::RowMajor; }
    bool is_column_major() const { return layout == cube::Layout::ColumnMajor; }
    bool is_nz() const { return !is_row_major() && !is_column_major(); }
    uint32_t halves() const { return receiver >= cube::Receiver::SplitRows ? 2 : 1; }
    int64_t from_row_bytes() const { return int64_t{from_row_step} * strip_row_bytes; }
    uint64_t element_bytes() const { return bits_of(conversion.to) / 8; }
    uint64_t row_bytes() const { return columns * element_bytes(); }
    int64_t from_strip_bytes() const { return int64_t{from_strip_rows} * strip_row_bytes; }
    /// The width of a strip that is written. An odd last strip of bytes is half as wide.
    uint64_t to_strip_bytes() const {
        return layout == cube::Layout::Nz && element_bytes() == accumulator_bytes ? strip_row_bytes : block_bytes;
    }

    void require_valid() const {
        if (!conversion.exists()) {
            unsupported(
                "Fixpipe between these element types",
                "float becomes float, half, bfloat16_t or a byte; int32_t becomes int32_t, int16_t, half or a byte");
        }
        const bool may_scale = conversion.from == DataType::F32 && chip_has(Feature::WideFixpipe);
        if (conversion.needs_scale() ? !conversion.scaled : conversion.scaled && !may_scale) {
            unsupported(conversion.scaled ? "this Fixpipe conversion with a scale"
                                          : "this Fixpipe conversion without a scale",
                        "scale just the conversions to a byte, and those from int32_t to 16 bits");
        }
        if (is_column_major()) {
            require_feature(Feature::WideFixpipe, "a column-major Fixpipe",
                            "multiply the transposes, in reverse order");
        }
        if (halves() == 2 && (conversion.scaled || is_column_major())) {
            unsupported("a Fixpipe to both Vector cores that scales or is column-major", "send each its half");
        }
        if (layout == cube::Layout::NzSplit && conversion.to != DataType::F32) {
            unsupported("a channel split of another type than float");
        }
        if (columns > most_drained_columns || (is_nz() && matrices > 1)) {
            unsupported("Fixpipe of more than 4096 columns, or of several matrices to Nz");
        }
        require_supported(atomic);
    }

    std::vector<isa::Region> written() const {
        const isa::Access access = access_of(atomic);
        if (is_row_major()) {
            return {{to, access, 0, 0, row_bytes(), {{{rows, to_stride_bytes}, {matrices, to_matrix_stride_bytes}}}}};
        }
        if (is_column_major()) {
            return {{to,
                     access,
                     0,
                     0,
                     rows * element_bytes(),
                     {{{columns, to_stride_bytes}, {matrices, to_matrix_stride_bytes}}}}};
        }
        const uint64_t strips = row_bytes() / to_strip_bytes();
        return {
            {to, access, 0, 0, rows * to_strip_bytes(), {{{strips, to_stride_bytes}}}},
            {to, access, 0, static_cast<int64_t>(strips) * to_stride_bytes, rows * (row_bytes() % to_strip_bytes())}};
    }

    isa::Shape describe() const {
        isa::Shape shape;
        shape.opcode = isa::Opcode::Transfer;
        shape.pipe = Pipe::Fixpipe;
        shape.name = "Fixpipe";
        require_valid();
        if (rows == 0 || columns == 0 || matrices == 0) {
            return shape;
        }
        shape.regions = written();
        shape.transfer = {.from = Memory::L0C,
                          .to = to,
                          .reformat = is_nz() ? isa::Reformat::None : isa::Reformat::NzToNd,
                          .atomic = atomic.operation,
                          .unit_flag = static_cast<isa::UnitFlag>(unit_flag),
                          .bypass_l2 = bypass_l2,
                          .bursts = static_cast<uint32_t>(std::max<uint64_t>(1, shape.regions.front().runs())),
                          .bytes = row_bytes() * rows * matrices * halves()};
        shape.transfer.sub_block = halves() == 2 ? isa::both_sub_blocks : static_cast<uint8_t>(receiver);

        const auto read = isa::Access::Read;
        const uint32_t all_rows = rows * (receiver == cube::Receiver::SplitRows ? 2 : 1);
        const uint32_t all_columns = columns * (receiver == cube::Receiver::SplitColumns ? 2 : 1);
        const int64_t strips = all_columns / fractal_side;
        const isa::Dimension each_row{all_rows, from_row_bytes()};
        const isa::Dimension whole_strips{static_cast<uint64_t>(strips), from_strip_bytes()};
        const isa::Dimension each_matrix{matrices, from_matrix_stride_bytes};
        const uint64_t rest_bytes = uint64_t{all_columns % fractal_side} * accumulator_bytes;
        shape.regions.push_back(
            from_row_step == 1
                ? isa::Region{Memory::L0C,
                              read,
                              1,
                              0,
                              uint64_t{all_rows} * strip_row_bytes,
                              {whole_strips, each_matrix}}
                : isa::Region{Memory::L0C, read, 1, 0, strip_row_bytes, {each_row, whole_strips, each_matrix}});
        shape.regions.push_back(
            {Memory::L0C, read, 1, strips * from_strip_bytes(), rest_bytes, {each_row, each_matrix}});
        if (scaling == cube::Scaling::PerColumn) {
            shape.regions.push_back({Memory::FixBuffer, read, 2, 0, columns * sizeof(uint64_t)});
        }
        return shape;
    }

    Alignment alignment() const { return {is_nz() ? block_bytes : 0, 0, 0}; }

    void apply(const Operands& at, uint64_t immediate = 0) const {
        drain(at, immediate);
        if (halves() == 2) {
            const int64_t half_bytes = receiver == cube::Receiver::SplitRows
                                           ? rows * from_row_bytes()
                                           : columns / fractal_side * from_strip_bytes();
            drain({at[0] + static_cast<int64_t>(immediate), at[1] + half_bytes}, 0);
        }
    }

    void drain(const Operands& at, uint64_t scale) const {
        std::array<float, most_drained_columns> wide;
        std::array<std::byte, sizeof wide> converted;
        const bool per_column = scaling == cube::Scaling::PerColumn;
        const std::byte* scales = per_column ? at[2] : reinterpret_cast<const std::byte*>(&scale);
        for (int64_t matrix = 0; matrix < matrices; ++matrix) {
            for (int64_t row = 0; row < rows; ++row) {
                gather_row(at[1] + matrix * from_matrix_stride_bytes + row * from_row_bytes(), wide.data());
                conversion.apply({wide.data(), columns}, scales, per_column ? 1 : 0, converted.data());
                write_row(converted.data(), row, at[0] + matrix * to_matrix_stride_bytes);
            }
        }
    }

    void gather_row(const std::byte* from, float* row) const {
        for (uint32_t strip = 0; strip < columns / fractal_side; ++strip, from += from_strip_bytes()) {
            std::memcpy(row, from, strip_row_bytes);
            row += fractal_side;
        }
        std::memcpy(row, from, columns % fractal_side * sizeof(float));
    }

    void write_row(const std::byte* values, int64_t row, std::byte* matrix) const {
        if (is_row_major()) {
            write_combined(matrix + row * to_stride_bytes, values, row_bytes(), atomic);
            return;
        }
        if (is_column_major()) {
            for (uint64_t done = 0; done < row_bytes(); done += element_bytes(), matrix += to_stride_bytes) {
                write_combined(matrix + row * element_bytes(), values + done, element_bytes(), atomic);
            }
            return;
        }
        for (uint64_t done = 0; done < row_bytes(); done += to_strip_bytes(), matrix += to_stride_bytes) {
            const uint64_t width = std::min(to_strip_bytes(), row_bytes() - done);
            write_combined(matrix + row * width, values + done, width, atomic);
        }
    }
};

uint32_t column_unit(cube::Layout layout) {
    return layout == cube::Layout::Nz ? fractal_side : layout == cube::Layout::NzSplit ? fractal_side / 2 : 1;
}

uint64_t distance_between_ubs() {
    const Core& core = running_core();
    const auto ub_at = [&](uint32_t place) {
        return reinterpret_cast<uint64_t>(core.resources_at(place).memory[index_of(Memory::Ub)]);
    };
    return core.info.core == CoreKind::Cube ? ub_at(2) - ub_at(1) : 0;
}

} // namespace
} // namespace davsim::execute

namespace davsim::cube {

void fixpipe(Address to, Address from, const Drain& drain, Address scales) {
    const LibraryCall call;
    const bool is_global = to.memory == Memory::Global;
    const Receiver receiver = to.memory == Memory::Ub ? drain.receiver : Receiver::First;
    const uint32_t columns = receiver == Receiver::SplitColumns
                                 ? round_up(drain.columns, 2 * fractal_side) / 2
                                 : round_up(drain.columns, execute::column_unit(drain.layout));
    const execute::Fixpipe operation{
        .to_stride_bytes = static_cast<int64_t>(drain.to_stride_bytes),
        .to_matrix_stride_bytes = static_cast<int64_t>(drain.to_matrix_stride_bytes),
        .rows = receiver == Receiver::SplitRows ? ceil_div(drain.rows, 2U) : drain.rows,
        .columns = columns,
        .from_row_step = drain.layout == Layout::ColumnMajor ? drain.from_row_step : 1,
        .from_strip_rows = drain.from_strip_rows,
        .matrices = drain.matrices,
        .from_matrix_stride_bytes = drain.from_matrix_stride_bytes,
        .conversion = {drain.from, drain.to, drain.relu, drain.saturate, drain.scaling != Scaling::None},
        .atomic = is_global ? drain.atomic : AtomicMode{},
        .layout = drain.layout,
        .scaling = drain.scaling,
        .unit_flag = drain.unit_flag,
        .to = to.memory,
        .bypass_l2 = is_global && to.bypass_l2,
        .receiver = receiver};
    execute::issue(operation, to, from, scales,
                   operation.halves() == 2 ? execute::distance_between_ubs() : drain.scale);
}

void clear_unit_flags() {
    const LibraryCall call(LibraryCost::Call);
    execute::running_core().pipes.clear_unit_flags();
}

} // namespace davsim::cube

// The 2D loads: whole fractals on their way to L1, L0A or L0B. A fractal has 16 rows of 32 B, so it is square only for
// 16-bit elements. Those of other widths are transposed in squares of several fractals.
#include <cstring>

#include "davsim/architecture.h"
#include "davsim/intrinsics/fractal.h"
#include "davsim/intrinsics/library.h"
#include "runtime/execute/cube/sparse_indices.h"
#include "runtime/execute/fractal/route.h"
#include "runtime/execute/fractal/transpose.h"

namespace davsim::execute {
namespace {

struct LoadFractals {
    Route route;
    uint32_t fractals;
    int32_t from_stride;
    int32_t to_stride;
    uint32_t transposes;

    isa::Shape describe() const {
        if (route.from == Memory::Global && transposes == 0) {
            route.require("LoadData", {Memory::Global}, {Memory::L1, Memory::L0A, Memory::L0B});
        } else {
            route.require(transposes != 0 ? "A transposing LoadData" : "LoadData", {Memory::L1},
                          {Memory::L0A, Memory::L0B});
        }
        isa::Shape shape = route.transfer("LoadData", transposes != 0 ? isa::Reformat::Transpose : isa::Reformat::None,
                                          fractals, uint64_t{fractals} * fractal_bytes);
        shape.regions = {route.written(fractal_bytes, {steps(fractals, to_stride, fractal_bytes)}),
                         route.read(fractal_bytes, {steps(fractals, from_stride, fractal_bytes)})};
        return shape;
    }

    void apply(const Operands& at) const {
        for (int64_t i = 0; i < fractals; ++i) {
            std::byte* to = at[0] + i * to_stride * fractal_bytes;
            const std::byte* from = at[1] + i * from_stride * fractal_bytes;
            if (transposes != 0) {
                transpose_fractal(to, from);
            } else {
                copy_fractal(to, from);
            }
        }
    }
};

/// 64 x 64 elements, the first of each pair in the low half of its byte.
void transpose_nibbles(std::byte* to, int64_t to_fractal_stride_bytes, const std::byte* from) {
    constexpr unsigned side = 2 * block_bytes;
    const auto element = [&](unsigned row, unsigned column) {
        return from[row * block_bytes + column / 2] >> (column % 2 * 4) & std::byte{0xF};
    };
    for (unsigned row = 0; row < side; ++row) {
        std::byte* block = to + row / fractal_side * to_fractal_stride_bytes + row % fractal_side * block_bytes;
        for (unsigned pair = 0; pair < block_bytes; ++pair) {
            block[pair] = element(2 * pair, row) | element(2 * pair + 1, row) << 4;
        }
    }
}

/// The fractals of a square are `from_next_bytes` apart, which below 32 bits must be one fractal.
void transpose_any_square(uint32_t element_bits, std::byte* to, int64_t to_next_bytes, const std::byte* from,
                          int64_t from_next_bytes) {
    constexpr unsigned half_bytes = fractal_bytes / 2;
    switch (element_bits) {
    case 4: transpose_nibbles(to, to_next_bytes, from); break;
    case 8: transpose_square<uint8_t>(to, to + to_next_bytes, from); break;
    case 16: transpose_fractal(to, from); break;
    default:
        for (int64_t row = 0; row < 2; ++row) {
            for (int64_t column = 0; column < 2; ++column) {
                transpose_half_fractal(to + row * to_next_bytes + column * half_bytes,
                                       from + column * from_next_bytes + row * half_bytes);
            }
        }
    }
}

struct LoadSquares {
    cube::SquareLoad load;
    Route route;

    int64_t fractals_in_square() const { return cube::fractals_in_square(load.element_bits); }
    int64_t from_unit_bytes() const {
        return (load.from_unit != 0 ? load.from_unit : fractals_in_square()) * fractal_bytes;
    }

    isa::Shape describe() const {
        route.require("LoadDataWithTranspose", {Memory::L1}, {Memory::L0A, Memory::L0B});
        require_cube_element("LoadDataWithTranspose", load.element_bits);
        if (load.element_bits == 4 && route.to == Memory::L0A) {
            unsupported("LoadDataWithTranspose of 4-bit elements to L0A", "the chip transposes these only into L0B");
        }
        if (route.to == Memory::L0A && chip_has(Feature::NzInL0A)) {
            unsupported("LoadDataWithTranspose to L0A on this chip", "use LoadData2DParamsV2 with ifTranspose");
        }
        const int64_t square_bytes = fractals_in_square() * fractal_bytes;
        isa::Shape shape = route.transfer("LoadDataWithTranspose", isa::Reformat::Transpose, load.squares,
                                          load.squares * square_bytes);
        shape.regions = {
            route.written(fractal_bytes, {steps(fractals_in_square(), load.to_fractal_stride, fractal_bytes),
                                          steps(load.squares, load.to_stride, fractal_bytes)}),
            route.read(square_bytes, {steps(load.squares, load.from_stride, from_unit_bytes())})};
        return shape;
    }

    void apply(const Operands& at) const {
        const int64_t next_bytes = int64_t{load.to_fractal_stride} * fractal_bytes;
        for (int64_t i = 0; i < load.squares; ++i) {
            std::byte* to = at[0] + i * load.to_stride * fractal_bytes;
            const std::byte* from = at[1] + i * load.from_stride * from_unit_bytes();
            transpose_any_square(load.element_bits, to, next_bytes, from, fractal_bytes);
        }
    }
};

struct LoadBlock {
    cube::BlockLoad load;
    Route route;

    /// The fractals of a square, or one if nothing is transposed.
    uint32_t square_down() const { return load.transposed_bits == 4 ? 4 : load.transposed_bits == 8 ? 2 : 1; }
    uint32_t square_across() const { return load.transposed_bits == 32 ? 2 : 1; }

    isa::Shape describe() const {
        require_feature(Feature::NzInL0A, "LoadData with LoadData2DParamsV2", "use LoadData2DParams");
        if (route.from == Memory::Global && load.transposed_bits == 0) {
            route.require("LoadData", {Memory::Global}, {Memory::L1});
        } else {
            route.require("LoadData", {Memory::L1}, {Memory::L0A, Memory::L0B});
        }
        const bool transposes = load.transposed_bits != 0;
        if (transposes) {
            require_cube_element("A transposing LoadData", load.transposed_bits);
        }
        if (load.down % square_down() != 0 || load.across % square_across() != 0) {
            stop({.kind = Fault::Misaligned,
                  .message = "this LoadData transposes a part of a square of fractals",
                  .fix = "make mStep a multiple of 4 for 4-bit elements and of 2 for bytes, and kStep a multiple of 2 "
                         "for 32-bit elements"});
        }
        const uint64_t to_down = transposes ? load.across * square_down() / square_across() : load.down;
        const uint64_t to_across = transposes ? load.down * square_across() / square_down() : load.across;
        isa::Shape shape = route.transfer("LoadData", transposes ? isa::Reformat::Transpose : isa::Reformat::None,
                                          load.across, to_down * to_across * fractal_bytes);
        shape.regions = {
            route.written(to_down * fractal_bytes, {steps(to_across, load.to_strip_stride, fractal_bytes)}),
            route.read(uint64_t{load.down} * fractal_bytes,
                       {steps(load.across, load.from_strip_stride, fractal_bytes)})};
        return shape;
    }

    void apply(const Operands& at) const {
        const int64_t from_strip_bytes = int64_t{load.from_strip_stride} * fractal_bytes;
        const int64_t to_strip_bytes = int64_t{load.to_strip_stride} * fractal_bytes;
        for (int64_t down = 0; down < load.down; down += square_down()) {
            for (int64_t across = 0; across < load.across; across += square_across()) {
                const std::byte* from = at[1] + across * from_strip_bytes + down * fractal_bytes;
                if (load.transposed_bits == 0) {
                    copy_fractal(at[0] + across * to_strip_bytes + down * fractal_bytes, from);
                    continue;
                }
                std::byte* to = at[0] + down * square_across() / square_down() * to_strip_bytes +
                                across * square_down() / square_across() * fractal_bytes;
                transpose_any_square(load.transposed_bits, to, square_across() == 2 ? to_strip_bytes : fractal_bytes,
                                     from, from_strip_bytes);
            }
        }
    }
};

struct LoadSparse {
    Route route;
    uint32_t weight_bytes;

    uint32_t index_bytes() const { return weight_bytes / 4; }

    isa::Shape describe() const {
        route.require("LoadDataWithSparse", {Memory::L1}, {Memory::L0B});
        isa::Shape shape = route.transfer("LoadDataWithSparse", isa::Reformat::None, 1, weight_bytes + index_bytes());
        shape.regions = {route.written(weight_bytes), route.read(weight_bytes), route.read(index_bytes())};
        shape.regions.back().operand = 2;
        return shape;
    }

    void apply(const Operands& at) const {
        std::memcpy(at[0], at[1], weight_bytes);
        std::memcpy(sparse_indices_of(at[0]), at[2], index_bytes());
    }
};

} // namespace
} // namespace davsim::execute

namespace davsim::cube {

void load_fractals(Address to, Address from, const FractalLoad& load) {
    const LibraryCall call;
    execute::issue(execute::LoadFractals{execute::Route::between(to, from), load.fractals, load.from_stride,
                                         load.to_stride, load.transpose},
                   to, from);
}

void load_transposed(Address to, Address from, const SquareLoad& load) {
    const LibraryCall call;
    execute::issue(execute::LoadSquares{load, execute::Route::between(to, from)}, to, from);
}

void load_block(Address to, Address from, const BlockLoad& load) {
    const LibraryCall call;
    execute::issue(execute::LoadBlock{load, execute::Route::between(to, from)}, to, from);
}

void load_sparse(Address to, Address from, Address indices, uint32_t fractals) {
    const LibraryCall call;
    execute::issue(execute::LoadSparse{execute::Route::between(to, from), fractals * fractal_bytes}, to, from, indices);
}

} // namespace davsim::cube

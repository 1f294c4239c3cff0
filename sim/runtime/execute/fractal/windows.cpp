// The 3D load, which is im2col: it turns a convolution into a matrix product. The im2col matrix has a row for each
// position of the filter on the image, and a column for each channel under each tap (element) of the filter. The load
// takes a part of that matrix to L0A or L0B.
//
// The matrix is never built. Each fractal of the part is gathered from the image in L1, with padding where a tap lies
// outside, and is then stored, transposed if need be. The same walk gives the bytes that the instruction reads.
#include <algorithm>
#include <bit>
#include <cstring>
#include <string>

#include "common/base/units.h"
#include "davsim/intrinsics/fractal.h"
#include "davsim/intrinsics/library.h"
#include "runtime/execute/device.h"
#include "runtime/execute/fractal/route.h"
#include "runtime/execute/fractal/transpose.h"

namespace davsim::execute {
namespace {

/// The rows of the im2col matrix that are loaded, or its blocks of columns: equal pieces at an even stride.
struct Cut {
    uint32_t first = 0;
    uint32_t piece_length = 0;
    uint32_t pieces = 1;
    uint32_t piece_stride = 0;
};

/// Up to 16 rows of one block of the im2col matrix.
struct FractalPlace {
    int64_t first_row;
    int64_t rows;
    int64_t block;
};

int64_t filter_positions(const cube::WindowAxis& axis) {
    const int64_t room = axis.pad_before + axis.size + axis.pad_after - (int64_t{axis.filter} - 1) * axis.dilation;
    return room <= 0 ? 0 : ceil_div<int64_t>(room, axis.stride);
}

/// The pixel under one tap of the filter, or -1 in the padding.
int64_t pixel_along(const cube::WindowAxis& axis, int64_t position, int64_t tap) {
    const int64_t pixel = position * axis.stride + tap * axis.dilation - axis.pad_before;
    return pixel >= 0 && pixel < axis.size ? pixel : -1;
}

struct LoadWindows {
    Route route;
    cube::WindowAxis x;
    cube::WindowAxis y;
    Cut rows;
    Cut blocks;
    uint32_t element_bits;
    uint32_t channels;
    uint32_t padding; ///< Repeated to fill 32 bits
    uint32_t transposes;
    uint32_t boundary_bytes;
    uint32_t image_start_bytes; ///< With a boundary, the operand is the start of L1
    uint32_t to_strip_stride;

    int64_t pixel_bytes() const { return int64_t{channels} * element_bits / 8; }
    int64_t piece_fractals() const { return ceil_div(rows.piece_length, fractal_side); }
    int64_t fractals_down() const { return piece_fractals() * rows.pieces; }
    int64_t fractals_across() const { return int64_t{blocks.piece_length} * blocks.pieces; }

    /// Transposed, 32-bit elements fill two fractals for each 16 rows. L0A always gets both.
    int64_t half_fractals_down() const {
        const bool last_is_empty = (rows.piece_length - 1) % fractal_side < fractal_side / 2;
        return 2 * fractals_down() - (route.to == Memory::L0B && last_is_empty ? 1 : 0);
    }

    /// What is written, seen as Nz: its strips, and the fractals of each.
    std::pair<int64_t, int64_t> written_strips() const {
        if (transposes == 0) {
            return {fractals_across(), fractals_down()};
        }
        switch (element_bits) {
        case 8: return {ceil_div<int64_t>(fractals_down(), 2), 2 * fractals_across()};
        case 32: return {half_fractals_down(), ceil_div<int64_t>(fractals_across(), 2)};
        default: return {fractals_down(), fractals_across()};
        }
    }

    uint64_t written_bytes() const { return fractal_bytes * written_strips().first * written_strips().second; }

    /// Calls `visit(down, across, place)` for each fractal that is loaded.
    template <typename Visit>
    void for_each_fractal(Visit&& visit) const {
        int64_t down = 0;
        for (int64_t piece = 0; piece < rows.pieces; ++piece) {
            for (int64_t row = 0; row < rows.piece_length; row += fractal_side, ++down) {
                FractalPlace place{rows.first + piece * rows.piece_stride + row,
                                   std::min<int64_t>(fractal_side, rows.piece_length - row), 0};
                int64_t across = 0;
                for (int64_t side_piece = 0; side_piece < blocks.pieces; ++side_piece) {
                    for (int64_t block = 0; block < blocks.piece_length; ++block, ++across) {
                        place.block = blocks.first + side_piece * blocks.piece_stride + block;
                        visit(down, across, place);
                    }
                }
            }
        }
    }

    /// The im2col matrix is the image itself, as far as the image goes.
    bool is_plain() const {
        return x.filter == 1 && y.filter == 1 && x.stride == 1 && y.stride == 1 && x.pad_before == 0 &&
               x.pad_after == 0 && y.pad_before == 0 && boundary_bytes == 0;
    }

    /// In a plain image: where the fractal lies whole, or -1 if it has to be gathered.
    int64_t whole_fractal_at(const FractalPlace& place) const {
        const int64_t pixels = int64_t{x.size} * y.size;
        const bool is_whole = place.rows == fractal_side && place.first_row + fractal_side <= pixels &&
                              place.block < pixel_bytes() / block_bytes;
        return is_whole ? (place.block * pixels + place.first_row) * block_bytes : -1;
    }

    /// Calls `visit(offset in the fractal, offset in the source, bytes)` for what each tap sees in each row. The
    /// source is -1 for padding. What lies outside the part, or past the last column, is not visited.
    template <typename Visit>
    void for_each_tap(const FractalPlace& place, Visit&& visit) const {
        const int64_t taps = int64_t{x.filter} * y.filter;
        const int64_t planes = pixel_bytes() / block_bytes;
        const int64_t plane = std::min(place.block / taps, planes);
        const int64_t tap_bytes = plane < planes ? block_bytes : pixel_bytes() % block_bytes;
        if (tap_bytes == 0) {
            return;
        }
        const int64_t plane_start = image_start_bytes + plane * x.size * y.size * block_bytes;
        const int64_t width = filter_positions(x);
        int64_t tap = (place.block - plane * taps) * (block_bytes / tap_bytes);
        for (int64_t column = 0; column < block_bytes && tap < taps; column += tap_bytes, ++tap) {
            const int64_t tap_x = tap % x.filter;
            const int64_t tap_y = tap / x.filter;
            int64_t at_x = place.first_row % width;
            int64_t at_y = place.first_row / width;
            for (int64_t row = 0; row < place.rows; ++row) {
                const int64_t pixel_x = pixel_along(x, at_x, tap_x);
                const int64_t pixel_y = pixel_along(y, at_y, tap_y);
                int64_t source = -1;
                if (pixel_x >= 0 && pixel_y >= 0) {
                    source = plane_start + (pixel_y * x.size + pixel_x) * tap_bytes;
                    source = boundary_bytes != 0 ? source % boundary_bytes : source;
                }
                visit(row * block_bytes + column, source, tap_bytes);
                if (++at_x == width) {
                    at_x = 0;
                    ++at_y;
                }
            }
        }
    }

    void check_parameters() const {
        if (transposes != 0 && element_bits < (to_strip_stride != 0 ? 8 : 16)) {
            unsupported("A 3D LoadData of 4- or 8-bit elements that transposes or goes to L0B",
                        "use LoadDataWithTranspose");
        }
        if (x.stride == 0 || y.stride == 0) {
            unsupported("A 3D LoadData with a stride of 0");
        }
        if (filter_positions(x) == 0 || filter_positions(y) == 0) {
            stop({.kind = Fault::OutOfBounds,
                  .message = "the filter of this 3D LoadData is larger than the padded image",
                  .fix = "check the image's height and width, the padding and the dilation"});
        }
        const uint32_t spare_channels = channels % (8 * block_bytes / element_bits);
        if (spare_channels != 0 &&
            (!std::has_single_bit(spare_channels) || spare_channels < (element_bits == 4 ? 8 : 4))) {
            const std::string what = "A 3D LoadData of " + std::to_string(channels) + " channels";
            unsupported(what.c_str(), "round channelSize up to a whole block of 32 B");
        }
    }

    isa::Shape describe() const {
        route.require("A 3D LoadData", {Memory::L1}, {Memory::L0A, Memory::L0B});
        isa::Shape shape = route.transfer("LoadData", isa::Reformat::Im2Col, 1, 0);
        if (x.size == 0 || y.size == 0 || x.filter == 0 || y.filter == 0 || channels == 0 || fractals_down() == 0 ||
            fractals_across() == 0) {
            return shape;
        }
        check_parameters();
        shape.transfer.bytes = written_bytes();
        shape.transfer.window_stride = static_cast<uint8_t>(std::min<unsigned>(x.stride, UINT8_MAX));
        // A part that overflows its buffer stops the program, and may be too large to walk.
        if (written_bytes() <= device().bytes_of(route.to)) {
            shape.regions = regions_covering(ranges_read(), route.read(0));
        }
        const auto [strips, fractals] = written_strips();
        shape.regions.insert(shape.regions.begin(),
                             to_strip_stride == 0 ? route.written(written_bytes())
                                                  : route.written(fractals * fractal_bytes,
                                                                  {steps(strips, to_strip_stride, fractal_bytes)}));
        return shape;
    }

    std::vector<isa::ByteRange> ranges_read() const {
        std::vector<isa::ByteRange> ranges;
        for_each_fractal([&](int64_t, int64_t, const FractalPlace& place) {
            for_each_tap(place, [&](int64_t, int64_t source, int64_t bytes) {
                if (!ranges.empty() && ranges.back().end == source) {
                    ranges.back().end += bytes;
                } else if (source >= 0) {
                    ranges.push_back({source, source + bytes});
                }
            });
        });
        return ranges;
    }

    void gather(std::byte* fractal, const std::byte* image, const FractalPlace& place) const {
        std::array<uint32_t, block_bytes / sizeof padding> pad_block{};
        pad_block.fill(padding);
        std::memset(fractal, 0, fractal_bytes);
        for_each_tap(place, [&](int64_t offset, int64_t source, int64_t bytes) {
            const void* from = source < 0 ? static_cast<const void*>(pad_block.data()) : image + source;
            if (bytes == block_bytes) {
                std::memcpy(fractal + offset, from, block_bytes);
            } else {
                std::memcpy(fractal + offset, from, bytes);
            }
        });
    }

    /// Where fractal (`down`, `across`) of the part goes when it is transposed. Zz of the transpose runs down the
    /// part first, and Zn across it.
    int64_t transposed_offset(int64_t down, int64_t height, int64_t across, int64_t width) const {
        if (to_strip_stride != 0) {
            return fractal_bytes * (down * to_strip_stride + across);
        }
        return fractal_bytes * (route.to == Memory::L0A ? across * height + down : down * width + across);
    }

    void store_wide_transposed(std::byte* buffer, int64_t down, int64_t across, const std::byte* fractal) const {
        constexpr int64_t half_bytes = fractal_bytes / 2;
        const int64_t height = half_fractals_down();
        const int64_t width = ceil_div<int64_t>(fractals_across(), 2);
        for (int64_t half = 0; half < 2 && 2 * down + half < height; ++half) {
            std::byte* to = buffer + transposed_offset(2 * down + half, height, across / 2, width);
            transpose_half_fractal(to + across % 2 * half_bytes, fractal + half * half_bytes);
            if (across % 2 == 0 && across + 1 == fractals_across()) {
                std::memset(to + half_bytes, 0, half_bytes);
            }
        }
    }

    /// Two fractals above each other make the two of a square. A missing second one is zeros.
    void store_bytes_transposed(std::byte* buffer, int64_t down, int64_t across, const std::byte* fractal) const {
        std::byte* to = buffer + transposed_offset(down / 2, 0, 2 * across, 0) + down % 2 * fractal_side;
        for (int64_t column = 0; column < block_bytes; ++column, to += block_bytes) {
            if (down % 2 == 0) {
                std::memset(to, 0, block_bytes);
            }
            for (int64_t row = 0; row < fractal_side; ++row) {
                to[row] = fractal[row * block_bytes + column];
            }
        }
    }

    void apply(const Operands& at) const {
        const bool plain = is_plain();
        const int64_t height = fractals_down();
        const int64_t width = fractals_across();
        alignas(block_bytes) std::byte gathered[fractal_bytes];
        for_each_fractal([&](int64_t down, int64_t across, const FractalPlace& place) {
            const std::byte* fractal = gathered;
            if (const int64_t source = plain ? whole_fractal_at(place) : -1; source >= 0) {
                fractal = at[1] + source;
            } else {
                gather(gathered, at[1], place);
            }
            if (transposes == 0) {
                const int64_t number = to_strip_stride != 0 ? across * to_strip_stride + down : down * width + across;
                copy_fractal(at[0] + number * fractal_bytes, fractal);
            } else if (element_bits == 8) {
                store_bytes_transposed(at[0], down, across, fractal);
            } else if (element_bits == 16) {
                transpose_fractal(at[0] + transposed_offset(down, height, across, width), fractal);
            } else {
                store_wide_transposed(at[0], down, across, fractal);
            }
        });
    }
};

} // namespace
} // namespace davsim::execute

namespace davsim::cube {

void load_windows(Address to, Address from, const WindowLoad& load) {
    const LibraryCall call;
    execute::require_cube_element("A 3D LoadData", load.element_bits);
    const uint32_t block_columns = 8 * block_bytes / load.element_bits;
    if (load.first_column % block_columns != 0) {
        stop({.kind = Fault::Misaligned,
              .message = "the first column of this 3D LoadData is not at the start of a 32 B block",
              .fix = "make kStartPt a multiple of the elements in a block"});
    }
    execute::LoadWindows operation{.route = execute::Route::between(to, from),
                                   .x = load.x,
                                   .y = load.y,
                                   .rows = {load.first_row, load.rows},
                                   .blocks = {load.first_column / block_columns, ceil_div(load.columns, block_columns)},
                                   .element_bits = load.element_bits,
                                   .channels = load.channels,
                                   .padding = repeated(load.padding, load.element_bits),
                                   .transposes = load.transpose || to.memory == Memory::L0B,
                                   .boundary_bytes = load.boundary_bytes,
                                   .image_start_bytes = 0,
                                   .to_strip_stride = load.to_strip_stride};
    execute::Cut& repeating = load.repeat_across ? operation.blocks : operation.rows;
    repeating.pieces = load.repeats;
    repeating.piece_stride = load.repeat_stride * (load.repeat_across ? 1 : fractal_side);
    if (load.boundary_bytes != 0) {
        // What is left in the address is its misalignment, which is still reported.
        operation.image_start_bytes = from.value / block_bytes * block_bytes;
        from.value %= block_bytes;
    }
    execute::issue(operation, to, from);
}

} // namespace davsim::cube

// Transpose and TransDataTo5HD. Both read all that one step needs into a buffer before they write it, so the
// destination may be the source.
#include <algorithm>

#include "davsim/intrinsics/library.h"
#include "davsim/intrinsics/rearrange.h"
#include "davsim/rules.h"
#include "runtime/execute/operation.h"
#include "runtime/execute/vector/operands.h"
#include "runtime/execute/vector/walk.h"

namespace davsim::execute {
namespace {

/// One repeat turns this many blocks.
constexpr unsigned transposed_blocks = 16;

isa::Shape transposing_shape(std::string_view name, DataType type, uint64_t repeats) {
    isa::Shape shape = Walk(Lanes::leading(1, repeats), 16).shape(name, isa::VectorCost::Transpose, type, 0);
    shape.vector.elements = repeats * transposed_blocks * block_bytes * 8 / bits_of(type);
    return shape;
}

/// Operands: the first block of each list. The others are placed from there.
struct TransposeBlocks {
    struct Side {
        std::array<int32_t, transposed_blocks> offsets_bytes;
        uint32_t step_bytes;
    };
    std::array<Side, 2> sides;
    uint32_t repeats;
    DataType type;
    std::array<uint8_t, 3> unused{};

    static Side side_of(const BlockList& list, DataType type) {
        Side side{{}, list.repeat_stride * block_bytes};
        const unsigned skipped_bytes = bits_of(type) == 8 && list.upper_half ? block_bytes / 2 : 0;
        for (unsigned i = 0; i < transposed_blocks; ++i) {
            side.offsets_bytes[i] = static_cast<int32_t>(list.offsets_bytes[i] - list.offsets_bytes[0] + skipped_bytes);
        }
        return side;
    }
    unsigned used_bytes() const { return bits_of(type) == 8 ? block_bytes / 2 : block_bytes; }

    isa::Shape describe() const {
        require_width(type, 8, 32, "TransDataTo5HD");
        isa::Shape shape = transposing_shape("TransDataTo5HD", type, repeats);
        for (uint8_t operand = 0; operand < 2 && repeats > 0; ++operand) {
            const auto& offsets = sides[operand].offsets_bytes;
            const auto gap_before = [&](unsigned i) { return int64_t{offsets[i]} - offsets[i - 1]; };
            for (unsigned first = 0, end = 1; first < transposed_blocks; first = end++) {
                while (end < transposed_blocks && gap_before(end) >= 0 && gap_before(end) == gap_before(first + 1)) {
                    ++end;
                }
                isa::Region region{Memory::Ub, operand == 0 ? isa::Access::Write : isa::Access::Read, operand,
                                   offsets[first], used_bytes()};
                region.dimensions[0] = {end - first, end - first > 1 ? gap_before(first + 1) : 0};
                region.dimensions[1] = {repeats, sides[operand].step_bytes};
                shape.regions.push_back(isa::simplified(region));
            }
            for (const int64_t offset : offsets) {
                checked(Rule::BlockListAddress, offset - offsets[0]);
            }
        }
        return shape;
    }

    void apply(const Operands& at) const {
        with_word(bits_of(type), [&]<typename Word>(Word) {
            constexpr size_t bytes = sizeof(Word) == 1 ? block_bytes / 2 : block_bytes;
            std::array<std::byte, transposed_blocks * bytes> turned;
            for (size_t repeat = 0; repeat < repeats; ++repeat) {
                for (unsigned i = 0; i < transposed_blocks; ++i) {
                    const std::byte* block = at[1] + repeat * sides[1].step_bytes + sides[1].offsets_bytes[i];
                    for (size_t j = 0; j < bytes / sizeof(Word); ++j) {
                        set_value_at(turned.data(), j * transposed_blocks + i, value_at<Word>(block, j));
                    }
                }
                for (unsigned i = 0; i < transposed_blocks; ++i) {
                    std::memcpy(at[0] + repeat * sides[0].step_bytes + sides[0].offsets_bytes[i], &turned[i * bytes],
                                bytes);
                }
            }
        });
    }
};

/// Operands: d, a, the scratch.
struct TransposeMatrices {
    uint32_t matrices;
    uint32_t rows;
    uint32_t columns;
    uint32_t scratch_bytes;
    DataType type;
    std::array<uint8_t, 3> unused{};

    uint64_t matrix_bytes() const { return uint64_t{rows} * columns * bits_of(type) / 8; }

    isa::Shape describe() const {
        require_width(type, 8, 32, "Transpose");
        constexpr unsigned turned_bytes = transposed_blocks * block_bytes;
        const uint64_t bytes = matrices * matrix_bytes();
        const unsigned passes = scratch_bytes > 0 ? 2 : 1;
        isa::Shape shape = transposing_shape("Transpose", type, passes * ((bytes + turned_bytes - 1) / turned_bytes));
        shape.regions = {{Memory::Ub, isa::Access::Write, 0, 0, bytes},
                         {Memory::Ub, isa::Access::Read, 1, 0, bytes},
                         {Memory::Ub, isa::Access::Write, 2, 0, bytes > 0 ? scratch_bytes : 0}};
        return shape;
    }

    std::vector<isa::Region> garbage() const { return {{Memory::Ub, isa::Access::Write, 2, 0, scratch_bytes}}; }

    void apply(const Operands& at) const {
        const std::vector<std::byte> source(at[1], at[1] + matrices * matrix_bytes());
        std::fill_n(at[2], scratch_bytes, std::byte{});
        with_word(bits_of(type), [&]<typename Word>(Word) {
            for (size_t first = 0; first < source.size(); first += matrix_bytes()) {
                for (size_t row = 0; row < rows; ++row) {
                    for (size_t column = 0; column < columns; ++column) {
                        set_value_at(at[0] + first, column * rows + row,
                                     value_at<Word>(&source[first], row * columns + column));
                    }
                }
            }
        });
    }
};

} // namespace
} // namespace davsim::execute

namespace davsim {

void transpose(DataType type, Address d, Address a) {
    const LibraryCall call;
    execute::require_width(type, 16, 16, "Transpose");
    transpose_matrices(type, 1, execute::transposed_blocks, execute::transposed_blocks, d, a, {}, 0);
}

void transpose_matrices(DataType type, uint32_t matrices, uint32_t rows, uint32_t columns, Address d, Address a,
                        Address scratch, uint32_t scratch_bytes) {
    const LibraryCall call;
    execute::require_all_in_ub("Transpose", d, a, scratch);
    execute::issue(execute::TransposeMatrices{matrices, rows, columns, scratch_bytes, type}, d, a, scratch);
}

void transpose_blocks(DataType type, uint32_t repeats, const BlockList& d, const BlockList& a) {
    const LibraryCall call;
    using execute::TransposeBlocks;
    execute::issue(
        TransposeBlocks{{TransposeBlocks::side_of(d, type), TransposeBlocks::side_of(a, type)}, repeats, type},
        ub(d.offsets_bytes[0]), ub(a.offsets_bytes[0]));
}

} // namespace davsim

// Advice on the size and layout of transfers.
#include "model/advice/twins.h"

namespace davsim::test {
namespace {

/// Loads `rows` pieces, `rows_per_copy` in each call, over and over into one buffer.
Kernel load_rows(uint32_t rows, uint32_t rows_per_copy, uint32_t row_bytes, uint32_t pitch_bytes) {
    return {[=](const Tensors& tensors) {
                const uint32_t padded = round_up(row_bytes, 32U);
                const uint32_t rows_in_ub = 128 * KiB / padded / rows_per_copy * rows_per_copy;
                for (uint32_t row = 0; row < rows; row += rows_per_copy) {
                    if (row % rows_in_ub == 0) {
                        PipeBarrier<PIPE_MTE2>();
                    }
                    DataCopyPad(local<float>(row % rows_in_ub * padded, rows_per_copy * padded / 4),
                                tensors.x[row * pitch_bytes / 4],
                                {rows_per_copy, row_bytes, pitch_bytes - row_bytes, 0, 0}, {});
                }
            },
            1, uint64_t{rows} * pitch_bytes};
}

TEST_CASE("small-transfers: tiles") {
    const uint8_t buffers = GENERATE(1, 2);
    CHECK_THAT(check_twins("small-transfers", Retimed, {QueuedAdd{.tile = 64, .buffers = buffers}},
                           {QueuedAdd{.buffers = buffers}}),
               ContainsSubstring("64 times as large"));
}

TEST_CASE("small-transfers: a copy for each row") {
    CHECK_THAT(check_twins("small-transfers", Retimed, load_rows(2048, 1, 256, 512), load_rows(2048, 512, 256, 512)),
               ContainsSubstring("blockCount"));
}

/// Gathers 1024 rows of 256 B from all over x into z, `rows_per_tile` at a time.
Kernel look_up(uint32_t rows_per_tile) {
    return {[=](const Tensors& tensors) {
        constexpr uint32_t width = 64;
        TPipe pipe;
        TQueBind<TPosition::VECIN, TPosition::VECOUT, 1> tiles;
        pipe.InitBuffer(tiles, 2, rows_per_tile * width * 4);
        std::mt19937 random(1);
        for (uint32_t first = 0; first < 1024; first += rows_per_tile) {
            LocalTensor<float> tile = tiles.AllocTensor<float>();
            for (uint32_t row = 0; row < rows_per_tile; ++row) {
                DataCopy(tile[row * width], tensors.x[random() % 4096 * width], width);
            }
            tiles.EnQue(tile);
            tile = tiles.DeQue<float>();
            DataCopy(tensors.z[first * width], tile, rows_per_tile * width);
            tiles.FreeTensor(tile);
        }
    }};
}

TEST_CASE("small-transfers: the rows of a look-up stay apart in a larger tile") {
    CHECK_THAT(check_twins("small-transfers", Retimed, look_up(1), look_up(64)),
               ContainsSubstring("64 times as large"));
}

/// Stores the sum of each of 256 rows.
Kernel row_sums(uint32_t width, uint32_t rows_per_tile) {
    return {[=](const Tensors& tensors) {
        TPipe pipe;
        TQue<TPosition::VECIN, 1> xs;
        TQue<TPosition::VECOUT, 1> sums;
        pipe.InitBuffer(xs, 2, rows_per_tile * width * 4);
        pipe.InitBuffer(sums, 2, rows_per_tile * 4);
        for (uint32_t first = 0; first < 256; first += rows_per_tile) {
            LocalTensor<float> x = xs.AllocTensor<float>();
            DataCopy(x, tensors.x[first * width], rows_per_tile * width);
            xs.EnQue(x);
            x = xs.DeQue<float>();
            LocalTensor<float> sum = sums.AllocTensor<float>();
            for (uint32_t row = 0; row < rows_per_tile; ++row) {
                WholeReduceSum(sum[row], x[row * width], 64, 1, 1, 1, 8);
            }
            xs.FreeTensor(x);
            sums.EnQue(sum);
            sum = sums.DeQue<float>();
            DataCopyPad(tensors.z[first], sum, {1, rows_per_tile * 4, 0, 0, 0});
            sums.FreeTensor(sum);
        }
    }};
}

TEST_CASE("small-transfers: a row's one result is not the tile, and each row keeps its reduction") {
    CHECK_THAT(check_twins("small-transfers", Retimed, row_sums(64, 1), row_sums(64, 64)),
               ContainsSubstring("several rows in each round, so that such a copy moves 16 KiB"));
}

TEST_CASE("small-transfers: not for copies that need their one stride themselves") {
    const auto columns = [](const Tensors& tensors) {
        for (uint32_t column = 0; column < 64; ++column) {
            DataCopy(local<float>(column * 128, 32), tensors.x[column * 16], DataCopyParams(4, 1, 255, 0));
        }
    };
    CHECK(!advice_of(advised({columns}), "small-transfers"));
}

TEST_CASE("misaligned-transfers") {
    CHECK_THAT(
        check_twins("misaligned-transfers", Retimed, load_rows(1024, 32, 1000, 1000), load_rows(1024, 32, 1000, 1024)),
        ContainsSubstring("pad them to 1024 B"));
}

TEST_CASE("strided-access") {
    CHECK_THAT(check_twins("strided-access", Bound, load_rows(8192, 2048, 4, 256), load_rows(1, 1, 4 * 8192, 4 * 8192)),
               ContainsSubstring("a tensor of their own"));
}

} // namespace
} // namespace davsim::test

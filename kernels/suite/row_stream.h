// Rows of half through a Vector core, a tile at a time: one tile loads and one is stored while another is computed.
#pragma once

#include <cmath>

#include "problem.h"

// The rows that one of several cores takes.
struct Share {
    __aicore__ Share(uint64_t rows, uint64_t core, uint64_t cores)
        : first(rows * core / cores), end(rows * (core + 1) / cores) {}
    uint32_t first, end;
};

// What a row takes of UB: two buffers for each input and for the result, and the operator's own bytes.
struct RowLayout {
    uint32_t width, inputs, ownBytes;
    uint32_t tileCost; // What starting a tile's instructions costs, as the elements that take as long
};

// The rows of a tile, for a core that has `share` in all. Each tile has a fixed cost, and nothing hides the first one's
// load or the last one's store. The sum is least at a size that grows with the root of the share, if UB has the room.
inline uint32_t rows_in_tile(const RowLayout& row, uint32_t share, uint32_t otherBytes = 0) {
    const uint32_t rowBytes = 2 * (row.inputs + 1) * row.width * sizeof(half) + row.ownBytes;
    const uint32_t ub = bytes_in(CoreMemType::UB);
    require(ub >= otherBytes + rowBytes, "UB is too small for one row");
    const auto wanted = static_cast<uint32_t>(std::ceil(std::sqrt(double(row.tileCost) * share / row.width)));
    constexpr uint32_t MOST_REPEATS = 255; // Some instructions take a row in each
    return pieces_of(share, pieces_of(share, std::min({wanted, (ub - otherBytes) / rowBytes, MOST_REPEATS})));
}

struct RowTiling {
    RowTiling(const RowLayout& layout, uint32_t rows, uint32_t otherBytes = 0)
        : rows(rows), blocks(at_most(rows, chip().GetCoreNumAiv())),
          tileRows(rows_in_tile(layout, pieces_of(rows, blocks), otherBytes)) {}
    uint32_t rows, blocks, tileRows;
};

class RowStream {
public:
    __aicore__ RowStream(AscendC::TPipe& pipe, const RowLayout& row, uint32_t tileRows)
        : width(row.width), tileRows(tileRows) {
        pipe.InitBuffer(inQueue, 2, row.inputs * tileRows * width * sizeof(half));
        pipe.InitBuffer(outQueue, 2, tileRows * width * sizeof(half));
    }

    // Calls `load(in, row, rows)` and then `compute(out, in, rows)` for each tile. The next load is issued first, in
    // case computing holds the scalar unit up.
    template <typename Load, typename Compute>
    __aicore__ void run(__gm__ half* results, Share share, Load load, Compute compute) {
        const auto fetch = [&](uint32_t row) {
            if (row < share.end) {
                AscendC::LocalTensor<half> in = inQueue.AllocTensor<half>();
                load(in, size_t{row}, at_most(share.end - row, tileRows));
                inQueue.EnQue(in);
            }
        };
        fetch(share.first);
        for (uint32_t row = share.first; row < share.end; row += tileRows) {
            fetch(row + tileRows);
            const uint32_t rows = at_most(share.end - row, tileRows);
            AscendC::LocalTensor<half> in = inQueue.DeQue<half>(), out = outQueue.AllocTensor<half>();
            compute(out, in, rows);
            outQueue.EnQue(out);
            inQueue.FreeTensor(in);

            out = outQueue.DeQue<half>();
            AscendC::DataCopy(tensor_at(results + size_t{row} * width), out, rows * width);
            outQueue.FreeTensor(out);
        }
    }

private:
    const uint32_t width, tileRows;
    AscendC::TQue<AscendC::TPosition::VECIN, 2> inQueue;
    AscendC::TQue<AscendC::TPosition::VECOUT, 1> outQueue;
};

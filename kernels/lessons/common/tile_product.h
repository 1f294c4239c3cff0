// One tile of a matrix product on the Cube, for the lessons that ask which tiles to compute, and in what order.
// kernels/examples/gemm.asc explains each copy.
#pragma once

#include "kernel_operator.h"

constexpr uint32_t SIDE = 16; // The Cube works on fractals of 16 x 16 halves

__host__ __aicore__ constexpr uint32_t whole_fractals(uint32_t count) { return (count + SIDE - 1) / SIDE * SIDE; }
__host__ __aicore__ constexpr uint32_t at_most(uint32_t count, uint32_t limit) { return count < limit ? count : limit; }

// Rows of `width` halves in global memory.
struct Matrix {
    __gm__ half* corner;
    uint32_t width;

    // The part below and to the right of an element.
    __aicore__ Matrix from(uint64_t row, uint64_t column) const { return {corner + row * width + column, width}; }

    __aicore__ AscendC::GlobalTensor<half> tensor() const {
        AscendC::GlobalTensor<half> elements;
        elements.SetGlobalBuffer(corner);
        return elements;
    }
};

class TileProduct {
public:
    // For tiles of up to `rows` x `columns`: at most 32,768 elements, which fill L0C.
    __aicore__ TileProduct(uint32_t rows, uint32_t columns) {
        rows = whole_fractals(rows);
        const uint32_t longer = rows > columns ? rows : columns;
        step_ = at_most(L0_HALVES / 2 / longer / SIDE * SIDE, 256);
        pipe_.InitBuffer(aL1_, 2, rows * step_ * sizeof(half));
        pipe_.InitBuffer(bL1_, 2, step_ * columns * sizeof(half));
        pipe_.InitBuffer(aL0_, 2, rows * step_ * sizeof(half));
        pipe_.InitBuffer(bL0_, 2, step_ * columns * sizeof(half));
        pipe_.InitBuffer(cL0_, 2 * rows * columns <= L0C_FLOATS ? 2 : 1, rows * columns * sizeof(float));
    }

    // c (rows x columns) = a (rows x depth) b (depth x columns). `columns` and `depth` are multiples of 16.
    // Each call loads both operands from global memory, once.
    __aicore__ void multiply(Matrix c, Matrix a, Matrix b, uint32_t rows, uint32_t columns, uint32_t depth) {
        const uint32_t height = whole_fractals(rows);
        AscendC::LocalTensor<float> sums = cL0_.AllocTensor<float>();
        for (uint32_t k = 0; k < depth; k += step_) {
            const uint32_t step = at_most(depth - k, step_);
            AscendC::LocalTensor<half> left = load(aL0_, aL1_, a.from(0, k), rows, step, false);
            AscendC::LocalTensor<half> right = load(bL0_, bL1_, b.from(k, 0), step, columns, true);
            AscendC::Mmad(sums, left, right, {rows, columns, step, 0, false, /*start from zero*/ k == 0});
            if (height * columns < 10 * SIDE * SIDE) {
                AscendC::PipeBarrier<PIPE_M>(); // So small a product has not left the Cube when the next one starts
            }
            aL0_.FreeTensor(left);
            bL0_.FreeTensor(right);
        }
        cL0_.EnQue(sums);
        sums = cL0_.DeQue<float>();
        AscendC::Fixpipe(c.tensor(), sums, AscendC::FixpipeParamsV220(columns, rows, height, c.width, false, F322F16));
        cL0_.FreeTensor(sums);
    }

private:
    static constexpr uint32_t L0_HALVES = 32768;
    static constexpr uint32_t L0C_FLOATS = 32768;

    // From rows in global memory, through strips in L1, to fractals in L0A or L0B.
    template <typename L0Queue, typename L1Queue>
    __aicore__ static AscendC::LocalTensor<half> load(L0Queue& l0, L1Queue& l1, Matrix source, uint32_t rows,
                                                      uint32_t columns, bool transpose) {
        // The Cube reads a single row as consecutive elements. A step of those fits in one fractal.
        const uint32_t height = rows == 1 ? 1 : whole_fractals(rows);
        const uint32_t across = rows == 1 ? 1 : columns / SIDE;
        AscendC::LocalTensor<half> strips = l1.template AllocTensor<half>();
        AscendC::DataCopy(strips, source.tensor(),
                          AscendC::Nd2NzParams(1, rows, columns, 0, source.width, height, 1, 0));
        l1.EnQue(strips);

        strips = l1.template DeQue<half>();
        AscendC::LocalTensor<half> fractals = l0.template AllocTensor<half>();
        const AscendC::LoadData2DParams oneFromEachStrip(0, across, height / SIDE, 0, 0, transpose, 0);
        for (uint32_t row = 0; row < height; row += SIDE) {
            AscendC::LoadData(fractals[row * columns], strips[row * SIDE], oneFromEachStrip);
        }
        l0.EnQue(fractals);
        l1.FreeTensor(strips);
        return l0.template DeQue<half>();
    }

    AscendC::TPipe pipe_;
    AscendC::TQue<AscendC::TPosition::A1, 1> aL1_;
    AscendC::TQue<AscendC::TPosition::B1, 1> bL1_;
    AscendC::TQue<AscendC::TPosition::A2, 1> aL0_;
    AscendC::TQue<AscendC::TPosition::B2, 1> bL0_;
    AscendC::TQue<AscendC::TPosition::CO1, 1> cL0_;
    uint32_t step_;
};

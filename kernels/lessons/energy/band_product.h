// Some rows of y = band x on a Cube core. Those rows of the band stay in L1, and strips of x pass by.
// kernels/examples/gemm.asc explains each copy.
#pragma once

#include "problem.h"

class BandProduct {
public:
    static constexpr uint32_t ROWS = 128, STEP = 64;

    // `band` is ROWS x `depth`, and `depth` is whole steps.
    __aicore__ BandProduct(Matrix band, uint32_t depth) : depth(depth) {
        pipe.InitBuffer(bandL1, 1, ROWS * depth * sizeof(half));
        pipe.InitBuffer(xL1, 4, STEP * STRIP * sizeof(half));
        pipe.InitBuffer(bandL0, 2, ROWS * STEP * sizeof(half));
        pipe.InitBuffer(xL0, 2, STEP * STRIP * sizeof(half));
        pipe.InitBuffer(sumsL0, ROWS * STRIP * sizeof(float));
        kept = fetch(bandL1, band, ROWS, depth);
    }
    __aicore__ ~BandProduct() { bandL1.FreeTensor(kept); }

    // y (ROWS x STRIP) = band x (`depth` x STRIP).
    __aicore__ void multiply(Matrix y, Matrix x) {
        const AscendC::LocalTensor<float> sums = sumsL0.Get<float>();
        for (uint32_t k = 0; k < depth; k += STEP) {
            AscendC::LocalTensor<half> strips = fetch(xL1, x.from(k, 0), STEP, STRIP);
            AscendC::LocalTensor<half> left = load(bandL0, kept[k * ROWS], ROWS, STEP, false);
            AscendC::LocalTensor<half> right = load(xL0, strips, STEP, STRIP, true);
            xL1.FreeTensor(strips);
            AscendC::Mmad(sums, left, right, {ROWS, STRIP, STEP, k + STEP < depth ? MORE : LAST, false, k == 0});
            bandL0.FreeTensor(left);
            xL0.FreeTensor(right);
        }
        AscendC::FixpipeParamsV220 store(STRIP, ROWS, ROWS, y.width, false, F322F16);
        store.unitFlag = LAST;
        AscendC::Fixpipe(y.tensor(), sums, store);
    }

private:
    static constexpr uint8_t MORE = 2, LAST = 3; // With the unit flag, FixPipe and the Cube follow each other in L0C

    template <typename Queue>
    __aicore__ static AscendC::LocalTensor<half> fetch(Queue& l1, Matrix source, uint32_t rows, uint32_t columns) {
        AscendC::LocalTensor<half> strips = l1.template AllocTensor<half>();
        AscendC::DataCopy(strips, source.tensor(), AscendC::Nd2NzParams(1, rows, columns, 0, source.width, rows, 1, 0));
        l1.EnQue(strips);
        return l1.template DeQue<half>();
    }

    template <typename Queue>
    __aicore__ static AscendC::LocalTensor<half> load(Queue& l0, const AscendC::LocalTensor<half>& strips,
                                                      uint32_t rows, uint32_t columns, bool transpose) {
        AscendC::LocalTensor<half> fractals = l0.template AllocTensor<half>();
        for (uint32_t i = 0; i < rows / SIDE; ++i) {
            AscendC::LoadData(fractals[i * SIDE * columns], strips,
                              AscendC::LoadData2DParams(i, columns / SIDE, rows / SIDE, 0, 0, transpose, 0));
        }
        l0.EnQue(fractals);
        return l0.template DeQue<half>();
    }

    const uint32_t depth;
    AscendC::TPipe pipe;
    AscendC::TQue<AscendC::TPosition::A1, 1> bandL1;
    AscendC::TQue<AscendC::TPosition::B1, 1> xL1;
    AscendC::TQue<AscendC::TPosition::A2, 1> bandL0;
    AscendC::TQue<AscendC::TPosition::B2, 1> xL0;
    AscendC::TBuf<AscendC::TPosition::CO1> sumsL0;
    AscendC::LocalTensor<half> kept;
};

// Resizes one row on the Vector unit. Neighbours are not at a fixed distance, so Gather fetches them from a table.
#pragma once

#include "problem.h"

class Stretch {
public:
    // Every row has the same neighbours and weights, so they are worked out once.
    __aicore__ Stretch(AscendC::TPipe& pipe, const Sizes& s) : count_(s.toPitch) {
        AscendC::TBuf<AscendC::TPosition::VECCALC> offsets, halves;
        pipe.InitBuffer(offsets, 2 * count_ * sizeof(uint32_t));
        pipe.InitBuffer(halves, 2 * count_ * sizeof(half));
        leftOffsets_ = offsets.Get<uint32_t>();
        rightOffsets_ = leftOffsets_[count_];
        weights_ = halves.Get<half>();
        right_ = weights_[count_];
        for (uint32_t column = 0; column < count_; ++column) {
            const Neighbours x = neighbours(column < s.to ? column : s.to - 1, s.step, s.from);
            leftOffsets_.SetValue(column, x.first * sizeof(half));
            rightOffsets_.SetValue(column, x.second * sizeof(half));
            weights_.SetValue(column, half(x.weight));
        }
    }

    // wide = left + (right - left) * weight
    __aicore__ void operator()(const AscendC::LocalTensor<half>& wide, const AscendC::LocalTensor<half>& row) const {
        AscendC::Gather(wide, row, leftOffsets_, 0, count_);
        AscendC::Gather(right_, row, rightOffsets_, 0, count_);
        AscendC::Sub(right_, right_, wide, count_);
        AscendC::MulAddDst(wide, right_, weights_, count_);
    }

private:
    uint32_t count_;
    AscendC::LocalTensor<uint32_t> leftOffsets_, rightOffsets_;
    AscendC::LocalTensor<half> weights_, right_;
};

// GELU as y = x / (1 + exp(-sqrt(8 / pi) (x + 0.044715 x^3))), on tensors and on registers.
#pragma once

#include "twin.h"

constexpr float GELU_CUBIC = 0.044715F, GELU_SLOPE = -1.5957691F;

__aicore__ inline void gelu(const LocalTensor<float>& y, const LocalTensor<float>& x, uint32_t count) {
    const auto then = [] { PipeBarrier<PIPE_V>(); };
    AscendC::Mul(y, x, x, count), then();
    AscendC::Mul(y, y, x, count), then();
    AscendC::Muls(y, y, GELU_CUBIC, count), then();
    AscendC::Add(y, x, y, count), then();
    AscendC::Muls(y, y, GELU_SLOPE, count), then();
    AscendC::Exp(y, y, count), then();
    AscendC::Adds(y, y, 1.0F, count), then();
    AscendC::Div(y, x, y, count);
}

#if IS_950
__simd_callee__ inline void gelu(Floats& y, Floats& x, Reg::MaskReg& mask) {
    Reg::Mul(y, x, x, mask);
    Reg::Mul(y, y, x, mask);
    Reg::Muls(y, y, GELU_CUBIC, mask);
    Reg::Add(y, x, y, mask);
    Reg::Muls(y, y, GELU_SLOPE, mask);
    Reg::Exp(y, y, mask);
    Reg::Adds(y, y, 1.0F, mask);
    Reg::Div(y, x, y, mask);
}
#endif

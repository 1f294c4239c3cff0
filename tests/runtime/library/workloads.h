// One call of each high-level function whose instructions in the vendor's library are known, with ample space.
#pragma once

#include "kernel_operator.h"

namespace davsim::test::workloads {

// clang-format off
enum class Call : uint8_t {
    Nothing, Sigmoid, Tanh, Gelu, FasterGelu, FasterGeluV2, Silu, SwiGLU, Erf, Sin, Cos, Log, Floor, Round, Frac, ClampMax,
    Sign, Power, Quant, SoftMax, SimpleSoftMax, FlashUpdate, LayerNorm, RmsNorm, Sum, Mean, SumAR, SumRA, MaxAR, MaxRA,
    Dequant, BroadcastLast, BroadcastFirst,
};
// clang-format on

constexpr uint32_t operand_bytes = 78 * 1024;
constexpr uint32_t tmp_bytes = 114 * 1024;

struct Problem {
    uint32_t m;
    uint32_t k;
    SoftMaxTiling softmax = {};
    LayerNormTiling layer_norm = {};
    RmsNormTiling rms_norm = {};
};

template <typename T>
__aicore__ DAVSIM_INLINE AscendC::LocalTensor<T> at_kib(uint32_t first, uint32_t size) {
    return {AscendC::TPosition::VECCALC, first * 1024, static_cast<uint32_t>(size * 1024 / sizeof(T))};
}

template <typename T>
__aicore__ DAVSIM_INLINE void fill_operands() {
    AscendC::Duplicate(at_kib<T>(0, operand_bytes / 1024), T(0.5F), operand_bytes / sizeof(T));
    AscendC::PipeBarrier<PIPE_ALL>();
}

template <typename T>
__aicore__ DAVSIM_INLINE void run(Call call, const Problem& p) {
    using namespace AscendC;
    using Pattern::Reduce::AR, Pattern::Reduce::RA;
    const auto x = at_kib<T>(0, 32), second = at_kib<T>(16, 16), y = at_kib<T>(32, 32);
    const auto gamma = at_kib<T>(64, 4), beta = at_kib<T>(68, 4);
    const auto sum = at_kib<T>(72, 2), max = at_kib<T>(74, 2), carried = at_kib<T>(76, 2);
    const auto tmp = at_kib<uint8_t>(operand_bytes / 1024, tmp_bytes / 1024);
    const uint32_t n = p.m * p.k, shape[] = {p.m, p.k}, column[] = {p.m, 1}, row[] = {1, p.k};
    const SoftMaxShapeInfo info = {p.m, p.k, p.m, p.k};
    switch (call) {
    case Call::Nothing: return;
    case Call::Sigmoid: return Sigmoid(y, x, tmp, n);
    case Call::Tanh: return Tanh(y, x, tmp, n);
    case Call::Gelu: return Gelu(y, x, tmp, n);
    case Call::FasterGelu: return FasterGelu(y, x, tmp, n);
    case Call::FasterGeluV2: return FasterGeluV2(y, x, tmp, n);
    case Call::Silu: return Silu(y, x, n);
    case Call::SwiGLU: return SwiGLU(y, x, second, 1.5F, tmp, n);
    case Call::Erf: return Erf(y, x, tmp, n);
    case Call::Sin: return Sin(y, x, tmp, n);
    case Call::Cos: return Cos(y, x, tmp, n);
    case Call::Log: return Log(y, x, n);
    case Call::Floor: return Floor(y, x, tmp, n);
    case Call::Round: return Round(y, x, tmp, n);
    case Call::Frac: return Frac(y, x, tmp, n);
    case Call::ClampMax: return ClampMax(y, x, tmp, T(1), n);
    case Call::Sign: return Sign(y, x, tmp, n);
    case Call::Power: return Power(y, x, second, tmp, n);
    case Call::Quant: return AscendQuant(at_kib<int8_t>(32, 32), x, tmp, 2.0F, 1.0F, n);
    case Call::SoftMax: return SoftMax<T>(y, sum, max, x, tmp, p.softmax, info);
    case Call::SimpleSoftMax: return SimpleSoftMax<T>(y, sum, max, x, tmp, p.softmax, info);
    case Call::FlashUpdate: return SoftmaxFlashV2<T, true>(y, sum, max, x, carried, sum, max, tmp, p.softmax, info);
    case Call::LayerNorm: return LayerNorm(y, sum, max, x, gamma, beta, tmp, T(0.125F), p.layer_norm);
    case Call::RmsNorm: return RmsNorm(y, x, gamma, tmp, T(0.125F), p.rms_norm);
    case Call::Sum: return Sum(y, x, tmp, {p.m, p.k, p.k});
    case Call::Mean: return Mean(y, x, tmp, {p.m, p.k, p.k});
    case Call::SumAR: return ReduceSum<float, AR>(at_kib<float>(32, 32), at_kib<float>(0, 32), tmp, shape, true);
    case Call::SumRA: return ReduceSum<float, RA>(at_kib<float>(32, 32), at_kib<float>(0, 32), tmp, shape, true);
    case Call::MaxAR: return ReduceMax<T, AR>(y, x, tmp, shape, true);
    case Call::MaxRA: return ReduceMax<T, RA>(y, x, tmp, shape, true);
    case Call::Dequant:
        return AscendDequant(y.template ReinterpretCast<float>(), at_kib<int32_t>(0, 32), at_kib<float>(64, 4), tmp,
                             {p.m, p.k, p.k});
    case Call::BroadcastLast: return Broadcast<T, 2, 1>(y, x, shape, column, tmp);
    case Call::BroadcastFirst: return Broadcast<T, 2, 0>(y, x, shape, row, tmp);
    }
}

} // namespace davsim::test::workloads

// What the twins of measured kernels share. A twin is only timed, so its inputs are zeros and nothing reads its output.
#pragma once

#include "davsim/host.h"
#include "kernel_operator.h"

using AscendC::GlobalTensor;
using AscendC::HardEvent;
using AscendC::LocalTensor;
using AscendC::PipeBarrier;
using AscendC::SetFlag;
using AscendC::TPosition;
using AscendC::WaitFlag;
using davsim::host::Buffer;
using davsim::host::Device;

constexpr uint32_t KIB = 1024;
constexpr uint32_t MIB = 1024 * KIB;
constexpr uint32_t SIDE = 16; // Of a fractal, in halves; also the halves in a block of 32 B
constexpr uint32_t FRACTAL = SIDE * SIDE;

#ifndef IS_950
#define IS_950 0 // The host's code needs it too, and has no __NPU_ARCH__
#endif
constexpr uint32_t CUBE_CORES = IS_950 ? 32 : 24, VECTOR_CORES = 2 * CUBE_CORES;

template <typename T>
struct Zeros : Buffer<T> {
    explicit Zeros(size_t count) : Buffer<T>(count) { this->zero(); }
};

template <typename T>
__aicore__ inline GlobalTensor<T> global(GM_ADDR address) {
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer((__gm__ T*)address);
    return tensor;
}

#if IS_950
namespace Reg = AscendC::Reg;
using Floats = Reg::RegTensor<float>;
constexpr uint32_t FLOAT_LANES = 64;

template <typename T>
__aicore__ inline __ubuf__ T* in_ub(const LocalTensor<T>& tensor) {
    return (__ubuf__ T*)tensor.GetPhyAddr();
}
#endif

__aicore__ constexpr uint32_t smaller(uint32_t a, uint32_t b) { return a < b ? a : b; }
__aicore__ constexpr uint32_t pieces(uint32_t total, uint32_t piece) { return (total + piece - 1) / piece; }

struct Share {
    uint32_t first, count;
};

// The first takers get one more each, until the remainder is gone.
__aicore__ constexpr Share share_of(uint32_t total, uint32_t takers, uint32_t taker) {
    const uint32_t each = total / takers, remainder = total % takers;
    if (taker < remainder) {
        return {taker * (each + 1), each + 1};
    }
    return {taker * each + remainder, each};
}

// The second pipe goes on when the first has come this far.
template <HardEvent PIPES>
__aicore__ inline void hand_over(int32_t id = 0) {
    SetFlag<PIPES>(id);
    WaitFlag<PIPES>(id);
}

// Buffers start out free, and a kernel must take those flags down again before it ends.
template <HardEvent PIPES, int32_t COUNT>
__aicore__ inline void raise_flags() {
    if constexpr (COUNT > 0) {
        raise_flags<PIPES, COUNT - 1>();
        SetFlag<PIPES>(COUNT - 1);
    }
}

template <HardEvent PIPES, int32_t COUNT>
__aicore__ inline void lower_flags() {
    if constexpr (COUNT > 0) {
        lower_flags<PIPES, COUNT - 1>();
        WaitFlag<PIPES>(COUNT - 1);
    }
}

// Rows of global memory become strips of 16 columns in L1, each with room for `stripRows`.
__aicore__ inline AscendC::Nd2NzParams to_strips(uint16_t rows, uint16_t columns, uint16_t rowLength,
                                                 uint16_t stripRows) {
    AscendC::Nd2NzParams layout;
    layout.ndNum = 1;
    layout.nValue = rows;
    layout.dValue = columns;
    layout.srcDValue = rowLength;
    layout.dstNzC0Stride = stripRows;
    layout.dstNzNStride = 1;
    return layout;
}

// For a load from L1 of whole strips, of `rows` each.
__aicore__ inline AscendC::LoadData2DParamsV2 all_fractals(uint16_t rows, uint16_t strips) {
    AscendC::LoadData2DParamsV2 fractals;
    fractals.mStep = fractals.srcStride = fractals.dstStride = rows / SIDE;
    fractals.kStep = strips;
    return fractals;
}

// Complex arrays in UB, as a plane of real parts and a plane of imaginary ones.
#pragma once

#include "kernel_operator.h"

using Floats = AscendC::LocalTensor<float>;

struct Planes {
    Floats re, im;

    __aicore__ Planes operator[](uint32_t first) const { return {re[first], im[first]}; }
};

__aicore__ inline Planes planes_of(const Floats& both, uint32_t count) { return {both, both[count]}; }

__aicore__ inline void add(const Planes& sum, const Planes& a, const Planes& b, uint32_t count) {
    AscendC::Add(sum.re, a.re, b.re, count);
    AscendC::Add(sum.im, a.im, b.im, count);
}

__aicore__ inline void subtract(const Planes& difference, const Planes& a, const Planes& b, uint32_t count) {
    AscendC::Sub(difference.re, a.re, b.re, count);
    AscendC::Sub(difference.im, a.im, b.im, count);
}

// `product` must not overlap an operand.
__aicore__ inline void multiply(const Planes& product, const Planes& a, const Planes& b, uint32_t count) {
    AscendC::Mul(product.re, a.re, b.re, count);
    AscendC::Mul(product.im, a.im, b.im, count);
    AscendC::Sub(product.re, product.re, product.im, count);
    AscendC::Mul(product.im, a.re, b.im, count);
    AscendC::MulAddDst(product.im, a.im, b.re, count);
}

template <typename T>
__aicore__ AscendC::GlobalTensor<T> global(__gm__ T* first) {
    AscendC::GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(first);
    return tensor;
}

template <typename T>
__aicore__ AscendC::LocalTensor<T> reserve(AscendC::TPipe& pipe, uint32_t count) {
    AscendC::TBuf<AscendC::TPosition::VECCALC> buffer;
    pipe.InitBuffer(buffer, count * sizeof(T));
    return buffer.Get<T>();
}

// For what is copied once in a kernel, and so needs no queue. Every pipe waits for the copy.
template <typename T>
__aicore__ AscendC::LocalTensor<T> load_once(AscendC::TPipe& pipe, __gm__ T* values, uint32_t count) {
    const AscendC::LocalTensor<T> tensor = reserve<T>(pipe, count);
    AscendC::DataCopy(tensor, global(values), count);
    AscendC::PipeBarrier<PIPE_ALL>();
    return tensor;
}

__aicore__ inline void store_once(__gm__ float* to, const Floats& values, uint32_t count) {
    AscendC::PipeBarrier<PIPE_ALL>();
    AscendC::DataCopy(global(to), values, count);
}

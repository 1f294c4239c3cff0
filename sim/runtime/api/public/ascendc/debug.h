// Printing and assertions. They take no simulated time.
#pragma once

#include <assert.h> // NOLINT(modernize-deprecated-headers): kernels use the unqualified names
#include <stdio.h>  // NOLINT(modernize-deprecated-headers)

#include "ascendc/tensor.h"

namespace davsim::ascendc {

DAVSIM_EXPORT int print(const char* format, ...);
[[noreturn]] DAVSIM_EXPORT void fail_assertion(const char* condition, const char* format = "", ...);
DAVSIM_EXPORT void dump_tensor(Address address, DataType type, uint32_t tag, uint32_t count,
                               const AscendC::ShapeInfo* shape);

DAVSIM_EXPORT void print_time_stamp(uint32_t tag);
DAVSIM_EXPORT void start_profiling();

/// C's varargs do not widen the chip's own types.
template <typename T>
DAVSIM_INLINE auto printable(T value) {
    if constexpr (type_of<T> == DataType::F16 || type_of<T> == DataType::Bf16) {
        return static_cast<float>(value);
    } else if constexpr (type_of<T> == DataType::I4) {
        return static_cast<int>(value);
    } else {
        return value;
    }
}
template <typename T>
DAVSIM_INLINE auto printable(const Element<T>& element) {
    return printable(element.operator T());
}

template <typename... Arguments>
[[noreturn]] DAVSIM_INLINE void assertion_failed(const char* condition, const Arguments&... arguments) {
    fail_assertion(condition, printable(arguments)...);
}

} // namespace davsim::ascendc

namespace AscendC {

/// A template, so that after `using namespace AscendC` the bare name is not ambiguous with C's printf.
template <typename... Arguments>
DAVSIM_INLINE int printf(const char* format, const Arguments&... arguments) {
    return davsim::ascendc::print(format, davsim::ascendc::printable(arguments)...);
}
#if defined(DAVSIM_DISTINCT_SPACES) && !defined(DAVSIM_PLAIN_GM)
template <typename... Arguments>
DAVSIM_INLINE int printf(__gm__ const char* format, const Arguments&... arguments) {
    return AscendC::printf((const char*)format, arguments...);
}
#endif
template <typename... Arguments>
DAVSIM_INLINE void PRINTF(__gm__ const char* format, const Arguments&... arguments) {
    AscendC::printf(format, arguments...);
}

template <template <typename> class Tensor, typename T>
DAVSIM_INLINE void DumpTensor(const Tensor<T>& tensor, uint32_t desc, uint32_t dumpSize) {
    davsim::ascendc::dump_tensor(tensor.davsim_address(), davsim::type_of<T>, desc, dumpSize, nullptr);
}
template <template <typename> class Tensor, typename T>
DAVSIM_INLINE void DumpTensor(const Tensor<T>& tensor, uint32_t desc, uint32_t dumpSize, const ShapeInfo& shape) {
    davsim::ascendc::dump_tensor(tensor.davsim_address(), davsim::type_of<T>, desc, dumpSize, &shape);
}
template <template <typename> class Tensor, typename T>
DAVSIM_INLINE void DumpAccChkPoint(const Tensor<T>& tensor, uint32_t index, uint32_t countOff, uint32_t dumpSize) {
    DumpTensor(tensor[countOff], index, dumpSize);
}

/// Gives the vendor's printf its buffer. davsim prints at once, and needs none.
template <typename... Arguments>
DAVSIM_INLINE void InitDump(const Arguments&... /*arguments*/) {}

DAVSIM_INLINE void PrintTimeStamp(uint32_t descId) { davsim::ascendc::print_time_stamp(descId); }

/// The report covers the whole kernel, and the first of these warns of that.
DAVSIM_INLINE void MetricsProfStart() { davsim::ascendc::start_profiling(); }
DAVSIM_INLINE void MetricsProfStop() {}

/// Tells the vendor's bounds checker of a range. davsim knows every allocation already.
DAVSIM_INLINE void OOMCheckAddrRange(__gm__ const volatile void* /*start*/, uint64_t /*bytes*/) {}

[[noreturn]] DAVSIM_INLINE void Trap() { davsim::ascendc::fail_assertion(nullptr); }

} // namespace AscendC

using AscendC::PRINTF;

#define ascendc_assert(condition, ...)                                                                                 \
    ((condition) ? void() : ::davsim::ascendc::assertion_failed(#condition, ##__VA_ARGS__))
#ifndef NDEBUG
#undef assert
#define assert(...) ascendc_assert(__VA_ARGS__)
#endif

// The chip's build leaves these out, and kernels put things in them that it could not compile.
#define ASSERT(...)
#define ASSERT_MSG(...)
#define ASCENDC_ASSERT(...)
#define ASCENDC_DEBUG_ASSERT(...)
#define KERNEL_LOG(...)
#define TRACE_START(...)
#define TRACE_STOP(...)

// The host's side that the suite shares: what the chip has, and data that is cheap to make and to check.
#pragma once

#include <algorithm>
#include <vector>

#include "davsim/lesson.h"
#include "kernel_operator.h"
#include "tiling/platform/platform_ascendc.h"

using davsim::host::Buffer;
using davsim::host::random;
using davsim::lesson::Arguments;
using davsim::lesson::require;
using platform_ascendc::CoreMemType;

// A sweep executes a program again for each answer that it gets, so an operator asks only for what it uses.
inline const platform_ascendc::PlatformAscendC& chip() {
    return *platform_ascendc::PlatformAscendCManager::GetInstance();
}

inline uint32_t bytes_in(CoreMemType memory) {
    uint64_t bytes = 0;
    chip().GetCoreMemSize(memory, bytes);
    return bytes;
}

__host__ __aicore__ constexpr uint32_t pieces_of(uint32_t count, uint32_t piece) { return (count + piece - 1) / piece; }
__host__ __aicore__ constexpr uint32_t at_most(uint32_t count, uint32_t limit) { return count < limit ? count : limit; }

__aicore__ inline AscendC::GlobalTensor<half> tensor_at(__gm__ half* first) {
    AscendC::GlobalTensor<half> tensor;
    tensor.SetGlobalBuffer(first);
    return tensor;
}

// The inputs repeat after a few rows, so the results do too, and a small reference checks every one of them. The
// periods are primes, so that a tile in the wrong place shows. No value changes a time.
template <typename T>
std::vector<half> repeated(const std::vector<T>& period, size_t count) {
    const std::vector<half> narrow(period.begin(), period.end());
    std::vector<half> values;
    values.reserve(count);
    while (values.size() < count) {
        values.insert(values.end(), narrow.begin(), narrow.begin() + std::min(narrow.size(), count - values.size()));
    }
    return values;
}

// The status of a program whose result should repeat `period`. If it repeats to the bit, one comparison serves for all.
inline int check(const char* name, const Buffer<half>& result, std::vector<float> period,
                 davsim::host::Tolerance tolerance = {}) {
    std::vector<half> values = result.read();
    period.resize(std::min(period.size(), values.size()));
    const size_t later = values.size() - period.size();
    if (std::memcmp(values.data(), values.data() + period.size(), later * sizeof(half)) == 0) {
        values.resize(period.size());
        return davsim::host::compare(name, values, period, tolerance) ? 0 : 1;
    }
    return davsim::host::compare(name, values, repeated(period, values.size()), tolerance) ? 0 : 1;
}

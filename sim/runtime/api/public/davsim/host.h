// Makes a short host program short: the device, its buffers, random data and the verdict. See docs/kernels.md.
#pragma once

#include <vector>

#include "acl/acl.h"
#include "davsim/numbers.h"

namespace davsim::host {

/// Ends the program with the cause and status 1, unless `status` is ACL_SUCCESS.
DAVSIM_HOST_EXPORT void require(aclError status, const char* call);

/// Device 0 with one stream. Declare it before any Buffer.
class Device {
public:
    DAVSIM_INLINE Device() {
        require(aclInit(nullptr), "aclInit");
        require(aclrtSetDevice(0), "aclrtSetDevice");
        require(aclrtCreateStream(&stream_), "aclrtCreateStream");
    }
    DAVSIM_INLINE ~Device() {
        aclrtDestroyStream(stream_);
        aclrtResetDevice(0);
        aclFinalize();
    }
    Device(const Device&) = delete;
    Device& operator=(const Device&) = delete;

    DAVSIM_INLINE aclrtStream stream() const { return stream_; }
    DAVSIM_INLINE void wait() const { require(aclrtSynchronizeStream(stream_), "aclrtSynchronizeStream"); }

private:
    aclrtStream stream_ = nullptr;
};

/// An array in global memory: undefined when given a count, uploaded when given values.
template <typename T>
class Buffer {
public:
    DAVSIM_INLINE explicit Buffer(size_t count) : bytes_(count * sizeof(T)) {
        require(aclrtMalloc(&data_, bytes_, ACL_MEM_MALLOC_HUGE_FIRST), "aclrtMalloc");
    }
    DAVSIM_INLINE explicit Buffer(const std::vector<T>& values) : Buffer(values.size()) { write(values); }
    /// Waits for the device first.
    DAVSIM_INLINE ~Buffer() { aclrtFreeWithDevSync(data_); }
    Buffer(const Buffer&) = delete;
    Buffer& operator=(const Buffer&) = delete;

    /// For a GM_ADDR parameter.
    DAVSIM_INLINE uint8_t* gm() const { return static_cast<uint8_t*>(data_); }
    /// For a `__gm__ T*` parameter.
    DAVSIM_INLINE T* data() const { return static_cast<T*>(data_); }
    DAVSIM_INLINE size_t size() const { return bytes_ / sizeof(T); }

    DAVSIM_INLINE void zero() { require(aclrtMemset(data_, bytes_, 0, bytes_), "aclrtMemset"); }
    DAVSIM_INLINE void write(const std::vector<T>& values) {
        require(aclrtMemcpy(data_, bytes_, values.data(), values.size() * sizeof(T), ACL_MEMCPY_HOST_TO_DEVICE),
                "aclrtMemcpy");
    }
    /// Waits for the device first.
    DAVSIM_INLINE std::vector<T> read() const {
        std::vector<T> values(size());
        require(aclrtSynchronizeDevice(), "aclrtSynchronizeDevice");
        require(aclrtMemcpy(values.data(), bytes_, data_, bytes_, ACL_MEMCPY_DEVICE_TO_HOST), "aclrtMemcpy");
        return values;
    }

private:
    size_t bytes_;
    void* data_ = nullptr;
};

/// A value passes if it is within `absolute + relative * |expected|`, or if both are NaN. The default is exact.
struct Tolerance {
    double relative = 0;
    double absolute = 0;
};

/// An array of any element type. DataType::None is double.
struct Values {
    DataType type;
    const void* data;
    size_t count;
};

DAVSIM_HOST_EXPORT void fill_random(DataType type, void* data, size_t count, uint64_t seed, double low, double high);
DAVSIM_HOST_EXPORT bool compare_values(const char* name, Values actual, Values expected, Tolerance tolerance);

template <typename T>
DAVSIM_INLINE Values values_of(const std::vector<T>& values) {
    static_assert((type_of<T> != DataType::None && bits_of(type_of<T>) >= 8) || std::is_same_v<T, double>,
                  "The elements must be numbers of a byte or more: hold 4-bit ones as uint8_t");
    return {type_of<T>, values.data(), values.size()};
}

/// Uniform from `low` to `high`, both included. A seed gives the same values on every platform.
template <typename T>
DAVSIM_INLINE std::vector<T> random(size_t count, uint64_t seed, double low = std::is_unsigned_v<T> ? 0 : -1,
                                    double high = 1) {
    std::vector<T> values(count);
    fill_random(values_of(values).type, values.data(), count, seed, low, high);
    return values;
}

/// Prints PASS, or FAIL with how many values differ and the first and worst of them. True if it passed.
template <typename T, typename U>
DAVSIM_INLINE bool compare(const char* name, const std::vector<T>& actual, const std::vector<U>& expected,
                           Tolerance tolerance = {}) {
    return compare_values(name, values_of(actual), values_of(expected), tolerance);
}

} // namespace davsim::host

// The ACL runtime calls that a program needs to launch kernels: one device, its streams, events and memory.
#pragma once

#include <stddef.h> // NOLINT(modernize-deprecated-headers): programs use the unqualified names

#include "acl/acl_kernel.h"
#include "davsim/runtime.h"

using aclError = int;
using aclrtStream = void*;
using aclrtContext = void*;
using aclrtEvent = void*;
using aclFloat16 = uint16_t;

constexpr aclError ACL_SUCCESS = 0;
constexpr aclError ACL_ERROR_NONE = 0;
constexpr aclError ACL_ERROR_INVALID_PARAM = 100000;
constexpr aclError ACL_ERROR_UNINITIALIZE = 100001;
constexpr aclError ACL_ERROR_REPEAT_INITIALIZE = 100002;
constexpr aclError ACL_ERROR_INVALID_FILE = 100003;
constexpr aclError ACL_ERROR_REPEAT_FINALIZE = 100037;
constexpr aclError ACL_ERROR_BAD_ALLOC = 200000;
constexpr aclError ACL_ERROR_API_NOT_SUPPORT = 200001;
constexpr aclError ACL_ERROR_INVALID_DEVICE = 200002;
constexpr aclError ACL_ERROR_FEATURE_UNSUPPORTED = 200006;
constexpr aclError ACL_ERROR_INTERNAL_ERROR = 500000;
constexpr aclError ACL_ERROR_FAILURE = 500001;
constexpr aclError ACL_ERROR_RT_FAILURE = 500003;
constexpr aclError ACL_ERROR_RT_PARAM_INVALID = 107000;
constexpr aclError ACL_ERROR_RT_INVALID_DEVICEID = 107001;
constexpr aclError ACL_ERROR_RT_CONTEXT_NULL = 107002;
constexpr aclError ACL_ERROR_RT_STREAM_CONTEXT = 107003;
constexpr aclError ACL_ERROR_RT_EVENT_TIMESTAMP_INVALID = 107006;
constexpr aclError ACL_ERROR_RT_FEATURE_NOT_SUPPORT = 207000;
constexpr aclError ACL_ERROR_RT_MEMORY_ALLOCATION = 207001;
constexpr aclError ACL_ERROR_RT_NO_STREAM_RESOURCE = 207008;

constexpr uint32_t ACL_EVENT_SYNC = 1;
constexpr uint32_t ACL_EVENT_CAPTURE_STREAM_PROGRESS = 2;
constexpr uint32_t ACL_EVENT_TIME_LINE = 8;
constexpr uint32_t ACL_STREAM_FAST_LAUNCH = 1;
constexpr uint32_t ACL_STREAM_FAST_SYNC = 2;

enum aclrtMemcpyKind : int {
    ACL_MEMCPY_HOST_TO_HOST,
    ACL_MEMCPY_HOST_TO_DEVICE,
    ACL_MEMCPY_DEVICE_TO_HOST,
    ACL_MEMCPY_DEVICE_TO_DEVICE,
    ACL_MEMCPY_DEFAULT
};
enum aclrtMemMallocPolicy : int {
    ACL_MEM_MALLOC_HUGE_FIRST,
    ACL_MEM_MALLOC_HUGE_ONLY,
    ACL_MEM_MALLOC_NORMAL_ONLY,
    ACL_MEM_MALLOC_HUGE_FIRST_P2P,
    ACL_MEM_MALLOC_HUGE_ONLY_P2P,
    ACL_MEM_MALLOC_NORMAL_ONLY_P2P,
    ACL_MEM_TYPE_LOW_BAND_WIDTH = 0x100,
    ACL_MEM_TYPE_HIGH_BAND_WIDTH = 0x1000
};
enum aclrtMemAttr : int {
    ACL_DDR_MEM,
    ACL_HBM_MEM,
    ACL_DDR_MEM_HUGE,
    ACL_DDR_MEM_NORMAL,
    ACL_HBM_MEM_HUGE,
    ACL_HBM_MEM_NORMAL
};
enum aclrtRunMode : int { ACL_DEVICE, ACL_HOST };
enum aclrtEventRecordedStatus : int { ACL_EVENT_RECORDED_STATUS_NOT_READY, ACL_EVENT_RECORDED_STATUS_COMPLETE };
enum aclrtStreamStatus : int {
    ACL_STREAM_STATUS_COMPLETE,
    ACL_STREAM_STATUS_NOT_READY,
    ACL_STREAM_STATUS_RESERVED = 0xFFFF
};
enum aclrtHostRegisterType : int { ACL_HOST_REGISTER_MAPPED };
enum aclrtDevAttr : int {
    ACL_DEV_ATTR_AICORE_CORE_NUM = 101,
    ACL_DEV_ATTR_CUBE_CORE_NUM = 102,
    ACL_DEV_ATTR_VECTOR_CORE_NUM = 201,
    ACL_DEV_ATTR_UBUF_PER_VECTOR_CORE = 204,
    ACL_DEV_ATTR_TOTAL_GLOBAL_MEM_SIZE = 301,
    ACL_DEV_ATTR_L2_CACHE_SIZE = 302
};
enum aclDeviceInfo : int {
    ACL_DEVICE_INFO_UNDEFINED = -1,
    ACL_DEVICE_INFO_AI_CORE_NUM,
    ACL_DEVICE_INFO_VECTOR_CORE_NUM,
    ACL_DEVICE_INFO_L2_SIZE
};
enum aclrtDevResLimitType : int { ACL_RT_DEV_RES_CUBE_CORE, ACL_RT_DEV_RES_VECTOR_CORE };
enum aclrtLastErrLevel : int { ACL_RT_THREAD_LEVEL };

enum aclDataType : int {
    ACL_DT_UNDEFINED = -1,
    ACL_FLOAT = 0,
    ACL_FLOAT16 = 1,
    ACL_INT8 = 2,
    ACL_INT32 = 3,
    ACL_UINT8 = 4,
    ACL_INT16 = 6,
    ACL_UINT16 = 7,
    ACL_UINT32 = 8,
    ACL_INT64 = 9,
    ACL_UINT64 = 10,
    ACL_DOUBLE = 11,
    ACL_BOOL = 12,
    ACL_STRING = 13,
    ACL_COMPLEX64 = 16,
    ACL_COMPLEX128 = 17,
    ACL_BF16 = 27,
    ACL_INT4 = 29,
    ACL_UINT1 = 30,
    ACL_COMPLEX32 = 33,
    ACL_HIFLOAT8 = 34,
    ACL_FLOAT8_E5M2 = 35,
    ACL_FLOAT8_E4M3FN = 36,
    ACL_FLOAT8_E8M0 = 37,
    ACL_FLOAT6_E3M2 = 38,
    ACL_FLOAT6_E2M3 = 39,
    ACL_FLOAT4_E2M1 = 40,
    ACL_FLOAT4_E1M2 = 41
};

enum aclFormat : int {
    ACL_FORMAT_UNDEFINED = -1,
    ACL_FORMAT_NCHW = 0,
    ACL_FORMAT_NHWC = 1,
    ACL_FORMAT_ND = 2,
    ACL_FORMAT_NC1HWC0 = 3,
    ACL_FORMAT_FRACTAL_Z = 4,
    ACL_FORMAT_NC1HWC0_C04 = 12,
    ACL_FORMAT_HWCN = 16,
    ACL_FORMAT_NDHWC = 27,
    ACL_FORMAT_FRACTAL_NZ = 29,
    ACL_FORMAT_NCDHW = 30,
    ACL_FORMAT_NDC1HWC0 = 32,
    ACL_FRACTAL_Z_3D = 33,
    ACL_FORMAT_NC = 35,
    ACL_FORMAT_NCL = 47
};

extern "C" {

DAVSIM_HOST_EXPORT aclError aclInit(const char* configPath);
DAVSIM_HOST_EXPORT aclError aclFinalize();
/// Why the last call that failed did so, or null. Reading it clears it.
DAVSIM_HOST_EXPORT const char* aclGetRecentErrMsg();
DAVSIM_HOST_EXPORT aclError aclrtGetLastError(aclrtLastErrLevel level);

DAVSIM_HOST_EXPORT aclError aclrtSetDevice(int32_t deviceId);
DAVSIM_HOST_EXPORT aclError aclrtResetDevice(int32_t deviceId);
DAVSIM_HOST_EXPORT aclError aclrtResetDeviceForce(int32_t deviceId);
DAVSIM_HOST_EXPORT aclError aclrtGetDevice(int32_t* deviceId);
DAVSIM_HOST_EXPORT aclError aclrtGetDeviceCount(uint32_t* count);
DAVSIM_HOST_EXPORT aclError aclrtGetDeviceInfo(uint32_t deviceId, aclrtDevAttr attribute, int64_t* value);
DAVSIM_HOST_EXPORT aclError aclGetDeviceCapability(uint32_t deviceId, aclDeviceInfo info, int64_t* value);
/// Nothing sets a limit, so these two give all the cores of a kind.
DAVSIM_HOST_EXPORT aclError aclrtGetDeviceResLimit(int32_t deviceId, aclrtDevResLimitType type, uint32_t* value);
DAVSIM_HOST_EXPORT aclError aclrtGetResInCurrentThread(aclrtDevResLimitType type, uint32_t* value);
/// The device has one pool of memory, whatever `kind` says.
DAVSIM_HOST_EXPORT aclError aclrtGetMemInfo(aclrtMemAttr kind, size_t* freeBytes, size_t* totalBytes);
/// For a kernel to give to SetSyncBaseAddr. It is in no allocation.
DAVSIM_HOST_EXPORT aclError aclrtGetHardwareSyncAddr(void** address);
enum aclrtCmoType {
    ACL_RT_CMO_TYPE_PREFETCH,
    ACL_RT_CMO_TYPE_WRITEBACK,
    ACL_RT_CMO_TYPE_INVALID,
    ACL_RT_CMO_TYPE_FLUSH
};
/// Leaves L2 as it is, and warns of that.
DAVSIM_HOST_EXPORT aclError aclrtCmoAsync(void* start, size_t bytes, aclrtCmoType type, aclrtStream stream);
DAVSIM_HOST_EXPORT aclError aclrtGetRunMode(aclrtRunMode* mode);
DAVSIM_HOST_EXPORT const char* aclrtGetSocName();

DAVSIM_HOST_EXPORT aclError aclrtCreateContext(aclrtContext* context, int32_t deviceId);
DAVSIM_HOST_EXPORT aclError aclrtDestroyContext(aclrtContext context);
DAVSIM_HOST_EXPORT aclError aclrtSetCurrentContext(aclrtContext context);
DAVSIM_HOST_EXPORT aclError aclrtGetCurrentContext(aclrtContext* context);

DAVSIM_HOST_EXPORT aclError aclrtCreateStream(aclrtStream* stream);
DAVSIM_HOST_EXPORT aclError aclrtCreateStreamWithConfig(aclrtStream* stream, uint32_t priority, uint32_t flag);
DAVSIM_HOST_EXPORT aclError aclrtDestroyStream(aclrtStream stream);
DAVSIM_HOST_EXPORT aclError aclrtSynchronizeStream(aclrtStream stream);
DAVSIM_HOST_EXPORT aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream, int32_t timeoutMs);
DAVSIM_HOST_EXPORT aclError aclrtSynchronizeDevice();
DAVSIM_HOST_EXPORT aclError aclrtSynchronizeDeviceWithTimeout(int32_t timeoutMs);

DAVSIM_HOST_EXPORT aclError aclrtCreateEvent(aclrtEvent* event);
DAVSIM_HOST_EXPORT aclError aclrtCreateEventWithFlag(aclrtEvent* event, uint32_t flag);
DAVSIM_HOST_EXPORT aclError aclrtCreateEventExWithFlag(aclrtEvent* event, uint32_t flag);
DAVSIM_HOST_EXPORT aclError aclrtDestroyEvent(aclrtEvent event);
DAVSIM_HOST_EXPORT aclError aclrtRecordEvent(aclrtEvent event, aclrtStream stream);
DAVSIM_HOST_EXPORT aclError aclrtResetEvent(aclrtEvent event, aclrtStream stream);
DAVSIM_HOST_EXPORT aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event);
DAVSIM_HOST_EXPORT aclError aclrtSynchronizeEvent(aclrtEvent event);
DAVSIM_HOST_EXPORT aclError aclrtSynchronizeEventWithTimeout(aclrtEvent event, int32_t timeoutMs);
/// These two do not wait. Asked again before any simulated time has passed, they act as the loop that polls would.
DAVSIM_HOST_EXPORT aclError aclrtQueryEventStatus(aclrtEvent event, aclrtEventRecordedStatus* status);
DAVSIM_HOST_EXPORT aclError aclrtStreamQuery(aclrtStream stream, aclrtStreamStatus* status);
/// In simulated time.
DAVSIM_HOST_EXPORT aclError aclrtEventElapsedTime(float* milliseconds, aclrtEvent first, aclrtEvent last);

DAVSIM_HOST_EXPORT aclError aclrtMalloc(void** pointer, size_t bytes, aclrtMemMallocPolicy policy);
DAVSIM_HOST_EXPORT aclError aclrtMallocAlign32(void** pointer, size_t bytes, aclrtMemMallocPolicy policy);
DAVSIM_HOST_EXPORT aclError aclrtFree(void* pointer);
DAVSIM_HOST_EXPORT aclError aclrtMallocHost(void** pointer, size_t bytes);
DAVSIM_HOST_EXPORT aclError aclrtFreeHost(void* pointer);
/// These two wait for the device first, which the two above do not.
DAVSIM_HOST_EXPORT aclError aclrtFreeWithDevSync(void* pointer);
DAVSIM_HOST_EXPORT aclError aclrtFreeHostWithDevSync(void* pointer);
/// Lets kernels reach memory from aclrtMallocHost over the host link.
DAVSIM_HOST_EXPORT aclError aclrtHostRegister(void* pointer, uint64_t bytes, aclrtHostRegisterType type,
                                              void** devicePointer);
DAVSIM_HOST_EXPORT aclError aclrtHostUnregister(void* pointer);

DAVSIM_HOST_EXPORT aclError aclrtMemcpy(void* dst, size_t dstBytes, const void* src, size_t bytes,
                                        aclrtMemcpyKind kind);
DAVSIM_HOST_EXPORT aclError aclrtMemcpyAsync(void* dst, size_t dstBytes, const void* src, size_t bytes,
                                             aclrtMemcpyKind kind, aclrtStream stream);
/// Each row is a copy of its own, unless the rows adjoin on both sides.
DAVSIM_HOST_EXPORT aclError aclrtMemcpy2d(void* dst, size_t dstPitch, const void* src, size_t srcPitch, size_t width,
                                          size_t height, aclrtMemcpyKind kind);
DAVSIM_HOST_EXPORT aclError aclrtMemcpy2dAsync(void* dst, size_t dstPitch, const void* src, size_t srcPitch,
                                               size_t width, size_t height, aclrtMemcpyKind kind, aclrtStream stream);
DAVSIM_HOST_EXPORT aclError aclrtMemset(void* dst, size_t dstBytes, int32_t byte, size_t bytes);
DAVSIM_HOST_EXPORT aclError aclrtMemsetAsync(void* dst, size_t dstBytes, int32_t byte, size_t bytes,
                                             aclrtStream stream);

DAVSIM_HOST_EXPORT float aclFloat16ToFloat(aclFloat16 value);
DAVSIM_HOST_EXPORT aclFloat16 aclFloatToFloat16(float value);
DAVSIM_HOST_EXPORT size_t aclDataTypeSize(aclDataType type);

} // extern "C"

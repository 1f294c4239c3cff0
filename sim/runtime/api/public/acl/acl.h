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
constexpr aclError ACL_ERROR_BAD_ALLOC = 200000;
constexpr aclError ACL_ERROR_FAILURE = 500001;
constexpr aclError ACL_ERROR_RT_PARAM_INVALID = 107000;
constexpr aclError ACL_ERROR_RT_INVALID_DEVICEID = 107001;
constexpr aclError ACL_ERROR_RT_CONTEXT_NULL = 107002;
constexpr aclError ACL_ERROR_RT_STREAM_CONTEXT = 107003;
constexpr aclError ACL_ERROR_RT_MEMORY_ALLOCATION = 207001;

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
enum aclrtMemMallocPolicy : int { ACL_MEM_MALLOC_HUGE_FIRST, ACL_MEM_MALLOC_HUGE_ONLY, ACL_MEM_MALLOC_NORMAL_ONLY };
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
    ACL_DEV_ATTR_VECTOR_CORE_NUM = 201
};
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
    ACL_BF16 = 27
};

extern "C" {

DAVSIM_HOST_EXPORT aclError aclInit(const char* configPath);
DAVSIM_HOST_EXPORT aclError aclFinalize();
/// Why the last call that failed did so, or null. Reading it clears it.
DAVSIM_HOST_EXPORT const char* aclGetRecentErrMsg();
DAVSIM_HOST_EXPORT aclError aclrtGetLastError(aclrtLastErrLevel level);

DAVSIM_HOST_EXPORT aclError aclrtSetDevice(int32_t deviceId);
DAVSIM_HOST_EXPORT aclError aclrtResetDevice(int32_t deviceId);
DAVSIM_HOST_EXPORT aclError aclrtGetDevice(int32_t* deviceId);
DAVSIM_HOST_EXPORT aclError aclrtGetDeviceCount(uint32_t* count);
DAVSIM_HOST_EXPORT aclError aclrtGetDeviceInfo(uint32_t deviceId, aclrtDevAttr attribute, int64_t* value);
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
DAVSIM_HOST_EXPORT aclError aclrtFree(void* pointer);
DAVSIM_HOST_EXPORT aclError aclrtMallocHost(void** pointer, size_t bytes);
DAVSIM_HOST_EXPORT aclError aclrtFreeHost(void* pointer);
/// Lets kernels reach memory from aclrtMallocHost over the host link.
DAVSIM_HOST_EXPORT aclError aclrtHostRegister(void* pointer, uint64_t bytes, aclrtHostRegisterType type,
                                              void** devicePointer);
DAVSIM_HOST_EXPORT aclError aclrtHostUnregister(void* pointer);

DAVSIM_HOST_EXPORT aclError aclrtMemcpy(void* dst, size_t dstBytes, const void* src, size_t bytes,
                                        aclrtMemcpyKind kind);
DAVSIM_HOST_EXPORT aclError aclrtMemcpyAsync(void* dst, size_t dstBytes, const void* src, size_t bytes,
                                             aclrtMemcpyKind kind, aclrtStream stream);
DAVSIM_HOST_EXPORT aclError aclrtMemset(void* dst, size_t dstBytes, int32_t byte, size_t bytes);
DAVSIM_HOST_EXPORT aclError aclrtMemsetAsync(void* dst, size_t dstBytes, int32_t byte, size_t bytes,
                                             aclrtStream stream);

DAVSIM_HOST_EXPORT float aclFloat16ToFloat(aclFloat16 value);
DAVSIM_HOST_EXPORT aclFloat16 aclFloatToFloat16(float value);
DAVSIM_HOST_EXPORT size_t aclDataTypeSize(aclDataType type);

} // extern "C"

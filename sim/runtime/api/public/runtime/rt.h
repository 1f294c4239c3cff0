// The calls of the runtime below ACL that programs make beside ACL's. The two share their streams and error codes.
#pragma once

#include "davsim/runtime.h"

using rtError_t = int32_t;
using rtStream_t = void*;

constexpr rtError_t RT_ERROR_NONE = 0;
#define RT_STREAM_PRIORITY_DEFAULT 0

extern "C" {
DAVSIM_HOST_EXPORT rtError_t rtSetDevice(int32_t device);
DAVSIM_HOST_EXPORT rtError_t rtDeviceReset(int32_t device);
DAVSIM_HOST_EXPORT rtError_t rtGetAiCoreCount(uint32_t* count);
DAVSIM_HOST_EXPORT rtError_t rtGetSocVersion(char* name, uint32_t capacity);
/// As aclrtGetHardwareSyncAddr.
DAVSIM_HOST_EXPORT rtError_t rtGetC2cCtrlAddr(uint64_t* address, uint32_t* bytes);

DAVSIM_HOST_EXPORT rtError_t rtStreamCreate(rtStream_t* stream, int32_t priority);
DAVSIM_HOST_EXPORT rtError_t rtStreamDestroy(rtStream_t stream);
DAVSIM_HOST_EXPORT rtError_t rtStreamSynchronize(rtStream_t stream);
}

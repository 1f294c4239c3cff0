// Launching through handles. The kernels are those of the program's sources, whatever file the host names.
#pragma once

#include <stddef.h> // NOLINT(modernize-deprecated-headers): programs use the unqualified names

#include "davsim/intrinsics/core.h"

using aclrtBinHandle = void*;
using aclrtFuncHandle = void*;
using aclrtArgsHandle = void*;
using aclrtParamHandle = void*;
/// Declared only: davsim takes none of their options.
struct aclrtBinaryLoadOptions;
struct aclrtLaunchKernelCfg;

extern "C" {
DAVSIM_HOST_EXPORT int aclrtBinaryLoadFromFile(const char* path, aclrtBinaryLoadOptions* options,
                                               aclrtBinHandle* binary);
DAVSIM_HOST_EXPORT int aclrtBinaryUnLoad(aclrtBinHandle binary);
DAVSIM_HOST_EXPORT int aclrtBinaryGetFunction(aclrtBinHandle binary, const char* name, aclrtFuncHandle* function);
DAVSIM_HOST_EXPORT int aclrtKernelArgsInit(aclrtFuncHandle function, aclrtArgsHandle* arguments);
DAVSIM_HOST_EXPORT int aclrtKernelArgsAppend(aclrtArgsHandle arguments, void* value, size_t bytes,
                                             aclrtParamHandle* parameter);
DAVSIM_HOST_EXPORT int aclrtKernelArgsFinalize(aclrtArgsHandle arguments);
DAVSIM_HOST_EXPORT int aclrtLaunchKernelWithConfig(aclrtFuncHandle function, uint32_t blocks, void* stream,
                                                   aclrtLaunchKernelCfg* config, aclrtArgsHandle arguments,
                                                   void* reserved);
}

// ACL's profiler. davsim's report takes its place, so these calls collect nothing, and starting it says so.
#pragma once

#include "acl/acl.h"

struct aclprofConfig;
struct aclprofAicoreEvents;

enum aclprofAicoreMetrics : int {
    ACL_AICORE_ARITHMETIC_UTILIZATION,
    ACL_AICORE_PIPE_UTILIZATION,
    ACL_AICORE_MEMORY_BANDWIDTH,
    ACL_AICORE_L0B_AND_WIDTH,
    ACL_AICORE_RESOURCE_CONFLICT_RATIO,
    ACL_AICORE_MEMORY_UB,
    ACL_AICORE_L2_CACHE,
    ACL_AICORE_PIPE_EXECUTE_UTILIZATION,
    ACL_AICORE_MEMORY_ACCESS,
    ACL_AICORE_NONE = 0xFF
};

/// What to collect. The manual gives the bits no numbers.
enum : uint64_t {
    ACL_PROF_ACL_API = 1 << 0,
    ACL_PROF_TASK_TIME = 1 << 1,
    ACL_PROF_AICORE_METRICS = 1 << 2,
    ACL_PROF_AICPU = 1 << 3,
    ACL_PROF_L2CACHE = 1 << 4,
    ACL_PROF_HCCL_TRACE = 1 << 5,
    ACL_PROF_TRAINING_TRACE = 1 << 6,
    ACL_PROF_MSPROFTX = 1 << 7,
    ACL_PROF_RUNTIME_API = 1 << 8,
    ACL_PROF_TASK_TIME_L0 = 1 << 9,
    ACL_PROF_TASK_TIME_L2 = 1 << 10,
    ACL_PROF_TASK_MEMORY = 1 << 11,
    ACL_PROF_OP_ATTR = 1 << 12,
};

extern "C" {
DAVSIM_INLINE aclError aclprofInit(const char* /*resultPath*/, size_t /*length*/) { return ACL_SUCCESS; }
DAVSIM_INLINE aclError aclprofFinalize() { return ACL_SUCCESS; }
DAVSIM_HOST_EXPORT aclprofConfig* aclprofCreateConfig(uint32_t* deviceIds, uint32_t deviceCount,
                                                      aclprofAicoreMetrics metrics, const aclprofAicoreEvents* events,
                                                      uint64_t dataTypes);
DAVSIM_HOST_EXPORT aclError aclprofDestroyConfig(const aclprofConfig* config);
DAVSIM_HOST_EXPORT aclError aclprofStart(const aclprofConfig* config);
DAVSIM_HOST_EXPORT aclError aclprofStop(const aclprofConfig* config);
}

// Choosing the device and asking what it has, in ACL's names and in those of the runtime below it.
#include <cstring>

#include "davsim/checks.h"
#include "davsim/intrinsics/library.h"
#include "runtime/api/acl_state.h"
#include "runtime/rt.h"

using namespace davsim::acl;

namespace {

/// The cross-core flags need no memory here. Nothing is mapped this low, so a kernel that reads it gets a finding.
constexpr uint64_t sync_address = 0x8000;
constexpr uint32_t sync_bytes = 0x1000;

aclError unknown_attribute() {
    return acl_failure(
        ACL_ERROR_RT_PARAM_INVALID,
        "of a device's attributes, davsim has only the counts of its cores and the sizes of its memories");
}

} // namespace

aclError aclrtSetDevice(int32_t deviceId) { return check_device(deviceId); }

aclError aclrtResetDevice(int32_t deviceId) {
    const aclError error = check_device(deviceId);
    if (error == ACL_SUCCESS) {
        davsim::disown_allocations();
    }
    return error;
}

aclError aclrtResetDeviceForce(int32_t deviceId) { return aclrtResetDevice(deviceId); }

aclError aclrtGetDevice(int32_t* deviceId) { return give_back(deviceId, 0); }

aclError aclrtGetDeviceCount(uint32_t* count) { return give_back(count, 1U); }

aclError aclrtGetDeviceInfo(uint32_t deviceId, aclrtDevAttr attribute, int64_t* value) {
    if (const aclError error = check_device(static_cast<int32_t>(deviceId))) {
        return error;
    }
    switch (attribute) {
    case ACL_DEV_ATTR_AICORE_CORE_NUM:
    case ACL_DEV_ATTR_CUBE_CORE_NUM: return give_back<int64_t>(value, davsim::chip_cores(davsim::CoreKind::Cube));
    case ACL_DEV_ATTR_VECTOR_CORE_NUM: return give_back<int64_t>(value, davsim::chip_cores(davsim::CoreKind::Vector));
    case ACL_DEV_ATTR_UBUF_PER_VECTOR_CORE: return give_back<int64_t>(value, davsim::memory_bytes(davsim::Memory::Ub));
    case ACL_DEV_ATTR_TOTAL_GLOBAL_MEM_SIZE:
        return give_back<int64_t>(value, davsim::memory_bytes(davsim::Memory::Global));
    case ACL_DEV_ATTR_L2_CACHE_SIZE: return give_back<int64_t>(value, davsim::chip_l2_bytes());
    }
    return unknown_attribute();
}

aclError aclGetDeviceCapability(uint32_t deviceId, aclDeviceInfo info, int64_t* value) {
    switch (info) {
    case ACL_DEVICE_INFO_AI_CORE_NUM: return aclrtGetDeviceInfo(deviceId, ACL_DEV_ATTR_AICORE_CORE_NUM, value);
    case ACL_DEVICE_INFO_VECTOR_CORE_NUM: return aclrtGetDeviceInfo(deviceId, ACL_DEV_ATTR_VECTOR_CORE_NUM, value);
    case ACL_DEVICE_INFO_L2_SIZE: return aclrtGetDeviceInfo(deviceId, ACL_DEV_ATTR_L2_CACHE_SIZE, value);
    default: return unknown_attribute();
    }
}

aclError aclrtGetDeviceResLimit(int32_t deviceId, aclrtDevResLimitType type, uint32_t* value) {
    const aclError error = check_device(deviceId);
    return error != ACL_SUCCESS ? error : aclrtGetResInCurrentThread(type, value);
}

aclError aclrtGetResInCurrentThread(aclrtDevResLimitType type, uint32_t* value) {
    switch (type) {
    case ACL_RT_DEV_RES_CUBE_CORE: return give_back(value, davsim::chip_cores(davsim::CoreKind::Cube));
    case ACL_RT_DEV_RES_VECTOR_CORE: return give_back(value, davsim::chip_cores(davsim::CoreKind::Vector));
    }
    return unknown_attribute();
}

aclError aclrtGetMemInfo(aclrtMemAttr /*kind*/, size_t* freeBytes, size_t* totalBytes) {
    const uint64_t total_bytes = davsim::memory_bytes(davsim::Memory::Global);
    const aclError error = give_back<size_t>(totalBytes, total_bytes);
    return error != ACL_SUCCESS ? error : give_back<size_t>(freeBytes, total_bytes - davsim::allocated_device_bytes());
}

aclError aclrtGetHardwareSyncAddr(void** address) { return give_back(address, reinterpret_cast<void*>(sync_address)); }

aclError aclrtCmoAsync(void* start, size_t /*bytes*/, aclrtCmoType /*type*/, aclrtStream /*stream*/) {
    const davsim::LibraryCall call;
    davsim::report({.kind = davsim::Fault::Unsupported,
                    .severity = davsim::Severity::Warning,
                    .message = "aclrtCmoAsync does not change what L2 holds here",
                    .fix = "run with --warmup for the time with the data in L2, or --cold for the time without"});
    return start != nullptr ? ACL_SUCCESS : ACL_ERROR_INVALID_PARAM;
}

aclError aclrtGetRunMode(aclrtRunMode* mode) { return give_back(mode, ACL_HOST); }

const char* aclrtGetSocName() { return davsim::chip_soc(); }

rtError_t rtSetDevice(int32_t device) { return aclrtSetDevice(device); }

rtError_t rtDeviceReset(int32_t device) { return aclrtResetDevice(device); }

rtError_t rtGetAiCoreCount(uint32_t* count) { return aclrtGetResInCurrentThread(ACL_RT_DEV_RES_CUBE_CORE, count); }

rtError_t rtGetSocVersion(char* name, uint32_t capacity) {
    const size_t bytes = std::strlen(aclrtGetSocName()) + 1;
    if (name == nullptr || capacity < bytes) {
        return acl_failure(ACL_ERROR_RT_PARAM_INVALID, "there is no room for the chip's name");
    }
    std::memcpy(name, aclrtGetSocName(), bytes);
    return RT_ERROR_NONE;
}

rtError_t rtGetC2cCtrlAddr(uint64_t* address, uint32_t* bytes) {
    const aclError error = give_back(address, sync_address);
    return error != ACL_SUCCESS ? error : give_back(bytes, sync_bytes);
}

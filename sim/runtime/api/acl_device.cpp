// Starting ACL, choosing the device and a context, and asking what the device has, in ACL's names and in those of the
// runtime below it.
//
// There is one device. aclrtSetDevice gives it a default context and counts the calls, and the reset that brings the
// count back to 0 ends that context. Each thread has a current context, and each stream belongs to the context that it
// was created in.
#include <algorithm>
#include <cstring>
#include <fstream>
#include <utility>

#include <nlohmann/json.hpp>

#include "davsim/checks.h"
#include "davsim/host_order.h"
#include "davsim/intrinsics/library.h"
#include "davsim/intrinsics/simt.h"
#include "runtime/api/acl_state.h"
#include "runtime/rt.h"

using davsim::LibraryCall;
using namespace davsim::acl;

namespace {

/// On the chip the cross-core flags live at an address that the host asks for. They need no memory here, so this one is
/// made up. Nothing is mapped this low, so a kernel that reads it gets a finding.
constexpr uint64_t sync_address = 0x8000;
constexpr uint32_t sync_bytes = 0x1000;

aclError unknown_attribute() {
    return acl_failure(
        ACL_ERROR_RT_PARAM_INVALID,
        "of a device's attributes, davsim has only the counts of its cores and the sizes of its memories");
}

struct DeviceState {
    std::recursive_mutex mutex;
    bool is_initialized = false;
    bool is_finalized = false;
    bool is_chosen_by_settings = false; ///< aclInit's file names a default device, so no thread needs to set it
    bool is_open = false;
    int choices = 0; ///< The calls of aclrtSetDevice that no reset has undone
    aclrtContext default_context = nullptr;
};

/// Never destroyed, because a program's own static objects may call ACL on their way out.
DeviceState& device_state() {
    static auto* const state = new DeviceState;
    return *state;
}

/// Reads two settings from aclInit's JSON file. The others are for the vendor's own tools. A file that is missing or is
/// not JSON is no error, because many programs name one that is not there.
void read_settings(const char* path) {
    std::string text;
    std::getline(std::ifstream(path != nullptr ? path : ""), text, '\0');
    const auto settings = nlohmann::json::parse(text, nullptr, false);
    const nlohmann::json::json_pointer stack_size("/StackSize/simt_stack_size");
    if (settings.contains(stack_size) && settings[stack_size].is_number_unsigned()) {
        davsim::simt::configure_thread_stack(settings[stack_size].get<uint64_t>());
    }
    device_state().is_chosen_by_settings =
        settings.contains(nlohmann::json::json_pointer("/defaultDevice/default_device"));
}

bool has_context() {
    const std::scoped_lock lock(device_state().mutex);
    return acl_state().contexts.has(thread_state.current_context) ||
           (device_state().is_chosen_by_settings && aclrtSetDevice(0) == ACL_SUCCESS);
}

aclError no_context() { return acl_failure(ACL_ERROR_RT_CONTEXT_NULL, "there is no such context"); }

/// The number of the stream that a launch runs on. The chip's runtime refuses a launch on a bad stream with a status
/// that `<<<>>>` throws away, so each such case is a finding here.
uint32_t stream_for_launch(uint32_t given) {
    auto* const stream = reinterpret_cast<aclrtStream>(uintptr_t{given});
    const std::optional<aclrtContext> owner = acl_state().streams.find(stream);
    const auto refuse = [](const char* message, const char* fix) { davsim::report({.message = message, .fix = fix}); };
    if (!acl_state().streams.has_given_out(stream)) {
        refuse("the chip would not run this launch, because its stream was never created",
               "pass the value that aclrtCreateStream gave, and not its address");
    } else if (!has_context() && acl_state().contexts.size() > 0) {
        refuse("the chip would not run this launch, because its thread has no context",
               "call aclrtSetDevice or aclrtSetCurrentContext in this thread first");
    } else if (owner && owner != thread_state.current_context) {
        refuse("the chip would not run this launch, because its stream is not in the thread's current context",
               "call aclrtSetCurrentContext first, with the context that the stream was created in");
    }
    return number_of_stream(stream);
}

aclrtContext create_context() {
    davsim::route_launches(stream_for_launch);
    return acl_state().contexts.create();
}

void end_context(aclrtContext context) {
    if (acl_state().contexts.find(context).value_or(ContextState{}).default_stream == 0U) {
        davsim::synchronize(0);
    }
    for (const auto& [stream, owner] : acl_state().streams.all()) {
        if (owner == context) {
            davsim::destroy_stream(davsim::stream_of(stream));
            acl_state().streams.destroy(stream);
        }
    }
    acl_state().contexts.destroy(context);
}

aclError reset_device(int32_t device, bool is_forced) {
    if (const aclError error = check_device(device)) {
        return error;
    }
    DeviceState& state = device_state();
    const std::scoped_lock lock(state.mutex);
    davsim::disown_allocations();
    if (!state.is_open) {
        return acl_failure(ACL_ERROR_RT_CONTEXT_NULL, "the device has not been set, or has already been reset");
    }
    if (is_forced || --state.choices <= 0) {
        davsim::synchronize_all();
        end_context(std::exchange(state.default_context, nullptr));
        state.is_open = false;
        state.choices = 0;
    }
    return ACL_SUCCESS;
}

} // namespace

aclError davsim::acl::check_context() {
    return has_context() ? ACL_SUCCESS
                         : refusal(ACL_ERROR_RT_CONTEXT_NULL,
                                   "the call fails, because this thread has no context: call aclrtSetDevice first");
}

// A context's default stream gets its number at its first use: 0 if no live context has that, and otherwise a new one.
uint32_t davsim::acl::number_of_stream(aclrtStream stream) {
    if (stream != nullptr) {
        return stream_of(stream);
    }
    const std::scoped_lock lock(device_state().mutex);
    const bool is_taken = std::ranges::any_of(acl_state().contexts.all(),
                                              [](const auto& one) { return one.second.default_stream == 0U; });
    uint32_t number = 0;
    acl_state().contexts.change(thread_state.current_context, [&](ContextState& context) {
        std::optional<uint32_t>& own = context.default_stream;
        if (!own) {
            own = is_taken ? stream_of(acl_state().streams.create(thread_state.current_context)) : 0;
        }
        number = *own;
    });
    return number;
}

const char* aclGetRecentErrMsg() { return std::exchange(thread_state.last_message, nullptr); }

aclError aclrtGetLastError(aclrtLastErrLevel /*level*/) { return std::exchange(thread_state.last_error, ACL_SUCCESS); }

aclError aclInit(const char* configPath) {
    const LibraryCall call;
    DeviceState& state = device_state();
    const std::scoped_lock lock(state.mutex);
    if (std::exchange(state.is_initialized, true)) {
        return acl_failure(ACL_ERROR_REPEAT_INITIALIZE, "aclInit has already been called");
    }
    state.is_finalized = false;
    read_settings(configPath);
    return ACL_SUCCESS;
}

aclError aclFinalize() {
    DeviceState& state = device_state();
    const std::scoped_lock lock(state.mutex);
    state.is_initialized = state.is_chosen_by_settings = false;
    davsim::disown_allocations();
    return std::exchange(state.is_finalized, true)
               ? acl_failure(ACL_ERROR_REPEAT_FINALIZE, "aclFinalize has already been called")
               : ACL_SUCCESS;
}

aclError aclrtSetDevice(int32_t deviceId) {
    if (const aclError error = check_device(deviceId)) {
        return error;
    }
    DeviceState& state = device_state();
    const std::scoped_lock lock(state.mutex);
    if (state.default_context == nullptr) {
        state.default_context = create_context();
    }
    thread_state.current_context = state.default_context;
    state.is_open = true;
    state.is_finalized = false;
    ++state.choices;
    return ACL_SUCCESS;
}

aclError aclrtResetDevice(int32_t deviceId) {
    const LibraryCall call;
    return reset_device(deviceId, false);
}

aclError aclrtResetDeviceForce(int32_t deviceId) {
    const LibraryCall call;
    return reset_device(deviceId, true);
}

aclError aclrtGetDevice(int32_t* deviceId) { return has_context() ? give_back(deviceId, 0) : no_context(); }

aclError aclrtCreateContext(aclrtContext* context, int32_t deviceId) {
    if (const aclError error = context == nullptr ? null_argument() : check_device(deviceId)) {
        return error;
    }
    const std::scoped_lock lock(device_state().mutex);
    device_state().is_open = true;
    *context = thread_state.current_context = create_context();
    return ACL_SUCCESS;
}

aclError aclrtDestroyContext(aclrtContext context) {
    const LibraryCall call;
    const std::scoped_lock lock(device_state().mutex);
    if (!acl_state().contexts.has(context)) {
        return no_context();
    }
    if (context == device_state().default_context) {
        return acl_failure(ACL_ERROR_RT_PARAM_INVALID, "only a reset of the device ends its default context");
    }
    end_context(context);
    return ACL_SUCCESS;
}

aclError aclrtSetCurrentContext(aclrtContext context) {
    if (!acl_state().contexts.has(context)) {
        return no_context();
    }
    thread_state.current_context = context;
    return ACL_SUCCESS;
}

aclError aclrtGetCurrentContext(aclrtContext* context) {
    return has_context() ? give_back(context, thread_state.current_context) : no_context();
}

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
    const LibraryCall call;
    if (const aclError error = check_context()) {
        return error;
    }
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

rtError_t rtDeviceReset(int32_t device) {
    const LibraryCall call;
    return aclrtResetDevice(device);
}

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

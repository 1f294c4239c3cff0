// What the ACL calls share: their handles, and the last error.
#pragma once

#include <atomic>
#include <mutex>
#include <set>

#include "acl/acl.h"
#include "davsim/intrinsics/library.h"

namespace davsim::acl {

/// Handles are numbers, and none is given out twice. Any thread may use them.
class Handles {
public:
    void* create() {
        const std::scoped_lock lock(mutex_);
        live_.insert(++last_);
        return reinterpret_cast<void*>(last_);
    }
    /// Takes one that another set gave out.
    void add(const void* handle) {
        const std::scoped_lock lock(mutex_);
        live_.insert(reinterpret_cast<uintptr_t>(handle));
    }
    bool has(const void* handle) const {
        const std::scoped_lock lock(mutex_);
        return live_.contains(reinterpret_cast<uintptr_t>(handle));
    }
    bool destroy(const void* handle) {
        const std::scoped_lock lock(mutex_);
        return live_.erase(reinterpret_cast<uintptr_t>(handle)) != 0;
    }

private:
    mutable std::mutex mutex_;
    uintptr_t last_ = 0;
    std::set<uintptr_t> live_;
};

struct AclState {
    std::atomic<bool> initialized = false;
    Handles streams;
    Handles contexts;
    Handles events;
    Handles recorded_events;
    Handles profiler_handles;
};

/// Never destroyed, because a program's own static objects may call ACL on their way out.
inline AclState& acl_state() {
    static auto* const state = new AclState;
    return *state;
}

/// What each thread has for itself.
struct ThreadState {
    aclrtContext current_context = nullptr;
    aclError last_error = ACL_SUCCESS;
    const char* last_message = nullptr;
};
inline constinit thread_local ThreadState thread_state;

inline aclError acl_failure(aclError error, const char* message) {
    thread_state.last_error = error;
    thread_state.last_message = message;
    return error;
}

inline aclError null_argument() { return acl_failure(ACL_ERROR_INVALID_PARAM, "a pointer argument is null"); }

/// Many programs ignore status codes, so a call that loses data also gives a finding.
inline aclError reported_failure(aclError error, Fault kind, const char* message) {
    report({.kind = kind, .severity = Severity::Warning, .message = message});
    return acl_failure(error, message);
}

inline aclError check_device(int32_t device) {
    return device == 0 ? ACL_SUCCESS : acl_failure(ACL_ERROR_RT_INVALID_DEVICEID, "the only device is number 0");
}

inline aclError check_stream(aclrtStream stream) {
    return stream == nullptr || acl_state().streams.has(stream)
               ? ACL_SUCCESS
               : acl_failure(ACL_ERROR_RT_STREAM_CONTEXT, "the stream was never created, or has been destroyed");
}

template <typename T>
aclError give_back(T* result, T value) {
    if (result == nullptr) {
        return null_argument();
    }
    *result = value;
    return ACL_SUCCESS;
}

} // namespace davsim::acl

// What the ACL calls share: their handles, and the last error.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <variant>

#include "acl/acl.h"
#include "davsim/intrinsics/library.h"

namespace davsim::acl {

/// The live objects of one kind, by the handles that ACL gives out. A handle is a number that is never used twice, so a
/// stale one is always recognised. Any thread may call any method.
template <typename T = std::monostate>
class Handles {
public:
    void* create(T object = {}) {
        const std::scoped_lock lock(mutex_);
        return live_.emplace(reinterpret_cast<void*>(++last_), object).first->first;
    }
    std::optional<T> find(const void* handle) const {
        const std::scoped_lock lock(mutex_);
        const auto found = live_.find(handle);
        return found != live_.end() ? std::optional(found->second) : std::nullopt;
    }
    bool has(const void* handle) const { return find(handle).has_value(); }
    void change(const void* handle, const auto& change) {
        const std::scoped_lock lock(mutex_);
        if (const auto found = live_.find(handle); found != live_.end()) {
            change(found->second);
        }
    }
    void destroy(const void* handle) {
        const std::scoped_lock lock(mutex_);
        live_.erase(const_cast<void*>(handle));
    }
    bool has_given_out(const void* handle) const {
        const std::scoped_lock lock(mutex_);
        return reinterpret_cast<uintptr_t>(handle) <= last_;
    }
    size_t size() const {
        const std::scoped_lock lock(mutex_);
        return live_.size();
    }
    auto all() const {
        const std::scoped_lock lock(mutex_);
        return live_;
    }

private:
    mutable std::mutex mutex_;
    uintptr_t last_ = 0;
    std::map<void*, T, std::less<>> live_;
};

struct EventState {
    enum class Maker : uint8_t { Plain, WithFlag, ExWithFlag };

    Maker maker = Maker::Plain;
    uint32_t flags = ACL_EVENT_SYNC | ACL_EVENT_TIME_LINE;
    bool is_recorded = false;
};

struct ContextState {
    std::optional<uint32_t> default_stream; ///< It gets its number at its first use
};

struct AclState {
    Handles<aclrtContext> streams; ///< Each is in a context
    Handles<ContextState> contexts;
    Handles<EventState> events;
    Handles<> profiler_handles;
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

/// Returns `error`, and keeps it and its cause for aclrtGetLastError and aclGetRecentErrMsg.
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

/// For a call that the vendor's runtime refuses, whatever the chip.
inline aclError refusal(aclError error, const char* message) {
    return reported_failure(error, Fault::Unsupported, message);
}

/// Most calls need the thread to have a context.
aclError check_context();

/// Null is the default stream of the thread's context.
uint32_t number_of_stream(aclrtStream stream);

/// For a stream that is waited for or asked about. It may belong to any context.
inline aclError check_stream(aclrtStream stream) {
    if (const aclError error = check_context()) {
        return error;
    }
    return stream == nullptr || acl_state().streams.has(stream)
               ? ACL_SUCCESS
               : refusal(ACL_ERROR_RT_STREAM_CONTEXT,
                         "the call fails, because the stream was never created, or has been destroyed");
}

/// For a stream that is given work. It must belong to the thread's current context.
inline aclError check_own_stream(aclrtStream stream) {
    if (const aclError error = check_stream(stream)) {
        return error;
    }
    return stream == nullptr || acl_state().streams.find(stream) == thread_state.current_context
               ? ACL_SUCCESS
               : refusal(ACL_ERROR_RT_STREAM_CONTEXT,
                         "the call fails, because the stream is not in this thread's current context");
}

/// Stores a call's result through the pointer that the caller gave, unless that is null.
template <typename T>
aclError give_back(T* result, T value) {
    if (result == nullptr) {
        return null_argument();
    }
    *result = value;
    return ACL_SUCCESS;
}

} // namespace davsim::acl

// ACL's events, which order streams and read the host's timeline.
#include "runtime/api/acl_state.h"

using davsim::LibraryCall;
using namespace davsim::acl;

namespace {

uint32_t number_of_event(aclrtEvent event) { return static_cast<uint32_t>(reinterpret_cast<uintptr_t>(event)); }

aclError check_event(aclrtEvent event, aclrtStream stream = nullptr) {
    return acl_state().events.has(event)
               ? check_stream(stream)
               : acl_failure(ACL_ERROR_RT_PARAM_INVALID, "the event was never created, or has been destroyed");
}

bool is_recorded(aclrtEvent event) { return acl_state().recorded_events.has(event); }

} // namespace

aclError aclrtCreateEvent(aclrtEvent* event) {
    return event == nullptr ? null_argument() : give_back(event, acl_state().events.create());
}

aclError aclrtCreateEventWithFlag(aclrtEvent* event, uint32_t /*flag*/) { return aclrtCreateEvent(event); }

aclError aclrtCreateEventExWithFlag(aclrtEvent* event, uint32_t /*flag*/) { return aclrtCreateEvent(event); }

aclError aclrtDestroyEvent(aclrtEvent event) {
    const aclError error = aclrtResetEvent(event, nullptr);
    acl_state().events.destroy(event);
    return error;
}

aclError aclrtRecordEvent(aclrtEvent event, aclrtStream stream) {
    if (const aclError error = check_event(event, stream)) {
        return error;
    }
    davsim::record_event(number_of_event(event), davsim::stream_of(stream));
    acl_state().recorded_events.add(event);
    return ACL_SUCCESS;
}

aclError aclrtResetEvent(aclrtEvent event, aclrtStream stream) {
    const aclError error = check_event(event, stream);
    if (error == ACL_SUCCESS) {
        acl_state().recorded_events.destroy(event);
    }
    return error;
}

aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event) {
    const LibraryCall call;
    if (const aclError error = check_event(event, stream)) {
        return error;
    }
    if (is_recorded(event)) {
        davsim::wait_for_event(number_of_event(event), davsim::stream_of(stream));
    } else {
        davsim::report({.kind = davsim::Fault::FlagMisuse,
                        .severity = davsim::Severity::Warning,
                        .message = "the stream waits for an event that has not been recorded, so it does not wait",
                        .fix = "call aclrtRecordEvent first"});
    }
    return ACL_SUCCESS;
}

aclError aclrtSynchronizeEvent(aclrtEvent event) {
    const aclError error = check_event(event);
    if (error == ACL_SUCCESS) {
        davsim::synchronize_event(number_of_event(event));
    }
    return error;
}

aclError aclrtSynchronizeEventWithTimeout(aclrtEvent event, int32_t /*timeoutMs*/) {
    return aclrtSynchronizeEvent(event);
}

aclError aclrtQueryEventStatus(aclrtEvent event, aclrtEventRecordedStatus* status) {
    if (const aclError error = check_event(event)) {
        return error;
    }
    const bool is_complete = !is_recorded(event) || davsim::has_happened(number_of_event(event));
    return give_back(status, is_complete ? ACL_EVENT_RECORDED_STATUS_COMPLETE : ACL_EVENT_RECORDED_STATUS_NOT_READY);
}

aclError aclrtStreamQuery(aclrtStream stream, aclrtStreamStatus* status) {
    if (const aclError error = check_stream(stream)) {
        return error;
    }
    // Each stream has an event of its own for this, numbered from the other end than the user's.
    const uint32_t end_of_stream = ~davsim::stream_of(stream);
    davsim::record_event(end_of_stream, davsim::stream_of(stream));
    return give_back(status,
                     davsim::has_happened(end_of_stream) ? ACL_STREAM_STATUS_COMPLETE : ACL_STREAM_STATUS_NOT_READY);
}

aclError aclrtEventElapsedTime(float* milliseconds, aclrtEvent first, aclrtEvent last) {
    const LibraryCall call;
    if (!is_recorded(first) || !is_recorded(last)) {
        return reported_failure(ACL_ERROR_RT_PARAM_INVALID, davsim::Fault::FlagMisuse,
                                "there is no time between these events, because one has not been recorded");
    }
    double seconds = 0;
    if (!davsim::elapsed_seconds(number_of_event(first), number_of_event(last), seconds)) {
        davsim::report({.kind = davsim::Fault::Unsupported,
                        .severity = davsim::Severity::Warning,
                        .message = "aclrtEventElapsedTime gives 0 under a debugger"});
    }
    return give_back(milliseconds, static_cast<float>(seconds * 1e3));
}

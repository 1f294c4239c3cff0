// ACL's events, which order streams and read the host's timeline.
#include "davsim/host_order.h"
#include "runtime/api/acl_state.h"

using davsim::LibraryCall;
using namespace davsim::acl;

namespace {

uint32_t number_of_event(aclrtEvent event) { return static_cast<uint32_t>(reinterpret_cast<uintptr_t>(event)); }

aclError check_event(aclrtEvent event) {
    return acl_state().events.has(event)
               ? ACL_SUCCESS
               : acl_failure(ACL_ERROR_RT_PARAM_INVALID, "the event was never created, or has been destroyed");
}

aclError check_queued_event(aclrtEvent event, aclrtStream stream) {
    const aclError error = check_event(event);
    return error != ACL_SUCCESS ? error : check_own_stream(stream);
}

EventState state_of(aclrtEvent event) { return acl_state().events.find(event).value_or(EventState{}); }

bool is_recorded(aclrtEvent event) { return state_of(event).is_recorded; }

void set_recorded(aclrtEvent event, bool is_recorded) {
    acl_state().events.change(event, [&](EventState& state) { state.is_recorded = is_recorded; });
}

aclError create_event(aclrtEvent* event, EventState state) {
    const aclError error = event == nullptr ? null_argument() : check_context();
    return error != ACL_SUCCESS ? error : give_back(event, acl_state().events.create(state));
}

} // namespace

aclError aclrtCreateEvent(aclrtEvent* event) {
    const LibraryCall call;
    return create_event(event, {});
}

aclError aclrtCreateEventWithFlag(aclrtEvent* event, uint32_t flag) {
    const LibraryCall call;
    return create_event(event, {EventState::Maker::WithFlag, flag});
}

aclError aclrtCreateEventExWithFlag(aclrtEvent* event, uint32_t flag) {
    const LibraryCall call;
    return create_event(event, {EventState::Maker::ExWithFlag, flag});
}

aclError aclrtDestroyEvent(aclrtEvent event) {
    const aclError error = check_event(event);
    acl_state().events.destroy(event);
    return error;
}

aclError aclrtRecordEvent(aclrtEvent event, aclrtStream stream) {
    const LibraryCall call;
    if (const aclError error = check_queued_event(event, stream)) {
        return error;
    }
    davsim::record_event(number_of_event(event), number_of_stream(stream));
    set_recorded(event, true);
    return ACL_SUCCESS;
}

aclError aclrtResetEvent(aclrtEvent event, aclrtStream stream) {
    const LibraryCall call;
    if (const aclError error = check_queued_event(event, stream)) {
        return error;
    }
    const EventState state = state_of(event);
    if (state.maker == EventState::Maker::Plain) {
        davsim::report({.kind = davsim::Fault::FlagMisuse,
                        .severity = davsim::Severity::Warning,
                        .message = "ACL leaves it undefined what a reset does to an event from aclrtCreateEvent",
                        .fix = "create it with aclrtCreateEventWithFlag and ACL_EVENT_SYNC"});
    } else if (state.maker == EventState::Maker::ExWithFlag || (state.flags & ACL_EVENT_SYNC) == 0) {
        return reported_failure(
            ACL_ERROR_RT_FEATURE_NOT_SUPPORT, davsim::Fault::FlagMisuse,
            "the call fails, because the event is not from aclrtCreateEventWithFlag with ACL_EVENT_SYNC");
    }
    set_recorded(event, false);
    return ACL_SUCCESS;
}

aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event) {
    const LibraryCall call;
    if (const aclError error = check_queued_event(event, stream)) {
        return error;
    }
    if ((state_of(event).flags & ACL_EVENT_SYNC) == 0) {
        return reported_failure(ACL_ERROR_RT_FEATURE_NOT_SUPPORT, davsim::Fault::FlagMisuse,
                                "the call fails and the stream does not wait, because the event lacks ACL_EVENT_SYNC");
    }
    if (is_recorded(event)) {
        davsim::wait_for_event(number_of_event(event), number_of_stream(stream));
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
    const LibraryCall call;
    if (const aclError error = check_stream(stream)) {
        return error;
    }
    // A stream is complete when an event recorded at its end has happened. The program's own events count up from 1, so
    // these count down from the largest number.
    const uint32_t end_of_stream = ~number_of_stream(stream);
    davsim::record_event(end_of_stream, number_of_stream(stream));
    return give_back(status,
                     davsim::has_happened(end_of_stream) ? ACL_STREAM_STATUS_COMPLETE : ACL_STREAM_STATUS_NOT_READY);
}

aclError aclrtEventElapsedTime(float* milliseconds, aclrtEvent first, aclrtEvent last) {
    const LibraryCall call;
    if (!is_recorded(first) || !is_recorded(last)) {
        return reported_failure(ACL_ERROR_RT_PARAM_INVALID, davsim::Fault::FlagMisuse,
                                "there is no time between these events, because one has not been recorded");
    }
    if ((state_of(first).flags & state_of(last).flags & ACL_EVENT_TIME_LINE) == 0) {
        return reported_failure(ACL_ERROR_RT_EVENT_TIMESTAMP_INVALID, davsim::Fault::FlagMisuse,
                                "there is no time between these events, because one lacks ACL_EVENT_TIME_LINE");
    }
    if (!davsim::has_waited_for(number_of_event(first)) || !davsim::has_waited_for(number_of_event(last))) {
        davsim::report(
            {.kind = davsim::Fault::FlagMisuse,
             .severity = davsim::Severity::Warning,
             .message = "aclrtEventElapsedTime does not wait, so on the chip these events may have no time yet",
             .fix = "call aclrtSynchronizeEvent or aclrtSynchronizeStream first"});
    }
    double seconds = 0;
    if (!davsim::elapsed_seconds(number_of_event(first), number_of_event(last), seconds)) {
        davsim::report({.kind = davsim::Fault::Unsupported,
                        .severity = davsim::Severity::Warning,
                        .message = "aclrtEventElapsedTime gives 0 under a debugger"});
    }
    return give_back(milliseconds, static_cast<float>(seconds * 1e3));
}

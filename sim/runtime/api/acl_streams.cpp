// ACL's streams: creating them, waiting for them and destroying them, in ACL's names and in the runtime's below it.
#include "davsim/host_order.h"
#include "runtime/api/acl_state.h"
#include "runtime/rt.h"

using davsim::LibraryCall;
using namespace davsim::acl;

namespace {

/// Each context's default stream counts as one.
constexpr size_t most_streams = 1984;

} // namespace

aclError aclrtCreateStream(aclrtStream* stream) {
    const LibraryCall call;
    if (const aclError error = give_back<aclrtStream>(stream, nullptr)) {
        return error;
    }
    if (const aclError error = check_context()) {
        return error;
    }
    if (acl_state().streams.size() + acl_state().contexts.size() >= most_streams) {
        return reported_failure(ACL_ERROR_RT_NO_STREAM_RESOURCE, davsim::Fault::Capacity,
                                "the call fails, because a device has at most 1984 streams");
    }
    return give_back(stream, acl_state().streams.create(thread_state.current_context));
}

aclError aclrtCreateStreamWithConfig(aclrtStream* stream, uint32_t /*priority*/, uint32_t /*flag*/) {
    const LibraryCall call;
    return aclrtCreateStream(stream);
}

aclError aclrtDestroyStream(aclrtStream stream) {
    const LibraryCall call;
    if (const aclError error = stream == nullptr ? null_argument() : check_own_stream(stream)) {
        return error;
    }
    davsim::destroy_stream(davsim::stream_of(stream));
    acl_state().streams.destroy(stream);
    return ACL_SUCCESS;
}

aclError aclrtSynchronizeStream(aclrtStream stream) {
    const LibraryCall call;
    if (const aclError error = check_stream(stream)) {
        return error;
    }
    davsim::synchronize(number_of_stream(stream));
    return ACL_SUCCESS;
}

aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream, int32_t /*timeoutMs*/) {
    const LibraryCall call;
    return aclrtSynchronizeStream(stream);
}

aclError aclrtSynchronizeDevice() {
    const LibraryCall call;
    if (const aclError error = check_context()) {
        return error;
    }
    davsim::synchronize_all();
    return ACL_SUCCESS;
}

aclError aclrtSynchronizeDeviceWithTimeout(int32_t /*timeoutMs*/) {
    const LibraryCall call;
    return aclrtSynchronizeDevice();
}

rtError_t rtStreamCreate(rtStream_t* stream, int32_t /*priority*/) {
    const LibraryCall call;
    return aclrtCreateStream(stream);
}

rtError_t rtStreamDestroy(rtStream_t stream) {
    const LibraryCall call;
    return aclrtDestroyStream(stream);
}

rtError_t rtStreamSynchronize(rtStream_t stream) {
    const LibraryCall call;
    return aclrtSynchronizeStream(stream);
}

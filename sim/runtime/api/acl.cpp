#include "acl/acl.h"

#include <utility>

#include "davsim/checks.h"
#include "davsim/float_bits.h"
#include "davsim/intrinsics/library.h"
#include "runtime/api/acl_state.h"
#include "runtime/api/simt/stack_size.h"
#include "runtime/rt.h"

using davsim::LibraryCall;
using davsim::Placement;
using namespace davsim::acl;

namespace {

aclError unknown_context() { return acl_failure(ACL_ERROR_RT_CONTEXT_NULL, "there is no such context"); }

aclError allocate_into(void** pointer, size_t bytes, Placement placement) {
    if (pointer == nullptr) {
        return null_argument();
    }
    if (bytes == 0) {
        return acl_failure(ACL_ERROR_INVALID_PARAM, "the size of an allocation must be above 0");
    }
    *pointer = davsim::allocate(bytes, placement);
    return *pointer != nullptr ? ACL_SUCCESS
                               : reported_failure(ACL_ERROR_RT_MEMORY_ALLOCATION, davsim::Fault::Capacity,
                                                  "the allocation fails, because that much memory is not free");
}

aclError status_of(bool succeeded, const char* otherwise) {
    return succeeded ? ACL_SUCCESS : acl_failure(ACL_ERROR_RT_PARAM_INVALID, otherwise);
}

aclError release_allocation(void* pointer, Placement placement) {
    return pointer == nullptr ? null_argument()
                              : status_of(davsim::release(pointer, placement), "the pointer is not a live allocation");
}

aclError check_write(const void* destination, size_t capacity, size_t bytes, aclrtStream stream) {
    if (destination == nullptr) {
        return null_argument();
    }
    if (bytes > capacity) {
        return reported_failure(ACL_ERROR_INVALID_PARAM, davsim::Fault::OutOfBounds,
                                "the call fails and writes nothing, because its count exceeds the destination's size");
    }
    return check_stream(stream);
}

aclError queue_copy(void* destination, size_t capacity, const void* source, size_t bytes, aclrtMemcpyKind kind,
                    aclrtStream stream, bool asynchronous) {
    if (kind < ACL_MEMCPY_HOST_TO_HOST || kind > ACL_MEMCPY_DEFAULT) {
        return acl_failure(ACL_ERROR_INVALID_PARAM, "the kind of copy is unknown");
    }
    if (bytes == 0) {
        return ACL_SUCCESS;
    }
    if (const aclError error =
            source == nullptr ? null_argument() : check_write(destination, capacity, bytes, stream)) {
        return error;
    }
    return status_of(davsim::host_copy(destination, source, bytes, {davsim::stream_of(stream), asynchronous}),
                     "the copy runs past an allocation");
}

aclError queue_rows(void* destination, size_t destination_pitch, const void* source, size_t source_pitch, size_t width,
                    size_t height, aclrtMemcpyKind kind, aclrtStream stream, bool asynchronous) {
    if (width > source_pitch || width > destination_pitch) {
        return reported_failure(ACL_ERROR_INVALID_PARAM, davsim::Fault::OutOfBounds,
                                "the call fails and writes nothing, because its width exceeds a pitch");
    }
    const size_t rows_at_once = width == source_pitch && width == destination_pitch ? height : 1;
    const size_t bytes = width * rows_at_once;
    aclError error = ACL_SUCCESS;
    for (size_t row = 0; row < height && error == ACL_SUCCESS; row += rows_at_once) {
        error = queue_copy(static_cast<char*>(destination) + row * destination_pitch, bytes,
                           static_cast<const char*>(source) + row * source_pitch, bytes, kind, stream, asynchronous);
    }
    return error;
}

aclError queue_set(void* destination, size_t capacity, int32_t byte, size_t bytes, aclrtStream stream,
                   bool asynchronous) {
    if (const aclError error = check_write(destination, capacity, bytes, stream)) {
        return error;
    }
    return status_of(davsim::host_set(destination, byte, bytes, {davsim::stream_of(stream), asynchronous}),
                     "the bytes run past an allocation");
}

} // namespace

aclError aclInit(const char* configPath) {
    const davsim::LibraryCall call;
    davsim::simt::read_stack_size(configPath);
    return acl_state().initialized.exchange(true)
               ? acl_failure(ACL_ERROR_REPEAT_INITIALIZE, "aclInit has already been called")
               : ACL_SUCCESS;
}

aclError aclFinalize() {
    acl_state().initialized = false;
    davsim::disown_allocations();
    return ACL_SUCCESS;
}

const char* aclGetRecentErrMsg() { return std::exchange(thread_state.last_message, nullptr); }

aclError aclrtGetLastError(aclrtLastErrLevel /*level*/) { return std::exchange(thread_state.last_error, ACL_SUCCESS); }

aclError aclrtCreateContext(aclrtContext* context, int32_t deviceId) {
    if (const aclError error = context == nullptr ? null_argument() : check_device(deviceId)) {
        return error;
    }
    *context = thread_state.current_context = acl_state().contexts.create();
    return ACL_SUCCESS;
}

aclError aclrtDestroyContext(aclrtContext context) {
    if (thread_state.current_context == context) {
        thread_state.current_context = nullptr;
    }
    return acl_state().contexts.destroy(context) ? ACL_SUCCESS : unknown_context();
}

aclError aclrtSetCurrentContext(aclrtContext context) {
    if (!acl_state().contexts.has(context)) {
        return unknown_context();
    }
    thread_state.current_context = context;
    return ACL_SUCCESS;
}

aclError aclrtGetCurrentContext(aclrtContext* context) {
    static std::mutex mutex;
    static aclrtContext device_default = nullptr;
    if (thread_state.current_context == nullptr) {
        const std::scoped_lock lock(mutex);
        Handles& contexts = acl_state().contexts;
        thread_state.current_context = device_default =
            contexts.has(device_default) ? device_default : contexts.create();
    }
    return give_back(context, thread_state.current_context);
}

aclError aclrtCreateStream(aclrtStream* stream) {
    return stream == nullptr ? null_argument() : give_back(stream, acl_state().streams.create());
}

aclError aclrtCreateStreamWithConfig(aclrtStream* stream, uint32_t /*priority*/, uint32_t /*flag*/) {
    return aclrtCreateStream(stream);
}

aclError aclrtDestroyStream(aclrtStream stream) {
    const LibraryCall call;
    if (const aclError error = stream == nullptr ? null_argument() : aclrtSynchronizeStream(stream)) {
        return error;
    }
    acl_state().streams.destroy(stream);
    return ACL_SUCCESS;
}

aclError aclrtSynchronizeStream(aclrtStream stream) {
    const LibraryCall call;
    if (const aclError error = check_stream(stream)) {
        return error;
    }
    davsim::synchronize(davsim::stream_of(stream));
    return ACL_SUCCESS;
}

aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream, int32_t /*timeoutMs*/) {
    const LibraryCall call;
    return aclrtSynchronizeStream(stream);
}

aclError aclrtSynchronizeDevice() {
    const LibraryCall call;
    davsim::synchronize_all();
    return ACL_SUCCESS;
}

aclError aclrtSynchronizeDeviceWithTimeout(int32_t /*timeoutMs*/) {
    const LibraryCall call;
    return aclrtSynchronizeDevice();
}

rtError_t rtStreamCreate(rtStream_t* stream, int32_t /*priority*/) { return aclrtCreateStream(stream); }

rtError_t rtStreamDestroy(rtStream_t stream) {
    const LibraryCall call;
    return aclrtDestroyStream(stream);
}

rtError_t rtStreamSynchronize(rtStream_t stream) {
    const LibraryCall call;
    return aclrtSynchronizeStream(stream);
}

aclError aclrtMalloc(void** pointer, size_t bytes, aclrtMemMallocPolicy /*policy*/) {
    const LibraryCall call;
    return allocate_into(pointer, bytes, Placement::Device);
}

aclError aclrtMallocAlign32(void** pointer, size_t bytes, aclrtMemMallocPolicy policy) {
    const LibraryCall call;
    return aclrtMalloc(pointer, (bytes + 31) / 32 * 32, policy);
}

aclError aclrtFree(void* pointer) {
    const LibraryCall call;
    return release_allocation(pointer, Placement::Device);
}

aclError aclrtMallocHost(void** pointer, size_t bytes) {
    const LibraryCall call;
    return allocate_into(pointer, bytes, Placement::PinnedHost);
}

aclError aclrtFreeHost(void* pointer) {
    const LibraryCall call;
    return release_allocation(pointer, Placement::PinnedHost);
}

aclError aclrtHostRegister(void* pointer, uint64_t /*bytes*/, aclrtHostRegisterType /*type*/, void** devicePointer) {
    const LibraryCall call;
    if (pointer != nullptr && !davsim::is_pinned_pointer(pointer)) {
        davsim::report({.kind = davsim::Fault::Unsupported,
                        .severity = davsim::Severity::Error,
                        .message = "aclrtHostRegister cannot map pageable memory here",
                        .fix = "allocate it with aclrtMallocHost"});
        return acl_failure(ACL_ERROR_RT_PARAM_INVALID, "the memory is not from aclrtMallocHost");
    }
    return pointer == nullptr ? null_argument() : give_back(devicePointer, pointer);
}

aclError aclrtHostUnregister(void* pointer) {
    return status_of(davsim::is_pinned_pointer(pointer), "the memory is not from aclrtMallocHost");
}

aclError aclrtMemcpy(void* dst, size_t dstBytes, const void* src, size_t bytes, aclrtMemcpyKind kind) {
    const LibraryCall call;
    return queue_copy(dst, dstBytes, src, bytes, kind, nullptr, false);
}

aclError aclrtMemcpyAsync(void* dst, size_t dstBytes, const void* src, size_t bytes, aclrtMemcpyKind kind,
                          aclrtStream stream) {
    const LibraryCall call;
    return queue_copy(dst, dstBytes, src, bytes, kind, stream, true);
}

aclError aclrtMemcpy2d(void* dst, size_t dstPitch, const void* src, size_t srcPitch, size_t width, size_t height,
                       aclrtMemcpyKind kind) {
    const LibraryCall call;
    return queue_rows(dst, dstPitch, src, srcPitch, width, height, kind, nullptr, false);
}

aclError aclrtMemcpy2dAsync(void* dst, size_t dstPitch, const void* src, size_t srcPitch, size_t width, size_t height,
                            aclrtMemcpyKind kind, aclrtStream stream) {
    const LibraryCall call;
    return queue_rows(dst, dstPitch, src, srcPitch, width, height, kind, stream, true);
}

aclError aclrtMemset(void* dst, size_t dstBytes, int32_t byte, size_t bytes) {
    const LibraryCall call;
    return queue_set(dst, dstBytes, byte, bytes, nullptr, false);
}

aclError aclrtMemsetAsync(void* dst, size_t dstBytes, int32_t byte, size_t bytes, aclrtStream stream) {
    const LibraryCall call;
    return queue_set(dst, dstBytes, byte, bytes, stream, true);
}

float aclFloat16ToFloat(aclFloat16 value) { return davsim::half_bits_to_float(value); }

aclFloat16 aclFloatToFloat16(float value) { return davsim::float_to_half_bits(value); }

size_t aclDataTypeSize(aclDataType type) {
    switch (type) {
    case ACL_INT8:
    case ACL_UINT8:
    case ACL_HIFLOAT8:
    case ACL_FLOAT8_E5M2:
    case ACL_FLOAT8_E4M3FN:
    case ACL_FLOAT8_E8M0:
    case ACL_BOOL: return 1;
    case ACL_FLOAT16:
    case ACL_BF16:
    case ACL_INT16:
    case ACL_UINT16: return 2;
    case ACL_FLOAT:
    case ACL_INT32:
    case ACL_COMPLEX32:
    case ACL_UINT32: return 4;
    case ACL_DOUBLE:
    case ACL_INT64:
    case ACL_COMPLEX64:
    case ACL_UINT64: return 8;
    case ACL_COMPLEX128: return 16;
    default: return 0;
    }
}

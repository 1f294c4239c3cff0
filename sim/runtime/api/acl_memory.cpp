// ACL's memory: allocating, mapping, copying and filling. Each call checks its arguments as the vendor's runtime does,
// and returns the same status. The work itself, and its order among the streams, is left to davsim/runtime.h.
#include "common/base/units.h"
#include "davsim/host_order.h"
#include "davsim/intrinsics/library.h"
#include "runtime/api/acl_state.h"

using davsim::LibraryCall;
using davsim::Placement;
using namespace davsim::acl;

namespace {

constexpr size_t most_async_row_bytes = 5'000'000;
constexpr size_t most_async_rows = size_t{5} * 1024 * 1024;
constexpr uintptr_t host_page_bytes = 4096;

aclError allocate_into(void** pointer, size_t bytes, Placement placement) {
    if (pointer == nullptr) {
        return null_argument();
    }
    *pointer = nullptr;
    if (const aclError error = check_context()) {
        return error;
    }
    if (bytes == 0) {
        return acl_failure(ACL_ERROR_INVALID_PARAM, "the size of an allocation must be above 0");
    }
    *pointer = davsim::allocate(bytes, placement);
    if (*pointer != nullptr && placement == Placement::Device) {
        davsim::hide_from_host(*pointer);
    }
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

aclError check_write(const void* destination, size_t capacity, size_t bytes) {
    if (destination == nullptr) {
        return null_argument();
    }
    if (bytes > capacity) {
        return reported_failure(ACL_ERROR_INVALID_PARAM, davsim::Fault::OutOfBounds,
                                "the call fails and writes nothing, because its count exceeds the destination's size");
    }
    return ACL_SUCCESS;
}

aclrtMemcpyKind kind_of_copy(const void* destination, const void* source) {
    if (davsim::is_device_pointer(source)) {
        return davsim::is_device_pointer(destination) ? ACL_MEMCPY_DEVICE_TO_DEVICE : ACL_MEMCPY_DEVICE_TO_HOST;
    }
    return davsim::is_device_pointer(destination) ? ACL_MEMCPY_HOST_TO_DEVICE : ACL_MEMCPY_HOST_TO_HOST;
}

/// The manual says only of aclrtMemcpy that it goes by its pointers alone, so an asynchronous copy must name the right
/// kind. A host pointer where the kind names the device is let through, as it may be mapped pinned memory.
aclError check_async_kind(const void* destination, const void* source, aclrtMemcpyKind kind) {
    const aclrtMemcpyKind actual = kind_of_copy(destination, source);
    if ((kind == ACL_MEMCPY_DEFAULT ? actual : kind) == ACL_MEMCPY_HOST_TO_HOST) {
        return refusal(ACL_ERROR_RT_FEATURE_NOT_SUPPORT,
                       "the call fails and writes nothing, because only aclrtMemcpy copies from host to host");
    }
    const bool is_wrong = (kind == ACL_MEMCPY_DEVICE_TO_HOST && davsim::is_device_pointer(destination)) ||
                          (kind == ACL_MEMCPY_HOST_TO_DEVICE && davsim::is_device_pointer(source));
    if (is_wrong) {
        davsim::report({.severity = davsim::Severity::Warning,
                        .message =
                            "the kind of this copy names the host for a pointer to device memory; davsim goes by "
                            "the pointers, but the chip need not",
                        .fix = "give the kind that fits the pointers, or ACL_MEMCPY_DEFAULT"});
    }
    return ACL_SUCCESS;
}

davsim::HostQueue queue_of(aclrtStream stream, bool asynchronous) {
    return {asynchronous ? number_of_stream(stream) : 0, asynchronous};
}

aclError queue_copy(void* destination, size_t capacity, const void* source, size_t bytes, aclrtMemcpyKind kind,
                    aclrtStream stream, bool asynchronous) {
    if (kind < ACL_MEMCPY_HOST_TO_HOST || kind > ACL_MEMCPY_DEFAULT) {
        return acl_failure(ACL_ERROR_INVALID_PARAM, "the kind of copy is unknown");
    }
    if (bytes == 0) {
        return ACL_SUCCESS;
    }
    aclError error = source == nullptr ? null_argument() : check_write(destination, capacity, bytes);
    if (error == ACL_SUCCESS && (asynchronous || kind != ACL_MEMCPY_HOST_TO_HOST)) {
        error = check_own_stream(stream);
    }
    if (error == ACL_SUCCESS && asynchronous) {
        error = check_async_kind(destination, source, kind);
    }
    if (error != ACL_SUCCESS) {
        return error;
    }
    const bool is_copied = davsim::host_copy(destination, source, bytes, queue_of(stream, asynchronous));
    if (is_copied && !davsim::is_device_pointer(destination)) {
        davsim::check_download(source, bytes);
    }
    return status_of(is_copied, "the copy runs past an allocation");
}

/// A copy for each row, or a single one if the rows have no gaps on either side.
aclError queue_rows(void* destination, size_t destination_pitch, const void* source, size_t source_pitch, size_t width,
                    size_t height, aclrtMemcpyKind kind, aclrtStream stream, bool asynchronous) {
    if (width > source_pitch || width > destination_pitch) {
        return reported_failure(ACL_ERROR_INVALID_PARAM, davsim::Fault::OutOfBounds,
                                "the call fails and writes nothing, because its width exceeds a pitch");
    }
    const aclrtMemcpyKind meant = kind == ACL_MEMCPY_DEFAULT ? kind_of_copy(destination, source) : kind;
    if (meant == ACL_MEMCPY_HOST_TO_HOST || (meant == ACL_MEMCPY_DEVICE_TO_DEVICE && !asynchronous)) {
        return refusal(ACL_ERROR_INVALID_PARAM,
                       "the call fails and writes nothing, because it lacks this kind of copy");
    }
    if (asynchronous && (width > most_async_row_bytes || height > most_async_rows)) {
        return refusal(ACL_ERROR_INVALID_PARAM,
                       "the call fails and writes nothing, because it takes at most 5242880 rows of 5000000 B");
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
    if (const aclError error = check_write(destination, capacity, bytes)) {
        return error;
    }
    if (const aclError error = check_own_stream(stream)) {
        return error;
    }
    if (!davsim::is_device_pointer(destination) && !davsim::is_pinned_pointer(destination)) {
        davsim::report({.severity = davsim::Severity::Warning,
                        .message = "ACL leaves it undefined what a fill does to memory that it has not allocated",
                        .fix = "use memset, or allocate with aclrtMallocHost"});
    }
    return status_of(davsim::host_set(destination, byte, bytes, queue_of(stream, asynchronous)),
                     "the bytes run past an allocation");
}

} // namespace

aclError aclrtMalloc(void** pointer, size_t bytes, aclrtMemMallocPolicy /*policy*/) {
    const LibraryCall call;
    return allocate_into(pointer, bytes, Placement::Device);
}

aclError aclrtMallocAlign32(void** pointer, size_t bytes, aclrtMemMallocPolicy policy) {
    const LibraryCall call;
    return aclrtMalloc(pointer, davsim::round_up<size_t>(bytes, 32), policy);
}

aclError aclrtFree(void* pointer) {
    const LibraryCall call;
    return release_allocation(pointer, Placement::Device);
}

aclError aclrtFreeWithDevSync(void* pointer) {
    const LibraryCall call;
    davsim::synchronize_all();
    return aclrtFree(pointer);
}

aclError aclrtMallocHost(void** pointer, size_t bytes) {
    const LibraryCall call;
    return allocate_into(pointer, bytes, Placement::PinnedHost);
}

aclError aclrtFreeHost(void* pointer) {
    const LibraryCall call;
    return release_allocation(pointer, Placement::PinnedHost);
}

aclError aclrtFreeHostWithDevSync(void* pointer) {
    const LibraryCall call;
    davsim::synchronize_all();
    return aclrtFreeHost(pointer);
}

aclError aclrtHostRegister(void* pointer, uint64_t bytes, aclrtHostRegisterType /*type*/, void** devicePointer) {
    const LibraryCall call;
    if (pointer != nullptr && !davsim::is_pinned_pointer(pointer)) {
        davsim::report({.kind = davsim::Fault::Unsupported,
                        .severity = davsim::Severity::Error,
                        .message = "aclrtHostRegister cannot map pageable memory here",
                        .fix = "allocate it with aclrtMallocHost"});
        return acl_failure(ACL_ERROR_RT_PARAM_INVALID, "the memory is not from aclrtMallocHost");
    }
    if (reinterpret_cast<uintptr_t>(pointer) % host_page_bytes != 0) {
        return reported_failure(ACL_ERROR_RT_PARAM_INVALID, davsim::Fault::Misaligned,
                                "the call fails, because memory that is mapped must start on a 4 KiB boundary");
    }
    if (pointer == nullptr || devicePointer == nullptr) {
        return null_argument();
    }
    davsim::map_for_kernels(pointer, bytes);
    return give_back(devicePointer, pointer);
}

aclError aclrtHostUnregister(void* pointer) {
    const bool is_pinned = davsim::is_pinned_pointer(pointer);
    if (is_pinned) {
        davsim::map_for_kernels(pointer, 0);
    }
    return status_of(is_pinned, "the memory is not from aclrtMallocHost");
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

// The host's side of the vendor's CPU debugging mode (tikicpulib.h). There a kernel runs in the host's own memory, so
// such programs often pass it a plain pointer. davsim gives the kernel a copy in global memory, and warns.
#include <algorithm>
#include <fstream>
#include <limits>

#include "tikicpulib.h"

namespace davsim::ascendc {
namespace {

/// How much of a host's memory a kernel may read from a pointer to it. Reading further is out of bounds.
constexpr uint64_t most_host_bytes = 64 * 1024;

std::vector<void*> host_copies;

/// From the pointer to the end of its mapping, since nothing says how large the object is. 0 if it cannot be read.
uint64_t readable_bytes_at(const void* pointer) {
    const auto address = reinterpret_cast<uint64_t>(pointer);
    std::ifstream maps("/proc/self/maps");
    uint64_t begin = 0;
    uint64_t end = 0;
    char dash = 0;
    char readable = 0;
    while (maps >> std::hex >> begin >> dash >> end >> readable) {
        if (address >= begin && address < end && readable == 'r') {
            return end - address;
        }
        maps.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
    }
    return 0;
}

} // namespace

void* allocate_shared(size_t bytes) {
    const LibraryCall call;
    void* memory = allocate(bytes);
    if (memory != nullptr) {
        host_set(memory, 0, bytes);
    }
    return memory;
}

void release_shared(void* pointer) {
    const LibraryCall call;
    release(pointer);
}

uint8_t* readable_by_cores(uint8_t* pointer) {
    const LibraryCall call;
    const uint64_t bytes =
        pointer == nullptr || is_device_pointer(pointer) ? 0 : std::min(readable_bytes_at(pointer), most_host_bytes);
    void* copy = bytes == 0 ? nullptr : allocate(bytes);
    if (copy == nullptr) {
        return pointer;
    }
    report({.kind = Fault::OutOfBounds,
            .severity = Severity::Warning,
            .message = "an argument points to the host's memory, so the kernel gets a copy and the chip would fault",
            .fix = "allocate it with GmAlloc"});
    host_copy(copy, pointer, bytes);
    host_copies.push_back(copy);
    return static_cast<uint8_t*>(copy);
}

void end_debug_launch() {
    const LibraryCall call;
    synchronize(0);
    std::ranges::for_each(host_copies, release_shared);
    host_copies.clear();
}

} // namespace davsim::ascendc

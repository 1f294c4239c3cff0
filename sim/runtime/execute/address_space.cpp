#include "runtime/execute/address_space.h"

#include <sys/mman.h>

#include "common/base/error.h"

namespace davsim::execute {

namespace {

/// Far from where the system puts anything. So a pointer into global memory is the same in every run, which a
/// replayed script needs.
constexpr uint64_t usual_base = uint64_t{1} << 45U;

void* reserve_pages_near(uint64_t address, uint64_t bytes) {
    void* start =
        mmap(reinterpret_cast<void*>(address), bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED) {
        throw InputError("this system does not let the program reserve " + format_bytes(bytes) +
                         " of addresses, which take no memory until they are used. Lift `ulimit -v`");
    }
    return start;
}

} // namespace

void* reserve_pages(uint64_t bytes) { return reserve_pages_near(0, bytes); }

void make_usable(void* start, uint64_t bytes) {
    if (mprotect(start, bytes, PROT_READ | PROT_WRITE) != 0) {
        throw InputError(
            "this system does not let the program map " + format_bytes(bytes) +
            ", which takes no memory until it is used. Lift `ulimit -d`, or set vm.overcommit_memory to 0");
    }
}

AddressSpace::AddressSpace(uint64_t windows)
    : bytes_(arena_bytes + windows * window_bytes), mapping_(reserve_pages_near(usual_base, bytes_ + window_bytes)),
      base_(reinterpret_cast<std::byte*>(round_up(reinterpret_cast<uint64_t>(mapping_), window_bytes))) {
    make_usable(base_, arena_bytes);
}

AddressSpace::~AddressSpace() { munmap(mapping_, bytes_ + window_bytes); }

std::byte* AddressSpace::open_window(uint64_t bytes) {
    std::byte* window = base_ + arena_bytes + windows_opened_++ * window_bytes;
    make_usable(window, bytes);
    return window;
}

} // namespace davsim::execute

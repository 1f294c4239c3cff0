#pragma once

#include <cstdint>
#include <string>

#include <sys/mman.h>

#include "common/base/units.h"

namespace davsim {

/// Room for a tensor. A large one gets huge pages: faults on small ones would take longer than filling it does.
inline std::string zero_bytes(size_t size) {
    constexpr uintptr_t huge_page_bytes = 2 * MiB;
    std::string bytes;
    bytes.reserve(size);
    const auto start = reinterpret_cast<uintptr_t>(bytes.data());
    if (const uintptr_t first = round_up(start, huge_page_bytes); first + huge_page_bytes <= start + size) {
        ::madvise(reinterpret_cast<void*>(first), start + size - first, MADV_HUGEPAGE);
    }
    bytes.resize(size);
    return bytes;
}

} // namespace davsim

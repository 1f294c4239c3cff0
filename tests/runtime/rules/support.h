#pragma once

#include "runtime/api/support.h"

namespace davsim::test {

inline constexpr std::string_view clean;

/// The findings of a kernel on a device of its own, as `TestDevice::summary` gives them. UB starts with the numbers
/// from 1 as floats, so that overwriting any of them shows.
inline std::string findings_of(const std::function<void()>& kernel) {
    TestDevice device(a2_machine(), {.check = true});
    device.run([&] {
        AscendC::CreateVecIndex(local<float>(0, 4096), 1.0F, 4096);
        kernel();
    });
    return device.summary();
}

} // namespace davsim::test

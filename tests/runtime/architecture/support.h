#pragma once

#include "runtime/api/support.h"

namespace davsim::test {

inline protocol::Machine ascend950_machine() {
    protocol::Machine machine = a2_machine();
    machine.architecture = Architecture::Ascend950;
    return machine;
}

/// A tensor in UB, in the 1 KiB of number `slot`.
template <typename T>
AscendC::LocalTensor<T> in_slot(uint32_t slot, const std::vector<T>& values = {}) {
    const auto tensor = local<T>(slot * 1024, 1024 / sizeof(T));
    for (size_t i = 0; i < values.size(); ++i) {
        tensor.SetValue(i, values[i]);
    }
    return tensor;
}

/// The first elements of the tensor that `kernel` fills, on an Ascend 950 that finds nothing wrong.
template <typename T, typename Kernel>
std::vector<T> result_of(size_t count, Kernel kernel) {
    TestDevice device(ascend950_machine(), {.check = true});
    std::vector<T> values;
    device.run([&] {
        const auto result = in_slot<T>(0);
        kernel(result, device);
        for (size_t i = 0; i < count; ++i) {
            values.push_back(result.GetValue(i));
        }
    });
    CHECK(device.summary().empty());
    return values;
}

#define RESULT(T, count, ...) result_of<T>(count, [&](const LocalTensor<T>& z, TestDevice&) { __VA_ARGS__; })

/// The message of the kernel's first finding.
inline std::string complaint_about(const std::function<void()>& kernel, KernelKind kind = KernelKind::VectorOnly,
                                   const protocol::Machine& machine = ascend950_machine()) {
    TestDevice device(machine, {.check = true});
    device.run(kernel, 1, kind);
    return device.findings.empty() ? "" : device.findings.front().message;
}

} // namespace davsim::test

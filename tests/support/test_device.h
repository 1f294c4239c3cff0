// Runs a lambda as a kernel in the test's own process: no compiler, and no scalar or raw-pointer instrumentation.
#pragma once

#include <cstring>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "common/protocol/messages.h"
#include "davsim/runtime.h"

namespace davsim::execute {
class Device;
}

namespace davsim::test {

/// The sizes of an Ascend 910B1.
protocol::Machine a2_machine();

/// The process's device for as long as it lives. Only one may exist at a time.
class TestDevice {
public:
    explicit TestDevice(const protocol::Machine& machine = a2_machine(),
                        const protocol::ExecutionOptions& options = {});
    ~TestDevice();

    /// The launch's trace. `completed` is false if a finding stopped it.
    const isa::Launch& run(const std::function<void()>& kernel, uint32_t blocks = 1,
                           KernelKind kind = KernelKind::VectorOnly);

    template <typename T>
    std::span<T> upload(const std::vector<T>& values) {
        auto* data = static_cast<T*>(allocate(values.size() * sizeof(T)));
        host_copy(data, values.data(), values.size() * sizeof(T));
        return {data, values.size()};
    }

    /// The kinds of the findings so far, in order, as "error:deadlock warning:leak". Empty if there are none.
    std::string summary() const;

    bool passes_flags = true; ///< False for kernels that are declared `__vector__` or `__cube__`
    std::vector<results::Finding> findings;
    std::vector<isa::HostEvent> host_events;

private:
    isa::Launch last_launch_;
    std::unique_ptr<execute::Device> device_;
};

} // namespace davsim::test

// An Ascend 950 in the test's own process, and tensors of its small floats.
#pragma once

#include <cmath>

#include "model/check/races.h"
#include "runtime/matmul/reference.h"

namespace davsim::test {

inline protocol::Machine machine_950() {
    protocol::Machine machine{
        "Ascend950PR_9589", 4, 8, {GiB, 248 * KiB, 512 * KiB, 64 * KiB, 64 * KiB, 256 * KiB, 4 * KiB, 4 * KiB}, MiB};
    machine.architecture = Architecture::Ascend950;
    return machine;
}

struct Device950 : TestDevice {
    Device950() : TestDevice(machine_950(), {.check = true}) {}

    /// The findings of a kernel, its races included, as `summary` gives them. A message follows if there is one.
    std::string findings_of(const std::function<void()>& kernel, KernelKind kind = KernelKind::CubeOnly) {
        const isa::Launch& launch = run(kernel, 1, kind);
        if (launch.completed) {
            std::ranges::copy(check::find_races(launch), std::back_inserter(findings));
        }
        return findings.empty() ? "" : summary() + ": " + findings.front().message;
    }
};

/// The codes of 0 to 3, spelt from each format's definition. The top bit is the sign. E1M2 counts quarters.
inline uint8_t code_of(DataType type, int value) {
    using Codes = std::array<uint8_t, 4>;
    const Codes codes = type == DataType::F8E4M3   ? Codes{0, 0x38, 0x40, 0x44}
                        : type == DataType::F8E5M2 ? Codes{0, 0x3c, 0x40, 0x42}
                        : type == DataType::HiF8   ? Codes{0, 0x08, 0x10, 0x14}
                        : type == DataType::F4E2M1 ? Codes{0, 2, 4, 5}
                                                   : Codes{0, 1, 2, 3};
    return codes.at(std::abs(value)) | (value < 0 ? 1U << (bits_of(type) - 1) : 0);
}

template <typename T>
AscendC::GlobalTensor<T> bytes_on_device(TestDevice& device, const std::vector<uint8_t>& bytes) {
    AscendC::GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(reinterpret_cast<T*>(device.upload(bytes).data()));
    return tensor;
}

template <typename T>
AscendC::GlobalTensor<T> operand_on_device(TestDevice& device, const std::vector<int>& values) {
    if constexpr (is_small_float(type_of<T>)) {
        constexpr size_t bits = bits_of(type_of<T>);
        std::vector<uint8_t> bytes(values.size() * bits / 8);
        for (size_t i = 0; i < values.size(); ++i) {
            bytes[i * bits / 8] |= code_of(type_of<T>, values[i]) << (i * bits % 8);
        }
        return bytes_on_device<T>(device, bytes);
    } else {
        return on_device<T>(device, values);
    }
}

} // namespace davsim::test

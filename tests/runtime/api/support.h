#pragma once

#include <algorithm>
#include <random>

#include "support/catch.h"
#include "support/test_device.h"

#include "kernel_operator.h"

namespace davsim::test {

template <typename T>
AscendC::GlobalTensor<T> global(std::span<T> values) {
    AscendC::GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(values.data(), values.size());
    return tensor;
}

template <typename T>
AscendC::LocalTensor<T> local(uint32_t offset_bytes, uint32_t elements) {
    return {AscendC::TPosition::VECCALC, offset_bytes, elements};
}

template <typename T>
std::vector<T> contents(std::span<T> values) {
    return {values.begin(), values.end()};
}

/// The shapes of the first stream's instructions with this opcode, in order.
inline std::vector<isa::Shape> issued(const isa::Launch& launch, isa::Opcode opcode) {
    std::vector<isa::Shape> shapes;
    for (const isa::Instruction& instruction : launch.streams.front().instructions) {
        if (launch.shapes[instruction.shape].opcode == opcode) {
            shapes.push_back(launch.shapes[instruction.shape]);
        }
    }
    return shapes;
}

} // namespace davsim::test

// The smallest operation there is, so that these tests see the order of execution and nothing else.
#pragma once

#include <algorithm>
#include <cstring>

#include "davsim/intrinsics.h"
#include "runtime/execute/operation.h"
#include "support/test_device.h"

namespace davsim::test {

struct Move {
    uint8_t bytes;
    Pipe pipe;
    Memory to;
    Memory from;

    isa::Shape describe() const {
        isa::Shape shape;
        shape.opcode = isa::Opcode::Transfer;
        shape.pipe = pipe;
        shape.name = "Move";
        shape.transfer = {.from = from, .to = to, .bytes = bytes};
        shape.regions = {{to, isa::Access::Write, 0, 0, bytes}, {from, isa::Access::Read, 1, 0, bytes}};
        return shape;
    }
    void apply(const execute::Operands& at) const { std::memmove(at[0], at[1], bytes); }
};

[[gnu::noinline]] inline void move(Pipe pipe, Address to, Address from, uint8_t bytes = block_bytes) {
    const LibraryCall call;
    execute::issue(Move{bytes, pipe, to.memory, from.memory}, to, from);
}

inline std::vector<isa::Instruction> instructions_of(const isa::Launch& launch, size_t stream, isa::Opcode opcode) {
    std::vector<isa::Instruction> found;
    std::ranges::copy_if(launch.streams.at(stream).instructions, std::back_inserter(found),
                         [&](const isa::Instruction& at) { return launch.shapes[at.shape].opcode == opcode; });
    return found;
}

} // namespace davsim::test

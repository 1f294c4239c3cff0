// What the layout-changing moves share: the two memories, and how a move is described.
#pragma once

#include <initializer_list>
#include <string_view>
#include <vector>

#include "davsim/intrinsics/cube.h"
#include "runtime/execute/operation.h"

namespace davsim::execute {

struct Route {
    Memory from = Memory::L1;
    Memory to = Memory::L0A;
    bool bypass_l2 = false;
    std::array<uint8_t, 5> unused{};

    static Route between(Address to, Address from) { return {from.memory, to.memory, to.bypass_l2 || from.bypass_l2}; }

    /// Stops the program unless both ends are among those given.
    void require(std::string_view instruction, std::initializer_list<Memory> sources,
                 std::initializer_list<Memory> destinations) const;

    /// A transfer on the pipe that serves this route, with no regions yet.
    isa::Shape transfer(std::string_view name, isa::Reformat reformat, uint64_t bursts, uint64_t bytes) const;

    isa::Region written(uint64_t run_bytes, std::array<isa::Dimension, 3> dimensions = {}) const;
    isa::Region read(uint64_t run_bytes, std::array<isa::Dimension, 3> dimensions = {}) const;
};

/// Stops the program unless the Cube has elements of this size.
void require_cube_element(std::string_view instruction, uint32_t bits);

/// `count` steps of `stride` units.
constexpr isa::Dimension steps(uint64_t count, int64_t stride, int64_t unit_bytes = 1) {
    return {count, stride * unit_bytes};
}

/// Few regions, like `model` in memory, access and operand, that hold exactly the bytes of `ranges`.
std::vector<isa::Region> regions_covering(std::vector<isa::ByteRange> ranges, const isa::Region& model);

} // namespace davsim::execute

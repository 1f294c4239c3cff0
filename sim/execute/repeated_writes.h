// Cores that all write the same values to one place race, but harmlessly. Only execution can tell that they do.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/hash.h"
#include "isa/instruction.h"

namespace davsim::execute {

class RepeatedWrites {
public:
    /// Whether another stream's recent write started at this address too, so that the values are worth comparing.
    bool may_repeat(uint32_t stream, uint64_t address) {
        Start& first = starts_[spread(address) >> (64 - start_bits)];
        if (first.address != address) {
            first = {address, stream};
        }
        return first.stream != stream;
    }

    /// What the destination of `shape` holds now.
    static std::vector<std::byte> contents(const isa::Shape& shape, const std::byte* destination) {
        std::vector<std::byte> bytes;
        for (const isa::Region& region : shape.regions) {
            if (region.operand == 0) {
                isa::for_each_run(region, 0, [&](int64_t offset, uint64_t length) {
                    bytes.insert(bytes.end(), destination + offset, destination + offset + length);
                });
            }
        }
        return bytes;
    }

private:
    static constexpr unsigned start_bits = 14;

    struct Start {
        uint64_t address = 0;
        uint32_t stream = 0;
    };
    std::vector<Start> starts_ = std::vector<Start>(size_t{1} << start_bits);
};

} // namespace davsim::execute

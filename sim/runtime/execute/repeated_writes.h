// Cores that all write the same values to one place race, but harmlessly. Only execution can tell that they do.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "common/base/hash.h"
#include "common/isa/instruction.h"

namespace davsim::execute {

class RepeatedWrites {
public:
    struct Writer {
        uint32_t stream = 0;
        uint32_t instruction = 0; ///< Set where a stream's own writes may race with each other

        bool operator==(const Writer&) const = default;
    };

    /// Whether another's recent write started at this address too, so that the values are worth comparing.
    bool may_repeat(Writer writer, uint64_t address) {
        Start& first = starts_[spread(address) >> (64 - start_bits)];
        if (first.address != address) {
            first = {address, writer};
        }
        return first.writer != writer;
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
        Writer writer;
    };
    std::vector<Start> starts_ = std::vector<Start>(size_t{1} << start_bits);
};

} // namespace davsim::execute

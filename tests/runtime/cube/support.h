// A Cube core whose memories a test reads and writes directly.
#pragma once

#include <bit>
#include <cmath>
#include <cstring>
#include <random>
#include <string>
#include <vector>

#include "davsim/float_bits.h"
#include "davsim/intrinsics.h"
#include "support/catch.h"
#include "support/test_device.h"

namespace davsim::test {

using Bytes = std::vector<uint8_t>;

class Dice {
public:
    explicit Dice(uint64_t seed) : engine_(seed) {}
    uint64_t word() { return engine_(); }
    /// Both ends included.
    uint32_t between(uint32_t least, uint32_t most) { return least + word() % (most - least + 1); }
    bool one_in(uint32_t count) { return word() % count == 0; }
    template <typename T>
    T pick(std::initializer_list<T> choices) {
        return choices.begin()[word() % choices.size()];
    }
    Bytes bytes(size_t count) {
        Bytes result(count + 8);
        for (size_t i = 0; i < count; i += 8) {
            const uint64_t bits = word();
            std::memcpy(&result[i], &bits, 8);
        }
        result.resize(count);
        return result;
    }
    /// All digits in use, from 2^-4 to 2^`largest_exponent`.
    float real(uint32_t largest_exponent) {
        return std::bit_cast<float>(static_cast<uint32_t>(word() & 0x807fffff) | between(123, 126 + largest_exponent)
                                                                                     << 23);
    }

private:
    std::mt19937_64 engine_;
};

inline size_t padded(size_t count, size_t unit) { return (count + unit - 1) / unit * unit; }

inline void put_element(Bytes& memory, size_t index, unsigned bits, uint32_t value) {
    if (bits < 8) {
        const unsigned shift = index * bits % 8;
        const unsigned mask = ((1U << bits) - 1) << shift;
        uint8_t& byte = memory.at(index * bits / 8);
        byte = (byte & ~mask) | (value << shift & mask);
    } else {
        std::memcpy(&memory.at(index * bits / 8), &value, bits / 8);
    }
}

inline uint32_t word_at(const Bytes& memory, size_t index) {
    uint32_t word = 0;
    std::memcpy(&word, &memory.at(index * 4), 4);
    return word;
}

template <typename T>
void poke(Address address, const std::vector<T>& values) {
    // A test's own accesses have no hooks. A look at the memory has the arithmetic so far done first.
    uint8_t first_byte = 0;
    peek(address, &first_byte, 1);
    std::memcpy(pointer_to(address), values.data(), values.size() * sizeof(T));
}

template <typename T = uint8_t>
std::vector<T> contents(Address address, size_t count) {
    std::vector<T> values(count);
    REQUIRE(peek(address, values.data(), count * sizeof(T)));
    return values;
}

inline const isa::Launch& run_on_cube(TestDevice& device, const std::function<void()>& kernel) {
    return device.run(kernel, 1, KernelKind::CubeOnly);
}

/// Which of the first `bytes` of a memory the launch's instructions claim to touch. Global ones count from the operand.
inline std::vector<bool> claimed(const isa::Launch& launch, Memory memory, size_t bytes) {
    std::vector<bool> touched(bytes);
    for (const isa::Instruction& instruction : launch.streams.at(0).instructions) {
        const isa::Shape& shape = launch.shapes[instruction.shape];
        for (const isa::Region& region : shape.regions) {
            if (region.memory == memory) {
                const uint64_t address = memory == Memory::Global ? 0 : instruction.addresses[region.operand];
                isa::for_each_run(region, address, [&](uint64_t first, uint64_t count) {
                    REQUIRE(first + count <= bytes);
                    std::fill_n(touched.begin() + static_cast<int64_t>(first), count, true);
                });
            }
        }
    }
    return touched;
}

} // namespace davsim::test

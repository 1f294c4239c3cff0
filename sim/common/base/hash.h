// Hashes of addresses and counters. They are the same on every machine, so times are too.
#pragma once

#include <cstdint>

namespace davsim {

/// Fibonacci hashing: the high bits of the result spread any arithmetic sequence evenly.
constexpr uint64_t spread(uint64_t number) { return number * 0x9E37'79B9'7F4A'7C15; }

/// 24 bits with no pattern.
constexpr uint32_t scrambled(uint64_t number) { return spread(spread(number) ^ spread(number) >> 32) >> 40; }

} // namespace davsim

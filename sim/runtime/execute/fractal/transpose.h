// Transposes of small squares whose rows are a block apart, as those of a fractal are. A square is cut into four tiles
// with rows of 16 B, and each tile is transposed in the host's vector registers by repeated perfect shuffles.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>

#include "davsim/machine.h"

namespace davsim::execute {
namespace tiles {

/// Every host has registers of this size.
constexpr size_t row_bytes = 16;

template <size_t start, typename Row, size_t... lane>
inline Row interleaved(Row a, Row b, std::index_sequence<lane...> /*lanes*/) {
    return __builtin_shufflevector(a, b, (start + lane / 2 + lane % 2 * sizeof...(lane))...);
}

/// Interleaving the upper rows with the lower ones, log2(side) times over, transposes a square.
template <typename Element>
inline void transpose(std::byte* to, const std::byte* from) {
    using Row [[gnu::vector_size(row_bytes)]] = Element;
    constexpr size_t side = row_bytes / sizeof(Element);
    constexpr auto lanes = std::make_index_sequence<side>();
    Row rows[side];
#pragma GCC unroll 16
    for (size_t i = 0; i < side; ++i) {
        std::memcpy(&rows[i], from + i * block_bytes, row_bytes);
    }
#pragma GCC unroll 4
    for (int round = 0; round < __builtin_ctz(side); ++round) {
        Row next[side];
#pragma GCC unroll 8
        for (size_t i = 0; i < side / 2; ++i) {
            next[2 * i] = interleaved<0>(rows[i], rows[i + side / 2], lanes);
            next[2 * i + 1] = interleaved<side / 2>(rows[i], rows[i + side / 2], lanes);
        }
#pragma GCC unroll 16
        for (size_t i = 0; i < side; ++i) {
            rows[i] = next[i];
        }
    }
#pragma GCC unroll 16
    for (size_t i = 0; i < side; ++i) {
        std::memcpy(to + i * block_bytes, &rows[i], row_bytes);
    }
}

} // namespace tiles

/// A square whose rows are one block long. The two halves of the result's rows may lie apart.
template <typename Element>
inline void transpose_square(std::byte* upper, std::byte* lower, const std::byte* from) {
    constexpr size_t half_bytes = tiles::row_bytes / sizeof(Element) * block_bytes;
    for (size_t half = 0; half < 2; ++half) {
        tiles::transpose<Element>(upper + half * tiles::row_bytes, from + half * half_bytes);
        tiles::transpose<Element>(lower + half * tiles::row_bytes, from + half * half_bytes + tiles::row_bytes);
    }
}

/// Block by block, because one copy of this length compiles to a string instruction that is slow to start.
inline void copy_fractal(std::byte* to, const std::byte* from) {
#pragma GCC unroll 16
    for (size_t at = 0; at < fractal_bytes; at += block_bytes) {
        std::memcpy(to + at, from + at, block_bytes);
    }
}

/// 16 x 16 elements of 16 bits.
inline void transpose_fractal(std::byte* to, const std::byte* from) {
    transpose_square<uint16_t>(to, to + fractal_bytes / 2, from);
}

/// 8 x 8 elements of 32 bits.
inline void transpose_half_fractal(std::byte* to, const std::byte* from) {
    transpose_square<uint32_t>(to, to + fractal_bytes / 4, from);
}

} // namespace davsim::execute

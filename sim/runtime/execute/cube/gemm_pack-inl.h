// Turns fractals of any type into panels of floats. Part of gemm.cpp, which is compiled once for each instruction set.

/// Rounds away the last bits of the fraction.
template <typename D>
HWY_INLINE hn::Vec<D> to_hf32(D d, hn::Vec<D> value, Hf32Rounding hf32) {
    if (hf32.mode == cube::Hf32::Off) {
        return value;
    }
    const hn::RebindToSigned<D> di;
    const int32_t dropped = (1 << hf32.dropped_bits) - 1;
    const auto tie = hn::And(hn::ShiftRightSame(bits_in(value), hf32.dropped_bits),
                             hn::Set(di, hf32.mode == cube::Hf32::TiesToEven ? 1 : 0));
    const int32_t bias = dropped / 2 + (hf32.mode == cube::Hf32::TiesAway ? 1 : 0);
    const auto rounded = hn::And(hn::Add(hn::Add(bits_in(value), hn::Set(di, bias)), tie), hn::Set(di, ~dropped));
    return hn::IfThenElse(is_nan(value), value, hn::BitCast(d, rounded));
}

/// Element `index` of each 32-bit word.
template <DataType Type, typename D, typename V>
HWY_INLINE hn::Vec<D> element_of(D d, V words, int index, Hf32Rounding hf32) {
    constexpr int bits = bits_of(Type);
    if constexpr (Type == DataType::F32) {
        return to_hf32(d, hn::BitCast(d, words), hf32);
    } else if constexpr (Type == DataType::Bf16) {
        return hn::BitCast(d, hn::ShiftLeft<16>(hn::ShiftRightSame(words, index * bits)));
    } else if constexpr (Type == DataType::F16) {
        uint16_t halves[fractal_side];
        store_16_bits(d, hn::ShiftRightSame(words, index * bits), halves, 0);
        return HalfFormat::load(d, halves, 0);
    } else {
        return hn::ConvertTo(d, hn::ShiftRight<32 - bits>(hn::ShiftLeftSame(words, 32 - bits - index * bits)));
    }
}

template <DataType Type>
HWY_INLINE void widen_block(const std::byte* block, float* to, Hf32Rounding hf32) {
    const hn::CappedTag<float, words_per_block> d;
    if constexpr (Type == DataType::I4) {
        for (size_t i = 0; i < block_bytes; ++i) {
            to[2 * i] = static_cast<float>(static_cast<int8_t>(block[i] << 4) >> 4);
            to[2 * i + 1] = static_cast<float>(static_cast<int8_t>(block[i]) >> 4);
        }
        return;
    }
    for (size_t i = 0; i < block_elements<Type>; i += hn::Lanes(d)) {
        if constexpr (Type == DataType::F32) {
            hn::StoreU(to_hf32(d, FloatFormat::load(d, block, i), hf32), d, to + i);
        } else if constexpr (Type == DataType::F16) {
            hn::StoreU(HalfFormat::load(d, block, i), d, to + i);
        } else if constexpr (Type == DataType::Bf16) {
            hn::StoreU(hn::BitCast(d, hn::ShiftLeft<16>(load_16_bits(d, block, i))), d, to + i);
        } else {
            const auto bytes = hn::LoadU(hn::Rebind<int8_t, decltype(d)>(), reinterpret_cast<const int8_t*>(block) + i);
            hn::StoreU(hn::ConvertTo(d, hn::PromoteTo(hn::RebindToSigned<decltype(d)>(), bytes)), d, to + i);
        }
    }
}

/// `to` gets rows of `panel_depth` floats.
template <DataType Type>
void pack_left(const Gemm& gemm, Part rows, Part depth, float* to) {
    for (size_t row = rows.first; row < rows.first + rows.count; ++row, to += panel_depth) {
        const std::byte* block = gemm.a + row / fractal_side * gemm.a_down_bytes + row % fractal_side * block_bytes +
                                 depth.first / block_elements<Type> * gemm.a_across_bytes;
        for (size_t k = 0; k < depth.count; k += block_elements<Type>, block += gemm.a_across_bytes) {
            widen_block<Type>(block, to + k, gemm.hf32);
        }
    }
}

/// From as many blocks as a vector has lanes, makes vector i hold word i of each block.
template <typename D>
HWY_INLINE void transpose_words([[maybe_unused]] D d, [[maybe_unused]] hn::Vec<D> (&words)[words_per_block]) {
#if HWY_TARGET != HWY_SCALAR
    constexpr size_t half = words_per_block / 2;
#pragma GCC unroll 3
    for (size_t span = 1; span < words_per_block; span *= 2) {
        hn::Vec<D> split[words_per_block];
#pragma GCC unroll 4
        for (size_t i = 0; i < half; ++i) {
            split[i] = hn::ConcatEven(d, words[2 * i + 1], words[2 * i]);
            split[half + i] = hn::ConcatOdd(d, words[2 * i + 1], words[2 * i]);
        }
        std::copy(split, split + words_per_block, words);
    }
#endif
}

/// A fractal of B holds a block along k for each of 16 columns. `to` gets a row of `panel_columns` floats for each k.
template <DataType Type>
void pack_right(const Gemm& gemm, size_t strip, Part depth, float* to) {
    constexpr int word_elements = 32 / bits_of(Type);
    const Floats d;
    const hn::RebindToSigned<Floats> di;
    for (size_t k = 0; k < depth.count; k += block_elements<Type>) {
        const auto* fractal = reinterpret_cast<const int32_t*>(
            gemm.b + ((depth.first + k) / block_elements<Type> * gemm.strips + strip) * fractal_bytes);
        for (size_t column = 0; column < fractal_side; column += lanes) {
            hn::Vec<decltype(di)> words[words_per_block];
            for (size_t i = 0; i < words_per_block; ++i) {
                words[i] = hn::LoadU(di, fractal + column * words_per_block + i * lanes);
            }
            transpose_words(di, words);
            float* row = to + k * panel_columns + column;
            for (const auto word : words) {
#pragma GCC unroll 2
                for (int index = 0; index < word_elements; ++index, row += panel_columns) {
                    hn::Store(element_of<Type>(d, word, index, gemm.hf32), d, row);
                }
            }
        }
    }
}

/// Puts back the zeros. Of each four places, a pair's first value is in one of the first three, and its second in one
/// of the last three.
void pack_sparse_right(const Gemm& gemm, size_t strip, Part depth, float* to) {
    static_assert(panel_depth == 2 * block_bytes, "a panel is one sparse fractal deep");
    const size_t fractal = depth.first / panel_depth * gemm.strips + strip;
    for (size_t k = 0; k < panel_depth; ++k) {
        std::fill_n(to + k * panel_columns, fractal_side, 0.0F);
    }
    for (size_t i = 0; i < fractal_bytes; ++i) {
        const size_t at = fractal * fractal_bytes + i;
        const size_t index = static_cast<size_t>(gemm.b_indices[at / 4]) >> (at % 4 * 2) & 3;
        const size_t k = i % block_bytes / 2 * 4 + (index + i % 2) % 4;
        to[k * panel_columns + i / block_bytes] += static_cast<float>(static_cast<int8_t>(gemm.b[at]));
    }
}

/// Decodes the `depth` of row `row` of A, or of that column of B, which starts at `start` and goes on every
/// `block_stride_bytes`. `to` gets a float at every `step`.
template <size_t Bits>
HWY_INLINE void decode_line(const Coding& coding, size_t k, size_t row, const std::byte* start,
                            size_t block_stride_bytes, Part depth, float* to, size_t step) {
    constexpr size_t per_block = 8 * block_bytes / Bits;
    constexpr size_t group = cube::elements_per_scale;
    static const float* const powers = values_of_codes(DataType::F8E8M0);
    const size_t scale_blocks = (k + cube::scale_block_depth - 1) / cube::scale_block_depth;
    for (size_t first = depth.first; first < depth.first + depth.count; first += group) {
        const size_t scale_at = (row / fractal_side * scale_blocks + first / cube::scale_block_depth) * block_bytes +
                                row % fractal_side * 2 + first / group % 2;
        const float scale = coding.scales ? powers[static_cast<uint8_t>(coding.scales[scale_at])] : 1;
        const std::byte* codes = start + first / per_block * block_stride_bytes + first % per_block * Bits / 8;
        for (size_t i = 0; i < group; ++i, to += step) {
            *to =
                scale * coding.values[static_cast<size_t>(codes[i * Bits / 8]) >> (i * Bits % 8) & ((1U << Bits) - 1)];
        }
    }
}

template <size_t Bits>
void pack_coded_left(const Gemm& gemm, Part rows, Part depth, float* to) {
    for (size_t row = rows.first; row < rows.first + rows.count; ++row, to += panel_depth) {
        const std::byte* start = gemm.a + row / fractal_side * gemm.a_down_bytes + row % fractal_side * block_bytes;
        decode_line<Bits>(gemm.a_coding, gemm.k, row, start, gemm.a_across_bytes, depth, to, 1);
    }
}

template <size_t Bits>
void pack_coded_right(const Gemm& gemm, size_t strip, Part depth, float* to) {
    for (size_t column = strip * fractal_side; column < (strip + 1) * fractal_side; ++column) {
        decode_line<Bits>(gemm.b_coding, gemm.k, column, gemm.b + column * block_bytes,
                          size_t{gemm.strips} * fractal_bytes, depth, to++, panel_columns);
    }
}

// Mmad and Fixpipe, bit for bit, against references that work an element at a time from the manual's formulas.
#include <algorithm>
#include <utility>

#include "runtime/cube/support.h"
#include "support/targets.h"

namespace davsim::test {
namespace {

using enum DataType;
using namespace cube;

constexpr Address left_at{512, Memory::L0A};
constexpr Address right_at{1024, Memory::L0B};
constexpr Address result_at{2048, Memory::L0C};
constexpr Address bias_at{64, Memory::Bias};

bool is_whole(DataType type) { return type == I8 || type == I4; }

float rounded_to_hf32(float value, Hf32 mode) {
    if (mode == Hf32::Off || !std::isfinite(value) || value == 0) {
        return value;
    }
    const double place = std::ldexp(1.0, std::max(std::ilogb(value), -126) - 11);
    const double places = std::abs(value) / place;
    const double whole = mode == Hf32::TiesToEven ? std::nearbyint(places) : std::ceil(places - 0.5);
    return std::copysign(static_cast<float>(whole * place), value);
}

struct Drawn {
    uint32_t bits;
    float value;
};

Drawn draw(Dice& dice, const Product& product, bool with_specials) {
    if (is_whole(product.type)) {
        const int value = static_cast<int32_t>(dice.word()) >> (32 - bits_of(product.type));
        return {static_cast<uint32_t>(value), static_cast<float>(value)};
    }
    float value = dice.real(4);
    if (with_specials && dice.one_in(200)) {
        value = dice.pick({INFINITY, -INFINITY, NAN, -0.0F, 1e-6F, 1e-39F, 3e38F});
    }
    if (product.type == F32) {
        const uint32_t bits = float_to_bits(value);
        const uint32_t maybe_tie = std::isfinite(value) && dice.one_in(4) ? (bits & ~0xfffU) | 0x800 : bits;
        return {maybe_tie, rounded_to_hf32(bits_to_float(maybe_tie), product.hf32)};
    }
    const uint16_t bits = product.type == F16 ? float_to_half_bits(value) : float_to_bfloat16_bits(value);
    return {bits, product.type == F16 ? half_bits_to_float(bits) : bfloat16_bits_to_float(bits)};
}

/// Random operands in their layouts. Their padding is random bits, NaNs among them.
struct ProductCase {
    ProductCase(Dice& dice, const Product& chosen) : product(chosen), a(m * k), b(padded(k, 4) * n) {
        const bool with_specials = dice.one_in(3);
        const size_t across = padded(padded(k, c0) / c0, product.k_in_pairs && product.type == F32 ? 2 : 1);
        left = dice.bytes(padded(m, 16) / 16 * across * 512);
        for (size_t i = 0; i < m * k; ++i) {
            const size_t row = i / k;
            const size_t column = i % k;
            const Drawn drawn = draw(dice, product, with_specials);
            a[i] = drawn.value;
            put_element(left, m == 1 ? i : ((row / 16 * across + column / c0) * 16 + row % 16) * c0 + column % c0, bits,
                        drawn.bits);
        }
        const size_t stored_rows = product.sparse ? k / 2 : k;
        right = dice.bytes(padded(stored_rows, c0) / c0 * strips * 512);
        indices = dice.bytes(right.size() / 4);
        for (size_t i = 0; i < stored_rows * n; ++i) {
            const size_t row = i / n;
            const size_t column = i % n;
            const size_t at = ((row / c0 * strips + column / 16) * 16 + column % 16) * c0 + row % c0;
            const Drawn drawn = draw(dice, product, with_specials);
            put_element(right, at, bits, drawn.bits);
            if (product.sparse) {
                const uint32_t index = dice.between(0, 2);
                put_element(indices, at, 2, index);
                b[(row / 2 * 4 + row % 2 + index) * n + column] += drawn.value;
            } else {
                b[i] = drawn.value;
            }
        }
        before = accumulators(dice, padded(m, 16) * strips * 16 + 256);
        bias = accumulators(dice, strips * 16);
    }

    Bytes accumulators(Dice& dice, size_t count) const {
        Bytes memory(count * 4);
        for (size_t i = 0; i < count; ++i) {
            put_element(memory, i, 32,
                        is_whole(product.type) ? dice.word() % 2000000 - 1000000 : float_to_bits(dice.real(8)));
        }
        return memory;
    }

    size_t place_of(size_t row, size_t column) const { return (column / 16 * padded(m, 16) + row) * 16 + column % 16; }

    uint32_t expected(size_t row, size_t column) const {
        const uint32_t start = product.start == Start::Zero   ? 0
                               : product.start == Start::Bias ? word_at(bias, column)
                                                              : word_at(before, place_of(row, column));
        uint32_t whole = start;
        float sum = bits_to_float(start);
        const float* x = &a[row * k];
        const float* y = &b[column];
        for (size_t i = 0; i < k; ++i, y += n) {
            if (is_whole(product.type)) {
                whole += static_cast<int32_t>(x[i] * *y);
            } else {
                sum = std::fma(x[i], *y, sum);
            }
        }
        if (is_whole(product.type)) {
            return whole;
        }
        if (product.saturate && !std::isfinite(sum)) {
            return std::isnan(sum) ? 0 : float_to_bits(sum) - 1;
        }
        return std::isnan(sum) ? 0x7fffffff : float_to_bits(sum);
    }

    Bytes run(TestDevice& device) const {
        Bytes after;
        const isa::Launch& launch = run_on_cube(device, [&] {
            poke(left_at, left);
            poke(result_at, before);
            poke(bias_at, bias);
            if (product.sparse) {
                const Address weights{0, Memory::L1};
                poke(weights, right);
                poke(weights + 65536, indices);
                load_sparse(right_at, weights, weights + 65536, right.size() / 512);
                set_flag(Pipe::Mte1, Pipe::Cube, 0);
                wait_flag(Pipe::Mte1, Pipe::Cube, 0);
            } else {
                poke(right_at, right);
            }
            mmad(result_at, left_at, right_at, product, bias_at);
            after = contents(result_at, before.size());
        });
        REQUIRE(launch.completed);
        const std::vector<bool> written = claimed(launch, Memory::L0C, result_at.value + before.size());
        size_t unclaimed = 0;
        for (size_t i = 0; i < before.size(); i += 4) {
            unclaimed += !written[result_at.value + i] && word_at(after, i / 4) != word_at(before, i / 4);
        }
        CHECK(unclaimed == 0);
        const std::vector<bool> bias_read = claimed(launch, Memory::Bias, bias_at.value + bias.size());
        CHECK(static_cast<size_t>(std::ranges::count(bias_read, true)) ==
              (product.start == Start::Bias ? bias.size() : 0));
        return after;
    }

    Product product;
    size_t m = product.m, n = product.n, k = product.k;
    unsigned bits = bits_of(product.type);
    size_t c0 = 256 / bits;
    size_t strips = padded(n, 16) / 16;
    std::vector<float> a, b;
    Bytes left, right, indices, before, bias;
};

Product random_product(Dice& dice, DataType type, bool sparse) {
    const bool tall = dice.one_in(8);
    return {.type = type,
            .m = static_cast<uint16_t>(tall                        ? dice.between(129, 150)
                                       : !sparse && dice.one_in(5) ? 1
                                                                   : dice.between(2, 40)),
            .n = static_cast<uint16_t>(dice.between(1, tall ? 20 : 70)),
            .k = static_cast<uint16_t>(padded(dice.between(1, tall ? 80 : 150), sparse ? 4 : 1)),
            .start = dice.pick({Start::Zero, Start::Accumulate, Start::Bias}),
            .hf32 = dice.pick({Hf32::Off, Hf32::Off, Hf32::TiesToEven, Hf32::TiesToZero}),
            .k_in_pairs = dice.one_in(2),
            .sparse = sparse,
            .saturate = dice.one_in(4)};
}

TEST_CASE("a product has the reference's bits for every type, shape and instruction set") {
    const auto [type, sparse] = GENERATE(
        table<DataType, bool>({{F16, false}, {Bf16, false}, {F32, false}, {I8, false}, {I4, false}, {I8, true}}));
    Dice dice(static_cast<uint64_t>(type));
    TestDevice device;
    for (int round = 0; round < 40; ++round) {
        const ProductCase made(dice, random_product(dice, type, sparse));
        CAPTURE(type, sparse, round, made.m, made.n, made.k);
        std::vector<uint32_t> expected;
        expected.reserve(made.m * made.n);
        for (size_t i = 0; i < made.m * made.n; ++i) {
            expected.push_back(made.expected(i / made.n, i % made.n));
        }
        on_each_target([&] {
            const Bytes after = made.run(device);
            size_t wrong = 0;
            for (size_t i = 0; i < expected.size(); ++i) {
                wrong += word_at(after, made.place_of(i / made.n, i % made.n)) != expected[i];
            }
            CHECK(wrong == 0);
        });
    }
    CHECK(device.summary().empty());
}

TEST_CASE("integer sums are exact beyond a float's digits, and saturate") {
    TestDevice device;
    on_each_target([&] {
        std::vector<int32_t> sums;
        run_on_cube(device, [&] {
            poke(left_at, std::vector<int8_t>(2048, 127));
            std::vector<int8_t> weights(size_t{2048} * 16, 127);
            for (size_t i = 0; i < weights.size(); ++i) {
                weights[i] = i % 512 / 32 == 2 ? -127 : 127;
            }
            poke(right_at, weights);
            poke(result_at, std::vector<int32_t>{1, INT32_MAX - 5, INT32_MIN + 5});
            mmad(result_at, left_at, right_at, {.type = I8, .m = 1, .n = 3, .k = 2048, .start = Start::Accumulate});
            sums = contents<int32_t>(result_at, 3);
        });
        CHECK(sums == std::vector<int32_t>{127 * 127 * 2048 + 1, INT32_MAX, INT32_MIN});
    });
}

uint64_t random_scale(Dice& dice) {
    return (dice.word() & ~uint64_t{0xffffffff}) | float_to_bits(dice.real(1) / dice.pick({1.0F, 64.0F}));
}

uint32_t scaled_element(const Drain& drain, double value, uint64_t word) {
    if (drain.from == I32 && (word >> 36 & 1) != 0) {
        value = std::clamp(std::floor(value / (2 << (word >> 32 & 15))), -32768.0, 32767.0);
    }
    const float scaled = static_cast<float>(value) * bits_to_float(word & 0xffffe000);
    if (drain.to == F16) {
        return float_to_half_bits(std::clamp(scaled, -65504.0F, 65504.0F));
    }
    const int offset = static_cast<int>(word >> 37 & 255) - static_cast<int>(word >> 37 & 256);
    const int sum =
        offset + (std::isnan(scaled) ? 0 : static_cast<int>(std::clamp(std::nearbyint(scaled), -256.0F, 255.0F)));
    return (word >> 46 & 1) != 0 ? std::clamp(sum, -128, 127) : std::clamp(sum, 0, 255);
}

uint32_t drained_element(const Drain& drain, uint32_t bits, uint64_t word) {
    double value = drain.from == I32 ? static_cast<double>(static_cast<int32_t>(bits)) : bits_to_float(bits);
    value = drain.relu && value <= 0 ? 0 : value;
    if (drain.scaling != Scaling::None) {
        return scaled_element(drain, value, word);
    }
    if (drain.to == I32) {
        return static_cast<int32_t>(value);
    }
    const auto real = static_cast<float>(drain.saturate && std::isnan(value) ? 0 : value);
    const uint32_t result = drain.to == F16    ? float_to_half_bits(real)
                            : drain.to == Bf16 ? float_to_bfloat16_bits(real)
                                               : float_to_bits(real);
    const float held = drain.to == F16    ? half_bits_to_float(result)
                       : drain.to == Bf16 ? bfloat16_bits_to_float(result)
                                          : real;
    return drain.saturate && std::isinf(held) ? result - 1 : result;
}

size_t strip_width(const Drain& drain) {
    return drain.layout == Layout::NzSplit ? 8 : bits_of(drain.to) == 8 ? 32 : 16;
}

Drain random_drain(Dice& dice, DataType from, DataType to) {
    Drain drain{.from = from, .to = to, .rows = dice.between(1, 40), .columns = dice.between(1, 100)};
    const size_t element_bytes = bits_of(to) / 8;
    drain.from_strip_rows = padded(drain.rows, 16) + dice.pick({0, 16});
    drain.layout = dice.pick({Layout::RowMajor, to == F32 && dice.one_in(2) ? Layout::NzSplit : Layout::Nz});
    drain.relu = dice.one_in(3);
    drain.saturate = dice.one_in(3);
    if (element_bytes == 1 || (from == I32 && to == F16)) {
        drain.scaling = dice.pick({Scaling::Uniform, Scaling::PerColumn});
        drain.scale = random_scale(dice);
    }
    if (drain.layout == Layout::RowMajor) {
        drain.to_stride_bytes = (drain.columns + dice.between(0, 5)) * element_bytes;
        drain.matrices = dice.between(1, 3);
        drain.from_matrix_stride_bytes = dice.between(1, 20) * 1024;
        drain.to_matrix_stride_bytes = drain.rows * drain.to_stride_bytes + dice.between(0, 5) * element_bytes;
    } else {
        drain.columns = padded(drain.columns, std::min<size_t>(strip_width(drain), 16));
        drain.to_stride_bytes = drain.rows * strip_width(drain) * element_bytes + dice.between(0, 2) * size_t{32};
    }
    return drain;
}

/// In elements.
size_t destination_of(const Drain& drain, size_t matrix, size_t row, size_t column) {
    const size_t element_bytes = bits_of(drain.to) / 8;
    if (drain.layout == Layout::RowMajor) {
        return (matrix * drain.to_matrix_stride_bytes + row * drain.to_stride_bytes) / element_bytes + column;
    }
    const size_t width = strip_width(drain);
    const size_t own_width = std::min(width, drain.columns - column / width * width);
    return column / width * drain.to_stride_bytes / element_bytes + row * own_width + column % width;
}

TEST_CASE("Fixpipe writes the reference's bytes and no others, and claims just what it touches") {
    const auto [from, to] = GENERATE(table<DataType, DataType>(
        {{F32, F32}, {F32, F16}, {F32, Bf16}, {F32, I8}, {F32, U8}, {I32, I32}, {I32, F16}, {I32, I8}, {I32, U8}}));
    Dice dice(static_cast<uint64_t>(from) * 16 + static_cast<uint64_t>(to));
    TestDevice device;
    Bytes source(size_t{72} * 1024);
    for (size_t i = 0; i < source.size() / 4; ++i) {
        const float real =
            dice.one_in(30) ? dice.pick({INFINITY, -INFINITY, NAN, -0.0F, 65520.0F, 3.4e38F, 2.5F}) : dice.real(9);
        put_element(source, i, 32,
                    from == F32 ? float_to_bits(real) : static_cast<int32_t>(dice.word()) >> dice.between(0, 28));
    }
    const Bytes before = dice.bytes(size_t{52} * 1024);
    const std::span<uint8_t> global = device.upload(before);

    for (int round = 0; round < 24; ++round) {
        const Drain drain = random_drain(dice, from, to);
        const Address target = round % 4 == 0 ? Address{0, Memory::L1} : gm(global.data());
        CAPTURE(from, to, round, drain.rows, drain.columns, drain.layout);
        std::vector<uint64_t> scales(drain.columns);
        std::ranges::generate(scales,
                              [&] { return drain.scaling == Scaling::PerColumn ? random_scale(dice) : drain.scale; });

        Bytes expected = before;
        std::vector<bool> read(source.size());
        std::vector<bool> written(before.size());
        for (size_t i = 0; i < size_t{drain.matrices} * drain.rows * drain.columns; ++i) {
            const size_t column = i % drain.columns;
            const size_t row = i / drain.columns % drain.rows;
            const size_t matrix = i / drain.columns / drain.rows;
            const size_t at = matrix * drain.from_matrix_stride_bytes / 4 +
                              (column / 16 * drain.from_strip_rows + row) * 16 + column % 16;
            const size_t place = destination_of(drain, matrix, row, column);
            put_element(expected, place, bits_of(to), drained_element(drain, word_at(source, at), scales[column]));
            std::fill_n(read.begin() + static_cast<int64_t>(at * 4), 4, true);
            std::fill_n(written.begin() + static_cast<int64_t>(place * bits_of(to) / 8), bits_of(to) / 8, true);
        }

        bool checked_regions = false;
        on_each_target([&] {
            Bytes after;
            const isa::Launch& launch = run_on_cube(device, [&] {
                poke({0, Memory::L0C}, source);
                poke({128, Memory::FixBuffer}, scales);
                poke(target, before);
                fixpipe(target, {0, Memory::L0C}, drain, {128, Memory::FixBuffer});
                after = contents(target, before.size());
            });
            CHECK((after == expected));
            if (!std::exchange(checked_regions, true)) {
                CHECK((claimed(launch, Memory::L0C, read.size()) == read));
                CHECK((claimed(launch, target.memory, written.size()) == written));
            }
        });
    }
    CHECK(device.summary().empty());
}

} // namespace
} // namespace davsim::test

// Values and regions of the element-wise instructions, against the reference and on every instruction set of this CPU.
#include <algorithm>
#include <cstring>
#include <functional>
#include <set>
#include <vector>

#include "common/base/names.h"
#include "runtime/execute/vector/elementwise.h"
#include "runtime/execute/vector/formats.h"
#include "runtime/execute/vector/table.h"
#include "runtime/vector/reference.h"
#include "support/catch.h"
#include "support/targets.h"

namespace davsim::test {
namespace {

using enum DataType;
using Bytes = std::vector<uint8_t>;
using Bases = std::array<size_t, 3>;

uint64_t read_at(const Bytes& memory, size_t bit, DataType type) {
    uint64_t word = 0;
    std::memcpy(&word, &memory[bit / 8], (bits_of(type) + 7) / 8);
    return word >> bit % 8 & all_bits(type);
}

void write_at(Bytes& memory, size_t bit, DataType type, uint64_t value) {
    if (type == I4) {
        value = (memory[bit / 8] & ~(0xfU << bit % 8)) | value << bit % 8;
    }
    std::memcpy(&memory[bit / 8], &value, (bits_of(type) + 7) / 8);
}

Bytes applied(const execute::Elementwise& instruction, Bytes memory, const Bases& bases, uint64_t scalar) {
    auto* start = reinterpret_cast<std::byte*>(memory.data());
    instruction.apply({start + bases[0], start + bases[1], start + bases[2]}, scalar);
    return memory;
}

/// The manual's rule: repeat by repeat, reading before writing.
struct Model {
    const execute::Elementwise& instruction;
    Bases bases;
    Bytes memory;
    std::array<std::set<size_t>, 3> touched{};
    std::vector<size_t> written_bits{};

    size_t bit_of(unsigned operand, size_t repeat, size_t lane, size_t lanes_per_repeat) {
        const Arithmetic& arithmetic = instruction.arithmetic;
        const size_t bits = bits_of(operand == 0 ? arithmetic.type : arithmetic.source_type);
        const Strides& strides = instruction.strides[operand];
        const size_t repeat_stride =
            strides.repeat == Strides::packed ? lanes_per_repeat * bits / 256 * strides.block : strides.repeat;
        const size_t block = repeat * repeat_stride + lane * bits / 256 * strides.block;
        const size_t bit = 8 * bases[operand] + 256 * block + lane * bits % 256;
        for (size_t byte = bit / 8; byte < (bit + bits + 7) / 8; ++byte) {
            touched[operand].insert(byte);
        }
        return bit;
    }

    void run(uint64_t scalar) {
        const Arithmetic& arithmetic = instruction.arithmetic;
        const Lanes& lanes = instruction.lanes;
        const unsigned sources = execute::info_of(arithmetic.op).sources;
        const size_t width = lanes.kind == Lanes::Kind::Rows
                                 ? lanes.low
                                 : 2048 / std::max(bits_of(arithmetic.type), bits_of(arithmetic.source_type));
        const size_t repeats = lanes.kind == Lanes::Kind::Counted ? (lanes.low + width - 1) / width : lanes.repeats;
        for (size_t repeat = 0; repeat < repeats; ++repeat) {
            std::vector<std::pair<size_t, uint64_t>> results;
            for (size_t lane = 0; lane < width; ++lane) {
                const size_t index = repeat * width + lane;
                if (lanes.kind == Lanes::Kind::Masked ? ((lane < 64 ? lanes.low : lanes.high) >> lane % 64 & 1) == 0
                                                      : lanes.kind == Lanes::Kind::Counted && index >= lanes.low) {
                    continue;
                }
                const auto source = [&](unsigned i) {
                    return i > sources ? 0 : read_at(memory, bit_of(i, repeat, lane, width), arithmetic.source_type);
                };
                const size_t bit = bit_of(0, repeat, lane, width);
                const uint64_t old = read_at(memory, bit, arithmetic.type);
                results.emplace_back(bit, expected(arithmetic, {old, source(1), source(2), scalar, index}));
            }
            for (const auto& [bit, value] : results) {
                write_at(memory, bit, arithmetic.type, value);
                written_bits.push_back(bit);
            }
        }
    }
};

void check_against_model(const execute::Elementwise& instruction, const Bytes& memory, const Bases& bases,
                         uint64_t scalar) {
    const DataType type = instruction.arithmetic.type;
    Model model{instruction, bases, memory};
    model.run(scalar);

    // Which NaN a Cast gives is not specified, but it is the same one everywhere.
    const Bytes actual = applied(instruction, memory, bases, scalar);
    for (const size_t bit : model.written_bits) {
        if (same_value(type, read_at(actual, bit, type), read_at(model.memory, bit, type))) {
            write_at(model.memory, bit, type, read_at(actual, bit, type));
        }
    }
    REQUIRE(std::ranges::mismatch(actual, model.memory).in1 - actual.begin() == std::ssize(actual));
    on_each_target([&] { REQUIRE((applied(instruction, memory, bases, scalar) == actual)); });

    const isa::Shape shape = instruction.describe();
    std::array<std::set<size_t>, 3> described;
    for (const isa::Region& region : shape.regions) {
        REQUIRE(region.writes() == (region.operand == 0));
        isa::for_each_run(region, bases[region.operand], [&](uint64_t address, uint64_t bytes) {
            for (uint64_t byte = address; byte < address + bytes; ++byte) {
                described[region.operand].insert(byte);
            }
        });
    }
    REQUIRE((described == model.touched));
    REQUIRE(shape.vector.elements == model.written_bits.size());
}

std::vector<Arithmetic> all_casts() {
    const std::vector<std::pair<DataType, std::vector<DataType>>> pairs = {{I4, {F16}},
                                                                           {I8, {F16}},
                                                                           {U8, {F16}},
                                                                           {I16, {F16, F32}},
                                                                           {I32, {I16, I64, F16, F32}},
                                                                           {I64, {I32, F32}},
                                                                           {F16, {I4, I8, U8, I16, I32, F32}},
                                                                           {Bf16, {I32, F32}},
                                                                           {F32, {I16, I32, I64, F16, Bf16, F32}}};
    std::vector<Arithmetic> casts;
    for (const auto& [from, destinations] : pairs) {
        for (const DataType to : destinations) {
            casts.push_back({VectorOp::Cast, to, from});
        }
    }
    return casts;
}

std::vector<Arithmetic> all_operations() {
    using enum VectorOp;
    std::vector<Arithmetic> all = {{Axpy, F32, F16},       {MulAddDst, F32, F16},   {AddReluCast, I8, I16},
                                   {AddReluCast, I8, F16}, {AddReluCast, F16, F32}, {SubReluCast, I8, I16},
                                   {SubReluCast, I8, F16}, {SubReluCast, F16, F32}, {MulCast, I8, F16},
                                   {MulCast, U8, F16},     {AddDeqRelu, F16, I32}};
    for (size_t op = 0; op < index_of(Cast); ++op) {
        for (size_t type = 0; type <= index_of(F32); ++type) {
            if ((execute::info_of(static_cast<VectorOp>(op)).types >> type & 1) != 0) {
                all.push_back({static_cast<VectorOp>(op), static_cast<DataType>(type)});
            }
        }
    }
    std::ranges::copy(all_casts(), std::back_inserter(all));
    return all;
}

std::string title_of(const Arithmetic& arithmetic) {
    return std::string(execute::info_of(arithmetic.op).name) + " from " + std::string(name_of(arithmetic.source_type)) +
           " to " + std::string(name_of(arithmetic.type)) + ", rounding " +
           std::to_string(index_of(arithmetic.rounding));
}

uint64_t random_scalar(const Arithmetic& arithmetic, std::mt19937_64& random) {
    if (arithmetic.op >= VectorOp::ShiftLeft && arithmetic.op <= VectorOp::ShiftRightRound) {
        return random() % (bits_of(arithmetic.type) + 1);
    }
    if (arithmetic.op == VectorOp::Arange) {
        return encode(arithmetic.type, random() % 100 - 50.25L) | encode(arithmetic.type, random() % 9 / 2.0L) << 32;
    }
    return random_value(arithmetic.type == F16 && arithmetic.source_type == I32 ? F16 : arithmetic.source_type, random);
}

Lanes random_lanes(bool in_pairs, std::mt19937_64& random) {
    const uint64_t step = in_pairs ? 2 : 1;
    const auto word = [&] {
        const uint64_t words[] = {random(), 0x5555555555555555, 0x0303030303030303, 0, ~uint64_t{0}};
        const uint64_t chosen = words[random() % std::size(words)];
        return in_pairs ? (chosen & 0x5555555555555555) * 3 : chosen;
    };
    switch (random() % 3) {
    case 0: return random() % 260 / step * step;
    case 1: return Lanes::leading(random() % 140 / step * step, random() % 4);
    default: return Lanes::masked(word(), word(), 1 + random() % 3);
    }
}

Strides random_strides(bool is_destination, std::mt19937_64& random) {
    const auto block = static_cast<uint16_t>(is_destination ? 1 + random() % 2 : random() % 3);
    return {block, static_cast<uint16_t>(random() % 4 == 0 ? Strides::packed : random() % 18)};
}

/// Every lane of packed operands against the reference.
void check_values(const Arithmetic& arithmetic, const std::vector<uint64_t>& values, uint64_t scalar) {
    INFO(title_of(arithmetic));
    const size_t count = values.size();
    const Bases bases{0, 8 * count, 16 * count};
    const auto value_of = [&](size_t operand, size_t i) {
        return values[operand == 1 ? i : (i * (7 + operand) + 1) % count] &
               all_bits(operand == 0 ? arithmetic.type : arithmetic.source_type);
    };
    Bytes memory(24 * count);
    for (size_t operand = arithmetic.op == VectorOp::Cast ? 1 : 0; operand <= execute::info_of(arithmetic.op).sources;
         ++operand) {
        const DataType type = operand == 0 ? arithmetic.type : arithmetic.source_type;
        for (size_t i = 0; i < count; ++i) {
            write_at(memory, 8 * bases[operand] + i * bits_of(type), type, value_of(operand, i));
        }
    }
    const execute::Elementwise instruction{count, {}, arithmetic};
    const Bytes actual = applied(instruction, memory, bases, scalar);
    for (size_t i = 0; i < count; ++i) {
        const uint64_t got = read_at(actual, i * bits_of(arithmetic.type), arithmetic.type);
        const uint64_t wanted = expected(arithmetic, {value_of(0, i), values[i], value_of(2, i), scalar, i});
        if (!same_value(arithmetic.type, got, wanted)) {
            FAIL(std::hex << values[i] << " and " << value_of(2, i) << " give " << got << ", not " << wanted);
        }
    }
    on_each_target([&] { REQUIRE((applied(instruction, memory, bases, scalar) == actual)); });
}

/// All the values of a type of up to 16 bits if `exhaustive`, or else a sample.
std::vector<uint64_t> values_of(DataType type, bool exhaustive, std::mt19937_64& random) {
    exhaustive = exhaustive && bits_of(type) <= 16;
    std::vector<uint64_t> values(exhaustive ? all_bits(type) + 1 : 3002);
    for (size_t i = 0; i < values.size(); ++i) {
        values[i] = exhaustive ? i : random_value(type, random);
    }
    return values;
}

} // namespace

TEST_CASE("Every operation rounds correctly, with the same bits on every instruction set") {
    std::mt19937_64 random(1);
    for (const Arithmetic& arithmetic : all_operations()) {
        const bool in_double =
            arithmetic.op == VectorOp::Exp || arithmetic.op == VectorOp::Ln || arithmetic.op == VectorOp::Rsqrt;
        check_values(arithmetic, values_of(arithmetic.source_type, in_double, random),
                     random_scalar(arithmetic, random));
    }
}

TEST_CASE("Casts are right in every rounding, and for every value of up to 16 bits") {
    std::mt19937_64 random(2);
    for (Arithmetic cast : all_casts()) {
        const std::vector<uint64_t> values = values_of(cast.source_type, true, random);
        const bool is_exact = cast.type == F32 && bits_of(cast.source_type) == 16;
        for (size_t rounding = 0; rounding <= (is_exact ? 0 : index_of(Rounding::Odd)); ++rounding) {
            cast.rounding = static_cast<Rounding>(rounding);
            check_values(cast, values, random_scalar(cast, random));
        }
    }
}

TEST_CASE("Masks and strides choose the lanes, and the regions are exactly their bytes") {
    std::mt19937_64 random(3);
    constexpr size_t operand_bytes = 5120;
    for (const Arithmetic& arithmetic : all_operations()) {
        Bytes memory(3 * operand_bytes);
        for (size_t bit = 0; bit < 8 * memory.size(); bit += bits_of(arithmetic.source_type)) {
            write_at(memory, bit, arithmetic.source_type, random() & all_bits(arithmetic.source_type));
        }
        for (int trial = 0; trial < 6; ++trial) {
            INFO(title_of(arithmetic) << ", trial " << trial);
            execute::Elementwise instruction{
                random_lanes(arithmetic.type == I4 || arithmetic.source_type == I4, random), {}, arithmetic};
            if (trial >= 2) {
                instruction.strides = {random_strides(true, random), random_strides(false, random),
                                       random_strides(false, random)};
            }
            // A Cast's NaN is not pinned down, so it may not be read back as a source.
            const bool may_overlap =
                trial % 2 == 1 && !(arithmetic.op == VectorOp::Cast && is_float(arithmetic.source_type));
            const Bases bases{0, may_overlap ? random() % 2 * block_bytes : operand_bytes, 2 * operand_bytes};
            check_against_model(instruction, memory, bases, random_scalar(arithmetic, random));
        }
    }
}

TEST_CASE("Rows are long repeats") {
    std::mt19937_64 random(4);
    Bytes memory(16384);
    std::ranges::generate(memory, [&] { return random(); });
    for (int trial = 0; trial < 60; ++trial) {
        const Strides from{static_cast<uint16_t>(random() % 3), static_cast<uint16_t>(random() % 40)};
        const Strides to{static_cast<uint16_t>(1 + random() % 2), 60};
        const Lanes lanes = Lanes::rows(random() % 200, random() % 4);
        check_against_model({lanes, {to, from}, {VectorOp::Copy, trial % 2 == 0 ? F16 : F32}}, memory, {0, 8192, 0}, 0);
    }
}

TEST_CASE("A shape tells the timing model how its operands walk") {
    const isa::Shape cast = execute::Elementwise{200, {}, {VectorOp::Cast, F32, F16}}.describe();
    CHECK(cast.vector.type == F32);
    CHECK(cast.vector.repeats == 4);
    CHECK((cast.vector.counted && cast.vector.partial_tail));
    CHECK(cast.vector.operands[1].block_mask == 0x0f);
    CHECK(cast.vector.operands[1].repeat_stride == 4);
    CHECK(cast.vector.operands[2].block_mask == 0);
    CHECK(cast.regions.size() == 2);

    const Lanes every_other = Lanes::masked(0x5555555555555555, 0x5555, 255);
    const isa::Shape axpy = execute::Elementwise{every_other, {{{2, 16}, {1, 8}}}, {VectorOp::Axpy, F16}}.describe();
    CHECK(axpy.vector.operands[0].block_mask == 0x1f);
    CHECK(axpy.vector.operands[0].block_stride == 2);
    REQUIRE(axpy.regions.size() == 2);
    CHECK(axpy.regions[0].access == isa::Access::ReadWrite);
}

TEST_CASE("Bulk and scalar conversions agree with the reference") {
    std::mt19937_64 random(5);
    for (const DataType type : {F16, Bf16}) {
        std::vector<float> wide(20007);
        std::ranges::generate(wide, [&] { return bits_to_float(random_value(F32, random)); });
        on_each_target([&] {
            std::vector<uint16_t> narrow(wide.size());
            std::vector<float> back(wide.size());
            (type == F16 ? execute::float_to_half : execute::float_to_bfloat16)(wide.data(), narrow.data(),
                                                                                wide.size());
            if (type == F16) {
                execute::half_to_float(narrow.data(), back.data(), wide.size());
            } else {
                std::ranges::transform(narrow, back.begin(), bfloat16_bits_to_float);
            }
            size_t wrong = 0;
            for (size_t i = 0; i < wide.size(); ++i) {
                wrong += narrow[i] != (type == F16 ? float_to_half_bits : float_to_bfloat16_bits)(wide[i]);
                wrong += type == F16 && float_to_bits(back[i]) != float_to_bits(half_bits_to_float(narrow[i]));
                wrong += !same_value(type, narrow[i], encode(type, wide[i]));
                wrong += !same_value(F32, float_to_bits(back[i]), encode(F32, decode(type, narrow[i])));
            }
            CHECK(wrong == 0);
        });
    }
}

} // namespace davsim::test

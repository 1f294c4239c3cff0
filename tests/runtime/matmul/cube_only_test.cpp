// The Matmul class on a Cube core of its own.
#include <algorithm>

#include "runtime/matmul/reference.h"

namespace davsim::test {
namespace {

using AscendC::GlobalTensor;
using AscendC::Matmul;

constexpr MatmulConfig mdl_with_unit_flag =
    GetMDLConfig(false, false, 0, false, false, false, true, true, true, false, false, true);

TCubeTiling random_tiling(Dice& dice, const Example& example, int k_unit) {
    TCubeTiling tiling = example.tiling(16 * dice.between(1, 4), 16 * dice.between(1, 4), k_unit * dice.between(1, 3));
    for (int32_t* field : {&tiling.stepM, &tiling.stepN, &tiling.dbL0A, &tiling.dbL0B, &tiling.dbL0C}) {
        *field = dice.between(1, 2);
    }
    tiling.stepKa = dice.between(1, 4);
    tiling.stepKb = dice.between(1, 4);
    tiling.depthA1 = tiling.stepM * tiling.stepKa * dice.between(1, 2);
    tiling.depthB1 = tiling.stepN * tiling.stepKb * dice.between(1, 2);
    tiling.iterateOrder = dice.between(0, 1);
    return tiling;
}

template <typename T, typename C, typename Bias, const MatmulConfig& config, CubeFormat format = CubeFormat::ND>
void check_random_products(unsigned seed) {
    constexpr int width = 256 / static_cast<int>(ascendc::element_bits<T>);
    constexpr int pairs = width == 64 ? 2 : 1;
    Dice dice(seed);
    TestDevice device;
    for (int round = 0; round < 16; ++round) {
        const Example example(dice, pairs * (round == 0 ? 1 : dice.between(1, 90 / pairs)),
                              pairs * dice.between(1, 90 / pairs), pairs * dice.between(1, 150));
        TCubeTiling tiling = random_tiling(dice, example, std::max(16, width));
        if (config.doMultiDataLoad) {
            keep_rules_of_mdl(tiling);
        }
        if (format == CubeFormat::NZ) {
            tiling.baseM = round_up(tiling.baseM, width);
            tiling.baseN = round_up(tiling.baseN, width);
        }
        const bool transpose_a = round % 2 == 1 && !std::is_same_v<T, int4b_t>;
        const bool transpose_b = round / 2 % 2 == 1;
        const bool with_bias = dice.flip();
        const bool by_tiles = dice.flip();
        const auto store = [&](std::vector<int> matrix, int rows, int columns, bool transpose) {
            if (transpose) {
                matrix = transposed(matrix, rows, columns);
                std::swap(rows, columns);
            }
            return on_device<T>(device, format == CubeFormat::NZ ? in_strips(matrix, rows, columns, width) : matrix);
        };
        const GlobalTensor<T> a = store(example.a, example.m, example.k, transpose_a);
        const GlobalTensor<T> b = store(example.b, example.k, example.n, transpose_b);
        const auto bias = on_device<Bias>(device, example.bias);
        const auto c = zeros<C>(device, example.m * example.n);
        device.run(
            [&] {
                Matmul<InGm<T, format>, InGm<T, format>, InGm<C>, InGm<Bias>, config> mm;
                mm.Init(&tiling);
                mm.SetTensorA(a, transpose_a);
                mm.SetTensorB(b, transpose_b);
                if (with_bias) {
                    mm.SetBias(bias);
                }
                if (!by_tiles) {
                    mm.IterateAll(c);
                }
                while (by_tiles && mm.Iterate()) {
                    mm.GetTensorC(c);
                }
            },
            1, KernelKind::CubeOnly);
        CAPTURE(seed, round, example.m, example.n, example.k, tiling.baseM, tiling.baseN, tiling.baseK, with_bias);
        INFO((device.findings.empty() ? "" : device.findings.front().message));
        REQUIRE(device.summary().empty());
        REQUIRE(first_difference(values_of(c), example.product(with_bias)) == -1);
    }
}

/// A product of halves, and what a kernel does with its object.
template <typename C = InGm<float>, const auto& config = CFG_NORM>
struct HalfProduct {
    TestDevice device;
    Dice dice{7};
    Example example{dice, 64, 96, 128};
    TCubeTiling tiling = example.tiling(32, 32, 32);
    GlobalTensor<half> a = on_device<half>(device, example.a);
    GlobalTensor<half> b = on_device<half>(device, example.b);
    GlobalTensor<typename C::T> c = zeros<typename C::T>(device, example.m* example.n);

    template <typename Body>
    const isa::Launch& run(Body body) {
        return device.run(
            [&] {
                Matmul<InGm<half>, InGm<half>, C, InGm<float>, config> mm;
                mm.Init(&tiling);
                mm.SetTensorA(a);
                mm.SetTensorB(b);
                body(mm);
                mm.End();
            },
            1, KernelKind::CubeOnly);
    }

    int64_t loads_into_l1() {
        const isa::Launch& launch = run([&](auto& mm) { mm.IterateAll(c); });
        REQUIRE(first_difference(values_of(c), example.product()) == -1);
        return count_instructions(launch, [](const isa::Shape& shape) {
            return shape.opcode == isa::Opcode::Transfer && shape.transfer.to == Memory::L1;
        });
    }
};

TEST_CASE("Matmul matches a scalar reference for random shapes, tilings and transposes") {
    check_random_products<half, float, float, CFG_NORM>(1);
    check_random_products<half, half, half, CFG_MDL>(2);
    check_random_products<bfloat16_t, float, float, mdl_with_unit_flag>(3);
    check_random_products<float, float, float, CFG_NORM>(4);
    check_random_products<float, float, float, CFG_MDL>(5);
    check_random_products<int8_t, int32_t, int32_t, CFG_NORM>(6);
    check_random_products<int8_t, int32_t, int32_t, CFG_MDL>(7);
    check_random_products<int4b_t, int32_t, int32_t, CFG_MDL>(8);
}

TEST_CASE("SetHF32 rounds a tie to even in mode 0, and away from zero in mode 1") {
    const int mode = GENERATE(0, 1);
    TestDevice device;
    Dice dice(1);
    TCubeTiling tiling = Example(dice, 16, 16, 16).tiling(16, 16, 16);
    // HF32 counts in twos from 4096 on.
    const auto a = on_device<float>(device, std::vector(256, -4097));
    const auto b = on_device<float>(device, std::vector(256, 1));
    const auto c = zeros<float>(device, 256);
    device.run(
        [&] {
            Matmul<InGm<float>, InGm<float>, InGm<float>, InGm<float>> mm;
            mm.Init(&tiling);
            mm.SetHF32(true, mode);
            mm.SetTensorA(a);
            mm.SetTensorB(b);
            mm.IterateAll(c);
        },
        1, KernelKind::CubeOnly);
    CHECK(values_of(c) == std::vector(256, 16 * (mode == 0 ? -4096 : -4098)));
}

TEST_CASE("Matmul takes operands in NZ") {
    check_random_products<half, float, float, CFG_MDL, CubeFormat::NZ>(9);
    check_random_products<float, float, float, CFG_NORM, CubeFormat::NZ>(10);
    check_random_products<int8_t, int32_t, int32_t, CFG_MDL, CubeFormat::NZ>(11);
}

TEST_CASE("Matmul loads what its tiling says") {
    // C is 2 x 3 base blocks, and K is 4.
    SECTION("a shallow L1 loads both operands at every step") {
        HalfProduct product;
        CHECK(product.loads_into_l1() == 2 * 3 * 4 * 2);
    }
    SECTION("B stays while the tiles move along M") {
        HalfProduct product;
        product.tiling.depthB1 = 4;
        CHECK(product.loads_into_l1() == 2 * 3 * 4 + 3 * 4);
    }
    SECTION("A stays while they move along N") {
        HalfProduct product;
        product.tiling.depthA1 = 4;
        product.tiling.iterateOrder = 1;
        CHECK(product.loads_into_l1() == 2 * 4 + 2 * 3 * 4);
    }
    SECTION("MDL brings a step's blocks in one load") {
        HalfProduct<InGm<float>, CFG_MDL> product;
        product.tiling.stepKa = product.tiling.depthA1 = 2;
        product.tiling.stepKb = product.tiling.depthB1 = 4;
        CHECK(product.loads_into_l1() == 2 * 3 * 2 + 3);
    }
}

TEST_CASE("Iterate gives packed tiles in the tiling's order") {
    HalfProduct product;
    product.tiling.iterateOrder = GENERATE(0, 1);
    product.run([&](auto& mm) {
        for (uint64_t offset = 0; mm.Iterate(); offset += 1024) {
            mm.GetTensorC(product.c[offset], 0, true);
        }
    });
    const std::vector<int> whole = product.example.product();
    std::vector<int> wanted;
    for (int tile = 0; tile < 6; ++tile) {
        const int row = 32 * (product.tiling.iterateOrder == 0 ? tile % 2 : tile / 3);
        const int column = 32 * (product.tiling.iterateOrder == 0 ? tile / 2 : tile % 3);
        for (int i = 0; i < 1024; ++i) {
            wanted.push_back(whole[(row + i / 32) * 96 + column + i % 32]);
        }
    }
    CHECK(first_difference(values_of(product.c), wanted) == -1);
}

TEST_CASE("A product over parts of K is summed") {
    HalfProduct product;
    product.tiling.baseM = 64;
    product.tiling.baseN = 96;
    const bool in_l0c = GENERATE(true, false);
    product.run([&](auto& mm) {
        mm.SetTail(-1, -1, 64);
        for (const uint64_t k : {0, 64}) {
            mm.SetTensorA(product.a[k]);
            mm.SetTensorB(product.b[k * 96]);
            if (in_l0c) {
                mm.Iterate(k > 0);
            } else {
                mm.IterateAll(product.c, 1);
            }
        }
        if (in_l0c) {
            mm.GetTensorC(product.c);
        }
    });
    CHECK(product.device.summary().empty());
    CHECK(first_difference(values_of(product.c), product.example.product()) == -1);
}

TEST_CASE("Matmul writes C in NZ") {
    HalfProduct<InGm<float, CubeFormat::NZ>> product;
    product.run([&](auto& mm) { mm.IterateAll(product.c); });
    CHECK(first_difference(values_of(product.c), in_strips(product.example.product(), 64, 96, 16)) == -1);
}

TEST_CASE("Matmul scales C on its way to int8") {
    HalfProduct<InGm<int8_t>> product;
    const bool per_column = GENERATE(true, false);
    const auto factor = [&](size_t column) { return per_column && column % 3 == 0 ? -1 : 2; };
    std::vector<uint64_t> words(96);
    for (size_t column = 0; column < words.size(); ++column) {
        words[column] = std::bit_cast<uint32_t>(static_cast<float>(factor(column))) | uint64_t{1} << 46;
    }
    GlobalTensor<uint64_t> scales;
    scales.SetGlobalBuffer(product.device.upload(words).data());
    product.run([&](auto& mm) {
        per_column ? mm.SetQuantVector(scales) : mm.SetQuantScalar(words[0]);
        mm.IterateAll(product.c);
    });
    std::vector<int> wanted = product.example.product();
    for (size_t i = 0; i < wanted.size(); ++i) {
        wanted[i] = std::clamp(wanted[i] * factor(i % 96), -128, 127);
    }
    CHECK(product.device.summary().empty());
    CHECK(first_difference(values_of(product.c), wanted) == -1);
}

TEST_CASE("A batch pairs each A with its share of the Bs") {
    TestDevice device;
    Dice dice(3);
    std::vector<int> all_a;
    std::vector<int> all_b;
    std::vector<int> wanted;
    Example example(dice, 20, 40, 50);
    for (int i = 0; i < 4; ++i) {
        if (i % 2 == 0) {
            example.a = dice.small_integers(20 * 50);
            std::ranges::copy(example.a, std::back_inserter(all_a));
        }
        example.b = dice.small_integers(50 * 40);
        std::ranges::copy(example.b, std::back_inserter(all_b));
        std::ranges::copy(example.product(), std::back_inserter(wanted));
    }
    const auto a = on_device<half>(device, all_a);
    const auto b = on_device<half>(device, all_b);
    const auto c = zeros<float>(device, 4 * 20 * 40);
    const TCubeTiling tiling = example.tiling(16, 32, 32);
    const bool by_setter = GENERATE(true, false);
    device.run(
        [&] {
            using In = InGm<half, CubeFormat::ND, LayoutMode::NORMAL>;
            Matmul<In, In, InGm<float, CubeFormat::ND, LayoutMode::NORMAL>> mm;
            mm.Init(&tiling);
            mm.SetTensorA(a);
            mm.SetTensorB(b);
            if (by_setter) {
                mm.SetBatchNum(2, 4);
                mm.IterateBatch(c, false, 0, false);
            } else {
                mm.IterateBatch(c, 2, 4, false);
            }
        },
        1, KernelKind::CubeOnly);
    CHECK(first_difference(values_of(c), wanted) == -1);
}

TEST_CASE("Matmul refuses a tiling that the chip could not run") {
    struct Case {
        int32_t TCubeTiling::* field;
        int32_t value;
        const char* finding;
        const char* names;
    };
    const Case bad = GENERATE(Case{&TCubeTiling::baseM, 1024, "error:capacity", "L0A"},
                              Case{&TCubeTiling::baseN, 1024, "error:capacity", "L0B"},
                              Case{&TCubeTiling::depthA1, 256, "error:capacity", "L1"},
                              Case{&TCubeTiling::baseM, 24, "error:misaligned", "24"},
                              Case{&TCubeTiling::baseK, 0, "error:uninitialized", "base block"});
    HalfProduct product;
    product.tiling.*bad.field = bad.value;
    product.run([&](auto& mm) { mm.IterateAll(product.c); });
    REQUIRE(product.device.summary() == bad.finding);
    CHECK_THAT(product.device.findings.front().message, ContainsSubstring(bad.names));
}

} // namespace
} // namespace davsim::test

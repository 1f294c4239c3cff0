// The Matmul class on the 950, against sums of small integers.
#include "runtime/cube950/support.h"

namespace davsim::test {
namespace {

using namespace AscendC;

TCubeTiling random_tiling(Dice& dice, const Example& example, int k_unit) {
    TCubeTiling tiling = example.tiling(16 * dice.between(1, 5), 16 * dice.between(1, 5), k_unit * dice.between(1, 2));
    tiling.stepKa = dice.between(1, 3);
    tiling.stepKb = dice.between(1, 3);
    tiling.depthA1 = tiling.stepKa * dice.between(1, 2);
    tiling.depthB1 = tiling.stepKb * dice.between(1, 2);
    keep_rules_of_mdl(tiling);
    return tiling;
}

/// Where M or N ends inside a square, loads overlap on purpose, so there must be no finding all the same.
template <typename A, typename B, typename C, CubeFormat format = CubeFormat::ND>
void check_products(unsigned seed) {
    Dice dice(seed);
    for (int round = 0; round < 8; ++round) {
        Device950 device;
        const Example example(dice, round == 0 ? 1 : dice.between(1, 90), dice.between(1, 90), dice.between(1, 150));
        const TCubeTiling tiling = random_tiling(dice, example, 32);
        constexpr bool by_columns = format == CubeFormat::COLUMN_MAJOR;
        const bool turn_a = round % 2 == 1;
        const bool turn_b = round / 2 % 2 == 1;
        const auto a = operand_on_device<A>(device, turn_a != by_columns ? transposed(example.a, example.m, example.k)
                                                                         : example.a);
        const auto b = operand_on_device<B>(device, turn_b != by_columns ? transposed(example.b, example.k, example.n)
                                                                         : example.b);
        using Bias = std::conditional_t<std::is_same_v<C, int32_t>, int32_t, bfloat16_t>;
        const auto bias = on_device<Bias>(device, example.bias);
        const auto c = zeros<C>(device, example.m * example.n);
        CAPTURE(seed, round, example.m, example.n, example.k, tiling.baseM, tiling.baseN, tiling.baseK);
        REQUIRE(device.findings_of([&] {
            Matmul<InGm<A, format>, InGm<B, format>, InGm<C, format>, InGm<Bias>, CFG_MDL> mm;
            mm.Init(&tiling);
            mm.SetTensorA(a, turn_a);
            mm.SetTensorB(b, turn_b);
            mm.SetBias(bias);
            mm.IterateAll(c);
        }) == "");
        const std::vector<int> product = example.product(true);
        REQUIRE(first_difference(values_of(c), by_columns ? transposed(product, example.m, example.n) : product) == -1);
    }
}

TEST_CASE("Matmul on the 950 multiplies each of its types, in either order of rows and columns") {
    check_products<half, half, float>(1);
    check_products<float, float, float>(2);
    check_products<int8_t, int8_t, int32_t>(3);
    check_products<fp8_e4m3fn_t, fp8_e5m2_t, float>(4);
    check_products<hifloat8_t, hifloat8_t, float>(5);
    check_products<bfloat16_t, bfloat16_t, float, CubeFormat::COLUMN_MAJOR>(6);
}

/// Scales the elements of `lines` x k by random powers of two, and gives those as the Matmul class wants them.
std::vector<uint8_t> scale_lines(Dice& dice, std::vector<int>& elements, int lines, int k, bool pairs_first, int bias) {
    const int pairs = ceil_div(k, 64);
    std::vector<uint8_t> scales(static_cast<size_t>(lines) * pairs * 2);
    for (int line = 0; line < lines; ++line) {
        for (int group = 0; group < 2 * pairs; ++group) {
            const int power = dice.between(0, 3);
            scales[(pairs_first ? group / 2 * lines + line : line * pairs + group / 2) * 2 + group % 2] = bias + power;
            for (int i = 32 * group; i < std::min(k, 32 * group + 32); ++i) {
                elements[line * k + i] *= 1 << power;
            }
        }
    }
    return scales;
}

template <typename A, typename B>
void check_mx_products(unsigned seed) {
    Dice dice(seed);
    for (int round = 0; round < 16; ++round) {
        Device950 device;
        Example example(dice, 2 * dice.between(1, 50), 2 * dice.between(1, 50), 2 * dice.between(1, 250));
        TCubeTiling tiling = random_tiling(dice, example, 64);
        tiling.mxTypePara = dice.between(1, 3) | dice.between(1, 3) << 8;
        const auto [m, n, k] = std::tuple(example.m, example.n, example.k);
        const auto is_turned = [&](int bit) { return (round >> bit & 1) != 0; };
        std::vector<int> columns = transposed(example.b, k, n);
        const auto a = operand_on_device<A>(device, is_turned(0) ? transposed(example.a, m, k) : example.a);
        const auto b = operand_on_device<B>(device, is_turned(1) ? columns : example.b);
        const auto bias_of = [](DataType type) { return type == DataType::F4E1M2 ? 129 : 127; };
        const auto a_scales =
            bytes_on_device<fp8_e8m0_t>(device, scale_lines(dice, example.a, m, k, is_turned(2), bias_of(type_of<A>)));
        const auto b_scales =
            bytes_on_device<fp8_e8m0_t>(device, scale_lines(dice, columns, n, k, !is_turned(3), bias_of(type_of<B>)));
        example.b = transposed(columns, n, k);
        const auto c = zeros<float>(device, m * n);
        CAPTURE(seed, round, m, n, k, tiling.baseM, tiling.baseN, tiling.baseK);
        REQUIRE(device.findings_of([&] {
            Matmul<MatmulTypeWithScale<TPosition::GM, TPosition::GM, CubeFormat::ND, A, true>,
                   MatmulTypeWithScale<TPosition::GM, TPosition::GM, CubeFormat::ND, B, true>, InGm<float>, InGm<float>,
                   CFG_MDL, MatmulCallBackFunc<>, Impl::Detail::MatmulWithScalePolicy>
                mm;
            mm.Init(&tiling);
            mm.SetTensorA(a, is_turned(0));
            mm.SetTensorB(b, is_turned(1));
            mm.SetTensorScaleA(a_scales, is_turned(2));
            mm.SetTensorScaleB(b_scales, is_turned(3));
            mm.IterateAll(c);
        }) == "");
        REQUIRE(first_difference(values_of(c), example.product()) == -1);
    }
}

TEST_CASE("Matmul applies MX scales, however they and the operands are stored") {
    check_mx_products<fp8_e5m2_t, fp8_e4m3fn_t>(1);
    check_mx_products<fp4x2_e2m1_t, fp4x2_e1m2_t>(2);
}

template <MATMUL_POLICY_TEMPLATE_OF(Policy), bool sync = true>
std::vector<int> results_through_ub(const Example& example, int rows_each) {
    Device950 device;
    const TCubeTiling tiling = example.tiling(example.m, example.n, 32);
    const auto a = on_device<half>(device, example.a);
    const auto b = on_device<half>(device, example.b);
    const int count = rows_each * example.n;
    const auto c = zeros<float>(device, 2 * count);
    const auto kernel = [&] {
        TPipe pipe;
        Matmul<InGm<half>, InGm<half>, MatmulType<TPosition::VECIN, CubeFormat::ND, float>, InGm<float>, CFG_NORM,
               MatmulCallBackFunc<>, Policy>
            mm;
        REGIST_MATMUL_OBJ(&pipe, nullptr, mm, &tiling);
        const LocalTensor<float> tile(TPosition::VECIN, 0, count);
        Duplicate(tile, -1.0F, count);
        mm.SetTensorA(a);
        mm.SetTensorB(b);
        mm.template Iterate<sync>();
        mm.template GetTensorC<sync>(tile, 0, sync);
        DataCopy(c[GetSubBlockIdx() * count], tile, count);
    };
    CHECK(device.findings_of(kernel, KernelKind::Mixed1To2).empty());
    const isa::Launch& launch = device.run(kernel, 1, KernelKind::Mixed1To2);
    CHECK(count_instructions(launch, [](const isa::Shape& shape) {
              return shape.transfer.from == Memory::L0C && shape.transfer.to == Memory::Ub;
          }) == 2 * rows_each / example.m);
    return values_of(c);
}

TEST_CASE("Matmul's results go straight to each Vector core's UB, whole or split") {
    Dice dice(3);
    const Example example(dice, 32, 48, 64);
    std::vector<int> product = example.product();
    CHECK(results_through_ub<Impl::Detail::SplitMMatmulPolicy>(example, 16) == product);
    std::ranges::copy(example.product(), std::back_inserter(product));
    CHECK(results_through_ub<Impl::Detail::MatmulPolicy>(example, 32) == product);
    const Example wide(dice, 32, 64, 64);
    CHECK(results_through_ub<Impl::Detail::SplitNMatmulPolicy>(wide, 16) == in_strips(wide.product(), 32, 64, 32));
    CHECK(results_through_ub<Impl::Detail::SplitNMatmulPolicy, false>(wide, 16) ==
          in_strips(wide.product(), 32, 64, 32));
}

TEST_CASE("With scmBlockGroup, each Vector core fills its half of one operand in TSCM") {
    Device950 device;
    Dice dice(8);
    const Example example(dice, 32, 16, 32);
    const TCubeTiling tiling = example.tiling(32, 16, 32);
    const auto a = on_device<half>(device, in_strips(example.a, 32, 32, 16));
    const auto b = on_device<half>(device, example.b);
    const auto c = zeros<float>(device, 32 * 16);
    const auto kernel = [&] {
        TPipe pipe;
        Matmul<MatmulType<TPosition::TSCM, CubeFormat::NZ, half, false, LayoutMode::NONE, true>,
               MatmulType<TPosition::GM, CubeFormat::ND, half, false, LayoutMode::NONE, true>, InGm<float>, InGm<float>>
            mm;
        REGIST_MATMUL_OBJ(&pipe, nullptr, mm, &tiling);
        TSCM<TPosition::GM, 1, 4> queue;
        pipe.InitBuffer(queue, 1, 2048);
        const LocalTensor<half> both = queue.AllocTensor<half>();
        DataCopy(both[GetSubBlockIdx() * 512], a[GetSubBlockIdx() * 512], 512);
        mm.SetTensorA(both);
        mm.SetTensorB(b);
        mm.IterateAll(c);
        queue.FreeTensor(both);
    };
    CHECK(device.findings_of(kernel, KernelKind::Mixed1To2).empty());
    CHECK(values_of(c) == example.product());
}

} // namespace
} // namespace davsim::test

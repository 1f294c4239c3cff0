// The calls on tensors that the Ascend 950 adds, against values worked out apart from davsim.
#include <cmath>
#include <numeric>

#include "runtime/architecture/support.h"

namespace davsim::test {
namespace {

using namespace AscendC;
using std::vector;

TEST_CASE("Arithmetic takes integers of 8 and 64 bits, and wraps") {
    vector<int8_t> bytes(700);
    std::iota(bytes.begin(), bytes.end(), 0);
    const auto sums = RESULT(int8_t, 700, Add(z, in_slot(1, bytes), in_slot(2, bytes), 700));
    CHECK(std::ranges::equal(sums, bytes, {}, {}, [](int8_t x) { return static_cast<int8_t>(2 * x); }));
    const vector<int64_t> big{int64_t{1} << 40, -7};
    CHECK(RESULT(int64_t, 2, Muls(z, in_slot(1, big), 3, 2)) == vector<int64_t>{int64_t{3} << 40, -21});
    CHECK(RESULT(int64_t, 2, Div(z, in_slot(1, big), in_slot<int64_t>(2, {4, 2}), 2)) ==
          vector<int64_t>{int64_t{1} << 38, -3});
    CHECK(RESULT(int64_t, 2, ShiftLeft(z, in_slot(1, big), int64_t{20}, 2)) ==
          vector<int64_t>{int64_t{1} << 60, -(7 << 20)});
    CHECK(RESULT(int64_t, 3, CreateVecIndex(z, int64_t{-1}, 3)) == vector<int64_t>{-1, 0, 1});
    CHECK(RESULT(uint32_t, 1, And(z, in_slot<uint32_t>(1, {0xf0f00000}), in_slot<uint32_t>(2, {0xff000000}), 1)) ==
          vector<uint32_t>{0xf0000000});
    CHECK(RESULT(int16_t, 2, ShiftRight(z, in_slot<int16_t>(1, {-64, 64}), in_slot<int16_t>(2, {20, 2}), 2)) ==
          vector<int16_t>{-1, 16});
    CHECK(RESULT(int32_t, 1,
                 Mull(in_slot<int32_t>(3), z, in_slot<int32_t>(1, {-65536}), in_slot<int32_t>(2, {1 << 20}), 1)) ==
          vector<int32_t>{-16});
}

TEST_CASE("A new type follows masks and strides") {
    const auto values = RESULT(
        uint16_t, 64, Duplicate(z, uint16_t{9}, 64);
        Add(z, in_slot(1, vector<uint16_t>(32, 1)), in_slot(2, vector<uint16_t>(32, 2)), 3, 2, {1, 1, 1, 2, 1, 1}));
    for (size_t i = 0; i < values.size(); ++i) {
        CHECK(values[i] == (i % 32 < 3 ? 3 : 9));
    }
    CHECK_THAT(complaint_about([] { Add(in_slot<int8_t>(0), in_slot<int8_t>(1), in_slot<int8_t>(2), 3, 2, {}); }),
               ContainsSubstring("Add on 8-bit elements with a mask"));
}

TEST_CASE("A scalar may come first, or from a tensor") {
    static constexpr BinaryConfig first{0};
    const vector<float> x{1, 2, 4};
    CHECK(RESULT(float, 3, Subs(z, 10, in_slot(1, x), 3)) == vector<float>{9, 8, 6});
    CHECK(RESULT(float, 3, Divs(z, in_slot(1, x), in_slot(2, x)[1], 3)) == vector<float>{0.5, 1, 2});
    CHECK(RESULT(float, 3, Divs<BinaryDefaultType, true, first>(z, in_slot(2, x)[2], in_slot(1, x), 3)) ==
          vector<float>{4, 2, 1});
    CHECK(RESULT(float, 2, Duplicate(z, in_slot(1, x)[2], 2)) == vector<float>{4, 4});
    CHECK(RESULT(uint8_t, 1, Compares(z, 2.0F, in_slot(1, x), CMPMODE::GE, 3)) == vector<uint8_t>{0b011});
    CHECK(RESULT(float, 3,
                 Select(z, in_slot<uint8_t>(2, {0b101}), -1.0F, in_slot(1, x), SELMODE::VSEL_TENSOR_SCALAR_MODE, 3)) ==
          vector<float>{-1, 2, -1});
}

TEST_CASE("Compare and Select take integers") {
    const vector<int64_t> a{1, 5, -3};
    const vector<int64_t> b{2, 4, -4};
    CHECK(RESULT(int64_t, 3, Compare(in_slot<uint8_t>(3), in_slot(1, a), in_slot(2, b), CMPMODE::LT, 3);
                 Select(z, in_slot<uint8_t>(3), in_slot<int64_t>(1), in_slot<int64_t>(2),
                        SELMODE::VSEL_TENSOR_TENSOR_MODE, 3)) == vector<int64_t>{1, 4, -4});
}

TEST_CASE("Cast has the 950's pairs of types") {
    const auto through_e4m3 = [](bool saturates) {
        return RESULT(float, 3, SetCtrlSpr<48, 48>(saturates ? 0 : 1);
                      Cast(in_slot<fp8_e4m3fn_t>(2), in_slot<float>(1, {1.0625, -19, 1000}), RoundMode::CAST_RINT, 3);
                      Cast(z, in_slot<fp8_e4m3fn_t>(2), RoundMode::CAST_NONE, 3));
    };
    CHECK(through_e4m3(true) == vector<float>{1, -20, 448});
    CHECK(std::isnan(through_e4m3(false)[2]));
    CHECK(RESULT(uint8_t, 1,
                 Cast(z.ReinterpretCast<fp4x2_e2m1_t>(), in_slot<bfloat16_t>(1, {2.5F, -0.7F}), RoundMode::CAST_CEIL,
                      2)) == vector<uint8_t>{0x95});
    CHECK(RESULT(uint8_t, 3, Cast(z, in_slot<int32_t>(1, {-1, 7, 300}), RoundMode::CAST_NONE, 3)) ==
          vector<uint8_t>{0, 7, 255});
    CHECK_THAT(complaint_about([] { Cast(in_slot<half>(0), in_slot<float>(1), RoundMode::CAST_HYBRID, 8); }),
               ContainsSubstring("CAST_HYBRID"));
}

TEST_CASE("Division takes subnormal numbers for zero, unless its config keeps them") {
    static constexpr DivConfig keeps{DivAlgo::PRECISION_0ULP_FTZ_FALSE};
    const vector<float> a{0x1p-130F, 0x1p-120F, 6};
    const vector<float> b{0x1p-10F, 0x1p10F, 3};
    CHECK(RESULT(float, 3, Div(z, in_slot(1, a), in_slot(2, b), 3)) == vector<float>{0, 0, 2});
    CHECK(RESULT(float, 3, Div<float, keeps>(z, in_slot(1, a), in_slot(2, b), 3)) ==
          vector<float>{0x1p-120F, 0x1p-130F, 2});
}

TEST_CASE("The new functions of floats") {
    const vector<float> x{-2.5, 3, 0.5};
    const vector<float> y{2, 4, 0.5};
    CHECK(RESULT(float, 3, Neg(z, in_slot(1, x), 3)) == vector<float>{2.5, -3, -0.5});
    CHECK(RESULT(float, 3, Prelu(z, in_slot(1, x), in_slot(2, y), 3)) == vector<float>{-5, 3, 0.5});
    CHECK(RESULT(float, 3, AbsSub(z, in_slot(1, x), in_slot(2, y), 3)) == vector<float>{4.5, 1, 0});
    CHECK(RESULT(float, 3, ExpSub(z, in_slot(1, x), in_slot(2, y), 3))[1] == Approx(std::exp(-1)));
    CHECK(RESULT(float, 3, Truncate<float, RoundMode::CAST_ROUND>(z, in_slot(1, x), 3)) == vector<float>{-3, 3, 1});
    CHECK(RESULT(float, 3, Rint(z, in_slot(1, x), 3)) == vector<float>{-2, 3, 0});
    CHECK(RESULT(float, 3, Hypot(z, in_slot(1, x), in_slot(2, y), 3))[1] == 5);
    CHECK(RESULT(float, 3, Fma(z, in_slot(1, x), in_slot(2, y), in_slot(3, y), 3)) == vector<float>{-3, 16, 0.75});
    CHECK(RESULT(float, 3, Clamp(z, in_slot(1, x), -1, 2, 3)) == vector<float>{-1, 2, 0.5});
    CHECK(RESULT(float, 1, SinCos(in_slot<float>(2), z, in_slot<float>(1, {1e20F}), 1))[0] ==
          Approx(std::cos(double{1e20F})));
    CHECK(static_cast<float>(RESULT(half, 1, MulsCast(z, in_slot<float>(1, {683}), 3.0F, 1))[0]) == 2050);
}

TEST_CASE("Tests give booleans, and Where chooses by them") {
    const vector<float> x{NAN, -INFINITY, 0, 1};
    CHECK(RESULT(bool, 4, IsNan(z, in_slot(1, x), 4)) == vector<bool>{true, false, false, false});
    CHECK(RESULT(bool, 4, IsInf(z, in_slot(1, x), 4)) == vector<bool>{false, true, false, false});
    CHECK(RESULT(bool, 4, LogicalAnds(z, in_slot(1, x), 2.0F, 4)) == vector<bool>{true, true, false, true});
    CHECK(RESULT(bool, 4, LogicalXor(z, in_slot(1, x), in_slot<float>(2, {0, 1, 0, 0}), 4)) ==
          vector<bool>{true, false, false, true});
    CHECK(RESULT(float, 4, IsFinite(in_slot<bool>(2), in_slot(1, x), 4);
                 Where(z, in_slot<float>(1), 7, in_slot<bool>(2), 4)) == vector<float>{7, 7, 0, 1});
    CHECK(RESULT(uint8_t, 1, BitwiseXor(z, in_slot<uint8_t>(1, {0xf0}), in_slot<uint8_t>(2, {0x3c}), 1)) ==
          vector<uint8_t>{0xcc});
}

TEST_CASE("Each policy of quantization finds its own scales") {
    static constexpr QuantizeConfig by_tensor{QuantizePolicy::PER_TENSOR, true};
    static constexpr DequantizeConfig by_channel{DequantizePolicy::PER_CHANNEL};
    static constexpr DequantizeConfig by_token{DequantizePolicy::PER_TOKEN};
    static constexpr AntiQuantizeConfig along_rows{AntiQuantizePolicy::PER_GROUP, true, 1};
    static constexpr AntiQuantizeConfig down_columns{AntiQuantizePolicy::PER_GROUP, false, 0};
    CHECK(RESULT(int8_t, 3, Quantize<by_tensor>(z, in_slot<float>(1, {0.75, -1, 100}), 2.0F, 1.0F, {1, 3})) ==
          vector<int8_t>{2, -1, 127});

    constexpr uint32_t m = 4;
    constexpr uint32_t n = 64;
    vector<float> scales(128);
    std::iota(scales.begin(), scales.end(), 0.0F);
    const vector<int32_t> words(m * n, 1);
    const vector<int8_t> bytes(m * n, 1);
    const auto channels =
        RESULT(float, m* n, Dequantize<by_channel>(z, in_slot(1, words), in_slot(2, scales), 0, {m, n}));
    const auto tokens = RESULT(float, m* n, Dequantize<by_token>(z, in_slot(1, words), in_slot(2, scales), 0, {m, n}));
    const auto pieces =
        RESULT(float, m* n,
               AntiQuantize<along_rows>(z, in_slot(1, bytes), in_slot(2, scales), in_slot(3, scales), {m, n, 32}));
    const auto bands =
        RESULT(float, m* n, AntiQuantize<down_columns>(z, in_slot(1, bytes), in_slot(2, scales), 0, {m, n, 2}));
    unsigned wrong = 0;
    for (uint32_t i = 0; i < m * n; ++i) {
        const float piece = scales[i / 32];
        wrong += channels[i] != scales[i % n] || tokens[i] != scales[i / n] || pieces[i] != (1 + piece) * piece ||
                 bands[i] != scales[i / n / 2 * n + i % n];
    }
    CHECK(wrong == 0);
}

TEST_CASE("Interleave, DeInterleave and Scatter move elements") {
    const vector<int16_t> a{1, 2, 3, 4};
    const vector<int16_t> b{5, 6, 7, 8};
    CHECK(RESULT(int16_t, 4, Interleave(in_slot<int16_t>(3), z, in_slot(1, a), in_slot(2, b), 4)) ==
          vector<int16_t>{3, 7, 4, 8});
    CHECK(RESULT(int16_t, 4, DeInterleave(in_slot<int16_t>(3), z, in_slot(1, a), in_slot(2, b), 4)) ==
          vector<int16_t>{2, 4, 6, 8});
    CHECK(RESULT(int16_t, 2, DeInterleave(z, in_slot<int16_t>(3), in_slot(1, a), 4)) == vector<int16_t>{1, 3});
    CHECK(RESULT(int16_t, 6, Duplicate(z, int16_t{0}, 6); Scatter(z, in_slot(1, a), in_slot<uint32_t>(2, {8, 2, 6}), 2,
                                                                  3)) == vector<int16_t>{0, 0, 2, 0, 3, 1});
    CHECK_THAT(
        complaint_about([&] { Scatter(in_slot<int16_t>(0), in_slot(1, a), in_slot<uint32_t>(2, {4, 4}), 0, 2); }),
        ContainsSubstring("offset 4 twice"));
}

TEST_CASE("Broadcast takes any rank, and rows of any length") {
    const uint32_t from[] = {2, 1, 1, 3, 1};
    const uint32_t to[] = {2, 2, 1, 3, 2};
    BroadcastTiling tiling;
    GetBroadcastTilingInfo<int16_t>(5, to, from, false, tiling);
    CHECK(RESULT(int16_t, 24, Broadcast(z, in_slot<int16_t>(1, {1, 2, 3, 4, 5, 6}), to, from, &tiling)) ==
          vector<int16_t>{1, 1, 2, 2, 3, 3, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6, 4, 4, 5, 5, 6, 6});
}

TEST_CASE("PhiloxRandom gives the known answers of Random123") {
    CHECK(RESULT(uint32_t, 4,
                 PhiloxRandom<10>(z, {0xa4093822, 0x299f31d0}, {0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}, 4)) ==
          vector<uint32_t>{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1});
    const auto run = RESULT(uint32_t, 12, PhiloxRandom(z, {1, 2}, {0, 0, 0, 0}, 12));
    CHECK(RESULT(uint32_t, 8, PhiloxRandom(z, {1, 2}, {0, 0, 0, 0}, {8, 2, 4}))[4] == run[8]);
}

TEST_CASE("An undefined lane stays undefined through a third source") {
    CHECK_THAT(complaint_about([] {
                   Fma(in_slot<float>(0), in_slot<float>(1, {1, 1}), in_slot<float>(2, {1, 1}), in_slot<float>(3, {1}),
                       2);
                   in_slot<float>(0).GetValue(1);
               }),
               ContainsSubstring("undefined") || ContainsSubstring("written"));
}

} // namespace
} // namespace davsim::test

// The Ascend C calls: their overloads, the core's mask and flags, and what they refuse.
#include <algorithm>
#include <cmath>

#include "ascendc/vector_arithmetic.h"
#include "ascendc/vector_cast.h"
#include "support/catch.h"
#include "support/test_device.h"

namespace davsim::test {
namespace {

using namespace AscendC;
using Numbers = std::vector<double>;

template <typename T>
LocalTensor<T> tensor(uint32_t slot, const Numbers& values = {}) {
    const LocalTensor<T> made(TPosition::VECCALC, slot * 1024, 1024 / sizeof(T));
    for (uint32_t i = 0; i < made.GetSize(); ++i) {
        made.SetValue(i, i < values.size() ? values[i] : 0);
    }
    return made;
}

template <typename T>
Numbers first(const LocalTensor<T>& values, uint32_t count) {
    Numbers numbers;
    for (uint32_t i = 0; i < count; ++i) {
        numbers.push_back(static_cast<double>(values.GetValue(i)));
    }
    return numbers;
}

template <typename T>
double total(const LocalTensor<T>& values) {
    double sum = 0;
    for (const double value : first(values, values.GetSize())) {
        sum += value;
    }
    return sum;
}

void run_cleanly(const std::function<void()>& kernel) {
    TestDevice device;
    CHECK(device.run(kernel).completed);
    CHECK(device.summary().empty());
}

} // namespace

TEST_CASE("A kernel can be written on the intrinsics alone") {
    run_cleanly([] {
        elementwise<half>(VectorOp::Duplicate, 100, ub(0), half(1.5));
        elementwise<half>(VectorOp::Muls, 100, ub(256), ub(0), 2);
        elementwise<half>(VectorOp::Add, Lanes::leading(100, 1), {ub(0), {1, 8}}, ub(0), ub(256));
        convert<int32_t, half>(100, ub(512), ub(0), Rounding::Ceil);
        CHECK(load(ub(512 + 99 * 4), 4) == 5);
    });
}

TEST_CASE("The three call shapes and the operators") {
    run_cleanly([] {
        const auto a = tensor<float>(0, {1, 2, 3, 4});
        const auto b = tensor<float>(1, {10, 20, 30, 40});
        auto d = tensor<float>(2);
        Add(d, a, b, 3);
        CHECK(first(d, 4) == Numbers{11, 22, 33, 0});
        Sub(d, b, a, 2, 1, {1, 1, 1, 8, 8, 8});
        CHECK(first(d, 4) == Numbers{9, 18, 33, 0});
        uint64_t mask[] = {0b1010};
        Muls(d, a, 2.0F, mask, 1, {1, 1, 8, 8});
        CHECK(first(d, 4) == Numbers{9, 4, 33, 8});
        Adds<float, float>(d, d, 0.5, 1);
        Axpy(d, tensor<half>(3, {2}), half(3), 1);
        CHECK(d.GetValue(0) == 15.5);

        b.SetValue(255, 7);
        d = a + b;
        CHECK(total(d) == 117);
        CHECK(d.davsim_address().value == 2048);
    });
}

TEST_CASE("The calls have the vendor's signatures, so kernels can pass them around") {
    using Tensor = const LocalTensor<half>&;
    run_cleanly([] {
        constexpr void (*unary)(Tensor, Tensor, const int32_t&) = Abs;
        constexpr void (*with_scalar)(Tensor, Tensor, const half&, const int32_t&) = Adds;
        constexpr void (*masked)(Tensor, Tensor, Tensor, uint64_t, uint8_t, const BinaryRepeatParams&) = Mul;
        const LocalTensor<half> x = tensor<half>(0, {-1, -2, -3});
        unary(x, x, 3);
        with_scalar(x, x, 1, 3);
        masked(x, x, x, 2, 1, {});
        CHECK(first(x, 3) == Numbers{4, 9, 4});
    });
}

TEST_CASE("Each operand has its own strides") {
    run_cleanly([] {
        const auto a = tensor<int32_t>(0);
        const auto d = tensor<int32_t>(1);
        CreateVecIndex(a, 0, 256);
        Add(d, a, a, 9, 2, {2, 3, 4, 5, 6, 7});
        CHECK(d.GetValue(8 * 2) == 8 * (3 + 4));
        CHECK(d.GetValue(8 * 5) == 8 * (6 + 7));
        Duplicate(d, -1, 9, 2, 3, 10);
        CHECK(first(d[8 * 13], 2) == Numbers{-1, 0});
        ArithProgression(d, 5, 3, 3);
        CHECK(first(d, 4) == Numbers{5, 8, 11, -1});
    });
}

TEST_CASE("The mask is state of the core") {
    run_cleanly([] {
        const auto d = tensor<half>(0);
        const auto lanes_added = [&](int repeats) {
            const double before = total(d);
            Adds<half, false>(d, d, 1, MASK_PLACEHOLDER, repeats, {});
            return total(d) - before;
        };
        CHECK(lanes_added(2) == 256);
        SetVectorMask<half>(1, 0);
        CHECK(lanes_added(2) == 2);
        CHECK(d.GetValue(64) == half(2));
        Abs(d, d, 5, 1, {});
        CHECK(lanes_added(3) == 15);
        ResetMask();
        CHECK(lanes_added(1) == 128);

        SetMaskCount();
        SetVectorMask<half, MaskMode::COUNTER>(300);
        CHECK(lanes_added(1) == 300);
        uint64_t count[] = {130, 0};
        Abs(d, d, count, 1, {});
        CHECK(lanes_added(0) == 130);
        Abs(d, d, 7);
        CHECK(lanes_added(1) == 128);

        SetMaskCount();
        ascendc::reset_vector_state();
        CHECK(lanes_added(1) == 128);

        const auto spare = tensor<half>(1);
        const auto work = tensor<half>(2);
        ReduceMax(spare, d, work, 8);
        CHECK(lanes_added(1) == 8);
        Compare(spare.ReinterpretCast<uint8_t>(), d, d, CMPMODE::EQ, 128);
        CHECK(lanes_added(1) == 8);
        ReduceMin(spare, d, work, 200);
        CHECK(lanes_added(1) == 2);
        Brcb(spare, d, 1, {1, 8});
        CHECK(lanes_added(1) == 128);
        uint64_t kept = 0;
        GatherMask(spare, d, uint8_t{1}, false, 5, {1, 1, 8, 0}, kept);
        CHECK(lanes_added(1) == 2);
    });
}

TEST_CASE("A mask of lanes in counter mode is read as a count, and the finding says so") {
    const auto [lanes, summary] =
        GENERATE(table<int, std::string>({{1, ""}, {8, "warning:flag-misuse"}, {64, "error:out-of-bounds"}}));
    TestDevice device;
    double added = 0;
    device.run([&, lanes = lanes] {
        const auto d = tensor<half>(0);
        SetMaskCount();
        Adds(d, d, half(1), lanes, 1, {});
        added = total(d);
    });
    CHECK(device.summary() == summary);
    CHECK(added == (lanes < 64 ? (1 << lanes) - 1 : 0));
}

TEST_CASE("ReduceMax writes two elements of its work buffer for each repeat, even if that is its result") {
    run_cleanly([] {
        const auto x = tensor<float>(0);
        const auto work = tensor<float>(1);
        CreateVecIndex(x, 0.0F, 200);
        x.SetValue(3, 500);
        Duplicate(work, -1.0F, 8);
        ReduceMax(work, x, work, 200);
        CHECK(work.GetValue(0) == 500);
        CHECK(work.GetValue(4) == 191);
        CHECK(work.GetValue(6) == -1);
    });
}

TEST_CASE("Copy in counter mode counts the elements of each repeat") {
    run_cleanly([] {
        const auto d = tensor<float>(1);
        const auto a = tensor<float>(0);
        Duplicate(a, 1.0F, 256);
        SetMaskCount();
        SetVectorMask<float, MaskMode::COUNTER>(0, 70);
        Copy<float, false>(d, a, MASK_PLACEHOLDER, 3, {1, 1, 10, 0});
        CHECK(total(d) == 210);
        CHECK(first(d[229], 2) == Numbers{1, 0});
    });
}

TEST_CASE("The count form of And counts 16 bits as an element") {
    run_cleanly([] {
        auto d = tensor<int32_t>(0);
        const auto a = tensor<int32_t>(1, {0x70007, 0x70007});
        And(d, a, a, 3);
        CHECK(first(d, 2) == Numbers{0x70007, 7});
        a.SetValue(255, 9);
        d = a | d;
        CHECK(d.GetValue(255) == 9);
        ShiftRight(d, tensor<int32_t>(2, {17, -17}), 5, 2, 1, {}, true);
        CHECK(first(d, 2) == Numbers{1, -1});
    });
}

TEST_CASE("Round modes and the saturation flags") {
    run_cleanly([] {
        const auto a = tensor<float>(0, {2.5, -2.5, 3.5, 70000});
        const auto whole = tensor<int16_t>(1);
        const auto cast = [&](RoundMode mode) {
            Cast(whole, a, mode, 4);
            return first(whole, 4);
        };
        CHECK(cast(RoundMode::CAST_RINT) == Numbers{2, -2, 4, 32767});
        CHECK(cast(RoundMode::CAST_FLOOR) == Numbers{2, -3, 3, 32767});
        CHECK(cast(RoundMode::CAST_CEIL) == Numbers{3, -2, 4, 32767});
        CHECK(cast(RoundMode::CAST_ROUND) == Numbers{3, -3, 4, 32767});
        SetSaturationFlag<SaturationMode::CAST>(false);
        CHECK(cast(RoundMode::CAST_TRUNC) == Numbers{2, -2, 3, 70000 - 65536});

        const auto d = tensor<half>(2);
        Cast(d, a, RoundMode::CAST_NONE, 4);
        CHECK(first(d[3], 1) == Numbers{HUGE_VAL});
        CHECK_FALSE(GetSaturationFlag<SaturationMode::FLOAT>());
        SetSaturationFlag<SaturationMode::FLOAT>(true);
        Div(d, tensor<half>(3, {1, -1, 0}), tensor<half>(4), 3);
        CHECK(first(d, 3) == Numbers{65504, -65504, 0});

        CHECK(ScalarCast<float, int32_t, RoundMode::CAST_FLOOR>(-2.5F) == -3);
        CHECK(bits_of_value(Cast<float, half, RoundMode::CAST_ODD>(1.0001F)) == 0x3c01);
        CHECK(ToFloat(ToBfloat16(257)) == 256);
    });
}

TEST_CASE("Dequantization takes its scales from SetDeqScale") {
    run_cleanly([] {
        const auto halves = tensor<half>(0);
        const auto sums = tensor<int32_t>(1, {100000, -6});
        SetDeqScale(static_cast<half>(0.25));
        Cast(halves, sums, RoundMode::CAST_NONE, 2);
        CHECK(first(halves, 2) == Numbers{24992, -1.5});
        AddDeqRelu(halves, sums, sums, 2);
        CHECK(first(halves, 2) == Numbers{49984, 0});

        const auto a = tensor<int16_t>(2);
        const auto d = tensor<int8_t>(3);
        CreateVecIndex(a, int16_t{0}, 32);
        SetDeqScale(8.0F, -3, true);
        CastDequant<int8_t, int16_t, false, false>(d, a, 32);
        CHECK(first(d[15], 2) == Numbers{117, 0});
        CHECK(first(d[32], 2) == Numbers{125, 127});

        VdeqInfo info;
        for (int lane = 0; lane < 16; ++lane) {
            info.vdeqScale[lane] = static_cast<float>(-lane);
            info.vdeqSignMode[lane] = true;
        }
        SetDeqScale(tensor<uint64_t>(4), info);
        CastDeq(d, a, 32);
        CHECK(first(d[15], 4) == Numbers{117, 0, -1, -4});
        CHECK(first(d[48], 3) == Numbers{0, -17, -36});
    });
}

TEST_CASE("Calls that differ only in their scalar share a shape") {
    TestDevice device;
    const isa::Launch& launch = device.run([] {
        const auto d = tensor<float>(0);
        for (int i = 1; i <= 100; ++i) {
            Adds<float>(d, d, i, 1);
        }
        CHECK(d.GetValue(0) == 5050);
    });
    CHECK(std::ranges::count(launch.shapes, "Adds", &isa::Shape::name) == 1);
}

TEST_CASE("What the chip cannot do is a finding that names it") {
    TestDevice device;
    const auto finds = [&](const std::string& summary, const std::string& text, const std::function<void()>& kernel) {
        device.run(kernel);
        REQUIRE(device.summary() == summary);
        CHECK_THAT(device.findings[0].message + ". " + device.findings[0].fix, ContainsSubstring(text));
    };
    SECTION("type") {
        finds("error:unsupported", "Add takes int16_t, int32_t, half or float",
              [] { elementwise<bfloat16_t>(VectorOp::Add, 16, ub(0), ub(0), ub(0)); });
    }
    SECTION("pair") {
        finds("error:unsupported", "Cast from float to int8_t",
              [] { convert<int8_t, float>(16, ub(0), ub(256), Rounding::NearestEven); });
    }
    SECTION("round mode") {
        finds("error:unsupported", "from float to bfloat16_t with CAST_NONE",
              [] { Cast(tensor<bfloat16_t>(0), tensor<float>(1), RoundMode::CAST_NONE, 16); });
    }
    SECTION("half a byte") {
        finds("error:unsupported", "even count",
              [] { Cast(tensor<int8_t>(0).ReinterpretCast<int4b_t>(), tensor<half>(1), RoundMode::CAST_RINT, 15); });
    }
    SECTION("no scale") {
        finds("warning:uninitialized", "SetDeqScale",
              [] { Cast(tensor<half>(0), tensor<int32_t>(1), RoundMode::CAST_NONE, 16); });
    }
    SECTION("256 repeats do nothing") {
        finds("error:truncated", "repeatTime", [] {
            const auto d = tensor<half>(0);
            Duplicate(d, half(1), 128, 256, 1, 0);
            CHECK(total(d) == 0);
        });
    }
    SECTION("a negative count") {
        finds("error:out-of-bounds", "Duplicate", [] { Duplicate(tensor<half>(0), half(1), -1); });
    }
    SECTION("an operand outside UB") {
        finds("error:unsupported", "Abs on an operand in L1",
              [] { elementwise<half>(VectorOp::Abs, 16, ub(0), Address{0, Memory::L1}); });
    }
}

} // namespace davsim::test

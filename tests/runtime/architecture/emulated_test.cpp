// What the Ascend 950's library emulates: complex numbers, doubles, sorts and reductions of integers.
#include <algorithm>
#include <complex>
#include <limits>
#include <numeric>
#include <random>

#include "runtime/architecture/support.h"

namespace davsim::test {
namespace {

using namespace AscendC;
using std::vector;

template <typename T>
vector<T> random_integers(size_t count, int64_t most) {
    std::mt19937_64 random(count);
    vector<T> values(count);
    std::ranges::generate(values, [&] { return std::uniform_int_distribution(-most, most)(random); });
    return values;
}

TEST_CASE("Complex tensors compute as std::complex does") {
    const auto a = [] { return in_slot<complex64>(1, {{1, 2}, {-3, 4}}); };
    const auto b = [] { return in_slot<complex64>(2, {{0.5, -2}, {0, 8}}); };
    const auto parts = [](auto operation) {
        const std::complex<float> first = operation(std::complex(1.0F, 2.0F), std::complex(0.5F, -2.0F));
        const std::complex<float> second = operation(std::complex(-3.0F, 4.0F), std::complex(0.0F, 8.0F));
        return vector{first.real(), first.imag(), second.real(), second.imag()};
    };
#define PARTS(Call, ...) RESULT(float, 4, Call(z.ReinterpretCast<complex64>(), __VA_ARGS__, 2))
    CHECK(PARTS(Add, a(), b()) == parts(std::plus()));
    CHECK(PARTS(Sub, a(), b()) == parts(std::minus()));
    CHECK(PARTS(Mul, a(), b()) == parts(std::multiplies()));
    const auto is_near = [](float value, float expected) { return value == Approx(expected); };
    CHECK(std::ranges::equal(PARTS(Div, a(), b()), parts(std::divides()), is_near));
    CHECK(PARTS(Muls, a(), complex64(0, 1)) == vector<float>{-2, 1, -4, -3});
    CHECK(PARTS(Adds, a(), complex64(1)) == vector<float>{2, 2, -2, 4});
    CHECK(PARTS(Duplicate, complex64(5, 6)) == vector<float>{5, 6, 5, 6});
    CHECK(RESULT(float, 2, Abs(z, a(), 2)) == vector{std::sqrt(5.0F), 5.0F});
    CHECK(RESULT(float, 4, const auto narrow = in_slot<complex32>(3); Cast(narrow, a(), RoundMode::CAST_RINT, 2);
                 Mul(narrow, narrow, narrow, 2); Cast(z.ReinterpretCast<complex64>(), narrow, RoundMode::CAST_NONE,
                                                      2)) == vector<float>{-3, 4, -7, -24});
}

TEST_CASE("Doubles are converted in each direction of rounding, and compared") {
    const auto doubles = [] { return in_slot<double>(1, {1 + 0x1p-30, -1 - 0x1p-30, 1e300, 0x1p-151, -2.75}); };
    constexpr float most = std::numeric_limits<float>::max();
    CHECK(RESULT(float, 5, Cast(z, doubles(), RoundMode::CAST_RINT, 5)) == vector<float>{1, -1, INFINITY, 0, -2.75});
    CHECK(RESULT(float, 4, Cast(z, doubles(), RoundMode::CAST_FLOOR, 4)) == vector<float>{1, -1 - 0x1p-23, most, 0});
    CHECK(RESULT(float, 4, Cast(z, doubles(), RoundMode::CAST_CEIL, 4)) ==
          vector<float>{1 + 0x1p-23, -1, INFINITY, 0x1p-149});
    CHECK(RESULT(uint16_t, 1, Cast(z.ReinterpretCast<bfloat16_t>(), doubles(), RoundMode::CAST_CEIL, 1))[0] == 0x3f81);
    CHECK(RESULT(int32_t, 5, Cast(z, doubles(), RoundMode::CAST_TRUNC, 5)) == vector{1, -1, INT32_MAX, 0, -2});
    CHECK(RESULT(double, 2, Cast(z, in_slot<int64_t>(1, {(int64_t{1} << 53) + 1, -7}), RoundMode::CAST_CEIL, 2)) ==
          vector{0x1p53 + 2, -7.0});
    CHECK(RESULT(uint8_t, 1,
                 Compare(z, in_slot<double>(1, {0, NAN, 1, 2, 3, 4, 5, 6}),
                         in_slot<double>(2, {-0.0, NAN, 1, 0, 0, 0, 0, 6}), CMPMODE::EQ, 8))[0] == 0x85);
    CHECK(RESULT(uint8_t, 1, Compares(z, in_slot(1, vector<double>{0, 1, 2, 3, 4, 5, 6, 7}), 3.0, CMPMODE::EQ, 8))[0] ==
          8);
}

TEST_CASE("CAST_HYBRID rounds up where the dropped bits reach the source's lowest ones") {
    const auto through_hif8 = [](auto source) {
        return RESULT(float, 4, Cast(in_slot<hifloat8_t>(2), in_slot(1, source), RoundMode::CAST_HYBRID, 4);
                      Cast(z, in_slot<hifloat8_t>(2), RoundMode::CAST_NONE, 4));
    };
    const float high_threshold = bits_to_float(float_to_bits(-19) | 0x3fff);
    CHECK(through_hif8(vector{17.0F, high_threshold, 1.0625F, 0x1.8p-23F}) == vector{20.0F, -16.0F, 1.125F, 0x1p-22F});
    CHECK(through_hif8(vector<half>{17, half(18.015625), half(19.015625), half(1.03125)}) ==
          vector<float>{20, 16, 20, 1});
}

TEST_CASE("Sort is stable in both directions, and carries indices") {
    static constexpr SortConfig descending{SortType::RADIX_SORT, true};
    const vector keys = random_integers<int16_t>(100, 20);
    vector<uint32_t> places(keys.size());
    std::iota(places.begin(), places.end(), 0);
    std::ranges::stable_sort(places, std::greater(), [&](uint32_t place) { return keys[place]; });
    CHECK(RESULT(uint32_t, 100, Sort<int16_t, false, descending>(in_slot<int16_t>(2), z, in_slot(1, keys), 100)) ==
          places);
    const vector<float> floats{3, -0.5, INFINITY, -8, 3};
    CHECK(RESULT(float, 5, Sort(z, in_slot(1, floats), 5)) == vector<float>{-8, -0.5, 3, 3, INFINITY});
    CHECK(RESULT(int64_t, 5,
                 Sort(in_slot<float>(2), z, in_slot(1, floats), in_slot<int64_t>(3, {10, 11, 12, 13, 14}),
                      in_slot<uint8_t>(4), 5)) == vector<int64_t>{13, 11, 10, 14, 12});
    CHECK_THAT(complaint_about([&] { Sort(in_slot<float>(1), in_slot(1, floats), 5); }), ContainsSubstring("overlap"));
}

TEST_CASE("Integers are reduced, raised to powers and gathered") {
    const vector values = random_integers<int64_t>(21, int64_t{1} << 50);
    const uint32_t shape[] = {3, 7};
    vector<int64_t> row_sums(3);
    vector<int64_t> column_least(7, INT64_MAX);
    for (size_t i = 0; i < values.size(); ++i) {
        row_sums[i / 7] += values[i];
        column_least[i % 7] = std::min(column_least[i % 7], values[i]);
    }
    CHECK(RESULT(int64_t, 3, ReduceSum<int64_t, Pattern::Reduce::AR>(z, in_slot(1, values), shape, false)) == row_sums);
    CHECK(RESULT(int64_t, 7, ReduceMin<int64_t, Pattern::Reduce::RA>(z, in_slot(1, values), shape, false)) ==
          column_least);
    CHECK(RESULT(int32_t, 2, ReduceMax(z, in_slot<int32_t>(1, {-4, 9, 2, 9}), in_slot<int32_t>(2), 4, true)) ==
          vector{9, 1});
    CHECK(RESULT(int16_t, 4, Power(z, in_slot<int16_t>(1, {-3, 2, -1, 5}), in_slot<int16_t>(2, {3, 16, -5, -1}), 4)) ==
          vector<int16_t>{-27, 0, -1, 0});
    CHECK(RESULT(int64_t, 3, Sign(z, in_slot<int64_t>(1, {INT64_MIN, 0, 7}), 3)) == vector<int64_t>{-1, 0, 1});
    CHECK(RESULT(int64_t, 2, Gather(z, in_slot(1, values), in_slot<uint32_t>(2, {160, 8}), 0, 2)) ==
          vector{values[20], values[1]});
    CHECK(RESULT(int64_t, 32, Brcb(z, in_slot(1, values), 1, {1, 8}))[30] == values[7]);
}

TEMPLATE_TEST_CASE("NumericLimits agrees with the standard library's", "", int8_t, uint32_t, int64_t, float) {
    using Ours = NumericLimits<TestType>;
    using Theirs = std::numeric_limits<TestType>;
    CHECK(vector{Ours::Max(), Ours::Lowest(), Ours::Min()} == vector{Theirs::max(), Theirs::lowest(), Theirs::min()});
}

TEST_CASE("NumericLimits has the special values of each float") {
    CHECK(float{NumericLimits<half>::Max()} == 65504);
    CHECK(float{NumericLimits<half>::DeNormMin()} == 0x1p-24F);
    CHECK(bits_of_value(NumericLimits<bfloat16_t>::QuietNaN()) == 0x7fc0);
    CHECK(bits_of_value(NumericLimits<float>::SignalingNaN()) == 0x7fa00000);
    CHECK(RESULT(float, 2, NumericLimits<float>::NegativeInfinity(z, 2)) == vector{-INFINITY, -INFINITY});
}

} // namespace
} // namespace davsim::test

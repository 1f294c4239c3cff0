// Running sums, quantization and filters against scalar loops, with ample and with little scratch.
#include "ascendc/filter.h"
#include "ascendc/quantization.h"
#include "runtime/library/math_support.h"

namespace davsim::test::math {
namespace {

using namespace AscendC;

Numbers tabulated(size_t rows, size_t columns, const std::function<double(size_t, size_t)>& element) {
    Numbers values;
    for (size_t i = 0; i < rows * columns; ++i) {
        values.push_back(element(i / columns, i % columns));
    }
    return values;
}

} // namespace

TEMPLATE_TEST_CASE("CumSum adds in float along either axis", "[math]", float, half) {
    using T = TestType;
    static constexpr CumSumConfig along{true, false, true};
    static constexpr CumSumConfig down{false, false, true};
    const uint32_t rows = GENERATE(1, 37);
    const uint32_t tmp_bytes = GENERATE(1600, 12'000, 60'000);
    const bool last_axis = GENERATE(false, true);
    constexpr uint32_t columns = 48;
    const Numbers x = drawn<T>(rows * columns, -10, 10);
    Numbers exact = tabulated(rows, columns, [&](size_t row, size_t column) {
        float sum = 0;
        for (size_t i = 0; i <= (last_axis ? column : row); ++i) {
            sum += static_cast<float>(x[last_axis ? row * columns + i : i * columns + column]);
        }
        return stored<T>(sum);
    });
    const Numbers last_row(exact.end() - columns, exact.end());
    exact.insert(exact.end(), last_row.begin(), last_row.end());
    CHECK(exact == result_of([&] {
              const auto dst = blank<T>(1, exact.size());
              if (last_axis) {
                  CumSum<T, along>(dst, dst[x.size()], filled<T>(0, x), temporary(tmp_bytes), {rows, columns});
              } else {
                  CumSum<T, down>(dst, dst[x.size()], filled<T>(0, x), temporary(tmp_bytes), {rows, columns});
              }
              return contents(dst);
          }));
}

TEMPLATE_TEST_CASE("AscendQuant scales and shifts in half, and saturates", "[math]", float, half) {
    using T = TestType;
    const uint32_t tmp_bytes = GENERATE(128, 600, 60'000);
    const Numbers x = drawn<T>(5 * 64, -60, 60);
    const Numbers scales = drawn<T>(64, -3, 3, 2);
    const Numbers offsets = drawn<T>(64, -9, 9, 3);
    const auto quantized = [&](size_t i, double scale, double offset) {
        const double product = stored<half>(stored<half>(x[i]) * stored<half>(scale));
        return std::clamp(std::nearbyint(stored<half>(product + stored<half>(offset))), -128.0, 127.0);
    };
    CHECK(tabulated(1, x.size(), [&](size_t, size_t i) { return quantized(i, 2.5, 0.9); }) == result_of([&] {
              AscendQuant(blank<int8_t>(0, x.size()), filled<T>(0, x), temporary(tmp_bytes), 2.5F, 0.9F);
              return contents(blank<int8_t>(0, x.size()));
          }));
    CHECK(tabulated(5, 64, [&](size_t r, size_t c) { return quantized(r * 64 + c, scales[c], offsets[c]); }) ==
          result_of([&] {
              AscendQuant(blank<int8_t>(1, x.size()), filled<T>(0, x), temporary(tmp_bytes), filled<T>(2, scales),
                          filled<T>(3, offsets));
              return contents(blank<int8_t>(1, x.size()));
          }));
}

TEST_CASE("AscendDequant scales the start of each row, and pads rows to blocks", "[math]") {
    const uint32_t tmp_bytes = GENERATE(128, 60'000);
    const Numbers x = drawn<int32_t>(3 * 24, -1000, 1000);
    const Numbers scales = drawn<float>(24, -3, 3, 2);
    const auto product = [&](size_t r, size_t c) { return stored<float>(x[r * 24 + c] * scales[c]); };
    CHECK(tabulated(3, 32, [&](size_t r, size_t c) { return c < 20 ? stored<half>(product(r, c)) : 7; }) ==
          result_of([&] {
              const auto packed = blank<uint64_t>(2, 24);
              for (uint32_t i = 0; i < 24; ++i) {
                  packed.SetValue(i, bits_of_value(static_cast<float>(scales[i])) | uint64_t{1} << 46);
              }
              const auto dst = filled<half>(1, Numbers(96, 7));
              AscendDequant(dst, filled<int32_t>(0, x), packed, temporary(tmp_bytes), {3, 24, 20});
              return contents(dst);
          }));
    // One row is folded into rows as long as the scale.
    CHECK(tabulated(3, 24, product) == result_of([&] {
              AscendDequant(blank<float>(1, 72), filled<int32_t>(0, x), filled<float>(2, scales), temporary(tmp_bytes));
              return contents(blank<float>(1, 72));
          }));
    CHECK(tabulated(1, 72, [&](size_t, size_t i) { return stored<bfloat16_t>(x[i] * 0.75); }) == result_of([&] {
              AscendDequant(blank<bfloat16_t>(1, 72), filled<int32_t>(0, x), bfloat16_t(0.75F), temporary(tmp_bytes),
                            {1, 72, 72});
              return contents(blank<bfloat16_t>(1, 72));
          }));
}

TEMPLATE_TEST_CASE("AscendAntiQuant gives each group its offset and scale", "[math]", half, bfloat16_t) {
    using T = TestType;
    const uint32_t tmp_bytes = GENERATE(1536, 60'000);
    const auto restored = [](double x, double offset, double scale) {
        return stored<T>(
            stored<float>((std::is_same_v<T, half> ? stored<half>(x + offset) : stored<float>(x + offset)) * scale));
    };
    const Numbers x = drawn<int8_t>(20 * 64, -128, 127);
    const Numbers offsets = drawn<T>(128, -9, 9, 2);
    const Numbers scales = drawn<T>(128, -3, 3, 3);
    const auto dst = [] { return blank<T>(1, 20 * 64); };
    CHECK(tabulated(20, 64, [&](size_t r, size_t c) {
              return restored(x[r * 64 + c], offsets[r / 10 * 64 + c], scales[r / 10 * 64 + c]);
          }) == result_of([&] {
              AscendAntiQuant<int8_t, T, false>(dst(), filled<int8_t>(0, x), filled<T>(2, offsets),
                                                filled<T>(3, scales), temporary(tmp_bytes), 20, {2, 64, 2, 64});
              return contents(dst());
          }));
    CHECK(tabulated(40, 32, [&](size_t r, size_t c) { return restored(x[r * 32 + c], offsets[r], scales[r]); }) ==
          result_of([&] {
              const uint32_t shape[] = {20, 2};
              auto scale = filled<T>(3, scales);
              scale.SetShapeInfo(ShapeInfo(2, shape));
              AscendAntiQuant<int8_t, T, true>(dst(), filled<int8_t>(0, x), filled<T>(2, offsets), scale,
                                               temporary(tmp_bytes), 64);
              return contents(dst());
          }));
    // Two 4-bit values in each byte: 7, then -2.
    CHECK(tabulated(640, 2, [&](size_t, size_t c) { return restored(c == 0 ? 7 : -2, 1, 0.5); }) == result_of([&] {
              const auto nibbles = filled<uint8_t>(0, Numbers(640, 0xe7)).ReinterpretCast<int4b_t>();
              AscendAntiQuant<int4b_t, T, false>(dst(), nibbles, T(1), T(0.5F), temporary(tmp_bytes), 20);
              return contents(dst());
          }));
}

TEMPLATE_TEST_CASE("Select takes its first source where the mask is 0", "[math]", uint8_t, int16_t, uint32_t) {
    const uint32_t mask_width = GENERATE(32, 64);
    const Numbers x = drawn<half>(3 * 32, -9, 9);
    const Numbers mask = drawn<TestType>(3 * mask_width, 0, 3, 2);
    for (const bool scalar_first : {false, true}) {
        CHECK(tabulated(3, 32, [&](size_t r, size_t c) {
                  return (mask[r * mask_width + c] == 0) == scalar_first ? 99 : x[r * 32 + c];
              }) == result_of([&] {
                  const auto data = filled<half>(0, x);
                  if (scalar_first) {
                      SelectWithBytesMask(data, half(99), data, filled<TestType>(1, mask), temporary(512),
                                          {3, 32, mask_width});
                  } else {
                      Select(data, data, half(99), filled<TestType>(1, mask), temporary(512), {3, 32, mask_width});
                  }
                  return contents(data);
              }));
    }
}

TEST_CASE("DropOut tells bytes from bits by the shape, and skips the mask's padding", "[math]") {
    const uint32_t mask_width = GENERATE(8, 32, 64, 96);
    const Numbers x = drawn<float>(3 * 64, -9, 9);
    const Numbers mask = drawn<uint8_t>(3 * mask_width, 0, mask_width < 64 ? 256 : 2, 2);
    const auto kept = [&](size_t r, size_t c) {
        return mask_width < 64 ? static_cast<int>(mask[r * mask_width + c / 8]) >> c % 8 & 1 : mask[r * mask_width + c];
    };
    CHECK(tabulated(3, 64, [&](size_t r, size_t c) { return kept(r, c) * x[r * 64 + c] * 4; }) == result_of([&] {
              const auto data = filled<float>(0, x);
              DropOut(data, data, filled<uint8_t>(1, mask), temporary(512), 0.25F, {3, 64, mask_width});
              return contents(data);
          }));
}

TEST_CASE("Shapes that a matrix function cannot take are refused", "[math]") {
    CHECK_THAT(refusal_of([] { CumSum(blank<float>(0, 24), blank<float>(1, 24), blank<float>(2, 24), {2, 12}); }),
               ContainsSubstring("misaligned: CumSum needs rows of whole blocks"));
    CHECK_THAT(refusal_of([] { AscendQuant(blank<int8_t>(0, 80), blank<half>(1, 80), blank<half>(2, 32), half(0)); }),
               ContainsSubstring("calCount (80) is no multiple of scaleCount (32)"));
}

} // namespace davsim::test::math

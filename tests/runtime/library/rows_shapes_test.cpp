// Reductions along an axis, TopK and the changes of shape against loops over indices.
#include "runtime/library/rows_support.h"

namespace davsim::test::rows {

using namespace AscendC;

namespace {

Doubles counting(size_t count) {
    Doubles values(count);
    std::iota(values.begin(), values.end(), 1);
    return values;
}

} // namespace

TEMPLATE_TEST_CASE("Sum and Mean add up the true length of each row", "[rows]", half, float) {
    using T = TestType;
    const unsigned seed = GENERATE(range(0U, 9U));
    Case c(seed);
    const uint32_t m = seed == 8 ? 2 : c.rows, n = seed == 8 ? 5000 : c.columns, k = padded<T>(n);
    const Doubles x = draw(c.random, size_t{m} * k, 0, 1);
    uint32_t most = 0, sum_bytes = 0, mean_bytes = 0;
    GetSumMaxMinTmpSize(n, sizeof(T), false, most, sum_bytes);
    GetMeanMaxMinTmpSize(n, sizeof(T), 4, false, most, mean_bytes);
    Doubles sums, means;
    Bench b;
    REQUIRE(b.run([&] {
                 const auto src = b.tensor<T>(x), dst = b.output<T>(m);
                 Sum(dst, src, b.tmp(sum_bytes * (seed % 4 == 1 ? m : 1)), {m, k, n});
                 sums = b.read(dst);
                 Mean<T, float>(dst, src, b.tmp(mean_bytes), {m, k, n});
                 means = b.read(dst);
             }).empty());
    Errors errors;
    for (size_t r = 0; r < m; ++r) {
        errors.add(sums[r], total(slice(x, r * k, n)));
        errors.add(means[r], average(slice(x, r * k, n)));
    }
    CHECK(errors.worst < tolerance_of<T>);
}

TEMPLATE_TEST_CASE("Pattern reductions work along either axis", "[rows]", Pattern::Reduce::AR, Pattern::Reduce::RA) {
    using P = TestType;
    constexpr bool along_rows = P::value == ReducePattern::AR;
    Case c(GENERATE(range(0U, 8U)));
    const uint32_t extents[] = {c.rows, c.columns}, k = padded<float>(c.columns),
                   byte_pitch = padded<uint8_t>(c.columns);
    const uint32_t results = extents[along_rows ? 0 : 1], length = extents[along_rows ? 1 : 0];
    Doubles x = draw(c.random, size_t{c.rows} * k), rare(size_t{c.rows} * byte_pitch), common;
    for (double& value : x) {
        value = 1 + value / 64;
    }
    for (double& flag : rare) {
        flag = c.random() % (length + 1) == 0 ? 1 : 0;
        common.push_back(1 - flag);
    }
    Doubles sums, means, maxima, minima, products, any, all;
    Bench b;
    REQUIRE(b.run([&] {
                 const auto tmp_for = [&](auto query, ge::DataType type) {
                     uint32_t most = 0, least = 0;
                     query(TensorShape({c.rows, c.columns}), type, P::value, true, false, most, least);
                     return b.tmp(c.between(least, most));
                 };
                 const auto src = b.tensor<float>(x), dst = b.output<float>(results);
                 const auto flags = b.output<uint8_t>(results);
                 ReduceSum<float, P>(dst, src, tmp_for(GetReduceSumMaxMinTmpSize, ge::DT_FLOAT), extents, true);
                 sums = b.read(dst);
                 ReduceMean<float, P>(dst, src, tmp_for(GetReduceMeanMaxMinTmpSize, ge::DT_FLOAT), extents, true);
                 means = b.read(dst);
                 ReduceMax<float, P>(dst, src, tmp_for(GetReduceMaxMaxMinTmpSize, ge::DT_FLOAT), extents, true);
                 maxima = b.read(dst);
                 ReduceMin<float, P>(dst, src, tmp_for(GetReduceMinMaxMinTmpSize, ge::DT_FLOAT), extents, true);
                 minima = b.read(dst);
                 ReduceProd<float, P>(dst, src, tmp_for(GetReduceProdMaxMinTmpSize, ge::DT_FLOAT), extents, true);
                 products = b.read(dst);
                 ReduceAny<uint8_t, P>(flags, b.tensor<uint8_t>(rare), tmp_for(GetReduceAnyMaxMinTmpSize, ge::DT_UINT8),
                                       extents, true);
                 any = b.read(flags);
                 ReduceAll<uint8_t, P>(flags, b.tensor<uint8_t>(common),
                                       tmp_for(GetReduceAllMaxMinTmpSize, ge::DT_UINT8), extents, true);
                 all = b.read(flags);
             }).empty());
    Errors errors;
    for (size_t i = 0; i < results; ++i) {
        const Doubles line = along_rows ? slice(x, i * k, length) : slice(x, i, length, k);
        const double flagged =
            largest(along_rows ? slice(rare, i * byte_pitch, length) : slice(rare, i, length, byte_pitch));
        errors.add(sums[i], total(line));
        errors.add(means[i], average(line));
        errors.add(maxima[i], largest(line));
        errors.add(minima[i], *std::min_element(line.begin(), line.end()));
        errors.add(products[i], std::accumulate(line.begin(), line.end(), 1.0, std::multiplies<>()));
        errors.add(any[i], flagged);
        errors.add(all[i], 1 - flagged);
    }
    CHECK(errors.worst < tolerance_of<float>);
}

TEST_CASE("ReduceXorSum adds up exclusive ors", "[rows]") {
    Doubles sum;
    Bench b;
    REQUIRE(b.run([&] {
                 const auto dst = b.output<int16_t>(1);
                 ReduceXorSum(dst, b.tensor<int16_t>({5, -1, 12}), b.tensor<int16_t>({3, 6, 12}), b.tmp(96), 3);
                 sum = b.read(dst);
             }).empty());
    CHECK(sum[0] == (5 ^ 3) + (-1 ^ 6));
}

TEMPLATE_TEST_CASE("TopK is a stable sort cut short", "[rows]", half, float) {
    using T = TestType;
    const int32_t inner = GENERATE(32, 64, 160, 544, 1120), outer = 3;
    const bool is_largest = GENERATE(true, false), is_small = inner == 32;
    std::mt19937 random(inner);
    const auto k = static_cast<int32_t>(1 + random() % inner);
    const size_t value_pitch = is_small ? k : padded<T>(k), index_pitch = is_small ? k : padded<int32_t>(k);
    const Doubles x = draw(random, static_cast<size_t>(outer) * inner);
    Doubles values, indices;
    Bench b;
    REQUIRE(b.run([&] {
                 const auto src = b.tensor<T>(x), dst = b.output<T>(outer * value_pitch);
                 const auto order = b.output<int32_t>(outer * index_pitch);
                 const auto finished = b.tensor<uint8_t>({0, 0, 1}).template ReinterpretCast<bool>();
                 const auto tmp = b.tmp(20 * inner * (is_small ? outer : 1));
                 if (is_small) {
                     TopK<T, false, false, false, TopKMode::TOPK_NSMALL>(dst, order, src, {}, {}, tmp, k, {},
                                                                         {outer, inner, inner}, is_largest);
                 } else {
                     TopK<T, false, true>(dst, order, src, {}, finished, tmp, k, {}, {outer, inner, inner}, is_largest);
                 }
                 values = b.read(dst), indices = b.read(order);
             }).empty());
    Errors errors;
    for (size_t r = 0; r < outer; ++r) {
        const Doubles row = slice(x, r * inner, inner);
        std::vector<int> order(inner);
        std::iota(order.begin(), order.end(), 0);
        std::stable_sort(order.begin(), order.end(),
                         [&](int i, int j) { return is_largest ? row[i] > row[j] : row[i] < row[j]; });
        for (int32_t i = 0; i < k; ++i) {
            errors.add(values[r * value_pitch + i], row[order[i]]);
            errors.add(indices[r * index_pitch + i], r == 2 && !is_small ? inner : order[i]);
        }
    }
    CHECK(errors.worst == 0);
}

TEMPLATE_TEST_CASE("Broadcast repeats along either axis and writes no further", "[rows]", int8_t, half, float) {
    using T = TestType;
    const uint32_t m = GENERATE(1U, 5U, 75U), n = GENERATE(3U, 32U, 96U), axis = n % 32 == 0 && m != 75 ? 0 : 1;
    const uint32_t to[] = {m, n}, from[] = {axis == 0 ? 1 : m, axis == 0 ? n : 1};
    uint32_t most = 0, least = 0;
    Doubles y;
    Bench b;
    GetBroadCastMaxMinTmpSize(*platform_ascendc::PlatformAscendCManager::GetInstance(), TensorShape({from[0], from[1]}),
                              TensorShape({m, n}), sizeof(T), false, most, least);
    REQUIRE(b.run([&] {
                 const auto src = b.tensor<T>(counting(size_t{from[0]} * from[1])), dst = b.output<T>(m * n + 1);
                 axis == 0 ? Broadcast<T, 2, 0>(dst, src, to, from, b.tmp(least))
                           : BroadCast<T, 2, 1>(dst, src, to, from, b.tmp(least));
                 y = b.read(dst);
             }).empty());
    Doubles expected(y.size());
    for (uint32_t i = 0; i < m * n; ++i) {
        expected[i] = 1 + (axis == 0 ? i % n : i / n);
    }
    expected[size_t{m} * n] = 77;
    CHECK(y == expected);
}

TEMPLATE_TEST_CASE("Pad widens rows to whole blocks and UnPad narrows them", "[rows]", half, int32_t) {
    using T = TestType;
    Case c(2 * GENERATE(range(0U, 8U)));
    const uint32_t m = c.rows, n = c.columns, k = padded<T>(n);
    const auto left = static_cast<uint16_t>((k - n) / 2), right = static_cast<uint16_t>(k - n - left);
    const TensorShape shape({m, n});
    uint32_t most = 0, least = 0;
    PadTiling tiling;
    UnPadTiling narrow_tiling;
    GetPadMaxMinTmpSize(shape, sizeof(T), most, least);
    PadTilingFunc(shape, shape, most, sizeof(T), tiling);
    UnPadTilingFunc(TensorShape({m, k}), most, sizeof(T), narrow_tiling);
    Doubles wide, narrow, expected_wide, expected_narrow;
    Bench b;
    REQUIRE(b.run([&] {
                 const auto dst = b.output<T>(m * k), back = b.output<T>(m * k);
                 const auto tmp = b.tmp(c.between(least, most));
                 Pad(dst, b.tensor<T>(counting(size_t{m} * n)), {left, right, -3}, tmp, tiling);
                 UnPad(back, dst, {0, right}, tmp, narrow_tiling);
                 wide = b.read(dst), narrow = b.read(back);
             }).empty());
    for (uint32_t i = 0; i < m * k; ++i) {
        const uint32_t column = i % k, element = i / k * n + column - left;
        expected_wide.push_back(column < left || column >= left + n ? -3.0 : element + 1.0);
        if (column < left + n) {
            expected_narrow.push_back(expected_wide.back());
        }
    }
    CHECK(wide == expected_wide);
    CHECK(slice(narrow, 0, expected_narrow.size()) == expected_narrow);
}

TEMPLATE_TEST_CASE("Transpose moves heads and turns matrices", "[rows]", int16_t, float) {
    using T = TestType;
    constexpr uint32_t batches = 2, n = 3, s = 32, d = 32, count = batches * n * s * d;
    const uint32_t scene = GENERATE(range(1U, 8U));
    ConfusionTransposeTiling tiling;
    GetTransposeTilingInfo(scene == 7 ? TensorShape({count / 64, 64}) : TensorShape({batches, n, s, d}), 0, sizeof(T),
                           scene, tiling);
    Doubles y;
    Bench b;
    REQUIRE(b.run([&] {
                 const auto dst = b.output<T>(scene == 2 ? count / n * 16 : count);
                 Transpose(dst, b.tensor<T>(counting(count)), b.tmp(32), static_cast<TransposeType>(scene), tiling);
                 y = b.read(dst);
             }).empty());
    Errors errors;
    for (uint32_t i = 0; i < count; ++i) {
        const uint32_t row = i / 16 % s, column = i / (16 * s) % (d / 16) * 16 + i % 16, head = i / (s * d) % n,
                       batch = i / (n * s * d);
        const uint32_t by_position = ((batch * s + row) * n + head) * d + column;
        const uint32_t places[] = {by_position,
                                   (((batch * s + row) * d / 16 + column / 16) * 16 + head) * 16 + column % 16,
                                   i,
                                   ((batch * n + head) * s + row) * d + column,
                                   by_position,
                                   i,
                                   i % 64 * (count / 64) + i / 64};
        errors.add(y[places[scene - 1]], i + 1);
    }
    CHECK(errors.worst == 0);
}

TEST_CASE("TransData goes to both fractal formats and back", "[rows]") {
    static constexpr TransDataConfig to_c0 = {DataFormat::NCDHW, DataFormat::NDC1HWC0},
                                     from_c0 = {DataFormat::NDC1HWC0, DataFormat::NCDHW};
    static constexpr TransDataConfig to_z = {DataFormat::NCDHW, DataFormat::FRACTAL_Z_3D},
                                     from_z = {DataFormat::FRACTAL_Z_3D, DataFormat::NCDHW};
    constexpr uint32_t n = 3, c = 19, d = 2, h = 3, w = 7, c1 = 2, pixels = h * w, pitch = 32,
                       count = n * c * d * pitch;
    const auto plain = MakeLayout(MakeShape(n, c, d, h, w), MakeStride());
    const auto c0 = MakeLayout(MakeShape(n, d, c1, h, w, 16), MakeStride());
    const auto z = MakeLayout(MakeShape(d, c1, h, w, 1, 16, 16), MakeStride());
    Doubles in_c0, in_z, back_from_c0, back_from_z;
    Doubles expected_c0(size_t{n} * d * c1 * pixels * 16), expected_z(size_t{d} * c1 * pixels * 256);
    Bench b;
    REQUIRE(b.run([&] {
                 const auto src = b.tensor<int16_t>(counting(count)), first = b.output<int16_t>(count),
                            second = b.output<int16_t>(count);
                 const auto as_c0 = b.output<int16_t>(expected_c0.size()), as_z = b.output<int16_t>(expected_z.size());
                 const auto tmp = b.tmp(2048);
                 TransData<to_c0>(as_c0, src, tmp, TransDataParams<decltype(plain), decltype(c0)>{plain, c0});
                 TransData<from_c0>(first, as_c0, tmp, TransDataParams<decltype(c0), decltype(plain)>{c0, plain});
                 TransData<to_z>(as_z, src, tmp, TransDataParams<decltype(plain), decltype(z)>{plain, z});
                 TransData<from_z>(second, as_z, tmp, TransDataParams<decltype(z), decltype(plain)>{z, plain});
                 in_c0 = b.read(as_c0), in_z = b.read(as_z), back_from_c0 = b.read(first), back_from_z = b.read(second);
             }).empty());
    Errors errors;
    for (uint32_t i = 0; i < count; ++i) {
        const uint32_t pixel = i % pitch, depth = i / pitch % d, channel = i / pitch / d % c, image = i / pitch / d / c;
        if (pixel < pixels) {
            expected_c0[(((image * d + depth) * c1 + channel / 16) * pixels + pixel) * 16 + channel % 16] = i + 1;
            expected_z[(((depth * c1 + channel / 16) * pixels + pixel) * 16 + image) * 16 + channel % 16] = i + 1;
            errors.add(back_from_c0[i], i + 1);
            errors.add(back_from_z[i], i + 1);
        }
    }
    CHECK(in_c0 == expected_c0);
    CHECK(in_z == expected_z);
    CHECK(errors.worst == 0);
}

} // namespace davsim::test::rows

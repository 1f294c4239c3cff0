// The softmax family and the normalisations against their formulas in double.
#include "runtime/library/rows_support.h"

namespace davsim::test::rows {

using namespace AscendC;

namespace {

double sum_of_exp(const Doubles& row, double max) {
    double sum = 0;
    for (const double value : row) {
        sum += std::exp(value - max);
    }
    return sum;
}

} // namespace

TEMPLATE_TEST_CASE("SoftMax, SimpleSoftMax and LogSoftMax leave the padding out", "[rows]", half, float) {
    using T = TestType;
    Case c(GENERATE(range(0U, 12U)));
    const bool is_nz = c.random() % 3 == 0;
    const uint32_t m = c.rows, k = padded<half>(c.columns), block = padded<T>(1);
    const auto at = [&](uint32_t r, uint32_t i) { return is_nz ? (i / 16 * m + r) * 16 + i % 16 : r * k + i; };
    const Doubles x = draw(c.random, size_t{m} * k);
    const TensorShape shape({m, k});
    const uint32_t bytes =
        c.between(GetSoftMaxMinTmpSize(shape, sizeof(T), false), GetSoftMaxMaxTmpSize(shape, sizeof(T), false));
    SoftMaxTiling tiling;
    SoftMaxTilingFunc(shape, sizeof(T), bytes, tiling);
    Doubles y, again, logs, sums, maxima;
    Bench b;
    REQUIRE(b.run([&] {
        const auto src = b.tensor<T>(x), dst = b.output<T>(x.size()), sum = b.output<T>(m * block),
                   max = b.output<T>(m * block);
        const auto tmp = b.tmp(bytes);
        const SoftMaxShapeInfo info = {m, k, m, c.columns};
        const auto all = [&]<bool nz> {
            SoftMax<T, false, false, nz>(dst, sum, max, src, tmp, tiling, info);
            y = b.read(dst), sums = b.read(sum), maxima = b.read(max);
            LogSoftMax<T, false, nz>(dst, sum, max, src, tmp, {}, info);
            logs = b.read(dst);
            SimpleSoftMax<T, false, false, nz>(src, sum, max, src, tmp, tiling, info);
            again = b.read(src);
        };
        is_nz ? all.template operator()<true>() : all.template operator()<false>();
    }) == "");
    Errors errors;
    for (uint32_t r = 0; r < m; ++r) {
        Doubles row(c.columns);
        for (uint32_t i = 0; i < c.columns; ++i) {
            row[i] = x[at(r, i)];
        }
        const double max = largest(row), sum = sum_of_exp(row, max);
        errors.add(maxima[r * block + block - 1], max);
        errors.add(sums[r * block + block - 1], sum);
        for (uint32_t i = 0; i < c.columns; ++i) {
            errors.add(y[at(r, i)] * sum, std::exp(row[i] - max));
            errors.add(again[at(r, i)] * sum, std::exp(row[i] - max));
            errors.add(logs[at(r, i)], std::log10(std::exp(row[i] - max) / sum));
        }
    }
    CHECK(errors.worst < tolerance_of<T>);
}

TEST_CASE("A config's constant shape keeps SoftMax off the padding", "[rows]") {
    static constexpr SoftmaxConfig two_by_five{true, 2, 5};
    const TensorShape shape({2, 8});
    const uint32_t bytes = GetSoftMaxMaxTmpSize(shape, sizeof(float), false);
    SoftMaxTiling tiling;
    SoftMaxTilingFunc(shape, sizeof(float), bytes, tiling);
    Doubles y;
    Bench b;
    const std::string findings = b.run([&] {
        const auto src = b.tensor<float>(Doubles(16, 1)), dst = b.output<float>(16);
        SoftMax<float, false, false, two_by_five>(dst, src, b.tmp(bytes), tiling);
        y = b.read(dst);
    });
    REQUIRE(findings.empty());
    CHECK(y[0] == Approx(0.2));
    CHECK(y[12] == Approx(0.2));
}

TEMPLATE_TEST_CASE("Two steps of SoftmaxFlashV2 or SoftmaxFlash make one softmax", "[rows]", half, float) {
    using T = TestType;
    static constexpr SoftmaxConfig packed = {true, 0, 0, SoftmaxMode::SOFTMAX_OUTPUT_WITHOUT_BRC};
    const unsigned seed = GENERATE(range(0U, 12U));
    Case c(seed);
    const uint32_t form = seed % 3, m = c.rows, k = padded<T>(c.columns);
    const Doubles first = draw(c.random, size_t{m} * k), second = draw(c.random, size_t{m} * k);
    Doubles y0, y1, sums, rescale;
    Bench b;
    REQUIRE(b.run([&] {
        const auto x0 = b.tensor<T>(first), x1 = b.tensor<T>(second), exp_max = b.output<T>(m * 16);
        const auto sum = b.output<float>(m * 8), max = b.output<float>(m * 8);
        const auto tmp = b.tmp(3 * GetSoftMaxFlashV2MinTmpSize(TensorShape({m, k}), sizeof(T), 4, true));
        const SoftMaxShapeInfo info = {m, k, m, c.columns};
        if (form == 0) {
            SoftmaxFlashV2<T, false>(x0, sum, max, x0, exp_max, sum, max, tmp, {}, info);
            SoftmaxFlashV2<T, true>(x1, sum, max, x1, exp_max, sum, max, tmp, {}, info);
        } else if (form == 1) {
            SoftmaxFlashV2<T, false, false, false, false, packed>(x0, sum, max, x0, exp_max, sum, max, tmp, {}, info);
            SoftmaxFlashV2<T, true, false, false, false, packed>(x1, sum, max, x1, exp_max, sum, max, tmp, {}, info);
        } else {
            SoftmaxFlash<T>(x0, sum, max, x0, exp_max, sum, max, tmp, {}, false, info);
            SoftmaxFlash<T>(x1, sum, max, x1, exp_max, sum, max, tmp, {}, true, info);
        }
        y0 = b.read(x0), y1 = b.read(x1), sums = b.read(sum), rescale = b.read(exp_max);
    }) == "");
    Errors errors;
    for (size_t r = 0; r < m; ++r) {
        const Doubles row0 = slice(first, r * k, c.columns), row1 = slice(second, r * k, c.columns);
        const double max = std::max(largest(row0), largest(row1)), sum = sum_of_exp(row0, max) + sum_of_exp(row1, max);
        const double scale = form == 2 ? sum : 1;
        errors.add(sums[form == 1 ? r : r * 8], sum);
        for (uint32_t i = 0; i < c.columns; ++i) {
            errors.add(y0[r * k + i] * rescale[form == 1 ? r : r * padded<T>(1)] * scale, std::exp(row0[i] - max));
            errors.add(y1[r * k + i] * scale, std::exp(row1[i] - max));
        }
    }
    CHECK(errors.worst < tolerance_of<T>);
}

TEMPLATE_TEST_CASE("SoftmaxGrad takes its shape from the tensor, and AdjustSoftMaxRes fills rows", "[rows]", half,
                   float) {
    using T = TestType;
    Case c(GENERATE(range(0U, 6U)));
    const uint32_t m = c.rows, k = padded<T>(c.columns), block = padded<T>(1);
    const Doubles y = draw(c.random, size_t{m} * k, 0, 1), dy = draw(c.random, size_t{m} * k, -1, 1);
    Doubles dx, dots, adjusted;
    bool found = false;
    Bench b;
    REQUIRE(b.run([&] {
        auto src = b.tensor<T>(y);
        const uint32_t extents[] = {m, k};
        src.SetShapeInfo(ShapeInfo(2, extents));
        const auto grad = b.tensor<T>(dy), dst = b.output<T>(y.size()), front = b.output<T>(m * block);
        const auto tmp = b.tmp(GetSoftMaxGradMinTmpSize(TensorShape({m, k}), sizeof(T), false, false));
        SoftmaxGrad(dst, grad, src, tmp, {});
        SoftmaxGradFront(front, grad, src, tmp, {});
        dx = b.read(dst), dots = b.read(front);
        Doubles maxima(size_t{m} * 8);
        maxima[size_t{m - 1} * 8] = 1;
        found = AdjustSoftMaxRes<T, float>(src, b.tensor<float>(maxima), 0x3f800000, T(5), {m, k, m, k});
        adjusted = b.read(src);
    }) == "");
    Errors errors;
    for (size_t r = 0; r < m; ++r) {
        const double dot = std::inner_product(&y[r * k], &y[r * k] + k, &dy[r * k], 0.0);
        errors.add(dots[r * block], dot);
        for (size_t i = r * k; i < (r + 1) * k; ++i) {
            errors.add(dx[i], (dy[i] - dot) * y[i]);
            errors.add(adjusted[i], r + 1 == m ? 5 : y[i]);
        }
    }
    CHECK(found);
    CHECK(errors.worst < tolerance_of<T>);
}

TEMPLATE_TEST_CASE("LayerNorm and its relatives follow their formulas", "[rows]", half, float) {
    using T = TestType;
    Case c(GENERATE(range(0U, 10U)));
    const uint32_t m = c.rows, n = c.columns + 1, k = padded<T>(n);
    const double epsilon = 0.125;
    const Doubles x = draw(c.random, size_t{m} * k), other = draw(c.random, size_t{m} * k, -1, 1);
    const Doubles gamma = draw(c.random, k, -1, 1), beta = draw(c.random, k);
    const TensorShape shape({1, m, k}), original({1, m, n}), both({1, m, k, n});
    uint32_t most = 0, least = 0, deep_least = 0;
    GetLayerNormMaxMinTmpSize(both, sizeof(T), false, most, least);
    GetDeepNormMaxMinTmpSize(shape, sizeof(T), false, false, most, deep_least);
    least = std::max(least, deep_least);
    const uint32_t bytes = c.between(least, 4 * least);
    LayerNormSeparateTiling separate_tiling;
    GetLayerNormNDTilingInfo(original, bytes, sizeof(T), false, true, separate_tiling);
    LayerNormTiling tiling;
    RmsNormTiling rms_tiling;
    DeepNormTiling deep_tiling;
    LayerNormGradTiling grad_tiling;
    LayerNormGradBetaTiling beta_tiling;
    GetLayerNormNDTilingInfo(both, bytes, sizeof(T), false, tiling);
    REQUIRE(GetRmsNormTilingInfo(shape, original, bytes, sizeof(T), rms_tiling));
    REQUIRE(GetDeepNormTilingInfo(shape, original, bytes, sizeof(T), false, false, deep_tiling));
    GetLayerNormGradMaxMinTmpSize(both, sizeof(T), false, most, least);
    GetLayerNormGradNDTilingInfo(both, 2 * least, sizeof(T), false, grad_tiling);
    GetLayerNormGradBetaNDTilingInfo(both, 2 * least, sizeof(T), false, beta_tiling);

    Doubles y, means, variances, separate, rstds, normalized, rms, deep, dx, dgamma, dbeta;
    Bench b;
    REQUIRE(b.run([&] {
        const auto src = b.tensor<T>(x), second = b.tensor<T>(other), g = b.tensor<T>(gamma), shift = b.tensor<T>(beta);
        const auto dst = b.output<T>(x.size()), mean = b.output<T>(m), variance = b.output<T>(m);
        const auto wide_mean = b.output<float>(m), rstd = b.output<float>(m);
        const auto tmp = b.tmp(bytes), large_tmp = b.tmp(2 * least);
        RmsNorm(dst, src, g, tmp, T(epsilon), rms_tiling);
        rms = b.read(dst);
        DeepNorm(dst, mean, variance, src, second, shift, g, tmp, T(2), T(epsilon), deep_tiling);
        deep = b.read(dst);
        LayerNorm(dst, mean, variance, src, g, shift, tmp, T(epsilon), tiling);
        y = b.read(dst), means = b.read(mean), variances = b.read(variance);
        LayerNorm<T, T>(dst, wide_mean, rstd, src, g, shift, epsilon, tmp, {m, n, k}, separate_tiling);
        separate = b.read(dst), rstds = b.read(rstd);
        Normalize<T, T>(dst, rstd, wide_mean, b.tensor<float>(variances), src, g, shift, tmp, epsilon, {m, n, k});
        normalized = b.read(dst);
        LayerNormGrad(dst, src, second, src, variance, mean, g, large_tmp, T(epsilon), grad_tiling);
        LayerNormGradBeta(g, shift, src, second, large_tmp, beta_tiling);
        dx = b.read(dst), dgamma = b.read(g), dbeta = b.read(shift);
    }) == "");

    Errors errors;
    Doubles expected_dgamma(n);
    for (size_t r = 0; r < m; ++r) {
        const Doubles row = slice(x, r * k, n);
        const double mean = average(row), variance = variance_of(row), rstd = 1 / std::sqrt(variance + epsilon);
        Doubles mixed(n);
        double dvariance = 0, dmean = 0;
        for (size_t i = 0; i < n; ++i) {
            mixed[i] = 2 * row[i] + other[r * k + i];
            dvariance -= 0.5 * other[r * k + i] * gamma[i] * (row[i] - mean) * std::pow(rstd, 3);
            dmean -= other[r * k + i] * gamma[i] * rstd;
        }
        const double mixed_mean = average(mixed), mixed_deviation = std::sqrt(variance_of(mixed) + epsilon);
        errors.add(means[r], mean);
        errors.add(variances[r], variance);
        errors.add(rstds[r], rstd);
        for (size_t i = 0; i < n; ++i) {
            const size_t at = r * k + i;
            for (const Doubles* result : {&y, &separate, &normalized}) {
                errors.add((*result)[at], (row[i] - mean) * rstd * gamma[i] + beta[i]);
            }
            errors.add(rms[at], row[i] * gamma[i] / std::sqrt(variance + mean * mean + epsilon));
            errors.add(deep[at], (mixed[i] - mixed_mean) / mixed_deviation * gamma[i] + beta[i]);
            errors.add(dx[at], other[at] * gamma[i] * rstd + (dvariance * 2 * (row[i] - mean) + dmean) / n);
            expected_dgamma[i] += other[at] * (row[i] - mean) * rstd;
        }
    }
    for (size_t i = 0; i < n; ++i) {
        errors.add(dgamma[i], expected_dgamma[i]);
        errors.add(dbeta[i], total(slice(other, i, m, k)));
    }
    CHECK(errors.worst < 2 * tolerance_of<T>);
}

TEMPLATE_TEST_CASE("BatchNorm works down the batch and GroupNorm across channels", "[rows]", half, float) {
    using T = TestType;
    Case c(GENERATE(0U, 2U, 4U, 6U));
    const uint32_t groups = 3, per_group = 1 + c.rows % 5, channels = groups * per_group, m = 2 * channels;
    const uint32_t n = c.columns, k = padded<T>(n);
    const Doubles x = draw(c.random, size_t{m} * k), gamma = draw(c.random, m), beta = draw(c.random, m);
    const TensorShape batches({m, 1, k}), images({2, channels, 1, n});
    uint32_t most = 0, batch_bytes = 0, group_bytes = 0;
    BatchNormTiling batch_tiling;
    GroupNormTiling group_tiling;
    GetBatchNormMaxMinTmpSize(batches, batches, sizeof(T), false, most, batch_bytes);
    REQUIRE(GetBatchNormNDTilingInfo(batches, batches, batch_bytes, sizeof(T), false, batch_tiling));
    GetGroupNormMaxMinTmpSize(images, sizeof(T), false, groups, most, group_bytes);
    GetGroupNormNDTilingInfo(images, group_bytes, sizeof(T), false, groups, group_tiling);
    Doubles by_batch, by_group;
    Bench b;
    REQUIRE(b.run([&] {
        const auto src = b.tensor<T>(x), g = b.tensor<T>(gamma), shift = b.tensor<T>(beta);
        const auto dst = b.output<T>(x.size()), mean = b.output<T>(k), variance = b.output<T>(k);
        BatchNorm(dst, mean, variance, src, g, shift, b.tmp(batch_bytes), T(0.5), batch_tiling);
        by_batch = b.read(dst);
        GroupNorm(dst, mean, variance, src, g, shift, b.tmp(group_bytes), T(0.5), group_tiling);
        by_group = b.read(dst);
    }) == "");
    const auto standard = [](double value, const Doubles& among) {
        return (value - average(among)) / std::sqrt(variance_of(among) + 0.5);
    };
    Errors errors;
    for (size_t r = 0; r < m; ++r) {
        Doubles group;
        for (size_t i = 0; i < size_t{per_group} * n; ++i) {
            group.push_back(x[(r - r % per_group + i / n) * k + i % n]);
        }
        for (size_t i = 0; i < n; ++i) {
            errors.add(by_batch[r * k + i], standard(x[r * k + i], slice(x, i, m, k)) * gamma[r] + beta[r]);
            errors.add(by_group[r * k + i], standard(x[r * k + i], group) * gamma[r % channels] + beta[r % channels]);
        }
    }
    CHECK(errors.worst < tolerance_of<T>);
}

TEMPLATE_TEST_CASE("Welford's steps give the mean and variance of a long row", "[rows]", half, float) {
    static constexpr WelfordUpdateConfig in_place = {true};
    const uint32_t length = GENERATE(640U, 555U), width = 160, steps = 4, tail = length % width;
    std::mt19937 random(length);
    const Doubles x = draw(random, length);
    Errors errors;
    Bench b;
    REQUIRE(b.run([&] {
        const auto src = b.tensor<TestType>(x);
        const auto means = b.tensor<float>(Doubles(width)), squares = b.tensor<float>(Doubles(width));
        const auto mean = b.output<float>(1), variance = b.output<float>(1);
        const auto tmp = b.tmp(2048);
        for (uint32_t i = 0; i < steps; ++i) {
            WelfordUpdate<TestType, float, false, in_place>(
                means, squares, means, squares, src[i * width], tmp,
                {1, width, std::min(width, length - i * width), 1 / static_cast<float>(i + 1)});
        }
        const uint32_t heads = tail == 0 ? width : tail;
        WelfordFinalize(
            mean, variance, means, squares, tmp,
            {steps, width, steps, heads, steps - 1, width - heads, 1.0F / width, 1 / static_cast<float>(length)});
        errors.add(b.read(mean)[0], average(x));
        errors.add(b.read(variance)[0], variance_of(x));
    }) == "");
    CHECK(errors.worst < 1e-5);
}

TEST_CASE("Functions on rows name what is wrong with their arguments", "[rows]") {
    Bench b;
    const auto complaint = [&](const SoftMaxShapeInfo& info, uint32_t tmp_bytes) {
        b.run([&] {
            const auto x = b.output<float>(512);
            SoftMax(x, x, b.tmp(tmp_bytes), {}, info);
        });
        REQUIRE(b.device.findings.size() == 1);
        return b.device.findings[0].message;
    };
    SECTION("rows that are not whole blocks") {
        CHECK_THAT(complaint({2, 20, 2, 20}, 1024), ContainsSubstring("SoftMax was given rows of 20"));
    }
    SECTION("no shape") { CHECK_THAT(complaint({}, 1024), ContainsSubstring("no shape")); }
    SECTION("too little space") { CHECK_THAT(complaint({2, 256, 2, 256}, 256), ContainsSubstring("temporary space")); }
}

} // namespace davsim::test::rows

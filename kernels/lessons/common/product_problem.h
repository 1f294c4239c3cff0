// The host's side of a matrix product: C (m x n) = A (m x k) B (k x n), all in half.
#pragma once

#include "cores.h"
#include "davsim/lesson.h"

struct ProductProblem {
    ProductProblem(uint32_t m, uint32_t n, uint32_t k) : m(m), n(n), k(k) {}

    // Freivalds's check: C v = A (B v) for a random v finds any wrong element without multiplying the matrices again.
    int check() const {
        const std::vector<int32_t> weights = davsim::host::random<int32_t>(n, 3, 1, 1000);
        const std::vector<double> v(weights.begin(), weights.end());
        return davsim::host::compare("product", times(c.read(), v), times(aValues, times(bValues, v))) ? 0 : 1;
    }

    template <typename T>
    static std::vector<double> times(const std::vector<T>& matrix, const std::vector<double>& v) {
        std::vector<double> result(matrix.size() / v.size());
        for (size_t row = 0; row < result.size(); ++row) {
            for (size_t i = 0; i < v.size(); ++i) {
                result[row] += static_cast<float>(matrix[row * v.size() + i]) * v[i];
            }
        }
        return result;
    }

    uint32_t m, n, k;
    // Each value is -1, 0 or 1, so the sums are small whole numbers, which half holds exactly.
    std::vector<int8_t> aValues = davsim::host::random<int8_t>(size_t{m} * k, 1, -1, 1);
    std::vector<int8_t> bValues = davsim::host::random<int8_t>(size_t{k} * n, 2, -1, 1);
    davsim::host::Device device;
    davsim::host::Buffer<half> a{std::vector<half>(aValues.begin(), aValues.end())};
    davsim::host::Buffer<half> b{std::vector<half>(bValues.begin(), bValues.end())};
    davsim::host::Buffer<half> c{size_t{m} * n};
};

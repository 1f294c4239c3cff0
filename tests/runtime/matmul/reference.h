// Random products with their scalar reference. Elements are small integers, so that every order of summing is exact.
#pragma once

#include <algorithm>
#include <random>
#include <vector>

#include "common/base/units.h"
#include "kernel_operator.h"
#include "support/catch.h"
#include "support/test_device.h"

namespace davsim::test {

class Dice {
public:
    explicit Dice(unsigned seed) : engine_(seed) {}
    int between(int low, int high) { return low + static_cast<int>(engine_() % (high - low + 1)); }
    bool flip() { return between(0, 1) == 1; }

    std::vector<int> small_integers(int count) {
        std::vector<int> values(count);
        std::ranges::generate(values, [&] { return between(-3, 3); });
        return values;
    }

private:
    std::mt19937 engine_;
};

/// A is m x k and B is k x n, both row after row.
struct Example {
    int m;
    int n;
    int k;
    std::vector<int> a;
    std::vector<int> b;
    std::vector<int> bias;

    Example(Dice& dice, int m, int n, int k)
        : m(m), n(n), k(k), a(dice.small_integers(m * k)), b(dice.small_integers(k * n)), bias(dice.small_integers(n)) {
    }

    std::vector<int> product(bool with_bias = false) const {
        std::vector<int> c;
        for (int row = 0; row < m; ++row) {
            for (int column = 0; column < n; ++column) {
                int sum = with_bias ? bias[column] : 0;
                for (int i = 0; i < k; ++i) {
                    sum += a[row * k + i] * b[i * n + column];
                }
                c.push_back(sum);
            }
        }
        return c;
    }

    /// For one core, with double buffers everywhere.
    TCubeTiling tiling(int base_m, int base_n, int base_k) const {
        TCubeTiling t;
        t.M = t.singleCoreM = m;
        t.N = t.singleCoreN = n;
        t.Ka = t.Kb = t.singleCoreK = k;
        t.baseM = base_m;
        t.baseN = base_n;
        t.baseK = base_k;
        t.stepM = t.stepN = t.stepKa = t.stepKb = t.isBias = 1;
        t.depthA1 = t.depthB1 = t.dbL0A = t.dbL0B = t.dbL0C = 2;
        return t;
    }
};

/// With MDL, one step along K divides the other, and only an operand whose load spans K has a step along M or N.
inline void keep_rules_of_mdl(TCubeTiling& t) {
    const int32_t all_of_k = ceil_div(t.singleCoreK, t.baseK);
    const int32_t a_buffers = t.depthA1 / (t.stepM * t.stepKa);
    const int32_t b_buffers = t.depthB1 / (t.stepN * t.stepKb);
    t.stepKb = t.stepKa % t.stepKb == 0 || t.stepKb % t.stepKa == 0 ? t.stepKb : t.stepKa;
    t.stepKa = t.stepM > 1 ? all_of_k : t.stepKa;
    t.stepKb = t.stepN > 1 ? all_of_k : t.stepKb;
    t.depthA1 = t.stepM * t.stepKa * a_buffers;
    t.depthB1 = t.stepN * t.stepKb * b_buffers;
}

inline std::vector<int> transposed(const std::vector<int>& matrix, int rows, int columns) {
    std::vector<int> result(matrix.size());
    for (int i = 0; i < rows * columns; ++i) {
        result[i % columns * rows + i / columns] = matrix[i];
    }
    return result;
}

/// In strips of `width` columns, with the rows filled up to a multiple of 16.
inline std::vector<int> in_strips(const std::vector<int>& matrix, int rows, int columns, int width) {
    const int strip_rows = round_up(rows, 16);
    const int size = strip_rows * round_up(columns, width);
    std::vector<int> result(size);
    for (int i = 0; i < rows * columns; ++i) {
        const int column = i % columns;
        result[(column / width * strip_rows + i / columns) * width + column % width] = matrix[i];
    }
    return result;
}

template <typename T>
AscendC::GlobalTensor<T> on_device(TestDevice& device, const std::vector<int>& values) {
    AscendC::GlobalTensor<T> tensor;
    if constexpr (std::is_same_v<T, int4b_t>) {
        std::vector<uint8_t> pairs(values.size() / 2);
        for (size_t i = 0; i < values.size(); ++i) {
            pairs[i / 2] |= (values[i] & 0xF) << (i % 2 * 4);
        }
        tensor.SetGlobalBuffer(reinterpret_cast<T*>(device.upload(pairs).data()), values.size());
    } else {
        std::vector<T> converted(values.size());
        std::ranges::transform(values, converted.begin(),
                               [](int value) { return static_cast<T>(static_cast<float>(value)); });
        tensor.SetGlobalBuffer(device.upload(converted).data(), values.size());
    }
    return tensor;
}

template <typename T>
AscendC::GlobalTensor<T> zeros(TestDevice& device, int count) {
    return on_device<T>(device, std::vector<int>(count));
}

template <typename T>
std::vector<int> values_of(const AscendC::GlobalTensor<T>& tensor) {
    std::vector<int> values(tensor.GetSize());
    std::transform(tensor.GetPhyAddr(), tensor.GetPhyAddr() + values.size(), values.begin(),
                   [](T value) { return static_cast<int>(static_cast<float>(value)); });
    return values;
}

/// For a short failure message: where two results first differ, or -1.
inline int64_t first_difference(const std::vector<int>& got, const std::vector<int>& wanted) {
    return got == wanted ? -1 : std::ranges::mismatch(got, wanted).in1 - got.begin();
}

template <typename T, CubeFormat format = CubeFormat::ND, LayoutMode layout = LayoutMode::NONE>
using InGm = AscendC::MatmulType<AscendC::TPosition::GM, format, T, true, layout>;

template <typename Predicate>
int64_t count_instructions(const isa::Launch& launch, Predicate matches) {
    return std::ranges::count_if(launch.streams.front().instructions, [&](const isa::Instruction& instruction) {
        return matches(launch.shapes[instruction.shape]);
    });
}

} // namespace davsim::test

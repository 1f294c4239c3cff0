// Reductions, selection, gathers, transpositions and sorting, each against a scalar model of all of UB.
#include <algorithm>
#include <numeric>
#include <optional>

#include "ascendc/vector_arithmetic.h"
#include "ascendc/vector_rearrange.h"
#include "ascendc/vector_reduce.h"
#include "ascendc/vector_select.h"
#include "ascendc/vector_sort.h"
#include "runtime/vector/reference.h"
#include "support/catch.h"
#include "support/test_device.h"

namespace davsim::test {
namespace {

using namespace AscendC;

constexpr uint32_t area_bytes = 16384;

/// Four areas of random values in UB, and what they should become. Area 0 is the destination.
template <typename T>
struct UbModel {
    static constexpr uint32_t area = area_bytes / sizeof(T);
    static constexpr uint32_t per_block = block_bytes / sizeof(T);
    static constexpr uint32_t per_repeat = repeat_bytes / sizeof(T);
    using Word = numbers::BitsOf<T>;

    std::mt19937_64 random;
    Word* real = static_cast<Word*>(pointer_to(ub(0)));
    std::vector<Word> words = std::vector<Word>(4 * area);
    uint64_t mask[2] = {random() >> random() % 64, random() << random() % 64};
    uint32_t repeats = 1 + random() % 20;
    uint32_t block_stride = random() % 3;
    uint32_t repeat_stride = random() % 17;

    UbModel(unsigned seed, bool special) : random(seed) {
        for (uint32_t i = 0; i < words.size(); ++i) {
            set(i, special ? random_value(type_of<T>, random) : encode(type_of<T>, random() % 4096 / 97.0L - 20));
        }
    }
    void set(uint32_t i, uint64_t bits) { real[i] = words[i] = bits; }
    Real value(uint32_t i) const { return decode(type_of<T>, words[i]); }
    bool runs(uint32_t lane) const { return (mask[lane / 64] >> lane % 64 & 1) != 0; }
    bool bit(uint32_t i) const { return (words[3 * area + i / (8 * sizeof(T))] >> i % (8 * sizeof(T)) & 1) != 0; }
    uint32_t strided(uint32_t repeat, uint32_t lane) const {
        return area + (repeat * repeat_stride + lane / per_block * block_stride) * per_block + lane % per_block;
    }
    template <typename U = T>
    static LocalTensor<U> at(uint32_t index) {
        return {TPosition::VECCALC, index * area_bytes, area_bytes / sizeof(U)};
    }
    /// The first `count` words of UB. The two zeros count as equal, as do all NaNs.
    void check(uint32_t count = 4 * area) const {
        uint32_t i = 0;
        while (i < count && (real[i] == words[i] || same_value(type_of<T>, real[i], words[i]) ||
                             decode(type_of<T>, real[i]) == value(i))) {
            ++i;
        }
        CHECK(i == count);
    }
    Real tree_sum(std::vector<Real> level) const {
        for (; level.size() > 1; level.resize(level.size() / 2)) {
            for (size_t i = 0; i < level.size() / 2; ++i) {
                level[i] = decode(type_of<T>, encode(type_of<T>, level[2 * i] + level[2 * i + 1]));
            }
        }
        return level[0];
    }
};

template <typename Body>
void for_seeded_models(const Body& body) {
    TestDevice device;
    for (unsigned seed = 0; seed < 6; ++seed) {
        INFO("seed " << seed);
        CHECK(device.run([&] { body(half{}, UbModel<half>(seed, seed % 2 == 0)); }).completed);
        CHECK(device.run([&] { body(float{}, UbModel<float>(seed, seed % 2 == 0)); }).completed);
    }
    CHECK(device.summary().empty());
}

std::string findings_of_kernel(const std::function<void()>& kernel) {
    TestDevice device;
    device.run(kernel);
    return device.summary();
}

} // namespace

TEST_CASE("Sums of pairs, blocks and repeats are trees, and skip what is masked off") {
    for_seeded_models([]<typename T>(T, UbModel<T> m) {
        for (const uint32_t span : {2U, m.per_block, m.per_repeat}) {
            for (uint32_t repeat = 0; repeat < m.repeats; ++repeat) {
                for (uint32_t first = 0; first < m.per_repeat; first += span) {
                    std::vector<Real> leaves;
                    bool any = false;
                    for (uint32_t lane = first; lane < first + span; ++lane) {
                        leaves.push_back(m.runs(lane) ? m.value(m.strided(repeat, lane)) : 0);
                        any |= m.runs(lane);
                    }
                    if (any) {
                        m.words[(2 * repeat * m.per_repeat + first) / span] = encode(type_of<T>, m.tree_sum(leaves));
                    }
                }
            }
            if (span == 2) {
                PairReduceSum(m.at(0), m.at(1), m.repeats, m.mask, 2, m.block_stride, m.repeat_stride);
            } else if (span == m.per_block) {
                BlockReduceSum(m.at(0), m.at(1), m.repeats, m.mask, 2, m.block_stride, m.repeat_stride);
            } else {
                WholeReduceSum(m.at(0), m.at(1), m.mask, m.repeats, 2, m.block_stride, m.repeat_stride);
            }
            m.check();
        }
    });
}

TEST_CASE("BlockReduceMax and Min give the extreme of each block's lanes, or NaN if it has one") {
    for_seeded_models([]<typename T>(T, UbModel<T> m) {
        for (const Real sign : {1, -1}) {
            for (uint32_t block = 0; block < m.repeats * blocks_per_repeat; ++block) {
                std::optional<Real> best;
                const uint32_t first = block % blocks_per_repeat * m.per_block;
                for (uint32_t lane = first; lane < first + m.per_block; ++lane) {
                    const Real value = sign * m.value(m.strided(block / blocks_per_repeat, lane));
                    if (m.runs(lane) && (!best || std::isnan(value) || value > *best)) {
                        best = value;
                    }
                }
                m.words[block] = best ? encode(type_of<T>, sign * *best) : m.words[block];
            }
            if (sign > 0) {
                BlockReduceMax(m.at(0), m.at(1), m.repeats, m.mask, 1, m.block_stride, m.repeat_stride);
            } else {
                BlockReduceMin(m.at(0), m.at(1), m.repeats, m.mask, 1, m.block_stride, m.repeat_stride);
            }
            m.check();
        }
    });
}

TEST_CASE("ReduceSum adds repeats in order for a count, and as a tree for a mask") {
    for_seeded_models([]<typename T>(T, UbModel<T> m) {
        std::vector<Real> sums(m.per_repeat);
        Real in_order = 0;
        for (uint32_t repeat = 0; repeat < m.repeats; ++repeat) {
            std::vector<Real> leaves;
            leaves.reserve(m.per_repeat);
            for (uint32_t lane = 0; lane < m.per_repeat; ++lane) {
                leaves.push_back(m.value(m.area + repeat * m.per_repeat + lane));
            }
            sums[repeat] = m.tree_sum(leaves);
            in_order = m.tree_sum({in_order, sums[repeat]});
        }
        ReduceSum(m.at(0), m.at(1), m.at(2), m.repeats * m.per_repeat);
        CHECK(same_value(type_of<T>, bits_of_value(GetAccVal<T>()), encode(type_of<T>, in_order)));
        ReduceSum(m.at(0)[1], m.at(1), m.at(2), m.per_repeat, m.repeats, 8);
        m.words[0] = encode(type_of<T>, in_order);
        m.words[1] = encode(type_of<T>, m.tree_sum(sums));
        m.check(2 * m.area);
    });
}

TEST_CASE("Max and Min give the first winner and its index") {
    for_seeded_models([]<typename T>(T, UbModel<T> m) {
        const auto beats = [&](uint32_t i, uint32_t best, int sign) {
            return !std::isnan(m.value(best)) && (std::isnan(m.value(i)) || sign * m.value(i) > sign * m.value(best));
        };
        m.mask[0] |= 1;
        for (uint32_t repeat = 0; repeat < m.repeats; ++repeat) {
            uint32_t best = 0;
            for (uint32_t lane = 0; lane < m.per_repeat; ++lane) {
                best = m.runs(lane) && beats(m.strided(repeat, lane), m.strided(repeat, best), -1) ? lane : best;
            }
            m.words[2 * repeat] = m.words[m.strided(repeat, best)];
            m.words[2 * repeat + 1] = best;
        }
        WholeReduceMin(m.at(0), m.at(1), m.mask, m.repeats, 1, m.block_stride, m.repeat_stride);
        m.check();

        const uint32_t count = m.area - m.random() % 1000;
        uint32_t best = m.area;
        for (uint32_t i = m.area; i < m.area + count; ++i) {
            best = beats(i, best, 1) ? i : best;
        }
        ReduceMax(m.at(0), m.at(1), m.at(2), count, true);
        ReduceMax(m.at(0)[2], m.at(1), m.at(2), count);
        m.words[0] = m.words[2] = m.words[best];
        m.words[1] = best - m.area;
        m.check(2 * m.area);
    });
}

TEST_CASE("Compare sets a bit for each lane, and Select chooses by bits in every mode") {
    for_seeded_models([]<typename T>(T, UbModel<T> m) {
        const BinaryRepeatParams params(1, m.block_stride, 1, 8, m.repeat_stride, 8);
        const uint32_t count = m.repeats * m.per_repeat;
        const auto a_of = [&](uint32_t i) { return m.strided(i / m.per_repeat, i % m.per_repeat); };
        m.set(2 * m.area, m.words[m.area]);
        for (unsigned mode = 0; mode < 6; ++mode) {
            Compare(m.template at<uint8_t>(3), m.at(1), m.at(2), static_cast<CMPMODE>(mode), m.mask, m.repeats, params);
            std::copy_n(m.real + 3 * m.area, count / 8 / sizeof(T), &m.words[3 * m.area]);
            unsigned wrong = 0;
            for (uint32_t i = 0; i < count; ++i) {
                const Real a = m.value(a_of(i));
                const Real b = m.value(2 * m.area + i);
                wrong += m.bit(i) != std::array{(a < b), (a > b), a == b, a <= b, a >= b, a != b}[mode];
            }
            CHECK(wrong == 0);
        }
        for (uint32_t i = 0; i < m.area; ++i) {
            m.set(3 * m.area + i, m.random());
        }
        for (unsigned mode = 0; mode < 3; ++mode) {
            for (uint32_t i = 0; i < count; ++i) {
                const uint64_t b = mode == 1 ? encode(type_of<T>, 7) : m.words[2 * m.area + i];
                const uint64_t chosen = m.bit(mode == 0 ? i % m.per_repeat : i) ? m.words[a_of(i)] : b;
                m.words[i] = m.runs(i % m.per_repeat) ? chosen : m.words[i];
            }
            const auto bits = m.template at<uint8_t>(3);
            if (mode == 1) {
                Select(m.at(0), bits, m.at(1), T(7), SELMODE::VSEL_TENSOR_SCALAR_MODE, m.mask, m.repeats, params);
            } else {
                Select(m.at(0), bits, m.at(1), m.at(2), static_cast<SELMODE>(mode), m.mask, m.repeats, params);
            }
            m.check();
        }
    });
}

TEST_CASE("GatherMask, Gather and Brcb move the elements that they name") {
    for_seeded_models([]<typename T>(T, UbModel<T> m) {
        uint64_t expected_kept = 0;
        for (uint32_t repeat = 0; repeat < m.repeats; ++repeat) {
            for (uint32_t lane = 0; lane < 150; ++lane) {
                if (m.bit(repeat * 256 + lane)) {
                    m.words[expected_kept++] = m.words[m.strided(repeat, lane)];
                }
            }
        }
        uint64_t kept = 0;
        GatherMask(m.at(0), m.at(1), m.at(3), true, 150, {m.block_stride, m.repeats, m.repeat_stride, 1}, kept);
        CHECK(kept == expected_kept);
        m.check();

        const auto offsets = m.template at<uint32_t>(3);
        for (uint32_t i = 0; i < m.repeats * m.per_repeat; ++i) {
            const uint32_t from = m.random() % 2000;
            const bool runs = m.runs(i % m.per_repeat);
            offsets.SetValue(i, runs ? from * sizeof(T) : 0x7fffffff);
            m.words[i] = runs ? m.words[m.area + 1 + from] : m.words[i];
        }
        Gather(m.at(0), m.at(1), offsets, sizeof(T), m.mask, m.repeats, 8);
        m.check(3 * m.area);

        for (uint32_t i = 0; i < 8 * m.repeats; ++i) {
            std::fill_n(&m.words[(i / 8 * 17 + i % 8 * 2) * m.per_block], m.per_block, m.words[m.area + i]);
        }
        Brcb(m.at(0), m.at(1), m.repeats, {2, 17});
        m.check(3 * m.area);
    });
}

TEST_CASE("TransDataTo5HD and Transpose turn matrices") {
    for_seeded_models([]<typename T>(T, UbModel<T> m) {
        const uint32_t columns = (m.repeats + 1) * m.per_block;
        LocalTensor<T> to[16];
        LocalTensor<T> from[16];
        for (uint32_t row = 0; row < 16; ++row) {
            to[row] = m.at(0)[row * m.per_block];
            from[row] = m.at(1)[row * columns];
            for (uint32_t column = 0; column < columns; ++column) {
                m.words[column * 16 + row] = m.words[m.area + row * columns + column];
            }
        }
        TransDataTo5HD(to, from, {false, false, m.repeats + 1, 16, 1});
        m.check();
        Duplicate(m.at(0), T(0), 16 * columns);
        Transpose(m.at(0), m.at(1), m.template at<uint8_t>(2), {1, 16, 1, columns, TransposeType::TRANSPOSE_NCHW2NHWC});
        m.check(2 * m.area);
    });
}

TEST_CASE("Gatherb moves the blocks that its offsets name") {
    for_seeded_models([]<typename T>(T, UbModel<T> m) {
        const uint32_t block_stride = 1 + m.block_stride;
        const uint32_t repeat_stride = blocks_per_repeat * block_stride;
        const LocalTensor<uint32_t> offsets = m.template at<uint32_t>(3);
        for (uint32_t i = 0; i < m.repeats * blocks_per_repeat; ++i) {
            const uint32_t block = m.random() % (area_bytes / block_bytes);
            offsets.SetValue(i, block * block_bytes);
            std::copy_n(&m.words[m.area + block * m.per_block], m.per_block, &m.words[i * block_stride * m.per_block]);
        }
        using Word = typename UbModel<T>::Word;
        Gatherb(m.template at<Word>(0), m.template at<Word>(1), offsets, m.repeats, {block_stride, repeat_stride});
        m.check(3 * m.area);
    });
}

TEST_CASE("TransDataTo5HD of bytes turns the halves of blocks that its flags pick") {
    for_seeded_models([]<typename T>(T, UbModel<T> m) {
        const bool to_high = m.random() % 2 == 0;
        const bool from_high = m.random() % 2 == 0;
        auto* const expected = reinterpret_cast<uint8_t*>(m.words.data());
        LocalTensor<uint8_t> to[16];
        LocalTensor<uint8_t> from[16];
        for (uint32_t row = 0; row < 16; ++row) {
            to[row] = m.template at<uint8_t>(0)[row * block_bytes];
            from[row] = m.template at<uint8_t>(1)[row * block_bytes];
            for (uint32_t column = 0; column < 16; ++column) {
                expected[column * block_bytes + (to_high ? 16 : 0) + row] =
                    expected[area_bytes + row * block_bytes + (from_high ? 16 : 0) + column];
            }
        }
        TransDataTo5HD(to, from, {to_high, from_high, 1, 0, 0});
        CHECK(std::equal(m.words.begin(), m.words.end(), m.real));
    });
}

TEST_CASE("A full Sort is stable and descending, and Extract splits its records") {
    for_seeded_models([]<typename T>(T, UbModel<T> m) {
        std::vector<uint32_t> order(32 * m.repeats);
        std::iota(order.begin(), order.end(), 0);
        const auto indices = m.template at<uint32_t>(3);
        Arange(m.template at<int32_t>(3), 0, 1, order.size());
        std::ranges::stable_sort(order, [&](uint32_t i, uint32_t j) {
            const Real a = m.value(m.area + i);
            const Real b = m.value(m.area + j);
            return !std::isnan(b) && (std::isnan(a) || a > b);
        });
        Sort<T, true>(m.at(0), m.at(1), indices, m.at(2), m.repeats);
        Extract(m.at(2), indices, m.at(0), m.repeats);
        unsigned wrong = 0;
        for (uint32_t i = 0; i < order.size(); ++i) {
            wrong += indices.GetValue(i) != order[i] || m.real[2 * m.area + i] != m.words[m.area + order[i]];
        }
        CHECK(wrong == 0);
    });
}

TEST_CASE("A merge can stop at the first list that runs out") {
    CHECK(findings_of_kernel([] {
              const auto list = UbModel<float>::at(1);
              Arange(list, 100.0F, -1.0F, 16);
              Arange(list[16], 97.0F, -4.0F, 16);
              const uint16_t lengths[] = {8, 2, 0, 0};
              uint32_t taken[4] = {};
              MrgSort<float, true>(UbModel<float>::at(0), {list, list[16], list, list}, lengths, taken, 3, 1);
              CHECK(std::vector(taken, taken + 4) == std::vector<uint32_t>{6, 2, 0, 0});
              CHECK(UbModel<float>::at(0).GetValue(14) == 89);
          }).empty());
}

TEST_CASE("Bad offsets, dropped lanes and calls of other chips are findings") {
    using M = UbModel<float>;
    const auto gather_at = [](uint32_t offset) {
        return findings_of_kernel([=] {
            Duplicate(M::at(1), 1.0F, 64);
            Duplicate(M::at<uint32_t>(2), offset, 64);
            Gather(M::at(0), M::at(1), M::at<uint32_t>(2), 0, 64);
        });
    };
    CHECK(gather_at(1 << 20) == "error:out-of-bounds");
    CHECK(gather_at(3) == "error:misaligned");
    CHECK(findings_of_kernel([] {
              Duplicate(M::at(1), 1.0F, 100);
              CompareScalar(M::at<uint8_t>(0), M::at(1), 0.0F, CMPMODE::LT, 100);
          }) == "warning:truncated");
    CHECK(findings_of_kernel([] { Scatter(M::at(0), M::at(1), M::at<uint32_t>(2), 0, 64); }) == "error:unsupported");
}

} // namespace davsim::test

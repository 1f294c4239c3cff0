// What follows from the methods of the vendor's library: its instructions, its space, and where its values fall short.
#include <algorithm>

#include "runtime/library/rows_support.h"
#include "runtime/library/workloads.h"

namespace davsim::test::rows {

using namespace AscendC;

namespace {

struct LibraryCount {
    workloads::Call call;
    uint32_t m;
    uint32_t k;
    int in_float;
    int in_half; ///< 0 if it has no such form
};

/// Vector instructions, without barriers.
std::vector<LibraryCount> library_counts() {
    using enum workloads::Call;
    return {{Sigmoid, 1, 4096, 5, 5},
            {Tanh, 1, 4096, 7, 9},
            {Gelu, 1, 4096, 13, 13},
            {FasterGelu, 1, 4096, 4, 4},
            {FasterGeluV2, 1, 4096, 13, 13},
            {Silu, 1, 4096, 4, 4},
            {SwiGLU, 1, 4096, 5, 8},
            {Erf, 1, 4096, 24, 26},
            {Sin, 1, 4096, 27, 29},
            {Cos, 1, 4096, 34, 36},
            {Log, 1, 4096, 1, 1},
            {Floor, 1, 4096, 1, 3},
            {Round, 1, 4096, 1, 3},
            {Frac, 1, 4096, 2, 4},
            {ClampMax, 1, 4096, 1, 1},
            {Sign, 1, 4096, 10, 10},
            {Power, 1, 4096, 45, 48},
            {SoftMax, 64, 128, 43, 49},
            {SoftMax, 8, 1024, 57, 63},
            {SimpleSoftMax, 64, 128, 33, 37},
            {SimpleSoftMax, 8, 1024, 17, 21},
            {FlashUpdate, 64, 128, 33, 41},
            {FlashUpdate, 8, 1024, 55, 63},
            {LayerNorm, 64, 128, 527, 533},
            {LayerNorm, 8, 1024, 79, 85},
            {RmsNorm, 64, 128, 200, 203},
            {RmsNorm, 8, 1024, 38, 41},
            {Sum, 64, 128, 128, 64},
            {Sum, 8, 1024, 16, 16},
            {Mean, 64, 128, 129, 65},
            {Mean, 8, 1024, 17, 17},
            {SumAR, 64, 128, 4, 0},
            {SumAR, 8, 1024, 14, 0},
            {SumRA, 64, 128, 7, 0},
            {SumRA, 8, 1024, 4, 0},
            {MaxAR, 64, 128, 4, 2},
            {MaxAR, 8, 1024, 18, 9},
            {MaxRA, 64, 128, 7, 7},
            {MaxRA, 8, 1024, 4, 4},
            {Quant, 1, 8192, 4, 3},
            {Dequant, 64, 128, 5, 0},
            {Dequant, 8, 1024, 19, 0},
            {BroadcastLast, 64, 128, 2, 2},
            {BroadcastLast, 8, 1024, 2, 2},
            {BroadcastFirst, 64, 128, 9, 9},
            {BroadcastFirst, 8, 1024, 2, 2}};
}

int vector_instructions(const isa::Launch& launch) {
    return std::ranges::count_if(launch.streams.at(0).instructions, [&](const isa::Instruction& instruction) {
        return launch.shapes[instruction.shape].opcode == isa::Opcode::Vector;
    });
}

/// What `call(dst, src, bench)` makes of these values.
template <typename T, typename Call>
Doubles results(const Doubles& x, Call call, const std::string& findings = "") {
    Doubles y;
    Bench b;
    REQUIRE(b.run([&] {
        const auto dst = b.output<T>(x.size());
        call(dst, b.tensor<T>(x), b);
        y = slice(b.read(dst), 0, x.size());
    }) == findings);
    return y;
}

} // namespace

TEMPLATE_TEST_CASE("Functions are within 15 % of the library's count of Vector instructions", "[library]", float,
                   half) {
    using T = TestType;
    for (const auto& [call, m, k, in_float, in_half] : library_counts()) {
        const int expected = sizeof(T) == 4 ? in_float : in_half;
        if (expected == 0) {
            continue;
        }
        workloads::Problem problem{m, k};
        const TensorShape shape({1, m, k});
        GetLayerNormNDTilingInfo(shape, workloads::tmp_bytes, sizeof(T), false, problem.layer_norm);
        GetRmsNormTilingInfo(shape, shape, workloads::tmp_bytes, sizeof(T), problem.rms_norm);
        TestDevice device;
        const int issued = vector_instructions(device.run([&, call = call] {
                               workloads::fill_operands<T>();
                               workloads::run<T>(call, problem);
                           })) -
                           1;
        CAPTURE(static_cast<int>(call), m, k, issued, expected, device.summary());
        CHECK(device.findings.empty());
        CHECK(std::abs(issued - expected) <= 0.15 * expected);
    }
}

TEST_CASE("The host asks for the library's space", "[library]") {
    const auto bytes_each = [](auto query, bool reuses = false) {
        uint32_t in_float = 0, in_half = 0, least = 0;
        query(TensorShape({1024}), 4, reuses, in_float, least);
        query(TensorShape({1024}), 2, reuses, in_half, least);
        return std::vector{in_float / 1024, in_half / 1024};
    };
    using Pair = std::vector<uint32_t>;
    using Query = void (*)(const ge::Shape&, uint32_t, bool, uint32_t&, uint32_t&);
    CHECK(bytes_each(GetSigmoidMaxMinTmpSize) == Pair{4, 2});
    CHECK(bytes_each(GetTanhMaxMinTmpSize) == Pair{4, 8});
    CHECK(bytes_each(GetErfMaxMinTmpSize) == Pair{12, 16});
    CHECK(bytes_each(Query{GetSinMaxMinTmpSize}) == Pair{12, 16});
    CHECK(bytes_each(Query{GetCosMaxMinTmpSize}, true) == Pair{8, 16});
    CHECK(bytes_each(GetFracMaxMinTmpSize) == Pair{0, 8});
    CHECK(bytes_each(GetSignMaxMinTmpSize) == Pair{12, 6});
    CHECK(GetGeluMaxTmpSize(TensorShape({1024}), 2) == 6 * 1024);

    uint32_t most = 0, least = 0;
    GetPowerMaxMinTmpSize(TensorShape({1024}), TensorShape({1024}), false, 4, false, most, least);
    CHECK(most == 16 * 1024 + 256);
    GetPowerMaxMinTmpSize(TensorShape({1024}), TensorShape({1}), false, 4, false, most, least);
    CHECK(most == 20 * 1024 + 256);
    const TensorShape rows({1, 16, 512});
    CHECK(GetSoftMaxMinTmpSize(rows, 4, false) == 288);
    CHECK(GetSoftMaxMaxTmpSize(rows, 2, false) == 16 * (4 * 512 + 320));
    GetLayerNormMaxMinTmpSize(rows, 4, false, most, least);
    CHECK(least == 12 * 512);
    GetRmsNormMaxMinTmpSize(rows, 2, most, least);
    CHECK(most == 16 * (8 * 512 + 4));
}

TEST_CASE("A function needs room for 32 elements, or for the rows of its tiling", "[library]") {
    const uint32_t missing_bytes = GENERATE(0, 32);
    const std::string findings = missing_bytes == 0 ? "" : "error:capacity";
    Bench b;
    SECTION("Erf") {
        CHECK(b.run([&] { Erf(b.output<float>(8), b.output<float>(8), b.tmp(32 * 12 - missing_bytes)); }) == findings);
    }
    SECTION("LayerNorm") {
        LayerNormTiling tiling;
        GetLayerNormNDTilingInfo(TensorShape({1, 4, 64}), 2 * 12 * 64, 4, false, tiling);
        CHECK(b.run([&] {
            const auto x = b.output<float>(256), weights = b.output<float>(64);
            LayerNorm(x, b.output<float>(4), b.output<float>(4), x, weights, weights,
                      b.tmp(2 * 12 * 64 - missing_bytes), 1.0F, tiling);
        }) == findings);
    }
    SECTION("ReduceMax") {
        const uint32_t shape[] = {4, 128};
        CHECK(b.run([&] {
            ReduceMax<float, Pattern::Reduce::AR>(b.output<float>(4), b.output<float>(512),
                                                  b.tmp(4 * 256 - missing_bytes), shape, true);
        }) == findings);
    }
}

TEST_CASE("Functions fall short where the library's methods do", "[library]") {
    const Doubles small = results<float>({1e-8, 1e-6}, [](auto y, auto x, Bench& b) { Tanh(y, x, b.tmp(256)); });
    CHECK(small[0] == 0);
    CHECK(std::abs(small[1] - 1.013e-6) < 1e-9);
    CHECK(results<half>({-12}, [](auto y, auto x, Bench& b) { Sigmoid(y, x, b.tmp(256)); })[0] == 0);
    CHECK(results<half>({-8}, [](auto y, auto x, Bench& b) { FasterGelu(y, x, b.tmp(256), 1); })[0] == 0);
    CHECK(results<half>({-8}, [](auto y, auto x, Bench& b) { FasterGelu<half, true>(y, x, b.tmp(256), 1); })[0] < 0);
    CHECK(std::isnan(results<half>({0}, [](auto y, auto x, Bench& b) { FasterGeluV2(y, x, b.tmp(256), 1); })[0]));
    const auto fast = [](auto y, auto x, Bench& b) { Gelu<float, false, true>(y, x, b.tmp(256), 1); };
    CHECK(results<float>({512}, fast, "warning:precision")[0] == 511);
}

TEST_CASE("Reciprocal and Rsqrt give the sample results of the vendor's manual", "[library]") {
    const auto as_halves = [](Doubles values) {
        std::ranges::transform(values, values.begin(), [](float value) { return static_cast<float>(half(value)); });
        return values;
    };
    const auto reciprocal = [](auto y, auto x, Bench&) { Reciprocal(y, x, x.GetSize()); };
    const auto rsqrt = [](auto y, auto x, Bench&) { Rsqrt(y, x, x.GetSize()); };
    const std::string noted = "warning:precision";
    CHECK(results<half>({-7.152, -7.24, 1.771, -1.339, 4.473, 0, INFINITY}, reciprocal, noted) ==
          as_halves({-0.1396, -0.1382, 0.5645, -0.748, 0.2231, INFINITY, 0}));
    CHECK(results<half>({0.8335, 2.2, 2.672, 2.312, 5.36, 65504, -0.0}, rsqrt, noted) ==
          as_halves({1.094, 0.676, 0.6113, 0.6562, 0.4316, 0.003906, -INFINITY}));

    Doubles x(4096);
    std::ranges::generate(x, [n = 0]() mutable { return std::exp2f(static_cast<float>(n++) / 100 - 20); });
    const Doubles inverses = results<float>(x, reciprocal, noted), roots = results<float>(x, rsqrt, noted);
    Errors of_inverse, of_root;
    for (size_t i = 0; i < x.size(); ++i) {
        of_inverse.add(inverses[i] * x[i], 1);
        of_root.add(roots[i] * std::sqrt(x[i]), 1);
    }
    CHECK((of_inverse.worst > 2e-3 && of_inverse.worst < 3.3e-3));
    CHECK((of_root.worst > 2e-3 && of_root.worst < 3.3e-3));
}

TEST_CASE("The Ascend 950 computes a reciprocal in full", "[library]") {
    protocol::Machine machine = a2_machine();
    machine.architecture = Architecture::Ascend950;
    TestDevice device(machine);
    float inverse = 0;
    device.run([&] {
        const auto x = workloads::at_kib<float>(0, 1);
        Duplicate(x, 3.0F, 8);
        Reciprocal(x, x, 8);
        inverse = x.GetValue(0);
    });
    CHECK(inverse == 1.0F / 3);
    CHECK(device.findings.empty());
}

TEST_CASE("A normalisation writes only the rows that its tiling has rounds for, and says so", "[library]") {
    RmsNormTiling tiling;
    const auto normalized = [&](const std::string& findings) {
        const auto call = [&](auto y, auto x, Bench& b) {
            RmsNorm(y, x, b.tensor<float>(Doubles(8, 1)), b.tmp(64), 0.0F, tiling);
        };
        return slice(results<float>(Doubles(16, 1), call, findings), 0, 2, 8);
    };
    CHECK(normalized("error:unsupported") == Doubles{77, 77});
    const TensorShape shape({1, 2, 8});
    REQUIRE(GetRmsNormTilingInfo(shape, shape, 64, 4, tiling));
    CHECK(normalized("") == Doubles{1, 1});
    tiling.loopRound = 1;
    CHECK(normalized("error:unsupported") == Doubles{1, 77});
}

TEST_CASE("Sum over several repeats leaves its last count as the mask", "[library]") {
    const uint32_t columns = GENERATE(64, 320);
    const Doubles y = results<float>(Doubles(columns, 1), [&](auto dst, auto src, Bench& b) {
        Sum(b.output<float>(1), src, b.tmp(32), {1, columns, columns});
        Adds<float, false>(dst, src, 1, MASK_PLACEHOLDER, 1, {});
    });
    CHECK(slice(y, 0, 4) == (columns == 64 ? Doubles{2, 2, 2, 2} : Doubles{2, 77, 2, 77}));
}

TEMPLATE_TEST_CASE("Long rows, and reductions that reuse their source, give the right sums", "[library]",
                   Pattern::Reduce::AR, Pattern::Reduce::RA) {
    constexpr bool along_rows = TestType::value == ReducePattern::AR;
    const uint32_t m = 3, k = GENERATE(136, 2504), shape[] = {m, k};
    std::mt19937 random(k);
    const Doubles x = draw(random, size_t{m} * k);
    const Doubles sums = results<float>(
        x, [&](auto dst, auto src, Bench& b) { ReduceSum<float, TestType, true>(dst, src, b.tmp(32), shape, true); });
    const Doubles maxima = results<float>(
        x, [&](auto dst, auto src, Bench& b) { ReduceMax<float, TestType, true>(dst, src, b.tmp(32), shape, true); });
    const Doubles shares =
        results<float>(x, [&](auto dst, auto src, Bench& b) { SoftMax(dst, src, b.tmp(2 * 288), {}, {m, k, m, k}); });
    Errors errors;
    for (size_t i = 0; i < (along_rows ? m : k); ++i) {
        const Doubles line = along_rows ? slice(x, i * k, k) : slice(x, i, m, k);
        errors.add(sums[i], total(line));
        errors.add(maxima[i], largest(line));
        errors.add(total(slice(shares, i % m * k, k)), 1);
    }
    CHECK(errors.worst < tolerance_of<float>);
}

TEMPLATE_TEST_CASE("Broadcast fills from one element, and from a row of any length", "[library]", half, float) {
    const uint32_t m = 11, k = GENERATE(16, 2048), to[] = {m, k}, row[] = {1, k}, element[] = {1, 1};
    std::mt19937 random(k);
    const Doubles x = draw(random, k);
    Doubles rows, filled;
    Bench b;
    REQUIRE(b.run([&] {
                 const auto src = b.tensor<TestType>(x), dst = b.output<TestType>(m * k);
                 Broadcast<TestType, 2, 0>(dst, src, to, row, b.tmp(32));
                 rows = b.read(dst);
                 Broadcast<TestType, 2, 0>(dst, src, to, element, b.tmp(32));
                 filled = b.read(dst);
             }).empty());
    CHECK(slice(rows, size_t{m - 1} * k, k) == x);
    CHECK(filled == Doubles(size_t{m} * k, x[0]));
}

} // namespace davsim::test::rows

// The element-wise functions against <cmath> in double.
#include <algorithm>
#include <limits>
#include <numbers>

#include "ascendc/later_math.h"
#include "ascendc/pipe.h"
#include "ascendc/vector_arithmetic.h"
#include "runtime/library/math_support.h"
#include "tiling/math_tiling.h"

namespace davsim::test::math {
namespace {

using namespace AscendC;
using std::numbers::pi;

constexpr double inf = std::numeric_limits<double>::infinity();
constexpr double nan = std::numeric_limits<double>::quiet_NaN();

/// In units of the last place of T at the size of `exact`, or of `floor` if that is larger.
template <typename T>
double ulps(double got, double exact, double floor = 0) {
    const double nearest = stored<T>(exact);
    if (!std::isfinite(nearest) || !std::isfinite(got)) {
        return got == nearest || (std::isnan(got) && std::isnan(nearest)) ? 0 : inf;
    }
    constexpr bool is_float = std::is_same_v<T, float>;
    const int exponent = std::ilogb(std::max({std::abs(exact), floor, is_float ? 0x1p-126 : 0x1p-14}));
    return std::ldexp(std::abs(got - exact), (is_float ? 23 : 10) - exponent);
}

double digamma(double x) {
    if (x <= 0 && x == std::floor(x)) {
        return x == 0 ? -inf : nan;
    }
    double shift = x < 0 ? -pi / std::tan(pi * (x - std::round(x))) : 0;
    x = x < 0 ? 1 - x : x;
    while (x < 40) {
        shift -= 1 / x;
        x += 1;
    }
    return shift + std::log(x) - 0.5 / x - 1 / (12 * x * x) + 1 / (120 * std::pow(x, 4)) - 1 / (252 * std::pow(x, 6));
}

double swish(double x, double beta) { return x / (1 + std::exp(-beta * x)); }
double gelu(double x) { return 0.5 * x * (1 + std::tanh(std::sqrt(2 / pi) * (x + 0.044715 * x * x * x))); }
double faster_gelu_v2(double x) {
    const double bend = -0.1444 * std::pow(std::min(std::abs(0.7071 * x), 1.769) - 1.769, 2) + 0.5;
    return x * (std::copysign(bend, x) + 0.5);
}

template <typename T>
struct UnaryCase {
    const char* name;
    void (*call)(const LocalTensor<T>&, const LocalTensor<T>&, const Bytes&, uint32_t);
    double (*exact)(double);
    double low;
    double high;
    double float_ulps;
    double floor = 0;        ///< Below this size the error is absolute
    double half_ulps = 0.51; ///< More if it is computed in half
};

#define CASE(call, formula, ...)                                                                                       \
    {#call,                                                                                                            \
     [](const LocalTensor<T>& d, const LocalTensor<T>& s, [[maybe_unused]] const Bytes& t, uint32_t n) { call; },      \
     [](double x) -> double { return formula; }, __VA_ARGS__}
#define NAMED(Name, function, ...) CASE(Name(d, s, t, n), function(x), __VA_ARGS__)

template <typename T>
std::vector<UnaryCase<T>> unary_cases() {
    return {
        NAMED(Sin, std::sin, -65504, 65504, 3, 0.5),
        NAMED(Cos, std::cos, -65504, 65504, 3, 0.5),
        NAMED(Tan, std::tan, -65504, 65504, 5),
        NAMED(Asin, std::asin, -1, 1, 4),
        NAMED(Acos, std::acos, -1, 1, 3),
        NAMED(Atan, std::atan, -50, 50, 3),
        NAMED(Sinh, std::sinh, -90, 90, 4),
        NAMED(Cosh, std::cosh, -90, 90, 4),
        NAMED(Tanh, std::tanh, -12, 12, 3, 0.5),
        NAMED(Asinh, std::asinh, -65504, 65504, 3),
        NAMED(Acosh, std::acosh, 1, 65504, 3),
        NAMED(Acosh, std::acosh, 1, 1.1, 4),
        NAMED(Atanh, std::atanh, -1, 1, 3),
        NAMED(Erf, std::erf, -5, 5, 6),
        NAMED(Erfc, std::erfc, -5, 11, 7),
        NAMED(Lgamma, std::lgamma, 0, 20, 9),
        NAMED(Lgamma, std::lgamma, 0, 60000, 9),
        NAMED(Lgamma, std::lgamma, -20, 0, 12, 1),
        NAMED(Digamma, digamma, 0, 20, 7),
        NAMED(Digamma, digamma, -20, 0, 12, 1),
        NAMED(Log, std::log, 0, 60000, 1),
        NAMED(Log2, std::log2, 0, 60000, 2),
        NAMED(Log10, std::log10, 0, 60000, 2.5, 0, 2.5),
        NAMED(Floor, std::floor, -3000, 3000, 0),
        NAMED(Ceil, std::ceil, -3000, 3000, 0),
        NAMED(Round, std::nearbyint, -3000, 3000, 0),
        NAMED(Trunc, std::trunc, -3000, 3000, 0),
        CASE(Frac(d, s, t, n), x - std::trunc(x), -3000, 3000, 0),
        CASE(Sign(d, s, t, n), (x > 0) - (x < 0), -3, 3, 0),
        CASE((Exp<T, 12>(d, s, t, n)), std::exp(x), -100, 90, 4),
        CASE((Exp<T, 0>(d, s, t, n)), std::exp(x), -100, 90, 1),
        CASE(ClampMax(d, s, t, T(1.5), n), x > 1.5 ? 1.5 : x, -3, 3, 0),
        CASE(ClampMin(d, s, t, T(1.5), n), x < 1.5 ? 1.5 : x, -3, 3, 0),
        CASE(Sigmoid(d, s, t, n), 1 / (1 + std::exp(-x)), -11, 80, 3, 0, 3),
        CASE(Silu(d, s, n), swish(x, 1), -10, 20, 3, 0, 3),
        CASE(Swish(d, s, n, T(0.5)), swish(x, 0.5), -20, 20, 3, 0, 3),
        CASE(Gelu(d, s, t, n), gelu(x), -8, 8, 3, 0.25, 3),
        CASE(FasterGelu(d, s, t, n), swish(x, 1.702), -8, 8, 3, 0.25, 3),
        CASE(FasterGeluV2(d, s, t, n), sizeof(T) == 2 && x == 0 ? nan : faster_gelu_v2(x), -8, 8, 4, 0.25, 4),
    };
}
#undef NAMED
#undef CASE

template <typename T>
Numbers computed(const UnaryCase<T>& unary, const Numbers& x, uint32_t tmp_bytes) {
    return result_of([&] {
        const auto src = filled<T>(0, x);
        const auto dst = blank<T>(1, x.size());
        unary.call(dst, src, temporary(tmp_bytes), x.size());
        return contents(dst);
    });
}

template <typename T>
void check_errors(const Numbers& got, const Numbers& exact, double allowed_ulps, double floor, const Numbers& x,
                  const Numbers& y = {}) {
    size_t worst = 0;
    for (size_t i = 0; i < got.size(); ++i) {
        worst = ulps<T>(got[i], exact[i], floor) > ulps<T>(got[worst], exact[worst], floor) ? i : worst;
    }
    CAPTURE(x[worst], (y.empty() ? 0 : y[worst]), got[worst], exact[worst]);
    CHECK(ulps<T>(got[worst], exact[worst], floor) <= allowed_ulps);
}

template <typename T>
void check_unary(const UnaryCase<T>& unary, const Numbers& x, const Numbers& got) {
    Numbers exact;
    std::ranges::transform(x, std::back_inserter(exact), unary.exact);
    check_errors<T>(got, exact, sizeof(T) == 2 ? std::min(unary.float_ulps, unary.half_ulps) : unary.float_ulps,
                    unary.floor, x);
}

template <typename T, typename Call, typename Exact>
void check_binary(const Numbers& x, const Numbers& y, double allowed_ulps, Call call, Exact exact_of) {
    Numbers exact;
    std::ranges::transform(x, y, std::back_inserter(exact), exact_of);
    const Numbers got = result_of([&] {
        const auto dst = blank<T>(2, x.size());
        call(dst, filled<T>(0, x), filled<T>(1, y));
        return contents(dst);
    });
    check_errors<T>(got, exact, allowed_ulps, 0, x, y);
}

/// Every pair of the values.
std::pair<Numbers, Numbers> crossed(const Numbers& values) {
    std::pair<Numbers, Numbers> pairs;
    for (const double x : values) {
        pairs.first.insert(pairs.first.end(), values.size(), x);
        pairs.second.insert(pairs.second.end(), values.begin(), values.end());
    }
    return pairs;
}

} // namespace

TEMPLATE_TEST_CASE("Functions of one source are accurate over their domains", "[math]", float, half) {
    for (const auto& unary : unary_cases<TestType>()) {
        CAPTURE(unary.name, unary.low);
        const Numbers x = drawn<TestType>(4003, unary.low, unary.high, 1, 24);
        check_unary(unary, x, computed(unary, x, 100'000));
    }
}

TEMPLATE_TEST_CASE("Little scratch changes no value", "[math]", float, half) {
    for (const auto& unary : unary_cases<TestType>()) {
        CAPTURE(unary.name);
        const Numbers x = drawn<TestType>(77, unary.low, unary.high, 2);
        check_errors<TestType>(computed(unary, x, 1024), computed(unary, x, 100'000), 0, 0, x);
    }
}

TEMPLATE_TEST_CASE("Functions give the special values of the C library", "[math]", float, half) {
    for (const auto& unary : unary_cases<TestType>()) {
        CAPTURE(unary.name);
        Numbers x = {0, nan, inf, -inf, 1, -1, 2, -2, 2.5, -0.5, stored<TestType>(1e-30)};
        if (unary.high != 65504 || unary.name[0] == 'A') {
            x.push_back(stored<TestType>(1e30));
        }
        // Its sign is a quotient, which infinity lacks.
        if (std::string_view(unary.name).starts_with("FasterGeluV2")) {
            x = {nan, 1, -1, 2.5, -0.5};
        }
        const Numbers got = computed(unary, x, 100'000);
        check_unary(unary, x, got);
    }
    const Numbers zeros = result_of([] {
        const auto x = filled<TestType>(0, {-0.0}), y = blank<TestType>(1, 1);
        Asin(y, x), Atan(x, y), Sinh(y, x), Asinh(x, y), Atanh(y, x), Erf(x, y);
        return contents(x);
    });
    CHECK((zeros[0] == 0 && std::signbit(zeros[0])));
}

TEST_CASE("Functions with temporary space may write over their source", "[math]") {
    const auto twice = [](auto call) {
        const Numbers y = result_of([&] {
            const auto x = filled<float>(0, {-1.25}), apart = blank<float>(1, 1);
            call(apart, x);
            call(x, x);
            return Numbers{apart.GetValue(0), x.GetValue(0)};
        });
        CHECK(y[0] == y[1]);
    };
    twice([](auto y, auto x) { Gelu(y, x, temporary(32 * 8), 1); });
    twice([](auto y, auto x) { FasterGelu(y, x, temporary(32 * 4), 1); });
    twice([](auto y, auto x) { FasterGeluV2(y, x, temporary(32 * 12), 1); });
}

TEMPLATE_TEST_CASE("Power follows pow", "[math]", float, half) {
    using T = TestType;
    const auto power = [](auto d, auto a, auto b) { Power(d, a, b, temporary(20'000)); };
    const auto exact = [](double x, double y) { return std::pow(x, y); };
    const double allowed = std::is_same_v<T, half> ? 0.51 : 150; // The error of y ln x is the result's relative error
    check_binary<T>(drawn<T>(3000, 0, 60000, 1, 40), drawn<T>(3000, -8, 8, 2, 4), allowed, power, exact);
    const auto [x, y] = crossed({0, -0.0, 1, -1, 2, -2, 3, -3, 0.5, -0.5, 2.5, 1000, -1001, inf, -inf, nan});
    check_binary<T>(x, y, allowed, power, exact);

    const Numbers some = drawn<T>(100, -4, 4);
    check_binary<T>(
        some, Numbers(100, 3), allowed, [](auto d, auto a, auto) { Power(d, a, T(3), temporary(1280)); }, exact);
    check_binary<T>(
        Numbers(100, 10), some, allowed, [](auto d, auto, auto b) { Power(d, T(10), b, temporary(1280), 100); }, exact);
}

TEST_CASE("Power on integers is exact, and wraps", "[math]") {
    CHECK(result_of([] {
              const auto dst = blank<int32_t>(2, 9);
              Power(dst, filled<int32_t>(0, {3, -2, 0, 0, 5, -1, 1, 3, -1}),
                    filled<int32_t>(1, {19, 31, 0, 4, -1, -3, -8, 21, 1e9}), temporary(4096));
              return contents(dst);
          }) == Numbers{1162261467, -2147483648.0, 1, 0, 0, -1, 1, 1870418611, 1});
}

TEMPLATE_TEST_CASE("Fmod is exact", "[math]", float, half) {
    using T = TestType;
    const auto call = [](auto d, auto a, auto b) { Fmod(d, a, b, temporary(20'000)); };
    const auto exact = [](double x, double y) { return std::fmod(x, y); };
    check_binary<T>(drawn<T>(4000, -60000, 60000, 1, 4), drawn<T>(4000, 1e-4, 30, 2, 16), 0, call, exact);
    const auto [x, y] = crossed({0, 1, -1, 3, -7.5, 0.125, 65504, inf, -inf, nan});
    check_binary<T>(x, y, 0, call, exact);
}

TEMPLATE_TEST_CASE("Gated units activate their second source", "[math]", float, half) {
    using T = TestType;
    const Numbers x = drawn<T>(301, -4, 4, 1);
    const Numbers y = drawn<T>(301, -1, 4, 2);
    check_binary<T>(
        x, y, 5, [](auto d, auto a, auto b) { GeGLU(d, a, b, temporary(512)); },
        [](double a, double b) { return a * gelu(b); });
    check_binary<T>(
        x, y, 4, [](auto d, auto a, auto b) { SwiGLU(d, a, b, 1.5F, temporary(512)); },
        [](double a, double b) { return a * swish(b, 1.5); });
    check_binary<T>(
        x, y, 0.5, [](auto d, auto a, auto b) { ReGlu(d, a, b, temporary(512), 301); },
        [](double a, double b) { return a * std::max(b, 0.0); });
}

TEST_CASE("Xor, and Axpy from half into float, are exact", "[math]") {
    const Numbers x = drawn<uint16_t>(99, 0, 65535, 1);
    const Numbers y = drawn<uint16_t>(99, 0, 65535, 2);
    Numbers exact;
    std::ranges::transform(x, y, std::back_inserter(exact), [](int a, int b) { return a ^ b; });
    CHECK(exact == result_of([&] {
              Xor(blank<uint16_t>(2, 99), filled<uint16_t>(0, x), filled<uint16_t>(1, y), temporary(128));
              return contents(blank<uint16_t>(2, 99));
          }));
    CHECK(result_of([] {
              const auto sum = filled<float>(0, {0.25, 1, 7});
              Axpy(sum, filled<half>(1, {60000, -3, 5}), half(4), temporary(256), 2);
              return contents(sum);
          }) == Numbers{240000.25, -11, 7});
}

TEST_CASE("A call writes only its count, and leaves a full mask in normal mode", "[math]") {
    CHECK(result_of([] {
              const auto x = filled<float>(0, {0, 0, 5, 5});
              SetMaskCount();
              SetVectorMask<float, MaskMode::COUNTER>(1);
              Cosh(x, x, temporary(512), 2);
              filled<float>(1, Numbers(64, 1));
              Adds<float, false>(blank<float>(1, 64), blank<float>(1, 64), 1, MASK_PLACEHOLDER, 1, {});
              return Numbers{x.GetValue(1), x.GetValue(2), blank<float>(1, 64).GetValue(63)};
          }) == Numbers{1, 5, 2});
}

TEST_CASE("The host's largest size gives one pass, and its smallest a pass for each repeat", "[math]") {
    uint32_t most = 0;
    uint32_t least = 0;
    GetErfMaxMinTmpSize(ge::Shape({8, 160}), sizeof(half), false, most, least);
    const auto instructions = [](uint32_t tmp_bytes) {
        return result_of([&] {
            const auto x = filled<half>(0, Numbers(1280, 1));
            const uint64_t before = instructions_issued();
            Erf(blank<half>(1, 1280), x, temporary(tmp_bytes));
            return Numbers{static_cast<double>(instructions_issued() - before)};
        })[0];
    };
    CHECK(instructions(most) == instructions(100'000));
    const double one_pass = instructions(most - block_bytes) - instructions(most);
    CHECK(one_pass > 0);
    CHECK(instructions(least) == instructions(most) + 9 * one_pass);
}

TEST_CASE("What a function cannot do stops the kernel by name", "[math]") {
    CHECK_THAT(refusal_of([] { Erf(blank<float>(0, 8), filled<float>(1, {1}), temporary(32)); }),
               ContainsSubstring("capacity: Erf needs at least") && ContainsSubstring("its temporary tensor has 32"));
    CHECK_THAT(refusal_of([] {
                   TPipe pipe;
                   TBuf<> everything;
                   pipe.InitBuffer(everything, memory_bytes(Memory::Ub));
                   Floor(everything.Get<float>(8), filled<float>(1, {1}), 1); // Needs none
                   Tanh(everything.Get<float>(8), filled<float>(1, {1}));
               }),
               ContainsSubstring("capacity: Tanh") && ContainsSubstring("0 bytes of UB are unallocated"));
    CHECK_THAT(refusal_of([] { Rint(blank<float>(0, 8), blank<float>(1, 8), 8); }),
               ContainsSubstring("unsupported: Rint"));
    static constexpr ClampConfig clamp{false};
    CHECK_THAT(refusal_of([] { Clamp<clamp, float>(blank<float>(0, 8), blank<float>(1, 8), 0, 1, 8); }),
               ContainsSubstring("unsupported: Clamp"));
    static constexpr SinConfig any_size{SinAlgo::RADIAN_REDUCTION};
    CHECK_THAT(refusal_of([] { Sin<float, false, any_size>(blank<float>(0, 8), blank<float>(1, 8)); }),
               ContainsSubstring("Sin with a choice of algorithm"));
}

} // namespace davsim::test::math

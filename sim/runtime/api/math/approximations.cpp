// The coefficients are minimax fits of the relative error, highest power first. The Vector unit rounds each product,
// so where one must be exact its factors are cut to 12 bits.
#include "runtime/api/math/approximations.h"

#include <cmath>
#include <initializer_list>
#include <limits>
#include <numbers>

namespace davsim::ascendc::approximations {
namespace {

using std::numbers::ln2;
using std::numbers::pi;
using Coefficients = std::initializer_list<double>;

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

Value polynomial(Value x, Coefficients coefficients) {
    const double* next = coefficients.begin();
    Value sum = x * next[0] + next[1];
    for (next += 2; next != coefficients.end(); ++next) {
        sum = sum * x + *next;
    }
    return sum;
}

Value rational(Value x, Coefficients numerator, Coefficients denominator) {
    const Value above = polynomial(x, numerator);
    return above / polynomial(x, denominator);
}

Value odd_polynomial(Value x, Coefficients coefficients) { return polynomial(square(x), coefficients) * x; }

Value with_sign_of(Value magnitude, Value x) { return magnitude | (x >> 31 << 31); }
Value leading_12_bits(Value x) { return x >> 12 << 12; }
Value nearest(Value x) { return whole(x, Rounding::NearestEven); }

/// As `nearest` for small numbers, but never -0, so that the reduced argument keeps the sign of a zero.
Value nearest_count(Value x) { return x + 0x1.8p23 - 0x1.8p23; }

/// x - turns * pi * scale. Pi is in pieces of 8 bits, so that `turns` may have 16.
Value reduced(Value x, Value turns, double scale) {
    for (const double piece : {0x1.92p1, 0x1.fap-11, 0x1.54p-19, 0x1.1p-29, 0x1.68p-38, 0x1.84698ap-47}) {
        x = axpy(x, turns, -piece * scale);
    }
    return x;
}

/// 1 for an even k, and -1 for an odd one.
Value parity(Value k) { return axpy(whole(k * 0.5, Rounding::Floor) * 4, k, -2) + 1; }

/// Within pi/2 of 0.
Value near_sin(Value x) { return odd_polynomial(x, {2.60402365e-06, -0.000198088474, 0.00833305655, -0.166666592, 1}); }

/// asin(a) up to 1/2, and acos(a) / 2 above.
Value folded_asin(Value a) {
    return odd_polynomial(min(a, sqrt(a * -0.5 + 0.5)),
                          {0.0421663027, 0.0241795177, 0.0454703755, 0.0749529765, 0.166667525, 1});
}

/// ln(1 + t), corrected for what the sum loses.
Value ln_1_plus(Value t) {
    const Value sum = t + 1;
    const Value correction = (t - (sum - 1)) / sum;
    return ln(sum) + correction;
}

/// Above this, asinh and acosh grow as ln does, and a square might overflow.
constexpr double logarithmic_from = 0x1p20;
Value logarithmic_rest(Value x) { return ln(max(x * (1 / logarithmic_from), 1)); }

/// Above this, lgamma and digamma use Stirling's series.
constexpr double stirling_from = 8;

Value positive_lgamma(Value a) {
    const Condition below_1 = a < 1;
    const Value t = where(below_1, a, a - 1);
    const Value fit = rational(t, {5.43957617e-05, 0.0145381874, 0.209856214, 0.689179976, 0.577215648},
                               {0.00430600715, 0.120949288, 0.782139576, 1.61885787, 1});
    const Value small = fit * t * (t - 1) - ln(min(a, 1));
    const Value series = odd_polynomial(1 / a, {-1.0 / 360, 1.0 / 12}) + 0.418938533204672742;
    return where(a < stirling_from, small, (ln(a) - 1) * (a - 0.5) + series);
}

Value positive_digamma(Value a) {
    const Value fit = rational(a, {0.00570220594, 0.197727327, 1.20558441, 1.91508934, 0.684166727},
                               {0.00104657777, 0.0625657604, 0.604248274, 1.53778047, 1});
    const Value small = fit * (a - 0x1.762d86p0 - 1.2438149843e-8) / a; // The function's zero, in two parts
    const Value inverse = 1 / a;
    const Value series = polynomial(inverse, {1.0 / 120, 0, -1.0 / 12, -0.5}) * inverse;
    return where(a < stirling_from, small, series + ln(a));
}

/// exp(y * ln(a)), with the product kept in two parts. `logarithm` is ln(a) in one.
Value precise_power(Value a, Value logarithm, Value y) {
    constexpr double ln2_high = 0x1.62e4p-1;
    const Value twos = nearest(min(max(logarithm * (1 / ln2), -126), 126));
    const Value high = leading_12_bits(logarithm);
    // The product takes the exponent field's bits as a float.
    const Value ln_rest = ln(a * ((127 - twos).to(DataType::I32) << 23));
    const Value low = axpy(twos * ln2_high - high + ln_rest, twos, ln2 - ln2_high);
    const Value y_high = leading_12_bits(y);
    const Value small_part = low * y + (y - y_high) * high;
    return exp(y_high * high) * exp(small_part);
}

} // namespace

Value sin(Value x) {
    const Value k = nearest_count(x * (1 / pi));
    const Value r = reduced(x, k, 1);
    return min(max(near_sin(r * parity(k)), -1), 1);
}

Value cos(Value x) {
    const Value k = whole(x * (1 / pi), Rounding::Floor) + 1;
    const Value r = reduced(x, k - 0.5, 1);
    return min(max(near_sin(r * parity(k)), -1), 1);
}

Value tan(Value x) {
    const Value k = nearest_count(x * (2 / pi));
    const Value t = odd_polynomial(
        reduced(x, k, 0.5), {0.00963754662, 0.00269633067, 0.0246924612, 0.0533383522, 0.13339672, 0.333331235, 1});
    const Condition even = parity(k) > 0;
    return where(even, t, -1 / t);
}

Value asin(Value x) {
    const Value a = abs(x);
    const Value p = folded_asin(a);
    return with_sign_of(where(a > 0.5, p * -2 + pi / 2, p), x);
}

Value acos(Value x) {
    const Value p = with_sign_of(folded_asin(abs(x)), x);
    const Value twice = p + p;
    const Value outer = where(x < 0, twice + pi, twice);
    return where(abs(x) > 0.5, outer, pi / 2 - p);
}

Value atan(Value x) {
    const Value a = abs(x);
    const Value p = odd_polynomial(min(a, 1 / a), {0.00292068007, -0.0163678795, 0.0432117822, -0.0755220767,
                                                   0.106660016, -0.142110545, 0.199937727, -0.333331527, 1});
    return with_sign_of(where(a > 1, pi / 2 - p, p), x);
}

// Both square exp(x / 2), because exp(x) overflows before they do.
Value sinh(Value x) {
    const Value root = exp(abs(x) * 0.5);
    const Value half_exp = root * 0.5 * root;
    const Value large = with_sign_of(half_exp - 0.25 / half_exp, x);
    const Value small = odd_polynomial(x, {0.000203721948, 0.00833028371, 0.16666716, 1});
    return where(abs(x) < 1, small, large);
}

Value cosh(Value x) {
    const Value root = exp(abs(x) * 0.5);
    const Value half_exp = root * 0.5 * root;
    return half_exp + 0.25 / half_exp;
}

/// (e - 1) / (e + 1) is the tanh of ln(e) / 2, whatever the rounding of e. Near 0 the ratio to x puts that right.
Value tanh(Value x) {
    const Value twice = min(max(x, -10), 10) * 2;
    const Value e = exp(twice);
    const Value ratio = twice / ln(e);
    const Value corrected = (e - 1) / (e + 1) * ratio;
    return where(unequal(e, 1), corrected, x);
}

Value asinh(Value x) {
    const Value a = min(abs(x), logarithmic_from);
    const Value a2 = square(a);
    const Value bounded = ln_1_plus(a2 / (sqrt(a2 + 1) + 1) + a);
    return with_sign_of(bounded + logarithmic_rest(abs(x)), x);
}

Value acosh(Value x) {
    const Value above_1 = min(x, logarithmic_from) - 1;
    const Value bounded = ln_1_plus(sqrt(above_1) * sqrt(above_1 + 2) + above_1);
    return bounded + logarithmic_rest(x);
}

Value atanh(Value x) {
    const Value a = abs(x);
    const Value finite = ln_1_plus((a + a) / (1 - a)) * 0.5;
    return with_sign_of(where(unequal(a, 1), finite, infinity), x);
}

Value erf(Value x) {
    const Value bounded = min(max(x, -3.92), 3.92); // From here on the result rounds to 1
    const Value fit =
        rational(square(bounded), {2.0500853e-06, 0.000284883807, 0.00376565143, 0.0527488298, 0.190407229, 1.12837915},
                 {3.80917514e-05, 0.00116254446, 0.0149692851, 0.114109432, 0.502076754, 1});
    return min(max(fit * bounded, -1), 1);
}

Value erfc(Value x) {
    const Value a = min(abs(x), 10.1); // From here on the result rounds to 0
    const Value scaled = rational(a, {0.0327983458, 0.229227473, 0.7316223, 1.23842773, 1},
                                  {0.0581328556, 0.406321517, 1.3254025, 2.4022692, 2.36680747, 1});
    const Value high = leading_12_bits(a);
    const Value partial = scaled * exp((high - a) * (high + a));
    const Value positive = partial * exp(-square(high));
    return where(x < 0, 2 - positive, positive);
}

Value lgamma(Value x) {
    const Value a = abs(x);
    const Value positive = positive_lgamma(a);
    const Value ln_sine = ln(near_sin(abs(a - nearest(a)) * pi) * (1 / pi));
    const Value reflected = -(ln_sine + ln(a) + positive);
    const Value finite = where(x < 0, reflected, positive);
    return where(unequal(a, infinity), finite, infinity);
}

Value digamma(Value x) {
    const Value positive = positive_digamma(where(x < 0, 1 - x, x));
    const Value offset = x - nearest(x);
    const Value cosine = near_sin((0.5 - abs(offset)) * pi);
    const Value reflected = axpy(positive, cosine / near_sin(offset * pi), -pi);
    const Value negative = where(unequal(offset, 0), reflected, not_a_number);
    return where(x < 0, negative, positive);
}

Value exp_by_series(Value x, int degree) {
    const Value bounded = min(max(x, -110), 90); // Beyond these a float is 0 or infinite anyway
    const Value whole_part = whole(bounded, Rounding::Floor);
    const Value fraction = bounded - whole_part;
    const auto coefficient = [](int n) { return std::exp(-std::lgamma(n + 1.0)); };
    Value sum = fraction * coefficient(degree);
    for (int n = degree - 1; n > 0; --n) {
        sum = (sum + coefficient(n)) * fraction;
    }
    return (sum + 1) * exp(whole_part);
}

Value power(Value base, Value exponent) {
    const Value a = abs(base);
    const Value logarithm = ln(a);
    const Value precise = precise_power(a, logarithm, exponent);
    // The plain product serves where the result is 0, 1, infinite or NaN.
    const Value unless_base_1 = where(unequal(logarithm, 0), logarithm * exponent, 0);
    const Value product = where(unequal(exponent, 0), unless_base_1, 0);
    const Value size = abs(product);
    const Condition ordinary = (104 - size) * size > 0;
    const Value magnitude = where(ordinary, precise, exp(product));

    const Value halved = exponent * 0.5;
    const Condition odd = equal(abs(halved - nearest(halved)), 0.5);
    const Value result = where(odd, with_sign_of(magnitude, base), magnitude);
    // A finite negative base has no fractional power. The Axpy turns an infinite one into NaN, which is not below 0.
    const Value bounded = min(abs(exponent), 0x1p24);
    const Condition fractional = unequal(bounded - nearest(bounded), 0);
    const Value rooted = where(fractional, axpy(base, base, 0), 0);
    const Condition complex = rooted < 0;
    return where(complex, base.formula->constant(DataType::F32, not_a_number), result);
}

Value integer_power(Value base, Value exponent) {
    const Condition is_unit = equal(square(min(max(base, -2), 2)), 1);
    const Value inverse = where(is_unit, base, 0);
    Value factor = where(equal(exponent >> 31, 0), base, inverse);
    Value result = where(equal(exponent << 31, 0), base.formula->constant(DataType::I32, 1), factor);
    for (int bit = 1; bit < 32; ++bit) {
        factor = square(factor);
        const Condition skipped = equal(exponent >> bit << 31, 0);
        result = where(skipped, result, result * factor);
    }
    return result;
}

Value fmod(Value dividend, Value divisor, int rounds) {
    const Value b = abs(divisor);
    const Value high = leading_12_bits(b);
    const Value low = b - high;
    Value rest = abs(dividend);
    for (int round = 0; round < rounds; ++round) {
        const Value quotient = leading_12_bits(whole(rest / b, Rounding::Trunc));
        rest = rest - quotient * high;
        rest = rest - quotient * low;
    }
    // A quotient that was rounded up has taken one divisor too many.
    const Value remainder = with_sign_of(where(rest < 0, rest + b, rest), dividend);
    return where(abs(dividend) < b, dividend, remainder);
}

} // namespace davsim::ascendc::approximations

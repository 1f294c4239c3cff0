// Elementary functions by range reduction and polynomials. Each brings its argument into a small range with an
// identity, evaluates a polynomial or a quotient of two there, and undoes the reduction. A Vector instruction cannot
// branch, so where there are two ranges both are computed and `where` selects.
//
// Sin, Cos, Tanh, Erf and Power follow the methods of the vendor's library, instruction for instruction. The
// coefficients are minimax fits of the relative error, highest power first. The Vector unit rounds each product, so
// where one must be exact its factors are cut to 12 bits.
//
// The named values fix the order of the instructions, as formula.h asks.
#include "runtime/api/math/approximations.h"

#include <cmath>
#include <initializer_list>
#include <limits>
#include <numbers>

namespace davsim::ascendc::approximations {
namespace {

using std::numbers::pi;
using Coefficients = std::initializer_list<double>;

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

/// Horner's rule.
Value polynomial(Value x, Coefficients coefficients) {
    const double* next = coefficients.begin();
    Value sum = (next[0] == 1 ? x : x * next[0]) + next[1];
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

/// `magnitude` must not be negative.
Value with_sign_of(Value magnitude, Value x) { return magnitude | (x >> 31 << 31); }
Value leading_12_bits(Value x) { return x >> 12 << 12; }
Value nearest(Value x) { return whole(x, Rounding::NearestEven); }

/// Parts that add up to pi. Each but the last has 8 significant bits, so its product with a whole number of 16 bits is
/// exact in a float.
constexpr double pi_in_4_parts[] = {0x1.92p1, 0x1.fap-11, 0x1.54p-19, 0x1.10b4611a62633p-29};
constexpr double pi_in_5_parts[] = {0x1.92p1, 0x1.fap-11, 0x1.54p-19, 0x1.1p-29, 0x1.68c234c4c6629p-38};

/// Cody-Waite reduction: x - turns * the sum of the parts, one part at a time.
Value reduced(Value x, Value turns, std::span<const double> parts) {
    for (const double part : parts) {
        x = x - turns * part;
    }
    return x;
}

/// 1 for an even k, and -1 for an odd one.
Value parity(Value k) {
    const Value twice_even = whole(k * 0.5, Rounding::Floor) * 4;
    return twice_even + k * -2 + 1;
}

/// sin(x), for an x within pi / 2 of 0.
Value near_sin(Value x) { return odd_polynomial(x, {2.60402365e-06, -0.000198088474, 0.00833305655, -0.166666592, 1}); }

/// asin(a) for an a up to 1/2, and acos(a) / 2 for a larger one.
Value folded_asin(Value a) {
    return odd_polynomial(min(a, sqrt(a * -0.5 + 0.5)),
                          {0.0421663027, 0.0241795177, 0.0454703755, 0.0749529765, 0.166667525, 1});
}

/// ln(1 + t), with a correction for the bits of t that the sum rounds away.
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
    const Value pole = ln(min(a, 1));
    const Value from_second_zero = t - 1;
    const Value small = fit * t * from_second_zero - pole;
    const Value series = odd_polynomial(1 / a, {-1.0 / 360, 1.0 / 12}) + 0.418938533204672742;
    const Value factor = a - 0.5;
    const Value large = (ln(a) - 1) * factor + series;
    return where(a < stirling_from, small, large);
}

Value positive_digamma(Value a) {
    const Value fit = rational(a, {0.00570220594, 0.197727327, 1.20558441, 1.91508934, 0.684166727},
                               {0.00104657777, 0.0625657604, 0.604248274, 1.53778047, 1});
    const Value small = fit * (a - 0x1.762d86p0 - 1.2438149843e-8) / a; // The function's zero, in two parts
    const Value inverse = 1 / a;
    const Value series = polynomial(inverse, {1.0 / 120, 0, -1.0 / 12, -0.5}) * inverse;
    const Value large = series + ln(a);
    return where(a < stirling_from, small, large);
}

} // namespace

/// sin(x) = (-1)^k sin(x - k pi)
Value sin(Value x) {
    const Value k = nearest(x * (1 / pi));
    const Value r = reduced(x, k, pi_in_4_parts);
    return near_sin(r * parity(k));
}

/// sin(x + pi / 2). The pi / 2 is added in two parts, each at a point of the reduction where the sum is exact.
Value cos(Value x) {
    const std::span<const double> parts = pi_in_5_parts;
    const Value k = nearest(x * (1 / pi) + 0.5);
    const Value coarse = reduced(x, k, parts.first(1)) + parts[0] / 2;
    const Value r = reduced(coarse, k, parts.subspan(1)) + (pi - parts[0]) / 2;
    return min(max(near_sin(r * parity(k)), -1), 1);
}

Value tan(Value x) {
    const Value k = nearest(x * (2 / pi));
    const Value t = odd_polynomial(reduced(x, k * 0.5, pi_in_5_parts), {0.00963754662, 0.00269633067, 0.0246924612,
                                                                        0.0533383522, 0.13339672, 0.333331235, 1});
    const Condition even = parity(k) > 0;
    return where(even, t, -1 / t);
}

Value asin(Value x) {
    const Value a = abs(x);
    const Value p = folded_asin(a);
    const Value outer = p * -2 + pi / 2;
    return with_sign_of(where(a > 0.5, outer, p), x);
}

Value acos(Value x) {
    const Value p = with_sign_of(folded_asin(abs(x)), x);
    const Value twice = p + p;
    const Value reflected = twice + pi;
    const Value outer = where(x < 0, reflected, twice);
    const Value inner = pi / 2 - p;
    return where(abs(x) > 0.5, outer, inner);
}

Value atan(Value x) {
    const Value a = abs(x);
    const Value p = odd_polynomial(min(a, 1 / a), {0.00292068007, -0.0163678795, 0.0432117822, -0.0755220767,
                                                   0.106660016, -0.142110545, 0.199937727, -0.333331527, 1});
    const Value outer = pi / 2 - p;
    return with_sign_of(where(a > 1, outer, p), x);
}

// sinh and cosh square exp(x / 2), because exp(x) overflows before they do.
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

Value tanh(Value x) {
    const Value e = exp(max(min(x, 8.8), -8.8) * 2);
    const Value above = e - 1;
    return above / (e + 1);
}

Value asinh(Value x) {
    const Value a = min(abs(x), logarithmic_from);
    const Value a2 = square(a);
    const Value bounded = ln_1_plus(a2 / (sqrt(a2 + 1) + 1) + a);
    return with_sign_of(bounded + logarithmic_rest(abs(x)), x);
}

Value acosh(Value x) {
    const Value above_1 = min(x, logarithmic_from) - 1;
    const Value root = sqrt(above_1 + 2);
    const Value bounded = ln_1_plus(sqrt(above_1) * root + above_1);
    return bounded + logarithmic_rest(x);
}

Value atanh(Value x) {
    const Value a = abs(x);
    const Value below_1 = 1 - a;
    const Value finite = ln_1_plus((a + a) / below_1) * 0.5;
    return with_sign_of(where(unequal(a, 1), finite, infinity), x);
}

Value erf(Value x) {
    const Value bounded = min(max(x, -3.92), 3.92); // From here on the result rounds to 1
    const Value x2 = square(bounded);
    const Value above =
        polynomial(x2, {0.053819665, 7.47888444, 98.857398, 1384.78353, 4998.64727, 29622.6639}) * bounded;
    return above / polynomial(x2, {1, 30.5195854, 392.979702, 2995.64677, 13180.7212, 26252.4028});
}

Value erfc(Value x) {
    const Value a = min(abs(x), 10.1); // From here on the result rounds to 0
    const Value scaled = rational(a, {0.0327983458, 0.229227473, 0.7316223, 1.23842773, 1},
                                  {0.0581328556, 0.406321517, 1.3254025, 2.4022692, 2.36680747, 1});
    const Value high = leading_12_bits(a);
    const Value sum = high + a;
    const Value partial = scaled * exp((high - a) * sum);
    const Value positive = partial * exp(-square(high));
    const Value reflected = 2 - positive;
    return where(x < 0, reflected, positive);
}

/// A negative x goes through Euler's reflection formula, here and in digamma.
Value lgamma(Value x) {
    const Value a = abs(x);
    const Value positive = positive_lgamma(a);
    const Value ln_sine = ln(near_sin(abs(a - nearest(a)) * pi) * (1 / pi));
    const Value reflected = -(ln_sine + ln(a) + positive);
    const Value finite = where(x < 0, reflected, positive);
    return where(unequal(a, infinity), finite, infinity);
}

Value digamma(Value x) {
    const Value mirrored = 1 - x;
    const Value positive = positive_digamma(where(x < 0, mirrored, x));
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
    const Value scale = exp(whole_part);
    return (sum + 1) * scale;
}

/// exp(exponent * ln |base|), followed by selects for the sign and the special cases.
Value power(Value base, Value exponent) {
    const auto integer_near = [](Value x) { return x.to(DataType::I32).to(DataType::F32); };
    // 0 times infinity is 0 here, so that a base of 1 or an exponent of 0 gives 1.
    const Value logarithm = ln(abs(base));
    const Condition base_counts = unequal(logarithm, 0);
    const Value product = where(base_counts, logarithm * exponent, 0);
    const Value magnitude = exp(where(unequal(exponent, 0), product, 0));

    const Condition has_sign_bit = unequal(base >> 31 << 30, 0);
    const Value if_odd = where(has_sign_bit, -magnitude, magnitude);
    const Condition odd = equal(abs(exponent - integer_near(exponent * 0.5) * 2), 1);
    const Value result = where(odd, if_odd, magnitude);

    // A finite negative base has no fractional power. The product turns an infinite one into NaN, which is not below 0.
    const Value bounded = min(abs(exponent), 0x1p24);
    const Condition fractional = unequal(bounded - integer_near(bounded), 0);
    const Condition complex = where(fractional, base * 0 + base, 0) < 0;
    return where(complex, base.formula->constant(DataType::F32, not_a_number), result);
}

/// Long division. Each round subtracts the leading 12 bits of the quotient times the divisor. The divisor is split in
/// two halves of 12 bits, so both products are exact.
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
    const Value restored = rest + b;
    const Value remainder = with_sign_of(where(rest < 0, restored, rest), dividend);
    return where(abs(dividend) < b, dividend, remainder);
}

} // namespace davsim::ascendc::approximations

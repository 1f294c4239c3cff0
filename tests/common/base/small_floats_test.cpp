#include "davsim/small_floats.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <sstream>
#include <vector>

#include "common/base/files.h"
#include "support/catch.h"
#include "support/paths.h"

namespace davsim {
namespace {

struct Reference {
    std::vector<float> values;
    std::vector<uint32_t> least; ///< The bits of the least positive float that narrows to this code, or a higher one
};

Reference reference_of(const std::string& wanted) {
    std::istringstream lines(read_file(test::source_dir() / "tests/common/base/fixtures/small_floats.txt"));
    std::string name;
    std::getline(lines, name);
    Reference reference;
    for (uint32_t code = 0, value = 0, least = 0; lines >> name >> std::hex >> code >> value >> least;) {
        if (name == wanted) {
            reference.values.push_back(bits_to_float(value));
            reference.least.push_back(least);
        }
    }
    return reference;
}

/// The finite values from 0 up.
std::vector<float> magnitudes_of(DataType type) {
    std::vector<float> values;
    for (unsigned bits = 0; bits < 1U << (bits_of(type) - 1); ++bits) {
        if (const float value = small_float_value(type, bits); std::isfinite(value)) {
            values.push_back(value);
        }
    }
    std::ranges::sort(values);
    return values;
}

TEST_CASE("Small floats agree with ml_dtypes on every code, every boundary, and every 16-bit float") {
    const auto [name, type] = GENERATE(table<std::string, DataType>({{"float8_e4m3fn", DataType::F8E4M3},
                                                                     {"float8_e5m2", DataType::F8E5M2},
                                                                     {"float8_e8m0fnu", DataType::F8E8M0},
                                                                     {"float4_e2m1fn", DataType::F4E2M1}}));
    const Reference reference = reference_of(name);
    REQUIRE(reference.values.size() == 1U << bits_of(type));
    std::vector<uint32_t> inputs;
    for (unsigned code = 0; code < reference.values.size(); ++code) {
        const float value = small_float_value(type, code);
        CHECK((std::isnan(value) ? std::isnan(reference.values[code])
                                 : float_to_bits(value) == float_to_bits(reference.values[code])));
        inputs.insert(inputs.end(), {reference.least[code] - 1, reference.least[code]});
    }
    for (uint32_t bits = 0; bits < 0x8000; ++bits) {
        inputs.insert(inputs.end(), {bits << 16, float_to_bits(half_bits_to_float(bits))});
    }
    // ml_dtypes rounds every subnormal float above the least scale upwards, and not to the nearest scale.
    const uint32_t lowest = type == DataType::F8E8M0 ? 0x00800000 : 1;
    const unsigned sign = type == DataType::F8E8M0 ? 0 : 1U << (bits_of(type) - 1);
    unsigned wrong = 0;
    for (const uint32_t bits : inputs) {
        if (bits >= lowest && bits <= 0x7f800000) {
            const auto code = std::ranges::upper_bound(reference.least, bits) - reference.least.begin() - 1;
            wrong += small_float_bits(type, bits_to_float(bits)) != code ? 1 : 0;
            wrong += small_float_bits(type, -bits_to_float(bits)) != (code | sign) ? 1 : 0;
        }
    }
    CHECK(wrong == 0);
}

TEST_CASE("HiF8 has the manual's fields") {
    std::map<unsigned, float> expected{{0x00, 0}};
    for (int mantissa = 1; mantissa < 8; ++mantissa) {
        expected[mantissa] = std::ldexp(1.0F, mantissa - 23);
    }
    struct Fields {
        unsigned dot;
        int exponent_bits;
        int mantissa_bits;
    };
    for (const auto [dot, e, m] : {Fields{0b0001, 0, 3}, {0b001, 1, 3}, {0b01, 2, 3}, {0b10, 3, 2}, {0b11, 4, 1}}) {
        for (int field = 0; field < 1 << e; ++field) {
            const int size = e == 0 ? 0 : field | 1 << (e - 1);
            const int exponent = e != 0 && field >> (e - 1) != 0 ? -size : size;
            for (int mantissa = 0; mantissa < 1 << m; ++mantissa) {
                expected[(dot << e | field) << m | mantissa] = std::ldexp(1 + std::ldexp(mantissa, -m), exponent);
            }
        }
    }
    expected[0x6f] = INFINITY;
    REQUIRE(expected.size() == 128);
    for (const auto& [bits, value] : expected) {
        CHECK(small_float_value(DataType::HiF8, bits) == value);
        CHECK(small_float_bits(DataType::HiF8, value) == bits);
        CHECK((bits == 0 || small_float_value(DataType::HiF8, bits | 0x80) == -value));
    }
    CHECK(std::isnan(small_float_value(DataType::HiF8, 0x80)));
    CHECK(small_float_bits(DataType::HiF8, NAN) == 0x80);
    CHECK(small_float_bits(DataType::HiF8, -0.0) == 0);
    CHECK(small_float_bits(DataType::HiF8, 40959, Rounding::NearestAway) == 0x6e);
    CHECK(small_float_bits(DataType::HiF8, 40960, Rounding::NearestAway) == 0x6f);
    CHECK(small_float_bits(DataType::HiF8, -1e9, Rounding::NearestAway, true) == 0xee);
}

TEST_CASE("Each rounding picks the right one of two neighbouring small floats") {
    using enum Rounding;
    const DataType type =
        GENERATE(DataType::F8E4M3, DataType::F8E5M2, DataType::HiF8, DataType::F4E2M1, DataType::F4E1M2);
    const auto rounded = [&](double value, Rounding how) {
        return small_float_value(type, small_float_bits(type, value, how));
    };
    const std::vector<float> values = magnitudes_of(type);
    for (size_t i = 1; i < values.size(); ++i) {
        const double low = values[i - 1];
        const double high = values[i];
        const double middle = (low + high) / 2;
        CHECK(rounded(middle, NearestAway) == high);
        CHECK(rounded(std::nextafter(middle, 0), NearestAway) == low);
        CHECK(rounded(std::nextafter(middle, high), NearestEven) == high);
        CHECK(rounded(middle, Floor) == low);
        CHECK(rounded(-middle, Floor) == -high);
        CHECK(rounded(middle, Ceil) == high);
        CHECK(rounded(-middle, Trunc) == -low);
    }
    CHECK(small_float_value(type, small_float_bits(type, INFINITY, NearestEven, true)) == values.back());
    CHECK(magnitudes_of(DataType::F4E1M2) == std::vector<float>{0, 0.25, 0.5, 0.75, 1, 1.25, 1.5, 1.75});
}

} // namespace
} // namespace davsim

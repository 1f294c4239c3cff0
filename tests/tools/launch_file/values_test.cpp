// Arithmetic, fills and comparison. tests/python runs whole launch files, against NumPy.
#include <algorithm>
#include <cmath>

#include "common/base/error.h"
#include "common/base/files.h"
#include "support/catch.h"
#include "support/scratch.h"
#include "tools/launch_file/compare.h"
#include "tools/launch_file/expression.h"
#include "tools/launch_file/tensor.h"

namespace {

using namespace davsim::launch_file;

Number value_of(const std::string& text) {
    return evaluate(text, [](const std::string& name) -> Number {
        if (name != "rows") {
            throw davsim::InputError("no " + name);
        }
        return 12;
    });
}

Array array(const char* type, const std::vector<Number>& values) {
    return array_of({find_type(type), {static_cast<int64_t>(values.size())}}, values);
}

std::string compared(const Array& actual, const Array& expected, Tolerance tolerance = {}) {
    return differences("y", {actual}, expected, tolerance);
}

} // namespace

TEST_CASE("arithmetic gives what Python gives") {
    const auto [text, value] = GENERATE(table<const char*, Number>({{"rows * 2048 + 1", 24577},
                                                                    {"2 + 3 * (4 - 1)", 11},
                                                                    {"10 - 3 - 2", 5},
                                                                    {"rows / 8", 1.5},
                                                                    {"-7 // 2", -4},
                                                                    {"-7 % 3", 2},
                                                                    {"-2 ** 2", -4},
                                                                    {"2 ** 3 ** 2", 512},
                                                                    {"2 ** 64 - 1", UINT64_MAX},
                                                                    {"9007199254740993", 9007199254740993},
                                                                    {"18446744073709551615 // 5", UINT64_MAX / 5},
                                                                    {"1e-3", 1e-3},
                                                                    {".5", 0.5},
                                                                    {"0x20", 32},
                                                                    {"2 * 1.5 KiB", 3072},
                                                                    {"ceil_div(rows, 5)", 3},
                                                                    {"round_up(rows, 16)", 16},
                                                                    {"max(1, min(rows, 8))", 8},
                                                                    {"sqrt(64) + floor(2.5) + ceil(2.5)", 13},
                                                                    {"-.inf", -HUGE_VALL},
                                                                    {"True", 1}}));
    CAPTURE(text);
    CHECK(value_of(text) == value);
}

TEST_CASE("bad arithmetic is refused by cause") {
    const auto [text, cause] = GENERATE(table<std::string, const char*>({{"1 / 0", "divides by zero"},
                                                                         {"1 % 0", "divides by zero"},
                                                                         {"1 +", "ends too soon"},
                                                                         {"", "ends too soon"},
                                                                         {"2 ^ 3", "**"},
                                                                         {"1,5", "',5' is out of place"},
                                                                         {"min(1", "put quotes"},
                                                                         {"min(1)", "two numbers"},
                                                                         {"log(1)", "no function 'log'"},
                                                                         {"1e999", "64 bits"},
                                                                         {"cols", "no cols"},
                                                                         {std::string(5000, '('), "limited to"}}));
    CHECK_THROWS_WITH(value_of(text), ContainsSubstring(cause));
}

TEST_CASE("a random fill covers its range, ends included, and follows its seed") {
    const Layout layout{find_type("int8"), {3000}};
    const Array values = random_array(layout, {-1, 1, 5});
    for (const char value : {-1, 0, 1}) {
        CHECK(std::ranges::count(values.bytes, value) == Approx(1000).margin(100));
    }
    CHECK(random_array(layout, {-1, 1, 5}).bytes == values.bytes);
    CHECK(random_array(layout, {-1, 1, 6}).bytes != values.bytes);
    // The C++ standard gives the 10,000th number of this seed.
    CHECK(ArrayView(random_array({find_type("uint64"), {10000}}, {0, UINT64_MAX, 5489})).at(9999) ==
          9981545732273789042U);
}

TEST_CASE("a comparison holds at the edge of its tolerance, and fails past it") {
    CHECK(compared(array("float32", {102.5}), array("float32", {100}), {0.02, 0.5}).empty());
    CHECK(!compared(array("float32", {102.6}), array("float32", {100}), {0.02, 0.5}).empty());
    CHECK(compared(array("float16", {0.1, INFINITY}), array("float64", {0.1, 1e6})).empty());
    CHECK(compared(array("float32", {-0.0}), array("float32", {0.0})).empty());
}

TEST_CASE("NaN and the infinities equal only themselves, at any tolerance") {
    const std::vector<Number> values{NAN, INFINITY, -INFINITY, 1};
    for (size_t i = 0; i < values.size(); ++i) {
        for (size_t j = 0; j < values.size(); ++j) {
            CHECK(compared(array("float16", {values[i]}), array("float32", {values[j]}), {1e9, 1e9}).empty() ==
                  (i == j));
        }
    }
}

TEST_CASE("64-bit integers that a double cannot tell apart differ") {
    CHECK_THAT(compared(array("int64", {9007199254740993}), array("int64", {9007199254740992})),
               ContainsSubstring("y[0] is 9007199254740993, expected 9007199254740992"));
    CHECK(!compared(array("uint64", {UINT64_MAX}), array("int64", {-1})).empty());
}

TEST_CASE("one wrong number is found wherever it is in a long tensor") {
    const char* type = GENERATE("float16", "int32", "complex64");
    const Array ones = array(type, std::vector<Number>(2 * parts_in_batch + 5, 1));
    const uint64_t parts = ones.bytes.size() / ones.layout.type->part_bytes();
    for (const uint64_t part : {uint64_t{0}, parts_in_batch - 1, parts_in_batch, parts - 1}) {
        Array actual = ones;
        actual.layout.type->store(7, &actual.bytes[part * actual.layout.type->part_bytes()]);
        CHECK_THAT(compared(actual, ones, {0.1, 0.1}), ContainsSubstring("1 of 2053 elements"));
    }
}

TEST_CASE("a mismatch gives the count, the worst element and the first") {
    Output output{array("int32", {0, 1, 0, 0, 7, 0}), {false, false, false, false, false, true}};
    output.values.layout.shape = {2, 3};
    CHECK(differences("y", output, array("int32", {0, 0, 0, 0, 0, 0}), {}) ==
          "3 of 6 elements of y differ from what is expected (rtol 0, atol 0)\n"
          "  worst: y[1, 1] (element 4) is 7, expected 0\n"
          "  first: y[0, 1] (element 1) is 1, expected 0\n"
          "  the kernel never wrote 1 of them, or wrote undefined bytes");
}

TEST_CASE("a file that is cut short while it is being read is named") {
    const davsim::test::Scratch scratch;
    const Layout layout{find_type("uint8"), {1 << 16}};
    davsim::write_file("x.bin", std::string(layout.count(), 'x'));
    const Tensor tensor{.layout = layout, .initial = DataFile::raw("x.bin", layout)};
    const auto cut_and_copy = [](const ArrayView& values) {
        std::filesystem::resize_file("x.bin", 0);
        davsim::write_file("y.bin", values.bytes);
    };
    CHECK_THROWS_WITH(tensor.use(tensor.initial, cut_and_copy), ContainsSubstring("x.bin: it changed during the run"));
}

#include <cmath>
#include <random>

#include "support/catch.h"
#include "tools/calibrate/least_squares.h"
#include "tools/calibrate/ranges.h"

namespace {

using namespace davsim::calibrate;

const std::vector<Bounds> wide_bounds(2, {-5, 5});

/// Errors that vanish at (0.3, -0.2).
std::vector<ErrorRow> linear_rows() {
    std::vector<ErrorRow> rows;
    for (double share = 0; share < 1.01; share += 0.125) {
        rows.push_back({-0.3 * share + 0.2 * (1 - share), 1, {share, 1 - share}});
    }
    return rows;
}

Point settled(const std::vector<ErrorRow>& rows, const std::vector<Bounds>& bounds) {
    const Point first = best_point(rows, {0, 0}, bounds, 0);
    return best_point(moved(rows, {0, 0}, first), first, bounds, 0);
}

} // namespace

TEST_CASE("a linear problem is solved, and one wild measurement moves it little") {
    std::vector<ErrorRow> rows = linear_rows();
    CHECK(settled(rows, wide_bounds)[0] == Approx(0.3).margin(0.001));
    CHECK(settled(rows, wide_bounds)[1] == Approx(-0.2).margin(0.001));
    // Plain least squares would move both by 0.15.
    rows[4].error += std::log(4);
    CHECK(settled(rows, wide_bounds)[0] == Approx(0.3).margin(0.015));
}

TEST_CASE("a key stops at its bound, and the others make up for it") {
    const Point point = settled(linear_rows(), {{-5, 0.1}, {-5, 5}});
    CHECK(point[0] == 0.1);
    CHECK(point[1] > -0.18);
}

TEST_CASE("of two keys that act alike only the stronger is determined") {
    const std::vector<Determination> keys =
        determinations({{0, 1, {0.2, 0.4, 0, 0.001}}, {0, 1, {0.1, 0.2, 0.5, 0}}, {0, 1, {0, 0, 0.7, 0}}}, 4);
    CHECK(!keys[0].is_determined);
    CHECK(keys[0].confounded_with == 1);
    CHECK(keys[1].is_determined);
    CHECK(keys[2].is_determined);
    CHECK(!keys[3].is_determined);
    CHECK(!keys[3].confounded_with);
}

TEST_CASE("a range holds over 80 % of unseen kernels of its kind, and not many more") {
    std::mt19937 random(7);
    std::lognormal_distribution<double> easy(0, 0.05);
    std::lognormal_distribution<double> hard(0.1, 0.3);
    constexpr int trials = 2000;
    int inside = 0;
    for (int trial = 0; trial < trials; ++trial) {
        std::vector<UnseenError> errors;
        for (int count = 0; count < 12; ++count) {
            errors.insert(errors.end(), {{"short", hard(random)}, {"cube", easy(random)}});
        }
        const KindRange range = ranges_of(errors).at(0);
        const double unseen = hard(random);
        inside += range.low <= unseen && unseen <= range.high ? 1 : 0;
    }
    CHECK(inside > 0.82 * trials);
    CHECK(inside < 0.95 * trials);
}

TEST_CASE("a kind with few cases is pooled, and one with none has no range") {
    std::vector<UnseenError> errors(12, {"memory", 1.1});
    errors.push_back({"vector", 1});
    errors.push_back({"scalar", 0.5});
    const std::vector<KindRange> ranges = ranges_of(errors);
    REQUIRE(ranges.size() == 3);
    CHECK((ranges[0].kind == "scalar" && ranges[0].high == 2));
    CHECK((ranges[1].kind == "vector" && ranges[1].is_pooled && ranges[1].high == 1.1));
    CHECK((ranges[2].kind == "memory" && !ranges[2].is_pooled && ranges[2].low == 0.9));
    CHECK(ranges_of({errors.begin(), errors.begin() + 5}).empty());
}

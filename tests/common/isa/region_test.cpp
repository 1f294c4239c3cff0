#include "common/isa/region.h"

#include <random>
#include <set>

#include "support/catch.h"

using namespace davsim;

namespace {

std::set<int64_t> bytes_in(const isa::Region& region, uint64_t address) {
    std::set<int64_t> bytes;
    isa::for_each_run(region, address, [&](int64_t run, int64_t length) {
        for (int64_t i = 0; i < length; ++i) {
            bytes.insert(run + i);
        }
    });
    return bytes;
}

} // namespace

TEST_CASE("a simplified region has the same bytes, and its span is tight") {
    std::mt19937 random(1);
    for (int round = 0; round < 2000; ++round) {
        isa::Region region{.offset_bytes = static_cast<int64_t>(random() % 5), .run_bytes = 1 + random() % 4};
        for (isa::Dimension& dimension : region.dimensions) {
            dimension = {1 + random() % 3, static_cast<int64_t>(random() % 14) - 4};
        }
        const std::set<int64_t> bytes = bytes_in(region, 100);
        REQUIRE(bytes_in(isa::simplified(region), 100) == bytes);
        REQUIRE(isa::span_of(region, 100).begin == *bytes.begin());
        REQUIRE(isa::span_of(region, 100).end == *bytes.rbegin() + 1);
    }
}

TEST_CASE("a dense grid becomes one run") {
    const isa::Region region = isa::simplified({.run_bytes = 32, .dimensions = {{{8, 32}, {4, 256}, {5, 0}}}});
    CHECK(region.runs() == 1);
    CHECK(region.run_bytes == 1024);
}

// The advice on registers, for a kernel that has the problem and for a twin that has taken the advice.
#include <algorithm>

#include "support/catch.h"
#include "support/command.h"

using namespace davsim;
using nlohmann::json;

namespace {

using Words = std::vector<std::string>;

/// With memory so fast that the Vector unit is the limit.
json launch_of(Words words) {
    const test::Shell shell;
    words[0] = test::source_dir() / "kernels" / words[0];
    words.insert(words.end(), {"-DIS_950=1", "--hw", "ascend950pr", "--timing-only", "--no-check"});
    for (const char* change : {"dram.bandwidth=100TB/s", "l2.bandwidth=100TB/s"}) {
        words.insert(words.end(), {"--set", change});
    }
    const test::Reply reply = shell.run(words);
    INFO(reply.errors);
    REQUIRE(reply.status == 0);
    return reply.json()["launches"][0];
}

json advice_of(const json& launch, const std::string& rule) {
    const auto found = std::ranges::find_if(launch["advice"], [&](const json& one) { return one["rule"] == rule; });
    return found == launch["advice"].end() ? json() : *found;
}

} // namespace

TEST_CASE("advice on registers predicts what taking it gains") {
    const auto [rule, is_bound, slow, fixed] = GENERATE(table<std::string, bool, Words, Words>({
        {"fuse-loops", false, {"lessons/registers/1_calls.asc"}, {"lessons/registers/2_loop.asc"}},
        {"fuse-loops", true, {"silicon/softmax.asc", "-DFORM=stepwise"}, {"silicon/softmax.asc"}},
        {"fill-register",
         true,
         {"silicon/gelu.asc", "-DSIZE=2048", "-DBELL=1", "-DHALF_FULL=1"},
         {"silicon/gelu.asc", "-DSIZE=2048", "-DBELL=1"}},
        {"unroll", false, {"lessons/registers/2_loop.asc"}, {"lessons/registers/3_unrolled.asc"}},
    }));
    const json before = launch_of(slow);
    const json after = launch_of(fixed);
    const double real = before["time_us"].get<double>() / after["time_us"].get<double>();
    const json advice = advice_of(before, rule);
    INFO(rule << ": predicted " << advice << ", real " << real);
    REQUIRE(advice.is_object());
    CHECK(advice_of(after, rule).is_null());
    CHECK(real > 1.05);
    CHECK(advice["upper_bound"] == is_bound);
    const double predicted = advice["speedup"];
    CHECK((is_bound ? predicted >= real : std::abs(predicted / real - 1) <= 0.2));
}

TEST_CASE("calls that the compiler fuses take as long as the loop that one would write") {
    const auto vector_us = [](const Words& words) -> double {
        return launch_of(words)["pipes"]["aiv"]["vector"]["busy_us"];
    };
    const double by_hand = vector_us({"silicon/gelu.asc", "-DSIZE=2048"});
    CHECK(vector_us({"silicon/gelu.asc", "-DSIZE=2048", "-DON_TENSORS=1"}) > 2 * by_hand);
    CHECK(vector_us({"silicon/gelu.asc", "-DSIZE=2048", "-DON_TENSORS=1", "--set", "vector.fusion=true"}) ==
          Approx(by_hand).epsilon(0.02));
}

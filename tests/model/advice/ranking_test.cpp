// Which pieces of advice are given, and in what order.
#include "model/analysis/advice/ranking.h"

#include "support/catch.h"

namespace davsim::test {
namespace {

using analysis::TileChange;
using analysis::Weighed;
using RuleNames = std::vector<std::string>;

Weighed tried(const char* rule, double speedup, TileChange tiles = TileChange::None) {
    return {{.rule = rule, .speedup = speedup}, tiles};
}

Weighed at_most(const char* rule, double speedup) {
    return {{.rule = rule, .speedup = speedup, .is_upper_bound = true}};
}

RuleNames order_of(std::vector<Weighed> all) {
    RuleNames names;
    for (const results::Advice& advice : analysis::ranked(std::move(all))) {
        names.push_back(advice.rule);
    }
    return names;
}

TEST_CASE("A bound counts half in the order of advice") {
    CHECK(order_of({at_most("imbalance", 1.5), tried("barrier", 1.3)}) == RuleNames{"barrier", "imbalance"});
    CHECK(order_of({tried("barrier", 1.3), at_most("imbalance", 1.7)}) == RuleNames{"imbalance", "barrier"});
}

TEST_CASE("A gain under 3 % is dropped, and so is a bound under 6 %") {
    CHECK(order_of({tried("barrier", 1.02), tried("reload", 1.04), at_most("imbalance", 1.05),
                    at_most("idle-cores", 1.07)}) == RuleNames{"reload", "idle-cores"});
}

TEST_CASE("A rule gives its best trial, and a bound only if no trial pays") {
    const auto speedup_of = [](std::vector<Weighed> all) {
        const std::vector<results::Advice> advice = analysis::ranked(std::move(all));
        REQUIRE(advice.size() == 1);
        return advice[0].speedup;
    };
    CHECK(speedup_of({at_most("double-buffer", 9), tried("double-buffer", 1.1), tried("double-buffer", 1.2)}) == 1.2);
    CHECK(speedup_of({at_most("double-buffer", 9), tried("double-buffer", 1.01)}) == 9);
}

TEST_CASE("Advice that another piece covers or contradicts is dropped") {
    CHECK(order_of({at_most("short-calls", 5), tried("small-transfers", 1.2)}) == RuleNames{"small-transfers"});
    CHECK(order_of({tried("double-buffer", 1.2, TileChange::Smaller), tried("reload", 1.1),
                    tried("small-transfers", 1.5, TileChange::Larger)}) == RuleNames{"small-transfers", "reload"});
}

} // namespace
} // namespace davsim::test

#include "model/analysis/advice/ranking.h"

#include <algorithm>
#include <string_view>
#include <utility>

namespace davsim::analysis {
namespace {

/// The first rule's advice is dropped where the second has some, since that fix cures it too and says how.
constexpr std::pair<std::string_view, std::string_view> covered_rules[] = {
    {"short-calls", "small-transfers"}, {"short-calls", "scalar-loop"}, {"scalar-read", "scalar-loop"}};

/// A real change gets about half of what a bound allows.
double likely_gain(const Weighed& one) { return (one.advice.speedup - 1) / (one.advice.is_upper_bound ? 2 : 1); }

bool has_rule(const std::vector<Weighed>& all, std::string_view rule) {
    return std::ranges::any_of(all, [&](const Weighed& one) { return one.advice.rule == rule; });
}

/// A gain that was tried goes before any bound of its rule.
std::vector<Weighed> best_of_each_rule(std::vector<Weighed> all) {
    std::ranges::stable_sort(all, std::greater{}, [](const Weighed& one) {
        return std::pair(!one.advice.is_upper_bound, one.advice.speedup);
    });
    std::vector<Weighed> best;
    for (Weighed& one : all) {
        if (!has_rule(best, one.advice.rule)) {
            best.push_back(std::move(one));
        }
    }
    return best;
}

} // namespace

std::vector<results::Advice> ranked(std::vector<Weighed> all) {
    std::erase_if(all, [](const Weighed& one) { return !(1 + likely_gain(one) >= least_speedup); });
    std::vector<Weighed> best = best_of_each_rule(std::move(all));
    std::ranges::stable_sort(best, std::greater{}, likely_gain);
    std::vector<results::Advice> chosen;
    TileChange tiles = TileChange::None;
    for (const Weighed& one : best) {
        const bool is_covered = std::ranges::any_of(covered_rules, [&](const auto& pair) {
            return pair.first == one.advice.rule && has_rule(best, pair.second);
        });
        if (!is_covered && (one.tiles == TileChange::None || tiles == TileChange::None || one.tiles == tiles)) {
            tiles = one.tiles == TileChange::None ? tiles : one.tiles;
            chosen.push_back(one.advice);
        }
    }
    return chosen;
}

} // namespace davsim::analysis

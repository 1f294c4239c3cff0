// Split conformal prediction. Of n scores, the one of rank ceil((n + 1) * level) bounds a new one with at least that
// probability. The score is the size of the logarithm of the ratio, so a range is a factor each way.
#include "tools/calibrate/ranges.h"

#include <algorithm>
#include <cmath>

#include "common/config/hardware.h"

namespace davsim::calibrate {
namespace {

/// Above the 80 % that is promised, since a family's cases are alike and so count for less than their number.
constexpr size_t level_percent = 85;
constexpr size_t least_own_cases = 10;
/// Runs of one kernel on one chip differ by about this.
constexpr double narrowest_factor = 1.02;

size_t conformal_rank(size_t count) { return ((count + 1) * level_percent + 99) / 100; }

/// Sorted. Of every kind, if none is named.
std::vector<double> factors_of(const std::vector<UnseenError>& errors, std::string_view kind = "") {
    std::vector<double> factors;
    for (const UnseenError& error : errors) {
        if (kind.empty() || error.kind == kind) {
            factors.push_back(std::max(error.ratio, 1 / error.ratio));
        }
    }
    std::ranges::sort(factors);
    return factors;
}

} // namespace

std::vector<KindRange> ranges_of(const std::vector<UnseenError>& errors) {
    const std::vector<double> all = factors_of(errors);
    std::vector<KindRange> ranges;
    for (const char* kind : config::launch_kind_names) {
        const std::vector<double> own = factors_of(errors, kind);
        if (own.empty() || conformal_rank(all.size()) > all.size()) {
            continue;
        }
        const bool is_pooled = own.size() < least_own_cases;
        const std::vector<double>& scores = is_pooled ? all : own;
        // Easier kinds must not hide what the few cases of a hard one show.
        const double factor =
            std::max({scores[conformal_rank(scores.size()) - 1], own[own.size() / 2], narrowest_factor});
        const auto inside = static_cast<size_t>(std::ranges::upper_bound(own, factor) - own.begin());
        ranges.push_back({kind, std::floor(100 / factor) / 100, std::ceil(100 * factor - 1e-9) / 100, own.size(),
                          inside, is_pooled});
    }
    return ranges;
}

} // namespace davsim::calibrate

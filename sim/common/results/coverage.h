// The time in which at least one of several things is under way.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

namespace davsim::results {

class Coverage {
public:
    void add(double begin_us, double end_us) { spans_.emplace_back(begin_us, end_us); }

    double time_us() {
        std::ranges::sort(spans_);
        double total_us = 0;
        double covered_until_us = 0;
        for (const auto& [begin_us, end_us] : spans_) {
            total_us += std::max(0.0, end_us - std::max(begin_us, covered_until_us));
            covered_until_us = std::max(covered_until_us, end_us);
        }
        return total_us;
    }

private:
    std::vector<std::pair<double, double>> spans_;
};

} // namespace davsim::results

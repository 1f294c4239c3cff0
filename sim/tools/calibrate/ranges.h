// From the errors of cases that a fit did not see, to a range for each kind of launch.
#pragma once

#include <string>
#include <vector>

namespace davsim::calibrate {

struct UnseenError {
    std::string kind;
    double ratio = 1; ///< Measured over predicted
};

struct KindRange {
    std::string kind;
    double low = 0; ///< Of the chip's time over davsim's
    double high = 0;
    size_t cases = 0;
    size_t inside = 0;
    bool is_pooled = false; ///< It has few cases, and takes the range of all kinds together
};

/// For the kinds that have a case, in the order of `config::LaunchKind`. Too few errors in all give none.
std::vector<KindRange> ranges_of(const std::vector<UnseenError>& errors);

} // namespace davsim::calibrate

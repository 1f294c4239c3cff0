#include "model/timing/time_profile.h"

#include <algorithm>

namespace davsim::timing {
namespace {

constexpr size_t most_profile_bins = 2048;

} // namespace

void TimeProfile::add(TickRange span, double amount) {
    if (span.end <= span.begin) {
        return;
    }
    span = {span.begin - origin_, span.end - origin_};
    while ((span.end - 1) >> width_bits_ >= most_profile_bins) {
        bins_.resize(bins_.size() + bins_.size() % 2);
        for (size_t bin = 0; bin < bins_.size() / 2; ++bin) {
            bins_[bin] = bins_[2 * bin] + bins_[2 * bin + 1];
        }
        bins_.resize(bins_.size() / 2);
        ++width_bits_;
    }
    const size_t first = span.begin >> width_bits_;
    const size_t last = (span.end - 1) >> width_bits_;
    bins_.resize(std::max(bins_.size(), last + 1));
    if (first == last) {
        bins_[first] += amount;
        return;
    }
    const double density = amount / static_cast<double>(span.end - span.begin);
    for (Tick bin = first; bin <= last; ++bin) {
        const Tick inside = std::min(span.end, (bin + 1) << width_bits_) - std::max(span.begin, bin << width_bits_);
        bins_[bin] += density * static_cast<double>(inside);
    }
}

std::vector<float> TimeProfile::slices(Tick duration, uint32_t count) const {
    std::vector<float> slices(count);
    if (duration == 0) {
        return slices;
    }
    const double bin_slices = static_cast<double>(Tick{1} << width_bits_) / static_cast<double>(duration) * count;
    for (size_t bin = 0; bin < bins_.size(); ++bin) {
        const double from = static_cast<double>(bin) * bin_slices;
        const double to = std::min<double>(from + bin_slices, count);
        for (auto slice = static_cast<size_t>(from); static_cast<double>(slice) < to; ++slice) {
            const double inside = std::min<double>(to, slice + 1) - std::max<double>(from, slice);
            slices[slice] += static_cast<float>(bins_[bin] * inside / (to - from));
        }
    }
    return slices;
}

} // namespace davsim::timing

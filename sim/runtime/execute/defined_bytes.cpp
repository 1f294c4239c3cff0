#include "runtime/execute/defined_bytes.h"

#include <bit>
#include <cstring>
#include <new>
#include <span>

namespace davsim::execute {
namespace {

constexpr uint64_t bytes_per_word = 64;
constexpr uint64_t words_per_group = 32;
constexpr uint64_t bytes_per_group = words_per_group * bytes_per_word;
constexpr uint64_t full_word = ~uint64_t{0};

} // namespace

bool DefinedBytes::is_full(uint64_t group) const {
    if (full_groups_[group] == 0) {
        const uint64_t* first = &words_[group * words_per_group];
        // From the end, since memory is mostly filled from its start.
        full_groups_[group] = std::ranges::all_of(std::span(first, words_per_group) | std::views::reverse,
                                                  [](uint64_t word) { return word == full_word; });
    }
    return full_groups_[group] != 0;
}

int64_t DefinedBytes::next(isa::ByteRange range, bool defined) const {
    if (!words_ || range.begin >= range.end) {
        return uniform_ == defined ? range.begin : range.end;
    }
    if (!defined) {
        for (uint64_t group = range.begin / bytes_per_group; is_full(group);) {
            range.begin = static_cast<int64_t>(++group * bytes_per_group);
            if (range.begin >= range.end) {
                return range.end;
            }
        }
    }
    const uint64_t other = defined ? 0 : full_word;
    const uint64_t last = (range.end - 1) / bytes_per_word;
    uint64_t index = range.begin / bytes_per_word;
    uint64_t found = (words_[index] ^ other) & full_word << range.begin % bytes_per_word;
    while (found == 0 && index < last) {
        found = words_[++index] ^ other;
    }
    return std::min(range.end, static_cast<int64_t>(index * bytes_per_word) + std::countr_zero(found));
}

// The pages of a large calloc take memory only once they are written.
void DefinedBytes::make_words() {
    full_groups_.assign(bytes_ / bytes_per_group + 1, 0);
    const size_t count = full_groups_.size() * words_per_group;
    words_.reset(static_cast<uint64_t*>(std::calloc(count, sizeof(uint64_t))));
    if (!words_) {
        throw std::bad_alloc();
    }
    if (uniform_) {
        std::fill_n(words_.get(), count, full_word);
    }
}

void DefinedBytes::set(isa::ByteRange range, bool defined) {
    range = clipped(range);
    if (has_mixed(range)) {
        mixed_.erase(mixed_.lower_bound(range.begin), mixed_.lower_bound(range.end));
    }
    if (range.end - range.begin == bytes_) {
        uniform_ = defined;
        words_.reset();
        origins_.clear();
        return;
    }
    range.begin = next(range, !defined);
    if (range.begin == range.end) {
        return;
    }
    if (!words_) {
        make_words();
    }
    if (!defined) {
        std::fill(&full_groups_[range.begin / bytes_per_group], &full_groups_[(range.end - 1) / bytes_per_group] + 1,
                  0);
    }
    const auto put = [defined](uint64_t& word, uint64_t bits) { word = defined ? word | bits : word & ~bits; };
    const uint64_t first = range.begin / bytes_per_word;
    const uint64_t last = (range.end - 1) / bytes_per_word;
    const uint64_t head = full_word << range.begin % bytes_per_word;
    const uint64_t tail = full_word >> (bytes_per_word - 1 - (range.end - 1) % bytes_per_word);
    if (first == last) {
        put(words_[first], head & tail);
        return;
    }
    put(words_[first], head);
    std::memset(&words_[first + 1], defined ? 0xFF : 0, (last - first - 1) * sizeof(uint64_t));
    put(words_[last], tail);
}

void DefinedBytes::undefine(isa::ByteRange range, const UndefinedSource* origin) {
    range = clipped(range);
    set(range, false);
    if (range.begin < range.end && (origin || !origins_.empty())) {
        origins_.resize(bytes_ / origin_grain_bytes_ + 1);
        std::fill(origins_.begin() + range.begin / origin_grain_bytes_,
                  origins_.begin() + (range.end - 1) / origin_grain_bytes_ + 1, origin);
    }
}

} // namespace davsim::execute

#include "runtime/execute/defined_bytes.h"

#include <bit>
#include <cstring>
#include <new>

namespace davsim::execute {
namespace {

constexpr uint64_t bytes_per_word = 64;
constexpr uint64_t full_word = ~uint64_t{0};

} // namespace

int64_t DefinedBytes::next(isa::ByteRange range, bool defined) const {
    if (!words_ || range.begin >= range.end) {
        return uniform_ == defined ? range.begin : range.end;
    }
    const uint64_t other = defined ? 0 : full_word;
    const uint64_t last = (range.end - 1) / bytes_per_word;
    uint64_t index = range.begin / bytes_per_word;
    uint64_t found = (words_[index] ^ other) & full_word << range.begin % bytes_per_word;
    // Most ranges are long and all alike, so whole groups of words are passed over first.
    constexpr uint64_t group = 8;
    for (; found == 0 && index + group <= last; index += group) {
        uint64_t differences = 0;
        for (uint64_t word = 1; word <= group; ++word) {
            differences |= words_[index + word] ^ other;
        }
        if (differences != 0) {
            break;
        }
    }
    while (found == 0 && index < last) {
        found = words_[++index] ^ other;
    }
    return std::min(range.end, static_cast<int64_t>(index * bytes_per_word) + std::countr_zero(found));
}

// The pages of a large calloc take memory only once they are written.
void DefinedBytes::make_words() {
    const size_t count = bytes_ / bytes_per_word + 1;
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

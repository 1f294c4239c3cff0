// Shadow memory, as in Valgrind's Memcheck: a bit for each byte of one memory or allocation says whether it holds a
// value. Most are wholly defined or wholly undefined, so the bitmap is made only when the bytes come to differ. A
// coarser table keeps where the undefined bytes came from.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <memory>
#include <ranges>
#include <string>
#include <vector>

#include "common/isa/region.h"
#include "davsim/intrinsics/library.h"

namespace davsim::execute {

/// Where undefined bytes came from.
struct UndefinedSource {
    Site site = nullptr;
    std::string note;
    Site owner = nullptr;   ///< The line that made the buffer or allocation, if it is known
    bool destroyed = false; ///< They held the kernel's data until then

    auto operator<=>(const UndefinedSource&) const = default;
};

/// A byte of a bit mask in which only some bits are undefined. The bitmap counts it as defined, or the padding of a row
/// would spoil the bits of its last elements.
struct MixedByte {
    std::byte undefined_bits{};
    const UndefinedSource* origin = nullptr;
};

/// Ranges may reach outside the memory. Those bytes count as defined, since an overrun has a finding of its own.
class DefinedBytes {
public:
    DefinedBytes() = default;
    /// None is defined. Bytes share their origin in groups of `origin_grain_bytes`.
    DefinedBytes(uint64_t bytes, uint32_t origin_grain_bytes)
        : bytes_(static_cast<int64_t>(bytes)), origin_grain_bytes_(origin_grain_bytes) {}

    isa::ByteRange whole() const { return {0, bytes_}; }
    isa::ByteRange clipped(isa::ByteRange range) const {
        return {std::clamp<int64_t>(range.begin, 0, bytes_), std::clamp<int64_t>(range.end, 0, bytes_)};
    }

    bool is_uniformly(bool defined) const { return !words_ && uniform_ == defined; }
    bool all(isa::ByteRange range) const { return next(clipped(range), false) == clipped(range).end; }
    bool none(isa::ByteRange range) const { return next(clipped(range), true) == clipped(range).end; }

    void set(isa::ByteRange range, bool defined);
    /// A null origin stands for bytes that nothing has written or read.
    void undefine(isa::ByteRange range, const UndefinedSource* origin);
    const UndefinedSource* origin_at(int64_t offset) const {
        return origins_.empty() ? nullptr : origins_[offset / origin_grain_bytes_];
    }

    /// The byte must be defined, and stays mixed until it is next set.
    void mark_mixed(int64_t offset, MixedByte byte) { mixed_[offset] = byte; }
    /// Pairs of an offset and a MixedByte.
    auto mixed_in(isa::ByteRange range) const {
        return std::ranges::subrange(mixed_.lower_bound(range.begin), mixed_.lower_bound(range.end));
    }
    bool has_mixed(isa::ByteRange range) const { return !mixed_.empty() && !mixed_in(range).empty(); }

    /// Calls `visit(range)` for each stretch of bytes that are, or are not, defined.
    template <typename Visit>
    void for_each_stretch(isa::ByteRange range, bool defined, Visit&& visit) const {
        range = clipped(range);
        while ((range.begin = next(range, defined)) < range.end) {
            const int64_t end = next(range, !defined);
            visit(isa::ByteRange{range.begin, end});
            range.begin = end;
        }
    }

private:
    struct Free {
        void operator()(uint64_t* words) const { std::free(words); }
    };

    /// The first byte of the range that is in this state, or its end.
    int64_t next(isa::ByteRange range, bool defined) const;
    bool is_full(uint64_t group) const;
    void make_words();

    int64_t bytes_ = 0;
    uint32_t origin_grain_bytes_ = 1;
    /// The state of every byte while there are no words.
    bool uniform_ = false;
    std::unique_ptr<uint64_t[], Free> words_;
    /// For each group of words: it has been found to be all defined, and need not be read again.
    mutable std::vector<uint8_t> full_groups_;
    std::vector<const UndefinedSource*> origins_;
    std::map<int64_t, MixedByte> mixed_; ///< By offset
};

} // namespace davsim::execute

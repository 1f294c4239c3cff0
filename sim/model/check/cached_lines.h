// The lines of global memory in one core's data cache, each with what had ended when it was filled. A write that had
// not is missing from the line until the core drops it.
#pragma once

#include <cstdint>
#include <unordered_map>

#include "model/check/clock.h"

namespace davsim::check {

class CachedLines {
public:
    struct Line {
        Clock filled;
        uint32_t filled_by = 0; ///< The instruction
        uint64_t fills_at_last_use = 0;
    };

    CachedLines(uint64_t bytes, uint64_t line_bytes) : line_bytes_(line_bytes), capacity_lines_(bytes / line_bytes) {}

    uint64_t line_bytes() const { return line_bytes_; }

    /// The line that holds `address`, if it was there already.
    const Line* use(uint64_t address, uint32_t index, const Clock& clock) {
        if (lines_.size() > 8 * capacity_lines_) {
            std::erase_if(lines_, [&](const auto& entry) { return is_evicted(entry.second); });
        }
        const auto [entry, is_new] = lines_.try_emplace(address / line_bytes_);
        Line& line = entry->second;
        if (is_new || is_evicted(line)) {
            line = {clock, index, ++fills_};
            return nullptr;
        }
        line.fills_at_last_use = fills_;
        return &line;
    }

    /// Lines come that are never looked for.
    void displace(uint64_t lines) { fills_ += lines; }
    void drop(uint64_t address) { lines_.erase(address / line_bytes_); }
    void drop_all() { lines_.clear(); }

private:
    /// Which line the chip evicts is not published, so this takes one as gone once as many others have come.
    bool is_evicted(const Line& line) const { return fills_ - line.fills_at_last_use >= capacity_lines_; }

    uint64_t line_bytes_;
    uint64_t capacity_lines_;
    std::unordered_map<uint64_t, Line> lines_;
    uint64_t fills_ = 0;
};

} // namespace davsim::check

// The lines of global memory in one core's data cache. Each keeps the clock of the access that filled it. A write that
// had not ended by then is missing from the line until the core drops it.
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

    /// Brings in the line that holds `address`. Returns it if it was there already, and null if this access fills it.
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

    /// Counts fills of lines that need not be remembered, but that push others out.
    void displace(uint64_t lines) { fills_ += lines; }
    void drop(uint64_t address) { lines_.erase(address / line_bytes_); }
    void drop_all() { lines_.clear(); }

private:
    /// Which line the chip evicts is not published. A line is taken to be gone once a whole cache of others has come
    /// since its last use.
    bool is_evicted(const Line& line) const { return fills_ - line.fills_at_last_use >= capacity_lines_; }

    uint64_t line_bytes_;
    uint64_t capacity_lines_;
    std::unordered_map<uint64_t, Line> lines_;
    uint64_t fills_ = 0;
};

} // namespace davsim::check

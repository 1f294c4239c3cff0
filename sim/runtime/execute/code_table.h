// Path profiling of a kernel's own C++. The compiler pass cuts that code into segments, and a hook counts them as they
// run. A path is the list of segments, with their counts, that a core has run between two instructions. Paths recur, so
// each is listed in the trace once, and an instruction holds only its 16-bit index.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "common/protocol/device_code.h"

namespace davsim::execute {

/// What one core has run since its last instruction.
class OpenPath {
public:
    struct Runs {
        const protocol::CompiledSegment* segment = nullptr;
        uint64_t count = 0;

        bool operator==(const Runs&) const = default;
    };

    void count(const protocol::CompiledSegment& segment) {
        // A sparse set (Briggs and Torczon), which needs no clearing. All cores share the hints, so after another core
        // has run, a segment may get a second entry.
        static std::array<uint32_t, 1 << 16> hints;
        uint32_t& place = hints[segment.number % hints.size()];
        if (place < runs_.size() && runs_[place].segment == &segment) {
            ++runs_[place].count;
        } else {
            place = runs_.size();
            runs_.push_back({&segment, 1});
        }
    }

    std::span<const Runs> runs() const { return runs_; }
    void clear() { runs_.clear(); }

private:
    std::vector<Runs> runs_;
};

class CodeTable {
public:
    explicit CodeTable(isa::ScalarCode& code) : code_(code) {}

    /// Empty if the index would not fit an instruction's preamble, or the table has grown large.
    std::optional<uint16_t> short_index_of(std::span<const OpenPath::Runs> path);
    uint32_t index_of_one_run(const protocol::CompiledSegment& segment);

private:
    struct Recent {
        std::vector<OpenPath::Runs> path;
        uint16_t index = 0;
    };

    std::optional<uint32_t> find(std::span<const OpenPath::Runs> path);
    uint32_t add(std::span<const OpenPath::Runs> path);
    uint32_t index_of(const protocol::CompiledSegment& segment);

    isa::ScalarCode& code_;
    std::array<Recent, 128> recent_;
    std::unordered_map<std::string, uint32_t> paths_; ///< By their bytes
    std::string key_;
    size_t listed_runs_ = 0;
    std::unordered_map<const protocol::CompiledSegment*, uint32_t> segments_;
};

} // namespace davsim::execute

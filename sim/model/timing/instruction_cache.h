// The scalar unit's instruction cache.
//
// A trace has no addresses of code, so the code is laid out in the order that it first runs: so many bytes for each
// operation of the kernel's own, and for each cycle of the library's. A core stalls for each line of 2 KiB that it
// lacks, and drops the oldest to make room. A set of lines is the bits of one word, so a hit costs davsim one test.
#pragma once

#include <array>
#include <deque>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "model/timing/costs.h"

namespace davsim::timing {

using CodeLines = uint64_t;

/// Where the code of one launch lies, for one kind of core.
class CodeLayout {
public:
    /// No cache ever holds this line.
    static constexpr CodeLines not_placed = CodeLines{1} << 63;

    CodeLayout(const config::Hardware& hardware, const isa::Launch& launch, const Costs& costs);

    /// Those of the instruction, and of the scalar code before it.
    CodeLines lines_of(const isa::Instruction& instruction) const {
        return by_shape_[instruction.shape] | by_path_[instruction.preamble.path];
    }
    void place(const isa::Instruction& instruction);
    uint64_t bytes() const { return bytes_; }

private:
    /// Lays out the code of so many operations after all the rest, and returns its lines.
    CodeLines take(double operations);

    const isa::Launch& launch_;
    const Costs& costs_;
    double operation_bytes_;
    uint64_t bytes_ = 0;
    std::vector<CodeLines> by_shape_;
    std::vector<CodeLines> by_path_;
    std::vector<CodeLines> by_segment_;
    /// One call may issue instructions of many shapes.
    std::map<std::tuple<uint32_t, isa::Opcode, Pipe>, CodeLines> by_call_;
};

/// The nearest place that has a kernel's code when it is launched.
enum class CodePlace : uint8_t { Cores, L2, Dram };

/// The kernels that a chip has run. Its cores are taken to hold the latest, as many as fit.
class CodeHistory {
public:
    CodePlace place_of(const std::string& kernel, uint64_t cache_bytes) const;
    /// `bytes` is 0 if the code was on the cores, and so was not laid out again.
    void ran(const std::string& kernel, uint64_t bytes);
    void clear() { kernels_.clear(); }

private:
    std::vector<std::pair<std::string, uint64_t>> kernels_; ///< With their bytes, the latest first
};

class InstructionCache {
public:
    /// Cold misses queue at the core's dispatcher, which can take the next at `queue_free_at`.
    InstructionCache(const config::Hardware& hardware, CodeLayout& layout, CodePlace place, Tick& queue_free_at);

    bool holds(const isa::Instruction& instruction) const { return (layout_.lines_of(instruction) & ~held_) == 0; }
    /// The lines that it lacks, once the instruction has its place.
    CodeLines misses(const isa::Instruction& instruction);
    /// Fetches the first of these, and gives the time when that is there. Calls must come in the order of `time`.
    Tick fill(CodeLines lines, Tick time);

    /// What a core's first block waits beyond `launch.block_start`.
    Tick first_touches();
    uint32_t cold_fills() const { return cold_fills_; }
    Tick cold_ticks() const { return cold_ticks_; }

private:
    CodeLayout& layout_;
    Tick& queue_free_at_;
    size_t capacity_lines_;
    Tick fill_gap_;
    Tick miss_;
    Tick cold_miss_;
    CodeLines held_;
    CodeLines in_l2_;
    std::deque<CodeLines> oldest_first_;
    uint32_t cold_fills_ = 0;
    Tick cold_ticks_ = 0;
};

} // namespace davsim::timing

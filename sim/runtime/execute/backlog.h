// Lazy evaluation of the Cube cores' arithmetic. Their instructions are listed, and computed in their order only when
// something could see the results or change the sources. In most launches nothing does, so davsim times the trace on
// one processor while the program multiplies on another.
#pragma once

#include <cstddef>
#include <vector>

#include "runtime/execute/pipes.h"

namespace davsim::execute {

class Backlog {
public:
    explicit Backlog(bool enabled) : enabled_(enabled) {}

    /// Computes the instruction's values: now, or by the time that they could be seen.
    void compute(const Issued& instruction, const CoreInfo& core);

    /// Computes all that has been put off.
    void catch_up();
    /// Call it before reading or writing memory other than by an instruction. It catches up if that could matter.
    void before_access(Memory memory, const std::byte* data, size_t bytes, bool writes) {
        const bool leaves_it_alone = memory == Memory::Ub || (memory == Memory::Global && !writes &&
                                                              (data >= written_end_ || data + bytes <= written_begin_));
        if (!instructions_.empty() && !leaves_it_alone) {
            catch_up();
        }
    }

private:
    bool enabled_;
    std::vector<Issued> instructions_;
    /// One range that holds all that the listed instructions write to global memory.
    const std::byte* written_begin_ = nullptr;
    const std::byte* written_end_ = nullptr;
};

} // namespace davsim::execute

// The arithmetic of Cube cores, put off until something looks at its results. In most launches nothing does, so davsim
// times the trace on another processor while this one multiplies. The order of computing never changes.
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

    void catch_up();
    /// For any access that is no instruction's.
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
    /// Around all that they write to global memory.
    const std::byte* written_begin_ = nullptr;
    const std::byte* written_end_ = nullptr;
};

} // namespace davsim::execute

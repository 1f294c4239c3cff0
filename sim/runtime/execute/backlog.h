// Lazy evaluation of a launch's arithmetic. The instructions of all cores are listed, and computed in their order only
// when something could see the results or change the sources. In most launches nothing does, so davsim times the trace
// on one processor while the program computes on another.
//
// Whatever touches a memory or the Vector unit's registers other than by an instruction must tell the backlog first.
#pragma once

#include <cstddef>
#include <vector>

#include "runtime/execute/pipes.h"

namespace davsim::execute {

struct VectorRegisters;

class Backlog {
public:
    explicit Backlog(bool enabled) : enabled_(enabled) {}

    /// Computes the instruction's values: now, or by the time that they could be seen. `registers` are its core's.
    void compute(const Issued& instruction, VectorRegisters& registers);

    /// Computes all that has been put off.
    void catch_up() {
        if (!entries_.empty()) {
            compute_entries();
        }
    }
    /// Call it before reading or writing memory. It catches up if that could matter.
    void before_access(Memory memory, const std::byte* data, size_t bytes, bool writes) {
        const bool leaves_it_alone = memory == Memory::Global
                                         ? !writes && (data >= written_end_ || data + bytes <= written_begin_)
                                         : memory == Memory::Ub && !uses_ub_;
        if (!leaves_it_alone) {
            catch_up();
        }
    }

private:
    struct Entry {
        const InternedShape* shape = nullptr;
        Operands operands{};
        uint64_t immediate = 0;
        VectorRegisters* registers = nullptr;
    };

    void compute_entries();

    bool enabled_;
    std::vector<Entry> entries_;
    bool uses_ub_ = false;
    /// One range that holds all that the entries write to global memory.
    const std::byte* written_begin_ = nullptr;
    const std::byte* written_end_ = nullptr;
};

} // namespace davsim::execute

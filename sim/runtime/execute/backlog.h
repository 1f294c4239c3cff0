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
    /// With no room, it computes everything at once.
    explicit Backlog(uint64_t room_bytes) : most_entries_(room_bytes / sizeof(Entry)) {}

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
    /// The kernel has a pointer into UB, which may reach code that has no hooks. UB is kept up to date from now on.
    void expose_ub() {
        before_access(Memory::Ub, nullptr, 0, false);
        is_ub_exposed_ = true;
    }

private:
    struct Entry {
        const InternedShape* shape = nullptr;
        Operands operands{};
        uint64_t immediate = 0;
        VectorRegisters* registers = nullptr;
    };

    void compute_entries();

    size_t most_entries_;
    std::vector<Entry> entries_;
    int64_t spare_bytes_ = 0; ///< That the entries write beyond what makes them worth listing
    bool uses_ub_ = false;    ///< Any of the entries
    bool is_ub_exposed_ = false;
    /// One range that holds all that the entries write to global memory.
    const std::byte* written_begin_ = nullptr;
    const std::byte* written_end_ = nullptr;
};

} // namespace davsim::execute

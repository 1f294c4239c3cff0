// The vendor's compiler makes the access to a tensor's element (GetValue, SetValue) wait for the instructions that it
// depends on. This finds the same dependencies as the kernel runs, and records them, so that they cost time and the
// race check sees their order.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "common/isa/region.h"

namespace davsim::execute {

class Core;

class AutoSync {
public:
    explicit AutoSync(Core& core) : core_(core) {}

    void before_access(Memory memory, isa::ByteRange bytes, bool writes);
    /// The scalar unit waits for instruction `index`, and so for everything before it on `pipe`.
    void wait_for(Pipe pipe, uint32_t index);
    /// Everything that has been issued has ended.
    void forget_all();

private:
    /// An operand of an instruction that the scalar unit has not waited for.
    struct Touch {
        isa::ByteRange span;
        uint32_t index;
        Pipe pipe;
        Memory memory;
        bool writes;
    };

    /// Looks at the stream only when an access asks, so that a kernel without any pays nothing.
    void catch_up();
    void wait_for_all(const std::vector<Touch>& touches);

    Core& core_;
    std::vector<Touch> touches_;
    size_t seen_ = 0;
};

} // namespace davsim::execute

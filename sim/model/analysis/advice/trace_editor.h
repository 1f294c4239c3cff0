// Builds a changed copy of a launch, stream by stream, for a trial that adds or drops instructions.
#pragma once

#include <cstdint>
#include <vector>

#include "common/isa/trace.h"

namespace davsim::analysis {

class TraceEditor {
public:
    explicit TraceEditor(const isa::Launch& original);

    uint32_t add_shape(isa::Shape shape);

    /// Each stream of the original, in order.
    void begin_stream();
    /// In place of the original's instruction `index`. Indices must rise; those that are passed over are dropped.
    void replace(size_t index, const isa::Instruction& instruction);
    void insert(const isa::Instruction& instruction) { copy_.streams.back().instructions.push_back(instruction); }
    /// A ScalarWork instruction, which runs the path of its preamble `more_times`.
    isa::Instruction scalar_work(isa::Preamble preamble, uint64_t more_times = 0) const {
        return {scalar_work_, preamble, {more_times, 0, preamble.path}};
    }

    /// Begins each stream, and calls `edit(index, instruction)` for each of its instructions.
    template <typename Edit>
    void rewrite(Edit&& edit) {
        for (const isa::Stream& stream : original_.streams) {
            begin_stream();
            for (size_t index = 0; index < stream.instructions.size(); ++index) {
                edit(index, stream.instructions[index]);
            }
        }
    }

    /// A dependency on a dropped instruction moves to the last one before it that was kept.
    isa::Launch finish();

private:
    const isa::Launch& original_;
    isa::Launch copy_;
    uint32_t scalar_work_;
    bool has_dependencies_;
    std::vector<std::vector<uint32_t>> new_indices_; ///< By stream, if anything depends on them
};

} // namespace davsim::analysis

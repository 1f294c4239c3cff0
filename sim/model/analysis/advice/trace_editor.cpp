#include "model/analysis/advice/trace_editor.h"

#include <algorithm>

namespace davsim::analysis {

TraceEditor::TraceEditor(const isa::Launch& original)
    : original_(original), copy_{.kernel = original.kernel,
                                 .kind = original.kind,
                                 .blocks = original.blocks,
                                 .needs_all_resident = original.needs_all_resident,
                                 .shapes = original.shapes,
                                 .sites = original.sites,
                                 .rendezvous_arrivals = original.rendezvous_arrivals,
                                 .allocations = original.allocations,
                                 .high_water_bytes = original.high_water_bytes,
                                 .simt = original.simt,
                                 .code = original.code},
      scalar_work_(add_shape({})),
      has_dependencies_(std::ranges::count(original.shapes, isa::Opcode::Depend, &isa::Shape::opcode) != 0) {}

uint32_t TraceEditor::add_shape(isa::Shape shape) {
    copy_.shapes.push_back(std::move(shape));
    return copy_.shapes.size() - 1;
}

void TraceEditor::begin_stream() {
    const isa::Stream& stream = original_.streams[copy_.streams.size()];
    copy_.streams.push_back({stream.core, stream.sub_block, stream.block, {}});
    new_indices_.emplace_back();
}

void TraceEditor::replace(size_t index, const isa::Instruction& instruction) {
    if (has_dependencies_) {
        std::vector<uint32_t>& indices = new_indices_.back();
        indices.resize(index, indices.empty() ? 0 : indices.back());
        indices.push_back(copy_.streams.back().instructions.size());
    }
    insert(instruction);
}

isa::Launch TraceEditor::finish() {
    for (size_t stream = 0; has_dependencies_ && stream < copy_.streams.size(); ++stream) {
        for (isa::Instruction& instruction : copy_.streams[stream].instructions) {
            if (copy_.shapes[instruction.shape].opcode == isa::Opcode::Depend) {
                const std::vector<uint32_t>& indices = new_indices_[instruction.addresses[0]];
                instruction.addresses[1] = indices[std::min<size_t>(instruction.addresses[1], indices.size() - 1)];
            }
        }
    }
    return std::move(copy_);
}

} // namespace davsim::analysis

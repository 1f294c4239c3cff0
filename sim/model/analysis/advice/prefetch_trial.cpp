// Software pipelining of a trace: each load moves up to where the load before it, of the same line, used to end. It
// takes MTE2's flags with it: the waits before it, for its buffer, and the sets after it, for its data. The scalar
// unit's work on them stays where it was.
#include "model/analysis/advice/prefetch_trial.h"

#include <map>
#include <set>
#include <utility>

#include "model/analysis/advice/trace_editor.h"

namespace davsim::analysis {
namespace {

struct FlaggedLoad {
    uint32_t site = 0;
    std::vector<size_t> indices; ///< Of the load and its flags, in order
};

std::vector<FlaggedLoad> loads_in(const isa::Launch& launch, const isa::Stream& stream) {
    std::vector<FlaggedLoad> loads;
    std::vector<size_t> waits;
    for (size_t index = 0; index < stream.instructions.size(); ++index) {
        const isa::Shape& shape = launch.shapes[stream.instructions[index].shape];
        if (shape.pipe != Pipe::Mte2) {
            continue;
        }
        if (shape.opcode == isa::Opcode::Transfer) {
            waits.push_back(index);
            loads.push_back({shape.site, std::exchange(waits, {})});
        } else if (shape.opcode == isa::Opcode::WaitFlag) {
            waits.push_back(index);
        } else if (shape.opcode == isa::Opcode::SetFlag && !loads.empty()) {
            loads.back().indices.push_back(index);
        }
    }
    return loads;
}

} // namespace

isa::Launch with_early_loads(const isa::Launch& launch, const Shapes& loads) {
    std::set<uint32_t> sites;
    for (const uint32_t shape : loads) {
        sites.insert(launch.shapes[shape].site);
    }
    TraceEditor editor(launch);
    for (const isa::Stream& stream : launch.streams) {
        std::map<uint32_t, size_t> last_ends;            // By site
        std::map<size_t, std::vector<size_t>> followers; // By the instruction that they now follow
        std::vector<bool> is_moved(stream.instructions.size());
        for (FlaggedLoad& load : loads_in(launch, stream)) {
            const auto [last_end, is_first] = last_ends.try_emplace(load.site, load.indices.back());
            if (!is_first && sites.contains(load.site)) {
                for (const size_t index : load.indices) {
                    is_moved[index] = true;
                }
                const size_t end = std::exchange(last_end->second, load.indices.back());
                followers[end] = std::move(load.indices);
            }
        }
        editor.begin_stream();
        for (size_t index = 0; index < stream.instructions.size(); ++index) {
            const isa::Instruction& instruction = stream.instructions[index];
            editor.replace(index, is_moved[index] ? editor.scalar_work(instruction.preamble) : instruction);
            if (const auto found = followers.find(index); found != followers.end()) {
                for (const size_t early : found->second) {
                    editor.insert({stream.instructions[early].shape, {}, stream.instructions[early].addresses});
                }
            }
        }
    }
    return editor.finish();
}

} // namespace davsim::analysis

// Finds loops by a greedy search for tandem repeats. The distance from an instruction to its next occurrence is tried
// as a period, and the loop lasts for as long as the sequence repeats with that period. Its body is then searched in
// the same way. An outer loop is found at an instruction that it runs once in each round, so its body may come out
// rotated.
#include "runtime/execute/registers/loops.h"

#include <algorithm>

namespace davsim::reg {
namespace {

class Folder {
public:
    explicit Folder(std::span<const uint32_t> sequence) : sequence_(sequence), period_(sequence.size()) {
        std::vector<uint32_t> next(sequence.empty() ? 0 : std::ranges::max(sequence) + 1);
        for (size_t at = sequence.size(); at-- > 0;) {
            uint32_t& later = next[sequence[at]];
            period_[at] = later == 0 ? 0 : later - at;
            later = at;
        }
    }

    void fold(size_t at, size_t end, unsigned depth) {
        while (at < end) {
            const size_t period = period_[at];
            const size_t rounds = period == 0 || depth == isa::most_nested_loops ? 1 : rounds_from(at, period, end);
            if (rounds == 1) {
                steps.push_back({sequence_[at++]});
                continue;
            }
            const size_t head = steps.size();
            steps.emplace_back();
            fold(at, at + period, depth + 1);
            steps[head] = {0, static_cast<uint32_t>(steps.size() - head - 1), static_cast<uint32_t>(rounds)};
            at += rounds * period;
        }
    }

    std::vector<isa::RegisterStep> steps;

private:
    size_t rounds_from(size_t at, size_t period, size_t end) const {
        if (at + 2 * period > end) {
            return 1;
        }
        const auto rest = sequence_.subspan(at + period, end - at - period);
        return 1 + (std::ranges::mismatch(rest, sequence_.subspan(at)).in1 - rest.begin()) / period;
    }

    std::span<const uint32_t> sequence_;
    std::vector<uint32_t> period_; ///< To the next turn of the same instruction; 0 if there is none
};

} // namespace

std::vector<isa::RegisterStep> fold_loops(std::span<const uint32_t> instructions) {
    Folder folder(instructions);
    folder.fold(0, instructions.size(), 0);
    return std::move(folder.steps);
}

} // namespace davsim::reg

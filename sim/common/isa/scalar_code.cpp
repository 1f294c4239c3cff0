#include "common/isa/scalar_code.h"

namespace davsim::isa {

bool ScalarCode::is_long(uint32_t path) const {
    constexpr uint64_t most_rounds = 32;
    constexpr uint64_t most_operations = 256;
    uint64_t rounds = 0;
    uint64_t operations = 0;
    for (const SegmentRuns& runs : paths[path]) {
        const std::vector<ScalarOperation>& own = segments[runs.segment].operations;
        rounds += !own.empty() && own.back().kind == ScalarClass::Loop ? runs.count : 0;
        operations += runs.count * own.size();
    }
    return rounds > most_rounds || operations > most_operations;
}

} // namespace davsim::isa

#include "runtime/execute/code_table.h"

#include <algorithm>

namespace davsim::execute {
namespace {

/// Loops whose rounds depend on the data make a new path each time.
constexpr size_t most_listed_runs = 1 << 19;

} // namespace

std::optional<uint16_t> CodeTable::short_index_of(std::span<const OpenPath::Runs> path) {
    Recent& recent = recent_[(path.back().segment->number + 31 * path.size()) % recent_.size()];
    if (!std::ranges::equal(recent.path, path)) {
        std::optional<uint32_t> index = find(path);
        if (!index && code_.paths.size() <= UINT16_MAX && listed_runs_ <= most_listed_runs) {
            index = add(path);
        }
        if (!index || *index > UINT16_MAX) {
            return std::nullopt;
        }
        recent.path.assign(path.begin(), path.end());
        recent.index = *index;
    }
    return recent.index;
}

uint32_t CodeTable::index_of_one_run(const protocol::CompiledSegment& segment) {
    const std::array path{OpenPath::Runs{&segment, 1}};
    const std::optional<uint32_t> known = find(path);
    return known ? *known : add(path);
}

std::optional<uint32_t> CodeTable::find(std::span<const OpenPath::Runs> path) {
    key_.assign(reinterpret_cast<const char*>(path.data()), path.size_bytes());
    const auto known = paths_.find(key_);
    return known == paths_.end() ? std::nullopt : std::optional(known->second);
}

uint32_t CodeTable::add(std::span<const OpenPath::Runs> path) {
    isa::CodePath& listed = code_.paths.emplace_back();
    for (const OpenPath::Runs& runs : path) {
        listed.push_back({index_of(*runs.segment), runs.count});
    }
    listed_runs_ += path.size();
    return paths_[{reinterpret_cast<const char*>(path.data()), path.size_bytes()}] = code_.paths.size() - 1;
}

uint32_t CodeTable::index_of(const protocol::CompiledSegment& segment) {
    const auto [known, is_new] = segments_.try_emplace(&segment, code_.segments.size());
    if (is_new) {
        code_.segments.push_back({{segment.operations().begin(), segment.operations().end()}});
    }
    return known->second;
}

} // namespace davsim::execute

#include "runtime/execute/simt/launch_state.h"

#include <algorithm>
#include <cstring>
#include <string_view>

#include <fmt/core.h>

#include "runtime/execute/device.h"
#include "runtime/execute/launch.h"

namespace davsim::execute::simt {
namespace {

/// Random addresses never repeat, so the table of known patterns stops growing.
constexpr size_t most_known_patterns = 1 << 16;

/// Never destroyed, like the device: a launch may come from a static destructor.
std::vector<std::unique_ptr<Lanes>>& idle_lanes() {
    static auto& idle = *new std::vector<std::unique_ptr<Lanes>>;
    return idle;
}

} // namespace

LaunchState::LaunchState(Launch& launch) : launch(launch), request(*launch.request().simt) {
    reserve_shared(nullptr, {0, static_cast<int64_t>(request.dynamic_bytes)});
}

LaunchState& LaunchState::current() {
    Launch& launch = running_core().launch;
    if (!launch.simt) {
        if (!launch.request().simt) {
            unsupported("SIMT on this chip", "run it with --hw ascend950pr");
        }
        launch.simt = std::make_shared<LaunchState>(launch);
    }
    return *launch.simt;
}

Point& LaunchState::point_of(const Lane& lane) {
    const auto known = points_.find(lane.point);
    return known != points_.end() ? known->second : points_[lane.point] = {lane.site, *lane.point};
}

uint16_t LaunchState::shape_index(Point& point, isa::WarpShape shape) {
    uint64_t key = 0;
    std::memcpy(&key, &shape, offsetof(isa::WarpShape, posted));
    for (const auto& [known, index] : point.shapes) {
        if (known == key) {
            return index;
        }
    }
    std::vector<isa::WarpShape>& shapes = launch.trace.simt.shapes;
    if (shapes.size() > UINT16_MAX) {
        unsupported("SIMT code of over 65536 instructions", "unroll its loops less");
    }
    shape.operations = point.code.operations;
    shape.divisions = point.code.divisions;
    shape.routines = point.code.routines;
    shape.site = launch.shapes.site_index(point.site);
    if (shape.posted) {
        additions_.emplace_back(&point, shapes.size());
    }
    shapes.push_back(shape);
    return point.shapes.emplace_back(key, shapes.size() - 1).second;
}

uint32_t LaunchState::offsets_index(Point& point, std::span<const uint64_t> offsets) {
    std::vector<uint64_t>& pool = launch.trace.simt.offsets;
    const auto is_at = [&](uint32_t index) {
        return index + offsets.size() <= pool.size() &&
               std::ranges::equal(offsets, std::span(&pool[index], offsets.size()));
    };
    if (is_at(point.offsets)) {
        return point.offsets;
    }
    const uint64_t hash =
        std::hash<std::string_view>{}({reinterpret_cast<const char*>(offsets.data()), offsets.size_bytes()});
    if (const auto known = offsets_by_hash_.find(hash); known != offsets_by_hash_.end() && is_at(known->second)) {
        return point.offsets = known->second;
    }
    point.offsets = pool.size();
    if (offsets_by_hash_.size() < most_known_patterns) {
        offsets_by_hash_[hash] = point.offsets;
    }
    pool.insert(pool.end(), offsets.begin(), offsets.end());
    // They weigh in the trace as instructions of the same size would.
    for (size_t bytes = 0; bytes < offsets.size_bytes(); bytes += sizeof(isa::Instruction)) {
        launch.count_instruction();
    }
    return point.offsets;
}

void LaunchState::update_posted_atomics() {
    for (const auto& [point, shape] : additions_) {
        launch.trace.simt.shapes[shape].posted = !point->result_is_used;
    }
}

int64_t LaunchState::offset_of(const char* name, uint64_t bytes, uint64_t alignment) {
    for (const SharedVariable& known : variables) {
        if (known.name == name || known.twin == name) {
            return known.bytes.begin;
        }
    }
    // The Cube core writes to a Vector core's variable, so both builds must place it alike.
    for (SharedVariable& known : variables) {
        if (known.name && !known.twin && known.first_met_by != running_core().info.core &&
            std::string_view(known.name) == name &&
            known.bytes.end - known.bytes.begin == static_cast<int64_t>(bytes)) {
            known.twin = name;
            return known.bytes.begin;
        }
    }
    const int64_t end = variables.back().bytes.end;
    // The gaps lie in what the chip keeps for its data cache, and are left out once they would not fit there.
    const bool has_gap = end > 0 && end + 2 * gap_bytes < static_cast<int64_t>(launch.trace.simt.shared_bytes +
                                                                               isa::least_data_cache_bytes);
    const auto begin = round_up<int64_t>(end + (has_gap ? gap_bytes : 0), std::max<int64_t>(alignment, block_bytes));
    reserve_shared(name, {begin, begin + static_cast<int64_t>(bytes)});
    return begin;
}

void LaunchState::reserve_shared(const char* name, isa::ByteRange bytes) {
    uint64_t& shared_bytes = launch.trace.simt.shared_bytes;
    const uint64_t ub_bytes = device().given_bytes_of(Memory::Ub);
    const uint64_t room_bytes = ub_bytes - std::min(ub_bytes, isa::least_data_cache_bytes);
    shared_bytes += bytes.end - bytes.begin;
    if (shared_bytes > room_bytes || static_cast<uint64_t>(bytes.end) > ub_bytes) {
        device().stop({Fault::Capacity,
                       Severity::Error,
                       fmt::format("with {}, the kernel has {} of shared memory, and the limit is {}: the data cache "
                                   "needs the rest of UB",
                                   name ? name : "the launch's dynamic memory", format_bytes(shared_bytes),
                                   format_bytes(room_bytes)),
                       "make the __ubuf__ arrays or the launch's dynamic size smaller",
                       {{running.site}}});
    }
    variables.push_back({name, bytes, nullptr, running_core().info.core});
    launch.note_use(Memory::Ub, bytes.end);
}

std::unique_ptr<Lanes> LaunchState::take_lanes() {
    if (idle_lanes().empty()) {
        return std::make_unique<Lanes>();
    }
    std::unique_ptr<Lanes> lanes = std::move(idle_lanes().back());
    idle_lanes().pop_back();
    return lanes;
}

void LaunchState::give_back(std::unique_ptr<Lanes> lanes) { idle_lanes().push_back(std::move(lanes)); }

} // namespace davsim::execute::simt

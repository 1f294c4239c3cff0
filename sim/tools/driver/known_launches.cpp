#include "tools/driver/known_launches.h"

#include "common/base/units.h"
#include "common/isa/counts.h"
#include "common/protocol/launch_bytes.h"

namespace davsim::driver {
namespace {

constexpr uint64_t most_held_bytes = 2 * MiB;

} // namespace

std::shared_ptr<KnownLaunch> KnownLaunches::recognise(isa::Launch trace) {
    const auto as_new = [&] { return std::make_shared<KnownLaunch>(KnownLaunch{std::move(trace), {}}); };
    if (isa::instruction_count(trace) * sizeof(isa::Instruction) > most_held_bytes) {
        return as_new();
    }
    std::string bytes = to_bytes(trace);
    if (const auto known = by_bytes_.find(bytes); known != by_bytes_.end()) {
        return known->second;
    }
    if (held_bytes_ + bytes.size() > most_held_bytes) {
        by_bytes_.clear();
        held_bytes_ = 0;
    }
    held_bytes_ += bytes.size();
    return by_bytes_[std::move(bytes)] = as_new();
}

} // namespace davsim::driver

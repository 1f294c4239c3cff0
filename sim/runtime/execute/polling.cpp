#include "runtime/execute/polling.h"

#include <algorithm>
#include <set>
#include <span>

#include "common/base/hash.h"
#include "runtime/execute/core.h"
#include "runtime/execute/device.h"
#include "runtime/execute/launch.h"
#include "runtime/execute/running.h"

namespace davsim::execute {
namespace {

/// A loop may only be reading a constant again. So after this many repeats it gives way only once in each period.
constexpr uint64_t eager_repeats = 16;
constexpr uint64_t patient_period = 256;
/// A poll by copy takes about this many times the work of a scalar one.
constexpr uint64_t copy_poll_weight = 64;

} // namespace

Polling::Watch& Polling::watch_read(isa::ByteRange bytes, const std::byte* data, uint64_t weight) {
    // A loop may poll many flags from one line. The site's offset in its page is the same wherever it is loaded.
    const uint64_t key = reinterpret_cast<uint64_t>(running.site) % 4096 << 40 ^ bytes.begin;
    Watch& watch = watches_[(spread(key) >> 32) % watches_.size()];
    if (watch.site != running.site || watch.address != bytes.begin || watch.progress != progress_) {
        core_.launch.note_progress();
        watch = {running.site, bytes.begin, progress_, static_cast<uint32_t>(core_.recorder.instructions().size())};
        return watch;
    }
    core_.launch.count_fruitless_poll(weight);
    ++watch.repeats;
    if (watch.repeats <= eager_repeats || watch.repeats % patient_period == 0) {
        const auto contents = [&] {
            core_.launch.backlog.before_access(Memory::Global, data, bytes.end - bytes.begin, false);
            return std::span(data, bytes.end - bytes.begin);
        };
        const std::span<const std::byte> now = contents();
        const std::vector<std::byte> seen(now.begin(), now.end());
        core_.wait(
            {.is_over = [&] { return !std::ranges::equal(seen, contents()); }, .site = running.site, .is_poll = true});
    }
    return watch;
}

std::vector<InstructionId> Polling::unseen_writers(isa::ByteRange bytes) {
    std::vector<InstructionId> writers = core_.launch.shared_writes.writers_of(bytes);
    std::erase_if(writers, [&](InstructionId writer) {
        const auto seen = last_seen_.find(writer.stream);
        return writer.stream == core_.stream || (seen != last_seen_.end() && seen->second == writer.index);
    });
    return writers;
}

void Polling::before_scalar_read(isa::ByteRange bytes, const std::byte* data, bool is_cached) {
    Watch& watch = watch_read(bytes, data, 1);
    const std::vector<InstructionId> writers = unseen_writers(bytes);
    if (is_cached && watch.repeats > 0 && !writers.empty() && device().checks_values() && !has_flushed(watch)) {
        device().report({Fault::StaleRead,
                         Severity::Error,
                         "the scalar unit reads this again to see what another core wrote, but gets the old value from "
                         "its data cache, so a loop that waits for it never ends",
                         "call DataCacheCleanAndInvalid before each read, or read with ReadGmByPassDCache",
                         {{running.site}}});
    }
    depend_on(writers, watch);
}

bool Polling::has_flushed(const Watch& watch) const {
    constexpr uint64_t line_bytes = 64;
    const std::vector<isa::Instruction>& instructions = core_.recorder.instructions();
    return std::any_of(instructions.begin() + watch.first_index, instructions.end(), [&](const isa::Instruction& one) {
        const isa::Shape& shape = core_.launch.shapes[one.shape].shape;
        return shape.opcode == isa::Opcode::CacheFlush &&
               (shape.scalar.whole_cache || one.addresses[0] / line_bytes == watch.address / line_bytes);
    });
}

void Polling::before_small_copy(isa::ByteRange bytes, const std::byte* data, isa::ByteRange destination) {
    Watch& watch = watch_read(bytes, data, copy_poll_weight);
    std::vector<InstructionId> writers = unseen_writers(bytes);
    if (watch.repeats > 0 || writers.empty()) {
        depend_on(writers, watch);
        return;
    }
    core_.recorder.close_runs();
    unconfirmed_ = {destination, 0, std::move(writers)};
    for (size_t i = 0; i < unconfirmed_.writers.size(); ++i) {
        const uint32_t index = core_.recorder.record(Control{});
        unconfirmed_.first_placeholder = i == 0 ? index : unconfirmed_.first_placeholder;
    }
}

void Polling::confirm() {
    uint32_t index = unconfirmed_.first_placeholder;
    for (const InstructionId writer : std::exchange(unconfirmed_.writers, {})) {
        isa::Instruction& placeholder = core_.recorder.instructions()[index++];
        const Site site = core_.launch.shapes[placeholder.shape].site;
        placeholder.shape = core_.launch.shapes.intern(site, {.opcode = isa::Opcode::Depend}).index;
        placeholder.addresses = {writer.stream, writer.index};
        note_seen(writer);
    }
}

void Polling::depend_on(const std::vector<InstructionId>& writers, Watch& watch) {
    if (writers.empty()) {
        return;
    }
    if (watch.repeats > 0) {
        drop_failed_polls(watch);
    }
    for (const InstructionId writer : writers) {
        core_.recorder.record({.opcode = isa::Opcode::Depend}, {writer.stream, writer.index});
        note_seen(writer);
    }
    watch.first_index = core_.recorder.instructions().size();
    watch.repeats = 0;
}

void Polling::note_seen(InstructionId writer) {
    last_seen_[writer.stream] = writer.index;
    core_.launch.note_dependency(core_.stream, writer.stream);
}

void Polling::drop_failed_polls(const Watch& watch) {
    std::vector<uint32_t>& sites = core_.launch.trace.polling_sites;
    if (const uint32_t site = core_.launch.shapes.site_index(watch.site); std::ranges::count(sites, site) == 0) {
        sites.push_back(site);
    }
    core_.recorder.close_runs();
    const std::vector<isa::Instruction>& instructions = core_.recorder.instructions();
    // The last flush of each line stays, since what the core reads later counts on it.
    std::set<std::pair<bool, uint64_t>> flushed;
    for (auto index = static_cast<uint32_t>(instructions.size()); index-- > watch.first_index;) {
        const InternedShape& interned = core_.launch.shapes[instructions[index].shape];
        const isa::Shape& shape = interned.shape;
        if (shape.opcode == isa::Opcode::CacheFlush
                ? !flushed.emplace(shape.scalar.whole_cache, instructions[index].addresses[0]).second
                : interned.site == watch.site && !shape.regions.empty()) {
            core_.recorder.erase(index);
        }
    }
}

} // namespace davsim::execute

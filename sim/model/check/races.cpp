// Race detection by the happens-before relation, with vector clocks, as in ThreadSanitizer.
//
// `replay` goes through the launch in one order that its flags and barriers allow, and gives each instruction a clock
// of what is certain to have ended before it starts. This file turns the instruction into accesses, and shows each to
// the `Shadow` of its memory, which remembers earlier ones. Two accesses to the same bytes race if they conflict, as a
// write does with a read, and the clock of the later does not cover the earlier. No time enters into that, so a race is
// found even if it would strike only now and then.
//
// The scalar unit's data cache is not coherent, so it is followed too. A store through it ends only when its line is
// written back, and a read that hits sees only the writes that had ended when the line was filled.
#include "model/check/races.h"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "common/base/names.h"
#include "common/base/units.h"
#include "common/isa/crossing.h"
#include "model/check/flag_counters.h"
#include "model/check/global_threads.h"
#include "model/check/missing_barriers.h"
#include "model/check/replay.h"
#include "model/check/shadow.h"
#include "model/check/threads.h"

namespace davsim::check {
namespace {

using isa::Opcode;

/// A store that signals to another core is flushed at once. One with no flush within this many instructions is not
/// taken for a signal.
constexpr size_t most_instructions_to_flush = 64;
constexpr uint64_t steps_between_heartbeats = 1024;

bool is_cached_store(const isa::Shape& shape) {
    return shape.opcode == Opcode::ScalarAccess && shape.regions[0].memory == Memory::Global &&
           shape.regions[0].writes() && !shape.scalar.bypass_cache && !shape.scalar.atomic;
}

bool is_flushed_soon(const isa::Launch& launch, const std::vector<isa::Instruction>& instructions, size_t store,
                     uint64_t cache_line_bytes) {
    const isa::Instruction& stored = instructions[store];
    const isa::ByteRange bytes = isa::span_of(isa::region_of(launch.shapes[stored.shape], stored), stored.addresses[0]);
    for (size_t i = store + 1; i < std::min(instructions.size(), store + most_instructions_to_flush); ++i) {
        const isa::Shape& shape = launch.shapes[instructions[i].shape];
        const auto line = static_cast<int64_t>(instructions[i].addresses[0] / cache_line_bytes * cache_line_bytes);
        if (shape.opcode == Opcode::Arrive) {
            break;
        }
        if (shape.opcode == Opcode::CacheFlush &&
            (shape.scalar.whole_cache || bytes.overlaps({line, line + static_cast<int64_t>(cache_line_bytes)}))) {
            return true;
        }
    }
    return false;
}

class RaceFinder : public ReplayObserver {
public:
    RaceFinder(const isa::Launch& launch, const std::function<void()>& heartbeat, DataCache cache)
        : launch_(launch), heartbeat_(heartbeat), cache_(cache), log_(launch, cache.line_bytes),
          is_poll_(launch.sites.size()) {
        for (const isa::Shape& shape : launch.shapes) {
            std::vector<isa::Region>& regions = regions_.emplace_back();
            std::ranges::transform(shape.regions, std::back_inserter(regions), compacted);
        }
        for (const uint32_t site : launch.polling_sites) {
            is_poll_[site] = true;
        }
        survey();
    }

    void step(const Step& step) override {
        if (++steps_ % steps_between_heartbeats == 0) {
            heartbeat_();
        }
        CoreShadow& core = core_of(step.stream);
        if (step.shape.opcode == Opcode::ScalarAccess) {
            scalar_access(core, step);
            return;
        }
        if (step.shape.opcode == Opcode::CacheFlush) {
            flush(core, step);
            return;
        }
        if (step.shape.opcode == Opcode::Simt) {
            run_threads(core, step);
            return;
        }
        const isa::UnitFlag unit_flag =
            step.shape.opcode == Opcode::Mmad ? step.shape.mmad.unit_flag : step.shape.transfer.unit_flag;
        for (const isa::Region& region : regions_[step.instruction.shape]) {
            const bool is_atomic = region.memory == Memory::Global && step.shape.transfer.atomic != Atomic::None;
            const Toucher toucher{step.stream,
                                  step.index,
                                  step.index,
                                  static_cast<uint8_t>(step.shape.pipe),
                                  !region.writes() ? Use::Read
                                  : is_atomic      ? Use::Atomic
                                                   : Use::Write,
                                  region.memory == Memory::L0C && unit_flag != isa::UnitFlag::Off};
            if (!has_crossings_ || region.operand != 0 || !isa::crosses_cores(launch_.kind, step.shape)) {
                touch(core, step, region, toucher, true);
                continue;
            }
            const auto [first, last] = isa::places_written(step.shape.transfer);
            for (uint32_t place = first; place <= last; ++place) {
                touch(core_of(first_of_block(step.stream) + place), step, region, toucher, true);
            }
        }
    }

    void awaited(const Step& wait, const OtherStreams& senders) override { counters_.awaited(wait, senders); }

    void stream_ended(uint32_t stream) override {
        if (!has_crossings_) {
            release(stream);
            return;
        }
        // The other cores of its block may still write to its memory.
        const uint32_t width = isa::streams_per_block(launch_.kind);
        const uint32_t first = first_of_block(stream);
        if (++ended_in_block_[first] == width) {
            for (uint32_t place = 0; place < width; ++place) {
                release(first + place);
            }
        }
    }

    std::vector<results::Finding> findings() const {
        std::vector<results::Finding> findings = log_.findings();
        std::ranges::move(counters_.findings(), std::back_inserter(findings));
        return findings;
    }

private:
    struct CoreShadow {
        explicit CoreShadow(DataCache cache) : lines(cache.bytes, cache.line_bytes) {}

        std::vector<Shadow> local; ///< By Memory
        std::set<uint64_t> dirty_pages;
        CachedLines lines;
        /// The cache may be larger, but a line is sure to stay only for so long.
        CachedLines thread_lines{isa::least_data_cache_bytes, thread_cache_line_bytes};
        /// The first scalar access of each shape since the core's last other instruction or signal.
        std::unordered_map<uint32_t, uint32_t> first_of_shape;
        uint32_t last_scalar_index = 0;
    };

    uint32_t first_of_block(uint32_t stream) const { return stream - stream % isa::streams_per_block(launch_.kind); }

    void release(uint32_t stream) {
        if (auto core = cores_.extract(stream)) {
            spare_.push_back(std::move(core.mapped()));
        }
        last_core_ = nullptr;
    }

    /// Only what something writes can race, and most of global memory is only read.
    void survey() {
        global_.resize(launch_.allocations.size(), Shadow(Memory::Global, cache_.line_bytes, log_));
        for (const isa::Stream& stream : launch_.streams) {
            for (const isa::Instruction& instruction : stream.instructions) {
                const isa::Shape& shape = launch_.shapes[instruction.shape];
                for (const isa::Region& region : shape.regions) {
                    if (region.memory == Memory::Global && region.writes()) {
                        watch_allocation_at(instruction.addresses[region.operand] + region.offset_bytes);
                    } else if (region.operand != 0 && region.writes()) {
                        // MX scales lie past the end of L0A and L0B.
                        uint64_t& reach = reach_bytes_[index_of(region.memory)];
                        reach = std::max<uint64_t>(reach, span_of(region, instruction.addresses[region.operand]).end);
                    }
                }
                if (shape.opcode == Opcode::Depend) {
                    note_seen_store(instruction.addresses[0], instruction.addresses[1], is_poll_[shape.site]);
                }
            }
        }
        // A launch of SIMT code alone has one shape. Only its threads can race, and they have checks of their own.
        if (launch_.shapes.size() > 1 && !launch_.simt.blocks.empty()) {
            survey_threads();
        }
    }

    /// What threads write matters here if something else touches it, or if threads may read it after a barrier.
    void survey_threads() {
        const bool cores_meet = std::ranges::count(launch_.shapes, Opcode::Await, &isa::Shape::opcode) > 0;
        std::vector<bool> is_shared(global_.size() + 1, cores_meet);
        for (const isa::Stream& stream : launch_.streams) {
            for (const isa::Instruction& instruction : stream.instructions) {
                for (const isa::Region& region : launch_.shapes[instruction.shape].regions) {
                    if (region.memory == Memory::Global) {
                        is_shared[allocation_at(instruction.addresses[region.operand] + region.offset_bytes)] = true;
                    }
                }
            }
        }
        for (const isa::ThreadBlock& block : launch_.simt.blocks) {
            for (const isa::WarpInstruction& access : block.instructions) {
                const isa::WarpShape& shape = launch_.simt.shapes[access.shape];
                if (!is_global_access(shape)) {
                    continue;
                }
                if (shape.opcode != isa::WarpOpcode::Load && is_shared[allocation_at(access.address())]) {
                    watch_allocation_at(access.address());
                }
                follows_threads_ = follows_threads_ || global_shadow_at(access.address()) != nullptr;
            }
        }
    }

    /// A store that another core was waiting for has left the cache by the time that it is seen.
    void note_seen_store(uint32_t stream, uint32_t index, bool by_loop) {
        const std::vector<isa::Instruction>& instructions = launch_.streams[stream].instructions;
        if (is_cached_store(launch_.shapes[instructions[index].shape]) &&
            (by_loop || is_flushed_soon(launch_, instructions, index, cache_.line_bytes))) {
            seen_stores_.emplace(stream, index);
        }
    }

    /// The allocation that holds the address or is the last before it; their count if there is none.
    size_t allocation_at(uint64_t address) const {
        const auto after = std::ranges::upper_bound(launch_.allocations, address, {}, &isa::Allocation::address);
        return after == launch_.allocations.begin() ? global_.size() : after - launch_.allocations.begin() - 1;
    }

    void watch_allocation_at(uint64_t address) {
        if (const size_t i = allocation_at(address); i < global_.size()) {
            const isa::Allocation& allocation = launch_.allocations[i];
            global_[i].cover(allocation.address / page_bytes, ceil_div(allocation.bytes, page_bytes) + 1);
        }
    }

    Shadow* global_shadow_at(uint64_t address) {
        const size_t i = allocation_at(address);
        return i < global_.size() && global_[i].covers(address / page_bytes) ? &global_[i] : nullptr;
    }

    CoreShadow& core_of(uint32_t stream) {
        if (last_core_ && last_stream_ == stream) {
            return *last_core_;
        }
        const auto [entry, is_new] = cores_.try_emplace(stream, cache_);
        CoreShadow& core = entry->second;
        if (is_new && !spare_.empty()) {
            core.local = std::move(spare_.back().local);
            spare_.pop_back();
            std::ranges::for_each(core.local, &Shadow::clear);
        }
        for (size_t memory = core.local.size(); memory < memory_count; ++memory) {
            core.local.emplace_back(static_cast<Memory>(memory), cache_.line_bytes, log_)
                .cover(0, ceil_div(reach_bytes_[memory], page_bytes));
        }
        last_stream_ = stream;
        last_core_ = &core;
        return core;
    }

    void touch(CoreShadow& core, const Step& step, const isa::Region& region, const Toucher& toucher, bool keep) {
        const uint64_t address = step.instruction.addresses[region.operand];
        Shadow* shadow = &core.local[index_of(region.memory)];
        if (region.memory == Memory::Global) {
            // A poll reads what another core may be writing: that is its purpose.
            shadow = !region.writes() && is_poll_[step.shape.site] ? nullptr
                                                                   : global_shadow_at(address + region.offset_bytes);
        }
        if (!shadow) {
            return;
        }
        for_each_patch(region, address, [&](uint64_t page, const Patch& patch) {
            if (shadow->covers(page)) {
                shadow->touch(page, patch, toucher, step.clock, keep);
            }
            if (toucher.ends_with == Toucher::not_written_back) {
                core.dirty_pages.insert(page);
            }
        });
    }

    /// To the other pipes, a thread block is one Vector instruction.
    void run_threads(CoreShadow& core, const Step& step) {
        const uint64_t block = step.instruction.addresses[0];
        for (isa::Region region :
             launch_.shapes.size() > 1 ? shared_regions_of(launch_.simt, block) : std::vector<isa::Region>{}) {
            // `touch` adds the instruction's first address, which here is the number of the thread block.
            region.offset_bytes -= static_cast<int64_t>(block);
            touch(
                core, step, region,
                {step.stream, step.index, step.index, index_of(Pipe::Vector), region.writes() ? Use::Write : Use::Read},
                true);
        }
        if (follows_threads_) {
            heartbeat_();
            run_threads_in_global(core, step, launch_.simt.blocks[block]);
        }
    }

    void run_threads_in_global(CoreShadow& core, const Step& step, const isa::ThreadBlock& block) {
        using enum isa::WarpOpcode;
        const isa::SimtTrace& trace = launch_.simt;
        // The trace has one warp after another, so it does not tell which loads come before such a call.
        const bool drops_cache = std::ranges::any_of(block.instructions, [&](const isa::WarpInstruction& one) {
            return trace.shapes[one.shape].opcode == DropCache;
        });
        if (drops_cache) {
            core.thread_lines.drop_all();
        }
        for (const isa::WarpInstruction& access : block.instructions) {
            const isa::WarpShape& shape = trace.shapes[access.shape];
            if (!is_global_access(shape)) {
                continue;
            }
            Shadow* const shadow = global_shadow_at(access.address());
            const Use use = shape.opcode == Load ? Use::Read : shape.opcode == Store ? Use::Write : Use::Atomic;
            const Toucher toucher{step.stream, step.index, step.index, index_of(Pipe::Vector), use};
            for_each_run_of_lanes(trace, access, [&](uint64_t address, uint64_t bytes) {
                if (shadow && use == Use::Read && !shape.bypass_cache && !drops_cache) {
                    use_lines(core.thread_lines, step, toucher, shadow, address, bytes);
                } else {
                    core.thread_lines.displace(ceil_div(bytes, thread_cache_line_bytes));
                }
                for_each_patch({.run_bytes = shadow ? bytes : 0}, address, [&](uint64_t page, const Patch& patch) {
                    if (shadow->covers(page)) {
                        shadow->touch(page, patch, toucher, step.clock, true);
                    }
                });
            });
        }
    }

    void scalar_access(CoreShadow& core, const Step& step) {
        const isa::Region region = compacted(isa::region_of(step.shape, step.instruction));
        Toucher toucher{step.stream, step.index, step.index, index_of(Pipe::Scalar),
                        region.writes() ? Use::Write : Use::Read};
        if (region.memory != Memory::Global) {
            // A load has its value, and an ordered store is in place, before anything later is issued.
            const bool is_raw_store = region.writes() && !step.shape.scalar.ordered;
            toucher.lane = is_raw_store ? raw_store_lane : toucher.lane;
            touch(core, step, region, toucher, is_raw_store);
        } else {
            if (is_cached_store(step.shape)) {
                toucher.use = Use::CachedStore;
                toucher.ends_with =
                    seen_stores_.contains({step.stream, step.index}) ? step.index : Toucher::not_written_back;
            } else if (step.shape.scalar.atomic) {
                toucher.use = Use::Atomic;
            }
            share_with_neighbours(core, step, toucher);
            if (!step.shape.scalar.bypass_cache && !step.shape.scalar.atomic) {
                go_through_cache(core, step, region, toucher);
            }
            touch(core, step, region, toucher, true);
        }
        core.last_scalar_index = step.index;
    }

    void go_through_cache(CoreShadow& core, const Step& step, const isa::Region& region, const Toucher& toucher) {
        isa::for_each_run(region, step.instruction.addresses[0], [&](uint64_t at, uint64_t bytes) {
            use_lines(core.lines, step, toucher, region.writes() ? nullptr : global_shadow_at(at), at, bytes);
        });
    }

    /// Brings the bytes into a data cache. With a `shadow`, it also looks for writes that a line which was there
    /// already has missed.
    static void use_lines(CachedLines& lines, const Step& step, const Toucher& toucher, Shadow* shadow, uint64_t at,
                          uint64_t bytes) {
        for (const uint64_t end = at + bytes; at < end;) {
            const uint64_t part = std::min(end - at, lines.line_bytes() - at % lines.line_bytes());
            const CachedLines::Line* line = lines.use(at, step.index, step.clock);
            // If nothing more has ended since the fill, no write can have come between.
            if (line && shadow && (line->filled.own != step.clock.own || line->filled.others != step.clock.others)) {
                for_each_patch({.run_bytes = part}, at, [&](uint64_t page, const Patch& patch) {
                    if (shadow->covers(page)) {
                        shadow->read_cached(page, patch, toucher, step.clock, *line);
                    }
                });
            }
            at += part;
        }
    }

    /// Scalar accesses with no other instruction among them are all ordered alike against other pipes and cores. Those
    /// of one shape therefore take the index of the first, which lets the shadow keep them as one.
    static void share_with_neighbours(CoreShadow& core, const Step& step, Toucher& toucher) {
        if (core.last_scalar_index + 1 != step.index) {
            core.first_of_shape.clear();
        }
        toucher.index = core.first_of_shape.try_emplace(step.instruction.shape, step.index).first->second;
        if (toucher.ends_with != Toucher::not_written_back) {
            toucher.ends_with = toucher.index;
        }
    }

    void flush(CoreShadow& core, const Step& step) {
        const auto write_back = [&](uint64_t page, uint64_t blocks) {
            // Allocations start on a page, so the page's first byte tells the allocation.
            if (Shadow* shadow = global_shadow_at(page * page_bytes)) {
                shadow->write_back(page, blocks, step.stream, step.index);
            }
        };
        const uint64_t address = step.instruction.addresses[0];
        if (!step.shape.scalar.whole_cache) {
            core.lines.drop(address);
            write_back(address / page_bytes,
                       whole_lines(bit_run(address % page_bytes / block_bytes, 1), cache_.line_bytes));
            return;
        }
        for (const uint64_t page : core.dirty_pages) {
            write_back(page, ~uint64_t{0});
        }
        core.dirty_pages.clear();
        core.lines.drop_all();
    }

    const isa::Launch& launch_;
    const std::function<void()>& heartbeat_;
    DataCache cache_;
    const bool has_crossings_ = std::ranges::any_of(
        launch_.shapes, [this](const isa::Shape& shape) { return isa::crosses_cores(launch_.kind, shape); });
    std::array<uint64_t, memory_count> reach_bytes_ = launch_.high_water_bytes;
    std::unordered_map<uint32_t, uint32_t> ended_in_block_; ///< By the block's first stream
    uint64_t steps_ = 0;
    bool follows_threads_ = false; ///< They touch global memory that is watched
    HazardLog log_;
    FlagCounters counters_{launch_};
    std::vector<std::vector<isa::Region>> regions_;       ///< By shape
    std::vector<bool> is_poll_;                           ///< By site
    std::set<std::pair<uint32_t, uint32_t>> seen_stores_; ///< By stream and index
    std::vector<Shadow> global_;                          ///< By allocation
    std::unordered_map<uint32_t, CoreShadow> cores_;
    std::vector<CoreShadow> spare_; ///< Of cores that have ended, to reuse their memory
    CoreShadow* last_core_ = nullptr;
    uint32_t last_stream_ = 0;
};

} // namespace

std::vector<results::Finding> find_races(const isa::Launch& launch, bool auto_sync,
                                         const std::function<void()>& heartbeat, DataCache cache) {
    RaceFinder finder(launch, heartbeat, cache);
    replay(launch, auto_sync, finder);
    std::vector<results::Finding> findings = finder.findings();
    std::ranges::move(find_missing_barriers(launch, heartbeat), std::back_inserter(findings));
    std::ranges::move(find_races_of_threads(launch, heartbeat), std::back_inserter(findings));
    return findings;
}

} // namespace davsim::check

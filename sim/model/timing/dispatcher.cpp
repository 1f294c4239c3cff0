#include "model/timing/dispatcher.h"

#include <algorithm>
#include <optional>
#include <span>
#include <utility>

#include <fmt/core.h>

#include "common/base/error.h"
#include "common/base/units.h"
#include "model/timing/core.h"
#include "model/timing/scheduler.h"

namespace davsim::timing {
namespace {

constexpr uint64_t activations_between_progress = 1 << 14;
/// Leaves room above it in a Tick and in SystemC's time.
constexpr uint64_t most_cycles = uint64_t{1} << 48;

[[noreturn]] void refuse_launch(const isa::Launch& launch, const std::string& cause) {
    throw InputError(fmt::format("cannot time {}: {}", launch.kernel, cause));
}

/// How many blocks run at once.
uint32_t resident_blocks(const config::Hardware& hardware, const isa::Launch& launch) {
    const unsigned width = isa::streams_per_block(launch.kind);
    if (!launch.completed) {
        refuse_launch(launch, "a fault stopped it");
    }
    if (launch.streams.size() != uint64_t{launch.blocks} * width) {
        refuse_launch(launch, fmt::format("it has {} streams for {} blocks", launch.streams.size(), launch.blocks));
    }
    if (width - 1 > hardware.cores.vectors_per_cube) {
        refuse_launch(launch, fmt::format("a block needs {} Vector cores beside its Cube core, and {} has {}",
                                          width - 1, hardware.name, hardware.cores.vectors_per_cube));
    }
    for (size_t memory = index_of(Memory::Ub); memory < memory_count; ++memory) {
        if (launch.high_water_bytes[memory] > hardware.memory_bytes[memory]) {
            refuse_launch(launch,
                          fmt::format("it uses {} of {}, and {} has {}", format_bytes(launch.high_water_bytes[memory]),
                                      name_of(static_cast<Memory>(memory)), hardware.name,
                                      format_bytes(hardware.memory_bytes[memory])));
        }
    }
    if (!launch.simt.blocks.empty() && !hardware.has_simt()) {
        refuse_launch(launch, fmt::format("it has SIMT code, which {} lacks: use --hw ascend950pr", hardware.name));
    }
    if (!launch.simt.blocks.empty() &&
        launch.simt.shared_bytes + isa::least_data_cache_bytes > hardware.memory_bytes[index_of(Memory::Ub)]) {
        refuse_launch(launch, fmt::format("its {} of shared memory leave {} too little UB for the data cache",
                                          format_bytes(launch.simt.shared_bytes), hardware.name));
    }
    const uint32_t room =
        hardware.cores.count * (launch.kind == KernelKind::VectorOnly ? hardware.cores.vectors_per_cube : 1);
    if (launch.needs_all_resident && launch.blocks > room) {
        refuse_launch(launch, fmt::format("its {} blocks wait for one another, and {} runs only {} at once",
                                          launch.blocks, hardware.name, room));
    }
    return std::min(room, launch.blocks);
}

/// A seat is the cores that run one block: consecutive ones, in the order of the block's streams.
class Dispatcher {
public:
    Dispatcher(const config::Hardware& hardware, Cache& l2, const isa::Launch& launch, uint32_t seats,
               const Progress& progress, const Pass& pass)
        : launch_(launch), progress_(progress), width_(isa::streams_per_block(launch.kind)),
          shared_{hardware,
                  launch,
                  Costs(hardware, launch, pass.what_if),
                  ConflictMemo(hardware.ub_banks),
                  MemorySystem(hardware, l2, seats * width_, launch.allocations),
                  Milestones(launch)},
          unified_(hardware.cores.layout == config::CoreLayout::Unified && width_ > 1 ? seats : 0),
          released_(seats * width_),
          scheduler_(seats * width_, [this](uint32_t core, uint64_t cycle) { activate(core, cycle); }) {
        if (pass.observed) {
            observer_.emplace(launch, shared_.costs, shared_.milestones, seats * width_, pass.schedule);
            shared_.observer = &*observer_;
            shared_.memory.record_into(observer_->bandwidth());
        }
        shared_.after_streams.resize(pass.counts_blocks ? launch.streams.size() : 0);
        cores_.reserve(seats * width_);
        for (uint32_t id = 0; id < seats * width_; ++id) {
            const uint32_t seat = id / width_;
            const uint32_t place = id % width_;
            const bool is_cube = place == 0 && launch.kind != KernelKind::VectorOnly;
            const uint32_t index = place == 0 ? seat : seat * hardware.cores.vectors_per_cube + place - 1;
            cores_.emplace_back(shared_, id, is_cube ? CoreKind::Cube : CoreKind::Vector, index,
                                unified_.empty() ? nullptr : &unified_[seat]);
        }
        for (const isa::Stream& stream : launch.streams) {
            instructions_ += stream.instructions.size();
        }
    }

    LaunchTiming run() {
        for (uint32_t first = 0; first < cores_.size(); first += width_) {
            place_next_block(first, 0);
        }
        scheduler_.run();

        LaunchTiming timing{.memory = shared_.memory.traffic(), .allocations = shared_.memory.traffic_by_allocation()};
        for (Core& core : cores_) {
            if (core.running()) {
                refuse_launch(launch_, "it hangs, because " + core.describe_wait());
            }
            timing.duration = std::max(timing.duration, core.block_end());
            timing.cores.push_back(core.finish());
        }
        timing.after_streams = std::move(shared_.after_streams);
        timing.flag_overflow = shared_.flag_overflow;
        timing.simt = std::move(shared_.simt.timing);
        if (observer_) {
            timing.observation = observer_->finish();
        }
        return timing;
    }

private:
    void activate(uint32_t id, uint64_t cycle) {
        if (cycle > most_cycles) {
            refuse_launch(launch_, "it takes more than the limit of 2^48 cycles");
        }
        if (progress_ && ++activations_ % activations_between_progress == 0) {
            progress_(static_cast<double>(shared_.instructions_issued) / static_cast<double>(instructions_));
        }
        const Tick horizon = (cycle + 1) * ticks_per_cycle;
        Core& core = cores_[id];
        if (core.running()) {
            const Tick due = core.advance(horizon, std::exchange(released_[id], 0) != 0);
            if (due != never) {
                scheduler_.wake(id, due / ticks_per_cycle);
            }
            for (const uint32_t other : shared_.milestones.released()) {
                if (other != id) {
                    release(other);
                }
            }
            shared_.milestones.released().clear();
        }
        if (!core.running() && next_block_ < launch_.blocks) {
            refill_seat(id - id % width_, horizon);
        }
    }

    /// A core knows its end ahead of time, but seats must take blocks in the order that they come free.
    void refill_seat(uint32_t first, Tick horizon) {
        Tick free_at = 0;
        for (const Core& core : std::span(cores_).subspan(first, width_)) {
            if (core.running()) {
                return;
            }
            free_at = std::max(free_at, core.block_end());
        }
        if (free_at < horizon) {
            place_next_block(first, free_at);
        } else {
            scheduler_.wake(first, free_at / ticks_per_cycle);
        }
    }

    void place_next_block(uint32_t first, Tick time) {
        if (observer_) {
            observer_->block_placed(first);
        }
        for (uint32_t place = 0; place < width_; ++place) {
            cores_[first + place].start_block(next_block_ * width_ + place, time);
            release(first + place);
        }
        ++next_block_;
    }

    void release(uint32_t core) {
        released_[core] = 1;
        scheduler_.wake(core, 0);
    }

    const isa::Launch& launch_;
    const Progress& progress_;
    uint32_t width_;
    Shared shared_;
    std::optional<Observer> observer_;
    std::vector<UnifiedUnits> unified_; ///< By seat
    std::vector<Core> cores_;
    std::vector<uint8_t> released_;
    Scheduler scheduler_;
    uint32_t next_block_ = 0;
    uint64_t instructions_ = 0;
    uint64_t activations_ = 0;
};

} // namespace

LaunchTiming dispatch(const config::Hardware& hardware, Cache& l2, const isa::Launch& launch, const Progress& progress,
                      const Pass& pass) {
    const uint32_t seats = resident_blocks(hardware, launch);
    return seats == 0 ? LaunchTiming{} : Dispatcher(hardware, l2, launch, seats, progress, pass).run();
}

} // namespace davsim::timing

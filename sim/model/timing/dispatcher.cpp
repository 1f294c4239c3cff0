#include "model/timing/dispatcher.h"

#include <algorithm>
#include <span>
#include <utility>

#include "common/base/units.h"
#include "model/timing/running_launch.h"

namespace davsim::timing {
namespace {

constexpr uint64_t activations_between_progress = 1 << 14;
/// Leaves room above it in a Tick and in SystemC's time.
constexpr uint64_t most_cycles = uint64_t{1} << 48;
/// The alarm that runs `dispatch`. It rings first in a cycle, so the cores that it starts run in that same cycle.
constexpr uint32_t own_alarm = 0;

std::span<uint8_t> cores_at(std::vector<uint8_t>& cores, const Seating& seating, uint32_t seat) {
    return std::span(cores).subspan(seating.first_core(seat), seating.cores_taken());
}

} // namespace

Dispatcher::Dispatcher(Chip& chip, uint32_t cores, Progress progress)
    : chip_(chip), progress_(std::move(progress)), queues_(chip.hardware(), cores),
      scheduler_(1 + cores,
                 [this](uint32_t alarm, uint64_t cycle) {
                     cycle_ = cycle;
                     alarm == own_alarm ? dispatch(cycle) : activate(alarm, cycle);
                 }),
      sleepers_(1 + cores), taken_(cores_of(chip.hardware())) {}

Dispatcher::~Dispatcher() = default;

void Dispatcher::add(size_t id, const isa::Launch& launch, const Pass& pass, Tick start) {
    const Seating seating(chip_.hardware(), launch);
    // Ready launches are never overtaken, since they may hold seats.
    const uint64_t ready_cycle = std::max(cycle_, ceil_div(start + seating.overhead(), ticks_per_cycle));
    jobs_.insert(std::ranges::upper_bound(jobs_, ready_cycle, {}, &Job::ready_cycle),
                 {id, launch, pass, seating, ready_cycle, nullptr, {}});
    scheduler_.wake(own_alarm, ready_cycle);
}

std::optional<Dispatcher::Ended> Dispatcher::run_until(Tick limit) {
    limit_cycle_ = limit / ticks_per_cycle;
    if (ended_.empty() && !jobs_.empty() && cycle_ < limit_cycle_) {
        if (limit_cycle_ <= most_cycles) {
            scheduler_.wake(own_alarm, limit_cycle_);
        }
        scheduler_.run();
        if (ended_.empty() && cycle_ < limit_cycle_) {
            // No alarm is left, and yet no launch has ended. `finish` throws, and says what the oldest waits for.
            jobs_.front().running->finish();
        }
    }
    if (ended_.empty()) {
        return std::nullopt;
    }
    Ended ended = std::move(ended_.front());
    ended_.pop_front();
    return ended;
}

void Dispatcher::dispatch(uint64_t cycle) {
    std::vector<uint8_t> unavailable = taken_;
    auto next = jobs_.begin();
    while (next != jobs_.end() && next->ready_cycle <= cycle) {
        Job& job = *next++;
        if (job.launch.blocks == 0) {
            end(job, cycle, {.overhead = job.seating.overhead()});
        } else if (!job.running || job.running->has_blocks_left()) {
            seat_blocks(job, unavailable, cycle);
        }
    }
    if (next != jobs_.end()) {
        scheduler_.wake(own_alarm, next->ready_cycle);
    }
    if (cycle >= limit_cycle_) {
        scheduler_.pause();
    } else if (limit_cycle_ <= most_cycles) {
        scheduler_.wake(own_alarm, limit_cycle_);
    }
}

void Dispatcher::seat_blocks(Job& job, std::vector<uint8_t>& unavailable, uint64_t cycle) {
    std::vector<uint32_t> free_seats;
    for (uint32_t seat = 0; seat < job.seating.seats(); ++seat) {
        if (std::ranges::max(cores_at(unavailable, job.seating, seat)) == 0) {
            free_seats.push_back(seat);
        }
    }
    if (free_seats.size() >= (job.launch.needs_all_resident ? job.launch.blocks : 1)) {
        if (!job.running) {
            start(job, cycle);
        }
        for (const uint32_t seat : free_seats) {
            take_seat(job, seat, cycle);
            std::ranges::fill(cores_at(unavailable, job.seating, seat), 1);
            if (!job.running->has_blocks_left()) {
                return;
            }
        }
    }
    // It still has blocks to place, so later launches must keep off every seat that it could use.
    for (uint32_t seat = 0; seat < job.seating.seats(); ++seat) {
        std::ranges::fill(cores_at(unavailable, job.seating, seat), 1);
    }
}

void Dispatcher::start(Job& job, uint64_t cycle) {
    for (Job& other : jobs_) {
        if (other.running) {
            other.beside.push_back(job.id);
            job.beside.push_back(other.id);
        }
    }
    job.running = std::make_unique<RunningLaunch>(chip_, queues_, scheduler_, job.launch, job.seating, job.pass, cycle);
}

void Dispatcher::take_seat(Job& job, uint32_t seat, uint64_t cycle) {
    std::vector<uint32_t> alarms;
    for (uint32_t alarm = own_alarm + 1; alarms.size() < job.seating.width(); ++alarm) {
        if (sleepers_.at(alarm).job == nullptr) {
            sleepers_[alarm] = {&job, job.running->cores() + static_cast<uint32_t>(alarms.size())};
            alarms.push_back(alarm);
        }
    }
    std::ranges::fill(cores_at(taken_, job.seating, seat), 1);
    job.running->take_seat(seat, alarms, cycle);
}

void Dispatcher::activate(uint32_t alarm, uint64_t cycle) {
    const auto [job, core] = sleepers_[alarm];
    if (job == nullptr) {
        return;
    }
    if (cycle > most_cycles) {
        refuse_launch(job->launch, "it takes more than the limit of 2^48 cycles");
    }
    RunningLaunch& running = *job->running;
    if (progress_ && ++activations_ % activations_between_progress == 0) {
        progress_(running.fraction_done());
    }
    if (!running.activate(core, cycle)) {
        return;
    }
    std::ranges::fill(cores_at(taken_, job->seating, running.seat_of(core)), 0);
    for (const uint32_t freed : running.alarms_beside(core)) {
        sleepers_[freed] = {};
    }
    if (jobs_.size() > 1) {
        scheduler_.wake(own_alarm, cycle + 1);
    }
    if (running.has_ended()) {
        end(*job, running.first_cycle(), running.finish());
    }
}

void Dispatcher::end(Job& job, uint64_t first_cycle, LaunchTiming timing) {
    ended_.push_back({job.id, first_cycle, std::move(timing), std::move(job.beside)});
    jobs_.remove_if([&](const Job& other) { return &other == &job; });
    scheduler_.pause();
}

} // namespace davsim::timing

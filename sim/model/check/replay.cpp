// Works out vector clocks by running the launch's synchronisation without any times.
//
// Each pipe has a clock. An instruction takes over what the scalar unit knows when it issues it. Setting a flag stores
// the pipe's clock, and the wait that takes the flag joins that to its own. Barriers, meetings of cores and
// dependencies pass clocks on in the same way. Instructions of one pipe can overlap, so one does not count as ended for
// the next unless something orders the two.
//
// An instruction behind a wait that cannot pass yet is held, and the scalar unit goes on issuing. When the scalar unit
// itself has to wait, the other streams get their turn.
#include "model/check/replay.h"

#include <algorithm>
#include <list>
#include <unordered_map>
#include <utility>

#include "common/base/names.h"
#include "common/base/units.h"
#include "common/isa/raw_sites.h"

namespace davsim::check {
namespace {

using isa::Opcode;

constexpr size_t scalar_lane = index_of(Pipe::Scalar);

/// The Cube orders two products into one tile by itself, unless the tile has fewer fractals than this.
constexpr unsigned fewest_self_ordered_fractals = 10;

bool orders_itself(const isa::MmadShape& mmad) {
    return ceil_div<unsigned>(mmad.m, 16) * ceil_div<unsigned>(mmad.n, 16) >= fewest_self_ordered_fractals;
}

uint64_t target_key(uint64_t stream, uint64_t index) { return stream << 32 | index; }

/// An instruction that others depend on.
struct Target {
    uint32_t waiters = 0;
    Clock at_end;
};

struct Rendezvous {
    uint32_t missing = 0;
    uint32_t waiters = 0;
    OtherStreams known;
};

struct Meetings {
    std::unordered_map<uint64_t, Target> targets;
    std::vector<std::vector<uint32_t>> target_indices; ///< By stream, sorted
    std::vector<Rendezvous> rendezvous;
};

Meetings meetings_of(const isa::Launch& launch) {
    Meetings meetings;
    meetings.target_indices.resize(launch.streams.size());
    for (const uint32_t arrivals : launch.rendezvous_arrivals) {
        meetings.rendezvous.push_back({arrivals});
    }
    const auto waits = [](Opcode opcode) { return opcode == Opcode::Depend || opcode == Opcode::Await; };
    if (std::ranges::none_of(launch.shapes, waits, &isa::Shape::opcode)) {
        return meetings;
    }
    for (const isa::Stream& stream : launch.streams) {
        for (const isa::Instruction& instruction : stream.instructions) {
            const Opcode opcode = launch.shapes[instruction.shape].opcode;
            if (opcode == Opcode::Depend) {
                meetings.target_indices[instruction.addresses[0]].push_back(instruction.addresses[1]);
            } else if (opcode == Opcode::Await) {
                ++meetings.rendezvous[instruction.addresses[0]].waiters;
            }
        }
    }
    for (std::vector<uint32_t>& indices : meetings.target_indices) {
        std::ranges::sort(indices);
    }
    return meetings;
}

class StreamReplay {
public:
    StreamReplay(const isa::Launch& launch, uint32_t stream, bool auto_sync, Meetings& meetings,
                 ReplayObserver& observer)
        : launch_(launch), stream_(stream), instructions_(launch.streams[stream].instructions), auto_sync_(auto_sync),
          meetings_(meetings), observer_(observer) {}

    /// False if it could do nothing.
    bool advance() {
        const uint64_t before = steps_;
        run_released();
        while (next_ < instructions_.size() && issue(next_)) {
            ++next_;
        }
        return steps_ != before;
    }

    bool ended() const { return next_ == instructions_.size() && held_count_ == 0; }
    uint32_t stream() const { return stream_; }

private:
    /// An instruction behind an unmet wait, with the scalar unit's clock when it was issued.
    struct Held {
        uint32_t index;
        Clock issued;
    };

    const isa::Shape& shape_at(uint32_t index) const { return launch_.shapes[instructions_[index].shape]; }

    bool issue(uint32_t index) {
        const isa::Shape& shape = shape_at(index);
        const size_t lane = index_of(shape.pipe);
        Clock& scalar = clocks_[scalar_lane];
        scalar.own[scalar_lane] = index;
        if (lane == scalar_lane) {
            if (!run(index, shape)) {
                return false;
            }
        } else {
            if (held_[lane].empty()) {
                clocks_[lane].join(scalar);
            }
            if (!held_[lane].empty() || !run(index, shape)) {
                held_[lane].push_back({index, scalar});
                ++held_count_;
                ++steps_;
            }
        }
        if (shape.opcode == Opcode::SetFlag || shape.opcode == Opcode::Arrive) {
            run_released();
        }
        return true;
    }

    void run_released() {
        for (size_t before = 0; held_count_ != before;) {
            before = held_count_;
            for (size_t lane = 0; lane < pipe_count; ++lane) {
                for (std::list<Held>& held = held_[lane]; !held.empty(); held.pop_front(), --held_count_) {
                    clocks_[lane].join(held.front().issued);
                    if (!run(held.front().index, shape_at(held.front().index))) {
                        break;
                    }
                }
            }
        }
    }

    /// The pipe's clock once its work up to and including `index` has ended.
    Clock drained(size_t lane, uint32_t index) const {
        Clock clock = clocks_[lane];
        clock.own[lane] = index + 1;
        if (lane == scalar_lane) {
            clock.own[raw_store_lane] = index + 1;
        }
        return clock;
    }

    std::vector<Clock>& raised(const isa::FlagShape& flag) { return flags_[flag.index()]; }

    /// False if it must wait.
    bool run(uint32_t index, const isa::Shape& shape) {
        const size_t lane = index_of(shape.pipe);
        const isa::Instruction& instruction = instructions_[index];
        Clock& clock = clocks_[lane];
        switch (shape.opcode) {
        case Opcode::ScalarWork: break;
        case Opcode::SetFlag: raised(shape.flag).push_back(drained(lane, index)); break;
        case Opcode::WaitFlag:
            if (!take_flag(raised(shape.flag), clock)) {
                return false;
            }
            break;
        case Opcode::Barrier:
            if (!pass_barrier(lane, index)) {
                return false;
            }
            break;
        case Opcode::Arrive: arrive(meetings_.rendezvous[instruction.addresses[0]], drained(lane, index)); break;
        case Opcode::Await:
            if (!await({stream_, index, instruction, shape, clock}, clock)) {
                return false;
            }
            break;
        case Opcode::Depend:
            if (!depend(instruction.addresses[0], instruction.addresses[1], clock)) {
                return false;
            }
            break;
        default:
            // The compiler orders two Vector instructions only if both work on tensors.
            if (shape.pipe == Pipe::Vector && is_ordered(shape)) {
                clock.own[lane] = std::max(clock.own[lane], std::exchange(ordered_until_, index + 1));
            }
            follow_unit_flag(index, shape, clock);
            observer_.step({stream_, index, instruction, shape, clock});
            if (shape.opcode == Opcode::Mmad && orders_itself(shape.mmad)) {
                clock.own[lane] = index + 1;
            }
        }
        keep_if_target(lane, index);
        ++steps_;
        return true;
    }

    /// FixPipe takes its first fractal only once the Mmad that hands it over has started.
    void follow_unit_flag(uint32_t index, const isa::Shape& shape, Clock& clock) {
        const isa::Addresses& addresses = instructions_[index].addresses;
        if (shape.opcode == Opcode::Mmad && shape.mmad.unit_flag == isa::UnitFlag::Last) {
            handed_over_[addresses[0]] = {index, clock};
        } else if (shape.opcode == Opcode::Transfer && shape.transfer.unit_flag != isa::UnitFlag::Off) {
            if (const auto tile = handed_over_.find(addresses[1]);
                tile != handed_over_.end() && tile->second.index < index) {
                clock.join(tile->second.issued);
            }
        }
    }

    /// A vector function starts when the one before it has ended.
    bool is_ordered(const isa::Shape& vector) const {
        return !vector.function.empty() || (auto_sync_ && !isa::is_raw(launch_, vector));
    }

    static bool take_flag(std::vector<Clock>& sets, Clock& clock) {
        if (sets.empty()) {
            return false;
        }
        clock.join(sets.front());
        sets.erase(sets.begin());
        return true;
    }

    bool pass_barrier(size_t lane, uint32_t index) {
        if (lane != scalar_lane) {
            clocks_[lane].own[lane] = index;
            return true;
        }
        if (held_count_ > 0) {
            return false;
        }
        for (const Clock& pipe : clocks_) {
            clocks_[scalar_lane].join(pipe);
        }
        clocks_[scalar_lane].own.fill(index);
        return true;
    }

    void arrive(Rendezvous& rendezvous, const Clock& clock) const {
        rendezvous.known = joined(rendezvous.known, clock.published(stream_));
        --rendezvous.missing;
    }

    bool await(const Step& wait, Clock& clock) const {
        Rendezvous& rendezvous = meetings_.rendezvous[wait.instruction.addresses[0]];
        if (rendezvous.missing > 0) {
            return false;
        }
        observer_.awaited(wait, rendezvous.known);
        clock.learn(rendezvous.known, stream_);
        if (--rendezvous.waiters == 0) {
            rendezvous.known.reset();
        }
        return true;
    }

    bool depend(uint32_t stream, uint32_t index, Clock& clock) {
        const auto target = meetings_.targets.find(target_key(stream, index));
        if (target == meetings_.targets.end()) {
            return false;
        }
        if (stream == stream_) {
            clock.join(target->second.at_end);
        } else {
            clock.learn(target->second.at_end.published(stream), stream_);
        }
        if (--target->second.waiters == 0) {
            meetings_.targets.erase(target);
        }
        return true;
    }

    void keep_if_target(size_t lane, uint32_t index) {
        const auto waiters = std::ranges::equal_range(meetings_.target_indices[stream_], index);
        if (!waiters.empty()) {
            meetings_.targets[target_key(stream_, index)] = {static_cast<uint32_t>(waiters.size()),
                                                             drained(lane, index)};
        }
    }

    const isa::Launch& launch_;
    uint32_t stream_;
    const std::vector<isa::Instruction>& instructions_;
    bool auto_sync_;
    uint32_t ordered_until_ = 0; ///< After the latest Vector instruction on tensors
    Meetings& meetings_;
    ReplayObserver& observer_;

    uint32_t next_ = 0;
    uint64_t steps_ = 0;
    std::array<Clock, pipe_count> clocks_;
    std::array<std::list<Held>, pipe_count> held_;
    size_t held_count_ = 0;
    std::unordered_map<uint64_t, Held> handed_over_; ///< By address in L0C: the last Mmad, with its clock at its start
    std::array<std::vector<Clock>, isa::flags_per_core> flags_;
};

} // namespace

void replay(const isa::Launch& launch, bool auto_sync, ReplayObserver& observer) {
    Meetings meetings = meetings_of(launch);
    // A stream starts only when those before it have ended or are waiting, so few are open at once.
    std::list<StreamReplay> open;
    uint32_t next_stream = 0;
    for (bool advanced = false; advanced || next_stream < launch.streams.size();) {
        if (!advanced) {
            open.emplace_back(launch, next_stream++, auto_sync, meetings, observer);
        }
        advanced = false;
        for (auto stream = open.begin(); stream != open.end();) {
            advanced |= stream->advance();
            if (stream->ended()) {
                observer.stream_ended(stream->stream());
                stream = open.erase(stream);
            } else {
                ++stream;
            }
        }
    }
}

} // namespace davsim::check

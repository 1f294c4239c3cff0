// Reconvergence by lowest rank, a form of min-PC scheduling. The compiler pass ranks the points of the code in the
// order of its flow of control. Lanes that stop at the same point with the same intent form a group, and the group of
// the lowest rank always runs next. So lanes that are behind catch up, and paths join again with no stack of branches.
#include "runtime/execute/simt/warp.h"

#include <algorithm>

#include <fmt/core.h>

#include "runtime/execute/device.h"
#include "runtime/execute/launch.h"

namespace davsim::execute::simt {
namespace {

constexpr uint32_t steps_per_turn = 1 << 14;
/// One warp would spend over a hundredth of a second on these, with nothing to show for it.
constexpr uint64_t most_steps_without_access = 1 << 23;
/// What is left of a spin through a plain pointer, once the compiler has taken the load out of the loop. It is stopped
/// sooner, since many such warps would fill the memory first.
constexpr uint32_t most_bare_branches = 1 << 14;
constexpr uint16_t branch_operations = 2;

} // namespace

Warp::Warp(Core& core, LaunchState& launch, const ThreadCall& call, uint32_t first_thread, uint32_t threads)
    : core_(core), launch_(launch), call_(call), first_thread_(first_thread),
      all_(UINT32_MAX >> (isa::warp_lanes - threads)) {}

void Warp::start() {
    lanes_ = LaunchState::take_lanes();
    const Extent& block = call_.block;
    std::array index{first_thread_ % block.x, first_thread_ / block.x % block.y, first_thread_ / block.x / block.y};
    for_each_lane(all_, [&](unsigned number) {
        Lane& lane = (*lanes_)[number];
        lane.index = index;
        lane.body = &call_.body;
        lane.stack_bytes = launch_.request.stack_bytes;
        lanes_->start(number);
        if (++index[0] == block.x) {
            index = index[1] + 1 == block.y ? std::array{0U, 0U, index[2] + 1} : std::array{0U, index[1] + 1, index[2]};
        }
    });
    frames_.emplace_back();
    advance(all_, 0);
}

void Warp::run() {
    state_ = State::Ready;
    if (!lanes_) {
        start();
    }
    for (uint32_t step = 0; step < steps_per_turn && state_ == State::Ready; ++step) {
        const auto groups = std::span(groups_).subspan(frames_.back().first_group);
        if (!groups.empty()) {
            Group& first = *std::ranges::min_element(groups, {}, &Group::order);
            current_ = std::exchange(first, groups_.back());
            groups_.pop_back();
            perform();
        } else if (frames_.size() > 1) {
            const Frame frame = frames_.back();
            frames_.pop_back();
            advance(frame.returned, frame.caller_rank);
        } else {
            state_ = State::Ended;
            LaunchState::give_back(std::move(lanes_));
        }
    }
}

void Warp::pass_barrier() {
    state_ = State::Ready;
    advance(current_.lanes, current_.point->code.rank);
}

void Warp::advance(uint32_t lanes, uint32_t from_rank) {
    if (colliding_ != 0) {
        store_in_turn(lanes, std::exchange(colliding_, 0));
    } else {
        lanes_->advance(lanes);
    }
    while (lanes != 0) {
        const Lane& leader = (*lanes_)[std::countr_zero(lanes)];
        uint32_t same = 0;
        for_each_lane(lanes, [&](unsigned number) {
            const Lane& lane = (*lanes_)[number];
            same |= uint32_t{lane.point == leader.point && lane.intent == leader.intent} << number;
        });
        lanes &= ~same;
        if (leader.intent.stop == Stop::Return) {
            frames_.back().returned |= same;
        } else if (leader.intent.stop != Stop::End) {
            wait_at(same, leader, from_rank);
        }
    }
}

void Warp::wait_at(uint32_t lanes, const Lane& leader, uint32_t from_rank) {
    Point& point = launch_.point_of(leader);
    const protocol::CodePoint& code = point.code;
    // Lanes that start a loop again wait for those that are still in this round, and go before those that have left.
    // Of two loops that end together, the inner has the later head.
    const bool repeats = leader.intent.stop == Stop::BasicBlock && code.rank <= from_rank && code.loop_end >= from_rank;
    const uint64_t order = repeats ? uint64_t{code.loop_end} << 32 | ~code.rank : uint64_t{code.rank} << 32;
    for (Group& group : std::span(groups_).subspan(frames_.back().first_group)) {
        if (group.order == order && group.point == &point && group.intent == leader.intent) {
            group.lanes |= lanes;
            return;
        }
    }
    groups_.push_back({order, &point, leader.intent, lanes});
}

void Warp::perform() {
    using enum isa::WarpOpcode;
    const uint32_t lanes = current_.lanes;
    const protocol::CodePoint& code = current_.point->code;
    running.site = current_.point->site;
    const bool is_bare_branch = current_.intent.stop == Stop::BasicBlock && code.operations <= branch_operations &&
                                code.divisions + code.routines == 0;
    bare_branches_ = is_bare_branch ? bare_branches_ + 1 : 0;
    if (++steps_without_access_ > most_steps_without_access || bare_branches_ > most_bare_branches) {
        device().stop({Fault::Timeout,
                       Severity::Error,
                       fmt::format("{} is in a loop that reads and writes nothing and does not end",
                                   name_of_lane(std::countr_zero(lanes))),
                       "check the loop's condition; a value that another warp changes must be read through a volatile "
                       "pointer",
                       {{running.site}}});
    }
    switch (current_.intent.stop) {
    case Stop::Load:
    case Stop::Store:
    case Stop::Atomic: access(); break;
    case Stop::Exchange:
        exchange();
        record({.opcode = Exchange, .waits = true}, lanes);
        break;
    case Stop::Barrier: record({.opcode = Barrier, .waits = true}, lanes); break;
    case Stop::Fence: record({.opcode = Fence, .waits = true}, lanes); break;
    case Stop::DropCache: record({.opcode = DropCache, .waits = true}, lanes); break;
    default: record_arithmetic();
    }
    if (current_.intent.stop == Stop::Barrier) {
        state_ = State::AtBarrier;
    } else if (current_.intent.stop == Stop::Call) {
        frames_.push_back({groups_.size(), code.rank});
        advance(lanes, 0);
    } else {
        advance(lanes, code.rank);
    }
}

// A basic block follows a branch, which the warp cannot take before it has the values to decide it.
void Warp::record_arithmetic() {
    if (const protocol::CodePoint& code = current_.point->code; code.operations + code.divisions + code.routines > 0) {
        record({.waits = current_.intent.stop == Stop::BasicBlock}, current_.lanes);
    }
}

void Warp::record(isa::WarpShape shape, uint32_t lanes, uint64_t address, uint32_t offsets) {
    core_.launch.count_instruction();
    trace_.push_back({.lanes = lanes, .offsets = offsets, .shape = launch_.shape_index(*current_.point, shape)});
    trace_.back().set_address(address);
}

std::string Warp::name_of_lane(unsigned lane) const {
    const auto& [x, y, z] = (*lanes_)[lane].index;
    return call_.block.z > 1   ? fmt::format("thread ({}, {}, {}) of {}", x, y, z, core_.name())
           : call_.block.y > 1 ? fmt::format("thread ({}, {}) of {}", x, y, core_.name())
                               : fmt::format("thread {} of {}", x, core_.name());
}

} // namespace davsim::execute::simt

// An out-of-order machine with one queue, worked out an instruction at a time.
//
// The compiler sorts each basic block by depth of dependence, so chains that do not need each other alternate.
// Instructions enter the queue in that order, each when another has left it. One starts in the first cycle in which its
// operands are there and its units are free, which a table of reservations tells. A long loop is run until it is steady
// and then for a sample of rounds, whose mean stands for the rest.
#include "model/timing/registers/function_timing.h"

#include <algorithm>
#include <cstring>
#include <deque>
#include <queue>
#include <span>
#include <unordered_map>
#include <utility>

#include "common/base/hash.h"
#include "common/base/names.h"
#include "model/timing/registers/spills.h"

namespace davsim::timing {
namespace {

using RegisterKeys = config::Hardware::Registers;
using Cycles = int64_t;
using isa::RegisterCost;

constexpr uint64_t settling_instructions = 512;
constexpr uint64_t sampled_instructions = 2048;
constexpr size_t most_block_instructions = 1024;

/// `Lone`, `LoneLoad` and `Store` each have room for one instruction. They keep apart those that cannot start together.
enum class RegisterUnit : uint8_t { None, Arithmetic, Iterative, Mask, Port, Write, Lone, LoneLoad, Store };
constexpr size_t register_unit_count = 9;

/// An instruction takes `count` places of a unit for so many cycles.
struct Hold {
    RegisterUnit unit = RegisterUnit::None;
    uint32_t cycles = 1;
    uint32_t count = 1;
};

struct Demand {
    std::array<Hold, 2> holds; ///< The first says how long it is busy
    uint32_t latency = 0;
};

/// Blocks go to the bank groups in turn, and then to each group's other bank. A bank serves one read in a cycle, and a
/// group one write.
uint32_t busiest_bank(uint32_t stride, uint32_t banks) {
    uint32_t same = 0;
    for (uint32_t block = 0; block < blocks_per_repeat; ++block) {
        same += block * stride % banks == 0 ? 1 : 0;
    }
    return stride == 0 ? 1 : same;
}

Demand demand_of(const RegisterKeys& chip, uint32_t bank_groups, RegisterCost cost, uint32_t block_stride = 1) {
    using enum RegisterUnit;
    const auto& [busy, latency] = std::tie(chip.busy, chip.latency);
    const auto alone = [](uint32_t cycles, uint32_t after) { return Demand{{{{Lone, cycles}, {Arithmetic}}}, after}; };
    const auto scattered = [&](uint32_t banks) { return std::max(busy.scattered, busiest_bank(block_stride, banks)); };
    switch (cost) {
    case RegisterCost::Mask: return {{{{Mask}}}, latency.mask};
    case RegisterCost::Simple: return {{{{Arithmetic}}}, latency.simple};
    case RegisterCost::TwoPass: return {{{{Arithmetic, busy.two_pass}}}, latency.simple};
    case RegisterCost::Iterative: return {{{{Iterative, busy.iterative}, {Arithmetic}}}, latency.iterative};
    case RegisterCost::Iterative16: return {{{{Iterative, 2 * busy.iterative}, {Arithmetic}}}, latency.iterative};
    case RegisterCost::Reduce: return alone(1, latency.reduce);
    case RegisterCost::Shuffle: return alone(1, latency.simple);
    case RegisterCost::Permute: return alone(busy.permute, latency.simple);
    case RegisterCost::Squeeze: return alone(busy.squeeze, latency.simple);
    case RegisterCost::Histogram: return alone(busy.histogram, latency.simple);
    case RegisterCost::Load: return {{{{Port}}}, latency.load};
    case RegisterCost::DoubleLoad: return {{{{LoneLoad}, {Port, 1, 2}}}, latency.load};
    case RegisterCost::ScatteredLoad:
        return {{{{LoneLoad, scattered(2 * bank_groups)}, {Port, busy.scattered}}}, latency.load};
    case RegisterCost::Store: return {{{{Store}, {Port}}}, latency.store};
    case RegisterCost::DoubleStore: return {{{{Store, 2}, {Port, 2}}}, latency.store};
    case RegisterCost::ScatteredStore:
        return {{{{Store, scattered(bank_groups)}, {Port, busy.scattered}}}, latency.store};
    case RegisterCost::Barrier: break;
    }
    return {};
}

uint32_t steps_of(const RegisterKeys& chip, isa::Emulation emulation) {
    const std::array<uint32_t, 5> steps{1, 2, chip.emulated.wide, chip.emulated.divide, chip.emulated.precise};
    return steps[index_of(emulation)];
}

bool is_load(RegisterCost cost) { return cost >= RegisterCost::Load && cost <= RegisterCost::ScatteredLoad; }
bool is_store(RegisterCost cost) { return cost >= RegisterCost::Store && cost <= RegisterCost::ScatteredStore; }

/// For each cycle to come, how many places of each unit are taken.
class Reservations {
public:
    explicit Reservations(const RegisterKeys& chip)
        : room_{UINT32_MAX, chip.width, chip.width, chip.width, chip.ports, chip.width, 1, 1, 1} {}

    /// Takes the first start from `earliest` on, with `results` registers written as the instruction ends.
    Cycles reserve(const Demand& demand, uint32_t results, Cycles earliest) {
        const std::array<std::pair<Hold, Cycles>, 3> holds{
            {{demand.holds[0], 0}, {demand.holds[1], 0}, {{RegisterUnit::Write, 1, results}, duration_of(demand)}}};
        const auto all_cycles = [&](Cycles start, auto&& visit) {
            return std::ranges::all_of(holds, [&](const auto& timed) {
                const auto& [hold, delay] = timed;
                const uint32_t room = room_[index_of(hold.unit)];
                for (uint32_t cycle = 0; cycle < hold.cycles; ++cycle) {
                    if (!visit(used_at(start + delay + cycle)[index_of(hold.unit)], std::min(hold.count, room), room)) {
                        return false;
                    }
                }
                return true;
            });
        };
        Cycles start = earliest;
        while (!all_cycles(start, [](uint8_t used, uint32_t count, uint32_t room) { return used + count <= room; })) {
            ++start;
        }
        all_cycles(start, [](uint8_t& used, uint32_t count, uint32_t) {
            used += count;
            return true;
        });
        return start;
    }

    void forget_before(Cycles cycle) {
        cycles_.erase(cycles_.begin(), cycles_.begin() + std::min<Cycles>(cycle - first_, std::ssize(cycles_)));
        first_ = cycle;
    }

    static Cycles duration_of(const Demand& demand) { return demand.holds[0].cycles - 1 + demand.latency; }

private:
    using Used = std::array<uint8_t, register_unit_count>;

    Used& used_at(Cycles cycle) {
        if (cycle - first_ >= std::ssize(cycles_)) {
            cycles_.resize(cycle - first_ + 1);
        }
        return cycles_[cycle - first_];
    }

    std::array<uint32_t, register_unit_count> room_;
    std::deque<Used> cycles_;
    Cycles first_ = 0;
};

class RegisterMachine {
public:
    RegisterMachine(const RegisterKeys& chip, uint32_t bank_groups, const isa::VectorFunction& function)
        : chip_(chip), bank_groups_(bank_groups), function_(function), spills_(spills_of(chip, function)),
          reservations_(chip), values_(function.instructions.size() + 1) {
        timing_.by_instruction.resize(function.instructions.size());
    }

    FunctionTiming run() {
        run(function_.steps, 1);
        end_block();
        timing_.cycles = chip_.start_cycles + static_cast<double>(end_) + skipped_cycles_;
        return std::move(timing_);
    }

private:
    struct Value {
        Cycles start = 0;
        Cycles ready = 0;
        uint64_t maker = 0; ///< Its turn
    };
    /// An instruction of the block that is being sorted.
    struct Turn {
        uint32_t instruction = 0;
        double weight = 1; ///< The turns that it stands for
        uint32_t depth = 0;
        std::array<Value, 4> operands{}; ///< As they were when the block began
        Value result;
    };

    void run(std::span<const isa::RegisterStep> steps, double weight) {
        for (size_t at = 0; at < steps.size(); at += 1 + steps[at].body_steps) {
            if (steps[at].body_steps == 0) {
                add(steps[at].instruction, weight);
            } else {
                run_loop(steps.subspan(at + 1, steps[at].body_steps), steps[at].rounds, weight);
            }
        }
    }

    void run_loop(std::span<const isa::RegisterStep> body, uint64_t rounds, double weight) {
        const uint64_t first = turns_;
        uint64_t done = 0;
        for (; done < rounds && turns_ - first < settling_instructions; ++done) {
            run(body, weight);
        }
        const uint64_t left = rounds - done;
        const uint64_t sample = std::min(left, sampled_instructions * done / (turns_ - first) + 1);
        const double before = now();
        const double scale = static_cast<double>(left) / static_cast<double>(std::max<uint64_t>(sample, 1));
        for (uint64_t round = 0; round < sample; ++round) {
            run(body, weight * scale);
        }
        // The rounds that were not run take as long each as those of the sample.
        skipped_cycles_ += sample == left ? 0 : (now() - before) * (scale - 1);
    }

    double now() const { return static_cast<double>(end_) + skipped_cycles_; }

    void add(uint32_t index, double weight) {
        const isa::RegisterInstruction& instruction = function_.instructions[index];
        const bool is_barrier = instruction.cost == RegisterCost::Barrier;
        if (instruction.starts_block || is_barrier || block_.size() == most_block_instructions) {
            end_block();
        }
        if (instruction.starts_block) {
            note_block(instruction.value);
        }
        Turn turn{index, weight};
        for (size_t need = 0; need < instruction.needs.size(); ++need) {
            turn.operands[need] = instruction.needs[need] == 0 ? Value{} : values_[instruction.needs[need]];
            if (const Turn* maker = in_block(turn.operands[need].maker)) {
                turn.depth = std::max(turn.depth, maker->depth + 1);
            }
        }
        values_[instruction.value].maker = ++turns_;
        block_.push_back(turn);
        if (is_barrier) {
            end_block();
        }
    }

    /// A block that follows itself is an innermost loop, and nothing enters the queue while one is set up.
    void note_block(uint32_t first_value) {
        const bool repeats = first_value == std::exchange(block_value_, first_value);
        if (repeats && !is_in_loop_) {
            entry_ += chip_.start_cycles;
            entered_in_cycle_ = 0;
        }
        is_in_loop_ = repeats;
    }

    Turn* in_block(uint64_t turn) {
        const uint64_t first = turns_ - block_.size() + 1;
        return turn >= first ? &block_[turn - first] : nullptr;
    }

    void end_block() {
        std::vector<Turn*> order;
        order.reserve(block_.size());
        for (Turn& turn : block_) {
            order.push_back(&turn);
        }
        std::ranges::stable_sort(order, {}, &Turn::depth);
        for (Turn* turn : order) {
            time(*turn);
        }
        for (const Turn& turn : block_) {
            values_[function_.instructions[turn.instruction].value] = turn.result;
        }
        block_.clear();
    }

    void time(Turn& turn) {
        const isa::RegisterInstruction& instruction = function_.instructions[turn.instruction];
        RegisterTally& tally = timing_.by_instruction[turn.instruction];
        if (instruction.cost == RegisterCost::Barrier) {
            const Cycles passed = std::max(instruction.before != isa::Access::Write ? ended_[0] : 0,
                                           instruction.before != isa::Access::Read ? ended_[1] : 0);
            held_until_[0] = std::max(held_until_[0], instruction.after != isa::Access::Write ? passed : 0);
            held_until_[1] = std::max(held_until_[1], instruction.after != isa::Access::Read ? passed : 0);
            tally.instructions += turn.weight;
            return;
        }
        Value last;
        for (const Value& operand : turn.operands) {
            const Turn* maker = in_block(operand.maker);
            const Value& value = maker ? maker->result : operand;
            last = value.ready > last.ready ? value : last;
        }
        last = start(instruction.cost, instruction.block_stride, instruction.vectors, last, turn.weight, tally);
        for (uint32_t step = steps_of(chip_, instruction.emulation); step > 1; --step) {
            const bool on_integers = instruction.emulation == isa::Emulation::Divide;
            last = start(on_integers ? RegisterCost::TwoPass : RegisterCost::Simple, 1, 1, last, turn.weight, tally);
        }
        if (spills_[turn.instruction]) {
            last = start(RegisterCost::Load, 1, 1, start(RegisterCost::Store, 1, 0, last, turn.weight, tally),
                         turn.weight, tally);
            tally.spills += turn.weight;
        }
        turn.result = last;
    }

    Cycles enter_queue() {
        Cycles entry = entered_in_cycle_ == chip_.dispatch ? entry_ + 1 : entry_;
        if (queue_.size() == chip_.queue) {
            entry = std::max(entry, queue_.top() + 1);
            queue_.pop();
        }
        entered_in_cycle_ = entry == entry_ ? entered_in_cycle_ + 1 : 1;
        reservations_.forget_before(entry);
        return entry_ = entry;
    }

    /// One instruction of the chip, whose last operand to arrive is `operand`.
    Value start(RegisterCost cost, uint32_t block_stride, uint32_t results, const Value& operand, double weight,
                RegisterTally& tally) {
        const Demand demand = demand_of(chip_, bank_groups_, cost, block_stride);
        const bool accesses = is_load(cost) || is_store(cost);
        const Cycles entry = enter_queue();
        const Cycles ready = std::max(entry, operand.ready);
        const Cycles allowed = std::max(ready, accesses ? held_until_[is_store(cost)] : 0);
        const Cycles begin = reservations_.reserve(demand, results, allowed);
        const Cycles end = begin + Reservations::duration_of(demand);
        queue_.push(begin);
        end_ = std::max(end_, end);
        if (accesses) {
            ended_[is_store(cost)] = std::max(ended_[is_store(cost)], end);
        } else if (cost != RegisterCost::Mask) {
            timing_.arithmetic_cycles +=
                weight * (demand.holds[0].unit == RegisterUnit::Arithmetic ? demand.holds[0].cycles : 1) / chip_.width;
        }
        tally.instructions += weight;
        // Until the operand's own instruction starts, the wait is that one's.
        tally.operand_stall += weight * static_cast<double>(ready - std::clamp(operand.start, entry, ready));
        tally.barrier_stall += weight * static_cast<double>(allowed - ready);
        tally.unit_stall += weight * static_cast<double>(begin - allowed);
        return {begin, end};
    }

    const RegisterKeys& chip_;
    uint32_t bank_groups_;
    const isa::VectorFunction& function_;
    std::vector<bool> spills_;
    Reservations reservations_;
    std::vector<Value> values_;
    std::vector<Turn> block_;
    uint64_t turns_ = 0;
    uint32_t block_value_ = 0; ///< Of the first instruction of the latest block
    bool is_in_loop_ = false;
    /// When each instruction that is in it starts.
    std::priority_queue<Cycles, std::vector<Cycles>, std::greater<>> queue_;
    Cycles entry_ = 0;
    uint32_t entered_in_cycle_ = 0;
    std::array<Cycles, 2> ended_{};      ///< Of the loads, and of the stores
    std::array<Cycles, 2> held_until_{}; ///< Likewise, by a barrier
    Cycles end_ = 0;
    double skipped_cycles_ = 0;
    FunctionTiming timing_;
};

} // namespace

const FunctionTiming& function_timing(const config::Hardware& hardware, const isa::VectorFunction& function) {
    struct Memo {
        RegisterKeys chip;
        uint32_t bank_groups = 0;
        isa::VectorFunction function;
        FunctionTiming timing;
    };
    constexpr size_t most_memos = 4096;
    static thread_local std::unordered_multimap<uint64_t, Memo> memos;
    static_assert(std::has_unique_object_representations_v<RegisterKeys>);

    uint64_t hash = 0;
    for (const isa::RegisterStep& step : function.steps) {
        hash = spread(hash ^ step.rounds) + (step.body_steps == 0 ? function.instructions[step.instruction].site : 0);
    }
    for (auto [known, end] = memos.equal_range(hash); known != end; ++known) {
        const Memo& memo = known->second;
        if (std::memcmp(&memo.chip, &hardware.registers, sizeof(RegisterKeys)) == 0 &&
            memo.bank_groups == hardware.ub_banks.groups && memo.function == function) {
            return memo.timing;
        }
    }
    if (memos.size() == most_memos) {
        memos.clear();
    }
    FunctionTiming timing = RegisterMachine(hardware.registers, hardware.ub_banks.groups, function).run();
    return memos.emplace(hash, Memo{hardware.registers, hardware.ub_banks.groups, function, std::move(timing)})
        ->second.timing;
}

} // namespace davsim::timing

// Hazard analysis of a trace. `Hazards` walks a stream, and remembers which bytes each pipe has read and written. Where
// a later instruction conflicts with one of those across a barrier that is removed, it notes an `Order` between the
// two. `BarrierRemover` then writes the stream again: an order between two pipes becomes a flag, and one within a pipe
// becomes a barrier on that pipe alone.
#include "model/analysis/advice/barrier_trial.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "common/base/names.h"
#include "model/analysis/advice/trace_editor.h"

namespace davsim::analysis {
namespace {

/// Each instruction is compared with every touch that is kept, so this bounds the time.
constexpr size_t most_touches_kept = 48;

/// Instructions count from 1 here, so that 0 is none.
using Position = uint32_t;

/// Bytes that one pipe has read, or written.
struct Touch {
    isa::ByteRange bytes;
    Memory memory = Memory::Ub;
    Pipe pipe = Pipe::Scalar;
    bool writes = false;
    uint32_t site = 0;
    Position last = 0;
    /// What `last` was when the bytes were overwritten in the latest round, and in the one before.
    Position freed = 0;
    Position freed_before = 0;
};

/// `waiter` starts after `source` has ended.
struct Order {
    Position source = 0;
    Position waiter = 0;
    Pipe from = Pipe::Scalar;
    Pipe to = Pipe::Scalar;
};

/// Finds the orders in one stream that only its barriers gave.
class Hazards {
public:
    explicit Hazards(bool second_buffers) : second_buffers_(second_buffers) {}

    void barrier_removed(Position position) { last_removed_ = position; }
    void all_ended() { touches_.clear(); }

    void add(Position position, const isa::Shape& shape, const isa::Instruction& instruction) {
        std::array<Position, pipe_count> sources{};
        for (const isa::Region& region : shape.regions) {
            const Touch touch = touch_of(position, shape, region, instruction);
            for (Touch& earlier : touches_) {
                if (earlier.memory == touch.memory && (earlier.writes || touch.writes) &&
                    earlier.bytes.overlaps(touch.bytes)) {
                    Position& source = sources[index_of(earlier.pipe)];
                    source = std::max(source, source_for(earlier, touch));
                }
            }
        }
        for (size_t pipe = index_of(Pipe::Scalar) + 1; pipe < pipe_count; ++pipe) {
            // A flag covers all earlier work of its pipe. Whatever has no barrier after it was ordered in another way.
            Position& covered = covered_[pipe][index_of(shape.pipe)];
            if (sources[pipe] > covered && sources[pipe] < last_removed_) {
                const auto from = static_cast<Pipe>(pipe);
                orders.push_back({sources[pipe], position, from, shape.pipe});
                covered = from == shape.pipe ? position - 1 : sources[pipe];
            }
        }
        // The scalar unit's own accesses end before it issues anything else.
        for (size_t region = 0; shape.pipe != Pipe::Scalar && region < shape.regions.size(); ++region) {
            remember(touch_of(position, shape, shape.regions[region], instruction));
        }
    }

    std::vector<Order> orders; ///< By waiter

private:
    static Touch touch_of(Position position, const isa::Shape& shape, const isa::Region& region,
                          const isa::Instruction& instruction) {
        return {
            touched_span(shape, region, instruction), region.memory, shape.pipe, region.writes(), shape.site, position};
    }

    /// The instruction that `touch` must wait for because of `earlier`, or 0.
    Position source_for(Touch& earlier, const Touch& touch) const {
        const bool is_local = touch.memory != Memory::Global;
        if (earlier.pipe == touch.pipe) {
            // Tiles of one store interleave in global memory without sharing a byte. Local memory is filled anew
            // only after its readers, who have waited for the last filling.
            const bool needs_barrier = is_local ? touch.pipe == Pipe::Cube : earlier.site != touch.site;
            return needs_barrier ? earlier.last : 0;
        }
        if (!second_buffers_ || !is_local || !touch.writes || !flows_back(earlier.pipe, touch.pipe)) {
            return earlier.last;
        }
        if (earlier.freed != earlier.last) {
            earlier.freed_before = std::exchange(earlier.freed, earlier.last);
        }
        return earlier.freed_before;
    }

    /// A line's walk through global memory is kept as one range.
    void remember(const Touch& touch) {
        const auto same = std::ranges::find_if(touches_, [&](const Touch& earlier) {
            return earlier.memory == touch.memory && earlier.pipe == touch.pipe && earlier.writes == touch.writes &&
                   (touch.memory == Memory::Global ? earlier.site == touch.site : earlier.bytes.overlaps(touch.bytes));
        });
        if (same != touches_.end()) {
            same->bytes = {std::min(same->bytes.begin, touch.bytes.begin), std::max(same->bytes.end, touch.bytes.end)};
            same->last = touch.last;
        } else if (touches_.size() < most_touches_kept) {
            touches_.push_back(touch);
        } else {
            fold_oldest();
            touches_.push_back(touch);
        }
    }

    /// Merges the oldest touch into the next oldest of its kind, if there is one. A wider range can only add waits.
    void fold_oldest() {
        std::ranges::sort(touches_, {}, &Touch::last);
        const Touch oldest = touches_.front();
        touches_.erase(touches_.begin());
        const auto heir = std::ranges::find_if(touches_, [&](const Touch& other) {
            return other.memory == oldest.memory && other.pipe == oldest.pipe && other.writes == oldest.writes;
        });
        if (heir != touches_.end()) {
            heir->bytes = {std::min(heir->bytes.begin, oldest.bytes.begin),
                           std::max(heir->bytes.end, oldest.bytes.end)};
        }
    }

    bool second_buffers_;
    Position last_removed_ = 0;
    std::vector<Touch> touches_;
    std::array<std::array<Position, pipe_count>, pipe_count> covered_{}; ///< From, to
};

class BarrierRemover {
public:
    BarrierRemover(const isa::Launch& launch, const Shapes& barriers, bool second_buffers)
        : launch_(launch), second_buffers_(second_buffers), editor_(launch), is_candidate_(launch.shapes.size()) {
        for (const uint32_t shape : barriers) {
            is_candidate_[shape] = true;
        }
    }

    std::optional<Trial> run() {
        if (std::ranges::none_of(launch_.streams, [&](const isa::Stream& stream) {
                return std::ranges::count(removable_in(stream.instructions), true) != 0;
            })) {
            return std::nullopt;
        }
        for (const isa::Stream& stream : launch_.streams) {
            const std::vector<bool> removed = removable_in(stream.instructions);
            rewrite(stream.instructions, removed, orders_in(stream.instructions, removed));
        }
        trial_.launch = editor_.finish();
        return std::move(trial_);
    }

private:
    using Instructions = std::vector<isa::Instruction>;

    /// A barrier stays if the kernel ends next, or another core is told that the work is done.
    std::vector<bool> removable_in(const Instructions& instructions) const {
        std::vector<bool> removed(instructions.size());
        bool signal_follows = true;
        for (size_t index = instructions.size(); index-- != 0;) {
            const isa::Opcode opcode = launch_.shapes[instructions[index].shape].opcode;
            signal_follows = opcode == isa::Opcode::Arrive || (signal_follows && !is_work(opcode));
            removed[index] = is_candidate_[instructions[index].shape] && !signal_follows;
        }
        return removed;
    }

    std::vector<Order> orders_in(const Instructions& instructions, const std::vector<bool>& removed) const {
        Hazards hazards(second_buffers_);
        for (Position index = 0; index < instructions.size(); ++index) {
            const isa::Shape& shape = launch_.shapes[instructions[index].shape];
            if (removed[index]) {
                hazards.barrier_removed(index + 1);
            } else if (shape.opcode == isa::Opcode::Barrier && shape.pipe == Pipe::Scalar) {
                hazards.all_ended();
            } else if (!shape.regions.empty()) {
                hazards.add(index + 1, shape, instructions[index]);
            }
        }
        return std::move(hazards.orders);
    }

    /// The orders between two pipes never cross, so sets and waits come in the same order, and one flag that counts
    /// serves them all.
    void rewrite(const Instructions& instructions, const std::vector<bool>& removed, const std::vector<Order>& waits) {
        std::vector<Order> sets = waits;
        std::erase_if(sets, [](const Order& order) { return order.from == order.to; });
        std::ranges::stable_sort(sets, {}, &Order::source);
        auto wait = waits.begin();
        auto set = sets.begin();
        editor_.begin_stream();
        for (Position index = 0; index < instructions.size(); ++index) {
            for (; wait != waits.end() && wait->waiter == index + 1; ++wait) {
                editor_.insert(
                    {shape_for(wait->from == wait->to ? isa::Opcode::Barrier : isa::Opcode::WaitFlag, *wait)});
            }
            editor_.replace(index,
                            removed[index] ? editor_.scalar_work(instructions[index].preamble) : instructions[index]);
            for (; set != sets.end() && set->source == index + 1; ++set) {
                editor_.insert({shape_for(isa::Opcode::SetFlag, *set)});
            }
        }
    }

    uint32_t shape_for(isa::Opcode opcode, const Order& order) {
        const auto [known, is_new] = shapes_.try_emplace({opcode, order.from, order.to});
        if (is_new) {
            isa::Shape shape;
            shape.opcode = opcode;
            shape.pipe = opcode == isa::Opcode::SetFlag ? order.from : order.to;
            shape.flag = {order.from, order.to};
            known->second = editor_.add_shape(std::move(shape));
            const auto [flag, is_new_flag] = flags_.try_emplace({order.from, order.to});
            flag->second = is_new_flag ? trial_.what_if.add_flag(false) : flag->second;
            trial_.what_if.of(known->second).extra_flag = flag->second;
        }
        return known->second;
    }

    const isa::Launch& launch_;
    bool second_buffers_;
    TraceEditor editor_;
    std::vector<bool> is_candidate_;
    std::map<std::tuple<isa::Opcode, Pipe, Pipe>, uint32_t> shapes_;
    std::map<std::pair<Pipe, Pipe>, uint16_t> flags_;
    Trial trial_;
};

} // namespace

bool flows_back(Pipe from, Pipe to) {
    using enum Pipe;
    constexpr std::array flow{Mte2, Mte1, Vector, Cube, Fixpipe, Mte3};
    return from != Scalar && std::ranges::find(flow, to) < std::ranges::find(flow, from);
}

std::optional<Trial> without_barriers(const isa::Launch& launch, const Shapes& barriers, bool second_buffers) {
    return BarrierRemover(launch, barriers, second_buffers).run();
}

} // namespace davsim::analysis

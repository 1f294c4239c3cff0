// The order in which one core's instructions take effect: at once, unless their pipe is behind an unmet wait.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <optional>
#include <utility>

#include "common/base/names.h"
#include "runtime/execute/cube/unit_flags.h"
#include "runtime/execute/operation.h"
#include "runtime/execute/shape_table.h"

namespace davsim::execute {

class Core;

/// An instruction on its way through a pipe, with its operands as pointers of the host.
struct Issued {
    const InternedShape* shape = nullptr;
    uint32_t index = 0; ///< In the core's stream
    Operands operands{};
    uint64_t immediate = 0; ///< For an Await, its cross-core flag; for a Depend, the pipe of its target

    void compute() const { shape->type->apply(shape->operation.data(), operands, immediate); }
};

class Pipes {
public:
    explicit Pipes(Core& core) : core_(core) {}

    void submit(const Issued& instruction);

    /// The scalar unit waits for `pipe` to reach instruction `index`. Other cores' signals may let it. If only this
    /// core's own later instructions could, that is a deadlock.
    void require_done(Pipe pipe, uint32_t index = UINT32_MAX);
    void require_all_done();

    /// A vector function cannot queue, so this waits for the Vector pipe to drain. If only the core's later code could
    /// drain it, the function must be skipped. The launch then ends in a deadlock if the chip's would, and otherwise in
    /// a refusal when the pipe reaches the function.
    bool admits_function();
    /// For when no core can go on: ends the wait in `admits_function`. False if there is none.
    bool give_up_function() { return std::exchange(function_is_waiting_, false); }

    /// Whether a pipe waits for a cross-core flag that has come.
    bool has_signal() const;
    /// Lets such pipes go on. False if there is none.
    bool take_signals();
    /// Waits for all pipes. The chip hangs here if a flag has been set twice, since the second set holds its pipe until
    /// the first has been waited for.
    void pass_full_barrier();

    /// The last instruction that was issued to `pipe`, if any.
    const Issued& last(Pipe pipe) const { return last_[index_of(pipe)]; }

    bool is_held_up(Pipe pipe) const { return !waiting_[index_of(pipe)].empty(); }

    void report_flags_left_set() const;
    void clear_unit_flags();

private:
    struct Flag {
        uint32_t sets = 0;
        uint32_t waits = 0;
        const InternedShape* last_set = nullptr;
    };

    struct SkippedFunction {
        uint32_t after_index = 0; ///< Of the instruction before it in the Vector pipe
        Site site = nullptr;
    };

    /// Gives way to other cores until the condition holds. False if no pipe waits for them, so that it never will.
    template <typename Condition>
    bool wait_for_signals_until(Condition is_met);
    /// The first wait for a cross-core flag that stands at the head of a pipe, if any.
    const Issued* awaited_signal() const;
    std::deque<uint32_t>& inbox_of(const Issued& await) const;
    /// The wait that holds a pipe up. If the pipe waits for a mutex, that is what holds up the mutex's owner.
    const InternedShape& hindrance_of(Pipe pipe) const;
    bool is_blocked(const Issued& instruction) const;
    bool awaits_unit_flags(const Issued& instruction) const;
    const isa::Addresses& addresses_of(const Issued& instruction) const;
    void run(const Issued& instruction);
    void raise(const InternedShape& set);
    void run_released();

    // In pipe_findings.cpp.
    static void report_second_set(const InternedShape& set, const Flag& flag);
    [[noreturn]] static void stop_at_second_set(const Flag& flag);
    [[noreturn]] static void stop_at_skipped_function(Site site);
    [[noreturn]] void stop_at_wait(const InternedShape& wait) const;
    [[noreturn]] void stop_at_full_queue(const InternedShape& wait) const;
    [[noreturn]] void stop_at_unit_flags(const InternedShape& held) const;

    Core& core_;
    std::array<std::deque<Issued>, pipe_count> waiting_;
    size_t waiting_count_ = 0;
    std::array<Issued, pipe_count> last_;
    std::array<Flag, isa::flags_per_core> flags_;
    bool has_flag_set_twice_ = false; ///< Since the last full barrier
    UnitFlags unit_flags_;
    bool function_is_waiting_ = false;
    std::optional<SkippedFunction> first_skipped_;
};

} // namespace davsim::execute

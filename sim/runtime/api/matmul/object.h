// What a core keeps for each of its Matmul objects, and how their work reaches a Cube core.
#pragma once

#include <deque>

#include "runtime/api/matmul/service.h"

namespace davsim::mm {

/// Atlas A2 has no path between UB and the Cube core, so what passes between them waits in global memory.
class Staging {
public:
    Address with_room(int64_t bytes);
    /// Copies a tensor here, behind the Vector unit's work on it.
    Address take_from_ub(Address tensor, int64_t bytes);

private:
    Address start_;
    int64_t bytes_ = 0;
};

/// Results that the Cube core puts one after the other in a workspace, while the Vector core does other work.
struct Staged {
    Address at;
    Notice ready{};
    int64_t bytes = 0;
};

class Object {
public:
    /// Makes the object at its first use.
    static Object& of(Settings& settings);

    void become_client(unsigned slot) { slot_ = slot; }
    void become_dual_master(unsigned slot) { dual_master_flag_ = static_cast<int>(2 * slot); }
    bool is_client() const { return slot_.has_value(); }
    /// Whether the core that makes the calls has UB: a client, or a unified core.
    bool has_ub() const;
    std::optional<int> dual_master_flag() const { return dual_master_flag_; }
    /// On a Vector core whose Cube core runs the same calls itself.
    bool is_idle() const;

    /// The product as it is set now. A new pass reads its operands afresh.
    Problem problem(const Settings& settings, bool new_pass);
    /// Note that a product begins and that End is called, to report an object that is used before another has ended.
    /// Asynchronous products need no End.
    void begin(Settings& settings, bool sync);
    void end();
    Pass pass() const { return pass_; }

    /// Runs the job on this core, or posts it to the Cube core. Gives the answer to each round, or none on a Cube core.
    std::vector<Notice> submit(Job job);
    /// Waits as the call asks, or leaves that to `wait`.
    void finish(const std::vector<Notice>& answers, const Delivery& delivery);
    void wait();
    bool has_promise() const { return !promised_.empty(); }
    void await(Notice answer) const;
    /// Until the Cube core has read what the calls so far were given.
    void wait_for_reads();

    /// Iterate's progress.
    std::vector<Tile> tiles;
    size_t next_tile = 0;
    bool is_async = false;
    bool holds_tile = false;
    std::deque<Staged> staged;

    std::array<Staging, input_count> inputs;
    ScaleSources mx_scales;
    std::array<Staging, 2> mx_scale_inputs;
    Staging result;
    Staging async_results;

private:
    std::optional<unsigned> slot_;
    std::optional<int> dual_master_flag_;
    Pass pass_;
    std::optional<Notice> last_answer_;
    std::deque<Notice> promised_;
};

/// For a request whose result the Cube core writes straight to UB. It orders MTE3, which sends the request, after all
/// the work that may still use that part of UB.
void hand_over_ub();

/// Brings a part of a result from global memory to the same place in UB, and lets the Vector unit and MTE3 use it.
void copy_to_ub(Address to, Address from, Footprint part);

} // namespace davsim::mm

// One pipe's port to global memory. It cuts transfers into requests and keeps a limited number in flight, across
// transfers, so that one transfer's latency hides behind the next one's requests.
//
// A transfer is a grid of bursts, and a burst is contiguous bytes, which are cut at the boundaries of blocks. A request
// leaves once the port is free, there is room in flight, and memory has begun to serve the previous turn of requests.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "model/timing/calendar.h"
#include "model/timing/costs.h"
#include "model/timing/fifo.h"
#include "model/timing/in_flight.h"
#include "model/timing/memory_system.h"

namespace davsim::timing {

/// When a Vector core's loads, and its stores, can next use UB's one port for copies.
using UbPort = std::array<Tick, 2>;

class TransferEngine {
public:
    /// `shared_port` is null unless another engine sends through the same port.
    TransferEngine(const config::Hardware& hardware, CoreKind kind, uint32_t core, MemorySystem& memory,
                   Calendar<Tick>* shared_port, UbPort* ub_port);

    void start(const Cost& cost, const isa::Instruction& instruction, Tick time);

    /// Whether requests of the transfer are still to be sent.
    bool sending() const { return burst_bytes_left_ != 0; }
    Tick next_request_at() const {
        return std::max({free_at_, in_flight_.room_at(), next_turn_at_, ub_port_ ? (*ub_port_)[request_.write] : 0});
    }
    /// Sends the next request, which must be due, and those that closely follow it.
    void send();

    bool writes_l1_bank_of(uint64_t address) const {
        return cost_->shape->transfer.to == Memory::L1 &&
               instruction_->addresses[0] / l1_bank_bytes_ == address / l1_bank_bytes_;
    }
    /// A load reads L1 at `address` during `span`. A transfer that is then writing the same bank loses `ticks`.
    void yield_to(TickRange span, uint64_t address, Tick ticks) { l1_reads_.push({span, address, ticks}); }

    /// Once all is sent: when the port can take another transfer, and when this one ends.
    Tick free_at() const { return free_at_; }
    Tick done_at() const { return std::max(done_at_, free_at_); }

private:
    struct L1Read {
        TickRange span;
        uint64_t address = 0;
        Tick ticks = 0;
    };

    Tick lost_to_l1_reads(Tick time);
    uint32_t cut_of_burst() const;
    void find_region();
    void begin_burst();
    void next_burst();
    void foresee();
    void hold_opposite_port(Tick from, Tick ticks);

    MemorySystem& memory_;
    Calendar<Tick>* shared_port_;
    UbPort* ub_port_;
    double ub_port_sharing_;
    Tick issue_;
    Tick burst_;
    uint64_t turn_bytes_;
    uint64_t l1_bank_bytes_;

    const Cost* cost_ = nullptr;
    const isa::Instruction* instruction_ = nullptr;
    const isa::Region* region_ = nullptr;
    std::array<uint64_t, 3> burst_index_{};
    uint64_t burst_address_ = 0;
    uint64_t burst_bytes_left_ = 0;
    uint32_t cut_bytes_ = 0;
    bool reformats_ = false; ///< The transfer goes to or from the NZ layout
    Request request_;
    Fifo<L1Read> l1_reads_;

    InFlight in_flight_; ///< Its requests end in order
    uint64_t bytes_this_turn_ = 0;
    bool turn_reached_dram_ = false;
    Tick turn_served_at_ = 0;
    Tick next_turn_at_ = 0;
    Tick free_at_ = 0;
    Tick done_at_ = 0;
};

} // namespace davsim::timing

#include "model/timing/transfer_engine.h"

#include <algorithm>
#include <utility>

#include "common/base/names.h"

namespace davsim::timing {
namespace {

/// Requests this close together are booked in one event. Not a property of the chip: it trades the exact order of
/// different cores' requests for speed.
constexpr Tick booking_window = 32 * ticks_per_cycle;
/// Far enough ahead for the host to fetch a request's tags meanwhile.
constexpr uint64_t requests_foreseen = 6;

/// Where L2 deals in parts of lines, a request that bypasses it is at least as wide as its core's path.
uint32_t least_request_bytes(const config::Hardware& hardware, CoreKind kind) {
    const double width = kind == CoreKind::Cube ? hardware.paths.gm_to_l1 : hardware.paths.gm_to_ub;
    return hardware.l2.fetches_lines ? 0 : std::min(static_cast<uint32_t>(width), request_block_bytes);
}

} // namespace

TransferEngine::TransferEngine(const config::Hardware& hardware, CoreKind kind, uint32_t core, MemorySystem& memory,
                               Calendar<Tick>* shared_port, UbPort* ub_port)
    : memory_(memory), shared_port_(shared_port), ub_port_(ub_port),
      ub_port_sharing_(hardware.transfer.ub_port_sharing), issue_(ticks_of_cycles(hardware.transfer.issue_cycles)),
      burst_(ticks_of_cycles(hardware.transfer.burst_cycles)), turn_bytes_(hardware.transfer.turn_bytes),
      l1_bank_bytes_(hardware.memory_bytes[index_of(Memory::L1)] / hardware.l1_banks.per_group),
      request_{
          .core = core, .whole_line = hardware.l2.fetches_lines, .least_bytes = least_request_bytes(hardware, kind)},
      in_flight_(kind == CoreKind::Cube ? hardware.transfer.cube_core_requests
                                        : hardware.transfer.vector_core_requests) {}

void TransferEngine::start(const Cost& cost, const isa::Instruction& instruction, Tick time) {
    cost_ = &cost;
    instruction_ = &instruction;
    free_at_ = time + issue_;
    request_.bypass_l2 = cost.bypass_l2;
    const isa::Reformat reformat = cost.shape->transfer.reformat;
    reformats_ = reformat == isa::Reformat::NdToNz || reformat == isa::Reformat::NzToNd;
    region_ = cost.shape->regions.data();
    find_region();
}

void TransferEngine::find_region() {
    const std::vector<isa::Region>& regions = cost_->shape->regions;
    for (; region_ != regions.data() + regions.size(); ++region_) {
        if (region_->memory == Memory::Global && region_->bytes() != 0) {
            request_.write = region_->writes();
            request_.atomic = request_.write && cost_->shape->transfer.atomic != Atomic::None;
            burst_index_ = {};
            burst_address_ = instruction_->addresses[region_->operand] + region_->offset_bytes;
            request_.allocation = memory_.allocations().find(burst_address_);
            begin_burst();
            return;
        }
    }
}

inline void TransferEngine::begin_burst() {
    const uint64_t last_end = request_.address;
    request_.address = burst_address_ & ~uint64_t{cost_->burst_alignment - 1};
    burst_bytes_left_ = region_->run_bytes;
    request_.opens_row = request_.address != last_end;
    request_.takes_slot = true;
    cut_bytes_ = cut_of_burst();
    free_at_ += burst_;
}

/// A load goes in the smallest requests if it must shift bytes within their blocks. So does a row on its way to or from
/// NZ that straddles two lines, unless it starts in the middle of the first.
inline uint32_t TransferEngine::cut_of_burst() const {
    const auto offset = static_cast<uint32_t>(request_.address % request_block_bytes);
    const bool straddles = offset + burst_bytes_left_ > request_block_bytes;
    const uint32_t alignment = straddles && reformats_ ? request_block_bytes / 2 : request_.write ? 1 : block_bytes;
    return (offset & (alignment - 1)) == 0 ? request_block_bytes : sector_bytes;
}

/// Tells memory of a request that is soon to come: further on in a long burst, or in a later burst.
inline void TransferEngine::foresee() {
    constexpr uint64_t ahead_bytes = requests_foreseen * request_block_bytes;
    const isa::Dimension& rows = region_->dimensions[0];
    if (burst_bytes_left_ > ahead_bytes) {
        memory_.expect(request_.address + ahead_bytes);
    } else if (burst_index_[0] + requests_foreseen < rows.count) {
        memory_.expect(request_.address + requests_foreseen * rows.stride_bytes);
    }
}

void TransferEngine::hold_opposite_port(Tick from, Tick ticks) {
    Tick& free_at = (*ub_port_)[!request_.write];
    free_at = std::max(free_at, from) + ticks;
}

inline void TransferEngine::next_burst() {
    for (size_t i = 0; i < burst_index_.size(); ++i) {
        const isa::Dimension& dimension = region_->dimensions[i];
        if (++burst_index_[i] < dimension.count) {
            burst_address_ += dimension.stride_bytes;
            begin_burst();
            return;
        }
        burst_address_ -= (std::exchange(burst_index_[i], 0) - 1) * dimension.stride_bytes;
    }
    ++region_;
    find_region();
}

inline Tick TransferEngine::lost_to_l1_reads(Tick time) {
    Tick lost = 0;
    while (!l1_reads_.empty() && l1_reads_.front().span.begin <= time) {
        const L1Read& read = l1_reads_.front();
        lost += time < read.span.end && writes_l1_bank_of(read.address) ? read.ticks : 0;
        l1_reads_.pop();
    }
    return lost;
}

void TransferEngine::send() {
    const Tick now = next_request_at();
    for (Tick sent = now; sending() && sent < now + booking_window; sent = next_request_at()) {
        request_.bytes = std::min<uint64_t>(burst_bytes_left_, cut_bytes_ - (request_.address & (cut_bytes_ - 1)));
        foresee();
        const uint32_t bytes_on_bus = bus_bytes(request_);
        const Tick on_port = cost_->port.ticks_for(bytes_on_bus);
        if (shared_port_) {
            sent = shared_port_->reserve(sent, on_port);
        }
        free_at_ = sent + on_port + lost_to_l1_reads(sent);
        if (ub_port_) {
            (*ub_port_)[request_.write] = free_at_;
            hold_opposite_port(now, static_cast<Tick>(ub_port_sharing_ * static_cast<double>(on_port)));
        }
        const MemorySystem::Reply reply = memory_.serve(request_, now, sent);
        done_at_ = std::max(done_at_, reply.done);
        in_flight_.add(done_at_);

        request_.address += request_.bytes;
        request_.opens_row = false;
        request_.takes_slot = reformats_ || request_.address % request_block_bytes == 0;
        burst_bytes_left_ -= request_.bytes;
        if (burst_bytes_left_ == 0) {
            next_burst();
        }

        // Back-pressure: a turn begins once the one before is being served, so pipes share bandwidth evenly whatever
        // the size of their transfers. A hit is served at once, so it is the turn's first wait for DRAM that counts.
        if (bytes_this_turn_ == 0 || (reply.used_dram && !turn_reached_dram_)) {
            turn_served_at_ = reply.admitted;
            turn_reached_dram_ = reply.used_dram;
        }
        bytes_this_turn_ += bytes_on_bus;
        if (bytes_this_turn_ >= turn_bytes_) {
            bytes_this_turn_ = 0;
            next_turn_at_ = turn_served_at_;
            // Loads that bypass L2 wait for DRAM on the way that the core's stores also take.
            if (ub_port_ && request_.bypass_l2 && !request_.write) {
                hold_opposite_port(next_turn_at_, 0);
            }
            return;
        }
    }
}

} // namespace davsim::timing

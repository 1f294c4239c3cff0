// Cross-core flags, matched by counting. The cores that send one flag to the same receivers form a channel. The n-th
// set by each of its senders belongs to the channel's n-th rendezvous, whatever the timing. When the last sender has
// arrived, the rendezvous goes into each receiver's inbox, and a wait takes the oldest one from there.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "common/isa/trace.h"
#include "davsim/intrinsics/library.h"
#include "davsim/intrinsics/meeting.h"
#include "davsim/intrinsics/sync.h"

namespace davsim::execute {

class Signals {
public:
    explicit Signals(isa::Launch& trace) : trace_(trace) {}

    /// The rendezvous that this stream's next set of the flag belongs to.
    uint32_t next_rendezvous(uint32_t stream, SignalScope scope, int id);
    /// A rendezvous outside any channel. It goes to no inbox, and is waited for by its number.
    uint32_t new_rendezvous(uint32_t arrivals);
    /// The rendezvous of this stream's next arrival at a meeting, or of its next wait there.
    uint32_t next_round(uint32_t stream, const Meeting& meeting, bool waits);
    void arrive(uint32_t rendezvous, Site set);
    uint32_t missing_from(uint32_t rendezvous) const { return rendezvous_[rendezvous].missing; }
    bool is_complete(uint32_t rendezvous) const { return rendezvous_[rendezvous].missing == 0; }

    /// The rendezvous that have raised a stream's counter for `id`, and that it has not waited for yet.
    std::deque<uint32_t>& inbox(uint32_t stream, int id) { return inboxes_[{stream, id}]; }

    /// For a stream that waits for the flag in vain: "waits for ...", and how far the flag has come.
    std::string describe_wait(uint32_t stream, int id) const;

    /// Once the launch has ended.
    void report_left_set() const;

private:
    struct Channel {
        int id = 0;
        uint32_t senders = 0;
        std::vector<uint32_t> receivers;
        std::map<uint32_t, uint32_t> sets; ///< By stream
        std::vector<uint32_t> rounds;
    };
    struct MeetingPlace {
        std::map<std::pair<uint32_t, bool>, uint32_t> calls; ///< By stream, and whether they are waits
        std::vector<uint32_t> rounds;
    };
    struct Rendezvous {
        const Channel* channel = nullptr;
        uint32_t missing = 0;
        Site last_set = nullptr;
    };

    Channel& channel_of(uint32_t stream, SignalScope scope, int id);
    Channel& channel_to_one_core(uint32_t stream, int id);
    std::vector<uint32_t> streams_of(CoreKind core, uint32_t first_block, uint32_t blocks) const;

    isa::Launch& trace_;
    std::map<std::tuple<SignalScope, CoreKind, uint32_t, int>, Channel> channels_;
    std::map<uint64_t, MeetingPlace> meetings_;
    std::vector<Rendezvous> rendezvous_;
    std::map<std::pair<uint32_t, int>, std::deque<uint32_t>> inboxes_;
};

} // namespace davsim::execute

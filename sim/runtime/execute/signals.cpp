#include "runtime/execute/signals.h"

#include <algorithm>

#include <fmt/core.h>

#include "common/isa/cross_core_flag.h"
#include "runtime/execute/device.h"

namespace davsim::execute {

std::vector<uint32_t> Signals::streams_of(CoreKind core, uint32_t first_block, uint32_t blocks) const {
    const uint32_t per_block = isa::streams_per_block(trace_.kind);
    std::vector<uint32_t> streams;
    for (uint32_t i = first_block * per_block; i < std::min(first_block + blocks, trace_.blocks) * per_block; ++i) {
        if (trace_.streams[i].core == core) {
            streams.push_back(i);
        }
    }
    return streams;
}

Signals::Channel& Signals::channel_to_one_core(uint32_t stream, int id) {
    const isa::Stream& sender = trace_.streams[stream];
    const int ids_each = signal_id_count;
    const bool from_cube = sender.core == CoreKind::Cube;
    const int cube_id = from_cube ? id : id + sender.sub_block * ids_each;
    const auto [entry, is_new] = channels_.try_emplace({SignalScope::OneCore, sender.core, sender.block, cube_id});
    Channel& channel = entry->second;
    if (is_new) {
        channel.id = from_cube ? id % ids_each : cube_id;
        channel.senders = 1;
        channel.receivers = streams_of(from_cube ? CoreKind::Vector : CoreKind::Cube, sender.block, 1);
        std::erase_if(channel.receivers,
                      [&](uint32_t one) { return from_cube && trace_.streams[one].sub_block != id / ids_each; });
    }
    return channel;
}

Signals::Channel& Signals::channel_of(uint32_t stream, SignalScope scope, int id) {
    const isa::Stream& sender = trace_.streams[stream];
    if (scope == SignalScope::OneCore) {
        return channel_to_one_core(stream, id);
    }
    uint32_t blocks = 1;
    if (scope == SignalScope::SameKind) {
        blocks = trace_.blocks;
    } else if (scope == SignalScope::VectorPair && trace_.kind == KernelKind::VectorOnly) {
        blocks = 2; // Neighbouring blocks run on the two Vector cores of one AI Core.
    }
    const uint32_t first_block = sender.block / blocks * blocks;
    const auto [entry, is_new] = channels_.try_emplace({scope, sender.core, first_block, id});
    Channel& channel = entry->second;
    if (is_new) {
        const CoreKind other = sender.core == CoreKind::Cube ? CoreKind::Vector : CoreKind::Cube;
        channel.id = id;
        channel.senders = streams_of(sender.core, first_block, blocks).size();
        channel.receivers = streams_of(scope == SignalScope::OtherKind ? other : sender.core, first_block, blocks);
        trace_.needs_all_resident |= scope == SignalScope::SameKind;
    }
    return channel;
}

uint32_t Signals::next_rendezvous(uint32_t stream, SignalScope scope, int id) {
    Channel& channel = channel_of(stream, scope, id);
    const uint32_t round = channel.sets[stream]++;
    if (round == channel.rounds.size()) {
        channel.rounds.push_back(new_rendezvous(channel.senders));
        rendezvous_.back().channel = &channel;
    }
    return channel.rounds[round];
}

uint32_t Signals::next_round(uint32_t stream, const Meeting& meeting, bool waits) {
    MeetingPlace& place = meetings_[meeting.name];
    const bool cores_take_turns = waits ? meeting.consumed : meeting.senders == 1;
    const uint32_t round = place.calls[{cores_take_turns ? UINT32_MAX : stream, waits}]++;
    if (round == place.rounds.size()) {
        place.rounds.push_back(new_rendezvous(meeting.senders));
    }
    trace_.needs_all_resident = true;
    return place.rounds[round];
}

uint32_t Signals::new_rendezvous(uint32_t arrivals) {
    rendezvous_.push_back({nullptr, arrivals});
    trace_.rendezvous_arrivals.push_back(arrivals);
    return rendezvous_.size() - 1;
}

void Signals::arrive(uint32_t rendezvous, Site set) {
    Rendezvous& state = rendezvous_[rendezvous];
    state.last_set = set;
    if (--state.missing == 0 && state.channel) {
        for (const uint32_t receiver : state.channel->receivers) {
            inbox(receiver, state.channel->id).push_back(rendezvous);
        }
    }
}

std::string Signals::describe_wait(uint32_t stream, int id) const {
    for (const auto& [key, channel] : channels_) {
        if (channel.id != id || std::ranges::count(channel.receivers, stream) == 0) {
            continue;
        }
        const auto done = std::ranges::count_if(channel.rounds, [&](uint32_t round) { return is_complete(round); });
        const uint32_t arrived = static_cast<size_t>(done) < channel.rounds.size()
                                     ? channel.senders - rendezvous_[channel.rounds[done]].missing
                                     : 0;
        return fmt::format("waits for cross-core flag {}: this is wait {}, and {} of its {} senders have made set {}",
                           id, done + 1, arrived, channel.senders, done + 1);
    }
    return fmt::format("waits for cross-core flag {}: no core has set it", id);
}

void Signals::report_left_set() const {
    for (const auto& [receiver, pending] : inboxes_) {
        if (pending.empty()) {
            continue;
        }
        const bool overflows = pending.size() > isa::most_pending_signals;
        device().findings().add({Fault::FlagMisuse,
                                 overflows ? Severity::Error : Severity::Warning,
                                 fmt::format("cross-core flag {} has {} more sets than waits when the kernel ends, {}",
                                             receiver.second, pending.size(),
                                             overflows ? "but counts only to 15, so the chip hangs or faults"
                                                       : "which the chip leaves undefined"),
                                 "wait once for each set, on every core that the flag reaches",
                                 {{rendezvous_[pending.back()].last_set}}});
    }
}

} // namespace davsim::execute

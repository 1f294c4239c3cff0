// Handing out ids: the eight event ids of each pair of pipes, and the Ascend 950's mutexes. The lowest free id is
// given. Queues take their event ids from the same table as the kernel does, so a finding can name every holder.
#include <algorithm>
#include <bit>

#include <fmt/core.h>

#include "ascendc/ascend950/scalar.h"
#include "common/base/names.h"
#include "common/base/text.h"
#include "runtime/api/queue_state.h"

namespace davsim::ascendc {
namespace {

struct MutexIds {
    uint32_t taken = 0; ///< A bit for each id
};

/// "MTE2_V", as in HardEvent.
std::string event_name(PipePair pipes) { return fmt::format("{}_{}", name_of(pipes.from), name_of(pipes.to)); }

PipePair pipes_of_event(AscendC::HardEvent event) {
    if (event >= AscendC::HardEvent::MAX) {
        unsupported("an event id for HardEvent::MAX");
    }
    return {sender_of(event), receiver_of(event)};
}

[[noreturn]] void stop_out_of_events(const QueueState& state, PipePair pipes) {
    struct Share {
        Site site;
        QueueNumber queue;
        unsigned ids;
    };
    std::vector<Share> shares;
    for (const EventHolder& holder : state.events[event_code(pipes.from, pipes.to)]) {
        const auto known = std::ranges::find_if(
            shares, [&](const Share& share) { return share.queue == holder.queue && share.site == holder.site; });
        if (known == shares.end()) {
            shares.push_back({holder.site, holder.queue, 1});
        } else {
            ++known->ids;
        }
    }
    std::vector<std::string> notes;
    notes.reserve(shares.size());
    std::vector<RelatedLine> related;
    for (const Share& share : shares) {
        const std::string holder = share.queue == 0 ? "AllocEventID" : "queue " + std::to_string(share.queue);
        notes.push_back(holder + " holds " + std::to_string(share.ids));
        related.push_back({share.site, notes.back().c_str()});
    }
    const std::string message = fmt::format("all 8 event ids of {} are taken, so the chip would hang: {}",
                                            event_name(pipes), join(notes, ", "));
    stop({.kind = Fault::QueueMisuse,
          .message = message.c_str(),
          .fix = "keep to 8 buffers at one position, call FreeAllEvent on a queue that is done, and pair each "
                 "AllocEventID with ReleaseEventID",
          .related = related.data(),
          .related_count = static_cast<unsigned>(related.size())});
}

} // namespace

int lowest_free_event(const QueueState& state, PipePair pipes) {
    const auto& holders = state.events[event_code(pipes.from, pipes.to)];
    const auto free = std::ranges::find(holders, false, &EventHolder::held);
    if (free == holders.end()) {
        stop_out_of_events(state, pipes);
    }
    return static_cast<int>(free - holders.begin());
}

int fetch_event_id(AscendC::HardEvent event) {
    const LibraryCall call;
    return lowest_free_event(core_state<QueueState>(), pipes_of_event(event));
}

int alloc_event_id(AscendC::HardEvent event) {
    const LibraryCall call;
    const int id = fetch_event_id(event);
    core_state<QueueState>().events[static_cast<unsigned>(event)][id] = {.held = true, .site = current_site()};
    return id;
}

void release_event_id(AscendC::HardEvent event, int id) {
    const LibraryCall call;
    const PipePair pipes = pipes_of_event(event);
    auto& holders = core_state<QueueState>().events[static_cast<unsigned>(event)];
    if (id >= 0 && id < static_cast<int>(event_id_count) && holders[id].held && holders[id].queue == 0) {
        holders[id] = {};
        return;
    }
    const std::string message =
        fmt::format("ReleaseEventID is given id {} of {}, which is not reserved", id, event_name(pipes));
    report({.kind = Fault::FlagMisuse,
            .severity = Severity::Warning,
            .message = message.c_str(),
            .fix = "release only what AllocEventID gave, and only once; FetchEventID reserves nothing"});
}

uint8_t take_mutex_id() {
    const LibraryCall call(LibraryCost::Call);
    constexpr unsigned for_kernels = 28;
    uint32_t& taken = core_state<MutexIds>().taken;
    const unsigned id = std::countr_one(taken);
    if (id >= for_kernels) {
        stop({.kind = Fault::FlagMisuse, .message = "all 28 mutexes are taken", .fix = "call ReleaseMutexID sooner"});
    }
    taken |= 1U << id;
    return id;
}

void give_back_mutex_id(uint8_t id) {
    const LibraryCall call(LibraryCost::Call);
    uint32_t& taken = core_state<MutexIds>().taken;
    if (id >= mutex_count || (taken >> id & 1) == 0) {
        return report(
            {.kind = Fault::FlagMisuse, .message = "ReleaseMutexID has an id that AllocMutexID has not given"});
    }
    taken &= ~(1U << id);
}

} // namespace davsim::ascendc

// Which of the work on streams is certain to have ended, and which bytes the rest may still be using.
//
// Work is numbered as it is queued. Each stream and event has a vector clock: for each stream, the last work that it
// comes after. The host has one too, which all later work comes after. Each stream with unfinished work keeps, for each
// byte and kind of use, its last work to use it so: if that is ordered before an access, so is all that came earlier.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "common/isa/region.h"
#include "davsim/intrinsics/library.h"

namespace davsim::execute {

enum class ByteUse : uint8_t { Read, Write, Atomic };
constexpr size_t byte_use_count = 3;

/// Bytes of one allocation, by their addresses in the arena.
struct UsedBytes {
    ByteUse use = ByteUse::Read;
    isa::ByteRange range;
};

/// A launch, a copy or a fill.
struct QueuedWork {
    std::string name;
    Site site = nullptr;
    uint32_t stream = 0;
    uint64_t number = 0; ///< Given by `enqueue`, from 1
};

class StreamOrder {
public:
    struct Conflict {
        const QueuedWork* earlier = nullptr; ///< Valid until the order next changes
        ByteUse earlier_use = ByteUse::Read;
        int64_t address = 0; ///< A byte that both use
    };

    /// The work that `bytes` would race with, if `stream` used them next. With no stream, the host does.
    std::vector<Conflict> conflicts(std::optional<uint32_t> stream, const UsedBytes& bytes) const;

    /// Gives the work's number.
    uint64_t enqueue(QueuedWork work, const std::vector<UsedBytes>& used);
    void record_event(uint32_t event, uint32_t stream);
    void wait_for_event(uint32_t event, uint32_t stream);

    void synchronize(uint32_t stream);
    void synchronize_event(uint32_t event);
    void synchronize_all();

    /// Whether the host has waited for it.
    bool has_ended(uint32_t stream, uint64_t number) const;
    bool has_ended(uint32_t event) const;

private:
    using Clock = std::map<uint32_t, uint64_t>;

    struct LastUse {
        int64_t end = 0;
        std::shared_ptr<const QueuedWork> work;
    };
    /// Disjoint ranges, by their beginnings.
    using LastUses = std::map<int64_t, LastUse>;

    struct BusyStream {
        uint64_t ended = 0; ///< Its entry in the host's clock
        uint64_t last = 0;
        std::array<LastUses, byte_use_count> uses;
    };

    static void overwrite(LastUses& uses, isa::ByteRange range, const std::shared_ptr<const QueuedWork>& work);
    void join(Clock& clock, const Clock& other) const;
    void join_host(const Clock& clock);

    uint64_t queued_ = 0;
    std::map<uint32_t, BusyStream> busy_;
    std::map<uint32_t, Clock> stream_clocks_;
    std::map<uint32_t, Clock> event_clocks_;
};

} // namespace davsim::execute

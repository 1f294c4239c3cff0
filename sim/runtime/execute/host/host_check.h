// Finds races between streams, and between a stream and the host, and pointers that the host must not follow.
//
// Calls and launches say which bytes they use, and a StreamOrder says what those race with. The host's own accesses are
// known from the faults that a PageGuard causes. A page may hold bytes that the host is free to use beside others that
// are pending: it is then opened and copied, and compared with its copy when it is closed.
#pragma once

#include <deque>
#include <functional>

#include "runtime/execute/host/page_guard.h"
#include "runtime/execute/host/stream_order.h"

namespace davsim::execute {

/// All of it needs the device's lock.
class HostCheck {
public:
    HostCheck(const GlobalMemory& memory, std::byte* arena, bool is_enabled)
        : memory_(memory), arena_(arena), is_enabled_(is_enabled), guard_(arena) {}

    PageGuard& guard() { return guard_; }

    /// A wait or an event. Other events change nothing.
    void note(const isa::HostEvent& event);
    bool has_waited_for(uint32_t event) const { return order_.has_ended(event); }
    void after_allocation(const Allocation& allocation);
    void before_free(const Allocation& allocation);

    /// A copy or a fill, which `move` carries out. With no stream, it has ended when the call returns.
    void transfer(const char* name, std::optional<uint32_t> stream, const std::vector<UsedBytes>& used,
                  const std::function<void()>& move);

    /// Between these two, the thread that has the lock acts as the device.
    void begin_work();
    void end_work();
    void queue_launch(const QueuedWork& launch, const std::vector<UsedBytes>& used);

    /// The launches on it from now on get a finding.
    void destroy_stream(uint32_t stream, Site site) { destroyed_streams_[stream] = site; }

    /// As in davsim/host_order.h.
    void map_for_kernels(const void* start, uint64_t bytes);
    void reserve_for_requests(const void* start, uint64_t bytes, Site site);

    enum class FaultOutcome : uint8_t {
        NotGuarded, ///< It is a crash like any other
        Opened,
        Exposed, ///< Opened for a harmless access, so the sooner `close_pages` follows, the more is seen
    };
    FaultOutcome on_fault(const void* pointer, ByteUse use, Site site);
    void close_pages();

    /// The host gives these bytes to a system call.
    void begin_system_call(const UsedBytes& bytes, Site site);
    void end_system_call(const UsedBytes& bytes) { guard_.claim(bytes.range, PageGuard::Claim::SystemCall, -1); }

private:
    struct Actor {
        std::string name;
        Site site = nullptr;
        std::optional<uint32_t> stream;
        bool frees = false;
    };
    struct PendingClaim {
        uint64_t work = 0;
        PageGuard::Claim claim = PageGuard::Claim::DeviceReads;
        isa::ByteRange pages;
    };
    struct ExposedPage {
        std::vector<std::byte> contents;
        Site site = nullptr;
    };
    struct EarlyFree {
        Site site = nullptr;
        QueuedWork reader;
    };
    /// Bytes from its key in a map, and the line that freed or reserved them.
    struct Stretch {
        int64_t end = 0;
        Site site = nullptr;
    };

    const Allocation* allocation_at(int64_t address) const { return memory_.nearest(arena_ + address); }
    void report_races(const Actor& actor, const std::vector<UsedBytes>& used);
    void submit(const Actor& actor, const std::vector<UsedBytes>& used);
    bool is_mapped(isa::ByteRange bytes) const;
    void report_forbidden_use(const QueuedWork& launch, const UsedBytes& bytes) const;
    void drop_ended_claims();
    void compare_exposed_pages();
    /// Stops the program if the address is in device memory or in freed memory.
    void refuse_foreign_access(const UsedBytes& bytes, Site site) const;

    const GlobalMemory& memory_;
    std::byte* arena_;
    bool is_enabled_;
    bool is_device_working_ = false;
    StreamOrder order_;
    PageGuard guard_;
    std::map<uint32_t, std::deque<PendingClaim>> claims_; ///< By stream
    std::map<int64_t, ExposedPage> exposed_;
    std::map<int64_t, Stretch> freed_;
    std::map<int64_t, Stretch> reserved_; ///< By the running launch
    std::map<int64_t, int64_t> mapped_;   ///< The ends of the pinned pages that kernels may use, by their starts
    std::vector<EarlyFree> early_frees_;  ///< Since the last allocation on the device
    std::map<uint32_t, Site> destroyed_streams_;
};

} // namespace davsim::execute

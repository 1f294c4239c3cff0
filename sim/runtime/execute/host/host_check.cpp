#include "runtime/execute/host/host_check.h"

#include <algorithm>

#include <fmt/core.h>

#include "runtime/execute/device.h"
#include "runtime/execute/running.h"

namespace davsim::execute {
namespace {

const char* verb_for(ByteUse use) {
    return use == ByteUse::Read ? "reads" : use == ByteUse::Write ? "writes" : "updates";
}

/// Streams count from 1 in the order that they are created.
std::string name_of_stream(uint32_t stream) {
    return stream == 0 ? "the default stream" : fmt::format("stream {}", stream);
}

std::string fix_for_race(uint32_t earlier, std::optional<uint32_t> later) {
    return later ? fmt::format("record an event on {} after the first, and have {} wait for it with "
                               "aclrtStreamWaitEvent; or put both on one stream",
                               name_of_stream(earlier), name_of_stream(*later))
                 : fmt::format("first wait for {} with aclrtSynchronizeStream, or for an event on it: aclrtMemcpy, "
                               "aclrtMemset and aclrtFree do not wait",
                               name_of_stream(earlier));
}

} // namespace

void HostCheck::report_races(const Actor& actor, const std::vector<UsedBytes>& used) {
    std::set<Site> reported;
    for (const UsedBytes& bytes : used) {
        for (const auto& [earlier, earlier_use, address] : order_.conflicts(actor.stream, bytes)) {
            const Allocation* allocation = allocation_at(address);
            if (!allocation || !reported.insert(earlier->site).second) {
                continue;
            }
            // The vendor's own samples free what a kernel still reads. The bytes stay until they are given out again.
            const bool is_harmless_so_far =
                actor.frees && earlier_use == ByteUse::Read && allocation->placement == Placement::Device;
            if (is_harmless_so_far) {
                early_frees_.push_back({actor.site, *earlier});
            }
            const std::string other = fmt::format("{} on {}", earlier->name, name_of_stream(earlier->stream));
            device().report(
                {Fault::Race,
                 is_harmless_so_far ? Severity::Warning : Severity::Error,
                 fmt::format("{}{} {} byte {} of a {} {}allocation, which {} {}, and no wait orders the two",
                             actor.name, actor.stream ? " on " + name_of_stream(*actor.stream) : "",
                             actor.frees ? "frees" : verb_for(bytes.use), address - range_of(*allocation).begin,
                             format_bytes(allocation->bytes),
                             allocation->placement == Placement::PinnedHost ? "pinned " : "", other,
                             verb_for(earlier_use)),
                 fix_for_race(earlier->stream, actor.stream),
                 {{actor.site},
                  {earlier->site, other + " is queued here"},
                  {allocation->site, "it was allocated here"}}});
        }
    }
}

void HostCheck::submit(const Actor& actor, const std::vector<UsedBytes>& used) {
    report_races(actor, used);
    if (!actor.stream) {
        return;
    }
    const uint64_t work = order_.enqueue({actor.name, actor.site, *actor.stream}, used);
    std::vector<PendingClaim> claims;
    for (const UsedBytes& bytes : used) {
        if (!guard_.is_on() || allocation_at(bytes.range.begin)->placement != Placement::PinnedHost) {
            continue;
        }
        const auto claim = bytes.use == ByteUse::Read ? PageGuard::Claim::DeviceReads : PageGuard::Claim::DeviceWrites;
        const isa::ByteRange pages = PageGuard::pages_of(bytes.range);
        if (!claims.empty() && claims.back().claim == claim && pages.begin >= claims.back().pages.begin &&
            pages.begin <= claims.back().pages.end) {
            claims.back().pages.end = std::max(claims.back().pages.end, pages.end);
        } else {
            claims.push_back({work, claim, pages});
        }
    }
    for (const PendingClaim& pending : claims) {
        guard_.claim(pending.pages, pending.claim, 1);
        claims_[*actor.stream].push_back(pending);
    }
}

void HostCheck::drop_ended_claims() {
    for (auto& [stream, claims] : claims_) {
        for (; !claims.empty() && order_.has_ended(stream, claims.front().work); claims.pop_front()) {
            guard_.claim(claims.front().pages, claims.front().claim, -1);
        }
    }
    std::erase_if(claims_, [](const auto& entry) { return entry.second.empty(); });
}

void HostCheck::note(const isa::HostEvent& event) {
    if (!is_enabled_) {
        return;
    }
    close_pages();
    switch (event.opcode) {
    case isa::HostOpcode::RecordEvent: order_.record_event(event.event, event.stream); return;
    case isa::HostOpcode::WaitForEvent: order_.wait_for_event(event.event, event.stream); return;
    case isa::HostOpcode::Synchronize: order_.synchronize(event.stream); break;
    case isa::HostOpcode::SynchronizeEvent: order_.synchronize_event(event.event); break;
    case isa::HostOpcode::SynchronizeAll: order_.synchronize_all(); break;
    default: return;
    }
    drop_ended_claims();
}

void HostCheck::after_allocation(const Allocation& allocation) {
    guard_.add(allocation);
    if (allocation.placement != Placement::Device) {
        return;
    }
    for (const auto& [site, reader] : std::exchange(early_frees_, {})) {
        if (!order_.has_ended(reader.stream, reader.number)) {
            const std::string other = fmt::format("{} on {}", reader.name, name_of_stream(reader.stream));
            device().report(
                {Fault::Race,
                 Severity::Error,
                 fmt::format("the memory that is freed here can be given out again while {} reads it", other),
                 fix_for_race(reader.stream, std::nullopt),
                 {{site}, {reader.site, other + " is queued here"}, {allocation.site, "this can get it"}}});
        }
    }
}

void HostCheck::before_free(const Allocation& allocation) {
    close_pages();
    report_races({"the host", running.site, std::nullopt, true}, {{ByteUse::Write, range_of(allocation)}});
    mapped_.erase(mapped_.lower_bound(range_of(allocation).begin), mapped_.lower_bound(range_of(allocation).end));
    if (guard_.remove(allocation)) {
        const isa::ByteRange territory = territory_of(allocation);
        freed_[territory.begin] = {territory.end, running.site};
    }
}

void HostCheck::begin_work() {
    close_pages();
    is_device_working_ = true;
}

void HostCheck::end_work() {
    is_device_working_ = false;
    guard_.close();
}

void HostCheck::transfer(const char* name, std::optional<uint32_t> stream, const std::vector<UsedBytes>& used,
                         const std::function<void()>& move) {
    begin_work();
    for (const UsedBytes& bytes : used) {
        guard_.open(*allocation_at(bytes.range.begin), bytes.range);
    }
    move();
    end_work();
    if (is_enabled_) {
        submit({name, running.site, stream}, used);
    }
}

void HostCheck::map_for_kernels(const void* start, uint64_t bytes) {
    const int64_t begin = static_cast<const std::byte*>(start) - arena_;
    if (bytes == 0) {
        mapped_.erase(begin);
    } else {
        mapped_[begin] = PageGuard::pages_of({begin, begin + static_cast<int64_t>(bytes)}).end;
    }
}

void HostCheck::reserve_for_requests(const void* start, uint64_t bytes, Site site) {
    const int64_t begin = static_cast<const std::byte*>(start) - arena_;
    reserved_[begin] = {begin + static_cast<int64_t>(bytes), site};
}

bool HostCheck::is_mapped(isa::ByteRange bytes) const {
    for (auto next = mapped_.begin(); next != mapped_.end() && next->first <= bytes.begin; ++next) {
        bytes.begin = std::max(bytes.begin, next->second);
    }
    return bytes.begin >= bytes.end;
}

void HostCheck::report_forbidden_use(const QueuedWork& launch, const UsedBytes& bytes) const {
    if (const auto next = reserved_.lower_bound(bytes.range.end);
        bytes.use != ByteUse::Read && next != reserved_.begin() && std::prev(next)->second.end > bytes.range.begin) {
        // The chip's build may move the workspace past the system's part where davsim's has not been told to.
        device().report({Fault::Overlap,
                         Severity::Warning,
                         launch.name + " writes the start of the system's workspace, where on the chip Matmul passes "
                                       "its requests between the cores",
                         "keep the kernel's data at GetUserWorkspace; or, if the chip's build has it, give "
                         "-D HAVE_WORKSPACE",
                         {{std::prev(next)->second.site}}});
    }
    const Allocation* allocation = allocation_at(bytes.range.begin);
    if (allocation && allocation->placement == Placement::PinnedHost && !is_mapped(bytes.range)) {
        device().report({Fault::OutOfBounds,
                         Severity::Error,
                         fmt::format("{} {} pinned host memory that is not mapped for the device", launch.name,
                                     verb_for(bytes.use)),
                         "pass the kernel memory from aclrtMalloc, or the pointer that aclrtHostRegister gives",
                         {{launch.site}, {allocation->site, "it was allocated here"}}});
    }
}

void HostCheck::queue_launch(const QueuedWork& launch, const std::vector<UsedBytes>& used) {
    for (const UsedBytes& bytes : used) {
        report_forbidden_use(launch, bytes);
    }
    reserved_.clear();
    if (const auto destroyed = destroyed_streams_.find(launch.stream); destroyed != destroyed_streams_.end()) {
        device().report({Fault::Unsupported,
                         Severity::Error,
                         launch.name + " is launched on a stream that has been destroyed, so the chip would not run it",
                         "destroy the stream after its last launch",
                         {{launch.site}, {destroyed->second, "the stream was destroyed here"}}});
    } else if (is_enabled_) {
        submit({launch.name, launch.site, launch.stream}, used);
    }
}

void HostCheck::refuse_foreign_access(const UsedBytes& bytes, Site site) const {
    const int64_t address = bytes.range.begin;
    const Allocation* allocation = allocation_at(address);
    if (allocation && guard_.hides(*allocation)) {
        device().stop({Fault::Crash,
                       Severity::Error,
                       fmt::format("the host {} through a pointer to device memory, which only kernels can follow",
                                   verb_for(bytes.use)),
                       "keep the host's data in its own memory, and move it with aclrtMemcpy",
                       {{site}, {allocation->site, "it was allocated here"}}});
    }
    if (const auto next = freed_.upper_bound(address);
        !allocation && next != freed_.begin() && address < std::prev(next)->second.end) {
        device().stop({Fault::OutOfBounds,
                       Severity::Error,
                       fmt::format("the host {} memory that has been freed", verb_for(bytes.use)),
                       "free it after its last use",
                       {{site}, {std::prev(next)->second.site, "it was freed here"}}});
    }
}

HostCheck::FaultOutcome HostCheck::on_fault(const void* pointer, ByteUse use, Site site) {
    const int64_t address = static_cast<const std::byte*>(pointer) - arena_;
    const UsedBytes byte{use, {address, address + 1}};
    const Allocation* allocation = allocation_at(address);
    const bool is_pinned = allocation && allocation->placement == Placement::PinnedHost;
    if (!guard_.is_on() || (allocation && !is_pinned && !guard_.hides(*allocation))) {
        return FaultOutcome::NotGuarded;
    }
    if (is_device_working_) {
        allocation ? guard_.open(*allocation, territory_of(*allocation)) : guard_.open_for_good(address);
        return FaultOutcome::Opened;
    }
    if (!is_pinned) {
        refuse_foreign_access(byte, site);
        return FaultOutcome::NotGuarded;
    }
    if (!order_.conflicts(std::nullopt, byte).empty()) {
        compare_exposed_pages();
        report_races({"the host", site}, {byte});
        guard_.open(*allocation, range_of(*allocation)); // One finding will do for a loop over it
        return FaultOutcome::Opened;
    }
    const isa::ByteRange page = PageGuard::pages_of(byte.range);
    guard_.open(*allocation, page);
    exposed_.try_emplace(page.begin, ExposedPage{{arena_ + page.begin, arena_ + page.end}, site});
    return FaultOutcome::Exposed;
}

void HostCheck::compare_exposed_pages() {
    for (const auto& [address, page] : std::exchange(exposed_, {})) {
        const std::byte* const now = arena_ + address;
        const std::byte* const end = now + page.contents.size();
        const std::byte* const before = page.contents.data();
        std::vector<UsedBytes> changed;
        for (const std::byte* at = now; (at = std::mismatch(at, end, before + (at - now)).first) != end;) {
            const std::byte* const same = std::mismatch(at, end, before + (at - now), std::not_equal_to()).first;
            changed.push_back({ByteUse::Write, {at - arena_, same - arena_}});
            at = same;
        }
        report_races({"the host, at this line or a later one,", page.site}, changed);
    }
}

void HostCheck::close_pages() {
    compare_exposed_pages();
    guard_.close();
}

void HostCheck::begin_system_call(const UsedBytes& bytes, Site site) {
    close_pages();
    refuse_foreign_access(bytes, site);
    report_races({"the host", site}, {bytes});
    guard_.claim(bytes.range, PageGuard::Claim::SystemCall, 1);
}

} // namespace davsim::execute

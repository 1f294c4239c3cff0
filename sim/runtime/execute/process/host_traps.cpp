// Watchpoints by page protection. An access to a guarded page faults, and the handler has the HostCheck judge it and
// open the page. If the access was harmless, the page must close again before the next one. So on x86-64 the handler
// sets the processor's trap flag, which raises a second signal after that one instruction.
#include "runtime/execute/process/host_traps.h"

#include <cerrno>
#include <map>
#include <utility>

#include <ucontext.h>
#include <unwind.h>

#include "runtime/execute/device.h"
#include "runtime/execute/host/host_check.h"
#include "runtime/execute/running.h"

namespace davsim::execute {
namespace {

constexpr size_t most_stack_frames = 48;

/// The access may be in the C library, so its line is that of the first caller in the user's sources.
Site site_of_stack() {
    Site site = nullptr;
    const std::vector<Site> addresses = stack_addresses();
    for (auto address = addresses.rbegin(); address != addresses.rend(); ++address) {
        site = site_within(site, *address);
    }
    return site;
}

#if defined(__x86_64__)

constexpr greg_t write_fault_bit = 2;
constexpr greg_t single_step_bit = 0x100;
/// A step takes two signals. After this many at one place, its pages stay open until the next call of ACL.
constexpr uint32_t most_steps_per_site = 1024;

[[gnu::tls_model("initial-exec")]] constinit thread_local bool is_stepping = false;

greg_t* registers_in(void* context) { return static_cast<ucontext_t*>(context)->uc_mcontext.gregs; }

ByteUse use_that_faulted(void* context) {
    return (registers_in(context)[REG_ERR] & write_fault_bit) != 0 ? ByteUse::Write : ByteUse::Read;
}

/// Has the processor trap again after the one instruction.
void begin_step(void* context, Site site) {
    static auto& steps = *new std::map<Site, uint32_t>(); // Never destroyed: static destructors fault too
    if (steps[site] < most_steps_per_site) {
        ++steps[site];
        is_stepping = true;
        registers_in(context)[REG_EFL] |= single_step_bit;
    }
}

bool end_step(void* context) {
    registers_in(context)[REG_EFL] &= ~single_step_bit;
    return std::exchange(is_stepping, false);
}

#else

// A write then shows when its page is compared.
ByteUse use_that_faulted(void* /*context*/) { return ByteUse::Read; }
void begin_step(void* /*context*/, Site /*site*/) {}
bool end_step(void* /*context*/) { return false; }

#endif

} // namespace

std::vector<Site> stack_addresses() {
    std::vector<Site> addresses;
    const auto add = [](_Unwind_Context* context, void* opaque) {
        auto& found = *static_cast<std::vector<Site>*>(opaque);
        int is_interrupted = 0;
        if (const uintptr_t address = _Unwind_GetIPInfo(context, &is_interrupted)) {
            found.push_back(reinterpret_cast<Site>(address + is_interrupted));
        }
        return found.size() < most_stack_frames ? _URC_NO_REASON : _URC_END_OF_STACK;
    };
    _Unwind_Backtrace(add, &addresses);
    return addresses;
}

// These signals come from the thread's own access to the arena, so it is not inside malloc or a change of the check.
bool handle_host_trap(int signal, const siginfo_t& info, void* context) {
    const bool has_stepped = signal == SIGTRAP && end_step(context);
    if (!has_stepped && (signal != SIGSEGV || info.si_code <= 0 || !device().memory().in_arena(info.si_addr))) {
        return false;
    }
    const int error = errno;
    const auto lock = device().lock();
    auto outcome = HostCheck::FaultOutcome::Opened;
    if (has_stepped) {
        device().host_check().close_pages();
    } else {
        const Site site = running.core ? running.site : site_of_stack();
        outcome = device().host_check().on_fault(info.si_addr, use_that_faulted(context), site);
        if (outcome == HostCheck::FaultOutcome::Exposed) {
            begin_step(context, site);
        }
    }
    errno = error;
    return outcome != HostCheck::FaultOutcome::NotGuarded;
}

SystemCallBuffer::SystemCallBuffer(const void* data, size_t bytes, ByteUse use) {
    if (!the_device || !device().memory().in_arena(data) || bytes == 0 || running.core) {
        return;
    }
    const auto lock = device().lock();
    if (device().host_check().guard().is_on()) {
        const int64_t begin = static_cast<const std::byte*>(data) - device().address_space().arena();
        bytes_ = {use, {begin, begin + static_cast<int64_t>(std::min<uint64_t>(bytes, AddressSpace::arena_bytes))}};
        device().host_check().begin_system_call(*bytes_, site_of_stack());
    }
}

SystemCallBuffer::~SystemCallBuffer() {
    if (bytes_) {
        const int error = errno;
        const auto lock = device().lock();
        device().host_check().end_system_call(*bytes_);
        errno = error;
    }
}

} // namespace davsim::execute

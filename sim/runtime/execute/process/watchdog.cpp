// The handlers of fatal signals and of the time limit. They decide whether a crash is the user's or davsim's, unwind
// the interrupted stack for the line, send the finding and end the process.
#include "runtime/execute/process/watchdog.h"

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstring>

#include <dlfcn.h>
#include <fmt/core.h>
#include <unistd.h>

#include "runtime/execute/device.h"
#include "runtime/execute/launch.h"
#include "runtime/execute/process/host_traps.h"
#include "runtime/execute/process/program.h"

namespace davsim::execute {
namespace {

constexpr unsigned seconds_to_report = 5;

double limit_seconds = 0;
std::atomic<pid_t> launching_thread = 0;

protocol::CodeSite interrupted_frames() {
    protocol::CodeSite frames;
    for (const Site address : stack_addresses()) {
        std::ranges::move(code_site(address), std::back_inserter(frames));
    }
    return frames;
}

/// The program is beyond saving, so what follows does what a signal handler must not, under an alarm in case it hangs.
void begin_to_end() {
    std::signal(SIGALRM, SIG_DFL);
    alarm(seconds_to_report);
}

[[noreturn]] void end_with(const Problem& problem) {
    begin_to_end();
    protocol::CodeSite frames = interrupted_frames();
    // A library's kernel has no line of the user's but its launch. After a jump through a bad pointer there is no
    // frame, but the last library call is near.
    for (protocol::CodeAddress& code : code_site(running.caller ? running.core->launch.site : running.site)) {
        frames.push_back(std::move(code));
    }
    device().stop_with({{problem.kind, problem.severity, problem.message, problem.fix, {{}}}, {frames}});
    _exit(1);
}

std::string culprit() {
    if (running.core) {
        return running.core->name();
    }
    return device().is_catching_up() ? "the kernel" : "the host code";
}

bool overflows_stack(int signal, const siginfo_t& info) {
    return signal == SIGSEGV && running.core && running.core->resources.fiber.guards(info.si_addr);
}

bool is_own_code(const void* instruction) {
    Dl_info own{};
    Dl_info other{};
    return dladdr(&limit_seconds, &own) != 0 && dladdr(instruction, &other) != 0 && own.dli_fbase == other.dli_fbase;
}

/// Elsewhere in its calls the runtime follows the user's pointers, and nothing tells whose a bad one is.
bool is_own_fault(int signal, const siginfo_t& info) {
    if (!running.in_own_work) {
        return (signal == SIGFPE || signal == SIGILL) && is_own_code(info.si_addr);
    }
    const Allocation* target = signal == SIGSEGV ? device().memory().nearest(info.si_addr) : nullptr;
    const bool writes_constants = target && target->is_image;
    // An abort here is the allocator's, which finds the heap damaged, and cannot say by whom.
    return signal != SIGABRT && !writes_constants && !overflows_stack(signal, info);
}

Problem crash_of(int signal, const siginfo_t& info) {
    const auto crash = [](std::string_view what, std::string fix) {
        return Problem{Fault::Crash, Severity::Error, fmt::format("{} {}", culprit(), what), std::move(fix)};
    };
    if (overflows_stack(signal, info)) {
        return crash(fmt::format("overflowed its stack of {}", format_bytes(Fiber::stack_bytes)),
                     "keep large arrays in UB, and check that any recursion ends");
    }
    if (signal == SIGSEGV || signal == SIGBUS) {
        const bool is_null = info.si_code != SI_KERNEL && reinterpret_cast<uint64_t>(info.si_addr) < MiB;
        return crash(
            fmt::format("followed {} ({})", is_null ? "a null pointer" : "an invalid pointer", strsignal(signal)),
            running.call_depth == 0
                ? "check the pointer and its index"
                : "check the pointers and objects that this call is given; if they are right, the fault is davsim's");
    }
    if (signal == SIGFPE) {
        return crash("divided an integer by zero", "check the divisor: a tile count or length may be 0");
    }
    return crash(signal == SIGABRT ? "aborted" : fmt::format("trapped ({})", strsignal(signal)),
                 running.in_own_work
                     ? "look for a write past the end of an array; if there is none, the fault is davsim's"
                     : "");
}

void on_crash(int signal, siginfo_t* info, void* context) {
    if (handle_host_trap(signal, *info, context)) {
        return;
    }
    if (is_own_fault(signal, *info)) {
        begin_to_end();
        fail(fmt::format("{} in its runtime", strsignal(signal)));
    }
    end_with(crash_of(signal, *info));
}

void on_timeout(int signal, siginfo_t*, void*) {
    // The signal goes to any thread, and only the one that runs a kernel knows its line.
    if (const pid_t thread = launching_thread;
        thread != 0 && thread != gettid() && tgkill(getpid(), thread, signal) == 0) {
        return;
    }
    end_with({Fault::Timeout, Severity::Error,
              fmt::format("the time limit of {:g} s ran out while {} was running", limit_seconds, culprit()),
              "check that the loop around this line ends, or raise --timeout"});
}

void handle(int signal, void (*handler)(int, siginfo_t*, void*)) {
    struct sigaction action{};
    action.sa_sigaction = handler;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART | SA_NODEFER;
    sigaction(signal, &action, nullptr);
}

} // namespace

void start_watchdog(double timeout_seconds) {
    // Never destroyed: the user's static destructors may crash too.
    [[maybe_unused]] static const auto* const stack = new SignalStack;
    for (const int signal : fatal_signals) {
        handle(signal, on_crash);
    }
    if (timeout_seconds > 0) {
        limit_seconds = timeout_seconds;
        handle(SIGALRM, on_timeout);
    }
}

LaunchWatch::LaunchWatch() { launching_thread = gettid(); }
LaunchWatch::~LaunchWatch() { launching_thread = 0; }

} // namespace davsim::execute

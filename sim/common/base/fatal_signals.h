// What davsim does when its own code crashes.
#pragma once

#include <array>
#include <csignal>
#include <functional>
#include <memory>

namespace davsim {

inline constexpr std::array fatal_signals{SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP};

/// From now on such a signal, outside `guarded`, says that davsim is at fault and exits with `status`.
/// A forked copy of the process still dies of it.
void catch_fatal_signals(int status);

/// Turns a fatal signal in `work` into a std::runtime_error, without destroying what `work` has on the stack. The
/// process may be damaged, so it then has a minute to save what it can and exit.
void guarded(const std::function<void()>& work);

/// This thread's stack for signal handlers, since the fault may be that the other ran out.
class SignalStack {
public:
    SignalStack();
    ~SignalStack();
    SignalStack(const SignalStack&) = delete;
    SignalStack& operator=(const SignalStack&) = delete;

private:
    using Space = std::array<char, size_t{256} * 1024>;
    std::unique_ptr<Space> space_ = std::make_unique_for_overwrite<Space>();
    stack_t before_{};
};

} // namespace davsim

// The signal handler jumps back, with `siglongjmp`, to the innermost `guarded` of its thread, which then throws an
// ordinary exception. If the thread is in none, the handler prints one line and exits.
#include "common/base/fatal_signals.h"

#include <csetjmp>
#include <cstring>
#include <stdexcept>
#include <string_view>
#include <utility>

#include <unistd.h>

namespace davsim {
namespace {

constexpr unsigned seconds_to_save = 60;

pid_t catching_process = 0;
int status_after_signal = 0;
volatile std::sig_atomic_t last_fatal_signal = 0;

/// Where the innermost `guarded` of a thread goes on.
struct Landing {
    static inline thread_local Landing* innermost = nullptr;

    sigjmp_buf place{};
    Landing* outer = std::exchange(innermost, this);

    ~Landing() { innermost = outer; }
};

[[noreturn]] void exit_for_fatal_signal(int /*signal*/) {
    for (const std::string_view part : {"davsim: internal fault: ", sigdescr_np(last_fatal_signal), "\n"}) {
        [[maybe_unused]] const ssize_t written = ::write(STDERR_FILENO, part.data(), part.size());
    }
    ::_exit(status_after_signal);
}

void on_fatal_signal(int signal) {
    if (::getpid() != catching_process) {
        std::signal(signal, SIG_DFL);
        std::raise(signal);
        return;
    }
    last_fatal_signal = signal;
    if (Landing::innermost == nullptr) {
        exit_for_fatal_signal(signal);
    }
    // The code that is left may have held a lock, such as the allocator's.
    std::signal(SIGALRM, exit_for_fatal_signal);
    ::alarm(seconds_to_save);
    siglongjmp(Landing::innermost->place, 1);
}

} // namespace

void catch_fatal_signals(int status) {
    static const SignalStack stack;
    catching_process = ::getpid();
    status_after_signal = status;
    struct sigaction action{};
    action.sa_handler = on_fatal_signal;
    action.sa_flags = SA_ONSTACK;
    for (const int signal : fatal_signals) {
        ::sigaction(signal, &action, nullptr);
    }
}

void guarded(const std::function<void()>& work) {
    const SignalStack stack;
    Landing landing;
    if (sigsetjmp(landing.place, 1) != 0) {
        throw std::runtime_error(sigdescr_np(last_fatal_signal));
    }
    work();
}

SignalStack::SignalStack() {
    const stack_t stack{.ss_sp = space_->data(), .ss_size = space_->size()};
    ::sigaltstack(&stack, &before_);
}

SignalStack::~SignalStack() { ::sigaltstack(&before_, nullptr); }

} // namespace davsim

// The link from the user's process to davsim: a socket, which brings the chip's description and then takes every
// launch, event and finding.
#include "runtime/execute/process/program.h"

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <optional>

#include <fcntl.h>
#include <fmt/core.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/base/error.h"
#include "common/protocol/channel.h"
#include "runtime/execute/device.h"
#include "runtime/execute/host/host_check.h"
#include "runtime/execute/process/watchdog.h"

namespace davsim::execute {
namespace {

/// The lock on the channel, which the program's threads and the processes that it forks all take.
pthread_mutex_t* new_channel_lock() {
    auto* lock = static_cast<pthread_mutex_t*>(
        mmap(nullptr, sizeof(pthread_mutex_t), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
    pthread_mutexattr_t manner{};
    pthread_mutexattr_init(&manner);
    pthread_mutexattr_setpshared(&manner, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&manner, PTHREAD_MUTEX_ROBUST);
    pthread_mutexattr_settype(&manner, PTHREAD_MUTEX_RECURSIVE);
    pthread_mutex_init(lock, &manner);
    return lock;
}

struct Program {
    protocol::Setup setup;
    int channel = -1;
    pthread_mutex_t* channel_lock = new_channel_lock();
    pid_t process = getpid(); ///< As against a child that it forks
};
/// Never destroyed: the user's static destructors may still free device memory.
Program* program = nullptr;

void on_program_end(int status, void* /*unused*/) {
    if (status == 0 && getpid() == program->process) {
        device().report_leaks();
    }
}

/// The time limit reports through the same socket, so it must not strike in the middle of a message.
void send_whole(protocol::Message message) {
    sigset_t time_limit{};
    sigset_t before{};
    sigemptyset(&time_limit);
    sigaddset(&time_limit, SIGALRM);
    pthread_sigmask(SIG_BLOCK, &time_limit, &before);
    if (pthread_mutex_lock(program->channel_lock) == EOWNERDEAD) {
        pthread_mutex_consistent(program->channel_lock);
    }
    protocol::send(program->channel, std::move(message));
    pthread_mutex_unlock(program->channel_lock);
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

} // namespace

const protocol::Setup& program_setup() { return program->setup; }

void fail(std::string_view cause) {
    if (the_device) {
        device().rescue_findings();
    }
    if (program) {
        send_whole(protocol::OwnFaultMessage{std::string(cause)});
    } else {
        fmt::print(stderr, "davsim: {}\n", cause);
    }
    std::fflush(nullptr);
    _exit(3);
}

void connect_to_davsim() {
    const char* variable = std::getenv(protocol::channel_variable);
    if (!variable) {
        fail("this program runs on the simulator: start it with `davsim run`");
    }
    const int socket = static_cast<int>(std::strtol(variable, nullptr, 10));
    unsetenv(protocol::channel_variable);
    fcntl(socket, F_SETFD, FD_CLOEXEC);
    std::optional<protocol::Setup> setup = protocol::receive_setup(socket);
    if (!setup) {
        fail("the link to the simulator closed before the program started");
    }
    program = new Program{std::move(*setup), socket};
    const auto send = [](protocol::Message&& message) {
        const bool is_last = std::holds_alternative<protocol::StoppedMessage>(message);
        send_whole(std::move(message));
        if (is_last) {
            std::fflush(nullptr);
            _exit(1);
        }
    };
    try {
        the_device = new Device(program->setup.machine, program->setup.options, send);
    } catch (const InputError& limit) {
        // The status tells davsim that the system is at fault.
        send_whole(protocol::OwnFaultMessage{limit.what()});
        _exit(2);
    } catch (const std::exception& error) {
        fail(error.what());
    }
    device().receive_seconds = [socket] { return protocol::receive_seconds(socket); };
    on_exit(on_program_end, nullptr);
    start_watchdog(program->setup.options.timeout_seconds);
    // A debugger would stop at each fault, and must be able to call the program's code.
    if (device().options().check && !device().options().debugged) {
        device().host_check().guard().start();
    }
}

} // namespace davsim::execute

// A child is started with fork and exec, and has a socket to its parent until the exec closes it. The parent shuts its
// side to let the child go on. If the child cannot start the program, it sends back `errno`. A child whose output is
// kept leads a process group of its own, so that one signal also reaches the processes that it starts.
#include "common/base/process.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <sstream>

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "common/base/error.h"
#include "common/base/processors.h"

namespace davsim {
namespace {

/// The `kill` targets of the living children. The system kills a child when its parent dies, but not the child's own
/// children, and a compiler has some.
std::array<std::atomic<pid_t>, 1024> living_children;

void replace_living_child(pid_t old_target, pid_t new_target) {
    for (auto& slot : living_children) {
        if (pid_t expected = old_target; slot.compare_exchange_strong(expected, new_target)) {
            return;
        }
    }
}

void end_with_children(int signal) {
    for (const auto& slot : living_children) {
        if (const pid_t target = slot) {
            ::kill(target, SIGKILL);
        }
    }
    std::signal(signal, SIG_DFL);
    std::raise(signal);
}

void handle_ending_signals() {
    for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) {
        struct sigaction current{};
        if (::sigaction(signal, nullptr, &current) == 0 && current.sa_handler == SIG_DFL) {
            std::signal(signal, end_with_children);
        }
    }
}

int checked(int result, const char* call) {
    if (result < 0) {
        throw std::system_error(errno, std::generic_category(), call);
    }
    return result;
}

/// Unlike a pipe it never fills, so nobody has to attend to it while the child runs.
Descriptor memory_file(std::string_view contents = {}) {
    Descriptor file(checked(::memfd_create("davsim", MFD_CLOEXEC), "memfd_create"));
    checked(static_cast<int>(::pwrite(file.number(), contents.data(), contents.size(), 0)), "pwrite");
    return file;
}

std::string contents_of(const Descriptor& file) {
    std::string contents(file ? ::lseek(file.number(), 0, SEEK_END) : 0, '\0');
    contents.resize(std::max<ssize_t>(::pread(file.number(), contents.data(), contents.size(), 0), 0));
    return contents;
}

std::vector<char*> pointers_to(const std::vector<std::string>& strings) {
    std::vector<char*> pointers;
    pointers.reserve(strings.size() + 1);
    for (const std::string& text : strings) {
        pointers.push_back(const_cast<char*>(text.c_str()));
    }
    pointers.push_back(nullptr);
    return pointers;
}

std::vector<std::string> environment_with(const std::vector<std::string>& added) {
    std::vector<std::string> result = added;
    for (char** entry = environ; *entry != nullptr; ++entry) {
        const std::string_view name(*entry, std::strcspn(*entry, "=") + 1);
        if (std::ranges::none_of(added, [&](const std::string& other) { return other.starts_with(name); })) {
            result.emplace_back(*entry);
        }
    }
    return result;
}

} // namespace

Process::Process(const Command& command) {
    handle_ending_signals();

    const std::string& name = command.arguments.at(0);
    const auto program = find_program(name);
    if (!program) {
        throw InputError(fmt::format("cannot start {}: no such program", name));
    }
    const std::vector<std::string> environment = environment_with(command.environment);
    const std::vector<char*> argv = pointers_to(command.arguments);
    const std::vector<char*> envp = pointers_to(environment);
    Descriptor input;
    if (!command.shares_streams) {
        input = memory_file(command.input);
        output_ = memory_file();
        errors_ = memory_file();
    }
    std::array<int, 2> ends{};
    checked(::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()), "socketpair");
    const Descriptor parents_end(ends[0]);
    Descriptor childs_end(ends[1]);

    const pid_t parent = ::getpid();
    id_ = checked(::fork(), "fork");
    if (id_ == 0) {
        ::prctl(PR_SET_PDEATHSIG, SIGKILL);
        if (!command.shares_streams) {
            ::dup2(input.number(), STDIN_FILENO);
        }
        // A descriptor of -1 makes each of these three calls fail, which leaves things as they are.
        ::dup2(output_ ? output_.number() : command.output_descriptor, STDOUT_FILENO);
        ::dup2(errors_ ? errors_.number() : command.errors_descriptor, STDERR_FILENO);
        ::fcntl(command.passed_descriptor, F_SETFD, 0);
        // It starts only once it is among the living children, or a signal could miss the processes that it starts.
        char nothing = 0;
        if (::getppid() == parent && TEMP_FAILURE_RETRY(::read(childs_end.number(), &nothing, 1)) == 0 &&
            (command.directory.empty() || ::chdir(command.directory.c_str()) == 0) &&
            (!command.before_start || command.before_start())) {
            ::execve(program->c_str(), argv.data(), envp.data());
        }
        const int cause = errno;
        ::_exit(::write(childs_end.number(), &cause, sizeof cause) < 0 ? 126 : 127);
    }
    if (!command.shares_streams) {
        ::setpgid(id_, id_);
    }
    signal_target_ = command.shares_streams ? id_ : -id_;
    replace_living_child(0, signal_target_);

    ::shutdown(parents_end.number(), SHUT_WR);
    childs_end.close();
    if (int cause = 0; ::read(parents_end.number(), &cause, sizeof cause) > 0) {
        wait();
        throw InputError(fmt::format("cannot start {}: {}", name, std::strerror(cause)));
    }
}

Process::~Process() {
    if (id_ != 0) {
        send_signal(SIGKILL);
        replace_living_child(signal_target_, 0);
        ::waitpid(id_, nullptr, 0);
    }
}

bool Process::ends_within(std::chrono::duration<double> limit) const {
    const auto start = std::chrono::steady_clock::now();
    // With a pidfd, the pause below ends as soon as the child does. Without one, the loop still works.
    const Descriptor child(static_cast<int>(::syscall(SYS_pidfd_open, id_, 0)));
    pollfd ending{.fd = child.number(), .events = POLLIN};
    while (true) {
        siginfo_t ended{};
        if (::waitid(P_PID, id_, &ended, WEXITED | WNOHANG | WNOWAIT) != 0 || ended.si_pid != 0) {
            return true;
        }
        if (std::chrono::steady_clock::now() - start >= limit) {
            return false;
        }
        constexpr int pause_ms = 2;
        ::poll(&ending, 1, pause_ms);
    }
}

void Process::send_signal(int signal) const {
    if (id_ != 0) {
        ::kill(signal_target_, signal);
    }
}

Outcome Process::wait() {
    int status = 0;
    rusage usage{};
    while (::wait4(id_, &status, 0, &usage) < 0) {
        if (errno != EINTR) {
            checked(-1, "wait4");
        }
    }
    replace_living_child(signal_target_, 0);
    id_ = 0;
    const auto seconds = [](timeval time) { return double(time.tv_sec) + double(time.tv_usec) * 1e-6; };
    const int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    return {.status = signal != 0 ? 128 + signal : WEXITSTATUS(status),
            .signal = signal,
            .output = contents_of(output_),
            .errors = contents_of(errors_),
            .cpu_seconds = seconds(usage.ru_utime) + seconds(usage.ru_stime),
            .peak_bytes = static_cast<uint64_t>(usage.ru_maxrss) * 1024};
}

Outcome run_process(const Command& command) { return Process(command).wait(); }

std::vector<Outcome> run_processes(const std::vector<Command>& commands, const std::function<void()>& on_end) {
    const size_t at_once = usable_processors();
    std::vector<std::optional<Process>> processes(commands.size());
    std::vector<Outcome> outcomes;
    for (size_t started = 0; outcomes.size() < commands.size();) {
        if (started < commands.size() && started - outcomes.size() < at_once) {
            processes[started].emplace(commands[started]);
            ++started;
        } else {
            auto& oldest = processes[outcomes.size()];
            outcomes.push_back(oldest->wait());
            oldest.reset();
            if (on_end) {
                on_end();
            }
        }
    }
    return outcomes;
}

std::optional<std::filesystem::path> find_program(const std::string& name) {
    const char* path = std::getenv("PATH");
    std::istringstream directories(name.find('/') != std::string::npos ? "." : path != nullptr ? path : "/usr/bin");
    for (std::string directory; std::getline(directories, directory, ':');) {
        const auto file = std::filesystem::path(directory) / name;
        if (::access(file.c_str(), X_OK) == 0 && std::filesystem::is_regular_file(file)) {
            return std::filesystem::absolute(file);
        }
    }
    return std::nullopt;
}

} // namespace davsim

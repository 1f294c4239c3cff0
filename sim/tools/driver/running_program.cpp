#include "tools/driver/running_program.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <system_error>

#include <fmt/core.h>
#include <poll.h>
#include <sys/socket.h>

#include "common/base/file_ledger.h"
#include "common/protocol/channel.h"
#include "compiler/compile/cache.h"

namespace davsim::driver {
namespace {

/// At the time limit the runtime gets SIGALRM, since it knows the line. This is how long it has to say so.
constexpr std::chrono::duration<double> grace(2.0);

} // namespace

protocol::Machine machine_of(const config::Hardware& hardware) {
    return {.soc = hardware.soc,
            .cube_cores = hardware.cores.count,
            .vector_cores = hardware.cores.count * hardware.cores.vectors_per_cube,
            .memory_bytes = hardware.memory_bytes,
            .l2_bytes = hardware.l2.size_bytes,
            .l2_bytes_per_core_cycle = hardware.per_core_cycle(hardware.l2.bytes_per_second),
            .dram_bytes_per_core_cycle = hardware.per_core_cycle(hardware.dram.bytes_per_second),
            .queue_depth = hardware.sync.queue_depth,
            .architecture = hardware.architecture,
            .has_unified_cores = hardware.cores.layout == config::CoreLayout::Unified};
}

std::string recall_answer(const compile::Program& program, const config::Hardware& hardware,
                          const std::string& question, const std::function<std::string()>& ask) {
    std::ranges::for_each(program.consulted_files, note_input);
    return compile::Cache(compile::default_cache_dir())
        .recall(fmt::format("{}\n{}\n{}", program.dir.string(), hardware.soc, question), ask);
}

RunningProgram::RunningProgram(const compile::Program& program, const protocol::Machine& machine,
                               const RunOptions& options, int output_descriptor, int errors_descriptor)
    : timeout_seconds_(options.gdb ? 0 : options.timeout_seconds) {
    std::ranges::for_each(program.consulted_files, note_input);
    std::array<int, 2> ends{};
    if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
        throw std::system_error(errno, std::generic_category(), "socketpair");
    }
    channel_ = Descriptor(ends[0]);
    const Descriptor far_end(ends[1]);

    Command command{.environment = {fmt::format("{}={}", protocol::channel_variable, far_end.number())},
                    .shares_streams = true,
                    .output_descriptor = output_descriptor,
                    .errors_descriptor = errors_descriptor,
                    .passed_descriptor = far_end.number(),
                    .before_start = options.before_start};
    std::ranges::copy(options.environment, std::back_inserter(command.environment));
    if (std::getenv("GLIBC_TUNABLES") == nullptr) {
        // Host programs fill large arrays, which costs less in page faults on huge pages.
        command.environment.emplace_back("GLIBC_TUNABLES=glibc.malloc.hugetlb=1");
    }
#ifdef DAVSIM_SANITIZER_LIBRARY
    // The user's own leaks and crashes are findings, not faults of davsim.
    command.environment.emplace_back(
        "ASAN_OPTIONS=detect_leaks=0:handle_segv=0:use_sigaltstack=0:verify_asan_link_order=0");
#endif
    if (options.gdb) {
        // Kernels are loaded after the program starts.
        command.arguments = {"gdb", "-quiet", "-return-child-result", "-ex", "set breakpoint pending on", "--args"};
    }
    command.arguments.push_back(program.executable);
    std::ranges::copy(options.program_arguments, std::back_inserter(command.arguments));
    process_.emplace(command);

    protocol::send(channel_.number(),
                   protocol::Setup{.machine = machine,
                                   .options = {options.auto_sync, timeout_seconds_, options.check, options.timing_only,
                                               options.gdb, options.memory_limit, !program.library_headers.empty()},
                                   .modules = program.modules,
                                   .kernels = program.kernels});
    if (timeout_seconds_ > 0) {
        stopwatch_.set_alarm(Stopwatch::Seconds(timeout_seconds_), [this] { process_->send_signal(SIGALRM); });
    }
    if (options.gdb) {
        // Ctrl-C is gdb's, and a second `run` must fail instead of waiting for a second setup.
        interrupt_handler_ = std::signal(SIGINT, SIG_IGN);
        ::shutdown(channel_.number(), SHUT_WR);
    }
}

RunningProgram::~RunningProgram() {
    if (interrupt_handler_) {
        std::signal(SIGINT, *interrupt_handler_);
    }
}

Stopwatch::Seconds RunningProgram::end_of_patience() const {
    return timeout_seconds_ > 0 ? std::max(Stopwatch::Seconds(timeout_seconds_), stopwatch_.elapsed()) + grace
                                : Stopwatch::Seconds::max();
}

bool RunningProgram::is_overdue() const {
    return timeout_seconds_ > 0 && stopwatch_.elapsed() > Stopwatch::Seconds(timeout_seconds_) + grace;
}

void RunningProgram::kill_for_overrun() {
    overran_ = true;
    process_->send_signal(SIGKILL);
}

std::optional<protocol::Message> RunningProgram::next_message() {
    // A process that the program started may hold the channel open after the program has gone.
    constexpr std::chrono::milliseconds interval(200);
    const Stopwatch::Seconds limit = end_of_patience();
    pollfd channel{.fd = channel_.number(), .events = POLLIN};
    while (::poll(&channel, 1, interval.count()) <= 0) {
        if (process_->ends_within({}) && ::poll(&channel, 1, 0) <= 0) {
            return std::nullopt;
        }
        if (stopwatch_.elapsed() >= limit) {
            kill_for_overrun();
        }
    }
    return protocol::receive_message(channel_.number());
}

void RunningProgram::answer(double seconds) const { protocol::send_seconds(channel_.number(), seconds); }

RunningProgram::Ending RunningProgram::wait() {
    for (const auto limit = end_of_patience(); !process_->ends_within(std::chrono::milliseconds(20));) {
        if (stopwatch_.elapsed() >= limit) {
            kill_for_overrun();
        }
    }
    stopwatch_.cancel_alarm();
    Outcome outcome = process_->wait();
    // The shortest limits run out before the runtime has started.
    const bool missed_alarm =
        outcome.signal == SIGALRM && timeout_seconds_ > 0 && stopwatch_.elapsed().count() >= timeout_seconds_;
    return {std::move(outcome), overran_ || missed_alarm};
}

void RunningProgram::stop() {
    kill_for_overrun();
    wait();
}

} // namespace davsim::driver

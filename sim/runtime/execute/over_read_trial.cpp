#include "runtime/execute/over_read_trial.h"

#include <algorithm>
#include <system_error>

#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "common/base/fatal_signals.h"
#include "common/base/hash.h"
#include "runtime/execute/device.h"
#include "runtime/execute/host/host_check.h"
#include "runtime/execute/launch.h"

namespace davsim::execute {
namespace {

/// The launch itself reads zeros. Its copies read -1 or a NaN, and a large positive even number.
constexpr std::array over_read_fillers{std::byte{0xFF}, std::byte{0x7A}};
/// The only descriptor that a copy keeps, so that it prints nothing and tells davsim nothing.
constexpr int copy_socket = 3;

[[noreturn]] void end_copy(int /*signal*/ = 0) { _exit(0); }

void send_number(int socket, uint64_t number) { send(socket, &number, sizeof number, MSG_NOSIGNAL); }

std::optional<uint64_t> receive_number(int socket) {
    uint64_t number = 0;
    const bool is_whole = TEMP_FAILURE_RETRY(recv(socket, &number, sizeof number, MSG_WAITALL)) == sizeof number;
    return is_whole ? std::optional(number) : std::nullopt;
}

uint64_t digest_of_contents(std::span<const Allocation* const> allocations) {
    uint64_t digest = 0;
    for (const Allocation* allocation : allocations) {
        const std::string_view contents(reinterpret_cast<const char*>(allocation->data), allocation->bytes);
        digest += spread(std::hash<std::string_view>()(contents) ^ allocation->address);
    }
    return digest;
}

} // namespace

OverReadTrial::Copy::~Copy() {
    if (socket_) {
        shutdown(socket_.number(), SHUT_RDWR);
        TEMP_FAILURE_RETRY(waitpid(process_, nullptr, 0));
    }
}

std::optional<uint64_t> OverReadTrial::Copy::finish(uint64_t most_instructions) const {
    send_number(socket_.number(), most_instructions);
    return receive_number(socket_.number());
}

void OverReadTrial::before_read(std::span<std::byte> bytes, Problem warning) {
    running_core().launch.backlog.catch_up();
    if (!is_open()) {
        fork_copies();
    }
    warnings_.insert(device().findings().add(std::move(warning)));
    if (filler_) {
        for (std::byte& byte : bytes) {
            replaced_.try_emplace(&byte, std::exchange(byte, *filler_));
        }
    }
}

void OverReadTrial::fork_copies() {
    for (const std::byte filler : over_read_fillers) {
        std::array<int, 2> ends{};
        const pid_t process = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0 ? fork() : -1;
        if (process < 0 && errno == EPERM) {
            return; // In a sandbox the over-read stays a warning
        }
        if (process < 0) {
            throw std::system_error(errno, std::generic_category(), "cannot fork to judge an over-read");
        }
        if (process == 0) {
            become_copy(ends[1], filler);
            return;
        }
        close(ends[1]);
        copies_.emplace_back(process, Descriptor(ends[0]));
    }
}

void OverReadTrial::become_copy(int socket, std::byte filler) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(socket, copy_socket);
    close_range(0, copy_socket - 1, 0);
    close_range(copy_socket + 1, ~0U, 0);
    for (const int signal : fatal_signals) {
        std::signal(signal, end_copy);
    }
    device().forget_lock();
    device().host_check().guard().stop();
    device().on_error = [] { end_copy(); };
    filler_ = filler;
    const std::optional<uint64_t> most_instructions = receive_number(copy_socket);
    if (!most_instructions) {
        end_copy();
    }
    most_instructions_ = *most_instructions;
}

void OverReadTrial::keep_length(uint64_t instructions) const {
    if (instructions > most_instructions_) {
        end_copy();
    }
}

void OverReadTrial::judge(uint64_t instructions, std::span<const Allocation* const> allocations) {
    // Take the filler out again, so that the digest shows only what it has changed.
    for (const auto& [byte, before] : replaced_) {
        *byte = *byte == filler_ ? before : *byte;
    }
    const uint64_t digest = digest_of_contents(allocations);
    if (filler_) {
        send_number(copy_socket, digest);
        end_copy();
    }
    // A copy would meet the same error, which says nothing of the over-read.
    if (device().findings().has_error() ||
        std::ranges::all_of(copies_, [&](const Copy& copy) { return copy.finish(2 * instructions) == digest; })) {
        return;
    }
    for (const size_t warning : warnings_) {
        device().findings().make_error(warning, ", and the launch's results depend on what lies there");
    }
}

} // namespace davsim::execute

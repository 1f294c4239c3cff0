#include "tools/sweep/captured_output.h"

#include <array>
#include <system_error>

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>

#include "common/base/units.h"

namespace davsim::sweep {
namespace {

constexpr size_t kept_bytes = 32 * KiB; ///< At each end

void print_to(const Descriptor& file) {
    std::fflush(nullptr);
    ::dup2(file.number(), STDOUT_FILENO);
    ::dup2(file.number(), STDERR_FILENO);
}

} // namespace

CapturedOutput::CapturedOutput() {
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0) {
        throw std::system_error(errno, std::generic_category(), "pipe");
    }
    pipe_ = Descriptor(ends[0]);
    print_to(Descriptor(ends[1]));
    reader_ = std::jthread([this](const std::stop_token& stop) { drain(stop); });
}

void CapturedOutput::drain(const std::stop_token& stop) {
    constexpr int interval_ms = 20;
    std::string buffer(::fcntl(pipe_.number(), F_GETPIPE_SZ), '\0');
    // A process that the program left behind may hold the pipe open, so the last turn takes what is there.
    for (bool is_last = false; !is_last;) {
        is_last = stop.stop_requested();
        if (pollfd readable{.fd = pipe_.number(), .events = POLLIN}; ::poll(&readable, 1, interval_ms) <= 0) {
            continue;
        }
        const ssize_t got = TEMP_FAILURE_RETRY(::read(pipe_.number(), buffer.data(), buffer.size()));
        if (got <= 0) {
            return;
        }
        const size_t first = std::min<size_t>(got, kept_bytes - beginning_.size());
        beginning_.append(buffer, 0, first);
        end_.append(buffer, first, got - first);
        const size_t excess = end_.size() - std::min(end_.size(), kept_bytes);
        end_.erase(0, excess);
        skipped_bytes_ += excess;
    }
}

void CapturedOutput::stop() {
    print_to(Descriptor(::open("/dev/null", O_WRONLY | O_CLOEXEC)));
    reader_ = {};
}

std::string CapturedOutput::text() {
    stop();
    return beginning_ +
           (skipped_bytes_ > 0 ? fmt::format("\n[davsim left out {} here]\n", format_bytes(skipped_bytes_)) : "") +
           end_;
}

} // namespace davsim::sweep

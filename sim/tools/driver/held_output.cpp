#include "tools/driver/held_output.h"

#include <array>
#include <cerrno>
#include <system_error>

#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>

namespace davsim::driver {

HeldOutput::HeldOutput(std::FILE* destination, uint64_t most_bytes)
    : destination_(destination), most_bytes_(most_bytes), stop_signal_(::eventfd(0, EFD_CLOEXEC)) {
    std::array<int, 2> ends{};
    if (!stop_signal_ || ::pipe2(ends.data(), O_CLOEXEC) != 0) {
        throw std::system_error(errno, std::generic_category(), "pipe");
    }
    outlet_ = Descriptor(ends[0]);
    inlet_ = Descriptor(ends[1]);
    collector_ = std::thread([this] { collect(); });
}

HeldOutput::~HeldOutput() {
    stop();
    pass_on();
}

bool HeldOutput::discard() {
    stop();
    held_ = std::string();
    return !has_overflowed_;
}

/// It does not wait for the pipe's end, which a process that the program started may hold open.
void HeldOutput::collect() {
    std::array<pollfd, 2> watched{{{outlet_.number(), POLLIN}, {stop_signal_.number(), POLLIN}}};
    while (watched[1].revents == 0) {
        int waiting_bytes = 0;
        ::poll(watched.data(), watched.size(), -1);
        ::ioctl(outlet_.number(), FIONREAD, &waiting_bytes);
        take(waiting_bytes);
    }
}

void HeldOutput::take(size_t most_bytes) {
    const size_t before = held_.size();
    held_.resize(before + most_bytes);
    held_.resize(before + std::max<ssize_t>(::read(outlet_.number(), &held_[before], most_bytes), 0));
    has_overflowed_ = has_overflowed_ || held_.size() > most_bytes_;
    if (has_overflowed_) {
        pass_on();
    }
}

void HeldOutput::pass_on() {
    std::fwrite(held_.data(), 1, held_.size(), destination_);
    std::fflush(destination_);
    held_.clear();
}

void HeldOutput::stop() {
    if (collector_.joinable()) {
        ::eventfd_write(stop_signal_.number(), 1);
        collector_.join();
    }
}

} // namespace davsim::driver

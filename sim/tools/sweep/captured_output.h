// What this process and its children print, of which only both ends are kept.
#pragma once

#include <string>
#include <thread>

#include "common/base/descriptor.h"

namespace davsim::sweep {

/// Takes over the standard output and error, and leaves them at /dev/null.
class CapturedOutput {
public:
    CapturedOutput();
    ~CapturedOutput() { stop(); }
    CapturedOutput(const CapturedOutput&) = delete;
    CapturedOutput& operator=(const CapturedOutput&) = delete;

    /// Ends the capture.
    std::string text();

private:
    void drain(const std::stop_token& stop);
    void stop();

    Descriptor pipe_;
    std::string beginning_;
    std::string end_;
    uint64_t skipped_bytes_ = 0;
    std::jthread reader_;
};

} // namespace davsim::sweep

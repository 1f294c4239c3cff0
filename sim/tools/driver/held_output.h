// A stream of the program's output, held back while its run may not count.
#pragma once

#include <cstdint>
#include <cstdio>
#include <string>
#include <thread>

#include "common/base/descriptor.h"

namespace davsim::driver {

class HeldOutput {
public:
    /// Once there is more than `most_bytes`, all of it goes on to `destination` as it comes.
    HeldOutput(std::FILE* destination, uint64_t most_bytes);
    /// Writes out what is still held.
    ~HeldOutput();
    HeldOutput(const HeldOutput&) = delete;
    HeldOutput& operator=(const HeldOutput&) = delete;

    /// For the program to write to.
    int descriptor() const { return inlet_.number(); }

    /// For when the program has ended. False if its output has gone on already.
    bool discard();

private:
    void collect();
    void take(size_t most_bytes);
    void pass_on();
    void stop();

    std::FILE* destination_;
    uint64_t most_bytes_;
    bool has_overflowed_ = false;
    std::string held_;
    Descriptor inlet_;
    Descriptor outlet_;
    Descriptor stop_signal_;
    std::thread collector_;
};

} // namespace davsim::driver

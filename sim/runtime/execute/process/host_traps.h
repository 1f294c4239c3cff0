// How the host's own accesses reach the HostCheck: by faults on protected pages, and by the calls for files.
#pragma once

#include <csignal>
#include <optional>
#include <vector>

#include "runtime/execute/host/stream_order.h"

namespace davsim::execute {

/// The return addresses on this thread's stack, innermost first, also from a signal's handler.
std::vector<Site> stack_addresses();

/// True if the signal comes from the guard of the host's pages, and the program can go on.
bool handle_host_trap(int signal, const siginfo_t& info, void* context);

/// Checks a buffer that the operating system is to read or write, and keeps it open for as long as this lives.
class SystemCallBuffer {
public:
    SystemCallBuffer(const void* data, size_t bytes, ByteUse use);
    ~SystemCallBuffer();
    SystemCallBuffer(const SystemCallBuffer&) = delete;
    SystemCallBuffer& operator=(const SystemCallBuffer&) = delete;

private:
    std::optional<UsedBytes> bytes_; ///< Empty unless it is in the arena
};

} // namespace davsim::execute

// Finds out whether values that were read from just past a tensor matter, by differential execution.
//
// The chip gives such a read whatever lies there. So at a launch's first one the process forks, once for each filler.
// A copy finishes the launch with its filler in every place that is over-read. If it meets an error, runs far longer,
// or leaves other bytes in global memory than the launch itself did, the over-reads are errors. Otherwise they stay
// warnings. A launch with no over-read pays nothing.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "common/base/descriptor.h"
#include "runtime/execute/finding_log.h"
#include "runtime/execute/global_memory.h"

namespace davsim::execute {

class OverReadTrial {
public:
    /// Reports the warning. `bytes` lie past the tensor, and are about to be read.
    void before_read(std::span<std::byte> bytes, Problem warning);
    /// Ends a copy that has run for too long.
    void keep_length(uint64_t instructions) const;
    bool is_open() const { return !warnings_.empty(); }
    /// For a launch that has run to its end, with all its values computed. In a copy it does not return.
    void judge(uint64_t instructions, std::span<const Allocation* const> allocations);

private:
    /// It waits until it is told how many instructions it may run, and answers with a digest of its results.
    class Copy {
    public:
        Copy(pid_t process, Descriptor socket) : process_(process), socket_(std::move(socket)) {}
        Copy(Copy&& other) noexcept : process_(other.process_), socket_(std::move(other.socket_)) {}
        Copy& operator=(Copy&&) = delete;
        ~Copy();

        /// Empty if the copy fails.
        std::optional<uint64_t> finish(uint64_t most_instructions) const;

    private:
        pid_t process_;
        Descriptor socket_;
    };

    void fork_copies();
    void become_copy(int socket, std::byte filler);

    std::set<size_t> warnings_; ///< Their places in the device's log
    std::vector<Copy> copies_;
    std::optional<std::byte> filler_;          ///< Only in a copy
    std::map<std::byte*, std::byte> replaced_; ///< What the filler has taken the place of
    uint64_t most_instructions_ = UINT64_MAX;
};

} // namespace davsim::execute

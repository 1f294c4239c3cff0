// Where a sweep's program runs: it sees the caller's files, and what it writes stays its own.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "common/base/descriptor.h"
#include "tools/driver/run.h"
#include "tools/sweep/isolation/file_calls.h"

namespace davsim::sweep {

/// What a program took from its surroundings.
struct Readings {
    std::vector<std::string> files;     ///< Absolute; also those that it only looked for
    std::vector<std::string> variables; ///< An empty name for any that a tool may have read
    bool was_watched = true;            ///< False if the system forbids ptrace. It then could write nothing at all.
};

class PrivateDirectory {
public:
    /// Makes `root` and starts a tracer; both go in the end. Throws InputError if nothing could protect the user's
    /// files.
    explicit PrivateDirectory(std::filesystem::path root);
    ~PrivateDirectory();
    PrivateDirectory(const PrivateDirectory&) = delete;
    PrivateDirectory& operator=(const PrivateDirectory&) = delete;

    /// Makes the program of these options run here, for as long as this lives.
    void host(driver::RunOptions& options) const;

    Readings readings() const;

private:
    /// In the tracer's process.
    void trace_programs(const Descriptor& programs) const;
    /// In the program's process, before it starts.
    bool submit() const;

    std::filesystem::path root_;
    std::filesystem::path caller_ = std::filesystem::current_path();
    CallFilter tracing_ = tracing_filter();
    CallFilter read_only_ = read_only_filter();
    Descriptor to_tracer_;
    pid_t tracer_ = 0;
};

} // namespace davsim::sweep

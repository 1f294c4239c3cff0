// Where a sweep's program runs: it sees the caller's files, and what it writes stays its own.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "tools/driver/run.h"

namespace davsim::sweep {

class PrivateDirectory {
public:
    /// Makes `root`, and removes it in the end.
    explicit PrivateDirectory(std::filesystem::path root);
    ~PrivateDirectory();
    PrivateDirectory(const PrivateDirectory&) = delete;
    PrivateDirectory& operator=(const PrivateDirectory&) = delete;

    /// Makes the program of these options run here.
    void host(driver::RunOptions& options) const;

    /// What the program read or looked for, as absolute paths, without the system's files.
    std::vector<std::string> files_read() const;

private:
    std::filesystem::path root_;
    std::filesystem::path caller_ = std::filesystem::current_path();
};

} // namespace davsim::sweep

#pragma once

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "common/base/error.h"

namespace davsim {

/// A new directory that only its user can read. It goes, with its files, when this does.
class TemporaryDirectory {
public:
    TemporaryDirectory() {
        std::error_code error;
        std::string name = std::filesystem::temp_directory_path(error) / "davsim-XXXXXX";
        if (error || ::mkdtemp(name.data()) == nullptr) {
            throw InputError("cannot make a directory in TMPDIR: " + (error ? error.message() : std::strerror(errno)));
        }
        path_ = name;
    }
    ~TemporaryDirectory() {
        std::error_code error;
        std::filesystem::remove_all(path_, error);
    }
    TemporaryDirectory(const TemporaryDirectory&) = delete;
    TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;

    const std::filesystem::path& path() const { return path_; }

private:
    std::filesystem::path path_;
};

} // namespace davsim

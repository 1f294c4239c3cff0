#pragma once

#include <cstdlib>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <string_view>

#include "common/base/files.h"

namespace davsim::test {

/// A new, empty working directory for as long as it lives, with a cache of its own.
class Scratch {
public:
    Scratch() {
        std::string name = std::filesystem::temp_directory_path() / "davsim-test-XXXXXX";
        if (::mkdtemp(name.data()) == nullptr) {
            throw std::runtime_error("cannot make " + name);
        }
        dir_ = name;
        std::filesystem::current_path(dir_);
        ::setenv("DAVSIM_CACHE", (dir_ / "cache").c_str(), 1);
    }
    ~Scratch() {
        std::error_code error;
        ::unsetenv("DAVSIM_CACHE");
        std::filesystem::current_path(previous_, error);
        std::filesystem::remove_all(dir_, error);
    }
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;

    const std::filesystem::path& dir() const { return dir_; }

    /// Returns `name`.
    std::string write(const std::string& name, std::string_view contents) const {
        std::filesystem::create_directories((dir_ / name).parent_path());
        write_file(dir_ / name, contents);
        return name;
    }

private:
    std::filesystem::path previous_ = std::filesystem::current_path();
    std::filesystem::path dir_;
};

} // namespace davsim::test

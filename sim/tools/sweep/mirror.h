#pragma once

#include <filesystem>

namespace davsim::sweep {

/// Puts a directory of links to the entries of `original` in the place of `copy`, which may be a link itself.
inline void mirror_directory(const std::filesystem::path& original, const std::filesystem::path& copy) {
    namespace fs = std::filesystem;
    std::error_code error;
    fs::remove(copy, error);
    fs::create_directory(copy, error);
    for (fs::directory_iterator entry(original, error); entry != fs::directory_iterator(); entry.increment(error)) {
        fs::create_symlink(entry->path(), copy / entry->path().filename(), error);
    }
}

} // namespace davsim::sweep

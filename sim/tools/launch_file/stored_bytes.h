// The bytes of one stored tensor: a whole file, a stretch of one, or a member of a zip archive.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "tools/launch_file/array_view.h"

namespace davsim::launch_file {

/// Each failure is an InputError that starts with `name`, or says that it cannot be read.
struct StoredBytes {
    std::filesystem::path path;
    std::string name; ///< For messages: "x.npy", or "'w' in layers.npz"
    uint64_t size = 0;
    uint64_t offset = 0; ///< In the file
    std::optional<uint64_t> zip_index;

    /// Reading a zip archive's member to its end checks its checksum.
    std::string read(uint64_t start, uint64_t bytes) const;
    /// Of bytes that are in no zip archive.
    ArrayView map(uint64_t start, const Layout& layout) const;
    bool starts_with(std::string_view magic) const { return size >= magic.size() && read(0, magic.size()) == magic; }
    [[noreturn]] void refuse(std::string_view cause) const;
    /// A stretch of this file that is stored under a key.
    StoredBytes member(std::string_view key, uint64_t start, uint64_t bytes) const;
};

StoredBytes whole_file(const std::filesystem::path& path);

/// By name, without `suffix`. Members whose names lack it are left out.
std::map<std::string, StoredBytes> zip_members(const StoredBytes& archive, std::string_view suffix);

} // namespace davsim::launch_file

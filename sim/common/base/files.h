// Whole files. Each failure is an InputError that names the file and the cause.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace davsim {

std::string read_file(const std::filesystem::path& path);

/// The file appears whole or not at all. A device or pipe, such as /dev/stdout, is written directly.
/// `more` follows `contents`, and saves joining a large body to its header.
void write_file(const std::filesystem::path& path, std::string_view contents, std::string_view more = {});

/// Refuses a path that `write_file` would refuse, and leaves it as it is.
void check_writable(const std::filesystem::path& path);

} // namespace davsim

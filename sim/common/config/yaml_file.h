// Reads any of the YAML files that users write.
#pragma once

#include <filesystem>
#include <string_view>

#include <yaml-cpp/yaml.h>

namespace davsim::config {

/// The file's one document. Throws InputError with the line and the cause. `kind` is for that: "a hardware file".
YAML::Node load_yaml(const std::filesystem::path& path, std::string_view kind, size_t most_bytes);

/// The two halves of that, for a reader that also wants the comments.
std::string read_yaml_text(const std::filesystem::path& path, std::string_view kind, size_t most_bytes);
YAML::Node parse_yaml(const std::string& text, const std::filesystem::path& path, std::string_view kind);

} // namespace davsim::config

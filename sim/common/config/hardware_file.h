// The text of a hardware file or of a --set, as assignments to dotted keys.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "common/config/key.h"

namespace davsim::config {

struct Assignment {
    std::string key;
    std::string text;
    std::string place;    ///< "chip.yaml:12" or "--set l2.size=1MiB"
    std::string source{}; ///< The comment on its line: "assumed: four stacks of eight"
};

struct HardwareFile {
    std::optional<Assignment> extends;
    std::vector<Assignment> assignments;
};

/// Refuses what is not YAML, and keys that are unknown, repeated or without a single value.
HardwareFile read_hardware_file(const std::filesystem::path& path, const KeyTable& keys);

/// Refuses a text that is not KEY=VALUE with a known key.
Assignment parse_override(const std::string& text, const KeyTable& keys);

/// Sets the key's member. Refuses a value that the key cannot take, at the assignment's place.
void assign(const Assignment& assignment, const KeyTable& keys);

/// Throws the InputError for a name that is not a key, with the nearest one that is.
[[noreturn]] void refuse_unknown_key(const std::string& place, const std::string& name, const KeyTable& keys);

} // namespace davsim::config

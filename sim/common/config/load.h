// From a chip's name or a hardware file to a `Hardware`.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include "common/config/hardware.h"

namespace davsim::config {

constexpr const char* default_chip = "ascend910b1";

/// Applies the file's bases, the file, and then the overrides, each "KEY=VALUE". Keys that none of them gives are
/// the default chip's, so a file stays valid when davsim gains keys. Throws an InputError with file, line and key.
Hardware load_hardware(const std::string& name_or_file = default_chip, const std::vector<std::string>& overrides = {});

/// By key, the comment that names the source of its value: "assumed: four stacks of eight". It may be empty.
std::map<std::string, std::string> load_sources(const std::string& name_or_file);

/// The chips that come with davsim, sorted.
std::vector<std::string> chip_names();

struct Setting {
    std::string key;                                        ///< Dotted: "l2.size"
    std::string text;                                       ///< As a hardware file would have it: "192 MiB"
    std::variant<bool, int64_t, double, std::string> value; ///< In bytes, hertz, bytes a second, cycles or seconds
    std::string description;
};

/// Every key, in the order of the table.
std::vector<Setting> settings_of(Hardware hardware);

} // namespace davsim::config

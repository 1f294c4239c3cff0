// Builds a `Hardware` in layers: the default chip, then the chain of files that the given one extends, from its base
// on, and then the overrides. A later assignment to a key replaces an earlier one.
//
// Claims of accuracy are then checked against the result. It stays `calibrated` only if its values are those of a
// calibrated chip that comes with davsim, and it keeps its ranges of times only if it is still close to the chip that
// they were measured on.
#include "common/config/load.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <mutex>
#include <stdexcept>

#include <fmt/core.h>

#include "common/base/error.h"
#include "common/base/paths.h"
#include "common/base/text.h"
#include "common/config/hardware_file.h"

namespace davsim::config {
namespace {

namespace fs = std::filesystem;

constexpr size_t longest_chain = 16;

fs::path chips_dir() { return data_dir() / "hwconfigs"; }

/// A bare name is one of davsim's chips before it is a file in `directory`.
fs::path locate(const std::string& name, const fs::path& directory, const std::string& prefix) {
    const std::string chip = lower_case(name) + ".yaml";
    for (const fs::path& candidate : {chips_dir() / chip, chips_dir() / ("ascend" + chip), directory / name,
                                      directory / (name + ".yaml"), chips_dir() / name}) {
        std::error_code error;
        if (fs::exists(candidate, error) && !fs::is_directory(candidate, error)) {
            return candidate;
        }
    }
    throw InputError(
        fmt::format("{}no chip or hardware file '{}'; the chips are: {}", prefix, name, join(chip_names(), ", ")));
}

class Loader {
public:
    Hardware load(const std::string& name_or_file, const std::vector<std::string>& overrides) {
        const fs::path default_file = chips_dir() / (std::string(default_chip) + ".yaml");
        apply_file(default_file, {});
        require_every_key();
        measured_ = hardware_;
        if (name_or_file != default_chip) {
            apply_file(locate(name_or_file, "", ""), {});
        }
        for (const std::string& text : overrides) {
            const Assignment assignment = parse_override(text, keys_);
            apply(assignment);
            if (gives_range(assignment)) {
                measured_ = hardware_;
            }
        }
        for (const Conflict& conflict : conflicts_in(hardware_)) {
            refuse(conflict);
        }
        if (!std::ranges::equal(keys_of(measured_).rows, keys_.rows, ranges_survive)) {
            hardware_.time_ranges = {};
        }
        for (const auto& [key, source] : sources_) {
            if (source.starts_with("assumed") && !is_about_energy_or_area(key)) {
                hardware_.assumed_keys.push_back(key);
            }
        }
        return hardware_;
    }

    const std::map<std::string, std::string>& sources() const { return sources_; }

private:
    static bool gives_range(const Assignment& assignment) { return assignment.key.starts_with(time_range_section); }

    /// `chain` holds the files that led to this one.
    void apply_file(const fs::path& path, std::vector<fs::path> chain) {
        const HardwareFile file = read(path);
        chain.push_back(path);
        if (file.extends) {
            apply_file(base_of(*file.extends, chain), chain);
        }
        // These describe one file, and are not inherited.
        apply({"name", path.stem().string(), path.string()});
        apply({"description", "", path.string()});
        if (path.parent_path() == chips_dir()) {
            apply({"calibrated", "false", path.string()});
        }
        // A file's ranges are for its own values, and replace all of its base's.
        const bool gives_ranges = std::ranges::any_of(file.assignments, gives_range);
        if (gives_ranges) {
            hardware_.time_ranges = {};
        }
        for (const Assignment& assignment : file.assignments) {
            apply(assignment);
        }
        if (gives_ranges) {
            measured_ = hardware_;
        }
    }

    /// Every chip reads the same few bases, which do not change while davsim runs.
    HardwareFile read(const fs::path& path) const {
        static std::map<fs::path, HardwareFile> shipped;
        static std::mutex mutex;
        if (!path.string().starts_with(chips_dir().string())) {
            return read_hardware_file(path, keys_);
        }
        const std::scoped_lock lock(mutex);
        if (!shipped.contains(path)) {
            shipped.emplace(path, read_hardware_file(path, keys_));
        }
        return shipped.at(path);
    }

    static fs::path base_of(const Assignment& extends, const std::vector<fs::path>& chain) {
        const std::string prefix = extends.place + ": extends: ";
        fs::path base = locate(extends.text, chain.back().parent_path(), prefix);
        std::string names;
        bool is_cycle = false;
        for (const fs::path& link : chain) {
            std::error_code error;
            is_cycle = is_cycle || fs::equivalent(link, base, error);
            names += link.string() + " -> ";
        }
        if (is_cycle) {
            throw InputError(prefix + "the files form a cycle: " + names + base.string());
        }
        if (chain.size() == longest_chain) {
            throw InputError(fmt::format("{}a chain is limited to {} files", prefix, longest_chain));
        }
        return base;
    }

    void apply(const Assignment& assignment) {
        const Key& key = *keys_.find(assignment.key);
        const std::optional<double> before = key.number();
        assign(assignment, keys_);
        // A value that is only repeated keeps its source.
        if (!assignment.source.empty() || !before || before != key.number()) {
            sources_[assignment.key] = assignment.source;
        }
        applied_.push_back(assignment);
    }

    void require_every_key() const {
        for (const Key& key : keys_.rows) {
            if (!key.name.starts_with(time_range_section) &&
                std::ranges::find(applied_, key.name, &Assignment::key) == applied_.end()) {
                throw std::logic_error(fmt::format("{} has no value for {}", default_chip, key.name));
            }
        }
    }

    /// Blames whichever of the keys was set last.
    [[noreturn]] void refuse(const Conflict& conflict) const {
        const Assignment& last = *std::find_if(applied_.rbegin(), applied_.rend(), [&](const Assignment& assignment) {
            return std::ranges::count(conflict.keys, assignment.key) > 0;
        });
        std::vector<std::string> values;
        values.reserve(conflict.keys.size());
        for (const std::string& key : conflict.keys) {
            values.push_back(key + " is " + keys_.find(key)->setting().text);
        }
        throw InputError(fmt::format("{}: {}: {} ({})", last.place, last.key, conflict.cause, join(values, ", ")));
    }

    Hardware hardware_;
    KeyTable keys_ = keys_of(hardware_);
    std::vector<Assignment> applied_;
    std::map<std::string, std::string> sources_;
    Hardware measured_; ///< As it stood when its ranges were given
};

bool equals_calibrated_chip(const Hardware& hardware) {
    const auto values_of = [](Hardware chip) {
        chip.name = chip.description = "";
        chip.time_ranges = {};
        std::vector<Setting> settings = settings_of(std::move(chip));
        std::erase_if(settings, [](const Setting& setting) { return is_about_energy_or_area(setting.key); });
        return settings;
    };
    // A sweep asks for each of its points.
    static const std::vector<std::vector<Setting>> chips = [&] {
        std::vector<std::vector<Setting>> loaded;
        for (const std::string& name : chip_names()) {
            loaded.push_back(values_of(Loader().load(name, {})));
        }
        return loaded;
    }();
    const std::vector<Setting> own = values_of(hardware);
    return std::ranges::any_of(chips, [&](const std::vector<Setting>& chip) {
        return std::ranges::equal(own, chip, {}, &Setting::value, &Setting::value);
    });
}

} // namespace

Hardware load_hardware(const std::string& name_or_file, const std::vector<std::string>& overrides) {
    Hardware hardware = Loader().load(name_or_file, overrides);
    const bool is_as_shipped = overrides.empty() && name_or_file == default_chip;
    hardware.calibrated = hardware.calibrated && (is_as_shipped || equals_calibrated_chip(hardware));
    return hardware;
}

std::map<std::string, std::string> load_sources(const std::string& name_or_file) {
    Loader loader;
    loader.load(name_or_file, {});
    return loader.sources();
}

std::vector<std::string> chip_names() {
    std::vector<std::string> names;
    for (const fs::directory_entry& entry : fs::directory_iterator(chips_dir())) {
        if (entry.path().extension() == ".yaml") {
            names.push_back(entry.path().stem().string());
        }
    }
    std::ranges::sort(names);
    return names;
}

std::vector<Setting> settings_of(Hardware hardware) {
    const KeyTable keys = keys_of(hardware);
    std::vector<Setting> settings;
    settings.reserve(keys.rows.size());
    for (const Key& key : keys.rows) {
        settings.push_back(key.setting());
    }
    return settings;
}

} // namespace davsim::config

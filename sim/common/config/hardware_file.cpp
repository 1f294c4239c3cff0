// Flattens nested YAML to dotted keys, so that a section `l2:` with a key `size:` means the same as `l2.size:`. The
// parser drops comments, so those are taken from the text, by line.
#include "common/config/hardware_file.h"

#include <map>
#include <sstream>

#include <fmt/core.h>

#include "common/base/error.h"
#include "common/base/text.h"
#include "common/base/units.h"
#include "common/config/yaml_file.h"

namespace davsim::config {
namespace {

constexpr size_t largest_file_bytes = 256 * KiB;

/// Descends only into known sections and takes each name once, so aliases cannot multiply the work.
class Flattener {
public:
    Flattener(std::string file, const std::string& text, const KeyTable& keys) : file_(std::move(file)), keys_(keys) {
        std::istringstream lines(text);
        for (std::string line; std::getline(lines, line);) {
            const size_t mark = std::min(line.find(" #"), line.find("\t#"));
            comments_.emplace_back(mark == std::string::npos ? "" : trim(std::string_view(line).substr(mark + 2)));
        }
    }

    HardwareFile flatten(const YAML::Node& root) {
        if (root.IsNull()) {
            throw InputError(file_ + ": the file has no keys; start with 'extends: " + default_chip + "'");
        }
        if (!root.IsMap()) {
            throw InputError(place_of(root) + ": expected lines of 'key: value'");
        }
        add_section(root, "");
        return result_;
    }

private:
    std::string place_of(const YAML::Node& node) const { return fmt::format("{}:{}", file_, node.Mark().line + 1); }

    void add_section(const YAML::Node& section, const std::string& prefix) {
        for (const auto& entry : section) {
            const std::string name = prefix + entry.first.Scalar();
            const std::string place = place_of(entry.first);
            const auto [first, is_new] = lines_.emplace(name, entry.first.Mark().line + 1);
            if (!is_new) {
                throw InputError(fmt::format("{}: {} is given twice; first on line {}", place, name, first->second));
            }
            if (name == "extends" || keys_.find(name) != nullptr) {
                add_value(name, entry.second, place);
            } else if (keys_.is_section(name) && (entry.second.IsMap() || entry.second.IsNull())) {
                add_section(entry.second, name + '.');
            } else if (!keys_.is_section(name) && entry.second.IsMap() && entry.second.size() > 0) {
                // With its first key, a misspelt section finds a better match.
                refuse_unknown_key(place, name + '.' + entry.second.begin()->first.Scalar(), keys_);
            } else {
                refuse_unknown_key(place, name, keys_);
            }
        }
    }

    void add_value(const std::string& name, const YAML::Node& value, const std::string& place) {
        if (!value.IsScalar()) {
            throw InputError(fmt::format("{}: {}: {}", place, name,
                                         value.IsNull() ? "the value is missing" : "expected a single value"));
        }
        const size_t line = lines_.at(name) - 1;
        const Assignment assignment{name, std::string(trim(value.Scalar())), place,
                                    line < comments_.size() ? comments_[line] : ""};
        if (name == "extends") {
            result_.extends = assignment;
        } else {
            result_.assignments.push_back(assignment);
        }
    }

    std::string file_;
    const KeyTable& keys_;
    std::map<std::string, int> lines_;
    std::vector<std::string> comments_; ///< By line
    HardwareFile result_;
};

} // namespace

HardwareFile read_hardware_file(const std::filesystem::path& path, const KeyTable& keys) {
    constexpr std::string_view kind = "a hardware file";
    const std::string text = read_yaml_text(path, kind, largest_file_bytes);
    return Flattener(path.string(), text, keys).flatten(parse_yaml(text, path, kind));
}

Assignment parse_override(const std::string& text, const KeyTable& keys) {
    const std::string place = "--set " + text;
    const size_t equals = text.find('=');
    if (equals == std::string::npos) {
        throw InputError(place + ": expected KEY=VALUE, such as l2.size=96MiB");
    }
    const std::string key(trim(std::string_view(text).substr(0, equals)));
    if (key == "extends") {
        throw InputError(place + ": only a file extends another; choose the chip with --hw");
    }
    if (keys.find(key) == nullptr) {
        refuse_unknown_key(place, key, keys);
    }
    return {key, std::string(trim(std::string_view(text).substr(equals + 1))), place};
}

void assign(const Assignment& assignment, const KeyTable& keys) {
    try {
        keys.find(assignment.key)->assign(assignment.text);
    } catch (const InputError& error) {
        throw InputError(fmt::format("{}: {}: {}", assignment.place, assignment.key, error.what()));
    }
}

void refuse_unknown_key(const std::string& place, const std::string& name, const KeyTable& keys) {
    std::vector<std::string> known{"extends"};
    std::vector<std::string> below;
    for (const Key& key : keys.rows) {
        known.push_back(key.name);
        if (key.name.starts_with(name + '.')) {
            below.push_back(key.name);
        }
    }
    if (!below.empty()) {
        throw InputError(fmt::format("{}: {} is a section; its keys are {}", place, name, join(below, ", ")));
    }
    throw InputError(fmt::format("{}: unknown key '{}'; did you mean '{}'?", place, name, nearest(name, known)));
}

} // namespace davsim::config

#include "config/hardware_file.h"

#include <cerrno>
#include <cstring>
#include <fstream>
#include <map>
#include <sstream>

#include <fmt/core.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include "base/error.h"
#include "base/text.h"
#include "base/units.h"

namespace davsim::config {
namespace {

constexpr size_t largest_file_bytes = 256 * KiB;

std::string read_limited(const std::filesystem::path& path) {
    std::ifstream stream(path, std::ios::binary);
    std::string text(largest_file_bytes + 1, '\0');
    stream.read(text.data(), static_cast<std::streamsize>(text.size()));
    if (!stream.is_open() || stream.bad()) {
        throw InputError(fmt::format("cannot read {}: {}", path.string(), std::strerror(errno)));
    }
    text.resize(stream.gcount());
    if (text.size() > largest_file_bytes) {
        throw InputError(
            fmt::format("{}: a hardware file is limited to {}", path.string(), format_bytes(largest_file_bytes)));
    }
    return text;
}

/// Notes where the last mapping that it saw began.
struct MappingSpotter : YAML::EventHandler {
    std::optional<YAML::Mark> found;

    void OnMapStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t, YAML::EmitterStyle::value) override {
        found = mark;
    }
    void OnDocumentStart(const YAML::Mark&) override { found.reset(); }
    void OnDocumentEnd() override {}
    void OnNull(const YAML::Mark&, YAML::anchor_t) override {}
    void OnAlias(const YAML::Mark&, YAML::anchor_t) override {}
    void OnScalar(const YAML::Mark&, const std::string&, YAML::anchor_t, const std::string&) override {}
    void OnSequenceStart(const YAML::Mark&, const std::string&, YAML::anchor_t, YAML::EmitterStyle::value) override {}
    void OnSequenceEnd() override {}
    void OnMapEnd() override {}
};

/// YAML::Load ignores keys in a second document, and YAML::LoadAll never returns from a stray comma.
void refuse_second_document(const std::string& text) {
    std::istringstream stream(text);
    YAML::Parser parser(stream);
    MappingSpotter spotter;
    if (parser.HandleNextDocument(spotter) && parser.HandleNextDocument(spotter) && spotter.found) {
        throw YAML::ParserException(*spotter.found, "a hardware file is one document, but a second one follows '---'");
    }
}

/// The parser's own words do not name what an editor does not show.
std::string cause_of(const YAML::Exception& error, const std::string& text) {
    std::istringstream lines(text);
    std::string line;
    for (int number = 0; number <= error.mark.line && std::getline(lines, line); ++number) {
    }
    if (line.find('\t') != std::string::npos) {
        return error.msg + "; the line has a tab, and YAML indents with spaces";
    }
    return error.msg + (text.find(":\u00a0") != std::string::npos ? "; a no-break space follows a colon" : "");
}

/// Descends only into known sections and takes each name once, so aliases cannot multiply the work.
class Flattener {
public:
    Flattener(std::string file, const KeyTable& keys) : file_(std::move(file)), keys_(keys) {}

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
        const Assignment assignment{name, std::string(trim(value.Scalar())), place};
        if (name == "extends") {
            result_.extends = assignment;
        } else {
            result_.assignments.push_back(assignment);
        }
    }

    std::string file_;
    const KeyTable& keys_;
    std::map<std::string, int> lines_;
    HardwareFile result_;
};

} // namespace

HardwareFile read_hardware_file(const std::filesystem::path& path, const KeyTable& keys) {
    const std::string text = read_limited(path);
    try {
        refuse_second_document(text);
        return Flattener(path.string(), keys).flatten(YAML::Load(text));
    } catch (const YAML::Exception& error) {
        throw InputError(fmt::format("{}:{}: bad YAML: {}", path.string(), error.mark.line + 1, cause_of(error, text)));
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

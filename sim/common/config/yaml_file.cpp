#include "common/config/yaml_file.h"

#include <cerrno>
#include <cstring>
#include <fstream>
#include <optional>
#include <sstream>

#include <fmt/core.h>
#include <yaml-cpp/eventhandler.h>

#include "common/base/error.h"
#include "common/base/file_ledger.h"
#include "common/base/text.h"
#include "common/base/units.h"

namespace davsim::config {
namespace {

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
void refuse_second_document(const std::string& text, std::string_view kind) {
    std::istringstream stream(text);
    YAML::Parser parser(stream);
    MappingSpotter spotter;
    if (parser.HandleNextDocument(spotter) && parser.HandleNextDocument(spotter) && spotter.found) {
        throw YAML::ParserException(*spotter.found,
                                    fmt::format("{} is one document, but a second one follows '---'", kind));
    }
}

/// The parser's message, with a hint where the cause may be a character that editors do not show.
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

} // namespace

YAML::Node load_yaml(const std::filesystem::path& path, std::string_view kind, size_t most_bytes) {
    return parse_yaml(read_yaml_text(path, kind, most_bytes), path, kind);
}

std::string read_yaml_text(const std::filesystem::path& path, std::string_view kind, size_t most_bytes) {
    note_input(path);
    std::ifstream stream(path, std::ios::binary);
    std::string text(most_bytes + 1, '\0');
    stream.read(text.data(), static_cast<std::streamsize>(text.size()));
    if (!stream.is_open() || stream.bad()) {
        throw InputError(fmt::format("cannot read {}: {}", path.string(), std::strerror(errno)));
    }
    text.resize(stream.gcount());
    if (text.size() > most_bytes) {
        throw InputError(fmt::format("{}: {} is limited to {}", path.string(), kind, format_bytes(most_bytes)));
    }
    // YAML ends a line at a lone CR too, and the parser does not.
    return text.find('\n') == std::string::npos ? replaced(std::move(text), "\r", "\n") : text;
}

YAML::Node parse_yaml(const std::string& text, const std::filesystem::path& path, std::string_view kind) {
    try {
        refuse_second_document(text, kind);
        return YAML::Load(text);
    } catch (const YAML::Exception& error) {
        throw InputError(fmt::format("{}:{}: bad YAML: {}", path.string(), error.mark.line + 1, cause_of(error, text)));
    }
}

} // namespace davsim::config

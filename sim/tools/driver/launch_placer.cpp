#include "tools/driver/launch_placer.h"

#include <regex>
#include <set>
#include <sstream>

#include "common/base/files.h"

namespace davsim::driver {

std::vector<std::string> buffers_declared_at(std::string_view text, uint32_t line) {
    // std::regex recurses on each character of a match.
    constexpr size_t longest_line = 400;
    static const std::regex declaration(
        R"(InitBuffer\s*\(\s*(?:this->)?([^,;]+?)\s*,)"                                 // InitBuffer(name,
        R"(|(?:this->)?([\w.\[\]]+)\s*[=({]\s*[\w:.>-]*[.>]\s*(?:template\s+)?Alloc\b)" // name = ub.Alloc
        R"(|(?:this->)?([\w.\[\]]+)\s*=\s*[\w:]*LocalTensor\s*<[^;=]*?>\s*[({])"        // name = LocalTensor<T>(
        R"(|LocalTensor\s*<[^;=]*?>\s*(\w+)\s*[({]\s*[\w:]*Position::)");               // LocalTensor<T> name(

    // A declaration may start on the line before, or end on the next.
    std::string around;
    ptrdiff_t begin = 0;
    ptrdiff_t end = 0;
    std::istringstream lines{std::string(text)};
    std::string code;
    for (uint32_t number = 1; number <= line + 1 && std::getline(lines, code); ++number) {
        if (number + 1 >= line) {
            begin = number == line ? std::ssize(around) : begin;
            around += code.substr(0, std::min(code.find("//"), longest_line)) + ' ';
            end = number == line ? std::ssize(around) : end;
        }
    }
    std::vector<std::string> names;
    for (std::sregex_iterator match(around.begin(), around.end(), declaration), last; match != last; ++match) {
        if (match->position() < end && match->position() + match->length() > begin) {
            names.push_back(match->format("$1$2$3$4"));
        }
    }
    return names;
}

const std::vector<std::string>& LaunchPlacer::names_at(const SourceLocation& source) {
    const auto [known, is_new] = names_.try_emplace(source);
    if (std::error_code error; is_new && std::filesystem::is_regular_file(source.file, error)) {
        known->second = buffers_declared_at(read_file(source.file), source.line);
    }
    return known->second;
}

/// Where a line has several declarations, they pair with its calls by column, if all of them ran.
void LaunchPlacer::name_buffers(protocol::LaunchMessage& message) {
    std::map<SourceLocation, std::set<uint32_t>> columns;
    for (const isa::Buffer& buffer : message.launch.buffers) {
        const SourcePoint point = lines_.point_of(message.code[buffer.site]);
        columns[point.source.innermost()].insert(point.column);
    }
    for (isa::Buffer& buffer : message.launch.buffers) {
        const SourcePoint point = lines_.point_of(message.code[buffer.site]);
        const std::vector<std::string>& names = names_at(point.source.innermost());
        if (const std::set<uint32_t>& calls = columns[point.source.innermost()]; names.size() == calls.size()) {
            buffer.name = names[std::distance(calls.begin(), calls.find(point.column))];
        }
    }
}

void LaunchPlacer::place(protocol::LaunchMessage& message) {
    isa::Launch& launch = message.launch;
    launch.sites = lines_.resolve(message.code);
    name_buffers(message);
    for (isa::DecisionSite& made : launch.decisions) {
        if (made.decision == Decision::Blocks && !blocks_line_.file.empty()) {
            made.site = launch.sites.size();
            launch.sites.push_back(blocks_line_);
        }
    }
}

} // namespace davsim::driver

#include "tools/driver/line_table.h"

#include <cstdlib>
#include <sstream>

#include <fmt/core.h>

#include "common/base/process.h"
#include "common/protocol/plan.h"

namespace davsim::driver {
namespace {

std::string real_path(const std::filesystem::path& path) {
    std::error_code error;
    return std::filesystem::weakly_canonical(path, error);
}

} // namespace

LineTable::LineTable(const compile::Program& program) {
    for (const std::string& file : {program.executable.string(), program.modules[0], program.modules[1]}) {
        lines_[real_path(file)];
    }
    lines_.erase("");
    for (const std::string& file : program.user_files) {
        user_names_.try_emplace(real_path(file), file);
    }
}

const std::string& LineTable::user_name_of(const std::string& path) {
    if (!user_names_.contains(path)) {
        user_names_[path] = user_names_[real_path(path)];
    }
    return user_names_[path];
}

void LineTable::look_up(const std::string& file, const std::string& offsets) {
    // Each address comes back, and after it a "file:line" for each function that is inlined there, innermost first.
    std::istringstream answer(
        run_process({.arguments = {"addr2line", "-a", "-i", "-e", file}, .input = offsets}).output);
    SourceLocation* location = nullptr;
    for (std::string line; std::getline(answer, line);) {
        const size_t colon = line.rfind(':');
        if (colon == std::string::npos) {
            location = &lines_[file][std::strtoull(line.c_str(), nullptr, 16)];
        } else if (location != nullptr && location->file.empty()) {
            const auto number = static_cast<uint32_t>(std::strtoul(&line[colon + 1], nullptr, 10));
            const std::string& name = user_name_of(line.substr(0, colon));
            if (number != 0 && !name.empty()) {
                *location = {name, number};
            }
        }
    }
}

std::vector<SourceLocation> LineTable::resolve(std::span<const protocol::CodeSite> sites) {
    std::map<std::string, std::string> real_paths;
    std::map<std::string, std::string> questions;
    for (const protocol::CodeSite& site : sites) {
        for (const protocol::CodeAddress& frame : site) {
            if (!real_paths.contains(frame.file)) {
                real_paths[frame.file] = real_path(frame.file);
            }
            const auto known = lines_.find(real_paths[frame.file]);
            if (known != lines_.end() && known->second.try_emplace(frame.offset).second) {
                questions[known->first] += fmt::format("{:x}\n", frame.offset);
            }
        }
    }
    for (const auto& [file, offsets] : questions) {
        look_up(file, offsets);
    }
    std::vector<SourceLocation> locations(sites.size());
    for (size_t i = 0; i < sites.size(); ++i) {
        for (const protocol::CodeAddress& frame : sites[i]) {
            const auto known = lines_.find(real_paths[frame.file]);
            if (known != lines_.end() && locations[i].file.empty()) {
                locations[i] = known->second[frame.offset];
            } else if ((frame.offset & protocol::launch_line_bit) != 0) {
                locations[i] = {frame.file, static_cast<uint32_t>(frame.offset)};
            }
        }
    }
    return locations;
}

} // namespace davsim::driver

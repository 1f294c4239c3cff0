#include "tools/driver/line_table.h"

#include <filesystem>

#include "common/protocol/plan.h"

namespace davsim::driver {

LineTable::LineTable(const compile::Program& program)
    : library_headers_(program.library_headers.begin(), program.library_headers.end()) {
    for (const std::string& file : {program.executable.string(), program.modules[0], program.modules[1]}) {
        debug_info_[real_path(file)];
    }
    for (const std::string& file : program.user_files) {
        user_names_.try_emplace(real_path(file), file);
    }
}

const std::string& LineTable::real_path(const std::string& path) {
    const auto [known, is_new] = real_paths_.try_emplace(path);
    if (is_new) {
        std::error_code error;
        known->second = std::filesystem::weakly_canonical(path, error);
    }
    return known->second;
}

std::vector<SourcePoint> LineTable::look_up(const protocol::CodeAddress& code) {
    if ((code.offset & protocol::launch_line_bit) != 0) {
        return {{.source = {code.file, static_cast<uint32_t>(code.offset)}}};
    }
    const auto file = debug_info_.find(real_path(code.file));
    if (file == debug_info_.end()) {
        return {};
    }
    const DebugInfo& info = file->second ? *file->second : file->second.emplace(file->first);
    std::vector<SourcePoint> points;
    for (const auto& [source, column] : info.frames_at(code.offset)) {
        if (const auto name = user_names_.find(real_path(source.file)); source.line != 0 && name != user_names_.end()) {
            points.push_back({{name->second, source.line}, column});
        }
    }
    return points;
}

SourcePoint LineTable::point_of(const protocol::CodeSite& site) {
    SourcePoint outermost;
    SourceLocation& chain = outermost.source;
    for (const protocol::CodeAddress& code : site) {
        const auto [known, is_new] = points_.try_emplace(code);
        if (is_new) {
            known->second = look_up(code);
        }
        for (const auto& [source, column] : known->second) {
            if (chain.file.empty()) {
                outermost.column = column;
            } else if (chain.line != source.line || chain.file != source.file) {
                chain.calls.insert(chain.calls.begin(), {chain.file, chain.line});
            }
            chain.file = source.file;
            chain.line = source.line;
            if (!library_headers_.contains(source.file)) {
                return outermost;
            }
        }
    }
    return outermost;
}

std::vector<SourceLocation> LineTable::resolve(std::span<const protocol::CodeSite> sites) {
    std::vector<SourceLocation> locations;
    locations.reserve(sites.size());
    for (const protocol::CodeSite& site : sites) {
        locations.push_back(point_of(site).source);
    }
    return locations;
}

} // namespace davsim::driver

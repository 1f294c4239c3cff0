// From addresses in a compiled program to the user's lines.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "common/protocol/messages.h"
#include "compiler/compile/program.h"
#include "tools/driver/debug_info.h"

namespace davsim::driver {

class LineTable {
public:
    explicit LineTable(const compile::Program& program);

    /// The innermost line of the user's own, with the library's lines below it, all named as the user named them. With
    /// no line of the user's it is the library's outermost, or has no file. The column is the innermost line's.
    SourcePoint point_of(const protocol::CodeSite& site);
    /// Likewise for each site.
    std::vector<SourceLocation> resolve(std::span<const protocol::CodeSite> sites);

private:
    /// The lines at an address, innermost first, but for davsim's and the system's.
    std::vector<SourcePoint> look_up(const protocol::CodeAddress& code);
    const std::string& real_path(const std::string& path);

    /// By the real paths of the program's files, each read at its first use. No other file has lines of the user's.
    std::map<std::string, std::optional<DebugInfo>> debug_info_;
    /// By the real paths of the user's sources.
    std::map<std::string, std::string> user_names_;
    std::set<std::string> library_headers_;
    std::map<std::string, std::string> real_paths_;
    std::map<protocol::CodeAddress, std::vector<SourcePoint>> points_;
};

} // namespace davsim::driver

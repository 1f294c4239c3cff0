// From addresses in a compiled program to the user's lines.
#pragma once

#include <map>
#include <optional>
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

    /// The innermost line of the user's own, named as the user named it; no file if there is none.
    SourcePoint point_of(const protocol::CodeSite& site);
    /// Likewise for each site.
    std::vector<SourceLocation> resolve(std::span<const protocol::CodeSite> sites);

private:
    SourcePoint look_up(const protocol::CodeAddress& code);
    const std::string& real_path(const std::string& path);

    /// By the real paths of the program's files, each read at its first use. No other file has lines of the user's.
    std::map<std::string, std::optional<DebugInfo>> debug_info_;
    /// By the real paths of the user's sources.
    std::map<std::string, std::string> user_names_;
    std::map<std::string, std::string> real_paths_;
    std::map<protocol::CodeAddress, SourcePoint> points_;
};

} // namespace davsim::driver

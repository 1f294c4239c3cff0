// From addresses in a compiled program to the user's lines.
#pragma once

#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "common/base/source_location.h"
#include "common/protocol/messages.h"
#include "compiler/compile/program.h"

namespace davsim::driver {

class LineTable {
public:
    explicit LineTable(const compile::Program& program);

    /// For each site, the innermost line of the user's own, named as the user named it; no file if there is none.
    /// It starts `addr2line` once for each file that has addresses not seen before.
    std::vector<SourceLocation> resolve(std::span<const protocol::CodeSite> sites);

private:
    using Lines = std::map<uint64_t, SourceLocation>;

    void look_up(const std::string& file, const std::string& offsets);
    const std::string& user_name_of(const std::string& path);

    /// By the program's files. No other file has lines of the user's.
    std::map<std::string, Lines> lines_;
    /// By path; empty for a file that is not the user's.
    std::map<std::string, std::string> user_names_;
};

} // namespace davsim::driver

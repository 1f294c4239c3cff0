// Gives a launch what only the sources know: its lines, and the names of its buffers.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "tools/driver/line_table.h"

namespace davsim::driver {

/// The variables that get local memory on this line of the text, from left to right. Lines count from 1.
std::vector<std::string> buffers_declared_at(std::string_view text, uint32_t line);

class LaunchPlacer {
public:
    /// `blocks_line` stands in for the launch's own line as what chose the blocks, unless it has no file.
    LaunchPlacer(LineTable& lines, SourceLocation blocks_line) : lines_(lines), blocks_line_(std::move(blocks_line)) {}

    void place(protocol::LaunchMessage& message);

private:
    void name_buffers(protocol::LaunchMessage& message);
    const std::vector<std::string>& names_at(const SourceLocation& source);

    LineTable& lines_;
    SourceLocation blocks_line_;
    std::map<SourceLocation, std::vector<std::string>> names_;
};

} // namespace davsim::driver

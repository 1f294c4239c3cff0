// The DWARF of one linked file.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "common/base/source_location.h"

namespace davsim::driver {

struct SourcePoint {
    SourceLocation source;
    uint32_t column = 0; ///< In the preprocessed line, so good only for telling calls apart and ordering them
};

class DebugInfo {
public:
    /// A file that cannot be read, or has no DWARF, has no lines.
    explicit DebugInfo(const std::string& file);
    DebugInfo(const DebugInfo&) = delete;
    DebugInfo& operator=(const DebugInfo&) = delete;
    ~DebugInfo();

    /// The instruction's own line, then the call of each function that is inlined there, innermost first.
    std::vector<SourcePoint> frames_at(uint64_t address) const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace davsim::driver

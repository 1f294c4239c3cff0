// A run from a trace file.
#pragma once

#include <optional>
#include <string>

#include "tools/driver/conditions.h"
#include "tools/driver/run.h"

namespace davsim::driver {

bool is_trace_file(const std::string& input);
/// Throws InputError if it cannot be read, or is too large.
std::string read_trace_file(const std::string& file);

/// The chip that a trace came from, with these overrides.
config::Hardware recorded_hardware(const isa::RunSettings& settings, const std::vector<std::string>& changes = {});

/// Holds the compressed file, and decodes a launch at a time.
class Recording {
public:
    /// Reads it through once. Throws InputError if any part of it is bad.
    Recording(std::string name, std::string contents, MemoryLimit memory_limit = {});

    /// The chip that the options name, or else the recorded one, with the options' overrides.
    config::Hardware hardware_for(const RunOptions& options) const;

    const Conditions& conditions() const { return *conditions_; }
    /// Something outside the program ended it, so the trace may be only the start of it.
    bool is_cut_short() const { return is_cut_short_; }

    /// Throws InputError if the hardware or the options would have changed the program.
    results::Run replay(const config::Hardware& hardware, RunOptions options) const;

private:
    void refuse_changes(const config::Hardware& hardware, const RunOptions& options) const;

    std::string name_;
    std::string contents_;
    MemoryLimit memory_limit_;
    isa::RunSettings settings_;
    std::optional<Conditions> conditions_;
    bool is_cut_short_ = false;
};

/// The trace that the options name. Throws InputError if they have anything that only sources can take.
Recording open_recording(const RunOptions& options);

} // namespace davsim::driver

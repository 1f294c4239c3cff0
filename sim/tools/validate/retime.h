// A case's figures from its trace.
#pragma once

#include <filesystem>

#include <nlohmann/json_fwd.hpp>

#include "common/config/hardware.h"
#include "tools/driver/launch_replay.h"
#include "tools/validate/cases.h"

namespace davsim::validate {

struct Timed {
    Figures figures;
    std::string kind; ///< As in `results::Confidence`
    /// Instructions and lines of L2 that were timed. Unlike seconds, it is the same in each run.
    double effort = 0;
};

/// For the way back from a worker.
void to_json(nlohmann::json& json, const Timed& timed);
void from_json(const nlohmann::json& json, Timed& timed);

class Retimer {
public:
    /// Throws InputError if the trace is bad.
    Retimer(const Case& one, const std::filesystem::path& trace);

    /// Throws InputError if the program would have run differently on this chip.
    void check(const config::Hardware& hardware) const;
    Timed time(const config::Hardware& hardware) const;

private:
    driver::LaunchReplay replay_;
    unsigned passes_;
};

} // namespace davsim::validate

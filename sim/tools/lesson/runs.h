// Runs a lesson's programs, each as a `davsim run` of its own, on all processors.
#pragma once

#include <functional>
#include <string_view>

#include "tools/lesson/lesson.h"

namespace davsim::lesson {

struct Run {
    RunName name;
    std::filesystem::path file;
    Arguments arguments;
    std::string setting; ///< KEY=VALUE, for a point of a hardware sweep

    std::string report; ///< JSON
    std::string page;   ///< Of a version, if the settings ask for it
    Reading reading;
    /// Why the run is not right, with what it printed. Empty if it passed its check with no finding.
    std::string fault;

    /// Its buffers do not fit the chip, which a sweep may set out to show.
    bool has_no_room() const { return reading.value("fits") == 0; }
    /// "serial", or "serial at tile=256".
    std::string label() const;
};

/// Why a program did not pass its own check with no finding. Empty if it did.
std::string fault_of(const Reading& reading, bool succeeded, const std::string& output, const std::string& errors);

struct RunSettings {
    std::string chip;
    std::vector<std::string> overrides;
    std::function<void(std::string_view)> progress;
    bool keeps_pages = false;
};

/// Null if there is none.
const Run* find_run(const std::vector<Run>& runs, const RunName& name);

/// A run that failed has no figures. One that only lacked room has `fits`.
Verdict judge(const Claim& claim, const Lesson& lesson, const std::vector<Run>& runs);

/// A lesson's versions, then the points of its sweeps.
struct Results {
    Lesson lesson;
    std::string chip; ///< Its name, with what was changed
    std::vector<Run> runs;
    std::vector<Verdict> verdicts; ///< Of the claims made for the lesson's first chip, and for this one

    /// Those that should have been right and were not. A point of a sweep may lack room.
    std::vector<const Run*> faulty_runs() const;
};

/// An empty chip means the lesson's own, with the lesson's changes to it. Throws InputError if davsim refuses a run,
/// as it does a source that does not compile.
Results run_lesson(Lesson lesson, RunSettings settings, bool with_sweeps);

} // namespace davsim::lesson

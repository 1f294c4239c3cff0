// From what a program did to results. A live run and a recorded one both come this way.
#pragma once

#include <fstream>
#include <functional>
#include <optional>

#include "common/isa/trace_file.h"
#include "model/analysis/simulation.h"
#include "model/check/races.h"
#include "tools/driver/known_launches.h"
#include "tools/driver/run.h"

namespace davsim::driver {

/// Thrown out of the timing or the check of a launch when the run's time limit has passed.
struct OutOfTime {};

class Collector {
public:
    /// `keep_time_limit` is called often, from any thread, and may throw OutOfTime. `names_soc` is for the trace.
    Collector(const config::Hardware& hardware, const RunOptions& options, std::function<void()> keep_time_limit,
              bool names_soc, const std::string& compiler);

    void add(const isa::HostEvent& event);
    void add(results::Finding finding);
    /// A possible cause of wrong results, which becomes a finding only if a comparison or the program fails.
    void add_suspect(results::Finding finding);
    /// Checks and times a launch that completed and has its sites.
    void add(isa::Launch trace);
    /// Adds the finding for an OutOfTime.
    void note_out_of_time();

    /// False, with a finding, once the results so far have outgrown the memory limit. Call it between launches.
    bool has_room();

    double elapsed_seconds(const isa::HostEvent& read) const { return simulation_.elapsed_seconds(read); }

    /// Calls `collect`, which adds to this and finishes it. If davsim fails meanwhile, this throws an OwnFault.
    results::Run guard(const std::function<results::Run()>& collect);

    /// Also writes the trace, if the options ask for one.
    results::Run finish(const isa::Ending& ending);

private:
    void time(const std::shared_ptr<const isa::Launch>& launch);
    void end_progress();
    void name_suspects();
    uint64_t resident_bytes();

    const RunOptions& options_;
    std::function<void()> keep_time_limit_;
    analysis::Simulation simulation_;
    KnownLaunches known_launches_;
    results::Run run_;
    std::vector<results::Finding> suspects_;
    std::optional<isa::TraceWriter> trace_;
    std::string kernel_; ///< The one being timed
    std::ifstream memory_status_{"/proc/self/statm"};
    uint64_t resident_bytes_at_start_;
    uint64_t host_events_ = 0;
    bool shows_progress_ = false;
    bool has_grown_ = false; ///< By enough for `has_room` to look again
    check::DataCache data_cache_;
};

} // namespace davsim::driver

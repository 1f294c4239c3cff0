// Finds the result of a point: from a trace that any worker has recorded, or else by executing its program.
#pragma once

#include <map>
#include <optional>
#include <set>

#include "tools/driver/recording.h"
#include "tools/sweep/captured_output.h"
#include "tools/sweep/isolation/private_directory.h"
#include "tools/sweep/jobs.h"
#include "tools/sweep/plan.h"
#include "tools/sweep/store.h"

namespace davsim::sweep {

/// It takes over the standard streams of its process, which its programs share.
class Worker {
public:
    Worker(const Plan& plan, Store store);

    /// Adds its results to the journal. Throws only if that fails.
    void run(const Job& job);

private:
    struct Trace {
        driver::Recording recording;
        /// What is wrong with the program on any hardware that the trace allows.
        std::string failure{};
        std::set<std::string> clean_caches{}; ///< Of an input trace: the data caches with which it has no races
    };

    /// Empty if the chip of any is refused.
    std::optional<config::Repricing> repricing_for(const Job& job);
    void keep_log(const PointResult& result, const std::string& output) const;
    PointResult result_for(const driver::RunOptions& options);
    Trace& input_trace(const driver::RunOptions& options);
    PointResult from_input_trace(const driver::RunOptions& options);
    PointResult from_source(const driver::RunOptions& options);
    /// Null if it is absent or unreadable.
    const Trace* stored_trace(const std::filesystem::path& file);
    /// Empty if the trace hangs on this hardware.
    std::optional<PointResult> retime(const Trace& trace, const config::Hardware& hardware,
                                      driver::RunOptions options) const;
    /// Leaves its trace as `trace_file`, unless that is empty.
    PointResult execute(const config::Hardware& hardware, driver::RunOptions options,
                        const std::filesystem::path& trace_file);
    /// Enters in the journal what the program's results depend on.
    void note_readings(Readings readings, const driver::CompiledInputs& inputs,
                       std::chrono::system_clock::time_point start);
    bool share_trace(const std::filesystem::path& draft, const std::filesystem::path& file, const PointResult& result);

    const Plan& plan_;
    Store store_;
    Journal journal_;
    std::filesystem::path scratch_; ///< The stem of this worker's own files
    std::map<std::filesystem::path, Trace> traces_;
    std::string diagnosis_;                ///< Of the current point, in full
    std::optional<CapturedOutput> output_; ///< Of the current point, if it is executed
};

} // namespace davsim::sweep

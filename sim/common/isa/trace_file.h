// The .dvt file: a program's trace as a sequence of records. docs/traces.md gives the format.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "common/base/memory_limit.h"
#include "common/isa/trace.h"

namespace davsim::isa {

/// The first record: how the program was run.
struct RunSettings {
    std::string chip;                   ///< One of davsim's own
    std::vector<std::string> overrides; ///< KEY=VALUE, for each key that differed from that chip
    bool auto_sync = true;
    bool timing_only = false;
    bool cold = false;
    uint32_t warmup = 0;
    bool names_soc = false; ///< A source has the word SOC_VERSION
    std::string compiler;   ///< Of the device code
};

/// A finding that was made with the program's values. Those that a trace itself shows are made again.
struct Remark {
    struct Line {
        SourceLocation source;
        std::string note;
    };

    Fault kind = Fault::Crash;
    Severity severity = Severity::Error;
    std::string message;
    std::string fix;
    std::vector<Line> lines;
    uint64_t count = 1;
};

/// The last record.
struct Ending {
    bool exited = false; ///< By its own choice, with `status`
    uint8_t status = 0;
    bool cut_short = false;                 ///< By something outside the program, so another run may get further
    std::vector<SourceLocation> host_sites; ///< The lines that host events number
    std::vector<std::string> step_names{};  ///< By launch, for a launch file with steps
};

/// Files store the index of the alternative: add new ones at the end.
using Record = std::variant<RunSettings, HostEvent, Launch, Remark, Ending>;

/// Compresses each record as it comes, so it holds only the compressed file.
class TraceWriter {
public:
    explicit TraceWriter(const RunSettings& settings);
    ~TraceWriter();

    void write(const HostEvent& event);
    void write(const Launch& launch);
    void write(const Remark& remark);
    /// The file's contents.
    std::string finish(const Ending& ending);

private:
    struct State;
    std::unique_ptr<State> state_;
};

/// Decodes one record at a time. What it returns is safe to check and to time; otherwise it throws an InputError
/// whose message follows the name of the file: "is truncated: ...".
class TraceReader {
public:
    /// `file` must outlive it.
    explicit TraceReader(std::string_view file, MemoryLimit limit = {});
    ~TraceReader();

    /// The RunSettings first, and nothing after the Ending.
    std::optional<Record> next();

private:
    struct State;
    std::unique_ptr<State> state_;
};

/// A file's records as they are encoded, and a file that holds any such bytes. For tools and fuzzing.
std::string unpacked_records(std::string_view file);
std::string packed_records(std::string_view records);

} // namespace davsim::isa

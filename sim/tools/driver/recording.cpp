#include "tools/driver/recording.h"

#include <algorithm>

#include <fmt/core.h>

#include "common/base/error.h"
#include "common/base/files.h"
#include "common/base/text.h"
#include "common/base/units.h"
#include "common/config/load.h"
#include "tools/driver/collector.h"
#include "tools/driver/stopwatch.h"

namespace davsim::driver {
namespace {

constexpr uint64_t largest_trace_bytes = 4 * GiB;

results::Finding finding_of(isa::Remark remark) {
    results::Finding finding{remark.kind, remark.severity, std::move(remark.message), std::move(remark.fix)};
    for (isa::Remark::Line& line : remark.lines) {
        finding.locations.push_back({std::move(line.source), std::move(line.note)});
    }
    finding.count = remark.count;
    return finding;
}

} // namespace

bool is_trace_file(const std::string& input) { return lower_case(input).ends_with(".dvt"); }

std::string read_trace_file(const std::string& file) {
    std::error_code error;
    if (const uint64_t bytes = std::filesystem::file_size(file, error); error || bytes > largest_trace_bytes) {
        throw InputError(
            fmt::format("cannot read {}: {}", file,
                        error ? error.message() : "a trace is limited to " + format_bytes(largest_trace_bytes)));
    }
    return read_file(file);
}

config::Hardware recorded_hardware(const isa::RunSettings& settings, const std::vector<std::string>& changes) {
    // Only davsim's own chips count, so that a trace cannot make it read a file.
    if (std::ranges::count(config::chip_names(), settings.chip) == 0) {
        throw InputError("there is no chip called " + settings.chip);
    }
    std::vector<std::string> overrides = settings.overrides;
    overrides.insert(overrides.end(), changes.begin(), changes.end());
    return config::load_hardware(settings.chip, overrides);
}

Recording::Recording(std::string name, std::string contents, MemoryLimit memory_limit)
    : name_(std::move(name)), contents_(std::move(contents)), memory_limit_(memory_limit) {
    try {
        isa::TraceReader reader(contents_, memory_limit_);
        while (std::optional<isa::Record> record = reader.next()) {
            if (auto* settings = std::get_if<isa::RunSettings>(&*record)) {
                settings_ = std::move(*settings);
                try {
                    conditions_.emplace(hardware_for({}), settings_);
                } catch (const InputError& error) {
                    throw InputError(fmt::format("was recorded on hardware that this davsim lacks: {}", error.what()));
                }
            } else if (const auto* ending = std::get_if<isa::Ending>(&*record)) {
                is_cut_short_ = ending->cut_short;
            } else {
                conditions_->note(*record);
            }
        }
    } catch (const InputError& error) {
        throw InputError(fmt::format("{} {}", name_, error.what()));
    }
}

config::Hardware Recording::hardware_for(const RunOptions& options) const {
    if (options.names_hardware || options.hardware != config::default_chip) {
        return config::load_hardware(options.hardware, options.overrides);
    }
    return recorded_hardware(settings_, options.overrides);
}

void Recording::refuse_changes(const config::Hardware& hardware, const RunOptions& options) const {
    std::string objection = conditions_->objection_to(hardware);
    if (conditions_->reads_time() && (options.cold != settings_.cold || options.warmup != settings_.warmup)) {
        objection = fmt::format("the program read simulated time from events, under --warmup {}{}", settings_.warmup,
                                settings_.cold ? " --cold" : " without --cold");
    }
    if (!options.auto_sync && settings_.auto_sync) {
        objection = "it was recorded without --no-auto-sync";
    }
    if (!objection.empty()) {
        throw InputError(fmt::format("{} cannot be re-timed with this configuration, which would have changed the "
                                     "program: {}. Run the source instead",
                                     name_, objection));
    }
}

results::Run Recording::replay(const config::Hardware& hardware, RunOptions options) const {
    refuse_changes(hardware, options);
    options.auto_sync = settings_.auto_sync;
    options.timing_only = settings_.timing_only;
    const Stopwatch stopwatch;
    const auto keep_time_limit = [&] {
        if (options.timeout_seconds > 0 && stopwatch.elapsed().count() > options.timeout_seconds) {
            throw OutOfTime{};
        }
    };
    Collector collector(hardware, options, keep_time_limit, settings_.names_soc, settings_.compiler);
    return collector.guard([&] {
        isa::TraceReader reader(contents_, memory_limit_);
        try {
            while (collector.has_room()) {
                isa::Record record = reader.next().value();
                keep_time_limit();
                if (const auto* event = std::get_if<isa::HostEvent>(&record)) {
                    collector.add(*event);
                } else if (auto* launch = std::get_if<isa::Launch>(&record)) {
                    collector.add(std::move(*launch));
                } else if (auto* remark = std::get_if<isa::Remark>(&record)) {
                    collector.add(finding_of(std::move(*remark)));
                } else if (const auto* ending = std::get_if<isa::Ending>(&record)) {
                    return collector.finish(*ending);
                }
            }
        } catch (const OutOfTime&) {
            collector.note_out_of_time();
        }
        return collector.finish({.cut_short = true});
    });
}

Recording open_recording(const RunOptions& options) {
    const std::string& file = *std::ranges::find_if(options.inputs, is_trace_file);
    const std::array<std::pair<bool, const char*>, 9> of_sources{{{options.inputs.size() > 1, "another input"},
                                                                  {!options.defines.empty(), "-D"},
                                                                  {!options.include_dirs.empty(), "-I"},
                                                                  {!options.libraries.empty(), "-l"},
                                                                  {!options.library_dirs.empty(), "-L"},
                                                                  {!options.compiler.empty(), "--cxx"},
                                                                  {options.gdb, "--gdb"},
                                                                  {!options.parameters.empty(), "a parameter"},
                                                                  {!options.program_arguments.empty(), "arguments"}}};
    for (const auto& [is_given, what] : of_sources) {
        if (is_given) {
            throw InputError(
                fmt::format("{} is the trace of a program that has already run, so it cannot take {}", file, what));
        }
    }
    return {file, read_trace_file(file), options.memory_limit};
}

} // namespace davsim::driver

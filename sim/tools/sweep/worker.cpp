// A program's traces form a tree of files. A point starts at the root, and is timed from the first trace that suits its
// hardware. A trace that does not suit leads to a child, which is named by what the program would have learnt of that
// hardware. A worker that finds the place empty executes the program, and holds the place's lock so that others wait
// for its trace.
#include "tools/sweep/worker.h"

#include <algorithm>

#include <fcntl.h>
#include <fmt/core.h>

#include "common/base/error.h"
#include "common/base/file_ledger.h"
#include "common/base/files.h"
#include "common/base/units.h"
#include "common/config/key.h"
#include "common/config/load.h"
#include "tools/driver/inputs.h"
#include "tools/driver/mentions.h"
#include "tools/report/findings.h"
#include "tools/sweep/identity.h"
#include "tools/sweep/plan_file.h"

namespace davsim::sweep {
namespace {

namespace fs = std::filesystem;

constexpr size_t most_open_traces = 64;
constexpr size_t longest_diagnosis = 64 * KiB;

/// All that the race check reads of the hardware.
std::string data_cache_of(const config::Hardware& hardware) {
    return fmt::format("{}-{}", hardware.scalar.cache_bytes, hardware.scalar.cache_line_bytes);
}

fs::path with_suffix(fs::path stem, const char* suffix) { return stem += suffix; }

/// The timing model's own finding has no line, and another chip may not have it.
bool hangs_in_timing(const results::Run& run) {
    return std::ranges::any_of(run.findings, [](const results::Finding& finding) {
        return finding.kind == Fault::Deadlock && finding.locations.empty();
    });
}

/// A digest of the program, and of the hardware that can make compiling fail. That includes an operator's tiling.
std::string as_compiled(const config::Hardware& hardware, const driver::RunOptions& options) {
    std::vector<std::string> parts{digest_of_program(options), hardware.soc,
                                   std::to_string(int(hardware.architecture))};
    if (is_yaml(options.inputs.front())) {
        parts.push_back(fmt::format("{} {} {} {} {}", hardware.cores.count, hardware.cores.vectors_per_cube,
                                    hardware.l2.size_bytes, hardware.per_core_cycle(hardware.l2.bytes_per_second),
                                    hardware.per_core_cycle(hardware.dram.bytes_per_second)));
        for (const uint64_t bytes : hardware.memory_bytes) {
            parts.push_back(std::to_string(bytes));
        }
    }
    return digest_of(parts);
}

} // namespace

Worker::Worker(const Plan& plan, Store store)
    : plan_(plan), store_(std::move(store)), journal_(store_), scratch_(store_.passing() / unique_name()) {
    const Descriptor nothing(::open("/dev/null", O_RDWR | O_CLOEXEC));
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
        ::dup2(nothing.number(), stream);
    }
}

void Worker::run(const Job& job) {
    if (traces_.size() > most_open_traces) {
        traces_.clear();
    }
    std::optional<config::Repricing> repricing = job.points.size() > 1 ? repricing_for(job) : config::Repricing{};
    if (!repricing) {
        for (const uint32_t point : job.points) {
            run({job.kind, {point}});
        }
        return;
    }
    const uint32_t first = job.points.front();
    driver::RunOptions options = job.kind == Job::Kind::Base ? plan_.base_options_for(first) : plan_.options_for(first);
    options.critical_path = options.critical_path || job.kind == Job::Kind::Causes;
    options.repricing = job.points.size() > 1 ? &*repricing : nullptr;
    diagnosis_.clear();
    const PointResult timed = result_for(options);
    const std::string output = output_ ? output_->text() : "";
    output_.reset();
    for (size_t index = 0; index < job.points.size(); ++index) {
        PointResult result = index == 0 ? timed : repriced(timed, *repricing, index);
        result.point = job.points[index];
        if (job.kind == Job::Kind::Points) {
            keep_log(result, output);
        }
        journal_.add(result, shelf_of(plan_, job.kind));
    }
}

std::optional<config::Repricing> Worker::repricing_for(const Job& job) {
    const driver::RunOptions options = plan_.options_for(job.points.front());
    config::Hardware chip;
    try {
        chip = driver::is_trace_file(options.inputs.front())
                   ? input_trace(options).recording.hardware_for(options)
                   : config::load_hardware(options.hardware, options.overrides);
    } catch (const InputError&) {
        return std::nullopt;
    }
    // Loading each chip anew would take longer than all else that its point needs.
    const config::KeyTable keys = config::keys_of(chip);
    config::Repricing repricing;
    for (const uint32_t point : job.points) {
        for (size_t index = 0; index < plan_.axes.size(); ++index) {
            const Axis& axis = plan_.axes[index];
            for (size_t column = 0; axis.sets_only_prices() && column < axis.keys.size(); ++column) {
                keys.find(axis.keys[column])->assign(axis.steps[plan_.step(point, index)][column]);
            }
        }
        if (!config::conflicts_in(chip).empty()) {
            return std::nullopt;
        }
        repricing.chips.push_back(chip);
    }
    return repricing;
}

void Worker::keep_log(const PointResult& result, const std::string& output) const {
    const fs::path kept_log = store_.log_of(result.point);
    if (!result.failure.empty() && !diagnosis_.empty()) {
        fs::create_directories(store_.logs());
        write_file(kept_log, fmt::format("{}\n\n{}{}\n", plan_.label(result.point), output,
                                         diagnosis_.substr(0, longest_diagnosis)));
    } else {
        std::error_code absent;
        fs::remove(kept_log, absent); // Of a try that was refused
    }
}

PointResult Worker::result_for(const driver::RunOptions& options) {
    try {
        return driver::is_trace_file(options.inputs.front()) ? from_input_trace(options) : from_source(options);
    } catch (const InputError& error) {
        return refused_result(error.what());
    } catch (const std::exception& error) {
        diagnosis_ = error.what();
        return {.failure = fmt::format("fault: in davsim: {}", error.what()), .is_final = false};
    }
}

Worker::Trace& Worker::input_trace(const driver::RunOptions& options) {
    const std::string& file = options.inputs.front();
    if (!traces_.contains(file)) {
        const auto start = std::chrono::system_clock::now();
        traces_.emplace(file, Trace{driver::open_recording(options)});
        journal_.add_file(fs::absolute(file), start);
    }
    return traces_.at(file);
}

PointResult Worker::from_input_trace(const driver::RunOptions& options) {
    Trace& trace = input_trace(options);
    // A trace that has no races is checked once for each data cache.
    const config::Hardware hardware = trace.recording.hardware_for(options);
    driver::RunOptions once = options;
    once.check = options.check && !trace.clean_caches.contains(data_cache_of(hardware));
    PointResult result = result_of(trace.recording.replay(hardware, once), hardware, plan_.kernel);
    if (result.failure.empty()) {
        trace.clean_caches.insert(data_cache_of(hardware));
    }
    return result;
}

PointResult Worker::from_source(const driver::RunOptions& options) {
    const config::Hardware hardware = config::load_hardware(options.hardware, options.overrides);
    const fs::path directory = store_.traces() / digest_of({digest_of_program(options), data_cache_of(hardware)});
    Descriptor lock;
    for (fs::path locked;;) {
        // A trace that failed suits little other hardware, so it makes a poor root.
        fs::path file = directory / (fs::exists(directory / "good.dvt") ? "good.dvt" : "first.dvt");
        while (const Trace* trace = stored_trace(file)) {
            const driver::Conditions& conditions = trace->recording.conditions();
            const bool suits = conditions.objection_to(hardware).empty();
            if (std::optional<PointResult> result = suits ? retime(*trace, hardware, options) : std::nullopt) {
                return std::move(*result);
            }
            if (suits || conditions.reads_time()) {
                lock.close();
                return execute(hardware, options, {});
            }
            file = directory / (digest_of({file.filename(), conditions.as_seen(hardware)}) + ".dvt");
        }
        if (file == locked) {
            return execute(hardware, options, file);
        }
        lock.close();
        fs::create_directory(directory);
        lock = lock_file(with_suffix(file, ".lock"));
        locked = file;
    }
}

const Worker::Trace* Worker::stored_trace(const fs::path& file) {
    if (!traces_.contains(file) && fs::exists(file)) {
        try {
            traces_.emplace(file, Trace{{file, read_file(file)}, read_file(with_suffix(file, ".failure"))});
        } catch (const InputError&) {
            return nullptr;
        }
    }
    return traces_.contains(file) ? &traces_.at(file) : nullptr;
}

std::optional<PointResult> Worker::retime(const Trace& trace, const config::Hardware& hardware,
                                          driver::RunOptions options) const {
    if (!trace.failure.empty()) {
        return PointResult{.failure = trace.failure};
    }
    options.check = false;
    const results::Run run = trace.recording.replay(hardware, options);
    return hangs_in_timing(run) ? std::nullopt : std::optional(result_of(run, hardware, plan_.kernel));
}

PointResult Worker::execute(const config::Hardware& hardware, driver::RunOptions options, const fs::path& trace_file) {
    const auto start = std::chrono::system_clock::now();
    const fs::path refusal = store_.passing() / (as_compiled(hardware, options) + ".refusal");
    if (fs::exists(refusal)) {
        return refused_result(read_file(refusal));
    }
    output_.emplace();
    const FileLedger ledger;
    driver::CompiledInputs inputs;
    try {
        inputs = driver::compile_inputs(options, hardware);
    } catch (const InputError& error) {
        diagnosis_ = error.what();
        write_file(refusal, diagnosis_);
        throw;
    }
    const PrivateDirectory directory(store_.passing() / unique_name());
    directory.host(options);
    options.saves_outputs = false;
    // Without a trace to time again, finding the critical path later would take another execution.
    options.critical_path = true;
    options.record_file = with_suffix(scratch_, ".dvt");
    const results::Run run = driver::execute(inputs, hardware, options);

    std::vector<std::string> sources = inputs.program.user_files;
    std::ranges::copy(inputs.data_files, std::back_inserter(sources));
    Readings readings = directory.readings();
    // An operator's host code is not watched, and a program can read its environment without asking.
    const auto names = [&](const char* name) { return driver::mentions(inputs.program.user_files, {}, name); };
    if (names("environ") || names("envp") || names("secure_getenv") ||
        (inputs.is_launch_file() && driver::mentions(small_files_among(inputs.data_files), {}, "getenv"))) {
        readings.variables.emplace_back();
    }
    note_readings(std::move(readings), inputs, start);
    PointResult result = result_of(run, hardware, plan_.kernel);
    result.executed = true;
    for (const Axis& axis : plan_.axes) {
        std::ranges::copy_if(axis.keys, std::back_inserter(result.defines_used), [&](const std::string& key) {
            return key.starts_with(define_prefix) &&
                   driver::mentions(sources, options.defines, key.substr(define_prefix.size()));
        });
    }
    diagnosis_ = report::findings_text(run.findings, {}) + "\n" + result.failure;
    const bool ran_through = share_trace(options.record_file, hangs_in_timing(run) ? fs::path() : trace_file, result);
    result.is_final = ran_through || result.failure.starts_with("timeout");
    return result;
}

void Worker::note_readings(Readings readings, const driver::CompiledInputs& inputs,
                           std::chrono::system_clock::time_point start) {
    const fs::path cache = inputs.program.executable.parent_path().parent_path();
    const fs::path caller = fs::current_path();
    std::ranges::copy(noted_inputs(), std::back_inserter(readings.files));
    for (const std::string& file : readings.files) {
        const auto is_below = [&](const std::string& directory) { return (file + "/").starts_with(directory + "/"); };
        // Those of the system differ between the nodes of a cluster.
        const std::array system{"/usr/lib", "/usr/bin", "/usr/share", "/usr/include", "/lib", "/lib64", "/usr/lib64",
                                "/bin",     "/etc",     "/run",       "/proc",        "/sys", "/dev"};
        if (!is_below(cache) && !is_below(store_.root.parent_path()) &&
            (is_below(caller) || std::ranges::none_of(system, is_below))) {
            journal_.add_file(file, start);
        }
    }
    for (const std::string& variable : readings.variables) {
        journal_.add_variable(variable);
    }
    // A launch file has no host code of its own, so davsim knows what it reads.
    if (!readings.was_watched && !inputs.is_launch_file()) {
        write_file(store_.unwatched_mark(), "");
    }
}

/// False if something outside the program cut it short.
bool Worker::share_trace(const fs::path& draft, const fs::path& file, const PointResult& result) {
    try {
        if (!result.failure.empty() && driver::Recording(draft, read_file(draft)).is_cut_short()) {
            return false;
        }
    } catch (const InputError&) {
        return true; // It is past a limit of the format, so each point executes.
    }
    if (file.empty()) {
        return true;
    }
    write_file(with_suffix(file, ".failure"), result.failure);
    fs::rename(draft, file);
    if (const fs::path good = file.parent_path() / "good.dvt"; result.failure.empty() && !fs::exists(good)) {
        write_file(with_suffix(good, ".failure"), "");
        std::error_code another_was_first;
        fs::create_symlink(file.filename(), good, another_was_first);
    }
    return true;
}

} // namespace davsim::sweep

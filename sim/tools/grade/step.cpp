#include "tools/grade/step.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/prctl.h>

#include "common/base/files.h"
#include "common/base/paths.h"
#include "common/config/load.h"
#include "common/protocol/plain_codec.h"
#include "compiler/compile/toolchain.h"
#include "tools/driver/inputs.h"
#include "tools/grade/call_filter.h"
#include "tools/report/findings.h"
#include "tools/report/json.h"

// clang-format off
namespace davsim::protocol {
auto stored_fields(isa::Stored<KernelEntry> auto& v) { return std::tie(v.name, v.place, v.kind, v.row, v.needs_threads, v.passes_flags); }
} // namespace davsim::protocol

namespace davsim::compile {
auto stored_fields(isa::Stored<Warning> auto& v) { return std::tie(v.line, v.message, v.fix); }
} // namespace davsim::compile

namespace davsim::grade {

auto stored_fields(isa::Stored<File> auto& v) { return std::tie(v.name, v.contents); }
auto stored_fields(isa::Stored<Binaries> auto& v) { return std::tie(v.executable, v.modules, v.kernels, v.warnings, v.user_files); }
auto stored_fields(isa::Stored<Input> auto& v) { return std::tie(v.known, v.fresh); }
auto stored_fields(isa::Stored<Key> auto& v) { return std::tie(v.inputs, v.result_bytes, v.copies_are_timed, v.copies_on_device, v.works_in_place); }
auto stored_fields(isa::Stored<Request> auto& v) { return std::tie(v.action, v.is_sandboxed, v.memory_bytes, v.chip, v.overrides, v.sources, v.binaries, v.arguments, v.seed, v.wants_advice, v.data, v.key); }
auto stored_fields(isa::Stored<Reply> auto& v) { return std::tie(v.refusal, v.succeeded, v.output, v.errors, v.report, v.binaries, v.data); }
// clang-format on

namespace {

namespace fs = std::filesystem;
using Action = Request::Action;

/// For the step's own files. It lies beside the sources, and no source or header can have this name.
constexpr const char* own_folder = ".davsim";
constexpr size_t most_shown_bytes = 16 * KiB;

fs::path own_file(const std::string& name, std::string_view contents = {}) {
    fs::path path = fs::absolute(own_folder) / name;
    write_file(path, contents);
    return path;
}

/// Of a long output only the end is kept, where the verdict is.
std::string ending_of(const fs::path& file) {
    const std::string text = read_file(file);
    return text.size() <= most_shown_bytes ? text : "...\n" + text.substr(text.size() - most_shown_bytes);
}

void redirect(int stream, const fs::path& file) { ::dup2(Descriptor(::open(file.c_str(), O_RDWR)).number(), stream); }

Reply compile_answer(const Request& request) {
    // An answer must neither read nor fill the user's cache.
    ::setenv("DAVSIM_CACHE", fs::absolute(own_folder).c_str(), 1);
    ::setenv("TMPDIR", fs::absolute(own_folder).c_str(), 1);
    const driver::CompiledInputs inputs =
        driver::compile_inputs({.inputs = {request.sources.at(0).name}, .defines = {"DAVSIM_GRADED"}},
                               config::load_hardware(request.chip, request.overrides));
    for (const std::string& file : inputs.program.user_files) {
        if (std::ranges::count(request.sources, fs::path(file).lexically_normal().string(), &File::name) == 0) {
            throw InputError(fmt::format("it includes {}, which is no part of the exercise or the answer", file));
        }
    }
    return {.binaries = binaries_of(inputs.program)};
}

/// Writes the binaries to files again.
compile::Program unpacked(const Binaries& binaries) {
    compile::Program program{.executable = own_file("program", binaries.executable),
                             .kernels = binaries.kernels,
                             .warnings = binaries.warnings,
                             .user_files = binaries.user_files};
    fs::permissions(program.executable, fs::perms::owner_exec, fs::perm_options::add);
    // A single module serves both kinds of core.
    for (size_t i = 0; i < binaries.modules.size(); ++i) {
        program.modules[1] = program.modules.at(i) = own_file(fmt::format("{}.so", i), binaries.modules[i]);
    }
    return program;
}

/// Run, Replay and Judge differ in the program, and in the variables that tell its runtime what to record or check.
Reply run_program(const Request& request) {
    driver::CompiledInputs inputs{unpacked(request.binaries)};
    driver::RunOptions options{.program_arguments = request.arguments,
                               .memory_limit = {request.memory_bytes},
                               .check = request.action != Action::Judge,
                               .advice = request.wants_advice,
                               .before_start = [&] { return restrict_system_calls() || !request.is_sandboxed; }};
    const auto tell = [&](const char* variable, const std::string& value) {
        options.environment.push_back(fmt::format("{}={}", variable, value));
    };
    const fs::path script = own_file("script");
    tell(protocol::seed_variable, std::to_string(request.seed));
    if (request.action == Action::Judge) {
        tell(protocol::results_variable, own_file("results", request.data));
    } else {
        tell(protocol::script_variable, script);
    }
    if (request.action == Action::Replay) {
        std::string steps;
        for (const protocol::ScriptStep& step : with_fresh_inputs(protocol::read_script(request.data), request.key)) {
            steps += protocol::bytes_of_step(step);
        }
        inputs.program.executable = install_prefix() / "lib/davsim/davsim_replay";
        options.program_arguments = {own_file("steps", steps)};
    }

    const fs::path output = own_file("output");
    const fs::path errors = own_file("errors");
    redirect(STDOUT_FILENO, output);
    redirect(STDERR_FILENO, errors);
    const results::Run run = driver::execute(inputs, config::load_hardware(request.chip, request.overrides), options);
    Reply reply{.succeeded = !run.failed() && run.findings.empty(),
                .output = ending_of(output),
                .errors = report::findings_text(run.findings, {}) + ending_of(errors),
                .report = report::compact_json_text(run)};
    if (const int status = run.program_status.value_or(0);
        status != 0 && reply.output.find("FAIL ") == std::string::npos) {
        reply.errors += fmt::format("the program ended with status {}", status);
    }
    if (reply.succeeded) {
        reply.data = read_file(script);
    }
    if (reply.succeeded && request.action == Action::Replay) {
        reply.data = results_of(protocol::read_script(reply.data), request.key);
    }
    return reply;
}

Reply reply_to(const Request& request) try {
    fs::create_directory(own_folder);
    for (const auto& [name, contents] : request.sources) {
        write_file(name, contents);
    }
    if (request.action == Action::Probe) {
        compile::device_compiler(); // Throws if the sandbox lacks it
        const Outcome outcome = run_process({.arguments = {"true"}, .before_start = restrict_system_calls});
        return {.refusal = outcome.status == 0 ? "" : "no program runs under the filter of system calls"};
    }
    return request.action == Action::Compile ? compile_answer(request) : run_program(request);
} catch (const InputError& error) {
    return {.refusal = error.what()};
} catch (const std::exception& error) {
    return {.refusal = fmt::format("davsim failed on it: {}", error.what())};
}

} // namespace

Binaries binaries_of(const compile::Program& program) {
    if (program.executable.empty()) {
        throw InputError("it has no main function: keep the starter's, which launches the kernels");
    }
    Binaries binaries{read_file(program.executable), {}, program.kernels, program.warnings, program.user_files};
    if (!program.modules[0].empty()) {
        binaries.modules.push_back(read_file(program.modules[0]));
    }
    if (program.modules[1] != program.modules[0]) {
        binaries.modules.push_back(read_file(program.modules[1]));
    }
    return binaries;
}

std::string bytes_of_request(const Request& request) { return protocol::encoded(request); }

Reply read_reply(std::string_view bytes) { return protocol::decoder_of(bytes).record<Reply>(); }

void serve_step() {
    const auto request = protocol::decoder_of(read_file("/proc/self/fd/0")).record<Request>();
    // What this process starts must reach neither its memory nor its streams, through /proc or by inheriting them.
    ::prctl(PR_SET_DUMPABLE, 0);
    std::FILE* const to_grader = ::fdopen(::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), "w");
    redirect(STDIN_FILENO, "/dev/null");
    const std::string reply = protocol::encoded(reply_to(request));
    std::fwrite(reply.data(), 1, reply.size(), to_grader);
    std::fclose(to_grader);
}

} // namespace davsim::grade

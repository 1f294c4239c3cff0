#include <cmath>

#include <fmt/core.h>

#include "base/error.h"
#include "base/files.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "report/findings.h"
#include "report/json.h"
#include "report/terminal.h"

namespace davsim::cli {
namespace {

void check_output(const std::string& file, const driver::RunOptions& options) {
    std::vector<std::string> inputs = options.inputs;
    inputs.push_back(options.hardware);
    for (const std::string& input : inputs) {
        if (std::error_code error; std::filesystem::equivalent(file, input, error)) {
            throw InputError(fmt::format("cannot write {}: it is an input of this run", file));
        }
    }
    check_writable(file);
}

} // namespace

int run_command(RunCommand command) {
    // It passes any check of a range.
    if (std::isnan(command.run.timeout_seconds)) {
        throw InputError("--timeout takes a number of seconds");
    }
    if (!command.json_file.empty()) {
        check_output(command.json_file, command.run);
    }
    Progress progress;
    command.run.progress = [&](std::string_view activity) { progress.show(activity); };
    const results::Run run = driver::run(command.run);
    progress.show("");

    if (!command.json_file.empty()) {
        write_file(command.json_file, report::json_text(run));
    }
    print(stdout, report::terminal_text(run, style_for(stdout)));
    if (!run.findings.empty()) {
        print(stderr, "\n" + report::findings_text(run.findings, style_for(stderr)));
    }
    if (run.program_status.value_or(0) != 0) {
        print(stderr, fmt::format("davsim: the program ended with status {}{}\n", *run.program_status,
                                  run.values_skipped ? ", which does not count without values" : ""));
    }
    return run.failed() ? ProgramIsWrong : Fine;
}

int build_command(driver::RunOptions options) {
    Progress progress;
    options.progress = [&](std::string_view activity) { progress.show(activity); };
    driver::build(options);
    return Fine;
}

} // namespace davsim::cli

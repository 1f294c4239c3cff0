#include <fmt/core.h>

#include "common/base/error.h"
#include "common/base/fatal_signals.h"
#include "tools/cli/commands.h"
#include "tools/cli/console.h"
#include "tools/cli/outputs.h"
#include "tools/driver/invocation.h"
#include "tools/report/findings.h"
#include "tools/report/terminal.h"

namespace davsim::cli {
namespace {

/// Writes one part of the report. False if davsim fails in it; the user then still gets the other parts.
bool shows(const std::function<void()>& part) {
    try {
        guarded(part);
        return true;
    } catch (const InputError&) {
        throw;
    } catch (const std::exception& fault) {
        print(stderr, fmt::format("davsim: internal fault in writing the report: {}\n", fault.what()));
        return false;
    }
}

} // namespace

int run_command(RunCommand command) {
    check_outputs(command);
    command.run.schedules = !command.html_file.empty() || !command.perfetto_file.empty();
    command.run.counters = !command.msprof_dir.empty();
    Progress progress;
    command.run.progress = progress.reporter();
    results::Run run;
    std::optional<std::string> fault;
    try {
        run = driver::run(command.run);
    } catch (driver::OwnFault& own) {
        run = std::move(own.so_far);
        fault = own.what();
    }
    run.invocation = driver::invocation_of(command.run);
    progress.show("");

    const bool has_files = shows([&] { write_outputs(command, run); });
    const bool has_text = shows([&] { print(stdout, report::terminal_text(run, style_for(stdout))); });
    if (!run.findings.empty()) {
        print(stderr, "\n" + report::findings_text(run.findings, style_for(stderr)));
    }
    if (run.program_status.value_or(0) != 0) {
        print(stderr, fmt::format("davsim: the program ended with status {}{}\n", *run.program_status,
                                  run.values_skipped ? ", which does not count without values" : ""));
    }
    if (fault) {
        print(stderr, fmt::format("davsim: internal fault: {}\n", *fault));
    }
    return fault || !has_files || !has_text ? InternalFault : run.failed() ? ProgramIsWrong : Fine;
}

int build_command(driver::RunOptions options) {
    Progress progress;
    options.progress = progress.reporter();
    driver::build(options);
    return Fine;
}

} // namespace davsim::cli

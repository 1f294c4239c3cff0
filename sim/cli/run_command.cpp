#include <cmath>

#include <fmt/core.h>

#include "base/error.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/outputs.h"
#include "report/findings.h"
#include "report/terminal.h"

namespace davsim::cli {

int run_command(RunCommand command) {
    // It passes any check of a range.
    if (std::isnan(command.run.timeout_seconds)) {
        throw InputError("--timeout takes a number of seconds");
    }
    check_outputs(command);
    command.run.schedules = !command.html_file.empty() || !command.perfetto_file.empty();
    command.run.counters = !command.msprof_dir.empty();
    Progress progress;
    command.run.progress = [&](std::string_view activity) { progress.show(activity); };
    const results::Run run = driver::run(command.run);
    progress.show("");

    write_outputs(command, run);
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

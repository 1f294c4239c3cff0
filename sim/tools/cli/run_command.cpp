#include <fmt/core.h>

#include "tools/cli/commands.h"
#include "tools/cli/console.h"
#include "tools/cli/outputs.h"
#include "tools/report/findings.h"
#include "tools/report/terminal.h"

namespace davsim::cli {

int run_command(RunCommand command) {
    check_outputs(command);
    command.run.schedules = !command.html_file.empty() || !command.perfetto_file.empty();
    command.run.counters = !command.msprof_dir.empty();
    Progress progress;
    command.run.progress = progress.reporter();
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
    options.progress = progress.reporter();
    driver::build(options);
    return Fine;
}

} // namespace davsim::cli

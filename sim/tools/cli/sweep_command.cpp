#include "common/base/error.h"
#include "tools/cli/commands.h"
#include "tools/cli/console.h"

namespace davsim::cli {

int sweep_command(sweep::SweepOptions options) {
    if (options.directory.empty()) {
        throw InputError("-o takes a directory");
    }
    Progress progress;
    options.style = style_for(stdout);
    options.progress = progress.reporter();
    options.notice = [](std::string_view text) { print(stderr, "davsim: " + report::printable(text) + "\n"); };
    const sweep::SweepOutcome outcome = sweep::run_sweep(options);
    print(stdout, outcome.text);
    if (!outcome.any_succeeded) {
        options.notice("no point succeeded; the first: " + outcome.first_cause);
    } else if (!outcome.any_qualifies) {
        options.notice("no point is within the limits");
    }
    return outcome.any_qualifies ? Fine : outcome.all_refused ? InputRefused : ProgramIsWrong;
}

} // namespace davsim::cli

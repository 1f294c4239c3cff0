#include <fmt/core.h>

#include "common/base/text.h"
#include "tools/cli/commands.h"
#include "tools/cli/console.h"
#include "tools/report/findings.h"

namespace davsim::cli {
namespace {

/// The command that repeats a trial. That is `run` for an error. An output that is partly unwritten fails only a
/// search, so without an error it is a search of one run.
std::string command_for(const driver::RunOptions& options, const search::Trial& trial) {
    std::vector<std::string> words{"davsim", results::has_error(trial.findings) ? "run" : "search",
                                   options.inputs.front()};
    const auto add = [&](const char* option, const std::vector<std::string>& values) {
        for (const std::string& value : values) {
            words.insert(words.end(), {option, value});
        }
    };
    add("--hw", std::vector(options.names_hardware ? 1 : 0, options.hardware));
    add("--set", options.overrides);
    add("-D", options.defines);
    add("-I", options.include_dirs);
    add("-l", options.libraries);
    add("-L", options.library_dirs);
    add("--cxx", std::vector(options.compiler.empty() ? 0 : 1, options.compiler));
    add("--param", options.parameters);
    add("--param", trial.parameters);
    add("--runs", std::vector<std::string>(results::has_error(trial.findings) ? 0 : 1, "1"));
    std::ranges::transform(words, words.begin(), shell_word);
    return join(words, " ");
}

std::string text_of(const driver::RunOptions& options, const search::Trial& trial) {
    return fmt::format("{}\nTo repeat it: {}\n", report::findings_text(trial.findings, style_for(stdout)),
                       report::printable(command_for(options, trial)));
}

std::string values_of(const search::Trial& trial) {
    return trial.parameters.empty() ? "the file's own values" : report::printable(join(trial.parameters, ", "));
}

} // namespace

int search_command(search::SearchOptions options) {
    Progress progress;
    options.run.progress = progress.reporter();
    const search::SearchOutcome outcome = search::search(options);
    progress.show("");
    if (outcome.refusals != 0) {
        print(stdout, fmt::format("{} of the values were refused before the launch, such as {}\n\n", outcome.refusals,
                                  report::printable(outcome.first_refusal)));
    }
    if (!outcome.first_failure || !outcome.smallest_failure) {
        print(stdout, fmt::format("No fault in {}.\n", report::counted(outcome.runs - outcome.refusals, "run")));
        if (!outcome.compares) {
            print(stdout, "No output's values were compared: give the launch file a 'reference'.\n");
        }
        if (const std::optional<search::Trial>& trial = outcome.first_warning) {
            print(stdout, fmt::format("The first new warning is at {}:\n\n{}", values_of(*trial),
                                      text_of(options.run, *trial)));
        }
        return Fine;
    }
    print(stdout,
          fmt::format("Run {} fails, at {}. After {} more, the smallest failure is at {}:\n\n", outcome.runs,
                      values_of(*outcome.first_failure), outcome.shrinking_runs, values_of(*outcome.smallest_failure)));
    print(stdout, text_of(options.run, *outcome.smallest_failure));
    return ProgramIsWrong;
}

} // namespace davsim::cli

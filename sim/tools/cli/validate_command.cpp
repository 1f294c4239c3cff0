#include <fmt/core.h>

#include "common/base/files.h"
#include "tools/cli/commands.h"
#include "tools/cli/console.h"
#include "tools/cli/outputs.h"
#include "tools/validate/output.h"

namespace davsim::cli {

int validate_command(const ValidateCommand& command) {
    const std::vector<validate::Case> cases = validate::load_cases(validate::installed_cases(), command.only);
    reserve_output_files({command.json_file});
    Progress progress;
    const std::vector<validate::Prediction> predictions = validate::predict(
        cases, {.overrides = command.overrides, .jobs = command.jobs, .progress = progress.reporter()});
    progress.show("");

    const validate::Accuracy accuracy = validate::accuracy_of(predictions);
    if (!command.json_file.empty()) {
        write_file(command.json_file, validate::accuracy_json(accuracy, command.overrides));
    }
    print(stdout, validate::accuracy_text(accuracy, style_for(stdout)));
    ExitStatus status = Fine;
    for (const validate::Prediction& one : predictions) {
        if (!one.failure.empty()) {
            print(stderr, fmt::format("\ndavsim: {} has no prediction: {}\n", one.of.id, one.failure));
            status = ProgramIsWrong;
        }
    }
    return status;
}

} // namespace davsim::cli

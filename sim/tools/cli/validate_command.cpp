// The two commands that read a cases file.
#include <fmt/core.h>

#include "common/base/files.h"
#include "tools/calibrate/output.h"
#include "tools/cli/commands.h"
#include "tools/cli/console.h"
#include "tools/cli/outputs.h"
#include "tools/validate/output.h"

namespace davsim::cli {
namespace {

ExitStatus report_failures(const std::vector<validate::Prediction>& predictions) {
    ExitStatus status = Fine;
    for (const validate::Prediction& one : predictions) {
        if (!one.failure.empty()) {
            print(stderr,
                  fmt::format("\ndavsim: {} has no prediction: {}\n", report::printable(one.of.id), one.failure));
            status = ProgramIsWrong;
        }
    }
    return status;
}

} // namespace

int validate_command(const ValidateCommand& command) {
    std::vector<validate::Case> cases = validate::load_cases(
        command.cases_file.empty() ? validate::installed_cases().string() : command.cases_file, command.only);
    for (validate::Case& one : cases) {
        one.chip = command.chip.empty() ? one.chip : command.chip;
    }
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
    return report_failures(predictions);
}

int calibrate_command(const CalibrateCommand& command) {
    const std::vector<validate::Case> cases = validate::load_cases(command.cases_file, command.only);
    reserve_output_files({command.output_file, command.json_file});
    Progress progress;
    const calibrate::Calibration calibration = calibrate::calibrate(
        cases, {{.overrides = command.overrides, .jobs = command.jobs, .progress = progress.reporter()},
                command.chip,
                command.keys,
                command.rounds});
    progress.show("");

    print(stdout, calibrate::calibration_text(calibration, style_for(stdout)));
    write_file(command.output_file, calibrate::hardware_file_text(calibration, command.output_file));
    if (!command.json_file.empty()) {
        write_file(command.json_file, calibrate::calibration_json(calibration));
    }
    return report_failures(calibration.failures);
}

} // namespace davsim::cli

// The commands. Each gives the exit status, and throws InputError where it refuses its input.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tools/driver/init.h"
#include "tools/driver/run.h"
#include "tools/grade/watch.h"
#include "tools/search/search.h"
#include "tools/sweep/sweep.h"

namespace davsim::cli {

enum ExitStatus { Fine = 0, ProgramIsWrong = 1, InputRefused = 2, InternalFault = 3 };

struct RunCommand {
    driver::RunOptions run;
    std::string json_file;
    std::string html_file;
    std::string perfetto_file;
    std::string msprof_dir;
};

struct CompareCommand {
    std::vector<std::string> reports;
    std::optional<double> max_slowdown_percent;
    std::string json_file;
    std::string html_file;
};

struct HardwareCommand {
    std::string chip; ///< Empty to list them
    std::vector<std::string> overrides;
    bool describe_keys = false;
};

struct ValidateCommand {
    std::string cases_file; ///< Empty for the one that comes with davsim
    std::string chip;       ///< In place of each case's own; to `calibrate`, the base
    std::string only;       ///< A regular expression for the cases' ids
    std::vector<std::string> overrides;
    unsigned jobs = 0; ///< 0 for one on each processor
    std::string json_file;
};

struct CalibrateCommand : ValidateCommand {
    std::string output_file;
    std::string keys; ///< A regular expression
    unsigned rounds = 8;
};

struct LessonCommand {
    std::string name; ///< Or a lesson's folder. Empty to list them
    std::string chip; ///< Empty for the lesson's own
    std::vector<std::string> overrides;
    bool skips_sweeps = false;
    std::string json_file;
    std::string html_file;
    std::optional<std::string> copy_folder;
    bool omits_solution = false;
    std::optional<std::string> answer_file;
    grade::Limits limits;
};

struct GradeCommand {
    std::string lesson; ///< A name or a folder
    std::vector<std::string> paths;
    std::string csv_file;
    bool skips_sandbox = false;
    grade::Limits limits;
    uint64_t seed = 0; ///< 0 for a fresh one
};

int run_command(RunCommand command);
int build_command(driver::RunOptions options);
int init_command(driver::InitOptions options);
int search_command(search::SearchOptions options);
int sweep_command(sweep::SweepOptions options);
int lesson_command(const LessonCommand& command);
int grade_command(const GradeCommand& command);
int grade_step_command();
int hardware_command(const HardwareCommand& command);
int validate_command(const ValidateCommand& command);
int calibrate_command(const CalibrateCommand& command);
int compare_command(const CompareCommand& command);

/// Reads the command line and runs the command that it names.
int dispatch(int argc, char** argv);

} // namespace davsim::cli

// The command line. CLI11 is slow to compile, so this file only fills in the commands' structs.
#include <algorithm>
#include <cmath>
#include <span>

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include "common/base/error.h"
#include "common/base/paths.h"
#include "common/base/text.h"
#include "common/config/quantity.h"
#include "tools/cli/commands.h"
#include "tools/cli/logging.h"
#include "tools/grade/step.h"

namespace davsim::cli {
namespace {

constexpr double most_timeout_seconds = 1e7;
constexpr unsigned most_validate_jobs = 256;
constexpr unsigned most_rounds = 100;
constexpr unsigned most_sweep_jobs = 1000;
constexpr uint64_t least_memory_limit_bytes = 64 * MiB;
constexpr uint64_t most_memory_limit_bytes = 256 * GiB;

MemoryLimit memory_limit_of(const std::string& text) {
    double bytes = 0;
    try {
        bytes = config::parse_quantity(text, config::Unit::Bytes);
    } catch (const InputError& error) {
        throw CLI::ValidationError("--memory-limit", error.what());
    }
    if (bytes < least_memory_limit_bytes || bytes > most_memory_limit_bytes) {
        throw CLI::ValidationError("--memory-limit", "it takes a size from " + format_bytes(least_memory_limit_bytes) +
                                                         " to " + format_bytes(most_memory_limit_bytes));
    }
    return {static_cast<uint64_t>(bytes)};
}

/// Each use takes one value, so that it cannot swallow the input that follows.
void add_list(CLI::App& app, const char* name, std::vector<std::string>& values, const char* type, const char* help) {
    app.add_option(name, values, help)->type_name(type)->allow_extra_args(false);
}

void add_examples(CLI::App& app, const std::vector<std::string>& commands) {
    app.footer("Examples:\n  davsim " + join(commands, "\n  davsim "));
}

/// For commands that name the examples that come with davsim.
void add_examples_with_files(CLI::App& app, const std::vector<std::string>& commands) {
    add_examples(app, commands);
    app.footer(app.get_footer() + "\nThey run in a copy of " + (data_dir() / "kernels/examples").string());
}

void add_compile_options(CLI::App& app, driver::RunOptions& options) {
    app.add_option("--hw", options.hardware, "A chip from `davsim hw`, or a hardware file")
        ->type_name("NAME|FILE")
        ->each([&options](const std::string&) { options.names_hardware = true; });
    add_list(app, "--set", options.overrides, "KEY=VALUE", "Change one hardware key");
    add_list(app, "-D", options.defines, "NAME[=VALUE]", "Define a macro");
    add_list(app, "-I", options.include_dirs, "DIR", "Look for headers here too");
    app.add_option("--cxx", options.compiler, "Compile the host's code with this g++ or clang++")
        ->type_name("COMPILER");
}

void add_build_options(CLI::App& app, driver::RunOptions& options, const char* inputs) {
    app.add_option("INPUT", options.inputs, inputs)->required()->type_name("");
    add_compile_options(app, options);
    add_list(app, "-l", options.libraries, "NAME", "Link the host's code to this library");
    add_list(app, "-L", options.library_dirs, "DIR", "Look for libraries here too");
    add_list(app, "--param", options.parameters, "NAME=VALUE", "Change one parameter of the launch file");
}

CLI::App& add_init_command(CLI::App& parent, driver::InitOptions& options) {
    CLI::App& init = *parent.add_subcommand("init", "Write a launch file for a kernel or an operator, or a starter");
    init.add_option("PATH", options.build.inputs, "A source, an operator's directory, or a place for a starter")
        ->required()
        ->expected(1)
        ->type_name("");
    init.add_option("--entry,--op", options.name, "Only this kernel or operator")->type_name("NAME");
    init.add_option("--new-operator", options.new_operator, "Start an operator project with this name, and its test")
        ->type_name("NAME");
    init.add_option("-o,--output", options.output, "Write this launch file, not one beside the source")
        ->type_name("FILE");
    add_compile_options(init, options.build);
    add_examples_with_files(init, {"init my_first_kernel", "init scale.cpp -o my_scale.yaml", "init clamp/",
                                   "init my_op --new-operator MyOp"});
    return init;
}

void add_timeout_option(CLI::App& app, driver::RunOptions& options, double seconds) {
    options.timeout_seconds = seconds;
    app.add_option("--timeout", options.timeout_seconds,
                   fmt::format("Stop the run after this long ({}; 0 for never)", seconds))
        ->check(CLI::Range(0.0, most_timeout_seconds).description(""))
        // Range lets NaN through.
        ->check([](const std::string& text) -> std::string {
            return std::isnan(std::strtod(text.c_str(), nullptr)) ? "it takes a number of seconds" : "";
        })
        ->type_name("SECONDS");
}

void add_run_options(CLI::App& app, driver::RunOptions& options) {
    add_build_options(app, options, "Ascend C sources (.asc, .cpp), a launch file (.yaml) or a trace (.dvt)");
    add_timeout_option(app, options, sweep::default_timeout_seconds);
    app.add_option_function<std::string>(
           "--memory-limit", [&options](const std::string& text) { options.memory_limit = memory_limit_of(text); },
           "For traces, results and held-back output (4GiB)")
        ->type_name("SIZE");
    app.add_flag("--timing-only", options.timing_only, "Skip arithmetic and bulk data; the times are the same");
    app.add_flag("--cold", options.cold, "Empty L2 and the instruction caches before each launch");
    app.add_option("--warmup", options.warmup, "Time each launch N times first, to fill L2; no effect with --cold")
        ->check(CLI::Range(0U, sweep::most_warmups).description(""))
        ->type_name("N");
    app.add_flag_callback(
        "--no-check", [&options] { options.check = false; }, "Do not look for races or undefined bytes");
    app.add_flag_callback(
        "--no-advice", [&options] { options.advice = false; }, "Do not look for what would be faster");
    app.add_flag_callback(
        "--no-auto-sync", [&options] { options.auto_sync = false; }, "As a build with --cce-auto-sync=off");
}

CLI::App& add_run_command(CLI::App& parent, RunCommand& command) {
    CLI::App& app = *parent.add_subcommand("run", "Compile a program, run it, and time its kernels");
    add_run_options(app, command.run);
    app.add_option("--json", command.json_file, "Write the report as JSON")->type_name("FILE");
    app.add_option("--html", command.html_file, "Write the report as a web page, with a timeline")->type_name("FILE");
    app.add_option("--perfetto", command.perfetto_file, "Write a trace for ui.perfetto.dev")->type_name("FILE");
    app.add_option("--msprof", command.msprof_dir, "Write the CSV files of `msprof op`")->type_name("DIR");
    app.add_option("--record", command.run.record_file, "Write the trace, which `davsim run` can time again")
        ->type_name("FILE.dvt");
    app.add_flag("--gdb", command.run.gdb, "Run the program in gdb")->excludes("--timing-only");
    add_examples_with_files(app, {"run add.asc", "run add.asc --html report.html",
                                  "run add.asc -D BUFFERS=1 --set l2.size=96MiB --json report.json",
                                  "run add.asc --record add.dvt && davsim run add.dvt --set dram.bandwidth=800GB/s",
                                  "run scale.yaml --param rows=64", "run add.asc -- arguments for its main"});
    return app;
}

CLI::App& add_build_command(CLI::App& parent, driver::RunOptions& options) {
    CLI::App& app = *parent.add_subcommand("build", "Compile only");
    add_build_options(app, options, "Ascend C sources, a launch file, or an operator's directory");
    add_examples_with_files(app, {"build scale.cpp", "build clamp/ -D DTYPE_X=float -D DTYPE_Y=float"});
    return app;
}

CLI::App& add_search_command(CLI::App& parent, search::SearchOptions& options) {
    constexpr double timeout_seconds = 60;
    CLI::App& app = *parent.add_subcommand("search", "Look for a shape at which a launch file's kernel fails");
    add_build_options(app, options.run, "A launch file with `ranges`");
    add_timeout_option(app, options.run, timeout_seconds);
    app.add_option("--runs", options.most_runs, "Give up after this many (200)")
        ->check(CLI::Range(1U, 100'000U).description(""))
        ->type_name("N");
    add_examples_with_files(app, {"search clamp.yaml", "search scale.yaml --param type=float32 --runs 50"});
    return app;
}

CLI::App& add_compare_command(CLI::App& parent, CompareCommand& command) {
    CLI::App& app = *parent.add_subcommand("compare", "Set the reports of several versions side by side");
    app.add_option("REPORT", command.reports, "Files from `davsim run --json` or `--html`; the first is the baseline")
        ->required()
        ->type_name("");
    app.add_option_function<std::string>(
           "--max-slowdown",
           [&command](const std::string& text) {
               const std::string number(trim(text.ends_with('%') ? text.substr(0, text.size() - 1) : text));
               double percent = 0;
               if (!CLI::detail::lexical_cast(number, percent) || !std::isfinite(percent) || percent < 0) {
                   throw CLI::ValidationError("--max-slowdown", "it takes a percentage of 0 or more, such as 5");
               }
               command.max_slowdown_percent = percent;
           },
           "End with status 1 if a later report is this much slower than the first, or failed")
        ->type_name("PERCENT");
    app.add_option("--json", command.json_file, "Write the comparison as JSON")->type_name("FILE");
    app.add_option("--html", command.html_file, "Write it as a web page")->type_name("FILE");
    add_examples_with_files(app, {"run add.asc -D BUFFERS=1 --json single.json", "run add.asc --json double.json",
                                  "compare single.json double.json --max-slowdown 5 --html both.html"});
    return app;
}

CLI::App& add_hardware_command(CLI::App& parent, HardwareCommand& command) {
    CLI::App& app = *parent.add_subcommand("hw", "List the chips, or show one with its peaks");
    app.add_option("CHIP", command.chip, "A chip's name or a hardware file")->type_name("");
    add_list(app, "--set", command.overrides, "KEY=VALUE", "Change one hardware key");
    app.add_flag("--keys", command.describe_keys, "Say what each key means");
    add_examples(app, {"hw", "hw --keys", "hw ascend910b1 --set cores.count=8 --set name=small > small.yaml"});
    return app;
}

void add_case_options(CLI::App& app, ValidateCommand& command) {
    app.add_option("--only", command.only, "Only the cases whose id matches")->type_name("REGEX");
    add_list(app, "--set", command.overrides, "KEY=VALUE", "Change one hardware key, on every chip");
    app.add_option("--jobs", command.jobs, "Run this many at once (one on each processor)")
        ->check(CLI::Range(1U, most_validate_jobs).description(""))
        ->type_name("N");
    app.add_option("--json", command.json_file, "Write the comparison as JSON")->type_name("FILE");
}

CLI::App& add_validate_command(CLI::App& parent, ValidateCommand& command) {
    CLI::App& app = *parent.add_subcommand("validate", "Predict kernels that were measured on chips, and compare");
    app.add_option("CASES", command.cases_file, "Programs with measured times (those that come with davsim)")
        ->type_name("");
    app.add_option("--hw", command.chip, "This chip in place of each case's own")->type_name("NAME|FILE");
    add_case_options(app, command);
    add_examples(app, {"validate", "validate --only 'copy_gm2ub.s[34]' --set dram.latency=150ns"});
    return app;
}

CLI::App& add_calibrate_command(CLI::App& parent, CalibrateCommand& command) {
    CLI::App& app = *parent.add_subcommand("calibrate", "Fit hardware keys to times that were measured on a chip");
    app.add_option("CASES", command.cases_file, "A YAML file of programs with measured times")
        ->required()
        ->type_name("");
    app.add_option("-o,--output", command.output_file, "Write this hardware file")
        ->required()
        ->check([](const std::string& name) { return name.empty() ? "it takes a file's name" : ""; })
        ->type_name("FILE");
    app.add_option("--base", command.chip, "The chip to start from and extend (that of most cases)")
        ->type_name("NAME|FILE");
    app.add_option("--keys", command.keys, "Fit the keys that match (the continuous ones that are fitted or assumed)")
        ->type_name("REGEX");
    app.add_option("--rounds", command.rounds, "Try at most this many sets of values (8)")
        ->check(CLI::Range(1U, most_rounds).description(""))
        ->type_name("N");
    add_case_options(app, command);
    add_examples(app, {"calibrate " + (data_dir() / "kernels/silicon/cases.yaml").string() +
                       " -o mine.yaml --only elemwise --keys '^vector'"});
    return app;
}

void add_limit_options(CLI::App& app, grade::Limits& limits) {
    app.add_option("--timeout", limits.seconds, "For compiling an answer, and for each of its runs (20)")
        ->check([](const std::string& text) -> std::string {
            return std::strtod(text.c_str(), nullptr) > 0 ? "" : "it takes a number of seconds above 0";
        })
        ->type_name("SECONDS");
    app.add_option_function<std::string>(
           "--memory-limit", [&limits](const std::string& text) { limits.memory_bytes = memory_limit_of(text).bytes; },
           "Likewise (2GiB)")
        ->type_name("SIZE");
}

CLI::App& add_grade_command(CLI::App& parent, GradeCommand& command) {
    CLI::App& app = *parent.add_subcommand("grade", "Grade a class's answers to a lesson's exercise, in a sandbox");
    app.add_option("LESSON", command.lesson, "A lesson's name or folder")->required()->type_name("");
    app.add_option("PATH", command.paths, "Answers, and folders of them")->required()->type_name("");
    app.add_option("--csv", command.csv_file, "Write a row for each answer: file, passed, reason")->type_name("FILE");
    add_limit_options(app, command.limits);
    app.add_option("--seed", command.seed, "The inputs of an earlier grading, in place of fresh ones")
        ->check(CLI::Range(uint64_t{1}, UINT64_MAX).description(""))
        ->type_name("N");
    app.add_flag("--no-sandbox", command.skips_sandbox, "Let the answers read and change your files");
    add_examples(app, {"lesson vectorize --copy class/ann --no-solution", "grade vectorize class --csv marks.csv"});
    return app;
}

CLI::App& add_lesson_command(CLI::App& parent, LessonCommand& lesson) {
    CLI::App& app = *parent.add_subcommand("lesson", "List the course's lessons, or run one");
    CLI::Option* name = app.add_option("NAME", lesson.name, "A lesson's name or folder")->type_name("");
    app.add_option("--hw", lesson.chip, "Another chip than the lesson's own")->type_name("NAME|FILE");
    add_list(app, "--set", lesson.overrides, "KEY=VALUE", "Change one hardware key");
    app.add_flag("--no-sweeps", lesson.skips_sweeps, "Run only the versions");
    app.add_option("--json", lesson.json_file, "Write the results, the list or the grade as JSON")->type_name("FILE");
    app.add_option("--html", lesson.html_file, "Write the results as a web page")->type_name("FILE");
    CLI::Option* copy = app.add_option("--copy", lesson.copy_folder, "Write the exercise: starter, check and solution");
    CLI::Option* check = app.add_option("--check", lesson.answer_file, "Grade an answer to the exercise");
    copy->type_name("DIR")->needs(name)->excludes("--json", "--check");
    check->type_name("FILE")->needs(name);
    app.add_flag("--no-solution", lesson.omits_solution, "Leave the solution out of the copy")->needs(copy);
    add_limit_options(app, lesson.limits);
    for (const char* limit : {"--timeout", "--memory-limit"}) {
        app.get_option(limit)->needs(check);
    }
    for (const char* of_a_run : {"--hw", "--set", "--no-sweeps", "--html"}) {
        app.get_option(of_a_run)->needs(name)->excludes(copy)->excludes(check);
    }
    add_examples(app, {"lesson", "lesson double-buffer --hw ascend910b1 --html lesson.html",
                       "lesson double-buffer --copy homework", "lesson double-buffer --check homework/solution.asc"});
    return app;
}

CLI::App& add_sweep_command(CLI::App& parent, sweep::SweepOptions& sweep) {
    CLI::App& app = *parent.add_subcommand("sweep", "Run a program on many configurations, and find the best");
    sweep::Request& request = sweep.request;
    add_run_options(app, request.run);
    app.get_option("INPUT")->required(false);
    app.get_option("--warmup")->each([&request](const std::string&) { request.names_warmup = true; });
    app.add_option("-o,--output", sweep.directory, "Where results go. The same command resumes there")
        ->required()
        ->type_name("DIR");
    add_list(app, "--vary", request.vary, "KEY=A,B,C", "A hardware key, hw, define.NAME or param.NAME");
    app.add_option("--plan", request.plan_file,
                   "A plan's file, or suite, edge-8w, l2-cliff, bandwidth-cores or gemm-tiles")
        ->type_name("FILE");
    app.add_option("--kernel", request.kernel, "Count only this kernel's launches")->type_name("NAME");
    app.add_option("--minimize", request.minimize,
                   "What the best has least of: time_us, total_us, energy_j, power_w, area_mm2, dram_utilization")
        ->type_name("COLUMN");
    add_list(app, "--limit", request.limits, "COLUMN=MAX", "A point over it cannot be the best: power_w=8W");
    add_list(app, "--for-each", request.for_each, "KEY", "Find a best point for each value of this varied key");
    app.add_option("--jobs", sweep.jobs, "Worker processes (one on each processor), or Slurm's tasks (32)")
        ->check(CLI::Range(1U, most_sweep_jobs).description(""))
        ->type_name("N");
    CLI::Option* slurm = app.add_flag("--slurm", sweep.slurm, "Run the points as a Slurm job array");
    add_list(app, "--sbatch", sweep.sbatch_options, "OPTION", "Pass this to sbatch: --sbatch=--partition=cpu");
    app.get_option("--sbatch")->needs(slurm);
    // Only davsim's own job script passes this, and the empty group hides it from the help.
    app.add_option("--slurm-task", sweep.task_store)->group("");
    add_examples_with_files(
        app, {"sweep add.asc -o l2 --warmup 1 --vary l2.size=2MiB,4MiB,8MiB",
              "sweep gemm.asc -o tiles --vary define.TILE_M=64,128 --vary define.TILE_N=64,128,256",
              "sweep gemm.asc -o small --vary cores.count=2,4,8 --minimize energy_j --limit area_mm2=550",
              "sweep --plan l2-cliff -o cliff"});
    return app;
}

} // namespace

int dispatch(int argc, char** argv) {
    CLI::App app{"davsim runs Ascend C kernels without an NPU, and says how long they would take and why.", "davsim"};
    app.set_version_flag("--version", "davsim " DAVSIM_VERSION);
    app.add_flag_callback("-v,--verbose", log_verbosely, "Log each step on stderr");
    app.fallthrough();
    app.require_subcommand(0, 1);
    add_examples(app, {"run " + (data_dir() / "kernels/examples/add.asc").string(), "lesson double-buffer",
                       "init my_first_kernel", "run --help"});
    app.footer(app.get_footer() +
               "\n\nExit status: 0 fine, 1 the program is wrong, 2 the input was refused, 3 a fault in davsim.");

    RunCommand run;
    driver::RunOptions build;
    driver::InitOptions init;
    sweep::SweepOptions sweep{.arguments = {argv + 1, argv + argc}};
    search::SearchOptions search;
    CompareCommand compare;
    LessonCommand lesson;
    GradeCommand grading;
    HardwareCommand hardware;
    ValidateCommand validate;
    CalibrateCommand calibrate;
    const std::pair<const CLI::App&, std::function<int()>> commands[] = {
        {add_run_command(app, run), [&] { return run_command(run); }},
        {add_build_command(app, build), [&] { return build_command(build); }},
        {add_init_command(app, init), [&] { return init_command(init); }},
        {add_sweep_command(app, sweep), [&] { return sweep_command(sweep); }},
        {add_search_command(app, search), [&] { return search_command(search); }},
        {add_compare_command(app, compare), [&] { return compare_command(compare); }},
        {add_lesson_command(app, lesson), [&] { return lesson_command(lesson); }},
        {add_grade_command(app, grading), [&] { return grade_command(grading); }},
        {*app.add_subcommand(grade::step_command)->group(""), grade_step_command},
        {add_hardware_command(app, hardware), [&] { return hardware_command(hardware); }},
        {add_validate_command(app, validate), [&] { return validate_command(validate); }},
        {add_calibrate_command(app, calibrate), [&] { return calibrate_command(calibrate); }},
    };

    // What follows `--` is the program's, whatever it looks like.
    const std::span arguments(argv, argc);
    const auto separator = std::ranges::find(arguments, std::string_view("--"));
    run.run.program_arguments.assign(separator + (separator != arguments.end() ? 1 : 0), arguments.end());
    sweep.request.run.program_arguments = run.run.program_arguments;
    try {
        app.parse(static_cast<int>(separator - arguments.begin()), argv);
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? Fine : InputRefused;
    }
    for (const auto& [command, start] : commands) {
        if (!command) {
            continue;
        }
        if (!run.run.program_arguments.empty() && command.get_name() != "run" && command.get_name() != "sweep") {
            throw InputError(command.get_name() + " takes no program arguments after --: only run and sweep do");
        }
        return start();
    }
    throw InputError("name a command\n\n" + app.help());
}

} // namespace davsim::cli

// The command line. CLI11 is slow to compile, so this file only fills in the commands' structs.
#include <algorithm>
#include <span>

#include <CLI/CLI.hpp>

#include "base/error.h"
#include "cli/commands.h"
#include "cli/lesson_command.h"
#include "cli/logging.h"
#include "cli/sweep_command.h"

namespace davsim::cli {
namespace {

constexpr double default_timeout_seconds = 600;
constexpr double most_timeout_seconds = 1e7;
constexpr uint32_t most_warmups = 100;
constexpr unsigned most_validate_jobs = 256;
constexpr unsigned most_sweep_jobs = 1000;

/// Each use takes one value, so that it cannot swallow the input that follows.
void add_list(CLI::App& app, const char* name, std::vector<std::string>& values, const char* type, const char* help) {
    app.add_option(name, values, help)->type_name(type)->allow_extra_args(false);
}

void add_compile_options(CLI::App& app, driver::RunOptions& options) {
    app.add_option("--hw", options.hardware, "A chip from `davsim hw`, or a hardware file")
        ->type_name("NAME|FILE")
        ->each([&options](const std::string&) { options.names_hardware = true; });
    add_list(app, "--set", options.overrides, "KEY=VALUE", "Change one hardware key");
    add_list(app, "-D", options.defines, "NAME[=VALUE]", "Define a macro");
    add_list(app, "-I", options.include_dirs, "DIR", "Look for headers here too");
    app.add_option("--cxx", options.compiler, "Compile with this g++ or clang++")->type_name("COMPILER");
}

void add_build_options(CLI::App& app, driver::RunOptions& options) {
    app.add_option("INPUT", options.inputs, "Ascend C sources (.asc, .cpp), a launch file (.yaml) or a trace (.dvt)")
        ->required()
        ->type_name("");
    add_compile_options(app, options);
    add_list(app, "--param", options.parameters, "NAME=VALUE", "Change one parameter of the launch file");
}

CLI::App& add_init(CLI::App& app, driver::InitOptions& options) {
    CLI::App& init = *app.add_subcommand("init", "Write a launch file for a kernel or an operator, or a starter");
    init.add_option("PATH", options.build.inputs, "A source, an operator's directory, or a place for a starter")
        ->required()
        ->expected(1)
        ->type_name("");
    init.add_option("--entry,--op", options.name, "Only this kernel or operator")->type_name("NAME");
    init.add_option("-o", options.output, "Write this launch file, not one beside the source")->type_name("FILE");
    add_compile_options(init, options.build);
    init.footer(
        "Examples:\n  davsim init my_first_kernel\n  davsim init softmax.cpp\n  davsim init AddCustom/ -o add.yaml");
    return init;
}

void add_run_options(CLI::App& app, driver::RunOptions& options) {
    add_build_options(app, options);
    options.timeout_seconds = default_timeout_seconds;
    app.add_option("--timeout", options.timeout_seconds, "Stop the run after this long (600; 0 for never)")
        ->check(CLI::Range(0.0, most_timeout_seconds).description(""))
        ->type_name("SECONDS");
    app.add_flag("--timing-only", options.timing_only, "Skip arithmetic and bulk data; the times are the same");
    app.add_flag("--cold", options.cold, "Empty L2 before each launch");
    app.add_option("--warmup", options.warmup, "Time each launch N times first")
        ->check(CLI::Range(0U, most_warmups).description(""))
        ->type_name("N");
    app.add_flag_callback(
        "--no-check", [&options] { options.check = false; }, "Do not look for races or undefined bytes");
    app.add_flag_callback(
        "--no-advice", [&options] { options.advice = false; }, "Do not look for what would be faster");
    app.add_flag_callback(
        "--no-auto-sync", [&options] { options.auto_sync = false; }, "As a build with --cce-auto-sync=off");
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
    for (const char* of_a_run : {"--hw", "--set", "--no-sweeps", "--html"}) {
        app.get_option(of_a_run)->needs(name)->excludes(copy)->excludes(check);
    }
    app.footer("Examples:\n"
               "  davsim lesson\n"
               "  davsim lesson double-buffer --hw ascend910b1 --html lesson.html\n"
               "  davsim lesson double-buffer --copy homework && homework/check");
    return app;
}

CLI::App& add_sweep_command(CLI::App& parent, sweep::SweepOptions& sweep) {
    CLI::App& app = *parent.add_subcommand("sweep", "Run a program on many configurations, and find the best");
    sweep::Request& request = sweep.request;
    add_run_options(app, request.run);
    app.get_option("INPUT")->required(false);
    app.add_option("-o,--output", sweep.directory, "Where results go. The same command resumes there")
        ->required()
        ->type_name("DIR");
    add_list(app, "--vary", request.vary, "KEY=A,B,C", "A hardware key, hw, define.NAME or param.NAME");
    app.add_option("--plan", request.plan_file, "A plan's file, or l2-cliff, bandwidth-cores or gemm-tiles")
        ->type_name("FILE");
    app.add_option("--kernel", request.kernel, "Count only this kernel's launches")->type_name("NAME");
    app.add_option("--jobs", sweep.jobs, "Worker processes (one on each processor), or Slurm's tasks (32)")
        ->check(CLI::Range(1U, most_sweep_jobs).description(""))
        ->type_name("N");
    CLI::Option* slurm = app.add_flag("--slurm", sweep.slurm, "Run the points as a Slurm job array");
    add_list(app, "--sbatch", sweep.sbatch_options, "OPTION", "Pass this to sbatch: --sbatch=--partition=cpu");
    app.get_option("--sbatch")->needs(slurm);
    app.add_option("--slurm-task", sweep.task_store)->group("");
    app.footer("Examples:\n"
               "  davsim sweep add.asc -o l2 --warmup 1 --vary l2.size=2MiB,4MiB,8MiB\n"
               "  davsim sweep gemm.asc -o tiles --vary define.TILE_M=64,128 --vary define.TILE_N=64,128,256\n"
               "  davsim sweep --plan l2-cliff -o cliff");
    return app;
}

} // namespace

int dispatch(int argc, char** argv) {
    CLI::App app{"davsim runs Ascend C kernels without an NPU, and says how long they would take and why.", "davsim"};
    app.set_version_flag("--version", "davsim " DAVSIM_VERSION);
    app.add_flag_callback("-v,--verbose", log_verbosely, "Log each step on stderr");
    app.fallthrough();
    app.require_subcommand(0, 1);
    app.footer("Exit status: 0 fine, 1 the program is wrong, 2 the input was refused, 3 a fault in davsim.");

    RunCommand run;
    CLI::App& run_app = *app.add_subcommand("run", "Compile a program, run it, and time its kernels");
    add_run_options(run_app, run.run);
    run_app.add_option("--json", run.json_file, "Write the report as JSON")->type_name("FILE");
    run_app.add_option("--html", run.html_file, "Write the report as a web page, with a timeline")->type_name("FILE");
    run_app.add_option("--perfetto", run.perfetto_file, "Write a trace for ui.perfetto.dev")->type_name("FILE");
    run_app.add_option("--msprof", run.msprof_dir, "Write the CSV files of `msprof op`")->type_name("DIR");
    run_app.add_option("--record", run.run.record_file, "Write the trace, which `davsim run` can time again")
        ->type_name("FILE.dvt");
    run_app.add_flag("--gdb", run.run.gdb, "Run the program in gdb")->excludes("--timing-only");
    run_app.footer("Examples:\n"
                   "  davsim run add.asc\n"
                   "  davsim run add.asc --html report.html\n"
                   "  davsim run add.asc -D BUFFERS=1 --set l2.size=96MiB --json report.json\n"
                   "  davsim run add.asc --record add.dvt && davsim run add.dvt --set dram.bandwidth=800GB/s\n"
                   "  davsim run scale.yaml --param rows=64\n"
                   "  davsim run kernel.cpp main.cpp -- arguments for main");

    driver::RunOptions build;
    CLI::App& build_app = *app.add_subcommand("build", "Compile only");
    add_build_options(build_app, build);
    build_app.footer("Examples:\n  davsim build kernel.cpp --cxx clang++\n"
                     "  davsim build AddCustom/ -D DTYPE_X=float");

    std::vector<std::string> reports;
    CLI::App& compare_app = *app.add_subcommand("compare", "Set the reports of several versions side by side");
    compare_app.add_option("REPORT", reports, "Files from `davsim run --json`; the first is the baseline")
        ->required()
        ->type_name("");
    compare_app.footer("Example:\n"
                       "  davsim run add.asc -D BUFFERS=1 --json single.json\n"
                       "  davsim run add.asc -D BUFFERS=2 --json double.json\n"
                       "  davsim compare single.json double.json");

    driver::InitOptions init;
    const CLI::App& init_app = add_init(app, init);

    HardwareCommand hardware;
    CLI::App& hardware_app = *app.add_subcommand("hw", "List the chips, or show one with its peaks");
    hardware_app.add_option("CHIP", hardware.chip, "A chip's name or a hardware file")->type_name("");
    add_list(hardware_app, "--set", hardware.overrides, "KEY=VALUE", "Change one hardware key");
    hardware_app.add_flag("--keys", hardware.describe_keys, "Say what each key means");
    hardware_app.footer("Examples:\n  davsim hw\n  davsim hw ascend910b1 --set cores.count=8 > small.yaml");

    ValidateCommand validate;
    CLI::App& validate_app =
        *app.add_subcommand("validate", "Predict kernels that were measured on chips, and compare");
    validate_app.add_option("--only", validate.only, "Only the cases whose id matches")->type_name("REGEX");
    add_list(validate_app, "--set", validate.overrides, "KEY=VALUE", "Change one hardware key, on every chip");
    validate_app.add_option("--jobs", validate.jobs, "Run this many at once (one on each processor)")
        ->check(CLI::Range(1U, most_validate_jobs).description(""))
        ->type_name("N");
    validate_app.add_option("--json", validate.json_file, "Write the comparison as JSON")->type_name("FILE");
    validate_app.footer("Examples:\n  davsim validate\n  davsim validate --only '^copy' --set dram.latency=150ns");

    LessonCommand lesson;
    const CLI::App& lesson_app = add_lesson_command(app, lesson);

    sweep::SweepOptions sweep{.arguments = {argv + 1, argv + argc}};
    const CLI::App& sweep_app = add_sweep_command(app, sweep);

    const std::span arguments(argv, argc);
    const auto separator = std::ranges::find(arguments, std::string_view("--"));
    run.run.program_arguments.assign(std::min(separator + 1, arguments.end()), arguments.end());
    try {
        app.parse(static_cast<int>(separator - arguments.begin()), argv);
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? Fine : InputRefused;
    }

    if (run_app) {
        return run_command(std::move(run));
    }
    if (sweep_app) {
        sweep.request.run.program_arguments = run.run.program_arguments;
        return sweep_command(std::move(sweep));
    }
    if (build_app) {
        return build_command(std::move(build));
    }
    if (compare_app) {
        return compare_command(reports);
    }
    if (init_app) {
        return init_command(std::move(init));
    }
    if (hardware_app) {
        return hardware_command(hardware);
    }
    if (lesson_app) {
        if (separator != arguments.end()) {
            throw InputError("a lesson takes no program arguments: give them to one version, with `davsim run`");
        }
        return lesson_command(lesson);
    }
    if (validate_app) {
        return validate_command(validate);
    }
    throw InputError("name a command\n\n" + app.help());
}

} // namespace davsim::cli

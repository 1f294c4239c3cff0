// The benchmark's workloads, and what they share.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "bench/measure.h"
#include "support/paths.h"

namespace davsim::bench {

constexpr unsigned repeats = 3;

struct Target {
    std::string_view figure;
    double measured = 0;
    double limit = 0;
};

struct Result {
    Cost cost;
    std::string baseline_name;
    Cost baseline;
    std::vector<Target> targets;
    std::vector<std::string> notes; ///< Figures that have no target
};

inline std::string example(const char* name) { return test::source_dir() / "kernels/examples" / name; }
inline std::string fixture(const char* name) { return test::source_dir() / "tests/bench/fixtures" / name; }

/// The `davsim` that the workloads run.
inline std::string measured_command = test::binary_dir() / "bin/davsim";

inline Command davsim(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), measured_command);
    return {.arguments = std::move(arguments)};
}

/// The cost of `davsim run` on a program that is compiled first.
inline Cost run_cost(const std::vector<std::string>& program, const std::vector<std::string>& options = {},
                     unsigned runs = repeats) {
    Command command = davsim({"build"});
    command.arguments.insert(command.arguments.end(), program.begin(), program.end());
    measure(command, 1);
    command.arguments[1] = "run";
    command.arguments.insert(command.arguments.end(), options.begin(), options.end());
    return measure(command, runs);
}

/// For a workload at ten times the work.
inline Result growth(const Cost& small, const Cost& large) {
    return {large,
            "a tenth of the work",
            small,
            {{"times the baseline's time", large.wall_seconds / small.wall_seconds, 12},
             {"times its memory", double(large.peak_bytes) / double(small.peak_bytes), 12}}};
}

// energy.cpp
Result energy_account();
// python.cpp
Result python_call();
Result decoder_layer();
Result large_attention();
Result large_files();

// large_runs.cpp
Result large_gemm();
Result large_add();
Result timing_only_gemm();
Result large_gemm_growth();
Result large_add_growth();
Result timing_only_growth();

// retiming.cpp
Result retiming();
Result retiming_growth();

// short_runs.cpp
Result short_compilation();
Result cached_run();
Result edited_add();
Result edited_attention();
Result small_launches();

// checks.cpp
Result checking_add();
Result checking_gemm();
Result checking_growth();

// sweeps.cpp
Result sweep_points();
Result sweep_workers();
Result sweep_memory();
Result sweep_front();
Result sweep_suite();

// Each in a file of its own.
Result million_threads();
Result register_gelu();
Result sixty_answers();
Result large_page();
Result analysis_and_advice();
Result whole_validation();

} // namespace davsim::bench

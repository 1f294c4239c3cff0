// davsim's speed targets, each beside its baseline. `bench [--beside DAVSIM] [NAME...]` runs the workloads named,
// or all. With `--beside`, it also runs each with that other build of the command.
#include <algorithm>
#include <filesystem>
#include <stdexcept>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "bench/workload.h"
#include "common/base/units.h"
#include "support/scratch.h"

namespace davsim::bench {
namespace {

struct Workload {
    std::string_view name;
    Result (*run)();
};

constexpr Workload workloads[] = {
    {"gemm", large_gemm},
    {"add", large_add},
    {"attention", large_attention},
    {"files", large_files},
    {"launches", small_launches},
    {"retime", retiming},
    {"timing-only", timing_only_gemm},
    {"gemm-growth", large_gemm_growth},
    {"add-growth", large_add_growth},
    {"retime-growth", retiming_growth},
    {"timing-only-growth", timing_only_growth},
    {"compile", short_compilation},
    {"edit-add", edited_add},
    {"edit-attention", edited_attention},
    {"cached-run", cached_run},
    {"check-add", checking_add},
    {"check-gemm", checking_gemm},
    {"check-growth", checking_growth},
    {"advice", analysis_and_advice},
    {"energy", energy_account},
    {"simt", million_threads},
    {"registers", register_gelu},
    {"sweep-points", sweep_points},
    {"sweep-workers", sweep_workers},
    {"sweep-memory", sweep_memory},
    {"sweep-front", sweep_front},
    {"sweep-suite", sweep_suite},
    {"python-call", python_call},
    {"decoder", decoder_layer},
    {"grade", sixty_answers},
    {"page", large_page},
    {"validate", whole_validation},
};

void print_row(std::string_view name, const Cost& cost) {
    fmt::print("{:<26}{:>9.3f}{:>9.3f}{:>10}\n", name, cost.wall_seconds, cost.cpu_seconds, cost.peak_bytes / MiB);
}

void compare_with(const std::string& other_command, const Workload& workload, const Cost& own) {
    const test::Scratch scratch;
    const std::string own_command = std::exchange(measured_command, other_command);
    const Cost other = workload.run().cost;
    measured_command = own_command;
    print_row("  the other build", other);
    fmt::print(
        "  {:.2f} times as fast as the other build, with {:.2f} times its CPU time and {:.2f} times its memory\n",
        other.wall_seconds / own.wall_seconds, own.cpu_seconds / other.cpu_seconds,
        double(own.peak_bytes) / double(other.peak_bytes));
}

/// Whether every target was met.
bool run_workload(const Workload& workload, const std::string& other_command) {
    const Result result = [&] {
        const test::Scratch scratch;
        return workload.run();
    }();
    print_row(workload.name, result.cost);
    print_row(fmt::format("  {}", result.baseline_name), result.baseline);
    for (const std::string& note : result.notes) {
        fmt::print("  {}\n", note);
    }
    bool met = true;
    for (const Target& target : result.targets) {
        const bool within = target.measured <= target.limit;
        fmt::print("  {}: {:.2f} {}, of at most {}\n", within ? "met" : "MISSED", target.measured, target.figure,
                   target.limit);
        met = met && within;
    }
    if (!other_command.empty()) {
        compare_with(other_command, workload, result.cost);
    }
    std::fflush(stdout);
    return met;
}

} // namespace
} // namespace davsim::bench

int main(int argc, char** argv) try {
    using namespace davsim::bench;
    const bool has_other = argc > 2 && argv[1] == std::string_view("--beside");
    const std::string other_command = has_other ? std::filesystem::absolute(argv[2]) : "";
    const std::vector<std::string_view> names(argv + (has_other ? 3 : 1), argv + argc);
    for (const std::string_view name : names) {
        if (std::ranges::count(workloads, name, &Workload::name) == 0) {
            throw std::runtime_error(fmt::format("there is no workload called {}", name));
        }
    }
    fmt::print("{:<26}{:>9}{:>9}{:>10}\n", fmt::format("least of {} runs", repeats), "wall s", "CPU s", "peak MiB");
    bool met = true;
    for (const Workload& workload : workloads) {
        if (names.empty() || std::ranges::count(names, workload.name) > 0) {
            met = run_workload(workload, other_command) && met;
        }
    }
    return met ? 0 : 1;
} catch (const std::exception& error) {
    fmt::print(stderr, "bench: {}\n", error.what());
    return 2;
}

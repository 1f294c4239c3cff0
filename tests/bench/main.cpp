// davsim's speed targets, each beside its baseline. `bench [NAME...]` runs the workloads named, or all.
#include <algorithm>
#include <cmath>
#include <sstream>
#include <vector>

#include <fmt/core.h>
#include <hwy/targets.h>
#include <nlohmann/json.hpp>

#include "base/units.h"
#include "bench/workload.h"
#include "support/paths.h"
#include "support/scratch.h"

namespace davsim::bench {
namespace {

Command compile_hello() { return {.arguments = {"g++", "-O2", fixture("hello.cpp"), "-o", "hello"}}; }

Result short_compilation() {
    const Cost cost =
        measure(davsim({"build", example("add.asc")}), repeats, [] { std::filesystem::remove_all("cache"); });
    const Cost hello = measure(compile_hello(), repeats);
    return {cost, "g++ -O2 hello.cpp", hello, {{"times the baseline", cost.wall_seconds / hello.wall_seconds, 3}}};
}

Result cached_run() {
    measure(davsim({"build", example("add.asc")}), 1);
    measure(compile_hello(), 1);
    const Cost cost = measure(davsim({"run", example("add.asc")}), repeats);
    return {cost, "running hello", measure({.arguments = {"./hello"}}, repeats), {{"s", cost.wall_seconds, 0.2}}};
}

Result large_add() {
    // Three matrices on the host, and three on the device.
    constexpr double allocated_bytes = 6.0 * 8192 * 8192 * 2;
    const std::string source = fixture("large_add.asc");
    measure(davsim({"build", source}), 1);
    const Cost cost = measure(davsim({"run", source}), repeats);
    const Cost data = measure(davsim({"run", source, "--", "data-only"}), repeats);
    return {cost,
            "making and verifying",
            data,
            {{"s beyond the baseline", cost.wall_seconds - data.wall_seconds, 2},
             {"MiB beyond its allocations", (double(cost.peak_bytes) - allocated_bytes) / MiB, 128}}};
}

/// The whole of davsim's run, values and timing, against the library's one call. The checks have a row of their own.
Result large_gemm() {
    const std::string source = fixture("large_gemm.asc");
    measure(davsim({"build", source}), 1);
    const Cost cost = measure(davsim({"run", source, "--no-check", "--no-advice"}), repeats);
    if (run_process({.arguments = {"g++", "-O2", fixture("sgemm.cpp"), "-lopenblas", "-o", "sgemm"}}).status != 0) {
        return {cost, "needs libopenblas-dev"};
    }
    // OpenBLAS falls back to slow kernels on a CPU that it does not know, so it is given davsim's instruction set.
    Command sgemm{.arguments = {"./sgemm"}, .environment = {"OPENBLAS_NUM_THREADS=1"}};
    if (const int64_t targets = hwy::SupportedTargets(); (targets & HWY_AVX2) != 0) {
        sgemm.environment.push_back(
            fmt::format("OPENBLAS_CORETYPE={}", (targets & HWY_AVX3) != 0 ? "SkylakeX" : "Haswell"));
    }
    const Outcome outcome = run_process(sgemm);
    Cost blas{.peak_bytes = outcome.peak_bytes};
    std::string kernels;
    if (outcome.status != 0 ||
        !(std::istringstream(outcome.output) >> blas.wall_seconds >> blas.cpu_seconds >> kernels)) {
        throw std::runtime_error("OpenBLAS's sgemm failed: " + outcome.errors);
    }
    return {
        cost, "sgemm, " + kernels, blas, {{"times the baseline's CPU time", cost.cpu_seconds / blas.cpu_seconds, 3}}};
}

/// Once, and with an empty cache: it takes minutes.
Result whole_validation() {
    const Cost cost = measure(davsim({"validate", "--jobs", "2", "--json", "cases.json"}), 1);
    const nlohmann::json cases = nlohmann::json::parse(read_file("cases.json")).at("cases");
    Cost most;
    for (const nlohmann::json& one : cases) {
        most.cpu_seconds = std::max(most.cpu_seconds, one.at("run").at("cpu_seconds").get<double>());
        most.peak_bytes = std::max(most.peak_bytes, one.at("run").at("peak_bytes").get<uint64_t>());
    }
    return {cost,
            "the most of any case",
            most,
            {{"s", cost.wall_seconds, 300}, {"MiB in one process", double(most.peak_bytes) / MiB, 4096}}};
}

/// A run's cost with the checks, and without them.
std::pair<Cost, Cost> checked_and_unchecked(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), "build");
    measure(davsim(arguments), 1);
    arguments[0] = "run";
    const Cost checked = measure(davsim(arguments), repeats);
    arguments.emplace_back("--no-check");
    return {checked, measure(davsim(arguments), repeats)};
}

Result checking_of(std::vector<std::string> arguments) {
    const auto [checked, unchecked] = checked_and_unchecked(std::move(arguments));
    return {checked,
            "with --no-check",
            unchecked,
            {{"% more CPU time", 100 * (checked.cpu_seconds / unchecked.cpu_seconds - 1), 50}}};
}

/// Tiles of 256 B give the most instructions to check for the least other work.
std::vector<std::string> small_tiles(unsigned tiles) {
    return {example("add.asc"), "-DBLOCKS=48", "-DTILE=128", fmt::format("-DLENGTH={}", 128 * tiles)};
}

Result checking_add() { return checking_of(small_tiles(100'000)); }
Result checking_gemm() { return checking_of({fixture("large_gemm.asc")}); }

/// Linear growth is ten times; the rest is room for noise, which swamps a difference between smaller runs.
Result checking_growth() {
    const auto cost_of_checks = [](unsigned tiles) {
        const auto [checked, unchecked] = checked_and_unchecked(small_tiles(tiles));
        return Cost{checked.wall_seconds - unchecked.wall_seconds, checked.cpu_seconds - unchecked.cpu_seconds,
                    checked.peak_bytes - std::min(checked.peak_bytes, unchecked.peak_bytes)};
    };
    const Cost small = cost_of_checks(100'000);
    const Cost large = cost_of_checks(1'000'000);
    return {large,
            "a tenth of the tiles",
            small,
            {{"times the baseline's CPU time", large.cpu_seconds / std::abs(small.cpu_seconds), 15}}};
}

struct Workload {
    std::string_view name;
    Result (*run)();
};

constexpr Workload workloads[] = {
    {"compile", short_compilation},  {"cached-run", cached_run},
    {"large-add", large_add},        {"large-gemm", large_gemm},
    {"validate", whole_validation},  {"check-add", checking_add},
    {"check-gemm", checking_gemm},   {"check-growth", checking_growth},
    {"sweep-points", sweep_points},  {"sweep-workers", sweep_workers},
    {"sweep-memory", sweep_memory},  {"simt", million_threads},
    {"advice", analysis_and_advice}, {"page", large_page},
};

void print_row(std::string_view name, const Cost& cost) {
    fmt::print("{:<26}{:>9.3f}{:>9.3f}{:>10}\n", name, cost.wall_seconds, cost.cpu_seconds, cost.peak_bytes / MiB);
}

/// Whether every target was met.
bool run_workload(const Workload& workload) {
    const test::Scratch scratch;
    const Result result = workload.run();
    print_row(workload.name, result.cost);
    print_row(fmt::format("  {}", result.baseline_name), result.baseline);
    bool met = true;
    for (const Target& target : result.targets) {
        const bool within = target.measured <= target.limit;
        fmt::print("  {}: {:.2f} {}, of at most {}\n", within ? "met" : "MISSED", target.measured, target.figure,
                   target.limit);
        met = met && within;
    }
    return met;
}

} // namespace
} // namespace davsim::bench

int main(int argc, char** argv) try {
    using namespace davsim::bench;
    const std::vector<std::string_view> names(argv + 1, argv + argc);
    for (const std::string_view name : names) {
        if (std::ranges::count(workloads, name, &Workload::name) == 0) {
            throw std::runtime_error(fmt::format("there is no workload called {}", name));
        }
    }
    fmt::print("{:<26}{:>9}{:>9}{:>10}\n", fmt::format("least of {} runs", repeats), "wall s", "CPU s", "peak MiB");
    bool met = true;
    for (const Workload& workload : workloads) {
        if (names.empty() || std::ranges::count(names, workload.name) > 0) {
            met = run_workload(workload) && met;
        }
    }
    return met ? 0 : 1;
} catch (const std::exception& error) {
    fmt::print(stderr, "bench: {}\n", error.what());
    return 2;
}

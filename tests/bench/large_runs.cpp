// Whole runs of large programs: execution, checks, timing and advice, unless a row says otherwise.
#include <sstream>
#include <stdexcept>

#include <fmt/core.h>
#include <hwy/targets.h>
#include <nlohmann/json.hpp>

#include "bench/workload.h"
#include "common/base/files.h"
#include "common/base/units.h"

namespace davsim::bench {
namespace {

/// Short runs are the most disturbed by whatever else the machine does.
constexpr unsigned short_repeats = 7;

Cost gemm_cost(unsigned rows) {
    return run_cost({fixture("large_gemm.asc"), fmt::format("-DSIZE_M={}", rows)}, {}, short_repeats);
}

Cost add_cost(unsigned rows) { return run_cost({fixture("large_add.asc"), fmt::format("-DROWS={}", rows)}); }

/// It leaves its report in report.json.
Cost timing_only_cost(unsigned rows, unsigned runs, std::vector<std::string> options = {}) {
    options.insert(options.end(), {"--timing-only", "--no-check", "--no-advice", "--json", "report.json"});
    return run_cost({fixture("unread_gemm.asc"), fmt::format("-DSIZE_M={}", rows)}, options, runs);
}

/// One call of the library, and the name of its kernels.
std::pair<Cost, std::string> sgemm_cost() {
    measure({.arguments = {"g++", "-O2", fixture("sgemm.cpp"), "-lopenblas", "-o", "sgemm"}}, 1);
    // OpenBLAS falls back to slow kernels on a CPU that it does not know, so it is given davsim's instruction set.
    Command sgemm{.arguments = {"./sgemm"}, .environment = {"OPENBLAS_NUM_THREADS=1"}};
    if (const int64_t targets = hwy::SupportedTargets(); (targets & HWY_AVX2) != 0) {
        sgemm.environment.push_back(
            fmt::format("OPENBLAS_CORETYPE={}", (targets & HWY_AVX3) != 0 ? "SkylakeX" : "Haswell"));
    }
    const Outcome outcome = run_process(sgemm);
    Cost cost{.peak_bytes = outcome.peak_bytes};
    std::string kernels;
    if (outcome.status != 0 ||
        !(std::istringstream(outcome.output) >> cost.wall_seconds >> cost.cpu_seconds >> kernels)) {
        throw std::runtime_error("OpenBLAS's sgemm failed: " + outcome.errors);
    }
    return {cost, kernels};
}

} // namespace

Result large_gemm() {
    const Cost cost = gemm_cost(2048);
    const auto [blas, kernels] = sgemm_cost();
    return {cost,
            "sgemm, " + kernels,
            blas,
            {{"times the baseline", cost.wall_seconds / blas.wall_seconds, 2},
             {"times its CPU time", cost.cpu_seconds / blas.cpu_seconds, 3}}};
}

Result large_add() {
    const Cost cost = add_cost(8192);
    measure({.arguments = {"g++", "-O2", "-march=native", fixture("native_add.cpp"), "-o", "native"}}, 1);
    const Cost native = measure({.arguments = {"./native"}}, repeats);
    const Cost huge =
        measure({.arguments = {"./native"}, .environment = {"GLIBC_TUNABLES=glibc.malloc.hugetlb=1"}}, repeats);
    // Three matrices on the host, and three on the device.
    constexpr double allocated_bytes = 6.0 * 8192 * 8192 * 2;
    return {cost,
            "a native loop",
            native,
            {{"times the baseline", cost.wall_seconds / native.wall_seconds, 4},
             {"MiB beyond its allocations", (double(cost.peak_bytes) - allocated_bytes) / MiB, 128}},
            {fmt::format("{:.2f} times the loop when that has huge pages, as davsim has",
                         cost.wall_seconds / huge.wall_seconds)}};
}

/// Its tensors are never touched, so all of its memory is beyond them.
Result timing_only_gemm() {
    const Cost cost = timing_only_cost(8192, repeats);
    const nlohmann::json launch = nlohmann::json::parse(read_file("report.json")).at("launches").at(0);
    const double million_cycles = launch.at("cycles").get<double>() / 1e6;
    return {cost,
            "the chip",
            {.wall_seconds = launch.at("time_us").get<double>() / 1e6},
            {{"s for a million cycles", cost.wall_seconds / million_cycles, 0.25},
             {"MiB", double(cost.peak_bytes) / MiB, 270}},
            {fmt::format("{:.2f} million cycles a second", million_cycles / cost.wall_seconds)}};
}

Result large_gemm_growth() { return growth(gemm_cost(2048), gemm_cost(20480)); }
Result large_add_growth() { return growth(add_cost(8192), add_cost(81920)); }
Result timing_only_growth() {
    return growth(timing_only_cost(8192, repeats), timing_only_cost(81920, 2, {"--memory-limit", "12GiB"}));
}

} // namespace davsim::bench

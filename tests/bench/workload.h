// What the benchmark's workloads share, and those that are not in main.cpp.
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
};

inline std::string example(const char* name) { return test::source_dir() / "kernels/examples" / name; }
inline std::string fixture(const char* name) { return test::source_dir() / "tests/bench/fixtures" / name; }

inline Command davsim(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), test::binary_dir() / "bin/davsim");
    return {.arguments = std::move(arguments)};
}

Result sweep_points();
Result sweep_workers();
Result sweep_memory();
Result million_threads();
Result large_page();

Result analysis_and_advice();

} // namespace davsim::bench

// davsim where Python's users meet it, and beside what they would use instead.
#include <filesystem>

#include "bench/workload.h"

namespace davsim::bench {
namespace {

Cost python_cost(std::vector<std::string> arguments, unsigned runs) {
    arguments.insert(arguments.begin(), {test::binary_dir() / "pytorch/bin/python", "-B"});
    return measure(
        {.arguments = arguments,
         .environment = {"PYTHONPATH=" + (test::source_dir() / "sim/python").string(), "OPENBLAS_NUM_THREADS=1",
                         "OMP_NUM_THREADS=1", "MKL_NUM_THREADS=1", "DAVSIM=" + davsim({}).arguments.front()}},
        runs);
}

/// Of one round, without starting Python and making the data.
Cost round_cost(const Cost& more, const Cost& fewer, double rounds) {
    return {(more.wall_seconds - fewer.wall_seconds) / rounds, (more.cpu_seconds - fewer.cpu_seconds) / rounds,
            more.peak_bytes};
}

} // namespace

Result python_call() {
    const auto calls = [](const char* count) {
        return python_cost({fixture("python_calls.py"), example("clamp"), count}, repeats);
    };
    const Cost first = calls("1");
    const Cost each = round_cost(calls("21"), first, 20);
    return {each, "Python with one call", first, {{"ms a call", 1000 * each.wall_seconds, 50}}};
}

Result decoder_layer() {
    const Cost cost = run_cost(
        {example("decoder/layer.yaml"), "--param=tokens=512", "--param=width=4096", "--param=hidden=11008"}, {}, 2);
    const auto passes = [](const char* count) { return python_cost({fixture("decoder_layer.py"), count}, 2); };
    const Cost forward = round_cost(passes("3"), passes("1"), 2);
    return {cost,
            "PyTorch's forward pass",
            forward,
            {{"times the baseline's time", cost.wall_seconds / forward.wall_seconds, 3}}};
}

Result large_attention() {
    const Cost cost = run_cost({fixture("large_attention.asc")});
    const auto passes = [](const char* count) { return python_cost({fixture("numpy_attention.py"), count}, repeats); };
    const Cost numpy = round_cost(passes("1"), passes("0"), 1);
    return {cost, "NumPy", numpy, {{"times the baseline", cost.wall_seconds / numpy.wall_seconds, 1}}};
}

Result large_files() {
    python_cost({fixture("large_files.py"), "make"}, 1);
    std::filesystem::copy(fixture("large_files.yaml"), ".");
    std::filesystem::copy(fixture("copy.asc"), ".");
    const Cost cost = run_cost({"large_files.yaml"});
    const Cost numpy = python_cost({fixture("large_files.py"), "check"}, repeats);
    return {cost, "NumPy", numpy, {{"times the baseline's CPU time", cost.cpu_seconds / numpy.cpu_seconds, 3}}};
}

} // namespace davsim::bench

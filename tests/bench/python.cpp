// davsim where PyTorch's users meet it: a call from Python, and a whole layer.
#include "bench/workload.h"

namespace davsim::bench {
namespace {

Cost python_cost(std::vector<std::string> arguments, unsigned runs) {
    arguments.insert(arguments.begin(), {test::binary_dir() / "pytorch/bin/python", "-B"});
    return measure({.arguments = arguments,
                    .environment = {"PYTHONPATH=" + (test::source_dir() / "sim/python").string(),
                                    "DAVSIM=" + davsim({}).arguments.front()}},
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
        {example("decoder/layer.yaml"), "--param=tokens=512", "--param=width=4096", "--param=hidden=11008"}, {}, 1);
    const auto passes = [](const char* count) { return python_cost({fixture("decoder_layer.py"), count}, 1); };
    const Cost forward = round_cost(passes("2"), passes("1"), 1);
    return {cost,
            "PyTorch's forward pass",
            forward,
            {{"times the baseline's time", cost.wall_seconds / forward.wall_seconds, 3}}};
}

} // namespace davsim::bench

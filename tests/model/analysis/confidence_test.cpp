#include "common/base/names.h"
#include "common/config/load.h"
#include "model/analysis/assumptions.h"
#include "model/analysis/figures.h"
#include "model/timing/chip.h"
#include "support/catch.h"
#include "support/trace_builder.h"

namespace davsim {
namespace {

results::LaunchFigures observed_on(const config::Hardware& hardware, const isa::Launch& launch) {
    const timing::LaunchTiming timing = timing::Chip(hardware).run(launch, nullptr, {.observed = true});
    const analysis::Work work = analysis::work_of(hardware, launch);
    results::LaunchFigures figures = analysis::figures_of(hardware, launch, work, timing);
    figures.confidence.assumptions = analysis::assumptions_of({hardware, launch, work, timing, figures});
    return figures;
}

isa::Launch run_of(const isa::Shape& shape, unsigned count, KernelKind kind = KernelKind::VectorOnly) {
    test::TraceBuilder trace(1, kind);
    for (const uint32_t index = trace.intern(shape); count > 0; --count) {
        trace.add(index);
    }
    return trace.launch;
}

isa::Launch empty_loop() { return test::TraceBuilder().basic_blocks(100'000).launch; }
isa::Launch long_adds() { return run_of(test::vector_op(100), 1000); }
isa::Launch streamed_add() { return test::tiled_add(48, 8, 16384, 2); }

TEST_CASE("a launch's kind follows from its figures, and its range from its kind") {
    config::Hardware hardware = config::load_hardware();
    hardware.time_ranges = {};
    hardware.time_ranges[index_of(config::LaunchKind::Vector)] = {0.5, 1.25};
    const auto kind_of = [&](const isa::Launch& launch) { return observed_on(hardware, launch).confidence.kind; };
    CHECK(kind_of(run_of(test::vector_op(1), 1)) == "short");
    CHECK(kind_of(empty_loop()) == "scalar");
    CHECK(kind_of(run_of(test::mmad(128, 128, 128), 100, KernelKind::CubeOnly)) == "cube");
    CHECK(kind_of(streamed_add()) == "memory");
    CHECK(!observed_on(hardware, empty_loop()).confidence.time_range);
    const results::LaunchFigures adds = observed_on(hardware, long_adds());
    CHECK(adds.confidence.time_range.value().low_us == 0.5 * adds.time_us);
    CHECK(adds.confidence.time_range.value().high_us == 1.25 * adds.time_us);
}

TEST_CASE("a launch names the assumed keys that it leans on, with about the share that re-timing finds") {
    config::Hardware hardware = config::load_hardware();
    hardware.assumed_keys = {"cube.latency", "dram.bandwidth", "l2.replacement", "scalar.basic_block",
                             "vector.startup.basic"};
    const auto check = [&](const isa::Launch& launch, const std::string& key, double& member, double slower) {
        const results::LaunchFigures figures = observed_on(hardware, launch);
        CAPTURE(key);
        REQUIRE(figures.confidence.assumptions.size() == 1);
        CHECK(figures.confidence.assumptions[0].key == key);
        member *= slower;
        CHECK(figures.confidence.assumptions[0].share ==
              Approx(observed_on(hardware, launch).time_us / figures.time_us - 1).epsilon(0.25));
        member /= slower;
    };
    check(long_adds(), "vector.startup.basic", hardware.vector.startup.basic, 2);
    check(empty_loop(), "scalar.basic_block", hardware.scalar.basic_block_cycles, 2);
    check(streamed_add(), "dram.bandwidth", hardware.dram.bytes_per_second, 0.5);
}

} // namespace
} // namespace davsim

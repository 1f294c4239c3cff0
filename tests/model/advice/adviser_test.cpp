// When advice is sought, and what its trials may cost and change.
#include "model/advice/twins.h"

namespace davsim::test {
namespace {

TEST_CASE("No advice asks for smaller tiles beside one that asks for larger") {
    for (const char* ub : {"ub.size=16KiB", "ub.size=24KiB", "ub.size=32KiB"}) {
        std::string fixes;
        for (const results::Advice& advice :
             advised({QueuedAdd{.tile = 1024, .buffers = 1}}, {ub}).explanation.advice) {
            fixes += advice.fix;
        }
        CHECK((fixes.find("halve the tile") == std::string::npos || fixes.find("several rows") == std::string::npos));
        CHECK_THAT(fixes, ContainsSubstring("tile") || ContainsSubstring("two buffers"));
    }
}

TEST_CASE("A kernel at a limit is told so, and gets no advice") {
    const LaunchFigures figures =
        advised({QueuedAdd{.length = 16 * 1024, .tile = 1024, .buffers = 1}, 16}, {"dram.bandwidth=20GB/s"});
    CHECK_THAT(figures.explanation.at_limit, ContainsSubstring("DRAM"));
    CHECK(figures.explanation.advice.empty());
}

TEST_CASE("A launch keeps its figures when the search for its advice is stopped") {
    const config::Hardware hardware = config::load_hardware(config::default_chip, {"l2.latency=500ns"});
    const isa::Launch launch = trace_of({QueuedAdd{.length = 256 * 1024, .tile = 8, .buffers = 1}});
    // The pass that counts is the first half.
    analysis::Simulation simulation(hardware, {.advice = true, .progress = [](double done) {
                                                   if (done > 0.5) {
                                                       throw std::runtime_error("stopped");
                                                   }
                                               }});
    REQUIRE_THROWS_WITH(simulation.launch(launch), "stopped");
    CHECK(simulation.take_unadvised().value().time_us == analysis::Simulation(hardware).launch(launch).time_us);
    CHECK(!simulation.take_unadvised());
}

TEST_CASE("Trials start from the L2 that the launch found, and leave it as the launch did") {
    const config::Hardware hardware = config::load_hardware();
    const isa::Launch single = trace_of(plain_exp(1));
    const isa::Launch doubled = trace_of(plain_exp(2));
    analysis::Simulation with_advice(hardware, {.advice = true});
    analysis::Simulation plain(hardware);
    analysis::Simulation fixed(hardware);
    for (const char* l2 : {"cold", "warm"}) {
        CAPTURE(l2);
        const LaunchFigures figures = with_advice.launch(single);
        CHECK(figures.time_us == plain.launch(single).time_us);
        CHECK(advice_of(figures, "double-buffer")->speedup ==
              Approx(figures.time_us / fixed.launch(doubled).time_us).epsilon(0.03));
    }
}

TEST_CASE("Hundreds of launches of a kernel are tried a few times, and all get the advice") {
    const isa::Launch launch = trace_of({QueuedAdd{.length = 32 * 1024, .buffers = 1, .steps = 3}});
    analysis::Simulation simulation(config::load_hardware(), {.advice = true});
    unsigned with_advice = 0;
    for (int round = 0; round < 100; ++round) {
        with_advice += advice_of(simulation.launch(launch), "double-buffer") ? 1 : 0;
    }
    CHECK(with_advice == 100);

    // Past the limit, a launch that is like none before gets bounds alone, unless it is much larger.
    CHECK(!advice_of(simulation.launch(trace_of({QueuedAdd{.length = 48 * 1024, .buffers = 1, .steps = 3}})),
                     "double-buffer"));
    CHECK(advice_of(simulation.launch(trace_of({QueuedAdd{.buffers = 1, .steps = 3}})), "double-buffer"));
}

} // namespace
} // namespace davsim::test

// The host's timeline, against times worked out by hand, and its advice, against twins that follow it.
#include <algorithm>
#include <random>

#include "model/analysis/simulation.h"
#include "model/timing/calendar.h"
#include "model/timing/round_chip.h"

namespace davsim::test {
namespace {

/// A byte takes 1 ns on the link, 2 ns to stage and 4 ns to pin.
class HostProgram {
public:
    HostProgram& call(const isa::HostEvent& event) {
        simulation.host_event(event);
        return *this;
    }

    HostProgram& copy(isa::HostOpcode direction, uint64_t link_us, bool pinned, uint32_t stream = 0) {
        return call({.opcode = direction,
                     .pinned = pinned,
                     .asynchronous = stream != 0,
                     .stream = stream,
                     .site = 1,
                     .bytes = 1000 * link_us});
    }

    HostProgram& launch(uint64_t time_us, uint32_t stream = 0) {
        isa::Launch launch = TraceBuilder().basic_blocks(1000 * time_us).launch;
        launch.host_stream = stream;
        run_.launches.push_back(simulation.launch(launch));
        return *this;
    }

    results::Run finish() {
        const std::vector<SourceLocation> sites{{"main.cpp", 10}, {"main.cpp", 20}};
        simulation.finish(run_, sites);
        return run_;
    }

    analysis::Simulation simulation{
        round_chip({"host.bandwidth=1GB/s", "host.staging=500MB/s", "host.pinning=250MB/s", "host.latency=0ns",
                    "host.call=0ns", "host.allocate=50us", "launch.overhead=0ns", "launch.per_core=0ns"}),
        {.advice = true, .schedules = true}};

private:
    results::Run run_;
};

using isa::HostOpcode;

TEST_CASE("A host on the chip copies within DRAM, pinned or not, and one way at a time") {
    analysis::Simulation simulation(round_chip({"host.shares_memory=true", "host.call=0ns", "dram.bandwidth=4GB/s"}),
                                    {});
    simulation.host_event({.opcode = HostOpcode::CopyToDevice, .bytes = 100'000});
    for (const uint32_t stream : {1, 2}) {
        simulation.host_event({.opcode = stream == 1 ? HostOpcode::CopyToDevice : HostOpcode::CopyToHost,
                               .pinned = true,
                               .asynchronous = true,
                               .stream = stream,
                               .bytes = 100'000});
    }
    results::Run run;
    simulation.finish(run, {});
    CHECK(run.total_us == Approx(3 * 2 * 25));
}

TEST_CASE("A calendar gives the first gap that a search of every moment finds") {
    timing::Calendar<int> calendar;
    std::vector<bool> taken(4000);
    std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed)
    for (int step = 0; step < 300; ++step) {
        const int earliest = static_cast<int>(random() % 1000);
        const int duration = 1 + static_cast<int>(random() % 8);
        const auto gap = std::search_n(taken.begin() + earliest, taken.end(), duration, false);
        REQUIRE(calendar.reserve(earliest, duration) == gap - taken.begin());
        std::fill_n(gap, duration, true);
    }
}

TEST_CASE("The parts of a program that waits for each call add up") {
    const results::Run run = HostProgram()
                                 .call({.opcode = HostOpcode::Allocate, .bytes = 1000})
                                 .call({.opcode = HostOpcode::Allocate, .pinned = true, .bytes = 1000})
                                 .copy(HostOpcode::CopyToDevice, 100, false)
                                 .launch(20)
                                 .call({.opcode = HostOpcode::Synchronize})
                                 .copy(HostOpcode::CopyToHost, 10, true)
                                 .finish();
    CHECK(run.host.allocation_us == Approx(104));
    CHECK(run.host.transfers_us == Approx(310));
    CHECK(run.host.kernels_us == Approx(20));
    CHECK(run.total_us == Approx(434));
    CHECK(run.launches[0].start_us == Approx(404));
    CHECK(run.bound == "host link");
    CHECK(run.host.spans.at(2).name == "pageable copy");
    CHECK(run.host.spans.at(2).source.line == 20);
}

results::Run three_stage_calls(bool pinned, uint32_t streams) {
    HostProgram program;
    program.call({.opcode = HostOpcode::Allocate, .pinned = pinned, .bytes = 100'000});
    program.call({.opcode = HostOpcode::Allocate, .pinned = pinned, .bytes = 20'000});
    // One stream's work is all queued before the next one's.
    for (uint32_t call = 0; call < 12; ++call) {
        const uint32_t stream = 1 + call * streams / 12;
        program.copy(HostOpcode::CopyToDevice, 100, pinned, stream).launch(60, stream);
        program.copy(HostOpcode::CopyToHost, 20, pinned, stream);
    }
    return program.finish();
}

TEST_CASE("Copies overlap kernels on other streams, but only from pinned memory") {
    CHECK(three_stage_calls(true, 1).total_us == Approx(580 + 12 * 180));
    CHECK(three_stage_calls(true, 12).total_us == Approx(580 + 12 * 100 + 80));
    CHECK(three_stage_calls(false, 12).total_us == Approx(100 + 12 * 420));
}

TEST_CASE("An event orders two streams, and reads the time between two points") {
    HostProgram program;
    program.call({.opcode = HostOpcode::RecordEvent, .stream = 1, .event = 1});
    program.copy(HostOpcode::CopyToDevice, 100, true, 1);
    program.call({.opcode = HostOpcode::RecordEvent, .stream = 1, .event = 2});
    program.call({.opcode = HostOpcode::WaitForEvent, .stream = 2, .event = 2}).launch(30, 2);
    program.call({.opcode = HostOpcode::RecordEvent, .stream = 2, .event = 3});
    program.call({.opcode = HostOpcode::SynchronizeEvent, .event = 3});
    CHECK(program.simulation.elapsed_seconds({.event = 2, .source = 1}) == Approx(100e-6));
    CHECK(program.simulation.elapsed_seconds({.event = 3, .source = 1}) == Approx(130e-6));
}

TEST_CASE("A poll of an event takes no time, and a loop of polls goes on to the first event that happens") {
    HostProgram program;
    program.launch(50, 1).call({.opcode = HostOpcode::RecordEvent, .stream = 1, .event = 1});
    program.copy(HostOpcode::CopyToDevice, 20, true, 2);
    program.call({.opcode = HostOpcode::RecordEvent, .stream = 2, .event = 2});
    const auto us_until = [&](uint32_t event) {
        const isa::HostEvent poll{.opcode = HostOpcode::ReadElapsed, .asynchronous = true, .event = event};
        return program.call(poll).simulation.elapsed_seconds(poll) * 1e6;
    };
    CHECK(us_until(1) > 0);
    CHECK(us_until(2) == Approx(20));
    CHECK(us_until(1) > 0);
    CHECK(us_until(2) == 0);
    CHECK(us_until(1) > 0);
    program.copy(HostOpcode::CopyToHost, 10, true);
    CHECK(us_until(1) > 0);
    CHECK(us_until(1) == 0);
    CHECK(us_until(2) == Approx(-30));
}

TEST_CASE("host-transfer gives the speed-up of a twin that keeps its buffers") {
    const auto calls = [](bool reuses) {
        HostProgram program;
        for (int call = 0; call < 5; ++call) {
            if (call == 0 || !reuses) {
                program.call({.opcode = HostOpcode::Allocate, .bytes = 1000});
            }
            program.launch(200).call({.opcode = HostOpcode::SynchronizeAll});
            if (call == 4 || !reuses) {
                program.call({.opcode = HostOpcode::Free, .bytes = 1000});
            }
        }
        return program.finish();
    };
    const results::Run slow = calls(false), twin = calls(true);
    REQUIRE(slow.advice.size() == 1);
    CHECK(slow.advice[0].rule == "host-transfer");
    CHECK(slow.advice[0].speedup == Approx(slow.total_us / twin.total_us));
    CHECK(slow.advice[0].locations == std::vector<SourceLocation>{{"main.cpp", 10}});
    CHECK(twin.advice.empty());
    CHECK(twin.bound == "scalar");
}

TEST_CASE("host-transfer leads from pageable copies to pinned ones, and on to two streams") {
    const results::Run pageable = three_stage_calls(false, 1);
    const results::Run pinned = three_stage_calls(true, 1);
    const results::Run overlapped = three_stage_calls(true, 12);
    CHECK_THAT(pageable.advice.at(0).fix, ContainsSubstring("aclrtMallocHost"));
    CHECK(pageable.advice.at(0).speedup == Approx(pageable.total_us / pinned.total_us).epsilon(0.2));
    CHECK_THAT(pinned.advice.at(0).fix, ContainsSubstring("two streams"));
    CHECK(pinned.advice.at(0).is_upper_bound);
    CHECK(pinned.advice.at(0).speedup >= pinned.total_us / overlapped.total_us);
    CHECK(overlapped.advice.empty());
}

} // namespace
} // namespace davsim::test

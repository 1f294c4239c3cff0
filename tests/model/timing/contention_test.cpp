// Where transfers get in each other's way: at UB's port, in L1, at L2 and in DRAM.
#include "common/base/units.h"
#include "model/timing/round_chip.h"

namespace davsim::test {
namespace {

using enum Pipe;

TEST_CASE("A core's loads and stores share UB's port") {
    const TraceBuilder both = TraceBuilder().add(load({MiB})).add(store({MiB}), {8 * MiB});
    constexpr double each = MiB / 128.0;
    CHECK(cycles(both) == Approx(each).epsilon(0.05));
    CHECK(cycles(both, {"transfer.ub_port_sharing=0.5"}) == Approx(1.5 * each).epsilon(0.05));
    CHECK(cycles(both, {"transfer.ub_port_sharing=1"}) == Approx(2 * each).epsilon(0.05));
    CHECK(cycles(TraceBuilder().add(load({MiB})), {"transfer.ub_port_sharing=1"}) == Approx(each).epsilon(0.05));
}

TEST_CASE("Stores wait behind their core's loads that bypass L2") {
    const auto storing = [](const isa::Shape& loading) {
        const TraceBuilder trace = TraceBuilder().add(loading).basic_blocks(5000).add(store({64 * KiB}), {8 * MiB});
        const timing::LaunchTiming timing = timed(trace.launch, {"dram.bandwidth=16GB/s"});
        return timing::cycles_of(timing.cores[0].pipes[index_of(Mte3)].busy);
    };
    CHECK(storing(bypassing(load({MiB}))) > 3 * storing(load({MiB})));
}

TEST_CASE("An atomic store is slower by its factor") {
    isa::Shape adding = store({64 * KiB});
    adding.transfer.atomic = Atomic::Add;
    timing::Chip chip(round_chip({"transfer.atomic_slowdown=1.5"}));
    const auto plain_ticks = static_cast<double>(chip.run(TraceBuilder().add(store({64 * KiB})).launch).duration);
    CHECK(chip.run(TraceBuilder().add(adding).launch).duration == Approx(1.5 * plain_ticks).epsilon(0.01));
}

TEST_CASE("A read of L1 bears its share of a conflict with a write") {
    const auto reading = [](uint64_t address) {
        TraceBuilder trace(1, KernelKind::CubeOnly);
        trace.add(transfer(Mte2, Memory::Global, Memory::L1, {128 * KiB})).basic_blocks(10);
        trace.add(transfer(Mte1, Memory::L1, Memory::L0A, {32 * KiB}), {0, address});
        return timing::cycles_of(timed(trace.launch, {"l1.read_share=0.25"}).cores[0].pipes[index_of(Mte1)].busy);
    };
    CHECK(reading(128 * KiB) - reading(256 * KiB) == 0.25 * 128);
}

TEST_CASE("A short request takes as much of L2 as a long one") {
    const auto warm_cycles = [](uint64_t burst_bytes) {
        timing::Chip chip(round_chip({"l2.bandwidth=512GB/s", "l2.request=512"}));
        const isa::Launch launch = read_matrix(16, {512, 16 * 4096, 64, burst_bytes, burst_bytes});
        chip.run(launch);
        return timing::cycles_of(chip.run(launch).duration);
    };
    CHECK(warm_cycles(512) == Approx(16 * 4096).epsilon(0.01));
    CHECK(warm_cycles(128) == Approx(16 * 4096).epsilon(0.01));
}

TEST_CASE("Reads and writes of one line of L2 each have their gap") {
    const auto last_end = [](const isa::Shape& shape) {
        TraceBuilder trace(10);
        for (uint32_t block = 0; block < 10; ++block) {
            trace.on(block).add(shape);
        }
        return cycles(trace, {"l2.same_address=30ns", "l2.same_address_write=50ns", "dram.latency=0ns"});
    };
    CHECK(last_end(load({32})) == about(9 * 30 + 100));
    CHECK(last_end(store({32})) == about(9 * 50 + 100));
}

TEST_CASE("A row for NZ that straddles two lines goes in small requests, unless it starts in the middle of one") {
    const auto requests_at = [](uint64_t address, uint64_t bytes = 512) {
        isa::Shape shape = bypassing(transfer(Mte2, Memory::Global, Memory::L1, {bytes}));
        shape.transfer.reformat = isa::Reformat::NdToNz;
        const TraceBuilder trace = TraceBuilder(1, KernelKind::CubeOnly).add(shape, {0, address});
        return std::lround(cycles(trace, {"transfer.cube_core_requests=1"}) / 300);
    };
    CHECK(requests_at(0) == 1);
    CHECK(requests_at(256) == 2);
    CHECK(requests_at(128) == 4);
    CHECK(requests_at(64) == 5);
    CHECK(requests_at(64, 256) == 1);
}

TEST_CASE("Of the stores, only FixPipe's rows are cut small where they are not aligned") {
    const auto requests_of = [](isa::Shape shape) {
        const TraceBuilder trace = TraceBuilder(1, KernelKind::CubeOnly).add(bypassing(std::move(shape)), {4});
        return std::lround(cycles(trace, {"transfer.cube_core_requests=1"}) / 300);
    };
    isa::Shape rows = transfer(Fixpipe, Memory::L0C, Memory::Global, {512});
    CHECK(requests_of(rows) == 2);
    rows.transfer.reformat = isa::Reformat::NzToNd;
    CHECK(requests_of(rows) == 5);
}

TEST_CASE("A burst opens a row of DRAM, unless it carries on from the last") {
    const auto added = [](int64_t stride) {
        const TraceBuilder trace = TraceBuilder().add(load({512, 10, stride}), {0, MiB});
        return cycles(trace, {"transfer.vector_core_requests=1", "dram.row_miss=60ns"}) -
               cycles(trace, {"transfer.vector_core_requests=1"});
    };
    CHECK(added(512) == about(60));
    CHECK(added(4096) == about(600));
}

TEST_CASE("DRAM loses time where a write follows a read, and not in a stream of either") {
    const auto slowdown = [](bool reads, bool writes) {
        TraceBuilder trace(2);
        for (uint64_t at = 0; at < MiB; at += 512) {
            trace.on(0).add(bypassing(reads ? load({512}) : store({512})), {at, at});
            trace.on(1).add(bypassing(writes ? store({512}) : load({512})), {8 * MiB + at, 8 * MiB + at});
        }
        const auto with = [&](const char* turnaround) {
            return cycles(trace, {"dram.bandwidth=16GB/s", "transfer.turn=512", turnaround});
        };
        return with("dram.turnaround=1") / with("dram.turnaround=0");
    };
    CHECK(slowdown(true, false) == 1);
    CHECK(slowdown(false, true) == 1);
    CHECK(slowdown(true, true) == Approx(1.5).epsilon(0.02));
}

} // namespace
} // namespace davsim::test

// The rules of transfers, L2, DRAM and the scalar data cache.
#include <algorithm>
#include <list>
#include <random>

#include "common/base/units.h"
#include "model/timing/round_chip.h"

namespace davsim::test {
namespace {

using enum Pipe;

/// With one request in flight, each takes a whole round trip.
long requests_of(Bursts bursts, uint64_t address) {
    const TraceBuilder trace = TraceBuilder().add(bypassing(load(bursts)), {0, address});
    return std::lround(cycles(trace, {"transfer.vector_core_requests=1"}) / 300);
}

/// Bytes a cycle of 48 cores that each read their own MiB, on the second pass if `warm`.
double chip_bandwidth(const std::vector<std::string>& changes, bool warm) {
    timing::Chip chip(round_chip(changes));
    const isa::Launch launch = read_matrix(48, {64 * KiB, 48 * 16, 1, 64 * KiB, 64 * KiB});
    if (warm) {
        chip.run(launch);
    }
    return 48.0 * MiB / timing::cycles_of(chip.run(launch).duration);
}

TEST_CASE("The cache agrees with a list kept in order of use, or of arrival") {
    const config::Replacement policy = GENERATE(config::Replacement::Lru, config::Replacement::Fifo);
    timing::Cache cache(8 * 64, 64, 8, policy);
    std::list<std::pair<uint64_t, bool>> lines;
    std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed)
    for (int step = 0; step < 2000; ++step) {
        const uint64_t address = random() % 14 * 64;
        const auto action = random() % 5;
        const auto found = std::ranges::find(lines, address, &std::pair<uint64_t, bool>::first);
        const bool present = found != lines.end();
        const bool dirty = present && found->second;
        REQUIRE(cache.contains(address) == present);
        const bool keeps_place = present && action != 0 && policy == config::Replacement::Fifo;
        if (present && !keeps_place) {
            lines.erase(found);
        }
        if (action == 0) {
            REQUIRE(cache.invalidate(address, 64) == dirty);
            continue;
        }
        const timing::Cache::Outcome outcome = cache.access(address, 4, action == 1);
        REQUIRE(outcome.hit_bytes == (present ? 64 : 0));
        if (keeps_place) {
            found->second = dirty || action == 1;
        } else {
            lines.emplace_front(address, dirty || action == 1);
        }
        const bool writes_back = lines.size() > 8 && lines.back().second;
        REQUIRE(outcome.written_back_bytes == (writes_back ? 64 : 0));
        REQUIRE((!writes_back || outcome.written_back_line == lines.back().first));
        lines.resize(std::min<size_t>(lines.size(), 8));
    }
}

TEST_CASE("A loop a quarter larger than the cache never hits under LRU, and mostly does at random") {
    const auto hit_rate = [](config::Replacement policy) {
        timing::Cache cache(256 * 64, 64, 256, policy);
        double hits = 0;
        for (uint64_t step = 0; step < 32000; ++step) {
            hits += cache.access(step % 320 * 64, 64, false).hit_bytes / 64.0;
        }
        return hits / 32000;
    };
    CHECK(hit_rate(config::Replacement::Lru) == 0);
    // A line survives a round's evictions with the chance h = exp(-1.25 (1 - h)).
    CHECK(hit_rate(config::Replacement::Random) == Approx(0.629).margin(0.02));
}

TEST_CASE("A kernel reaches the host's memory at the link's rate, past L2") {
    TraceBuilder trace = TraceBuilder().add(load({64 * KiB})).add(load({64 * KiB}));
    trace.launch.allocations = {{.bytes = 64 * KiB, .on_host = true}};
    const timing::LaunchTiming timing = timed(trace.launch, {"host.bandwidth=4GB/s", "host.latency=1us"});
    CHECK(timing::cycles_of(timing.duration) == Approx(128 * KiB / 4.0 + 1000).epsilon(0.01));
    CHECK(timing.memory.host_read_bytes == 128 * KiB);
    CHECK(timing.memory.read_hit_bytes + timing.memory.dram_read_bytes == 0);
}

TEST_CASE("The memory of a host on the chip is DRAM, and is not kept in L2 either") {
    TraceBuilder trace = TraceBuilder().add(load({64 * KiB})).add(load({64 * KiB}));
    trace.launch.allocations = {{.bytes = 64 * KiB, .on_host = true}};
    const timing::LaunchTiming timing =
        timed(trace.launch, {"host.shares_memory=true", "host.bandwidth=1GB/s", "dram.bandwidth=4GB/s"});
    CHECK(timing::cycles_of(timing.duration) == Approx(128 * KiB / 4.0).epsilon(0.03));
    CHECK(timing.memory.dram_read_bytes == 128 * KiB);
    CHECK(timing.memory.read_hit_bytes + timing.memory.host_read_bytes == 0);
}

TEST_CASE("A line is written sector by sector, and remembers its address") {
    timing::Cache cache(192 * MiB, 512, 16);
    const uint64_t line = 60 * GiB + 512;
    CHECK(cache.access(line + 130, 2, true).miss_bytes == 128);
    const timing::Cache::Outcome whole = cache.access(line, 512, false);
    CHECK(whole.hit_bytes == 128);
    CHECK(whole.miss_bytes == 384);
    CHECK(whole.fetched_bytes == 384);
    CHECK(cache.dirty_lines() == std::vector{line});
}

TEST_CASE("A read that misses fetches its whole line") {
    const TraceBuilder trace = TraceBuilder().add(load({128})).barrier(Mte2).add(load({128}), {0, 384});
    CHECK(cycles(trace) == about(300 + 100));
    const timing::MemoryTraffic traffic = timed(trace.launch).memory;
    CHECK(traffic.read_miss_bytes == 128);
    CHECK(traffic.read_hit_bytes == 128);
    CHECK(traffic.dram_read_bytes == 512);
    CHECK(cycles(trace, {"l2.line=128"}) == about(300 + 300));
}

TEST_CASE("A power-of-two stride spreads over the sets") {
    timing::Cache cache(MiB, 512, 4);
    uint64_t hit_bytes = 0;
    for (int i = 0; i < 512; ++i) {
        hit_bytes += cache.access(i % 256 * MiB / 4, 512, false).hit_bytes;
    }
    CHECK(hit_bytes == 256 * 512);
}

TEST_CASE("A load takes L2's latency, and DRAM's too if it misses") {
    CHECK(cycles(TraceBuilder().add(load({512}))) == about(300));
    CHECK(cycles(TraceBuilder().add(load({512})).barrier(Mte2).add(load({512}))) == about(400));
    CHECK(cycles(TraceBuilder().add(load({512})).barrier(Mte2).add(bypassing(load({512})))) == about(600));
    CHECK(cycles(TraceBuilder().add(store({512}))) == about(100));

    // A hit on a line that is still on its way waits for it.
    TraceBuilder early(2);
    early.on(0).add(load({512})).on(1).basic_blocks(50).add(load({512})).barrier(Scalar).basic_blocks(1000);
    CHECK(cycles(early) == about(1300));
}

TEST_CASE("Without whole lines, a miss fetches only the sectors that it asks for") {
    const TraceBuilder trace = TraceBuilder().add(load({128})).barrier(Mte2).add(load({128}), {0, 128});
    CHECK(cycles(trace) == about(400));
    CHECK(cycles(trace, {"l2.whole_lines=false"}) == about(600));
    CHECK(cycles(TraceBuilder().add(bypassing(load({128}))),
                 {"l2.whole_lines=false", "dram.bandwidth=1GB/s", "paths.gm_to_ub=256"}) == about(556));
}

TEST_CASE("Successive transfers overlap their latencies, and pay for issue and bursts") {
    const TraceBuilder two = TraceBuilder().add(load({4096})).add(load({4096}), {0, 4096});
    CHECK(cycles(two) == about(60 + 300));
    CHECK(cycles(two, {"transfer.issue=20"}) == about(40 + 60 + 300));
    CHECK(cycles(TraceBuilder().add(load({512, 16, 1024})), {"transfer.burst=2"}) == about(32 + 60 + 300));
    CHECK(cycles(TraceBuilder().add(load({0})), {"transfer.issue=20"}) == 20);
}

TEST_CASE("A pipe keeps a limited number of requests in flight") {
    const auto of = [](uint64_t requests) {
        return cycles(TraceBuilder().add(load({requests * 512})), {"transfer.vector_core_requests=8"});
    };
    CHECK(of(8) == about(28 + 300));
    CHECK(of(9) == about(600));
    CHECK(of(17) == about(900));
}

TEST_CASE("Bursts are cut at 512 B, or at 128 B if they start within a block") {
    CHECK(requests_of({512}, 0) == 1);
    CHECK(requests_of({513}, 0) == 2);
    CHECK(requests_of({512}, 32) == 2);
    CHECK(requests_of({512}, 2) == 5);
    CHECK(requests_of({32, 6, 32}, 0) == 6);
    // On the bus, 384 B take as long as 512.
    const auto of = [](uint64_t bytes) { return cycles(TraceBuilder().add(load({bytes, 11, 512}))) - 300; };
    CHECK(of(32) == about(10));
    CHECK(of(256) == about(20));
    CHECK(of(288) == about(40));
}

TEST_CASE("Each path to global memory reaches its width") {
    const auto width = [](const isa::Shape& shape) {
        return 4.0 * MiB / cycles(TraceBuilder(1, KernelKind::CubeOnly).add(shape));
    };
    isa::Shape to_l1 = transfer(Mte2, Memory::Global, Memory::L1, {4 * MiB});
    CHECK(width(load({4 * MiB})) == Approx(128).epsilon(0.02));
    CHECK(width(store({4 * MiB})) == Approx(128).epsilon(0.02));
    CHECK(width(transfer(Fixpipe, Memory::L0C, Memory::Global, {4 * MiB})) == Approx(128).epsilon(0.02));
    CHECK(width(to_l1) == Approx(256).epsilon(0.02));
    to_l1.transfer.reformat = isa::Reformat::NdToNz;
    CHECK(width(to_l1) == Approx(64).epsilon(0.02));
}

TEST_CASE("All cores together reach the bandwidth of DRAM or L2, and no more") {
    const std::vector<std::string> chip{"dram.bandwidth=1TB/s", "dram.efficiency=0.9", "l2.bandwidth=3TB/s"};
    const double misses = chip_bandwidth(chip, false);
    CHECK((890 < misses && misses <= 900));
    const double hits = chip_bandwidth(chip, true);
    CHECK((2970 < hits && hits <= 3000));
}

TEST_CASE("A block uses one channel of DRAM, and any stride uses them all") {
    // A channel takes 1024 cycles for a block.
    const std::vector<std::string> chip{"dram.bandwidth=4GB/s", "dram.channels=8", "transfer.turn=1MiB"};
    CHECK(cycles(TraceBuilder().add(load({512})), chip) == about(1024 + 300));
    CHECK(cycles(TraceBuilder().add(load({8 * 512})), chip) < 2 * 1024);
    const int64_t stride = GENERATE(1024, 4096, 16384, 24576, 1 << 20);
    CHECK(cycles(TraceBuilder().add(load({512, 4096, stride})), chip) == Approx(4096 * 1024 / 8).epsilon(0.2));
}

TEST_CASE("A load from L1 holds up writes to its own bank only") {
    const auto with_read_at = [](uint64_t address) {
        TraceBuilder trace(1, KernelKind::CubeOnly);
        trace.add(transfer(Mte2, Memory::Global, Memory::L1, {128 * KiB})).basic_blocks(10);
        return cycles(trace.add(transfer(Mte1, Memory::L1, Memory::L0B, {32 * KiB}), {0, address}));
    };
    CHECK(with_read_at(256 * KiB) == about(510 + 300));
    CHECK(with_read_at(128 * KiB) == about(510 + 128 + 300));
}

TEST_CASE("FixPipe ends one conversion to rows before it starts the next") {
    isa::Shape drain = transfer(Fixpipe, Memory::L0C, Memory::Global, {4096});
    const auto of_two = [&] { return cycles(TraceBuilder(1, KernelKind::CubeOnly).add(drain).add(drain)); };
    CHECK(of_two() == about(60 + 100));
    drain.transfer.reformat = isa::Reformat::NzToNd;
    CHECK(of_two() == about(2 * (56 + 100)));
}

TEST_CASE("Dirty lines stay in L2 until they are evicted, which takes DRAM's time") {
    timing::Chip chip(round_chip({"l2.size=1MiB", "dram.bandwidth=32GB/s"}));
    const timing::LaunchTiming written = chip.run(TraceBuilder().add(store({MiB})).launch);
    CHECK(written.memory.dram_write_bytes + written.memory.dram_read_bytes == 0);

    const timing::LaunchTiming evicting = chip.run(TraceBuilder().add(load({MiB}), {0, MiB}).launch);
    CHECK(evicting.memory.dram_write_bytes == MiB);
    CHECK(timing::cycles_of(evicting.duration) == Approx(2 * MiB / 32.0).epsilon(0.01));
    CHECK(chip.run(TraceBuilder().add(load({MiB})).launch).memory.dram_write_bytes == 0);
}

TEST_CASE("Bypassing leaves nothing in L2, and an atomic write fetches") {
    CHECK(timed(TraceBuilder().add(bypassing(load({KiB}))).add(load({KiB})).launch).memory.read_miss_bytes == KiB);
    const timing::MemoryTraffic stale = timed(TraceBuilder()
                                                  .add(load({KiB}))
                                                  .barrier(Scalar)
                                                  .add(bypassing(store({KiB})))
                                                  .barrier(Scalar)
                                                  .add(load({KiB}))
                                                  .launch)
                                            .memory;
    CHECK(stale.read_hit_bytes == 0);
    CHECK(stale.dram_write_bytes == KiB);
    CHECK(cycles(TraceBuilder().add(bypassing(load({128}))), {"dram.bandwidth=1GB/s", "dram.bypass_request=192"}) ==
          about(492));

    isa::Shape accumulate = store({KiB});
    accumulate.transfer.atomic = Atomic::Add;
    CHECK(timed(TraceBuilder().add(accumulate).launch).memory.dram_read_bytes == KiB);
}

TEST_CASE("Cores take turns within one 512 B block, the lower number first") {
    const auto running = [](const isa::Shape& shape, uint64_t apart) {
        TraceBuilder trace(3);
        for (uint32_t block = 0; block < 3; ++block) {
            trace.on(block).add(shape, {block * apart, block * apart});
        }
        std::vector<long> times;
        for (const auto& core : timed(trace.launch, {"dram.same_address=40ns", "l2.same_address_write=7ns"}).cores) {
            times.push_back(std::lround(timing::cycles_of(core.running)));
        }
        return times;
    };
    CHECK(running(bypassing(load({128})), 128) == std::vector<long>{300, 340, 380});
    CHECK(running(bypassing(load({128})), 512) == std::vector<long>{300, 300, 300});
    CHECK(running(store({128}), 128) == std::vector<long>{100, 107, 114});
}

TEST_CASE("Small transfers starve no core and are not starved") {
    // Half the cores move their MiB in small pieces and half in large ones, through a saturated DRAM.
    const uint64_t small = GENERATE(512, 2048);
    TraceBuilder trace(48);
    const std::array shapes{trace.intern(load({small})), trace.intern(load({64 * KiB}))};
    for (uint32_t block = 0; block < 48; ++block) {
        for (uint64_t offset = 0; offset < MiB; offset += block % 2 == 0 ? small : 64 * KiB) {
            trace.on(block).add(shapes[block % 2], {0, block * MiB + offset});
        }
    }
    const timing::LaunchTiming timing =
        timing::Chip(
            config::load_hardware(config::default_chip, {"launch.per_core=0ns", "instruction_cache.cold_gap=0ns"}))
            .run(trace.launch);
    // Streams collide on some channels and leave others idle, so DRAM is never quite full.
    CHECK(timing.memory.dram_busy > timing.duration * 0.9);
    for (const timing::CoreTiming& core : timing.cores) {
        CHECK(core.running > timing.duration * 0.9);
    }
}

TEST_CASE("A lone small transfer does not queue behind all that other cores have in flight") {
    TraceBuilder trace(48);
    for (uint32_t block = 0; block < 47; ++block) {
        trace.on(block).add(load({MiB}), {0, block * MiB});
    }
    trace.on(47).basic_blocks(5000).add(load({512}), {0, 47 * MiB});
    const double waited = timing::cycles_of(timed(trace.launch, {"dram.bandwidth=1TB/s"}).cores[47].running) - 5300;
    // Each other core has 64 KiB in flight, but at most two turns of 2 KiB in the queue.
    CHECK(waited > 0);
    CHECK(waited < 47 * 2 * 2048 / 1000.0);
}

TEST_CASE("The scalar unit stalls once for each line that its cache misses") {
    const isa::Shape read = scalar_access(Memory::Global, isa::Access::Read);
    CHECK(cycles(TraceBuilder().add(read, {0, 16, 4})) == about(300 + 16 * 5));
    // The second line is in the line that L2 has just fetched.
    CHECK(cycles(TraceBuilder().add(read, {0, 17, 4})) == about(400 + 17 * 5));
    CHECK(cycles(TraceBuilder().add(read, {64, 17, static_cast<uint64_t>(-4)})) == about(400 + 17 * 5));

    const auto lines_fetched_twice = [&](uint64_t lines) {
        const auto memory = timed(TraceBuilder().add(read, {0, lines, 64}).add(read, {0, lines, 64}).launch).memory;
        return (memory.read_hit_bytes + memory.read_miss_bytes) / 128 - lines;
    };
    CHECK(lines_fetched_twice(512) == 0);
    CHECK(lines_fetched_twice(1024) == 1024);

    isa::Shape uncached = read;
    uncached.scalar.bypass_cache = true;
    CHECK(cycles(TraceBuilder().add(uncached, {0, 3, 4})) == about(300 + 200 + 15));
}

TEST_CASE("A flush writes dirty lines back and drops them") {
    const isa::Shape write = scalar_access(Memory::Global, isa::Access::Write);
    isa::Shape flush = plain(isa::Opcode::CacheFlush);
    CHECK(cycles(TraceBuilder().add(write, {8, 1}).add(flush, {64})) == about(305 + 5));
    CHECK(cycles(TraceBuilder().add(write, {8, 1}).add(flush, {8}).add(write, {8, 1})) == about(305 + 105 + 105));
    flush.scalar.whole_cache = true;
    CHECK(timed(TraceBuilder().add(write, {0, 3, 512}).add(flush).launch).memory.write_hit_bytes == 3 * 128);
}

} // namespace
} // namespace davsim::test

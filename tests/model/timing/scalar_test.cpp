// The scalar unit's pipeline, its way to UB, and its instruction cache.
#include "common/base/units.h"
#include "model/timing/round_chip.h"

namespace davsim::test {
namespace {

using enum isa::ScalarClass;
using timing::Stall;

double cycles_of_code(std::vector<isa::ScalarOperation> operations) {
    TraceBuilder trace;
    for (const isa::ScalarOperation& operation : operations) {
        if (operation.kind == UbLoad || operation.kind == Store) {
            isa::Shape access =
                scalar_access(Memory::Ub, operation.kind == Store ? isa::Access::Write : isa::Access::Read);
            access.scalar.in_code = true;
            trace.add(access, {0, 1});
        }
    }
    trace.launch.code.segments[0].operations = std::move(operations);
    return cycles(trace.basic_blocks(1),
                  {"scalar.width=2", "scalar.basic_block=3", "scalar.latency.simple=1", "scalar.latency.multiply=3",
                   "scalar.latency.divide=20", "scalar.latency.float=5", "scalar.latency.load=2",
                   "scalar.latency.ub_load=24", "scalar.access=2"});
}

TEST_CASE("C++ takes as long as its longest chain, or as issuing all its operations and its jump") {
    CHECK(cycles_of_code({{Multiply}, {Multiply}}) == 3.5);
    CHECK(cycles_of_code({{Multiply}, {Multiply, {1}}}) == 6);
    CHECK(cycles_of_code({{OwnLoad}, {Divide}, {Float, {2, 1}}, {OwnStore, {3}}}) == 20 + 5 + 1);
    CHECK(cycles_of_code(std::vector<isa::ScalarOperation>(15, {Simple})) == 7 + 1);
    CHECK(cycles_of_code({{Simple}, {Branch, {1}}}) == 1 + 2);
    CHECK(cycles_of_code({{Simple}, {Loop, {1}}}) == 1 + 3);
    CHECK(cycles_of_code({{Divide}, {Loop}}) == 20);
}

TEST_CASE("Loads of UB overlap, unless one needs another or a store lies between") {
    CHECK(cycles_of_code({{UbLoad}, {UbLoad}, {UbLoad}}) == 1 + 1 + 24);
    CHECK(cycles_of_code({{UbLoad}, {UbLoad, {1}}}) == 24 + 24);
    CHECK(cycles_of_code({{UbLoad}, {UbLoad}, {Store, {1}}, {Store, {2}}}) == 24 + 2 + 2);
    CHECK(cycles_of_code({{UbLoad}, {Store, {1}}, {UbLoad}, {Store, {3}}}) == 2 * (24 + 2));

    // Of the library's own loads nothing is known, so each is waited for.
    const std::vector<std::string> costs{"scalar.latency.ub_load=24", "scalar.access=2"};
    CHECK(cycles(TraceBuilder().add(scalar_access(Memory::Ub, isa::Access::Read), {0, 10, 4}), costs) == 240);
    CHECK(cycles(TraceBuilder().add(scalar_access(Memory::Ub, isa::Access::Write), {0, 10, 4}), costs) == 20);
}

TEST_CASE("A load of UB waits while the Vector unit works, but not while that waits itself") {
    const isa::Shape read = scalar_access(Memory::Ub, isa::Access::Read);
    const auto wait_of = [](const TraceBuilder& trace) {
        return stalled(timed(trace.launch).cores[0], Pipe::Scalar, Stall::UbInUse);
    };
    CHECK(wait_of(TraceBuilder().add(vector_op(80)).add(vector_op(30)).add(read, {0, 1})) == 150);
    CHECK(wait_of(TraceBuilder().add(vector_op(80)).add(scalar_access(Memory::Ub, isa::Access::Write), {0, 1})) == 0);

    // The load ends after 304 cycles, and the Vector unit then works for 100.
    const auto after = [&](uint64_t cycles) {
        TraceBuilder trace;
        trace.add(load({512})).hand_over(Pipe::Mte2, Pipe::Vector).add(vector_op(80));
        return wait_of(trace.basic_blocks(cycles).add(read, {0, 1}));
    };
    CHECK(after(200) == 0);
    CHECK(after(350) == Approx(50).margin(5));
    CHECK(after(500) == 0);
    CHECK(cycles(TraceBuilder().wait(Pipe::Scalar, Pipe::Vector).add(read, {0, 1}).set(Pipe::Scalar, Pipe::Vector)) ==
          5);
}

/// Straight code of so many lines of the instruction cache, which each block runs through `passes` times.
isa::Launch code_of(const std::string& name, uint16_t lines, uint32_t blocks = 1, int passes = 1) {
    TraceBuilder trace(blocks);
    trace.launch.kernel = name;
    trace.launch.code = {};
    for (uint32_t line = 0; line < lines; ++line) {
        trace.launch.code.segments.push_back({std::vector<isa::ScalarOperation>(line == 0 ? 255 : 256)});
        trace.launch.code.paths.push_back({{line, 1}});
    }
    for (uint32_t block = 0; block < blocks; ++block) {
        for (int step = 0; step < passes * lines; ++step) {
            isa::Shape shape = plain(isa::Opcode::ScalarWork);
            shape.site = step % lines;
            trace.on(block).add(shape, {}, {static_cast<uint16_t>(1 + step % lines)});
        }
    }
    return std::move(trace.launch);
}

timing::Chip fetching_chip(const std::string& cores = "24") {
    return timing::Chip(
        round_chip({"instruction_cache.size=8KiB", "instruction_cache.operation=8", "instruction_cache.miss=100ns",
                    "instruction_cache.cold_miss=1000ns", "instruction_cache.cold_gap=50ns", "cores.count=" + cores}));
}

double fetching(timing::Chip& chip, const isa::Launch& launch) {
    return stalled(chip.run(launch).cores.back(), Pipe::Scalar, Stall::Fetch);
}

TEST_CASE("A kernel's code stays on the cores until others push it out, and then in L2") {
    timing::Chip chip = fetching_chip();
    CHECK(fetching(chip, code_of("a", 3, 1, 5)) == 3 * 1000);
    CHECK(fetching(chip, code_of("a", 3)) == 0);
    CHECK(fetching(chip, code_of("b", 1)) == 1000);
    CHECK(fetching(chip, code_of("a", 3)) == 0);
    CHECK(fetching(chip, code_of("c", 2)) == 2 * 1000);
    CHECK(fetching(chip, code_of("a", 3)) == 3 * 100);
    chip.empty_caches();
    CHECK(fetching(chip, code_of("a", 3)) == 3 * 1000);
}

TEST_CASE("A loop that does not fit the instruction cache misses in every round") {
    timing::Chip chip = fetching_chip();
    CHECK(fetching(chip, code_of("fits", 4, 1, 3)) == 4 * 1000);
    CHECK(fetching(chip, code_of("long", 5, 1, 3)) == 5 * 1000 + 2 * 5 * 100);
}

TEST_CASE("The cores of one dispatcher queue for their first fills") {
    timing::Chip chip = fetching_chip("96");
    CHECK(fetching(chip, code_of("a", 1, 48)) == 1000 + 47 * 50);
    CHECK(fetching(chip, code_of("b", 1, 192)) == 1000 + 47 * 50);
    const timing::LaunchTiming timing = chip.run(code_of("c", 1, 3));
    CHECK(timing.cold_fills == 3);
    CHECK(timing::cycles_of(timing.startup) == 2 * 1000 + 1000 + 50);
}

TEST_CASE("The chip counts a block's start and a poll as busy, and no other wait of the scalar unit") {
    const auto counted = [](LibraryCost polling) {
        TraceBuilder trace(2);
        trace.launch.rendezvous_arrivals = {1};
        isa::Shape await = plain(isa::Opcode::Await);
        await.cost = polling;
        trace.on(0).add(await).on(1).basic_blocks(100).add(plain(isa::Opcode::Arrive));
        const timing::LaunchTiming timing = timed(trace.launch, {"launch.block_start=30ns"});
        return timing::cycles_of(timing.cores[0].pipes[index_of(Pipe::Scalar)].counted_waits);
    };
    CHECK(counted(LibraryCost::None) == 30);
    CHECK(counted(LibraryCost::MatmulMessage) == 30 + 100 + 50);
}

} // namespace
} // namespace davsim::test

#include "model/check/races.h"

#include <algorithm>

#include "common/base/names.h"
#include "support/catch.h"
#include "support/trace_builder.h"

using namespace davsim;
using namespace davsim::test;

namespace {

constexpr uint64_t tensor_address = 1 << 20;

std::vector<results::Finding> races_of(TraceBuilder& trace, check::DataCache cache = {}) {
    trace.launch.sites.resize(2);
    trace.launch.allocations = {{tensor_address, 1 << 20}};
    trace.launch.high_water_bytes.fill(1 << 17);
    return check::find_races(trace.launch, true, [] {}, cache);
}

std::string kinds_of(TraceBuilder& trace) {
    std::string kinds;
    for (const results::Finding& finding : races_of(trace)) {
        kinds += name_of(finding.kind);
    }
    return kinds;
}

void store_word(TraceBuilder& trace, uint64_t offset) {
    trace.add(scalar_access(Memory::Global, isa::Access::Write), {tensor_address + offset, 1});
}

void flush_line(TraceBuilder& trace, uint64_t offset) {
    trace.add(plain(isa::Opcode::CacheFlush), {tensor_address + offset});
}

void hand_to_block_1(TraceBuilder& trace) {
    trace.launch.rendezvous_arrivals = {1};
    trace.on(0).add(plain(isa::Opcode::Arrive, Pipe::Mte3), {0});
    trace.on(1).add(plain(isa::Opcode::Await), {0});
}

} // namespace

TEST_CASE("one missing flag on 48 cores in 1000 rounds is one finding that names it") {
    TraceBuilder trace(48);
    const uint32_t in = trace.intern(load({256}));
    const uint32_t out = trace.intern(store({256}));
    for (uint32_t block = 0; block < 48; ++block) {
        for (int round = 0; round < 1000; ++round) {
            const uint64_t share = tensor_address + 256 * block;
            trace.on(block)
                .add(in, {0, 0})
                .add(out, {share, 0})
                .hand_over(Pipe::Mte3, Pipe::Mte2)
                .barrier(Pipe::Scalar);
        }
    }
    const auto findings = races_of(trace);
    REQUIRE(findings.size() == 1);
    CHECK(findings[0].count == 48'000);
    CHECK_THAT(findings[0].fix, ContainsSubstring("SetFlag<HardEvent::MTE2_MTE3>"));
}

TEST_CASE("cores that write interleaved columns race only if one byte is shared") {
    const uint64_t width = GENERATE(100, 101);
    TraceBuilder trace(2);
    for (uint32_t block = 0; block < 2; ++block) {
        trace.on(block).add(store({width, 64, 300}), {tensor_address + 100 * block, 0});
    }
    CHECK(kinds_of(trace) == (width == 100 ? "" : "race"));
}

TEST_CASE("products into one tile need a barrier only below ten fractals") {
    const uint16_t n = GENERATE(144, 160);
    TraceBuilder trace(1, KernelKind::CubeOnly);
    trace.add(mmad(16, n, 16)).add(mmad(16, n, 16));
    CHECK(kinds_of(trace) == (n == 144 ? "race" : ""));
}

TEST_CASE("the unit flag orders the Cube and the FixPipe only if both have it") {
    const bool fixpipe_has_it = GENERATE(true, false);
    isa::Shape product = mmad(64, 64, 64);
    product.mmad.unit_flag = isa::UnitFlag::Last;
    isa::Shape drain = transfer(Pipe::Fixpipe, Memory::L0C, Memory::Global, {1024});
    drain.transfer.unit_flag = fixpipe_has_it ? isa::UnitFlag::Last : isa::UnitFlag::Off;
    TraceBuilder trace(1, KernelKind::CubeOnly);
    trace.add(product).add(drain, {tensor_address, 0});
    CHECK(kinds_of(trace) == (fixpipe_has_it ? "" : "race"));
}

TEST_CASE("FixPipe may overwrite what its Mmad waited for, if the unit flag hands it that tile") {
    const uint64_t drained_tile = GENERATE(0, 65536);
    isa::Shape product = mmad(64, 64, 64);
    isa::Shape drain = transfer(Pipe::Fixpipe, Memory::L0C, Memory::Global, {1024});
    product.mmad.unit_flag = drain.transfer.unit_flag = isa::UnitFlag::Last;
    TraceBuilder trace(1, KernelKind::CubeOnly);
    trace.add(transfer(Pipe::Mte2, Memory::Global, Memory::L1, {1024}), {0, tensor_address});
    trace.hand_over(Pipe::Mte2, Pipe::Cube).add(product).add(drain, {tensor_address, drained_tile});
    CHECK(kinds_of(trace) == (drained_tile == 0 ? "" : "race"));
}

TEST_CASE("scalar stores from two cores share a line up to its last word") {
    const uint64_t offset = GENERATE(60, 64);
    TraceBuilder trace(2);
    store_word(trace.on(0), 0);
    store_word(trace.on(1), offset);
    CHECK(kinds_of(trace) == (offset == 60 ? "false-sharing" : ""));
}

TEST_CASE("the line that stores share is the hardware's") {
    const uint64_t line_bytes = GENERATE(32, 64, 128);
    const bool shares = GENERATE(true, false);
    TraceBuilder trace(2);
    store_word(trace.on(0), 0);
    store_word(trace.on(1), shares ? line_bytes - 4 : line_bytes);
    const auto findings = races_of(trace, {.line_bytes = line_bytes});
    REQUIRE(findings.size() == (shares ? 1 : 0));
    CHECK((!shares || findings[0].message.find(std::to_string(line_bytes) + " B line") != std::string::npos));
}

TEST_CASE("the first of thousands of accesses to a page is not forgotten") {
    const bool is_atomic = GENERATE(true, false);
    const uint64_t written = GENERATE(0, 32);
    isa::Shape add = store({32});
    add.transfer.atomic = Atomic::Add;
    TraceBuilder trace(3000);
    const uint32_t access = trace.intern(is_atomic ? add : load({32}));
    for (uint32_t block = 0; block < 2999; ++block) {
        const uint64_t address = tensor_address + (block == 0 ? 0 : 64);
        trace.on(block).add(access, is_atomic ? isa::Addresses{address, 0} : isa::Addresses{0, address});
    }
    trace.on(2999).add(store({32}), {tensor_address + written, 0});
    CHECK(kinds_of(trace) == (written == 0 ? "race" : ""));
}

TEST_CASE("a scalar store is safe from others only once its own line is flushed") {
    const uint64_t flushed = GENERATE(8, 64);
    TraceBuilder trace(2);
    store_word(trace, 0);
    flush_line(trace, flushed);
    std::string expected = "false-sharing";
    SECTION("a copy to the rest of the line") { trace.add(store({32}), {tensor_address + 32, 0}); }
    SECTION("a copy that reads it") { trace.add(load({32}), {0, tensor_address}); }
    SECTION("another core's store to the line, in order") {
        hand_to_block_1(trace);
        store_word(trace, 4);
    }
    SECTION("another core's load, in order") {
        hand_to_block_1(trace);
        trace.add(scalar_access(Memory::Global, isa::Access::Read), {tensor_address, 1});
        expected = "race";
    }
    CHECK(kinds_of(trace) == (flushed == 8 ? "" : expected));
}

TEST_CASE("a write that only repeats another core's values is a warning") {
    const bool repeats = GENERATE(true, false);
    TraceBuilder trace(2);
    trace.on(0).add(store({64}), {tensor_address, 0}).on(1).add(store({64}), {tensor_address, 0});
    trace.launch.repeated_writes.assign(repeats ? 1 : 0, {1, 0});
    CHECK(races_of(trace).at(0).severity == (repeats ? Severity::Warning : Severity::Error));
}

TEST_CASE("a write is harmless only in the bytes that it repeats") {
    const int64_t repeated_bytes = GENERATE(31, 32);
    TraceBuilder trace(2);
    trace.on(0).add(store({64}), {tensor_address, 0}).on(1).add(store({64}), {tensor_address + 32, 0});
    const auto start = static_cast<int64_t>(tensor_address) + 32;
    SECTION("if it ran second") { trace.launch.repeated_writes = {{1, 0, {start, start + repeated_bytes}, {0, 0}}}; }
    SECTION("if it ran first") { trace.launch.repeated_writes = {{0, 0, {start, start + repeated_bytes}, {1, 0}}}; }
    CHECK(races_of(trace).at(0).severity == (repeated_bytes == 32 ? Severity::Warning : Severity::Error));
}

TEST_CASE("a repeated write may still land after what its repeater does next") {
    const bool goes_on_to_read = GENERATE(true, false);
    TraceBuilder trace(2);
    trace.on(0).add(store({64}), {tensor_address, 0}).on(1).add(store({64}), {tensor_address, 0});
    trace.launch.repeated_writes = {{1, 0}};
    trace.barrier(Pipe::Scalar);
    goes_on_to_read ? trace.add(load({64}), {0, tensor_address}) : trace.add(store({64}), {tensor_address, 0});
    CHECK(std::ranges::count(races_of(trace), Severity::Error, &results::Finding::severity) ==
          (goes_on_to_read ? 0 : 1));
}

TEST_CASE("a scalar read is stale if its line came before a write of its bytes, and has not been dropped") {
    TraceBuilder trace;
    const auto read_at = [&](uint64_t offset, uint64_t count = 1) {
        trace.add(scalar_access(Memory::Global, isa::Access::Read), {tensor_address + offset, count, 64});
    };
    const auto [first, last, flushed, others, kinds] = GENERATE(table<int, int, int, int, std::string>({
        {0, 32, 64, 0, "stale-read"},
        {0, 32, 0, 0, ""},   // Its own line is dropped
        {64, 32, 64, 0, ""}, // Its line comes after the write
        {0, 28, 64, 0, ""},  // The write has other bytes of the line
        {0, 32, 64, 511, "stale-read"},
        {0, 32, 64, 512, ""}, // So many other lines have come that it is gone
    }));
    read_at(first);
    trace.add(store({32}), {tensor_address + 32, 0}).barrier(Pipe::Scalar);
    flush_line(trace, flushed);
    if (others > 0) {
        read_at(128, others);
    }
    read_at(last);
    CHECK(kinds_of(trace) == kinds);
}

TEST_CASE("a line that may have been filled before another core's write is stale, whichever ran first") {
    TraceBuilder trace(2);
    trace.on(1).add(scalar_access(Memory::Global, isa::Access::Read), {tensor_address, 1});
    trace.on(0).add(store({32}), {tensor_address + 32, 0}).barrier(Pipe::Scalar);
    hand_to_block_1(trace);
    trace.add(scalar_access(Memory::Global, isa::Access::Read), {tensor_address + 32, 1});
    CHECK(kinds_of(trace) == "stale-read");
}

TEST_CASE("an atomic copy over a neighbour's plain write is a warning only within the rest of a block") {
    const uint64_t overlap_bytes = GENERATE(18, 32);
    isa::Shape atomic = store({64});
    atomic.transfer.atomic = Atomic::Add;
    TraceBuilder trace(2);
    trace.on(0).add(atomic, {tensor_address + overlap_bytes, 0}).on(1).add(store({64}), {tensor_address + 64, 0});
    CHECK(races_of(trace).at(0).severity == (overlap_bytes < 32 ? Severity::Warning : Severity::Error));
    // The atomic has changed all but its last 17 bytes.
    const auto end = static_cast<int64_t>(tensor_address + overlap_bytes + 64);
    trace.launch.repeated_writes = {{0, 0, {end - 17, end}, {0, 0}}};
    CHECK(races_of(trace).at(0).severity == Severity::Error);
}

TEST_CASE("raw Vector instructions with no barrier are an error only where a result is read at once") {
    const auto [repeats, access, severity] = GENERATE(table<uint32_t, isa::Access, Severity>({
        {15, isa::Access::Read, Severity::Error},
        {16, isa::Access::Read, Severity::Warning},
        {1, isa::Access::Write, Severity::Warning},
    }));
    isa::Shape shape = plain(isa::Opcode::Vector, Pipe::Vector);
    shape.vector.repeats = repeats;
    TraceBuilder trace;
    for (const isa::Access one : {isa::Access::Write, access}) {
        shape.regions = {{.access = one, .run_bytes = 64}};
        trace.add(shape);
    }
    trace.launch.raw_sites = {0};
    CHECK(races_of(trace).at(0).severity == severity);
}

TEST_CASE("Vector instructions are ordered for the kernel only if both work on tensors") {
    const auto [first_site, second_site] = GENERATE(table<uint32_t, uint32_t>({{0, 0}, {0, 1}, {1, 0}, {1, 1}}));
    isa::Shape fill = plain(isa::Opcode::Vector, Pipe::Vector);
    fill.regions = {{.access = isa::Access::Write, .run_bytes = 64}};
    TraceBuilder trace;
    for (const uint32_t site : {first_site, second_site}) {
        fill.site = site;
        trace.add(fill);
    }
    trace.launch.raw_sites = {1};
    CHECK(kinds_of(trace) == (first_site + second_site == 0 ? "" : "race"));
}

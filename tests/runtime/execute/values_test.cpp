// Undefined bytes, overruns of buffers, and runs that skip values.
#include <random>

#include "davsim/checks.h"
#include "probe.h"
#include "runtime/execute/defined_bytes.h"
#include "runtime/execute/device.h"
#include "support/catch.h"

using namespace davsim;
using namespace davsim::test;

namespace {

constexpr protocol::ExecutionOptions checking{.check = true};
constexpr protocol::ExecutionOptions without_values{.timing_only = true};

void fill_floats(Address at, uint32_t count) { elementwise<float>(VectorOp::Duplicate, count, at, 1.0F); }
void add_floats(Address to, Address a, Address b, uint32_t count) {
    elementwise<float>(VectorOp::Add, count, to, a, b);
}

} // namespace

TEST_CASE("the marks of defined bytes agree with a flag for each byte") {
    constexpr int64_t size = 333;
    std::mt19937 random(7);
    const auto any_range = [&] {
        const int64_t begin = static_cast<int64_t>(random() % (size + 40)) - 20;
        return isa::ByteRange{begin, begin + static_cast<int64_t>(random() % (random() % 2 == 0 ? 9 : 500))};
    };
    execute::DefinedBytes marks(size, block_bytes);
    std::vector<bool> expected(size);
    for (int round = 0; round < 3000; ++round) {
        const isa::ByteRange changed = marks.clipped(any_range());
        const bool defined = random() % 2 == 0;
        marks.set(changed, defined);
        std::fill(expected.begin() + changed.begin, expected.begin() + changed.end, defined);

        std::vector<bool> actual(size);
        marks.for_each_stretch(marks.whole(), true, [&](isa::ByteRange stretch) {
            std::fill(actual.begin() + stretch.begin, actual.begin() + stretch.end, true);
        });
        REQUIRE(actual == expected);
        const isa::ByteRange asked = any_range();
        const isa::ByteRange inside = marks.clipped(asked);
        const auto count = std::count(expected.begin() + inside.begin, expected.begin() + inside.end, true);
        REQUIRE(marks.all(asked) == (count == inside.end - inside.begin));
        REQUIRE(marks.none(asked) == (count == 0));
    }
}

TEST_CASE("padding lanes are a finding only as far as they are stored") {
    const auto [written, stored, finding] = GENERATE(table<uint32_t, uint32_t, std::string>({
        {40, 40, ""},
        {40, 48, "warning:uninitialized"},
        {1, 8, "warning:uninitialized"},
        {1, 64, "warning:uninitialized"},
        {2, 64, "error:uninitialized"},
        {16, 64, "error:uninitialized"},
        {0, 8, "error:uninitialized"},
    }));
    TestDevice device(a2_machine(), checking);
    void* out = allocate(256);
    device.run([&, written = written, stored = stored] {
        fill_floats(ub(0), written);
        add_floats(ub(0), ub(0), ub(0), 64);
        add_floats(ub(256), ub(0), ub(0), 64);
        copy(gm(out), ub(256), stored * sizeof(float));
    });
    CHECK(device.summary() == finding);
    CHECK(*static_cast<float*>(out) == (written > 0 ? 4 : 0));
}

TEST_CASE("checking changes no value, not even an undefined one") {
    const auto results = [](bool check) {
        TestDevice device(a2_machine(), {.check = check});
        const auto out = device.upload(std::vector<float>(64));
        device.run([] { elementwise<float>(VectorOp::Duplicate, 64, ub(0), 3.0F); });
        device.run([&] {
            fill_floats(ub(0), 20);
            add_floats(ub(0), ub(0), ub(0), 64);
            copy(gm(out.data()), ub(0), 256);
        });
        CHECK(device.summary() == (check ? "error:uninitialized" : ""));
        return std::vector<float>(out.begin(), out.end());
    };
    CHECK(results(true) == results(false));
}

TEST_CASE("undefined bytes keep their place through global memory and the host's copies") {
    const uint64_t offset = GENERATE(76, 80);
    TestDevice device(a2_machine(), checking);
    void* first = allocate(96);
    void* second = allocate(96);
    device.run([&] {
        fill_floats(ub(0), 20);
        copy(gm(first), ub(0), 96);
    });
    host_copy(second, first, 96);
    device.run([&] {
        copy(ub(512), gm(second), 96);
        load(ub(512 + offset), 4);
    });
    CHECK(device.summary() == (offset < 80 ? "warning:uninitialized" : "warning:uninitialized error:uninitialized"));
}

TEST_CASE("a finding names the instruction that first read what nothing wrote") {
    TestDevice device(a2_machine(), checking);
    void* input = allocate(256);
    device.run([&] {
        copy(ub(0), gm(input), 256);
        add_floats(ub(256), ub(0), ub(0), 64);
        load(ub(256), 4);
    });
    REQUIRE(device.summary() == "error:uninitialized");
    CHECK_THAT(device.findings[0].locations.at(1).note, ContainsSubstring("DataCopy read"));
}

TEST_CASE("an atomic add needs global memory that was initialised") {
    const bool zeroed = GENERATE(true, false);
    TestDevice device(a2_machine(), checking);
    void* sum = allocate(256);
    if (zeroed) {
        host_set(sum, 0, 256);
    }
    device.run(
        [&] {
            fill_floats(ub(0), 64);
            copy(gm(sum), ub(0), Bursts{.count = 1, .bytes = 256}, {Atomic::Add, DataType::F32});
        },
        3);
    CHECK(device.summary() == (zeroed ? "" : "error:uninitialized"));
    CHECK(*static_cast<float*>(sum) == 3);
}

TEST_CASE("a poll through the data cache needs a flush in its loop") {
    const bool flushes = GENERATE(true, false);
    TestDevice device(a2_machine(), checking);
    const auto flag = device.upload(std::vector<uint32_t>(16));
    device.run(
        [&] {
            if (this_core().block == 1) {
                store(gm(flag.data()), 4, 1, true);
            }
            while (load(gm(flag.data()), 4) == 0) {
                if (flushes) {
                    flush_data_cache(gm(flag.data()), false);
                }
            }
        },
        2);
    CHECK(device.summary() == (flushes ? "" : "error:stale-read"));
}

TEST_CASE("a poll of a flag that nothing zeroed, and a partly defined word, are warnings") {
    TestDevice device(a2_machine(), checking);
    void* flag = allocate(64);
    SECTION("poll") {
        device.run(
            [&] {
                if (this_core().block == 1) {
                    store(gm(flag), 4, 1);
                }
                while (load(gm(flag), 4, true) == 0) {
                }
            },
            2);
    }
    SECTION("word") {
        host_set(flag, 1, 4);
        device.run([&] { load(gm(flag), 8); });
    }
    CHECK(device.summary() == "warning:uninitialized");
}

TEST_CASE("data in the last 8 KiB of UB is lost only to a call that uses them as scratch") {
    const bool selects = GENERATE(true, false);
    TestDevice device(a2_machine(), checking);
    void* out = allocate(256);
    device.run([&] {
        fill_floats(ub(188 * KiB), 64);
        if (selects) {
            set_compare_register(0);
        }
        copy(gm(out), ub(188 * KiB), 256);
    });
    REQUIRE(device.summary() == (selects ? "error:uninitialized" : ""));
    if (selects) {
        CHECK_THAT(device.findings[0].message, ContainsSubstring("scratch"));
    }
}

TEST_CASE("an overrun of a buffer is an error only if it overwrites data that is then read") {
    TestDevice device(a2_machine(), checking);
    const auto run = [&](const std::function<void()>& work) {
        device.run([&] {
            declare_buffer(ub(0), 256);
            declare_buffer(ub(256), 256);
            fill_floats(ub(256), 64);
            work();
            load(ub(256), 4);
        });
        return device.summary();
    };
    SECTION("live data") {
        CHECK(run([] { fill_floats(ub(0), 72); }) == "error:out-of-bounds");
    }
    SECTION("dead data") {
        CHECK(run([] {
                  fill_floats(ub(0), 72);
                  fill_floats(ub(256), 64);
              }) == "warning:out-of-bounds");
    }
    SECTION("unused memory") {
        CHECK(run([] { fill_floats(ub(256), 72); }) == "warning:out-of-bounds");
    }
    SECTION("a read") {
        CHECK(run([] { add_floats(ub(1024), ub(0), ub(0), 72); }) == "warning:out-of-bounds");
    }
    SECTION("an alias") {
        CHECK(run([] {
                  declare_buffer(ub(0), 512);
                  fill_floats(ub(0), 128);
              }).empty());
    }
}

TEST_CASE("device memory leaks unless it is freed or the device is reset") {
    TestDevice device;
    allocate(64);
    disown_allocations();
    release(allocate(64));
    allocate(64, Placement::PinnedHost);
    allocate(128);
    execute::device().report_leaks();
    REQUIRE(device.summary() == "warning:leak");
    CHECK_THAT(device.findings[0].message, ContainsSubstring("128 B"));
}

TEST_CASE("a pipe whose queue fills behind a wait hangs, though the set would come") {
    const unsigned queued = GENERATE(3, 4);
    protocol::Machine machine = a2_machine();
    machine.queue_depth = 4;
    TestDevice device(machine);
    device.run([&] {
        wait_flag(Pipe::Mte2, Pipe::Vector, 0);
        for (unsigned i = 0; i < queued; ++i) {
            move(Pipe::Vector, ub(32), ub(0));
        }
        set_flag(Pipe::Mte2, Pipe::Vector, 0);
    });
    CHECK(device.summary() == (queued == 3 ? "" : "error:deadlock"));
}

TEST_CASE("without values, small data stays real and bulk data is neither moved nor read") {
    TestDevice device(a2_machine(), without_values);
    const auto small = device.upload(std::vector<float>(64, 2));
    const auto bulk = device.upload(std::vector<float>(MiB, 2));
    CHECK(bulk[0] == 0);
    const auto read_sum_of = [&](std::span<float> input) {
        uint64_t bits = 0;
        device.run([&] {
            copy(ub(0), gm(input.data()), 256);
            add_floats(ub(256), ub(0), ub(0), 64);
            bits = load(ub(256), 4);
        });
        return std::bit_cast<float>(static_cast<uint32_t>(bits));
    };
    CHECK(read_sum_of(small) == 4);
    CHECK(device.summary().empty());
    read_sum_of(bulk);
    CHECK(device.summary() == "error:uninitialized");
}

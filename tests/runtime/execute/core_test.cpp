#include "probe.h"
#include "support/catch.h"

using namespace davsim;
using namespace davsim::test;
using isa::Opcode;

TEST_CASE("an instruction behind an unmet wait takes effect after the set") {
    TestDevice device;
    const auto x = device.upload(std::vector<uint32_t>(8, 7));
    uint64_t result = 0;
    device.run([&] {
        wait_flag(Pipe::Mte2, Pipe::Vector, 0);
        move(Pipe::Vector, ub(32), ub(0));
        move(Pipe::Mte2, ub(0), gm(x.data()));
        set_flag(Pipe::Mte2, Pipe::Vector, 0);
        result = load(ub(32), 4);
    });
    CHECK(result == 7);
    CHECK(device.summary().empty());
}

TEST_CASE("a wait that nothing ends is a deadlock, even as the last instruction") {
    TestDevice device;
    const bool completed = device
                               .run([] {
                                   set_flag(Pipe::Vector, Pipe::Mte3, 2);
                                   wait_flag(Pipe::Vector, Pipe::Mte3, 2);
                                   wait_flag(Pipe::Vector, Pipe::Mte3, 2);
                               })
                               .completed;
    CHECK(!completed);
    REQUIRE(device.summary() == "error:deadlock");
    CHECK_THAT(device.findings[0].message, ContainsSubstring("V_MTE3 2") && ContainsSubstring("set once") &&
                                               ContainsSubstring("waited for 2 times"));
}

TEST_CASE("two pipes that wait for each other are a deadlock that names both waits") {
    TestDevice device;
    device.run([] {
        wait_flag(Pipe::Vector, Pipe::Mte2, 0);
        set_flag(Pipe::Mte2, Pipe::Vector, 0);
        wait_flag(Pipe::Mte2, Pipe::Vector, 0);
        set_flag(Pipe::Vector, Pipe::Mte2, 0);
    });
    REQUIRE(device.summary() == "error:deadlock");
    CHECK(device.findings[0].locations.size() == 2);
}

TEST_CASE("a flag that is set twice or left set is one finding, counted over the blocks") {
    TestDevice device;
    device.run([] { set_flag(Pipe::Vector, Pipe::Mte3, 0); }, 100);
    REQUIRE(device.summary() == "warning:flag-misuse");
    CHECK(device.findings[0].count == 100);
}

TEST_CASE("tensor access waits for the instruction that it depends on, and for no other") {
    protocol::ExecutionOptions options;
    options.auto_sync = GENERATE(true, false);
    const bool in_library = GENERATE(false, true);
    const bool waits = options.auto_sync || in_library;
    TestDevice device(a2_machine(), options);
    const auto x = device.upload(std::vector<uint32_t>(16, 1));
    const isa::Launch& launch = device.run([&] {
        move(Pipe::Mte2, ub(0), gm(x.data()));
        move(Pipe::Mte2, ub(32), gm(x.data() + 8));
        const auto call = in_library ? std::make_unique<LibraryCall>() : nullptr;
        load(ub(4), 4);
        load(ub(8), 4);
    });
    const auto depends = instructions_of(launch, 0, Opcode::Depend);
    REQUIRE(depends.size() == (waits ? 1 : 0));
    if (waits) {
        CHECK(depends[0].addresses[1] == 0);
    }
}

TEST_CASE("a scalar loop collapses into one record for each line") {
    TestDevice device;
    const auto x = device.upload(std::vector<uint32_t>(3000, 1));
    const isa::Launch& launch = device.run([&] {
        for (uint32_t i = 0; i < 1000; ++i) {
            store(ub(4 * i), 4, load(gm(&x[3 * i]), 4));
        }
    });
    const auto accesses = instructions_of(launch, 0, Opcode::ScalarAccess);
    REQUIRE(accesses.size() == 2);
    CHECK(accesses[0].addresses[1] == 1000);
    CHECK(accesses[0].addresses[2] == 12);
    CHECK(accesses[1].addresses == isa::Addresses{0, 1000, 4});
}

TEST_CASE("bounds hold to the byte") {
    TestDevice device;
    const auto x = device.upload(std::vector<uint8_t>(64));
    const auto summary_of = [&](Address to, Address from, uint8_t bytes) {
        device.run([&] { move(from.memory == Memory::Ub ? Pipe::Mte3 : Pipe::Mte2, to, from, bytes); });
        return device.summary();
    };
    SECTION("the last block of UB") { CHECK(summary_of(ub(192 * 1024 - 32), gm(x.data()), 32).empty()); }
    SECTION("past UB") { CHECK(summary_of(ub(192 * 1024 - 32), gm(x.data()), 33) == "error:out-of-bounds"); }
    SECTION("off a block") { CHECK(summary_of(ub(16), gm(x.data()), 32) == "error:misaligned"); }
    SECTION("a small over-read") { CHECK(summary_of(ub(0), gm(x.data()), 128) == "warning:out-of-bounds"); }
    SECTION("a read from before") { CHECK(summary_of(ub(0), gm(x.data()) + -1, 32) == "error:out-of-bounds"); }
    SECTION("a write past the padding") {
        CHECK(summary_of(gm(x.data()), ub(0), 97).starts_with("error:out-of-bounds"));
    }
    SECTION("host memory") { CHECK(summary_of(ub(0), gm(&device), 32) == "error:out-of-bounds"); }
    SECTION("freed memory") {
        release(x.data());
        CHECK(summary_of(ub(0), gm(x.data()), 32) == "error:out-of-bounds");
    }
}

TEST_CASE("buffers that do not fit are an error only once the part beyond is touched, and come with a map") {
    TestDevice device;
    const auto summary_after = [&](const std::function<void()>& work) {
        device.run([&] {
            for (uint32_t i = 0; i < 5; ++i) {
                declare_buffer(ub(i * 57344), 57344);
            }
            forget_buffers();
            work();
        });
        return device.summary();
    };
    SECTION("the memory is left alone") {
        CHECK(summary_after([] {}).empty());
    }
    SECTION("only bytes that exist are touched") {
        CHECK(summary_after([] { store(ub(192 * 1024 - 4), 4, 1); }) == "warning:capacity");
    }
    SECTION("a byte beyond is touched") {
        const uint32_t offset = GENERATE(192 * 1024, 4 * 57344 + 8);
        REQUIRE(summary_after([&] { store(ub(offset), 4, 1); }) == "error:capacity");
        CHECK_THAT(device.findings[0].message, ContainsSubstring("a buffer of 56 KiB at offset 172032 does not fit"));
        CHECK_THAT(device.findings[0].locations.at(1).note, ContainsSubstring("the scalar unit writes bytes"));
        CHECK(device.findings[0].locations.at(2).note == "bytes 0 to 172032 hold 3 x 56 KiB");
    }
    SECTION("an access past them all has another cause") {
        CHECK(summary_after([] { store(ub(1 << 20), 4, 1); }) == "error:out-of-bounds");
    }
    SECTION("a negative length") {
        CHECK(summary_after([] { declare_buffer(ub(64), static_cast<uint32_t>(-32)); }) == "error:capacity");
    }
}

TEST_CASE("a small scalar over-read is an error only if its value matters") {
    TestDevice device(a2_machine(), {.check = true});
    const auto table = device.upload(std::vector<int32_t>{1, 2, 3, 4});
    const auto y = device.upload(std::vector<int32_t>(16));
    const bool is_local = GENERATE(false, true);
    const auto summary_of = [&](const std::function<void(int32_t)>& use, int64_t past_bytes = 0) {
        device.run([&] {
            declare_buffer(ub(0), 32);
            use(static_cast<int32_t>(load((is_local ? ub(32) : gm(table.data() + 4)) + past_bytes, 4)));
        });
        return device.summary();
    };
    const auto keep = [&](int32_t value) { store(gm(y.data()), 4, value); };
    const std::string error = "error:out-of-bounds";
    SECTION("dropped") {
        CHECK(summary_of([&](int32_t) { keep(7); }) == "warning:out-of-bounds");
    }
    SECTION("overwritten") {
        CHECK(summary_of([&](int32_t value) { keep(value), keep(7); }) == "warning:out-of-bounds");
        CHECK(y[0] == 7);
    }
    SECTION("with the device locked, as in a program's launch") {
        const auto lock = execute::device().lock();
        CHECK(summary_of([&](int32_t value) { load(gm(y.data()) + value, 1); }) == error);
    }
    SECTION("stored") { CHECK(summary_of(keep) == error); }
    SECTION("compared") {
        const int32_t sign = GENERATE(-1, 1);
        CHECK(summary_of([&](int32_t value) { keep(value * sign > 0); }) == error);
    }
    SECTION("an index") {
        CHECK(summary_of([&](int32_t value) { load(gm(y.data()) + value, 1); }) == error);
    }
    SECTION("a loop's bound") {
        CHECK(summary_of([&](uint32_t value) {
                  for (uint32_t i = 0; i < value; ++i) {
                      move(Pipe::Mte2, ub(0), gm(y.data()));
                  }
              }) == error);
    }
    SECTION("far past") {
        CHECK(summary_of([](int32_t) {}, 512).starts_with("error:"));
    }
}

TEST_CASE("a scalar read just past what the host has copied in is judged likewise") {
    TestDevice device(a2_machine(), {.check = true});
    auto* table = static_cast<int32_t*>(allocate(1024));
    const std::array<int32_t, 4> entries{};
    host_copy(table, entries.data(), sizeof entries);
    const auto [index, is_kept, summary] =
        GENERATE(std::tuple(4, false, "warning:uninitialized"), std::tuple(4, true, "error:uninitialized"),
                 std::tuple(200, false, "error:uninitialized"));
    device.run([table, at = index, keeps = is_kept] { store(gm(table), 4, load(gm(table + at), 4) * keeps); });
    CHECK(device.summary() == summary);
}

TEST_CASE("device addresses do not depend on the process") {
    const auto second_address = [] {
        TestDevice device;
        allocate(100);
        allocate(100);
        return device.host_events.at(1).address;
    };
    const uint64_t first_time = second_address();
    const std::vector<char> disturbance(1 << 24);
    CHECK(second_address() == first_time);
}

TEST_CASE("the host cannot copy past an allocation, or allocate past DRAM") {
    TestDevice device;
    const std::vector<char> values(65);
    CHECK(!host_copy(allocate(64), values.data(), 65));
    CHECK(device.summary() == "error:out-of-bounds");
    CHECK(allocate(uint64_t{64} << 30) == nullptr);
}

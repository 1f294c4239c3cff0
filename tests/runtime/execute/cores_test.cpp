#include <algorithm>

#include "davsim/intrinsics/mailbox.h"
#include "probe.h"
#include "support/catch.h"

using namespace davsim;
using namespace davsim::test;
using isa::Opcode;

TEST_CASE("every block runs once, with fresh library state, when there are more blocks than cores") {
    TestDevice device;
    std::vector<int> runs(200);
    const isa::Launch& launch = device.run([&] { runs[this_core().block] += ++core_state<int>(); }, 200);
    CHECK(runs == std::vector<int>(200, 1));
    CHECK(launch.streams.size() == 200);
}

TEST_CASE("no core passes a barrier over all cores until every one has reached it") {
    TestDevice device;
    int arrived = 0;
    std::vector<int> seen;
    const isa::Launch& launch = device.run(
        [&] {
            ++arrived;
            signal_cores(SignalScope::SameKind, Pipe::Mte3, 3);
            wait_for_signal(3);
            seen.push_back(arrived);
        },
        48);
    CHECK(seen == std::vector<int>(48, 48));
    CHECK(launch.rendezvous_arrivals == std::vector<uint32_t>{48});
    CHECK(launch.needs_all_resident);
}

TEST_CASE("a barrier over more blocks than the chip holds is a deadlock that says so") {
    TestDevice device;
    device.run(
        [] {
            signal_cores(SignalScope::SameKind, Pipe::Mte3, 0);
            wait_for_signal(0);
        },
        49);
    REQUIRE(device.summary() == "error:deadlock");
    CHECK_THAT(device.findings[0].message, ContainsSubstring("48 of its 49 senders"));
    CHECK_THAT(device.findings[0].fix, ContainsSubstring("at most 48 blocks"));
}

TEST_CASE("the Cube core hears its Vector cores only when both have signalled") {
    TestDevice device;
    const uint32_t senders = GENERATE(1, 2);
    device.run(
        [&] {
            if (this_core().core == CoreKind::Cube) {
                wait_for_signal(1);
            } else if (this_core().sub_block < senders) {
                signal_cores(SignalScope::OtherKind, Pipe::Mte3, 1);
            }
        },
        30, KernelKind::Mixed1To2);
    CHECK(device.summary() == (senders == 2 ? "" : "error:deadlock"));
}

TEST_CASE("a spin on global memory leaves one read and a dependency on the write that ended it") {
    TestDevice device;
    const auto flags = device.upload(std::vector<uint32_t>(16));
    const bool by_copy = GENERATE(false, true);
    const auto poll = [&] {
        if (by_copy) {
            move(Pipe::Mte2, ub(0), gm(flags.data()));
        }
        return load(by_copy ? ub(0) : gm(flags.data()), 4);
    };
    const isa::Launch& launch = device.run(
        [&] {
            if (this_core().block == 1) {
                store(gm(flags.data()), 4, 1);
            }
            while (this_core().block == 0 && poll() == 0) {
            }
        },
        2);
    REQUIRE(launch.completed);
    const auto depends = instructions_of(launch, 0, Opcode::Depend);
    CHECK(std::ranges::count(depends, isa::Addresses{1, 0, 0}, &isa::Instruction::addresses) == 1);
    const auto reads = instructions_of(launch, 0, by_copy ? Opcode::Transfer : Opcode::ScalarAccess);
    CHECK(reads.size() == 1);
    CHECK(launch.needs_all_resident);
}

TEST_CASE("a small copy of another block's write is a dependency only if the scalar unit reads it") {
    TestDevice device;
    const auto flags = device.upload(std::vector<uint32_t>(16));
    const bool looks = GENERATE(false, true);
    const isa::Launch& launch = device.run(
        [&] {
            if (this_core().block == 0) {
                store(gm(flags.data()), 4, 1);
                return;
            }
            move(Pipe::Mte2, ub(0), gm(flags.data()));
            if (looks) {
                load(ub(0), 4);
            }
        },
        2);
    const isa::Instruction& first = launch.streams[1].instructions[0];
    CHECK((launch.shapes[first.shape].opcode == Opcode::Depend) == looks);
}

TEST_CASE("a loop that reads a constant again and again is not taken for a spin") {
    TestDevice device;
    const auto x = device.upload(std::vector<uint32_t>{3});
    uint64_t sum = 0;
    const isa::Launch& launch = device.run(
        [&] {
            for (int i = 0; i < 5000; ++i) {
                sum += load(gm(x.data()), 4);
            }
        },
        4);
    CHECK(sum == 4 * 5000 * 3);
    CHECK(instructions_of(launch, 3, Opcode::ScalarAccess).at(0).addresses[1] == 5000);
}

TEST_CASE("a spin that no core will end is a deadlock") {
    TestDevice device;
    const auto flags = device.upload(std::vector<uint32_t>(8));
    device.run([&] {
        do {
            move(Pipe::Mte2, ub(0), gm(flags.data()));
        } while (load(ub(0), 4) == 0);
    });
    CHECK(device.summary() == "error:deadlock");
}

TEST_CASE("one line that polls many flags in turn is a spin too") {
    TestDevice device;
    const auto flags = device.upload(std::vector<uint32_t>(128));
    const auto count_set = [&] {
        uint32_t block = 0;
        while (block < 8 && load(gm(&flags[16 * block]), 4) == 1) {
            ++block;
        }
        return block;
    };
    const isa::Launch& launch = device.run(
        [&] {
            store(gm(&flags[16 * this_core().block]), 4, 1);
            while (this_core().block == 0 && count_set() < 8) {
            }
        },
        8);
    REQUIRE(launch.completed);
    CHECK(launch.polling_sites.size() == 1);
    CHECK(instructions_of(launch, 0, Opcode::Depend).size() == 7);
    CHECK(launch.streams[0].instructions.size() < 30);
}

TEST_CASE("a write of what another block has already written there is marked as a repeat") {
    TestDevice device(a2_machine(), {.check = true});
    const auto x = device.upload(std::vector<uint32_t>{1, 1, 1, 1, 1, 1, 1, 1, 1, 2});
    const auto y = device.upload(std::vector<uint32_t>(8));
    const isa::Launch& launch = device.run(
        [&] {
            move(Pipe::Mte2, ub(0), gm(&x[this_core().block]));
            move(Pipe::Mte3, gm(y.data()), ub(0));
        },
        3);
    REQUIRE(launch.repeated_writes.size() == 1);
    CHECK((launch.repeated_writes[0].stream == 1 && launch.repeated_writes[0].index == 1));
}

TEST_CASE("a Cube core's store of what it has stored before is a repeat only if it serves requests") {
    const bool serves = GENERATE(false, true);
    TestDevice device(a2_machine(), {.check = true});
    const auto c = device.upload(std::vector<float>(256));
    const isa::Launch& launch = device.run(
        [&] {
            if (serves) {
                block_state<int>();
            }
            for (int i = 0; i < 2; ++i) {
                cube::fixpipe(gm(c.data()), {0, Memory::L0C},
                              {.rows = 16, .columns = 16, .from_strip_rows = 16, .to_stride_bytes = 64});
            }
        },
        1, KernelKind::Mixed1To2);
    CHECK(launch.repeated_writes.size() == (serves ? 1 : 0));
}

TEST_CASE("a write that overlaps another block's is compared where they meet") {
    TestDevice device(a2_machine(), {.check = true});
    const auto x = device.upload(std::vector<uint32_t>{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13});
    const auto y = device.upload(std::vector<uint32_t>(18));
    const isa::Launch& launch = device.run(
        [&] {
            move(Pipe::Mte2, ub(0), gm(&x[this_core().block == 1 ? 5 : 0]));
            move(Pipe::Mte3, gm(&y[5 * this_core().block]), ub(0));
        },
        3);
    REQUIRE(launch.repeated_writes.size() == 1);
    CHECK(launch.repeated_writes[0].stream == 1);
    CHECK(launch.repeated_writes[0].bytes.end - launch.repeated_writes[0].bytes.begin == 12);
}

// A Cube core's arithmetic is put off, and nothing that a program can do shows it.
#include <functional>
#include <vector>

#include "davsim/intrinsics.h"
#include "runtime/execute/device.h"
#include "runtime/execute/launch.h"
#include "support/catch.h"
#include "support/test_device.h"

namespace davsim::test {
namespace {

constexpr uint32_t words = block_bytes / sizeof(uint32_t);
constexpr Address l1_at{0, Memory::L1};

/// By way of L1, so it is the Cube core's work.
void cube_copy(uint32_t* to, uint32_t* from) {
    copy(l1_at, gm(from), block_bytes);
    barrier_all();
    copy(gm(to), l1_at, block_bytes);
    barrier_all();
}

} // namespace

TEST_CASE("a Cube core's values are there for whoever looks") {
    const bool checks = GENERATE(false, true);
    TestDevice device(a2_machine(), {.check = checks});
    uint32_t* source = device.upload(std::vector<uint32_t>(words, 7)).data();
    uint32_t* middle = device.upload(std::vector<uint32_t>(words, 0)).data();
    uint32_t* result = device.upload(std::vector<uint32_t>(words, 0)).data();
    const auto on_both = [&](const std::function<void()>& cube, const std::function<void()>& vector) {
        device.run([&] { this_core().core == CoreKind::Cube ? cube() : vector(); }, 1, KernelKind::Mixed1To1);
    };

    SECTION("its own scalar unit") {
        on_both(
            [&] {
                cube_copy(middle, source);
                *result = load(gm(middle), 4);
            },
            [] {});
    }
    SECTION("a dump") {
        on_both(
            [&] {
                cube_copy(middle, source);
                peek(gm(middle), result, 4);
            },
            [] {});
    }
    SECTION("the host, though the source has since been overwritten") {
        on_both(
            [&] {
                cube_copy(result, source);
                store(gm(source), 4, 9);
            },
            [] {});
    }
    SECTION("a Vector core that waits for a signal") {
        on_both(
            [&] {
                cube_copy(middle, source);
                signal_cores(SignalScope::OtherKind, Pipe::Mte3, 0);
            },
            [&] {
                wait_for_signal(0);
                copy(ub(0), gm(middle), block_bytes);
                barrier_all();
                copy(gm(result), ub(0), block_bytes);
            });
    }
    SECTION("a Vector core that polls") {
        on_both(
            [&] {
                wait_for_signal(0);
                cube_copy(middle, source);
            },
            [&] {
                signal_cores(SignalScope::OtherKind, Pipe::Mte3, 0);
                while ((*result = load(gm(middle), 4, true)) == 0) {
                }
            });
    }
    CHECK(*result == 7);
    CHECK(device.summary().empty());
}

TEST_CASE("the scalar unit of a unified core finds what its other pipes have put in UB") {
    const bool checks = GENERATE(false, true);
    protocol::Machine machine = a2_machine();
    machine.has_unified_cores = true;
    TestDevice device(machine, {.check = checks});
    uint32_t* source = device.upload(std::vector<uint32_t>(words, 7)).data();
    uint64_t seen = 0;
    device.run(
        [&] {
            copy(ub(0), gm(source), block_bytes);
            barrier_all();
            seen = load(ub(0), 4);
        },
        1, KernelKind::Unified);
    CHECK(seen == 7);
    CHECK(device.summary().empty());
}

TEST_CASE("the trace leaves before a Cube core's values are computed, unless a debugger is attached") {
    const bool debugged = GENERATE(false, true);
    uint32_t* data = nullptr;
    uint32_t with_the_trace = 1;
    execute::Device device(a2_machine(), {.debugged = debugged}, [&](protocol::Message&& message) {
        if (std::holds_alternative<protocol::LaunchMessage>(message)) {
            with_the_trace = data[words];
        }
    });
    data = static_cast<uint32_t*>(allocate(2 * block_bytes));
    data[0] = 7;
    data[words] = 0;
    device.launch({.kind = KernelKind::CubeOnly, .body = [&](CoreKind) { cube_copy(data + words, data); }});
    CHECK(with_the_trace == (debugged ? 7 : 0));
    CHECK(data[words] == 7);
}

} // namespace davsim::test

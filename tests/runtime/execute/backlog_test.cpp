// A launch's arithmetic is put off, and nothing that a program can do shows it.
#include <algorithm>
#include <functional>
#include <random>
#include <tuple>
#include <vector>

#include "common/base/units.h"
#include "davsim/intrinsics.h"
#include "runtime/execute/device.h"
#include "runtime/execute/launch.h"
#include "support/catch.h"
#include "support/test_device.h"

namespace davsim::test {
namespace {

/// Enough to be put off.
constexpr uint32_t tile_bytes = 4096;
constexpr uint32_t words = tile_bytes / sizeof(uint32_t);
constexpr Address l1_at{0, Memory::L1};

void copy_through(Address local, uint32_t* to, uint32_t* from) {
    copy(local, gm(from), tile_bytes);
    barrier_all();
    copy(gm(to), local, tile_bytes);
    barrier_all();
}

void cube_copy(uint32_t* to, uint32_t* from) { copy_through(l1_at, to, from); }

/// Random steps on four tiles of floats in UB. Whatever the scalar unit sees goes to `seen`.
void wander(uint32_t seed, float* data, std::vector<uint64_t>& seen) {
    constexpr uint32_t tiles = 4;
    constexpr Address offsets = ub(tiles * tile_bytes);
    constexpr Lanes one_repeat = 64;
    std::mt19937 random(seed + this_core().block);
    const auto any_tile = [&] { return ub(random() % tiles * tile_bytes); };
    data += this_core().block * tiles * words;
    copy(ub(0), gm(data), tiles * tile_bytes);
    barrier_all();
    compare_to_register(Comparison::Less, DataType::F32, one_repeat, ub(0), ub(tile_bytes));
    for (int step = 0; step < 60; ++step) {
        barrier_all();
        const Address a = any_tile();
        const Address b = any_tile();
        const Address d = any_tile();
        switch (random() % 16) {
        case 0: seen.push_back(load(a, 4)); break;
        case 1: store(d, 4, float_to_bits(static_cast<float>(step))); break;
        case 2: peek(a, &seen.emplace_back(), 4); break;
        case 3:
            reduce({Reduction::Sum, ReduceSpan::All, DataType::F32}, words, offsets, a);
            seen.push_back(read_sum_register());
            break;
        case 4:
            reduce({Reduction::Max, ReduceSpan::Repeat, DataType::F32}, words, offsets, a);
            seen.push_back(read_extremum_register().index);
            break;
        case 5: seen.push_back(compare_register()); break;
        case 6:
            elementwise<int32_t>(VectorOp::Duplicate, words, offsets, 4 * step);
            gather(DataType::F32, words, ub((d.value + tile_bytes) % (tiles * tile_bytes)), d, offsets);
            break;
        case 7: copy(gm(data), a, tile_bytes); break;
        case 8: seen.push_back(load(gm(data), 4, true)); break;
        case 9: compare_to_register(Comparison::Less, DataType::F32, one_repeat, a, b); break;
        case 10: select_by_register(DataType::F32, words, d, a, b); break;
        case 11: seen.push_back(step > 40 ? *static_cast<uint32_t*>(pointer_to(a)) : 0); break;
        default: elementwise<float>(VectorOp::Sub, words, d, a, b);
        }
    }
    barrier_all();
    copy(gm(data), ub(0), tiles * tile_bytes);
}

} // namespace

TEST_CASE("random kernels see and leave the same values as when each instruction is computed at once") {
    const bool checks = GENERATE(false, true);
    const uint32_t seed = GENERATE(range(0U, 20U));
    const auto outcome = [&](bool at_once) {
        constexpr uint32_t blocks = 3;
        TestDevice device(a2_machine(), {.check = checks, .debugged = at_once});
        std::vector<float> values(blocks * 4 * words);
        std::ranges::generate(values, [random = std::mt19937(seed)]() mutable { return float(random() % 1000); });
        const std::span<float> data = device.upload(values);
        std::vector<uint64_t> seen;
        REQUIRE(device.run([&] { wander(10 * seed, data.data(), seen); }, blocks).completed);
        return std::tuple(seen, std::vector(data.begin(), data.end()), device.summary());
    };
    CHECK((outcome(false) == outcome(true)));
}

TEST_CASE("the list of what has been put off keeps to its share of the memory limit") {
    const uint64_t limit_bytes = GENERATE(MiB, GiB);
    TestDevice device(a2_machine(), {.memory_limit = {limit_bytes}});
    const uint32_t* source = device.upload(std::vector<uint32_t>(words, 7)).data();
    uint32_t* result = device.upload(std::vector<uint32_t>(words, 0)).data();
    uint32_t before_the_end = 0;
    device.run([&] {
        copy(ub(0), gm(source), tile_bytes);
        barrier_all();
        for (int i = 0; i < 2000; ++i) {
            copy(gm(result), ub(0), tile_bytes);
        }
        before_the_end = *result; // A test's pointers have no hooks
    });
    CHECK(before_the_end == (limit_bytes == MiB ? 7 : 0));
}

TEST_CASE("a call is judged by the values that it would find, though they have not been computed yet") {
    TestDevice device(a2_machine(), {.check = true});
    device.run([] {
        elementwise<float>(VectorOp::Duplicate, words, ub(0), 1.0F);
        // With the zeros that UB held before, the overlap would change nothing.
        elementwise<float>(VectorOp::Add, words / 2, ub(256), ub(0), ub(0));
    });
    CHECK(device.summary() == "error:overlap");
}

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
                copy(ub(0), gm(middle), tile_bytes);
                barrier_all();
                copy(gm(result), ub(0), tile_bytes);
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
            copy(ub(0), gm(source), tile_bytes);
            barrier_all();
            seen = load(ub(0), 4);
        },
        1, KernelKind::Unified);
    CHECK(seen == 7);
    CHECK(device.summary().empty());
}

TEST_CASE("the trace leaves before the values are computed, unless a debugger is attached") {
    const bool debugged = GENERATE(false, true);
    const KernelKind kind = GENERATE(KernelKind::CubeOnly, KernelKind::VectorOnly);
    uint32_t* data = nullptr;
    uint32_t with_the_trace = 1;
    execute::Device device(a2_machine(), {.debugged = debugged}, [&](protocol::Message&& message) {
        if (std::holds_alternative<protocol::LaunchMessage>(message)) {
            with_the_trace = data[words];
        }
    });
    data = static_cast<uint32_t*>(allocate(2 * tile_bytes));
    data[0] = 7;
    data[words] = 0;
    device.launch({.kind = kind, .body = [&](CoreKind core) {
                       copy_through(core == CoreKind::Cube ? l1_at : ub(0), data + words, data);
                   }});
    CHECK(with_the_trace == (debugged ? 7 : 0));
    CHECK(data[words] == 7);
}

} // namespace davsim::test

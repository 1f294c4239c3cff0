// The Ascend 950's copies and flags, and what it dropped.
#include <numeric>

#include "c_api/ascend950.h"
#include "common/config/load.h"
#include "model/check/races.h"
#include "model/timing/ub_banks.h"
#include "runtime/architecture/support.h"

namespace davsim::test {
namespace {

using namespace AscendC;
using std::vector;

/// What `kernel` leaves in UB, given a global tensor of 1, 2, 3 and so on.
template <typename Kernel>
vector<int32_t> copied(size_t count, Kernel kernel) {
    TestDevice device(ascend950_machine(), {.check = true});
    vector<int32_t> numbers(1024);
    std::iota(numbers.begin(), numbers.end(), 1);
    const auto source = device.upload(numbers);
    vector<int32_t> values;
    device.run([&] {
        const auto ub = in_slot(0, vector<int32_t>(count, 0));
        kernel(ub, global(source));
        for (size_t i = 0; i < count; ++i) {
            values.push_back(ub.GetValue(i));
        }
    });
    CHECK(device.summary().empty());
    return values;
}

template <uint8_t Axes, const NdDmaConfig& config = kDefaultNdDmaConfig>
vector<int32_t> by_nd_dma(size_t count, const NdDmaLoopInfo<Axes>& loops) {
    return copied(count, [&](auto ub, auto gm) {
        NdDmaDci();
        DataCopy<int32_t, Axes, config>(ub, gm, {loops, -1});
    });
}

TEST_CASE("ND-DMA transposes, broadcasts and pads") {
    static constexpr NdDmaConfig nearest{true};
    CHECK(by_nd_dma<2>(6, {{1, 3}, {2, 1}, {3, 2}}) == vector{1, 4, 2, 5, 3, 6});
    CHECK(by_nd_dma<2>(6, {{0, 10}, {1, 3}, {3, 2}}) == vector{1, 1, 1, 11, 11, 11});
    const NdDmaLoopInfo<2> padded{{1, 2}, {1, 4}, {2, 2}, {1, 0}, {0, 1}};
    CHECK(by_nd_dma<2>(12, padded) == vector{-1, 1, 2, 0, -1, 3, 4, 0, -1, -1, -1, 0});
    CHECK(by_nd_dma<2, nearest>(12, padded) == vector{1, 1, 2, 0, 3, 3, 4, 0, 3, 3, 4, 0});
    const auto five = by_nd_dma<5>(32, {{2, 6, 18, 54, 162}, {1, 2, 4, 8, 16}, {2, 2, 2, 2, 2}});
    CHECK(five[31] == 243);
    CHECK(five[20] == 181);
}

TEST_CASE("ND-DMA past the end of its source is out of bounds") {
    TestDevice device(ascend950_machine(), {.check = true});
    const auto source = device.upload(vector<int32_t>(64));
    device.run([&] { DataCopy<int32_t, 1>(in_slot<int32_t>(0), global(source), {{{1 << 19}, {1}, {4}}, 0}); });
    CHECK(device.summary() == "error:out-of-bounds");
}

TEST_CASE("Copies loop until the mode is reset, and compact rows are padded once") {
    const DataCopyPadExtParams<int32_t> pad{true, 0, 0, -1};
    CHECK(copied(16, [&](auto ub, auto gm) {
              SetLoopModePara({2, 1, 400, 32, 0, 0}, DataCopyMVType::OUT_TO_UB);
              DataCopyPad<int32_t, PaddingMode::Compact>(ub, gm, {2, 12, 4, 0, 0}, pad);
              ResetLoopModePara(DataCopyMVType::OUT_TO_UB);
          }) == vector{1, 2, 3, 5, 6, 7, -1, -1, 101, 102, 103, 105, 106, 107, -1, -1});
    CHECK(copied(16, [&](auto ub, auto gm) { DataCopyPad(ub, gm, {2, 32, -32, 0, 0}, pad); })[8] == 1);
    CHECK_THAT(complaint_about([] { SetLoopModePara({}, DataCopyMVType::UB_TO_OUT); }),
               ContainsSubstring("loop mode is still on"));
}

TEST_CASE("ND-DMA of bytes that have changed needs NdDmaDci") {
    const auto findings = [](bool changes, bool drops) {
        TestDevice device(ascend950_machine(), {.check = true});
        const auto data = device.upload(vector<int32_t>(8));
        device.run([&] {
            const auto fetch = [&] {
                DataCopy<int32_t, 1>(in_slot<int32_t>(0), global(data), {{{1}, {1}, {8}}, 0});
                PipeBarrier<PIPE_ALL>();
            };
            fetch();
            WriteGmByPassDCache(&data[3], changes ? 5 : 0);
            PipeBarrier<PIPE_ALL>();
            if (drops) {
                NdDmaDci();
            }
            fetch();
        });
        return device.summary();
    };
    CHECK(findings(true, false) == "warning:stale-read");
    CHECK(findings(true, true).empty());
    CHECK(findings(false, false).empty());
}

TEST_CASE("The C API's copies pad, loop and walk axes") {
#define ENDS (int32_t*)ub.GetPhyAddr(), gm.GetPhyAddr()
    CHECK(copied(16, [](auto ub, auto gm) {
              asc_set_copy_pad_val(-1);
              asc_copy_gm2ub_align(ENDS, 2, 8, 1, 2, true, 0, 40, 32);
          }) == vector{-1, 1, 2, -1, -1, -1, -1, -1, -1, 11, 12, -1, -1, -1, -1, -1});
    CHECK(copied(16, [](auto ub, auto gm) {
              asc_set_copy_pad_val(0);
              asc_set_gm2ub_loop_size(2, 1);
              asc_set_gm2ub_loop1_stride(400, 32);
              asc_copy_gm2ub_align(ENDS, 2, 12, 0, 0, true, 0, 16, 12);
              asc_set_gm2ub_loop_size(1, 1);
          }) == vector{1, 2, 3, 5, 6, 7, 0, 0, 101, 102, 103, 105, 106, 107, 0, 0});
    CHECK(copied(9, [](auto ub, auto gm) {
              asc_ndim_pad_count_config padding;
              padding.loop1_rp_count = 1;
              asc_set_ndim_pad_count(padding);
              asc_set_ndim_pad_value(-1);
              asc_set_ndim_loop0_stride(1, 10);
              asc_set_ndim_loop1_stride(3, 1);
              asc_ndim_copy_gm2ub(ENDS, 2, 2, 1, 1, 1, 1, 0, true, 0);
          }) == vector{-1, 1, 11, -1, 2, 12, -1, -1, -1});
}

TEST_CASE("The C API's bursts in global memory count bytes, from start to start") {
    CHECK(copied(16, [](auto ub, auto gm) {
              asc_copy_gm2ub((int32_t*)ub.GetPhyAddr(), gm.GetPhyAddr(), 2, 32, 400, 32);
          }) == vector{1, 2, 3, 4, 5, 6, 7, 8, 101, 102, 103, 104, 105, 106, 107, 108});

    TestDevice device(ascend950_machine(), {.check = true});
    const auto stored = device.upload(vector<int32_t>(5));
    device.run([&] {
        const auto ub = in_slot<int32_t>(0, {1, 2, 3, 4, 5, 6, 7, 8, 9, 10});
        asc_copy_ub2gm(stored.data(), (int32_t*)ub.GetPhyAddr(), 2, 8, 12, 32);
    });
    CHECK(vector(stored.begin(), stored.end()) == vector{1, 2, 0, 9, 10});
}

TEST_CASE("The C API's padded store is atomic under the atomic mode") {
    TestDevice device(ascend950_machine(), {.check = true});
    const auto totals = device.upload(vector{10, 20});
    device.run([&] {
        SetAtomicAdd<int32_t>();
        asc_copy_ub2gm_align(totals.data(), (int32_t*)in_slot<int32_t>(0, {1, 2}).GetPhyAddr(), 8);
        SetAtomicNone();
    });
    CHECK(vector(totals.begin(), totals.end()) == vector{11, 22});
}

TEST_CASE("A buffer may reach into the 8 KiB that the compiler keeps, with a warning") {
    const auto findings = [](uint32_t past_bytes) {
        TestDevice device(ascend950_machine(), {.check = true});
        device.run([&] {
            const LocalTensor<float> last(TPosition::VECCALC, GetRuntimeUBSize() + past_bytes - 32, 8);
            Duplicate(last, 1.0F, 8);
        });
        return device.summary();
    };
    CHECK(findings(0).empty());
    CHECK(findings(8192) == "warning:capacity");
    CHECK_THAT(findings(8192 + 32), ContainsSubstring("error"));
}

TEST_CASE("A path that the architecture lacks is refused by name") {
    const auto on_cube = [](auto kernel) {
        TestDevice device(ascend950_machine());
        const auto data = device.upload(vector<half>(256));
        device.run([&] { kernel(global(data)); }, 1, KernelKind::CubeOnly);
        return device.findings.empty() ? "" : device.findings.front().message;
    };
    const auto at = [](TPosition position) { return LocalTensor<half>(position, 0, 256); };
    CHECK_THAT(on_cube([&](auto gm) { DataCopy(gm, at(TPosition::A1), 256); }),
               ContainsSubstring("from L1 to GM on the Ascend 950"));
    CHECK_THAT(on_cube([&](auto gm) { LoadData(at(TPosition::A2), gm, LoadData2DParams{0, 1, 1, 0, 0, false, 0}); }),
               ContainsSubstring("from GM to L0A on the Ascend 950"));
    CHECK_THAT(complaint_about([] { CrossCoreSetFlag<4, PIPE_MTE3>(0); }, KernelKind::Mixed1To2, a2_machine()),
               ContainsSubstring("mode 4 on Atlas A2"));
}

TEST_CASE("Mode 4 joins the Cube core to one Vector core, and a wait stalls only its pipe") {
    const auto races_if_waiting_on = [](auto wait) {
        TestDevice device(ascend950_machine());
        const auto data = global(device.upload(vector<half>(256)));
        const isa::Launch& launch = device.run(
            [&] {
                if (this_core().core == CoreKind::Cube) {
                    wait(16 + 3);
                    DataCopy(LocalTensor<half>(TPosition::A1, 0, 256), data, 256);
                    CrossCoreSetFlag<4, PIPE_MTE2>(5);
                } else if (GetSubBlockIdx() == 1) {
                    DataCopy(data, in_slot<half>(0), 256);
                    CrossCoreSetFlag<4, PIPE_MTE3>(3);
                } else {
                    CrossCoreWaitFlag<4, PIPE_MTE3>(5);
                    DataCopy(data, in_slot<half>(0), 256);
                }
            },
            1, KernelKind::Mixed1To2);
        CHECK(device.summary().empty());
        return !check::find_races(launch).empty();
    };
    CHECK_FALSE(races_if_waiting_on([](int id) { CrossCoreWaitFlag<4, PIPE_MTE2>(id); }));
    CHECK(races_if_waiting_on([](int id) { CrossCoreWaitFlag<4, PIPE_FIX>(id); }));
}

TEST_CASE("A flag in return keeps a counter safe only if it follows the pipe that waits") {
    const auto could_overflow = [](void (*answer)()) {
        TestDevice device(ascend950_machine());
        const isa::Launch& launch = device.run(
            [&] {
                for (int round = 0; round < 20; ++round) {
                    if (this_core().core == CoreKind::Cube) {
                        CrossCoreWaitFlag<4, PIPE_MTE2>(3);
                        answer();
                    } else if (GetSubBlockIdx() == 0) {
                        CrossCoreSetFlag<4, PIPE_MTE3>(3);
                        CrossCoreWaitFlag<4, PIPE_MTE3>(5);
                    }
                }
            },
            1, KernelKind::Mixed1To2);
        CHECK(device.summary().empty());
        return !check::find_races(launch).empty();
    };
    CHECK_FALSE(could_overflow([] { CrossCoreSetFlag<4, PIPE_MTE2>(5); }));
    CHECK(could_overflow([] { CrossCoreSetFlag<4, PIPE_FIX>(5); }));
}

TEST_CASE("The raw intrinsics of mode 4 take an id of any integer type") {
    const auto signal_and_wait = [] {
        if (this_core().core == CoreKind::Cube) {
            wait_intra_block(PIPE_MTE2, 3);
            wait_intra_block(PIPE_MTE2, uint64_t{16 + 3});
        } else {
            set_intra_block(PIPE_MTE3, uint16_t{3});
        }
    };
    CHECK(complaint_about(signal_and_wait, KernelKind::Mixed1To2).empty());
}

TEST_CASE("A mutex orders the pipes that share it") {
    const bool shares = GENERATE(true, false);
    TestDevice device(ascend950_machine(), {.auto_sync = false});
    const auto data = global(device.upload(vector<float>(64)));
    const isa::Launch& launch = device.run([&] {
        const MutexID first = AllocMutexID();
        const MutexID second = shares ? first : AllocMutexID();
        Mutex::Lock<PIPE_MTE2>(first);
        DataCopy(in_slot<float>(0), data, 64);
        Mutex::Unlock<PIPE_MTE2>(first);
        Mutex::Lock<PIPE_V>(second);
        Neg(in_slot<float>(1), in_slot<float>(0), 64);
        Mutex::Unlock<PIPE_V>(second);
        ReleaseMutexID(first);
    });
    CHECK(device.summary().empty());
    CHECK(check::find_races(launch).empty() == shares);
}

TEST_CASE("Scalar atomics give the old value, and do not race") {
    TestDevice device(ascend950_machine());
    const auto words = device.upload(vector<uint32_t>{0, 0, 0});
    const auto floats = device.upload(vector<float>{0});
    const isa::Launch& launch = device.run(
        [&] {
            const uint32_t ticket = AtomicAdd(&words[0], 1U);
            AtomicMax(&words[1], ticket);
            AtomicCas(&words[2], ticket == 2 ? 0U : 1U, 40 + ticket);
            AtomicMin(floats.data(), -static_cast<float>(ticket));
        },
        4);
    CHECK(contents(words) == vector<uint32_t>{4, 3, 42});
    CHECK(floats[0] == -3);
    CHECK(check::find_races(launch).empty());
}

TEST_CASE("The two banks of a group can be read together, but one bank cannot be read twice") {
    const auto banks = config::load_hardware("ascend950pr", {}).ub_banks;
    const isa::VectorShape two_reads{.repeats = 1, .operands = {{{}, {0xff}, {0xff}}}};
    CHECK(timing::conflict_cycles(banks, two_reads, {0, 0, 0x4100}) == 0);
    CHECK(timing::conflict_cycles(banks, two_reads, {0, 0, 0x4000}) == 1);
    CHECK(timing::conflict_cycles(banks, two_reads, {0, 0, 0}) == 0);
}

} // namespace
} // namespace davsim::test

// What the chip counts, keeps for the next kernel, or leaves undefined.
#include <numeric>

#include "common/config/load.h"
#include "model/analysis/simulation.h"
#include "model/check/races.h"
#include "runtime/rules/support.h"

using namespace AscendC;
using davsim::KernelKind;
using davsim::test::clean;
using davsim::test::findings_of;
using davsim::test::local;
using davsim::test::TestDevice;

namespace {

struct CounterVerdict {
    bool could_overflow;
    bool overflows;

    bool operator==(const CounterVerdict&) const = default;
};
constexpr CounterVerdict safe{false, false};

CounterVerdict counter_verdict(const std::function<void()>& on_vector, const std::function<void()>& on_cube) {
    TestDevice device;
    const davsim::isa::Launch& launch =
        device.run([&] { g_coreType == AIC ? on_cube() : on_vector(); }, 2, KernelKind::Mixed1To2);
    REQUIRE(device.summary() == clean);
    davsim::analysis::Simulation simulation(davsim::config::load_hardware());
    simulation.launch(launch);
    return {!davsim::check::find_races(launch).empty(), simulation.take_flag_overflow().has_value()};
}

void set_times(int count, int flag = 0) {
    for (int i = 0; i < count; ++i) {
        CrossCoreSetFlag<2, PIPE_MTE3>(flag);
    }
}

void wait_times(int count, int flag = 0) {
    for (int i = 0; i < count; ++i) {
        CrossCoreWaitFlag(flag);
    }
}

void take_long() {
    Duplicate(local<float>(0, 32768), 0.0F, 32768);
    PipeBarrier<PIPE_ALL>();
}

} // namespace

TEST_CASE("a cross-core flag holds 15 sets, and no more") {
    const int sets = GENERATE(15, 16);
    CHECK(counter_verdict([&] { set_times(sets), take_long(), set_times(1, 1); },
                          [&] { wait_times(1, 1), wait_times(sets); }) == CounterVerdict{sets > 15, sets > 15});

    TestDevice device;
    device.run([&] { set_times(g_coreType == AIC ? sets : 0); }, 1, KernelKind::Mixed1To2);
    CHECK(device.summary() == (sets > 15 ? "error:flag-misuse" : "warning:flag-misuse"));
}

TEST_CASE("sets that nothing holds back overflow only if their waits are slower") {
    const auto slowly = [](void (*step)(int, int)) {
        for (int i = 0; i < 32; ++i) {
            take_long();
            step(1, 0);
        }
    };
    CHECK(counter_verdict([&] { slowly(set_times); }, [] { wait_times(32); }) == CounterVerdict{true, false});
    CHECK(counter_verdict([&] { slowly(wait_times); }, [] { set_times(32); }) == CounterVerdict{true, true});
}

TEST_CASE("a flag in return after every 15 sets keeps the counter safe") {
    const int batch = GENERATE(15, 16);
    const auto sender = [&] {
        for (int round = 0; round < 3; ++round) {
            set_times(batch), wait_times(1, 1);
        }
    };
    const auto receiver = [&] {
        for (int round = 0; round < 3; ++round) {
            take_long(), wait_times(batch), set_times(1, 1);
        }
    };
    CHECK((counter_verdict(receiver, sender) == safe) == (batch == 15));

    const auto meet_often = [] {
        for (int round = 0; round < 40; ++round) {
            SyncAll<false>();
        }
    };
    CHECK(counter_verdict(meet_often, meet_often) == safe);
}

TEST_CASE("a flag that is set twice hangs a barrier on all pipes until it has been waited for") {
    const int waits_before = GENERATE(0, 1);
    CHECK(findings_of([&] {
              SetFlag<HardEvent::MTE2_V>(0);
              SetFlag<HardEvent::MTE2_V>(0);
              for (int wait = 0; wait < 2; ++wait) {
                  wait == waits_before ? PipeBarrier<PIPE_ALL>() : void();
                  WaitFlag<HardEvent::MTE2_V>(0);
              }
          }) == (waits_before == 0 ? "warning:flag-misuse error:deadlock" : "warning:flag-misuse"));
}

TEST_CASE("the end of a TPipe leaves the atomic mode on, and its Reset does not") {
    const bool resets = GENERATE(false, true);
    CHECK(findings_of([&] {
              TPipe pipe;
              SetAtomicAdd<float>();
              resets ? pipe.Reset() : void();
          }) == (resets ? clean : "warning:flag-misuse"));
}

TEST_CASE("padding is undefined until something gives it a value") {
    enum Value { None, InCall, InRegister };
    const Value value = GENERATE(None, InCall, InRegister);
    TestDevice device(davsim::test::a2_machine(), {.check = true});
    const GlobalTensor<float> gm = davsim::test::global(device.upload(std::vector<float>(8, 1)));
    device.run([&] {
        const LocalTensor<float> row = local<float>(0, 8);
        value == InRegister ? SetPadValue(0.0F) : void();
        DataCopyPad(row, gm, DataCopyExtParams(1, 20, 0, 0, 0), {value == InCall, 0, 3, 0});
        CHECK(row.GetValue(4) == 1);
        row.GetValue(5);
    });
    CHECK(device.summary() == (value == None ? "error:uninitialized" : clean));
}

TEST_CASE("Transpose leaves garbage in its temporary tensor") {
    CHECK(findings_of([] {
              const LocalTensor<uint8_t> temporary = local<uint8_t>(4096, 4096);
              Transpose(local<float>(1024, 128), local<float>(0, 128), temporary,
                        {1, 2, 8, 8, TransposeType::TRANSPOSE_NCHW2NHWC});
              temporary.GetValue(0);
          }) == "error:uninitialized");
}

TEST_CASE("a barrier among Vector cores may not share its flag with a signal from the Cube core") {
    const int from_cube = GENERATE(3, 4);
    TestDevice device;
    device.run(
        [&] {
            if (g_coreType == AIC) {
                return CrossCoreSetFlag<2, PIPE_FIX>(from_cube);
            }
            CrossCoreSetFlag<0, PIPE_MTE3>(3);
            CrossCoreWaitFlag(3);
            CrossCoreWaitFlag(from_cube);
        },
        2, KernelKind::Mixed1To2);
    CHECK(device.summary() == (from_cube == 3 ? "error:flag-misuse" : clean));
}

TEST_CASE("an overrun is found in the last of a thousand buffers") {
    const int32_t count = GENERATE(8, 9);
    CHECK(findings_of([&] {
              for (uint32_t tile = 0; tile < 1000; ++tile) {
                  Duplicate(local<float>(65536 + 64 * tile, 8), 0.0F, tile == 999 ? count : 8);
              }
          }) == (count == 8 ? clean : "warning:out-of-bounds"));
}

TEST_CASE("a high-level function leaves garbage in as much of its temporary tensor as it uses") {
    const uint32_t read = GENERATE(255, 256);
    CHECK(findings_of([&] {
              const LocalTensor<uint8_t> temporary = local<uint8_t>(4096, 4096);
              Tanh(local<float>(1024, 64), local<float>(0, 64), temporary, 64);
              temporary.GetValue(read);
          }) == (read < 256 ? "error:uninitialized" : clean));
}

TEST_CASE("counter mode must not be left on") {
    CHECK(findings_of([] { SetMaskCount(); }) == "warning:flag-misuse");
    CHECK(findings_of([] { SetMaskCount(), SetMaskNorm(); }) == clean);
}

TEST_CASE("only the defined elements within the count are held to a function's domain") {
    const auto arc_cosine = [](uint32_t offset_bytes, uint32_t count) {
        return findings_of([=] { Acos(local<float>(32768, 8), local<float>(offset_bytes, 8), count); });
    };
    CHECK(arc_cosine(0, 1) == clean);
    CHECK(arc_cosine(0, 2) == "warning:unsupported");
    CHECK(findings_of([] { Acosh(local<float>(32768, 8), local<float>(65536, 8), 8); }) == clean);
    const auto any_of = [](uint32_t columns) {
        return findings_of([=] {
            const uint32_t shape[] = {1, columns};
            ReduceAny<float, Pattern::Reduce::AR>(local<float>(32768, 8), local<float>(0, 8), shape, true);
        });
    };
    CHECK(any_of(1) == clean);
    CHECK(any_of(2) == "warning:unsupported");
}

namespace {

/// The findings if the kernel stores 64 floats from this offset of UB when it ends.
std::string findings_of_storing(uint32_t offset_bytes, const std::function<void()>& kernel) {
    TestDevice device(davsim::test::a2_machine(), {.check = true});
    const auto out = davsim::test::global(device.upload(std::vector<float>(64)));
    device.run([&] {
        CreateVecIndex(local<float>(0, 256), 1.0F, 256);
        kernel();
        DataCopy(out, local<float>(offset_bytes, 64), 64);
    });
    return device.summary();
}

} // namespace

TEST_CASE("a source that a function may reuse is undefined after it") {
    CHECK(findings_of_storing(0, [] { Sin<float, false>(local<float>(256, 64), local<float>(0, 64), 64); }) == clean);
    const auto reusing = [] { Sin<float, true>(local<float>(256, 64), local<float>(0, 64), 64); };
    CHECK(findings_of_storing(256, reusing) == clean);
    CHECK(findings_of_storing(0, reusing) == "error:uninitialized");
}

TEST_CASE("undefined lanes pass through the compare register") {
    const auto [written, finding] =
        GENERATE(table<uint32_t, std::string>({{64, ""}, {63, "warning:uninitialized"}, {8, "error:uninitialized"}}));
    const bool by_way_of_ub = GENERATE(false, true);
    const auto compare_and_select = [written = written, by_way_of_ub](bool compares_again) {
        const auto partly = local<float>(4096, 64);
        Duplicate(partly, 0.0F, written);
        Compare(partly, local<float>(0, 64), CMPMODE::GT, 64, {1, 1, 1, 8, 8, 8});
        if (compares_again) {
            Compare(local<float>(256, 64), local<float>(0, 64), CMPMODE::GT, 64, {1, 1, 1, 8, 8, 8});
        }
        if (by_way_of_ub) {
            GetCmpMask(local<uint8_t>(8192, 32));
            SetCmpMask(local<uint8_t>(8192, 32));
        }
        Select<float, SELMODE::VSEL_CMPMASK_SPR>(local<float>(512, 64), local<float>(0, 64), local<float>(256, 64), 1,
                                                 {1, 1, 1, 8, 8, 8});
    };
    CHECK(findings_of_storing(512, [&] { compare_and_select(false); }) == finding);
    CHECK(findings_of_storing(512, [&] { compare_and_select(true); }) == clean);
}

namespace {

/// 64 bits, of which those from `written` on are undefined.
LocalTensor<uint8_t> bits_of_first(uint32_t written, uint32_t offset_bytes = 49152) {
    const auto partly = local<float>(32768, 64);
    Duplicate(partly, 0.0F, written);
    const auto bits = local<uint8_t>(offset_bytes, 32);
    Compare(bits, partly, local<float>(0, 64), CMPMODE::GT, 64);
    return bits;
}

void select_by(const LocalTensor<uint8_t>& bits, uint32_t count) {
    Select(local<float>(512, 64), bits, local<float>(0, 64), -1.0F, SELMODE::VSEL_TENSOR_SCALAR_MODE, count);
}

} // namespace

TEST_CASE("each lane of a byte of compare bits is followed by itself") {
    const uint32_t selected = GENERATE(59, 60);
    const std::string finding = selected == 59 ? "" : "warning:uninitialized";
    CHECK(findings_of_storing(512, [&] { select_by(bits_of_first(59), selected); }) == finding);

    const auto combined = [&](uint16_t others) {
        return findings_of_storing(512, [&] {
            const auto words = local<uint16_t>(50176, 16);
            Duplicate(words, others, 4);
            And(words, words, bits_of_first(59).ReinterpretCast<uint16_t>(), 4);
            select_by(words.ReinterpretCast<uint8_t>(), selected);
        });
    };
    CHECK(combined(0xFFFF) == finding);
    CHECK(combined(0x07FF) == clean);

    CHECK(findings_of_storing(512, [&] {
              const LocalTensor<uint8_t> bits = bits_of_first(59);
              selected == 59 ? bits.SetValue(7, 0) : Duplicate(bits.ReinterpretCast<uint16_t>(), uint16_t{0}, 4);
              select_by(bits, 64);
          }) == clean);
}

TEST_CASE("a byte of compare bits with an undefined lane is a warning where it leaves, and keeps its marks") {
    const uint32_t byte = GENERATE(6, 7);
    const std::string finding = byte == 6 ? "" : "warning:uninitialized";
    CHECK(findings_of([&] { bits_of_first(59).GetValue(byte); }) == finding);

    TestDevice device(davsim::test::a2_machine(), {.check = true});
    const auto gm = davsim::test::global(device.upload(std::vector<uint8_t>(32)));
    device.run([&] {
        CreateVecIndex(local<float>(0, 64), 1.0F, 64);
        DataCopyPad(gm, bits_of_first(59), DataCopyExtParams(1, byte + 1, 0, 0, 0));
    });
    CHECK(device.summary() == finding);
    device.findings.clear();
    device.run([&] { gm.GetValue(7); });
    CHECK(device.summary() == finding);
}

TEST_CASE("what Select takes from the compare register must be defined where it is used") {
    const bool is_written = GENERATE(false, true);
    const auto with_register = [&](uint32_t word, uint16_t bits, const auto& select) {
        return findings_of_storing(512, [&] {
            const auto operand = local<uint32_t>(32768, 8);
            Duplicate(local<uint16_t>(0, 16), bits, 16);
            is_written ? operand.SetValue(0, word) : void();
            SetCmpMask(operand);
            SetVectorMask<float>(64);
            select(local<float>(512, 64), local<float>(256, 64), BinaryRepeatParams(1, 1, 1, 8, 8, 8));
            ResetMask();
        });
    };
    const auto by_scalar = [](const auto& d, const auto& a, auto params) {
        Select(d, local<uint8_t>(0, 8), a, 1, params);
    };
    const auto by_address = [](const auto& d, const auto& a, auto params) {
        Select<float, SELMODE::VSEL_TENSOR_TENSOR_MODE>(d, a, a, 1, params);
    };
    CHECK(with_register(1, 0, by_scalar) == (is_written ? clean : "error:uninitialized"));
    CHECK(with_register(1, 0xFFFF, by_scalar) == clean);
    CHECK(with_register(0, 0, by_address).starts_with("error:uninitialized") == !is_written);
}

TEST_CASE("a sparse product is undefined where an undefined index places a weight") {
    enum Indices { Written, Unwritten, NeverLoaded };
    const Indices indices = GENERATE(Written, Unwritten, NeverLoaded);
    const int8_t weight = GENERATE(0, 1);
    std::vector<int8_t> values(1536, weight);
    std::iota(values.begin() + 512, values.end(), 0);
    TestDevice device(davsim::test::a2_machine(), {.check = true});
    const auto in = davsim::test::global(device.upload(values));
    const auto out = davsim::test::global(device.upload(std::vector<int32_t>(256)));
    device.run(
        [&] {
            const LocalTensor<int8_t> l1(TPosition::A1, 0, 2048), a(TPosition::A2, 0, 1024), b(TPosition::B2, 0, 512);
            const LocalTensor<int32_t> c(TPosition::CO1, 0, 256);
            DataCopy(l1, in, 1536);
            indices == Written ? DataCopy(l1[1536], in, 128) : void();
            LoadData(a, l1[512], LoadData2DParams(0, 2, 1, 0, 0, false, 0));
            const LoadData2DParams one_fractal(0, 1, 1, 0, 0, false, 0);
            indices == NeverLoaded ? LoadData(b, l1, one_fractal)
                                   : LoadDataWithSparse(b, l1, l1[1536].ReinterpretCast<uint8_t>(), one_fractal);
            MmadWithSparse(c, a, b, MmadParams(16, 16, 64, 0, false, true));
            Fixpipe(out, c, FixpipeParamsV220(16, 16, 16, 16, false));
        },
        1, KernelKind::CubeOnly);
    CHECK(device.summary() == (indices == Written || weight == 0 ? clean : "error:uninitialized"));
}

TEST_CASE("an element past the end of its tensor's buffer is an overrun") {
    const uint32_t index = GENERATE(7, 8);
    const auto beside_data = [](const std::function<void(LocalTensor<float>, LocalTensor<float>)>& kernel) {
        return findings_of([&] {
            const auto first = local<float>(32768, 8), second = local<float>(32800, 256);
            Duplicate(first, 1.0F, 8);
            Duplicate(second, 2.0F, 256);
            kernel(first, second);
        });
    };
    const std::string warning = index < 8 ? "" : "warning:out-of-bounds";
    const std::string error = index < 8 ? "" : "error:out-of-bounds";
    CHECK(beside_data([&](auto first, auto) { first.GetValue(index); }) == warning);
    CHECK(beside_data([&](auto first, auto) { CHECK(first[4](index - 4) + 0.0F == (index < 8 ? 1 : 2)); }) == warning);
    CHECK(beside_data([&](auto first, auto second) { first.SetValue(index, 3), second.GetValue(1); }) == warning);
    CHECK(beside_data([&](auto first, auto second) { first.SetValue(index, 3), second.GetValue(0); }) == error);
    CHECK(beside_data([&](auto first, auto second) { first(index) = 3, Abs(second, second, 8); }) == error);
    CHECK(beside_data([&](auto first, auto second) { first(index) = 3, Duplicate(second, 0.0F, 8); }) == warning);
    CHECK(beside_data([&](auto, auto second) { second.SetValue(248 + index, 3); }) == warning);
    CHECK(beside_data([&](auto first, auto second) {
              for (uint32_t i = 0; i < 8 + 200 * (index - 7); ++i) {
                  first.SetValue(i, 3);
              }
              second.GetValue(index < 8 ? 0 : 199);
          }) == error);
    // One buffer holds both.
    CHECK(beside_data([&](auto first, auto) { local<float>(32768, 16), first.GetValue(index); }) == clean);
}

TEST_CASE("a call behind a wait is held to its domain once its source has come") {
    const float value = GENERATE(1.0F, 2.0F);
    TestDevice device(davsim::test::a2_machine(), {.check = true});
    const auto gm = davsim::test::global(device.upload(std::vector<float>(8, value)));
    device.run([&] {
        Duplicate(local<float>(0, 8), 3 - value, 8);
        WaitFlag<HardEvent::MTE2_V>(0);
        Acos(local<float>(256, 8), local<float>(0, 8), 8);
        DataCopy(local<float>(0, 8), gm, 8);
        SetFlag<HardEvent::MTE2_V>(0);
    });
    CHECK(device.summary() == (value == 1 ? clean : "warning:unsupported"));
}

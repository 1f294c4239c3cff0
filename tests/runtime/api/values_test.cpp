// The checks that need values, through Ascend C.
#include "support.h"

using namespace AscendC;
using namespace davsim::test;

TEST_CASE("A reduction is undefined only if a lane that runs is") {
    const int32_t count = GENERATE(50, 51);
    TestDevice device(a2_machine(), {.check = true});
    float sum = 0;
    device.run([&] {
        const auto values = local<float>(0, 64);
        const auto result = local<float>(256, 8);
        Duplicate(values, 1.0F, 50);
        Muls(values, values, 2.0F, 64);
        ReduceSum(result, values, local<float>(512, 64), count);
        sum = result.GetValue(0);
    });
    CHECK(sum == 100);
    CHECK(device.summary().starts_with("error:uninitialized") == (count == 51));
    CHECK(device.summary().empty() == (count == 50));
}

TEST_CASE("A narrowing Cast keeps undefined elements apart from their neighbours") {
    const uint32_t index = GENERATE(4, 5);
    TestDevice device(a2_machine(), {.check = true});
    device.run([&] {
        const auto wide = local<float>(0, 64);
        const auto narrow = local<half>(256, 64);
        Duplicate(wide, 1.0F, 5);
        Cast(narrow, wide, RoundMode::CAST_RINT, 64);
        narrow.GetValue(index);
    });
    CHECK(device.summary() == (index < 5 ? "" : "error:uninitialized"));
}

TEST_CASE("Comparing a row's padding spoils none of its elements") {
    const uint32_t index = GENERATE(4, 8);
    TestDevice device(a2_machine(), {.check = true});
    device.run([&] {
        const auto row = local<float>(0, 64);
        const auto ones = local<float>(256, 64);
        const auto chosen = local<float>(512, 64);
        const auto mask = local<uint8_t>(768, 32);
        Duplicate(row, 2.0F, 5);
        Duplicate(ones, 1.0F, 64);
        Compare(mask, row, ones, CMPMODE::GT, 64);
        Select(chosen, mask, ones, 0.0F, SELMODE::VSEL_TENSOR_SCALAR_MODE, 64);
        chosen.GetValue(index);
    });
    CHECK(device.summary() == (index < 5 ? "" : "error:uninitialized"));
}

TEST_CASE("A count too large for a TBuf is an error if the next one's data is still needed") {
    TestDevice device(a2_machine(), {.check = true});
    const auto out = device.upload(std::vector<float>(64));
    device.run([&] {
        TPipe pipe;
        TBuf<> first;
        TBuf<> second;
        pipe.InitBuffer(first, 64);
        pipe.InitBuffer(second, 256);
        Duplicate(second.Get<float>(), 1.0F, 64);
        Duplicate(first.Get<float>(), 2.0F, 64);
        DataCopy(global(out), second.Get<float>(), 64);
    });
    CHECK(device.summary() == "error:out-of-bounds");
}

TEST_CASE("The atomic mode must be off when a kernel ends") {
    const bool resets = GENERATE(true, false);
    TestDevice device(a2_machine(), {.check = true});
    device.run([&] {
        SetAtomicAdd<float>();
        if (resets) {
            SetAtomicNone();
        }
    });
    CHECK(device.summary() == (resets ? "" : "warning:flag-misuse"));
}

TEST_CASE("Without values, Gather takes computed offsets but not skipped ones") {
    const bool computed = GENERATE(true, false);
    TestDevice device(a2_machine(), {.timing_only = true});
    const auto bulk = device.upload(std::vector<int32_t>(1 << 16));
    device.run([&] {
        const auto values = local<int32_t>(0, 64);
        const auto offsets = local<int32_t>(256, 64);
        DataCopy(values, global(bulk), 64);
        DataCopy(offsets, global(bulk), 64);
        if (computed) {
            Duplicate(offsets, 8, 64);
        }
        Gather(local<int32_t>(512, 64), values, offsets.ReinterpretCast<uint32_t>(), 0, 64);
    });
    CHECK(device.summary() == (computed ? "" : "error:uninitialized"));
}

#include <algorithm>
#include <numeric>

#include "runtime/api/support.h"

using namespace AscendC;
using namespace davsim::test;

namespace {

std::vector<int16_t> counting_from(int16_t first, size_t count) {
    std::vector<int16_t> values(count);
    std::iota(values.begin(), values.end(), first);
    return values;
}

/// Runs `copy_in` on a piece of UB that holds -1 throughout, and gives what it holds afterwards.
std::vector<int16_t> ub_after(TestDevice& device, uint32_t count,
                              const std::function<void(LocalTensor<int16_t>)>& copy_in) {
    const auto result = device.upload(std::vector<int16_t>(count, -1));
    device.run([&] {
        const auto buffer = local<int16_t>(0, count);
        DataCopy(buffer, global(result), count);
        PipeBarrier<PIPE_ALL>();
        copy_in(buffer);
        PipeBarrier<PIPE_ALL>();
        DataCopy(global(result), buffer, count);
    });
    return contents(result);
}

} // namespace

TEST_CASE("DataCopy leaves gaps between bursts, from global memory and within UB") {
    std::mt19937 random(1);
    TestDevice device;
    const auto source = device.upload(counting_from(0, 1024));
    for (int round = 0; round < 40; ++round) {
        const int count = 1 + random() % 4, length = 1 + random() % 10, from = random() % 4, to = random() % 4;
        std::vector<int16_t> expected(1024, -1);
        for (int i = 0; i < count * length * 16; ++i) {
            const int burst = i / (length * 16);
            expected[i + burst * to * 16] = i + burst * from * 16;
        }
        const DataCopyParams params(count, length, from, to);
        CHECK(ub_after(device, 1024, [&](auto buffer) { DataCopy(buffer, global(source), params); }) == expected);
        CHECK(ub_after(device, 1024, [&](auto buffer) {
                  const auto staging = local<int16_t>(4096, 1024);
                  DataCopy(staging, global(source), 1024);
                  PipeBarrier<PIPE_ALL>();
                  DataCopy(buffer, staging, params);
              }) == expected);
    }
    CHECK(device.summary().empty());
}

TEST_CASE("DataCopyPad surrounds each burst with padding, or completes it with its first element") {
    std::mt19937 random(2);
    TestDevice device;
    const auto source = device.upload(counting_from(100, 512));
    for (int round = 0; round < 60; ++round) {
        const int count = 1 + random() % 4, length = 1 + random() % 40, from = random() % 9, to = random() % 3;
        const int left = round % 3 == 0 ? 0 : random() % 17, right = round % 3 == 0 ? 0 : random() % 17;
        std::vector<int16_t> expected;
        for (int burst = 0; burst < count; ++burst) {
            const auto data = source.subspan(burst * (length + from), length);
            expected.insert(expected.end(), left, 7);
            expected.insert(expected.end(), data.begin(), data.end());
            expected.insert(expected.end(), right, 7);
            expected.resize((expected.size() + 15) / 16 * 16, left + right == 0 ? data[0] : 7);
            expected.insert(expected.end(), to * 16, -1);
        }
        expected.resize(1024, -1);
        CHECK(ub_after(device, 1024, [&](auto buffer) {
                  SetPadValue<int16_t>(round % 2 == 0 ? 9 : 7);
                  DataCopyPad(buffer, global(source), {count, length * 2, from * 2, to, 0},
                              {round % 2 == 0, left, right, static_cast<int16_t>(round % 2 == 0 ? 7 : 9)});
              }) == expected);
    }
    CHECK(device.summary().empty());
}

TEST_CASE("DataCopyPad writes exactly its bytes to global memory") {
    TestDevice device;
    const auto source = device.upload(counting_from(0, 48));
    const auto result = device.upload(std::vector<int16_t>(9, -1));
    ub_after(device, 48, [&](auto buffer) {
        DataCopy(buffer, global(source), 48);
        PipeBarrier<PIPE_ALL>();
        DataCopyPad(global(result)[1], buffer, DataCopyParams{2, 6, 1, 2});
    });
    CHECK(contents(result) == std::vector<int16_t>{-1, 0, 1, 2, -1, 32, 33, 34, -1});
}

TEST_CASE("A slice takes the bursts of its rows") {
    TestDevice device;
    const auto source = device.upload(counting_from(0, 3 * 87));
    std::vector<int16_t> expected;
    for (const int first : {5, 28, 2 * 87 + 5, 2 * 87 + 28}) {
        expected.insert(expected.end(), source.begin() + first, source.begin() + first + 16);
    }
    const SliceInfo from[] = {{5, 43, 7, 1, 87}, {0, 2, 1, 1, 3}};
    const SliceInfo to[] = {{0, 31, 0, 1, 32}, {0, 1, 0, 1, 2}};
    CHECK(ub_after(device, 64, [&](auto buffer) { DataCopy(buffer, global(source), to, from, 2); }) == expected);
}

TEST_CASE("What a copy loses is reported") {
    TestDevice device;
    const auto source = device.upload(counting_from(0, 32));
    std::vector<int16_t> expected = counting_from(0, 16);
    expected.resize(32, -1);
    SECTION("a tail") {
        CHECK(ub_after(device, 32, [&](auto buffer) { DataCopy(buffer, global(source), 31); }) == expected);
        CHECK(device.summary() == "warning:truncated");
    }
    SECTION("a burst count beyond 12 bits") {
        CHECK(ub_after(device, 32, [&](auto buffer) { DataCopy(buffer, global(source), {4097, 1, 0, 0}); }) ==
              expected);
        CHECK(device.summary() == "error:truncated");
    }
}

TEMPLATE_TEST_CASE("Atomic copies combine with global memory", "", int8_t, int16_t, int32_t, half, bfloat16_t, float) {
    TestDevice device;
    const auto results = device.upload(std::vector<TestType>(4 * 32, static_cast<TestType>(1)));
    device.run(
        [&] {
            const auto buffer = local<TestType>(0, 32);
            for (int i = 0; i < 32; ++i) {
                buffer.SetValue(i, static_cast<int>(GetBlockIdx()) * 4 - 3); // -3, 1 and 5
            }
            SetAtomicAdd<TestType>();
            DataCopy(global(results), buffer, 32);
            SetAtomicMax<TestType>();
            DataCopy(global(results)[32], buffer, 32);
            SetAtomicMin<TestType>();
            DataCopy(global(results)[64], buffer, 32);
            SetAtomicNone();
            if (GetBlockIdx() == 2) {
                DataCopy(global(results)[96], buffer, 32);
            }
        },
        3);
    const float expected[] = {4, 5, -3, 5};
    for (size_t i = 0; i < results.size(); ++i) {
        REQUIRE(static_cast<float>(results[i]) == expected[i / 32]);
    }
}

TEST_CASE("The trace has each copy's pipe, bursts and bypass hint") {
    TestDevice device;
    const auto data = device.upload(counting_from(0, 256));
    const auto& launch = device.run([&] {
        auto streamed = global(data);
        streamed.SetL2CacheHint(CacheMode::CACHE_MODE_DISABLE);
        DataCopy(local<int16_t>(0, 256), streamed[16], {4, 2, 0, 0});
        PipeBarrier<PIPE_ALL>();
        DataCopy(global(data), local<int16_t>(0, 256), 16);
        DataCopy(local<int16_t>(512, 16), local<int16_t>(0, 256), 16);
    });
    const auto transfers = issued(launch, davsim::isa::Opcode::Transfer);
    REQUIRE(transfers.size() == 2);
    CHECK(transfers[0].pipe == davsim::Pipe::Mte2);
    CHECK(transfers[0].transfer.bypass_l2);
    CHECK(transfers[0].transfer.bytes == 256);
    CHECK(transfers[0].regions[1].runs() == 4);
    CHECK(transfers[1].pipe == davsim::Pipe::Mte3);
    CHECK_FALSE(transfers[1].transfer.bypass_l2);
    CHECK(issued(launch, davsim::isa::Opcode::Vector).size() == 1);
}

TEST_CASE("Fill writes exactly its elements") {
    TestDevice device;
    const auto data = device.upload(std::vector<int16_t>(70003, -1));
    device.run([&] { Fill(global(data)[1], 70001, int16_t{258}); });
    CHECK(std::ranges::count(data, 258) == 70001);
    CHECK(data.front() == -1);
    CHECK(data.back() == -1);
    CHECK(device.summary().empty());
}

TEST_CASE("An element is a reference, and a named one is a value") {
    TestDevice device;
    const auto data = device.upload(std::vector<int32_t>{10, 20, 30, 40});
    device.run([&] {
        const auto tensor = global(data);
        auto first = tensor(0);
        tensor(0) = tensor(1);
        tensor(1) = first;
        first = 0;
        tensor(2) += tensor.GetValue(0);
        tensor[3](0)++;
    });
    CHECK(contents(data) == std::vector<int32_t>{20, 10, 50, 41});
}

#include <algorithm>

#include "runtime/api/support.h"

using namespace AscendC;
using namespace davsim::test;
using davsim::Pipe;
using davsim::isa::Opcode;
using InQueue = TQue<TPosition::VECIN, 1>;

namespace {

template <typename Queue>
uint32_t pass_one_tensor(Queue& queue) {
    queue.EnQue(queue.template AllocTensor<float>());
    const LocalTensor<float> tensor = queue.template DeQue<float>();
    queue.FreeTensor(tensor);
    return tensor.davsim_address().value;
}

template <typename Queue>
void check_flags(davsim::KernelKind kind, Pipe producer, Pipe consumer) {
    TestDevice device;
    std::vector<uint32_t> offsets;
    const auto kernel = [&] {
        TPipe pipe;
        Queue queue;
        pipe.InitBuffer(queue, 2, 500);
        offsets = {pass_one_tensor(queue), pass_one_tensor(queue), pass_one_tensor(queue)};
    };
    const auto& launch = device.run(kernel, 1, kind);
    CHECK(offsets == std::vector<uint32_t>{0, 512, 0});
    auto sets = issued(launch, Opcode::SetFlag);
    const size_t own_flags = kind == davsim::KernelKind::CubeOnly ? 3 : 0; // The TPipe's, from M to MTE1
    REQUIRE(sets.size() == 6 + own_flags);
    sets.erase(sets.begin(), sets.end() - 6);
    for (size_t i = 0; i < sets.size(); ++i) {
        const bool release = i % 2 == 1;
        CHECK(sets[i].flag.from == (release ? consumer : producer));
        CHECK(sets[i].flag.to == (release ? producer : consumer));
        CHECK(sets[i].flag.releases_buffer == release);
        CHECK(sets[i].flag.queue == 1);
    }
    CHECK(sets[1].flag.id != sets[3].flag.id);
    CHECK(issued(launch, Opcode::WaitFlag).size() == 6 + own_flags);
    CHECK(device.summary().empty());
}

std::string findings_of(const std::function<void(TPipe&, InQueue&)>& kernel) {
    TestDevice device;
    device.run([&] {
        TPipe pipe;
        InQueue queue;
        pipe.InitBuffer(queue, 2, 64);
        kernel(pipe, queue);
    });
    return device.summary();
}

} // namespace

TEST_CASE("A queue rotates its buffers and lowers to the flags of its position") {
    using enum davsim::KernelKind;
    check_flags<InQueue>(VectorOnly, Pipe::Mte2, Pipe::Vector);
    check_flags<TQue<TPosition::VECOUT, 1>>(VectorOnly, Pipe::Vector, Pipe::Mte3);
    check_flags<TQueBind<TPosition::VECIN, TPosition::VECOUT, 1>>(VectorOnly, Pipe::Mte2, Pipe::Mte3);
    check_flags<TQue<TPosition::VECCALC, 1>>(VectorOnly, Pipe::Mte2, Pipe::Mte3);
    check_flags<TQueBind<TPosition::VECIN, TPosition::VECCALC, 1>>(VectorOnly, Pipe::Mte2, Pipe::Mte3);
    check_flags<TQue<TPosition::B1, 1>>(CubeOnly, Pipe::Mte2, Pipe::Mte1);
    check_flags<TQue<TPosition::C2PIPE2GM, 1>>(CubeOnly, Pipe::Mte1, Pipe::Fixpipe);
    check_flags<TQueBind<TPosition::VECOUT, TPosition::A1, 1>>(CubeOnly, Pipe::Mte3, Pipe::Mte1);
    check_flags<TQue<TPosition::A2, 1>>(CubeOnly, Pipe::Mte1, Pipe::Cube);
    check_flags<TQue<TPosition::CO1, 1>>(CubeOnly, Pipe::Cube, Pipe::Fixpipe);
}

TEST_CASE("Breaking a queue's rules is an error only where the chip would fail") {
    CHECK(findings_of([](TPipe&, InQueue& q) { q.DeQue<float>(); }) == "error:queue-misuse");
    CHECK(findings_of([](TPipe&, InQueue&) { InQueue().AllocTensor<float>(); }) == "error:queue-misuse");
    CHECK(findings_of([](TPipe&, InQueue& q) {
              q.AllocTensor<float>();
              q.AllocTensor<float>();
              q.AllocTensor<float>();
          }) == "error:queue-misuse");
    CHECK(findings_of([](TPipe&, InQueue& q) { q.AllocTensor<float>(); }) == "warning:leak");
    CHECK(findings_of([](TPipe&, InQueue& q) { q.EnQue(q.AllocTensor<float>()); }) == "warning:leak");
    CHECK(findings_of([](TPipe&, InQueue& q) { q.FreeTensor(q.AllocTensor<float>()); }).empty());
    CHECK(findings_of([](TPipe&, InQueue& q) {
              const auto tensor = q.AllocTensor<float>();
              q.FreeTensor(tensor);
              q.FreeTensor(tensor);
          }) == "warning:queue-misuse");
    CHECK(findings_of([](TPipe& pipe, InQueue&) {
              TBuf<> buffer;
              pipe.InitBuffer(buffer, 192 * 1024 - 127);
              buffer.Get<uint8_t>().SetValue(192 * 1024 - 128, 1);
          }) == "error:capacity");
}

TEST_CASE("A ninth buffer at one position finds no event id, unless a queue gives its ids up") {
    const bool give_up = GENERATE(false, true);
    TestDevice device;
    device.run([&] {
        TPipe pipe;
        InQueue queues[5];
        for (InQueue& queue : queues) {
            pipe.InitBuffer(queue, 2, 32);
            pass_one_tensor(queue);
            pass_one_tensor(queue);
            if (give_up) {
                queue.FreeAllEvent();
            }
        }
    });
    REQUIRE(device.summary() == (give_up ? "" : "error:queue-misuse"));
    if (!give_up) {
        CHECK_THAT(device.findings[0].message, ContainsSubstring("V_MTE2") && ContainsSubstring("queue 4 holds 2"));
    }
}

TEST_CASE("FetchEventID reserves nothing, and avoids what is reserved") {
    std::vector<int> ids;
    CHECK(findings_of([&](TPipe& pipe, InQueue& queue) {
              constexpr HardEvent event = HardEvent::V_MTE2;
              pass_one_tensor(queue);
              ids = {pipe.FetchEventID(event), pipe.AllocEventID<event>(), GetTPipePtr()->FetchEventID(event)};
              pipe.ReleaseEventID<event>(1);
              ids.push_back(pipe.FetchEventID(event));
          }).empty());
    CHECK(ids == std::vector<int>{1, 1, 2, 1});
}

TEST_CASE("Pools share memory, and Reset starts again from the bottom") {
    std::vector<uint64_t> offsets;
    CHECK(findings_of([&](TPipe& pipe, InQueue& queue) {
              TBufPool<TPosition::VECCALC> first, second;
              TBuf<> buffer;
              LocalTensor<float> rest;
              pipe.InitBufPool(first, 1024);
              pipe.InitBufPool(second, 1024, first);
              first.InitBuffer(buffer, 1024);
              offsets.push_back(buffer.GetWithOffset<float>(8, 64).davsim_address().value);
              second.InitBuffer(buffer, 32);
              offsets.push_back(buffer.Get<float>().davsim_address().value);
              PopStackBuffer<float, TPosition::VECCALC>(rest);
              offsets.push_back(rest.davsim_address().value);
              for (int i = 0; i < 2000; ++i) {
                  pipe.Reset();
                  pipe.InitBuffer(queue, 1, 4096);
                  pass_one_tensor(queue);
              }
              offsets.push_back(pass_one_tensor(queue));
          }).empty());
    CHECK(offsets == std::vector<uint64_t>{192, 128, 1152, 0});
}

TEST_CASE("The Vector cores of a 1:2 launch count to twice the blocks") {
    TestDevice device;
    std::vector<int64_t> indices;
    const auto kernel = [&] { indices.push_back(GetTaskRatio() * 100 + GetBlockIdx() * 10 + GetBlockNum()); };
    device.run(kernel, 2, davsim::KernelKind::Mixed1To2);
    std::ranges::sort(indices);
    CHECK(indices == std::vector<int64_t>{102, 112, 202, 212, 222, 232});
}

TEST_CASE("A kernel reads its tiling data and key, and a failed assertion gives its text") {
    struct Tiling {
        int32_t rows, columns, depth;
    };
    TestDevice device;
    const auto tiling = device.upload(std::vector<int32_t>{3, 5, 7});
    ICPU_SET_TILING_KEY(12);
    device.run([&] {
        REGISTER_TILING_DEFAULT(Tiling);
        GET_TILING_DATA(data, tiling.data());
        GET_TILING_DATA_MEMBER(Tiling, columns, columns, tiling.data());
        ascendc_assert(!TILING_KEY_IS(12), "%d %d %d %.1f\n", data.rows, columns, data.depth, half(1.5));
    });
    REQUIRE(device.summary() == "error:crash");
    CHECK_THAT(device.findings[0].message, ContainsSubstring("fails: 3 5 7 1.5"));
}

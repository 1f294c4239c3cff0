// Tensors whose type is a TensorTrait, and those that a kernel places through their address.
#include <numeric>

#include "runtime/api/support.h"

namespace davsim::test {
namespace {

using namespace AscendC;

TEST_CASE("calls take a TensorTrait for the type of its elements") {
    using Floats = TensorTrait<float>;
    TestDevice device;
    std::vector<float> values(64);
    std::iota(values.begin(), values.end(), 0.0F);
    const auto source = device.upload(values);
    const auto destination = device.upload(std::vector<half>(32));
    device.run([&] {
        GlobalTensor<Floats> x;
        GlobalTensor<TensorTrait<half>> y;
        x.SetGlobalBuffer(source.data());
        y.SetGlobalBuffer(destination.data());
        CHECK(x[3].GetValue(2) == 5);
        TPipe pipe;
        TQue<TPosition::VECIN, 1> in;
        TQue<TPosition::VECOUT, 1> out;
        pipe.InitBuffer(in, 1, 128);
        pipe.InitBuffer(out, 1, 64);
        LocalTensor<Floats> floats = in.AllocTensor<Floats>();
        CHECK(floats.GetSize() == 32);
        DataCopy(floats, x[32], 32);
        in.EnQue(floats);
        floats = in.DeQue<Floats>();
        Adds(floats, floats, 0.5F, 32);
        PipeBarrier<PIPE_V>();
        Add(floats, floats, floats, 32);
        PipeBarrier<PIPE_V>();
        auto halves = out.AllocTensor<TensorTrait<half>>();
        Cast(halves, floats, RoundMode::CAST_NONE, 32);
        out.EnQue(halves);
        halves = out.DeQue<TensorTrait<half>>();
        DataCopy(y, halves, 32);
        in.FreeTensor(floats);
        out.FreeTensor(halves);
    });
    CHECK(device.summary().empty());
    for (int i = 0; i < 32; ++i) {
        CHECK(static_cast<float>(destination[i]) == static_cast<float>(65 + 2 * i));
    }
}

TEST_CASE("a TensorTrait gives a tensor its position and size") {
    const auto layout = MakeLayout(MakeShape(Std::Int<4>{}, Std::Int<16>{}), MakeStride(16, 1));
    auto trait = MakeTensorTrait<half, TPosition::VECIN>(layout);
    using Trait = decltype(trait);
    static_assert(is_tensorTrait<Trait>::value && !is_tensorTrait<decltype(layout)>::value);
    static_assert(SizeOfBits<Trait>::value == 16 && SizeOfBits<int4b_t>::value == 4);
    trait.SetLayout(MakeLayout(layout.GetShape(), MakeStride(32, 1)));
    CHECK(Std::get<0>(trait.GetStride()) == 32);
    TestDevice().run([] {
        const LocalTensor<Trait> placed(256);
        CHECK(placed.address_.bufferAddr == 256);
        CHECK(placed.GetLength() == 128);
        LocalMemAllocator allocator;
        CHECK(allocator.Alloc<Trait>().GetPosition() == static_cast<int>(TPosition::VECIN));
        CHECK(allocator.GetCurAddr() == 128);
    });
}

TEST_CASE("a tensor follows the address that a kernel gives it") {
    LocalTensor<uint8_t> bytes;
    bytes.InitBuffer(512, 1024);
    bytes.address_.logicPos = static_cast<uint8_t>(TPosition::B2);
    bytes.address_.bufferHandle = reinterpret_cast<TBufHandle>(3);
    LocalTensor<float> floats;
    floats.SetAddr(bytes[64].address_);
    CHECK(reinterpret_cast<uint64_t>(static_cast<TBufHandle>(floats.address_.bufferHandle)) == 3);
    CHECK(floats.davsim_view().memory == Memory::L0B);
    CHECK(floats.davsim_view().offset_bytes == 576);
    CHECK(floats.GetSize() == 240);
    CHECK(floats.GetPosition() == static_cast<int>(TPosition::B2));
}

} // namespace
} // namespace davsim::test

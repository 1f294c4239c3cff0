// Ascend C's Mmad and Fixpipe: what their parameters and registers mean, the unit flag, and what they refuse.
#include <algorithm>
#include <numeric>

#include "ascendc/data_copy.h"
#include "ascendc/fixpipe.h"
#include "ascendc/mmad.h"
#include "ascendc/vector_mask.h"
#include "runtime/cube/support.h"

namespace davsim::test {
namespace {

using namespace AscendC;
using Floats = std::vector<float>;

template <typename T>
LocalTensor<T> filled(TPosition position, size_t count, T value, uint32_t address = 0) {
    const LocalTensor<T> tensor(position, address, count);
    poke(tensor.davsim_address(), std::vector<T>(count, value));
    return tensor;
}

template <typename T>
GlobalTensor<T> tensor_of(std::span<T> memory) {
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(memory.data());
    return tensor;
}

/// One fractal of each: C holds 100, and each element of A B is 8 * `a`.
struct Tiles {
    explicit Tiles(float a = 1) : left(filled(TPosition::A2, 128, a)) {}

    float first() const { return contents<float>(c.davsim_address(), 1)[0]; }
    void multiply(uint8_t unit_flag, bool from_zero = true) const {
        Mmad(c, left, right, {16, 16, 8, unit_flag, false, from_zero});
    }
    void drain(std::span<float> to, uint8_t unit_flag) const {
        Fixpipe(tensor_of(to), c, FixpipeParamsV220(16, 16, 16, 16, false, NoQuant, 0, 1, 0, 0, unit_flag));
    }

    LocalTensor<float> left;
    LocalTensor<float> right = filled(TPosition::B2, 128, 1.0F);
    LocalTensor<float> c = filled(TPosition::CO1, 256, 100.0F);
};

TEST_CASE("MmadParams choose what the product is added to") {
    TestDevice device;
    Floats results;
    run_on_cube(device, [&] {
        filled(TPosition::C2, 16, 20.0F);
        const auto bias = filled(TPosition::C2, 16, 30.0F, 64);
        const auto record = [&](const auto&... rest) {
            const Tiles tiles;
            Mmad(tiles.c, tiles.left, tiles.right, rest...);
            barrier(Pipe::Cube);
            results.push_back(tiles.first());
        };
        record(MmadParams(16, 16, 8, 0, true, true));
        record(MmadParams(16, 16, 8, 0, false, false));
        record(MmadParams(16, 16, 8, true, 0, false, false, false));
        record(MmadParams(16, 16, 8, 0, true, false));
        record(bias, MmadParams(16, 16, 8, 0, false, false));
        record(Tiles().c, MmadParams(16, 16, 8, 0, true, false));
        record(MmadParams(16, 16, 0, 0, false, true));
    });
    CHECK(results == Floats{8, 108, 108, 28, 38, 108, 100});
    CHECK(device.summary().empty());
}

TEST_CASE("the HF32 and saturation modes reach the product") {
    TestDevice device;
    Floats results;
    run_on_cube(device, [&] {
        const auto record = [&](float a) {
            const Tiles tiles(a);
            tiles.multiply(0);
            barrier(Pipe::Cube);
            results.push_back(tiles.first());
        };
        record(0x1.003p0F);
        SetHF32Mode(HF32Mode::ENABLE);
        record(0x1.003p0F);
        SetHF32TransMode(HF32TransMode::NEAREST_ZERO);
        record(0x1.003p0F);
        SetHF32Mode(false);
        record(0x1p127F);
        SetSaturationFlag<SaturationMode::FLOAT>(true);
        record(0x1p127F);
    });
    CHECK(results == Floats{0x1.003p3F, 0x1.004p3F, 0x1.002p3F, INFINITY, 0x1.fffffep127F});
}

TEST_CASE("unit flags order a product and a transfer whichever is held up") {
    TestDevice device;
    const auto first = device.upload(Floats(256));
    const auto second = device.upload(Floats(256));
    const int order = GENERATE(0, 1, 2, 3);
    run_on_cube(device, [&] {
        const Tiles tiles;
        const Pipe held = order == 0 ? Pipe::Cube : Pipe::Fixpipe;
        if (order < 2) {
            wait_flag(Pipe::Mte2, held, 0);
        }
        if (order == 2) {
            tiles.drain(first, 3);
        }
        tiles.multiply(2);
        tiles.multiply(3, false);
        if (order < 2) {
            tiles.drain(first, 3);
        }
        tiles.multiply(3);
        if (order == 3) {
            tiles.drain(first, 3);
        }
        tiles.drain(second, 3);
        if (order < 2) {
            set_flag(Pipe::Mte2, held, 0);
        }
    });
    CHECK(Floats{first[255], second[255]} == Floats{16, 8});
    CHECK(device.summary().empty());
}

TEST_CASE("a unit flag that nothing hands over is a deadlock") {
    TestDevice device;
    const auto out = device.upload(Floats(256));
    const bool product_waits = GENERATE(false, true);
    run_on_cube(device, [&] {
        const Tiles tiles;
        tiles.multiply(product_waits ? 3 : 2);
        tiles.drain(out, 2);
        tiles.multiply(2);
    });
    REQUIRE(device.summary() == "error:deadlock");
    CHECK_THAT(device.findings[0].message, ContainsSubstring(product_waits ? "no Fixpipe" : "no Mmad"));
}

TEST_CASE("SetFixPipeConfig can clear the unit flags") {
    TestDevice device;
    const isa::Launch& launch = run_on_cube(device, [] {
        const Tiles tiles;
        tiles.multiply(3);
        SetFixPipeConfig(tiles.c, true);
        tiles.multiply(2);
    });
    CHECK(launch.completed);
}

TEST_CASE("Fixpipe heeds the atomic mode and the cache hint") {
    TestDevice device;
    const auto out = device.upload(Floats(256, 5));
    const isa::Launch& launch = run_on_cube(device, [&] {
        GlobalTensor<float> to = tensor_of(out);
        to.SetL2CacheHint(CacheMode::CACHE_MODE_DISABLE);
        SetAtomicAdd<float>();
        Fixpipe(to, Tiles().c, FixpipeParamsV220(3, 2, 16, 4, false));
        SetAtomicNone();
    });
    CHECK(Floats(out.begin(), out.begin() + 9) == Floats{105, 105, 105, 5, 105, 105, 105, 5, 5});
    const auto shape = std::ranges::find(launch.shapes, "Fixpipe", &isa::Shape::name);
    CHECK(shape->transfer.bypass_l2);
    CHECK(shape->transfer.atomic == Atomic::Add);
    CHECK(shape->transfer.bytes == 24);
}

TEST_CASE("Fixpipe takes more scales than its buffer holds") {
    constexpr uint32_t columns = 560;
    const bool to_rows = GENERATE(true, false);
    TestDevice device;
    const auto out = device.upload(Bytes(size_t{2} * columns));
    run_on_cube(device, [&] {
        std::vector<uint64_t> words(columns);
        for (uint32_t i = 0; i < columns; ++i) {
            words[i] = float_to_bits(static_cast<float>(i % 101));
        }
        const LocalTensor<uint64_t> scales(TPosition::C1, 0, columns);
        poke(scales.davsim_address(), words);
        const auto c = filled(TPosition::CO1, size_t{16} * columns, int32_t{2});
        if (to_rows) {
            Fixpipe(tensor_of(out), c, scales, FixpipeParamsV220(columns, 2, 16, columns, false, VREQ8));
        } else {
            Fixpipe<uint8_t, int32_t, CFG_NZ>(tensor_of(out), c, scales, {columns, 2, 16, 2, false, VREQ8});
        }
    });
    Bytes expected(out.size());
    for (uint32_t i = 0; i < 2 * columns; ++i) {
        const uint32_t column = i % columns;
        const uint32_t width = column < 544 ? 32 : 16;
        expected[to_rows ? i : column / 32 * 64 + i / columns * width + column % 32] = 2 * (column % 101);
    }
    CHECK(Bytes(out.begin(), out.end()) == expected);
    CHECK(device.summary().empty());
}

TEST_CASE("Fixpipe with no tensor of scales takes those of SetFixPipeConfig") {
    const bool is_set = GENERATE(true, false);
    TestDevice device;
    const auto out = device.upload(Bytes(32));
    run_on_cube(device, [&] {
        const LocalTensor<uint64_t> scales(TPosition::C2PIPE2GM, 0, 32);
        poke(scales.davsim_address(), std::vector<uint64_t>(32, float_to_bits(3.0F)));
        if (is_set) {
            SetFixPipeConfig(scales);
        }
        const auto c = filled(TPosition::CO1, size_t{16} * 32, int32_t{2});
        Fixpipe(tensor_of(out), c, FixpipeParamsV220(32, 1, 16, 32, false, VREQ8));
    });
    CHECK(device.summary() == (is_set ? "" : "error:uninitialized"));
    CHECK(Bytes(out.begin(), out.end()) == Bytes(32, is_set ? 6 : 0));
}

TEST_CASE("DataCopy from L0C takes its scale and its matrices from registers") {
    TestDevice device;
    const auto out = device.upload(Bytes(6));
    run_on_cube(device, [&] {
        const auto c = filled(TPosition::CO1, 256, 3.0F);
        filled(TPosition::CO1, 256, -4.0F, 1024);
        SetFixpipePreQuantFlag(float_to_bits(2) | uint64_t{10} << 37);
        SetFixpipeNz2ndFlag(2, 1, 3);
        DataCopy(tensor_of(out), c, DataCopyCO12DstParams(2, 1, 2, 16, QF322B8_PRE, 1, false, true));
    });
    CHECK(Bytes(out.begin(), out.end()) == Bytes{16, 16, 0, 10, 10, 0});
}

TEST_CASE("the older FixpipeParams count blocks and gaps") {
    constexpr int rows = 5;
    TestDevice device;
    const auto as_rows = device.upload(Floats(size_t{rows} * 24, -1));
    const auto as_strips = device.upload(std::vector<half>(size_t{2} * (rows + 1) * 16, half(-1)));
    run_on_cube(device, [&] {
        Floats sums(512);
        std::iota(sums.begin(), sums.end(), 0.0F);
        const LocalTensor<float> c(TPosition::CO1, 0, sums.size());
        poke(c.davsim_address(), sums);
        FixpipeParams<float> params(2, rows * 2, 0, 24);
        params.nz2ndParams = {true, 1, 0, 0, 20};
        Fixpipe(tensor_of(as_rows), c, params);
        params = {2, rows * 2, 0, 1};
        params.quantParams = {F322F16};
        Fixpipe(tensor_of(as_strips), c, params);
    });
    for (int row = 0; row < rows; ++row) {
        for (int column = 0; column < 24; ++column) {
            const int sum = column / 16 * 256 + row * 16 + column % 16;
            REQUIRE(as_rows[row * 24 + column] == static_cast<float>(column < 20 ? sum : -1));
            REQUIRE(static_cast<int>(as_strips[(column / 16 * (rows + 1) + row) * 16 + column % 16]) == sum);
        }
    }
    CHECK(static_cast<int>(as_strips[size_t{rows} * 16]) == -1);
}

TEST_CASE("what the chip cannot do is refused by name") {
    struct Refusal {
        const char* summary;
        const char* words;
        void (*kernel)(const Tiles&, const GlobalTensor<float>&);
    };
    // clang-format off
    const Refusal refusals[] = {
        {"error:unsupported", "element types", [](const Tiles& t, const GlobalTensor<float>&) {
            Mmad(t.c, t.left, t.right.ReinterpretCast<int8_t>(), {16, 16, 8, 0, false, true}); }},
        {"error:unsupported", "unitFlag", [](const Tiles& t, const GlobalTensor<float>&) { t.multiply(1); }},
        {"error:misaligned", "1024 B", [](const Tiles& t, const GlobalTensor<float>&) {
            Mmad(t.c[128], t.left, t.right, {16, 16, 8, 0, false, true}); }},
        {"error:out-of-bounds", "1024 bytes", [](const Tiles& t, const GlobalTensor<float>&) {
            Mmad(t.c, t.left, t.right, {16, 272, 8, 0, true, false}); }},
        {"error:unsupported", "quantPre", [](const Tiles& t, const GlobalTensor<float>& out) {
            Fixpipe(out.ReinterpretCast<bfloat16_t>(), t.c, FixpipeParamsV220(16, 16, 16, 16, false)); }},
        {"error:uninitialized", "nz2ndEn", [](const Tiles& t, const GlobalTensor<float>& out) {
            DataCopy(out, t.c, DataCopyCO12DstParams(16, 16, 16, 16, NoQuant, 0, false, true)); }},
    };
    // clang-format on
    for (const Refusal& refusal : refusals) {
        CAPTURE(refusal.words);
        TestDevice device;
        const auto out = device.upload(Floats(256));
        run_on_cube(device, [&] { refusal.kernel(Tiles(), tensor_of(out)); });
        REQUIRE(device.summary() == refusal.summary);
        CHECK_THAT(device.findings[0].message, ContainsSubstring(refusal.words));
    }
}

} // namespace
} // namespace davsim::test

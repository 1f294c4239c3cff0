// The compiler's own intrinsics, the control register, layouts, spills and placed buffers.
#include <cmath>
#include <numeric>

#include "ascendc/host_api/tiling/template_argument.h"
#include "runtime/api/support.h"

ASCENDC_TPL_ARGS_DECL(Scale, ASCENDC_TPL_BOOL_DECL(IS_SPLIT, 0, 1), );
ASCENDC_TPL_SEL(ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_BOOL_SEL(IS_SPLIT, 1)), );

namespace davsim::test {
namespace {

template <typename T>
T* in_ub(uint32_t offset_bytes) {
    return static_cast<T*>(pointer_to(ub(offset_bytes)));
}

template <typename T>
std::vector<T> counting(size_t count, T first = 0) {
    std::vector<T> values(count);
    std::iota(values.begin(), values.end(), first);
    return values;
}

/// Runs `compute` with `input` at the start of UB, and gives the `count` elements that it leaves at `result`.
template <typename Out, typename In, typename Compute>
std::vector<Out> through_ub(const std::vector<In>& input, size_t count, Compute compute) {
    TestDevice device;
    const auto source = device.upload(input);
    const auto destination = device.upload(std::vector<Out>(count));
    device.run([&] {
        Out* const result = in_ub<Out>(8192);
        copy_gm_to_ubuf(in_ub<In>(0), source.data(), 0, 1, source.size_bytes() / 32, 0, 0);
        pipe_barrier(PIPE_ALL);
        compute(result, in_ub<In>(0));
        pipe_barrier(PIPE_ALL);
        copy_ubuf_to_gm_align_b8(destination.data(), result, 0, 1, destination.size_bytes(), 0, 0, 0, 0);
    });
    CHECK(device.summary().empty());
    return contents(destination);
}

TEST_CASE("a raw Vector intrinsic follows its strides and the core's mask") {
    const auto result = through_ub<float>(counting<float>(512), 128, [](float* d, float* a) {
        vector_dup(d, -1, 2, 1, 1, 8, 0);
        set_vector_mask(0, 0x5555555555555555);
        vsub(d, a, a + 8, 2, 1, 2, 0, 8, 16, 1);
    });
    for (int i = 0; i < 128; ++i) {
        const int repeat = i / 64;
        const int first = repeat * 128 + i % 64 / 8 * 16 + i % 8;
        const int second = 8 + repeat * 8 + i % 8;
        REQUIRE(result[i] == static_cast<float>(i % 2 == 0 ? first - second : -1));
    }
}

TEST_CASE("a raw conversion counts elements in counter mode, and rounds as its last letter says") {
    std::vector<float> input = counting<float>(104, -50.5F);
    const auto convert = [&](auto intrinsic) {
        return through_ub<int32_t>(input, 100, [&](int32_t* d, float* a) {
            set_mask_count();
            set_vector_mask(0, 100);
            intrinsic(d, a, 1, 1, 1, 8, 8);
        });
    };
    const auto rounded = [&](float (*round)(float)) {
        std::vector<int32_t> expected(100);
        std::transform(input.begin(), input.begin() + 100, expected.begin(), round);
        return expected;
    };
#define CALL(name) [](auto... arguments) { name(arguments...); }
    CHECK(convert(CALL(vconv_f322s32r)) == rounded(rintf));
    CHECK(convert(CALL(vconv_f322s32f)) == rounded(floorf));
    CHECK(convert(CALL(vconv_f322s32c)) == rounded(ceilf));
    CHECK(convert(CALL(vconv_f322s32a)) == rounded(roundf));
    CHECK(convert(CALL(vconv_f322s32z)) == rounded(truncf));
#undef CALL
}

TEST_CASE("raw reductions give a result for each repeat, and the overall winner in a register") {
    int64_t winner = 0;
    const auto result = through_ub<float>(counting<float>(128), 4, [&](float* d, float* a) {
        AscendC::AscendCUtils::SetMask<float>(10);
        vcadd(d, a, 2, 1, 1, 8, false);
        vcmax(d + 2, a, 2, 1, 1, 8, ONLY_VALUE);
        winner = get_max_min_cnt();
    });
    CHECK(result == std::vector<float>{45, 685, 9, 73});
    CHECK(value_of_bits<float>(winner & UINT32_MAX) == 73);
    CHECK(winner >> 32 == 73);
}

TEST_CASE("both raw transpositions turn a square over") {
    const bool scatters = GENERATE(false, true);
    const auto result = through_ub<uint16_t>(counting<uint16_t>(256), 256, [&](uint16_t* d, uint16_t* a) {
        if (!scatters) {
            vtranspose(d, a);
            return;
        }
        uint64_t rows[32];
        for (size_t i = 0; i < 32; ++i) {
            rows[i] = reinterpret_cast<uint64_t>((i < 16 ? d : a) + i % 16 * 16);
        }
        for (const ub_addr8_t which : {VA0, VA1, VA2, VA3}) {
            set_va_reg_sb(which, rows + size_t{8} * which);
        }
        scatter_vnchwconv_b16(VA0, VA2, 1, 0, 0);
    });
    for (int i = 0; i < 256; ++i) {
        REQUIRE(result[i] == i % 16 * 16 + i / 16);
    }
}

TEST_CASE("raw copies pad, and take the atomic type and operation in either order") {
    TestDevice device;
    const auto source = device.upload(counting<int32_t>(5, 1));
    const auto sums = device.upload(std::vector<int32_t>(8, 3));
    const auto maxima = device.upload(std::vector<int32_t>(8, 3));
    const auto plain = device.upload(std::vector<int32_t>(8, 3));
    device.run([&] {
        auto* const block = in_ub<int32_t>(64);
        set_mov_pad_val(9);
        copy_gm_to_ubuf_align_b32(block, source.data(), 0, 1, 20, 1, 2, 0, 0);
        pipe_barrier(PIPE_ALL);
        set_atomic_s32();
        copy_ubuf_to_gm(sums.data(), block, 0, 1, 1, 0, 0);
        set_atomic_none();
        set_atomic_max();
        copy_ubuf_to_gm(plain.data(), block, 0, 1, 1, 0, 0);
        set_atomic_s32();
        copy_ubuf_to_gm(maxima.data(), block, 0, 1, 1, 0, 0);
        set_atomic_none();
    });
    CHECK(device.summary().empty());
    CHECK(contents(plain) == std::vector<int32_t>{9, 1, 2, 3, 4, 5, 9, 9});
    CHECK(contents(sums) == std::vector<int32_t>{12, 4, 5, 6, 7, 8, 12, 12});
    CHECK(contents(maxima) == std::vector<int32_t>{9, 3, 3, 3, 4, 5, 9, 9});
}

TEST_CASE("bit 48 of the control register chooses infinity over saturation") {
    const auto result = through_ub<half>(std::vector<half>(128, half(60000)), 256, [](half* d, half* a) {
        AscendC::SetCtrlSpr<48, 48>(0);
        CHECK(get_ctrl() == 0);
        vmuls(d, a, 2, 1, 1, 1, 8, 8);
        set_ctrl(sbitset1(get_ctrl(), 48));
        CHECK(AscendC::GetCtrlSpr<48, 48>() == 1);
        vmuls(d + 128, a, 2, 1, 1, 1, 8, 8);
    });
    CHECK(static_cast<float>(result[0]) == 65504);
    CHECK(std::isinf(static_cast<float>(result[128])));
}

TEST_CASE("what the low-level calls cannot do is said") {
    const auto summary_of = [](void (*kernel)()) {
        TestDevice device;
        device.run(kernel);
        return device.summary();
    };
    CHECK(summary_of([] { AscendC::SetCtrlSpr<6, 8>(1); }) == "error:unsupported");
    CHECK(summary_of([] { set_ctrl(sbitset1(0, 20)); }) == "error:unsupported");
    CHECK(summary_of([] { scatter_vnchwconv_b16(VA7, VA0, 1, 0, 0); }) == "error:unsupported");
    CHECK(summary_of([] { AscendC::TPipe().InitSpmBuffer(1024); }) == "error:unsupported");
    CHECK(summary_of([] { AscendC::MetricsProfStart(); }) == "warning:unsupported");
}

TEST_CASE("a layout turns nested and flat coordinates into indices") {
    using namespace AscendC;
    // The Nz layout of 32 x 48 halves.
    const auto nz = MakeLayout(MakeShape(32, MakeShape(16, 3)), MakeStride(16, MakeStride(1, 512)));
    for (int flat = 0; flat < 32 * 48; ++flat) {
        const int row = flat % 32;
        const int column = flat / 32;
        const int expected = column / 16 * 512 + row * 16 + column % 16;
        REQUIRE(nz(MakeCoord(row, column)) == expected);
        REQUIRE(Crd2Idx(MakeCoord(row, MakeCoord(column % 16, column / 16)), nz) == expected);
        REQUIRE(nz(flat) == expected);
    }
    using Fixed = Layout<Shape<Std::Int<4>, Std::Int<5>>, Stride<Std::Int<5>, Std::Int<1>>>;
    STATIC_REQUIRE(decltype(Fixed()(MakeCoord(Std::Int<2>(), Std::Int<3>())))::value == 13);
    STATIC_REQUIRE(is_layout<decltype(nz)>::value);
}

TEST_CASE("a spill comes back as it went, and must fit its buffer") {
    TestDevice device;
    const auto source = device.upload(counting<int32_t>(16));
    const auto workspace = device.upload(std::vector<int32_t>(24));
    const auto result = device.upload(std::vector<int32_t>(16));
    const int32_t offset_bytes = GENERATE(32, 64);
    device.run([&] {
        AscendC::TPipe pipe;
        const auto tensor = local<int32_t>(0, 16);
        pipe.InitSpmBuffer(global(workspace), 96);
        DataCopy(tensor, global(source), 16);
        pipe.WriteSpmBuffer(tensor, 16, offset_bytes);
        Duplicate(tensor, -1, 16);
        pipe.ReadSpmBuffer(tensor, {2, 1, 0, 0}, offset_bytes);
        DataCopy(global(result), tensor, 16);
    });
    if (offset_bytes == 32) {
        CHECK(device.summary().empty());
        CHECK(contents(result) == contents(source));
        CHECK(workspace[23] == 15);
    } else {
        REQUIRE(device.findings.size() == 1);
        CHECK_THAT(device.findings[0].message, ContainsSubstring("64 to 128"));
    }
}

TEST_CASE("InitBuffer puts a queue's buffers where it is told to") {
    TestDevice device;
    device.run([] {
        AscendC::TPipe pipe;
        AscendC::TQue<AscendC::TPosition::VECOUT, 1> queue;
        pipe.InitBuffer(queue, std::make_tuple(4096, 256), std::make_tuple(1024, 512));
        const auto first = queue.AllocTensor<float>();
        const auto second = queue.AllocTensor<float>();
        CHECK(first.davsim_address().value == 4096);
        CHECK(second.davsim_address().value == 1024);
        CHECK(second.GetSize() == 128);
        queue.FreeTensor(first);
        queue.FreeTensor(second);
    });
    CHECK(device.summary().empty());
}

} // namespace
} // namespace davsim::test

// The raw intrinsics and the C API: against the Ascend C call of the same instruction, or against theory.
#include <cstring>
#include <functional>
#include <numeric>

#include "acl/acl.h"
#include "c_api/asc_simd.h"
#include "runtime/api/support.h"

namespace davsim::test {
namespace {

using namespace AscendC;

constexpr uint32_t operand_bytes = 1024;

template <typename T = void>
T* at(uint32_t offset_bytes, Memory memory = Memory::Ub) {
    return static_cast<T*>(pointer_to({offset_bytes, memory}));
}

/// A destination and two sources, one after another in UB, as pointers and as tensors.
template <typename T, typename U = T>
struct Operands {
    T* d = at<T>(0);
    U* a = at<U>(operand_bytes);
    U* b = at<U>(2 * operand_bytes);
    LocalTensor<T> dst = local<T>(0, 64);
    LocalTensor<U> src0 = local<U>(operand_bytes, 64);
    LocalTensor<U> src1 = local<U>(2 * operand_bytes, 64);
};

/// What the destination holds after `compute`. All three operands start with positive, unlike values of T.
template <typename T>
std::vector<T> result_of(const std::function<void()>& compute) {
    std::vector<T> start(3 * operand_bytes / sizeof(T));
    for (size_t i = 0; i < start.size(); ++i) {
        start[i] = static_cast<T>(static_cast<float>(i * 37 % 101) / 4 + 1);
    }
    TestDevice device;
    const auto source = device.upload(start);
    const auto destination = device.upload(std::vector<T>(operand_bytes / sizeof(T)));
    device.run([&] {
        asc_copy_gm2ub_sync(at(0), source.data(), source.size_bytes());
        compute();
        asc_sync();
        asc_copy_ub2gm_align(destination.data(), at<T>(0), operand_bytes);
    });
    // Reciprocal and Rsqrt are estimates, and say so.
    CHECK((device.summary().empty() || device.summary() == "warning:precision"));
    return contents(destination);
}

template <typename T>
void check_alike(const char* name, std::initializer_list<std::function<void()>> spellings) {
    CAPTURE(name);
    const std::vector<T> first = result_of<T>(*spellings.begin());
    const auto has_same_bits = [&](const std::vector<T>& other) {
        return std::ranges::equal(std::as_bytes(std::span(first)), std::as_bytes(std::span(other)));
    };
    CHECK(!has_same_bits(result_of<T>([] {})));
    for (const auto& spelling : std::span(spellings).subspan(1)) {
        CHECK(has_same_bits(result_of<T>(spelling)));
    }
}

template <VectorOp Op>
using TypeFor = std::conditional_t<(Op >= VectorOp::And && Op <= VectorOp::ShiftRight), int16_t, half>;

TEST_CASE("the three spellings of an element-wise instruction agree"){
#define SPELLINGS(Op, raw, name, tensors, pointers, ...)                                                               \
    {                                                                                                                  \
        using T = TypeFor<VectorOp::Op>;                                                                               \
        using O = Operands<T>;                                                                                         \
        check_alike<T>(#Op, {[] { Op(O().dst, DAVSIM_ITEMS tensors, 256); },                                           \
                             [] { raw(O().d, DAVSIM_ITEMS pointers, 2, __VA_ARGS__); },                                \
                             [] { name(O().d, DAVSIM_ITEMS pointers, 2, __VA_ARGS__); },                               \
                             [] { name##_sync(O().d, DAVSIM_ITEMS pointers, 256); }});                                 \
    }
#define UNARY(...) SPELLINGS(__VA_ARGS__, (O().src0), (O().a), 1, 1, 8, 8)
#define BINARY(...) SPELLINGS(__VA_ARGS__, (O().src0, O().src1), (O().a, O().b), 1, 1, 1, 8, 8, 8)
#define WITH_SCALAR(...) SPELLINGS(__VA_ARGS__, (O().src0, T(3)), (O().a, T(3)), 1, 1, 8, 8)
    DAVSIM_UNARY_ROWS(UNARY) DAVSIM_BINARY_ROWS(BINARY) DAVSIM_WITH_SCALAR_ROWS(WITH_SCALAR)
        BINARY(MulAddDst, vmla, asc_fma) WITH_SCALAR(Axpy, vaxpy, asc_axpy)}

TEST_CASE("a conversion's name gives its types and its rounding") {
    using Whole = Operands<int16_t, float>;
    check_alike<float>("floor", {[] { Cast(Whole().dst, Whole().src0, RoundMode::CAST_FLOOR, 128); },
                                 [] { vconv_f322s16f(Whole().d, Whole().a, 2, 1, 1, 4, 8); },
                                 [] { asc_float2int16_rd(Whole().d, Whole().a, 128); }});
    check_alike<float>("away", {[] { Cast(Whole().dst, Whole().src0, RoundMode::CAST_ROUND, 128); },
                                [] { asc_float2int16_rna(Whole().d, Whole().a, 2, 1, 1, 4, 8); }});
    using Narrow = Operands<half, float>;
    check_alike<float>("relu", {[] { SubReluCast(Narrow().dst, Narrow().src0, Narrow().src1, 64); },
                                [] { asc_sub_relu(Narrow().d, Narrow().a, Narrow().b, 64); },
                                [] { asc_sub_relu(Narrow().d, Narrow().a, Narrow().b, 1, 1, 1, 1, 4, 8, 8); }});
    using Scaled = Operands<int8_t, int16_t>;
    check_alike<int16_t>("dequantize", {[] {
                                            SetDeqScale(0.5F, -3, true);
                                            CastDeq<int8_t, int16_t, false, true>(Scaled().dst, Scaled().src0, 128);
                                        },
                                        [] {
                                            asc_set_deq_scale(0.5F, -3, true);
                                            asc_deq_int162b8_h(Scaled().d, Scaled().a, 1, 1, 1, 8, 8);
                                        }});
}

TEST_CASE("raw comparisons and selections give the lesser of two") {
    using O = Operands<float>;
    const auto least = [] { Min(O().dst, O().src0, O().src1, 64); };
    const auto by_register = [] {
        asc_lt_sync(O().a, O().b, 1, 1, 1, 1, 8, 8, 8);
        asc_select(O().d, O().a, O().b, 64);
    };
    const auto by_address = [] {
        vcmpv_gt(at(4096), O().b, O().a, 1, 1, 1, 1, 8, 8, 8);
        vector_dup(at<uint32_t>(8192), 4096, 1, 1, 1, 8, 8);
        pipe_barrier(PIPE_V);
        set_cmpmask(at(8192));
        pipe_barrier(PIPE_V);
        vsel(O().d, O().a, O().b, 1, 1, 1, 1, 8, 8, 8, SELMODE::VSEL_TENSOR_TENSOR_MODE);
    };
    check_alike<float>("tensors", {least, by_register, by_address});
    check_alike<float>("scalar", {[] { Mins(O().dst, O().src0, 9.0F, 64); },
                                  [] {
                                      asc_le_scalar(at<uint8_t>(4096), O().a, 9.0F, 1, 1, 1, 8, 8);
                                      asc_duplicate_sync(at<float>(8192), 9.0F, 8);
                                      set_cmpmask(at(8192));
                                      pipe_barrier(PIPE_V);
                                      vsel(O().d, O().a, at(4096), 1, 1, 1, 1, 8, 8, 8, 1);
                                  }});
}

TEST_CASE("raw packing, gathering, reducing and sorting agree with Ascend C") {
    using O = Operands<float>;
    check_alike<float>("pack", {[] {
                                    uint64_t kept = 0;
                                    GatherMask(O().dst, O().src0, 2, true, 20, {1, 3, 4, 0}, kept);
                                },
                                [] {
                                    set_mask_count();
                                    set_vector_mask(0, 20);
                                    vreducev2(O().d, O().a, O().a, 3, 1, 2, 4, 0);
                                    CHECK(get_rsvd_cnt() == 30);
                                }});
    const auto offsets = [] {
        Arange(local<int32_t>(4096, 64), 252, -4, 64);
        pipe_barrier(PIPE_V);
        return local<uint32_t>(4096, 64);
    };
    check_alike<float>("gather", {[&] { Gather(O().dst, O().src0, offsets(), 0, 64); },
                                  [&] { offsets(), asc_gather(O().d, O().a, at<uint32_t>(4096), 8, 1); }});
    check_alike<float>("reduce", {[] { WholeReduceMax(O().dst, O().src0, 64, 2, 1, 1, 8); },
                                  [] { asc_repeat_reduce_max_value_index(O().d, O().a, 128); }});
    check_alike<float>("sort", {[&] { Sort<float, true>(O().dst, O().src0, offsets(), local<float>(8192, 128), 2); },
                                [&] {
                                    offsets();
                                    asc_bitsort_sync(at<float>(8192), O().a, at<uint32_t>(4096), 2);
                                    float* const lists[] = {at<float>(8192), at<float>(8192 + 256)};
                                    vmrgsort4(O().d, lists, 32 | 32 << 16, 1 | 0b11 << 8);
                                }});
}

TEST_CASE("the control register holds the modes that other calls set") {
    TestDevice device;
    device.run([] {
        constexpr uint64_t at_start = uint64_t{1} << 48;
        CHECK(get_ctrl() == at_start);
        SetHF32Mode(true);
        SetMaskCount();
        CHECK(get_ctrl() == sbitset1(sbitset1(at_start, 46), 56));
        asc_set_ctrl(sbitset1(at_start, 59));
        CHECK_FALSE(GetSaturationFlag<SaturationMode::CAST>());
        CHECK(asc_get_ctrl() == sbitset1(at_start, 59));
    });
    CHECK(device.summary().empty());
}

TEST_CASE("cores have numbers of their own, and add to one word atomically") {
    TestDevice device;
    const auto sum = device.upload(std::vector<int32_t>{0});
    std::vector<int64_t> numbers;
    device.run(
        [&] {
            numbers.push_back(get_coreid());
            set_st_atomic_cfg(ATOMIC_S32, ATOMIC_SUM);
            st_atomic(1 << get_block_idx(), sum.data());
        },
        3);
    CHECK(sum[0] == 7);
    std::ranges::sort(numbers);
    CHECK(std::ranges::adjacent_find(numbers) == numbers.end());
    CHECK(device.summary().empty());
}

TEST_CASE("a raw store to the address of the cross-core flags sets one") {
    TestDevice device;
    const auto word = device.upload(std::vector<uint64_t>{0});
    device.run(
        [&] {
            asc_set_ffts_base_addr(0x8000);
            if (this_core().core == CoreKind::Cube) {
                st_dev(77, word.data(), 0);
                st_dev(GetffstMsg(2, 5), reinterpret_cast<uint64_t*>(asc_get_ffts_base_addr()), 0);
            } else {
                wait_flag_dev(5);
                CHECK(ld_dev(word.data(), 0) == 77);
            }
        },
        1, KernelKind::Mixed1To2);
    CHECK(device.summary().empty());
}

TEST_CASE("a prefetch from the host says that it is not simulated") {
    TestDevice device;
    const auto data = device.upload(std::vector<float>(8));
    CHECK(aclrtCmoAsync(data.data(), data.size_bytes(), ACL_RT_CMO_TYPE_PREFETCH, nullptr) == ACL_SUCCESS);
    CHECK(device.summary() == "warning:unsupported");
}

/// Small whole numbers, so that every product is exact.
template <typename T>
std::vector<T> matrix(size_t count, int step) {
    std::vector<T> values(count);
    for (size_t i = 0; i < count; ++i) {
        values[i] = static_cast<T>(static_cast<int>(i * step % 23) - 11);
    }
    return values;
}

template <typename T>
std::vector<int> product_of(std::span<T> a, std::span<T> b, size_t m, size_t n) {
    const size_t k = a.size() / m;
    std::vector<int> c(m * n);
    for (size_t i = 0; i < m * n * k; ++i) {
        c[i / k] += static_cast<int>(a[i / k / n * k + i % k]) * static_cast<int>(b[i % k * n + i / k % n]);
    }
    return c;
}

TEST_CASE("raw intrinsics multiply matrices, with a bias and packed registers") {
    TestDevice device;
    const auto a = device.upload(matrix<half>(16 * 32, 5));
    const auto b = device.upload(matrix<half>(32 * 16, 7));
    const auto bias = device.upload(matrix<float>(16, 3));
    const auto c = device.upload(std::vector<float>(16 * 16));
    device.run(
        [&] {
            using enum Memory;
            copy_gm_to_cbuf_multi_nd2nz_b16(at(0, L1), a.data(), 0, 1, 16, 32, 0, 32, 16, 1, 0);
            copy_gm_to_cbuf_multi_nd2nz_b16(at(1024, L1), b.data(), 0, 1, 32, 16, 0, 16, 32, 1, 0);
            copy_gm_to_cbuf(at(2048, L1), bias.data(), 0, 1, 2, 0, 0, PAD_NONE);
            pipe_barrier(PIPE_ALL);
            set_fmatrix(16 | 1 << 16);
            img2colv2_cbuf_to_ca(at<half>(0, L0A), at(0, L1), 32, 16, 0, 0, 1, 1, 1, 1, 1, 1, false, false, false,
                                 false, 32);
            load_cbuf_to_cb(at<half>(0, L0B), at(1024, L1), 0, 2, 1, 0, 0, true, addr_cal_mode_t(0));
            copy_cbuf_to_bt(64, at(2048, L1), 0, 1, 1, 0, 0);
            pipe_barrier(PIPE_ALL);
            mad(reinterpret_cast<float*>(uint64_t{64} << 32U), at<half>(0, L0A), at<half>(0, L0B), 16, 32, 16, 0, false,
                true, false);
            pipe_barrier(PIPE_ALL);
            set_nd_para(1);
            constexpr uint64_t one = 1;
            copy_matrix_cc_to_gm(c.data(), at<float>(0, L0C), 16 << 4 | 16 << 16 | 16 * one << 32,
                                 16 | one << 39 | one << 43);
        },
        1, KernelKind::CubeOnly);
    CHECK(device.summary().empty());
    const std::vector<int> product = product_of(a, b, 16, 16);
    for (size_t i = 0; i < product.size(); ++i) {
        REQUIRE(c[i] == std::max(0.0F, static_cast<float>(product[i]) + bias[i % 16]));
    }
}

TEST_CASE("the C API multiplies bytes, and the FixPipe shifts each column into 16 bits") {
    TestDevice device;
    const auto a = device.upload(matrix<int8_t>(16 * 32, 5));
    const auto b = device.upload(matrix<int8_t>(32 * 32, 7));
    std::vector<uint64_t> words(32);
    for (size_t column = 0; column < words.size(); ++column) {
        words[column] = column % 4 << 32U;
    }
    const auto shifts = device.upload(words);
    const auto c = device.upload(std::vector<int16_t>(16 * 32));
    device.run(
        [&] {
            using enum Memory;
            asc_copy_gm2l0a(at<int8_t>(0, L0A), a.data(), 0, 1, 1, 0);
            asc_copy_gm2l1_nd2nz(at<int8_t>(0, L1), b.data(), 1, 32, 32, 0, 32, 32, 1, 0);
            asc_copy_gm2l1_sync(at(1024, L1), shifts.data(), shifts.size_bytes());
            asc_copy_l12fb(at(128, FixBuffer), at(1024, L1), shifts.size_bytes());
            asc_copy_l12l0b_trans_sync(at<int8_t>(0, L0B), at<int8_t>(0, L1), 0, 1, 1, 1, false, 0);
            asc_mmad_sync(at<int32_t>(0, L0C), at<int8_t>(0, L0A), at<int8_t>(0, L0B), 16, 32, 32, 0, false, false,
                          true);
            asc_set_l0c_copy_params(1, 0, 0);
            set_fpc(1 << 8);
            asc_copy_l0c2gm(c.data(), at<int32_t>(0, L0C), 32, 16, 32, 16, 0, VSHIFTS322S16, 0, false, true);
        },
        1, KernelKind::CubeOnly);
    CHECK(device.summary().empty());
    const std::vector<int> product = product_of(a, b, 16, 32);
    for (size_t i = 0; i < product.size(); ++i) {
        REQUIRE(c[i] == product[i] >> (i % 4 + 1));
    }
}

TEST_CASE("a raw fill repeats an element of the destination, and leaves its gaps") {
    TestDevice device;
    const auto result = device.upload(std::vector<int16_t>(64));
    device.run(
        [&] {
            auto* const place = at<int16_t>(0, Memory::L1);
            asc_fill_value_config whole;
            whole.repeat = 1;
            whole.blk_num = 4;
            asc_fill_l1_sync(place, 0U, whole);
            create_cbuf_matrix(place, 2 | 1 << 16 | uint64_t{1} << 32U, 7U);
            asc_sync();
            asc_copy_l12gm(result.data(), place, 1, 4, 0, 0);
        },
        1, KernelKind::CubeOnly);
    for (size_t i = 0; i < result.size(); ++i) {
        REQUIRE(result[i] == (i / 16 % 2 == 0 ? 7 : 0));
    }
}

} // namespace
} // namespace davsim::test

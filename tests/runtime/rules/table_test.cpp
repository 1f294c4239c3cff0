// Takes each row of the table of rules to both sides of its bounds, through the call that a kernel would make.
#include "runtime/execute/rules/table.h"

#include <map>

#include "ascendc/ascend950/cube.h"
#include "common/base/names.h"
#include "lib/matmul_intf.h"
#include "runtime/rules/support.h"

using namespace AscendC;
using davsim::Rule;
using davsim::execute::Breach;
using davsim::execute::RuleRow;
using davsim::test::local;
using davsim::test::TestDevice;

namespace {

/// A rule without bounds gets 1 to keep it and 0 to break it.
struct Call {
    std::function<void(uint32_t value)> make;
    davsim::KernelKind kernel = davsim::KernelKind::VectorOnly;
    uint32_t largest = UINT16_MAX; ///< That the parameter's type holds
    bool needs_checks = false;
    davsim::Architecture architecture = davsim::Architecture::A2;
};
constexpr auto on_cube = davsim::KernelKind::CubeOnly;
constexpr auto on_both = davsim::KernelKind::Mixed1To1;

constexpr size_t global_bytes = 1 << 22;
std::byte* global_memory = nullptr;

Call with_checks(std::function<void(uint32_t)> make) { return {.make = std::move(make), .needs_checks = true}; }

Call on_950(std::function<void(uint32_t)> make) {
    const auto on_its_cube = [make = std::move(make)](uint32_t value) { g_coreType == AIC ? make(value) : void(); };
    return {
        .make = on_its_cube, .kernel = davsim::KernelKind::Mixed1To2, .architecture = davsim::Architecture::Ascend950};
}

template <typename T = half>
GlobalTensor<T> gm() {
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(reinterpret_cast<T*>(global_memory));
    return tensor;
}
template <typename T = half>
LocalTensor<T> at(uint32_t offset_bytes = 0, TPosition position = TPosition::VECCALC) {
    return {position, offset_bytes, 0};
}
constexpr uint32_t apart = 1 << 16;

void to_nz(const Nd2NzParams& params) { DataCopy(at(0, TPosition::A1), gm(), params); }
void to_nd(const Nz2NdParamsFull& params) { DataCopy(gm(), at(), params); }

void transpose(uint32_t channels, uint32_t plane) {
    const TransposeParamsExt params(0, channels, 1, plane, TransposeType::TRANSPOSE_NCHW2NHWC);
    Transpose(at(), at(apart), at<uint8_t>(2 * apart), params);
}

void merge(uint32_t second_offset_bytes, uint16_t length, uint16_t valid_bits, uint16_t repeats) {
    const uint16_t lengths[] = {length, 4, 4, 4};
    const MrgSortSrcList<float> lists(at<float>(), at<float>(second_offset_bytes), at<float>(64), at<float>(96));
    MrgSort(at<float>(apart), lists, MrgSort4Info(lengths, false, valid_bits, repeats));
}

void drain_to_nz(uint16_t columns, bool splits, uint8_t unit_flag = 0) {
    FixpipeParamsV220 params(columns, 0, 16, 32, false);
    params.isChannelSplit = splits;
    params.unitFlag = unit_flag;
    Fixpipe<float, float, CFG_NZ>(gm<float>(), at<float>(0, TPosition::CO1), params);
}

/// Of no matrices, so that only the parameters count.
void drain_to_ub(const davsim::cube::DrainFields& fields, CO2Layout layout = CO2Layout::ROW_MAJOR,
                 uint16_t row_step = 1) {
    davsim::cube::ascendc_fixpipe(davsim::cube::ends_of(at<float>(), at<float>(0, TPosition::CO1)), nullptr,
                                  {layout, true}, fields, {.count = 0, .row_step = row_step});
}

void load_windows(uint8_t stride, uint16_t first_column) {
    LoadData3DParamsV2<int8_t> params;
    params.l1H = params.l1W = params.mExtension = 1;
    params.channelSize = 128;
    params.kExtension = 32;
    params.strideW = stride;
    params.kStartPt = first_column;
    LoadData(at<int8_t>(0, TPosition::A2), at<int8_t>(0, TPosition::A1), params);
}

using Plain = MatmulType<TPosition::GM, CubeFormat::ND, half>;

TCubeTiling one_fractal() {
    TCubeTiling tiling;
    tiling.M = tiling.N = tiling.Ka = tiling.Kb = tiling.singleCoreM = tiling.singleCoreN = tiling.singleCoreK = 16;
    tiling.baseM = tiling.baseN = tiling.baseK = 16;
    tiling.stepM = tiling.stepN = tiling.stepKa = tiling.stepKb = tiling.depthA1 = tiling.depthB1 = 1;
    return tiling;
}

/// Registers an object, and gives it its operands.
template <TPosition C = TPosition::GM>
void with_matmul(const auto& use) {
    const TCubeTiling tiling = one_fractal();
    TPipe pipe;
    Matmul<Plain, Plain, MatmulType<C, CubeFormat::ND, half>> product;
    REGIST_MATMUL_OBJ(&pipe, nullptr, product, &tiling);
    product.SetTensorA(gm());
    product.SetTensorB(gm());
    use(product, gm()[1024]);
}

void select_with_bits_at(uint32_t offset_bytes) {
    Select(at(), at<uint8_t>(offset_bytes), at(apart), half(1), SELMODE::VSEL_TENSOR_SCALAR_MODE, 256);
}

void finalize_moments(const WelfordFinalizePara& params) {
    WelfordFinalize(at<float>(), at<float>(32), at<float>(1024), at<float>(2048), params);
}

template <bool MayTranspose>
void multiply_by_transposed() {
    const TCubeTiling tiling = one_fractal();
    TPipe pipe;
    MatmulImpl<Plain, MatmulType<TPosition::GM, CubeFormat::ND, half, MayTranspose>, Plain, Plain> product;
    product.Init(&tiling, &pipe);
    product.SetTensorA(gm());
    product.SetTensorB(gm(), true);
    product.IterateAll(gm()[1024]);
}

constexpr MatmulConfig without_tails = [] {
    MatmulConfig config = CFG_NORM;
    config.enableSetTail = false;
    return config;
}();
constexpr MatmulConfig long_rows = GetNormalConfig(true);
constexpr MatmulConfig basic_blocks = GetBasicConfig(16, 16, 16);

/// A product on a tiling of one fractal that `change` has changed.
template <const MatmulConfig& config, LayoutMode layout = LayoutMode::NONE>
void multiply(const auto& change, uint32_t batches = 0) {
    using Type = MatmulType<TPosition::GM, CubeFormat::ND, half, false, layout>;
    TCubeTiling tiling = one_fractal();
    change(tiling);
    MatmulImpl<Type, Type, Type, Plain, config> product;
    product.Init(&tiling);
    product.SetTensorA(gm());
    product.SetTensorB(gm());
    batches == 0 ? product.IterateAll(gm()[1 << 20]) : product.IterateBatch(gm()[1 << 20], batches, batches, false);
    product.End();
}

/// What `multiply_types` does besides one product of 16 x 16 x `k`.
struct Extras {
    int32_t k = 64;
    int32_t base_k = 64;
    bool is_batch = false;
    bool is_sequential = false;
    bool has_bias = false;
};

template <typename T, LayoutMode layout = LayoutMode::NORMAL, CubeFormat format = CubeFormat::ND>
using Laid = MatmulType<TPosition::GM, format, T, false, layout>;

template <const MatmulConfig& config, typename In, typename Out>
void multiply_types(Extras extras = {}) {
    TCubeTiling t = one_fractal();
    t.Ka = t.Kb = t.singleCoreK = t.ALayoutInfoD = extras.k;
    t.baseK = extras.base_k;
    t.ALayoutInfoB = t.BLayoutInfoB = t.CLayoutInfoB = t.ALayoutInfoG = t.BLayoutInfoG = t.CLayoutInfoG = 1;
    t.ALayoutInfoN = t.BLayoutInfoN = t.CLayoutInfoN = 2;
    t.ALayoutInfoS = t.BLayoutInfoS = t.BLayoutInfoD = t.CLayoutInfoS1 = t.CLayoutInfoS2 = 16;
    t.isBias = extras.has_bias;
    MatmulImpl<In, In, Out, Plain, config> product;
    product.Init(&t);
    product.SetTensorA(gm<typename In::T>());
    product.SetTensorB(gm<typename In::T>());
    product.SetQuantScalar(0x3F800000);
    extras.has_bias ? product.SetBias(gm()) : void();
    const auto c = gm<typename Out::T>()[1 << 18];
    extras.is_batch ? product.IterateBatch(c, 2, 2, extras.is_sequential) : product.IterateAll(c);
    product.End();
}

std::string complaint(const std::function<void()>& kernel) {
    TestDevice device;
    global_memory = device.upload(std::vector<std::byte>(global_bytes)).data();
    device.run(kernel, 1, on_cube);
    return device.findings.empty() ? "" : device.summary() + " " + device.findings[0].message;
}

template <const MatmulConfig& config>
void set_tail(const void* workspace) {
    const TCubeTiling tiling = one_fractal();
    Matmul<Plain, Plain, Plain, Plain, config> product;
    REGIST_MATMUL_OBJ(nullptr, workspace, product, &tiling);
    product.SetTail(8, 8);
}

const std::map<Rule, Call> calls = {
    {Rule::AtomicType, {[](bool keeps) {
         keeps ? SetAtomicAdd<float>() : SetAtomicAdd<half>();
         DataCopy(gm<float>(), at<float>(), 8);
     }}},
    {Rule::ResultsApart, with_checks([](bool keeps) {
         SoftMax(at<float>(), local<float>(apart, 16), local<float>(apart + (keeps ? 64 : 32), 16), at<float>(),
                 SoftMaxTiling(), {2, 8, 2, 8});
     })},
    {Rule::FunctionDomain, with_checks([](bool keeps) {
         Duplicate(at<float>(), keeps ? 1.0F : 1.0001F, 8);
         Asin(local<float>(apart, 8), local<float>(0, 8), 8);
     })},
    {Rule::MatmulSystemSpace,
     {.make = [](bool keeps) { set_tail<CFG_NORM>(global_memory + global_bytes - 32768 + (keeps ? 0 : 1)); },
      .kernel = on_both,
      .needs_checks = true}},
    {Rule::MatmulLeftOut,
     {[](bool keeps) { keeps ? set_tail<CFG_NORM>(nullptr) : set_tail<without_tails>(nullptr); }, on_both}},
    {Rule::MatmulOffered,
     {[](bool keeps) { keeps ? set_tail<CFG_NORM>(nullptr) : set_tail<without_tails>(nullptr); }, on_cube}},
    {Rule::MatmulRowLength,
     {[](bool keeps) {
          multiply<long_rows>([](TCubeTiling& t) { t.Ka = 65536; });
          multiply<CFG_NORM>([&](TCubeTiling& t) { t.Ka = keeps ? 65535 : 65536; });
      },
      on_cube}},
    {Rule::MatmulWholeBlocks,
     {[](bool keeps) { multiply<basic_blocks>([&](TCubeTiling& t) { t.singleCoreM = keeps ? 32 : 31; }); }, on_cube}},
    {Rule::MatmulSteps,
     {[](bool keeps) {
          multiply<CFG_MDL>([&](TCubeTiling& t) {
              t.singleCoreM = 32;
              t.stepM = t.depthA1 = 2;
              t.singleCoreK = keeps ? 16 : 17;
          });
      },
      on_cube}},
    // A pair of matrices takes 32 KiB.
    {Rule::MatmulBatchInL1,
     {[](bool keeps) {
          multiply<CFG_NORM, LayoutMode::NORMAL>([](TCubeTiling& t) { t.singleCoreK = t.baseK = 512; },
                                                 keeps ? 16 : 17);
      },
      on_cube}},
    {Rule::BurstCount, {[](uint32_t n) { DataCopy(at(), gm(), DataCopyParams(n, 1, 0, 0)); }}},
    {Rule::PaddedLength,
     {.make = [](uint32_t n) { DataCopyPad(gm<int8_t>(), at<int8_t>(), DataCopyExtParams(0, n, 0, 0, 0)); },
      .largest = UINT32_MAX}},
    {Rule::PaddedWholeElements,
     {[](bool keeps) { DataCopyPad(gm(), at(), DataCopyExtParams(1, 5 + keeps, 0, 0, 0)); }}},
    {Rule::PadMargin,
     {[](uint32_t n) { DataCopyPad(at<int8_t>(), gm<int8_t>(), DataCopyExtParams(1, 4, 0, 0, 0), {true, 0, n, 0}); }}},
    {Rule::WidePadValue, {[](bool keeps) {
         DataCopyPad(at<int64_t>(), gm<int64_t>(), DataCopyExtParams(1, 8, 0, 0, 0), {true, 0, 3, keeps ? -1 : 1});
     }}},
    {Rule::SliceOfWholeBursts, {[](bool keeps) {
         const SliceInfo slice[] = {{0, keeps ? 15U : 16U, 0, 1, 32}};
         DataCopy(at(), gm(), slice, slice, 1);
     }}},
    {Rule::ToNzMatrices, {[](uint32_t n) { to_nz({n, 1, 16, 16, 16, 1, 1, 16}); }, on_cube}},
    {Rule::ToNzRowStride, {[](uint32_t n) { to_nz({1, 2, 16, 0, n, 16, 1, 0}); }, on_cube}},
    {Rule::ToNzStripStride, {[](uint32_t n) { to_nz({1, 0, 32, 0, 32, n, 1, 0}); }, on_cube}},
    {Rule::ToNzMatrixStride, {[](uint32_t n) { to_nz({2, 0, 16, 16, 16, 1, 1, n}); }, on_cube}},
    {Rule::ToNdMatrices, {[](uint32_t n) { to_nd({n, 0, 16, 1, 1, 16, 16}); }}},
    {Rule::ToNdColumns, {[](uint32_t n) { to_nd({1, 1, n, 1, 1, n, 1}); }}},
    {Rule::ToNdStripStride, {[](uint32_t n) { to_nd({1, 1, 32, 1, n, 32, 1}); }}},
    {Rule::ToNdMatrixStride, {[](uint32_t n) { to_nd({2, 0, 16, n, 1, 16, 16}); }}},
    {Rule::DistinctDestinations, {[](bool keeps) { to_nz({1, 16, 32, 0, 32, 15 + keeps, 1, 0}); }, on_cube}},

    {Rule::MaskOf16Bits, {[](uint64_t n) { Abs(at(), at(), n, 1, {}); }}},
    {Rule::MaskOf32Bits, {[](uint64_t n) { Abs(at<float>(), at<float>(), n, 1, {}); }}},
    {Rule::DestinationBlockStride, {[](uint32_t n) { Brcb(at(), at(apart), 0, {n, 8}); }}},
    {Rule::CopyRepeatStride, {[](uint32_t n) { Copy(at(), at(5 * apart / 2), 16, 2, {1, 1, n, 1}); }}},
    {Rule::ShiftOf16Bits, {[](int16_t n) { ShiftLeft(at<int16_t>(), at<int16_t>(), n, 16); }}},
    {Rule::ShiftOf32Bits, {[](uint32_t n) { ShiftRight(at<uint32_t>(), at<uint32_t>(), n, 16); }}},
    {Rule::ScalarCastMode, {[](bool keeps) {
         CHECK((keeps ? ScalarCast<float, int32_t, RoundMode::CAST_ROUND>(2.7F)
                      : ScalarCast<float, int32_t, RoundMode::CAST_TRUNC>(2.7F)) == (keeps ? 3 : 0));
     }}},
    {Rule::CastThatRounds,
     {[](bool keeps) { Cast(at<int32_t>(), at<float>(), keeps ? RoundMode::CAST_RINT : RoundMode::CAST_NONE, 8); }}},
    {Rule::CastThatIsExact,
     {[](bool keeps) { Cast(at<float>(), at(apart), keeps ? RoundMode::CAST_NONE : RoundMode::CAST_RINT, 8); }}},
    {Rule::SelectBitsApart, with_checks([](bool keeps) { select_with_bits_at(keeps ? 512 : 256); })},
    {Rule::SelectBitsKept, with_checks([](bool keeps) { select_with_bits_at(keeps ? 512 : 224); })},
    {Rule::SelectBitsAddress,
     {[](uint32_t n) { Select(at(apart), at<uint8_t>(n), at(apart), half(1), SELMODE::VSEL_TENSOR_SCALAR_MODE, 16); }}},
    {Rule::BlockListAddress, {[](uint32_t n) {
         uint64_t to[16], from[16];
         for (uint64_t i = 0; i < 16; ++i) {
             to[i] = apart + 32 * i;
             from[i] = i == 15 ? n : 0;
         }
         TransDataTo5HD<half>(to, from, {false, false, 1, 0, 0});
     }}},
    {Rule::TransposeChannels, {[](uint32_t n) { transpose(n, 16); }}},
    {Rule::TransposePlane, {[](uint32_t n) { transpose(1, n <= 4095 ? n / 16 * 16 : n); }}},
    {Rule::TransposePlaneBytes, {[](uint32_t n) { transpose(1, (n + 1) / 2); }}},
    {Rule::InterpolationStride, {[](uint32_t n) {
         Duplicate(at<uint32_t>(512), 0U, 16);
         BilinearInterpolation(at(8192), at(), at<uint32_t>(512), at(1024), 128, 1, false, 1, n, 2, at<uint8_t>(2048));
     }}},
    {Rule::MergeLength, {[](uint32_t n) { merge(32, n, 3, 1); }}},
    {Rule::MergeListAddress, {[](uint32_t n) { merge(n, 4, 3, 1); }}},
    {Rule::MergeValidBits, {[](bool keeps) { merge(32, 4, keeps ? 7 : 5, 1); }}},
    {Rule::MergeRepeats, {[](bool keeps) { merge(32, keeps ? 4 : 3, 15, 2); }}},

    {Rule::GivenSpace,
     {[](bool keeps) { Tanh(at<float>(), at<float>(1024), local<uint8_t>(2048, keeps ? 128 : 96), 64); }}},
    {Rule::SpareSpace, {[](bool keeps) {
         local<uint8_t>(0, 3 * apart - (keeps ? 128 : 96));
         Tanh(at<float>(), at<float>(1024), 64);
     }}},
    {Rule::StackIsFree, with_checks([](bool keeps) {
         LocalTensor<float> outer, inner;
         PopStackBuffer<float, TPosition::VECCALC>(outer);
         Duplicate(outer, 1.0F, 64);
         PopStackBuffer<float, TPosition::VECCALC>(inner);
         Duplicate(inner[keeps ? 64 : 56], 2.0F, 64);
     })},
    {Rule::PoolBuffers, {[](bool keeps) {
         TPipe pipe;
         TBufPool<TPosition::VECCALC> pool;
         TQue<TPosition::VECIN, 1> queue;
         pipe.InitBufPool(pool, 1024);
         pool.InitBuffer(queue, keeps ? 4 : 5, 32);
     }}},
    {Rule::WelfordLength, {[](uint32_t n) {
         local<uint8_t>(0, 4096);
         finalize_moments({1, (n + 3) / 4});
     }}},
    {Rule::WelfordParts, {[](bool keeps) {
         local<uint8_t>(0, 4096);
         finalize_moments({1, 16, 2, 8, 1, keeps ? 8U : 7U});
     }}},
    {Rule::SoftmaxV3Rows, {[](uint32_t n) {
         const auto part = [](uint32_t index) { return local<float>(apart + 1024 * index, 256); };
         const LocalTensor<half> x = local<half>(0, 512 * 16);
         const uint32_t rows = n == 0 ? 16 : n;
         SoftmaxFlashV3<half, float>(x, part(0), part(1), part(2), x, part(3).ReinterpretCast<half>(), part(0), part(1),
                                     part(2), SoftMaxTiling{}, {rows, 512, rows, 512, 1, 8, 0.9375F});
     }}},

    {Rule::MmadSide,
     {[](uint32_t n) {
          Mmad(at<float>(0, TPosition::CO1), at(0, TPosition::A2), at(0, TPosition::B2), {0, 16, n, 0, false, true});
      },
      on_cube}},
    {Rule::FixpipeColumns,
     {[](uint32_t n) { Fixpipe(gm<float>(), at<float>(0, TPosition::CO1), FixpipeParamsV220(n, 0, 16, n, false)); },
      on_cube}},
    {Rule::FixpipeNzColumns, {[](uint32_t n) { drain_to_nz(n, false); }, on_cube}},
    {Rule::FixpipeSplitColumns, {[](uint32_t n) { drain_to_nz(n, true); }, on_cube}},
    {Rule::SplitWithoutUnitFlag, {[](bool keeps) { drain_to_nz(8, true, keeps ? 0 : 3); }, on_cube}},
    {Rule::FixpipeScale,
     {[](bool keeps) {
          FixpipeParamsV220 params(16, 0, 16, 16, false);
          params.quantPre = QuantMode_t::DEQF16;
          params.deqScalar = keeps ? 0x00800000 : 0x007fffff;
          Fixpipe(gm(), at<int32_t>(0, TPosition::CO1), params);
      },
      on_cube}},
    {Rule::MxDepth, on_950([](uint32_t n) {
         using enum davsim::DataType;
         davsim::cube::ascendc_mmad({0, davsim::Memory::L0C}, {0, davsim::Memory::L0A}, {0, davsim::Memory::L0B},
                                    nullptr, {F32, F8E5M2, F8E5M2}, {0, 0, n, 0, false, true}, {.scaled = true});
     })},
    {Rule::BlockLoadSteps, on_950([](uint32_t n) {
         LoadData(at(0, TPosition::A2), at(0, TPosition::A1), LoadData2DParamsV2(0, 0, n, 0, 1, 1, false, 0));
     })},
    {Rule::BiasUnits, on_950([](uint32_t n) {
         DataCopy(at<float>(0, TPosition::C2), at<float>(0, TPosition::C1), DataCopyParams(1, n, 0, 0));
     })},
    {Rule::UbRowBytes, on_950([](uint16_t n) { drain_to_ub({.nSize = static_cast<uint16_t>((n + 3) / 4)}); })},
    {Rule::SplitRows, on_950([](uint16_t n) { drain_to_ub({.mSize = n, .dualDstCtl = 1}); })},
    {Rule::SplitColumns,
     on_950([](uint16_t n) { drain_to_ub({.nSize = davsim::round_up<uint16_t>(n, 8), .dualDstCtl = 2}); })},
    {Rule::SplitIsPlain, on_950([](bool keeps) { drain_to_ub({.reluEn = !keeps, .dualDstCtl = 1}); })},
    {Rule::RowStepWithoutUnitFlag,
     on_950([](bool keeps) { drain_to_ub({.unitFlag = 3}, CO2Layout::COLUMN_MAJOR, keeps ? 1 : 2); })},
    {Rule::ImageSide,
     {[](uint32_t n) {
          const uint8_t pads[4] = {};
          SetFmatrix(1, n, pads, FmatrixMode::FMATRIX_LEFT);
      },
      on_cube}},
    // A stride of 0, which 64 wraps to, is refused as well.
    {Rule::WindowStride, {[](uint32_t n) { load_windows(n % 64 == 0 ? n + 1 : n, 0); }, on_cube}},
    {Rule::WindowStartBytes, {[](uint32_t n) { load_windows(1, n); }, on_cube}},
    {Rule::ImageBoundary, {[](uint32_t n) { SetLoadDataBoundary(n); }, on_cube, UINT32_MAX}},
    {Rule::MatmulTranspose,
     {[](bool keeps) { keeps ? multiply_by_transposed<true>() : multiply_by_transposed<false>(); }, on_cube}},
    {Rule::MatmulShapeFirst,
     {[](bool keeps) {
          with_matmul([&](auto& product, auto c) {
              keeps ? product.IterateAll(c) : void();
              product.SetOrgShape(16, 16, 16);
          });
      },
      on_cube}},
    {Rule::MatmulEnded,
     {[](bool keeps) {
          with_matmul([&](auto& product, auto c) {
              const TCubeTiling tiling = one_fractal();
              MatmulImpl<Plain, Plain, Plain> other;
              other.Init(&tiling);
              other.SetTensorA(gm());
              other.SetTensorB(gm());
              product.IterateAll(c);
              keeps ? product.End() : void();
              other.IterateAll(c[1024]);
          });
      },
      on_cube}},
    {Rule::MatmulResult,
     {[](bool keeps) {
          with_matmul([&](auto& product, auto c) {
              product.Iterate();
              product.GetTensorC(c);
              keeps ? void() : product.GetTensorC(c);
          });
      },
      on_cube}},
    {Rule::MatmulWorkspace,
     {[](bool keeps) {
          with_matmul<TPosition::VECIN>([&](auto& product, auto c) {
              keeps ? product.SetWorkspace(c) : void();
              product.template Iterate<false>();
              product.template GetTensorC<false>(at());
          });
      },
      on_both}},
    {Rule::MatmulPromise,
     {[](bool keeps) {
          with_matmul([&](auto& product, auto c) {
              product.template IterateAll<false>(c, 0, false, keeps);
              product.WaitIterateAll();
          });
      },
      on_both}},
    {Rule::MatmulStartFlag,
     {[](bool keeps) {
          const uint16_t id = keeps ? 10 : 15;
          g_coreType == AIC ? CrossCoreSetFlag<2, PIPE_FIX>(id) : CrossCoreWaitFlag(id);
          with_matmul([](auto&, auto) {});
      },
      on_both}},
    {Rule::MatmulApartFromGroups,
     {[](bool keeps) {
          GroupBarrier<PipeMode::MTE3_MODE> barrier(reinterpret_cast<uint8_t*>(global_memory), 1, 1);
          keeps ? barrier.Arrive(0) : with_matmul([&](auto&, auto) { barrier.Arrive(0); });
      },
      on_both}},

    {Rule::BarrierPipe, {[](bool keeps) { keeps ? PipeBarrier<PIPE_V>() : PipeBarrier<PIPE_S>(); }}},
    {Rule::SignalPipe, {[](bool keeps) {
         keeps ? CrossCoreSetFlag<0, PIPE_MTE3>(0) : CrossCoreSetFlag<0, PIPE_ALL>(0);
         CrossCoreWaitFlag(0);
     }}},
    {Rule::SignalKernelType, {[](bool /*keeps*/) { SyncAll(); }}},
    {Rule::SignalModeInTurn, {[](bool keeps) {
         CrossCoreSetFlag<0, PIPE_MTE3>(0);
         keeps ? CrossCoreWaitFlag(0) : void();
         CrossCoreSetFlag<1, PIPE_MTE3>(0);
         CrossCoreWaitFlag(0);
         keeps ? void() : CrossCoreWaitFlag(0);
     }}},
    {Rule::SignalModeReceived,
     {[](bool keeps) {
          if (g_coreType == AIC) {
              CrossCoreWaitFlag(0);
              keeps ? CrossCoreSetFlag<2, PIPE_FIX>(1) : void();
              return;
          }
          CrossCoreSetFlag<2, PIPE_MTE3>(0);
          keeps ? CrossCoreWaitFlag(1) : void();
          CrossCoreSetFlag<0, PIPE_MTE3>(0);
          CrossCoreWaitFlag(0);
      },
      on_both}},
    {Rule::SignalApartFromSyncAll, {[](bool keeps) {
         SyncAll();
         CrossCoreSetFlag<0, PIPE_MTE3>(keeps ? 10 : 14);
         CrossCoreWaitFlag(keeps ? 10 : 14);
     }}},
};

struct Trial {
    uint64_t value;
    bool keeps_rule;
};

std::vector<Trial> trials_of(const RuleRow& row) {
    if (!row.bounds) {
        return {{1, true}, {0, false}};
    }
    const auto [least, most, multiple] = *row.bounds;
    std::vector<Trial> trials{{least, true}, {least - multiple, false}, {most, true}, {most + multiple, false}};
    if (most == UINT64_MAX) {
        trials.resize(1);
    }
    if (multiple > 1) {
        trials.insert(trials.end(), {{least + multiple, true}, {least + multiple + 1, false}});
    }
    return trials;
}

bool fills_blanks(std::string_view message, std::string_view subject) {
    const size_t blank = subject.find("{}");
    const size_t found = message.find(subject.substr(0, blank));
    return found != std::string_view::npos &&
           (blank == std::string_view::npos || fills_blanks(message.substr(found + blank), subject.substr(blank + 2)));
}

} // namespace

TEST_CASE("each rule is silent up to its bounds, and gives its own finding beyond them") {
    for (const RuleRow& row : davsim::execute::rule_rows()) {
        const Call& call = calls.at(row.rule);
        int breaches = 0;
        for (const Trial trial : trials_of(row)) {
            if (trial.value > call.largest) {
                continue;
            }
            davsim::protocol::Machine machine = davsim::test::a2_machine();
            machine.architecture = call.architecture;
            TestDevice device(machine, {.check = call.needs_checks});
            device.passes_flags = row.rule != Rule::SignalKernelType || trial.keeps_rule;
            global_memory = device.upload(std::vector<std::byte>(global_bytes)).data();
            device.run(
                [&] {
                    if (g_coreType == AIV) {
                        Duplicate(at<float>(), 0.0F, 3 * apart / 4);
                    }
                    call.make(trial.value);
                },
                1, call.kernel);
            CAPTURE(row.subject, trial.value, device.summary(),
                    device.findings.empty() ? "" : device.findings[0].message);
            CHECK(device.findings.size() == (trial.keeps_rule ? 0 : 1));
            if (!trial.keeps_rule && !device.findings.empty()) {
                ++breaches;
                const davsim::results::Finding& finding = device.findings[0];
                CHECK(fills_blanks(finding.message, row.subject));
                CHECK(finding.kind == row.kind);
                CHECK((finding.severity == davsim::Severity::Warning) == (row.breach == Breach::Tolerated));
                CHECK(finding.fix.find(row.page) != std::string::npos);
            }
        }
        CAPTURE(row.subject);
        CHECK(breaches > 0);
    }
}

TEST_CASE("a Matmul that the manual does not allow is named, and its neighbour is not") {
    const auto as_it_is = [](TCubeTiling&) {};
    const auto steps = [](int32_t a, int32_t b) {
        return [=](TCubeTiling& t) {
            t.singleCoreK = 96;
            t.stepKa = t.depthA1 = a;
            t.stepKb = t.depthB1 = b;
        };
    };
    static constexpr MatmulConfig preloading = GetMDLConfig(false, false, 1);
    static constexpr MatmulConfig one_by_one = GetNormalConfig(false, false, false, BatchMode::BATCH_LARGE_THAN_L1);
    const auto long_k = [](TCubeTiling& t) { t.singleCoreK = t.baseK = 512; };
    CHECK(complaint([&] { multiply<CFG_MDL>(steps(2, 4)); }).empty());
    CHECK_THAT(complaint([&] { multiply<CFG_MDL>(steps(2, 3)); }), ContainsSubstring("stepKa and stepKb"));
    CHECK(complaint([&] { multiply<preloading>(steps(6, 1)); }).empty());
    CHECK_THAT(complaint([&] { multiply<preloading>(steps(3, 1)); }), ContainsSubstring("doMTE2Preload"));
    CHECK_THAT(complaint([&] { multiply<basic_blocks>([](TCubeTiling& t) { t.baseK = 32; }); }),
               ContainsSubstring("other than its tiling's"));
    CHECK(complaint([&] { multiply<one_by_one, LayoutMode::NORMAL>(long_k, 17); }).empty());
    CHECK_THAT(complaint([&] { multiply<CFG_MDL, LayoutMode::NORMAL>(as_it_is, 2); }), ContainsSubstring("than Norm"));
    CHECK_THAT(complaint([&] { multiply<CFG_NORM>(as_it_is, 2); }), ContainsSubstring("no layout"));
}

TEST_CASE("so are the types, layouts and schedules that it does not allow") {
    using enum LayoutMode;
    static constexpr MatmulConfig basic = GetBasicConfig(16, 16, 64);
    static constexpr MatmulConfig outer_product = [] {
        MatmulConfig config = CFG_MDL;
        config.scheduleType = ScheduleType::OUTER_PRODUCT;
        return config;
    }();
    static constexpr MatmulConfig large = GetNormalConfig(false, false, false, BatchMode::SINGLE_LARGE_THAN_L1);
    static constexpr MatmulConfig large_with_one_bias = [] {
        MatmulConfig config = large;
        config.isBiasBatch = false;
        return config;
    }();
    using Half = Laid<half>;
    using Rows = Laid<half, BSNGD>;
    constexpr Extras batch{.is_batch = true};
    constexpr Extras sequence{.is_batch = true, .is_sequential = true};
    constexpr Extras biased{.is_batch = true, .has_bias = true};
    struct Try {
        void (*multiply)(Extras);
        Extras extras{};
    };
    const std::tuple<std::string, Try, Try> pairs[] = {
        {"basic blocks of integers",
         {multiply_types<basic, Half, Half>},
         {multiply_types<basic, Laid<int8_t>, Laid<int32_t>>}},
        {"MDL and OUTER_PRODUCT",
         {multiply_types<outer_product, Half, Half>},
         {multiply_types<outer_product, Half, Half>, {.k = 65}}},
        {"operands of float and a C of bytes",
         {multiply_types<CFG_NORM, Half, Laid<int8_t>>},
         {multiply_types<CFG_NORM, Laid<float>, Laid<int8_t>>}},
        {"a batch in NZ",
         {multiply_types<CFG_NORM, Laid<half, NORMAL, CubeFormat::NZ>, Half>, batch},
         {multiply_types<CFG_NORM, Laid<half, BSNGD, CubeFormat::NZ>, Half>, batch}},
        {"a sequential batch",
         {multiply_types<CFG_NORM, Rows, Rows>, batch},
         {multiply_types<CFG_NORM, Rows, Rows>, sequence}},
        {"a sequential batch",
         {multiply_types<CFG_NORM, Rows, Half>, sequence},
         {multiply_types<CFG_NORM, Rows, Laid<half, SBNGD>>, sequence}},
        {"a batch of int4b_t",
         {multiply_types<CFG_NORM, Laid<int4b_t>, Laid<int32_t>>},
         {multiply_types<CFG_NORM, Laid<int4b_t>, Laid<int32_t>>, batch}},
        {"a batch whose result is scaled",
         {multiply_types<CFG_NORM, Laid<int8_t>, Laid<int32_t>>, batch},
         {multiply_types<CFG_NORM, Laid<int8_t>, Half>, batch}},
        {"one bias for a batch",
         {multiply_types<large, Half, Half>, biased},
         {multiply_types<large_with_one_bias, Half, Half>, biased}},
    };
    for (const auto& pair : pairs) {
        const auto& [words, allowed, forbidden] = pair;
        const auto complaint_of = [](Try one) { return complaint([=] { one.multiply(one.extras); }); };
        CAPTURE(words);
        CHECK(complaint_of(allowed) == davsim::test::clean);
        CHECK_THAT(complaint_of(forbidden),
                   ContainsSubstring("warning:unsupported the manual does not allow a Matmul with " + words));
    }
}

TEST_CASE("a kernel's own data must keep off the part of the workspace where Matmul's requests pass") {
    const uint32_t offset_bytes = GENERATE(32736, 32768);
    TestDevice device(davsim::test::a2_machine(), {.check = true});
    global_memory = device.upload(std::vector<std::byte>(1 << 16)).data();
    device.run(
        [&] {
            set_tail<CFG_NORM>(global_memory);
            Duplicate(at<float>(), 0.0F, 8);
            DataCopy(gm<float>()[offset_bytes / 4], at<float>(), 8);
        },
        1, on_both);
    CHECK(device.summary() == (offset_bytes < 32768 ? "warning:overlap" : ""));
}

TEST_CASE("the kind of core that passes a call by is not held to its rules") {
    TestDevice device;
    device.run([] { ShiftLeft(at<int16_t>(), at<int16_t>(), static_cast<int16_t>(g_coreType == AIC ? 99 : 1), 16); }, 1,
               davsim::KernelKind::Mixed1To2);
    CHECK(device.summary().empty());
}

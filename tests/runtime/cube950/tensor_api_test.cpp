// The tensor API: its layouts against the manual's figures, and its copies against products made in plain loops.
#include "runtime/cube950/support.h"
#include "tensor_api/tensor.h"

// Inside it, its names hide those of the basic API.
namespace AscendC::Te {
namespace {

using namespace davsim;
using namespace davsim::test;
using Catch::Matchers::StartsWith;
using std::vector;

template <typename Pattern, typename T, typename... Extents>
auto in_gm(const AscendC::GlobalTensor<T>& tensor, Extents... extents) {
    return MakeTensor(MakeMemPtr(const_cast<T*>(tensor.GetPhyAddr())), MakeFrameLayout<Pattern, T>(extents...));
}

template <typename Place, typename Pattern, typename T, typename... Extents>
auto local(uint32_t offset_bytes, Extents... extents) {
    using Trait = std::conditional_t<std::is_same_v<Place, Location::L0C>, _16, T>;
    return MakeTensor(MakeMemPtr<Place, T>(offset_bytes), MakeFrameLayout<Pattern, Trait>(extents...));
}

template <typename Path, typename... Arguments>
void move(const Arguments&... arguments) {
    Copy(MakeCopy(Path{}), arguments...);
    PipeBarrier<PIPE_ALL>();
}

template <typename Trait = MmadTraitDefault, typename... Tensors>
void multiply(const Example& sizes, bool from_zero, int k, const Tensors&... tensors) {
    Mmad(MakeMmad(MmadOperation{}, Trait{}).with(MmadParams(sizes.m, sizes.n, k, 0, from_zero)), tensors...);
    PipeBarrier<PIPE_ALL>();
}

template <typename Pattern>
vector<int> stored_as(const vector<int>& matrix, int rows, int columns) {
    return std::is_same_v<Pattern, DNLayoutPtn> || std::is_same_v<Pattern, DNExtLayoutPtn>
               ? transposed(matrix, rows, columns)
               : matrix;
}

TEST_CASE("A layout has its sizes, parts and indices") {
    const auto gaps = MakeLayout(MakeShape(4, 2), MakeStride(4, 1));
    CHECK((Size(gaps) == 8 && Capacity(gaps) == 16 && Cosize(gaps) == 14 && Rank(gaps) == 2 && Rank<0>(gaps) == 1));
    CHECK(gaps(MakeCoord(1, 1)) == 5);
    CHECK(GetShape(Select<1, 0>(gaps)) == MakeShape(2, 4));
    CHECK(GetStride<0>(MakeLayout(MakeShape(2, 3, 4))) == 12);
    CHECK(std::is_same_v<GetLayoutPattern<decltype(MakeLayout(MakeShape(2, 3)))>, NDLayoutPtn>);
    CHECK(std::is_same_v<GetLayoutPattern<decltype(gaps)>, AscendC::Std::ignore_t>);
    const auto interleaved = MakeLayout(MakeShape(2, MakeShape(3, 4)), MakeStride(3, MakeStride(_1{}, 6)));
    CHECK(std::is_same_v<GetLayoutPattern<decltype(interleaved)>, DNLayoutPtn>);
    const auto nested = MakeFrameLayout<NDExtLayoutPtn>(2, 3);
    CHECK(std::is_same_v<GetLayoutPattern<decltype(MakeLayout(nested.Shape(), nested.Stride()))>, NDExtLayoutPtn>);

    const auto batch = MakeFrameLayout<NZLayoutPtn, int8_t>(1, 20, 70);
    CHECK(Get<0>(batch.Stride()) == 32 * 96);
    const auto nz = Squeeze<0>(batch);
    CHECK((decltype(nz)::depth == 2 && Coshape(Get<0>(nz)) == 31 * 32 + 1));
    CHECK(nz(MakeCoord(17, 33)) == (32 + 17) * 32 + 1);
    CHECK(Squeeze(MakeLayout(MakeShape(3, 1, _2{})), MakeCoord(_, _1{}, _1{})).Shape() == MakeShape(3, _2{}));
}

TEST_CASE("A slice starts at its coordinate, and ends with its tensor") {
    vector<int> values(24);
    const auto whole = MakeTensor(MakeMemPtr(values.data()), MakeShape(4, 6), MakeStride(6, 1));
    const auto corner = Slice(whole, MakeCoord(1, 4), MakeShape(2, 5));
    CHECK(corner.Shape() == MakeShape(2, 2));
    CHECK(&corner[MakeCoord(1, 1)] == &values[17]);
    CHECK(whole(3, 1).Size() == 5);
}

/// In two steps along K, with a bias, and into the middle of a wider result.
template <typename T, typename InGm, typename InL1>
void check_product(int m, int n) {
    using Sum = std::conditional_t<std::is_integral_v<T>, int32_t, float>;
    constexpr int k = 64;
    Device950 device;
    Dice dice(m);
    const Example example(dice, m, n, k);
    const auto a = in_gm<InGm>(on_device<T>(device, stored_as<InGm>(example.a, m, k)), m, k);
    const auto b = in_gm<InGm>(on_device<T>(device, stored_as<InGm>(example.b, k, n)), k, n);
    const auto bias = in_gm<NDExtLayoutPtn>(on_device<Sum>(device, example.bias), 1, n);
    const auto c = zeros<Sum>(device, (m + 1) * (n + 3));
    CHECK(device
              .findings_of([&] {
                  const auto a1 = local<Location::L1, InL1, T>(0, m, k);
                  const auto b1 = local<Location::L1, InL1, T>(32768, k, n);
                  const auto bias1 = local<Location::L1, NDLayoutPtn, Sum>(65536, 1, n);
                  const auto a0 = local<Location::L0A, NZLayoutPtn, T>(0, m, k / 2);
                  const auto b0 = local<Location::L0B, ZNLayoutPtn, T>(0, k / 2, n);
                  const auto bias0 = local<Location::BIAS, NDLayoutPtn, Sum>(0, 1, n);
                  const auto sums = local<Location::L0C, NZLayoutPtn, Sum>(0, m, n);
                  move<CopyGM2L1>(a1, a);
                  move<CopyGM2L1>(b1, b);
                  move<CopyGM2L1>(bias1, bias);
                  move<CopyL12BT>(bias0, bias1);
                  for (const int done : {0, k / 2}) {
                      move<CopyL12L0A>(a0, a1.Slice(MakeCoord(0, done), MakeShape(m, k / 2)));
                      move<CopyL12L0B>(b0, b1.Slice(MakeCoord(done, 0), MakeShape(k / 2, n)));
                      done == 0 ? multiply(example, true, k / 2, sums, a0, b0, bias0)
                                : multiply(example, false, k / 2, sums, a0, b0);
                  }
                  move<CopyL0C2GM>(in_gm<InGm>(c, m + 1, n + 3)(1, 3), sums);
              })
              .empty());
    vector<int> expected(static_cast<size_t>(m + 1) * (n + 3));
    const vector<int> product = example.product(true);
    for (int i = 0; i < m * n; ++i) {
        expected[(i / n + 1) * (n + 3) + i % n + 3] = product[i];
    }
    CHECK(values_of(c) == stored_as<InGm>(expected, m + 1, n + 3));
}

TEST_CASE("Copy takes operands from rows or columns, through Nz or Zn") {
    check_product<half, NDExtLayoutPtn, NZLayoutPtn>(37, 40);
    check_product<half, DNExtLayoutPtn, ZNLayoutPtn>(1, 24);
    check_product<float, NDLayoutPtn, ZNLayoutPtn>(21, 40);
    check_product<float, DNLayoutPtn, NZLayoutPtn>(33, 24);
    check_product<int8_t, NDExtLayoutPtn, ZNLayoutPtn>(64, 40);
    check_product<int8_t, DNExtLayoutPtn, NZLayoutPtn>(37, 64);
}

struct MxTrait {
    static constexpr MmadTrait value{0, false, false, true, MmadType::MX};
};

/// `powers` has a row for each row of A or column of B.
vector<uint8_t> scale_bytes(const vector<int>& powers, int outer, int depth, bool pairs_first) {
    vector<uint8_t> bytes(powers.size());
    for (int i = 0; i < outer * depth; ++i) {
        bytes[pairs_first ? (i % depth / 2 * outer + i / depth) * 2 + i % 2 : i] = 127 + std::abs(powers[i]);
    }
    return bytes;
}

template <typename T, typename OfA, typename OfB>
void check_mx_product(bool pairs_first) {
    constexpr int m = 24;
    constexpr int n = 40;
    constexpr int k = 256;
    constexpr int depth = k / 32;
    Device950 device;
    Dice dice(5);
    Example example(dice, m, n, k);
    const vector<int> a_powers = dice.small_integers(m * depth);
    const vector<int> b_powers = dice.small_integers(n * depth);
    const auto a = in_gm<NDExtLayoutPtn>(operand_on_device<T>(device, example.a), m, k);
    const auto b = in_gm<DNExtLayoutPtn>(operand_on_device<T>(device, transposed(example.b, k, n)), k, n);
    const auto a_scales = bytes_on_device<fp8_e8m0_t>(device, scale_bytes(a_powers, m, depth, pairs_first));
    const auto b_scales = bytes_on_device<fp8_e8m0_t>(device, scale_bytes(b_powers, n, depth, pairs_first));
    const auto c = zeros<float>(device, m * n);
    CHECK(device
              .findings_of([&] {
                  const auto a1 = local<Location::L1, NZLayoutPtn, T>(0, m, k);
                  const auto b1 = local<Location::L1, ZNLayoutPtn, T>(32768, k, n);
                  const auto a_scales1 = local<Location::L1, ZZLayoutPtn, fp8_e8m0_t>(65536, m, depth);
                  const auto b_scales1 = local<Location::L1, NNLayoutPtn, fp8_e8m0_t>(98304, depth, n);
                  const auto a0 = local<Location::L0A, NZLayoutPtn, T>(8192, m, k / 2);
                  const auto b0 = local<Location::L0B, ZNLayoutPtn, T>(16384, k / 2, n);
                  const auto sums = local<Location::L0C, NZLayoutPtn, float>(0, m, n);
                  move<CopyGM2L1>(a1, a);
                  move<CopyGM2L1>(b1, b);
                  move<CopyGM2L1>(a_scales1, in_gm<OfA>(a_scales, m, depth));
                  move<CopyGM2L1>(b_scales1, in_gm<OfB>(b_scales, depth, n));
                  for (const int done : {0, k / 2}) {
                      move<CopyL12L0A>(a0, a1(0, done));
                      move<CopyL12L0B>(b0, b1(done, 0));
                      move<CopyL12L0ScaleA>(local<Location::L0ScaleA, ZZLayoutPtn, fp8_e8m0_t>(8192 / 16, m, depth / 2),
                                            a_scales1(0, done / 32));
                      move<CopyL12L0ScaleB>(
                          local<Location::L0ScaleB, NNLayoutPtn, fp8_e8m0_t>(16384 / 16, depth / 2, n),
                          b_scales1(done / 32, 0));
                      multiply<MxTrait>(example, done == 0, k / 2, sums, a0, b0);
                  }
                  move<CopyL0C2GM>(in_gm<NDLayoutPtn>(c, m, n), sums);
              })
              .empty());
    for (int i = 0; i < m * k; ++i) {
        example.a[i] *= 1 << std::abs(a_powers[i / 32]);
    }
    for (int i = 0; i < k * n; ++i) {
        example.b[i] *= 1 << std::abs(b_powers[i % n * depth + i / n / 32]);
    }
    CHECK(values_of(c) == example.product());
}

TEST_CASE("Copy brings MX scales from each of their layouts") {
    check_mx_product<fp4x2_e2m1_t, ScaleANDLayoutPtn, ScaleBDNLayoutPtn>(false);
    check_mx_product<fp8_e4m3fn_t, ScaleADNLayoutPtn, ScaleBNDLayoutPtn>(true);
}

/// Two products of 16 x 32 x 16, left in L0C.
struct Batch {
    Device950 device;
    Dice dice{6};
    std::array<Example, 2> examples{Example(dice, 16, 32, 16), Example(dice, 16, 32, 16)};
    AscendC::GlobalTensor<half> a = on_device<half>(device, joined(examples[0].a, examples[1].a));
    AscendC::GlobalTensor<half> b = on_device<half>(device, joined(examples[0].b, examples[1].b));
    vector<int> products = joined(examples[0].product(), examples[1].product());

    static vector<int> joined(vector<int> first, const vector<int>& second) {
        first.insert(first.end(), second.begin(), second.end());
        return first;
    }
    auto sums() const {
        const auto a1 = local<Location::L1, NZLayoutPtn, half>(0, 2, 16, 16);
        const auto b1 = local<Location::L1, NZLayoutPtn, half>(4096, 2, 16, 32);
        const auto a0 = local<Location::L0A, NZLayoutPtn, half>(0, 2, 16, 16);
        const auto b0 = local<Location::L0B, ZNLayoutPtn, half>(0, 2, 16, 32);
        const auto c0 = local<Location::L0C, NZLayoutPtn, float>(0, 2, 16, 32);
        move<CopyGM2L1>(a1, in_gm<NDExtLayoutPtn>(a, 2, 16, 16));
        move<CopyGM2L1>(b1, in_gm<NDLayoutPtn>(b, 2, 16, 32));
        move<CopyL12L0A>(a0, a1);
        move<CopyL12L0B>(b0, b1);
        for (const int i : {0, 1}) {
            const auto at = MakeCoord(i, MakeCoord(0, 0));
            multiply(examples[0], true, 16, c0(at), a0(at), b0(at));
        }
        return c0;
    }
};

TEST_CASE("A batch leaves L0C with one scale, or with one for each column of each matrix") {
    Batch batch;
    vector<uint64_t> words(64);
    vector<int> doubled = batch.products;
    vector<int> scaled = batch.products;
    for (size_t i = 0; i < scaled.size(); ++i) {
        const size_t word = i / 512 * 32 + i % 32;
        words[word] = bits_of_value(static_cast<float>(word % 3));
        scaled[i] *= static_cast<int>(word % 3);
        doubled[i] *= 2;
    }
    const auto scales =
        MakeTensor(MakeMemPtr(batch.device.upload(words).data()), MakeFrameLayout<NDLayoutPtn>(2, 1, 32));
    const auto by_one = zeros<half>(batch.device, 1024);
    const auto by_column = zeros<float>(batch.device, 1024);
    CHECK(batch.device
              .findings_of([&] {
                  const auto kept = local<Location::L1, NDLayoutPtn, uint64_t>(8192, 2, 1, 32);
                  move<CopyGM2L1>(kept, scales);
                  const auto sums = batch.sums();
                  move<CopyL0C2GM>(in_gm<NDExtLayoutPtn>(by_one, 2, 16, 32), sums, uint64_t{bits_of_value(2.0F)});
                  move<CopyL0C2GM>(in_gm<NDExtLayoutPtn>(by_column, 2, 16, 32), sums, kept);
                  const auto table = local<Location::FIXBUF, NDLayoutPtn, uint64_t>(1024, 2, 1, 32);
                  move<CopyL12FB>(table, kept);
                  vector<uint64_t> loaded(64);
                  peek({1024, Memory::FixBuffer}, loaded.data(), 512);
                  CHECK(loaded == words);
              })
              .empty());
    CHECK(values_of(by_one) == doubled);
    CHECK(values_of(by_column) == scaled);
}

struct HalvesWithoutRelu {
    static constexpr CopyL0C2UBTrait value{RoundMode::DEFAULT, false, false, DUAL_DST_SPLIT_M};
};

TEST_CASE("A result goes out through both Vector cores, and a missing wait is a race") {
    Batch batch;
    const bool waits = GENERATE(true, false);
    const auto c = zeros<float>(batch.device, 512);
    const auto copied = zeros<half>(batch.device, 256);
    const std::string findings = batch.device.findings_of(
        [&] {
            const auto tile = local<Location::UB, NDLayoutPtn, float>(256, 16, 32);
            if (this_core().core == CoreKind::Cube) {
                Copy(MakeCopy(CopyL0C2UB{}, HalvesWithoutRelu{}), tile, batch.sums()(MakeCoord(1, MakeCoord(0, 0))));
                return AscendC::CrossCoreSetFlag<2, PIPE_FIX>(0);
            }
            const int first = static_cast<int>(AscendC::GetSubBlockIdx()) * 8;
            waits ? AscendC::CrossCoreWaitFlag(0) : void();
            move<CopyUB2GM>(in_gm<NDLayoutPtn>(c, 16, 32).Slice(MakeCoord(first, 0), MakeShape(8, 32)), tile);
            waits ? void() : AscendC::CrossCoreWaitFlag(0);
            const auto rows = local<Location::UB, NDLayoutPtn, half>(4096, 8, 16);
            move<CopyGM2UB>(rows, in_gm<NDLayoutPtn>(batch.a, 16, 16)(first, 0));
            move<CopyUB2GM>(in_gm<NDLayoutPtn>(copied, 16, 16)(first, 0), rows);
        },
        KernelKind::Mixed1To2);
    CHECK_THAT(findings, StartsWith(waits ? "" : "error:race"));
    CHECK(findings.empty() == waits);
    CHECK(values_of(c) == batch.examples[1].product());
    CHECK(values_of(copied) == batch.examples[0].a);
}

TEST_CASE("Img2ColParams make a convolution of a slice of an image") {
    constexpr int side = 4;
    constexpr int channels = 32;
    constexpr int pixels = side * side;
    Device950 device;
    Dice dice(7);
    Example example(dice, pixels, 16, 9 * channels);
    // Each line has a pixel before those that are used.
    const vector<int> image = dice.small_integers(side * (side + 1) * channels);
    for (int i = 0; i < example.m * example.k; ++i) {
        const int column = i % example.k;
        const int y = i / example.k / side + column / 16 % 9 / 3 - 1;
        const int x = i / example.k % side + column / 16 % 3 - 1;
        const bool is_inside = std::min(x, y) >= 0 && std::max(x, y) < side;
        example.a[i] = is_inside ? image[(y * (side + 1) + x + 1) * channels + column / 144 * 16 + column % 16] : 2;
    }
    const auto whole = in_gm<NHWCLayoutPtn>(on_device<half>(device, image), 1, side, side + 1, channels);
    const auto weights = in_gm<NDLayoutPtn>(on_device<half>(device, example.b), example.k, 16);
    const auto planes = zeros<float>(device, pixels * 16);
    const auto strips = zeros<half>(device, pixels * 16);
    CHECK(device
              .findings_of([&] {
                  const auto kept = local<Location::L1, NC1HWC0LayoutPtn, half>(0, 1, 2, side, side, 16);
                  const auto b1 = local<Location::L1, ZNLayoutPtn, half>(4096, example.k, 16);
                  const auto a0 = local<Location::L0A, NZLayoutPtn, half>(0, pixels, example.k);
                  const auto b0 = local<Location::L0B, ZNLayoutPtn, half>(0, example.k, 16);
                  const auto sums = local<Location::L0C, NZLayoutPtn, float>(0, pixels, 16);
                  move<CopyGM2L1>(kept, whole(0, 0, 1, 0));
                  move<CopyGM2L1>(b1, weights);
                  Img2ColParams<half> window;
                  window.mExtension = pixels;
                  window.kExtension = example.k;
                  window.filterW = window.filterH = 3;
                  std::ranges::fill(window.padList, 1);
                  window.padValue = static_cast<half>(2.0F);
                  Copy(MakeCopy(CopyL12L0A{}).with(window), a0, kept);
                  move<CopyL12L0B>(b0, b1);
                  multiply(example, true, example.k, sums, a0, b0);
                  move<CopyL0C2GM>(in_gm<NCHWLayoutPtn>(planes, 1, 16, side, side), sums);
                  move<CopyL0C2GM>(in_gm<NC1HWC0LayoutPtn>(strips, 1, 1, side, side, 16), sums);
              })
              .empty());
    CHECK(values_of(strips) == example.product());
    CHECK(values_of(planes) == transposed(example.product(), pixels, 16));
}

TEST_CASE("A Copy that the chip lacks is refused") {
    const auto refusal = [](auto kernel) { return Device950().findings_of(kernel); };
    CHECK_THAT(refusal([] {
                   move<CopyL12L0A>(local<Location::L0A, NZLayoutPtn, half>(0, 16, 16),
                                    local<Location::L1, NDLayoutPtn, half>(0, 16, 16));
               }),
               ContainsSubstring("between these two layouts"));
    CHECK_THAT(refusal([] {
                   move<CopyL12L0A>(
                       local<Location::L0A, NZLayoutPtn, float>(0, 16, 16),
                       MakeTensor(MakeMemPtr<Location::L1, float>(0), MakeFrameLayout<NZLayoutPtn>(16, 16)));
               }),
               ContainsSubstring("C0 does not suit"));
    CHECK_THAT(refusal([] {
                   move<CopyL12L0A>(local<Location::L0A, NZLayoutPtn, int8_t>(0, 16, 64),
                                    local<Location::L1, ZNLayoutPtn, int8_t>(0, 16, 64));
               }),
               StartsWith("error:misaligned"));
    CHECK_THAT(refusal([] {
                   move<CopyL0C2UB>(local<Location::UB, NDLayoutPtn, half>(0, 16, 16),
                                    local<Location::L0C, NZLayoutPtn, int32_t>(0, 16, 16));
               }),
               ContainsSubstring("This conversion"));
}

} // namespace
} // namespace AscendC::Te

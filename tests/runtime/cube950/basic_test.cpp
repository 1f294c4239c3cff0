// The basic API of the 950's Cube: its loads, Fixpipe's forms, and the paths between the cores of a block.
#include <numeric>

#include "runtime/cube950/support.h"

namespace davsim::test {
namespace {

using namespace AscendC;
using Catch::Matchers::StartsWith;

constexpr FixpipeConfig rows_to_ub{CO2Layout::ROW_MAJOR, true};

bool on_cube() { return this_core().core == CoreKind::Cube; }

/// Whole fractals of A times B, which is stored transposed, left in L0C.
template <typename T>
struct Product {
    Device950 device;
    Dice dice{1};
    Example example{dice, 32, 64, 64};
    GlobalTensor<T> a = operand_on_device<T>(device, example.a);
    GlobalTensor<T> b = operand_on_device<T>(device, transposed(example.b, 64, 64));
    static constexpr uint16_t strips = 64 * sizeof(T) / 32;

    static LocalTensor<T> at(TPosition position, uint32_t offset = 0) { return {position, offset, 64 * 64}; }
    static LocalTensor<float> sums() { return {TPosition::CO1, 0, 32 * 64}; }

    void load() const {
        DataCopy(at(TPosition::A1), a, Nd2NzParams(1, 32, 64, 0, 64, 32, 1, 0));
        DataCopy(at(TPosition::B1, 32768), b, Nd2NzParams(1, 64, 64, 0, 64, 64, 1, 0));
        PipeBarrier<PIPE_ALL>();
        LoadData(at(TPosition::A2), at(TPosition::A1), LoadData2DParamsV2(0, 0, 2, strips, 2, 2, false, 0));
        LoadData(at(TPosition::B2), at(TPosition::B1, 32768), LoadData2DParamsV2(0, 0, 4, strips, 4, 4, false, 0));
        PipeBarrier<PIPE_ALL>();
    }
    void multiply() const {
        load();
        Mmad(sums(), at(TPosition::A2), at(TPosition::B2), {32, 64, 64, 0, false, true});
        PipeBarrier<PIPE_ALL>();
    }
};

TEST_CASE("Fixpipe gives each Vector core its half, and the checker follows it there") {
    Product<half> product;
    const uint8_t dual = GENERATE(1, 2);
    const bool waits = GENERATE(true, false);
    const auto c = zeros<float>(product.device, 32 * 64);
    const std::string findings = product.device.findings_of(
        [&] {
            const LocalTensor<float> half_of_c(TPosition::VECIN, 256, 16 * 64);
            if (on_cube()) {
                product.multiply();
                FixpipeParamsArch3510<> params(64, 32, 32, dual == 1 ? 64 : 32);
                params.dualDstCtl = dual;
                Fixpipe<float, float, rows_to_ub>(half_of_c, product.sums(), params);
                CrossCoreSetFlag<2, PIPE_FIX>(0);
                return;
            }
            const bool is_late = !waits && GetSubBlockIdx() == 1;
            is_late ? void() : CrossCoreWaitFlag(0);
            dual == 1 ? DataCopy(c[GetSubBlockIdx() * 16 * 64], half_of_c, 16 * 64)
                      : DataCopy(c[GetSubBlockIdx() * 32], half_of_c, DataCopyParams(32, 4, 0, 4));
            is_late ? CrossCoreWaitFlag(0) : void();
        },
        KernelKind::Mixed1To2);
    if (waits) {
        CHECK(findings.empty());
        CHECK(values_of(c) == product.example.product());
    } else {
        CHECK_THAT(findings, StartsWith("error:race") && ContainsSubstring("UB at offset 256"));
    }
}

TEST_CASE("bytes pass from one Vector core through L1 to the other") {
    Device950 device;
    std::vector<int> values(256);
    std::iota(values.begin(), values.end(), 0);
    const auto from = on_device<float>(device, values);
    const auto to = zeros<float>(device, 256);
    const auto [senders, waits, expected] =
        GENERATE(table<int, bool, std::string>({{1, true, ""}, {2, true, "warning:race"}, {1, false, "error:"}}));
    const std::string findings = device.findings_of(
        [&, senders = senders, waits = waits] {
            const LocalTensor<float> sent(TPosition::VECIN, 0, 256);
            const LocalTensor<float> received(TPosition::VECIN, 1024, 256);
            const LocalTensor<float> kept(TPosition::A1, 512, 256);
            if (on_cube()) {
                waits ? CrossCoreWaitFlag(0) : void();
                DataCopyL1ToUB<float, 1>(received, kept, 256);
                CrossCoreSetFlag<2, PIPE_MTE1>(1);
                waits ? void() : CrossCoreWaitFlag(0);
                return;
            }
            if (GetSubBlockIdx() < senders) {
                DataCopy(sent, from, 256);
                PipeBarrier<PIPE_ALL>();
                DataCopy(kept, sent, 256);
            }
            CrossCoreSetFlag<2, PIPE_MTE3>(0);
            CrossCoreWaitFlag(1);
            if (GetSubBlockIdx() == 1) {
                DataCopy(to, received, 256);
            }
        },
        KernelKind::Mixed1To2);
    CHECK(findings.empty() == expected.empty());
    CHECK_THAT(findings, StartsWith(expected));
    CHECK((values_of(to) == values) == waits);
    CHECK((findings.find("error:race") == std::string::npos) == waits);
}

TEST_CASE("a transfer to a Vector core that the block lacks is refused") {
    Product<half> product;
    const KernelKind kind = GENERATE(KernelKind::CubeOnly, KernelKind::Mixed1To1);
    CHECK_THAT(product.device.findings_of(
                   [&] { DataCopyL1ToUB<half, 1>(product.at(TPosition::VECIN), product.at(TPosition::A1), 16); }, kind),
               StartsWith("error:unsupported: this transfer goes to Vector core 1"));
}

TEST_CASE("Fixpipe scales floats for each column, and writes columns") {
    Product<fp8_e4m3fn_t> product;
    std::vector<uint64_t> words(64);
    std::vector<int> expected = transposed(product.example.product(), 32, 64);
    for (int column = 0; column < 64; ++column) {
        words[column] = bits_of_value(static_cast<float>(column % 5));
        std::ranges::for_each(std::span(expected).subspan(size_t{32} * column, 32),
                              [&](int& sum) { sum *= column % 5; });
    }
    GlobalTensor<uint64_t> scales;
    scales.SetGlobalBuffer(product.device.upload(words).data());
    const auto c = zeros<half>(product.device, 32 * 64);
    CHECK(product.device
              .findings_of([&] {
                  const LocalTensor<uint64_t> kept(TPosition::C1, 65536, 64);
                  DataCopy(kept, scales, 64);
                  product.multiply();
                  FixpipeParamsArch3510<CO2Layout::COLUMN_MAJOR> params(64, 32, 32, 32);
                  params.params.srcNzC0Stride = 1;
                  params.quantPre = VQF322F16_PRE;
                  Fixpipe<half, float, CFG_COLUMN_MAJOR>(c, product.sums(), kept, params);
              })
              .empty());
    CHECK(values_of(c) == expected);
}

TEST_CASE("Fixpipe rounds to FP8 with ties to even, and to HiF8 with ties away") {
    Product<half> product;
    const auto e4m3 = bytes_on_device<fp8_e4m3fn_t>(product.device, std::vector<uint8_t>(32 * 64));
    const auto hif8 = bytes_on_device<hifloat8_t>(product.device, std::vector<uint8_t>(32 * 64));
    CHECK(product.device
              .findings_of([&] {
                  product.multiply();
                  FixpipeParamsArch3510<> params(64, 32, 32, 64);
                  params.deqScalar = bits_of_value(0.25F);
                  params.quantPre = QF322FP8_PRE;
                  Fixpipe(e4m3, product.sums(), params);
                  params.quantPre = QF322HIF8_PRE;
                  Fixpipe(hif8, product.sums(), params);
              })
              .empty());
    const std::vector<int> sums = product.example.product();
    int ties = 0;
    for (size_t i = 0; i < sums.size(); ++i) {
        // From 4 to 8, both formats count halves.
        if (sums[i] >= 16 && sums[i] < 32) {
            ties += sums[i] % 2;
            CHECK(static_cast<float>(e4m3.GetPhyAddr()[i]) == std::nearbyint(sums[i] / 2.0) / 2);
            CHECK(static_cast<float>(hif8.GetPhyAddr()[i]) == std::round(sums[i] / 2.0) / 2);
        }
    }
    CHECK(ties > 0);
}

TEST_CASE("MmadMx needs its scales, and needs them in time") {
    Product<fp8_e5m2_t> product;
    const auto [loads, waits, expected] = GENERATE(table<bool, bool, std::string>(
        {{true, true, ""}, {false, true, "error:uninitialized"}, {true, false, "error:race"}}));
    const auto doublings = bytes_on_device<fp8_e8m0_t>(product.device, std::vector<uint8_t>(128, 128));
    const auto c = zeros<float>(product.device, 32 * 64);
    const std::string findings = product.device.findings_of([&, loads = loads, waits = waits] {
        const LocalTensor<fp8_e8m0_t> scales(TPosition::A1, 65536, 128);
        DataCopy(scales, doublings, 128);
        product.load();
        if (loads) {
            LoadData(product.at(TPosition::A2), product.at(TPosition::A1), scales, {}, {0, 0, 2, 1, 1, 1});
            LoadData(product.at(TPosition::B2), product.at(TPosition::A1), scales, {}, {0, 0, 4, 1, 1, 1});
        }
        waits ? PipeBarrier<PIPE_ALL>() : void();
        MmadMx(product.sums(), product.at(TPosition::A2), product.at(TPosition::B2), {32, 64, 64, 0, false, true});
        PipeBarrier<PIPE_ALL>();
        Fixpipe(c, product.sums(), FixpipeParamsArch3510<>(64, 32, 32, 64));
    });
    CHECK(findings.empty() == expected.empty());
    CHECK_THAT(findings, StartsWith(expected));
    std::vector<int> scaled = product.example.product();
    std::ranges::for_each(scaled, [](int& sum) { sum *= 4; });
    CHECK((values_of(c) == scaled) == loads);
}

template <typename T>
void check_3d_load(bool transposes) {
    Device950 device;
    constexpr int width = 32 / sizeof(T);
    std::vector<int> matrix(32 * 64);
    std::ranges::generate(matrix, [dice = Dice(4)]() mutable { return dice.between(-100, 100); });
    const auto image = on_device<T>(device, in_strips(matrix, 32, 64, width));
    const std::vector<int> expected =
        transposes ? in_strips(transposed(matrix, 32, 64), 64, 32, width) : in_strips(matrix, 32, 64, width);
    std::vector<T> loaded(matrix.size());
    CHECK(device
              .findings_of([&] {
                  const LocalTensor<T> kept(TPosition::A1, 0, 32 * 64);
                  const LocalTensor<T> left(TPosition::A2, 0, 32 * 64);
                  DataCopy(kept, image, 32 * 64);
                  PipeBarrier<PIPE_ALL>();
                  LoadData3DParamsV2<T> params;
                  params.l1H = 1;
                  params.l1W = params.mExtension = 32;
                  params.channelSize = params.kExtension = 64;
                  params.enTranspose = transposes;
                  SetLoadDataRepeatWithStride({.dstStride = static_cast<uint16_t>(transposes ? 4 : 2)});
                  LoadDataWithStride(left, kept, params);
                  peek(left.davsim_address(), loaded.data(), loaded.size() * sizeof(T));
              })
              .empty());
    CHECK(
        std::ranges::equal(loaded, expected, {}, [](T value) { return static_cast<int>(static_cast<float>(value)); }));
}

TEST_CASE("the 3D load writes Nz") {
    const bool transposes = GENERATE(false, true);
    check_3d_load<int8_t>(transposes);
    check_3d_load<half>(transposes);
    check_3d_load<float>(transposes);
}

TEST_CASE("a gap that the 950 ignores gets a warning") {
    const uint16_t gap = GENERATE(0, 1);
    const std::string findings = Device950().findings_of([&] {
        LoadData(LocalTensor<half>(TPosition::A2, 0, 1024), LocalTensor<half>(TPosition::A1, 0, 1024),
                 LoadData2DParams(0, 2, 1, 0, gap, false, 0));
    });
    CHECK((findings.find("ignores the dstGap") != std::string::npos) == (gap != 0));
}

TEST_CASE("HF32 keeps 10 bits of fraction, and disableGemv reads one row from fractals") {
    Device950 device;
    std::vector<float> left(16 * 16);
    left[16 * 8] = 1 + 0x1p-10F + 0x1p-12F + 0x1p-13F; // Row 0, column 8. With 11 bits it would round up
    GlobalTensor<float> a;
    a.SetGlobalBuffer(device.upload(left).data());
    const auto ones = on_device<float>(device, std::vector<int>(256, 1));
    const auto c = zeros<float>(device, 16);
    CHECK(device
              .findings_of([&] {
                  const auto at = [](TPosition position, uint32_t offset = 0) {
                      return LocalTensor<float>(position, offset, 256);
                  };
                  DataCopy(at(TPosition::A1), a, 256);
                  DataCopy(at(TPosition::B1, 1024), ones, 256);
                  PipeBarrier<PIPE_ALL>();
                  LoadData(at(TPosition::A2), at(TPosition::A1), LoadData2DParamsV2(0, 0, 1, 2, 1, 1, false, 0));
                  LoadData(at(TPosition::B2), at(TPosition::B1, 1024), LoadData2DParamsV2(0, 0, 1, 2, 1, 1, false, 0));
                  PipeBarrier<PIPE_ALL>();
                  MmadParams params(1, 16, 16, 0, false, true);
                  params.disableGemv = true;
                  SetHF32Mode(true);
                  Mmad(at(TPosition::CO1), at(TPosition::A2), at(TPosition::B2), params);
                  PipeBarrier<PIPE_ALL>();
                  Fixpipe(c, at(TPosition::CO1), FixpipeParamsArch3510<>(16, 1, 16, 16));
              })
              .empty());
    CHECK(c.GetPhyAddr()[0] == 1 + 0x1p-10F);
}

} // namespace
} // namespace davsim::test

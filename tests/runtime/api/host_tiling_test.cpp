// The host's tiling API, against the constraints that the vendor's manual lists for a TCubeTiling.
#include <random>

#include "support/catch.h"
#include "support/test_device.h"
#include "tiling/tiling_api.h"

namespace {

namespace mt = matmul_tiling;
using platform_ascendc::CoreMemType;
using platform_ascendc::PlatformAscendCManager;

BEGIN_TILING_DATA_DEF(Nested)
TILING_DATA_FIELD_DEF(uint8_t, flag);
TILING_DATA_FIELD_DEF(uint64_t, length);
TILING_DATA_FIELD_DEF_ARR(uint16_t, 3, steps);
TILING_DATA_FIELD_DEF_STRUCT(optiling::TCubeTiling, cube);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Op, Nested)

int64_t pieces_of(int64_t extent, int64_t piece) { return (extent + piece - 1) / piece; }

mt::MultiCoreMatmulTiling half_product(int m, int n, int k, int cores) {
    mt::MultiCoreMatmulTiling search(*PlatformAscendCManager::GetInstance());
    search.SetCType(mt::TPosition::GM, mt::CubeFormat::ND, mt::DataType::DT_FLOAT);
    search.SetOrgShape(m, n, k);
    search.SetShape(m, n, k);
    search.SetDim(cores);
    return search;
}

TCubeTiling tiling_from(mt::MatmulApiTilingBase& search) {
    TCubeTiling tiling;
    REQUIRE(search.GetTiling(tiling) == 0);
    return tiling;
}

} // namespace

TEST_CASE("a host's tiling structure saves as the plain struct that a kernel reads") {
    const davsim::test::TestDevice device;
    struct {
        uint8_t flag;
        uint64_t length;
        uint16_t steps[3];
        TCubeTiling cube;
    } plain{};
    Nested host;
    const uint16_t steps[] = {4, 5, 6, 7};
    host.set_length(1ULL << 40);
    host.set_steps(steps);
    host.cube.set_stepKb(9);
    REQUIRE(host.GetDataSize() == sizeof(plain));
    host.SaveToBuffer(&plain, sizeof(plain) - 1);
    CHECK(device.summary() == "error:out-of-bounds");
    CHECK(plain.length == 0);
    host.SaveToBuffer(&plain, sizeof(plain));
    CHECK(std::tie(plain.flag, plain.length, plain.steps[2], plain.cube.stepKb) == std::tuple(0, 1ULL << 40, 6, 9));
}

TEST_CASE("the platform is the simulated chip") {
    davsim::protocol::Machine machine = davsim::test::a2_machine();
    machine.cube_cores = 5;
    machine.vector_cores = 10;
    const davsim::test::TestDevice device(machine);
    platform_ascendc::PlatformAscendC platform(nullptr);
    CHECK(platform.GetCoreNumAic() == 5);
    CHECK(platform.GetCoreNum() == 10);
    CHECK(platform.CalcTschNumBlocks(7, 5, 10) == 4);
    CHECK(platform.CalcTschNumBlocks(7, 0, 10) == 7);
    uint64_t bytes = 0;
    platform.ReserveLocalMemory(platform_ascendc::ReservedSize::RESERVED_SIZE_16K);
    platform.GetCoreMemSize(CoreMemType::UB, bytes);
    CHECK(bytes == (192 - 16) * 1024);
}

TEST_CASE("the bounds-checked functions write nothing past their capacity") {
    char text[6] = "-----";
    CHECK(memcpy_s(text, 2, "abc", 3) != EOK);
    CHECK(memset_s(text, 1, 'x', 3) != EOK);
    CHECK(std::string(text) == "x----");
    CHECK(strcpy_s(text, 3, "abc") != EOK);
    CHECK(sprintf_s(text, 3, "%d", 123) == -1);
    CHECK(std::string(text + 3) == "--");
    CHECK(snprintf_s(text, 6, 5, "%d", 123) == 3);
    CHECK(memcpy_s(text, 2, "ab", 2) == EOK);
    CHECK(std::string(text) == "ab3");
    CHECK(strcat_s(text, 6, "cd") == EOK);
    CHECK(std::string(text) == "ab3cd");
    CHECK(strcat_s(text, 6, "e") != EOK);
}

TEST_CASE("a large product gets the manual's base block, and leaves L1's reserve free") {
    const davsim::test::TestDevice device;
    auto search = half_product(6144, 4096, 4096, 24);
    const TCubeTiling t = tiling_from(search);
    CHECK(std::tie(t.usedCoreNum, t.baseM, t.baseN, t.baseK) == std::tuple(24, 128, 256, 64));
    CHECK(std::tie(t.dbL0A, t.dbL0B) == std::tuple(2, 2));
}

TEST_CASE("L1 is filled as the vendor's tiler fills it") {
    const davsim::test::TestDevice device;
    using Steps = std::array<int32_t, 7>; // stepKa, depthA1, stepKb, depthB1, stepM, stepN, iterateOrder
    const auto steps_for = [](std::array<int32_t, 3> size, int32_t base_m, bool transposes_b, bool sets_shape = true) {
        mt::MultiCoreMatmulTiling search;
        search.SetDim(1);
        search.SetBType(mt::TPosition::GM, mt::CubeFormat::ND, mt::DataType::DT_FLOAT16, transposes_b);
        search.SetOrgShape(size[0], size[1], size[2]);
        if (sets_shape) {
            search.SetShape(size[0], size[1], size[2]);
        }
        search.SetFixSplit(base_m, 256, 64);
        const TCubeTiling t = tiling_from(search);
        return Steps{t.stepKa, t.depthA1, t.stepKb, t.depthB1, t.stepM, t.stepN, t.iterateOrder};
    };
    CHECK(steps_for({2048, 1536, 8192}, 128, true) == Steps{2, 4, 4, 8, 1, 1, 0});
    CHECK(steps_for({2048, 1536, 8192}, 128, true, false) == Steps{4, 8, 4, 8, 1, 1, 0});
    CHECK(steps_for({1024, 1024, 1024}, 128, false) == Steps{8, 16, 2, 4, 1, 1, 0});
    CHECK(steps_for({128, 342, 1024}, 128, false) == Steps{16, 16, 2, 4, 1, 1, 1});
    CHECK(steps_for({16, 256, 4096}, 16, false) == Steps{64, 64, 4, 8, 1, 1, 1});
    CHECK(steps_for({512, 512, 128}, 128, false) == Steps{2, 8, 2, 4, 4, 2, 0});
}

TEST_CASE("forced values hold, and splits are even where that costs little") {
    const davsim::test::TestDevice device;
    auto fixed_base = half_product(1024, 640, 256, 2);
    fixed_base.SetFixSplit(256, 128);
    fixed_base.SetTraverse(mt::MatrixTraverse::FIRSTN);
    TCubeTiling t = tiling_from(fixed_base);
    CHECK(std::tie(t.singleCoreM, t.singleCoreN, t.baseM, t.baseN, t.iterateOrder) ==
          std::tuple(512, 640, 256, 128, 1));

    auto fixed_share = half_product(512, 1024, 512, 48);
    t = tiling_from(fixed_share);
    CHECK(t.usedCoreNum * t.singleCoreM * t.singleCoreN == 512 * 1024);
    fixed_share.SetSingleShape(100, 512);
    t = tiling_from(fixed_share);
    CHECK(std::tie(t.usedCoreNum, t.singleCoreM, t.singleCoreN) == std::tuple(12, 100, 512));

    auto deep = half_product(16, 16, 4096, 8);
    CHECK(tiling_from(deep).usedCoreNum == 1);
    deep.EnableMultiCoreSplitK(true);
    CHECK(tiling_from(deep).singleCoreK == 512);
}

TEST_CASE("GetTiling gives -1 when nothing is legal") {
    const davsim::test::TestDevice device;
    TCubeTiling tiling;
    for (const auto& [m, n] : {std::pair(256, 256), {16, 24}, {1024, 16}}) {
        auto search = half_product(512, 512, 512, 1);
        search.SetFixSplit(m, n);
        CHECK(search.GetTiling(tiling) == -1);
    }
    auto ragged = half_product(512, 512, 512, 1);
    CHECK(ragged.SetFixSplit(24, 16) == -1);
    CHECK(ragged.GetTiling(tiling) == 0);
    CHECK(half_product(0, 16, 16, 1).GetTiling(tiling) == -1);
    auto narrow = half_product(512, 512, 512, 2);
    narrow.SetSingleRange(64, 64);
    CHECK(narrow.GetTiling(tiling) == -1);
}

TEST_CASE("every tiling is legal") {
    const davsim::test::TestDevice device;
    std::mt19937 random(7); // NOLINT(cert-msc51-cpp): the same cases each time
    const auto up_to = [&](int most) { return 1 + static_cast<int>(random() % most); };
    const auto extent = [&] { return up_to(2) == 1 ? up_to(1 << up_to(14)) : 16 * up_to(200); };
    const std::pair<mt::DataType, int> types[] = {{mt::DataType::DT_FLOAT16, 16},
                                                  {mt::DataType::DT_FLOAT, 32},
                                                  {mt::DataType::DT_INT8, 8},
                                                  {mt::DataType::DT_INT4, 4}};
    for (int round = 0; round < 400; ++round) {
        const int m = extent(), n = extent(), k = extent(), cores = up_to(48), l1 = 32768 * up_to(16),
                  l0c = 16384 * up_to(8);
        const auto [type, bits] = types[up_to(4) - 1];
        const bool bias = up_to(2) == 1;
        const int multiple = 16 * up_to(5);
        CAPTURE(m, n, k, cores, l1, l0c, bits, bias, multiple);
        auto search = half_product(m, n, k, cores);
        search.SetAType(mt::TPosition::GM, mt::CubeFormat::ND, type, up_to(2) == 1);
        search.SetBType(mt::TPosition::GM, mt::CubeFormat::ND, type, up_to(2) == 1);
        search.EnableBias(bias);
        search.SetBufferSpace(l1, l0c);
        search.SetAlignSplit(multiple, -1, -1);
        search.EnableMultiCoreSplitK(up_to(4) == 1);
        const TCubeTiling t = tiling_from(search);

        CHECK(t.usedCoreNum <= cores);
        CHECK(t.usedCoreNum == pieces_of(m, t.singleCoreM) * pieces_of(n, t.singleCoreN) * pieces_of(k, t.singleCoreK));
        CHECK((t.singleCoreM == m || t.singleCoreM % multiple == 0));
        CHECK((t.baseM % 16 == 0 && t.baseN % 16 == 0 && t.baseK % std::max(16, 256 / bits) == 0));
        const int a_bytes = t.baseM * t.baseK * bits / 8;
        const int b_bytes = t.baseN * t.baseK * bits / 8;
        CHECK(a_bytes * t.dbL0A <= 65536);
        CHECK(b_bytes * t.dbL0B <= 65536);
        CHECK(t.baseM * t.baseN * 4 * t.dbL0C <= l0c);
        CHECK(t.isBias * t.baseN * 4 <= 1024);
        CHECK(a_bytes * t.depthA1 + b_bytes * t.depthB1 + t.isBias * t.baseN * 4 <= l1);
        CHECK((t.depthA1 == t.stepM * t.stepKa || t.depthA1 == 2 * t.stepM * t.stepKa));
        CHECK((t.depthB1 == t.stepN * t.stepKb || t.depthB1 == 2 * t.stepN * t.stepKb));
        const int64_t a_loads = pieces_of(t.singleCoreK, int64_t{t.baseK} * t.stepKa);
        const int64_t b_loads = pieces_of(t.singleCoreK, int64_t{t.baseK} * t.stepKb);
        CHECK(std::max(a_loads, b_loads) % std::min(a_loads, b_loads) == 0);
    }
}

TEST_CASE("the search keeps whole a short M beside a long N, and an operand in L1") {
    const davsim::test::TestDevice device;
    mt::MultiCoreMatmulTiling wide = half_product(128, 7679, 128, 24);
    CHECK(tiling_from(wide).singleCoreM == 128);
    mt::MultiCoreMatmulTiling forced = half_product(512, 128, 128, 2);
    forced.SetFixSplit(128, 64, 128);
    CHECK(tiling_from(forced).singleCoreN == 64);
    mt::MultiCoreMatmulTiling small = half_product(64, 64, 64, 24);
    CHECK(tiling_from(small).singleCoreM < 64);
    small.SetAType(mt::TPosition::TSCM, mt::CubeFormat::NZ, mt::DataType::DT_FLOAT16);
    CHECK(tiling_from(small).singleCoreM == 64);
}

// Advice on the scalar unit and the Cube.
#include "model/advice/twins.h"

namespace davsim::test {
namespace {

/// Doubles 4096 values, `width` in each call; with a width of 0, on the scalar unit.
Kernel doubling(uint32_t width) {
    return {[=](const Tensors& tensors) {
        constexpr uint32_t count = 4096;
        const LocalTensor<float> x = local<float>(0, count);
        DataCopy(x, tensors.x, count);
        PipeBarrier<PIPE_ALL>();
        for (uint32_t at = 0; at < count; at += std::max(1U, width)) {
            width == 0 ? x.SetValue(at, 2 * x.GetValue(at)) : Muls(x[at], x[at], 2.0F, width);
        }
        PipeBarrier<PIPE_ALL>();
        DataCopy(tensors.z, x, count);
    }};
}

TEST_CASE("scalar-loop: elements") {
    CHECK_THAT(check_twins("scalar-loop", Bound, doubling(0), doubling(4096)), ContainsSubstring("GetValue"));
}
TEST_CASE("scalar-loop: short Vector calls") {
    CHECK_THAT(check_twins("scalar-loop", Bound, doubling(64), doubling(4096)), ContainsSubstring("one call"));
}

TEST_CASE("scalar-loop: the copies around the loop must still be issued") {
    const auto rows = [](bool on_scalar_unit) -> Kernel {
        return {[=](const Tensors& tensors) {
            const LocalTensor<float> x = local<float>(0, 8192);
            for (uint32_t row = 0; row < 1024; ++row) {
                DataCopy(x[row * 8], tensors.x[row * 128], 8);
            }
            PipeBarrier<PIPE_ALL>();
            for (uint32_t at = 0; at < (on_scalar_unit ? 8192 : 1); ++at) {
                on_scalar_unit ? x.SetValue(at, 2 * x.GetValue(at)) : Muls(x, x, 2.0F, 8192);
            }
        }};
    };
    const std::vector<std::string> slow_issue{"scalar.issue=100"};
    const LaunchFigures before = advised(rows(true), slow_issue);
    CHECK(advice_of(before, "scalar-loop")->speedup ==
          Approx(before.time_us / advised(rows(false), slow_issue).time_us).epsilon(0.2));
}

TEST_CASE("scalar-loop: not for short calls that depend on each other") {
    const auto steps = [](const Tensors&) {
        for (uint32_t step = 0; step < 200; ++step) {
            Muls(local<float>(step % 2 * 256, 64), local<float>((step + 1) % 2 * 256, 64), 2.0F, 64);
        }
    };
    CHECK(!advice_of(advised({steps}), "scalar-loop"));
}

TEST_CASE("cube-padding") {
    // 256 rows times one matrix, `rows` at a time.
    const auto product = [](uint16_t rows) -> Kernel {
        return {[=](const Tensors& tensors) {
                    const LocalTensor<float> a(TPosition::A2, 0, 16 * 128);
                    const LocalTensor<float> b(TPosition::B2, 0, 128 * 128);
                    const LocalTensor<float> c(TPosition::CO1, 0, 16 * 128);
                    LoadData(b, tensors.y, LoadData2DParams(0, 128, 1, 0, 0, false, 0));
                    for (uint32_t row = 0; row < 256; row += rows) {
                        LoadData(a, tensors.x[row * 128], LoadData2DParams(0, 16, 1, 0, 0, false, 0));
                        PipeBarrier<PIPE_ALL>();
                        Mmad(c, a, b, MmadParams(rows, 128, 128, 0, false, true));
                        PipeBarrier<PIPE_ALL>();
                        Fixpipe(tensors.z[row * 128], c, FixpipeParamsV220(128, rows, 16, 128, false));
                    }
                },
                1, MiB, KernelKind::CubeOnly};
    };
    check_twins("cube-padding", Bound, product(2), product(16));
}

TEST_CASE("scalar-loop: Matmul with small base blocks") {
    CHECK_THAT(check_twins("scalar-loop", Bound, matmul<CFG_MDL>(32, 8, 2), matmul<CFG_MDL>(128, 2, 2)),
               ContainsSubstring("baseM"));
}

} // namespace
} // namespace davsim::test

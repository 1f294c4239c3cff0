// Advice on what kernels do for each row.
#include "model/advice/twins.h"

namespace davsim::test {
namespace {

const std::vector<std::string> fast_memory{"paths.gm_to_ub=1024", "paths.ub_to_gm=1024",
                                           "transfer.vector_core_requests=512", "cores.count=1"};

/// Divides each of 32 rows by its sum, after multiplying it by weights.
struct Rows {
    uint32_t width = 4096;
    bool folds = false;
    bool reads_sum = true;
    bool reloads = false;

    void operator()(const Tensors& tensors) const {
        TPipe pipe;
        TQue<TPosition::VECIN, 1> xs;
        TQue<TPosition::VECIN, 1> weights;
        TQue<TPosition::VECOUT, 1> zs;
        TBuf<TPosition::VECCALC> scratch;
        pipe.InitBuffer(xs, 2, width * 4);
        pipe.InitBuffer(weights, 1, width * 4);
        pipe.InitBuffer(zs, 2, width * 4);
        pipe.InitBuffer(scratch, 2048);
        const LocalTensor<float> sum = scratch.Get<float>();
        LocalTensor<float> weight;
        for (uint32_t row = 0; row < 32; ++row) {
            LocalTensor<float> x = xs.AllocTensor<float>();
            DataCopy(x, tensors.x[row * width], width);
            xs.EnQue(x);
            if (reloads || row == 0) {
                weight = weights.AllocTensor<float>();
                DataCopy(weight, tensors.y, width);
                weights.EnQue(weight);
                weight = weights.DeQue<float>();
            }
            x = xs.DeQue<float>();
            LocalTensor<float> z = zs.AllocTensor<float>();
            Mul(z, x, weight, width);
            if (reloads || row == 31) {
                weights.FreeTensor(weight);
            }
            uint32_t left = width;
            for (; folds && left >= 1024; left /= 2) {
                Add(x, x, x[left / 2], left / 2);
            }
            if (reads_sum) {
                ReduceSum(sum, x, sum[128], left);
                Muls(z, z, sum.GetValue(0), width);
            } else {
                WholeReduceSum(sum[128], x, 64, left / 64, 1, 1, 8);
                WholeReduceSum(sum, sum[128], left / 64, 8, 1, 1, 0);
                Brcb(sum[64], sum, 1, {1, 8});
                Mul(z, z, sum[64], uint64_t{64}, width / 64, {1, 1, 0, 8, 8, 0});
            }
            xs.FreeTensor(x);
            zs.EnQue(z);
            z = zs.DeQue<float>();
            DataCopy(tensors.z[row * width], z, width);
            zs.FreeTensor(z);
        }
    }
};

TEST_CASE("long-reduction, and a grade that rises with the advice") {
    check_twins("long-reduction", Retimed, {Rows{}}, {Rows{.folds = true}}, fast_memory);
    const auto grade = [&](bool folds) {
        return advised({Rows{.folds = folds, .reads_sum = false}}, fast_memory).explanation.grades.at(0);
    };
    REQUIRE(grade(false).figure == "compute utilisation");
    CHECK(grade(true).value > grade(false).value);
}

TEST_CASE("long-reduction: in two stages of the kernel's own") {
    check_twins("long-reduction", Retimed, {Rows{.reads_sum = false}}, {Rows{.folds = true, .reads_sum = false}},
                fast_memory);
}

TEST_CASE("long-reduction: not for the sums of rows, of which the largest is wanted") {
    const auto largest_sum = [](const Tensors&) {
        for (int round = 0; round < 50; ++round) {
            WholeReduceSum(local<float>(32 * KiB, 64), local<float>(0, 4096), 64, 64, 1, 1, 8);
            WholeReduceMax(local<float>(64 * KiB, 8), local<float>(32 * KiB, 64), 64, 1, 1, 1, 8);
        }
    };
    CHECK(!advice_of(advised({largest_sum}), "long-reduction"));
}

TEST_CASE("Two changes are advised together where neither gains alone") {
    // The weights take as long to come as a row takes the Vector unit.
    const auto rows = [](bool folds, bool reloads) -> Kernel {
        return {[=](const Tensors& tensors) {
                    const LocalTensor<float> x = local<float>(64 * KiB, 8192);
                    const LocalTensor<float> sums = local<float>(128 * KiB, 128);
                    for (uint32_t row = 0; row < 200; ++row) {
                        if (reloads || row == 0) {
                            DataCopy(local<float>(0, 4096), tensors.y, 4096);
                            PipeBarrier<PIPE_MTE2>();
                        }
                        uint32_t left = 4096;
                        for (; folds && left >= 1024; left /= 2) {
                            Add(x, x, x[left / 2], left / 2);
                        }
                        WholeReduceSum(sums, x, 64, left / 64, 1, 1, 8);
                        WholeReduceSum(sums[64], sums, left / 64, 1, 1, 1, 8);
                    }
                },
                2};
    };
    const std::vector<std::string> slow_loads{"paths.gm_to_ub=53", "cores.count=1"};
    const double time_us = advised(rows(false, true), slow_loads).time_us;
    REQUIRE(time_us < 1.03 * advised(rows(true, true), slow_loads).time_us);
    REQUIRE(time_us < 1.03 * advised(rows(false, false), slow_loads).time_us);
    CHECK_THAT(check_twins("long-reduction", Retimed, rows(false, true), rows(true, false), slow_loads),
               ContainsSubstring("fold first") && ContainsSubstring("load them once"));
}

TEST_CASE("scalar-read") {
    check_twins("scalar-read", Bound, {Rows{.width = 1024}}, {Rows{.width = 1024, .reads_sum = false}});
}

TEST_CASE("reload") {
    check_twins("reload", Retimed, {Rows{.folds = true, .reads_sum = false, .reloads = true}},
                {Rows{.folds = true, .reads_sum = false}});
}

TEST_CASE("short-calls") {
    const auto chain = [](uint32_t rows_in_call) -> Kernel {
        return {[=](const Tensors& tensors) {
            const LocalTensor<float> x = local<float>(0, 4096);
            for (uint32_t tile = 0; tile < 4; ++tile) {
                DataCopy(x, tensors.x[tile * 4096], 4096);
                PipeBarrier<PIPE_ALL>();
                for (uint32_t step = 0; step < 256 / rows_in_call; ++step) {
                    Muls(x, x, 2.0F, 64 * rows_in_call);
                }
                PipeBarrier<PIPE_ALL>();
            }
        }};
    };
    check_twins("short-calls", Bound, chain(1), chain(64));
}

} // namespace
} // namespace davsim::test

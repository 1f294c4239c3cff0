// Each rule of advice on a kernel that has the problem, and on a twin that has taken the advice.
// `test_advice -s | grep predicted` lists the speed-ups.
#include <algorithm>

#include "common/base/units.h"
#include "common/config/load.h"
#include "model/analysis/simulation.h"
#include "model/check/races.h"
#include "runtime/api/support.h"

namespace davsim::test {
namespace {

using namespace AscendC;
using results::LaunchFigures;

/// x and y are its inputs, and z its output.
struct Tensors {
    GlobalTensor<float> x;
    GlobalTensor<float> y;
    GlobalTensor<float> z;
};

struct Kernel {
    std::function<void(Tensors)> body;
    uint32_t blocks = 1;
    uint64_t tensor_bytes = MiB;
    KernelKind kind = KernelKind::VectorOnly;
};

isa::Launch trace_of(const Kernel& kernel) {
    TestDevice device;
    const std::vector<float> zeros(kernel.tensor_bytes / sizeof(float));
    const Tensors tensors{global(device.upload(zeros)), global(device.upload(zeros)), global(device.upload(zeros))};
    isa::Launch launch = device.run([&] { kernel.body(tensors); }, kernel.blocks, kernel.kind);
    for (uint32_t site = 0; site < launch.sites.size(); ++site) {
        launch.sites[site] = {"kernel.asc", site};
    }
    REQUIRE(device.summary().empty());
    REQUIRE(check::find_races(launch).empty());
    return launch;
}

LaunchFigures advised(const Kernel& kernel, const std::vector<std::string>& changes = {}) {
    return analysis::Simulation(config::load_hardware(config::default_chip, changes), {.advice = true})
        .launch(trace_of(kernel));
}

const results::Advice* advice_of(const LaunchFigures& figures, const std::string& rule) {
    const auto advice = std::ranges::find(figures.explanation.advice, rule, &results::Advice::rule);
    return advice == figures.explanation.advice.end() ? nullptr : &*advice;
}

enum Kind { Retimed, Bound };

/// Returns the fix, for a closer look.
std::string check_twins(const std::string& rule, Kind kind, const Kernel& slow, const Kernel& fixed,
                        const std::vector<std::string>& changes = {}) {
    const LaunchFigures before = advised(slow, changes);
    const LaunchFigures after = advised(fixed, changes);
    const double real = before.time_us / after.time_us;
    const results::Advice* advice = advice_of(before, rule);
    const results::Advice* again = advice_of(after, rule);
    INFO(rule << ": predicted " << (advice ? advice->speedup : 0) << ", real " << real);
    REQUIRE(advice);
    INFO(advice->message << "; " << advice->fix);
    INFO((again ? "on the twin: " + again->message + " " + std::to_string(again->speedup) : ""));
    CHECK(!again);
    CHECK(real > 1.05);
    CHECK(!advice->locations.empty());
    CHECK(advice->is_upper_bound == (kind == Bound));
    CHECK((kind == Bound ? advice->speedup >= 0.999 * real : std::abs(advice->speedup / real - 1) <= 0.2));
    CHECK(std::ranges::is_sorted(before.explanation.advice, std::greater{}, [](const results::Advice& one) {
        return (one.speedup - 1) / (one.is_upper_bound ? 2 : 1);
    }));
    return advice->fix;
}

/// z = x + y through queues, with as many more operations as `steps` says.
struct QueuedAdd {
    uint32_t length = 128 * 1024; ///< Of each block
    uint32_t tile = 4096;
    uint8_t buffers = 2;
    unsigned steps = 1;
    uint32_t skew_bytes = 256; ///< Between the buffers of x and y
    bool barrier = false;
    bool bypass = false;

    void operator()(Tensors tensors) const { run(tensors, GetBlockIdx() * length, length); }

    void run(Tensors tensors, uint32_t first, uint32_t count) const {
        TPipe pipe;
        TQue<TPosition::VECIN, 1> xs;
        TQue<TPosition::VECIN, 1> ys;
        TQue<TPosition::VECOUT, 1> zs;
        TBuf<TPosition::VECCALC> skew;
        pipe.InitBuffer(xs, buffers, tile * 4);
        pipe.InitBuffer(skew, 512 + skew_bytes);
        pipe.InitBuffer(ys, buffers, tile * 4);
        pipe.InitBuffer(zs, buffers, tile * 4);
        if (bypass) {
            tensors.x.SetL2CacheHint(CacheMode::CACHE_MODE_DISABLE);
            tensors.y.SetL2CacheHint(CacheMode::CACHE_MODE_DISABLE);
        }
        for (uint32_t at = first; at < first + count; at += tile) {
            LocalTensor<float> x = xs.AllocTensor<float>();
            LocalTensor<float> y = ys.AllocTensor<float>();
            DataCopy(x, tensors.x[at], tile);
            DataCopy(y, tensors.y[at], tile);
            xs.EnQue(x);
            ys.EnQue(y);
            x = xs.DeQue<float>();
            y = ys.DeQue<float>();
            LocalTensor<float> z = zs.AllocTensor<float>();
            for (unsigned step = 0; step < steps; ++step) {
                Add(z, x, y, tile);
            }
            zs.EnQue(z);
            xs.FreeTensor(x);
            ys.FreeTensor(y);
            z = zs.DeQue<float>();
            DataCopy(tensors.z[at], z, tile);
            zs.FreeTensor(z);
            if (barrier) {
                PipeBarrier<PIPE_ALL>();
            }
        }
    }
};

template <HardEvent event>
[[gnu::always_inline]] inline void hand_over(int id = 0) {
    SetFlag<event>(id);
    WaitFlag<event>(id);
}

/// z = exp(x) in plain buffers, ordered by barriers if there are no `buffers` to guard with flags.
Kernel plain_exp(uint32_t buffers) {
    return {[=](const Tensors& tensors) {
        constexpr uint32_t tile = 8192;
        constexpr uint32_t tiles = 32;
        for (uint32_t round = 0; round < tiles; ++round) {
            const uint32_t id = round % std::max(1U, buffers);
            const LocalTensor<float> x = local<float>(id * tile * 4, tile);
            const LocalTensor<float> z = local<float>(64 * KiB + id * tile * 4, tile);
            const bool is_reused = buffers != 0 && round >= buffers;
            const bool will_be_reused = buffers != 0 && round + buffers < tiles;
            is_reused ? WaitFlag<HardEvent::V_MTE2>(id) : void();
            DataCopy(x, tensors.x[round * tile], tile);
            buffers == 0 ? PipeBarrier<PIPE_ALL>() : hand_over<HardEvent::MTE2_V>(id);
            is_reused ? WaitFlag<HardEvent::MTE3_V>(id) : void();
            Exp(z, x, tile);
            will_be_reused ? SetFlag<HardEvent::V_MTE2>(id) : void();
            Exp(z, z, tile);
            buffers == 0 ? PipeBarrier<PIPE_ALL>() : hand_over<HardEvent::V_MTE3>(id);
            DataCopy(tensors.z[round * tile], z, tile);
            will_be_reused ? SetFlag<HardEvent::MTE3_V>(id) : void();
            buffers == 0 ? PipeBarrier<PIPE_ALL>() : void();
        }
    }};
}

/// Loads `rows` pieces, `rows_per_copy` in each call, over and over into one buffer.
Kernel load_rows(uint32_t rows, uint32_t rows_per_copy, uint32_t row_bytes, uint32_t pitch_bytes) {
    return {[=](const Tensors& tensors) {
                const uint32_t padded = round_up(row_bytes, 32U);
                const uint32_t rows_in_ub = 128 * KiB / padded / rows_per_copy * rows_per_copy;
                for (uint32_t row = 0; row < rows; row += rows_per_copy) {
                    if (row % rows_in_ub == 0) {
                        PipeBarrier<PIPE_MTE2>();
                    }
                    DataCopyPad(local<float>(row % rows_in_ub * padded, rows_per_copy * padded / 4),
                                tensors.x[row * pitch_bytes / 4],
                                {rows_per_copy, row_bytes, pitch_bytes - row_bytes, 0, 0}, {});
                }
            },
            1, uint64_t{rows} * pitch_bytes};
}

/// Eight blocks read 2 MiB of x four times, a piece at a time.
Kernel reread(uint32_t piece_bytes, bool bypass = false) {
    return {[=](Tensors tensors) {
                constexpr uint32_t tile_bytes = 32 * KiB;
                if (bypass) {
                    tensors.x.SetL2CacheHint(CacheMode::CACHE_MODE_DISABLE);
                }
                for (uint32_t piece = 0; piece < 2 * MiB; piece += piece_bytes) {
                    for (int pass = 0; pass < 4; ++pass) {
                        for (uint32_t at = GetBlockIdx() * tile_bytes; at < piece_bytes; at += 8 * tile_bytes) {
                            DataCopy(local<float>(0, tile_bytes / 4), tensors.x[(piece + at) / 4], tile_bytes / 4);
                            PipeBarrier<PIPE_MTE2>();
                        }
                    }
                }
            },
            8, 2 * MiB};
}

const std::vector<std::string> fast_memory{"paths.gm_to_ub=1024", "paths.ub_to_gm=1024",
                                           "transfer.vector_core_requests=512", "cores.count=1"};
const std::vector<std::string> small_l2{"l2.size=1MiB", "dram.bandwidth=200GB/s"};

TEST_CASE("double-buffer: queues") {
    CHECK_THAT(check_twins("double-buffer", Retimed, {QueuedAdd{.buffers = 1, .steps = 6}}, {QueuedAdd{.steps = 6}}),
               ContainsSubstring("InitBuffer(queue, 2") && !ContainsSubstring("halve"));
}

TEST_CASE("double-buffer: buffers that would not fit") {
    CHECK_THAT(check_twins("double-buffer", Bound,
                           {QueuedAdd{.length = 120 * 2048, .tile = 12288, .buffers = 1, .steps = 12}},
                           {QueuedAdd{.length = 120 * 2048, .tile = 6144, .steps = 12}}),
               ContainsSubstring("of UB, which has 192 KiB, so halve the tile"));
}

TEST_CASE("double-buffer: flags") { check_twins("double-buffer", Retimed, plain_exp(1), plain_exp(2)); }
TEST_CASE("double-buffer: barriers") { check_twins("double-buffer", Retimed, plain_exp(0), plain_exp(2)); }

TEST_CASE("double-buffer: a load behind a scalar wait") {
    const auto normalise = [](uint32_t ahead) -> Kernel {
        return {[=](const Tensors& tensors) {
            constexpr uint32_t width = 4096;
            constexpr uint32_t rows = 32;
            TPipe pipe;
            TQue<TPosition::VECIN, 2> queue;
            pipe.InitBuffer(queue, 2, width * 4);
            for (uint32_t row = 0; row < rows + ahead; ++row) {
                if (row < rows) {
                    const LocalTensor<float> x = queue.AllocTensor<float>();
                    DataCopy(x, tensors.x[row * width], width);
                    queue.EnQue(x);
                }
                if (row >= ahead) {
                    LocalTensor<float> x = queue.DeQue<float>();
                    Exp(x, x, width);
                    Exp(x, x, width);
                    hand_over<HardEvent::V_S>();
                    Muls(x, x, x.GetValue(0), width);
                    queue.FreeTensor(x);
                }
            }
        }};
    };
    CHECK_THAT(check_twins("double-buffer", Retimed, normalise(0), normalise(1)), ContainsSubstring("a round ahead"));
}

TEST_CASE("barrier: among queues") {
    check_twins("barrier", Retimed, {QueuedAdd{.steps = 6, .barrier = true}}, {QueuedAdd{.steps = 6}});
}

TEST_CASE("barrier: the trial keeps the order that the data need") {
    check_twins("barrier", Retimed, plain_exp(0), plain_exp(1));
}

TEST_CASE("small-transfers: tiles") {
    const uint8_t buffers = GENERATE(1, 2);
    CHECK_THAT(check_twins("small-transfers", Retimed, {QueuedAdd{.tile = 64, .buffers = buffers}},
                           {QueuedAdd{.buffers = buffers}}),
               ContainsSubstring("64 times as large"));
}

TEST_CASE("small-transfers: a copy for each row") {
    CHECK_THAT(check_twins("small-transfers", Retimed, load_rows(2048, 1, 256, 512), load_rows(2048, 512, 256, 512)),
               ContainsSubstring("blockCount"));
}

/// Gathers 1024 rows of 256 B from all over x into z, `rows_per_tile` at a time.
Kernel look_up(uint32_t rows_per_tile) {
    return {[=](const Tensors& tensors) {
        constexpr uint32_t width = 64;
        TPipe pipe;
        TQueBind<TPosition::VECIN, TPosition::VECOUT, 1> tiles;
        pipe.InitBuffer(tiles, 2, rows_per_tile * width * 4);
        std::mt19937 random(1);
        for (uint32_t first = 0; first < 1024; first += rows_per_tile) {
            LocalTensor<float> tile = tiles.AllocTensor<float>();
            for (uint32_t row = 0; row < rows_per_tile; ++row) {
                DataCopy(tile[row * width], tensors.x[random() % 4096 * width], width);
            }
            tiles.EnQue(tile);
            tile = tiles.DeQue<float>();
            DataCopy(tensors.z[first * width], tile, rows_per_tile * width);
            tiles.FreeTensor(tile);
        }
    }};
}

TEST_CASE("small-transfers: the rows of a look-up stay apart in a larger tile") {
    CHECK_THAT(check_twins("small-transfers", Retimed, look_up(1), look_up(64)),
               ContainsSubstring("64 times as large"));
}

/// Stores the sum of each of 256 rows.
Kernel row_sums(uint32_t width, uint32_t rows_per_tile) {
    return {[=](const Tensors& tensors) {
        TPipe pipe;
        TQue<TPosition::VECIN, 1> xs;
        TQue<TPosition::VECOUT, 1> sums;
        pipe.InitBuffer(xs, 2, rows_per_tile * width * 4);
        pipe.InitBuffer(sums, 2, rows_per_tile * 4);
        for (uint32_t first = 0; first < 256; first += rows_per_tile) {
            LocalTensor<float> x = xs.AllocTensor<float>();
            DataCopy(x, tensors.x[first * width], rows_per_tile * width);
            xs.EnQue(x);
            x = xs.DeQue<float>();
            LocalTensor<float> sum = sums.AllocTensor<float>();
            for (uint32_t row = 0; row < rows_per_tile; ++row) {
                WholeReduceSum(sum[row], x[row * width], 64, 1, 1, 1, 8);
            }
            xs.FreeTensor(x);
            sums.EnQue(sum);
            sum = sums.DeQue<float>();
            DataCopyPad(tensors.z[first], sum, {1, rows_per_tile * 4, 0, 0, 0});
            sums.FreeTensor(sum);
        }
    }};
}

TEST_CASE("small-transfers: a row's one result is not the tile, and each row keeps its reduction") {
    CHECK_THAT(check_twins("small-transfers", Retimed, row_sums(64, 1), row_sums(64, 64)),
               ContainsSubstring("several rows in each round, so that such a copy moves 16 KiB"));
}

TEST_CASE("small-transfers: not for copies that need their one stride themselves") {
    const auto columns = [](const Tensors& tensors) {
        for (uint32_t column = 0; column < 64; ++column) {
            DataCopy(local<float>(column * 128, 32), tensors.x[column * 16], DataCopyParams(4, 1, 255, 0));
        }
    };
    CHECK(!advice_of(advised({columns}), "small-transfers"));
}

TEST_CASE("misaligned-transfers") {
    CHECK_THAT(
        check_twins("misaligned-transfers", Retimed, load_rows(1024, 32, 1000, 1000), load_rows(1024, 32, 1000, 1024)),
        ContainsSubstring("pad them to 1024 B"));
}

TEST_CASE("strided-access") {
    CHECK_THAT(check_twins("strided-access", Bound, load_rows(8192, 2048, 4, 256), load_rows(1, 1, 4 * 8192, 4 * 8192)),
               ContainsSubstring("a tensor of their own"));
}

TEST_CASE("bank-conflict") {
    CHECK_THAT(
        check_twins("bank-conflict", Retimed, {QueuedAdd{.steps = 16, .skew_bytes = 0}}, {QueuedAdd{.steps = 16}}),
        ContainsSubstring("leave 256 B free before"));
}

TEST_CASE("bank-conflict: in place") {
    const auto accumulate = [](uint32_t source_address) -> Kernel {
        return {[=](const Tensors&) {
            for (int round = 0; round < 50; ++round) {
                Add(local<float>(0, 4096), local<float>(0, 4096), local<float>(source_address, 4096), 4096);
            }
        }};
    };
    CHECK_THAT(check_twins("bank-conflict", Retimed, accumulate(16 * KiB + 256), accumulate(64 * KiB + 256)),
               ContainsSubstring("49152 B free before"));
}

TEST_CASE("bank-conflict: two operands in one buffer") {
    const auto halves = [](uint32_t second) -> Kernel {
        return {[=](const Tensors&) {
            const LocalTensor<float> x = local<float>(0, 16384);
            for (int round = 0; round < 50; ++round) {
                Add(local<float>(64 * KiB, 4096), x, x[second], 4096);
            }
        }};
    };
    CHECK_THAT(check_twins("bank-conflict", Retimed, halves(4096), halves(4096 + 64)),
               ContainsSubstring("256 B free before the operand of Add that starts at byte 16384"));
}

TEST_CASE("bank-conflict: the gain is that of the gaps that are named, also in a full UB") {
    // Only the first Add can be helped: the second works on the halves of what the first has written.
    const auto fill = [](uint32_t gap_bytes) -> Kernel {
        return {[=](const Tensors&) {
            TPipe pipe;
            TBuf<TPosition::VECCALC> xs;
            TBuf<TPosition::VECCALC> ys;
            TBuf<TPosition::VECCALC> zs;
            pipe.InitBuffer(xs, 64 * KiB + gap_bytes);
            pipe.InitBuffer(ys, 64 * KiB);
            pipe.InitBuffer(zs, 64 * KiB - gap_bytes);
            const uint32_t tile = (64 * KiB - gap_bytes) / 4;
            const LocalTensor<float> z = zs.Get<float>();
            for (int round = 0; round < 50; ++round) {
                Add(z, xs.Get<float>(), ys.Get<float>(), tile);
                Add(z, z, z[4096], 4096);
            }
        }};
    };
    CHECK_THAT(check_twins("bank-conflict", Retimed, fill(0), fill(256)),
               ContainsSubstring("256 B smaller, and the tile with it"));
    CHECK(advice_of(advised(fill(0)), "bank-conflict")->speedup ==
          Approx(advised(fill(0)).time_us / advised(fill(256)).time_us).epsilon(0.02));
}

TEST_CASE("bank-conflict: a stride") {
    const auto columns = [](uint8_t stride) -> Kernel {
        return {[=](const Tensors&) {
            for (int round = 0; round < 50; ++round) {
                Abs(local<float>(64 * KiB, 8192), local<float>(0, 8192), uint64_t{64}, 16, {1, stride, 8, 1});
            }
        }};
    };
    CHECK_THAT(check_twins("bank-conflict", Retimed, columns(16), columns(17)), ContainsSubstring("is 17 and not 16"));
}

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

TEST_CASE("same-address") {
    const auto results = [](uint32_t block_pitch) -> Kernel {
        return {[=](const Tensors& tensors) {
                    Duplicate(local<float>(0, 8), 1.0F, 8);
                    PipeBarrier<PIPE_ALL>();
                    for (uint32_t round = 0; round < 100; ++round) {
                        DataCopy(tensors.z[GetBlockIdx() * block_pitch], local<float>(0, 8), 8);
                        PipeBarrier<PIPE_MTE3>();
                    }
                },
                16};
    };
    CHECK_THAT(check_twins("same-address", Bound, results(8), results(128)),
               ContainsSubstring("collect their results"));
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

TEST_CASE("No advice asks for smaller tiles beside one that asks for larger") {
    for (const char* ub : {"ub.size=16KiB", "ub.size=24KiB", "ub.size=32KiB"}) {
        std::string fixes;
        for (const results::Advice& advice :
             advised({QueuedAdd{.tile = 1024, .buffers = 1}}, {ub}).explanation.advice) {
            fixes += advice.fix;
        }
        CHECK((fixes.find("halve the tile") == std::string::npos || fixes.find("several rows") == std::string::npos));
        CHECK_THAT(fixes, ContainsSubstring("tile") || ContainsSubstring("two buffers"));
    }
}

TEST_CASE("l2-thrash") { check_twins("l2-thrash", Bound, reread(2 * MiB), reread(512 * KiB), small_l2); }

TEST_CASE("l2-bypass: inputs that are read once") {
    check_twins("l2-bypass", Retimed, {QueuedAdd{.length = 24 * 1024}, 8},
                {QueuedAdd{.length = 24 * 1024, .bypass = true}, 8}, small_l2);
}

TEST_CASE("l2-bypass: an input that is read again") {
    CHECK_THAT(check_twins("l2-bypass", Retimed, reread(512 * KiB, true), reread(512 * KiB), small_l2),
               ContainsSubstring("remove"));
}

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

TEST_CASE("idle-cores") {
    check_twins("idle-cores", Bound, {QueuedAdd{.length = 96 * 4096, .steps = 100}, 2, 3 * MiB},
                {QueuedAdd{.length = 4 * 4096, .steps = 100}, 48, 3 * MiB});
}

TEST_CASE("idle-cores: each block pays for its own set-up") {
    const auto set_up = [](uint32_t blocks) -> Kernel {
        return {[=](const Tensors& tensors) {
                    for (uint32_t field = 0; field < 8; ++field) {
                        tensors.y.GetValue(field * 1024);
                    }
                    QueuedAdd{.length = 32 * 1024 / blocks, .tile = 1024, .steps = 4}(tensors);
                },
                blocks};
    };
    const std::vector<std::string> eight_cores{"cores.count=4"};
    const LaunchFigures before = advised(set_up(1), eight_cores);
    CHECK(advice_of(before, "idle-cores")->speedup ==
          Approx(before.time_us / advised(set_up(8), eight_cores).time_us).epsilon(0.2));
}

TEST_CASE("idle-cores: many short blocks") {
    check_twins("idle-cores", Bound, {QueuedAdd{.length = 4096}, 64}, {QueuedAdd{.length = 32 * 4096}, 2},
                {"cores.count=1"});
}

TEST_CASE("imbalance") {
    const QueuedAdd add{.length = 16 * 4096, .steps = 16};
    const auto uneven = [&](const Tensors& tensors) {
        add.run(tensors, GetBlockIdx() * 8 * 4096, (GetBlockIdx() == 3 ? 40 : 8) * 4096);
    };
    check_twins("imbalance", Bound, {uneven, 4}, {add, 4});
}

TEST_CASE("imbalance: not for a small gain that needs split tiles") {
    const auto shares = [](uint32_t first_tiles, uint32_t other_tiles) -> Kernel {
        return {[=](const Tensors& tensors) {
                    QueuedAdd{.steps = 64}.run(tensors, GetBlockIdx() * 16 * 4096,
                                               (GetBlockIdx() == 0 ? first_tiles : other_tiles) * 4096);
                },
                4};
    };
    CHECK(!advice_of(advised(shares(6, 5)), "imbalance"));
    CHECK(advice_of(advised(shares(2, 1)), "imbalance"));
    CHECK_THAT(advice_of(advised(shares(16, 13)), "imbalance")->fix, !ContainsSubstring("split"));
}

TEST_CASE("imbalance: a last round of blocks that fills few cores") {
    check_twins("imbalance", Bound, {QueuedAdd{.length = 8 * 4096, .steps = 16}, 5},
                {QueuedAdd{.length = 10 * 4096, .steps = 16}, 4}, {"cores.count=2"});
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

/// 256 x 256 x 1024 in halves. L1 holds `buffers` loads of each operand, and a load is `step` base blocks along K.
template <const MatmulConfig& config>
Kernel matmul(int base, int step, int buffers) {
    return {[=](const Tensors& tensors) {
                TCubeTiling t;
                t.M = t.singleCoreM = t.N = t.singleCoreN = 256;
                t.Ka = t.Kb = t.singleCoreK = 1024;
                t.baseM = t.baseN = t.baseK = base;
                t.stepM = t.stepN = t.dbL0C = 1;
                t.stepKa = t.stepKb = step;
                t.depthA1 = t.depthB1 = step * buffers;
                t.dbL0A = t.dbL0B = 2;
                using Operand = MatmulType<TPosition::GM, CubeFormat::ND, half>;
                using Result = MatmulType<TPosition::GM, CubeFormat::ND, float>;
                Matmul<Operand, Operand, Result, Result, config> mm;
                mm.Init(&t);
                mm.SetTensorA(tensors.x.ReinterpretCast<half>());
                mm.SetTensorB(tensors.y.ReinterpretCast<half>());
                mm.IterateAll(tensors.z);
                mm.End();
            },
            1, MiB, KernelKind::CubeOnly};
}

TEST_CASE("double-buffer: Matmul with one block in L1") {
    CHECK_THAT(check_twins("double-buffer", Bound, matmul<CFG_NORM>(128, 1, 1), matmul<CFG_MDL>(128, 2, 2)),
               ContainsSubstring("CFG_MDL"));
}

TEST_CASE("scalar-loop: Matmul with small base blocks") {
    CHECK_THAT(check_twins("scalar-loop", Bound, matmul<CFG_MDL>(32, 8, 2), matmul<CFG_MDL>(128, 2, 2)),
               ContainsSubstring("baseM"));
}

TEST_CASE("A kernel at a limit is told so, and gets no advice") {
    const LaunchFigures figures =
        advised({QueuedAdd{.length = 16 * 1024, .tile = 1024, .buffers = 1}, 16}, {"dram.bandwidth=20GB/s"});
    CHECK_THAT(figures.explanation.at_limit, ContainsSubstring("DRAM"));
    CHECK(figures.explanation.advice.empty());
}

TEST_CASE("A launch keeps its figures when the search for its advice is stopped") {
    const config::Hardware hardware = config::load_hardware(config::default_chip, {"l2.latency=500ns"});
    const isa::Launch launch = trace_of({QueuedAdd{.length = 256 * 1024, .tile = 8, .buffers = 1}});
    // The pass that counts is the first half.
    analysis::Simulation simulation(hardware, {.advice = true, .progress = [](double done) {
                                                   if (done > 0.5) {
                                                       throw std::runtime_error("stopped");
                                                   }
                                               }});
    REQUIRE_THROWS_WITH(simulation.launch(launch), "stopped");
    CHECK(simulation.take_unadvised().value().time_us == analysis::Simulation(hardware).launch(launch).time_us);
    CHECK(!simulation.take_unadvised());
}

TEST_CASE("Trials start from the L2 that the launch found, and leave it as the launch did") {
    const config::Hardware hardware = config::load_hardware();
    const isa::Launch single = trace_of(plain_exp(1));
    const isa::Launch doubled = trace_of(plain_exp(2));
    analysis::Simulation with_advice(hardware, {.advice = true});
    analysis::Simulation plain(hardware);
    analysis::Simulation fixed(hardware);
    for (const char* l2 : {"cold", "warm"}) {
        CAPTURE(l2);
        const LaunchFigures figures = with_advice.launch(single);
        CHECK(figures.time_us == plain.launch(single).time_us);
        CHECK(advice_of(figures, "double-buffer")->speedup ==
              Approx(figures.time_us / fixed.launch(doubled).time_us).epsilon(0.03));
    }
}

TEST_CASE("Hundreds of launches of a kernel are tried a few times, and all get the advice") {
    const isa::Launch launch = trace_of({QueuedAdd{.length = 32 * 1024, .buffers = 1, .steps = 3}});
    analysis::Simulation simulation(config::load_hardware(), {.advice = true});
    unsigned with_advice = 0;
    for (int round = 0; round < 100; ++round) {
        with_advice += advice_of(simulation.launch(launch), "double-buffer") ? 1 : 0;
    }
    CHECK(with_advice == 100);

    // Past the limit, a launch that is like none before gets bounds alone, unless it is much larger.
    CHECK(!advice_of(simulation.launch(trace_of({QueuedAdd{.length = 48 * 1024, .buffers = 1, .steps = 3}})),
                     "double-buffer"));
    CHECK(advice_of(simulation.launch(trace_of({QueuedAdd{.buffers = 1, .steps = 3}})), "double-buffer"));
}

} // namespace
} // namespace davsim::test

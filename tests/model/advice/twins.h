// Runs a rule of advice on a kernel that has the problem, and on a twin that has taken the advice.
// `test_advice -s | grep predicted` lists the speed-ups.
#pragma once

#include <algorithm>

#include "common/base/units.h"
#include "common/config/load.h"
#include "model/analysis/simulation.h"
#include "model/check/races.h"
#include "runtime/api/support.h"

namespace davsim::test {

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

inline isa::Launch trace_of(const Kernel& kernel) {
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

inline LaunchFigures advised(const Kernel& kernel, const std::vector<std::string>& changes = {}) {
    return analysis::Simulation(config::load_hardware(config::default_chip, changes), {.advice = true})
        .launch(trace_of(kernel));
}

inline const results::Advice* advice_of(const LaunchFigures& figures, const std::string& rule) {
    const auto advice = std::ranges::find(figures.explanation.advice, rule, &results::Advice::rule);
    return advice == figures.explanation.advice.end() ? nullptr : &*advice;
}

enum Kind { Retimed, Bound };

/// Returns the fix, for a closer look.
inline std::string check_twins(const std::string& rule, Kind kind, const Kernel& slow, const Kernel& fixed,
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
inline Kernel plain_exp(uint32_t buffers) {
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

} // namespace davsim::test

// Advice on pipes that take turns.
#include "model/advice/twins.h"

namespace davsim::test {
namespace {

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

/// Scales each of 32 rows by a value that the scalar unit reads from it, and loads rows `ahead` rounds early.
Kernel normalise(uint32_t ahead, uint8_t buffers = 2) {
    return {[=](const Tensors& tensors) {
        constexpr uint32_t width = 4096;
        constexpr uint32_t rows = 32;
        TPipe pipe;
        TQue<TPosition::VECIN, 2> queue;
        pipe.InitBuffer(queue, buffers, width * 4);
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
}

TEST_CASE("double-buffer: a load behind a scalar wait") {
    const uint8_t buffers = GENERATE(2, 1);
    CHECK_THAT(check_twins("double-buffer", Retimed, normalise(0, buffers), normalise(1)),
               ContainsSubstring("a round ahead"));
}

TEST_CASE("double-buffer: an early load with no room for its buffer gives a bound") {
    const LaunchFigures figures = advised(normalise(0, 1), {"ub.size=24KiB"});
    const results::Advice* advice = advice_of(figures, "double-buffer");
    REQUIRE(advice);
    CHECK(advice->is_upper_bound);
    CHECK_THAT(advice->fix, ContainsSubstring("a round ahead") && ContainsSubstring("halve the tile"));
}

TEST_CASE("double-buffer: an early load takes a trial, or gives a bound where the trace is too long to copy") {
    const isa::Launch launch = trace_of(normalise(0));
    const auto advised_within = [&](uint64_t memory_bytes) {
        const LaunchFigures figures =
            analysis::Simulation(config::load_hardware(), {.advice = true, .memory_limit = {memory_bytes}})
                .launch(launch);
        const results::Advice* advice = advice_of(figures, "double-buffer");
        REQUIRE(advice);
        return *advice;
    };
    const results::Advice tried = advised_within(GiB);
    const results::Advice bound = advised_within(KiB);
    CHECK(!tried.is_upper_bound);
    CHECK(bound.is_upper_bound);
    CHECK(bound.fix == tried.fix);
    CHECK(bound.speedup >= tried.speedup);

    // Once a kernel's trials are used up, a launch that is like none before gets no such advice.
    analysis::Simulation simulation(config::load_hardware(), {.advice = true});
    for (int round = 0; round < 12; ++round) {
        simulation.launch(trace_of({QueuedAdd{.length = (8U + round) * 4096}}));
    }
    CHECK(!advice_of(simulation.launch(launch), "double-buffer"));
}

TEST_CASE("barrier: among queues") {
    check_twins("barrier", Retimed, {QueuedAdd{.steps = 6, .barrier = true}}, {QueuedAdd{.steps = 6}});
}

TEST_CASE("barrier: the trial keeps the order that the data need") {
    check_twins("barrier", Retimed, plain_exp(0), plain_exp(1));
}

TEST_CASE("double-buffer: Matmul with one block in L1") {
    CHECK_THAT(check_twins("double-buffer", Bound, matmul<CFG_NORM>(128, 1, 1), matmul<CFG_MDL>(128, 2, 2)),
               ContainsSubstring("CFG_MDL"));
}

} // namespace
} // namespace davsim::test

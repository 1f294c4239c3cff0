// Advice on how work is shared among the cores.
#include "model/advice/twins.h"

namespace davsim::test {
namespace {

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

} // namespace
} // namespace davsim::test

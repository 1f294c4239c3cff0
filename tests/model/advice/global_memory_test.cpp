// Advice on L2, and on addresses that cores share.
#include "model/advice/twins.h"

namespace davsim::test {
namespace {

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

const std::vector<std::string> small_l2{"l2.size=1MiB", "dram.bandwidth=200GB/s"};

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

TEST_CASE("l2-thrash") { check_twins("l2-thrash", Bound, reread(2 * MiB), reread(512 * KiB), small_l2); }

TEST_CASE("l2-bypass: inputs that are read once") {
    check_twins("l2-bypass", Retimed, {QueuedAdd{.length = 24 * 1024}, 8},
                {QueuedAdd{.length = 24 * 1024, .bypass = true}, 8}, small_l2);
}

TEST_CASE("l2-bypass: an input that is read again") {
    CHECK_THAT(check_twins("l2-bypass", Retimed, reread(512 * KiB, true), reread(512 * KiB), small_l2),
               ContainsSubstring("remove"));
}

} // namespace
} // namespace davsim::test

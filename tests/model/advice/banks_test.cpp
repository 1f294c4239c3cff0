// Advice on conflicts in UB's banks.
#include "model/advice/twins.h"

namespace davsim::test {
namespace {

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

} // namespace
} // namespace davsim::test

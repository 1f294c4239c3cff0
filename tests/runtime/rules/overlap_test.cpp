#include <map>

#include "runtime/execute/rules/table.h"
#include "runtime/rules/support.h"

using namespace AscendC;
using davsim::execute::InPlace;
using davsim::test::clean;
using davsim::test::findings_of;
using davsim::test::local;

namespace {

constexpr std::string_view warning = "warning:overlap";
constexpr std::string_view error = "error:overlap";

template <typename T = float>
LocalTensor<T> from(uint32_t floats) {
    return local<T>(floats * sizeof(float), 4096);
}
constexpr uint32_t elsewhere = 8192;

} // namespace

TEST_CASE("an element-wise instruction may work in place, or on whole repeats that it has not yet written") {
    const auto shifted = [](uint32_t to, uint32_t source, int32_t count) {
        return findings_of([=] { Adds(from(to), from(source), 0.5F, count); });
    };
    CHECK(shifted(0, 0, 512) == clean);
    CHECK(shifted(512, 0, 512) == clean);
    CHECK(shifted(0, 64, 512) == clean);
    CHECK(shifted(504, 0, 512) == error);
    CHECK(shifted(64, 0, 512) == error);
    CHECK(shifted(8, 0, 65) == error);
    CHECK(shifted(8, 0, 64) == warning);
    CHECK(shifted(0, 8, 512) == warning);
    CHECK(shifted(8, 0, 8) == clean);
}

TEST_CASE("operands that interleave do not overlap") {
    CHECK(findings_of([] { Abs(from(8), from(0), 64, 4, {2, 2, 16, 16}); }) == clean);
    CHECK(findings_of([] { Abs(from(16), from(0), 64, 4, {2, 2, 16, 16}); }) == error);
}

TEST_CASE("only some instructions accumulate, and only in their second source") {
    using Binary = void (*)(const LocalTensor<float>&, const LocalTensor<float>&, const LocalTensor<float>&,
                            const BinaryRepeatParams&);
#define BINARY(Name) {#Name, [](auto& d, auto& a, auto& b, auto& strides) { Name(d, a, b, 64, 4, strides); }}
    const std::map<std::string_view, Binary> calls{BINARY(Add), BINARY(Sub),     BINARY(Mul),     BINARY(Max),
                                                   BINARY(Min), BINARY(AddRelu), BINARY(SubRelu), BINARY(Div)};
#undef BINARY
    for (const auto& [name, call] : calls) {
        CAPTURE(name);
        const bool accumulates = davsim::execute::in_place_rule(davsim::execute::instruction_overlap_rows(), name,
                                                                InPlace::Allowed) == InPlace::Accumulates;
        CHECK(accumulates == (name != "Div"));
        const std::string as_second =
            findings_of([&, call = call] { call(from(0), from(64), from(0), {1, 1, 1, 0, 8, 0}); });
        CHECK(as_second == (accumulates ? clean : error));
        CHECK(findings_of([&, call = call] {
                  call(from(0), from(0), from(64), {1, 1, 1, 0, 0, 8});
              }).ends_with("overlap"));
    }
    CHECK(findings_of([] { Add(from(64), from(64), from(0), 64, 7, {}); }) == error);
}

TEST_CASE("a repeat that reads what an earlier one left unchanged is a warning") {
    CHECK(findings_of([] { Copy(from(0), from(0), 64, 4, {1, 1, 8, 0}); }) == warning);
}

TEST_CASE("values that hide an overlap at first do not hide it for good") {
    CHECK(findings_of([] {
              for (int round = 0; round < 64; ++round) {
                  Adds(from(0), from(0), round < 20 ? 0.0F : 1.0F, 64, 2, {1, 1, 0, 0});
              }
          }) == "warning:overlap error:overlap");
}

TEST_CASE("a Cast may narrow in place, but not widen") {
    CHECK(findings_of([] { Cast(from<half>(0), from(0), RoundMode::CAST_NONE, 1024); }) == clean);
    CHECK(findings_of([] { Cast(from(0), from<half>(0), RoundMode::CAST_NONE, 1024); }) == error);
    CHECK(findings_of([] { Cast(from(0), from<half>(0), RoundMode::CAST_NONE, 64); }) == warning);
    CHECK(findings_of([] { Cast(from(0), from<half>(512), RoundMode::CAST_NONE, 1024); }) == warning);
    CHECK(findings_of([] { Cast(from(0), from<half>(1024), RoundMode::CAST_NONE, 1024); }) == clean);
}

TEST_CASE("reductions and comparisons may work in place") {
    CHECK(findings_of([] {
              WholeReduceSum(from(0), from(0), 64, 32, 1, 1, 8);
              BlockReduceMax(from(0), from(0), 32, 64, 1, 1, 8);
              ReduceSum(from(0), from(0), from(0), 64, 32, 8);
              Compare(from<uint8_t>(0), from(0), from(2048), CMPMODE::LT, 2048);
          }) == clean);
}

TEST_CASE("instructions that rearrange may not share bytes with their sources") {
    const auto reversal = [](uint32_t count) {
        const auto offsets = from<int32_t>(elsewhere / 2);
        Arange(offsets, 4 * static_cast<int32_t>(count - 1), -4, count);
        return offsets.ReinterpretCast<uint32_t>();
    };
    const std::map<std::string_view, std::function<void(uint32_t to)>> calls{
        {"Brcb", [](uint32_t to) { Brcb(from(to), from(0), 4, {1, 8}); }},
        {"Gather", [&](uint32_t to) { Gather(from(to), from(0), reversal(256), 0, 256); }},
        {"Gatherb",
         [](uint32_t to) {
             Arange(from<int32_t>(2048), 15 * 32, -32, 16);
             Gatherb(from<uint32_t>(to), from<uint32_t>(0), from<uint32_t>(2048), 2, {1, 8});
         }},
        {"Sort32", [](uint32_t to) { Sort32(from(to), from(0), from<uint32_t>(1024), 4); }},
        {"MrgSort", [](uint32_t to) {
             const uint16_t lengths[] = {8, 8, 0, 0};
             MrgSort(from(to), MrgSortSrcList<float>(from(0), from(16), from(0), from(0)),
                     MrgSort4Info(lengths, false, 3, 1));
         }}};
    for (const auto& row : davsim::execute::instruction_overlap_rows()) {
        if (row.in_place == InPlace::Forbidden) {
            CAPTURE(row.call);
            CHECK(findings_of([&] { calls.at(row.call)(0); }) == error);
            CHECK(findings_of([&] { calls.at(row.call)(elsewhere); }) == clean);
        }
    }
    CHECK(findings_of([] { Brcb(from(0), from(0), 1, {1, 8}); }) == warning);
    CHECK(findings_of([&] { Gather(from(0), from(0), reversal(64), 0, 64); }) == warning);
}

TEST_CASE("a copy within UB may not run ahead of its source") {
    CHECK(findings_of([] { DataCopy(from(64), from(0), 512); }) == error);
    CHECK(findings_of([] { DataCopy(from(0), from(64), 512); }) == clean);
}

TEST_CASE("each high-level function's row says what happens in place") {
    for (const auto& row : davsim::execute::function_overlap_rows()) {
        const auto overlapping = [&](davsim::DataType type, uint64_t destination) {
            return findings_of([&] {
                Muls(from(0), from(0), -1.0F, 1);
                davsim::check_overlap(std::string(row.call).c_str(), type, {destination, 256}, {{0, 256}});
            });
        };
        CAPTURE(row.call);
        const bool is_allowed = row.in_place == InPlace::Allowed;
        CHECK(overlapping(davsim::DataType::F32, 256) == clean);
        CHECK(overlapping(davsim::DataType::F32, 224) == (is_allowed ? warning : error));
        CHECK(overlapping(davsim::DataType::F32, 0) == (is_allowed ? clean : error));
        CHECK(overlapping(davsim::DataType::F16, 0) == (is_allowed                       ? clean
                                                        : row.in_place == InPlace::Wrong ? error
                                                                                         : warning));
    }
}

TEST_CASE("high-level functions are held to their rows") {
    CHECK(findings_of([] { Silu(from(256), from(0), 256); }) == clean);
    CHECK(findings_of([] { Silu(from(0), from(0), 256); }) == error);
    CHECK(findings_of([] { SwiGLU(from(256), from(0), from(256), 1.0F, 256); }) == error);
    CHECK(findings_of([] { Power(from(0), from(0), 2.0F, 256); }) == warning);
    CHECK(findings_of([] { Tanh(from(0), from(0), 256); }) == warning);
    CHECK(findings_of([] { Gelu(from(0), from(0), 256); }) == clean);
    CHECK(findings_of([] { Tanh(from(256), from(0), from<uint8_t>(0), 256); }) == warning);
    CHECK(findings_of([] { Sum(from(0), from(0), SumParams{2, 64, 64}); }) == warning);
    CHECK(findings_of([] { SoftMax(from(0), from(0), SoftMaxTiling{}, {4, 64, 4, 64}); }) == clean);
    CHECK(findings_of([] { SoftMax(from(64), from(0), SoftMaxTiling{}, {4, 64, 4, 64}); }) == warning);
    CHECK(findings_of([] {
              Transpose(from(0), from(0), from<uint8_t>(elsewhere), {1, 2, 8, 8, TransposeType::TRANSPOSE_NCHW2NHWC});
          }) == error);
}

TEST_CASE("functions on rows compare whole operands, and not only where they start") {
    const std::map<std::string_view, std::function<void(uint32_t to)>> calls_on_128_floats{
        {"Sum", [](uint32_t to) { Sum(from(to), from(0), SumParams{2, 64, 64}); }},
        {"Mean", [](uint32_t to) { Mean(from(to), from(0), MeanParams{2, 64, 64}); }},
        {"ReduceMax",
         [](uint32_t to) {
             const uint32_t shape[] = {2, 64};
             ReduceMax<float, Pattern::Reduce::AR>(from(to), from(0), shape, true);
         }},
        {"Broadcast",
         [](uint32_t to) {
             const uint32_t wide[] = {2, 128}, narrow[] = {1, 128};
             Broadcast<float, 2, 0>(from(to), from(0), wide, narrow);
         }},
        {"ReduceXorSum",
         [](uint32_t to) { ReduceXorSum(from<int16_t>(to), from<int16_t>(1024), from<int16_t>(0), 256); }},
        {"WelfordUpdate",
         [](uint32_t to) {
             WelfordUpdate(from(2048), from(to), from(512), from(1024), from(0), WelfordUpdateParam{1, 128, 128, 1});
         }},
        {"WelfordFinalize",
         [](uint32_t to) { WelfordFinalize(from(2048), from(to), from(0), from(1024), WelfordFinalizePara{1, 128}); }}};
    for (const auto& [name, call] : calls_on_128_floats) {
        CAPTURE(name);
        CHECK(findings_of([&] { call(120); }) == warning);
        CHECK(findings_of([&] { call(128); }) == clean);
    }
}

TEST_CASE("RmsNorm may write over its source, but not over gamma") {
    const auto with_gamma_at = [](uint32_t gamma) {
        return findings_of([=] {
            RmsNormTiling tiling;
            tiling.bLength = tiling.sLength = tiling.loopRound = tiling.mainBsLength = 1;
            tiling.hLength = tiling.originalHLength = tiling.mainBshLength = 64;
            RmsNorm(from(0), from(0), from(gamma), 1e-6F, tiling);
        });
    };
    CHECK(with_gamma_at(56) == error);
    CHECK(with_gamma_at(64) == clean);
}

TEST_CASE("a function without a temporary tensor loses what PopStackBuffer's tensor still holds") {
    const bool is_read_first = GENERATE(true, false);
    CHECK(findings_of([&] {
              const LocalTensor<float> x = from(0), y = from(64);
              LocalTensor<float> kept;
              PopStackBuffer<float, TPosition::VECCALC>(kept);
              Adds(kept, x, 1.0F, 64);
              Tanh(y, x, local<uint8_t>(8192, 1024), 64);
              is_read_first ? Add(x, x, kept, 64) : void();
              Tanh(y, x, 64);
          }) == (is_read_first ? clean : error));
}

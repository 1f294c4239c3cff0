// The library refuses the element types and scalars that the chip's does, and no others.
#include <algorithm>

#include <fmt/core.h>

#include "common/base/error.h"
#include "compiler/compile/program.h"
#include "support/catch.h"
#include "support/scratch.h"

namespace {

struct TypedCall {
    std::string code;
    std::string complaint; ///< Empty if it compiles
};

/// Compiles the calls, one a line, in a branch that never runs.
void check_calls(const std::vector<TypedCall>& calls, bool is_950 = false) {
    std::string source = R"(#include "kernel_operator.h"
using namespace AscendC;
__global__ __aicore__ void kernel() {
    LocalTensor<half> h; LocalTensor<bfloat16_t> b; LocalTensor<float> f; LocalTensor<int8_t> i8;
    LocalTensor<uint8_t> u8; LocalTensor<int32_t> i32; LocalTensor<uint32_t> u32; GlobalTensor<float> global;
    uint32_t shape[2] = {1, 8};
    if (GetBlockIdx() < 0) {
)";
    unsigned line = std::ranges::count(source, '\n');
    for (const TypedCall& call : calls) {
        source += call.code + ";\n";
    }
    const davsim::test::Scratch scratch;
    std::string errors;
    try {
        davsim::compile::build_program(
            {.sources = {scratch.write("k.asc", source + "}}")},
             .architecture = is_950 ? davsim::Architecture::Ascend950 : davsim::Architecture::A2});
    } catch (const davsim::InputError& error) {
        errors = error.what();
    }
    INFO(errors);
    CHECK(errors.empty() == std::ranges::all_of(calls, &std::string::empty, &TypedCall::complaint));
    for (const TypedCall& call : calls) {
        const std::string start = fmt::format("k.asc:{}: error: ", ++line);
        INFO(call.code);
        CHECK((errors.find(start + call.complaint) == std::string::npos) == call.complaint.empty());
    }
}

} // namespace

TEST_CASE("a type that the chip lacks for a call is refused at the call") {
    check_calls({
        {"Adds(u32, u32, 1U, 8)", "Adds does not take uint32_t on this chip, only int16_t, int32_t, half, float. Cast"},
        {"Exp(i32, i32, 8)", "Exp does not take int32_t"},
        {"b = b + b", "Add does not take bfloat16_t"},
        {"And(i32, i32, i32, 64, 1, {})", "And does not take int32_t"},
        {"Cast(i8, f, RoundMode::CAST_RINT, 8)", "Cast from float does not give int8_t"},
        {"Cast(f, u32, RoundMode::CAST_RINT, 8)", "Cast does not take uint32_t"},
        {"Axpy(h, f, 1.0F, 8)", "Axpy from float does not give half"},
        {"Select(i32, u8, i32, i32, SELMODE::VSEL_CMPMASK_SPR, 64)", "Select does not take int32_t"},
    });
    check_calls({
        {"Sin(i32, i32)", "Sin does not take int32_t"},
        {"SoftMax(b, f, f, b, SoftMaxTiling())", "SoftMax does not take bfloat16_t"},
        {"ReduceSum<half, Pattern::Reduce::AR>(h, h, shape, true)", "ReduceSum with a pattern does not take half"},
        {"WholeReduceSum(i32, i32, 64, 1, 1, 1, 8)", "A reduction of each repeat does not take int32_t"},
        {"Duplicate(i8, int8_t(0), 32)", "Duplicate does not take int8_t"},
        {"Mmad(h, h, h, {16, 16, 16, 0, false, true})", "Mmad from half does not give half"},
        {"Abs(f.ReinterpretCast<double>(), f.ReinterpretCast<double>(), 8)", "Abs does not take this type"},
    });
}

TEST_CASE("a scalar of another type than the tensor's is refused at the call") {
    check_calls({
        {"Muls(i32, i32, 0.5F, 8)", "Muls on int32_t needs a scalar of int32_t too: convert it with static_cast"},
        {"Adds(f, f, 1.0, 64, 1, {1, 1, 8, 8})", "Adds on float needs"},
        {"Duplicate(f, 0, 64, 1, 1, 8)", "Duplicate on float needs"},
        {"Maxs(h, h, f(0), 8)", "Maxs on half needs"},
        {"Axpy(f, h, 2.0F, 8)", "Axpy on half needs"},
        {"Arange(i32, 0, sizeof(float), 8)", "Arange on int32_t needs"},
        {"CompareScalar(u8, f, 0, CMPMODE::LT, 64)", "CompareScalar on float needs"},
        {"Select(f, u8, f, 0, SELMODE::VSEL_TENSOR_SCALAR_MODE, 64, 1, {})", "Select on float needs"},
    });
    check_calls({
        {"ShiftRight(u32, u32, 3, 8)", "ShiftRight on uint32_t needs"},
        {"Power(f, 2, f, u8, 8)", "Power on float needs"},
        {"ClampMax(h, h, u8, 1.0F, 8)", "ClampMax on half needs"},
        {"Swish(f, f, 8, 1.702)", "Swish on float needs"},
        {"RmsNorm(h, h, h, u8, 1e-5F, RmsNormTiling())", "RmsNorm on half needs"},
        {"InitGlobalMemory(global, 8, 0)", "InitGlobalMemory on float needs"},
    });
}

TEST_CASE("calls that build for the chip compile") {
    check_calls({
        {"Muls<half>(h, h, 2.0F, 8)"},
        {"Duplicate<float>(f, 0, 8)"},
        {"Adds<float, false>(f, f, 1, 64, 1, {1, 1, 8, 8})"},
        {"Muls(f, f, f(0), 8)"},
        {"Axpy(f, h, half(2), 8)"},
        {"Select(f, u8, f, 1, {})"},
        {"And(i32, i32, i32, 16)"},
        {"u32 = u32 | u32"},
        {"SetAtomicAdd<uint8_t>()"},
        {"InitOutput(global, 8, 0)"},
        {"Broadcast<bfloat16_t, 2, 0>(b, b, shape, shape)"},
        {"Gather(i8.ReinterpretCast<uint64_t>(), i8.ReinterpretCast<uint64_t>(), u32, 0, 4)"},
        {"Transpose(b, b)"},
    });
}

TEST_CASE("the 950 takes more types and scalars") {
    check_calls({{"Add(b, b, b, 8)"}, {"Cast(h, b, RoundMode::CAST_RINT, 8)"}, {"Muls(h, h, 2.0F, 8)"}}, true);
    check_calls({{"Exp(i32, i32, 8)", "Exp does not take int32_t"}, {"Duplicate(f, 0, 8)", "Duplicate on float"}},
                true);
}

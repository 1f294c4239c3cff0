// The first line of a piece of advice is the one to change.
#include <algorithm>
#include <sstream>

#include "common/base/text.h"
#include "support/catch.h"
#include "support/command.h"

namespace davsim::test {
namespace {

std::string first_line_advised(const Reply& reply, size_t launch, const std::string& rule) {
    const nlohmann::json report = reply.json();
    for (const nlohmann::json& advice : report.at("launches").at(launch).at("advice")) {
        if (advice.at("rule") == rule) {
            const nlohmann::json& place = advice.at("locations").at(0);
            std::istringstream lines(read_file(place.at("file").get<std::string>()));
            std::string text;
            for (int line = 0; line < place.at("line"); ++line) {
                std::getline(lines, text);
            }
            return text;
        }
    }
    return "no advice";
}

TEST_CASE("advice points at the launch, the split, the hint or the buffer, also in a trace") {
    const Shell shell;
    const Reply run = shell.run({source_dir() / "tests/tools/cli/fixtures/advised.asc", "--record", "a.dvt"});
    for (const Reply& reply : {run, shell.run({"a.dvt"})}) {
        CHECK_THAT(first_line_advised(reply, 0, "idle-cores"), ContainsSubstring("// few"));
        CHECK_THAT(first_line_advised(reply, 1, "idle-cores"), ContainsSubstring("// again"));
        CHECK_THAT(first_line_advised(reply, 2, "imbalance"), ContainsSubstring("// round"));
        CHECK_THAT(first_line_advised(reply, 3, "imbalance"), ContainsSubstring("// share"));
        CHECK_THAT(first_line_advised(reply, 4, "l2-bypass"), ContainsSubstring("// hint"));
        CHECK_THAT(first_line_advised(reply, 5, "bank-conflict"), ContainsSubstring("// operand"));
    }
}

TEST_CASE("advice on blocks points at a launch file's line, or an operator's SetBlockDim") {
    const Shell shell;
    CHECK_THAT(first_line_advised(shell.run({example("scale.yaml"), "--warmup", "1"}), 0, "idle-cores"),
               ContainsSubstring("blocks:"));

    std::filesystem::copy(example("clamp"), "clamp", std::filesystem::copy_options::recursive);
    std::filesystem::copy(example("clamp.yaml"), ".");
    const std::string host = "clamp/op_host/clamp.cpp";
    shell.write(host, replaced(read_file(host), "platform.GetCoreNumAiv()", "2"));
    CHECK_THAT(first_line_advised(shell.run({"clamp.yaml"}), 0, "idle-cores"), ContainsSubstring("SetBlockDim"));
}

TEST_CASE("advice points at where a Matmul gets its tiling, and at the threads of a block") {
    const Shell shell;
    const Reply matmul = shell.run({example("matmul_bias_relu.asc"), "-D", "BASE_M=16", "-D", "BASE_N=16"});
    CHECK_THAT(first_line_advised(matmul, 0, "scalar-loop"), ContainsSubstring("REGIST_MATMUL_OBJ"));

    shell.write("steps.asc", R"(#include "simt_api/asc_simt.h"
__global__ void steps(float* x) {
    for (int i = threadIdx.x; i < 400000; i += blockDim.x) {
        x[i] = i;
    }
})");
    shell.write("steps.yaml",
                "kernel: steps.asc\nblocks: 1\nthreads: 8\nargs: [{name: x, dtype: float32, shape: [400000]}]");
    const Reply threads = shell.run({"steps.yaml", "--hw", "ascend950pr"});
    CHECK_THAT(first_line_advised(threads, 0, "divergence"), ContainsSubstring("blocks:"));
}

TEST_CASE("advice on a histogram leaves the counting to the scalar unit, and gains what it says") {
    const Shell shell;
    shell.write("bins.asc", R"(#include "kernel_operator.h"
using namespace AscendC;
__global__ __vector__ void bins(GM_ADDR x, GM_ADDR y, float width) {
    GlobalTensor<float> values;
    values.SetGlobalBuffer((__gm__ float*)x);
    LocalTensor<float> tile(TPosition::VECCALC, 0, 8192);
    DataCopy(tile, values, 8192);
    PipeBarrier<PIPE_ALL>();
    int counts[64] = {};
#if PLACES
    Adds(tile, tile, 1.0f, 8192);
    Muls(tile, tile, 1 / width, 8192);
    Cast(tile.ReinterpretCast<int>(), tile, RoundMode::CAST_FLOOR, 8192);
    PipeBarrier<PIPE_ALL>();
    for (int i = 0; i < 8192; ++i) ++counts[tile.ReinterpretCast<int>().GetValue(i)];
#else
    for (int i = 0; i < 8192; ++i) ++counts[int((tile.GetValue(i) + 1) / width)];
#endif
    ((__gm__ int*)y)[0] = counts[int(1 / width)];
})");
    shell.write("bins.yaml", "kernel: bins.asc\nblocks: 1\nargs: [{name: x, dtype: float32, shape: [8192], fill: "
                             "random}, {name: y, dtype: int32, shape: [1]}, {name: width, value: 0.0625}]");
    const nlohmann::json before = shell.run({"bins.yaml"}).json().at("launches").at(0);
    const nlohmann::json after = shell.run({"bins.yaml", "-D", "PLACES"}).json().at("launches").at(0);
    const nlohmann::json& all = before.at("advice");
    const auto found =
        std::find_if(all.begin(), all.end(), [](const nlohmann::json& one) { return one.at("rule") == "scalar-loop"; });
    REQUIRE(found != all.end());
    const nlohmann::json& advice = *found;
    CHECK_THAT(advice.at("fix").get<std::string>(), ContainsSubstring("leave only the update"));
    CHECK(advice.at("speedup").get<double>() ==
          Approx(before.at("time_us").get<double>() / after.at("time_us").get<double>()).epsilon(0.2));
}

} // namespace
} // namespace davsim::test

// Chips whose Cube and Vector unit are one core, and what the Ascend 310B has and lacks.
#include <sstream>

#include "support/catch.h"
#include "support/command.h"

namespace davsim::test {
namespace {

std::string fixture() { return source_dir() / "tests/tools/cli/fixtures/unified.asc"; }

/// "kind: message @ the text of its line" for each finding that is an error, or else for each.
std::vector<std::string> findings_of(const Reply& reply, bool only_errors) {
    std::vector<std::string> findings;
    const nlohmann::json report = reply.json();
    for (const nlohmann::json& finding : report.at("findings")) {
        std::istringstream lines(read_file(fixture()));
        std::string text;
        for (int line = 0; line < finding.at("locations").at(0).at("line"); ++line) {
            std::getline(lines, text);
        }
        if (!only_errors || finding.at("severity") == "error") {
            findings.push_back(finding.at("kind").get<std::string>() + ": " + finding.at("message").get<std::string>() +
                               " @ " + text);
        }
    }
    return findings;
}

TEST_CASE("one unified core multiplies with the Matmul class, and works on the result") {
    const std::string chip = GENERATE("ascend310b1", "ascend310");
    const std::string kernel = GENERATE("through_gm", "through_ub");
    const Reply reply = Shell().run({fixture(), "--hw", chip, "--", kernel});
    CAPTURE(chip, kernel, reply.output, reply.errors);
    REQUIRE(reply.status == 0);
    CHECK_THAT(reply.output, ContainsSubstring(chip == "ascend310" ? "Ascend310 0 2 2" : "Ascend310B1 1 1 1"));
    const nlohmann::json launch = reply.json()["launches"][0];
    CHECK(launch["cores"]["aiv"].is_null());
    CHECK(launch["pipes"]["aic"]["cube"]["utilization"] > 0);
    CHECK(launch["pipes"]["aic"]["vector"]["utilization"] > 0);
    CHECK(launch["paths"].contains("l0c_to_ub") == (chip == "ascend310b1" && kernel == "through_ub"));
}

TEST_CASE("the example of the Matmul class runs on unified cores, and its trace only on such") {
    const Shell shell;
    const std::string chip = GENERATE("ascend310b4", "classroom");
    REQUIRE(shell.run({example("matmul_bias_relu.asc"), "--hw", chip, "--record", "a.dvt"}).status == 0);
    CHECK(shell.run({"a.dvt", "--set", "clock=700MHz"}).status == 0);
    if (chip == "classroom") {
        CHECK_THAT(shell.run({"a.dvt", "--set", "cores.layout=split"}).errors, ContainsSubstring("unified"));
    }
}

TEST_CASE("the Vector unit of a unified core races with its FixPipe") {
    const auto errors = findings_of(Shell().run({fixture(), "--hw", "ascend310b1", "--", "unordered"}), true);
    REQUIRE(errors.size() == 1);
    CHECK_THAT(errors[0], ContainsSubstring("race: ") && ContainsSubstring("// No flag"));
}

TEST_CASE("calls that the 310B's manual marks as missing run with a warning, also from the cache") {
    const Shell shell;
    for (int run = 0; run < 2; ++run) {
        const Reply reply = shell.run({fixture(), "--hw", "ascend310b1", "--", "marked"});
        CHECK(reply.status == 0);
        auto findings = findings_of(reply, false);
        std::ranges::sort(findings);
        REQUIRE(findings.size() == 2);
        CHECK_THAT(findings[0], ContainsSubstring("both false") && ContainsSubstring("// Never"));
        CHECK_THAT(findings[1], ContainsSubstring("lacks Brcb") && ContainsSubstring("// Marked"));
    }
    CHECK_THAT(shell.davsim({"build", fixture(), "--hw", "ascend310b1"}).errors, ContainsSubstring("lacks Brcb"));
}

TEST_CASE("a kernel for the 310B sees that chip's macros alone") {
    const Shell shell;
    shell.write("k.asc", R"(#include "kernel_operator.h"
#if defined(__NPU_ARCH__) && (__NPU_ARCH__ != 3002 || __CCE_AICORE__ != 300 || !__DAV_M300__ || __DAV_VEC__)
#error
#endif
__global__ __aicore__ void k() { static_assert(g_coreType == AscendC::MIX); }
)");
    CHECK(shell.davsim({"build", "k.asc", "--hw", "ascend310b1"}).status == 0);
}

TEST_CASE("what a unified chip lacks is refused by name") {
    const Shell shell;
    const auto error_of = [&](const std::string& chip, const std::string& kernel) {
        return findings_of(shell.run({fixture(), "--hw", chip, "--", kernel}), true).at(0);
    };
    CHECK_THAT(error_of("ascend310b1", "signalling"), ContainsSubstring("CrossCoreSetFlag on the Ascend 310B"));
    CHECK_THAT(error_of("ascend310", "unordered"), ContainsSubstring("from L0C to UB"));
    CHECK_THAT(shell.run({example("flash_attention.asc"), "--hw", "classroom"}).json_text,
               ContainsSubstring("needs two Vector cores"));
    CHECK_THAT(shell.davsim({"hw", "ascend310b1", "--set", "cores.layout=split"}).errors,
               ContainsSubstring("cores are unified"));
}

} // namespace
} // namespace davsim::test

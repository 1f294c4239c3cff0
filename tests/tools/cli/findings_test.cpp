// Runs the faulty programs of kernels/bugs. Line 1 of each names its kind of finding, and "<- here" marks its lines.
#include <set>
#include <sstream>

#include "common/base/names.h"
#include "support/catch.h"
#include "support/command.h"

using namespace davsim;

namespace {

struct Bug {
    std::string source;
    std::string kind;
    std::set<int> marked_lines;
};

std::string bug_source(const std::string& name) { return test::source_dir() / "kernels/bugs" / name; }

std::vector<Bug> all_bugs() {
    std::vector<Bug> bugs;
    for (const auto& entry : std::filesystem::directory_iterator(bug_source(""))) {
        Bug& bug = bugs.emplace_back(Bug{entry.path()});
        std::istringstream text(read_file(entry.path()));
        std::string line;
        std::getline(text, line);
        bug.kind = line.substr(std::string_view("// expect: ").size());
        for (int number = 2; std::getline(text, line); ++number) {
            if (line.ends_with("// <- here")) {
                bug.marked_lines.insert(number);
            }
        }
    }
    return bugs;
}

} // namespace

TEST_CASE("each faulty program gives its finding at a marked line, and its fixed twin gives none") {
    const test::Shell shell;
    for (const Bug& bug : all_bugs()) {
        const test::Reply faulty = shell.run({bug.source, "--timeout", "60"});
        CAPTURE(bug.source, faulty.errors);
        REQUIRE(faulty.status < 2);
        const nlohmann::json findings = faulty.json().at("findings");
        CHECK(!findings.empty());
        if (!findings.empty()) {
            const nlohmann::json& finding = findings[0];
            CHECK(finding.at("kind") == bug.kind);
            CHECK(finding.at("locations").at(0).at("file") == bug.source);
            CHECK(bug.marked_lines.contains(finding["locations"][0].at("line").get<int>()));
            CHECK(!finding.at("fix").get<std::string>().empty());
            CHECK((faulty.status == 1 || finding.at("severity") == "warning"));
            for (const nlohmann::json& location : finding["locations"]) {
                CHECK_THAT(faulty.errors, ContainsSubstring(location.value("note", "")));
            }
        }

        const test::Reply fixed = shell.run({bug.source, "-D", "FIXED=1"});
        CHECK(fixed.errors.empty());
        CHECK(fixed.status == 0);
        CHECK(fixed.output.starts_with("PASS"));
    }
}

TEST_CASE("each kind of finding has a faulty program, and the manual names each program") {
    const std::string manual = read_file(test::source_dir() / "docs/findings.md");
    std::set<std::string> kinds{"mismatch"}; // It needs an expected output, which a program with a main keeps itself
    for (const Bug& bug : all_bugs()) {
        kinds.insert(bug.kind);
        CHECK_THAT(manual, ContainsSubstring(std::filesystem::path(bug.source).filename()));
    }
    for (size_t fault = 0; fault <= index_of(Fault::Precision); ++fault) {
        CAPTURE(name_of(static_cast<Fault>(fault)));
        CHECK(kinds.contains(std::string(name_of(static_cast<Fault>(fault)))));
    }
}

TEST_CASE("--no-check leaves a race unseen, and --no-auto-sync finds what the vendor's compiler would have ordered") {
    const test::Shell shell;
    CHECK(shell.run({bug_source("race.asc"), "--no-check"}).json().at("findings").empty());
    const test::Reply bare = shell.run({bug_source("race_raw_pointer.asc"), "-D", "FIXED=1", "--no-auto-sync"});
    CHECK(bare.status == 1);
    CHECK_THAT(bare.errors, ContainsSubstring("[race]") && ContainsSubstring("PipeBarrier<PIPE_V>"));
}

TEST_CASE("an estimate is named when a launch file's expectation fails, and not when it holds") {
    const test::Shell shell;
    shell.write("k.asc", R"(#include "kernel_operator.h"
__global__ __vector__ void k(__gm__ float* y) {
    AscendC::GlobalTensor<float> out;
    out.SetGlobalBuffer(y, 8);
    const AscendC::LocalTensor<float> x(AscendC::TPosition::VECCALC, 0, 8);
    AscendC::Duplicate(x, 1.0f, 8);
    AscendC::Rsqrt(x, x, 8);
    AscendC::PipeBarrier<PIPE_ALL>();
    AscendC::DataCopy(out, x, 8);
}
)");
    const auto findings_with = [&](const std::string& rtol) {
        shell.write("k.yaml",
                    "kernel: k.asc\nblocks: 1\nargs: [{name: y, dtype: float32, shape: [8], expect: 1, rtol: " + rtol +
                        "}]\n");
        return shell.run({"k.yaml"}).json().at("findings");
    };
    CHECK(findings_with("0.01").empty());
    const nlohmann::json findings = findings_with("0.0001");
    REQUIRE(findings.size() == 2);
    CHECK(findings[1].at("kind") == "precision");
    CHECK(findings[1].at("locations").at(0).at("line") == 7);
}

// Runs the cases of fixtures/streams.asc, faulty and fixed.
#include <sstream>

#include "support/catch.h"
#include "support/command.h"

using namespace davsim;

namespace {

std::string streams_source() { return test::source_dir() / "tests/tools/cli/fixtures/streams.asc"; }

int line_marked(const std::string& mark) {
    std::istringstream text(read_file(streams_source()));
    int number = 1;
    for (std::string line; std::getline(text, line); ++number) {
        const size_t comment = line.find("; // ");
        if (comment != std::string::npos && (line + " ").find(" " + mark + " ", comment) != std::string::npos) {
            return number;
        }
    }
    return 0;
}

} // namespace

TEST_CASE("a missing wait or a foreign pointer on the host is one error with both lines, and none once fixed") {
    struct Cases {
        std::string group;
        std::string kind;
        std::vector<std::string> names;
    };
    const test::Shell shell;
    for (const Cases& cases : std::vector<Cases>{
             {"launch", "race", {"copy", "fill", "free", "streams", "halves", "stale-event", "default-stream"}},
             {"upload", "race", {"refill", "memcpy", "fread", "stream-in", "thread", "free-pinned"}},
             {"download", "race", {"read", "fwrite", "send", "neighbour"}},
             {"alone", "race", {"zero-copy", "contexts"}},
             {"alone", "crash", {"pointer", "pointer-file"}},
             {"alone", "out-of-bounds", {"freed", "unmapped"}},
             {"alone", "unsupported", {"destroyed"}}}) {
        for (const std::string& name : cases.names) {
            const test::Reply faulty = shell.run({streams_source(), "--", cases.group, name});
            CAPTURE(name, faulty.errors);
            REQUIRE(faulty.status == 1);
            const nlohmann::json findings = faulty.json().at("findings");
            REQUIRE(findings.size() == 1);
            CHECK(findings[0].at("kind") == cases.kind);
            CHECK(findings[0].at("locations").at(0).at("line") == line_marked(name));
            CHECK(findings[0].at("locations").at(1).at("line") == line_marked("<" + name));

            const test::Reply fixed = shell.run({streams_source(), "--", cases.group, name, "fixed"});
            CHECK(fixed.errors.empty());
            CHECK(fixed.status == 0);
        }
    }
}

TEST_CASE("a launch needs a context, and a stream of that context") {
    const std::string name = GENERATE("other-context", "no-context", "no-stream");
    const test::Shell shell;
    const nlohmann::json findings = shell.run({streams_source(), "--", "alone", name}).json().at("findings");
    REQUIRE(findings.size() == 1);
    CHECK(findings[0].at("severity") == "error");
    CHECK(findings[0].at("locations").at(0).at("line") == line_marked(name));
    CHECK(shell.run({streams_source(), "--", "alone", name, "fixed"}).errors.empty());
}

TEST_CASE("to free what a kernel only reads is a warning, until the memory can be given out again") {
    const test::Shell shell;
    const test::Reply waited = shell.run({streams_source(), "--", "launch", "free-input", "fixed"});
    CHECK(waited.status == 0);
    CHECK(waited.json().at("findings").at(0).at("kind") == "race");
    const test::Reply reused = shell.run({streams_source(), "--", "launch", "free-input"});
    CHECK(reused.status == 1);
    CHECK_THAT(reused.errors, ContainsSubstring("can be given out again"));
}

TEST_CASE("a trace keeps the host's races, and --no-check looks for none") {
    const test::Shell shell;
    const test::Reply live = shell.run({streams_source(), "--record", "host.dvt", "--", "upload", "refill"});
    CHECK(live.status == 1);
    CHECK(shell.run({"host.dvt"}).json().at("findings") == live.json().at("findings"));
    CHECK(shell.run({streams_source(), "--no-check", "--", "upload", "refill"}).status == 0);
    CHECK(shell.run({streams_source(), "--no-check", "--", "launch", "streams"}).status == 0);
}

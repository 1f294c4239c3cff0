// --timing-only, and the findings that need values, as a user meets them.
#include <algorithm>

#include "support/catch.h"
#include "support/command.h"

using namespace davsim;

namespace {

std::string values_fixture() { return test::source_dir() / "tests/tools/cli/fixtures/values.asc"; }

/// "values.asc:N:", for the line that ends with this comment.
std::string place_of(const std::string& mark) {
    const std::string text = read_file(values_fixture());
    const size_t at = text.find("// " + mark + "\n");
    REQUIRE(at != std::string::npos);
    return "values.asc:" + std::to_string(1 + std::ranges::count(text.substr(0, at), '\n')) + ":";
}

} // namespace

TEST_CASE("--timing-only gives the figures of a full run, and ignores the program's verdict") {
    const test::Shell shell;
    const test::Reply full = shell.run({values_fixture(), "--", "fail"});
    const test::Reply quick = shell.run({values_fixture(), "--timing-only", "--", "fail"});
    CHECK(full.status == 1);
    CHECK(quick.status == 0);
    CHECK(quick.json()["launches"] == full.json()["launches"]);
    CHECK(quick.json()["total_us"] == full.json()["total_us"]);
    CHECK(quick.json()["values_skipped"] == true);
    CHECK_THAT(quick.output, Catch::Matchers::StartsWith("starting\nSKIP twice") && ContainsSubstring("skipped"));
}

TEST_CASE("--timing-only runs again with values where the scalar unit needs one, and prints nothing twice") {
    const test::Shell shell;
    const test::Reply full = shell.run({values_fixture(), "--", "read"});
    const test::Reply again = shell.run({values_fixture(), "--timing-only", "--", "read"});
    CHECK(again.status == 0);
    CHECK(again.output == full.output);
    CHECK(again.json_text == full.json_text);
    CHECK_THAT(again.errors, ContainsSubstring(place_of("read") + " the scalar unit reads a skipped value"));
}

TEST_CASE("undefined bytes, a leak and an empty loop are found at their lines") {
    // g++ gives the empty loop the line before it.
    const auto [argument, mark, kind, status] = GENERATE(table<std::string, std::string, std::string, int>({
        {"unwritten", "store", "uninitialized", 1},
        {"leak", "leak", "leak", 0},
        {"spin", "spin", "timeout", 1},
    }));
    const test::Reply reply = test::Shell().run({values_fixture(), "--cxx", "g++", "--timeout", "100", "--", argument});
    CHECK(reply.status == status);
    REQUIRE(reply.json()["findings"].size() == 1);
    CHECK(reply.json()["findings"][0]["kind"] == kind);
    CHECK_THAT(reply.errors, ContainsSubstring(place_of(mark)) && !ContainsSubstring("time limit"));
}

TEST_CASE("--no-check does not look for undefined bytes") {
    CHECK(test::Shell().run({values_fixture(), "--no-check", "--", "unwritten"}).json()["findings"].empty());
}

// A launch's arithmetic is put off, and code that has no hooks must find its values all the same.
#include "support/catch.h"
#include "support/command.h"

using namespace davsim;

namespace {

test::Reply run_case(const std::string& name) {
    const std::string source = test::source_dir() / "tests/compiler/pass/fixtures/unseen.asc";
    return test::Shell().run({source, "-DASCENDC_CPU_DEBUG", "--", name});
}

} // namespace

TEST_CASE("code without hooks finds what a copy has written") {
    const std::string name = GENERATE("host_function", "atomic", "pointer_in_ub", "library_call", "to_variable");
    const test::Reply reply = run_case(name);
    CAPTURE(name, reply.errors);
    CHECK_THAT(reply.output, ContainsSubstring("seen 8 8"));
}

TEST_CASE("a copy from a kernel's variable takes the values of its own core") {
    CHECK_THAT(run_case("from_variable").output, ContainsSubstring("seen 0 1"));
}

TEST_CASE("an over-read is tried with its filler after what was copied there, and not before") {
    CHECK_THAT(run_case("over_read").errors, ContainsSubstring("error: the scalar unit reads"));
}

// The memory limit, a host with several threads, and faults in davsim itself.
#include <algorithm>
#include <csignal>

#include "common/base/units.h"
#include "support/catch.h"
#include "support/command.h"

using namespace davsim;
using nlohmann::json;

namespace {

std::string unruly() { return test::source_dir() / "tests/tools/cli/fixtures/unruly.asc"; }

/// The finding's first line ends with this comment.
bool is_at_mark(const json& finding, const std::string& mark) {
    std::istringstream source(read_file(unruly()));
    std::string line;
    for (int left = finding.at("locations").at(0).at("line"); left > 0; --left) {
        std::getline(source, line);
    }
    return line.ends_with("// " + mark);
}

/// Runs it from the cache, so that the compiler's memory does not count. The output is its number of bytes.
Outcome measured(const test::Shell& shell, const std::vector<std::string>& arguments) {
    REQUIRE(shell.davsim({"build", unruly()}).status == 0);
    Command command{.arguments = {"bash", "-o", "pipefail", "-c", R"("$@" | wc -c)", "bash", "/usr/bin/time", "-qf%M",
                                  "-opeak", test::binary_dir() / "bin/davsim", "run", unruly()},
                    .environment = {"DAVSIM_CACHE=" + (test::binary_dir() / "tests/cache").string()}};
    command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
    Outcome outcome = run_process(command);
    outcome.peak_bytes = std::stoull(read_file("peak")) * KiB; // A child of this process starts with this one's peak
    return outcome;
}

void check_peak([[maybe_unused]] const Outcome& outcome, [[maybe_unused]] uint64_t most_bytes) {
#ifndef DAVSIM_SANITIZER_LIBRARY
    CHECK(outcome.peak_bytes < most_bytes);
#endif
}

} // namespace

TEST_CASE("an endless loop gets a timeout within the memory limit") {
    const std::string mood = GENERATE("barriers", "stores", "shapes", "launches", "calls");
    const test::Shell shell;
    const Outcome outcome = measured(shell, {"--memory-limit", "128MiB", "--json", "r.json", "--", mood});
    CAPTURE(mood, outcome.errors);
    REQUIRE(outcome.status == 1);
    const json finding = json::parse(read_file("r.json")).at("findings").back();
    CHECK(finding.at("kind") == "timeout");
    CHECK_THAT(finding.at("message"), ContainsSubstring("memory limit of 128 MiB"));
    CHECK((mood == "launches" || mood == "calls" || is_at_mark(finding, mood)));
    check_peak(outcome, 128 * MiB);
}

TEST_CASE("the memory limit can be raised, for a run and for its trace") {
    const test::Shell shell;
    const auto status_under = [&](const char* limit) {
        return shell
            .run({unruly(), "--memory-limit", limit, "--no-check", "--no-advice", "--record", "t.dvt", "--", "barriers",
                  "2200000"})
            .status;
    };
    CHECK(status_under("128MiB") == 1);
    CHECK(status_under("0.25 GiB") == 0);
    const test::Reply refused = shell.run({"t.dvt", "--memory-limit", "64MiB"});
    CHECK(refused.status == 2);
    CHECK_THAT(refused.errors, ContainsSubstring("raise --memory-limit"));
}

TEST_CASE("a memory limit that is no size, or out of range, is refused") {
    const test::Reply reply = test::Shell().run({unruly(), "--memory-limit", GENERATE("lots", "8", "-1GiB", "1 PiB")});
    CHECK(reply.status == 2);
    CHECK_THAT(reply.errors, ContainsSubstring("--memory-limit"));
}

TEST_CASE("output that is too long to hold back arrives whole, within the memory limit") {
    const Outcome outcome = measured(test::Shell(), {"--timing-only", "--memory-limit", "64MiB", "--", "flood", "200"});
    CAPTURE(outcome.errors);
    REQUIRE(outcome.status == 0);
    CHECK(std::stoull(outcome.output) / MiB == 200);
    check_peak(outcome, 64 * MiB);
}

TEST_CASE("several threads of the host make ACL calls and launch") {
    const test::Reply reply = test::Shell().run({unruly(), "--", "threads", "50"});
    CAPTURE(reply.errors);
    REQUIRE(reply.status == 0);
    const json launches = reply.json().at("launches");
    CHECK(std::ranges::count(launches, "own", [](const json& one) { return one.at("tensors").at(0).at("name"); }) ==
          4 * 50);
}

TEST_CASE("a kernel that another thread launches is watched like the main thread's") {
    const test::Shell shell;
    CHECK(is_at_mark(shell.run({unruly(), "--timeout", "0.2", "--", "waits"}).json().at("findings").at(0), "waits"));
    CHECK_THAT(shell.run({unruly(), "--", "spin"}).errors, ContainsSubstring("loop that issues nothing"));
    CHECK_THAT(shell.run({unruly(), "--", "overflow"}).errors, ContainsSubstring("overflowed its stack"));
}

TEST_CASE("the launches of a program and its fork all arrive") {
    const test::Reply reply = test::Shell().run({unruly(), "--no-advice", "--", "forks", "10"});
    CAPTURE(reply.errors);
    REQUIRE(reply.status == 0);
    CHECK(reply.json().at("launches").size() == 20);
}

TEST_CASE("a query of an event or a stream does not wait, and a loop of them ends") {
    const test::Reply reply = test::Shell().run({unruly(), "--", "poll", GENERATE("0", "1")});
    CHECK(reply.status == 0);
    CHECK_THAT(reply.output, Catch::Matchers::StartsWith("[not ready][done]"));
}

TEST_CASE("a fault in davsim gives status 3, and keeps what was found") {
    const auto mood = GENERATE(values<std::vector<std::string>>({{"breaks-runtime", "0"},
                                                                 {"breaks-davsim", std::to_string(SIGSEGV)},
                                                                 {"breaks-davsim", std::to_string(SIGABRT)}}));
    const test::Shell shell;
    const test::Reply reply = shell.run({unruly(), "--record", "t.dvt", "--", mood[0], mood[1]});
    CAPTURE(mood, reply.errors);
    REQUIRE(reply.status == 3);
    CHECK_THAT(reply.errors, ContainsSubstring("internal fault") && ContainsSubstring("[flag-misuse]"));
    CHECK_THAT(reply.output, ContainsSubstring("litter") && ContainsSubstring(mood[1] == "0" ? "[so far]" : ""));
    CHECK(reply.json().at("launches").size() == 1);
    CHECK(reply.json().at("program_status").is_null());
    CHECK_THAT(reply.json().at("findings").at(1).at("message"), ContainsSubstring("davsim itself failed"));
    CHECK(shell.run({"t.dvt"}).json().at("launches").size() == 1);
}

TEST_CASE("a limit that leaves no room for the chip's memory is named, and is no fault in davsim") {
    const std::string limit = GENERATE("ulimit -d", "ulimit -v");
    const test::Shell shell;
    const Outcome outcome =
        run_process({.arguments = {"/bin/sh", "-c", limit + R"( 8000000 && exec "$@")", "sh",
                                   test::binary_dir() / "bin/davsim", "run", unruly()},
                     .environment = {"DAVSIM_CACHE=" + (test::binary_dir() / "tests/cache").string()},
                     .directory = shell.dir()});
    CHECK(outcome.status == 2);
    CHECK_THAT(outcome.errors, ContainsSubstring(limit) && !ContainsSubstring("fault"));
}

TEST_CASE("a bad pointer that the host gives to ACL is the program's fault") {
    const test::Reply reply = test::Shell().run({unruly(), "--", "bad-pointer"});
    CHECK(reply.status == 1);
    CHECK_THAT(reply.errors, ContainsSubstring("the host code followed a null pointer"));
}

// What users do to davsim itself: odd files and paths, extreme values, limits, Ctrl-C and runs side by side.
#include <csignal>
#include <thread>

#include "support/catch.h"
#include "support/command.h"

using namespace davsim;

namespace {

namespace fs = std::filesystem;

std::string sizes() { return test::source_dir() / "tests/tools/cli/fixtures/sizes.asc"; }
std::string davsim_command() { return test::binary_dir() / "bin/davsim"; }

template <typename Condition>
bool comes_true(Condition condition) {
    for (int tries = 0; tries < 6000 && !condition(); ++tries) {
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    return condition();
}

/// A process that has ended has no program, even before it is waited for.
bool is_running(const std::string& id) {
    std::error_code error;
    return !fs::read_symlink("/proc/" + id + "/exe", error).empty();
}

} // namespace

TEST_CASE("a source with a byte-order mark, CRLF and GBK comments, at an awkward path, has its finding at its line") {
    const test::Shell shell;
    const std::string name = shell.write("my \"new\" kernels/it's $HOME; \xE6\xA0\xB8 1.ASC",
                                         "\xEF\xBB\xBF#include \"davsim/intrinsics.h\" // \xCD\xB7\xCE\xC4\xBC\xFE\r\n"
                                         "/* \xBA\xCB\xBA\xAF\xCA\xFD */\r\n"
                                         "__global__ __vector__ void k(__gm__ int* p) {\r\n"
                                         "    *p = 1; // \xD0\xB4\xC8\xEB\r\n"
                                         "}\r\n"
                                         "int main() { k<<<1>>>(nullptr); }");
    const test::Reply reply = shell.run({name});
    CAPTURE(reply.errors);
    REQUIRE(reply.status == 1);
    const nlohmann::json place = reply.json().at("findings").at(0).at("locations").at(0);
    CHECK(place.at("file") == name);
    CHECK(place.at("line") == 4);
    CHECK_THAT(reply.errors, ContainsSubstring("4 | *p = 1;") && !ContainsSubstring("\r"));
}

TEST_CASE("a source in UTF-16 is refused as such") {
    const test::Shell shell;
    const test::Reply reply = shell.run({shell.write("k.asc", std::string("\xFF\xFE/\0/\0", 6))});
    CHECK(reply.status == 2);
    CHECK_THAT(reply.errors, ContainsSubstring("save it as UTF-8"));
}

TEST_CASE("output that cannot be written is no success") {
    const Outcome outcome = run_process({.arguments = {"sh", "-c", "\"$0\" hw >/dev/full", davsim_command()}});
    CHECK(outcome.status == 2);
    CHECK_THAT(outcome.errors, ContainsSubstring("standard output"));
}

TEST_CASE("a chip at the ends of its limits is timed") {
    const auto settings = GENERATE(values<std::vector<std::string>>({
        {"cores.count=1", "cores.vectors_per_cube=1", "sync.queue_depth=1", "transfer.vector_core_requests=1"},
        {"cores.count=1024", "ub.size=16MiB", "l1.size=16MiB", "dram.size=1024GiB", "clock=10MHz"},
        {"clock=20GHz", "dram.bandwidth=100MB/s", "dram.efficiency=0.01", "dram.latency=1ms", "l2.latency=1ms"},
        {"l2.size=16KiB", "l2.line=4KiB", "l2.ways=4", "l2.bandwidth=1000TB/s", "l2.latency=0ns", "dram.size=1MiB"},
        {"l2.line=32B", "l2.size=1MiB", "l2.ways=256", "scalar.issue=0cycles", "transfer.issue=1000000cycles"},
    }));
    std::vector<std::string> arguments{sizes()};
    for (const std::string& setting : settings) {
        arguments.insert(arguments.end(), {"--set", setting});
    }
    arguments.insert(arguments.end(), {"--", "5", "3", "1"});
    const test::Reply reply = test::Shell().run(arguments);
    CAPTURE(settings, reply.errors);
    REQUIRE(reply.status == 0);
    CHECK(reply.json().at("launches").at(0).at("time_us") > 0);
}

TEST_CASE("a launch has from 1 to 65535 blocks") {
    const test::Shell shell;
    CHECK(shell.run({sizes(), "--", "65535", "0", "1"}).status == 0);
    for (const char* blocks : {"0", "-1", "65536"}) {
        const test::Reply reply = shell.run({sizes(), "--", blocks, "0", "1"});
        CHECK(reply.status == 1);
        CHECK_THAT(reply.errors, ContainsSubstring("from 1 to 65535 blocks"));
    }
}

TEST_CASE("--timeout also ends the timing of a launch, while the program is sending the next") {
    // The kernels run in a moment, but timing them a hundred times over means 1.5 billion requests.
    const test::Reply reply = test::Shell().run({sizes(), "--timeout", "1", "--warmup", "100", "--", "48", "200", "3"});
    CAPTURE(reply.errors);
    REQUIRE(reply.status == 1);
    CHECK(reply.json().at("findings").size() == 1);
    CHECK(reply.json()["findings"][0].at("kind") == "timeout");
}

TEST_CASE("Ctrl-C or a kill leaves no child, and the last report as it was") {
    const int signal = GENERATE(SIGINT, SIGKILL);
    const test::Shell shell;
    shell.write("old.json", "{}");
    std::signal(SIGINT, SIG_DFL); // A shell's background job inherits it as ignored
    Process run({.arguments = {davsim_command(), "run", sizes(), "--json", "old.json", "--", "1", "1", "2000000000"},
                 .environment = {"DAVSIM_CACHE=" + (test::binary_dir() / "tests/cache").string()}});
    REQUIRE(comes_true([] { return fs::exists("pid"); }));
    const std::string child = read_file("pid");
    REQUIRE(is_running(child));

    ::kill(run.id(), signal); // davsim alone, so that the child's end is its doing
    REQUIRE(comes_true([&] { return run.ends_within({}); }));
    CHECK(comes_true([&] { return !is_running(child); }));
    CHECK(run.wait().signal == signal);
    CHECK(read_file("old.json") == "{}");
    CHECK(std::distance(fs::directory_iterator("."), {}) == 2);
}

TEST_CASE("runs that start together on a cold cache agree, and only their user can enter it") {
    const test::Scratch scratch;
    const Command command{.arguments = {davsim_command(), "run", sizes(), "--", "2", "2", "1"}};
    std::array<Process, 3> runs{Process(command), Process(command), Process(command)};
    std::vector<Outcome> outcomes;
    outcomes.reserve(runs.size() + 1);
    for (Process& run : runs) {
        outcomes.push_back(run.wait());
    }
    outcomes.push_back(run_process(command));
    for (const Outcome& outcome : outcomes) {
        CAPTURE(outcome.errors);
        CHECK(outcome.status == 0);
        CHECK(outcome.output == outcomes[0].output);
    }
    CHECK(fs::status("cache/compiled-programs").permissions() == fs::perms::owner_all);
}

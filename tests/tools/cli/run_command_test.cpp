#include <algorithm>

#include "common/base/units.h"
#include "support/catch.h"
#include "support/command.h"

using namespace davsim;
using nlohmann::json;
using test::Reply;

namespace {

std::string moods() { return test::source_dir() / "tests/tools/cli/fixtures/moods.asc"; }

/// The line of the fixture that ends with this comment.
int marked_line(const std::string& mark) {
    const std::string text = read_file(moods());
    const size_t at = text.find("// " + mark + "\n");
    REQUIRE(at != std::string::npos);
    return 1 + static_cast<int>(std::ranges::count(text.substr(0, at), '\n'));
}

json launches_of(const Reply& reply) {
    INFO(reply.errors);
    REQUIRE(reply.status == 0);
    return reply.json().at("launches");
}

double number_at(const json& object, const std::string& pointer) {
    CAPTURE(pointer);
    return object.at(json::json_pointer(pointer)).get<double>();
}

bool is_fraction(double value) { return value >= 0 && value <= 1; }

} // namespace

TEST_CASE("every example passes with no finding, and gives the same report each time") {
    int examples = 0;
    for (const auto& entry : std::filesystem::directory_iterator(test::example(""))) {
        if (entry.path().extension() != ".asc" && entry.path().extension() != ".yaml") {
            continue;
        }
        ++examples;
        const Reply first = test::Shell().run({entry.path()});
        CAPTURE(entry.path(), first.errors);
        CHECK(!launches_of(first).empty());
        CHECK(first.json().at("findings") == json::array());
        const Reply second = test::Shell().run({entry.path()});
        CHECK(second.json_text == first.json_text);
        CHECK(second.output == first.output);
    }
    CHECK(examples >= 2);
}

TEST_CASE("the JSON has every field of the contract, with the figures that theory gives") {
    const json report = test::Shell().run({test::example("add.asc")}).json();
    CHECK(report.at("format") == 1);
    CHECK(report.at("program_status") == 0);
    CHECK(report.at("advice").is_array());
    for (const char* key : {"clock", "cores/count", "ub/size", "l1/size", "l2/size", "l2/line", "l2/ways",
                            "l2/bandwidth", "dram/bandwidth", "dram/latency", "host/bandwidth"}) {
        CHECK(number_at(report, std::string("/hardware/") + key) > 0);
    }

    // Two vectors of 2^20 halves go in, and one comes out.
    constexpr double vector_bytes = 2 * MiB;
    REQUIRE(report.at("launches").size() == 1);
    const json& launch = report["launches"][0];
    CHECK(launch.at("kernel") == "add");
    CHECK(launch.at("blocks") == 8);
    CHECK(launch.at("cores_used") == 8);
    CHECK(launch.at("instructions") >= 4 * 128); // Three copies and an add for each tile
    CHECK(launch.at("flops") == 1 << 20);
    CHECK(launch.at("bound") == "memory");
    CHECK(launch.at("advice").is_array());
    CHECK(number_at(launch, "/paths/gm_to_ub/bytes") == 2 * vector_bytes);
    CHECK(number_at(launch, "/paths/ub_to_gm/bytes") == vector_bytes);
    CHECK(number_at(launch, "/l2/bytes") == 3 * vector_bytes);
    CHECK(number_at(launch, "/l2/read_hit_rate") == 0);
    CHECK(number_at(launch, "/dram/read_bytes") == 2 * vector_bytes);
    CHECK(number_at(launch, "/dram/write_bytes") == 0); // The result stays in L2

    const double time_us = number_at(launch, "/time_us");
    const double running_us = number_at(launch, "/cycles") / number_at(report, "/hardware/clock") * 1e6;
    const auto host = [&](const std::string& key) { return report.at("hardware").at("host").at(key).get<double>(); };
    const double copies_us = 3 * (vector_bytes / host("bandwidth") + vector_bytes / host("staging")) * 1e6;
    const double calls_us = (6 * host("allocate") + 4 * host("call") + 3 * host("latency")) * 1e6;
    CHECK(running_us < time_us);
    CHECK(number_at(report, "/total_us") == Approx(time_us + copies_us + calls_us));
    for (const char* rate : {"/overlap", "/l2/write_hit_rate", "/l2/hit_rate", "/l2/utilization", "/dram/utilization",
                             "/paths/gm_to_ub/utilization"}) {
        CHECK(is_fraction(number_at(launch, rate)));
    }
    CHECK(launch.at("pipes").at("aic").is_null());
    for (const char* name : {"scalar", "vector", "mte2", "mte3"}) {
        const json& pipe = launch["pipes"].at("aiv").at(name);
        CHECK(number_at(pipe, "/busy_us") > 0);
        CHECK(number_at(pipe, "/busy_us") <= running_us);
        CHECK(number_at(pipe, "/utilization") ==
              Approx(number_at(pipe, "/busy_us") / number_at(launch, "/cores/aiv/mean_us")));
    }
}

TEST_CASE("double buffering raises overlap and lowers time") {
    const test::Shell shell;
    const json one = launches_of(shell.run({"-D", "BUFFERS=1", test::example("add.asc")}))[0];
    const json two = launches_of(shell.run({test::example("add.asc")}))[0];
    CHECK(two.at("overlap") > one.at("overlap"));
    CHECK(two.at("time_us") < one.at("time_us"));
}

TEST_CASE("--hw and --set change the chip that is timed") {
    const test::Shell shell;
    const std::string chip = shell.write("my chip.yaml", "dram.bandwidth: 2 GB/s\ncores.count: 2\n");
    const json report = shell.run({"--hw", chip, "--set", "dram.bandwidth=1GB/s", moods()}).json();
    CHECK(report["hardware"].at("name") == "my chip");
    CHECK(number_at(report, "/hardware/cores/count") == 2);
    CHECK(number_at(report, "/launches/0/time_us") > 65.536); // 64 KiB at 1 GB/s
}

TEST_CASE("L2 keeps its lines between launches, unless --cold; --warmup fills it first") {
    const test::Shell shell;
    const auto hit_rates = [&](std::vector<std::string> arguments) {
        arguments.insert(arguments.end(), {moods(), "--", "twice"});
        std::vector<double> rates;
        for (const json& launch : launches_of(shell.run(arguments))) {
            rates.push_back(number_at(launch, "/l2/read_hit_rate"));
        }
        return rates;
    };
    CHECK(hit_rates({}) == std::vector<double>{0, 1});
    CHECK(hit_rates({"--cold"}) == std::vector<double>{0, 0});
    CHECK(hit_rates({"--warmup", "1"}) == std::vector<double>{1, 1});
    CHECK(hit_rates({"--cold", "--warmup", "1"}) == std::vector<double>{0, 0});
}

TEST_CASE("the program runs in the caller's directory, and the report follows its output") {
    const test::Shell shell;
    const Reply reply = shell.run({moods(), "--", "a 'b' $c", "--json", "--", ""});
    CHECK(reply.status == 0);
    CHECK(exists(shell.dir() / "ran"));
    CHECK(reply.output.starts_with("[a 'b' $c][--json][--][]\nload on ascend910b1"));
    CHECK(reply.errors.empty());
}

TEST_CASE("-v logs on stderr only") {
    const test::Shell shell;
    const Reply verbose = shell.run({moods(), "-v"});
    CHECK(!verbose.errors.empty());
    CHECK(verbose.output == shell.run({moods()}).output);
}

TEST_CASE("the program's own failure gives status 1 and a report") {
    const Reply reply = test::Shell().run({moods(), "--", "fail"});
    CHECK(reply.status == 1);
    CHECK(reply.json().at("program_status") == 7);
    CHECK(reply.json().at("launches").size() == 1);
    CHECK_THAT(reply.errors, ContainsSubstring("status 7"));
}

TEST_CASE("a warning leaves the status at 0") {
    const Reply reply = test::Shell().run({moods(), "--", "litter"});
    CHECK(reply.status == 0);
    CHECK(reply.json().at("findings").at(0).at("severity") == "warning");
    CHECK_THAT(reply.errors, ContainsSubstring("warning:") && ContainsSubstring("[flag-misuse]"));
}

TEST_CASE("a crash, a deadlock and an endless loop each end with a finding at their line") {
    const std::string kind = GENERATE("crash", "deadlock", "timeout");
    const Reply reply = test::Shell().run({moods(), "--timeout", "2", "--", kind});
    CAPTURE(kind, reply.errors);
    CHECK(reply.status == 1);
    const json report = reply.json();
    CHECK(report.at("program_status").is_null());
    CHECK(report.at("launches").size() == 1); // The one before the fault
    REQUIRE(report.at("findings").size() == 1);

    const json& finding = report["findings"][0];
    const int line = marked_line(kind);
    CHECK(finding.at("kind") == kind);
    CHECK(finding.at("severity") == "error");
    CHECK(finding.at("locations").at(0).at("file") == moods());
    CHECK(finding["locations"][0].at("line") == line);
    CHECK_THAT(reply.errors, ContainsSubstring(moods() + ":" + std::to_string(line) +
                                               ": error: " + finding.at("message").get<std::string>()));
    CHECK_THAT(reply.errors, ContainsSubstring("// " + kind));
    CHECK(reply.output.starts_with("[" + kind + "]"));
    CHECK((reply.output + reply.errors).find('\x1b') == std::string::npos); // No colour in a pipe
}

TEST_CASE("a compile error gives status 2 and the user's line") {
    const test::Shell shell;
    const std::string source = shell.write("bad one.asc", "__global__ void k() {\n    misspelt();\n}\n");
    const Reply reply = GENERATE(true, false) ? shell.run({source}) : shell.davsim({"build", source});
    CHECK(reply.status == 2);
    CHECK_THAT(reply.errors, ContainsSubstring("bad one.asc:2:") && ContainsSubstring("misspelt"));
    CHECK(reply.output.empty());
    CHECK(reply.json_text.empty());
}

TEST_CASE("build runs nothing") {
    const test::Shell shell;
    const Reply reply = shell.davsim({"build", moods()});
    CHECK(reply.status == 0);
    CHECK(reply.output.empty());
    CHECK(!exists(shell.dir() / "ran"));
}

TEST_CASE("bad options give status 2 before the program runs") {
    const auto [option, value, cause] = GENERATE(table<std::string, std::string, std::string>({
        {"--json", "nowhere/report.json", "nowhere/report.json"},
        {"--json", ".", "directory"},
        {"--hw", "ascend999", "ascend910b1"},
        {"--set", "l2.sise=1MiB", "did you mean 'l2.size'"},
        {"--timeout", "-1", "--timeout"},
        {"--timeout", "nan", "--timeout"},
        {"--warmup", "many", "--warmup"},
        {"--cxx", "no-such-compiler", "no-such-compiler"},
        {"-D", "1=2", "-D"},
        {"--cold", "missing.asc", "missing.asc"},
        {"--cold", "--colder", "--colder"},
    }));
    const test::Shell shell;
    const Reply reply = shell.davsim({"run", moods(), option, value});
    CAPTURE(option, value);
    CHECK(reply.status == 2);
    CHECK_THAT(reply.errors, ContainsSubstring(cause));
    CHECK(reply.output.empty());
    CHECK(!exists(shell.dir() / "ran"));
}

TEST_CASE("--json does not overwrite a source") {
    const test::Shell shell;
    const std::string source = shell.write("k.asc", "int main() {}");
    CHECK(shell.davsim({"run", source, "--json", "./k.asc"}).status == 2);
    CHECK(read_file(source) == "int main() {}");
}

TEST_CASE("help is on stdout, and a missing or unknown command is refused") {
    const test::Shell shell;
    const Reply help = shell.davsim({"run", "--help"});
    CHECK(help.status == 0);
    CHECK_THAT(help.output, ContainsSubstring("--json"));
    CHECK(shell.davsim({"--version"}).output.starts_with("davsim "));
    CHECK(shell.davsim({}).status == 2);
    CHECK(shell.davsim({"run"}).status == 2);
    CHECK(shell.davsim({"walk"}).status == 2);
    CHECK(shell.davsim({"hw", "--", "ascend310"}).status == 2);
    CHECK_THAT(shell.davsim({"lesson", "double-buffer", "--json", "a", "--html", "./a"}).errors,
               ContainsSubstring("two outputs"));
}

TEST_CASE("hw lists the chips, and prints one as a file that reads back") {
    const test::Shell shell;
    CHECK_THAT(shell.davsim({"hw"}).output, ContainsSubstring("ascend910b1"));
    const Reply chip = shell.davsim({"hw", "ascend910b1", "--set", "cores.count=8", "--set", "description=it's: #1"});
    CHECK(chip.status == 0);
    CHECK_THAT(chip.output, ContainsSubstring("cores.count: 8\n"));
    CHECK_THAT(chip.output, ContainsSubstring("121 TFLOPS")); // 8 cores x 4096 x 2 x 1.85 GHz
    CHECK(shell.davsim({"hw", shell.write("copy.yaml", chip.output)}).output == chip.output);
    CHECK_THAT(shell.davsim({"hw", "--keys"}).output, ContainsSubstring("# Clock of the cores"));
}

#include <cmath>

#include <fmt/core.h>

#include "common/base/text.h"
#include "common/config/key.h"
#include "support/catch.h"
#include "support/command.h"

namespace {

using namespace davsim;
using Words = std::vector<std::string>;

std::string probe() { return test::source_dir() / "tests/tools/calibrate/fixtures/probe.asc"; }

Words joined(Words words, const Words& more) {
    words.insert(words.end(), more.begin(), more.end());
    return words;
}

double value_in(const std::string& chip, const std::string& key) {
    config::Hardware hardware = config::load_hardware(chip);
    return *config::keys_of(hardware).find(key)->number();
}

test::Reply calibrate(const test::Shell& shell, const std::string& cases, const Words& options = {}) {
    return shell.davsim(
        joined({"calibrate", shell.write("cases.yaml", cases), "-o", "mine.yaml", "--json", "report.json"}, options));
}

test::Reply validate(const test::Shell& shell, const std::string& cases, const Words& options = {}) {
    return shell.davsim(joined({"validate", shell.write("cases.yaml", cases), "--json", "report.json"}, options));
}

/// Gives the time of its first launch.
double record(const test::Shell& shell, const std::string& trace, const Words& arguments) {
    const test::Reply reply = shell.run(joined({probe(), "--record", trace, "--"}, arguments));
    INFO(reply.errors);
    REQUIRE(reply.status == 0);
    return reply.json()["launches"][0]["time_us"];
}

} // namespace

TEST_CASE("a changed chip is recovered from its own profiler files") {
    const test::Shell shell;
    const std::map<std::string, double> factors{{"launch.overhead", 2},
                                                {"l2.latency", 1.5},
                                                {"dram.latency", 0.6},
                                                {"dram.efficiency", 0.7},
                                                {"vector.startup.basic", 1.8}};
    config::Hardware truth = config::load_hardware("ascend910b3");
    std::string file = "extends: ascend910b3\nclock: 1650 MHz\n";
    for (const auto& [name, factor] : factors) {
        const config::Unit unit = config::keys_of(truth).find(name)->unit;
        file += name + ": " + config::format_quantity(factor * value_in("ascend910b3", name), unit) + "\n";
    }
    shell.write("truth.yaml", file);

    const std::vector<std::tuple<std::string, bool, Words>> runs{
        {"tiny", true, {"1", "0", "32", "0"}},         {"tiny", true, {"40", "0", "32", "0"}},
        {"hits", true, {"1", "100", "256", "0"}},      {"hits", true, {"8", "40", "1024", "0"}},
        {"misses", false, {"1", "100", "512", "0"}},   {"misses", false, {"4", "50", "2048", "0"}},
        {"stream", false, {"40", "12", "65536", "0"}}, {"adds", true, {"1", "0", "32", "1000"}},
        {"mixed", true, {"8", "30", "512", "300"}},    {"mixed", false, {"40", "8", "32768", "100"}}};
    std::string cases = fmt::format("chip: ascend910b3\nprogram: {}\ncases:\n", probe());
    for (size_t index = 0; index < runs.size(); ++index) {
        const auto& [family, is_warm, arguments] = runs[index];
        const std::string id = fmt::format("run{}", index);
        REQUIRE(shell
                    .run(joined({probe(), "--hw", "truth.yaml", "--no-advice", "--msprof", id, "--warmup",
                                 is_warm ? "1" : "0", "--"},
                                arguments))
                    .status == 0);
        cases += fmt::format("- {{id: {0}, msprof: {0}, family: {1}, l2: {2}, arguments: [{3}]}}\n", id, family,
                             is_warm ? "warm" : "empty", join(arguments, ", "));
    }

    const test::Reply reply = calibrate(shell, cases);
    INFO(reply.output << reply.errors);
    REQUIRE(reply.status == 0);
    const nlohmann::json json = reply.json();
    CHECK(json["time"]["start"]["mean"] > 0.15);
    CHECK(json["time"]["fitted"]["worst"] < 0.02);
    CHECK(json["errors"]["aiv.mte2"]["mean"] < 0.02);
    for (const auto& [name, factor] : factors) {
        CAPTURE(name);
        CHECK(value_in("mine.yaml", name) == Approx(value_in("truth.yaml", name)).epsilon(0.1));
        CHECK(config::load_sources("mine.yaml").at(name).starts_with("fitted: to "));
    }
    CHECK(value_in("mine.yaml", "clock") == 1650e6);
    CHECK(json["keys"]["cube.latency"]["undetermined"] == "no measurable effect");
    CHECK(value_in("mine.yaml", "cube.latency") == value_in("ascend910b3", "cube.latency"));

    // The file gives what the fit saw, and it predicts a run that was no case, within its range.
    CHECK(validate(shell, cases, {"--hw", "mine.yaml"}).json()["errors"] == json["errors"]);
    const Words unseen{"--no-advice", "--", "16", "60", "4096", "150"};
    const double true_us = shell.run(joined({probe(), "--hw", "truth.yaml"}, unseen)).json()["launches"][1]["time_us"];
    const test::Reply predicted = shell.run(joined({probe(), "--hw", "mine.yaml"}, unseen));
    const nlohmann::json launch = predicted.json()["launches"][1];
    CHECK(launch["time_us"].get<double>() == Approx(true_us).epsilon(0.03));
    CHECK((launch["time_range_us"][0] < true_us && true_us < launch["time_range_us"][1]));
    CHECK_THAT(predicted.output, ContainsSubstring("on mine (likely "));
}

TEST_CASE("a family that is left out cannot help itself, nor can a blind case") {
    const test::Shell shell;
    const double adds_us = record(shell, "adds.dvt", {"1", "0", "32", "2000"});
    const double copies_us = record(shell, "copies.dvt", {"1", "100", "512", "0"});
    const test::Reply reply =
        calibrate(shell,
                  fmt::format("chip: ascend910b1\ncases:\n"
                              "- {{id: adds, program: adds.dvt, time_us: {}}}\n"
                              "- {{id: copies, program: copies.dvt, time_us: {}}}\n"
                              "- {{id: blind, program: copies.dvt, role: blind, time_us: {}}}\n"
                              "- {{id: lost, program: adds.dvt, launch: 3, time_us: 1}}\n"
                              "- {{id: other, program: adds.dvt, chip: ascend950pr, time_us: 1}}\n",
                              1.25 * adds_us, copies_us, 2 * copies_us),
                  {"--keys", "startup.basic|(l2|dram).latency|cores"});
    INFO(reply.output << reply.errors);
    CHECK(reply.status == 1);
    CHECK_THAT(reply.errors, ContainsSubstring("lost has no prediction: adds.dvt has no launch 3"));
    const nlohmann::json json = reply.json();
    CHECK(json["families"]["adds"]["fitted"]["mean"] < 0.01);
    CHECK(json["families"]["adds"]["left_out"]["mean"].get<double>() == Approx(0.2).margin(0.001));
    CHECK(json["families"]["blind"]["fitted"]["mean"].get<double>() == Approx(0.5).margin(0.005));
    CHECK(json["skipped"] == nlohmann::json{"other"});
    CHECK(!json["keys"].contains("cores.count"));
    CHECK(json["keys"]["l2.latency"]["undetermined"].is_null() !=
          json["keys"]["dram.latency"]["undetermined"].is_null());
    CHECK_THAT(reply.output, ContainsSubstring("confounded with "));
    CHECK(json["time_range"].empty());
}

TEST_CASE("a trace and its source give the same figures, for any launch and any start of L2") {
    const test::Shell shell;
    record(shell, "probe.dvt", {"1", "20", "512", "10"});
    std::string cases = "chip: ascend910b1\nlaunch: 2\nset: {l2.latency: 300 ns}\ncases:\n";
    for (const char* l2 : {"warm", "inherited", "empty"}) {
        cases += fmt::format("- {{id: {0}, l2: {0}, program: {1}, arguments: [1, 20, 512, 10]}}\n"
                             "- {{id: {0}.dvt, l2: {0}, program: probe.dvt}}\n",
                             l2, probe());
    }
    const nlohmann::json rows = validate(shell, cases).json()["cases"];
    for (const size_t index : {0, 2, 4}) {
        CHECK(rows[index]["predicted_us"] == rows[index + 1]["predicted_us"]);
        CHECK(rows[index]["pipes"] == rows[index + 1]["pipes"]);
        CHECK((index == 0 || rows[index]["predicted_us"] > rows[index - 2]["predicted_us"]));
    }
}

TEST_CASE("an op_summary gives the medians of one operator, and summed cycles are shared among the cores") {
    const test::Shell shell;
    record(shell, "probe.dvt", {"4", "1", "512", "10"});
    shell.write("PROF_1/mindstudio_profiler_output/op_summary_1.csv",
                "\xEF\xBB\xBFOp Name,Task Start Time(us),Task Duration(us),Input "
                "Shapes,aicore_time(us),aiv_time(us),aiv_vec_time(us)\r\n"
                "probe_0,17\t,90.0,\"\"\"8,2048;8,2048\"\"\",0.0,80,N/A\r\nCast,18\t,2,N/A,0,1,1\r\n"
                "probe_0,19\t,5.5,N/A,0.0,4,0.5\r\nprobe_0,20\t,5,N/A,0.0,3,0.7\r\n");
    const std::string head = "chip: ascend910b1\nprogram: probe.dvt\ncases:\n- {id: a, msprof: PROF_1";
    const nlohmann::json row = validate(shell, head + ", op: probe, aiv_cycles: {scalar: 7400}}").json()["cases"][0];
    CHECK(row["measured_us"] == 5.5);
    CHECK(row["cores"]["aiv"]["measured_us"] == 4);
    CHECK(row["pipes"]["aiv"]["vector"]["measured_us"].get<double>() == Approx(0.6));
    CHECK(row["pipes"]["aiv"]["scalar"]["measured_us"].get<double>() == Approx(1));
    CHECK_THAT(validate(shell, head + "}").errors,
               ContainsSubstring("`op` must choose one of its operators: Cast, probe_0"));
}

TEST_CASE("bad cases and options are refused before anything runs") {
    const test::Shell shell;
    shell.write("k.asc", "does not compile");
    shell.write("semicolons.csv", "Op Name;Task Duration(us)\nk;1\n");
    shell.write("total.csv", "block_id,aiv_time(us),\n0,2,\nTotal,2,\n");
    shell.write("cut.csv", "block_id,aiv_time(us),\n0,2,\n1,");
    shell.write("words.csv", "Op Name,Task Duration(us)\nk,fast\n");
    const auto [row, options, cause] = GENERATE(table<std::string, Words, std::string>({
        {"{id: a, time: 1}", {}, "cases.yaml:4: a case has no key 'time'"},
        {"{id: a, time_us: -1}", {}, "outside the limits"},
        {"{id: a, time_us: 0}", {}, "more than 0"},
        {"{id: a, aiv: {vec: 1}}", {}, "aiv has no key 'vec'"},
        {"{id: a, l2: cold}", {}, "not one of: inherited, empty, warm"},
        {"{id: a, launch: 0}", {}, "launch: expected a whole number"},
        {"{id: a, program: gone.asc}", {}, "a: there is no "},
        {"{id: a}\n- {id: a}", {}, "two cases have the id 'a'"},
        {"{id: a}", {}, "no case is left to fit to"},
        {"{id: a, time_us: 1, set: l2.sise=1}", {}, "did you mean 'l2.size'"},
        {"{id: a, msprof: semicolons.csv}", {}, "semicolons.csv:1: expected the profiler's header"},
        {"{id: a, msprof: total.csv}", {}, "total.csv:3: block_id: 'Total' is not a number"},
        {"{id: a, msprof: cut.csv}", {}, "cut.csv:3: aiv_time(us): the cell is empty"},
        {"{id: a, msprof: words.csv}", {}, "words.csv:2: Task Duration(us): 'fast' is not a number"},
        {"{id: a, time_us: 1}", {"--keys", "ub.size"}, "no key that matches can be fitted"},
        {"{id: a, time_us: 1}", {"--keys", "("}, "--keys ("},
    }));
    const test::Reply reply = calibrate(shell, "chip: ascend910b1\nprogram: k.asc\ncases:\n- " + row + "\n", options);
    CHECK(reply.status == 2);
    CHECK_THAT(reply.errors, ContainsSubstring(cause));
    CHECK(!std::filesystem::exists("mine.yaml"));
}

TEST_CASE("the output is never the cases file or the base") {
    const test::Shell shell;
    shell.write("k.asc", "");
    shell.write("mine.yaml", "extends: ascend910b1\n");
    CHECK(calibrate(shell, "cases: [{id: a, chip: mine.yaml, program: k.asc, time_us: 1}]").status == 2);
    CHECK_THAT(shell.davsim({"calibrate", "cases.yaml", "-o", "cases.yaml"}).errors, ContainsSubstring("cases.yaml"));
    CHECK(read_file("mine.yaml") == "extends: ascend910b1\n");
    CHECK(read_file("cases.yaml").starts_with("cases:"));
}

TEST_CASE("a trace's range and assumed keys are those of the chip that it is timed on") {
    const test::Shell shell;
    shell.write("guess.yaml", "vector.startup.basic: 30 cycles # assumed\n");
    const test::Reply guessed = shell.run({probe(), "--hw", "guess.yaml", "--", "1", "0", "32", "2000"});
    CHECK(guessed.json()["launches"][0]["time_range_us"].is_null());
    CHECK(guessed.json()["launches"][0]["assumed_keys"][0]["key"] == "vector.startup.basic");
    CHECK_THAT(guessed.output,
               ContainsSubstring("(not calibrated)") && ContainsSubstring("leans on vector.startup.basic"));

    const std::string add = test::source_dir() / "traces/add.dvt";
    REQUIRE(shell.run({add, "--set", "cores.count=128", "--record", "large.dvt"}).status == 0);
    CHECK(shell.run({"large.dvt"}).json()["launches"][0]["time_range_us"].is_null());
    CHECK(shell.run({"large.dvt", "--set", "cores.count=24"}).json()["launches"][0]["time_range_us"].size() == 2);
}

// `davsim sweep`, as a user runs it.
#include <algorithm>
#include <csignal>
#include <random>
#include <thread>

#include "common/base/names.h"
#include "common/base/text.h"
#include "tools/sweep/support.h"

using namespace davsim;
using namespace davsim::test;
namespace fs = std::filesystem;

namespace {

Reply swept(const Shell& shell, const Words& options) {
    return shell.davsim(Words{"sweep", steered(), "-o", "out"} + options);
}

/// A file outside the caller's directory, where programs count their own executions.
class Counter {
public:
    explicit Counter(const Shell& shell) : file_(shell.dir().string() + ".count") {}
    ~Counter() { std::remove(file_.c_str()); }
    Counter(const Counter&) = delete;
    Counter& operator=(const Counter&) = delete;

    const std::string& file() const { return file_; }
    size_t count() const { return fs::exists(file_) ? fs::file_size(file_) : 0; }

private:
    std::string file_;
};

void check_row_against_run(const Shell& shell, const Row& row, const Words& keys, const Words& rest) {
    Words arguments{steered(), "--no-advice"};
    for (const std::string& key : keys) {
        arguments = arguments + (key == "hw" ? Words{"--hw", row.at(key)} : Words{"--set", key + "=" + row.at(key)});
    }
    INFO(join(arguments + rest, " ") << " has " << row.at("status"));
    const Reply run = shell.run(arguments + rest);
    REQUIRE((run.status == 0) == (row.at("status") == "ok"));
    const nlohmann::json report = run.json();
    if (run.status != 0) {
        const nlohmann::json& finding = report["findings"][0];
        const std::string message = finding["message"];
        CHECK(row.at("status").starts_with(finding["kind"].get<std::string>() + ": "));
        CHECK(has(row.at("status"), message.substr(0, message.find('\n'))));
        return;
    }
    const nlohmann::json& launch = report["launches"][std::stoi(row.at("launch"))];
    const auto equals = [&](const char* column, const nlohmann::json& value) {
        return value.is_null() ? row.at(column).empty()
                               : std::stod(row.at(column)) == Approx(value.get<double>()).epsilon(1e-9);
    };
    CHECK(row.at("kernel") == launch["kernel"].get<std::string>());
    CHECK(equals("time_us", launch["time_us"]));
    CHECK(equals("total_us", report["total_us"]));
    CHECK(equals("l2_hit_rate", launch["l2"]["hit_rate"]));
    CHECK(equals("dram_utilization", launch["dram"]["utilization"]));
    CHECK(equals("overlap", launch["overlap"]));
    CHECK(equals("energy_j", launch["energy"]["total_j"]));
    CHECK(equals("power_w", launch["power_w"]));
    CHECK(equals("area_mm2", report["area_mm2"]));
}

size_t journal_lines() {
    size_t lines = 0;
    std::error_code error;
    for (const fs::directory_entry& store : fs::directory_iterator("out/.davsim-sweep", error)) {
        for (const fs::directory_entry& file : fs::directory_iterator(store.path() / "journals", error)) {
            lines += file.path().extension() == ".points" ? std::ranges::count(read_file(file), '\n') : 0;
        }
    }
    return lines;
}

} // namespace

TEST_CASE("each point equals a separate run, whatever the program learns of the chip") {
    const std::string mode = GENERATE("plain", "cores", "ub", "l2", "soc", "meets", "races", "ahead", "timed", "large");
    const std::map<std::string, Words> choices{
        {"cores.count", {"1", "3", "4", "24"}},     {"cores.vectors_per_cube", {"1", "2"}},
        {"ub.size", {"64KiB", "192KiB", "256KiB"}}, {"l2.size", {"64KiB", "96MiB"}},
        {"sync.queue_depth", {"2", "32"}},          {"dram.bandwidth", {"100GB/s", "1.6TB/s"}}};
    std::mt19937 random(mode.size() * 131 + mode[0]);
    std::string plan = "together:\n";
    Words keys;
    for (const auto& [key, values] : choices) {
        Words drawn{values.back(), values.front()};
        for (int i = 0; i < 3; ++i) {
            drawn.push_back(values[random() % values.size()]);
        }
        plan += "  " + key + ": [" + join(drawn, ", ") + "]\n";
        keys.push_back(key);
    }
    const Shell shell;
    const Words rest{"--warmup", "1", "--", mode};
    if (mode == "soc") {
        keys = {"hw"};
        plan = "vary: {hw: [ascend910b1, ascend910b3]}";
    }
    swept(shell, Words{"--plan", shell.write("plan.yaml", plan)} + rest);
    const std::vector<Row> rows = rows_in();
    REQUIRE(rows.size() >= (mode == "soc" ? 2 : 5));
    for (const Row& row : rows) {
        check_row_against_run(shell, row, keys, rest);
    }
}

TEST_CASE("a program is executed once for each thing that it can tell apart") {
    const auto [mode, executions] = GENERATE(table<std::string, size_t>({{"plain", 1}, {"cores", 2}, {"timed", 6}}));
    const Shell shell;
    const Counter counter(shell);
    const Reply reply = swept(shell, {"--vary", "cores.count=4,8", "--vary", "l2.latency=50ns,100ns,200ns", "--jobs",
                                      "3", "--", mode, counter.file()});
    CHECK(reply.status == 0);
    CHECK(counter.count() == executions);
    CHECK(has(reply.output, "6 points from " + std::to_string(executions) + " execution"));
}

TEST_CASE("a program is checked again for each line of the data cache") {
    const Shell shell;
    CHECK(has(swept(shell, {"--vary", "scalar.cache.line=64B,128B", "--vary", "clock=1GHz,2GHz"}).output,
              "4 points from 2 executions"));
}

TEST_CASE("a point that fails is a row with its cause, and never the best") {
    const Shell shell;
    const Reply reply = swept(shell, {"--vary", "ub.size=64KiB, 192 KiB", "--vary", "l2.size=16KiB", "--vary",
                                      "l2.ways=256,4", "--", "large"});
    CHECK(reply.status == 0);
    CHECK(read_file("out/results.csv")
              .starts_with("point,ub.size,l2.size,l2.ways,status,launch,kernel,time_us,total_us,l2_hit_rate,"
                           "dram_utilization,overlap,energy_j,power_w,area_mm2,pareto,best\n0,64KiB,16KiB,256,"));
    const std::vector<Row> rows = rows_in();
    REQUIRE(rows.size() == 4);
    CHECK(has(rows[0].at("status"), "L2 is smaller than one set"));
    CHECK(rows[1].at("status").starts_with("capacity: "));
    CHECK(rows[1].at("time_us").empty());
    CHECK(rows[3].at("ub.size") == "192 KiB");
    CHECK(has(reply.output, "Best: point 3,"));
    CHECK(has(read_file("out/davsim-logs/point-1.txt"), "steered.asc"));
    CHECK(has(read_file("out/report.html"), "capacity: "));

    const Reply wrong = swept(shell, {"--vary", "clock=1GHz,2GHz", "--", "wrong"});
    CHECK(wrong.status == 1);
    CHECK(rows_in().at(1).at("status") == "failed: the program ended with status 7");
    CHECK(!has(wrong.output, "Best"));
}

TEST_CASE("--kernel chooses the launches that count") {
    const Shell shell;
    const auto kernels = [&](const Words& options) {
        swept(shell, Words{"--vary", "clock=1GHz"} + options + Words{"--", "two"});
        std::string found;
        for (const Row& row : rows_in()) {
            found += row.at("status") + " " + row.at("launch") + row.at("kernel") + ";";
        }
        return found;
    };
    CHECK(kernels({}) == "ok 0twice;ok 1idle;");
    CHECK(kernels({"--kernel", "idle"}) == "ok 1idle;");
    CHECK(has(kernels({"--kernel", "thrice"}), "does not launch thrice, only idle, twice"));
}

TEST_CASE("keys that change nothing are explained, and the others are ranked") {
    const Shell shell;
    const std::string text =
        swept(shell, {"--vary", "cores.count=8,24", "--vary", "l2.size=48MiB,96MiB", "--vary",
                      "host.bandwidth=1GB/s,9GB/s", "--vary", "cube.issue=1,9", "--vary", "dram.latency=100ns,2us"})
            .output;
    CHECK(has(flowed(text), "the block count, at most 8,"));
    CHECK(has(flowed(text), "cold stream"));
    CHECK(has(text, "total_us"));
    CHECK(has(flowed(text), "no launch uses a Cube core"));
    CHECK(has(text, "keys equal)\n  dram.latency "));
}

TEST_CASE("defines vary like hardware, and their text stays text") {
    const Shell shell;
    const Reply reply =
        swept(shell, {"--plan", shell.write("plan.yaml", "together:\n"
                                                         "  define.TILES: ['-', 64, '=1+1']\n"
                                                         "  define.NOWHERE: [-8, -1.5f, '@x,\"y\"</script>']\n")});
    const std::vector<Row> rows = rows_in();
    REQUIRE(rows.size() == 3);
    CHECK(rows[0].at("define.NOWHERE") == "-8");
    CHECK(rows[2].at("define.NOWHERE") == "'@x,\"y\"</script>");
    CHECK(rows[1].at("define.NOWHERE") == "-1.5f");
    CHECK(rows[2].at("define.TILES") == "'=1+1");
    CHECK(rows[2].at("status").starts_with("refused: "));
    CHECK(!has(read_file("out/report.html"), "y\\\"</script>"));
    check_row_against_run(shell, rows[1], {}, {"-D", "TILES=64", "-D", "NOWHERE=-1.5f"});
    CHECK(has(swept(shell, {"-D", "TILES=64", "--vary", "define.NOWHERE=-1.5f,-1.5f"}).output,
              "no source uses the define NOWHERE"));
}

TEST_CASE("programs see the caller's files and change none, and changed data is never reused") {
    const Shell shell;
    const Words kept{"up.txt",          "in/out.txt",        "in/data/log.txt",
                     "in/data/old.txt", "in/data/shell.txt", "in/junk/a/b.txt"};
    for (const std::string& file : kept) {
        shell.write(file, "kept");
    }
    const auto run = [&] {
        const Outcome outcome = run_process({.arguments = {binary_dir() / "bin/davsim", "sweep", steered(), "-o", "out",
                                                           "--vary", "clock=1GHz,2GHz", "--", "files"},
                                             .environment = {"DAVSIM_CACHE=" + (binary_dir() / "tests/cache").string()},
                                             .directory = "in"});
        INFO(outcome.output << outcome.errors);
        REQUIRE(outcome.status == 0);
        return outcome.errors;
    };
    shell.write("in/data/tiles.txt", "16");
    CHECK(!has(run(), "changed"));
    const double small_us = std::stod(rows_in("in/out")[0].at("time_us"));
    for (const std::string& file : kept) {
        CHECK(read_file(file) == "kept");
    }
    CHECK(!fs::exists("in/data/new"));

    shell.write("in/notes.txt", "nothing reads this");
    CHECK(has(run(), "resuming: 2 of 2"));

    const auto written = fs::last_write_time("in/data/tiles.txt");
    shell.write("in/data/tiles.txt", "99");
    fs::last_write_time("in/data/tiles.txt", written);
    CHECK(has(run(), "tiles.txt has changed"));
    CHECK(std::stod(rows_in("in/out")[0].at("time_us")) > 1.5 * small_us);
}

TEST_CASE("results of a changed header, argument or hardware file are not reused") {
    const Shell shell;
    shell.write("main.asc", "#include \"n.h\"\n#include \"kernel_operator.h\"\n__global__ __vector__ void k() {}\n"
                            "int main(int argc, char**) { k<<<WANTED + argc, nullptr, nullptr>>>(); }\n");
    const auto time = [&](const Words& more = {}) {
        REQUIRE(
            shell.davsim(Words{"sweep", "main.asc", "-o", "out", "--hw", "chip.yaml", "--vary", "clock=1GHz"} + more)
                .status == 0);
        return std::stod(rows_in()[0].at("time_us"));
    };
    shell.write("chip.yaml", "extends: ascend910b1");
    shell.write("n.h", "#define WANTED 1");
    const double first = time();
    shell.write("n.h", "#define WANTED 9");
    const double second = time();
    CHECK(second > first);
    shell.write("chip.yaml", "launch.overhead: 100 us");
    const double third = time();
    CHECK(third > second + 50);
    CHECK(time({"--", "more"}) > third);
}

TEST_CASE("a sweep that is killed again and again loses no point, and ends as an unbroken one") {
    const Shell shell;
    const Words options{"--plan",
                        shell.write("plan.yaml", "vary: {dram.latency: {from: 1 ns, to: 120 ns, step: 1 ns}}")};
    REQUIRE(shell.davsim(Words{"sweep", steered(), "-o", "whole"} + options).status == 0);
    for (const size_t wanted : {0, 1, 30, 60}) {
        Process process({.arguments = Words{binary_dir() / "bin/davsim", "sweep", steered(), "-o", "out"} + options,
                         .environment = {"DAVSIM_CACHE=" + (binary_dir() / "tests/cache").string()}});
        while (!process.ends_within(std::chrono::milliseconds(4)) && journal_lines() < wanted) {
        }
        process.send_signal(SIGKILL);
        process.wait();
    }
    const size_t finished = journal_lines();
    REQUIRE(finished >= 60);
    CHECK(has(swept(shell, options).errors, "resuming: "));
    CHECK(journal_lines() == 120);
    CHECK(read_file("out/results.csv") == read_file("whole/results.csv"));
}

TEST_CASE("a plan has ranges, nested keys and workloads, and a workload may be a trace") {
    const Shell shell;
    REQUIRE(shell.run({steered(), "--record", "t.dvt"}).status == 0);
    shell.write("plans/plan.yaml", "\xEF\xBB\xBFworkloads:\r\n"
                                   "  - ../t.dvt\r\n"
                                   "  - {name: wide, inputs: " +
                                       steered() +
                                       ", args: cores}\r\n"
                                       "set: {clock: 1 GHz}\r\n"
                                       "vary:\r\n"
                                       "  l2: {size: {from: 512 KiB, to: 2 MiB, factor: 2}}\r\n"
                                       "  cores.count: [{from: 2, to: 1, step: -1}, 8]\r\n");
    const Reply reply = shell.davsim({"sweep", "--plan", "plans/plan.yaml", "-o", "out"});
    CHECK(has(reply.output, "Best for all workloads together: l2.size=512 KiB, cores.count=8"));
    const std::vector<Row> rows = rows_in();
    REQUIRE(rows.size() == 18);
    CHECK(rows[7].at("workload") + rows[7].at("l2.size") + rows[7].at("cores.count") == "t.dvt2 MiB1");
    check_row_against_run(shell, rows[7], {"l2.size", "cores.count"}, {"--set", "clock=1GHz"});
    check_row_against_run(shell, rows[17], {"l2.size", "cores.count"}, {"--set", "clock=1GHz", "--", "cores"});
}

TEST_CASE("a launch file's parameters vary, its data counts, and it saves nothing") {
    const Shell shell;
    shell.write("k.cpp", "#include \"kernel_operator.h\"\n"
                         "__global__ __vector__ void k(GM_ADDR x) { *(__gm__ uint8_t volatile*)x; }\n");
    shell.write("k.yaml", "kernel: k.cpp\nentry: k\nparams: {n: 1}\nblocks: n\n"
                          "args: [{name: x, dtype: uint8, shape: [4], file: x.bin, save: y.npy}]\n");
    const Words command{"sweep", "k.yaml", "-o", "out", "--vary", "param.n=1,200", "--vary", "clock=1GHz,2GHz"};
    shell.write("x.bin", "abcd");
    CHECK(has(shell.davsim(command).output, "4 points from 2 executions"));
    const std::vector<Row> rows = rows_in();
    CHECK(std::stod(rows.at(2).at("time_us")) > std::stod(rows.at(0).at("time_us")));
    CHECK(!fs::exists("y.npy"));
    CHECK(has(shell.davsim(command).errors, "resuming: 4 of 4"));
    shell.write("x.bin", "abce");
    CHECK(has(shell.davsim(command).errors, "x.bin has changed"));
}

TEST_CASE("a bad request is refused before anything is made") {
    const auto [plan, cause] = GENERATE(table<std::string, std::string>({
        {"vary: {l2.sise: [1MiB]}", "did you mean 'l2.size'"},
        {"vary: {l2.size: [1MiB, banana]}", "plan.yaml:1: 'banana' is not a size"},
        {"vary: {hw: [nochip]}", "no chip or hardware file 'nochip'"},
        {"vary: {param.rows: [1]}", "only a launch file has parameters"},
        {"vary: {define.a-b: [1]}", "not a name"},
        {"vary: {clock: []}", "has no values"},
        {"vary: {cores.count: {from: 1, to: 4, step: 0}}", "never gets"},
        {"vary: {define.N: {from: 1, to: 1e18}}", "the limit is 100,000"},
        {"vary: {define.A: &r {from: 1, to: 9999}, define.B: *r, define.C: *r, define.D: *r, define.E: *r}",
         "the limit is 100,000"},
        {"vary: &a {l2: *a}", "plan.yaml:1"},
        {"together: {clock: [1GHz], l2.ways: [1, 2]}", "moves together"},
        {"vary: {clock: 1GHz}\ntogether: {clock: 2GHz}", "varied twice"},
        {"varry: {}", "unknown key 'varry'"},
        {"vary: [", "bad YAML"},
        {"cold: true", "nothing to vary"},
        {"set: {l2.sise: 1MiB}\nvary: {clock: 1GHz}", "plan.yaml:1: unknown key 'l2.sise'"},
        {"set: {l2.ways: 0}\nvary: {clock: 1GHz}", "plan.yaml:1: l2.ways: 0 is outside the limits"},
    }));
    const Shell shell;
    const Reply reply = swept(shell, {"--plan", shell.write("plan.yaml", plan)});
    INFO(reply.errors);
    CHECK(reply.status == 2);
    CHECK(has(reply.errors, cause));
    CHECK(!fs::exists("out"));
}

TEST_CASE("--warmup 0 goes over a plan's, and a point that now succeeds leaves no log") {
    const Shell shell;
    const Words plan{"--plan", shell.write("plan.yaml", "warmup: 1\nvary: {clock: 1GHz}")};
    const auto hit_rate = [&](const Words& more) {
        REQUIRE(swept(shell, plan + more).status == 0);
        return std::stod(rows_in().at(0).at("l2_hit_rate"));
    };
    shell.write("out/davsim-logs/point-0.txt", "of a try that did not compile");
    CHECK(hit_rate({}) == 1);
    CHECK(!fs::exists("out/davsim-logs"));
    CHECK(hit_rate({"--warmup", "0"}) < 1);
}

TEST_CASE("the plans that come with davsim are well formed") {
    const Shell shell;
    shell.write("file", "");
    for (const char* name : {"l2-cliff", "bandwidth-cores", "gemm-tiles", "suite", "edge-8w"}) {
        // The directory is the last thing that a sweep looks at before it starts.
        CHECK(has(shell.davsim({"sweep", "--plan", name, "-o", "file/out"}).errors, "cannot write file/out"));
    }
}

TEST_CASE("a job array gathers the same results, and a task that is lost is tried again") {
    const Shell shell;
    const std::string sbatch = shell.write("bin/sbatch", R"(#!/bin/sh
for word; do
    case $word in --array=0-*) last=${word#*0-} ;; --partition=none) echo "invalid partition" >&2; exit 1 ;; esac
done
for task in $(seq "${FIRST_TASK:-0}" "$last"); do (cd / && SLURM_ARRAY_TASK_ID=$task "$word") & done
wait
)");
    fs::permissions(sbatch, fs::perms::owner_all);
    const Words options{"--vary", "cores.count=2,4", "--vary", "dram.latency=50ns,99ns,1us", "--jobs", "3", "--",
                        "cores"};
    const std::string out = "it's 100% $(out)";
    const auto submit = [&](const std::string& first_task, const Words& more = {}) {
        return run_process(
            {.arguments = Words{binary_dir() / "bin/davsim", "sweep", steered(), "-o", out, "--slurm"} + more + options,
             .environment = {"DAVSIM_CACHE=" + (binary_dir() / "tests/cache").string(),
                             "PATH=" + (shell.dir() / "bin:").string() + std::getenv("PATH"),
                             "FIRST_TASK=" + first_task}});
    };
    fs::permissions(shell.write("bin/scancel", "#!/bin/sh\n"), fs::perms::owner_all);
    const Outcome refused = submit("0", {"--sbatch=--partition=none"});
    CHECK(refused.status == 2);
    CHECK(has(refused.errors, "invalid partition"));

    CHECK(submit("1").status == 0);
    CHECK(std::ranges::count_if(rows_in(out), [](const Row& row) { return row.at("status").starts_with("lost"); }) ==
          2);
    const Outcome rest = submit("0");
    CHECK(has(rest.errors, "resuming: 4 of 6"));
    CHECK(has(rest.output, "from 2 executions"));
    swept(shell, options);
    CHECK(read_file(out + "/results.csv") == read_file("out/results.csv"));
}

// What `davsim run` writes beside its JSON, checked against that and against arithmetic.
#include <algorithm>
#include <map>
#include <sstream>

#include "support/catch.h"
#include "support/command.h"

namespace davsim::test {
namespace {

using nlohmann::json;
using CsvRow = std::map<std::string, std::string>;

std::vector<CsvRow> rows_in(const std::string& file) {
    std::istringstream lines(read_file(file));
    std::string header;
    std::getline(lines, header);
    std::vector<CsvRow> rows;
    for (std::string line; std::getline(lines, line);) {
        REQUIRE(line.ends_with(','));
        std::istringstream names(header);
        std::istringstream cells(line);
        CsvRow& row = rows.emplace_back();
        for (std::string name; std::getline(names, name, ',');) {
            REQUIRE(std::getline(cells, row[name], ','));
        }
    }
    return rows;
}

double column_sum(const std::string& file, const std::string& column) {
    double sum = 0;
    for (const CsvRow& row : rows_in(file)) {
        sum += row.at(column) == "NA" ? 0 : std::stod(row.at(column));
    }
    return sum;
}

TEST_CASE("the profiler's tables have a row for each block, and agree with the report") {
    const Shell shell;
    shell.write("out/prof/launch-2/Memory.csv", "of an earlier run");
    shell.write("out/prof/launch-3/notes.txt", "mine");
    const Reply reply = shell.run({example("add.asc"), "--set", "cores.count=1", "--msprof", "out/prof/"});
    REQUIRE(reply.status == 0);
    const json launch = reply.json().at("launches").at(0);
    CHECK(!std::filesystem::exists("out/prof/launch-2"));
    CHECK(read_file("out/prof/launch-3/notes.txt") == "mine");

    const CsvRow basic = rows_in("out/prof/OpBasicInfo.csv").at(0);
    CHECK(basic.at("Op Type") == "vector");
    CHECK(std::stod(basic.at("Task Duration(us)")) == Approx(launch.at("time_us").get<double>()));
    // Two cores take turns at 8 blocks, which add 2^20 halves.
    const std::vector<CsvRow> rows = rows_in("out/prof/Memory.csv");
    REQUIRE(rows.size() == 8);
    CHECK(rows[7].at("block_id") == "7");
    CHECK(rows[7].at("GM_to_UB_datas(KB)") == "512.000000");
    CHECK(rows[7].at("aic_time(us)") == "NA");
    CHECK(std::stod(rows[7].at("aiv_ub_to_gm_bw(GB/s)")) ==
          Approx(0x1p18 / 0x1p30 * 1e6 / std::stod(rows[7].at("aiv_time(us)"))));
    CHECK(column_sum("out/prof/ArithmeticUtilization.csv", "aiv_vec_fops") == 0x1p20);
    CHECK(column_sum("out/prof/L2Cache.csv", "aiv_r0_read_cache_miss_allocate") == 0x1p22 / 128);
    CHECK(column_sum("out/prof/PipeUtilization.csv", "aiv_time(us)") ==
          Approx(2 * launch.at("/cores/aiv/mean_us"_json_pointer).get<double>()));
    CHECK(column_sum("out/prof/PipeUtilization.csv", "aiv_mte2_time(us)") ==
          Approx(2 * launch.at("/pipes/aiv/mte2/busy_us"_json_pointer).get<double>()));
}

void check_trace(const json& events, const json& launch) {
    std::map<int, std::vector<std::pair<double, double>>> slices;
    std::map<int, int> flow_ends;
    double critical_us = 0;
    for (const json& event : events) {
        if (event.at("ph") == "X") {
            const double begin = event.at("ts");
            auto& row = slices[event.at("tid")];
            REQUIRE((row.empty() || row.back().second <= begin + 1e-6));
            row.emplace_back(begin, begin + event.at("dur").get<double>());
            critical_us += event.at("cat") == "path" ? event.at("dur").get<double>() : 0;
        } else if (event.contains("id")) {
            const double time = event.at("ts");
            ++flow_ends[event.at("id")];
            REQUIRE(std::ranges::any_of(slices[event.at("tid")], [&](const std::pair<double, double>& slice) {
                return slice.first <= time && time <= slice.second + 1e-6;
            }));
        }
    }
    CHECK(critical_us ==
          Approx(launch.at("time_us").get<double>() - launch.at("overhead_us").get<double>()).epsilon(0.001));
    CHECK(flow_ends.size() > 100);
    CHECK(std::ranges::all_of(flow_ends, [](const auto& flow) { return flow.second == 2; }));
}

TEST_CASE("a mixed kernel gives every output, and the same report as without them") {
    const Shell shell;
    const std::string source = example("flash_attention.asc");
    const Reply reply = shell.run({source, "--html", "page.html", "--perfetto", "trace.json", "--msprof", "new/prof"});
    REQUIRE(reply.status == 0);
    CHECK(reply.json_text == shell.run({source}).json_text);
    CHECK_THAT(reply.output, ContainsSubstring("AIC Cube") && ContainsSubstring("AIV Vector"));
    const json launch = reply.json().at("launches").at(0);
    check_trace(json::parse(read_file("trace.json")).at("traceEvents"), launch);
    CHECK_THAT(read_file("page.html"), ContainsSubstring("class CubeProduct") && ContainsSubstring("Mike Bostock"));

    const std::vector<CsvRow> rows = rows_in("new/prof/MemoryL0.csv");
    REQUIRE(rows.size() == 3 * launch.at("blocks").get<size_t>());
    CHECK(rows[0].at("sub_block_id") + rows[1].at("sub_block_id") + rows[2].at("sub_block_id") ==
          "cube0vector0vector1");
    CHECK(std::stod(rows[0].at("aic_l0a_read_bw(GB/s)")) > 0);
    CHECK(column_sum("new/prof/ArithmeticUtilization.csv", "aic_cube_fops") +
              column_sum("new/prof/ArithmeticUtilization.csv", "aiv_vec_fops") ==
          launch.at("flops"));
}

TEST_CASE("an output that cannot be written is refused before the run") {
    const Shell shell;
    shell.write("k.asc", "not compiled");
    shell.write("prof/Memory.csv/x", "");
    const auto [options, cause] = GENERATE(table<std::vector<std::string>, std::string>({
        {{"--html", "./k.asc"}, "it is an input"},
        {{"--perfetto", "k.asc"}, "it is an input"},
        {{"--html", "no/page.html"}, "cannot write no/page.html"},
        {{"--perfetto", "prof"}, "Is a directory"},
        {{"--html", "a", "--perfetto", "./a"}, "two outputs"},
        {{"--html", "a", "--msprof", "a/"}, "two outputs"},
        {{"--msprof", "k.asc"}, "not a directory"},
        {{"--msprof", "k.asc/a/b"}, "Not a directory"},
        {{"--msprof", "prof"}, "cannot write prof/Memory.csv"},
        {{"--msprof", "a", "--html", "b"}, "k.asc"},
    }));
    std::vector<std::string> arguments = options;
    arguments.emplace_back("k.asc");
    const Reply reply = shell.run(arguments);
    CHECK(reply.status == 2);
    CHECK_THAT(reply.errors, ContainsSubstring(cause));
    CHECK(read_file("k.asc") == "not compiled");
    CHECK(std::distance(std::filesystem::directory_iterator("."), {}) == 2);
}

TEST_CASE("a unified core has one row for both of its units, and is called an AI Core") {
    const Shell shell;
    const Reply reply = shell.run(
        {example("matmul_bias_relu.asc"), "--hw", "ascend310b1", "--msprof", "prof", "--perfetto", "trace.json"});
    REQUIRE(reply.status == 0);
    const json launch = reply.json().at("launches").at(0);
    REQUIRE(rows_in("prof/Memory.csv").size() == launch.at("blocks"));
    CHECK(column_sum("prof/PipeUtilization.csv", "aiv_vec_time(us)") ==
          Approx(launch.at("pipes").at("aic").at("vector").at("busy_us").get<double>()));
    CHECK(column_sum("prof/Memory.csv", "UB_to_GM_datas(KB)") * 1024 == launch.at("paths").at("ub_to_gm").at("bytes"));
    CHECK(column_sum("prof/MemoryUB.csv", "aiv_ub_read_bw_vector(GB/s)") > 0);
    CHECK(rows_in("prof/PipeUtilization.csv").at(0).at("aiv_mte2_time(us)") == "NA");

    const std::string arithmetic = "prof/ArithmeticUtilization.csv";
    CHECK(column_sum(arithmetic, "aiv_vec_fops") > 0);
    CHECK(column_sum(arithmetic, "aic_cube_fops") + column_sum(arithmetic, "aiv_vec_fops") == launch.at("flops"));
    CHECK(column_sum(arithmetic, "aic_cube_fp_instr_number") == column_sum(arithmetic, "aic_cube_total_instr_number"));
    CHECK_THAT(read_file("trace.json"), ContainsSubstring("AI Core 0") && !ContainsSubstring("Cube core"));
}

TEST_CASE("no output replaces anything that a launch file's run reads, under any name") {
    const Shell shell;
    const std::map<std::string, std::string> files{
        {"k.cpp", "#include \"kernel_operator.h\"\n#include \"n.h\"\n__global__ __vector__ void k(GM_ADDR x) {}\n"},
        {"n.h", "// empty\n"},
        {"x.bin", "abcd"},
        {"y.bin", "abcd"},
        {"base.yaml", "extends: ascend910b1\n"},
        {"chip.yaml", "extends: base.yaml\n"}};
    for (const auto& [file, text] : files) {
        shell.write(file, text);
    }
    const auto check_refusal = [&](const std::string& save, const std::vector<std::string>& options,
                                   const char* cause) {
        shell.write("k.yaml", "kernel: k.cpp\nblocks: 1\nargs: [{name: x, dtype: uint8, shape: [4], file: x.bin, "
                              "expect: y.bin, save: " +
                                  save + "}]\n");
        std::vector<std::string> arguments{"run", "k.yaml", "--hw", "chip.yaml"};
        arguments.insert(arguments.end(), options.begin(), options.end());
        const Reply reply = shell.davsim(arguments);
        CHECK(reply.status == 2);
        CHECK_THAT(reply.errors, ContainsSubstring(cause));
    };
    for (const auto& [file, text] : files) {
        INFO(file);
        std::filesystem::create_symlink(file, file + ".dvt");
        std::filesystem::create_directories(file + ".prof/launch-2");
        std::filesystem::create_hard_link(file, file + ".prof/launch-2/Memory.csv");
        for (const char* option : {"--json", "--html", "--perfetto"}) {
            check_refusal("out.npy", {option, file}, "it is an input");
        }
        check_refusal("out.npy", {"--record", file + ".dvt"}, "it is an input");
        check_refusal("out.npy", {"--msprof", file + ".prof"}, "it is an input");
        check_refusal(file, {}, "it is an input");
        CHECK(read_file(file) == text);
    }
    check_refusal("out.npy", {"--json", "out.npy"}, "two outputs");
    CHECK(!std::filesystem::exists("out.npy"));
}

TEST_CASE("no output replaces an operator's files") {
    const Shell shell;
    std::filesystem::copy(example("clamp"), "clamp", std::filesystem::copy_options::recursive);
    shell.write("clamp.yaml", read_file(example("clamp.yaml")));
    shell.write("clamp/op_kernel/CMakeLists.txt", "# options\n");
    size_t tried = 0;
    for (const auto& entry : std::filesystem::recursive_directory_iterator("clamp")) {
        if (entry.is_regular_file() && entry.path().extension() != ".py") {
            INFO(entry.path());
            CHECK_THAT(shell.davsim({"run", "clamp.yaml", "--json", entry.path()}).errors,
                       ContainsSubstring("it is an input"));
            ++tried;
        }
    }
    CHECK(tried >= 4);
}

TEST_CASE("no output replaces a file that the program opens itself, unless it is an earlier report") {
    const Shell shell;
    shell.write("k.asc", "#include <fstream>\nint main() { return std::ifstream(\"data\").get() < 0; }\n");
    shell.write("data", "measured at great cost");
    CHECK_THAT(shell.davsim({"run", "k.asc", "--json", "data"}).errors, ContainsSubstring("it is an input"));
    CHECK(read_file("data") == "measured at great cost");
    shell.write("other", "nothing reads this");
    CHECK(shell.davsim({"run", "k.asc", "--json", "other"}).status == 0);
    std::filesystem::rename("other", "data");
    CHECK(shell.davsim({"run", "k.asc", "--json", "data"}).status == 0);
}

TEST_CASE("a lesson's outputs replace neither its files nor an answer's") {
    const Shell shell;
    REQUIRE(shell.davsim({"lesson", "double-buffer", "--copy", "work"}).status == 0);
    shell.write("base.yaml", "extends: ascend910b1\n");
    shell.write("chip.yaml", "extends: base.yaml\n");
    shell.write("work/mine.h", "// helpers\n");
    shell.write("work/exercise.asc", "#include \"mine.h\"\nint main() {}\n");
    using Words = std::vector<std::string>;
    for (Words options : {Words{"--hw", "chip.yaml", "--html", "base.yaml"},
                          Words{"--check", "work/exercise.asc", "--json", "work/exercise.asc"},
                          Words{"--check", "work/exercise.asc", "--json", "work/mine.h"}}) {
        const std::string before = read_file(options.back());
        options.insert(options.begin(), {"lesson", "double-buffer"});
        CHECK_THAT(shell.davsim(options).errors, ContainsSubstring("it is an input"));
        CHECK(read_file(options.back()) == before);
    }
}

TEST_CASE("compare sets reports side by side") {
    const Shell shell;
    shell.write("slow.json", shell.run({example("add.asc"), "--set", "dram.bandwidth=100GB/s"}).json_text);
    shell.write("fast.json", shell.run({example("add.asc")}).json_text);
    const Reply reply = shell.davsim({"compare", "slow.json", "fast.json"});
    CHECK(reply.status == 0);
    CHECK_THAT(reply.output, ContainsSubstring("fast.json against slow.json") && ContainsSubstring("MTE2 transfer -"));
    std::istringstream row(reply.output.substr(reply.output.find("fast.json")));
    std::string word;
    double time = 0;
    double speedup = 0;
    row >> word >> time >> word >> speedup;
    const double slow_us = json::parse(read_file("slow.json")).at("launches").at(0).at("time_us");
    CHECK(speedup == Approx(slow_us / time).epsilon(0.01));

    for (const std::string& other : {example("add.asc"), std::string("none.json"), std::string(".")}) {
        const Reply refusal = shell.davsim({"compare", "slow.json", other});
        CHECK(refusal.status == 2);
        CHECK(refusal.output.empty());
        CHECK_THAT(refusal.errors, ContainsSubstring(other));
    }
}

} // namespace
} // namespace davsim::test

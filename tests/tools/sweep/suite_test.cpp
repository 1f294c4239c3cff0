// The operators of kernels/suite, and the plans that run them.
#include <algorithm>

#include "tools/sweep/support.h"

namespace davsim::test {
namespace {

constexpr size_t operators = 6;

std::string suite_source(const std::string& name) {
    return binary_dir() / "share/davsim/kernels/suite" / (name + ".asc");
}

struct Resource {
    const char* key;
    const char* scarce;
    const char* doubled;
};

// A chip on which each of these holds some operator up.
constexpr Resource resources[] = {{"cores.count", "12", "24"},
                                  {"clock", "1GHz", "2GHz"},
                                  {"ub.size", "64KiB", "128KiB"},
                                  {"l1.size", "128KiB", "256KiB"},
                                  {"l0a.size", "16KiB", "32KiB"},
                                  {"l0b.size", "8KiB", "16KiB"},
                                  {"l0c.size", "16KiB", "32KiB"},
                                  {"l2.size", "8MiB", "16MiB"},
                                  {"l2.bandwidth", "0.8TB/s", "1.6TB/s"},
                                  {"dram.bandwidth", "0.4TB/s", "0.8TB/s"},
                                  {"cube.throughput", "2048", "4096"},
                                  {"vector.throughput", "64", "128"}};

/// That chip, and then each with one resource doubled.
std::string one_at_a_time() {
    std::string group = "together:\n";
    for (const Resource& resource : resources) {
        group += std::string("  ") + resource.key + ": [" + resource.scarce;
        for (const Resource& varied : resources) {
            group += std::string(", ") + (&varied == &resource ? resource.doubled : resource.scarce);
        }
        group += "]\n";
    }
    return group;
}

/// The suite's plan, for another directory.
std::string suite_plan() {
    std::string plan = read_file(binary_dir() / "share/davsim/hwconfigs/sweeps/suite.yaml");
    for (size_t at = 0; (at = plan.find("../..")) != std::string::npos;) {
        plan.replace(at, std::string_view("../..").size(), binary_dir() / "share/davsim");
    }
    return plan;
}

double number(const Row& row, const char* column) { return std::stod(row.at(column)); }

} // namespace

TEST_CASE("more of a resource speeds the suite up, slows none of it down, and saves no area") {
    const Shell shell;
    shell.write("plan.yaml", suite_plan() + one_at_a_time());
    REQUIRE(shell.davsim({"sweep", "--plan", "plan.yaml", "-o", "out"}).status == 0);
    std::map<std::string, std::vector<Row>> by_operator;
    for (const Row& row : rows_in()) {
        REQUIRE(row.at("status") == "ok");
        by_operator[row.at("workload")].push_back(row);
    }
    REQUIRE(by_operator.size() == operators);
    for (size_t i = 0; i < std::size(resources); ++i) {
        const std::string key = resources[i].key;
        double best_gain = 0;
        for (const auto& [name, rows] : by_operator) {
            const Row& more = rows.at(i + 1);
            const double gain = number(rows[0], "time_us") / number(more, "time_us");
            INFO(name << " with more " << key);
            CHECK(gain > 0.98); // Which requests meet in a channel of DRAM is a matter of chance
            CHECK(number(more, "area_mm2") >= number(rows[0], "area_mm2"));
            CHECK((key == "clock" || number(more, "area_mm2") != number(rows[0], "area_mm2")));
            best_gain = std::max(best_gain, gain);
        }
        INFO(key);
        CHECK(best_gain > 1.02);
    }
}

TEST_CASE("the suite's operators fill the chip, and spend little of their time on starting") {
    const Shell shell;
    for (const char* name : {"product", "attention", "convolution", "rms_norm", "swiglu", "embedding"}) {
        const Reply reply = shell.run({suite_source(name), "--set", "instruction_cache.cold_miss=0ns", "--set",
                                       "instruction_cache.cold_gap=0ns"});
        INFO(reply.output << reply.errors);
        REQUIRE(reply.status == 0);
        const nlohmann::json launch = reply.json().at("launches").at(0);
        CHECK(launch.at("cores_used") >= 24);
        double starting = 0;
        for (const nlohmann::json& cause : launch.at("critical_path").at("causes")) {
            if (cause.at("cause") == "launch overhead" || cause.at("cause") == "block start") {
                starting += cause.at("share").get<double>();
            }
        }
        CHECK(starting > 0);
        CHECK(starting < 0.1);
    }
}

TEST_CASE("the suite's operators are right at ragged sizes, on other chips and in small memories") {
    const Shell shell;
    const std::vector<std::pair<std::string, Words>> problems{
        {"product", {"m=1136", "n=208", "k=336"}},
        {"attention", {"heads=5", "tokens=208"}},
        {"convolution", {"images=3", "side=20", "channels=48", "filters=80"}},
        {"rms_norm", {"rows=101"}},
        {"swiglu", {"rows=101"}},
        {"embedding", {"bags=101", "entries=600"}}};
    const Words small{"--set", "cores.count=5", "--set", "ub.size=32KiB", "--set", "l1.size=32KiB",
                      "--set", "l0a.size=4KiB", "--set", "l0b.size=4KiB", "--set", "l0c.size=4KiB"};
    for (const Words& chip :
         {small, {"--hw", "ascend310"}, {"--hw", "classroom"}, {"--hw", "ascend310b1"}, {"--hw", "ascend950pr"}}) {
        for (const auto& [name, sizes] : problems) {
            const Reply reply = shell.run(Words{suite_source(name), "--no-advice"} + chip + Words{"--"} + sizes);
            INFO(chip.back() << "\n" << reply.output << reply.errors);
            CHECK(reply.status == 0);
            CHECK(has(reply.output, "PASS " + name));
            CHECK(reply.json().at("findings").empty());
        }
    }
}

} // namespace davsim::test

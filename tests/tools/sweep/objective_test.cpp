// What "best" means: energy and area, limits, the Pareto front, and several workloads or shapes.
#include <algorithm>
#include <cmath>
#include <random>

#include <fmt/core.h>

#include "tools/sweep/pareto.h"
#include "tools/sweep/support.h"

using namespace davsim;
using namespace davsim::test;
namespace fs = std::filesystem;

namespace {

using Costs = std::array<double, 3>;

bool is_unbeaten(const Costs& own, const std::vector<Costs>& all) {
    return std::ranges::none_of(
        all, [&](const Costs& other) { return other != own && std::ranges::equal(other, own, std::less_equal{}); });
}

Costs costs_in(const Row& row) { return {number(row, "time_us"), number(row, "energy_j"), number(row, "area_mm2")}; }

std::vector<Row> rows_where(const std::string& column, const std::string& value, std::vector<Row> rows = rows_in()) {
    std::erase_if(rows, [&](const Row& row) { return row.at(column) != value; });
    return rows;
}

/// The rows are those of one group.
void check_front_and_best(const std::vector<Row>& rows, const std::string& minimized) {
    std::vector<Costs> costs;
    double least = INFINITY;
    for (const Row& row : rows_where("status", "ok", rows)) {
        costs.push_back(costs_in(row));
        least = std::min(least, number(row, minimized));
    }
    for (const Row& row : rows) {
        CHECK((row.at("pareto") == "1") == (row.at("status") == "ok" && is_unbeaten(costs_in(row), costs)));
    }
    const std::vector<Row> best = rows_where("best", "1", rows);
    REQUIRE(best.size() == 1);
    CHECK(best[0].at("status") == "ok");
    CHECK(number(best[0], minimized) == least);
}

std::string journals_text() {
    std::string text;
    for (const fs::directory_entry& file : fs::recursive_directory_iterator("out/.davsim-sweep")) {
        text += file.path().parent_path().filename() == "journals" ? read_file(file) : "";
    }
    return text;
}

} // namespace

TEST_CASE("the front is what comparing every pair gives, with ties, failures and limits") {
    std::mt19937 random(GENERATE(range(0, 20)));
    const unsigned levels = 2 + random() % 30;
    std::vector<sweep::PointFigures> points(1 + random() % 200);
    std::vector<Costs> costs;
    for (sweep::PointFigures& point : points) {
        point.time_us = random() % levels;
        point.energy_j = random() % levels;
        point.area_mm2 = 2 * levels - point.time_us - point.energy_j + random() % 4;
        point.cause = random() % 10 == 0 ? 1 : 0;
        point.is_over_limit = random() % 10 == 0;
        if (point.qualifies()) {
            costs.push_back({point.time_us, point.energy_j, point.area_mm2});
        }
    }
    std::vector<uint32_t> expected;
    for (uint32_t index = 0; index < points.size(); ++index) {
        const sweep::PointFigures& point = points[index];
        if (point.qualifies() && is_unbeaten({point.time_us, point.energy_j, point.area_mm2}, costs)) {
            expected.push_back(index);
        }
    }
    CHECK(std::ranges::is_permutation(sweep::pareto_front(points), expected));
}

TEST_CASE("--minimize and --limit choose the best, and changing them repeats nothing") {
    const Shell shell;
    const Words command{
        "sweep", steered(), "-o", "out", "--vary", "cores.count=1,2,4,8", "--vary", "clock=500MHz,1GHz,2GHz"};
    REQUIRE(shell.davsim(command).status == 0);
    check_front_and_best(rows_in(), "time_us");
    const Row fastest = rows_where("best", "1").at(0);
    const std::string journals = journals_text();

    const std::string column = GENERATE("energy_j", "power_w");
    REQUIRE(shell.davsim(command + Words{"--minimize", column}).status == 0);
    check_front_and_best(rows_in(), column);

    const std::string area = rows_in().at(3).at("area_mm2");
    const Reply limited = shell.davsim(command + Words{"--limit", "area_mm2=" + area, "--limit", "energy_j=1 J"});
    CHECK(has(limited.output, "6 over a limit"));
    check_front_and_best(rows_in(), "time_us");
    for (const Row& row : rows_in()) {
        CHECK(row.at("status") == (number(row, "cores.count") <= 2 ? "ok" : "over-limit"));
    }
    CHECK(costs_in(rows_in().at(std::stoi(fastest.at("point")))) == costs_in(fastest));

    // The command line goes over the plan.
    const Words plan{"--plan", shell.write("plan.yaml", "minimize: area_mm2\nlimit: {time_us: 1 ns}\n")};
    const Reply none = shell.davsim(command + plan);
    CHECK(none.status == 1);
    CHECK(has(none.output, "The nearest: point " + fastest.at("point")));
    CHECK(rows_where("status", "over-limit").size() == 12);
    CHECK(shell.davsim(command + plan + Words{"--limit", "time_us=1ms"}).status == 0);
    check_front_and_best(rows_in(), "area_mm2");
    CHECK(journals_text() == journals);
}

TEST_CASE("a bad objective is refused before anything is made") {
    const auto [options, cause] = GENERATE(table<Words, std::string>({
        {{"--minimize", "speed"},
         "--minimize: 'speed' cannot be minimised or limited; the columns that can are time_us"},
        {{"--minimize", ""}, "cannot be minimised"},
        {{"--limit", "power_w"}, "expected COLUMN=MAX"},
        {{"--limit", "power_w=8mm2"}, "such as 8 W"},
        {{"--limit", "area_mm2=-1"}, "above 0"},
        {{"--limit", "area_mm2=nan"}, "above 0"},
        {{"--for-each", "l2.size"}, "--for-each: 'l2.size' is not varied; the keys that are: clock"},
        {{"--plan", "plan.yaml"}, "plan.yaml:2: 'watts' cannot be"},
    }));
    const Shell shell;
    shell.write("plan.yaml", "limit:\n  watts: 8\n");
    const Reply reply = shell.davsim(Words{"sweep", steered(), "-o", "out", "--vary", "clock=1GHz"} + options);
    CHECK(reply.status == 2);
    CHECK_THAT(reply.errors, ContainsSubstring(cause));
    CHECK(!fs::exists("out"));
}

TEST_CASE("workloads are set against the plan's own chip, and judged by the geometric mean") {
    const Shell shell;
    shell.write("plan.yaml",
                "workloads:\n  - {name: few, inputs: " + steered() + ", args: cores}\n" +
                    "  - {name: large, inputs: " + steered() + ", args: large}\n" +
                    "set: {clock: 1 GHz}\nvary: {cores.count: [1, 4, 32], dram.bandwidth: [50GB/s, 1TB/s]}\n");
    const Words command{"sweep", "--plan", "plan.yaml", "-o", "out"};
    const Reply reply = shell.davsim(command);
    CHECK_THAT(flowed(reply.output), ContainsSubstring("The base is ascend910b1, with nothing varied"));
    const std::vector<Row> few = rows_where("workload", "few");
    const std::vector<Row> large = rows_where("workload", "large");
    check_front_and_best(few, "time_us");
    check_front_and_best(large, "time_us");
    const auto base_us = [&](const char* mode) -> double {
        return shell.run({steered(), "--no-advice", "--set", "clock=1GHz", "--", mode})
            .json()["launches"][0]["time_us"];
    };
    const std::array bases_us{base_us("cores"), base_us("large")};
    std::vector<Costs> means;
    for (size_t setting = 0; setting < few.size(); ++setting) {
        Costs& mean = means.emplace_back();
        std::ranges::transform(costs_in(few[setting]), costs_in(large[setting]), mean.begin(),
                               [](double one, double other) { return std::sqrt(one * other); });
        CHECK(number(few[setting], "speedup") == Approx(bases_us[0] / number(few[setting], "time_us")));
        CHECK(number(large[setting], "overall_speedup") == Approx(std::sqrt(bases_us[0] * bases_us[1]) / mean[0]));
    }
    for (size_t setting = 0; setting < few.size(); ++setting) {
        CHECK((few[setting].at("overall_pareto") == "1") == is_unbeaten(means[setting], means));
        CHECK((large[setting].at("overall_best") == "1") == (means[setting] == std::ranges::min(means)));
    }

    // From 1 core to 32, at both bandwidths.
    const double gain = std::sqrt(means[0][0] / means[4][0] * means[1][0] / means[5][0]) - 1;
    const std::string buys = flowed(reply.output.substr(reply.output.find("What each key buys")));
    CHECK(has(buys, fmt::format(" {:+.2f} % ", 100 * gain / (means[4][2] - means[0][2]))));

    // A setting that is over a limit in one workload is out for all.
    const Row winner = rows_where("overall_best", "1").at(0);
    const size_t setting = std::stoi(winner.at("point"));
    const double between_us = (number(few[setting], "time_us") + number(large[setting], "time_us")) / 2;
    shell.davsim(command + Words{"--limit", "time_us=" + std::to_string(between_us)});
    CHECK(rows_in().at(setting).at("status") == "ok");
    CHECK(rows_in().at(setting).at("overall_best") + rows_in().at(setting).at("overall_pareto") == "00");
}

TEST_CASE("--for-each finds a best point for each value, and the setting that loses least") {
    const Shell shell;
    const Words command{"sweep",  steered(),           "-o", "out", "--vary", "cores.count=1,4,32",
                        "--vary", "define.TILES=16,64"};
    const Words rest{"--", "cores"};
    shell.davsim(command + rest);
    const Reply reply = shell.davsim(command + Words{"--for-each", "define.TILES"} + rest);
    CHECK(has(reply.errors, "resuming: 6 of 6"));
    const std::vector<Row> rows = rows_in();
    size_t best = 0;
    const auto product = [&](size_t setting) {
        return number(rows[2 * setting], "time_us") * number(rows[2 * setting + 1], "time_us");
    };
    for (const size_t setting : {1, 2}) {
        best = product(setting) < product(best) ? setting : best;
    }
    CHECK(has(reply.output, "Best for all together: cores.count=" + rows[2 * best].at("cores.count")));
    CHECK(rows_where("overall_best", "1") == std::vector{rows[2 * best], rows[2 * best + 1]});
    for (const char* tiles : {"16", "64"}) {
        check_front_and_best(rows_where("define.TILES", tiles), "time_us");
    }

    // The bases of one grouping are not those of another.
    shell.davsim(command + Words{"--for-each", "cores.count"} + rest);
    for (const Row& row : rows_where("define.TILES", "16")) {
        CHECK(number(row, "speedup") == 1);
    }
    CHECK(shell.davsim(command + Words{"--for-each", "cores.count", "--for-each", "define.TILES"} + rest).status == 0);
    CHECK(rows_where("best", "1").size() == 6);
}

TEST_CASE("a base that fails gives way to the first setting that succeeds in all, and a suite need vary nothing") {
    const Shell shell;
    const Words plan{"sweep", "-o", "out", "--plan",
                     shell.write("plan.yaml", "workloads: [{name: a, inputs: " + steered() + "}, {name: b, inputs: " +
                                                  steered() + ", args: large}]\nset: {ub.size: 64 KiB}\n")};
    const Reply reply = shell.davsim(plan + Words{"--vary", "ub.size=96KiB,192KiB"});
    CHECK_THAT(flowed(reply.output),
               ContainsSubstring("The base is ub.size=192KiB, since with nothing varied, b fails (capacity"));
    CHECK(number(rows_in().at(3), "overall_speedup") == 1);
    CHECK(rows_in().at(0).at("overall_speedup").empty());

    const Reply plain = shell.davsim(plan);
    CHECK(plain.status == 0);
    CHECK(has(plain.output, "b: capacity"));
    CHECK(rows_in().size() == 2);
}

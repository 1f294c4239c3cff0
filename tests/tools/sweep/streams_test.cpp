// A whole program whose kernels overlap: live, from its trace, and in a sweep.
#include "common/base/units.h"
#include "tools/sweep/support.h"

using namespace davsim;
using namespace davsim::test;

namespace {

std::string two_streams() { return source_dir() / "tests/tools/sweep/fixtures/two_streams.asc"; }

TEST_CASE("kernels on two streams overlap alike in a run, its trace and a sweep") {
    const Shell shell;
    const nlohmann::json live = shell.run({two_streams(), "--record", "two.dvt"}).json();
    const nlohmann::json& launches = live.at("launches");
    CHECK(launches.at(0).at("beside") == nlohmann::json{1});
    CHECK(shell.run({"two.dvt"}).json().at("launches") == launches);

    // One AI Core has Vector cores for only one of them.
    const Reply swept = shell.davsim({"sweep", "two.dvt", "--vary", "cores.count=1,2", "-o", "out"});
    const std::vector<Row> rows = rows_in();
    REQUIRE(rows.size() == 4);
    const double alone_us = launches.at(0).at("alone_us");
    CHECK(std::stod(rows[0].at("total_us")) - std::stod(rows[2].at("total_us")) == Approx(alone_us).epsilon(0.1));
    CHECK(std::stod(rows[2].at("total_us")) == Approx(live.at("total_us").get<double>()));
    CHECK_THAT(swept.output, ContainsSubstring(format_time(live.at("host").at("kernels_us").get<double>())));

    // Each launch has the whole chip's static power, and their point has it once, at any price.
    const Words leaky{"sweep", "two.dvt", "--vary", "power.rest=1W,900W", "-o", "out"};
    const nlohmann::json report = shell.run({"two.dvt", "--set", "power.rest=900W"}).json();
    const nlohmann::json& first = report["launches"][0];
    double energy_j = first["energy"]["static_j"].get<double>() / first["time_us"].get<double>() *
                      report["host"]["kernels_us"].get<double>();
    for (const nlohmann::json& launch : report["launches"]) {
        energy_j += launch["energy"]["total_j"].get<double>() - launch["energy"]["static_j"].get<double>();
    }
    for (const auto& [factor, status] : {std::pair(1.0001, "ok"), {0.9999, "over-limit"}}) {
        shell.davsim(leaky + Words{"--limit", "energy_j=" + nlohmann::json(factor * energy_j).dump()});
        CHECK(rows_in().at(2).at("status") == status);
    }
    CHECK(number(rows_in().at(2), "energy_j") == Approx(first["energy"]["total_j"].get<double>()));
}

TEST_CASE("a program's events show that its kernels overlap") {
    const Shell shell;
    const Reply reply = shell.run({two_streams(), "--", "timed"});
    const double elapsed_us = std::stod(reply.output.substr(reply.output.find("elapsed_us ") + 11));
    CHECK(elapsed_us == Approx(reply.json().at("launches").at(0).at("alone_us").get<double>()).epsilon(0.1));
}

} // namespace

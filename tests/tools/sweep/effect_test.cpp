// What a sweep says that a key does, and why.
#include "tools/sweep/support.h"

using namespace davsim;
using namespace davsim::test;

namespace {

std::string said(const Shell& shell, const Words& options) {
    const Reply reply = shell.davsim(Words{"sweep", steered(), "-o", "out"} + options);
    REQUIRE(reply.status == 0);
    return flowed(reply.output);
}

} // namespace

TEST_CASE("an effect has a direction, from the least value to the greatest, and a cause") {
    const auto [vary, pattern] = GENERATE(table<std::string, std::string>({
        {"launch.overhead=90us,1us", R"(1us to 90us: [\d.]+x slower: launch overhead \(points 1 and 0\))"},
        {"vector.throughput=1,256", R"(1 to 256: [\d.]+x faster: Vector work \()"},
        {"dram.latency=100ns,9us", R"(100ns to 9us: [\d.]+x slower: memory latency)"},
        {"dram.bandwidth=1GB/s,1TB/s", R"(x faster: [^,]+, with DRAM \d+ % busy at the slower)"},
    }));
    const Shell shell;
    CHECK_THAT(said(shell, {"--vary", vary}), Catch::Matchers::Matches(".*" + pattern + ".*"));
}

TEST_CASE("a key that helps and then hurts has both causes") {
    const Shell shell;
    const std::string text = said(shell, {"--set", "launch.per_core=1us", "--set", "vector.throughput=2", "--vary",
                                          "cores.count=1,4,24", "--", "cores"});
    CHECK_THAT(text, Catch::Matchers::Matches(
                         R"(.* 1 to 4: [\d.]+x faster: Vector work.* 4 to 24: [\d.]+x slower: block start.*)"));
}

TEST_CASE("a gain from writes that L2 still holds is called that, and one from reads is not") {
    const Shell shell;
    const Words options{"--set", "dram.bandwidth=20GB/s", "--set", "l2.ways=4", "--vary", "l2.size=64KiB,16MiB"};
    CHECK_THAT(said(shell, options + Words{"--", "large"}),
               ContainsSubstring("x faster: only writes still held in L2"));
    CHECK_THAT(said(shell, options + Words{"--warmup", "1", "--", "large"}),
               ContainsSubstring("as L2's hits go from") && !ContainsSubstring("only writes"));
    // A mean over groups names each one in which it is so.
    CHECK_THAT(said(shell, options + Words{"--vary", "clock=1GHz,2GHz", "--for-each", "clock", "--", "large"}),
               Catch::Matchers::Matches(
                   ".*held in L2, most of all in clock=.* In clock=.GHz, the gain is only writes still.*"));
}

TEST_CASE("a key that leaves the time alone says what it costs, or that it changed nothing") {
    const Shell shell;
    const std::string text = said(shell, {"--vary", "l1.size=512KiB,1MiB", "--vary", "energy.cube_16bit=1pJ,2pJ",
                                          "--vary", "energy.dram=10pJ,20pJ", "--vary", "power.cap=1W,2W"});
    CHECK_THAT(
        text, Catch::Matchers::Matches(R"(.*l1.size 1.00x it left the time as it was, but from 512KiB to 1MiB it adds )"
                                       R"([\d.]+ mm2 and adds [\d.]+ % of energy: no launch uses a Cube core.*)"));
    CHECK(has(text, "energy.cube_16bit 1.00x it changed nothing: no launch does what it prices"));
    CHECK(has(text, "energy.dram 1.00x it left the time as it was, but from 10pJ to 20pJ it adds"));
    CHECK(has(text, "power.cap 1.00x it changed nothing: times are those at the full clock"));
    CHECK(has(text, "It draws more than its chip's power.cap"));
    CHECK(has(said(shell, {"--vary", "host.latency=1us,9us"}), "it left the time as it was: it acts on the host's"));
}

TEST_CASE("points that share a timing have the energy and area of separate runs") {
    const Shell shell;
    const std::string mode = GENERATE("two", "timed");
    const Words keys{"energy.dram", "clock", "area.sram", "voltage.floor"};
    const std::string text = said(shell, {"--vary", "energy.dram=10pJ,90pJ", "--vary", "clock=1GHz,2GHz", "--vary",
                                          "area.sram=1mm2,3mm2", "--vary", "voltage.floor=0.5V,0.7V", "--", mode});
    // Even a program that reads the time cannot tell them apart.
    CHECK(has(text, mode == "timed" ? "16 points from 2 executions" : "16 points from 1 execution"));
    for (const size_t index : {6, 13, 19, 31}) {
        const Row row = rows_in().at(index);
        Words run{steered(), "--no-advice"};
        for (const std::string& key : keys) {
            run = run + Words{"--set", key + "=" + row.at(key)};
        }
        const nlohmann::json report = shell.run(run + Words{"--", mode}).json();
        CHECK(number(row, "energy_j") == Approx(report["launches"][index % 2]["energy"]["total_j"].get<double>()));
        CHECK(number(row, "area_mm2") == Approx(report["area_mm2"].get<double>()));
    }
}

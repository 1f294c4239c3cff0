// Reports name the user's line first, and then the library's.
#include <map>
#include <sstream>

#include "support/catch.h"
#include "support/chains.h"
#include "support/command.h"

namespace davsim::test {
namespace {

/// The comments at the ends of a location's lines: "second fetch copy".
std::string chain_of(const nlohmann::json& place) {
    std::istringstream lines(read_file(place.at("file").get<std::string>()));
    std::string text;
    for (int line = 0; line < place.at("line"); ++line) {
        std::getline(lines, text);
    }
    std::string chain = text.find("// ") == std::string::npos ? "-" : text.substr(text.find("// ") + 3);
    for (const nlohmann::json& call : place.value("calls", nlohmann::json::array())) {
        chain += " " + chain_of(call);
    }
    return chain;
}

std::map<std::string, int> instructions_by_chain(const nlohmann::json& launch) {
    std::map<std::string, int> counts;
    for (const nlohmann::json& line : launch.at("critical_path").at("lines")) {
        if (!line.at("file").get<std::string>().empty()) {
            counts[chain_of(line)] += line.at("instructions").get<int>();
        }
    }
    return counts;
}

TEST_CASE("each way from the user's line into a library has figures of its own, also in a trace") {
    const Shell shell;
    const Reply run = shell.run(library_user(GENERATE("always_inline", "noinline"), {"--record", "a.dvt"}));
    REQUIRE(run.status == 0);
    for (const Reply& reply : {run, shell.run({"a.dvt"})}) {
        const nlohmann::json launches = reply.json().at("launches");
        std::map<std::string, int> counts = instructions_by_chain(launches.at(0));
        CHECK(counts["first fetch copy"] == 32);
        CHECK(counts["second fetch copy"] == 64);
        CHECK(counts["second store"] == 64);
        CHECK(counts["step"] == 96);
        CHECK(instructions_by_chain(launches.at(1))["host launch entry fetch copy"] == 64);

        REQUIRE(!launches.at(1).at("advice").empty());
        for (const nlohmann::json& advice : launches.at(1).at("advice")) {
            CHECK(chain_of(advice.at("locations").at(0)).starts_with("host launch"));
        }
        CHECK_THAT(reply.output,
                   ContainsSubstring("main.asc:7: ") && ContainsSubstring("in toolbox.h:26 > toolbox.h:17"));
    }
}

TEST_CASE("a finding in a library starts at the user's line, in a kernel and on the host") {
    const Reply reply = Shell().run(library_user(GENERATE("always_inline", "noinline"), {"--", "overrun"}));
    REQUIRE(reply.status == 1);
    const nlohmann::json places = reply.json().at("findings").at(0).at("locations");
    CHECK(chain_of(places.at(0)) == "second fetch copy");
    CHECK(chain_of(places.at(1)) == "tensor allocate");
    CHECK_THAT(reply.errors, ContainsSubstring("main.asc:7: error: DataCopy reads") &&
                                 ContainsSubstring("toolbox.h:17\n   17 | DataCopy(to, from, tile);"));
}

} // namespace
} // namespace davsim::test

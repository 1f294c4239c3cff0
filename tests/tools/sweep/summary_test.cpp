// What a sweep says of its points, in the terminal, the table and a real browser.
#include <fmt/core.h>

#include "support/browser.h"
#include "tools/report/csv.h"
#include "tools/sweep/support.h"

using namespace davsim;
using namespace davsim::test;
using nlohmann::json;

TEST_CASE("a cell is guarded unless it is plain text or a number") {
    for (const std::string text : {"-2+3", "+1-1", "-1+A1", "-2/3", "-", "=1", "@x", " =1", "'=1", "'-8", "-1e3-1"}) {
        CHECK(report::csv_cell(text) == "'" + text);
    }
    for (const std::string text : {"-8", "+8", "-1.5e-3f", "-.5", "-0x1FUL", "a-b", "'a'", "'", ""}) {
        CHECK(report::csv_cell(text) == text);
    }
}

TEST_CASE("the text and the page show failures as failures, values in order, and figures rounded once") {
    const Shell shell;
    const Reply reply =
        shell.davsim({"sweep", steered(), "-o", "out", "--vary", "ub.size=192KiB,64KiB,1MiB", "--vary",
                      "dram.latency=1us,20ns,100ns,3us,200ns,300ns,400ns,500ns,600ns,700ns", "--", "large"});
    REQUIRE(reply.status == 0);
    CHECK_THAT(reply.output, ContainsSubstring("it decided which points failed") &&
                                 !ContainsSubstring("changed nothing") && !ContainsSubstring("fit each"));
    const auto program = Browser::find();
    if (!program) {
        WARN("skipped: there is no chromium on PATH; install it, or set DAVSIM_CHROMIUM");
        return;
    }
    Browser browser(*program, "profile");
    browser.open("out/report.html");
    const auto all = [&](const std::string& card, const std::string& selector,
                         const std::string& member = "textContent") {
        return browser.evaluate(fmt::format("[...document.querySelectorAll({})].map((node) => node.{})",
                                            json(fmt::format("[aria-label='{}'] {}", card, selector)).dump(), member));
    };
    const Row first = rows_in().at(0);
    CHECK(browser.evaluate("sweep.points[0][4]") == Approx(std::stod(first.at("dram_utilization"))).epsilon(1e-12));

    const std::string map = "dram.latency and ub.size";
    CHECK(all(map, "tr:nth-child(n+3) th") == json{"64KiB", "192KiB", "1MiB"});
    CHECK(all(map, "td.bad") == json(Words(10, "✕ capacity")));
    CHECK(all("Launch time against dram.latency", ".failure").size() == 10);
    CHECK(all("Launch time against ub.size", ".series").size() == 8);
    CHECK_THAT(all("Launch time against ub.size", ".note").at(0),
               ContainsSubstring("8 of the 10 values of dram.latency"));

    const std::string table = "Points, the fastest first";
    browser.click_on(fmt::format("[aria-label='{}'] th:nth-child(3)", table));
    const json latencies = all(table, "td:nth-child(3)");
    CHECK(json{latencies.front(), latencies.at(2), latencies.back()} == json{"20ns", "100ns", "3us"});

    browser.evaluate("document.querySelector('main').style.width = '1009px'");
    browser.move_to({0, 0});
    CHECK(all("Launch time against dram.latency", "svg", "getScreenCTM().a").at(0) == Approx(1).epsilon(0.01));
    const json boxes =
        all("Launch time against dram.latency", ".tick[text-anchor=middle]", "getBoundingClientRect().toJSON()");
    REQUIRE(boxes.size() >= 3);
    for (size_t i = 1; i < boxes.size(); ++i) {
        CHECK(boxes[i]["left"] > boxes[i - 1]["right"]);
    }
    CHECK(browser.complaints().empty());
}

// What a sweep says of its points, in the terminal, the table and a real browser.
#include <fmt/core.h>

#include "common/base/text.h"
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
    CHECK_THAT(flowed(reply.output), ContainsSubstring("it decided which points failed") &&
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
    CHECK(browser.evaluate("sweep.views[0].rows[0][4]") ==
          Approx(std::stod(first.at("dram_utilization"))).epsilon(1e-12));

    const std::string map = "dram.latency and ub.size";
    CHECK(all(map, "tr:nth-child(n+3) th") == json{"64KiB", "192KiB", "1MiB"});
    CHECK(all(map, "td.bad") == json(Words(10, "✕ capacity")));
    CHECK(all("Launch time against dram.latency", ".failure").size() == 10);
    CHECK(all("Launch time against ub.size", ".series").size() == 8);
    CHECK_THAT(all("Launch time against ub.size", ".note").at(0),
               ContainsSubstring("8 of the 10 values of dram.latency"));

    const std::string table = "Points, the best first";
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

TEST_CASE("a point of the front is picked with the mouse, its command repeats it, and each plot saves as SVG") {
    const auto program = Browser::find();
    if (!program) {
        WARN("skipped: there is no chromium on PATH; install it, or set DAVSIM_CHROMIUM");
        return;
    }
    const Shell shell;
    REQUIRE(shell
                .davsim({"sweep",      steered(),
                         "-o",         "out",
                         "-D",         "TILES=5",
                         "--set",      "l2.size=2 MiB",
                         "--warmup",   "1",
                         "--vary",     "cores.count=1,2,8",
                         "--vary",     "define.TILES=16,64",
                         "--vary",     "clock=1 GHz,2 GHz",
                         "--for-each", "define.TILES",
                         "--",         "it's <plain>"})
                .status == 0);
    Browser browser(*program, "profile");
    browser.open("out/report.html");
    const auto text_of = [&](const std::string& selector) -> std::string {
        return browser.evaluate(fmt::format("document.querySelector({}).textContent", json(selector).dump()));
    };
    CHECK(has(text_of("[aria-label='Speed-up against the base']"), "Geometric mean"));

    browser.click_on(".tabs button:nth-child(3)");
    browser.click_on("[aria-label='Area against launch time'] .dot[fill='#b4bcca']");
    const std::string picked = text_of("[aria-label='Picked point'] .note");
    const Row row = rows_in().at(std::stoi(picked.substr(picked.find(' '))));
    CHECK(row.at("define.TILES") + row.at("pareto") == "640");
    const std::string command = text_of(".command");
    CHECK(command.ends_with(" -- 'it'\\''s <plain>'"));
    run_process({.arguments = {"sh", "-c", replaced(command, "davsim run", "\"$0\" run --json again.json"),
                               binary_dir() / "bin/davsim"},
                 .environment = {"DAVSIM_CACHE=" + (binary_dir() / "tests/cache").string()}});
    const json launch = json::parse(read_file("again.json"))["launches"][0];
    CHECK(launch["time_us"] == Approx(number(row, "time_us")));
    CHECK(launch["energy"]["total_j"] == Approx(number(row, "energy_j")));

    browser.evaluate("window.saved = []; URL.createObjectURL = (blob) => (saved.push(blob), '#');"
                     "HTMLAnchorElement.prototype.click = () => {}; 0");
    browser.click_on("[aria-label='Energy against launch time'] .save");
    browser.click_on("[aria-label='How much each key matters'] .save");
    CHECK(browser.evaluate("[...document.querySelectorAll('.chart, .heat, .bars')]"
                           ".every((plot) => plot.closest('.card').querySelector('.save'))") == true);
    const json files = browser.evaluate("Promise.all(saved.map((blob) => blob.text()))");
    CHECK(browser.complaints().empty());
    REQUIRE(files.size() == 2);
    CHECK(has(files[1], "cores.count"));
    browser.open(shell.dir() / shell.write("plot.svg", files[0].get<std::string>()));
    CHECK_THAT(text_of("svg"), ContainsSubstring("Energy against launch time") && ContainsSubstring("Pareto front") &&
                                   !ContainsSubstring("Save SVG"));
    CHECK(browser.evaluate("getComputedStyle(document.querySelector('.axis')).fill") == "none");
    CHECK(browser.evaluate("getComputedStyle(document.querySelector('.tick')).fill") == "rgb(93, 104, 121)");
}

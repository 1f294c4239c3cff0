// The page of a run, in a real browser.
#include <algorithm>

#include <fmt/core.h>

#include "common/base/text.h"
#include "common/base/units.h"
#include "common/results/schedule.h"
#include "support/browser.h"
#include "support/catch.h"
#include "support/scratch.h"
#include "tools/report/comparison_output.h"
#include "tools/report/html.h"
#include "tools/report/json.h"
#include "tools/report/samples.h"
#include "tools/report/shown_page.h"

namespace davsim::test {
namespace {

using nlohmann::json;

constexpr std::string_view hostile =
    "</script><!--<script>window.injected=1</script><img src=x onerror=injected=1>&lt;";

json data_of(const std::string& page) {
    const size_t begin = page.find('>', page.find("id=\"davsim-data\"")) + 1;
    return json::parse(page.substr(begin, page.find("</script>", begin) - begin));
}

void check_contents(Page& page) {
    CHECK_THAT(page.text_of(".verdict"), ContainsSubstring("Bound by memory. MTE2 is busy 75 %"));
    CHECK_THAT(page.text_of(".tiles"), ContainsSubstring("10 µs") && ContainsSubstring("needs work"));
    CHECK_THAT(page.card("What to change"), ContainsSubstring("up to\n6.00×") && ContainsSubstring("1.50×\nre-timed") &&
                                                ContainsSubstring("bank-conflict"));
    CHECK_THAT(page.card("Critical path"), ContainsSubstring("MTE2 transfer\n60 %"));
    CHECK_THAT(page.text_of("[data-line='3']"), ContainsSubstring("30 %") && ContainsSubstring("Add(y, x, x);"));
    CHECK_THAT(page.of("[aria-label=Energy]", "textContent"),
               ContainsSubstring("About 2 mJ at 200 W") && ContainsSubstring("GM to UB250 µJ") &&
                   ContainsSubstring("k.asc:21 mJ, 50 %") && ContainsSubstring("14 µs, at 1.2 GHz"));
    CHECK_THAT(page.of(".hierarchy", "textContent"), ContainsSubstring("DRAM750 µJ"));
    CHECK_THAT(page.of(".hierarchy", "textContent"), ContainsSubstring("4 MiB at 419 GB/s") &&
                                                         ContainsSubstring("26 % of 1.6 TB/s") &&
                                                         ContainsSubstring("25 % of reads hit"));
    CHECK_THAT(page.card("Roofline"), ContainsSubstring("25 % of the lowest roof"));
    CHECK_THAT(page.card("Pipes and stalls"), ContainsSubstring("flag 62 %"));
    CHECK_THAT(page.card("Local memory"), ContainsSubstring("96 KiB of 192 KiB") && ContainsSubstring("inputs"));
    CHECK_THAT(page.card("Core balance"), ContainsSubstring("8 of 48"));
    CHECK_THAT(page.card("Tensors"), ContainsSubstring("3 MiB"));
    CHECK_THAT(page.card("The whole program"),
               ContainsSubstring("transfers 15 %") && ContainsSubstring("host-transfer"));
    CHECK_THAT(page.card("Source"), ContainsSubstring("main.cpp is not shown"));
}

void check_zoom_and_pan(Page& page) {
    page.browser.evaluate("document.querySelector('canvas').scrollIntoView({block: 'end'})");
    CHECK(page.length() == Approx(10));
    const PagePoint pointer = page.point_at(4, 0);
    page.browser.turn_wheel(pointer, -100, true);
    const double length = page.length();
    CHECK(length < 8);
    CHECK(page.point_at(4, 0).x == Approx(pointer.x).margin(2));

    const double from = page.from();
    page.browser.drag(page.point_at(5, 0), page.point_at(4, 0));
    CHECK(page.from() == Approx(from + 1).margin(0.02));
    CHECK(page.length() == Approx(length));
    CHECK(page.browser.evaluate("document.querySelector('.chosen')").is_null());

    page.browser.drag(page.point_at(3, 0), page.point_at(8, 0));
    CHECK(page.from() == Approx(0).margin(1e-9));
    page.browser.evaluate("document.querySelector('canvas').focus()");
    page.browser.press("ArrowRight");
    CHECK(page.from() == Approx(length / 5));
    page.browser.click_on("[aria-label='Zoom in']");
    CHECK(page.length() == Approx(length / 2));
    page.browser.click_on(".controls button:nth-of-type(3)");
    CHECK(page.length() == Approx(10));
}

void check_clicks(Page& page) {
    const int with_all = page.count_of("criticalColour");
    CHECK(with_all > 1000);
    page.browser.click_on(".controls input");
    CHECK(page.count_of("criticalColour") == 0);
    const int with_flags = page.count_of("pipes.vector.colour");
    page.browser.click_on(".controls label:nth-of-type(2) input");
    CHECK(page.count_of("pipes.vector.colour") > with_flags);

    page.browser.evaluate("document.querySelector('canvas').scrollIntoView({block: 'end'})");
    page.browser.move_to(page.point_at(2.3, 0));
    CHECK_THAT(page.text_of(".tooltip"), ContainsSubstring("Vector core 1, MTE2") && ContainsSubstring("4 KiB") &&
                                             ContainsSubstring("600 ns (1,110 cycles), from 2 µs") &&
                                             ContainsSubstring("DataCopy(x, xGm);"));
    page.browser.click(page.point_at(2.85, 1));
    page.pause();
    CHECK(page.of(".chosen", "dataset.line") == "3");
    CHECK(page.of(".chosen", "getBoundingClientRect().bottom") < 900);
    CHECK(page.count_of("pipes.vector.colour") < with_flags / 2);

    page.browser.click_on(".advice a");
    CHECK(page.of(".chosen", "dataset.line") == "1");
    CHECK_THAT(page.card("Source"), !ContainsSubstring("int main"));
    page.browser.click_on(".fold");
    CHECK_THAT(page.card("Source"), ContainsSubstring("int main"));
}

void check_stalls(Page& page) {
    page.show(run_of({scheduled_launch(3, 10)}));
    const auto hovered = [&](double time_us, double row) {
        page.browser.evaluate("document.querySelector('canvas').scrollIntoView({block: 'end'})");
        page.browser.move_to(page.point_at(time_us, row));
        return page.text_of(".tooltip");
    };
    // The stall, its arrow, and the critical path below the work that it held up.
    for (const auto& [time_us, row, line] : {std::tuple(2.3, 1.0, "5"), {2.65, 0.52, "5"}, {2.85, 1.46, "3"}}) {
        CAPTURE(time_us);
        CHECK_THAT(hovered(time_us, row), ContainsSubstring("Set by: SetFlag at k.asc:6"));
        page.browser.click(page.point_at(time_us, row));
        page.pause();
        CHECK_THAT(page.text_of(".details"), ContainsSubstring("Vector waits for a flag from MTE2") &&
                                                 ContainsSubstring("700 ns (1,295 cycles), from 2 µs") &&
                                                 ContainsSubstring("Held up: WaitFlag at k.asc:5") &&
                                                 ContainsSubstring("Set by: SetFlag at k.asc:6") &&
                                                 ContainsSubstring("Waits on: DataCopy at k.asc:2"));
        CHECK(page.of(".chosen", "dataset.line") == line);
    }
    CHECK_THAT(page.text_of(".details"), ContainsSubstring("The critical path, on Vector of Vector core 1"));
    CHECK_THAT(hovered(2.85, 0), ContainsSubstring("MTE2 waits for the scalar unit") && ContainsSubstring("400 ns"));
    CHECK_THAT(hovered(9.85, 0), ContainsSubstring("MTE2 has no work left"));

    const json scrolled = page.browser.evaluate("scrollY");
    page.browser.double_click(page.point_at(4.3, 0));
    page.pause();
    CHECK(page.length() == Approx(5));
    CHECK(page.browser.evaluate("scrollY") == scrolled);
}

/// Line 4 runs once, at the end of a core that is closed.
void check_finding_a_line(Page& page) {
    results::LaunchFigures launch = scheduled_launch(40, 1000);
    results::Schedule schedule = *launch.schedule;
    schedule.tracks.back().work.back().operation = schedule.operations.size();
    schedule.operations.push_back({"Exp", {"src/k.asc", 4}});
    launch.schedule = std::make_shared<results::Schedule>(std::move(schedule));
    page.show(run_of({launch}));
    REQUIRE(page.from() + page.length() < 900);
    const int dark = page.count_of("'#1b2433'");
    page.browser.click_on("[data-line='4']");
    CHECK(page.from() + page.length() == Approx(1000));
    CHECK(page.count_of("'#1b2433'") > dark + 50);
    CHECK(page.of("canvas", "getBoundingClientRect().top") >= 0);
    CHECK_THAT(page.text_of(".details"), ContainsSubstring("Vector core 39"));
    page.browser.click_on("[data-line='1']");
    CHECK_THAT(page.text_of(".tooltip"), ContainsSubstring("No timeline has anything of line 1"));
}

/// Halves, and values on either side of each change of unit.
void check_numbers_agree_with_the_terminal(Page& page) {
    std::vector<double> values{0.9994, 0.9995, 9.9996, 999.4, 999.6, 999.96, 1023.99 * 1024, 1023, 1024};
    for (int step = 1; step < 400; ++step) {
        values.insert(values.end(), {step / 400.0, step / 16.0, step * 12.5, step * 1088.0, step * 1.125e9});
    }
    const json written = page.browser.evaluate(
        fmt::format("{}.map((v) => [format.percent(v), format.time(v), format.bytes(Math.floor(v)), formatRate(v)])",
                    json(values).dump()));
    const auto parsed = [](const std::string& text) {
        return std::pair(std::stod(text), replaced(text.substr(text.find(' ')), "µ", "u"));
    };
    std::vector<std::string> differing;
    for (size_t i = 0; i < values.size(); ++i) {
        const std::array terminal{format_percent(values[i]), format_time(values[i]),
                                  format_bytes(static_cast<uint64_t>(values[i])), format_si(values[i], "B/s")};
        for (size_t kind = 0; kind < terminal.size(); ++kind) {
            if (parsed(terminal[kind]) != parsed(written[i][kind])) {
                differing.push_back(terminal[kind] + " as " + written[i][kind].get<std::string>());
            }
        }
    }
    CAPTURE(differing);
    CHECK(differing.empty());
}

void check_launches(Page& page) {
    page.show(run_of({scheduled_launch(2, 10), mixed_launch(), idle_launch()}));
    CHECK(page.text_of("h1") == "matmul_with_an_activation<half, float, true>");
    CHECK_THAT(page.card("What to change"), ContainsSubstring("At the chip's limit"));
    CHECK_THAT(page.card("Memory"), ContainsSubstring("L1 to FixBuf"));
    page.browser.click_on(".launches tbody tr:nth-child(3)");
    CHECK(page.text_of("h1") == "idle");
    page.browser.reload();
    CHECK(page.text_of("h1") == "idle");
    page.browser.click_on(".launches tbody tr:nth-child(1)");
    CHECK(page.length() == Approx(10));

    page.show(side_by_side());
    CHECK_THAT(page.text_of(".verdict + .note"), ContainsSubstring("beside launch 2. Alone it takes 4"));
    CHECK_THAT(page.card("Launches"), ContainsSubstring("Beside"));
}

void check_text_stays_text(Page& page, const Scratch& scratch) {
    const std::string odd = std::string(hostile) + "\x1b\xE2\x80\xAE\xff\"";
    scratch.write("src/k.asc", odd + "\n" + odd + "\n" + odd);
    results::Run run = run_of({scheduled_launch(2, 10)});
    run.chip = run.launches[0].kernel = run.launches[0].explanation.tensors[0].name = odd;
    run.findings = {{Fault::Crash, Severity::Error, odd, odd, {{{odd, 1}, odd}, {{"src/k.asc", 1}, ""}}}};
    run.invocation = {{odd}, {odd}};
    run.launches[0].buffers[0].variables[0].name = odd;
    run.host.spans = {{.name = odd, .end_us = 1, .source = {odd, 1}}};
    page.show(run);
    const std::string shown = std::string(hostile) + "⟨U+001B⟩⟨U+202E⟩\uFFFD\"";
    // A name this long loses its inner brackets.
    CHECK(page.text_of("h1") == "</script><!--<…>window.injected=1<…><…>&lt;⟨U+001B⟩⟨U+202E⟩\uFFFD\"");
    CHECK(page.text_of("[data-line='2'] code") == shown);
    CHECK_THAT(page.browser.evaluate("document.title"), ContainsSubstring(std::string(hostile)));
    CHECK_THAT(page.card("Findings"), ContainsSubstring(shown));
    CHECK(page.browser.evaluate("'injected' in window || document.images.length > 0") == false);
}

void check_comparison(Page& page) {
    results::Run slow = run_of({vector_launch()});
    slow.launches[0].time_us = 13;
    slow.launches[0].explanation.critical_path.lines[0].critical_us = 9;
    write_file("both.html",
               report::comparison_page(report::compare(
                   {{"a", report::json_text(run_of({vector_launch()}))}, {"<b>", report::json_text(slow)}}, 5)));
    page.open("both.html");
    CHECK_THAT(page.text_of(".notice"), ContainsSubstring("<b> does not pass") && ContainsSubstring("30.0 % slower"));
    CHECK_THAT(page.card("The lines that changed in <b>"), ContainsSubstring("k.asc:2") && ContainsSubstring("+3 µs"));
    CHECK_THAT(page.card("Pipes"), ContainsSubstring("AIV MTE2"));
    CHECK(page.browser.evaluate("pipeLabel('aic.fixpipe')") == "AIC FixPipe");
    CHECK(page.browser.evaluate("format.speedup(0.0042)") == "0.0042×");
}

TEST_CASE("the page works in a browser") {
    const auto program = Browser::find();
    if (!program) {
        WARN("skipped: there is no chromium on PATH; install it, or set DAVSIM_CHROMIUM");
        return;
    }
    const Scratch scratch;
    scratch.write("src/k.asc",
                  "\xEF\xBB\xBFpipe.InitBuffer(inputs, 1, size);\r\nDataCopy(x, xGm);\r\nAdd(y, x, x);\r\n" +
                      std::string(20, '\n') + "int main() {}");
    Page page(*program);
    results::Run run = run_of({scheduled_launch(3, 10)});
    run.host.spans = {{results::HostLane::ToDevice, "pinned copy", 0, MiB, 0, 100, {"main.cpp", 9}},
                      {results::HostLane::Device, "add", 0, 0, 100, 110}};
    run.tiling = {.key = UINT64_MAX, .blocks = 8, .fields = {{"rows<b>", {INT64_MAX}}}};
    page.show(run);
    CHECK_THAT(page.card("Tiling"), ContainsSubstring("key 18446744073709551615, with 8 blocks") &&
                                        ContainsSubstring("rows<b>") && ContainsSubstring("9223372036854775807"));
    check_contents(page);
    check_zoom_and_pan(page);
    check_clicks(page);
    check_stalls(page);
    check_finding_a_line(page);
    check_numbers_agree_with_the_terminal(page);
    check_launches(page);
    check_text_stays_text(page, scratch);

    std::filesystem::remove("src/k.asc");
    page.show(run_of({scheduled_launch(48, 4000)}));
    CHECK_THAT(page.text_of("[aria-label=Timeline] .omission"),
               ContainsSubstring("are left out") && ContainsSubstring("of 48 cores"));
    CHECK(page.length() < 100);
    CHECK_THAT(page.text_of("[data-line='2']"), ContainsSubstring("60 %"));

    results::Run failed = run_of({});
    failed.findings = some_findings();
    failed.program_status.reset();
    page.show(failed);
    CHECK_THAT(page.text_of(".notice"), ContainsSubstring("2 errors"));
    CHECK_THAT(page.card("Findings"), ContainsSubstring("48,000 times"));
    CHECK(page.browser.complaints().empty());
    check_comparison(page);
}

TEST_CASE("a page keeps its size, and the cores of the critical path") {
    constexpr uint32_t cores = 4;
    constexpr uint32_t rounds = 125'000;
    const std::string page = report::html_text(run_of({scheduled_launch(cores, rounds)}));
    CHECK(page.size() < 10'000'000);
    const auto after = [&](const std::string& mark, size_t from = 0) { return page.find(mark, from) + mark.size(); };
    const auto work_at = [&](int core) { return after("\"work\":[", after(fmt::format("\"Vector core {}\"", core))); };
    CHECK(page[work_at(0)] == ']');
    const std::string_view kept(&page[work_at(1)], page.find(']', work_at(1)) - work_at(1));
    const auto loads = static_cast<uint64_t>(std::ranges::count(kept, ',') + 1) / 3;
    CHECK(loads > rounds / 2);
    CHECK(std::stod(page.substr(after("\"left_out\":"), 12)) == Approx(2.0 * (cores * rounds - loads)).margin(1));
}

TEST_CASE("of many launches, a page has the longest of each kernel and the first") {
    std::vector<results::LaunchFigures> launches(100, idle_launch());
    launches[70].time_us = 9;
    launches[90] = vector_launch();
    const json data = data_of(report::html_text(run_of(launches)));
    const std::vector<int> numbers = data.at("launch_numbers");
    CHECK(data.at("launch_count") == 100);
    CHECK(std::vector(numbers.end() - 3, numbers.end()) == std::vector{30, 71, 91});
    CHECK(data.at("report").at("launches").back().at("kernel") == "add");
}

TEST_CASE("a page takes only sources, and only so much of them") {
    const Scratch scratch;
    results::Run run = run_of({});
    std::filesystem::create_directory("folder.h");
    for (const std::string& file :
         {scratch.write("notes.txt", "private"), scratch.write("huge.h", std::string(2 * MiB, 'x')),
          std::string("folder.h"), scratch.write("k.asc", "\xEF\xBB\xBFone\r\ntwo")}) {
        run.findings.push_back({.locations = {{{file, 1}}}});
    }
    const json sources = data_of(report::html_text(run)).at("sources");
    CHECK(std::ranges::count_if(sources, [](const json& source) { return source.contains("missing"); }) == 3);
    CHECK(sources.at(3).at("text") == "one\ntwo");
}

} // namespace
} // namespace davsim::test

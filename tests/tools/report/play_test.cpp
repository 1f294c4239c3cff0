// A launch that plays in a page, in a real browser: its controls, and its agreement with the run's own figures.
#include <cmath>

#include "common/base/text.h"
#include "common/base/units.h"
#include "common/results/schedule.h"
#include "support/command.h"
#include "tools/report/samples.h"
#include "tools/report/shown_page.h"
#include "tools/report/stored_page.h"

namespace davsim::test {
namespace {

using nlohmann::json;

/// In each microsecond a load fills `inputs` until 0.6, and an Add reads it from 0.7. Only the first load misses.
results::Run run_to_play(uint32_t cores, uint32_t rounds) {
    results::LaunchFigures launch = scheduled_launch(cores, rounds);
    results::Schedule schedule = *launch.schedule;
    const std::vector<results::Touch> load{{Memory::Global, true}, {Memory::Ub, false, true, 0, 64 * KiB}};
    schedule.tensors = {{"x<b>"}};
    schedule.footprints = {{.touches = load, .tensor = 0, .miss_bytes = {4096}},
                           {.touches = load, .tensor = 0, .hit_bytes = {4096}},
                           {.touches = {{Memory::Ub, true, false, 0, 64 * KiB}}}};
    schedule.stall_causes[0].queue = 1;
    for (results::Track& track : schedule.tracks) {
        for (results::ScheduledWork& work : track.work) {
            work.footprint = track.pipe == Pipe::Vector ? 2 : work.begin_us == 0 ? 0 : 1;
        }
    }
    launch.schedule = std::make_shared<results::Schedule>(std::move(schedule));
    return run_of({launch});
}

void slide_to(Page& page, double time_us) {
    page.of(".transport input", fmt::format("value = {}", time_us));
    page.of(".transport input", "dispatchEvent(new Event('input'))");
    page.browser.evaluate("new Promise(requestAnimationFrame)");
}

double clock_of(Page& page) { return page.of(".transport input", "valueAsNumber"); }
double tile_top(Page& page) { return page.of(".moving", "offsetTop"); }
double top_of(Page& page, const std::string& selector) { return page.of(selector, "offsetTop"); }

void wait_until(Page& page, const std::string& condition) {
    page.browser.evaluate(fmt::format(
        "new Promise(function look(done) {{ {} ? done() : requestAnimationFrame(() => look(done)) }})", condition));
}

void check_moments(Page& page) {
    slide_to(page, 0.01);
    CHECK(page.text_of(".moving") == "#1\nmiss");
    CHECK(tile_top(page) < top_of(page, ".diagram > .link"));
    slide_to(page, 2.01);
    CHECK(page.text_of(".moving") == "#3\nhit");
    const double start = tile_top(page);
    CHECK(start > top_of(page, ".outcomes"));

    slide_to(page, 2.3);
    CHECK(tile_top(page) > start + 20);
    CHECK(page.of(".buffer", "dataset.state") == "filling");
    CHECK_THAT(page.of(".buffer", "style.backgroundImage"), ContainsSubstring("0.6) 50%"));
    CHECK(page.text_of(".pipe.mte2 span") == "DataCopy x<b> #3, 4\u00a0KiB");
    CHECK(page.text_of(".pipe.vector span") == "waits for MTE2 to fill ‘inputs’");
    CHECK(page.text_of(".lines [data-state=works]") == "MTE2\n2\nDataCopy(x, xGm);");
    CHECK_THAT(page.text_of(".lines [data-state=waits]"), ContainsSubstring("Vector waits\n5"));
    CHECK(page.text_of(".outcomes.reads") == "reads\n4 KiB hit\n4 KiB miss");
    CHECK(page.text_of(".tensor") == "x<b>\n8 KiB");

    slide_to(page, 2.65);
    CHECK(page.of(".buffer", "dataset.state") == "full");
    CHECK(page.browser.evaluate("document.querySelector('.moving')").is_null());
    slide_to(page, 2.85);
    CHECK(page.of(".buffer", "dataset.state") == "emptying");
    CHECK(page.text_of(".pipe.vector span") == "Add #3");
    slide_to(page, 10);
    CHECK(page.of(".buffer", "dataset.state") == "empty");
    CHECK(page.text_of(".pipe.mte2 span") == "has no work left");
}

void check_keys(Page& page) {
    slide_to(page, 2.3);
    page.of(".transport input", "focus()");
    for (const auto& [key, time_us] : {std::pair("ArrowRight", 2.6),
                                       {"ArrowRight", 2.7},
                                       {".", 3.0},
                                       {"ArrowLeft", 2.7},
                                       {",", 2.6},
                                       {",", 2.0},
                                       {",", 1.7}}) {
        page.browser.press(key);
        CHECK(clock_of(page) == Approx(time_us));
    }
    CHECK_THAT(page.of(".transport input", "ariaValueText"), ContainsSubstring("Vector Add #2"));
    page.browser.press(" ");
    wait_until(page, "document.querySelector('.transport input').value > 1.8");
    CHECK(page.text_of(".play") == "Pause");
    page.browser.press(" ");
    const double paused = clock_of(page);
    page.pause();
    CHECK(clock_of(page) == paused);

    slide_to(page, 9.9);
    page.browser.click_on(".play");
    wait_until(page, "document.querySelector('.play').innerText === 'Play'");
    CHECK(clock_of(page) == Approx(10));
}

void check_tie_to_the_timeline(Page& page) {
    page.of("canvas", "scrollIntoView({block: 'end'})");
    page.browser.click(page.point_at(4.3, -1.5));
    CHECK(clock_of(page) == Approx(4.3).margin(0.02));
    const json grip = page.of(".playhead i", "getBoundingClientRect().toJSON()");
    const double y = grip.at("top").get<double>() + 5;
    page.browser.drag({page.point_at(4.3, 0).x, y}, {page.point_at(7, 0).x, y});
    CHECK(clock_of(page) == Approx(7).margin(0.02));

    page.browser.click_on("[aria-label='Zoom in']");
    slide_to(page, 1);
    CHECK(page.from() == Approx(0.5));
    CHECK(page.of(".plot .playhead", "getBoundingClientRect().x").get<double>() ==
          Approx(page.point_at(1, 0).x).margin(2));

    // The first click opens the next core, and the second is on one of its rows.
    CHECK(page.of(".core", "dataset.core") == "Vector core 1");
    page.of("canvas", "scrollIntoView({block: 'end'})");
    page.browser.click(page.point_at(2.3, 2.3));
    page.browser.click(page.point_at(4.3, 3.3));
    CHECK(page.of(".core", "dataset.core") == "Vector core 0");
    page.pause();
}

void check_preferences(Page& page) {
    page.browser.prefer("prefers-reduced-motion", "reduce");
    slide_to(page, 2.1);
    const double top = tile_top(page);
    slide_to(page, 2.5);
    CHECK(tile_top(page) == top);
    page.browser.click_on(".play");
    wait_until(page, "document.querySelector('.transport input').value > 2.5");
    page.browser.click_on(".play");
    // A typical copy takes 0.6 us, and a picture follows each half of one.
    CHECK(std::remainder(clock_of(page) - 2.5, 0.3) == Approx(0).margin(1e-6));

    CHECK(page.count_of("'#fff'") > 10'000);
    page.browser.prefer("prefers-color-scheme", "dark");
    CHECK(page.count_of("'#fff'") < 1000);
    CHECK(page.count_of("getComputedStyle(document.querySelector('.card')).backgroundColor") > 10'000);
    page.browser.prefer("prefers-color-scheme", "light");
}

void check_part_of_a_launch(Page& page) {
    page.show(run_to_play(3, 100'000));
    CHECK_THAT(page.text_of(".player .omission"),
               ContainsSubstring("instructions of 1 of the 3") && ContainsSubstring("only up to"));
    CHECK(page.of(".curtain", "hidden") == true);
    slide_to(page, 99'000);
    CHECK_THAT(page.text_of(".curtain:not([hidden])"), ContainsSubstring("holds this only up to"));
}

/// FixPipe writes to the UB of the second Vector core, and then to those of both.
void check_copies_between_cores(Page& page) {
    const std::vector<results::Touch> touches{{Memory::Ub, false, true, 0, KiB}, {Memory::L0C, true, false, 0, KiB}};
    results::LaunchFigures launch = mixed_launch();
    launch.schedule = std::make_shared<results::Schedule>(
        results::Schedule{.duration_us = 2,
                          .operations = {{"Fixpipe", {"src/k.asc", 2}, KiB}},
                          .tracks = {{CoreKind::Cube, 0, Pipe::Fixpipe, {{0, 1, 0, false, 0}, {1, 2, 0, false, 1}}, {}},
                                     {CoreKind::Vector, 0, Pipe::Vector, {}, {}},
                                     {CoreKind::Vector, 1, Pipe::Vector, {}, {}}},
                          .footprints = {{.touches = touches, .sub_block = 1}, {.touches = touches, .sub_block = 2}}});
    page.show(run_of({launch}));
    for (const auto& [time_us, first, tiles] : {std::tuple(0.5, "empty", 1), {1.5, "filling", 2}}) {
        slide_to(page, time_us);
        CHECK(page.of("[data-core='Vector core 0'] .buffer", "dataset.state") == first);
        CHECK(page.of("[data-core='Vector core 1'] .buffer", "dataset.state") != "empty");
        CHECK(page.of(".diagram", "querySelectorAll('.moving').length") == tiles);
    }
}

TEST_CASE("a launch plays in a browser") {
    const auto program = Browser::find();
    if (!program) {
        WARN("skipped: there is no chromium on PATH; install it, or set DAVSIM_CHROMIUM");
        return;
    }
    const Scratch scratch;
    scratch.write("src/k.asc", "pipe.InitBuffer(inputs, 1, size);\nDataCopy(x, xGm);\nAdd(y, x, x);\n\nWait();\n");
    Page page(*program);
    page.show(run_to_play(3, 10));
    check_moments(page);
    check_keys(page);
    check_tie_to_the_timeline(page);
    check_preferences(page);
    check_part_of_a_launch(page);
    check_copies_between_cores(page);
    CHECK(page.browser.complaints().empty());
}

/// Adds up what would play on every core. A clash is a buffer that starts to fill while it is still being read, and a
/// read is blind if nothing has filled its buffer.
constexpr const char* sums_over_all_cores = R"({
    const packed = davsim.data.schedules[0];
    const recording = {packed, schedule: unpackSchedule(packed), buffers: davsim.data.report.launches[0].buffers};
    const sums = {paths: {}, tensors: {}, hit: 0, miss: 0, clashes: 0, blind: 0};
    const add = (table, key, amount) => (table[key] = (table[key] ?? 0) + amount);
    for (const rank of new Set(recording.schedule.groups.map((group) => group.rank))) {
        const flow = new Flow(recording, rank);
        for (const {route, operation, begin} of [...flow.moves.values()].flat().filter(Boolean)) {
            const [from, to] = [route.loads ? "gm" : route.sources[0]?.slot.memory, route.stores ? "gm" : route.targets[0]?.slot.memory];
            if (from && operation.bytes > 0) add(sums.paths, `${from}_to_${to}`, operation.bytes);
            sums.blind += route.sources.filter((spot) => spot.slot.partsAt(begin, []).length === 0).length;
        }
        flow.copied.forEach((tally, tensor) => add(sums.tensors, packed.tensors[tensor].name, tally.at(Infinity)));
        for (const outcome of ["hit", "miss"]) add(sums, outcome, flow.l2.reads[outcome].at(Infinity) + flow.l2.writes[outcome].at(Infinity));
        for (const [earlier, later] of flow.slots.flatMap(({cells}) => cells.flatMap((holdings) => d3.pairs(holdings)))) {
            sums.clashes += later.filled && later.writer.route.loads && later.begin < earlier.end ? 1 : 0;
        }
    }
    sums
})";

/// The labels of the diagram that do not fit their boxes, at any of many moments.
constexpr const char* clipped_labels = R"({
    const slider = document.querySelector(".transport input");
    [...new Set(d3.range(0, 1, 1 / 16).flatMap((share) => {
        slider.value = share * slider.max;
        slider.dispatchEvent(new Event("input"));
        return [...document.querySelectorAll(".wire p, .unit p, .cores")]
            .filter((node) => node.scrollHeight > node.clientHeight + 2 || node.scrollWidth > node.clientWidth + 2)
            .map((node) => node.textContent);
    }))]
})";

void check_against_report(const Shell& shell, Page& page, std::vector<std::string> arguments) {
    CAPTURE(arguments);
    arguments.insert(arguments.end(), {"--html", "run.html", "--no-advice"});
    const Reply reply = shell.run(arguments);
    REQUIRE(reply.status == 0);
    page.open("run.html");
    const json launch = reply.json().at("launches").at(0);
    const json sums = page.browser.evaluate(sums_over_all_cores);

    json paths = json::object();
    for (const auto& [path, traffic] : launch.at("paths").items()) {
        paths[path] = traffic.at("bytes");
    }
    CHECK(sums.at("paths") == paths);
    for (const json& tensor : paths.empty() ? json::array() : launch.at("tensors")) {
        CHECK(sums.at("tensors").at(tensor.at("name").get<std::string>()) ==
              tensor.at("read_bytes").get<uint64_t>() + tensor.at("write_bytes").get<uint64_t>());
    }
    const double hit = sums.at("hit");
    const double all = hit + sums.at("miss").get<double>();
    CHECK(all == launch.at("l2").at("bytes"));
    CHECK(hit / all == Approx(launch.at("l2").at("hit_rate").get<double>()).margin(1e-6));
    CHECK(sums.at("clashes") == 0);
    CHECK(sums.at("blind") == 0);
    CHECK(page.browser.evaluate(clipped_labels) == json::array());
}

/// For each side, the shares of its time in which the Vector unit shows as working, and does so while a buffer loads.
constexpr const char* shares_of_each_side = R"(
    [...document.querySelectorAll(".stage")].map((stage, side) => {
        const slider = document.querySelector(".transport input");
        const {duration, cycles_per_us: perUs} = davsim.data.playbacks[side].schedule;
        const moments = d3.range(300).map((step) => {
            slider.value = (step * 0.6180339887 % 1) * duration / perUs;
            slider.dispatchEvent(new Event("input"));
            const works = (pipe) => stage.querySelector(`.pipe.${pipe}`).dataset.state === "works";
            return [works("vector"), works("mte2"), works("vector") && works("mte2"), stage.innerText.includes("to free ‘in’")];
        });
        return d3.transpose(moments).map((flags) => d3.mean(flags));
    }))";

void check_lesson(const Shell& shell, Page& page) {
    const Reply reply =
        shell.davsim({"lesson", "double-buffer", "--no-sweeps", "--json", "report.json", "--html", "lesson.html"});
    REQUIRE(reply.status == 0);
    page.open("lesson.html");
    const json shares = page.browser.evaluate(shares_of_each_side);
    for (const int side : {0, 1}) {
        const json pipes = reply.json().at("versions").at(side).at("report").at("launches").at(0).at("pipes").at("aiv");
        CHECK(shares[side][0].get<double>() == Approx(pipes.at("vector").at("utilization").get<double>()).margin(0.04));
        CHECK(shares[side][1].get<double>() == Approx(pipes.at("mte2").at("utilization").get<double>()).margin(0.04));
    }
    CHECK(shares[0][2] == 0);
    CHECK(shares[0][3] > 0.4);
    CHECK(shares[1][2] > 0.2);

    slide_to(page, 0.9 * page.of(".transport input", "max * 1").get<double>());
    CHECK_THAT(page.text_of(".duet > :first-child .ending"), ContainsSubstring("Its cores run for"));
    CHECK_THAT(page.text_of(".duet > :last-child .ending"), ContainsSubstring("Done after"));
    CHECK(top_of(page, ".player > .note") - top_of(page, ".player") < 768);
    page.of("[aria-label='First version']", "selectedIndex = 2");
    page.of("[aria-label='First version']", "dispatchEvent(new Event('change'))");
    CHECK_THAT(page.of(".lanes", "textContent"), ContainsSubstring("prefetched") && !ContainsSubstring("serial"));
}

void check_compared_pages(const Shell& shell, Page& page) {
    const Reply single = shell.run({example("add.asc"), "-D", "BUFFERS=1", "--html", "a.html"});
    shell.write("a.json", single.json_text);
    shell.write("b.json", shell.run({example("add.asc"), "--html", "b.html"}).json_text);
    const Reply reply = shell.davsim({"compare", "a.html", "b.html", "--html", "both.html"});
    CHECK(replaced(reply.output, ".html", ".json") == shell.davsim({"compare", "a.json", "b.json"}).output);
    page.open("both.html");
    CHECK(page.of(".duet > :first-child", "querySelectorAll('.buffer').length") == 3);
    CHECK(page.of(".duet > :last-child", "querySelectorAll('.buffer').length") == 6);
    CHECK_THAT(page.text_of(".billing"), ContainsSubstring("1 of its 8 cores"));
}

TEST_CASE("what plays agrees with the report, for each kind of launch") {
    const auto program = Browser::find();
    if (!program) {
        WARN("skipped: there is no chromium on PATH; install it, or set DAVSIM_CHROMIUM");
        return;
    }
    const Shell shell;
    Page page(*program);
    page.browser.resize(1024, 768);
    check_against_report(shell, page, {example("add.asc")});
    check_against_report(shell, page, {example("gemm.asc")});
    check_against_report(shell, page, {example("flash_attention.asc")});
    check_against_report(shell, page, {example("matmul_bias_relu.asc"), "--hw", "ascend310b1"});
    CHECK(page.of(".core.wide", "dataset.core") == "AI Core 0");
    CHECK_THAT(page.text_of("main"), ContainsSubstring("AI Cores") && !ContainsSubstring("Cube core"));
    check_against_report(shell, page, {example("matmul_bias_relu.asc"), "--hw", "ascend950pr"});
    check_against_report(shell, page, {source_dir() / "kernels/simt/transpose.yaml", "--hw", "ascend950pr"});
    check_lesson(shell, page);
    check_compared_pages(shell, page);
    CHECK(page.browser.complaints().empty());
}

TEST_CASE("a page gives another the start of its longest launch, on the cores of the critical path") {
    const std::string html = report::html_text(run_to_play(2, 20'000));
    const json data = json::parse(report::with_playbacks("{}", std::vector<report::NamedPage>(10, {"a", html})));
    const json& tracks = data.at("playbacks").at(9).at("schedule").at("tracks");
    REQUIRE(tracks.size() == 2);
    for (const json& track : tracks) {
        CHECK(track.at("core") == "Vector core 1");
        CHECK(track.at("footprints").size() == 10'000);
        CHECK(track.at("until") == 10'000 * 1850);
    }
}

TEST_CASE("a stored page serves as a report, if it is whole") {
    const std::string html = report::html_text(run_to_play(2, 2));
    const report::NamedPage earlier{"old", replaced(html, R"({"format":1,"cycles_per_us")", R"({"cycles_per_us")")};
    CHECK(json::parse(report::report_in(earlier)).at("launches").size() == 1);
    CHECK(report::with_playbacks("{}", {earlier}) == R"({"playbacks":[]})");
    CHECK_THROWS_WITH(report::report_in({"cut", html.substr(0, html.find("\"schedules\""))}),
                      ContainsSubstring("cut is not a whole page"));
    CHECK_THROWS_WITH(report::report_in({"many", report::html_text(run_of(std::vector(40, idle_launch())))}),
                      ContainsSubstring("many holds only 32 of its run's 40 launches"));
}

} // namespace
} // namespace davsim::test
